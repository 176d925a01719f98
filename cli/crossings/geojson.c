/*
 * GeoJSON (RFC 7946), or a sequence of such texts, through jansson. GEOS 3.11 has a reader of its
 * own, which refuses heights and null geometries and does not say where.
 */
#include "lines.h"

#include <jansson.h>

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* A value, and the way to it. */
typedef struct place {
    const json_t *value;
    const struct place *parent;
    const char *key; /* or NULL for an array's element */
    size_t index;
} place;

typedef struct reader {
    cli_lines *lines;
    const cli_input *input;
    size_t next;  /* the first byte not yet parsed */
    size_t start; /* of the feature or text being added */
} reader;

static place member(const place *object, const char *key)
{
    return (place){json_object_get(object->value, key), object, key, 0};
}

static place element(const place *array, size_t index)
{
    return (place){json_array_get(array->value, index), array, nullptr, index};
}

static size_t line_at(const cli_input *input, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += input->data[i] == '\n';
    return line;
}

/* Writes a path such as .features[3].geometry, as jq takes it. */
static void write_path(char *text, size_t size, const place *at)
{
    if (!at->parent)
        return;
    write_path(text, size, at->parent);
    size_t used = strlen(text);
    if (at->key)
        snprintf(text + used, size - used, ".%s", at->key);
    else
        snprintf(text + used, size - used, "[%zu]", at->index);
}

static bool refuse(const reader *r, const place *at, const char *problem)
{
    char path[200] = "";
    write_path(path, sizeof path, at);
    return cli_fail("%s:%zu: %s %s", r->input->name, line_at(r->input, r->start),
                    *path ? path : "the value", problem);
}

typedef bool visitor(const reader *r, const place *at);

static bool for_each(const reader *r, const place *array, visitor *visit)
{
    if (!json_is_array(array->value))
        return refuse(r, array, array->value ? "is not an array" : "is missing");
    for (size_t i = 0; i < json_array_size(array->value); i++) {
        place item = element(array, i);
        if (!visit(r, &item))
            return false;
    }
    return true;
}

static bool check_position(const reader *r, const place *at)
{
    return (json_is_number(json_array_get(at->value, 0)) &&
            json_is_number(json_array_get(at->value, 1))) ||
           refuse(r, at, "is not a position: it must be an array that begins with two numbers");
}

static bool check_points(const reader *r, const place *at)
{
    return for_each(r, at, check_position);
}

static bool add_line(const reader *r, const place *at)
{
    if (!check_points(r, at))
        return false;
    size_t count = json_array_size(at->value);
    double *xy = cli_lines_add_part(r->lines, count);
    if (!xy)
        return cli_fail_memory();
    for (size_t i = 0; i < 2 * count; i++)
        xy[i] = json_number_value(json_array_get(json_array_get(at->value, i / 2), i % 2));
    return true;
}

static bool add_ring(const reader *r, const place *at)
{
    size_t first = r->lines->point_count;
    if (!add_line(r, at))
        return false;
    if (r->lines->point_count == first)
        return true;
    const double *start = &r->lines->xy[2 * first];
    const double *end = &r->lines->xy[2 * r->lines->point_count - 2];
    return (start[0] == end[0] && start[1] == end[1]) ||
           refuse(r, at, "is a ring that does not end where it starts");
}

static bool add_lines(const reader *r, const place *at)
{
    return for_each(r, at, add_line);
}

static bool add_polygon(const reader *r, const place *at)
{
    return for_each(r, at, add_ring);
}

static bool add_polygons(const reader *r, const place *at)
{
    return for_each(r, at, add_polygon);
}

static bool add_geometry(const reader *r, const place *at);

static bool add_geometries(const reader *r, const place *at)
{
    return for_each(r, at, add_geometry);
}

static const char *type_of(const place *at)
{
    return json_string_value(json_object_get(at->value, "type"));
}

static bool has_type(const place *at, const char *type)
{
    return type_of(at) && strcmp(type_of(at), type) == 0;
}

static bool refuse_type(const reader *r, const place *at)
{
    if (!type_of(at))
        return refuse(r, at, at->value ? "has no \"type\"" : "is missing");
    char problem[100];
    snprintf(problem, sizeof problem, "has the type \"%.40s\", which GeoJSON does not allow there",
             type_of(at));
    return refuse(r, at, problem);
}

static bool is_empty(const json_t *value)
{
    return json_is_null(value) || (json_is_array(value) && !json_array_size(value));
}

