#include "cli/crossings/lines.h"
#include "cli/crossings/plot.h"
#include "tests/support/support.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The parts as "polyline:x y,x y;", or the failure. Single quotes in the text stand for double. */
static const char *parse(const char *text)
{
    char *copy = test_format("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = test_scratch_path("lines");
    test_write_file(path, copy, strlen(copy));

    cli_lines lines = {};
    cli_forget_failure();
    const char *result = "";
    if (!cli_read_lines(&lines, path))
        result = test_format("%s", cli_get_failure()->message);
    for (size_t part = 0; !cli_get_failure()->message && part < lines.part_count; part++) {
        size_t start = lines.part_starts[part], end = lines.part_starts[part + 1];
        if (start < end)
            result = test_format("%s%u:", result, lines.part_polylines[part]);
        for (size_t i = start; i < end; i++)
            result = test_format("%s%.17g %.17g%c", result, lines.xy[2 * i], lines.xy[2 * i + 1],
                                 i + 1 < end ? ',' : ';');
    }
    cli_free_lines(&lines);
    return result;
}

#define LINE "0:0 1,2 3;"
#define RINGS "0:0 0,4 0,0 4,0 0;0:1 1,2 1,1 2,1 1;"
#define JSON_LINE "{'type':'LineString','coordinates':[[0,1],[2,3]]}"
#define JSON_RINGS "[[[0,0],[4,0],[0,4],[0,0]],[[1,1],[2,1],[1,2],[1,1]]]"

static const char *const readings[][2] = {
    {"", ""},
    {"LINESTRING (0 1, 2 3)", LINE},
    {"\xef\xbb\xbf\r\n\t linestring(0 1,2 3) \r\n\r\n", LINE},
    {"LINESTRING Z (0 1 9, 2 3 NaN)", LINE},
    {"MultiLineStringZM ((0 1 9 9, 2 3 9 9))", LINE},
    {"SRID=4326;GEOMETRYCOLLECTIONM(LINESTRINGM(0 1 9,2 3 9),POINTM(5 5 5))", LINE},
    {"WKT\n'LINESTRING (0 1, 2 3)'", LINE},
    {"NULL\n\\N\nNone\nMULTILINESTRING (EMPTY, (0 1, 2 3))\nPOLYGON EMPTY\nPOINT Z EMPTY", LINE},
    {"POLYGON ((0 0, 4 0, 0 4, 0 0), (1 1, 2 1, 1 2, 1 1))", RINGS},
    {"MULTIPOLYGON (((0 0, 4 0, 0 4, 0 0)), ((1 1, 2 1, 1 2, 1 1)))", RINGS},
    {"LINESTRING (0 1, 2 3)\nMULTIPOINT (1 1, 2 2)\nLINESTRING (4 5, 4 5)", LINE "2:4 5,4 5;"},
    {"LINESTRING (5e-324 0.1, 1 1)", "0:4.9406564584124654e-324 0.10000000000000001,1 1;"},
    {JSON_LINE, LINE},
    {"\xef\xbb\xbf\r\n{'coordinates':[[0,1,9,9],[2,3,null]],'type':'LineString'}\r\n", LINE},
    {"{'type':'Polygon','coordinates':" JSON_RINGS "}", RINGS},
    {"{'type':'MultiPolygon','coordinates':[[]," JSON_RINGS "]}", RINGS},
    {"{'type':'MultiLineString','coordinates':" JSON_RINGS "}", RINGS},
    {"{'type':'GeometryCollection','geometries':[" JSON_LINE "," JSON_LINE "]}", LINE LINE},
    {"{ 'count' : 0,'features' : [ ] , 'type':'FeatureCollection','version':1}", ""},
    {"{'type':'FeatureCollection','features':[{'type':'Feature','geometry':null},"
     "{'type':'Feature','geometry':{'type':'Point','coordinates':[]}},"
     "{'type':'Feature','id':99999999999999999999,'geometry':" JSON_LINE "}]}",
     "2:0 1,2 3;"},
    {JSON_LINE "\n\x1e" JSON_LINE "\n", LINE "1:0 1,2 3;"},
    {"[" JSON_LINE "," JSON_LINE "]", LINE "1:0 1,2 3;"},
};

START_TEST(ordinary_files_are_read)
{
    const char *got = parse(readings[_i][0]);
    ck_assert_str_eq(got, readings[_i][1]);
}
END_TEST

static const char *const refusals[][2] = {
    {"\n\r\n\rLINESTRING (0 1, nan 3)", "lines:4: point 2 is not finite"},
    {"MULTILINESTRING ((0 1, 2 3), (0 1e999, 2 3))", "lines:1: point 3 is not finite"},
    {"POINT (inf 0)", "lines:1: point 1 is not finite"},
    {"LINESTRING (0 1, 2 3)\nLINESTRING (0 1, 2", "lines:2: a bracket is still open"},
    {"LINESTRING (0 1, 2 3)\nLINEST", "lines:2: "},
    {"LINESTRING (0 1, 2 3) LINESTRING (0 1, 2 3)", "lines:1: unexpected text after"},
    {"LINESTRING EMPTY (0 1, 2 3)", "lines:1: unexpected text after"},
    {"LINESTRING (0 1, 2 3))", "lines:1: unexpected text after"},
    {"LINESTRING (0 1, 2 x)", "lines:1: invalid WKT: Expected number"},
    {"LINESTRING (0 1)", "lines:1: "},
    {"POLYGON ((0 0, 4 0, 4 4, 0 4))", "closed"},
    {"CIRCULARSTRING (0 0, 1 1, 2 0)", "lines:1: "},
    {"{'type':'LineString',\n'coordinates':[[0,1],[NaN,3]]}", "lines:2: invalid JSON"},
    {"{'type':'LineString','coordinates':[[0,1],[1e999,3]]}", "overflow"},
    {"{'type':'LineString',\n\n'coordinates':[[0,1],", "lines:3: invalid JSON"},
    {JSON_LINE "\nthe end", "lines:2: invalid JSON"},
    {"{'type':'FeatureCollection','features':[{'type':'Feature','geometry':"
     "{'type':'LineString','coordinates':[[0,1],[null,3]]}}]}",
     ".features[0].geometry.coordinates[1] is not a position"},
    {JSON_LINE "\n{'type':'Feature'}", "lines:2: .geometry is missing"},
    {"{'type':'MultiLineString','coordinates':[[0,1],[2,3]]}", ".coordinates[0][0] is not a pos"},
    {"{'type':'Polygon','coordinates':[[[0,0],[4,0],[4,4],[0,4]]]}", ".coordinates[0] is a ring"},
    {"{'features':[\n" JSON_LINE ",\n{}],'type':'FeatureCollection'}", "lines:3: .features[1] "},
    {"{'type':'FeatureCollection','features':[" JSON_LINE, "cut short"},
    {"{'type':'FeatureCollection','features':[" JSON_LINE JSON_LINE "]}", "',' expected"},
    {"{'type':'FeatureCollection','features':[" JSON_LINE ",]}", "invalid JSON"},
    {"{'type':'LineString','coordinates':7}", ".coordinates is not an array"},
    {"{type:1}", "'\"' expected"},
    {"{'features':[]}", "is not FeatureCollection"},
    {"{'type':'Topology'}", "the type \"Topology\""},
    {"WKT,name\n'LINESTRING (0 1, 2 3)',river", "no other column"},
};

static void assert_contains(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part), "no \"%s\" in \"%s\"", part, text);
}

