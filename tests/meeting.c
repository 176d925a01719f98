/* Pausing among barriers, shuffles and shared memory. */
#include "support/unbroken.h"

START_TEST(a_pointer_that_a_block_shares_survives)
{
    compare_with_whole_launch("__global__ void k(unsigned *out, int turns) {"
                              "  __shared__ unsigned tile[2][4], *row, *now, *never_set;"
                              "  if (turns < 0) never_set = out;"
                              "  unsigned me = threadIdx.x;"
                              "  if (me == 0) row = out + 4 * blockIdx.x;"
                              "  tile[0][me] = tile[1][me] = me + 1;"
                              "  for (int i = 0; i < turns; i++) {"
                              "    if (me == i % 4) now = tile[i % 2];"
                              "    __syncthreads();"
                              "    for (int j = 0; j <= me; j++) row[me] += now[me]++;"
                              "    __syncthreads(); }"
                              "  if (turns < 0) *never_set = 0; }",
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {5}, .block = {4}),
                              TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

START_TEST(a_shared_pointer_that_was_copied_as_bytes_survives)
{
    compare_with_whole_launch("__global__ void k(unsigned *out, int turns) {"
                              "  __shared__ unsigned tile[8], *now;"
                              "  unsigned me = threadIdx.x, *start = tile;"
                              "  if (me == 0) memcpy(&now, &start, sizeof now);"
                              "  tile[me] = me + blockIdx.x;"
                              "  __syncthreads();"
                              "  for (int i = 0; i < turns; i++) now[me] = now[me] * 3 + i;"
                              "  out[blockIdx.x * 8 + me] = tile[me]; }",
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {16}, .block = {8}),
                              TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

START_TEST(shared_memory_survives_threads_that_return_early)
{
    compare_with_whole_launch(
        SOURCE(__global__ void k(unsigned *out, int turns) {
            extern __shared__ unsigned dynamic[];
            __shared__ char odd[71];
            unsigned me = threadIdx.x, *now = dynamic, *next = dynamic + blockDim.x;
            now[me] = next[me] = odd[me] = me + blockIdx.x + 1;
            __syncthreads();
            for (int turn = 0; turn < turns; turn++) {
                if (me == 69 - turn)
                    return;
                unsigned sum = now[(me + 1) % blockDim.x];
                for (int i = 0; i < (me + turn) % 3; i++)
                    sum = sum * 3 + odd[(me + i) % 70];
                next[me] = sum;
                unsigned *old = now;
                now = next;
                next = old;
                __syncthreads();
            }
            out[blockIdx.x * blockDim.x + me] = now[me];
        }),
        PC_LANGUAGE_CUDA,
        PC_LAUNCH(.grid = {3}, .block = {70}, .shared_bytes = 2 * 70 * sizeof(unsigned)), _i);
}
END_TEST

static const char ring[] = "__global__ void k(unsigned *out, int turns) {"
                           "  __shared__ unsigned ring[48];"
                           "  unsigned me = threadIdx.x, mine = me + blockIdx.x;"
                           "  ring[me] = 0;"
                           "  if (LEAVES) return;"
                           "  for (long round = 0; round < 3 + blockIdx.x; round++) {"
                           "    __syncthreads();"
                           "    for (int turn = -turns; turn < 0; turn += 2) {"
                           "      ring[me] += mine;"
                           "      __syncthreads();"
                           "      mine = mine * 3 + ring[(me + round - turn) % 48];"
                           "      __syncthreads();"
                           "    }"
                           "  }"
                           "  out[blockIdx.x * blockDim.x + me] = mine; }";

START_TEST(a_block_in_step_pauses_together)
{
    compare_with_whole_launch(test_format("#define LEAVES blockIdx.x == 1\n%s", ring),
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {3}, .block = {48}), _i);
}
END_TEST

START_TEST(a_block_in_step_pauses_after_some_threads_return)
{
    compare_with_whole_launch(test_format("#define LEAVES me %% 5 == 4\n%s", ring),
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {3}, .block = {48}), _i);
}
END_TEST

