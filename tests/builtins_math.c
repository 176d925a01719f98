/* CUDA C's math and integer functions on the device, against the host's. */
#include "support/support.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 256 };

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return *state ^ *state >> 29;
}

static pc_buffer *run_on_samples(const char *source, const void *inputs, size_t checks)
{
    pc_buffer *out = test_buffer(8 * checks * SAMPLES, nullptr);
    test_run(test_compile(source, "k", nullptr), PC_LAUNCH(.grid = {SAMPLES / 64}, .block = {64}),
             PC_ARGS(test_buffer(8 * 3 * SAMPLES, inputs), out, checks));
    return out;
}

#define STATEMENT(device, ...) "*out = " #device "; out++;\n"
#define NAME(device, ...) #device,
#define HOST(device, host) *wanted++ = (host);

/* ---- Math: x is in (-4, 4), y in (0.1, 4.1) and z in (-1, 1) ---- */

#define SAME(CHECK, call) CHECK(call, call)
constexpr double PI = 3.141592653589793;
/* clang-format off */
#define MATH(C)                                                                                   \
    SAME(C, fabs(x)) SAME(C, ceil(x)) SAME(C, floor(x)) SAME(C, trunc(x)) SAME(C, rint(x))        \
    SAME(C, round(x)) SAME(C, nearbyint(x)) SAME(C, logb(y)) SAME(C, sqrt(y)) SAME(C, cbrt(x))    \
    SAME(C, exp(x)) SAME(C, exp2(x)) SAME(C, expm1(x)) SAME(C, log(y)) SAME(C, log2(y))           \
    SAME(C, log10(y)) SAME(C, log1p(y)) SAME(C, sin(x)) SAME(C, cos(x)) SAME(C, tan(z))           \
    SAME(C, asin(z)) SAME(C, acos(z)) SAME(C, atan(x)) SAME(C, sinh(x)) SAME(C, cosh(x))          \
    SAME(C, tanh(x)) SAME(C, asinh(x)) SAME(C, acosh(y + 1)) SAME(C, atanh(z)) SAME(C, erf(x))    \
    SAME(C, erfc(x)) SAME(C, lgamma(y + 3)) SAME(C, tgamma(y)) SAME(C, fmin(x, y))                \
    SAME(C, fmax(x, y)) SAME(C, copysign(y, x)) SAME(C, fdim(x, y)) SAME(C, nextafter(x, y))      \
    SAME(C, hypot(x, y)) SAME(C, atan2(x, y)) SAME(C, pow(y, x)) SAME(C, pow(x, 3))               \
    SAME(C, fmod(x, y)) SAME(C, fmod(x, 3)) SAME(C, remainder(x, y)) SAME(C, fma(x, y, z))        \
    SAME(C, ldexp(x, 5)) SAME(C, scalbn(x, -2)) SAME(C, scalbln(x, 3)) SAME(C, ilogb(y))          \
    SAME(C, (double)lrint(x)) SAME(C, (double)llround(x)) SAME(C, sqrt(2))                        \
    C(abs(x), fabs(x)) C(min(x, y), fmin(x, y)) C(max(x, NAN), x) C(std::max(x, y), fmax(x, y))   \
    C(isnan(std::max<real>(NAN, x)), 1) C(rsqrt(y), 1 / sqrt(y)) C(rcbrt(x), 1 / cbrt(x))           \
    C(exp10(x), pow(10, x)) C(std::clamp<real>(x, 0, 1), fmin(fmax(x, 0), 1))                     \
    C(sinpi(z / 4), sin(PI * z / 4)) C(cospi(z / 4), cos(PI * z / 4))                             \
    C(rhypot(x, y), 1 / hypot(x, y)) C(norm3d(x, y, z), sqrt(x * x + y * y + z * z))              \
    C(rnorm3d(x, y, z), 1 / sqrt(x * x + y * y + z * z)) C(norm4d(x, x, x, x), 2 * fabs(x))       \
    C(rnorm4d(y, y, y, y), 0.5 / y) C(erfinv(z), inverse_erfc(1 - (long double)z))                \
    C(erfinv(z / (1 << 30)), z / (1 << 30) * sqrt(PI) / 2) C(erfcinv(y / 4), inverse_erfc(y / 4)) \
    C(erfcinv(ldexp(y, -100)), inverse_erfc(ldexp(y, -100))) C(isinf(erfinv(x / x)), 1)           \
    C(normcdfinv(y / 8), -sqrt(2) * inverse_erfc(y / 4))                                          \
    C(normcdf(x * 2), (double)(erfcl(-x * sqrtl(2)) / 2))                                         \
    C(erfcx(x), scaled_erfc(x)) C(erfcx(y * 8), scaled_erfc(y * 8))                               \
    C((frexp(x, &n), n), ilogb(x) + 1) C((modf(x, &t), t), trunc(x))                              \
    C(remquo(x, y, &n), remainder(x, y)) C(ilogb(x * NAN), INT_MIN)                               \
    C((sincos(x, &t, &shared[threadIdx.x]), t * shared[threadIdx.x]), sin(x) * cos(x))            \
    C((sincospi(z / 4, &t, &u), t / u), tan(PI * z / 4))                                          \
    C(isnan(x * NAN) + isnan(x), 1) C(isinf(y * INFINITY) + isfinite(x), 2) C(signbit(x), x < 0)  \
    C(cuCabs(cuCdiv(make_cuDoubleComplex(x, y), make_cuDoubleComplex(y * 1e300, 0))) * 1e300,     \
      hypot(x, y) / y)                                                                            \
    C(cuCimagf(cuCmulf(make_cuComplex(2, 3), cuConjf(make_cuComplex(5, 7)))), 1)

