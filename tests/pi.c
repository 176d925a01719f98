#include "kernels/pi/pi.h"
#include "kernels/pi/sum.h"
#include "pi_reference.h"
#include "portcompute_workloads.h"
#include "support/support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t last_quick_position(void)
{
    return test_on_gpu() ? 10000000 : 100000;
}

static void expect_digits(uint64_t position, uint32_t expected, const pc_job_options *options)
{
    char digits[PC_PI_DIGITS + 1];
    ASSERT_OK(pc_pi_digits(digits, test_device(), position, options));
    ck_assert_str_eq(test_format("%" PRIu64 ": %s", position, digits),
                     test_format("%" PRIu64 ": %09" PRIu32, position, expected));
}

START_TEST(matches_the_table)
{
    SKIP_WITHOUT_DATA();
    char *text = test_read_file(test_data_path("data/pi-digits.txt"));
    int checked = 0;
    for (uint64_t position; (position = strtoull(text, &text, 10));) {
        uint32_t expected = (uint32_t)strtoul(text, &text, 10);
        if (position <= last_quick_position()) {
            expect_digits(position, expected, nullptr);
            checked++;
        }
    }
    ck_assert_int_gt(checked, 0);
}
END_TEST

/* The first positions have plans of their own, and six 9s start at 762. */
START_TEST(matches_mpfr)
{
    for (uint64_t position = 1; position < 30; position++)
        expect_digits(position, reference_digits(position), nullptr);
    for (uint64_t position = 750; position < 770; position++)
        expect_digits(position, reference_digits(position), nullptr);
    for (uint64_t position = 31; position < last_quick_position() / 5; position += position / 3)
        expect_digits(position, reference_digits(position), nullptr);
}
END_TEST

/* 33 bits cannot decide the digits before 000 at 601 and 855, or before 999999 at 762. */
START_TEST(looks_further_when_too_close_to_call)
{
    const uint32_t position = (uint32_t[]){601, 855, 762}[_i] - PC_PI_DIGITS;
    pc_progress once = PC_PROGRESS_INIT, again = PC_PROGRESS_INIT;
    expect_digits(position, reference_digits(position), PC_JOB_OPTIONS(.report = &once));

    pc_workload work;
    uint32_t digits;
    ASSERT_OK(pc_workload_begin(&work, test_device(), PC_JOB_OPTIONS(.report = &again)));
    ASSERT_OK(pc_workload_end(&work, pc_pi_prove_digits(&digits, &work, position - 1, 33)));
    ck_assert_uint_eq(digits, reference_digits(position));
    ck_assert_uint_gt(again.blocks_total, once.blocks_total * 3 / 2);
}
END_TEST

START_TEST(every_plan_meets_the_proofs_conditions)
{
    for (uint32_t exponent = 0; exponent < PC_PI_LAST_POSITION * 1.01;
         exponent += exponent / 500 + 1) {
        pc_pi_plan plan = pc_pi_make_plan(exponent, PC_PI_BEST_BITS);
        uint32_t ratio = plan.terms / plan.weighted - 1;
        long double error_log2 =
            log2l(M_PI) + exponent * log2l(10) - plan.weighted * log2l(2 * M_E * ratio);
        if (plan.terms % plan.weighted || ratio % 2 || plan.weighted > exponent + 2 ||
            2 * (uint64_t)plan.terms + plan.weighted > UINT32_MAX ||
            2 * plan.terms <= plan.weighted || plan.bits < 40 || error_log2 > -(int)plan.bits)
            ck_abort_msg("the plan for exponent %" PRIu32 " is unsound", exponent);
    }
}
END_TEST

static uint32_t top_word(pc_pi_sum sum)
{
    return (uint32_t)(sum.columns[2] + ((sum.columns[1] + (sum.columns[0] >> 32)) >> 32));
}

START_TEST(parts_add_up_exactly)
{
    const uint32_t bounds[] = {0, 1, 7, 100, 255, PI_PARTS};
    pc_pi_plan plan = pc_pi_make_plan(20000, PC_PI_BEST_BITS);
    pc_pi_sum whole, part, total = {};
    pc_workload work;
    ASSERT_OK(pc_workload_begin(&work, test_device(), nullptr));
    ASSERT_OK(pc_pi_sum_parts(&whole, &work, &plan, 0, PI_PARTS));
    for (size_t i = 1; i < COUNT(bounds); i++) {
        ASSERT_OK(pc_pi_sum_parts(&part, &work, &plan, bounds[i - 1], bounds[i] - bounds[i - 1]));
        for (int word = 0; word < PI_WORDS; word++)
            total.columns[word] += part.columns[word];
    }
    pc_workload_end(&work, PC_OK);
    ck_assert_uint_eq((uint32_t)total.columns[0], (uint32_t)whole.columns[0]);
    ck_assert_uint_eq(top_word(total), top_word(whole));
}
END_TEST

/* On a GPU, this has a warp's lanes pause in separate groups, thousands of times. */
START_TEST(short_slices_give_the_same_digits)
{
    uint64_t position = test_on_gpu() ? 2000000 : 30000;
    uint32_t expected = reference_digits(position);
    for (int run = 0; run < (test_on_gpu() ? 5 : 1); run++)
        expect_digits(position, expected, PC_JOB_OPTIONS(.slice_ms = 0.3));
}
END_TEST

