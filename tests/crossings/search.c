#include "device.h"
#include "kernels/team.h"
#include "rational.h"
#include "shapes.h"
#include "tests/support/support.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SKIP_WITHOUT_DOUBLES() \
    SKIP_UNLESS(pc_device_get_info(test_device())->has_doubles, "the device has no doubles")

static void release_sketch(void *s)
{
    cli_free_lines(&((sketch *)s)->lines);
}

static sketch *new_sketch(int seed)
{
    sketch *s = test_defer(test_alloc(sizeof *s), release_sketch);
    s->random = (uint64_t)seed;
    return s;
}

static uint8_t *find(const pc_lines *lines)
{
    size_t count = pc_lines_segment_count(lines);
    uint8_t *crosses = memset(test_alloc(count + 1), 7, count + 1);
    ASSERT_OK(pc_crossings(test_device(), lines, crosses, nullptr));
    ck_assert_uint_eq(crosses[count], 7);
    return crosses;
}

/* Returns how many segments cross. */
static size_t assert_finds(const pc_lines *lines, const uint8_t *wanted, const char *name)
{
    const uint8_t *got = find(lines);
    size_t count = pc_lines_segment_count(lines), crossing = 0;
    for (size_t i = 0; i < count; i++) {
        if (got[i] != wanted[i])
            ck_abort_msg("%s: segment %zu of %zu gives %d", name, i, count, got[i]);
        crossing += got[i];
    }
    return crossing;
}

static size_t assert_exact(const sketch *s, const char *name)
{
    pc_lines lines = cli_lines_view(&s->lines);
    uint8_t *wanted = test_alloc(pc_lines_segment_count(&lines) + 1);
    cross_rationally(&lines, wanted);
    return assert_finds(&lines, wanted, name);
}

static int pick(sketch *s, int min, int max)
{
    return min + (int)(sketch_bits(s) % (uint64_t)(max - min + 1));
}

/* The same double, or a finite neighbour. */
static double nudged(sketch *s, double x)
{
    int way = pick(s, -1, 1);
    return way ? nextafter(x, way * DBL_MAX) : x;
}

START_TEST(only_a_point_inside_both_counts)
{
    SKIP_WITHOUT_DOUBLES();
    static const struct {
        double xy[8];
        uint8_t crosses;
    } pairs[] = {
        {{0, 0, 2, 2, 0, 2, 2, 0}, 1},
        {{0, 1, 2, 1, 1, 0, 1, 2}, 1},
        {{0, 0, 2, 2, 1, 1, 2, 0}, 0}, /* one ends on the other */
        {{0, 0, 2, 2, 2, 2, 3, 0}, 0}, /* they share an end */
        {{0, 0, 2, 2, 1, 1, 3, 3}, 0}, /* they overlap */
        {{0, 0, 2, 2, 2, 2, 0, 0}, 0},
        {{0, 0, 2, 2, 1, 1, 1, 1}, 0},
        {{1, 1, 1, 1, 1, 1, 1, 1}, 0},
        {{-1, 0.0, 1, -0.0, 0, -0.0, 0, 1}, 0},
        {{-DBL_MAX, -DBL_MAX, DBL_MAX, DBL_MAX, DBL_TRUE_MIN, 0, 0, DBL_TRUE_MIN}, 1},
        {{-DBL_MAX, -DBL_MAX, DBL_MAX, DBL_MAX, DBL_TRUE_MIN, 0, DBL_MAX, 0}, 0},
    };
    for (size_t i = 0; i < COUNT(pairs); i++)
        assert_finds(
            PC_LINES(.xy = pairs[i].xy, .part_count = 2, .part_starts = (size_t[]){0, 2, 4}),
            (uint8_t[]){pairs[i].crosses, pairs[i].crosses}, test_format("pair %zu", i));
}
END_TEST

