/* A job that is stopped, and run again from its checkpoint, ends with the same bits. */
#include "archive.h"
#include "support/interpose.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Nothing here may run twice, and registers, shared memory and a variable all carry state. */
static const char source[] = SOURCE(
    __device__ unsigned rounds_run;
    __global__ void stir(unsigned *state, const unsigned *seeds, unsigned *again, int rounds) {
        __shared__ unsigned ring[4];
        unsigned me = blockIdx.x * 4 + threadIdx.x, value = seeds[me];
        unsigned *mine = again + me;
        for (int i = 0; i < rounds + blockIdx.x % 3; i++) {
            ring[threadIdx.x] = value;
            __syncthreads();
            value = value * 33 + ring[(threadIdx.x + 1) % 4];
            __syncthreads();
            *mine += value;
            atomicAdd(&rounds_run, 1);
        }
        state[me] ^= value;
    }
    __global__ void other(unsigned *state, const unsigned *seeds, unsigned *again, int rounds) {});

/* Everything that a process would set up before it runs the job. */
struct setup {
    pc_kernel *kernel;
    pc_buffer *state, *seeds, *rounds_run;
    uint64_t blocks;
    int rounds;
};

static struct setup set_up(pc_kernel *kernel)
{
    struct setup setup = {.kernel = kernel, .blocks = test_on_gpu() ? 20000 : 50, .rounds = 4};
    unsigned *seeds = test_alloc(4 * setup.blocks * sizeof *seeds);
    for (unsigned i = 0; i < 4 * setup.blocks; i++)
        seeds[i] = i * i;
    setup.seeds = test_buffer(4 * setup.blocks * sizeof *seeds, seeds);
    setup.state = test_buffer(4 * setup.blocks * sizeof *seeds, nullptr);
    setup.rounds_run = test_buffer(sizeof(unsigned), nullptr);
    ASSERT_OK(pc_kernel_set_variable(kernel, "rounds_run", setup.rounds_run));
    return setup;
}

static pc_kernel *compile_pausing(void)
{
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    return test_compile(source, "stir", nullptr);
}

static pc_progress report;

static bool stop_in_time(const pc_progress *progress, void *launches)
{
    return progress->launches < *(uint64_t *)launches;
}

static pc_status run_with(const struct setup *setup, pc_checkpoint *checkpoint, uint64_t launches)
{
    report = PC_PROGRESS_INIT;
    const pc_job_options *job = PC_JOB_OPTIONS(.on_progress = stop_in_time, .user = &launches,
                                               .report = &report, .checkpoint = checkpoint);
    return pc_run(setup->kernel, PC_LAUNCH(.grid = {setup->blocks}, .block = {4}, .job = job),
                  PC_ARGS(setup->state, setup->seeds, setup->state, setup->rounds));
}

static const char *path(void)
{
    return test_scratch_path("job.checkpoint");
}

static pc_checkpoint *open_checkpoint(double interval_seconds)
{
    pc_checkpoint *checkpoint;
    ASSERT_OK(pc_checkpoint_open(&checkpoint, path(), interval_seconds));
    return checkpoint;
}

static pc_status run_for(const struct setup *setup, uint64_t launches)
{
    pc_checkpoint *checkpoint = open_checkpoint(0);
    pc_status status = run_with(setup, checkpoint, launches);
    ASSERT_OK(pc_checkpoint_close(checkpoint));
    return status;
}

static void assert_as_unbroken(const struct setup *setup, int jobs)
{
    struct setup unbroken = set_up(setup->kernel);
    for (int i = 0; i < jobs; i++)
        ASSERT_OK(run_with(&unbroken, nullptr, UINT64_MAX));
    test_assert_same_bytes(setup->state, unbroken.state);
    test_assert_same_bytes(setup->rounds_run, unbroken.rounds_run);
}

struct file {
    char *bytes;
    size_t size;
};

static struct file read_checkpoint(void)
{
    struct file file;
    file.bytes = pc_file_read(path(), &file.size);
    ck_assert_ptr_nonnull(test_defer(file.bytes, free));
    return file;
}

static void assert_untouched(struct file before)
{
    struct file after = read_checkpoint();
    ck_assert(after.size == before.size && memcmp(after.bytes, before.bytes, after.size) == 0);
}

