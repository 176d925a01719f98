#include "unbroken.h"

pc_progress compare_with_whole_launch(const char *source, pc_language language,
                                      const pc_launch *launch, int mode)
{
    uint64_t bytes = sizeof(unsigned);
    for (int axis = 0; axis < 3; axis++)
        bytes *= (launch->grid[axis] ? launch->grid[axis] : 1) *
                 (launch->block[axis] ? launch->block[axis] : 1);
    pc_buffer *whole = test_buffer(bytes, nullptr), *sliced = test_buffer(bytes, nullptr);
    test_run(
        test_compile(source, "k", PC_KERNEL_OPTIONS(.language = language, .whole_launch = true)),
        launch, PC_ARGS(whole, TURNS));
    test_set_mode(mode);
    pc_kernel *kernel = test_compile(source, "k", PC_KERNEL_OPTIONS(.language = language));
    ck_assert_msg(pc_kernel_get_info(kernel)->loops_pause, "%s",
                  pc_kernel_get_info(kernel)->limitation);
    pc_progress report = test_run(kernel, launch, PC_ARGS(sliced, TURNS));
    test_assert_same_bytes(whole, sliced);
    ck_assert_uint_ne(*(unsigned *)test_read(sliced), 0);
    ck_assert(report.block_pauses > 0 || mode < TEST_MODE_ALWAYS_PAUSE);
    return report;
}
