/* Starting, watching, stopping and sharing jobs. */
#include "kernel.h"
#include "support/interpose.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* It waits for the host to open its gate, but not for ever, since nothing can stop a GPU. */
static const char source[] = "__global__ void linger(volatile int *gate, unsigned long long most)\n"
                             "{\n"
                             "    for (unsigned long long i = 0; i < most && !gate[0]; i++)\n"
                             "        gate[1] = 1;\n"
                             "    gate[2] = 1;\n"
                             "}\n"
                             "__global__ void add(int *total, int step) { *total += step; }\n";

#define ONE_THREAD(...) PC_LAUNCH(.grid = {1}, .block = {1}, .job = PC_JOB_OPTIONS(__VA_ARGS__))
#define GATE_ARGS(gate) PC_ARGS(gate, UINT64_C(1) << (test_on_gpu() ? 25 : 36))

static pc_kernel *compile(const char *name)
{
    return test_compile(source, name, PC_KERNEL_OPTIONS(.file_name = "jobs.cu"));
}

static pc_buffer *closed_gate(void)
{
    return test_buffer(3 * sizeof(int), nullptr);
}

static void open_gate(pc_buffer *gate)
{
    ASSERT_OK(pc_buffer_write(gate, 0, sizeof(int), &(int){1}));
}

static bool got_through(pc_buffer *gate)
{
    return ((int *)test_read(gate))[2];
}

static void assert_still_usable(pc_kernel *linger)
{
    pc_buffer *gate = closed_gate();
    open_gate(gate);
    ASSERT_OK(pc_run(linger, ONE_THREAD(), GATE_ARGS(gate)));
    ck_assert(got_through(gate));
}

static void destroy_job(void *job)
{
    pc_job_destroy(job);
}

static pc_progress await_launches(pc_job *job, uint64_t launches)
{
    pc_progress progress = PC_PROGRESS_INIT;
    while (!pc_job_poll(job, &progress) && progress.launches < launches)
        pc_sleep_ns(1e6);
    ck_assert_uint_ge(progress.launches, launches);
    return progress;
}

static pc_job *start_lingering(pc_kernel *linger, pc_buffer *gate)
{
    pc_job *job;
    ASSERT_OK(pc_job_start(&job, linger, ONE_THREAD(), GATE_ARGS(gate)));
    await_launches(test_defer(job, destroy_job), 2);
    return job;
}

START_TEST(a_job_runs_in_the_background_and_lets_copies_through)
{
    test_set_mode(_i);
    pc_buffer *gate = closed_gate();
    pc_job *job = start_lingering(compile("linger"), gate);
    ck_assert(!pc_job_poll(job, nullptr) && !got_through(gate));
    open_gate(gate);
    ASSERT_OK(pc_job_wait(job));
    pc_progress progress = {};
    ck_assert(pc_job_poll(job, &progress) && got_through(gate));
    ck_assert(progress.fraction == 1 && progress.seconds_left == 0 && progress.blocks_done == 1);
    ck_assert(progress.block_pauses >= 2 && progress.pause_bytes > 0);
    ck_assert(progress.longest_launch_ms > 0 && progress.device_seconds > 0);
}
END_TEST

START_TEST(a_job_keeps_what_it_needs_alive)
{
    pc_device *device;
    pc_kernel *linger;
    pc_buffer *gate;
    pc_job *job;
    ASSERT_OK(pc_device_open(&device, nullptr));
    ASSERT_OK(pc_kernel_compile(&linger, device, source, "linger", nullptr));
    ASSERT_OK(pc_buffer_create(&gate, device, 3 * sizeof(int), nullptr));
    ASSERT_OK(pc_job_start(&job, linger, ONE_THREAD(), GATE_ARGS(gate)));
    pc_device_close(device);
    pc_kernel_destroy(linger);
    pc_buffer_destroy(gate);
    await_launches(test_defer(job, destroy_job), 3);
}
END_TEST

struct own_job {
    pc_job *job;
    pc_status waited;
};

static bool wait_and_destroy(const pc_progress *, void *user)
{
    struct own_job *own = user;
    own->waited = pc_job_wait(own->job);
    pc_job_destroy(own->job);
    return true;
}

