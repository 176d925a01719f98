/* CUDA C++ that the front end cannot read. NVRTC checks most of it, and a card the rest. */
#include "support/support.h"

#include <string.h>

#define NEEDS_CUDA() SKIP_UNLESS(!test_on_opencl(), "the device is not a CUDA one")

/* Inline PTX and virtual functions are beyond the parser. */
#define BEYOND "asm volatile(\"\");"

static const char as_its_author_keeps_it[] =
    "#include <vector>\n#include <cstdint>\n#include <cuda_fp16.h>\n"
    "#include <cuda_fp8.h>\n#include <cuda_runtime.h>\n"
    "#include <cooperative_groups.h>\n#include <curand_kernel.h>\n#include <cublas_v2.h>\n"
    "#define MINUS(x) -x\n#define TWICE(x) x-MINUS(x)\n"
    "using namespace std;\nnamespace cg = cooperative_groups;\n"
    "static vector<float> results;\ntypedef std::vector<int> Ints;\n"
    "enum Mode { PLAIN, DOUBLED };\nconstexpr int three() { return 3; }\n"
    "__device__ __nv_fp8_e4m3 unread;\n__constant__ int bias = 5;\n__device__ unsigned visits;\n"
    "namespace shapes {\n"
    "struct Shape { __device__ virtual int sides() const { return 0; } };\n"
    "struct Triangle : Shape {\n"
    "    __device__ Triangle() : gridDim{three()} {}\n"
    "    void print() const { std::cout << gridDim; }\n"
    "    __device__ int sides() const override { return gridDim; }\n"
    "private:\n    int gridDim;\n};\n}\n"
    "__device__ uint64_t block() { return blockIdx.x + (uint64_t)gridDim.x * blockIdx.y; }\n"
    "__global__ void other(cublasHandle_t handle) { nonsense; }\n"
    "template <class T, Mode mode> __global__ void k(int *out, T *halves, T add, int n = 1);\n"
    "template <class T, Mode mode>\n"
    "__global__ void __launch_bounds__(64) k(int *out, T *halves, T add, int n)\n{\n"
    "    shapes::Triangle triangle;\n    const shapes::Shape &shape = triangle;\n"
    "    cg::grid_group grid = cg::this_grid();\n"
    "    assert(n > 0 && std::numeric_limits<float>::max() < INFINITY);\n"
    "    curandState state;\n    curand_init(1, 0, 0, &state);\n"
    "#pragma unroll\n    for (int i = 0; i < 2; i++) cg::this_thread_block().sync();\n"
    "    if (threadIdx.x || unread.__x) return;\n"
    "    atomicAdd(&visits, std::min(n, 1));\n"
    "    out[block()] += TWICE(grid.thread_rank()) + shape.sides() + bias + mode +\n"
    "                    (int)__half2float(__hadd(halves[0], add));\n}\n"
    "template __global__ void k<half, PLAIN>(int *, half *, half, int);\n"
    "int main() { k<half, DOUBLED><<<dim3(1), 2>>>(0, 0, 0); results.push_back(1); }\n";

static char *emit(const char *source, const char *name, const pc_kernel_options *options)
{
    char *text;
    ASSERT_OK(pc_emit(&text, source, name, "cuda", options));
    return test_defer(text, pc_free);
}

START_TEST(only_the_devices_part_is_passed)
{
    const char *text = emit(as_its_author_keeps_it, "k<half, DOUBLED>", nullptr);
    ck_assert(strstr(text, "#include <curand_kernel.h>") && strstr(text, "virtual int sides"));
    static const char *const hosts[] = {"main", "cublas", "vector", "cout", "nonsense"};
    for (size_t i = 0; i < COUNT(hosts); i++)
        ck_assert_msg(!strstr(text, hosts[i]), "%s was passed", hosts[i]);
    SKIP_UNLESS(test_check_cuda_form(as_its_author_keeps_it, "k<half, DOUBLED>", nullptr),
                "no NVRTC");
}
END_TEST

