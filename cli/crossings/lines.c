#include "lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_TEXT_BYTES = (size_t)1 << (sizeof(size_t) > 4 ? 33 : 30);

static bool make_room_for_points(cli_lines *lines, size_t count)
{
    if (count < lines->point_room)
        return true;
    size_t room = 2 * count + 1;
    double *xy = reallocarray(lines->xy, room, 2 * sizeof *xy);
    if (!xy)
        return false;
    lines->xy = xy;
    lines->point_room = room;
    return true;
}

static bool make_room_for_part(cli_lines *lines)
{
    if (lines->part_count < lines->part_room)
        return true;
    size_t room = 2 * lines->part_room + 1;
    size_t *starts = reallocarray(lines->part_starts, room + 1, sizeof *starts);
    if (!starts)
        return false;
    lines->part_starts = starts;
    uint32_t *polylines = reallocarray(lines->part_polylines, room, sizeof *polylines);
    if (!polylines)
        return false;
    lines->part_polylines = polylines;
    lines->part_room = room;
    return true;
}

double *cli_lines_add_part(cli_lines *lines, size_t point_count)
{
    size_t start = lines->point_count;
    if (!make_room_for_points(lines, start + point_count) || !make_room_for_part(lines))
        return nullptr;
    lines->point_count += point_count;
    lines->part_polylines[lines->part_count] = lines->polyline_count;
    lines->part_starts[lines->part_count++] = start;
    lines->part_starts[lines->part_count] = lines->point_count;
    return &lines->xy[2 * start];
}

pc_lines cli_lines_view(const cli_lines *lines)
{
    return *PC_LINES(.xy = lines->xy, .part_count = lines->part_count,
                     .part_starts = lines->part_starts, .part_polylines = lines->part_polylines);
}

void cli_free_lines(cli_lines *lines)
{
    free(lines->xy);
    free(lines->part_starts);
    free(lines->part_polylines);
    *lines = (cli_lines){};
}

bool cli_read_lines(cli_lines *lines, const char *path)
{
    cli_input input;
    bool ok = cli_read_text(&input, path, MAX_TEXT_BYTES);
    if (ok) {
        char first = input.data[strspn(input.data, " \t\r\n")];
        bool is_json = first == '{' || first == '[' || first == '\x1e';
        ok = is_json ? cli_parse_geojson(lines, &input) : cli_parse_wkt(lines, &input);
    }
    if (ok && !lines->point_count)
        fprintf(stderr, "portcompute: warning: %s has no lines or polygons\n", input.name);
    cli_free_input(&input);
    return ok;
}
