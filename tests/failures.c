/* What a job says, and what can still be done, when a launch goes wrong. */
#include "support/interpose.h"

#include <string.h>

static const char source[] = "__global__ void add(int *total) { atomicAdd(total, 1); }\n"
                             "__global__ void sum(int *totals, int n)\n"
                             "{\n"
                             "    for (int i = 0; i < n; i++)\n"
                             "        totals[blockIdx.x] += i;\n"
                             "    assert(n != 13 && \"unlucky\\t½\");\n"
                             "}\n";

#define THREE_BLOCKS PC_LAUNCH(.grid = {10}, .block = {1}, .first_block = 4, .block_count = 3)

static pc_kernel *compile(const char *name)
{
    return test_compile(source, name, PC_KERNEL_OPTIONS(.file_name = "failures.cu"));
}

struct mishap {
    pc_status status;
    enum damage damage;
    const char *outlook;
};

static const struct mishap mishaps[] = {
    {PC_ERROR_WATCHDOG, DAMAGE_PROCESS, "restart the program"},
    {PC_ERROR_FAULT, DAMAGE_CONTEXT, "open the device again"},
    {PC_ERROR_DRIVER, DAMAGE_NONE, "the device can go on"},
};
static const struct mishap *mishap;

static void wait_to_the_end(struct backend_context *context, struct backend_outcome *outcome)
{
    do
        ASSERT_OK(test_real_backend->wait(context, 0, outcome));
    while (outcome->is_running);
}

static pc_status wait_and_fail(struct backend_context *context, double,
                               struct backend_outcome *outcome)
{
    wait_to_the_end(context, outcome);
    outcome->elapsed_ns = 2.01e9;
    context->damage = mishap->damage;
    return pc_fail(mishap->status, "the driver's story");
}

START_TEST(an_error_belongs_to_its_launch_and_later_calls_recall_it)
{
    struct backend *calls = test_interpose();
    calls->wait = wait_and_fail;
    mishap = &mishaps[_i];
    pc_kernel *add = compile("add");
    pc_buffer *total = test_buffer(sizeof(int), nullptr);
    ASSERT_FAILS(pc_run(add, THREE_BLOCKS, PC_ARGS(total)), mishap->status, "kernel add",
                 "blocks 4 to 6 of 10", "2.01 s", "the driver's story", mishap->outlook);
    calls->wait = test_real_backend->wait;
    if (!mishap->damage) {
        ASSERT_OK(pc_run(add, THREE_BLOCKS, PC_ARGS(total)));
        return;
    }
    pc_kernel *kernel;
    pc_buffer *buffer;
    ASSERT_FAILS(pc_buffer_read(total, 0, 1, &(char){}), PC_ERROR_DEVICE_LOST, "kernel add",
                 "the driver's story", mishap->outlook);
    ASSERT_FAILS(pc_run(add, THREE_BLOCKS, PC_ARGS(total)), PC_ERROR_DEVICE_LOST, "story");
    ASSERT_FAILS(pc_buffer_create(&buffer, test_device(), 1, nullptr), PC_ERROR_DEVICE_LOST,
                 "story");
    ASSERT_FAILS(pc_kernel_compile(&kernel, test_device(), source, "add", nullptr),
                 PC_ERROR_DEVICE_LOST, "story");
}
END_TEST

static pc_status submit_nothing(struct backend_context *, const struct backend_launch *)
{
    return PC_OK;
}

static pc_status wait_for_nothing(struct backend_context *, double, struct backend_outcome *outcome)
{
    *outcome = (struct backend_outcome){.elapsed_ns = 20e9, .device_ns = 20e9};
    return PC_OK;
}

