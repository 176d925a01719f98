/* The library above a watchdog of the tests' own, on whichever OpenCL device is chosen. */
#include "module.h"
#include "watchdog_layer.h"

#include <math.h>
#include <stdlib.h>

#define LAYER "watchdog_layer.so"
constexpr int LIMIT_MS = 100;
constexpr int LONGER_THAN_ANY_LIMIT_MS = 500;

static const char stirring[] = SOURCE(__global__ void work(unsigned *values, unsigned turns) {
    unsigned x = threadIdx.x;
    for (unsigned i = 0; i < turns; i++)
        x = (x ^ x >> 7) * 2654435761u + blockIdx.x;
    atomicAdd(&values[threadIdx.x], x);
});

enum { THREADS = 32, BYTES = THREADS * sizeof(unsigned) };

static struct watchdog_layer *layer;

/* False when OpenCL has no device, or its loader no layers. */
static bool start(struct rig *rig, bool whole_launch)
{
    setenv("OPENCL_LAYERS", module_path(LAYER), 1);
    layer = module_variable(LAYER, "watchdog_layer");
    *layer = (struct watchdog_layer){.limit_ms = INFINITY};
    if (pc_device_open(&rig->device, PC_DEVICE_OPTIONS(.backend = "opencl")))
        return false;
    bool is_layered = layer->live_objects > 0;
    if (is_layered)
        rig_fill(rig, stirring, whole_launch, BYTES);
    else
        pc_device_close(rig->device);
    return is_layered;
}

#define START(rig, whole_launch) \
    SKIP_UNLESS(start(rig, whole_launch), "no OpenCL device behind a loader with layers")

static pc_status stir(const struct rig *rig, uint64_t blocks, unsigned turns, pc_progress *report)
{
    return pc_run(rig->kernel,
                  PC_LAUNCH(.grid = {blocks}, .block = {THREADS},
                            .job = PC_JOB_OPTIONS(.slice_ms = 5, .report = report)),
                  PC_ARGS(rig->buffer, turns));
}

static void assert_closes_cleanly(struct rig *rig)
{
    rig_close(rig);
    ck_assert_int_eq(layer->live_objects, 0);
}

/* Long through one block's loop, or through the number of its blocks. */
START_TEST(kernel_that_dies_plain_finishes_sliced)
{
    struct rig rig;
    START(&rig, true);
    uint64_t blocks = 1;
    unsigned turns = 20000, expected[THREADS], got[THREADS];
    for (pc_progress plain = PC_PROGRESS_INIT; plain.longest_launch_ms < 3 * LIMIT_MS;) {
        if (_i)
            blocks *= 2;
        else
            turns *= 2;
        ASSERT_OK(pc_buffer_zero(rig.buffer, 0, BYTES));
        ASSERT_OK(stir(&rig, blocks, turns, &plain));
    }
    ASSERT_OK(pc_buffer_read(rig.buffer, 0, BYTES, expected));

    layer->limit_ms = LIMIT_MS;
    layer->delay_ms = LONGER_THAN_ANY_LIMIT_MS;
    pc_status status = PC_OK;
    /* On a busy machine the time above included other processes'. */
    for (unsigned more = 1; !status && more <= 8; more *= 2)
        status = stir(&rig, blocks, turns * more, nullptr);
    ASSERT_FAILS(status, PC_ERROR_WATCHDOG, "could not be kept short");
    assert_closes_cleanly(&rig);

    rig_open(&rig, "opencl", stirring, false, BYTES);
    pc_progress sliced = PC_PROGRESS_INIT;
    ASSERT_OK(stir(&rig, blocks, turns, &sliced));
    ASSERT_OK(pc_buffer_read(rig.buffer, 0, BYTES, got));
    ck_assert_mem_eq(got, expected, BYTES);
    ck_assert_int_eq(layer->kills, 1);
    ck_assert_uint_gt(sliced.launches, 1);
    assert_closes_cleanly(&rig);
}
END_TEST

