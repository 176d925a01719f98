/* The CUDA backend, with the real NVRTC, above a stand-in driver. */
#include "module.h"
#include "stand_in_cuda.h"

#include <string.h>

static const char counting[] = SOURCE(__global__ void work(int *values, int turns) {
    for (int i = 0; i < turns; i++)
        values[threadIdx.x] += i;
});

static struct stand_in_cuda *driver;

/* Once loaded by its path, the stand-in is what the name libcuda.so.1 finds. */
static bool start(void)
{
    test_set_environment("PORTCOMPUTE_DEVICE", nullptr);
    driver = module_variable("libcuda.so.1", "stand_in_cuda");
    *driver = (struct stand_in_cuda){};
    return pc_backend_get(0)->device_count > 0;
}

#define START() SKIP_UNLESS(start(), pc_backend_get(0)->problem)

static pc_status count(const struct rig *rig, uint64_t threads, uint64_t shared_bytes)
{
    return pc_run(rig->kernel,
                  PC_LAUNCH(.grid = {1}, .block = {threads}, .shared_bytes = shared_bytes),
                  PC_ARGS(rig->buffer, 3));
}

static void assert_closes(struct rig *rig, bool releases_all)
{
    rig_close(rig);
    ck_assert_int_eq(driver->pushed_contexts, 0);
    ck_assert_int_eq(driver->misuses, 0);
    if (releases_all)
        ck_assert_int_eq(driver->live_objects, 0);
}

static const struct {
    CUresult result;
    pc_status status;
    double after_ms;
    const char *cause;
} failures[] = {
    {CUDA_ERROR_LAUNCH_TIMEOUT, PC_ERROR_WATCHDOG, 0, "watchdog killed it (CUDA error 702"},
    {CUDA_ERROR_LAUNCH_FAILED, PC_ERROR_WATCHDOG, 500, "by the time it ran (CUDA error 719"},
    {CUDA_ERROR_LAUNCH_FAILED, PC_ERROR_FAULT, 0, "too soon for a watchdog (CUDA error 719"},
    {CUDA_ERROR_UNKNOWN, PC_ERROR_WATCHDOG, 500, "by the time it ran (CUDA error 999"},
    {CUDA_ERROR_ILLEGAL_ADDRESS, PC_ERROR_FAULT, 500,
     "bad memory access or trapped (CUDA error 700"},
    {CUDA_ERROR_NOT_READY, PC_ERROR_HUNG, 0, "never returned"},
};

START_TEST(fatal_launch_is_explained)
{
    START();
    struct rig rig;
    rig_open(&rig, "cuda", counting, false, 4096);
    driver->launch_result = failures[_i].result;
    driver->launch_ms = failures[_i].after_ms;
    if (failures[_i].status == PC_ERROR_HUNG)
        pc_device_knobs(rig.device)->hang_ms = 50;
    ASSERT_FAILS(count(&rig, 32, 0), failures[_i].status, "kernel work", "blocks 0 to 0",
                 failures[_i].cause, "restart the program");
    int value;
    ASSERT_FAILS(pc_buffer_read(rig.buffer, 0, sizeof value, &value), PC_ERROR_DEVICE_LOST,
                 "kernel work", failures[_i].cause);
    assert_closes(&rig, failures[_i].status != PC_ERROR_HUNG);

    if (failures[_i].status != PC_ERROR_HUNG)
        ASSERT_FAILS(pc_device_open(&rig.device, PC_DEVICE_OPTIONS(.backend = "cuda")),
                     PC_ERROR_DEVICE_LOST, "until the process restarts");
}
END_TEST

static pc_status run_whole_program(char *data, size_t bytes)
{
    struct rig rig = {};
    pc_status status = pc_device_open(&rig.device, PC_DEVICE_OPTIONS(.backend = "cuda"));
    if (!status)
        status = pc_kernel_compile(&rig.kernel, rig.device, counting, "work", nullptr);
    if (!status)
        status = pc_buffer_create(&rig.buffer, rig.device, bytes, data);
    if (!status)
        status = count(&rig, 32, 0);
    if (!status)
        status = pc_buffer_read(rig.buffer, 0, bytes, data);
    assert_closes(&rig, true);
    return status;
}

