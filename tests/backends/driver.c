/* What a backend promises of the real driver beneath it. */
#include "tests/support/support.h"

#include "backends/opencl/opencl_backend.h"
#include "buffer.h"

#ifdef CUDA_TOOLKIT_ROOT
#include "backends/cuda/cuda_backend.h"
#endif

#include <math.h>
#include <string.h>

START_TEST(copies_of_every_size_keep_to_their_range)
{
    static const size_t sizes[] = {1, 4097, 70001, 300001, 1 << 20, (3 << 20) + 1, (65 << 20) - 3};
    enum { MARGIN = 5, BYTES = (65 << 20) + 2 * MARGIN };
    struct transfer_context *context = (struct transfer_context *)test_device()->context;
    if (_i && !context->staging)
        pc_transfer_stage(context);
    unsigned char *sent = test_alloc(BYTES), *received = (unsigned char *)test_alloc(BYTES + 1) + 1,
                  margin[MARGIN] = {};
    for (uint32_t i = 0; i < BYTES; i++)
        sent[i] = (unsigned char)(i * 2654435761u >> 24 | 1);
    pc_buffer *buffer = test_buffer(BYTES, nullptr);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        size_t bytes = sizes[i];
        ASSERT_OK(pc_buffer_write(buffer, MARGIN, bytes, sent + i));
        ASSERT_OK(pc_buffer_read(buffer, 0, bytes + 2 * MARGIN, received));
        ck_assert_mem_eq(received, margin, MARGIN);
        ck_assert_msg(memcmp(received + MARGIN, sent + i, bytes) == 0, "%zu bytes", bytes);
        ck_assert_mem_eq(received + MARGIN + bytes, margin, MARGIN);
    }
}
END_TEST

START_TEST(zeroing_keeps_to_its_range)
{
    enum { BYTES = 100 };
    unsigned char ones[BYTES];
    pc_buffer *buffer = test_buffer(BYTES, nullptr);
    memset(ones, 1, BYTES);
    for (size_t start = 0; start < 20; start += 3) {
        for (size_t end = start + 1; end < BYTES; end += 15) {
            ASSERT_OK(pc_buffer_write(buffer, 0, BYTES, ones));
            ASSERT_OK(pc_buffer_zero(buffer, start, end - start));
            const unsigned char *got = test_read(buffer);
            for (size_t i = 0; i < BYTES; i++)
                if (got[i] != (i < start || i >= end))
                    ck_abort_msg("byte %zu, after zeroing %zu to %zu", i, start, end);
        }
    }
}
END_TEST

START_TEST(zeroing_reaches_far_into_a_buffer)
{
    const uint64_t far = (UINT64_C(1) << 31) + 12345;
    pc_device *device = test_device();
    SKIP_UNLESS(device->info->max_buffer_bytes > 2 * far, "the device is too small");
    /* Not through pc_buffer_create, which would touch all of it. */
    const struct backend *backend = device->backend;
    device_memory memory;
    char text[] = "abcd";
    ASSERT_OK(backend->allocate(device->context, &memory, far + sizeof text));
    ASSERT_OK(backend->write(device->context, memory, far, sizeof text, text));
    ASSERT_OK(backend->zero(device->context, memory, far + 1, 2));
    ASSERT_OK(backend->read(device->context, memory, far, sizeof text, text));
    backend->free(device->context, memory);
    ck_assert_mem_eq(text, "a\0\0d", sizeof text);
}
END_TEST

START_TEST(arithmetic_rounds_as_on_the_host)
{
    static const char source[] = SOURCE(__global__ void work(float *x) {
        float *own = x + 3 * threadIdx.x, a = own[0];
        own[0] = a * a - 1;
        own[1] = 3 / a;
        own[2] = sqrtf(a);
    });
    float x[32][3] = {{0}}, expected[32][3];
    for (int i = 0; i < 32; i++) {
        float a = x[i][0] = 1 + (float)(i * i * i + 1) / 4099;
        memcpy(expected[i], (float[]){a * a - 1, 3 / a, sqrtf(a)}, sizeof expected[i]);
    }
    pc_buffer *buffer = test_buffer(sizeof x, x);
    test_run(test_compile(source, "work", PC_KERNEL_OPTIONS(.no_fused_multiply_add = true)),
             PC_LAUNCH(.grid = {1}, .block = {32}), PC_ARGS(buffer));
    ck_assert_mem_eq(test_read(buffer), expected, sizeof expected);
}
END_TEST

START_TEST(denormals_are_flushed_only_when_asked)
{
    SKIP_UNLESS(test_device()->context->device->target.nvidia_arch ||
                    strstr(test_device()->info->driver, "Portable"),
                "OpenCL leaves denormals to the driver");
    pc_buffer *buffer = test_buffer(2 * sizeof(float), (float[]){0x1p-126F, 0.25F});
    test_run(test_compile("__global__ void work(float *x) { x[0] *= x[1]; }", "work",
                          PC_KERNEL_OPTIONS(.flush_denormals = _i)),
             PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(buffer));
    ck_assert(*(float *)test_read(buffer) == (_i ? 0 : 0x1p-128F));
}
END_TEST

