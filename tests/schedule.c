/* The schedule against a model of a device that skips and pauses units at random. */
#include "schedule.h"
#include "support/support.h"

#include <stdlib.h>

struct model {
    unsigned seed;
    unsigned char *marks, *runs;
    uint32_t paused;
};

static unsigned below(struct model *model, unsigned limit)
{
    return (unsigned)rand_r(&model->seed) % limit;
}

static uint64_t wraps(pc_axis axis, uint64_t count)
{
    return (axis.start + count) * axis.multiplier >> axis.shift;
}

/* What pc_locate computes on the device. */
static uint64_t block_at(const pc_slice *slice, uint64_t count)
{
    uint64_t rows = wraps(slice->x, count), planes = wraps(slice->y, rows);
    uint64_t x = slice->origin[0] + count - rows * slice->grid[0];
    uint64_t y = slice->origin[1] + rows - planes * slice->grid[1];
    if (x >= slice->grid[0] || y >= slice->grid[1])
        ck_abort_msg("a block lies outside the grid");
    return ((slice->origin[2] + planes) * slice->grid[1] + y) * slice->grid[0] + x;
}

static pc_report launch(struct model *model, const struct schedule *schedule)
{
    const pc_slice *slice = &schedule->slice;
    pc_report report = {.paused = below(model, model->paused + 1)};
    uint32_t deadline = below(model, slice->units + 1),
             pausing = below(model, schedule->input.shrunk_units + 1);
    for (uint32_t unit = slice->resumed, fresh = 0; unit < slice->units; unit++, fresh++) {
        unsigned char *mark = &model->marks[(slice->first_mark + fresh) % PC_MARKS];
        if (fresh < slice->retried && !*mark)
            continue;
        *mark = unit >= slice->forced && unit > deadline + below(model, 9);
        if (*mark && !report.skipped)
            report.skipped = slice->units - unit;
        if (!*mark) {
            model->runs[block_at(slice, fresh) - schedule->input.first_block]++;
            report.paused += pausing > 0;
            pausing -= pausing > 0;
        }
    }
    ck_assert_uint_le(report.paused, slice->slots);
    model->paused = report.paused;
    return report;
}

START_TEST(every_block_runs_once_wherever_the_range_lies)
{
    static const uint64_t sides[] = {
        1, 2, 7, 640, (1U << 30) - 1, (1U << 30) + 3, (1ULL << 32) + 5};
    struct model model = {.seed = (unsigned)_i, .marks = test_alloc(PC_MARKS)};
    const uint64_t width = sides[below(&model, COUNT(sides))], height = sides[below(&model, 6)];
    const uint64_t blocks = 1 + below(&model, 3000), depth = 1 + 6000 / width / height;
    const uint64_t edge = (below(&model, 2) ? width : width * height),
                   first = edge - below(&model, 1500) % (edge + 1);
    const unsigned resident = 1 + below(&model, 16);
    const struct schedule_input input = {
        .program = &(struct program){.loops_pause = true, .reports = true, .frame_bytes = 4},
        .grid = {width, height, depth + 1},
        .first_block = first,
        .end_block = first + blocks,
        .block = {32, 1, 1},
        .pack = 1,
        .slice_ns = 1e6,
        .ticks_per_ns = below(&model, 2),
        .compute_units = 2,
        .resident_units = resident,
        .shrunk_units = resident * (1 + below(&model, 4)),
        .max_units = 100 + below(&model, 1000),
        .max_pause_bytes = 1024 << below(&model, 8),
    };
    model.runs = test_alloc(blocks);
    struct schedule schedule;
    ASSERT_OK(pc_schedule_start(&schedule, &input));
    ck_assert_uint_le(schedule.pause_bytes, input.max_pause_bytes);
    for (uint32_t serial = 1; pc_schedule_next(&schedule, serial); serial++) {
        ck_assert(schedule.slice.units > 0 && schedule.slice.units <= input.max_units);
        const pc_report report = launch(&model, &schedule);
        pc_schedule_record(&schedule, &report, 1e3 * (1 + below(&model, 2000)));
    }
    for (uint64_t i = 0; i < blocks; i++)
        if (model.runs[i] != 1)
            ck_abort_msg("block %llu ran %u times", (unsigned long long)i, model.runs[i]);
    ck_assert_uint_eq(pc_schedule_blocks_done(&schedule), blocks);
    ck_assert_double_eq(pc_schedule_fraction(&schedule), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_block_runs_once_wherever_the_range_lies, 0, 200);
}
