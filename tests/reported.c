/* Kernels whose authors reported a watchdog timeout, cut out of their questions as printed. */
#include "support/support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the text start to the brace that ends the first kernel after it. */
static const char *extract(const char *file, const char *start)
{
    const char *first =
        strstr(test_read_file(test_data_path(test_format("seeds/%s", file))), start);
    ck_assert_ptr_nonnull(first);
    const char *end = strchr(strstr(first, "__global__"), '{');
    for (int depth = 1; depth;) {
        end = strpbrk(end + 1, "{}");
        depth += *end == '{' ? 1 : -1;
    }
    return test_format("%.*s\n", (int)(end + 1 - first), first);
}

static const char *mend(const char *text, const char *fault, const char *cure)
{
    const char *at = strstr(text, fault);
    ck_assert_msg(at, "\"%s\" is not in the kernel", fault);
    return test_format("%.*s%s%s", (int)(at - text), text, cure, at + strlen(fault));
}

static void print_report(const char *name, pc_progress report)
{
    printf("%s: %.3f s, %" PRIu64 " launches, the longest %.2f ms\n", name, report.seconds,
           report.launches, report.longest_launch_ms);
}

static float next_fraction(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 8) / (1 << 24);
}

/* The last argument is filled in here. Returns what the plain launch wrote to it. */
static void *compare_with_plain(const char *source, const char *name, pc_launch launch,
                                pc_args args, uint64_t output_bytes)
{
    const pc_kernel_options *options = PC_KERNEL_OPTIONS(.no_fused_multiply_add = true);
    pc_arg *items =
        memcpy(test_alloc(args.count * sizeof *items), args.items, args.count * sizeof *items);
    args.items = items;
    pc_buffer *expected = test_buffer(output_bytes, nullptr);
    items[args.count - 1] = PC_ARG(expected);
    test_run(test_compile_plain(source, name, options), &launch, args);

    pc_kernel *kernel = test_compile(source, name, options);
    const double slices_ms[] = {10, 0.05};
    for (size_t i = 0; i < COUNT(slices_ms); i++) {
        pc_buffer *output = test_buffer(output_bytes, nullptr);
        items[args.count - 1] = PC_ARG(output);
        launch.job = PC_JOB_OPTIONS(.slice_ms = slices_ms[i]);
        pc_progress report = test_run(kernel, &launch, args);
        print_report(name, report);
        ck_assert(report.launches > 1 || i == 0);
        test_assert_same_bytes(output, expected);
    }
    return test_read(expected);
}

static const char dot_helper[] =
    "#ifdef __OPENCL_VERSION__\n"
    "#undef dot\n"
    "#define dot own_dot\n"
    "#endif\n"
    "__device__ float dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }\n";

START_TEST(segment_crossings_match_one_plain_launch)
{
    SKIP_WITHOUT_DATA();
    const char *kernel = extract("000_82bbd06d815d54a5.txt", "__global__");
    const size_t segments = test_on_gpu() ? 22463 : 3000;
    float *points = test_alloc((segments + 1) * 2 * sizeof *points);
    int *polylines = test_alloc(segments * sizeof *polylines);
    for (size_t i = 0; i < 2 * (segments + 1); i++)
        points[i] = i / 2 % 50 ? points[i - 2] + next_fraction() - 0.5F : 40 * next_fraction();
    for (size_t i = 0; i < segments; i++)
        polylines[i] = i % 50 == 49 ? -1 : (int)(i / 50);

    const int *marks = compare_with_plain(
        test_format("%s%s", dot_helper, kernel), "DoCheck",
        *PC_LAUNCH(.grid = {(segments + 31) / 32}, .block = {32}),
        PC_ARGS(test_buffer((segments + 1) * 2 * sizeof *points, points),
                test_buffer(segments * sizeof *polylines, polylines), segments, nullptr),
        segments * sizeof(int));
    size_t marked = 0;
    for (size_t i = 0; i < segments; i++)
        marked += marks[i] != 0;
    ck_assert(marked > 10 && marked < segments - 10);
}
END_TEST

static const char complex_header[] = "#ifdef __OPENCL_VERSION__\n"
                                     "#define cuComplex float2\n"
                                     "#define make_cuComplex(re, im) ((float2)(re, im))\n"
                                     "#define cuCaddf(a, b) ((a) + (b))\n"
                                     "#else\n"
                                     "#include <cuComplex.h>\n"
                                     "#endif\n";

static pc_buffer *random_impedances(size_t count)
{
    float *values = test_alloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = 0.01F + next_fraction();
    return test_buffer(count * sizeof *values, values);
}

/* The first branch ends at bus 0, so that the matrix's first entry is set. */
static pc_buffer *random_buses(size_t count, size_t buses)
{
    int *values = test_alloc(count * sizeof *values);
    for (size_t i = 1; i < count; i++)
        values[i] = (int)(next_fraction() * (float)(buses - 1));
    return test_buffer(count * sizeof *values, values);
}

START_TEST(an_admittance_matrix_matches_one_plain_launch)
{
    SKIP_WITHOUT_DATA();
    const char *kernel = extract("001_ea993a8319f1bf89.txt", "__global__");
    const size_t buses = test_on_gpu() ? 2383 : 300, branches = buses * 6 / 5;
    const float *matrix = compare_with_plain(
        test_format("%s%s", complex_header, kernel), "createYBus",
        *PC_LAUNCH(.grid = {(buses + 15) / 16, (buses + 15) / 16}, .block = {16, 16}),
        PC_ARGS(random_impedances(branches), random_impedances(branches),
                random_impedances(branches), buses, branches, random_buses(branches, buses),
                random_buses(branches, buses), nullptr),
        buses * buses * 2 * sizeof(float));
    ck_assert(matrix[0] != 0);
}
END_TEST