#define FAST_MATH(C)                                                                              \
    C(__sinf(z) + 2, sin(z) + 2) C(__cosf(z), cos(z)) C(__tanf(z) + 4, tan(z) + 4)                \
    C(__expf(x), exp(x)) C(__exp10f(z), pow(10, z)) C(__logf(y + 2), log(y + 2))                  \
    C(__log2f(y + 2), log2(y + 2)) C(__log10f(y + 2), log10(y + 2)) C(__powf(y, z), pow(y, z))    \
    C(__fdividef(x, y), x / y) C(fdividef(x, y), x / y) C(__saturatef(x), fmin(fmax(x, 0), 1))    \
    C(__saturatef(x * NAN), 0) C(__frsqrt_rn(y), 1 / sqrt(y)) C(__frcp_rn(y), 1 / y)              \
    C(__fsqrt_rn(y), sqrt(y)) C(__fdiv_rn(x, y), x / y) C(__fmaf_rn(x, y, z), fma(x, y, z))       \
    C(__ddiv_rn(x, y), x / y) C(sinf(x), sin(x)) C(erff(x), erf(x)) C(modff(x, &t), x - trunc(x)) \
    C((__sincosf(z, &t, &u), t + u + 2), sin(z) + cos(z) + 2)                                     \
    C(__fadd_rn(__fmul_rn(x, y), -(float)((double)x * y)), 0)                                     \
    C(__fmul_rn(x, y) - (float)((double)x * y), 0) C(__fsub_rn(x * y, (double)x * y), 0)          \
    C(__dmul_rn(x / 3.0, y) - __dmul_rn(y, x / 3.0), 0)
/* clang-format on */

static double scaled_erfc(long double x)
{
    return (double)(expl(x * x) * erfcl(x));
}

static double inverse_erfc(long double value)
{
    long double low = -30, high = 30;
    for (int turn = 0; turn < 100; turn++)
        *(erfcl((low + high) / 2) > value ? &low : &high) = (low + high) / 2;
    return (double)low;
}

static void host_math(double x, double y, double z, double *wanted)
{
    MATH(HOST)
}

static void host_fast_math(double x, double y, double z, double *wanted)
{
    FAST_MATH(HOST)
}

static const char *const math_names[] = {MATH(NAME)}, *const fast_names[] = {FAST_MATH(NAME)};

static const struct math_run {
    const char *real, *statements, *const *names;
    size_t count;
    void (*host)(double x, double y, double z, double *wanted);
    double tolerance;
} math_runs[] = {
    {"float", MATH(STATEMENT), math_names, COUNT(math_names), host_math, 20 * FLT_EPSILON},
    {"double", MATH(STATEMENT), math_names, COUNT(math_names), host_math, 20 * DBL_EPSILON},
    {"float", FAST_MATH(STATEMENT), fast_names, COUNT(fast_names), host_fast_math, 1e-5},
};