START_TEST(segments_count_over_parts_and_labels_join_parts)
{
    SKIP_WITHOUT_DOUBLES();
    const double xy[] = {NAN, NAN, 0, 0, 0, 0, 2, 2, 9, 9, 0, 2, 2, 0, 5, 0, 3, -1, 3, 1};
    const size_t starts[] = {1, 1, 4, 5, 8, 10, 10};
    const uint32_t labels[] = {0, UINT32_MAX, 1, UINT32_MAX, 2, 3};
    pc_lines lines = *PC_LINES(.xy = xy, .part_count = 6, .part_starts = starts);
    ck_assert_uint_eq(pc_lines_segment_count(&lines), 5);
    assert_finds(&lines, (uint8_t[]){0, 1, 1, 1, 1}, "apart");
    lines.part_polylines = labels;
    assert_finds(&lines, (uint8_t[]){0, 0, 0, 1, 1}, "joined");
    lines.struct_size = offsetof(pc_lines, part_polylines);
    assert_finds(&lines, (uint8_t[]){0, 1, 1, 1, 1}, "from a release without labels");
    ASSERT_OK(pc_crossings(test_device(), PC_LINES(.part_count = 0), nullptr, nullptr));
}
END_TEST

/* Short cuts across segments, which the tree must not lose among the many that miss. */
static void add_probes(sketch *s, int count)
{
    int parts = (int)s->lines.part_count;
    for (int i = 0; i < count; i++) {
        const double *p = &s->lines.xy[2 * s->lines.part_starts[pick(s, 0, parts - 1)]];
        double t = sketch_uniform(s), reach = ldexp(1, -pick(s, 4, 54));
        double x = p[0] * (1 - t) + p[2] * t, y = p[1] * (1 - t) + p[3] * t;
        double dx = p[1] * reach - p[3] * reach, dy = p[2] * reach - p[0] * reach;
        sketch_segment(s, x - dx / 2, y - dy / 2, x + dx / 2, y + dy / 2);
    }
}

static void scale(sketch *s, int x_power, int y_power)
{
    for (size_t i = 0; i < 2 * s->lines.point_count; i++)
        s->lines.xy[i] =
            fmax(fmin(ldexp(s->lines.xy[i], i % 2 ? y_power : x_power), DBL_MAX), -DBL_MAX);
}

START_TEST(hard_shapes_are_exact)
{
    SKIP_WITHOUT_DOUBLES();
    sketch *s = new_sketch(_i);
    shapes[_i].draw(s, 300);
    add_probes(s, 30);
    ck_assert_uint_gt(assert_exact(s, shapes[_i].name), 0);
}
END_TEST

/* Where products overflow, where they underflow, among subnormals, and squashed. */
static const int powers[][2] = {{0, 0}, {1019, 1019}, {-540, -540}, {-1072, -1072}, {900, -1030}};

START_TEST(hard_shapes_are_exact_at_any_scale)
{
    SKIP_WITHOUT_DOUBLES();
    sketch *s = new_sketch(100 + _i);
    shapes[_i].draw(s, 100);
    add_probes(s, 20);
    const int *power = powers[1 + (size_t)_i % (COUNT(powers) - 1)];
    scale(s, power[0], power[1]);
    assert_exact(s, shapes[_i].name);
}
END_TEST

/* The band is so long that the diagonals run out of steps. */
START_TEST(long_segments_beside_a_band_are_exact)
{
    SKIP_WITHOUT_DOUBLES();
    enum { PAIRS = 10000, DIAGONALS = 200 };
    sketch *s = new_sketch(0);
    sketch_band(s, PAIRS);
    uint8_t *wanted = memset(test_alloc(2 * PAIRS + 2 * DIAGONALS), 1, 2 * PAIRS);
    /* Every other diagonal is cut by a short segment that cuts nothing else. */
    for (int i = 0; i < DIAGONALS; i++) {
        double y = 1e-4 * i / DIAGONALS, x = sketch_uniform(s), cut = y + (i % 2 ? 0 : 2.5e-7);
        sketch_segment(s, 0, y, 1, 1 + y);
        sketch_segment(s, x, x + cut - 1e-7, x, x + cut + 1e-7);
        memset(&wanted[2 * (PAIRS + i)], i % 2, 2);
    }
    pc_lines lines = cli_lines_view(&s->lines);
    assert_finds(&lines, wanted, "band");
}
END_TEST