START_TEST(no_memory_at_any_call_leaks_nothing)
{
    START();
    enum { BYTES = 3 << 20 };
    char *data = test_alloc(BYTES);
    int call = 0, refusals = 0;
    do {
        *driver = (struct stand_in_cuda){.calls_until_failure = ++call,
                                         .failure = CUDA_ERROR_OUT_OF_MEMORY};
        pc_status status = run_whole_program(data, BYTES);
        if (status)
            ASSERT_FAILS(status, PC_ERROR_MEMORY, "memory");
        refusals += status != PC_OK;
    } while (driver->calls_until_failure == 0);
    ck_assert_int_gt(refusals, 20);
}
END_TEST

START_TEST(large_block_gets_one_leaner_build)
{
    START();
    struct rig rig;
    driver->function_threads = 256;
    rig_open(&rig, "cuda", counting, false, 4096);
    ASSERT_OK(count(&rig, 256, 0));
    ck_assert_int_eq(driver->modules_loaded, 1);
    ASSERT_OK(count(&rig, 1024, 0));
    ASSERT_OK(count(&rig, 512, 0));
    ck_assert_int_eq(driver->modules_loaded, 2);
    assert_closes(&rig, true);
}
END_TEST

START_TEST(large_shared_memory_is_asked_for)
{
    START();
    struct rig rig;
    rig_open(&rig, "cuda",
             "__global__ void work(int *out, int at) { extern __shared__ int s[];"
             " s[at] = 1; *out = s[0]; }",
             false, 4096);
    ASSERT_OK(count(&rig, 32, 100 << 10));
    assert_closes(&rig, true);
}
END_TEST

START_TEST(grid_sync_is_launched_cooperatively)
{
    START();
    struct rig rig;
    rig_open(&rig, "cuda",
             "#include <cooperative_groups.h>\n"
             "__global__ void work(int *out, int value)"
             "{ cooperative_groups::this_grid().sync(); *out = value; }",
             true, 4096);
    ASSERT_OK(count(&rig, 32, 0));
    ck_assert_int_eq(driver->cooperative_launches, 1);
    assert_closes(&rig, true);
}
END_TEST

START_TEST(only_a_kernel_that_prints_is_waited_for)
{
    START();
    struct rig rig;
    rig_open(&rig, "cuda",
             _i ? SOURCE(__global__ void work(int *out, int value) { printf("%d", value); }) : counting,
                                            false, 4096);
    ASSERT_OK(count(&rig, 32, 0));
    ck_assert_int_gt(driver->launches, 0);
    ck_assert_int_eq(driver->launches_waited_for, _i ? driver->launches : 0);
    assert_closes(&rig, true);
}
END_TEST

/* The library's own front end does not read this, so it goes to NVRTC as it is. */
#define BEYOND_THE_FRONT_END "#include <cuda_fp16.h>\n"

