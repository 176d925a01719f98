/* Compiling a kernel, and checking a launch and its arguments against it. */
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ONE_THREAD PC_LAUNCH(.grid = {1}, .block = {1})

struct pair {
    int32_t whole;
    float real;
};

static const char echo_source[] = SOURCE(
    struct pair { int whole; float real; };
    __global__ void echo(long long *wholes, float *reals, const int *maybe, signed char tiny,
                         unsigned short small, int ordinary, unsigned long long huge, bool flag,
                         float real, pair both) {
        wholes[0] = tiny; wholes[1] = small; wholes[2] = ordinary; wholes[3] = huge;
        wholes[4] = flag; wholes[5] = both.whole; wholes[6] = maybe ? *maybe : -1;
        reals[0] = real; reals[1] = both.real;
    });

enum { WHOLES, REALS, MAYBE, TINY, SMALL, ORDINARY, HUGE_ONE, FLAG, REAL, BOTH, ECHO_PARAMETERS };

START_TEST(arguments_arrive_converted)
{
    pc_kernel *echo = test_compile(echo_source, "echo", nullptr);
    const pc_kernel_info *info = pc_kernel_get_info(echo);
    ck_assert_str_eq(info->name, "echo");
    ck_assert_uint_eq(info->parameter_count, ECHO_PARAMETERS);
    ck_assert_str_eq(info->parameters[SMALL].name, "small");
    ck_assert(info->grid_is_cut && info->loops_pause && !info->limitation);

    pc_buffer *wholes = test_buffer(7 * sizeof(int64_t), nullptr);
    pc_buffer *reals = test_buffer(2 * sizeof(float), nullptr);
    struct pair both = {-7, 0.25F};
    ASSERT_OK(pc_run(echo, ONE_THREAD,
                     PC_ARGS(wholes, reals, nullptr, -128, 65535.0, (int64_t)INT32_MIN, UINT64_MAX,
                             true, 3, PC_BYTES(both))));
    const int64_t expected[] = {-128, 65535, INT32_MIN, -1, 1, -7, -1};
    ck_assert_mem_eq(test_read(wholes), expected, sizeof expected);
    ck_assert_mem_eq(test_read(reals), ((float[]){3, 0.25F}), 2 * sizeof(float));

    int32_t raw = 12;
    ASSERT_OK(pc_run(echo, ONE_THREAD,
                     PC_ARGS(wholes, reals, test_buffer(sizeof raw, &raw), 127U, (char)0,
                             PC_BYTES(raw), 0x1p63, 0, -INFINITY, PC_BYTES(both))));
    const int64_t then[] = {127, 0, 12, INT64_MIN, 0, -7, 12};
    ck_assert_mem_eq(test_read(wholes), then, sizeof then);
    ck_assert(*(float *)test_read(reals) == -INFINITY);
}
END_TEST

