/*
 * bench/crossings                       the map under PORTCOMPUTE_TEST_DATA, which has the targets
 * bench/crossings FILE [COPIES]         pc_crossings against GEOS, on copies of a file side by side
 * bench/crossings --generated COUNT     the same on scattered segments
 * bench/crossings --shapes COUNT        hard inputs against an easy one, and at four times the size
 */
#include "cli/command.h"
#include "support.h"
#include "tests/crossings/shapes.h"

#include <geos_c.h>

#include <sys/resource.h>

enum { USUAL_SEGMENTS = 200000 };

typedef struct result {
    double ms;
    size_t crossing;
} result;

static size_t count_marks(const uint8_t *crosses, size_t count)
{
    size_t marks = 0;
    for (size_t i = 0; i < count; i++)
        marks += crosses[i];
    return marks;
}

typedef struct comparison {
    double own_ms, geos_ms;
} comparison;

typedef struct search {
    pc_device *device;
    pc_lines lines;
    uint8_t *crosses;
} search;

static void search_on_device(void *data)
{
    const search *task = data;
    require(!pc_crossings(task->device, &task->lines, task->crosses, nullptr));
}

static result time_device(pc_device *device, const cli_lines *read)
{
    search task = {.device = device, .lines = cli_lines_view(read)};
    size_t count = pc_lines_segment_count(&task.lines);
    task.crosses = allocate(count, 1);
    result found = {.ms = median_ms(search_on_device, &task)};
    found.crossing = count_marks(task.crosses, count);
    free(task.crosses);
    return found;
}

typedef struct item {
    GEOSGeometry *geometry;
    const double *xy;
    uint32_t polyline;
} item;

typedef bool crossing_test(const item *s, const item *t);

typedef struct query {
    const item *items, *own;
    crossing_test *test;
    uint8_t *crosses;
} query;

static bool by_predicate(const item *s, const item *t)
{
    return GEOSCrosses(s->geometry, t->geometry) == 1;
}

static bool straddles(const double *s, const double *line)
{
    int first = GEOSOrientationIndex(line[0], line[1], line[2], line[3], s[0], s[1]);
    return first * GEOSOrientationIndex(line[0], line[1], line[2], line[3], s[2], s[3]) < 0;
}

static bool by_orientation(const item *s, const item *t)
{
    return straddles(s->xy, t->xy) && straddles(t->xy, s->xy);
}

static void test_candidate(void *found, void *user)
{
    const query *q = user;
    const item *other = found;
    if (other > q->own && other->polyline != q->own->polyline && q->test(q->own, other))
        q->crosses[q->own - q->items] = q->crosses[other - q->items] = 1;
}

/* From the same arrays to the same answer, with an STRtree of segments. Freeing is not timed. */
static result time_geos(const cli_lines *read, crossing_test *test)
{
    item *items = allocate(read->point_count, sizeof *items);
    query q = {.items = items, .test = test, .crosses = allocate(read->point_count, 1)};
    double start = now_ms();
    GEOSSTRtree *tree = GEOSSTRtree_create(10);
    size_t count = 0;
    for (size_t part = 0; part < read->part_count; part++)
        for (size_t i = read->part_starts[part]; i + 1 < read->part_starts[part + 1]; i++) {
            const double *xy = &read->xy[2 * i];
            GEOSGeometry *line =
                GEOSGeom_createLineString(GEOSCoordSeq_copyFromBuffer(xy, 2, 0, 0));
            items[count] = (item){line, xy, read->part_polylines[part]};
            GEOSSTRtree_insert(tree, line, &items[count++]);
        }
    for (q.own = items; q.own < items + count; q.own++)
        GEOSSTRtree_query(tree, q.own->geometry, test_candidate, &q);
    result found = {now_ms() - start, count_marks(q.crosses, count)};

    GEOSSTRtree_destroy(tree);
    for (size_t i = 0; i < count; i++)
        GEOSGeom_destroy(items[i].geometry);
    free(items);
    free(q.crosses);
    return found;
}