static bool add_geometry(const reader *r, const place *at)
{
    static const struct {
        const char *type, *key;
        visitor *add;
    } kinds[] = {
        {"LineString", "coordinates", add_line},
        {"MultiLineString", "coordinates", add_lines},
        {"Polygon", "coordinates", add_polygon},
        {"MultiPolygon", "coordinates", add_polygons},
        {"Point", "coordinates", check_position},
        {"MultiPoint", "coordinates", check_points},
        {"GeometryCollection", "geometries", add_geometries},
    };
    if (json_is_null(at->value))
        return true;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (has_type(at, kinds[i].type)) {
            place content = member(at, kinds[i].key);
            return is_empty(content.value) || kinds[i].add(r, &content);
        }
    return refuse_type(r, at);
}

/* A feature is one polyline, and so is a geometry outside any feature. */
static bool add_object(const reader *r, const place *at)
{
    if (has_type(at, "FeatureCollection")) {
        place features = member(at, "features");
        return for_each(r, &features, add_object);
    }
    place geometry = has_type(at, "Feature") ? member(at, "geometry") : *at;
    bool ok = add_geometry(r, &geometry);
    r->lines->polyline_count++;
    return ok;
}

static void skip_blanks(reader *r)
{
    /* RFC 8142 puts a record separator before each text of a sequence. */
    r->next += strspn(r->input->data + r->next, " \t\r\n\x1e");
}

static bool accept(reader *r, char mark)
{
    if (r->input->data[r->next] != mark)
        return false;
    r->next++;
    skip_blanks(r);
    return true;
}

static bool refuse_syntax(const reader *r, const char *problem)
{
    return cli_fail("%s:%zu: invalid JSON at byte %zu: %s", r->input->name,
                    line_at(r->input, r->next), r->next, problem);
}

static bool expect(reader *r, char mark)
{
    char problem[] = "'?' expected";
    problem[1] = mark;
    return accept(r, mark) ||
           refuse_syntax(r, r->next < r->input->size ? problem : "the file is cut short");
}

static bool parse_value(json_t **value, reader *r)
{
    size_t flags =
        JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    /* jansson counts its position in an int. */
    size_t size = r->input->size - r->next < INT_MAX ? r->input->size - r->next : INT_MAX;
    json_error_t error;
    *value = json_loadb(r->input->data + r->next, size, flags, &error);
    r->next += (size_t)error.position;
    if (!*value)
        return refuse_syntax(r, error.position < INT_MAX ? error.text : "a feature is over 2 GiB");
    skip_blanks(r);
    return true;
}

/* Adds the elements of the array just opened, one at a time. */
static bool add_elements(reader *r, const place *array)
{
    size_t start = r->start;
    bool ok = true;
    for (size_t i = 0; ok && !accept(r, ']'); i++) {
        json_t *value = nullptr;
        ok = i == 0 || expect(r, ',');
        r->start = r->next;
        ok = ok && parse_value(&value, r) && add_object(r, &(place){value, array, nullptr, i});
        json_decref(value);
    }
    r->start = start;
    return ok;
}

/* Puts a member into the object, but for "features", which are added as they come. */
static bool parse_member(reader *r, json_t *object)
{
    if (r->input->data[r->next] != '"')
        return expect(r, '"');
    json_t *key, *value = nullptr;
    bool ok = parse_value(&key, r) && expect(r, ':');
    const char *name = json_string_value(key);
    if (ok && strcmp(name, "features") == 0 && accept(r, '[')) {
        ok = add_elements(r, &(place){nullptr, &(place){.value = object}, name, 0});
        value = json_array();
    } else {
        ok = ok && parse_value(&value, r);
    }
    ok = ok && (json_object_set(object, name, value) == 0 || cli_fail_memory());
    json_decref(key);
    json_decref(value);
    return ok;
}

/* Parsed JSON takes over ten times its text, so a collection is never held whole. */
static bool add_text(reader *r)
{
    r->start = r->next;
    if (accept(r, '['))
        return add_elements(r, &(place){});
    json_t *object = json_object();
    bool ok = expect(r, '{');
    for (bool first = true; ok && !accept(r, '}'); first = false)
        ok = (first || expect(r, ',')) && parse_member(r, object);
    place root = {.value = object};
    if (ok && json_object_get(object, "features") && !has_type(&root, "FeatureCollection"))
        ok = refuse(r, &root, "has \"features\", but its \"type\" is not FeatureCollection");
    ok = ok && add_object(r, &root);
    json_decref(object);
    return ok;
}

bool cli_parse_geojson(cli_lines *lines, cli_input *input)
{
    reader r = {.lines = lines, .input = input};
    skip_blanks(&r);
    while (r.next < input->size)
        if (!add_text(&r))
            return false;
    return true;
}
