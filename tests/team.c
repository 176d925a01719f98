#include "kernels/team.h"
#include "error.h"
#include "pi_reference.h"
#include "platform.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void close_team(void *team)
{
    pc_team_close(team);
}

static pc_team *open_team(const pc_team_options *options)
{
    pc_team *team;
    ASSERT_OK(pc_team_open(&team, options));
    return test_defer(team, close_team);
}

static void expect_pi(pc_team *team, uint64_t position, const pc_job_options *options)
{
    char digits[PC_PI_DIGITS + 1];
    ASSERT_OK(pc_pi_digits_on_team(digits, team, position, options));
    ck_assert_uint_eq(strtoul(digits, nullptr, 10), reference_digits(position));
}

/* ---- Choosing devices ---- */

START_TEST(opens_each_device_once)
{
    const pc_device_info *info = pc_device_get_info(test_device());
    const char *list =
        test_format("%s:%u, %s:%s", info->backend, info->index, info->backend, info->name);
    ck_assert_uint_eq(open_team(PC_TEAM_OPTIONS(.devices = list))->device_count, 1);

    pc_team *all = open_team(PC_TEAM_OPTIONS(.backend = "auto", .devices = "all"));
    size_t cuda_count = pc_backend_get(0)->device_count, nvidia_count = 0;
    for (size_t i = 0; pc_team_get_device(all, i); i++) {
        info = pc_device_get_info(pc_team_get_device(all, i));
        nvidia_count += strcmp(info->backend, "cuda") == 0 || strstr(info->name, "NVIDIA");
    }
    ck_assert_uint_ge(all->device_count, 1);
    ck_assert(!cuda_count || nvidia_count == cuda_count);
}
END_TEST

START_TEST(refuses_bad_options)
{
    pc_team *team;
    ASSERT_FAILS(pc_team_open(&team, PC_TEAM_OPTIONS(.devices = "0,abacus")), PC_ERROR_UNAVAILABLE,
                 "abacus");
    ck_assert_ptr_null(team);
    ASSERT_FAILS(pc_team_open(&team, PC_TEAM_OPTIONS(.devices = "0,")), PC_ERROR_ARGUMENT, "empty");
    ASSERT_FAILS(pc_team_open(&team, PC_TEAM_OPTIONS(.backend = "metal", .devices = "all")),
                 PC_ERROR_ARGUMENT, "metal");
    ASSERT_FAILS(pc_team_open(&team, PC_TEAM_OPTIONS(.rank = 1)), PC_ERROR_ARGUMENT, "no rank 1");
    ASSERT_FAILS(pc_team_open(&team, PC_TEAM_OPTIONS(.rank_count = 2)), PC_ERROR_ARGUMENT,
                 "add_over_ranks");
}
END_TEST

/* ---- Sharing out, with devices that only pretend to compute ---- */

enum { FIRST_PART = 10, PARTS = 100, MEMBERS = 3 };
typedef enum conduct { WORKS, PLODS, STALLS, TIRES, FAILS } conduct;

typedef struct script {
    pc_device *devices[MEMBERS];
    conduct conducts[MEMBERS];
    size_t absent;   /* members, from the last */
    uint64_t digest; /* of the input */
} script;

typedef struct range {
    uint64_t first, count;
} range;

static const double PLODDING_NS_A_PART = 20e6;
static _Atomic uint64_t longest_plod;

static pc_status pretend(void *state, pc_workload *work, uint64_t first, uint64_t count,
                         const void *input)
{
    const script *team = input;
    int member = 0;
    while (team->devices[member] != work->device)
        member++;
    *(range *)state = (range){first, count};
    work->total.launches++;
    bool stalls = team->conducts[member] == STALLS ||
                  (team->conducts[member] == TIRES && work->total.launches > PARTS / 2);
    if (team->conducts[member] == PLODS) {
        pc_sleep_ns((double)count * PLODDING_NS_A_PART);
        if (count > longest_plod)
            longest_plod = count;
    }
    pc_status status;
    do {
        pc_sleep_ns(1e6);
        status = pc_workload_check(work);
    } while (!status && stalls);
    return team->conducts[member] == FAILS ? pc_fail(PC_ERROR_FAULT, "out of order") : status;
}

static void count_parts(void *output, const void *state)
{
    const range *done = state;
    for (uint64_t part = done->first; part < done->first + done->count; part++)
        ((int *)output)[part]++;
}

static uint64_t digest_script(const void *input)
{
    return ((const script *)input)->digest;
}