/* On a small lattice, segments touch, overlap and share ends in every way. */
START_TEST(lattices_are_exact)
{
    SKIP_WITHOUT_DOUBLES();
    for (int round = 0; round < 6; round++) {
        sketch *s = new_sketch(10 * _i + round);
        for (int parts = pick(s, 1, 120); parts > 0; parts--) {
            size_t points = (size_t)pick(s, 0, 4);
            s->lines.polyline_count = (uint32_t)pick(s, 0, 1 << round);
            double *xy = sketch_polyline(s, points);
            for (size_t i = 0; i < 2 * points; i++)
                xy[i] = i < 2 ? pick(s, -8, 8) : xy[i - 2] + pick(s, -2, 2);
        }
        scale(s, powers[_i][0], powers[_i][1]);
        for (size_t i = 0; round % 2 && i < 2 * s->lines.point_count; i++)
            s->lines.xy[i] = nudged(s, s->lines.xy[i]);
        assert_exact(s, test_format("round %d", round));
    }
}
END_TEST

/* Pairs in which one end is within rounding of the other segment, or both are. */
START_TEST(near_misses_are_exact)
{
    SKIP_WITHOUT_DOUBLES();
    enum { PAIRS = 400 };
    sketch *s = new_sketch(_i);
    for (int i = 0; i < PAIRS; i++) {
        /* Each pair has its own range of x, so that no other crossing hides a mistake. */
        double unit = ldexp(i % 2 ? 1 : -1, -1060 + 10 * (i / 2) + 80 * (_i % 2));
        double ax = unit * (1 + sketch_uniform(s)), bx = unit * (4 + 200 * sketch_uniform(s));
        int most = _i < 2 ? ilogb(unit) + 8 : pick(s, -1070, 1020);
        double ay = ldexp(sketch_uniform(s) - 0.5, most - pick(s, 0, 1 << pick(s, 0, 11)));
        double by = ldexp(sketch_uniform(s) - 0.5, most);
        double t = sketch_uniform(s), u = sketch_uniform(s);
        double end_y = pick(s, 0, 1) ? ay + u * (by - ay) : -by;
        sketch_segment(s, ax, ay, bx, by);
        sketch_segment(s, ax + t * (bx - ax), nudged(s, ay + t * (by - ay)), ax + u * (bx - ax),
                       nudged(s, end_y));
    }
    size_t pairs_crossing = assert_exact(s, "near misses") / 2;
    ck_assert(pairs_crossing > PAIRS / 4 && pairs_crossing < PAIRS * 3 / 4);
}
END_TEST

START_TEST(coordinates_of_any_sizes_mix)
{
    SKIP_WITHOUT_DOUBLES();
    for (int round = 0; round < 20; round++) {
        sketch *s = new_sketch(round);
        double pool[6];
        for (size_t i = 0; i < COUNT(pool); i++)
            pool[i] = ldexp(2 * sketch_uniform(s) - 1, pick(s, -1080, 1024));
        for (int count = 2 + 2 * round; count > 0; count--) {
            double *xy = sketch_polyline(s, 2);
            for (int i = 0; i < 4; i++)
                xy[i] = nudged(s, pool[pick(s, 0, COUNT(pool) - 1)]);
        }
        assert_exact(s, test_format("round %d", round));
    }
}
END_TEST

START_TEST(pausing_changes_nothing)
{
    SKIP_WITHOUT_DOUBLES();
    test_set_mode(_i);
    sketch *s = new_sketch(_i);
    shapes[0].draw(s, 100);
    add_probes(s, 10);
    sketch_segment(s, 0, 0.1, 1, 0.8);
    ck_assert_uint_gt(assert_exact(s, "paused"), 0);
}
END_TEST

