/* Pausing with more blocks than the device runs at once. */
#include "support/unbroken.h"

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
                     "k", nullptr);
    enum { BLOCKS = 400 };
    pc_buffer *sums = test_buffer(BLOCKS * sizeof(unsigned), nullptr);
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

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, packed_blocks_resume_in_their_own_places, TEST_MODE_ALWAYS_PAUSE,
                        TEST_MODES);
    tcase_add_loop_test(tests, a_crowd_of_divergent_threads_survives_short_slices, 0, 2);
    tcase_add_test(tests, blocks_that_shrink_to_one_warp_all_have_room_to_pause);
    tcase_add_test(tests, blocks_that_wait_for_earlier_ones_are_not_starved);
    tcase_add_test(tests, pause_memory_follows_the_threads_in_flight);
}