START_TEST(every_block_runs_once_and_sees_the_whole_grid)
{
    NEEDS_CUDA();
    enum { WIDTH = 701, HEIGHT = 53, BLOCKS = WIDTH * HEIGHT, THREADS = 64 };
    test_set_mode(_i);
    pc_kernel *kernel = test_compile(as_its_author_keeps_it, "k<half, DOUBLED>", nullptr);
    const pc_kernel_info *info = pc_kernel_get_info(kernel);
    ck_assert(info->grid_is_cut && !info->loops_pause && strstr(info->limitation, "kernel.cu:"));
    ck_assert_str_eq(info->parameters[1].type, "T *");

    pc_buffer *bias = test_variable(kernel, "bias"), *visits = test_variable(kernel, "visits");
    pc_buffer *out = test_buffer(BLOCKS * sizeof(int), nullptr);
    ASSERT_OK(pc_buffer_write(bias, 0, sizeof(int), &(int){100}));
    uint16_t one = 0x3c00;
    pc_buffer *halves = test_buffer(sizeof one, &one);
    const pc_launch *launch = PC_LAUNCH(.grid = {WIDTH, HEIGHT}, .block = {THREADS});
    ASSERT_FAILS(pc_run(kernel, launch, PC_ARGS(out, 2, PC_BYTES(one), 1)), PC_ERROR_ARGUMENT,
                 "halves");
    test_run(kernel, launch, PC_ARGS(out, halves, PC_BYTES(one), 1));
    const int *results = test_read(out);
    for (int block = 0; block < BLOCKS; block++)
        if (results[block] != 2 * THREADS * block + 106)
            ck_abort_msg("block %d gave %d", block, results[block]);
    ck_assert_uint_eq(*(unsigned *)test_read(visits), BLOCKS);
}
END_TEST

START_TEST(operators_linkage_and_packing_are_kept)
{
    static const char source[] =
        "#include <array>\n#pragma pack(2)\nstruct Tight { char tag; int value; };\n#pragma "
        "pack()\n"
        "struct Twice { __device__ int operator()(int x) const { return 2 * x; } };\n"
        "__device__ int operator+(Twice twice, int gridDim) { return twice(gridDim); }\n"
        "int operator-(Twice, int) { return host_only(); }\n"
        "extern \"C\" { __device__ int tally(3); }\n"
        "__global__ void k(int out[], float *) {" BEYOND
        "    static_assert(sizeof(Tight) == 6, \"\");\n"
        "    std::array<std::uint8_t, 2> pair = {1, 2};\n"
        "    out[cooperative_groups::this_grid().block_rank()] = Twice() + tally + pair[1]; }\n"
        "#include <cooperative_groups.h>\n";
    const char *text = emit(source, "k", nullptr);
    ck_assert(strstr(text, "twice(pc_own_gridDim)") && !strstr(text, "host_only"));
    SKIP_UNLESS(test_check_cuda_form(source, "k", nullptr), "no NVRTC");
}
END_TEST

START_TEST(one_kernel_may_not_launch_another)
{
    char *text;
    ASSERT_FAILS(pc_emit(&text,
                         "__global__ void child() {}\n__global__ void k() {" BEYOND
                         "\nchild<<<1, 1>>>(); }",
                         "k", "cuda", nullptr),
                 PC_ERROR_UNSUPPORTED, "kernel.cu:3", "one kernel from another");
}
END_TEST

START_TEST(cub_works)
{
    SKIP_UNLESS(test_check_cuda_form("#include <cub/cub.cuh>\n" SOURCE(__global__ void k(int *x) {
                                         using Reduce = cub::BlockReduce<int, 64>;
                                         __shared__ Reduce::TempStorage storage;
                                         x[blockIdx.x] = Reduce(storage).Sum(threadIdx.x);
                                     }),
                                     "k", nullptr),
                "no NVRTC");
}
END_TEST

static const char *const uncuttable[][2] = {
    {"auto grid = cooperative_groups::this_grid();\ngrid.sync();", "grid-wide"},
    {"\ncooperative_groups::sync(cooperative_groups::this_grid());", "grid-wide"},
    {"\nasm(\"mov.u32 %0, %%ctaid.x;\" : \"=r\"(*x));", "block's index"},
    {"\n*x = cooperative_groups::this_cluster().block_rank();", "clusters"},
};

START_TEST(what_must_not_be_cut_needs_a_whole_launch)
{
    const char *source =
        test_format("#include <cooperative_groups.h>\n__global__ void k(int *x) {" BEYOND "%s}",
                    uncuttable[_i][0]);
    char *text;
    ASSERT_FAILS(pc_emit(&text, source, "k", "cuda", nullptr), PC_ERROR_UNSUPPORTED, "kernel.cu:3",
                 uncuttable[_i][1], "whole launch");
    ck_assert(!strstr(emit(source, "k", PC_KERNEL_OPTIONS(.whole_launch = true)), "pc_enter"));
    ASSERT_FAILS(pc_emit(&text, source, "k", "opencl", nullptr), PC_ERROR_UNSUPPORTED,
                 "kernel.cu:2");
}
END_TEST

