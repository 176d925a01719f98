#include "sum.h"

#include "error.h"

#include <math.h>
#include <stdlib.h>

static const char source[] = {
#embed "layout.h" suffix(, )
#embed "pi.cu" suffix(, 0)
};
static const pc_workload_kernel plain_terms = {.source = source, .name = "plain_terms"};
static const pc_workload_kernel small_primes = {.source = source, .name = "small_primes"};
static const pc_workload_kernel large_primes = {.source = source, .name = "large_primes"};

/* With ratio plain terms for each weighted one, each of the latter gains log2(2 e ratio) bits. */
static double bits_per_weighted_term(double ratio)
{
    return log2(2 * exp(1) * ratio);
}

/* The error is below pi 2^-gained. Taking pi as 4 covers the rounding here many times over. */
static double bits_to_gain(uint32_t exponent, unsigned bits)
{
    return exponent * log2(10) + 2 + bits;
}

pc_pi_plan pc_pi_make_plan(uint32_t exponent, unsigned bits)
{
    /* Plain terms cost in proportion to their number, weighted ones to the square of theirs. */
    const double digits_per_ratio = 2500, least_ratio = 16, most_ratio = 1 << 20;
    double gain = bits_to_gain(exponent, bits);
    double ratio = 2 * ceil(fmax(exponent / digits_per_ratio, least_ratio) / 2);
    double weighted = ceil(gain / bits_per_weighted_term(ratio));

    /* The largest denominator, plus the room that reduce_loosely needs, must fit in 32 bits. */
    while ((2 * ratio + 3) * weighted > UINT32_MAX) {
        ratio -= 2;
        weighted = ceil(gain / bits_per_weighted_term(ratio));
    }
    /* The weights' denominator 2^weighted must divide 4 10^exponent. */
    if (weighted > exponent + 2) {
        weighted = exponent + 2;
        ratio = fmin(2 * ceil(exp2(gain / weighted - bits_per_weighted_term(2))), most_ratio);
    }
    double reached = weighted * bits_per_weighted_term(ratio) - bits_to_gain(exponent, 0);
    return (pc_pi_plan){
        .exponent = exponent,
        .terms = (uint32_t)((ratio + 1) * weighted),
        .weighted = (uint32_t)weighted,
        .bits = (unsigned)fmin(reached, bits),
    };
}

static small_prime describe_prime(uint32_t value)
{
    uint32_t inverse = value;
    while (inverse * value != 1)
        inverse *= 2 - inverse * value;
    return (small_prime){value, inverse, UINT32_MAX / value};
}

/* The odd primes whose squares are below limit. */
static pc_status upload_primes(pc_buffer **buffer, uint32_t *count, pc_workload *work,
                               uint32_t limit)
{
    uint32_t root = (uint32_t)sqrt(limit);
    bool *composite = calloc(root + 1, sizeof *composite);
    small_prime *primes = malloc((root / 2 + 1) * sizeof *primes);
    pc_status status = PC_OK;
    *count = 0;
    if (composite && primes) {
        for (uint32_t value = 3; value <= root; value += 2) {
            if (composite[value])
                continue;
            primes[(*count)++] = describe_prime(value);
            for (uint32_t multiple = value * value; multiple <= root; multiple += 2 * value)
                composite[multiple] = true;
        }
        status = pc_workload_buffer(buffer, work, *count * sizeof *primes, primes);
    } else {
        status = pc_fail_host_memory();
    }
    free(composite);
    free(primes);
    return status;
}

/* Runs those of a kernel's blocks that belong to the job's parts. */
static pc_status run_parts(pc_workload *work, const pc_workload_kernel *kernel, double until,
                           uint64_t blocks, const job *parts, pc_args args)
{
    uint64_t last_round = blocks % PI_PARTS;
    uint64_t extra = last_round > parts->first_part ? last_round - parts->first_part : 0;
    uint64_t grid = blocks / PI_PARTS * parts->part_count + least(extra, parts->part_count);
    if (!grid)
        return PC_OK;
    return pc_workload_run(work, kernel, until, PC_LAUNCH(.grid = {grid}, .block = {THREADS}),
                           args);
}

static pc_status run_kernels(pc_workload *work, job parts, pc_buffer *sums, pc_buffer *primes)
{
    /* Each kernel's rough count of multiplications, for the progress. */
    uint32_t plain = parts.terms - parts.weighted;
    double plain_cost = 50.0 * plain;
    double small_cost = 12.0 * parts.prime_count * parts.weighted;
    double cost = plain_cost + small_cost + 0.25 * parts.weighted * parts.weighted;

    pc_status status = run_parts(work, &plain_terms, plain_cost / cost,
                                 divide_up(plain, (uint64_t)THREADS * TERMS_PER_THREAD), &parts,
                                 PC_ARGS(sums, PC_BYTES(parts)));
    if (!status)
        status = run_parts(work, &small_primes, (plain_cost + small_cost) / cost, parts.prime_count,
                           &parts, PC_ARGS(sums, PC_BYTES(parts), primes));
    if (!status)
        status = run_parts(work, &large_primes, 1, divide_up(parts.weighted, THREADS), &parts,
                           PC_ARGS(sums, PC_BYTES(parts), primes));
    return status;
}

pc_status pc_pi_sum_parts(pc_pi_sum *sum, pc_workload *work, const pc_pi_plan *plan, uint32_t first,
                          uint32_t count)
{
    job parts = {plan->exponent, plan->terms, plan->weighted, 0, first, count};
    uint32_t words[PI_WORDS][THREADS];
    pc_buffer *sums = nullptr;
    pc_buffer *primes = nullptr;
    pc_status status = upload_primes(&primes, &parts.prime_count, work, 2 * plan->terms);
    if (!status)
        status = pc_workload_buffer(&sums, work, sizeof words, nullptr);
    if (!status)
        status = run_kernels(work, parts, sums, primes);
    if (!status)
        status = pc_buffer_read(sums, 0, sizeof words, words);
    if (status)
        return status;
    *sum = (pc_pi_sum){};
    for (int word = 0; word < PI_WORDS; word++)
        for (int thread = 0; thread < THREADS; thread++)
            sum->columns[word] += words[word][thread];
    return PC_OK;
}
