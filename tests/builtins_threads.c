/* CUDA C's builtins through which threads affect one another, or the world. */
#include "support/support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 64, BLOCKS = 3 };

/* A kernel states its own expectations, and records the line of one that fails. */
static const char *with_checks(const char *source)
{
    return test_format("#define EXPECT(...) if (!(__VA_ARGS__)) atomicMax(failed, __LINE__)\n"
                       "#line 1\n%s",
                       source);
}

static void run_checks(pc_kernel *kernel)
{
    pc_buffer *failed = test_buffer(sizeof(int), nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {BLOCKS}, .block = {BLOCK / 4, 4}), PC_ARGS(failed));
    int line = *(int *)test_read(failed);
    ck_assert_msg(!line, "the expectation on the kernel's line %d failed", line);
}

/* On CUDA, the Toolkit's own cooperative groups must agree. */
static void check_groups(const char *source)
{
    source = with_checks(test_format("#include <cooperative_groups.h>\n"
                                     "#include <cooperative_groups/reduce.h>\n"
                                     "#include <cooperative_groups/scan.h>\n"
                                     "namespace cg = cooperative_groups;\n#line 1\n%s",
                                     source));
    pc_kernel *kernel = test_compile(source, "k", nullptr);
    ck_assert(pc_kernel_get_info(kernel)->loops_pause);
    run_checks(kernel);
    if (!test_on_opencl())
        run_checks(test_compile_plain(source, "k", nullptr));
}

struct totals {
    double real64;
    uint64_t sum64, swapped64, or64;
    int64_t least64;
    float real32, last;
    int32_t sum, difference, least, tickets;
    uint32_t most, up, down, bits_and, bits_or, bits_xor;
};

static const char atomics_source[] = SOURCE(
    struct totals {
        double real64;
        unsigned long long sum64, swapped64, or64;
        long long least64;
        float real32, last;
        int sum, difference, least, tickets;
        unsigned most, up, down, bits_and, bits_or, bits_xor;
    };
    __device__ void contribute(totals *to, int i) {
        atomicAdd(&to->real64, i * 0.5);
        atomicAdd(&to->sum64, (1ULL << 32) + i);
        atomicCAS(&to->swapped64, 0, 1ULL << 40);
        atomicOr(&to->or64, 1ULL << i);
        atomicMin(&to->least64, -(1LL << 35) * i);
        atomicAdd(&to->real32, i);
        atomicExch(&to->last, 2.5f);
        atomicAdd(&to->tickets, atomicAdd_block(&to->sum, 1));
        atomicSub(&to->difference, i);
        atomicMin(&to->least, 10 - i);
        atomicMax(&to->most, 10 - i);
        atomicInc(&to->up, 9);
        atomicDec(&to->down, 9);
        atomicAnd(&to->bits_and, ~(1U << i % 8));
        atomicOr(&to->bits_or, 1U << i % 8);
        atomicXor(&to->bits_xor, i + 1);
        __threadfence();
    } __global__ void k(totals *out) {
        __shared__ totals shared;
        if (!threadIdx.x)
            shared = out[1];
        __syncthreads();
        contribute(out, threadIdx.x);
        contribute(&shared, threadIdx.x);
        __syncthreads();
        if (!threadIdx.x)
            out[1] = shared;
    });

START_TEST(atomics_work_in_global_and_shared_memory)
{
    SKIP_UNLESS(pc_device_get_info(test_device())->has_doubles, "the device has no doubles");
    const struct totals start[2] = {{.bits_and = 0xfff}, {.bits_and = 0xfff}};
    pc_buffer *out = test_buffer(sizeof start, start);
    test_run(test_compile(atomics_source, "k", nullptr), PC_LAUNCH(.grid = {1}, .block = {64}),
             PC_ARGS(out));
    const struct totals wanted = {.real64 = 1008,
                                  .sum64 = (64ULL << 32) + 2016,
                                  .swapped64 = 1ULL << 40,
                                  .or64 = UINT64_MAX,
                                  .least64 = -(63LL << 35),
                                  .real32 = 2016,
                                  .last = 2.5F,
                                  .sum = 64,
                                  .difference = -2016,
                                  .least = -53,
                                  .tickets = 2016,
                                  .most = UINT32_MAX,
                                  .up = 4,
                                  .down = 6,
                                  .bits_and = 0xf00,
                                  .bits_or = 0xff,
                                  .bits_xor = 64};
    const struct totals both[] = {wanted, wanted};
    test_assert_same_bytes(out, test_buffer(sizeof both, both));
}
END_TEST