static void close_device(void *device)
{
    pc_device_close(device);
}

/* The test's device, after a second handle on it. */
static pc_team *open_twins(void)
{
    pc_team *team = test_alloc(sizeof *team);
    *team = (pc_team){.devices = test_alloc(2 * sizeof(pc_device *)), .device_count = 2};
    ASSERT_OK(pc_device_open(&team->devices[0], nullptr));
    test_defer(team->devices[0], close_device);
    team->devices[1] = test_device();
    return team;
}

START_TEST(strips_add_up_to_the_whole)
{
    SKIP_WITHOUT_DOUBLES();
    pc_team *twins = open_twins();
    for (int i = 0; i < SHAPE_COUNT; i++) {
        sketch *s = new_sketch(i);
        shapes[i].draw(s, 500);
        add_probes(s, 30);
        pc_lines lines = cli_lines_view(&s->lines);
        uint8_t *shared = test_alloc(s->lines.point_count);
        ASSERT_OK(pc_crossings_on_team(twins, &lines, shared, nullptr));
        assert_finds(&lines, shared, shapes[i].name);
    }
}
END_TEST

START_TEST(a_team_leaves_out_a_device_without_doubles)
{
    SKIP_WITHOUT_DOUBLES();
    pc_team *twins = open_twins();
    const pc_device_info *real = twins->devices[0]->info;
    pc_device_info lesser = *real;
    lesser.has_doubles = false;
    lesser.compute_units *= 1000;
    twins->devices[0]->info = &lesser;
    const double xy[] = {0, 0, 1, 1, 0, 1, 1, 0};
    const pc_lines *lines = PC_LINES(.xy = xy, .part_count = 2, .part_starts = (size_t[]){0, 2, 4});
    uint8_t crosses[2];
    pc_status status = pc_crossings_on_team(twins, lines, crosses, nullptr);
    twins->devices[0]->info = real;
    ASSERT_OK(status);
    ck_assert(crosses[0] && crosses[1]);
}
END_TEST

START_TEST(maps_match_their_references)
{
    static const char *const maps[][2] = {
        {"geographic-lines", "geojson"}, {"world-50m", "wkt.gz"}, {"world-10m", "wkt.gz"}};
    SKIP_WITHOUT_DOUBLES();
    SKIP_WITHOUT_DATA();
    const char *stem = test_data_path(test_format("data/lines/%s", maps[_i][0]));
    sketch *s = new_sketch(0);
    ck_assert(cli_read_lines(&s->lines, test_format("%s.%s", stem, maps[_i][1])));
    pc_lines lines = cli_lines_view(&s->lines);
    uint8_t *wanted = test_alloc(s->lines.point_count);
    char *text = test_read_file(test_format("%s.crossings.txt", stem));
    while (text += strspn(text, "\n"), *text)
        wanted[strtoul(text, &text, 10)] = 1;
    ck_assert_uint_gt(assert_finds(&lines, wanted, stem), 0);
}
END_TEST

static pc_status find_in(const double *xy, const size_t starts[3], uint8_t *crosses)
{
    return pc_crossings(test_device(), PC_LINES(.xy = xy, .part_count = 2, .part_starts = starts),
                        crosses, nullptr);
}