static pc_status play(script team, int *times_kept, const pc_job_options *options)
{
    for (int i = 0; i < MEMBERS; i++)
        team.devices[i] = pc_team_get_device(open_team(nullptr), 0);
    pc_task task = {.first_part = FIRST_PART,
                    .part_count = PARTS,
                    .state_bytes = sizeof(range),
                    .compute = pretend,
                    .keep = count_parts,
                    .digest = digest_script,
                    .input = &team,
                    .output = times_kept,
                    .output_bytes = (FIRST_PART + PARTS) * sizeof *times_kept};
    pc_team members = {.devices = team.devices, .device_count = MEMBERS - team.absent};
    pc_workload work;
    ASSERT_OK(pc_workload_begin_on_team(&work, &members, options));
    return pc_workload_end(&work, pc_workload_spread(&work, &task));
}

static void assert_kept_once(const int *times_kept)
{
    for (int part = 0; part < FIRST_PART + PARTS; part++)
        ck_assert_int_eq(times_kept[part], part >= FIRST_PART);
}

START_TEST(keeps_each_part_once_even_if_devices_stall)
{
    static const script scripts[] = {
        {.conducts = {WORKS, WORKS, WORKS}},
        {.conducts = {STALLS, WORKS, WORKS}},
        {.conducts = {STALLS, STALLS, WORKS}},
    };
    int times_kept[FIRST_PART + PARTS] = {};
    ASSERT_OK(play(scripts[_i], times_kept, nullptr));
    assert_kept_once(times_kept);
}
END_TEST

static bool refuse(const pc_progress *, void *)
{
    return false;
}

START_TEST(stops_every_device)
{
    int times_kept[FIRST_PART + PARTS] = {};
    const script stalled = {.conducts = {STALLS, STALLS, STALLS}};
    ASSERT_FAILS(play((script){.conducts = {STALLS, FAILS, STALLS}}, times_kept, nullptr),
                 PC_ERROR_FAULT, pc_device_get_info(test_device())->name, "out of order");
    ASSERT_FAILS(play(stalled, times_kept, PC_JOB_OPTIONS(.timeout_seconds = 0.05)),
                 PC_ERROR_TIME_LIMIT, "0.05 s");
    ASSERT_FAILS(play(stalled, times_kept, PC_JOB_OPTIONS(.on_progress = refuse)),
                 PC_ERROR_CANCELLED, "cancelled");
}
END_TEST

/* ---- Checkpoints ---- */

/* Saving is always due, so every range is one part. */
static pc_checkpoint *open_checkpoint(const char *name)
{
    pc_checkpoint *checkpoint;
    ASSERT_OK(pc_checkpoint_open(&checkpoint, test_scratch_path(name), 1e-9));
    return checkpoint;
}

/* Once there is a file, a link to it keeps what a crash would have left. */
static bool stop_once_saved(const pc_progress *progress, void *user)
{
    const char *const *paths = user;
    return progress->fraction == 0 || link(paths[0], paths[1]) != 0;
}

/* Returns how many parts had to be computed. */
static uint64_t finish_from(const char *name, script team)
{
    int times_kept[FIRST_PART + PARTS] = {};
    pc_progress report = PC_PROGRESS_INIT;
    pc_checkpoint *checkpoint = open_checkpoint(name);
    ASSERT_OK(play(team, times_kept, PC_JOB_OPTIONS(.report = &report, .checkpoint = checkpoint)));
    ASSERT_OK(pc_checkpoint_close(checkpoint));
    assert_kept_once(times_kept);
    return report.launches;
}

/* The stalled devices leave gaps among the parts that are done. */
START_TEST(any_devices_carry_on_from_a_checkpoint)
{
    int times_kept[FIRST_PART + PARTS] = {};
    const char *paths[] = {test_scratch_path("stopped"), test_scratch_path("crashed")};
    pc_checkpoint *checkpoint = open_checkpoint("stopped");
    ASSERT_FAILS(play((script){.conducts = {STALLS, TIRES, STALLS}}, times_kept,
                      PC_JOB_OPTIONS(.on_progress = stop_once_saved, .user = paths,
                                     .checkpoint = checkpoint)),
                 PC_ERROR_CANCELLED, "checkpoint is saved");
    ASSERT_OK(pc_checkpoint_close(checkpoint));
    uint64_t left = PARTS;
    for (size_t part = 0; part < COUNT(times_kept); part++)
        left -= (uint64_t)times_kept[part];

    checkpoint = open_checkpoint("stopped");
    ASSERT_FAILS(play((script){.digest = 1}, times_kept, PC_JOB_OPTIONS(.checkpoint = checkpoint)),
                 PC_ERROR_CHECKPOINT, "other input");
    ASSERT_OK(pc_checkpoint_remove(checkpoint));

    ck_assert_uint_eq(finish_from("stopped", (script){.absent = MEMBERS - 1}), left);
    ck_assert_uint_eq(finish_from("stopped", (script){}), 0);
    finish_from("crashed", (script){});
}
END_TEST