START_TEST(a_wrong_argument_is_named)
{
    pc_kernel *echo = test_compile(echo_source, "echo", nullptr);
    pc_buffer *buffer = test_buffer(64, nullptr), *foreign;
    pc_device *other;
    ASSERT_OK(pc_device_open(&other, nullptr));
    ASSERT_OK(pc_buffer_create(&foreign, other, 64, nullptr));
    pc_device_close(other);

    struct pair both = {};
    const pc_args good = PC_ARGS(buffer, buffer, NULL, 0, 0, 0, 0, 0, 0, PC_BYTES(both));
    const struct {
        int at;
        pc_arg arg;
        const char *cause;
    } mistakes[] = {
        {WHOLES, PC_ARG(0), "needs a buffer, not the number 0"},
        {REALS, PC_ARG(foreign), "another device"},
        {MAYBE, PC_BYTES(both), "needs a buffer"},
        {TINY, PC_ARG(128), "128 is out of its range, -128 to 127"},
        {TINY, PC_ARG(-129), "-129 is out of its range"},
        {SMALL, PC_ARG(-1), "-1 is out of its range, 0 to 65535"},
        {ORDINARY, PC_ARG(buffer), "needs a number, not a buffer"},
        {ORDINARY, PC_ARG(2.5), "2.5 is not a whole number"},
        {ORDINARY, PC_ARG(NAN), "not a whole number"},
        {ORDINARY, PC_ARG(UINT64_MAX), "18446744073709551615 is out of its range"},
        {HUGE_ONE, PC_ARG(0x1p64), "out of its range"},
        {HUGE_ONE, PC_ARG(INFINITY), "out of its range"},
        {FLAG, PC_ARG(2), "0 to 1"},
        {REAL, PC_ARG(1e39), "1e+39 is out of its range"},
        {BOTH, PC_ARG(1), "PC_BYTES"},
        {BOTH, PC_BYTES(both.whole), "it has 8 bytes, but 4 were given"},
        {BOTH, pc_arg_bytes(nullptr, 8), "NULL"},
    };
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        pc_arg items[ECHO_PARAMETERS];
        memcpy(items, good.items, sizeof items);
        items[mistakes[i].at] = mistakes[i].arg;
        ASSERT_FAILS(pc_run(echo, ONE_THREAD, (pc_args){items, ECHO_PARAMETERS}), PC_ERROR_ARGUMENT,
                     "kernel echo", pc_kernel_get_info(echo)->parameters[mistakes[i].at].name,
                     mistakes[i].cause);
    }
    pc_buffer_destroy(foreign);
    ASSERT_FAILS(pc_run(echo, ONE_THREAD, PC_ARGS(buffer)), PC_ERROR_ARGUMENT,
                 "takes 10 arguments (wholes, reals,", "given 1");
    ASSERT_FAILS(pc_run(nullptr, ONE_THREAD, good), PC_ERROR_ARGUMENT, "the kernel is NULL");
    ASSERT_FAILS(pc_run(echo, nullptr, good), PC_ERROR_ARGUMENT, "the launch is NULL");
    ASSERT_OK(pc_run(echo, ONE_THREAD, good));
}
END_TEST

START_TEST(a_long_list_of_arguments_arrives)
{
    enum { NUMBERS = 100 };
    pc_buffer *sum = test_buffer(sizeof(int), nullptr);
    pc_arg items[1 + NUMBERS] = {PC_ARG(sum)};
    const char *parameters = "int *sum", *terms = "0";
    for (int i = 1; i <= NUMBERS; i++) {
        parameters = test_format("%s, int n%d", parameters, i);
        terms = test_format("%s + %d * n%d", terms, i, i);
        items[i] = PC_ARG(i);
    }
    const char *source = test_format("__global__ void add(%s) { *sum = %s; }", parameters, terms);
    ASSERT_OK(
        pc_run(test_compile(source, "add", nullptr), ONE_THREAD, (pc_args){items, 1 + NUMBERS}));
    ck_assert_int_eq(*(int *)test_read(sum), NUMBERS * (NUMBERS + 1) * (2 * NUMBERS + 1) / 6);
}
END_TEST