START_TEST(a_dropped_launch_is_noticed_even_when_it_should_be_short)
{
    struct backend *calls = test_interpose();
    pc_kernel *add = compile("add");
    pc_buffer *total = test_buffer(sizeof(int), nullptr);
    for (int earlier_jobs = 1; earlier_jobs <= 2; earlier_jobs++) {
        for (int i = 0; i < earlier_jobs; i++)
            ASSERT_OK(pc_run(add, THREE_BLOCKS, PC_ARGS(total)));
        struct backend working = *calls;
        calls->submit = submit_nothing;
        calls->wait = wait_for_nothing;
        ASSERT_FAILS(pc_run(add, THREE_BLOCKS, PC_ARGS(total)), PC_ERROR_INCOMPLETE,
                     "reported success", "20.00 s", "the device can go on");
        *calls = working;
    }
    ck_assert_int_eq(*(int *)test_read(total), 9);
}
END_TEST

static pc_u64 allowance;

static pc_status submit_noting(struct backend_context *context, const struct backend_launch *launch)
{
    allowance = launch->slice ? launch->slice->allowance : 0;
    return test_real_backend->submit(context, launch);
}

static void pretend_watchdog(pc_watchdog watchdog, double limit_ms)
{
    static pc_device_info info;
    info = *test_device()->info;
    info.watchdog = watchdog;
    info.watchdog_ms = limit_ms;
    test_device()->info = &info;
}

enum wish { NO_WISH, CANCEL, TIME_UP };

static const struct {
    bool is_whole;
    pc_watchdog watchdog;
    double watchdog_ms, late_seconds;
    enum wish wish;
    pc_status status;
} late_launches[] = {
    {false, PC_WATCHDOG_NONE, 0, 1800, NO_WISH, PC_OK},
    {false, PC_WATCHDOG_UNKNOWN, 0, 1800, NO_WISH, PC_OK},
    {false, PC_WATCHDOG_NONE, 0, 4000, NO_WISH, PC_ERROR_HUNG},
    {false, PC_WATCHDOG_PRESENT, 2000, 25, NO_WISH, PC_OK},
    {false, PC_WATCHDOG_PRESENT, 2000, 35, NO_WISH, PC_ERROR_HUNG},
    {false, PC_WATCHDOG_NONE, 0, 5, TIME_UP, PC_OK},
    {false, PC_WATCHDOG_NONE, 0, 15, TIME_UP, PC_ERROR_TIME_LIMIT},
    {false, PC_WATCHDOG_NONE, 0, 15, CANCEL, PC_ERROR_CANCELLED},
    {true, PC_WATCHDOG_PRESENT, 2000, 4000, CANCEL, PC_OK},
    {true, PC_WATCHDOG_NONE, 0, 15, TIME_UP, PC_ERROR_TIME_LIMIT},
};

static long steps_taken, steps_to_take;
static volatile sig_atomic_t has_launched;

/* By the clock a week has passed, as if the process had been stopped. */
static pc_status wait_late(struct backend_context *context, double, struct backend_outcome *outcome)
{
    static struct backend_outcome real;
    if (!steps_taken)
        wait_to_the_end(context, &real);
    has_launched = true;
    *outcome = real;
    outcome->elapsed_ns = 7 * 86400e9;
    outcome->is_running = ++steps_taken < steps_to_take;
    return PC_OK;
}

START_TEST(a_late_launch_is_abandoned_only_for_a_reason)
{
    test_interpose()->wait = wait_late;
    pc_kernel *add =
        test_compile(source, "add", PC_KERNEL_OPTIONS(.whole_launch = late_launches[_i].is_whole));
    pretend_watchdog(late_launches[_i].watchdog, late_launches[_i].watchdog_ms);
    steps_taken = has_launched = 0;
    steps_to_take = (long)(late_launches[_i].late_seconds * 1e9 / WAIT_STEP_NS);
    enum wish wish = late_launches[_i].wish;
    const pc_job_options *job = PC_JOB_OPTIONS(.timeout_seconds = wish == TIME_UP ? 1e-9 : 0,
                                               .cancel = wish == CANCEL ? &has_launched : nullptr);
    pc_status status = pc_run(add, PC_LAUNCH(.grid = {1}, .block = {1}, .job = job),
                              PC_ARGS(test_buffer(sizeof(int), nullptr)));
    if (late_launches[_i].status)
        ASSERT_FAILS(status, late_launches[_i].status, "kernel add",
                     wish ? "abandoned" : "never returned", "restart the program");
    else
        ASSERT_OK(status);
}
END_TEST

