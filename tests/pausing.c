/* What survives a pause, in each way of cutting a launch. random/ covers control flow. */
#include "support/support.h"

#include <string.h>

enum { TURNS = 50 };

/* Runs a kernel of (unsigned *out, int turns) unbroken and paused. Returns the second report. */
static pc_progress compare_with_whole_launch(const char *source, pc_language language,
                                             const pc_launch *launch, int mode)
{
    uint64_t bytes = sizeof(unsigned);
    for (int axis = 0; axis < 3; axis++)
        bytes *= (launch->grid[axis] ? launch->grid[axis] : 1) *
                 (launch->block[axis] ? launch->block[axis] : 1);
    pc_buffer *whole = test_buffer(bytes, NULL), *sliced = test_buffer(bytes, NULL);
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

START_TEST(no_side_effect_happens_twice)
{
    test_set_mode(_i);
    pc_kernel *kernel =
        test_compile(SOURCE(
                         __device__ int counted(unsigned *count, int value) {
                             atomicAdd(count, 1);
                             return value;
                         } __global__ void k(unsigned *counts, int turns) {
                             for (int i = counted(counts, 0); counted(counts + 1, i) < turns;
                                  i += counted(counts + 2, 1))
                                 atomicAdd(counts + 3, 1);
                             atomicAdd(counts + 4, 1);
                         }),
                     "k", NULL);
    enum { THREADS = 37 * 5 };
    pc_buffer *counts = test_buffer(5 * sizeof(unsigned), NULL);
    test_run(kernel, PC_LAUNCH(.grid = {37}, .block = {5}), PC_ARGS(counts, TURNS));
    const unsigned expected[] = {THREADS, THREADS * (TURNS + 1), THREADS * TURNS, THREADS * TURNS,
                                 THREADS};
    ck_assert_mem_eq(test_read(counts), expected, sizeof expected);
}
END_TEST

START_TEST(private_state_of_every_type_survives)
{
    SKIP_UNLESS(pc_device_get_info(test_device())->has_doubles, "the device has no doubles");
    compare_with_whole_launch(
        SOURCE(
            __constant__ const int primes[4] = {2, 3, 5, 7}; struct cursor {
                const int *prime;
                unsigned char *byte;
                bool flips;
            };
            struct state {
                char tag;
                double3 sum;
                union {
                    float real;
                    unsigned bits;
                } pun;
                cursor at[2];
            };
            __device__ unsigned char *step(unsigned char *byte, unsigned char *first) {
                return byte == first + 1499 ? first : byte + 1;
            } __global__ void k(unsigned *out, int turns) {
                unsigned char large[1500] = {1};
                short grid[3][5] = {{1}, {2, 3}};
                state s = {'a', {1, 2, 3}, {1.0f}, {{primes, large, true}, {primes + 3, 0, false}}};
                out += (int)((blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) - 1;
                while (turns--) {
                    cursor *c = &s.at[turns % 2];
                    c->byte = c->byte ? step(c->byte, large) : large + 1490;
                    *c->byte += *c->prime + threadIdx.x;
                    c->flips = !c->flips;
                    c->prime = primes + (c->prime - primes + c->flips) % 4;
                    grid[turns % 3][turns % 5] += *c->byte + s.tag++;
                    s.sum.z += s.sum.x++ * grid[1][1];
                    s.pun.bits += threadIdx.y;
                }
                out[1] = s.pun.bits + (unsigned)s.sum.z + large[3] + grid[2][4];
            }),
        PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {5}, .block = {3, 4}), _i);
}
END_TEST

START_TEST(a_pointer_set_by_a_lambda_survives)
{
    compare_with_whole_launch(
        "__global__ void k(unsigned *out, int turns) {"
        "  unsigned mine[4] = {1, 2, blockIdx.x, threadIdx.x}, *now = nullptr;"
        "  auto choose = [&] { now = mine; };"
        "  choose();"
        "  unsigned sum = 0;"
        "  for (int i = 0; i < turns; i++) sum = sum * 3 + now[i % 4]++;"
        "  out[blockIdx.x * blockDim.x + threadIdx.x] = sum; }",
        PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {5}, .block = {3}), TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

START_TEST(a_variable_at_address_zero_is_not_taken_for_null)
{
    compare_with_whole_launch("__global__ void k(unsigned *out, int turns) {"
                              "  unsigned a = 1, b = threadIdx.x, *now = nullptr;"
                              "  for (int i = 0; i < turns; i++) {"
                              "    if (now) *now = *now * 3 + i;"
                              "    now = i % 3 == 0 ? &a : i % 3 == 1 ? &b : nullptr; }"
                              "  out[blockIdx.x * blockDim.x + threadIdx.x] = a + 7 * b; }",
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {2}, .block = {3}),
                              TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

START_TEST(a_null_argument_stays_null)
{
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *kernel = test_compile("__global__ void k(int *a, int *b, int turns) {"
                                     "  int *now = a;"
                                     "  for (int i = 0; i < turns; i++) {"
                                     "    if (now) ++*now;"
                                     "    now = i % 2 ? a : b; } }",
                                     "k", NULL);
    pc_buffer *count = test_buffer(sizeof(int), NULL), *none = NULL;
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(count, none, TURNS));
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(none, count, TURNS));
    ck_assert_int_eq(*(int *)test_read(count), TURNS);
}
END_TEST

START_TEST(pointers_that_are_copied_as_bytes_survive)
{
    compare_with_whole_launch("__global__ void k(unsigned *out, int turns) {"
                              "  unsigned mine[2] = {blockIdx.x, threadIdx.x + 1}, sum = 0;"
                              "  unsigned *original = mine, *copy = 0;"
                              "  memcpy(&copy, &original, sizeof copy);"
                              "  for (int i = 0; i < turns; i++) sum = sum * 3 + copy[i % 2]++;"
                              "  out[blockIdx.x * blockDim.x + threadIdx.x] = sum; }",
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {5}, .block = {3}),
                              TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

START_TEST(a_size_beside_a_pointer_is_no_address)
{
    compare_with_whole_launch(
        "struct span { unsigned *items; size_t count;"
        "  __device__ span(unsigned *items, size_t count) : items(items), count(count) {} };"
        "__global__ void k(unsigned *out, int turns) {"
        "  __shared__ size_t counts[3];"
        "  unsigned mine[2] = {blockIdx.x, 1};"
        "  span all(mine, 2);"
        "  counts[threadIdx.x] = all.count;"
        "  __syncthreads();"
        "  for (int i = 0; i < turns; i++) all.items[i % counts[0]] += i;"
        "  out[blockIdx.x * blockDim.x + threadIdx.x] = mine[0]; }",
        PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {5}, .block = {3}), TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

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

/* Only NVIDIA's addresses outlast a launch, so elsewhere these run without pausing. */
START_TEST(a_pointer_that_cannot_be_translated_still_gives_the_answer)
{
    static const char *const holders[] = {
        "__shared__ unsigned items[3], *shared[2]; items[threadIdx.x] = 1;"
        "shared[1] = items; __syncthreads(); unsigned **holder = shared + 1;",
        "unsigned items[3] = {1, 1, 1}; size_t arena[2];"
        "unsigned **holder = (unsigned **)arena; *holder = items;",
    };
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *kernel = test_compile(
        test_format("__global__ void k(unsigned *sum, int turns) { %s"
                    "  for (int i = 0; i < turns; i++) atomicAdd(sum, (*holder)[i %% 3]); }",
                    holders[_i]),
        "k", NULL);
    ck_assert(test_on_gpu() || !pc_kernel_get_info(kernel)->loops_pause);
    pc_buffer *sum = test_buffer(sizeof(unsigned), NULL);
    /* Long enough that the host asks whether each launch ran to its end. */
    const unsigned turns = test_on_gpu() ? TURNS : 20000;
    test_run(kernel, PC_LAUNCH(.grid = {5}, .block = {3}), PC_ARGS(sum, turns));
    ck_assert_uint_eq(*(unsigned *)test_read(sum), 5 * 3 * turns);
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

START_TEST(single_shared_bytes_survive)
{
    compare_with_whole_launch("__global__ void k(unsigned *out, int turns) {"
                              "  __shared__ char times, plus;"
                              "  unsigned me = threadIdx.y * blockDim.x + threadIdx.x, sum = me;"
                              "  if (!me) { times = 3; plus = 5; }"
                              "  __syncthreads();"
                              "  for (int i = 0; i < turns; i++) sum = sum * times + plus;"
                              "  out[blockIdx.x * 32 + me] = sum; }",
                              PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {3}, .block = {8, 4}),
                              TEST_MODE_ALWAYS_PAUSE);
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

START_TEST(a_thread_resumes_in_the_branch_that_it_took)
{
    compare_with_whole_launch(
        "__global__ void k(unsigned *out, int turns) {"
        "  unsigned me = blockIdx.x * blockDim.x + threadIdx.x, sum = me + 1, start = sum;"
        "  if (me % 3) {"
        "    for (int i = 0; i < turns; i++) sum = sum * 3 + i;"
        "    if (sum & 2) for (int i = 0; i < turns; i++) sum += i;"
        "    else if (!out[me]) for (int i = turns; i > 0; i--) out[me] += i * start;"
        "  } else if (turns > 9) {"
        "    while (turns--) sum = sum * 5 + turns;"
        "  }"
        "  out[me] += sum; }",
        PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {3}, .block = {40}), TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

START_TEST(a_window_gives_one_answer_on_both_sides_of_small)
{
    pc_kernel *kernel = test_compile("__global__ void k(unsigned *sums, int radius) {"
                                     "  for (int y = -radius; y <= radius; y++)"
                                     "    for (int x = -radius; x <= radius; x++) {"
                                     "      if (x == y) goto next;"
                                     "      sums[threadIdx.x] += x * x + y; next:; } }",
                                     "k", NULL);
    test_knobs()->zero_slice = true;
    for (int radius = -1; radius < 40; radius += 2) {
        pc_buffer *sums = test_buffer(2 * sizeof(unsigned), NULL);
        pc_progress report =
            test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {2}), PC_ARGS(sums, radius));
        int expected = radius < 0 ? 0 : 2 * radius * (radius * (radius + 1) * (2 * radius + 1) / 3);
        ck_assert_int_eq(((int *)test_read(sums))[1], expected);
        ck_assert(radius < 39 || report.block_pauses > 0);
    }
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
    pc_buffer *plain = test_buffer(16 * 9 * 12, NULL), *sliced = test_buffer(16 * 9 * 12, NULL);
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
    pc_buffer *plain = test_buffer(4 * 5 * 8, NULL), *sliced = test_buffer(4 * 5 * 8, NULL);
    test_run(test_compile_plain(source, "k", AS_OPENCL_C), launch, PC_ARGS(plain, 32, 32, TURNS));
    test_run(test_compile(source, "k", AS_OPENCL_C), launch, PC_ARGS(sliced, 32, 32, TURNS));
    test_assert_same_bytes(plain, sliced);
}
END_TEST

static const char uneven_blocks[] = SOURCE(__global__ void k(unsigned *out, int turns) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned me = (block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    for (int i = 0; i < (block % 97 ? 1 : turns / 10); i++)
        out[me] += blockIdx.x + 100 * blockIdx.y + 10000 * blockIdx.z + threadIdx.y + 1;
});

START_TEST(packed_blocks_resume_in_their_own_places)
{
    unsigned planes = 5 * pc_device_get_info(test_device())->compute_units;
    compare_with_whole_launch(uneven_blocks, PC_LANGUAGE_CUDA,
                              PC_LAUNCH(.grid = {31, 9, planes}, .block = {2, _i % 2 ? 2 : 1}), _i);
}
END_TEST

/* Only a full device, with the lanes of its warps pausing at different times, shows some races. */
START_TEST(a_crowd_of_divergent_threads_survives_short_slices)
{
    const char *source =
        "__global__ void k(unsigned *out, int turns) {"
        "  __shared__ unsigned seeds[256];"
        "  unsigned me = blockIdx.x * 256 + threadIdx.x, x = me * 2654435761u | 1, steps = 0;"
        "  for (int round = 0; round < 3; round++) {"
        "    for (int i = 0; i < (x >> 9) % turns * 4; i++) {"
        "      unsigned y = x + i | 1;"
        "      while (y % 16) { y = y * 1664525 + 1013904223; steps++; if (y >> 29 == 1) break; }"
        "      if (y & 16) for (unsigned j = 0; j < (y >> 28); j += 2) steps += j ^ y;"
        "    }"
        "    if (round == 1) steps += __shfl_xor_sync(~0u, steps, 5);"
        "    seeds[threadIdx.x] = steps;"
        "    __syncthreads();"
        "    x += seeds[(threadIdx.x + 77) % 256];"
        "    __syncthreads();"
        "  }"
        "  atomicAdd(&out[me], x | 1); }";
    uint64_t blocks = test_on_gpu() ? 100 * pc_device_get_info(test_device())->compute_units : 8;
    const pc_launch *launch = PC_LAUNCH(.grid = {blocks}, .block = {256},
                                        .job = PC_JOB_OPTIONS(.slice_ms = _i ? 0.5 : 0.05));
    ck_assert_uint_gt(
        compare_with_whole_launch(source, PC_LANGUAGE_CUDA, launch, TEST_MODE_DEFAULT).block_pauses,
        0);
}
END_TEST

/* When a block ends, a GPU also fills the room of finished warps, so more pause than first fit. */
START_TEST(blocks_that_shrink_to_one_warp_all_have_room_to_pause)
{
    SKIP_UNLESS(test_on_gpu(), "a processor runs one block at a time");
    const char *source = "__global__ void k(unsigned *out, int turns) {"
                         "  unsigned x = blockIdx.x * 2654435761u >> 12;"
                         "  int mine = threadIdx.x == x % blockDim.x ? 4000 * turns : 0;"
                         "  for (int i = 0; i < mine; i++) x = x * x + i;"
                         "  out[blockIdx.x * blockDim.x + threadIdx.x] = x | 1; }";
    const pc_device_info *info = pc_device_get_info(test_device());
    const pc_launch *launch = PC_LAUNCH(.grid = {128 * (uint64_t)info->compute_units},
                                        .block = {info->max_block_threads});
    ck_assert_uint_gt(
        compare_with_whole_launch(source, PC_LANGUAGE_CUDA, launch, TEST_MODE_DEFAULT).block_pauses,
        0);
}
END_TEST

START_TEST(blocks_that_wait_for_earlier_ones_are_not_starved)
{
    pc_kernel *kernel =
        test_compile("__global__ void k(unsigned *sums) {"
                     "  unsigned before = 1;"
                     "  while (blockIdx.x && !(before = atomicOr(sums + blockIdx.x - 1, 0))) {}"
                     "  atomicOr(sums + blockIdx.x, before + 1); }",
                     "k", NULL);
    enum { BLOCKS = 400 };
    pc_buffer *sums = test_buffer(BLOCKS * sizeof(unsigned), NULL);
    test_run(kernel,
             PC_LAUNCH(.grid = {BLOCKS}, .block = {1},
                       .job = PC_JOB_OPTIONS(.slice_ms = 0.2, .timeout_seconds = 100)),
             PC_ARGS(sums));
    ck_assert_uint_eq(((unsigned *)test_read(sums))[BLOCKS - 1], BLOCKS + 1);
}
END_TEST

START_TEST(pause_memory_follows_the_threads_in_flight)
{
    unsigned blocks = 64 * pc_device_get_info(test_device())->compute_units;
    uint64_t bytes[2];
    for (unsigned i = 0; i < 2; i++)
        bytes[i] = compare_with_whole_launch(uneven_blocks, PC_LANGUAGE_CUDA,
                                             PC_LAUNCH(.grid = {blocks, 1 + 9 * i}, .block = {128}),
                                             TEST_MODE_DEFAULT)
                       .pause_bytes;
    ck_assert_uint_gt(bytes[0], 0);
    ck_assert_uint_eq(bytes[0], bytes[1]);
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
                                     "k", NULL);
    const int expected[] = {3, 7, 0};
    pc_buffer *out = test_buffer(sizeof expected, NULL);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {3}), PC_ARGS(out, 5));
    ck_assert_mem_eq(test_read(out), expected, sizeof expected);
}
END_TEST

