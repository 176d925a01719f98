/* The fractional part of 10^exponent pi, as a sum in independent parts. See docs/pi.md. */
#ifndef PC_PI_SUM_H
#define PC_PI_SUM_H

#include "kernels/workload.h"
#include "layout.h"

enum { PC_PI_BEST_BITS = 64 };

typedef struct pc_pi_plan {
    uint32_t exponent;
    uint32_t terms;
    uint32_t weighted; /* how many of the last terms carry weights */
    unsigned bits;     /* the series falls short of 10^exponent pi by less than 2^-bits */
} pc_pi_plan;

/* Words of 32 bits, lowest first, whose carries wait: sums of parts add column by column. */
typedef struct pc_pi_sum {
    uint64_t columns[PI_WORDS];
} pc_pi_sum;

/* The cheapest series for the wanted bits. The first few exponents get fewer, but at least 40. */
pc_pi_plan pc_pi_make_plan(uint32_t exponent, unsigned bits);

/* Sums a range of the parts. Every fraction in it is rounded down. */
pc_status pc_pi_sum_parts(pc_pi_sum *sum, pc_workload *work, const pc_pi_plan *plan, uint32_t first,
                          uint32_t count);

#endif