START_TEST(a_grid_sync_that_the_parser_reads_is_treated_alike)
{
    static const char source[] = "#include <cooperative_groups.h>\n__global__ void k(int *x) {\n"
                                 "cooperative_groups::this_grid().sync(); }";
    char *text;
    ASSERT_FAILS(pc_emit(&text, source, "k", "cuda", nullptr), PC_ERROR_UNSUPPORTED, "kernel.cu:3",
                 "whole launch");
    ASSERT_FAILS(pc_emit(&text, source, "k", "opencl", nullptr), PC_ERROR_UNSUPPORTED,
                 "kernel.cu:3");
    ck_assert(strstr(emit(source, "k", PC_KERNEL_OPTIONS(.whole_launch = true)), ".sync()"));
}
END_TEST

static const char *const stops[][2] = {{"assert(*x);", "assert"}, {"if (*x) __trap();", "__trap"}};

START_TEST(a_whole_launch_stops_as_a_plain_one_does)
{
    const char *source = test_format("__global__ void k(int *x) {\n%s }", stops[_i][0]);
    const pc_kernel_options *whole = PC_KERNEL_OPTIONS(.whole_launch = true);
    ck_assert(strstr(emit(source, "k", whole), _i ? "__trap" : "__assertfail"));
    test_check_cuda_form(source, "k", whole);
    char *text;
    ASSERT_FAILS(pc_emit(&text, source, "k", "opencl", whole), PC_ERROR_UNSUPPORTED, "kernel.cu:2",
                 stops[_i][1], "launched whole");
}
END_TEST

START_TEST(a_whole_launch_may_synchronise_its_grid)
{
    NEEDS_CUDA();
    pc_kernel *kernel = test_compile("#include <cooperative_groups.h>\n"
                                     "__global__ void k(int *x) {" BEYOND "atomicAdd(x, 1);"
                                     "cooperative_groups::this_grid().sync();"
                                     "x[1 + blockIdx.x] = *(volatile int *)x; }",
                                     "k", PC_KERNEL_OPTIONS(.whole_launch = true));
    pc_buffer *counts = test_buffer(5 * sizeof(int), nullptr);
    test_run(kernel, PC_LAUNCH(.grid = {4}, .block = {32}), PC_ARGS(counts));
    const int *seen = test_read(counts);
    for (int block = 0; block < 4; block++)
        ck_assert_int_eq(seen[1 + block], 128);
}
END_TEST

START_TEST(limits_hold_for_what_is_passed)
{
    char *text;
    const char *brackets = memset(test_alloc(1001), '(', 1000);
    const char *source = test_format("__global__ void k() { %s %s", _i ? BEYOND : "", brackets);
    source = test_format("%s 1 %s; }", source, (char *)memset(test_alloc(1001), ')', 1000));
    ASSERT_FAILS(pc_emit(&text, source, "k", "cuda", nullptr), PC_ERROR_COMPILE, "the limit");
}
END_TEST

START_TEST(errors_name_the_users_line)
{
    static const char source[] = "__global__ void k(int *x) {\n" BEYOND "\n\n*x = missing; }";
    pc_kernel *kernel;
    char *text;
    ASSERT_FAILS(pc_emit(&text, "__global__ void k(int *x) {\n*x = ; }", "k", "cuda", nullptr),
                 PC_ERROR_COMPILE, "kernel.cu:2");
    ASSERT_FAILS(pc_emit(&text, source, "absent", "cuda", nullptr), PC_ERROR_COMPILE, "absent");
    NEEDS_CUDA();
    ASSERT_FAILS(pc_kernel_compile(&kernel, test_device(), source, "k",
                                   PC_KERNEL_OPTIONS(.file_name = "mine.cu")),
                 PC_ERROR_COMPILE, "mine.cu:4", "missing");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_the_devices_part_is_passed);
    tcase_add_loop_test(tests, every_block_runs_once_and_sees_the_whole_grid, 0, TEST_MODES);
    tcase_add_test(tests, operators_linkage_and_packing_are_kept);
    tcase_add_test(tests, one_kernel_may_not_launch_another);
    tcase_add_test(tests, cub_works);
    tcase_add_loop_test(tests, what_must_not_be_cut_needs_a_whole_launch, 0, COUNT(uncuttable));
    tcase_add_test(tests, a_grid_sync_that_the_parser_reads_is_treated_alike);
    tcase_add_loop_test(tests, a_whole_launch_stops_as_a_plain_one_does, 0, COUNT(stops));
    tcase_add_test(tests, a_whole_launch_may_synchronise_its_grid);
    tcase_add_loop_test(tests, limits_hold_for_what_is_passed, 0, 2);
    tcase_add_test(tests, errors_name_the_users_line);
}