START_TEST(math_matches_the_host)
{
    SKIP_UNLESS(pc_device_get_info(test_device())->has_doubles, "the device has no doubles");
    const struct math_run *run = &math_runs[_i];
    double in[SAMPLES][3], wanted[COUNT(math_names)];
    uint64_t state = 1;
    for (size_t i = 0; i < SAMPLES; i++)
        for (size_t j = 0; j < 3; j++) {
            double unit = (double)(next_random(&state) >> 44 | 1) / (1 << 20);
            in[i][j] = j == 0 ? 8 * unit - 4 : j == 1 ? 4 * unit + 0.125 : 2 * unit - 1;
        }
    const char *source = test_format(
        "using namespace std; typedef %s real;\n__global__ void k(const double *in, double *out, "
        "int checks) {\n"
        "__shared__ real shared[64]; int i = blockIdx.x * blockDim.x + threadIdx.x, n;\n"
        "real x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2], t, u; out += i * checks;\n%s}",
        run->real, run->statements);
    const double *got = test_read(run_on_samples(source, in, run->count));
    for (size_t i = 0; i < SAMPLES; i++, got += run->count) {
        run->host(in[i][0], in[i][1], in[i][2], wanted);
        for (size_t j = 0; j < run->count; j++)
            if (!(fabs(got[j] - wanted[j]) <= run->tolerance * fabs(wanted[j])))
                ck_abort_msg("%s in %s at (%a, %a, %a) is %.17g, not %.17g", run->names[j],
                             run->real, in[i][0], in[i][1], in[i][2], got[j], wanted[j]);
    }
}
END_TEST

/* ---- Integers: p, q and r are any 64 bits; a, b, c their low words, and i, j those signed ---- */

static uint64_t reversed(uint64_t bits, int count)
{
    uint64_t result = 0;
    for (; count--; bits >>= 1)
        result = result << 1 | (bits & 1);
    return result;
}

static uint64_t high_product(uint64_t p, uint64_t q)
{
    __extension__ typedef unsigned __int128 wide;
    return (uint64_t)((wide)p * q >> 64);
}