/* Each copy lies 1,000 to the right of the last, which clears a map in degrees. */
static void add_copies(cli_lines *lines, uint32_t copies)
{
    size_t parts = lines->part_count;
    uint32_t polylines = lines->polyline_count;
    for (uint32_t copy = 1; copy < copies; copy++)
        for (size_t part = 0; part < parts; part++) {
            size_t start = lines->part_starts[part], count = lines->part_starts[part + 1] - start;
            lines->polyline_count = copy * polylines + lines->part_polylines[part];
            double *xy = cli_lines_add_part(lines, count);
            require(xy || cli_fail_memory());
            for (size_t i = 0; i < 2 * count; i++)
                xy[i] = lines->xy[2 * start + i] + (i % 2 ? 0 : 1000.0 * copy);
        }
}

static void add_result(const char *name, result row, result own, const char *note)
{
    add_row("Crossings", name,
            FIGURES({"ms", row.ms}, {"time / library", row.ms / own.ms},
                    {"segments that cross", (double)row.crossing}),
            note);
}

static comparison compare_with_geos(pc_device *device, const cli_lines *read)
{
    pc_lines lines = cli_lines_view(read);
    result own = time_device(device, read);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    add_result("library", own, own,
               label("%zu segments; peak host memory %ld MiB", pc_lines_segment_count(&lines),
                     usage.ru_maxrss / 1024)
                   .text);

    initGEOS(nullptr, nullptr);
    const struct label note = label("GEOS %s, one core, STRtree", GEOSversion());
    result geos = time_geos(read, by_predicate);
    add_result("GEOSCrosses", geos, own, note.text);
    add_result("GEOSOrientationIndex", time_geos(read, by_orientation), own, note.text);
    finishGEOS();
    return (comparison){own.ms, geos.ms};
}

static void compare_with_targets(pc_device *device, cli_lines *lines, const char *data_folder)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/data/lines/world-10m.wkt.gz", data_folder);
    require(cli_read_lines(lines, path));
    comparison times = compare_with_geos(device, lines);
    set_figure(TARGET_CROSSINGS_MAP, times.own_ms, "");
    set_figure(TARGET_CROSSINGS_GEOS, times.geos_ms / times.own_ms, "world-10m");
}

static result time_shape(pc_device *device, const shape *kind, size_t count)
{
    sketch s = {.random = 1};
    kind->draw(&s, count);
    result found = time_device(device, &s.lines);
    cli_free_lines(&s.lines);
    return found;
}

static void compare_shapes(pc_device *device, size_t count)
{
    printf("%zu segments; at four times as many, quadratic growth would be 16x\n", count);
    double easy_ms = 0;
    for (size_t i = 0; i < SHAPE_COUNT; i++) {
        result small = time_shape(device, &shapes[i], count);
        result large = time_shape(device, &shapes[i], 4 * count);
        easy_ms = i ? easy_ms : small.ms;
        add_row("Shapes", shapes[i].name,
                FIGURES({"segments that cross", (double)small.crossing}, {"ms", small.ms},
                        {"time / uniform", small.ms / easy_ms}, {"growth", large.ms / small.ms}),
                nullptr);
    }
}

int main(int argc, char **argv)
{
    require(argc <= 3 ||
            cli_fail("usage: crossings [FILE [COPIES] | --generated COUNT | --shapes COUNT]"));
    const char *subject = argc > 1 ? argv[1] : "--generated";
    uint64_t count = *subject == '-' ? USUAL_SEGMENTS : 1;
    require(argc < 3 || cli_parse_unsigned(&count, argv[2], 1, PC_LINES_MAX, "the count"));

    pc_device *device = open_device();
    sketch s = {.random = 1};
    const char *data_folder = getenv("PORTCOMPUTE_TEST_DATA");
    if (argc == 1 && !data_folder)
        add_remark("The targets for crossings need the map under PORTCOMPUTE_TEST_DATA.");
    if (argc == 1 && data_folder) {
        compare_with_targets(device, &s.lines, data_folder);
    } else if (strcmp(subject, "--shapes") == 0) {
        compare_shapes(device, (size_t)count);
    } else if (strcmp(subject, "--generated") == 0) {
        shapes[0].draw(&s, (size_t)count);
        compare_with_geos(device, &s.lines);
    } else {
        require(cli_read_lines(&s.lines, subject));
        add_copies(&s.lines, (uint32_t)count);
        compare_with_geos(device, &s.lines);
    }
    cli_free_lines(&s.lines);
    pc_device_close(device);
    return EXIT_SUCCESS;
}
