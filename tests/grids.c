/* Every block runs exactly once and sees the whole grid, wherever the slices fall. */
#include "support/support.h"

#include <inttypes.h>

/* Each thread adds to its own cell, so a block that ran twice, never or misplaced shows. */
static const char visit_cuda[] = SOURCE(
    typedef unsigned long long u64;
    __device__ u64 block_number() {
        return blockIdx.x + (u64)gridDim.x * (blockIdx.y + (u64)gridDim.y * blockIdx.z);
    }
    __device__ u64 thread_number() {
        return block_number() * (blockDim.x * blockDim.y * blockDim.z) + threadIdx.x +
               blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    }
    __global__ void visit(u64 *cells, u64 first_thread, int turns) {
        u64 me = thread_number();
        for (int i = 0; i <= me % 7 * turns; i++)
            cells[me - first_thread] += me + gridDim.z;
    });

static const char visit_opencl[] = SOURCE(
    ulong thread_number(void) {
        ulong block = 0, thread = 0, threads = 1;
        for (int axis = 2; axis >= 0; axis--) {
            size_t size = get_local_size(axis);
            block = block * (get_global_size(axis) / size) + get_group_id(axis);
            thread = thread * size + get_global_id(axis) - get_group_id(axis) * size;
            threads *= size;
        }
        return block * threads + thread;
    }
    kernel void visit(global ulong *cells, ulong first_thread, int turns) {
        ulong me = thread_number();
        for (int i = 0; i <= me % 7 * turns; i++)
            cells[me - first_thread] += me + get_num_groups(2);
    });

static uint64_t product(const uint64_t sides[3])
{
    return sides[0] * (sides[1] ? sides[1] : 1) * (sides[2] ? sides[2] : 1);
}

static pc_progress check_visits(pc_kernel *visit, const pc_launch *launch, unsigned turns)
{
    enum { SPARE_CELLS = 1024 };
    uint64_t blocks =
        launch->block_count ? launch->block_count : product(launch->grid) - launch->first_block;
    uint64_t first = launch->first_block * product(launch->block);
    uint64_t count = blocks * product(launch->block);
    pc_buffer *buffer = test_buffer((count + SPARE_CELLS) * sizeof(uint64_t), nullptr);
    pc_progress report = test_run(visit, launch, PC_ARGS(buffer, first, turns));
    ck_assert_uint_eq(report.blocks_done, blocks);
    ck_assert_uint_eq(report.blocks_total, blocks);
    ck_assert(report.fraction == 1);

    const uint64_t *cells = test_read(buffer);
    uint64_t depth = launch->grid[2] ? launch->grid[2] : 1;
    for (uint64_t i = 0; i < count + SPARE_CELLS; i++) {
        uint64_t me = first + i, expected = i < count ? (me % 7 * turns + 1) * (me + depth) : 0;
        if (cells[i] != expected)
            ck_abort_msg("thread %" PRIu64 " left %" PRIu64 ", not %" PRIu64, me, cells[i],
                         expected);
    }
    return report;
}

/* One shape of block, because PoCL compiles anew for each. */
#define BLOCK .block = {9, 4, 2}

static void check_shapes(pc_kernel *visit)
{
    const uint64_t wide = UINT32_MAX;
    check_visits(visit, PC_LAUNCH(.grid = {1}, BLOCK), 1);
    check_visits(visit, PC_LAUNCH(.grid = {601}, BLOCK), 1);
    check_visits(visit, PC_LAUNCH(.grid = {37, 11}, BLOCK), 1);
    check_visits(visit, PC_LAUNCH(.grid = {5, 3, 29}, BLOCK), 1);
    check_visits(visit, PC_LAUNCH(.grid = {5, 3, 29}, BLOCK, .first_block = 44), 1);
    /* Sides past every driver's limits, and thread numbers past 2^32, across a row and a plane. */
    check_visits(visit,
                 PC_LAUNCH(.grid = {wide, 70000, 3}, BLOCK, .first_block = 70000 * wide - 100,
                           .block_count = 200),
                 1);
    check_visits(visit, PC_LAUNCH(.grid = {3, 2, wide}, BLOCK, .first_block = 6 * wide - 50), 1);
}

START_TEST(cuda_c_sees_the_whole_grid)
{
    test_set_mode(_i);
    check_shapes(test_compile(visit_cuda, "visit", nullptr));
}
END_TEST