START_TEST(several_ranges_fit_in_a_time_limit)
{
    enum { PARTS_IN_LIMIT = 16 };
    int times_kept[FIRST_PART + PARTS] = {};
    pc_checkpoint *checkpoint;
    ASSERT_OK(pc_checkpoint_open(&checkpoint, test_scratch_path("limited"), 0));
    ASSERT_FAILS(play((script){.conducts = {PLODS, STALLS, STALLS}}, times_kept,
                      PC_JOB_OPTIONS(.timeout_seconds = PARTS_IN_LIMIT * PLODDING_NS_A_PART / 1e9,
                                     .checkpoint = checkpoint)),
                 PC_ERROR_TIME_LIMIT, "time limit");
    ck_assert_ptr_null(strstr(pc_last_error(), pc_device_get_info(test_device())->name));
    ck_assert_uint_le(longest_plod, PARTS_IN_LIMIT / 4);
    ASSERT_OK(pc_checkpoint_remove(checkpoint));
}
END_TEST

/* ---- Pi ---- */

static void close_device(void *device)
{
    pc_device_close(device);
}

/* Put together by hand, because pc_team_open would not take one GPU twice. */
START_TEST(pi_on_cuda_beside_opencl)
{
    pc_device *devices[2];
    for (size_t i = 0; i < COUNT(devices); i++) {
        SKIP_UNLESS(
            !pc_device_open(&devices[i], PC_DEVICE_OPTIONS(.backend = i ? "opencl" : "cuda")),
            "needs a device on each backend");
        test_defer(devices[i], close_device);
    }
    pc_team mixed = *open_team(nullptr);
    mixed.devices = devices;
    mixed.device_count = COUNT(devices);
    /* The first time, one may finish while the other still compiles. */
    for (int i = 0; i < 2; i++)
        expect_pi(&mixed, 1000000, nullptr);
}
END_TEST

START_TEST(pi_on_all_devices)
{
    pc_team *team = open_team(PC_TEAM_OPTIONS(.backend = "auto", .devices = "all"));
    SKIP_UNLESS(team->device_count > 1, "there is only one device");
    expect_pi(team, 762, nullptr);
    pc_progress report = PC_PROGRESS_INIT;
    expect_pi(team, 60000, PC_JOB_OPTIONS(.report = &report));
    ck_assert_double_eq(report.fraction, 1);
    ck_assert_uint_gt(report.launches, 0);
}
END_TEST

/* Ranks that run in turn: the last one sees the sum of all. */
static bool add_to_running_total(uint64_t *values, size_t count, void *user)
{
    uint64_t *total = user;
    for (size_t i = 0; i < count; i++)
        values[i] = total[i] += values[i];
    return true;
}

START_TEST(pi_over_ranks)
{
    char digits[PC_PI_DIGITS + 1];
    uint64_t total[8] = {};
    pc_team *team = open_team(
        PC_TEAM_OPTIONS(.rank_count = 300, .add_over_ranks = add_to_running_total, .user = total));
    for (; team->options.rank < 299; team->options.rank++)
        ASSERT_OK(pc_pi_digits_on_team(digits, team, 5000, nullptr));
    expect_pi(team, 5000, nullptr);

    team->options.rank_count = 2;
    team->options.rank = 0;
    ASSERT_FAILS(
        pc_pi_digits_on_team(digits, team, 5000, PC_JOB_OPTIONS(.cancel = &(sig_atomic_t){1})),
        PC_ERROR_CANCELLED, "cancelled");
    team->options.rank = 1;
    ASSERT_FAILS(pc_pi_digits_on_team(digits, team, 5000, nullptr), PC_ERROR_INCOMPLETE,
                 "1 of the 2 ranks failed");
}
END_TEST

void add_tests(TCase *tests)
{
    /* PoCL then offers two different devices. */
    setenv("POCL_DEVICES", "pthread basic", 0);
    tcase_add_test(tests, opens_each_device_once);
    tcase_add_test(tests, refuses_bad_options);
    tcase_add_loop_test(tests, keeps_each_part_once_even_if_devices_stall, 0, 3);
    tcase_add_test(tests, stops_every_device);
    tcase_add_test(tests, any_devices_carry_on_from_a_checkpoint);
    tcase_add_test(tests, several_ranges_fit_in_a_time_limit);
    tcase_add_test(tests, pi_on_cuda_beside_opencl);
    tcase_add_test(tests, pi_on_all_devices);
    tcase_add_test(tests, pi_over_ranks);
}