START_TEST(a_kernel_that_cannot_pause_says_so_and_still_runs)
{
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *kernel = test_compile("__global__ void k(unsigned long long *out, int turns) {\n"
                                     "  int mine = 0;\n"
                                     "  out[1] = (unsigned long long)&mine;\n"
                                     "  for (int i = 0; i < turns; i++) mine += i;\n"
                                     "  out[0] = mine; }",
                                     "k", NULL);
    const pc_kernel_info *info = pc_kernel_get_info(kernel);
    ck_assert(info->grid_is_cut && !info->loops_pause);
    ck_assert_msg(strstr(info->limitation, ":3:") && strstr(info->limitation, "'mine'"), "%s",
                  info->limitation);
    pc_buffer *out = test_buffer(2 * sizeof(uint64_t), NULL);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(out, TURNS));
    ck_assert_uint_eq(*(uint64_t *)test_read(out), TURNS * (TURNS - 1) / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_side_effect_happens_twice, 0, TEST_MODES);
    tcase_add_loop_test(tests, private_state_of_every_type_survives, TEST_MODE_NO_CLOCK,
                        TEST_MODES - 1);
    tcase_add_test(tests, a_pointer_set_by_a_lambda_survives);
    tcase_add_test(tests, a_variable_at_address_zero_is_not_taken_for_null);
    tcase_add_test(tests, a_null_argument_stays_null);
    tcase_add_test(tests, single_shared_bytes_survive);
    tcase_add_test(tests, pointers_that_are_copied_as_bytes_survive);
    tcase_add_test(tests, a_pointer_that_a_block_shares_survives);
    tcase_add_test(tests, a_size_beside_a_pointer_is_no_address);
    tcase_add_loop_test(tests, a_pointer_that_cannot_be_translated_still_gives_the_answer, 0, 2);
    tcase_add_loop_test(tests, shared_memory_survives_threads_that_return_early, 0, TEST_MODES);
    tcase_add_loop_test(tests, a_warp_waits_for_its_paused_lanes, TEST_MODE_NO_CLOCK,
                        TEST_MODES - 1);
    tcase_add_loop_test(tests, opencl_c_pauses_too, TEST_MODE_NO_CLOCK, TEST_MODES - 1);
    tcase_add_test(tests, local_arguments_may_be_swapped);
    tcase_add_loop_test(tests, packed_blocks_resume_in_their_own_places, TEST_MODE_ALWAYS_PAUSE,
                        TEST_MODES);
    tcase_add_loop_test(tests, a_block_in_step_pauses_together, TEST_MODE_ALWAYS_PAUSE, TEST_MODES);
    tcase_add_loop_test(tests, a_block_in_step_pauses_after_some_threads_return,
                        TEST_MODE_ALWAYS_PAUSE, TEST_MODES);
    tcase_add_test(tests, a_block_in_step_may_fill_static_shared_memory);
    tcase_add_test(tests, a_thread_resumes_in_the_branch_that_it_took);
    tcase_add_test(tests, a_window_gives_one_answer_on_both_sides_of_small);
    tcase_add_loop_test(tests, a_crowd_of_divergent_threads_survives_short_slices, 0, 2);
    tcase_add_test(tests, blocks_that_shrink_to_one_warp_all_have_room_to_pause);
    tcase_add_test(tests, blocks_that_wait_for_earlier_ones_are_not_starved);
    tcase_add_test(tests, pause_memory_follows_the_threads_in_flight);
    tcase_add_test(tests, a_branch_round_a_barrier_goes_the_right_way);
    tcase_add_test(tests, a_kernel_that_cannot_pause_says_so_and_still_runs);
}