static const struct {
    enum kill_way way;
    int delay_ms;
    pc_status status;
    const char *cause, *code;
} failures[] = {
    {KILL_BY_EVENT_STATUS, LONGER_THAN_ANY_LIMIT_MS, PC_ERROR_WATCHDOG, "watchdog killed it",
     "-5, CL_OUT_OF_RESOURCES"},
    {KILL_BY_QUERY, LONGER_THAN_ANY_LIMIT_MS, PC_ERROR_WATCHDOG, "watchdog killed it", "-9999"},
    {KILL_AT_FINISH, LONGER_THAN_ANY_LIMIT_MS, PC_ERROR_WATCHDOG, "watchdog killed it",
     "-36, CL_INVALID_COMMAND_QUEUE"},
    {KILL_THE_NEXT, LONGER_THAN_ANY_LIMIT_MS, PC_ERROR_WATCHDOG, "watchdog killed it", "-14"},
    {KILL_BY_EVENT_STATUS, 0, PC_ERROR_FAULT, "bad memory access", "too soon for a watchdog"},
    {KILL_FOR_MEMORY, 0, PC_ERROR_MEMORY, "out of memory", "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
};

START_TEST(failure_belongs_to_its_launch_and_a_new_device_works)
{
    struct rig rig;
    START(&rig, false);
    layer->limit_ms = 0;
    layer->way = failures[_i].way;
    layer->delay_ms = failures[_i].delay_ms;
    ASSERT_FAILS(stir(&rig, 1, 10, nullptr), failures[_i].status, "kernel work", "blocks 0 to 0",
                 failures[_i].cause, failures[_i].code, "open the device again");
    unsigned value;
    ASSERT_FAILS(pc_buffer_read(rig.buffer, 0, sizeof value, &value), PC_ERROR_DEVICE_LOST,
                 "kernel work", failures[_i].cause);
    assert_closes_cleanly(&rig);

    layer->limit_ms = INFINITY;
    rig_open(&rig, "opencl", stirring, false, BYTES);
    ASSERT_OK(stir(&rig, 1, 0, nullptr));
    ASSERT_OK(pc_buffer_read(rig.buffer, 5 * sizeof value, sizeof value, &value));
    ck_assert_uint_eq(value, 5);
    assert_closes_cleanly(&rig);
}
END_TEST

START_TEST(success_without_finishing_is_an_error)
{
    struct rig rig;
    START(&rig, false);
    layer->limit_ms = 0;
    layer->way = KILL_SILENTLY;
    ASSERT_FAILS(stir(&rig, 1, 10, nullptr), PC_ERROR_INCOMPLETE, "kernel work", "reported success",
                 "the device can go on");
    layer->limit_ms = INFINITY;
    ASSERT_OK(stir(&rig, 1, 10, nullptr));
    assert_closes_cleanly(&rig);
}
END_TEST

START_TEST(launch_that_never_returns_is_an_error)
{
    struct rig rig;
    START(&rig, false);
    layer->limit_ms = 0;
    layer->way = KILL_NEVER;
    pc_device_knobs(rig.device)->hang_ms = 50;
    ASSERT_FAILS(stir(&rig, 1, 10, nullptr), PC_ERROR_HUNG, "kernel work", "never returned",
                 "restart the program");
    rig_close(&rig);
    ck_assert_int_eq(layer->calls_while_hung, 0);
}
END_TEST

enum { GOOD_LAUNCHES = 4, SAVED_TURNS = 4000000 };

static bool kill_after_good_launches(const pc_progress *progress, void *saved_fraction)
{
    if (progress->launches < GOOD_LAUNCHES)
        *(double *)saved_fraction = progress->fraction;
    else
        layer->limit_ms = 0;
    return true;
}

static bool note_first_fraction(const pc_progress *progress, void *first_fraction)
{
    *(double *)first_fraction = fmin(*(double *)first_fraction, progress->fraction);
    return true;
}

static pc_status stir_and_save(const struct rig *rig, double interval_seconds,
                               bool (*on_progress)(const pc_progress *, void *), double *fraction)
{
    pc_checkpoint *checkpoint;
    ASSERT_OK(pc_checkpoint_open(&checkpoint, test_scratch_path("saved"), interval_seconds));
    const pc_job_options *job = PC_JOB_OPTIONS(.slice_ms = 1, .on_progress = on_progress,
                                               .user = fraction, .checkpoint = checkpoint);
    pc_status status = pc_run(rig->kernel, PC_LAUNCH(.grid = {1}, .block = {THREADS}, .job = job),
                              PC_ARGS(rig->buffer, SAVED_TURNS));
    ASSERT_OK(pc_checkpoint_close(checkpoint));
    return status;
}

/* The job saves after every launch, so one launch is all that it may lose. */
START_TEST(killed_job_goes_on_from_its_last_save)
{
    struct rig rig;
    START(&rig, false);
    unsigned expected[THREADS], got[THREADS];
    ASSERT_OK(stir(&rig, 1, SAVED_TURNS, nullptr));
    ASSERT_OK(pc_buffer_read(rig.buffer, 0, BYTES, expected));
    ASSERT_OK(pc_buffer_zero(rig.buffer, 0, BYTES));

    double saved = 0, resumed = 1;
    layer->way = (enum kill_way[]){KILL_BY_EVENT_STATUS, KILL_AT_FINISH, KILL_SILENTLY}[_i];
    ck_assert_int_ne(stir_and_save(&rig, 1e-9, kill_after_good_launches, &saved), PC_OK);
    ck_assert_int_gt(layer->kills, 0);
    assert_closes_cleanly(&rig);

    layer->limit_ms = INFINITY;
    rig_open(&rig, "opencl", stirring, false, BYTES);
    ASSERT_OK(stir_and_save(&rig, 0, note_first_fraction, &resumed));
    ck_assert_double_gt(saved, 0);
    ck_assert_double_gt(resumed, saved);
    ASSERT_OK(pc_buffer_read(rig.buffer, 0, BYTES, got));
    ck_assert_mem_eq(got, expected, BYTES);
    assert_closes_cleanly(&rig);
}
END_TEST

START_TEST(lack_of_memory_shows_when_the_buffer_is_created)
{
    struct rig rig;
    START(&rig, false);
    layer->lacks_memory = true;
    pc_buffer *buffer;
    ASSERT_FAILS(pc_buffer_create(&buffer, rig.device, 1 << 20, nullptr), PC_ERROR_MEMORY,
                 "1048576 bytes", "CL_MEM_OBJECT_ALLOCATION_FAILURE");
    layer->lacks_memory = false;
    ASSERT_OK(stir(&rig, 1, 10, nullptr));
    assert_closes_cleanly(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, kernel_that_dies_plain_finishes_sliced, 0, 2);
    tcase_add_loop_test(tests, failure_belongs_to_its_launch_and_a_new_device_works, 0,
                        COUNT(failures));
    tcase_add_test(tests, success_without_finishing_is_an_error);
    tcase_add_test(tests, launch_that_never_returns_is_an_error);
    tcase_add_loop_test(tests, killed_job_goes_on_from_its_last_save, 0, 3);
    tcase_add_test(tests, lack_of_memory_shows_when_the_buffer_is_created);
}
