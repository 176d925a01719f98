/* What a thread keeps across a pause. random/ covers control flow. */
#include "support/unbroken.h"

#include <string.h>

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
                     "k", nullptr);
    enum { THREADS = 37 * 5 };
    pc_buffer *counts = test_buffer(5 * sizeof(unsigned), nullptr);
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
                                     "k", nullptr);
    pc_buffer *count = test_buffer(sizeof(int), nullptr), *none = nullptr;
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

#define SKIP_ON_LLVMPIPE()                                                    \
    SKIP_UNLESS(!strstr(pc_device_get_info(test_device())->name, "llvmpipe"), \
                "llvmpipe cuts loops short, so those that cannot pause are refused")

/* Only NVIDIA's addresses outlast a launch, so elsewhere these run without pausing. */
START_TEST(a_pointer_that_cannot_be_translated_still_gives_the_answer)
{
    static const char *const holders[] = {
        "__shared__ unsigned items[3], *shared[2]; items[threadIdx.x] = 1;"
        "shared[1] = items; __syncthreads(); unsigned **holder = shared + 1;",
        "unsigned items[3] = {1, 1, 1}; size_t arena[2];"
        "unsigned **holder = (unsigned **)arena; *holder = items;",
    };
    SKIP_ON_LLVMPIPE();
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *kernel = test_compile(
        test_format("__global__ void k(unsigned *sum, int turns) { %s"
                    "  for (int i = 0; i < turns; i++) atomicAdd(sum, (*holder)[i %% 3]); }",
                    holders[_i]),
        "k", nullptr);
    ck_assert(test_on_gpu() || !pc_kernel_get_info(kernel)->loops_pause);
    pc_buffer *sum = test_buffer(sizeof(unsigned), nullptr);
    /* Long enough that the host asks whether each launch ran to its end. */
    const unsigned turns = test_on_gpu() ? TURNS : 20000;
    test_run(kernel, PC_LAUNCH(.grid = {5}, .block = {3}), PC_ARGS(sum, turns));
    ck_assert_uint_eq(*(unsigned *)test_read(sum), 5 * 3 * turns);
}
END_TEST

START_TEST(a_pointer_into_a_string_still_gives_the_answer)
{
    SKIP_ON_LLVMPIPE();
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *kernel = test_compile("__global__ void k(int *number, int digits) {"
                                     "  const char *at = \"31415926\";"
                                     "  while (digits--) *number = *number * 10 + *at++ - '0'; }",
                                     "k", nullptr);
    pc_buffer *number = test_buffer(sizeof(int), nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(number, 7));
    ck_assert_int_eq(*(int *)test_read(number), 3141592);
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

START_TEST(a_thread_resumes_in_a_branch_that_it_jumped_into)
{
    compare_with_whole_launch(
        "__global__ void k(unsigned *out, int turns) {"
        "  unsigned me = threadIdx.x, sum = me, tries = 0;"
        "  if (me % 2) goto slow;"
        "  if (turns < 0) { slow: for (int i = 0; i < turns; i++) sum = sum * 3 + i; }"
        "  switch (me % 3) {"
        "  default: if (turns < 0) { case 1: for (int i = 0; i < turns; i++) sum = sum * 5 + i; } }"
        "  if (me < 2) { again: for (int i = 0; i < turns; i++) sum = sum * 7 + i; }"
        "  if (++tries < 3) goto again;"
        "  out[me] = sum; }",
        PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {1}, .block = {6}), TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

/* The helper's string makes its result a pointer of unknown origin. */
START_TEST(a_pointer_outside_its_array_moves_with_it)
{
    compare_with_whole_launch(
        "__device__ unsigned *row(unsigned *rows, int i) { return rows + (\"02\"[i] - '0'); }"
        "__global__ void k(unsigned *out, int turns) {"
        "  __shared__ unsigned tile[20];"
        "  unsigned me = threadIdx.x, sum = 1, mine[4] = {me}, *from_one = row(mine, 0) - 1;"
        "  for (int i = me; i < 20; i += 8) tile[i] = i + blockIdx.x;"
        "  __syncthreads();"
        "  for (int i = 0; i < turns; i++)"
        "    for (unsigned *at = row(tile, i % 2) + me; at < tile + 20; at += 8)"
        "      sum = sum * 3 + (from_one[1 + sum % 4] += *at);"
        "  out[blockIdx.x * 8 + me] = sum; }",
        PC_LANGUAGE_CUDA, PC_LAUNCH(.grid = {16}, .block = {8}), TEST_MODE_ALWAYS_PAUSE);
}
END_TEST

START_TEST(a_window_gives_one_answer_on_both_sides_of_small)
{
    pc_kernel *kernel = test_compile("__global__ void k(unsigned *sums, int radius) {"
                                     "  for (int y = -radius; y <= radius; y++)"
                                     "    for (int x = -radius; x <= radius; x++) {"
                                     "      if (x == y) goto next;"
                                     "      sums[threadIdx.x] += x * x + y; next:; } }",
                                     "k", nullptr);
    test_knobs()->zero_slice = true;
    for (int radius = -1; radius < 40; radius += 2) {
        pc_buffer *sums = test_buffer(2 * sizeof(unsigned), nullptr);
        pc_progress report =
            test_run(kernel, PC_LAUNCH(.grid = {1}, .block = {2}), PC_ARGS(sums, radius));
        int expected = radius < 0 ? 0 : 2 * radius * (radius * (radius + 1) * (2 * radius + 1) / 3);
        ck_assert_int_eq(((int *)test_read(sums))[1], expected);
        ck_assert(radius < 39 || report.block_pauses > 0);
    }
}
END_TEST

START_TEST(a_kernel_that_cannot_pause_says_so_and_still_runs)
{
    SKIP_ON_LLVMPIPE();
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    pc_kernel *kernel = test_compile("__global__ void k(unsigned long long *out, int turns) {\n"
                                     "  int mine = 0;\n"
                                     "  out[1] = (unsigned long long)&mine;\n"
                                     "  for (int i = 0; i < turns; i++) mine += i;\n"
                                     "  out[0] = mine; }",
                                     "k", nullptr);
    const pc_kernel_info *info = pc_kernel_get_info(kernel);
    ck_assert(info->grid_is_cut && !info->loops_pause);
    ck_assert_msg(strstr(info->limitation, ":3:") && strstr(info->limitation, "'mine'"), "%s",
                  info->limitation);
    pc_buffer *out = test_buffer(2 * sizeof(uint64_t), nullptr);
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
    tcase_add_test(tests, pointers_that_are_copied_as_bytes_survive);
    tcase_add_test(tests, a_size_beside_a_pointer_is_no_address);
    tcase_add_loop_test(tests, a_pointer_that_cannot_be_translated_still_gives_the_answer, 0, 2);
    tcase_add_test(tests, a_pointer_into_a_string_still_gives_the_answer);
    tcase_add_test(tests, single_shared_bytes_survive);
    tcase_add_test(tests, a_thread_resumes_in_the_branch_that_it_took);
    tcase_add_test(tests, a_thread_resumes_in_a_branch_that_it_jumped_into);
    tcase_add_test(tests, a_pointer_outside_its_array_moves_with_it);
    tcase_add_test(tests, a_window_gives_one_answer_on_both_sides_of_small);
    tcase_add_test(tests, a_kernel_that_cannot_pause_says_so_and_still_runs);
}
