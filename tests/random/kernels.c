/*
 * Random kernels, paused at every chance, against their untouched source run on the host.
 * PORTCOMPUTE_RANDOM_FIRST and PORTCOMPUTE_RANDOM_COUNT choose the seeds.
 */
#include "generator.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 25, FEW_TURNS = 4, MANY_TURNS = 600 };

static const char host_prelude[] = {
#embed "host.h" suffix(, 0)
};

static unsigned first_seed, seed_count;

static unsigned from_environment(const char *name, unsigned otherwise)
{
    const char *text = getenv(name);
    return text ? (unsigned)strtoul(text, nullptr, 10) : otherwise;
}

static struct random_kernel generate(unsigned seed)
{
    struct random_kernel kernel = random_kernel(seed);
    test_defer(kernel.source, free);
    return kernel;
}

static void close_pipe(void *pipe)
{
    pclose(pipe);
}

static FILE *run_on_host(const struct random_kernel *kernels, unsigned first, unsigned count,
                         unsigned wide)
{
    const char *source = test_scratch_path("reference.c"),
               *program = test_scratch_path("reference");
    FILE *file = fopen(source, "w");
    ck_assert_ptr_nonnull(file);
    fputs(host_prelude, file);
    for (unsigned i = 0; i < count; i++)
        fputs(kernels[i].source, file);
    fputs("int main(void) {\n", file);
    for (unsigned i = 0; i < count; i++)
        fprintf(file, "run(kernel_%u, %u, %u);\n", first + i, kernels[i].block_threads, wide);
    fputs("}\n", file);
    ck_assert_int_eq(fclose(file), 0);
    /* NOLINTNEXTLINE(*-command-processor,cert-env33-c): the system's compiler is the reference. */
    FILE *results = popen(
        test_format("cc -w -ffp-contract=off -o '%s' '%s' && '%s'", program, source, program), "r");
    ck_assert_ptr_nonnull(results);
    return test_defer(results, close_pipe);
}

static size_t result_bytes(const struct random_kernel *kernel)
{
    return sizeof(unsigned) * (2 * RANDOM_BLOCKS * RANDOM_ROW * kernel->block_threads + 1);
}

static char *run_on_device(pc_kernel *compiled, const struct random_kernel *kernel, unsigned wide,
                           uint64_t *pauses)
{
    size_t bytes = (result_bytes(kernel) - sizeof(unsigned)) / 2;
    pc_buffer *rows = test_buffer(bytes, nullptr), *others = test_buffer(bytes, nullptr);
    pc_buffer *total = test_buffer(sizeof(unsigned), nullptr);
    *pauses +=
        test_run(compiled, PC_LAUNCH(.grid = {RANDOM_BLOCKS}, .block = {kernel->block_threads}),
                 PC_ARGS(rows, others, total, wide))
            .block_pauses;
    char *result = test_alloc(result_bytes(kernel));
    memcpy(result, test_read(rows), bytes);
    memcpy(result + bytes, test_read(others), bytes);
    memcpy(result + 2 * bytes, test_read(total), sizeof(unsigned));
    return result;
}

static pc_kernel *compile(const struct random_kernel *kernel, unsigned seed, bool fuses)
{
    pc_kernel *compiled = test_compile(kernel->source, test_format("kernel_%u", seed),
                                       PC_KERNEL_OPTIONS(.no_fused_multiply_add = !fuses));
    const pc_kernel_info *info = pc_kernel_get_info(compiled);
    ck_assert_msg(info->loops_pause, "seed %u: %s", seed, info->limitation);
    return compiled;
}

static bool agree(const char *these, const char *those, const struct random_kernel *kernel,
                  unsigned seed)
{
    bool same = memcmp(these, those, result_bytes(kernel)) == 0;
    if (!same)
        fprintf(stderr, "Seed %u gives a different result:\n%s\n", seed, kernel->source);
    return same;
}

static void compare_with_host(unsigned first, unsigned count, bool checks_every_turn)
{
    struct random_kernel kernels[BATCH];
    unsigned wide = checks_every_turn ? FEW_TURNS : MANY_TURNS, wrong = 0;
    uint64_t pauses = 0;
    for (unsigned i = 0; i < count; i++)
        kernels[i] = generate(first + i);
    FILE *reference = run_on_host(kernels, first, count, wide);
    for (unsigned i = 0; i < count; i++) {
        char *expected = test_alloc(result_bytes(&kernels[i]));
        ck_assert_msg(fread(expected, result_bytes(&kernels[i]), 1, reference),
                      "no reference for seed %u", first + i);
        *test_knobs() = (struct test_knobs){.check_every_turn = checks_every_turn,
                                            .no_clock = (first + i) % 3 == 0,
                                            .zero_slice = true};
        char *result =
            run_on_device(compile(&kernels[i], first + i, false), &kernels[i], wide, &pauses);
        wrong += !agree(result, expected, &kernels[i], first + i);
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert(pauses > 0 || !checks_every_turn || count == 1);
}

static unsigned batch_start(int batch)
{
    return first_seed + (unsigned)batch * BATCH;
}

static unsigned batch_size(int batch)
{
    unsigned left = seed_count - (unsigned)batch * BATCH;
    return left < BATCH ? left : BATCH;
}

START_TEST(pausing_on_every_turn_changes_nothing)
{
    compare_with_host(batch_start(_i), batch_size(_i), true);
}
END_TEST

START_TEST(pausing_after_every_strip_changes_nothing)
{
    compare_with_host(batch_start(_i), (batch_size(_i) + 3) / 4, false);
}
END_TEST

START_TEST(fused_results_do_not_depend_on_the_slices)
{
    for (unsigned i = 0; i < (batch_size(_i) + 3) / 4; i++) {
        unsigned seed = batch_start(_i) + batch_size(_i) - 1 - i;
        struct random_kernel kernel = generate(seed);
        uint64_t pauses = 0;
        pc_kernel *compiled = compile(&kernel, seed, true);
        test_knobs()->zero_slice = false;
        const char *unbroken = run_on_device(compiled, &kernel, MANY_TURNS, &pauses);
        test_knobs()->zero_slice = true;
        ck_assert(
            agree(run_on_device(compiled, &kernel, MANY_TURNS, &pauses), unbroken, &kernel, seed));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    first_seed = from_environment("PORTCOMPUTE_RANDOM_FIRST", 1);
    seed_count = from_environment("PORTCOMPUTE_RANDOM_COUNT", 12);
    int batches = (int)((seed_count + BATCH - 1) / BATCH);
    tcase_add_loop_test(tests, pausing_on_every_turn_changes_nothing, 0, batches);
    /* A simulator would take days over the longer loops. */
    if (from_environment("PORTCOMPUTE_RANDOM_LONG_LOOPS", 1)) {
        tcase_add_loop_test(tests, pausing_after_every_strip_changes_nothing, 0, batches);
        tcase_add_loop_test(tests, fused_results_do_not_depend_on_the_slices, 0, batches);
    }
}