START_TEST(a_block_in_step_may_fill_static_shared_memory)
{
    SKIP_UNLESS(!test_on_opencl(), "the 48 KiB are CUDA's limit");
    compare_with_whole_launch("__global__ void k(unsigned *out, int turns) {"
                              "  __shared__ unsigned tile[192][64];"
                              "  unsigned me = threadIdx.x;"
                              "  tile[0][me] = me + blockIdx.x;"
                              "  for (int i = 0; i < turns; i++) {"
                              "    __syncthreads();"
                              "    tile[191 - i][me] = tile[(192 - i) % 192][63 - me] * 3 + i; }"
                              "  out[blockIdx.x * 64 + me] = tile[192 - turns][me]; }",
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {3}, .block = {64}),
                              TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

START_TEST(a_warp_waits_for_its_paused_lanes)
{
    compare_with_whole_launch(SOURCE(__global__ void k(unsigned *out, int turns) {
                                  unsigned sum = 1;
                                  for (int row = 0; row < 3; row++) {
                                      for (int i = threadIdx.x; i < turns * (row + 1); i += 7)
                                          sum = sum * 5 + i;
                                      for (int by = 16; by > 0; by /= 2)
                                          sum += __shfl_down_sync(0xffffffff, sum, by);
                                  }
                                  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
                              }),
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {2}, .block = {64}), _i);
}
END_TEST

START_TEST(opencl_c_pauses_too)
{
    SKIP_UNLESS(test_on_opencl(), "OpenCL C needs the OpenCL backend");
    test_set_mode(_i);
    const char *source = SOURCE(
        uint4 mix4(uint4 v, local uint * table, uint turns) {
            for (uint i = 0; i < turns; i++)
                v = v.yzwx * 3u + table[(i + get_local_id(0)) % get_local_size(0)];
            return v;
        } kernel void k(global uint4 * out, local uint * table, int turns) {
            uint4 v = (uint4)(get_global_id(0), get_group_id(0), get_num_groups(0), 1);
            for (int turn = 0; turn < turns; turn++) {
                table[get_local_id(0)] = v.x;
                barrier(CLK_LOCAL_MEM_FENCE);
                v = mix4(v, table, get_local_id(0) % 4);
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            out[get_global_id(0)] = v;
        });
    const pc_launch *launch = PC_LAUNCH(.grid = {9}, .block = {12});
    pc_buffer *plain = test_buffer(16 * 9 * 12, nullptr),
              *sliced = test_buffer(16 * 9 * 12, nullptr);
    test_run(test_compile_plain(source, "k", AS_OPENCL_C), launch, PC_ARGS(plain, 48, TURNS));
    test_run(test_compile(source, "k", AS_OPENCL_C), launch, PC_ARGS(sliced, 48, TURNS));
    test_assert_same_bytes(plain, sliced);
}
END_TEST

START_TEST(local_arguments_may_be_swapped)
{
    SKIP_UNLESS(test_on_opencl(), "OpenCL C needs the OpenCL backend");
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    const char *source =
        "kernel void k(global uint *out, local uint *now, local uint *next, int n) {"
        "  uint me = get_local_id(0);"
        "  now[me] = get_global_id(0);"
        "  for (int i = 0; i < n; i++) {"
        "    barrier(CLK_LOCAL_MEM_FENCE);"
        "    next[me] = now[(me + 1) % 8] * 3 + i;"
        "    local uint *old = now; now = next; next = old;"
        "  }"
        "  out[get_global_id(0)] = now[me]; }";
    const pc_launch *launch = PC_LAUNCH(.grid = {5}, .block = {8});
    pc_buffer *plain = test_buffer(4 * 5 * 8, nullptr), *sliced = test_buffer(4 * 5 * 8, nullptr);
    test_run(test_compile_plain(source, "k", AS_OPENCL_C), launch, PC_ARGS(plain, 32, 32, TURNS));
    test_run(test_compile(source, "k", AS_OPENCL_C), launch, PC_ARGS(sliced, 32, 32, TURNS));
    test_assert_same_bytes(plain, sliced);
}
END_TEST

START_TEST(a_branch_round_a_barrier_goes_the_right_way)
{
    pc_kernel *kernel = test_compile("__global__ void k(int *out, int n) {"
                                     "  __shared__ int ones[3];"
                                     "  if (n > 7) { if (!threadIdx.x) out[2] = 9; }"
                                     "  else {"
                                     "    ones[threadIdx.x] = 1;"
                                     "    __syncthreads();"
                                     "    atomicAdd(out, ones[n % 3]);"
                                     "    if (!threadIdx.x) out[1] = 7; } }",
                                     "k", nullptr);
    const int expected[] = {3, 7, 0};
    pc_buffer *out = test_buffer(sizeof expected, nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {3}), PC_ARGS(out, 5));
    ck_assert_mem_eq(test_read(out), expected, sizeof expected);
}
END_TEST

