/* The public header, as a C++ program uses it. */
#include "support/support.h"

#include <type_traits>
#include <vector>

static_assert(sizeof(pc_count) == sizeof(uint64_t) && std::is_standard_layout_v<pc_launch> &&
                  sizeof(pc_any_arg) == sizeof(pc_arg),
              "C++ must lay the structs out as C does");
static_assert(!std::is_convertible_v<float *, pc_any_arg> &&
                  !std::is_convertible_v<void *, pc_any_arg>,
              "a pointer to host memory must not compile");

START_TEST(the_macros_work_as_in_c)
{
    pc_kernel *scale = test_compile(SOURCE(
        __global__ void scale(float *x, float by, int n, const float *a, const float *b, long c) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n && !a && !b && !c) x[i] *= by;
        }), "scale", PC_KERNEL_OPTIONS(.file_name = "scale.cu"));
    std::vector<float> data(1000, 1.5F);
    int n = static_cast<int>(data.size());
    pc_buffer *x = test_buffer(data.size() * sizeof(float), data.data());
    pc_progress report = PC_PROGRESS_INIT;
    ASSERT_OK(pc_run(scale,
                     PC_LAUNCH(.grid = {(n + 255) / 256}, .block = {256},
                               .job = PC_JOB_OPTIONS(.report = &report)),
                     PC_ARGS(x, 2.0F, n, NULL, nullptr, 0L)));
    ck_assert_uint_eq(report.blocks_done, 4);
    ck_assert_float_eq(static_cast<float *>(test_read(x))[999], 3);

    ASSERT_FAILS(pc_run(scale, PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(0, 1, 1, x, x, 1)),
                 PC_ERROR_ARGUMENT, "needs a buffer");
    ASSERT_FAILS(pc_run(scale, PC_LAUNCH(.grid = {1}, .block = {1}), PC_NO_ARGS), PC_ERROR_ARGUMENT,
                 "given 0");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_macros_work_as_in_c);
}