START_TEST(a_job_stopped_after_every_few_launches_still_ends_right)
{
    test_set_mode(_i);
    pc_kernel *kernel = test_compile(source, "stir", nullptr);
    struct setup setup = set_up(kernel);
    uint64_t runs = 0, pauses = 0;
    for (pc_status status; (status = run_for(&setup, 1 + runs % 3)); setup = set_up(kernel)) {
        ASSERT_FAILS(status, PC_ERROR_CANCELLED, "cancelled", "checkpoint is saved");
        ck_assert_uint_ge(report.block_pauses, pauses);
        ck_assert_uint_lt(++runs, 1000);
        pauses = report.block_pauses;
    }
    ck_assert(runs > 2 && pauses > 0);
    assert_as_unbroken(&setup, 1);
}
END_TEST

START_TEST(a_stopped_job_goes_on_with_its_buffers_as_they_are)
{
    struct setup setup = set_up(compile_pausing());
    pc_checkpoint *checkpoint = open_checkpoint(0);
    for (int run = 0; run < 3; run++)
        ASSERT_FAILS(run_with(&setup, checkpoint, 2), PC_ERROR_CANCELLED, "saved");
    ASSERT_OK(pc_checkpoint_close(checkpoint));
    if (_i)
        setup = set_up(setup.kernel);
    ASSERT_OK(run_for(&setup, UINT64_MAX));
    ASSERT_FAILS(run_for(&setup, UINT64_MAX), PC_ERROR_CHECKPOINT, "other input");
    assert_as_unbroken(&setup, 1);
}
END_TEST

START_TEST(a_release_that_rewrites_differently_resumes_the_saved_text)
{
    struct setup earlier = set_up(compile_pausing());
    ASSERT_FAILS(run_for(&earlier, 2), PC_ERROR_CANCELLED, "saved");
    test_set_mode(TEST_MODE_DEFAULT);
    struct setup later = set_up(test_compile(source, "stir", nullptr));
    ASSERT_OK(run_for(&later, UINT64_MAX));
    ck_assert_uint_gt(report.block_pauses, 0);
    assert_as_unbroken(&later, 1);
}
END_TEST

START_TEST(finished_jobs_of_a_sequence_are_not_run_again)
{
    struct setup setup = set_up(compile_pausing());
    pc_checkpoint *checkpoint = open_checkpoint(0);
    ASSERT_OK(run_with(&setup, checkpoint, UINT64_MAX));
    ck_assert_int_ne(access(path(), F_OK), 0);
    ASSERT_OK(pc_checkpoint_close(checkpoint));

    for (int run = 0; run < 2; run++) {
        setup = set_up(setup.kernel);
        checkpoint = open_checkpoint(0);
        ASSERT_OK(run_with(&setup, checkpoint, 1));
        ck_assert(report.launches == 0 && report.blocks_done == setup.blocks);
        ck_assert_int_eq(run_with(&setup, checkpoint, run ? UINT64_MAX : 3),
                         run ? PC_OK : PC_ERROR_CANCELLED);
        ASSERT_OK(run ? pc_checkpoint_remove(checkpoint) : pc_checkpoint_close(checkpoint));
    }
    ck_assert_int_ne(access(path(), F_OK), 0);
    assert_as_unbroken(&setup, 2);
}
END_TEST

static void assert_refused(const struct setup *setup, const char *reason)
{
    struct file before = read_checkpoint();
    pc_checkpoint *checkpoint = open_checkpoint(1e-9);
    ASSERT_FAILS(run_with(setup, checkpoint, UINT64_MAX), PC_ERROR_CHECKPOINT, "job.checkpoint",
                 reason);
    ASSERT_OK(pc_checkpoint_remove(checkpoint));
    assert_untouched(before);
    test_assert_same_bytes(setup->state, test_buffer(pc_buffer_size(setup->state), nullptr));
}

static pc_kernel *compile_including(const char *header, pc_kernel_options *options)
{
    test_write_file(test_scratch_path("extra.h"), header, strlen(header));
    options->file_name = test_scratch_path("stir.cu");
    return test_compile(test_format("#include \"extra.h\"\n%s", source), "stir", options);
}