START_TEST(a_wrong_launch_is_named)
{
    pc_kernel *kernel = test_compile(SOURCE(__global__ void __launch_bounds__(64) mark(int *out) { out[blockIdx.x] = 1;
                                     }), "mark", nullptr);
    const pc_device_info *device = pc_device_get_info(test_device());
    const uint64_t widest = device->max_block[0], big = UINT32_MAX;
    const struct {
        const pc_launch *launch;
        const char *cause;
    } mistakes[] = {
        {PC_LAUNCH(.block = {1}), "grid's size in x is zero"},
        {PC_LAUNCH(.grid = {1}), "block's size in x is zero"},
        {PC_LAUNCH(.grid = {1, 0, 2}, .block = {1}), "grid's size in y is zero"},
        {PC_LAUNCH(.grid = {(uint64_t)-3}, .block = {1}), "negative"},
        {PC_LAUNCH(.grid = {big, big, big}, .block = {1}), "overflows"},
        {PC_LAUNCH(.grid = {big + 1}, .block = {1}), "32 bits of blockIdx"},
        {PC_LAUNCH(.grid = {1}, .block = {widest + 1}), "in x is too large"},
        {PC_LAUNCH(.grid = {1}, .block = {big + 2}), "in x is too large"},
        {PC_LAUNCH(.grid = {1}, .block = {widest, 2}), "the device allows"},
        {PC_LAUNCH(.grid = {1}, .block = {64, 32}), "allows 1024"},
        {PC_LAUNCH(.grid = {1}, .block = {65}), "__launch_bounds__ allows 64"},
        {PC_LAUNCH(.grid = {1}, .block = {1}, .shared_bytes = device->max_shared_bytes + 1),
         "shared memory"},
        {PC_LAUNCH(.grid = {4}, .block = {1}, .first_block = 4), "pass the end"},
        {PC_LAUNCH(.grid = {4}, .block = {1}, .first_block = 1, .block_count = 4), "pass the end"},
        {PC_LAUNCH(.grid = {1}, .block = {1}, .job = PC_JOB_OPTIONS(.slice_ms = -1)), "slice_ms"},
        {PC_LAUNCH(.grid = {1}, .block = {1}, .job = PC_JOB_OPTIONS(.timeout_seconds = NAN)),
         "timeout_seconds"},
        {PC_LAUNCH(.grid = {1}, .block = {1}, .job = PC_JOB_OPTIONS(.gpu_share = 50)), "gpu_share"},
        {&(pc_launch){.grid = {1}, .block = {1}}, "PC_LAUNCH"},
    };
    pc_buffer *out = test_buffer(sizeof(int), nullptr);
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        pc_job *job;
        ASSERT_FAILS(pc_job_start(&job, kernel, mistakes[i].launch, PC_ARGS(out)),
                     PC_ERROR_ARGUMENT, "kernel mark", mistakes[i].cause);
        ck_assert_ptr_null(job);
    }
    ck_assert_int_eq(*(int *)test_read(out), 0);
    ASSERT_OK(pc_run(kernel, ONE_THREAD, PC_ARGS(out)));
    ck_assert_int_eq(*(int *)test_read(out), 1);
}
END_TEST

START_TEST(a_wrong_source_is_named)
{
    pc_kernel *kernel;
    ASSERT_FAILS(pc_kernel_compile(&kernel, test_device(), "\n__global__ void k() { int = ; }", "k",
                                   PC_KERNEL_OPTIONS(.file_name = "typo.cu")),
                 PC_ERROR_COMPILE, "typo.cu:2");
    ck_assert_ptr_null(kernel);
    ck_assert(pc_kernel_compile(&kernel, test_device(), echo_source, "absent", nullptr));
    ck_assert(strstr(pc_last_error(), "absent"));
    ASSERT_FAILS(pc_kernel_compile(&kernel, test_device(), nullptr, "k", nullptr),
                 PC_ERROR_ARGUMENT, "source is NULL");
    ASSERT_FAILS(pc_kernel_compile(&kernel, test_device(), "scale.cu", "k", nullptr),
                 PC_ERROR_ARGUMENT, "\"scale.cu\", but must be the kernel's text");
    ASSERT_FAILS(pc_kernel_compile(&kernel, test_device(), "", nullptr, nullptr), PC_ERROR_ARGUMENT,
                 "name is NULL");
}
END_TEST

START_TEST(null_is_refused_wherever_it_is_given)
{
    pc_kernel *echo = test_compile(echo_source, "echo", nullptr);
    pc_buffer *buffer = test_buffer(1, nullptr);
    pc_checkpoint *checkpoint;
    const pc_status outcomes[] = {
        pc_device_attachment(nullptr, test_device(), nullptr, nullptr, nullptr),
        pc_buffer_create(nullptr, test_device(), 1, nullptr),
        pc_buffer_wrap(nullptr, test_device(), &buffer, 1),
        pc_buffer_wrap(&(pc_buffer *){}, test_device(), nullptr, 1),
        pc_buffer_write(buffer, 0, 1, nullptr),
        pc_kernel_compile(nullptr, test_device(), echo_source, "echo", nullptr),
        pc_kernel_compile(&(pc_kernel *){}, nullptr, echo_source, "echo", nullptr),
        pc_kernel_get_variable(nullptr, echo, "x"),
        pc_kernel_get_variable(&(pc_buffer *){}, echo, nullptr),
        pc_kernel_set_variable(nullptr, "x", buffer),
        pc_emit(nullptr, echo_source, "echo", "cuda", nullptr),
        pc_emit(&(char *){}, echo_source, "echo", nullptr, nullptr),
        pc_checkpoint_open(nullptr, "file", 0),
        pc_checkpoint_open(&checkpoint, nullptr, 0),
        pc_run(echo, ONE_THREAD, (pc_args){nullptr, ECHO_PARAMETERS}),
        pc_job_start(nullptr, echo, ONE_THREAD, PC_NO_ARGS),
        pc_job_wait(nullptr),
    };
    for (size_t i = 0; i < COUNT(outcomes); i++)
        ck_assert_msg(outcomes[i] == PC_ERROR_ARGUMENT, "call %zu gave \"%s\"", i,
                      pc_status_name(outcomes[i]));
    pc_job_cancel(nullptr);
    pc_job_destroy(nullptr);
    ck_assert(pc_job_poll(nullptr, nullptr) && !pc_checkpoint_remove(nullptr));
}
END_TEST