static uint32_t permuted(uint64_t bytes, uint32_t selector)
{
    uint32_t result = 0;
    for (int i = 3; i >= 0; i--)
        result = result << 8 | (uint8_t)(bytes >> 8 * (selector >> 4 * i & 7));
    return result;
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t float_toward_zero(uint32_t value)
{
    float nearest = (float)value;
    return bits_of(nearest > (double)value ? nextafterf(nearest, 0) : nearest);
}

#define LOW24(x) ((int64_t)((x) & 0xffffff) - (((x) & 0x800000) << 1))
#define JOINED ((uint64_t)b << 32 | a)
#define BYTE(word, n) ((int)((word) >> 8 * (n) & 0xff))
#define SIGNED_BYTE(word, n) ((BYTE(word, n) ^ 0x80) - 0x80)
#define EACH_BYTE(F) \
    (((F(0)) & 0xffLL) | ((F(1)) & 0xffLL) << 8 | ((F(2)) & 0xffLL) << 16 | ((F(3)) & 0xffLL) << 24)
#define SUM_BYTES(F) ((F(0)) + (F(1)) + (F(2)) + (F(3)))
#define SIGNED_PRODUCT(n) SIGNED_BYTE(a, n) * SIGNED_BYTE(b, n)
#define PRODUCT(n) BYTE(a, n) * BYTE(b, n)
#define CAPPED_SUM(n) BYTE(a, n) + BYTE(b, n) > 255 ? 255 : BYTE(a, n) + BYTE(b, n)
#define DISTANCE(n) llabs(SIGNED_BYTE(a, n) - SIGNED_BYTE(b, n))
#define CAPPED_SIZE(n) llabs(SIGNED_BYTE(a, n)) - (BYTE(a, n) == 128)
#define SIGNED_SUM(n) (SIGNED_BYTE(a, n) + SIGNED_BYTE(b, n))
#define AVERAGE(n) SIGNED_SUM(n) / 2 + SIGNED_SUM(n) % 2
#define IS_LESS(n) SIGNED_BYTE(a, n) < SIGNED_BYTE(b, n)
#define MASK_IF_MORE(n) -(BYTE(a, n) > BYTE(b, n))

/* clang-format off */
#define INTEGERS(C)                                                                               \
    C(abs(i | 1) - 5000000000, llabs(i | 1) - 5000000000) C(-abs(i % 9), -llabs(i % 9))           \
    C(llabs((long long)p | 1), llabs((int64_t)p | 1)) C(min(i, j), i < j ? i : j)                 \
    C(min(i, b), a < b ? a : b) C(max(i, 5LL), i > 5 ? i : 5) C(max(p, q), p > q ? p : q)         \
    C(min((char)a, (unsigned char)b), SIGNED_BYTE(a, 0) < BYTE(b, 0) ? SIGNED_BYTE(a, 0) : BYTE(b, 0)) \
    C(umin(i, j), a < b ? a : b) C(__mulhi(i, j), i * j >> 32)                                    \
    C(__umulhi(a, b), (uint64_t)a * b >> 32) C(__umul64hi(p, q), high_product(p, q))              \
    C(__mul64hi(p, q), high_product(p, q) - (p >> 63) * q - (q >> 63) * p)                        \
    C(__mul24(i, j), (int32_t)(LOW24(i) * LOW24(j)))                                              \
    C(__umul24(a, b), (a & 0xffffff) * (b & 0xffffff)) C(__hadd(i, j), (i + j) >> 1)              \
    C(__rhadd(i, j), (i + j + 1) >> 1) C(__uhadd(a, b), ((uint64_t)a + b) >> 1)                   \
    C(__urhadd(a, b), ((uint64_t)a + b + 1) >> 1) C(__sad(i, j, c), (uint32_t)llabs(i - j) + c)   \
    C(__usad(a, b, c), (a > b ? a - b : b - a) + c) C(__popc(a), __builtin_popcount(a))           \
    C(__popcll(p), __builtin_popcountll(p)) C(__clz(a), a ? __builtin_clz(a) : 32)                \
    C(__clzll(p), p ? __builtin_clzll(p) : 64) C(__ffs(a), __builtin_ffs((int)a))                 \
    C(__ffsll(p), __builtin_ffsll((int64_t)p)) C(__brev(a), reversed(a, 32))                      \
    C(__brevll(p), reversed(p, 64)) C(__byte_perm(a, b, c), permuted(JOINED, c))                  \
    C(__funnelshift_l(a, b, c), JOINED << c % 32 >> 32)                                           \
    C(__funnelshift_lc(a, b, c % 40), JOINED << (c % 40 < 32 ? c % 40 : 32) >> 32)                \
    C(__funnelshift_r(a, b, c), (uint32_t)(JOINED >> c % 32))                                     \
    C(__funnelshift_rc(a, b, c % 40), (uint32_t)(JOINED >> (c % 40 < 32 ? c % 40 : 32)))          \
    C(__dp4a(i, j, 7), 7 + SUM_BYTES(SIGNED_PRODUCT)) C(__dp4a(a, b, 7U), 7 + SUM_BYTES(PRODUCT)) \
    C(__vaddus4(a, b), EACH_BYTE(CAPPED_SUM)) C(__vabsdiffs4(a, b), EACH_BYTE(DISTANCE))          \
    C(__vsetlts4(a, b), EACH_BYTE(IS_LESS)) C(__vcmpgtu4(a, b), EACH_BYTE(MASK_IF_MORE))          \
    C(__vabsss4(a), EACH_BYTE(CAPPED_SIZE)) C(std::make_pair(a, q).second, q)                     \
    C((std::make_unsigned_t<std::decay_t<const short &>>)p, (uint16_t)p)                          \
    C(__vavgs4(a, b), EACH_BYTE(AVERAGE)) C(__vsads4(a, b), SUM_BYTES(DISTANCE))                  \
    C(__vsub2(a, b), ((a - b) & 0xffff) | ((a >> 16) - (b >> 16)) << 16)                          \
    C(__float_as_uint(__int2float_rn(i)), bits_of((float)i))                                      \
    C(__float_as_uint(__uint2float_rz(a)), float_toward_zero(a))                                  \
    C(__float_as_int(__uint_as_float(a >> 2)), a >> 2)                                            \
    C(__float2int_rn(i % 64 / 2.0f), llrint((double)(i % 64) / 2))                                \
    C(__float2int_rd(i % 64 / 4.0f), i % 64 >> 2) C(__float2ll_ru(i % 64 / 4.0f), (i % 64 + 3) >> 2) \
    C(__float2int_rz((i | 1) * 3e9f), i < 0 ? INT_MIN : INT_MAX) C(__float2uint_rn(-1.0f * a), 0) \
    C(__ldg(in + 1), q) C(__ldcg((const uint2 *)in).y, p >> 32) C((__stcg(out, r), *out), r)      \
    C((memcpy(&pair, &p, sizeof pair), pair.y), p >> 32)                                          \
    C((memset(&pair, 0, 8), memcpy(&pair, in, c % 2 + 1), pair.x), a & (c % 2 ? 0xffff : 0xff))   \
    C(std::numeric_limits<short>::min(), SHRT_MIN) C(std::numeric_limits<size_t>::max(), SIZE_MAX)\
    C(sizeof(float3) * 100 + alignof(double4), 1216) C(dim3(2, c).y + dim3().z, c + 1)            \
    C((std::is_same_v<decltype(__brevll(1)), unsigned long long>), 1)                             \
    C((std::is_same<decltype(min(p, q)), std::conditional_t<true, size_t, int>>::value), 1)       \
    C(min(a, (short)-1), a) C(sizeof rhypot(1.0f, 1.0f) * 10 + sizeof rhypotf(1, 1), 84)          \
    C(sizeof __shfl_sync(~0U, (char)a, 0), 4)                                                     \
    C(__builtin_expect(i, 0), i) C(__signbit(i + 0.5f) != 0, i < 0)                               \
    C(sizeof pow(1.0f, 2) * 100 + sizeof sqrt(1.0f) * 10 + sizeof isnan(1.0), 841)

#define DOUBLES(C)                                                                                \
    C(__double2int_rn(i * 4.0 + 0.25), llabs(i) < 1 << 29 ? 4 * i : i < 0 ? INT_MIN : INT_MAX)    \
    C(__double_as_longlong(__hiloint2double(b >> 2, a)), (uint64_t)(b >> 2) << 32 | a)            \
    C(__double2hiint(__longlong_as_double(p >> 2)), p >> 34)                                      \
    C(__double2loint(__longlong_as_double(p >> 2)), (int32_t)(p >> 2))
/* clang-format on */

#define HOST_BITS(device, host) *wanted++ = (uint64_t)(host);

static void host_integers(uint64_t p, uint64_t q, uint64_t r, uint64_t *wanted)
{
    uint32_t a = (uint32_t)p, b = (uint32_t)q, c = (uint32_t)r;
    int64_t i = (int32_t)a, j = (int32_t)b;
    INTEGERS(HOST_BITS)
    DOUBLES(HOST_BITS)
}

START_TEST(integer_intrinsics_match_the_host)
{
    static const char *const names[] = {INTEGERS(NAME) DOUBLES(NAME)};
    bool has_doubles = pc_device_get_info(test_device())->has_doubles;
    size_t count = COUNT(names) - (has_doubles ? 0 : COUNT(((const char *[]){DOUBLES(NAME)})));
    static const uint64_t edges[] = {0, 1, UINT64_MAX, 1ULL << 31, 1ULL << 63, INT32_MAX};
    uint64_t in[SAMPLES][3], wanted[COUNT(names)], state = 2;
    for (size_t i = 0; i < SAMPLES; i++)
        for (size_t j = 0; j < 3; j++)
            in[i][j] = i < 36 && j < 2 ? edges[j ? i % 6 : i / 6] : next_random(&state);
    const char *source = test_format(
        "__global__ void k(const uint64_t *in, uint64_t *out, int checks) {\n"
        "int id = blockIdx.x * blockDim.x + threadIdx.x; in += 3 * id; out += id * checks;\n"
        "uint64_t p = in[0], q = in[1], r = in[2]; unsigned a = p, b = q, c = r;\n"
        "int i = a, j = b; uint2 pair;\n%s%s}",
        INTEGERS(STATEMENT), has_doubles ? DOUBLES(STATEMENT) : "");
    const uint64_t *got = test_read(run_on_samples(source, in, count));
    for (size_t i = 0; i < SAMPLES; i++, got += count) {
        host_integers(in[i][0], in[i][1], in[i][2], wanted);
        for (size_t j = 0; j < count; j++)
            if (got[j] != wanted[j])
                ck_abort_msg("%s at (%jx, %jx, %jx) is %jx, not %jx", names[j], in[i][0], in[i][1],
                             in[i][2], got[j], wanted[j]);
    }
}
END_TEST

START_TEST(directed_rounding_works_on_nvidia)
{
    const char *name = pc_device_get_info(test_device())->name;
    SKIP_UNLESS(strstr(name, "NVIDIA"), "only PTX has arithmetic that rounds up or down");
    pc_buffer *out = test_buffer(6 * sizeof(double), nullptr);
    test_run(test_compile(SOURCE(__global__ void k(double *out, float one) {
                              long long start = clock64() + clock() * 0;
                              out[0] = __fadd_ru(one, 1e-20f);
                              out[1] = __fsub_rd(one, 1e-20f);
                              out[2] = __ddiv_ru(one, 3) - __ddiv_rz(one, 3);
                              out[3] = __fma_ru(one, one, 1e-200);
                              out[4] = __activemask();
                              out[5] = clock64() > start;
                          }),
                          "k", nullptr),
             PC_LAUNCH(.grid = {1}, .block = {1}), PC_ARGS(out, 1));
    const double wanted[] = {1 + 0x1p-23, 1 - 0x1p-24, 0x1p-54, 1 + 0x1p-52, 1, 1};
    const double *got = test_read(out);
    for (size_t i = 0; i < COUNT(wanted); i++)
        ck_assert_double_eq(got[i], wanted[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, math_matches_the_host, 0, COUNT(math_runs));
    tcase_add_test(tests, integer_intrinsics_match_the_host);
    tcase_add_test(tests, directed_rounding_works_on_nvidia);
}