START_TEST(another_computation_is_refused)
{
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *kernel = compile_including("/* one */", PC_KERNEL_OPTIONS());
    struct setup setup = set_up(kernel);
    ASSERT_FAILS(run_for(&setup, 1), PC_ERROR_CANCELLED, "saved");

    setup = set_up(kernel);
    struct setup changed = setup;
    changed.rounds++;
    assert_refused(&changed, "other arguments");
    changed = setup;
    changed.blocks--;
    assert_refused(&changed, "another grid");
    changed = setup;
    changed.kernel = test_compile(source, "other", nullptr);
    assert_refused(&changed, "another kernel, stir");
    changed = set_up(compile_including("/* two */", PC_KERNEL_OPTIONS()));
    assert_refused(&changed, "another source");
    changed.kernel = compile_including("/* one */", PC_KERNEL_OPTIONS(.flush_denormals = true));
    assert_refused(&changed, "another source");
    changed.kernel = compile_including(
        "/* one */", PC_KERNEL_OPTIONS(.defines = (const char *[]){"A", nullptr}));
    assert_refused(&changed, "another source");
    changed.kernel = compile_including("/* one */", PC_KERNEL_OPTIONS(.whole_launch = true));
    assert_refused(&changed, "another source");
    if (pc_device_get_info(test_device())->has_clock) {
        test_knobs()->no_clock = true;
        changed = set_up(compile_including("/* one */", PC_KERNEL_OPTIONS()));
        assert_refused(&changed, pc_device_get_info(test_device())->name);
    }
    ASSERT_OK(pc_buffer_write(setup.seeds, 99, 1, "x"));
    assert_refused(&setup, "other input");
}
END_TEST

static void assert_unreadable(struct file file, const char *reason)
{
    pc_checkpoint *checkpoint;
    test_write_file(path(), file.bytes, file.size);
    ASSERT_FAILS(pc_checkpoint_open(&checkpoint, path(), 0), PC_ERROR_CHECKPOINT, reason);
    assert_untouched(file);
}

START_TEST(a_damaged_or_foreign_file_is_refused)
{
    enum { VERSION_AT = 24 };
    struct setup setup = set_up(compile_pausing());
    ASSERT_FAILS(run_for(&setup, 1), PC_ERROR_CANCELLED, "saved");
    struct file good = read_checkpoint();
    for (size_t at = VERSION_AT; at < good.size; at += good.size / 7) {
        good.bytes[at] ^= 4;
        assert_unreadable(good, "damaged");
        good.bytes[at] ^= 4;
        assert_unreadable((struct file){good.bytes, at}, "damaged");
    }
    assert_unreadable((struct file){good.bytes, 0}, "empty");
    assert_unreadable((struct file){good.bytes + 1, good.size - 1}, "not a checkpoint");

    good.bytes[VERSION_AT]++;
    uint64_t checksum = pc_digest(0, good.bytes, good.size - sizeof checksum);
    memcpy(good.bytes + good.size - sizeof checksum, &checksum, sizeof checksum);
    assert_unreadable(good, "later release");

    pc_checkpoint *checkpoint;
    ASSERT_FAILS(pc_checkpoint_open(&checkpoint, test_scratch_path(""), 0), PC_ERROR_IO,
                 "directory");
    ASSERT_FAILS(pc_checkpoint_open(&checkpoint, test_scratch_path("no/file"), 0), PC_ERROR_IO,
                 "no/file");
    ASSERT_FAILS(pc_checkpoint_open(&checkpoint, path(), -1), PC_ERROR_ARGUMENT, "interval");
}
END_TEST

static pc_checkpoint *shared_checkpoint;

static bool start_a_second_job(const pc_progress *, void *setup)
{
    ASSERT_FAILS(run_with(setup, shared_checkpoint, 1), PC_ERROR_ARGUMENT, "another job");
    return false;
}

START_TEST(jobs_that_could_not_be_resumed_do_not_start)
{
    struct setup setup = set_up(compile_pausing());
    shared_checkpoint = open_checkpoint(0);
    const pc_job_options *job = PC_JOB_OPTIONS(.on_progress = start_a_second_job, .user = &setup,
                                               .checkpoint = shared_checkpoint);
    const pc_launch *launch = PC_LAUNCH(.grid = {1}, .block = {4}, .job = job);
    ASSERT_FAILS(pc_run(setup.kernel, launch, PC_ARGS(setup.state, setup.seeds, setup.state, 4)),
                 PC_ERROR_CANCELLED, "saved");

    pc_kernel *chase = test_compile(SOURCE(
        struct node { node *next; };
        __global__ void chase(node *first, int steps) {
            node *at = first;
            for (int i = 0; i < steps; i++) at = at->next;
            first->next = at;
        }), "chase", nullptr);
    ASSERT_FAILS(pc_run(chase, launch, PC_ARGS(setup.state, 0)), PC_ERROR_UNSUPPORTED,
                 "cannot be checkpointed");
    ASSERT_OK(pc_checkpoint_remove(shared_checkpoint));
}
END_TEST