static const char mirror_source[] = SOURCE(
    kernel __attribute__((reqd_work_group_size(4, 1, 1)))
    void mirror(local int *first, global int *out, local int *second) {
        size_t i = get_local_id(0);
        first[i] = i; second[i] = 10 * i;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = first[3 - i] + second[i];
    });

START_TEST(local_parameters_take_sizes)
{
    SKIP_UNLESS(test_on_opencl(), "OpenCL C needs the OpenCL backend");
    pc_kernel *mirror = test_compile(mirror_source, "mirror", AS_OPENCL_C);
    const int expected[] = {3, 12, 21, 30};
    pc_buffer *given = test_buffer(sizeof expected, nullptr), *shared = test_buffer(16, nullptr);
    const pc_launch *launch = PC_LAUNCH(.grid = {1}, .block = {4});
    ASSERT_OK(pc_run(mirror, launch, PC_ARGS(16, given, 32)));
    ASSERT_OK(
        pc_run(mirror, PC_LAUNCH(.grid = {1}, .block = {4}, .shared_bytes = 16), PC_ARGS(shared)));
    ck_assert_mem_eq(test_read(given), expected, sizeof expected);
    test_assert_same_bytes(given, shared);

    uint64_t most = pc_device_get_info(test_device())->max_shared_bytes;
    ASSERT_FAILS(pc_run(mirror, launch, PC_ARGS(most, given, 16)), PC_ERROR_ARGUMENT, "too many");
    ASSERT_FAILS(pc_run(mirror, launch, PC_ARGS(given)), PC_ERROR_ARGUMENT, "shared_bytes");
    ASSERT_FAILS(pc_run(mirror, launch, PC_ARGS(given, given, 16)), PC_ERROR_ARGUMENT, "first");
    ASSERT_FAILS(pc_run(mirror, ONE_THREAD, PC_ARGS(16, given, 16)), PC_ERROR_ARGUMENT,
                 "4 x 1 x 1");
}
END_TEST

START_TEST(emit_needs_no_device_and_refuses_opencl_c_for_cuda)
{
    char *text;
    ASSERT_OK(pc_emit(&text, echo_source, "echo", "opencl", nullptr));
    ck_assert(strstr(test_defer(text, pc_free), "get_group_id"));
    ASSERT_OK(pc_emit(&text, echo_source, "echo", "cuda", nullptr));
    ck_assert(strstr(test_defer(text, pc_free), "__global__"));
    ASSERT_FAILS(
        pc_emit(&text, mirror_source, "mirror", "cuda", PC_KERNEL_OPTIONS(.file_name = "a.cl")),
        PC_ERROR_UNSUPPORTED, "OpenCL C", "PORTCOMPUTE_BACKEND=opencl");
    ASSERT_FAILS(pc_emit(&text, echo_source, "echo", "ptx", nullptr), PC_ERROR_ARGUMENT, "\"ptx\"");
}
END_TEST

