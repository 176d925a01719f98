/* OpenCL C's builtins give through the library what the driver gives for the source itself. */
#include "support/support.h"

enum { THREADS = 32, SLOTS = 64 };

/* Each check leaves its bytes and its size, which shows the type that the front end gave it. */
/* clang-format off */
static const char typed_source[] =
    "#define KEEP(type, value) *(global type *)out = (value), out[8] = sizeof(value), out += 16;\n" SOURCE(
        kernel void k(global uint *out) {
            local float4 shared[32];
            int id = get_global_id(0);
            out += id * 64 * 16;
            float x = id * 0.37f - 3;
            float4 v = (float4)(x, -x, 2.5f, 0.75f), whole;
            int4 n = convert_int4_sat_rte(v * 9);
            uchar8 bytes = as_uchar8(n.xy);
            short small = id * 999;
            int exponent;
            KEEP(float4, clamp(v, 0, 1)) KEEP(float4, fmax(v, x)) KEEP(float4, mix(v, v * v, 0.25f))
            KEEP(float4, step(0.5f, v)) KEEP(float4, smoothstep(0.0f, 2.0f, v)) KEEP(float4, ldexp(v, n))
            KEEP(float4, fract(v, &whole) + whole) KEEP(float, frexp(x, &exponent) + exponent)
            KEEP(float, dot(v, v)) KEEP(float4, cross(v, v.yzxw)) KEEP(float, length(v.xyz))
            KEEP(float4, native_recip(v)) KEEP(int4, ilogb(v)) KEEP(int4, isless(v, v.wzyx))
            KEEP(int, isless(x, 0.0f)) KEEP(int, any(n) + all(small)) KEEP(float4, select(v, -v, n))
            KEEP(uint4, abs(n)) KEEP(ushort, abs(small)) KEEP(int, abs(id) > -1)
            KEEP(uchar8, add_sat(bytes, (uchar)200)) KEEP(ushort8, upsample(bytes, bytes))
            KEEP(short, clz(small)) KEEP(int4, mad24(n, n, n)) KEEP(uchar8, rotate(bytes, bytes))
            KEEP(long, mul_hi((long)id << 50, 1L << 30)) KEEP(char4, convert_char4_sat(n * 9))
            KEEP(float2, shuffle2(v, -v, (uint2)(id & 7, 1))) KEEP(uchar4, vload4(1, (uchar *)&bytes))
            KEEP(int, (vstore2(n.zw, 1, (int *)&n), n.z)) KEEP(int, FP_ILOGB0) KEEP(float, M_PI_F)
            KEEP(float, (vstore_half_rtz(x, 0, (half *)&small), vload_half(0, (half *)&small)))
            KEEP(uint, atomic_inc(out + 1) + atomic_cmpxchg(out + 2, 0, 7))
            shared[id] = v;
            barrier(CLK_LOCAL_MEM_FENCE);
            KEEP(float4, shared[31 - id]) KEEP(ulong, get_local_size(id % 3) + get_work_dim())
        });
/* clang-format on */

START_TEST(functions_keep_their_types_and_values)
{
    SKIP_UNLESS(test_on_opencl(), "OpenCL C needs the OpenCL backend");
    const pc_kernel_options *options =
        PC_KERNEL_OPTIONS(.language = PC_LANGUAGE_OPENCL, .no_fused_multiply_add = true);
    const pc_launch *launch = PC_LAUNCH(.grid = {1}, .block = {THREADS});
    pc_buffer *plain = test_buffer(64ULL * SLOTS * THREADS, nullptr);
    pc_buffer *sliced = test_buffer(64ULL * SLOTS * THREADS, nullptr);
    test_run(test_compile_plain(typed_source, "k", options), launch, PC_ARGS(plain));
    test_run(test_compile(typed_source, "k", options), launch, PC_ARGS(sliced));
    test_assert_same_bytes(plain, sliced);
}
END_TEST

START_TEST(asynchronous_copies_survive_a_pause)
{
    SKIP_UNLESS(test_on_opencl(), "OpenCL C needs the OpenCL backend");
    test_set_mode(TEST_MODE_ALWAYS_PAUSE);
    const char *source = SOURCE(kernel void k(global int2 *out, const global int2 *in, int turns) {
        local int2 tile[20];
        event_t event = async_work_group_strided_copy(tile, in, 20, 2, 0);
        int sum = 0;
        for (int i = 0; i < turns; i++)
            sum += i;
        wait_group_events(1, &event);
        tile[19 - get_local_id(1) * 4 - get_local_id(0)].y += sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        event = async_work_group_copy(out, tile, 20, 0);
        wait_group_events(1, &event);
    });
    int in[80];
    for (int i = 0; i < 80; i++)
        in[i] = i;
    pc_buffer *out = test_buffer(40 * sizeof(int), nullptr);
    test_run(test_compile(source, "k", AS_OPENCL_C), PC_LAUNCH(.grid = {1}, .block = {4, 2}),
             PC_ARGS(out, test_buffer(sizeof in, in), 5));
    const int *got = test_read(out);
    for (int i = 0; i < 40; i++)
        ck_assert_int_eq(got[i], i / 2 * 4 + i % 2 + (i % 2 && i >= 24 ? 10 : 0));
}
END_TEST

START_TEST(global_ids_start_at_the_offset)
{
    SKIP_UNLESS(test_on_opencl(), "OpenCL C needs the OpenCL backend");
    const char *source = SOURCE(kernel void k(global ulong *out) {
        out[get_global_id(0) - get_global_offset(0)] = get_global_id(0) + 100 * get_global_id(2) + 10 * get_work_dim();
    });
    pc_kernel *kernel = test_compile(source, "k", AS_OPENCL_C);
    pc_buffer *out = test_buffer(6 * sizeof(uint64_t), nullptr);
    test_run(kernel,
             PC_LAUNCH(.grid = {3, 1, 1}, .block = {2}, .global_offset = {1ULL << 32, 0, 7}),
             PC_ARGS(out));
    const uint64_t *got = test_read(out);
    for (uint64_t i = 0; i < 6; i++)
        ck_assert_uint_eq(got[i], (1ULL << 32) + 730 + i);
    ASSERT_FAILS(pc_run(test_compile("__global__ void k() {}", "k", nullptr),
                        PC_LAUNCH(.grid = {1}, .block = {1}, .global_offset = {1}), PC_NO_ARGS),
                 PC_ERROR_UNSUPPORTED, "global_offset is for OpenCL C");
}
END_TEST

START_TEST(images_are_refused)
{
    char *text = nullptr;
    ASSERT_FAILS(
        pc_emit(&text, "kernel void k(read_only image2d_t in) {}", "k", "opencl", AS_OPENCL_C),
        PC_ERROR_UNSUPPORTED, "images");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, functions_keep_their_types_and_values);
    tcase_add_test(tests, asynchronous_copies_survive_a_pause);
    tcase_add_test(tests, global_ids_start_at_the_offset);
    tcase_add_test(tests, images_are_refused);
}