static bool give_up_in_the_end(const pc_progress *progress, void *)
{
    return progress->launches < 200;
}

START_TEST(a_short_counter_is_told_from_a_slow_kernel)
{
    SKIP_WITHOUT_DATA();
    SKIP_UNLESS(pc_device_get_info(test_device())->has_doubles, "the device has no doubles");
    pc_kernel *add = test_compile(extract("002_e46087c264b07553.txt", "__global__"),
                                  "cu_matrix_add", PC_KERNEL_OPTIONS(.file_name = "add.cu"));
    ck_assert(pc_kernel_get_info(add)->loops_pause);
    enum { ELEMENTS = 256 * 256 };
    double *values = test_alloc(ELEMENTS * sizeof *values);
    for (int i = 0; i < ELEMENTS; i++)
        values[i] = i;
    pc_buffer *input = test_buffer(ELEMENTS * sizeof *values, values);
    pc_buffer *output = test_buffer(ELEMENTS * sizeof *values, nullptr);
    pc_progress report = PC_PROGRESS_INIT;
    const pc_job_options *job =
        PC_JOB_OPTIONS(.on_progress = give_up_in_the_end, .report = &report);
    const pc_launch *launch = PC_LAUNCH(.grid = {16, 16}, .block = {16, 16}, .job = job);
    ASSERT_FAILS(pc_run(add, launch, PC_ARGS(input, input, output, ELEMENTS)),
                 PC_ERROR_ENDLESS_LOOP, "add.cu:3", "`tid`", "unsigned short", "`element_count`",
                 "65536", "wider type");
    puts(pc_last_error());
    print_report("cu_matrix_add", report);

    ASSERT_OK(pc_run(add, launch, PC_ARGS(input, input, output, 255 * 255)));
    const double *sums = test_read(output);
    for (int i = 0; i < 255 * 255; i++)
        if (sums[i] != 2 * i)
            ck_abort_msg("element %d is %g", i, sums[i]);
}
END_TEST

static size_t list_primes(int *primes, int most)
{
    bool *is_composite = test_alloc((size_t)most + 1);
    size_t count = 0;
    for (int number = 2; number <= most; number++) {
        if (is_composite[number])
            continue;
        primes[count++] = number;
        for (int multiple = 2 * number; multiple <= most; multiple += number)
            is_composite[multiple] = true;
    }
    return count;
}

/* The kernel gives a fraction for each prime, whose sum starts with the digits. */
static int digits_of_pi(pc_kernel *kernel, int position)
{
    int terms = (int)((position + 20) * log(10) / log(13.5));
    int *primes = test_alloc(3 * (size_t)terms * sizeof *primes);
    size_t count = list_primes(primes, 3 * terms), bytes = count * sizeof *primes;
    pc_buffer *tops = test_buffer(bytes, nullptr), *bottoms = test_buffer(bytes, nullptr);
    uint64_t block = test_on_gpu() ? 512 : 64;
    pc_progress report =
        test_run(kernel, PC_LAUNCH(.grid = {count / block + 1}, .block = {block}),
                 PC_ARGS(tops, bottoms, test_buffer(bytes, primes), terms, position, count));
    print_report(test_format("digi_calc at %d", position), report);
    ck_assert_uint_gt(report.block_pauses, 0);

    const int *top = test_read(tops), *bottom = test_read(bottoms);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        if (bottom[i])
            sum = fmod(sum + (double)top[i] / bottom[i], 1);
    return (int)(sum * 1e9);
}

START_TEST(one_long_wave_gives_the_digits_of_pi)
{
    SKIP_WITHOUT_DATA();
    SKIP_UNLESS(pc_device_get_info(test_device())->has_doubles, "the device has no doubles");
    const char *source = extract("003_82309ff85b8babec.txt", "#include <stdlib.h>");
    source = mend(source, "s-=av[tid]", "s[tid]-=av[tid]");
    source = mend(source, "tid > nthreads", "tid >= nthreads");
    source = mend(source, "(double) b, m)", "(double) b, (double) m)");
    pc_kernel *kernel = test_compile(source, "digi_calc", nullptr);
    /* The expected digits are from MPFR's expansion. */
    if (test_on_gpu())
        ck_assert_int_eq(digits_of_pi(kernel, 300000), 575125205);
    else
        ck_assert_int_eq(digits_of_pi(kernel, 1000), 938095257);
}
END_TEST

START_TEST(a_huge_grid_of_empty_blocks_finishes)
{
    SKIP_WITHOUT_DATA();
    pc_kernel *kernel =
        test_compile(extract("004_4ef3b96faa97fe96.txt", "__global__"), "KernelTest", nullptr);
    uint64_t rows = test_on_gpu() ? 16384 : 256;
    pc_progress report =
        test_run(kernel, PC_LAUNCH(.grid = {65535, rows}, .block = {1}), PC_NO_ARGS);
    print_report("KernelTest", report);
    ck_assert_uint_eq(report.blocks_done, 65535 * rows);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, segment_crossings_match_one_plain_launch);
    tcase_add_test(tests, an_admittance_matrix_matches_one_plain_launch);
    tcase_add_test(tests, a_short_counter_is_told_from_a_slow_kernel);
    tcase_add_test(tests, one_long_wave_gives_the_digits_of_pi);
    tcase_add_test(tests, a_huge_grid_of_empty_blocks_finishes);
}