static bool stop_a_tenth_in(const pc_progress *progress, void *user)
{
    double *last = user;
    ck_assert_double_ge(progress->fraction, *last);
    *last = progress->fraction;
    return progress->fraction < 0.1;
}

START_TEST(is_one_job)
{
    char digits[PC_PI_DIGITS + 1];
    pc_progress report = PC_PROGRESS_INIT;
    expect_digits(1000, reference_digits(1000), PC_JOB_OPTIONS(.report = &report));
    ck_assert_double_eq(report.fraction, 1);
    ck_assert_uint_ge(report.launches, 3);
    ck_assert_uint_eq(report.blocks_done, report.blocks_total);

    double last = 0;
    ASSERT_FAILS(pc_pi_digits(digits, test_device(), 50000,
                              PC_JOB_OPTIONS(.on_progress = stop_a_tenth_in, .user = &last,
                                             .report = &report)),
                 PC_ERROR_CANCELLED, "cancelled");
    ck_assert(report.fraction >= 0.1 && report.fraction < 1);
    ASSERT_FAILS(pc_pi_digits(digits, test_device(), PC_PI_LAST_POSITION,
                              PC_JOB_OPTIONS(.timeout_seconds = 0.1)),
                 PC_ERROR_TIME_LIMIT, "0.1 s");
    ASSERT_FAILS(
        pc_pi_digits(digits, test_device(), 5, PC_JOB_OPTIONS(.cancel = &(sig_atomic_t){1})),
        PC_ERROR_CANCELLED, "cancelled");
}
END_TEST

static bool remove_checkpoint(const pc_progress *, void *user)
{
    pc_checkpoint **checkpoint = user;
    ASSERT_OK(pc_checkpoint_remove(*checkpoint));
    *checkpoint = nullptr;
    return true;
}

START_TEST(keeps_its_checkpoint_alive_between_kernels)
{
    const char *path = test_scratch_path("checkpoint");
    pc_checkpoint *checkpoint;
    ASSERT_OK(pc_checkpoint_open(&checkpoint, path, 1e-9));
    expect_digits(1000, reference_digits(1000),
                  PC_JOB_OPTIONS(.on_progress = remove_checkpoint, .user = &checkpoint,
                                 .checkpoint = checkpoint));
    ck_assert_ptr_null(checkpoint);
    ck_assert_ptr_null(fopen(path, "rb"));
}
END_TEST

static bool stop_in_the_last_kernel(const pc_progress *progress, void *)
{
    return progress->fraction < 0.5;
}

START_TEST(goes_on_from_its_checkpoint_in_the_same_process)
{
    char digits[PC_PI_DIGITS + 1];
    pc_checkpoint *checkpoint;
    ASSERT_OK(pc_checkpoint_open(&checkpoint, test_scratch_path("checkpoint"), 0));
    ASSERT_FAILS(
        pc_pi_digits(digits, test_device(), 20000,
                     PC_JOB_OPTIONS(.slice_ms = 0.001, .on_progress = stop_in_the_last_kernel,
                                    .checkpoint = checkpoint)),
        PC_ERROR_CANCELLED, "cancelled");
    expect_digits(20000, reference_digits(20000), PC_JOB_OPTIONS(.checkpoint = checkpoint));
    ASSERT_OK(pc_checkpoint_remove(checkpoint));
}
END_TEST

START_TEST(refuses_bad_calls)
{
    char digits[PC_PI_DIGITS + 1];
    ASSERT_FAILS(pc_pi_digits(digits, test_device(), 0, nullptr), PC_ERROR_ARGUMENT, "position 0",
                 "1 to 100000000");
    ASSERT_FAILS(pc_pi_digits(digits, test_device(), PC_PI_LAST_POSITION + 1, nullptr),
                 PC_ERROR_ARGUMENT, "position 100000001");
    ASSERT_FAILS(pc_pi_digits(digits, test_device(), (UINT64_C(1) << 32) + 1, nullptr),
                 PC_ERROR_ARGUMENT, "out of range");
    ASSERT_FAILS(pc_pi_digits(nullptr, test_device(), 1, nullptr), PC_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(pc_pi_digits(digits, nullptr, 1, nullptr), PC_ERROR_ARGUMENT, "device");
    ASSERT_FAILS(pc_pi_digits_on_team(digits, nullptr, 1, nullptr), PC_ERROR_ARGUMENT, "team");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, matches_the_table);
    tcase_add_test(tests, matches_mpfr);
    tcase_add_loop_test(tests, looks_further_when_too_close_to_call, 0, 3);
    tcase_add_test(tests, every_plan_meets_the_proofs_conditions);
    tcase_add_test(tests, parts_add_up_exactly);
    tcase_add_test(tests, short_slices_give_the_same_digits);
    tcase_add_test(tests, is_one_job);
    tcase_add_test(tests, keeps_its_checkpoint_alive_between_kernels);
    tcase_add_test(tests, goes_on_from_its_checkpoint_in_the_same_process);
    tcase_add_test(tests, refuses_bad_calls);
}