START_TEST(block_too_large_for_the_registers_still_launches)
{
    SKIP_UNLESS(test_device()->context->device->target.nvidia_arch, "the device is not NVIDIA's");
    static const char source[] =
        "__global__ void work(unsigned *out, int turns) {\n"
        "  unsigned r[100], sum = 0;\n"
        "  #pragma unroll\n"
        "  for (int i = 0; i < 100; i++) r[i] = i + threadIdx.x % 2;\n"
        "  for (int turn = 0; turn < turns; turn++) {\n"
        "    #pragma unroll\n"
        "    for (int i = 0; i < 100; i++) r[i] += r[i] * r[(i + 7) % 100];\n"
        "  }\n"
        "  #pragma unroll\n"
        "  for (int i = 0; i < 100; i++) sum += r[i];\n"
        "  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;\n"
        "}\n";
    pc_kernel *kernel = test_compile(source, "work", nullptr);
    pc_buffer *narrow = test_buffer(4096, nullptr), *wide = test_buffer(4096, nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {8}, .block = {128}), PC_ARGS(narrow, 3));
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1024}), PC_ARGS(wide, 3));
    test_assert_same_bytes(narrow, wide);
}
END_TEST

/* The test device stands for the program: it leaves a fill on its stream or queue. */
static pc_device *adopt_while_filling(const pc_buffer *buffer, unsigned char value)
{
    pc_device *adopted;
    struct backend_context *base = buffer->device->context;
    device_memory memory = buffer->allocation.memory;
#ifdef CUDA_TOOLKIT_ROOT
    if (!test_on_opencl()) {
        CUstream stream = ((struct cuda_context *)base)->stream;
        ASSERT_OK(pc_device_adopt_cuda(&adopted, stream, nullptr));
        cuda_enter(base);
        CUresult result = pc_cuda.cuMemsetD8Async(memory.address, value, buffer->bytes, stream);
        ASSERT_OK(cuda_leave(base, result, "fill"));
        return adopted;
    }
#endif
    cl_command_queue queue = ((struct opencl_context *)base)->queue;
    ASSERT_OK(pc_device_adopt_opencl(&adopted, queue, nullptr));
    cl_int code = pc_opencl.clEnqueueFillBuffer(queue, memory.object, &value, 1, 0, buffer->bytes,
                                                0, nullptr, nullptr);
    ASSERT_OK(pc_opencl_check(code, "fill"));
    return adopted;
}

START_TEST(adopted_device_works_on_the_memory_of_the_program)
{
    enum { BYTES = 1 << 20 };
    pc_buffer *own = test_buffer(BYTES, nullptr), *wrapped;
    pc_device *adopted = adopt_while_filling(own, 7);
    pc_kernel *kernel;
    ASSERT_OK(pc_kernel_compile(&kernel, adopted,
                                "__global__ void work(char *x, int at) { x[at] *= 6; }", "work",
                                nullptr));
    void *memory = own->allocation.memory.object;
    ASSERT_FAILS(pc_buffer_wrap(&wrapped, adopted, memory, UINT64_MAX), PC_ERROR_ARGUMENT,
                 "has only");
    ASSERT_OK(pc_buffer_wrap(&wrapped, adopted, memory, BYTES));
    ASSERT_OK(pc_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(wrapped, BYTES - 1)));
    pc_buffer_destroy(wrapped);
    pc_kernel_destroy(kernel);
    pc_device_close(adopted);
    ck_assert_mem_eq((char *)test_read(own) + BYTES - 2, ((char[]){7, 42}), 2);
}
END_TEST

/* Hands the driver a kernel with no front end between. */
static pc_status build(bool *was_cached, const char *statement, struct build_options options)
{
    pc_device *device = test_device();
    const char *head =
        test_on_opencl() ? "kernel void k(global" : "extern \"C\" __global__ void k(";
    struct program program = {.text = test_format("%s int *x) { %s }", head, statement),
                              .entry = "k"};
    struct backend_kernel *kernel;
    pc_status status = device->backend->build(device->context, &kernel, &program, options);
    if (status)
        return status;
    *was_cached = kernel->was_cached;
    device->backend->destroy(device->context, kernel);
    return PC_OK;
}

START_TEST(compile_error_comes_with_the_log)
{
    ASSERT_FAILS(build(&(bool){}, "*x = typo;", (struct build_options){}), PC_ERROR_COMPILE,
                 "typo");
}
END_TEST

static bool builds_from_cache(const char *statement, struct build_options options)
{
    bool was_cached = false;
    ASSERT_OK(build(&was_cached, statement, options));
    return was_cached;
}

START_TEST(second_build_comes_from_the_cache)
{
    SKIP_UNLESS(!strstr(test_device()->info->driver, "Portable"), "PoCL has its own cache");
    test_set_environment("PORTCOMPUTE_CACHE_DIR", test_scratch_path("cache"));
    const struct build_options plain = {};
    ck_assert(!builds_from_cache("*x = 1;", plain));
    ck_assert(builds_from_cache("*x = 1;", plain));
    ck_assert(!builds_from_cache("*x = 1;", (struct build_options){.no_fused_multiply_add = true}));
    ck_assert(!builds_from_cache("*x = 1;", (struct build_options){.flush_denormals = true}));
    ck_assert(!builds_from_cache("*x = 2;", plain));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, copies_of_every_size_keep_to_their_range, 0, 2);
    tcase_add_test(tests, zeroing_keeps_to_its_range);
    tcase_add_test(tests, zeroing_reaches_far_into_a_buffer);
    tcase_add_test(tests, arithmetic_rounds_as_on_the_host);
    tcase_add_loop_test(tests, denormals_are_flushed_only_when_asked, 0, 2);
    tcase_add_test(tests, block_too_large_for_the_registers_still_launches);
    tcase_add_test(tests, adopted_device_works_on_the_memory_of_the_program);
    tcase_add_test(tests, compile_error_comes_with_the_log);
    tcase_add_test(tests, second_build_comes_from_the_cache);
}