START_TEST(shuffles_and_votes_take_every_type)
{
    const char *source = with_checks(
        "__global__ void k(int *failed) {\n"
        "int me = threadIdx.y * blockDim.x + threadIdx.x, lane = me % 32;\n"
        "EXPECT(__shfl_sync(~0U, me * 0.5f, 3) == (me - lane + 3) * 0.5f);\n"
        "EXPECT(__shfl_xor_sync(~0U, -me * (1LL << 30), 5) == -(me ^ 5) * (1LL << 30));\n"
        "EXPECT(__shfl_up_sync(~0U, (short)-me, 2, 8) == (me % 8 < 2 ? -me : 2 - me));\n"
        "EXPECT(__shfl_down(me, 1) == me + (lane < 31));\n"
        "if (lane < 8) EXPECT(__shfl_down_sync(0xff, me, 4) == (lane < 4 ? me + 4 : 0));\n"
        "EXPECT(__any_sync(~0U, me == 40) == (me >= 32));\n"
        "EXPECT(__all(me != 40) == (me < 32));\n"
        "EXPECT(__syncthreads_or(me == 40) - __syncthreads_and(me != 40) == 1);\n"
        "if (0x80000106 >> lane & 1) EXPECT(__reduce_add_sync(0x80000106, lane) == 42);\n"
        "EXPECT(__reduce_min_sync(~0U, 5 - lane) == -26);\n"
        "EXPECT(__match_any_sync(~0U, me % 4) == 0x11111111U << me % 4);\n"
        "int agree; __syncwarp();\n"
        "EXPECT(__match_all_sync(~0U, me / 40, &agree) == (me < 32 ? ~0U : 0));\n"
        "}");
    run_checks(test_compile(source, "k", nullptr));
}
END_TEST

START_TEST(dead_ends_mislead_no_thread)
{
    static const char *const ways[] = {
        "v = __shfl_xor_sync(~0U, v, 1);"
        "switch (me & 3) { case 0: v /= n; break; case 1: v %= n + 4; break;"
        "                  case 2: v /= n + 1; break; case 3: v %= n + 8; }",
        "v = __shfl_xor_sync(~0U, v, 1); bool odd = me & 1, high = me & 2; int q = odd + 2 * high;"
        "if (q == 3) v %= n + 8; else if (q == 1) v %= n + 4;"
        "else if (q == 2) v /= n + 1; else if (q == 0) v /= n; else __builtin_unreachable();",
        "v = __shfl_xor_sync(~0U, v, 1); int *four = out - me % 4; out = 0;"
        "switch (me % (n + 1)) { case 0: v /= n; out = four; break;"
        "  case 1: v %= n + 4; out = four + 1; break; case 2: v /= n + 1; out = four + 2; break;"
        "  case 3: v %= n + 8; out = four + 3; }",
        "for (unsigned i = me; i < 1; i += blockDim.x) cells[i] += n;"
        "__syncthreads(); v = cells[0] - (me & 1 ? 59 - (me & 2) / 2 : 43 + (me & 2) / 2 * 5);",
    };
    const char *source =
        test_format("__global__ void k(int *out, int n) {"
                    "  __shared__ int cells[32];"
                    "  unsigned me = threadIdx.x;"
                    "  cells[me] = 60; __syncthreads();"
                    "  int v = cells[31 - me / 2]; out += me; *out += 1; %s *out += v; }",
                    ways[_i]);
    pc_buffer *buffer = test_buffer(32 * sizeof(int), nullptr);
    test_run(test_compile(source, "k", nullptr), PC_LAUNCH(.grid = {1}, .block = {32}),
             PC_ARGS(buffer, 3));
    const int *out = test_read(buffer), expected[] = {21, 5, 16, 6};
    for (int i = 0; i < 32; i++)
        ck_assert_int_eq(out[i], expected[i % 4]);
}
END_TEST

