/*
 * What OpenCL C lacks, written out. A piece is printed when a spelling calls it, with @ as the
 * call's generic type. One that mentions $S is printed for global and for local memory.
 */

//: pc_unfused_add_
static inline @ pc_unfused_add_@(@ a, @ b)
{
#pragma OPENCL FP_CONTRACT OFF
    return a + b;
}

//: pc_unfused_mul_
static inline @ pc_unfused_mul_@(@ a, @ b)
{
#pragma OPENCL FP_CONTRACT OFF
    return a * b;
}

//: pc_ilogb_
static inline int pc_ilogb_@(@ x) { return x == 0 || isnan(x) ? INT_MIN : ilogb(x); }

//: pc_literal_
#ifndef pc_literal_float
#define pc_literal_float(digits) digits##f
#define pc_literal_double(digits) digits
#endif

//: pc_inverse_erf_
/* The x >= 0 with erf(x) = y and erfc(x) = rest, by Halley's method on the smaller of the two. */
static inline @ pc_inverse_erf_@(@ y, @ rest)
{
    if (!(rest > 0))
        return rest == 0 ? INFINITY : NAN;
    const @ half_root_pi = pc_literal_@(0.886226925452758);
    @ squared = -log(rest * half_root_pi);
    @ x = y < 0.9f ? half_root_pi * y * (1 + 0.5f * y * y * y) : sqrt(squared - log(4 * squared) / 2 + 0.4f);
    for (int turn = 0; turn < (sizeof x == 4 ? 3 : 4); turn++) {
        @ growth = exp(x * x / 2);
        @ step = (y < 0.5f ? erf(x) - y : rest - erfc(x)) * growth * growth * half_root_pi;
        x -= step / (1 + x * step);
    }
    return x;
}

//: pc_erfinv_
static inline @ pc_erfinv_@(@ y) { return copysign(pc_inverse_erf_@(fabs(y), 1 - fabs(y)), y); }

//: pc_erfcinv_
static inline @ pc_erfcinv_@(@ q)
{
    return copysign(pc_inverse_erf_@(fabs(1 - q), q < 1 ? q : 2 - q), 1 - q);
}

//: pc_normcdfinv_
static inline @ pc_normcdfinv_@(@ p) { return pc_literal_@(-1.4142135623730951) * pc_erfcinv_@(2 * p); }

//: pc_normcdf_
/* The tail magnifies the rounding of x / sqrt(2), so that is put back to first order. */
static inline @ pc_normcdf_@(@ x)
{
    const @ high = pc_literal_@(-0.7071067811865476);
    const @ low = sizeof x == 4 ? pc_literal_@(-1.2101617e-8) : pc_literal_@(4.833646656726457e-17);
    @ t = x * high, lost = fma(x, high, -t) + x * low;
    return erfc(t) / 2 * (t > 1 && t < 40 ? 1 - 2 * t * lost : 1);
}

//: pc_erfcx_
/* Past 5, Laplace's continued fraction. */
static inline @ pc_erfcx_@(@ x)
{
    @ squared = x * x, fraction = x;
    if (!(x > 5))
        return x < -27 ? INFINITY : exp(squared) * (1 + fma(x, x, -squared)) * erfc(x);
    for (int depth = sizeof x == 4 ? 8 : 20; depth > 0; depth--)
        fraction = x + 0.5f * depth / fraction;
    return pc_literal_@(0.5641895835477563) / fraction;
}

//: pc_mul24
static inline int pc_mul24(uint a, uint b) { return (uint)((int)(a << 8) >> 8) * ((int)(b << 8) >> 8); }

//: pc_first_set_
static inline int pc_first_set_@(@ x) { return 8 * sizeof x - clz(x & -x); }

//: pc_reverse32
static inline uint pc_reverse32(uint x)
{
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    x = (x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4;
    return as_uint(as_uchar4(x).wzyx);
}

//: pc_reverse64
static inline ulong pc_reverse64(ulong x) { return upsample(pc_reverse32(x), pc_reverse32(x >> 32)); }

//: pc_join
static inline ulong pc_join(uint low, uint high) { return upsample(high, low); }

//: pc_byte_perm
static inline uint pc_byte_perm(uint low, uint high, uint selector)
{
    uint result = 0;
    for (int i = 0; i < 4; i++)
        result |= (uint)(upsample(high, low) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

//: pc_dot4
static inline int pc_dot4(int4 a, int4 b, uint sum)
{
    return sum + (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
}

//: pc_average_short2 pc_average_char4
/* Halves round away from zero. */
#define pc_define_average(type) \
    static inline type pc_average_##type(type a, type b) { return select(rhadd(a, b), hadd(a, b), hadd(a, b)); }
pc_define_average(short2) pc_define_average(char4)

//: pc_sum_lanes2 pc_sum_lanes4
static inline uint pc_sum_lanes2(ushort2 x) { return x.x + x.y; }
static inline uint pc_sum_lanes4(uchar4 x) { return x.x + x.y + x.z + x.w; }

//: pc_define_atomic
/* The first swap guesses zero: a plain read of the word would be a data race. */
#define pc_define_atomic(name, space, type, bits, swap_if, update)                               \
    static inline type name(volatile space type *word, type value)                               \
    {                                                                                            \
        for (bits guess = 0, seen;; guess = seen) {                                              \
            type old = as_##type(guess);                                                         \
            seen = swap_if((volatile space bits *)word, guess, as_##bits((type)(update)));       \
            if (seen == guess)                                                                   \
                return old;                                                                      \
        }                                                                                        \
    }

//: pc_add_float_
pc_define_atomic(pc_add_float_$S, $S, float, uint, atomic_cmpxchg, old + value)

//: pc_add_double_
pc_define_atomic(pc_add_double_$S, $S, double, ulong, atom_cmpxchg, old + value)

//: pc_count_up_
pc_define_atomic(pc_count_up_$S, $S, uint, uint, atomic_cmpxchg, old >= value ? 0 : old + 1)

//: pc_count_down_
pc_define_atomic(pc_count_down_$S, $S, uint, uint, atomic_cmpxchg, !old || old > value ? value : old - 1)

//: pc_each_share
#define pc_each_share(i, count, id, size) \
    for (ulong i = (id.z * size.y + id.y) * size.x + id.x; i < count; i += size.x * size.y * size.z)

//: pc_copy_in_
static inline uint pc_copy_in_@(local @ *to, const global @ *from, ulong count, ulong stride,
                                ulong3 id, ulong3 size)
{
    pc_each_share(i, count, id, size)
        to[i] = from[i * stride];
    return 0;
}

//: pc_copy_out_
static inline uint pc_copy_out_@(global @ *to, const local @ *from, ulong count, ulong stride,
                                 ulong3 id, ulong3 size)
{
    pc_each_share(i, count, id, size)
        to[i * stride] = from[i];
    return 0;
}

//: pc_string_
#define pc_define_string(space, conversion)                                                    \
    static inline global const char *pc_string_##space(space const void *text)                 \
    {                                                                                          \
        ulong address;                                                                         \
        asm volatile(conversion " %0, %1;" : "=l"(address) : "l"((ulong)text) : "memory");     \
        return (global const char *)address;                                                   \
    }
pc_define_string(global, "cvta.global.u64")
pc_define_string(constant, "cvta.const.u64")
pc_define_string(local, "cvta.shared.u64")
pc_define_string(private, "mov.u64")