START_TEST(variable_with_a_symbol_goes_in_and_comes_back)
{
    START();
    struct rig rig;
    pc_buffer *bias;
    int value = 7;
    rig_open(&rig, "cuda",
             BEYOND_THE_FRONT_END
             "__device__ int bias = 5;"
             "__global__ void work(half *out, int at) { out[at] = __int2half_rn(bias++); }",
             false, 4096);
    ASSERT_OK(pc_kernel_get_variable(&bias, rig.kernel, "bias"));
    ASSERT_OK(pc_buffer_write(bias, 0, sizeof value, &value));
    ASSERT_OK(count(&rig, 32, 0));
    ck_assert_int_eq(driver->device_copies, 2);
    ASSERT_OK(pc_buffer_read(bias, 0, sizeof value, &value));
    ck_assert_int_eq(value, 7);
    pc_buffer_destroy(bias);

    /* The program may read its own memory as soon as the job is over. */
    ASSERT_OK(pc_buffer_wrap(&bias, rig.device, driver->program_memory, 0));
    ASSERT_OK(pc_kernel_set_variable(rig.kernel, "bias", bias));
    ASSERT_OK(count(&rig, 32, 0));
    ck_assert_int_eq(driver->launches_waited_for, driver->launches);
    pc_buffer_destroy(bias);

    pc_kernel *wrong;
    ASSERT_FAILS(pc_kernel_compile(&wrong, rig.device,
                                   BEYOND_THE_FRONT_END
                                   "__global__ void work(half *out) { *out = typo; }",
                                   "work", nullptr),
                 PC_ERROR_COMPILE, "kernel.cu:2: error", "typo");
    assert_closes(&rig, true);
}
END_TEST

/* The stand-in delays each copy, which exposes a slot that is reused or read too early. */
START_TEST(staged_copies_wait_for_the_driver)
{
    START();
    enum { BYTES = (37 << 20) + 4 };
    struct rig rig;
    rig_open(&rig, "cuda", counting, false, BYTES);
    unsigned *sent = test_alloc(BYTES), *received = test_alloc(BYTES);
    for (unsigned i = 0; i < BYTES / sizeof *sent; i++)
        sent[i] = i;
    ASSERT_OK(pc_buffer_write(rig.buffer, 0, BYTES, sent));
    ASSERT_OK(pc_buffer_read(rig.buffer, 0, BYTES, received));
    ck_assert(memcmp(sent, received, BYTES) == 0);
    ck_assert_int_gt(driver->pinned_copies, 0);
    assert_closes(&rig, true);
}
END_TEST

START_TEST(program_keeps_its_context_and_memory)
{
    START();
    struct rig rig;
    ASSERT_FAILS(pc_device_adopt_cuda(&rig.device, nullptr, nullptr), PC_ERROR_ARGUMENT,
                 "no CUDA context");
    ASSERT_OK(pc_device_adopt_cuda(&rig.device, driver, nullptr));
    ASSERT_OK(pc_kernel_compile(&rig.kernel, rig.device, counting, "work", nullptr));
    ASSERT_FAILS(pc_buffer_wrap(&rig.buffer, rig.device, &rig, 0), PC_ERROR_ARGUMENT,
                 "not to CUDA's memory");
    ASSERT_FAILS(pc_buffer_wrap(&rig.buffer, rig.device, driver->program_memory + 16, 241),
                 PC_ERROR_ARGUMENT, "only 240");
    ASSERT_OK(pc_buffer_wrap(&rig.buffer, rig.device, driver->program_memory + 16, 0));
    ck_assert_uint_eq(pc_buffer_size(rig.buffer), 240);
    driver->program_waits = 0;
    ASSERT_OK(pc_buffer_write(rig.buffer, 0, 3, "hi"));
    ck_assert_str_eq(driver->program_memory + 16, "hi");
    ASSERT_OK(count(&rig, 32, 0));
    ck_assert_int_eq(driver->program_waits, 2);
    assert_closes(&rig, true);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fatal_launch_is_explained, 0, COUNT(failures));
    tcase_add_test(tests, no_memory_at_any_call_leaks_nothing);
    tcase_add_test(tests, large_block_gets_one_leaner_build);
    tcase_add_test(tests, large_shared_memory_is_asked_for);
    tcase_add_test(tests, grid_sync_is_launched_cooperatively);
    tcase_add_loop_test(tests, only_a_kernel_that_prints_is_waited_for, 0, 2);
    tcase_add_test(tests, variable_with_a_symbol_goes_in_and_comes_back);
    tcase_add_test(tests, program_keeps_its_context_and_memory);
    tcase_add_test(tests, staged_copies_wait_for_the_driver);
}
