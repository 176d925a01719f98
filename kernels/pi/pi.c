#include "pi.h"

#include "archive.h"
#include "error.h"
#include "kernels/team.h"
#include "sum.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The fractional part of 10^exponent pi lies in [low, high], in units of 2^-64, modulo 1. */
typedef struct interval {
    uint64_t low, high;
} interval;

static pc_status compute_parts(void *sum, pc_workload *work, uint64_t first, uint64_t count,
                               const void *plan)
{
    return pc_pi_sum_parts(sum, work, plan, (uint32_t)first, (uint32_t)count);
}

static void keep_parts(void *total, const void *sum)
{
    for (int word = 0; word < PI_WORDS; word++)
        ((pc_pi_sum *)total)->columns[word] += ((const pc_pi_sum *)sum)->columns[word];
}

static uint64_t digest_plan(const void *plan)
{
    return pc_digest(0, plan, sizeof(pc_pi_plan));
}

/* A rank that failed takes part too, so that none waits for it or trusts a sum that lacks it. */
static pc_status add_over_ranks(pc_pi_sum *sum, const pc_team_options *ranks, pc_status status)
{
    uint64_t values[PI_WORDS + 1] = {[PI_WORDS] = status != PC_OK};
    memcpy(values, sum->columns, sizeof sum->columns);
    bool is_added = ranks->add_over_ranks(values, PI_WORDS + 1, ranks->user);
    if (status)
        return status;
    if (!is_added)
        return pc_fail(PC_ERROR_IO, "cannot add up the ranks' sums");
    if (values[PI_WORDS])
        return pc_fail(PC_ERROR_INCOMPLETE, "%" PRIu64 " of the %u ranks failed", values[PI_WORDS],
                       ranks->rank_count);
    memcpy(sum->columns, values, sizeof sum->columns);
    return PC_OK;
}

static pc_status sum_series(pc_pi_sum *sum, pc_workload *work, const pc_pi_plan *plan)
{
    const pc_team_options *ranks = work->team ? &work->team->options : nullptr;
    uint64_t rank = ranks ? ranks->rank : 0;
    uint64_t rank_count = ranks ? ranks->rank_count : 1;
    uint64_t first = rank * PI_PARTS / rank_count;
    pc_task task = {
        .first_part = first,
        .part_count = (rank + 1) * PI_PARTS / rank_count - first,
        .state_bytes = sizeof *sum,
        .compute = compute_parts,
        .keep = keep_parts,
        .digest = digest_plan,
        .input = plan,
        .output = sum,
        .output_bytes = sizeof *sum,
    };
    *sum = (pc_pi_sum){};
    pc_status status = pc_workload_spread(work, &task);
    return rank_count > 1 ? add_over_ranks(sum, ranks, status) : status;
}

static pc_status enclose(interval *found, pc_workload *work, uint32_t exponent, unsigned bits)
{
    pc_pi_plan plan = pc_pi_make_plan(exponent, bits);
    pc_pi_sum sum;
    pc_status status = sum_series(&sum, work, &plan);
    if (status)
        return status;
    /*
     * Three things are left out, each between zero and one unit: the sum's lower bits, under 2^-96
     * from each of fewer than 2^32 fractions, and the rest of the series.
     */
    uint64_t unit = UINT64_C(1) << (64 - plan.bits);
    found->low = ((sum.columns[2] << 32) + sum.columns[1] + (sum.columns[0] >> 32)) / unit * unit;
    found->high = found->low + 3 * unit;
    return PC_OK;
}

static uint32_t nine_digits(uint64_t fraction)
{
    const uint64_t scale = 1000000000;
    return (uint32_t)(((fraction >> 32) * scale + ((fraction & UINT32_MAX) * scale >> 32)) >> 32);
}

pc_status pc_pi_prove_digits(uint32_t *digits, pc_workload *work, uint32_t exponent, unsigned bits)
{
    interval first;
    pc_status status = enclose(&first, work, exponent, bits);
    if (status)
        return status;
    *digits = nine_digits(first.low);
    if (*digits == nine_digits(first.high))
        return PC_OK;

    /* What follows is 000... or 999..., so look further on until it is plain which. */
    interval later;
    do {
        exponent += PC_PI_DIGITS;
        status = enclose(&later, work, exponent, bits);
        if (status)
            return status;
    } while (later.high < later.low);
    if (later.low < UINT64_C(1) << 63)
        *digits = nine_digits(first.high);
    return PC_OK;
}

static pc_status write_digits(char *text, pc_workload *work, uint64_t position)
{
    if (!text)
        return pc_fail_null("the array for pi's digits");
    if (position < 1 || position > PC_PI_LAST_POSITION)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "position %" PRIu64 " is out of range: pi's positions run from 1 to %d",
                       position, PC_PI_LAST_POSITION);
    uint32_t digits;
    pc_status status = pc_pi_prove_digits(&digits, work, (uint32_t)position - 1, PC_PI_BEST_BITS);
    if (!status)
        snprintf(text, PC_PI_DIGITS + 1, "%0*" PRIu32, PC_PI_DIGITS, digits);
    return status;
}

pc_status pc_pi_digits(char digits[PC_PI_DIGITS + 1], pc_device *device, uint64_t position,
                       const pc_job_options *options)
{
    pc_workload work;
    pc_status status = pc_workload_begin(&work, device, options);
    if (!status)
        status = write_digits(digits, &work, position);
    return pc_workload_end(&work, status);
}

pc_status pc_pi_digits_on_team(char digits[PC_PI_DIGITS + 1], pc_team *team, uint64_t position,
                               const pc_job_options *options)
{
    pc_workload work;
    pc_status status = pc_workload_begin_on_team(&work, team, options);
    if (!status)
        status = write_digits(digits, &work, position);
    return pc_workload_end(&work, status);
}