START_TEST(the_slice_stays_well_under_a_watchdog)
{
    test_interpose()->submit = submit_noting;
    pc_kernel *sum = compile("sum");
    const pc_args args = PC_ARGS(test_buffer(sizeof(int), nullptr), 1);
    const pc_launch *launch =
        PC_LAUNCH(.grid = {1}, .block = {1}, .job = PC_JOB_OPTIONS(.slice_ms = 5000));
    SKIP_UNLESS(test_device()->info->has_clock, "the device has no clock");
    double ticks_per_ms = test_device()->context->ticks_per_ns * 1e6;
    const struct {
        pc_watchdog watchdog;
        double limit_ms, slice_ms;
    } cases[] = {{PC_WATCHDOG_NONE, 0, 5000},
                 {PC_WATCHDOG_PRESENT, 2000, 200},
                 {PC_WATCHDOG_PRESENT, 0, 50}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        pretend_watchdog(cases[i].watchdog, cases[i].limit_ms);
        ASSERT_OK(pc_run(sum, launch, args));
        ck_assert_double_eq_tol((double)allowance / ticks_per_ms, cases[i].slice_ms, 1);
    }
}
END_TEST

START_TEST(a_failed_assertion_is_quoted_and_the_device_goes_on)
{
    pc_kernel *sum = compile("sum");
    pc_buffer *totals = test_buffer(10 * sizeof(int), nullptr);
    ASSERT_FAILS(pc_run(sum, THREE_BLOCKS, PC_ARGS(totals, 13)), PC_ERROR_FAULT, "failures.cu:6",
                 "kernel sum", "`n != 13 && \"unlucky\\t½\"`");
    ASSERT_OK(pc_buffer_zero(totals, 0, pc_buffer_size(totals)));
    ASSERT_OK(pc_run(sum, THREE_BLOCKS, PC_ARGS(totals, 5)));
    ck_assert_int_eq(((int *)test_read(totals))[5], 10);
}
END_TEST

static uint64_t largest_pause_area;

static pc_status allocate_little(struct backend_context *context, device_memory *memory,
                                 uint64_t bytes)
{
    if (bytes > largest_pause_area && bytes != sizeof(pc_control) + PC_MARKS)
        return pc_fail(PC_ERROR_MEMORY, "the device is nearly full");
    return test_real_backend->allocate(context, memory, bytes);
}

START_TEST(a_nearly_full_device_pauses_fewer_blocks_at_once)
{
    enum { BLOCKS = 100 };
    struct backend *calls = test_interpose();
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *sum = compile("sum");
    pc_buffer *totals = test_buffer(BLOCKS * sizeof(int), nullptr);
    const pc_launch *launch = PC_LAUNCH(.grid = {BLOCKS}, .block = {1});
    calls->allocate = allocate_little;
    largest_pause_area = 16;
    ASSERT_FAILS(pc_run(sum, launch, PC_ARGS(totals, 5)), PC_ERROR_MEMORY, "kernel sum", "memory");
    largest_pause_area = 2000;
    ck_assert_uint_gt(test_run(sum, launch, PC_ARGS(totals, 5)).block_pauses, 0);
    const int *results = test_read(totals);
    for (int i = 0; i < BLOCKS; i++)
        ck_assert_int_eq(results[i], 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_error_belongs_to_its_launch_and_later_calls_recall_it, 0,
                        COUNT(mishaps));
    tcase_add_test(tests, a_dropped_launch_is_noticed_even_when_it_should_be_short);
    tcase_add_loop_test(tests, a_late_launch_is_abandoned_only_for_a_reason, 0,
                        COUNT(late_launches));
    tcase_add_test(tests, the_slice_stays_well_under_a_watchdog);
    tcase_add_test(tests, a_failed_assertion_is_quoted_and_the_device_goes_on);
    tcase_add_test(tests, a_nearly_full_device_pauses_fewer_blocks_at_once);
}
