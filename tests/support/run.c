#include "support.h"
#include "untouched.h"

#include <stdio.h>
#include <string.h>

static pc_device *device;

pc_device *test_device(void)
{
    static bool is_announced;
    if (!device)
        ASSERT_OK(pc_device_open(&device, nullptr));
    if (!is_announced) {
        is_announced = true;
        const pc_device_info *info = pc_device_get_info(device);
        printf("Device: %s, through %s (%s)\n", info->name, info->backend, info->driver);
    }
    return device;
}

bool test_on_gpu(void)
{
    return pc_device_get_info(test_device())->is_gpu;
}

bool test_on_opencl(void)
{
    return strcmp(pc_device_get_info(test_device())->backend, "opencl") == 0;
}

struct test_knobs *test_knobs(void)
{
    return pc_device_knobs(test_device());
}

void test_set_mode(int mode)
{
    bool always_pause = mode == TEST_MODE_ALWAYS_PAUSE || mode == TEST_MODE_ALWAYS_PAUSE_NO_CLOCK;
    *test_knobs() = (struct test_knobs){
        .check_every_turn = always_pause,
        .no_clock = mode == TEST_MODE_NO_CLOCK || mode == TEST_MODE_ALWAYS_PAUSE_NO_CLOCK,
        .zero_slice = always_pause,
    };
}

void test_reset_device(void)
{
    if (device)
        test_set_mode(TEST_MODE_DEFAULT);
}

void test_close_device(void)
{
    pc_device_close(device);
    device = nullptr;
}

void test_destroy_kernel(void *kernel)
{
    pc_kernel_destroy(kernel);
}

pc_kernel *test_compile(const char *source, const char *name, const pc_kernel_options *options)
{
    pc_kernel *kernel;
    ASSERT_OK(pc_kernel_compile(&kernel, test_device(), source, name, options));
    test_defer(kernel, test_destroy_kernel);
    if (test_on_opencl())
        test_check_cuda_form(source, name, options);
    return kernel;
}

pc_kernel *test_compile_plain(const char *source, const char *name,
                              const pc_kernel_options *options)
{
    pc_kernel *kernel;
    ASSERT_OK(compile_untouched(&kernel, test_device(), source, name, options));
    return test_defer(kernel, test_destroy_kernel);
}

static void destroy_buffer(void *buffer)
{
    pc_buffer_destroy(buffer);
}

pc_buffer *test_buffer(uint64_t bytes, const void *data)
{
    pc_buffer *buffer;
    ASSERT_OK(pc_buffer_create(&buffer, test_device(), bytes, data));
    return test_defer(buffer, destroy_buffer);
}

pc_buffer *test_variable(pc_kernel *kernel, const char *name)
{
    pc_buffer *buffer;
    ASSERT_OK(pc_kernel_get_variable(&buffer, kernel, name));
    return test_defer(buffer, destroy_buffer);
}

void *test_read(pc_buffer *buffer)
{
    void *copy = test_alloc(pc_buffer_size(buffer));
    ASSERT_OK(pc_buffer_read(buffer, 0, pc_buffer_size(buffer), copy));
    return copy;
}

void test_assert_same_bytes(pc_buffer *first, pc_buffer *second)
{
    ck_assert_uint_eq(pc_buffer_size(first), pc_buffer_size(second));
    const unsigned char *these = test_read(first), *those = test_read(second);
    for (size_t i = 0; i < pc_buffer_size(first); i++)
        if (these[i] != those[i])
            ck_abort_msg("the buffers differ at byte %zu: %u and %u", i, these[i], those[i]);
}

pc_progress test_run(pc_kernel *kernel, const pc_launch *launch, pc_args args)
{
    pc_progress report = PC_PROGRESS_INIT;
    pc_job_options options = launch->job ? *launch->job : *PC_JOB_OPTIONS();
    options.report = &report;
    pc_launch reporting = *launch;
    reporting.job = &options;
    ASSERT_OK(pc_run(kernel, &reporting, args));
    return report;
}