START_TEST(opencl_c_sees_the_whole_grid)
{
    SKIP_UNLESS(test_on_opencl(), "OpenCL C needs the OpenCL backend");
    test_set_mode(_i ? TEST_MODE_ALWAYS_PAUSE_NO_CLOCK : TEST_MODE_DEFAULT);
    pc_kernel *visit = test_compile(visit_opencl, "visit", AS_OPENCL_C);
    check_shapes(visit);
    const uint64_t wider = UINT64_C(1) << 40;
    check_visits(visit,
                 PC_LAUNCH(.grid = {wider, 2}, BLOCK, .first_block = wider - 9, .block_count = 20),
                 1);
}
END_TEST

START_TEST(the_slice_length_changes_nothing)
{
    test_set_mode(_i ? TEST_MODE_NO_CLOCK : TEST_MODE_DEFAULT);
    pc_kernel *visit = test_compile(visit_cuda, "visit", nullptr);
    uint64_t rows = test_on_gpu() ? 500 : 20;
    const double slices_ms[] = {1e-6, 0.02, 0.3, 1000};
    for (size_t i = 0; i < COUNT(slices_ms); i++) {
        const pc_job_options *job = PC_JOB_OPTIONS(.slice_ms = slices_ms[i]);
        pc_progress report =
            check_visits(visit, PC_LAUNCH(.grid = {101, rows}, BLOCK, .job = job), 30);
        ck_assert(report.launches > 1 || i > 0);
    }
}
END_TEST

START_TEST(tiny_blocks_keep_their_own_indices)
{
    test_set_mode(_i ? TEST_MODE_ALWAYS_PAUSE : TEST_MODE_DEFAULT);
    pc_kernel *visit = test_compile(visit_cuda, "visit", nullptr);
    uint64_t rows = 4100 * (uint64_t)pc_device_get_info(test_device())->compute_units + 1;
    check_visits(visit, PC_LAUNCH(.grid = {1, rows < 70001 ? 70001 : rows}, .block = {1}), 1);
    check_visits(visit, PC_LAUNCH(.grid = {3, rows / 8}, .block = {3, 2}, .first_block = 2), 1);
}
END_TEST

START_TEST(a_block_one_thread_wide_runs_each_thread_once)
{
    pc_kernel *kernel =
        test_compile("__global__ void k(int *cells, int swaps) {"
                     "  __shared__ int row[4];"
                     "  int me = threadIdx.y + threadIdx.z, *cell = cells + blockIdx.x * 4 + me;"
                     "  *cell += 10 * blockDim.y + me;"
                     "  if (swaps) { row[me] = *cell; __syncthreads(); *cell = row[3 - me]; } }",
                     "k", nullptr);
    for (unsigned tall = 1; tall <= 4; tall += 3) {
        pc_buffer *buffer = test_buffer(8 * sizeof(int), nullptr);
        test_run(kernel, PC_LAUNCH(.grid = {2}, .block = {1, tall, 4 / tall}), PC_ARGS(buffer, 1));
        const int *cells = test_read(buffer);
        for (unsigned i = 0; i < 8; i++)
            ck_assert_int_eq(cells[i], 10 * tall + 3 - i % 4);
    }
}
END_TEST

START_TEST(over_four_billion_threads_all_run)
{
    SKIP_UNLESS(test_on_gpu(), "it would take minutes without a GPU");
    pc_kernel *kernel = test_compile(SOURCE(
        __global__ void tally(unsigned *counts) {
            unsigned long long me = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
            if (me % 256 == 255) atomicAdd(&counts[me >> 20], 1);
        }), "tally", nullptr);
    enum { COUNTS = 5000, BLOCKS_A_COUNT = (1 << 20) / 256 };
    pc_buffer *buffer = test_buffer(COUNTS * sizeof(unsigned), nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {(uint64_t)COUNTS * BLOCKS_A_COUNT}, .block = {256}),
             PC_ARGS(buffer));
    const unsigned *counts = test_read(buffer);
    for (int i = 0; i < COUNTS; i++)
        if (counts[i] != BLOCKS_A_COUNT)
            ck_abort_msg("count %d is %u", i, counts[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, cuda_c_sees_the_whole_grid, 0, TEST_MODES);
    tcase_add_loop_test(tests, opencl_c_sees_the_whole_grid, 0, 2);
    tcase_add_loop_test(tests, the_slice_length_changes_nothing, 0, 2);
    tcase_add_loop_test(tests, tiny_blocks_keep_their_own_indices, 0, 2);
    tcase_add_test(tests, a_block_one_thread_wide_runs_each_thread_once);
    tcase_add_test(tests, over_four_billion_threads_all_run);
}