START_TEST(a_job_may_destroy_itself_but_not_wait_for_itself)
{
    struct own_job own;
    pc_kernel *linger = compile("linger");
    ASSERT_OK(pc_job_start(&own.job, linger,
                           ONE_THREAD(.on_progress = wait_and_destroy, .user = &own),
                           GATE_ARGS(closed_gate())));
    while (linger->references > 1)
        pc_sleep_ns(1e6);
    ck_assert_int_eq(own.waited, PC_ERROR_ARGUMENT);
}
END_TEST

static bool is_refused_after_fork(pc_status status)
{
    return status == PC_ERROR_UNAVAILABLE && strstr(pc_last_error(), "forked");
}

START_TEST(a_forked_child_is_refused_and_can_release_what_it_inherited)
{
    pc_kernel *linger = compile("linger");
    pc_buffer *gate = closed_gate();
    pc_job *job = start_lingering(linger, gate);
    pid_t child = fork();
    if (child == 0) {
        pc_device *device;
        pc_job *own;
        alarm(60);
        bool is_refused =
            is_refused_after_fork(pc_device_open(&device, nullptr)) &&
            is_refused_after_fork(pc_job_start(&own, linger, ONE_THREAD(), GATE_ARGS(gate))) &&
            is_refused_after_fork(pc_buffer_zero(gate, 0, 1)) &&
            is_refused_after_fork(pc_run(linger, ONE_THREAD(), GATE_ARGS(gate))) &&
            is_refused_after_fork(pc_job_wait(job)) && pc_job_poll(job, nullptr);
        pc_job_destroy(job);
        pc_buffer_destroy(gate);
        pc_kernel_destroy(linger);
        test_close_device();
        execlp(is_refused ? "true" : "false", "verdict", nullptr);
        _exit(EXIT_FAILURE);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
    open_gate(gate);
    ASSERT_OK(pc_job_wait(job));
}
END_TEST

struct watcher {
    int calls, stop_at;
    volatile sig_atomic_t *flag; /* to set in place of returning false */
    pc_progress first, last;
    bool went_back, had_estimate;
};

static bool watch(const pc_progress *progress, void *user)
{
    struct watcher *watcher = user;
    watcher->went_back |= progress->fraction < watcher->last.fraction;
    watcher->had_estimate |= progress->seconds_left > 0;
    watcher->last = *progress;
    if (!watcher->calls)
        watcher->first = *progress;
    bool stops = ++watcher->calls == watcher->stop_at;
    if (watcher->flag)
        *watcher->flag = stops;
    return watcher->flag || !stops;
}

START_TEST(cancelling_names_the_loop_and_launches_nothing_more)
{
    pc_kernel *linger = compile("linger");
    pc_buffer *gate = closed_gate();
    volatile sig_atomic_t flag = 0;
    for (int by_flag = 0; by_flag < 2; by_flag++) {
        struct watcher watcher = {.stop_at = 3, .flag = by_flag ? &flag : nullptr};
        pc_progress report = PC_PROGRESS_INIT;
        const pc_launch *launch =
            ONE_THREAD(.on_progress = watch, .user = &watcher, .cancel = &flag, .report = &report);
        ASSERT_FAILS(pc_run(linger, launch, GATE_ARGS(gate)), PC_ERROR_CANCELLED, "kernel linger",
                     "loop at jobs.cu:3", "0 of 1 blocks");
        ck_assert_int_eq(watcher.calls, 3);
        ck_assert_uint_eq(report.launches, watcher.last.launches);
    }
    pc_job *job = start_lingering(linger, gate);
    pc_job_cancel(job);
    ASSERT_FAILS(pc_job_wait(job), PC_ERROR_CANCELLED, "loop at jobs.cu:3");
    ck_assert(!got_through(gate));
    assert_still_usable(linger);
}
END_TEST

START_TEST(the_time_limit_names_the_loop)
{
    pc_kernel *linger = compile("linger");
    ASSERT_FAILS(pc_run(linger, ONE_THREAD(.timeout_seconds = 0.05), GATE_ARGS(closed_gate())),
                 PC_ERROR_TIME_LIMIT, "time limit of 0.05 s", "loop at jobs.cu:3");
    assert_still_usable(linger);
}
END_TEST

START_TEST(progress_rises_and_has_an_estimate)
{
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    struct watcher watcher = {};
    const pc_job_options *job = PC_JOB_OPTIONS(.on_progress = watch, .user = &watcher);
    test_run(compile("linger"), PC_LAUNCH(.grid = {20000}, .block = {1}, .job = job),
             PC_ARGS(closed_gate(), 3));
    ck_assert(watcher.calls > 2 && watcher.had_estimate && !watcher.went_back);
    ck_assert(watcher.last.fraction > 0.4);
}
END_TEST

START_TEST(a_share_leaves_the_device_idle_and_can_still_be_cancelled)
{
    pc_kernel *linger = compile("linger");
    struct watcher watcher = {.stop_at = 3};
    double started_ns = pc_now_ns();
    const pc_launch *launch = ONE_THREAD(.gpu_share = 0.2, .on_progress = watch, .user = &watcher);
    ASSERT_FAILS(pc_run(linger, launch, GATE_ARGS(closed_gate())), PC_ERROR_CANCELLED, "cancelled");
    double span_seconds = (test_device()->rest_until_ns - started_ns) / 1e9;
    ck_assert_double_le(watcher.last.device_seconds, 0.21 * span_seconds);
    ck_assert_double_ge(watcher.last.seconds, 4 * watcher.first.device_seconds);

    /* This share owes hours of rest after one slice. */
    pc_job *job;
    ASSERT_OK(pc_job_start(&job, linger, ONE_THREAD(.gpu_share = 1e-6), GATE_ARGS(closed_gate())));
    await_launches(test_defer(job, destroy_job), 1);
    pc_job_cancel(job);
    ASSERT_FAILS(pc_job_wait(job), PC_ERROR_CANCELLED, "cancelled");
}
END_TEST

static pc_device *shared_device;
static int launches_while_awaited;

static pc_status submit_counting(struct backend_context *context,
                                 const struct backend_launch *launch)
{
    pc_mutex_lock(&shared_device->mutex);
    bool is_awaited = shared_device->next_ticket - shared_device->serving > 1;
    pc_mutex_unlock(&shared_device->mutex);
    launches_while_awaited += is_awaited && launch->slice->resumed;
    return test_real_backend->submit(context, launch);
}

START_TEST(a_short_job_waits_for_one_slice_of_a_long_one)
{
    enum { SHORT_JOBS = 20 };
    test_interpose()->submit = submit_counting;
    shared_device = test_device();
    test_knobs()->zero_slice = true;
    pc_kernel *add = compile("add");
    pc_buffer *total = test_buffer(sizeof(int), nullptr);
    pc_job *job = start_lingering(compile("linger"), closed_gate());
    for (int i = 0; i < SHORT_JOBS; i++)
        ASSERT_OK(pc_run(add, ONE_THREAD(), PC_ARGS(total, 1)));
    pc_job_cancel(job);
    ASSERT_FAILS(pc_job_wait(job), PC_ERROR_CANCELLED, "cancelled");
    ck_assert_int_le(launches_while_awaited, SHORT_JOBS);
    ck_assert_int_eq(*(int *)test_read(total), SHORT_JOBS);
}
END_TEST

enum { WORKERS = 4, ROUNDS = 200 };

struct worker {
    pc_device *device;
    pc_kernel *add;
    int step, total;
    pc_status status;
    pc_thread thread;
};

static pc_status add_once(struct worker *worker)
{
    pc_buffer *total;
    pc_status status = pc_buffer_create(&total, worker->device, sizeof(int), &worker->total);
    if (!status)
        status = pc_run(worker->add, ONE_THREAD(), PC_ARGS(total, worker->step));
    if (!status)
        status = pc_buffer_read(total, 0, sizeof(int), &worker->total);
    pc_buffer_destroy(total);
    return status;
}

static void *add_repeatedly(void *argument)
{
    struct worker *worker = argument;
    for (int i = 0; i < ROUNDS && !worker->status; i++)
        worker->status = add_once(worker);
    return nullptr;
}

static void run_workers(struct worker workers[WORKERS], void *(*work)(void *worker))
{
    for (int i = 0; i < WORKERS; i++)
        ASSERT_OK(pc_thread_start(&workers[i].thread, work, &workers[i]));
    for (int i = 0; i < WORKERS; i++)
        pc_thread_join(workers[i].thread);
    for (int i = 0; i < WORKERS; i++)
        ASSERT_OK(workers[i].status);
}

START_TEST(threads_share_a_kernel)
{
    pc_kernel *add = compile("add");
    struct worker workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        workers[i] = (struct worker){.device = test_device(), .add = add, .step = i + 1};
    run_workers(workers, add_repeatedly);
    for (int i = 0; i < WORKERS; i++)
        ck_assert_int_eq(workers[i].total, ROUNDS * (i + 1));
}
END_TEST

static void *run_growing_grids_alone(void *argument)
{
    struct worker *worker = argument;
    pc_buffer *total = nullptr;
    pc_status status = pc_device_open(&worker->device, nullptr);
    if (!status)
        status = pc_kernel_compile(&worker->add, worker->device, source, "add",
                                   PC_KERNEL_OPTIONS(.whole_launch = true));
    if (!status)
        status = pc_buffer_create(&total, worker->device, sizeof(int), nullptr);
    for (uint64_t blocks = 1; blocks < 20000 && !status; blocks += 7)
        status = pc_run(worker->add, PC_LAUNCH(.grid = {blocks}, .block = {1}), PC_ARGS(total, 0));
    pc_buffer_destroy(total);
    pc_kernel_destroy(worker->add);
    pc_device_close(worker->device);
    worker->status = status;
    return nullptr;
}

START_TEST(threads_each_open_the_device_and_run_the_same_kernel)
{
    run_workers((struct worker[WORKERS]){}, run_growing_grids_alone);
}
END_TEST

static size_t driver_calls;

static pc_status allocate_counting(struct backend_context *context, device_memory *memory,
                                   uint64_t bytes)
{
    driver_calls++;
    return test_real_backend->allocate(context, memory, bytes);
}

static pc_status zero_counting(struct backend_context *context, device_memory memory,
                               uint64_t offset, uint64_t bytes)
{
    driver_calls++;
    return test_real_backend->zero(context, memory, offset, bytes);
}

/* Linux's count of the pages in memory; 0 elsewhere. */
static size_t resident_pages(void)
{
    char *sizes = pc_file_read("/proc/self/statm", nullptr);
    size_t pages = sizes ? strtoul(strchr(sizes, ' '), nullptr, 10) : 0;
    free(sizes);
    return pages;
}

START_TEST(a_hundred_thousand_jobs_take_no_more_memory_than_a_few)
{
    enum { WARM_UP = 1000, JOBS = 100000 };
    struct backend *calls = test_interpose();
    calls->allocate = allocate_counting;
    calls->zero = zero_counting;
    struct worker worker = {.device = test_device(), .add = compile("add"), .step = 1};
    pc_buffer *total = test_buffer(sizeof(int), nullptr);
    size_t pages = 0;
    for (int i = -WARM_UP; i < JOBS && !worker.status; i++) {
        if (i == 0) {
            driver_calls = 0;
            pages = resident_pages();
        }
        worker.status =
            i % 50 ? pc_run(worker.add, ONE_THREAD(), PC_ARGS(total, 1)) : add_once(&worker);
    }
    ASSERT_OK(worker.status);
    ck_assert_int_eq(*(int *)test_read(total) + worker.total, WARM_UP + JOBS);
    ck_assert_uint_eq(driver_calls, 0);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* which hoard freed memory */
    ck_assert_uint_le(resident_pages(), pages + 256);
#else
    (void)pages;
#endif
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_job_runs_in_the_background_and_lets_copies_through,
                        TEST_MODE_DEFAULT, TEST_MODE_NO_CLOCK + 1);
    tcase_add_test(tests, a_job_keeps_what_it_needs_alive);
    tcase_add_test(tests, a_job_may_destroy_itself_but_not_wait_for_itself);
    tcase_add_test(tests, a_forked_child_is_refused_and_can_release_what_it_inherited);
    tcase_add_test(tests, cancelling_names_the_loop_and_launches_nothing_more);
    tcase_add_test(tests, the_time_limit_names_the_loop);
    tcase_add_test(tests, progress_rises_and_has_an_estimate);
    tcase_add_test(tests, a_share_leaves_the_device_idle_and_can_still_be_cancelled);
    tcase_add_test(tests, a_short_job_waits_for_one_slice_of_a_long_one);
    tcase_add_test(tests, threads_share_a_kernel);
    tcase_add_test(tests, threads_each_open_the_device_and_run_the_same_kernel);
    tcase_add_test(tests, a_hundred_thousand_jobs_take_no_more_memory_than_a_few);
}