START_TEST(faults_are_named_with_their_place)
{
    assert_contains(parse(refusals[_i][0]), refusals[_i][1]);
}
END_TEST

START_TEST(deep_nesting_is_refused)
{
    const char *text = "GEOMETRYCOLLECTION(";
    for (int i = 0; i < 16; i++)
        text = test_format("%s%s", text, text);
    assert_contains(parse(text), "nest");
}
END_TEST

START_TEST(the_plot_fills_its_frame_at_any_scale)
{
    double unit = (double[]){1, DBL_MAX, DBL_TRUE_MIN}[_i];
    const double xy[] = {-unit, -unit, unit, unit, unit, 0};
    char *svg;
    size_t size;
    FILE *stream = open_memstream(&svg, &size);
    cli_plot_crossings(stream, PC_LINES(.xy = xy, .part_count = 1, .part_starts = (size_t[]){0, 3}),
                       (uint8_t[]){0, 1});
    fclose(stream);
    test_defer(svg, free);
    assert_contains(svg, "1 of 2 segments");
    assert_contains(svg, "viewBox=\"0 0 64000 64000\"");
    assert_contains(svg, "d=\"M400 63600l63200 -63200l0 31600\"");
    assert_contains(strstr(svg, "id=\"crossings\""), "d=\"M63600 400l0 31600\"");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ordinary_files_are_read, 0, COUNT(readings));
    tcase_add_loop_test(tests, faults_are_named_with_their_place, 0, COUNT(refusals));
    tcase_add_test(tests, deep_nesting_is_refused);
    tcase_add_loop_test(tests, the_plot_fills_its_frame_at_any_scale, 0, 3);
}