static bool let_go_and_stop(const pc_progress *, void *removes)
{
    ASSERT_OK(removes ? pc_checkpoint_remove(shared_checkpoint)
                      : pc_checkpoint_close(shared_checkpoint));
    return false;
}

START_TEST(a_job_keeps_its_checkpoint_alive)
{
    struct setup setup = set_up(compile_pausing());
    shared_checkpoint = open_checkpoint(0);
    const pc_job_options *job =
        PC_JOB_OPTIONS(.on_progress = let_go_and_stop, .user = _i ? &setup : nullptr,
                       .checkpoint = shared_checkpoint);
    ASSERT_FAILS(pc_run(setup.kernel, PC_LAUNCH(.grid = {1}, .block = {4}, .job = job),
                        PC_ARGS(setup.state, setup.seeds, setup.state, 4)),
                 PC_ERROR_CANCELLED, "cancelled");
    ck_assert_int_eq(access(path(), F_OK) != 0, _i);
}
END_TEST

static struct rlimit file_size_limit;

static bool fill_the_disk(const pc_progress *, void *)
{
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, file_size_limit.rlim_max});
    return false;
}

START_TEST(a_full_disk_keeps_the_last_good_file)
{
    struct setup setup = set_up(compile_pausing());
    ASSERT_FAILS(run_for(&setup, 1), PC_ERROR_CANCELLED, "saved");
    struct file good = read_checkpoint();

    setup = set_up(setup.kernel);
    pc_checkpoint *checkpoint = open_checkpoint(0);
    const pc_job_options *job =
        PC_JOB_OPTIONS(.on_progress = fill_the_disk, .checkpoint = checkpoint);
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &file_size_limit), 0);
    pc_status status =
        pc_run(setup.kernel, PC_LAUNCH(.grid = {setup.blocks}, .block = {4}, .job = job),
               PC_ARGS(setup.state, setup.seeds, setup.state, setup.rounds));
    setrlimit(RLIMIT_FSIZE, &file_size_limit);
    ASSERT_FAILS(status, PC_ERROR_IO, "cannot save the checkpoint", "intact");
    ASSERT_OK(pc_checkpoint_close(checkpoint));
    assert_untouched(good);
}
END_TEST

static int launches_until_loss;

static pc_status wait_and_lose(struct backend_context *context, double expected_ns,
                               struct backend_outcome *outcome)
{
    pc_status status = test_real_backend->wait(context, expected_ns, outcome);
    if (status || outcome->is_running || --launches_until_loss)
        return status;
    context->damage = DAMAGE_CONTEXT;
    return pc_fail(PC_ERROR_WATCHDOG, "the device was reset");
}

START_TEST(a_lost_device_costs_one_interval)
{
    test_interpose()->wait = wait_and_lose;
    launches_until_loss = 4;
    struct setup setup = set_up(compile_pausing());
    pc_checkpoint *checkpoint = open_checkpoint(1e-9);
    ASSERT_FAILS(run_with(&setup, checkpoint, UINT64_MAX), PC_ERROR_WATCHDOG, "reset");
    ASSERT_OK(pc_checkpoint_close(checkpoint));
    uint64_t pauses_before_loss = report.block_pauses;

    test_close_device();
    setup = set_up(compile_pausing());
    ASSERT_FAILS(run_for(&setup, 1), PC_ERROR_CANCELLED, "saved");
    ck_assert_uint_gt(report.block_pauses, pauses_before_loss);
    setup = set_up(setup.kernel);
    ASSERT_OK(run_for(&setup, UINT64_MAX));
    assert_as_unbroken(&setup, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_job_stopped_after_every_few_launches_still_ends_right,
                        TEST_MODE_ALWAYS_PAUSE, TEST_MODES);
    tcase_add_loop_test(tests, a_stopped_job_goes_on_with_its_buffers_as_they_are, 0, 2);
    tcase_add_test(tests, a_release_that_rewrites_differently_resumes_the_saved_text);
    tcase_add_test(tests, finished_jobs_of_a_sequence_are_not_run_again);
    tcase_add_test(tests, another_computation_is_refused);
    tcase_add_test(tests, a_damaged_or_foreign_file_is_refused);
    tcase_add_test(tests, jobs_that_could_not_be_resumed_do_not_start);
    tcase_add_loop_test(tests, a_job_keeps_its_checkpoint_alive, 0, 2);
    tcase_add_test(tests, a_full_disk_keeps_the_last_good_file);
    tcase_add_test(tests, a_lost_device_costs_one_interval);
}