START_TEST(a_large_helper_sees_the_kernel_s_shared_memory)
{
    const char *source =
        with_checks("struct view { const unsigned *at; __device__ view(unsigned *at) : at(at) {}\n"
                    "  __device__ unsigned operator[](unsigned i) const { return at[i]; } };\n"
                    "template <class T> __device__ unsigned walk(T steps, unsigned at) {\n"
                    "#pragma unroll\n"
                    "for (int i = 0; i < 40; i++) at += steps[(at * 31 + i) % 8] ^ at >> 9;\n"
                    "return at; }\n"
                    "__global__ void k(int *failed) {\n"
                    "__shared__ unsigned steps[64];\n"
                    "unsigned me = threadIdx.y * blockDim.x + threadIdx.x;\n"
                    "steps[me] = 3 + me / 8;\n"
                    "__syncthreads();\n"
                    "EXPECT(walk(steps, me) + walk(steps, 2 * me) == 3 * me + 240);\n"
                    "EXPECT(walk<view>(steps, me) + walk<view>(steps, 2 * me) == 3 * me + 240);\n"
                    "}");
    run_checks(test_compile(source, "k", nullptr));
}
END_TEST

START_TEST(cooperative_groups_cover_the_block_and_its_tiles)
{
    check_groups("__device__ int mirror(cg::thread_group group, int *room, int value) {\n"
                 "  room[group.thread_rank()] = value; group.sync();\n"
                 "  return room[group.size() - 1 - group.thread_rank()];\n"
                 "}\n"
                 "__global__ void k(int *failed) {\n"
                 "__shared__ int room[64];\n"
                 "cg::thread_block block = cg::this_thread_block();\n"
                 "int me = block.thread_rank();\n"
                 "EXPECT(me == threadIdx.y * 16 + block.thread_index().x && block.size() == 64);\n"
                 "EXPECT(cg::this_grid().thread_rank() == blockIdx.x * 64 + me);\n"
                 "EXPECT(mirror(block, room, me) == 63 - me);\n"
                 "cg::sync(block);\n"
                 "cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);\n"
                 "EXPECT(tile.meta_group_rank() == me / 8 && tile.meta_group_size() == 8);\n"
                 "EXPECT(tile.shfl(me, 1) == me / 8 * 8 + 1);\n"
                 "EXPECT(tile.shfl_xor(make_float3(1, 2, me), 1).z == (me ^ 1));\n"
                 "EXPECT(tile.ballot(me % 8 == 2) == 4);\n"
                 "EXPECT(cg::reduce(tile, me, cg::greater<int>()) == (me | 7));\n"
                 "EXPECT(cg::exclusive_scan(tile, 2) == me % 8 * 2);\n"
                 "EXPECT(tile.match_any(me / 2) == 3U << (me & 6));\n"
                 "}");
}
END_TEST

START_TEST(any_lanes_of_a_warp_form_a_group)
{
    check_groups(
        "__global__ void k(int *failed) {\n"
        "__shared__ unsigned tickets, taken;\n"
        "auto warp = cg::tiled_partition<32>(cg::this_thread_block());\n"
        "int lane = warp.thread_rank(), rank = lane / 3, size = lane % 3 == 2 ? 10 : 11;\n"
        "cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);\n"
        "EXPECT(third.thread_rank() == rank && third.size() == size);\n"
        "EXPECT(third.shfl(lane, 9) == 27 + lane % 3);\n"
        "EXPECT(third.shfl_down(lane, 2) == (rank + 2 < size ? lane + 6 : lane));\n"
        "EXPECT(third.ballot(rank % 4 == 1) == 0x222);\n"
        "EXPECT(cg::inclusive_scan(third, rank) == rank * (rank + 1) / 2);\n"
        "auto half = cg::binary_partition(third, rank < 4);\n"
        "EXPECT(cg::reduce(half, rank, cg::greater<int>()) == (rank < 4 ? 3 : size - 1));\n"
        "if (!threadIdx.x && !threadIdx.y) tickets = taken = 0; __syncthreads();\n"
        "if (lane % 4 == 1) {\n"
        "  auto active = cg::coalesced_threads();\n"
        "  unsigned first = active.thread_rank() ? 0 : atomicAdd(&tickets, active.size());\n"
        "  atomicOr(&taken, 1U << (active.shfl(first, 0) + active.thread_rank()));\n"
        "}\n"
        "__syncthreads(); EXPECT(taken == 0xffff);\n"
        "}");
}
END_TEST