START_TEST(variables_are_buffers_that_kernels_can_share)
{
    static const char source[] =
        SOURCE(
        __constant__ int steps[2] = {1, 10};
        __device__ int total;
        __global__ void advance(int which) { total += steps[which]; }
        __global__ void twice() { total *= 2; });
    pc_kernel *advance = test_compile(source, "advance", nullptr);
    pc_kernel *twice = test_compile(source, "twice", nullptr);
    pc_buffer *steps = test_variable(advance, "steps"), *total = test_variable(advance, "total");
    pc_buffer *replaced = test_variable(twice, "total");
    ASSERT_OK(pc_kernel_set_variable(twice, "total", total));

    ASSERT_OK(pc_run(advance, ONE_THREAD, PC_ARGS(1)));
    ASSERT_OK(pc_buffer_write(steps, 0, sizeof(int), &(int){3}));
    ASSERT_OK(pc_run(advance, ONE_THREAD, PC_ARGS(0)));
    ASSERT_OK(pc_run(twice, ONE_THREAD, PC_NO_ARGS));
    ck_assert_int_eq(*(int *)test_read(total), 26);
    ck_assert_int_eq(*(int *)test_read(replaced), 0);

    ASSERT_FAILS(pc_kernel_set_variable(advance, "steps", total), PC_ERROR_ARGUMENT, "8 bytes");
    ASSERT_FAILS(pc_kernel_get_variable(&steps, advance, "stops"), PC_ERROR_ARGUMENT, "stops");
}
END_TEST

START_TEST(tiny_blocks_run_the_source_as_it_was_when_compiled)
{
    const char *header = test_scratch_path("value.h"), *text = "#define VALUE 7\n";
    test_write_file(header, text, strlen(text));
    char define[] = "MORE=30";
    pc_kernel *kernel =
        test_compile("#include \"value.h\"\n"
                     "__global__ void fill(char *out) { out[blockIdx.x] = VALUE + MORE; }",
                     "fill",
                     PC_KERNEL_OPTIONS(.file_name = test_scratch_path("fill.cu"),
                                       .defines = (const char *[]){define, nullptr}));
    ck_assert_int_eq(remove(header), 0);
    define[5] = '9';

    enum { BLOCKS = 1 << 21 };
    pc_buffer *out = test_buffer(BLOCKS, nullptr);
    ASSERT_OK(pc_run(kernel, PC_LAUNCH(.grid = {BLOCKS}, .block = {1}), PC_ARGS(out)));
    test_assert_same_bytes(out, test_buffer(BLOCKS, memset(test_alloc(BLOCKS), 37, BLOCKS)));
}
END_TEST

START_TEST(a_whole_launch_is_one_launch)
{
    pc_kernel *kernel =
        test_compile(SOURCE(__global__ void count(int *out) { atomicAdd(out, 1 + blockIdx.y); }),
                            "count", PC_KERNEL_OPTIONS(.whole_launch = true));
    ck_assert(!pc_kernel_get_info(kernel)->grid_is_cut);
    pc_buffer *out = test_buffer(sizeof(int), nullptr);
    test_knobs()->zero_slice = true;
    pc_progress report = test_run(kernel, PC_LAUNCH(.grid = {5000, 2}, .block = {2}), PC_ARGS(out));
    ck_assert_uint_eq(report.launches, 1);
    ck_assert_uint_eq(report.blocks_done, 10000);
    ck_assert_int_eq(*(int *)test_read(out), 30000);
    ASSERT_FAILS(
        pc_run(kernel, PC_LAUNCH(.grid = {2}, .block = {1}, .first_block = 1), PC_ARGS(out)),
        PC_ERROR_UNSUPPORTED, "part of its grid");
    ASSERT_FAILS(pc_run(kernel, PC_LAUNCH(.grid = {1, 1U << 31}, .block = {1}), PC_ARGS(out)),
                 PC_ERROR_ARGUMENT, "in y is too large for one whole launch");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, arguments_arrive_converted);
    tcase_add_test(tests, a_wrong_argument_is_named);
    tcase_add_test(tests, a_long_list_of_arguments_arrives);
    tcase_add_test(tests, a_wrong_launch_is_named);
    tcase_add_test(tests, a_wrong_source_is_named);
    tcase_add_test(tests, null_is_refused_wherever_it_is_given);
    tcase_add_test(tests, local_parameters_take_sizes);
    tcase_add_test(tests, emit_needs_no_device_and_refuses_opencl_c_for_cuda);
    tcase_add_test(tests, variables_are_buffers_that_kernels_can_share);
    tcase_add_test(tests, tiny_blocks_run_the_source_as_it_was_when_compiled);
    tcase_add_test(tests, a_whole_launch_is_one_launch);
}