START_TEST(bad_arrays_are_refused)
{
    const double xy[] = {0, 0, 1, 1, 0, 1, 1, 0, 2, NAN};
    uint8_t crosses[3];
    ASSERT_FAILS(find_in(xy, (size_t[]){0, 2, 5}, crosses), PC_ERROR_ARGUMENT, "point 2 of part 1");
    ASSERT_FAILS(find_in((double[]){0, 0, INFINITY, 1}, (size_t[]){0, 2, 2}, crosses),
                 PC_ERROR_ARGUMENT, "point 1 of part 0");
    ASSERT_FAILS(find_in(xy, (size_t[]){0, 4, 2}, crosses), PC_ERROR_ARGUMENT, "part 1 starts");
    ASSERT_FAILS(find_in(xy, (size_t[]){0, 2, SIZE_MAX}, crosses), PC_ERROR_ARGUMENT, "limit");
    ASSERT_FAILS(find_in(xy, (size_t[]){0, 2, 4}, nullptr), PC_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(find_in(nullptr, (size_t[]){0, 2, 4}, crosses), PC_ERROR_ARGUMENT, "xy");
    ASSERT_FAILS(find_in(xy, nullptr, crosses), PC_ERROR_ARGUMENT, "part_starts");
    ASSERT_FAILS(pc_crossings(test_device(), nullptr, crosses, nullptr), PC_ERROR_ARGUMENT,
                 "PC_LINES");
    if (!pc_device_get_info(test_device())->has_doubles)
        ASSERT_FAILS(find_in(xy, (size_t[]){0, 2, 4}, crosses), PC_ERROR_UNSUPPORTED, "double");
}
END_TEST

static bool stop_while_searching(const pc_progress *progress, void *)
{
    return progress->fraction < 0.6;
}

/* On one device, and on two. */
START_TEST(a_cancelled_search_resumes_from_its_checkpoint)
{
    SKIP_WITHOUT_DOUBLES();
    pc_team *team = open_twins();
    team->device_count = (size_t)_i;
    sketch *s = new_sketch(0);
    shapes[0].draw(s, 50000);
    pc_lines lines = cli_lines_view(&s->lines);
    uint8_t *crosses = test_alloc(s->lines.point_count);
    const char *path = test_scratch_path("checkpoint");
    pc_job_options options = *PC_JOB_OPTIONS(.on_progress = stop_while_searching);

    ASSERT_OK(pc_checkpoint_open(&options.checkpoint, path, 0));
    ASSERT_FAILS(pc_crossings_on_team(team, &lines, crosses, &options), PC_ERROR_CANCELLED,
                 "cancel");
    ASSERT_OK(pc_checkpoint_close(options.checkpoint));

    options.on_progress = nullptr;
    ASSERT_OK(pc_checkpoint_open(&options.checkpoint, path, 0));
    ASSERT_OK(pc_crossings_on_team(team, &lines, crosses, &options));
    ASSERT_OK(pc_checkpoint_close(options.checkpoint));
    assert_finds(&lines, crosses, "resumed");

    s->lines.xy[0] += 1;
    ASSERT_OK(pc_checkpoint_open(&options.checkpoint, path, 0));
    ASSERT_FAILS(pc_crossings_on_team(team, &lines, crosses, &options), PC_ERROR_CHECKPOINT,
                 "input");
    pc_checkpoint_close(options.checkpoint);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_a_point_inside_both_counts);
    tcase_add_test(tests, segments_count_over_parts_and_labels_join_parts);
    tcase_add_loop_test(tests, hard_shapes_are_exact, 0, SHAPE_COUNT);
    tcase_add_loop_test(tests, hard_shapes_are_exact_at_any_scale, 0, SHAPE_COUNT);
    tcase_add_test(tests, long_segments_beside_a_band_are_exact);
    tcase_add_loop_test(tests, lattices_are_exact, 0, COUNT(powers));
    tcase_add_loop_test(tests, near_misses_are_exact, 0, 4);
    tcase_add_test(tests, coordinates_of_any_sizes_mix);
    tcase_add_loop_test(tests, pausing_changes_nothing, 0, TEST_MODES);
    tcase_add_test(tests, strips_add_up_to_the_whole);
    tcase_add_test(tests, a_team_leaves_out_a_device_without_doubles);
    tcase_add_loop_test(tests, maps_match_their_references, 0, 3);
    tcase_add_test(tests, bad_arrays_are_refused);
    tcase_add_loop_test(tests, a_cancelled_search_resumes_from_its_checkpoint, 1, 3);
}
