/* Well-known text, one geometry a line, through GEOS. */
#include "lines.h"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* GEOS recurses once for each bracket. */
enum { MAX_DEPTH = 100 };

#define BLANKS " \t"

static const char FORMATS[] =
    "; the file must be GeoJSON, or WKT with one geometry a line and no other column";

typedef struct reader {
    GEOSContextHandle_t geos;
    GEOSWKTReader *wkt;
    cli_lines *lines;
    size_t points_before; /* this line's */
    char problem[200];
} reader;

[[gnu::format(gnu_printf, 2, 3)]]
static bool refuse(reader *r, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(r->problem, sizeof r->problem, format, values);
    va_end(values);
    return false;
}

static void note_geos_error(const char *message, void *user)
{
    const char *label = "Exception: ";
    const char *text = strstr(message, label);
    text = text ? text + strlen(label) : message;
    refuse(user, "invalid WKT: %.*s", (int)strcspn(text, "\n"), text);
}

static bool add_run(reader *r, const GEOSGeometry *geometry, bool is_line)
{
    const GEOSCoordSequence *sequence = GEOSGeom_getCoordSeq_r(r->geos, geometry);
    unsigned count;
    if (!sequence || !GEOSCoordSeq_getSize_r(r->geos, sequence, &count))
        return false;
    if (!count)
        return true;
    double point[2];
    double *xy = is_line ? cli_lines_add_part(r->lines, count) : point;
    if (!xy)
        return refuse(r, "out of memory");
    if (!GEOSCoordSeq_copyToBuffer_r(r->geos, sequence, xy, false, false))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(xy[2 * i]) || !isfinite(xy[2 * i + 1]))
            return refuse(r, "point %zu is not finite: (%g %g)", r->points_before + i + 1,
                          xy[2 * i], xy[2 * i + 1]);
    r->points_before += count;
    return true;
}

static bool add_geometry(reader *r, const GEOSGeometry *geometry)
{
    bool ok = true;
    switch (GEOSGeomTypeId_r(r->geos, geometry)) {
    case GEOS_POINT:
        return add_run(r, geometry, false);
    case GEOS_LINESTRING:
    case GEOS_LINEARRING:
        return add_run(r, geometry, true);
    case GEOS_POLYGON:
        ok = add_run(r, GEOSGetExteriorRing_r(r->geos, geometry), true);
        for (int i = 0; ok && i < GEOSGetNumInteriorRings_r(r->geos, geometry); i++)
            ok = add_run(r, GEOSGetInteriorRingN_r(r->geos, geometry, i), true);
        return ok;
    case GEOS_MULTIPOINT:
    case GEOS_MULTILINESTRING:
    case GEOS_MULTIPOLYGON:
    case GEOS_GEOMETRYCOLLECTION:
        for (int i = 0; ok && i < GEOSGetNumGeometries_r(r->geos, geometry); i++)
            ok = add_geometry(r, GEOSGetGeometryN_r(r->geos, geometry, i));
        return ok;
    default:
        return refuse(r, "curves are not supported: convert them to straight segments");
    }
}

/* QGIS and PostGIS write LineStringZ and LINESTRINGM, which GEOS reads only from 3.12 on. */
static void blank_dimensions(char *word, size_t length)
{
    static const char *const types[] = {"POINT", "LINESTRING", "POLYGON", "COLLECTION"};
    size_t stem = length - cli_ends_with(word, length, "M");
    stem -= cli_ends_with(word, stem, "Z");
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (cli_ends_with(word, stem, types[i]))
            memset(word + stem, ' ', length - stem);
}

/* Finds where the geometry ends, since GEOS 3.11 ignores whatever follows it. */
static bool check_extent(reader *r, char *text)
{
    int depth = 0;
    for (bool ended = false; *text && !ended;) {
        size_t length = 0;
        while (isalpha((unsigned char)text[length]))
            length++;
        if (length) {
            ended = depth == 0 && cli_ends_with(text, length, "EMPTY");
            blank_dimensions(text, length);
            text += length;
            continue;
        }
        depth += (*text == '(') - (*text == ')');
        if (depth > MAX_DEPTH)
            return refuse(r, "brackets nest more than %d deep", MAX_DEPTH);
        ended = *text++ == ')' && depth <= 0;
    }
    if (depth > 0)
        return refuse(r, "a bracket is still open where the line ends: the file is cut short, or a "
                         "geometry spans several lines");
    text += strspn(text, BLANKS);
    return !*text || refuse(r, "unexpected text after the geometry: %.20s", text);
}

/* Takes off the blanks, the quotes of a one-column CSV file, and the SRID of extended WKT. */
static char *unwrap(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    text[length] = '\0';
    if (length >= 2 && text[0] == '"' && text[length - 1] == '"') {
        text[length - 1] = '\0';
        text++;
    }
    if (strncasecmp(text, "SRID=", 5) == 0) {
        char *end = text + 5 + strspn(text + 5, "-0123456789");
        if (end[0] == ';' && end[1])
            return end + 1;
    }
    return text;
}

/* As databases and Python write a missing geometry. */
static bool is_null(const char *text)
{
    return !*text || !strcasecmp(text, "NULL") || !strcmp(text, "\\N") || !strcmp(text, "None");
}

/* As GDAL, GeoPandas and PostGIS head a column of geometries. */
static bool is_heading(const char *text)
{
    static const char *const names[] = {"wkt", "geometry", "geom", "the_geom", "st_astext"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcasecmp(text, names[i]) == 0)
            return true;
    return false;
}

static bool add_line(reader *r, char *line)
{
    char *text = unwrap(line);
    if (is_null(text) || is_heading(text))
        return true;
    if (!check_extent(r, text))
        return false;
    GEOSGeometry *geometry = GEOSWKTReader_read_r(r->geos, r->wkt, text);
    if (!geometry)
        return false;
    r->points_before = 0;
    bool ok = add_geometry(r, geometry);
    r->lines->polyline_count++;
    GEOSGeom_destroy_r(r->geos, geometry);
    return ok;
}

/* As strsep, for lines that end in LF, CRLF or CR. */
static char *take_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : nullptr;
    *end = '\0';
    return line;
}

bool cli_parse_wkt(cli_lines *lines, cli_input *input)
{
    reader r = {.geos = GEOS_init_r(), .lines = lines};
    GEOSContext_setErrorMessageHandler_r(r.geos, note_geos_error, &r);
    r.wkt = GEOSWKTReader_create_r(r.geos);
    bool ok = r.wkt || cli_fail_memory();
    char *rest = input->data;
    for (size_t number = 1; ok && rest; number++)
        ok = add_line(&r, take_line(&rest)) ||
             cli_fail("%s:%zu: %s%s", input->name, number, r.problem,
                      lines->polyline_count ? "" : FORMATS);
    GEOSWKTReader_destroy_r(r.geos, r.wkt);
    GEOS_finish_r(r.geos);
    return ok;
}