static const char *printed_by(const char *source, pc_args args)
{
    pc_kernel *kernel = test_compile(source, "k", nullptr);
    const char *path = test_scratch_path("printed");
    FILE *file = fopen(path, "w");
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    ck_assert(file && saved >= 0);
    dup2(fileno(file), STDOUT_FILENO);
    pc_status status = pc_run(kernel, PC_LAUNCH(.grid = {1}, .block = {1}), args);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    fclose(file);
    ASSERT_OK(status);
    return test_read_file(path);
}

START_TEST(printf_prints_as_in_c)
{
    const char *source = SOURCE(__global__ void k(long long big, size_t size, float real) {
        printf("%lld %zu %5.2lf %s %c %02x"
               "%d\n",
               big, size, real, "text", 'c', 10, true);
    });
    ck_assert_str_eq(printed_by(source, PC_ARGS(-(1LL << 40), 1ULL << 33, 1.5)),
                     "-1099511627776 8589934592  1.50 text c 0a1\n");
}
END_TEST

START_TEST(printf_finds_strings_in_every_space)
{
    const char *driver = pc_device_get_info(test_device())->driver;
    SKIP_UNLESS(!strstr(driver, "rusticl"), "rusticl prints only literals");
    SKIP_UNLESS(!strstr(driver, "Oclgrind"), "Oclgrind looks for every string in global memory");
    const char *source = SOURCE(__constant__ char set[] = "set"; __global__ void k(const char *given, int one) {
        __shared__ char shared[2];
        char own[] = "own";
        shared[0] = own[one] = 'a';
        shared[1] = 0;
        printf("%s %s %s %s %s\n", one ? "yes" : "no", set, given, shared, own);
    });
    ck_assert_str_eq(printed_by(source, PC_ARGS(test_buffer(sizeof "given", "given"), 1)),
                     "yes set given a oan\n");
}
END_TEST

START_TEST(printf_gets_each_driver_s_own_lengths)
{
    const char *source = SOURCE(__global__ void k(size_t n) { printf("%%zu %zu %hd", n, 1); });
    char *text = nullptr;
    ASSERT_OK(pc_emit(&text, source, "k", _i ? "opencl" : "cuda", nullptr));
    ck_assert(strstr(test_defer(text, pc_free), _i ? "\"%%zu %lu %hd\"" : "\"%%zu %llu %hd\""));
}
END_TEST

static const char *const refusals[][2] = {
    {"x[0] = j0f(x[1]);", "j0f"},
    {"x[0] = __fadd_rz(x[1], x[2]);", "__fadd_rz"},
    {"x[0] = tex1Dfetch(0, 1);", "textures"},
    {"x[0] = __half2float(1);", "half precision"},
    {"printf(\"%*f\", 3, x[0]);", "width or precision"},
    {"float *room = (float *)malloc(4); x = x ? x : room; free(x);", "no equivalent"},
    {"cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block()).sync();",
     "32 threads"},
    {"x[0] = clock();", "clock"},
    {"x[0] = __activemask();", "__activemask"},
};

START_TEST(what_opencl_lacks_is_refused_by_name)
{
    char *text = nullptr;
    const char *source = test_format("__global__ void k(float *x) {\n%s\n}", refusals[_i][0]);
    ASSERT_FAILS(pc_emit(&text, source, "k", "opencl", nullptr), PC_ERROR_UNSUPPORTED,
                 ":2:", refusals[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, atomics_work_in_global_and_shared_memory);
    tcase_add_test(tests, shuffles_and_votes_take_every_type);
    tcase_add_loop_test(tests, dead_ends_mislead_no_thread, 0, 4);
    tcase_add_test(tests, a_large_helper_sees_the_kernel_s_shared_memory);
    tcase_add_test(tests, cooperative_groups_cover_the_block_and_its_tiles);
    tcase_add_test(tests, any_lanes_of_a_warp_form_a_group);
    tcase_add_test(tests, printf_prints_as_in_c);
    tcase_add_test(tests, printf_finds_strings_in_every_space);
    tcase_add_loop_test(tests, printf_gets_each_driver_s_own_lengths, 0, 2);
    tcase_add_loop_test(tests, what_opencl_lacks_is_refused_by_name, 0, COUNT(refusals));
}