START_TEST(a_barrier_that_a_constant_rules_out_misleads_no_thread)
{
    pc_kernel *kernel = test_compile("template <int SIZE> __global__ void k(int *out, int n) {"
                                     "  __shared__ int tile[8];"
                                     "  int me = threadIdx.x, sum = me + 1;"
                                     "  __syncthreads();"
                                     "  if (n < 3) {"
                                     "    for (int i = n & 3; i > 0; i >>= 1) {"
                                     "      tile[me] = sum; __syncthreads();"
                                     "      sum += tile[me ^ 1]; __syncthreads();"
                                     "      if (SIZE > 8) __syncthreads(); }"
                                     "  } else if (sum & 4) out[8 + me] = 1;"
                                     "  out[me] = sum; }",
                                     "k<8>", nullptr);
    const int expected[] = {1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 1, 1, 1, 1, 0};
    pc_buffer *out = test_buffer(sizeof expected, nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {8}), PC_ARGS(out, 5));
    ck_assert_mem_eq(test_read(out), expected, sizeof expected);
}
END_TEST

START_TEST(threads_that_jump_into_a_branch_are_not_the_whole_block)
{
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *kernel = test_compile("__global__ void k(int *out, int n) {"
                                     "  __shared__ int counts[4];"
                                     "  int me = threadIdx.x, count = me;"
                                     "  if (me % 2) goto trade;"
                                     "  if (n < 0) {"
                                     "  trade:"
                                     "    for (int i = 0; i < n; i++) {"
                                     "      counts[me] = count + 10;"
                                     "      __syncthreads();"
                                     "      count = counts[me ^ 2];"
                                     "      __syncthreads(); } }"
                                     "  out[me] = count; }",
                                     "k", nullptr);
    const int expected[] = {0, 53, 2, 51};
    pc_buffer *out = test_buffer(sizeof expected, nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {4}), PC_ARGS(out, 5));
    ck_assert_mem_eq(test_read(out), expected, sizeof expected);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_pointer_that_a_block_shares_survives);
    tcase_add_test(tests, a_shared_pointer_that_was_copied_as_bytes_survives);
    tcase_add_loop_test(tests, shared_memory_survives_threads_that_return_early, 0, TEST_MODES);
    tcase_add_loop_test(tests, a_block_in_step_pauses_together, TEST_MODE_ALWAYS_PAUSE, TEST_MODES);
    tcase_add_loop_test(tests, a_block_in_step_pauses_after_some_threads_return,
                        TEST_MODE_ALWAYS_PAUSE, TEST_MODES);
    tcase_add_test(tests, a_block_in_step_may_fill_static_shared_memory);
    tcase_add_loop_test(tests, a_warp_waits_for_its_paused_lanes, TEST_MODE_NO_CLOCK,
                        TEST_MODES - 1);
    tcase_add_loop_test(tests, opencl_c_pauses_too, TEST_MODE_NO_CLOCK, TEST_MODES - 1);
    tcase_add_test(tests, local_arguments_may_be_swapped);
    tcase_add_test(tests, a_branch_round_a_barrier_goes_the_right_way);
    tcase_add_test(tests, a_barrier_that_a_constant_rules_out_misleads_no_thread);
    tcase_add_test(tests, threads_that_jump_into_a_branch_are_not_the_whole_block);
}
