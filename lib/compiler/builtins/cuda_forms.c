/* CUDA C's functions, and how OpenCL C spells each with the same meaning. */
#include "library.h"

/* clang-format off */
#define REAL(names, signature, ...) FORM(names, signature, "fd", __VA_ARGS__, .has_f_twin = true)
/* With no overload for float, so only the name that ends in f gives one. */
#define DOUBLE(names, signature, ...) FORM(names, signature, "d", __VA_ARGS__, .has_f_twin = true)
#define PLAIN(names, signature, ...) FORM(names, signature, nullptr, __VA_ARGS__)

const struct form pc_cuda_math[] = {
    REAL("fabs ceil floor trunc rint", "G:G", 1),
    REAL("round logb", "G:G", 5),
    REAL("nearbyint", "G:G", 1, "rint($0)"),
    REAL("sqrt rsqrt", "G:G", 10),
    REAL("exp exp2 exp10 expm1 log log2 log10 log1p cbrt", "G:G", 20),
    REAL("sin cos tan asin acos atan sinh cosh tanh sinpi cospi erf", "G:G", 30),
    REAL("asinh acosh atanh erfc lgamma tgamma", "G:G", 60),
    REAL("rcbrt", "G:G", 30, "1 / cbrt($0)"),
    REAL("erfinv erfcinv erfcx normcdf normcdfinv", "G:G", 200, "pc_#_@($0)"),
    REAL("j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1", "G:G", 150, ""),
    REAL("jn yn", "G:iG", 2000, ""),
    REAL("fmin fmax copysign fdim", "G:GG", 1),
    REAL("nextafter hypot", "G:GG", 20),
    REAL("atan2 pow", "G:GG", 50),
    REAL("fmod remainder", "G:GG", 70),
    DOUBLE("rhypot", "G:GG", 30, "1 / hypot($*)"),
    DOUBLE("norm3d", "G:GGG", 40, "hypot(hypot($0, $1), $2)"),
    DOUBLE("rnorm3d", "G:GGG", 50, "1 / hypot(hypot($0, $1), $2)"),
    DOUBLE("norm4d", "G:GGGG", 60, "hypot(hypot($0, $1), hypot($2, $3))"),
    DOUBLE("rnorm4d", "G:GGGG", 70, "1 / hypot(hypot($0, $1), hypot($2, $3))"),
    REAL("fma", "G:GGG", 1),
    REAL("ldexp scalbn", "G:Gi", 10, "ldexp($*)"),
    REAL("scalbln", "G:Gl", 10, "ldexp($0, convert_int_sat($1))"),
    REAL("ilogb", "i:G", 5, "pc_ilogb_@($0)"),
    REAL("lrint llrint", "l:G", 2, "convert_long_sat_rte($0)"),
    REAL("lround llround", "l:G", 5, "convert_long_sat(round($0))"),
    REAL("frexp", "G:G*i", 10, .effects = EFFECT_WRITES),
    REAL("modf", "G:G*G", 5, .effects = EFFECT_WRITES),
    REAL("remquo", "G:GG*i", 80, .effects = EFFECT_WRITES),
    REAL("sincos", "v:G*G*G", 40, "(void)(*$1 = sincos($0, $2))", .effects = EFFECT_WRITES),
    FORM("isnan isinf isfinite signbit", "b:G", "fd", 1, "#($0) != 0", "#($0) != 0"),
    FORM("__isnan __isnanf isnanf", "i:G", "fd", 1, "isnan($0)", "(int)isnan($0)"),
    FORM("__isinf __isinff isinff", "i:G", "fd", 1, "isinf($0)", "(int)isinf($0)"),
    FORM("__finite __finitef finite", "i:G", "fd", 1, "isfinite($0)", "(int)isfinite($0)"),
    FORM("__signbit __signbitf", "i:G", "fd", 1, "signbit($0)", "(int)signbit($0)"),
    FORM("abs", "G:G", "fd", 1, "fabs($0)", "fabs($0)"),
    FORM("abs", "G:G", "il", 1, "($T)abs($0)"),
    PLAIN("labs llabs", "l:l", 1, "(long)abs($0)", "llabs($0)"),
    FORM("min max", "G:GG", "fd", 1, "f#($*)"),
    FORM("min max", "G:GG", "iulm", 1),
    PLAIN("umin", "u:uu", 1, "min($*)"),
    PLAIN("umax", "u:uu", 1, "max($*)"),
    PLAIN("llmin", "l:ll", 1, "min($*)"),
    PLAIN("llmax", "l:ll", 1, "max($*)"),
    PLAIN("ullmin", "m:mm", 1, "min($*)"),
    PLAIN("ullmax", "m:mm", 1, "max($*)"),
    {},
};

const struct form pc_cuda_intrinsics[] = {
    PLAIN("__sinf", "f:f", 4, "native_sin($0)"),
    PLAIN("__cosf", "f:f", 4, "native_cos($0)"),
    PLAIN("__tanf", "f:f", 8, "native_tan($0)"),
    PLAIN("__tanhf", "f:f", 8, "tanh($0)"),
    PLAIN("__expf", "f:f", 4, "native_exp($0)"),
    PLAIN("__exp10f", "f:f", 4, "native_exp10($0)"),
    PLAIN("__logf", "f:f", 4, "native_log($0)"),
    PLAIN("__log2f", "f:f", 4, "native_log2($0)"),
    PLAIN("__log10f", "f:f", 4, "native_log10($0)"),
    PLAIN("__powf", "f:ff", 8, "native_exp2(native_log2($0) * $1)"),
    PLAIN("__fdividef", "f:ff", 4, "native_divide($*)", .ptx = "div.approx.f32"),
    PLAIN("fdividef", "f:ff", 10, "$0 / $1"),
    PLAIN("__saturatef", "f:f", 1, "fmin(fmax($0, 0.0f), 1.0f)", .ptx = "cvt.sat.f32.f32"),
    PLAIN("__frsqrt_rn", "f:f", 20, "rsqrt($0)"),

    PLAIN("__float_as_int", "i:f", 0, "as_int($0)"),
    PLAIN("__float_as_uint", "u:f", 0, "as_uint($0)"),
    PLAIN("__int_as_float", "f:i", 0, "as_float($0)"),
    PLAIN("__uint_as_float", "f:u", 0, "as_float($0)"),
    PLAIN("__double_as_longlong", "l:d", 0, "as_long($0)"),
    PLAIN("__longlong_as_double", "d:l", 0, "as_double($0)"),
    PLAIN("__double2hiint", "i:d", 1, "(int)(as_long($0) >> 32)"),
    PLAIN("__double2loint", "i:d", 1, "(int)as_long($0)"),
    PLAIN("__hiloint2double", "d:ii", 1, "as_double(upsample($0, (uint)$1))"),

    PLAIN("__mulhi", "i:ii", 2, "mul_hi($*)"),
    PLAIN("__umulhi", "u:uu", 2, "mul_hi($*)"),
    PLAIN("__mul64hi", "l:ll", 8, "mul_hi($*)"),
    PLAIN("__umul64hi", "m:mm", 8, "mul_hi($*)"),
    PLAIN("__mul24", "i:ii", 2, "pc_mul24($*)", .ptx = "mul24.lo.s32"),
    PLAIN("__umul24", "u:uu", 2, "($0 & 0xffffff) * ($1 & 0xffffff)", .ptx = "mul24.lo.u32"),
    PLAIN("__hadd", "i:ii", 2, "hadd($*)"),
    PLAIN("__uhadd", "u:uu", 2, "hadd($*)"),
    PLAIN("__rhadd", "i:ii", 2, "rhadd($*)"),
    PLAIN("__urhadd", "u:uu", 2, "rhadd($*)"),
    PLAIN("__sad", "u:iiu", 2, "abs_diff($0, $1) + $2"),
    PLAIN("__usad", "u:uuu", 2, "abs_diff($0, $1) + $2"),
    PLAIN("__popc __builtin_popcount", "i:u", 2, "(int)popcount($0)", "__popc($0)"),
    PLAIN("__popcll __builtin_popcountll", "i:m", 4, "(int)popcount($0)", "__popcll($0)"),
    PLAIN("__clz __builtin_clz", "i:i", 2, "clz($0)", "__clz($0)"),
    PLAIN("__clzll __builtin_clzll", "i:l", 4, "(int)clz($0)", "__clzll($0)"),
    FORM("__ffs", "i:G", "u", 4, "pc_first_set_@($0)"),
    FORM("__ffsll", "i:G", "m", 6, "pc_first_set_@($0)"),
    PLAIN("__brev", "u:u", 4, "pc_reverse32($0)", .ptx = "brev.b32"),
    PLAIN("__brevll", "m:m", 6, "pc_reverse64($0)", .ptx = "brev.b64"),
    PLAIN("__byte_perm", "u:uuu", 4, "pc_byte_perm($*)",
          .ptx = "prmt { .reg .b32 s; and.b32 s, %3, 0x7777; prmt.b32 %0, %1, %2, s; }"),
    PLAIN("__funnelshift_l", "u:uuu", 2, "(uint)(pc_join($0, $1) << ($2 & 31) >> 32)",
          .ptx = "shf.l.wrap.b32"),
    PLAIN("__funnelshift_lc", "u:uuu", 2, "(uint)(pc_join($0, $1) << min($2, 32U) >> 32)",
          .ptx = "shf.l.clamp.b32"),
    PLAIN("__funnelshift_r", "u:uuu", 2, "(uint)(pc_join($0, $1) >> ($2 & 31))",
          .ptx = "shf.r.wrap.b32"),
    PLAIN("__funnelshift_rc", "u:uuu", 2, "(uint)(pc_join($0, $1) >> min($2, 32U))",
          .ptx = "shf.r.clamp.b32"),
    PLAIN("__dp4a", "i:iii", 4, "pc_dot4(convert_int4(as_char4($0)), convert_int4(as_char4($1)), $2)",
          .ptx = "dp4a.s32.s32"),
    PLAIN("__dp4a", "u:uuu", 4,
          "(uint)pc_dot4(convert_int4(as_uchar4($0)), convert_int4(as_uchar4($1)), $2)",
          .ptx = "dp4a.u32.u32"),
    PLAIN("__vavgs2", "u:uu", 4, "as_uint(pc_average_short2(as_short2($0), as_short2($1)))"),
    PLAIN("__vavgs4", "u:uu", 4, "as_uint(pc_average_char4(as_char4($0), as_char4($1)))"),
    PLAIN("__builtin_unreachable", "v:", 0, "(void)0", "__builtin_unreachable()"),
    PLAIN("__builtin_assume __assume", "v:b", 0, "(void)$0", "__builtin_assume($0)"),
    {},
};

#define ATOMIC(name, signature, generic, ...) \
    FORM(name " " name "_block " name "_system", signature, generic, ATOMIC_COST, __VA_ARGS__, \
         .effects = READS_AND_WRITES)
#define INTEGER_ATOMIC(name, operation, wide) \
    ATOMIC(name, "G:*GG", "iu", "atomic_" operation "($*)"), \
    ATOMIC(name, "G:*GG", wide, "atom_" operation "($*)")
#define MEETING(name, signature, effect, what) \
    PLAIN(name, signature, 20, "", .effects = (effect), .exchange = (what))
/* The lanes have just met at a __syncwarp, so none can be paused. */
#define AFTER_MEETING(name, signature, native, instruction) \
    PLAIN(name, signature, 20, "", native "($*)", .effects = READS_AND_WRITES, \
          .ptx = name " " instruction " %0, %2, %1;")
#define REDUCTION(operation, signature, type) \
    AFTER_MEETING("__pc_redux_" operation, signature, "__reduce_" operation "_sync", \
                  "redux.sync." operation "." type)

const struct form pc_cuda_memory[] = {
    INTEGER_ATOMIC("atomicAdd", "add", "m"),
    INTEGER_ATOMIC("atomicExch", "xchg", "m"),
    INTEGER_ATOMIC("atomicMin", "min", "lm"),
    INTEGER_ATOMIC("atomicMax", "max", "lm"),
    INTEGER_ATOMIC("atomicAnd", "and", "lm"),
    INTEGER_ATOMIC("atomicOr", "or", "lm"),
    INTEGER_ATOMIC("atomicXor", "xor", "lm"),
    ATOMIC("atomicSub", "G:*GG", "iu", "atomic_sub($*)"),
    ATOMIC("atomicExch", "G:*GG", "f", "atomic_xchg($*)"),
    ATOMIC("atomicAdd", "G:*GG", "f", "pc_add_float_$S0($*)", .ptx = "atom.$S.add.f32"),
    ATOMIC("atomicAdd", "G:*GG", "d", "pc_add_double_$S0($*)", .ptx = "atom.$S.add.f64"),
    ATOMIC("atomicInc", "G:*GG", "u", "pc_count_up_$S0($*)", .ptx = "atom.$S.inc.u32"),
    ATOMIC("atomicDec", "G:*GG", "u", "pc_count_down_$S0($*)", .ptx = "atom.$S.dec.u32"),
    ATOMIC("atomicCAS", "G:*GGG", "iu", "atomic_cmpxchg($*)"),
    ATOMIC("atomicCAS", "G:*GGG", "m", "atom_cmpxchg($*)"),
    ATOMIC("atomicCAS", "G:*GGG", "S", ""),

    /* NVIDIA's mem_fence orders only within the block. */
    PLAIN("__threadfence_block", "v:", 50, "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
          .effects = READS_AND_WRITES),
    PLAIN("__threadfence", "v:", 500, "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
          .ptx = "membar.gl", .effects = READS_AND_WRITES),
    PLAIN("__threadfence_system", "v:", 2000, "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
          .ptx = "membar.sys", .effects = READS_AND_WRITES),
    PLAIN("__nanosleep", "v:u", 100000, "(void)$0", .effects = EFFECT_READS),
    PLAIN("__pc_active_lanes", "u:", 1, "", "__activemask()", .ptx = "activemask.b32",
          .effects = EFFECT_READS),
    PLAIN("malloc", "*v:m", 20000, "", .effects = READS_AND_WRITES),
    PLAIN("free", "v:*v", 20000, "", .effects = READS_AND_WRITES),

    PLAIN("__syncthreads", "v:", 20, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
          .effects = EFFECT_BARRIER),
    MEETING("__syncthreads_count", "i:i", EFFECT_BARRIER, EXCHANGE_COUNT),
    MEETING("__ballot_sync", "u:ui", EFFECT_WARP, EXCHANGE_BALLOT),
    MEETING("__pc_shuffle_lane", "u:uuuu", EFFECT_WARP, EXCHANGE_SHUFFLE),
    MEETING("__pc_shuffle_up", "u:uuuu", EFFECT_WARP, EXCHANGE_SHUFFLE_UP),
    MEETING("__pc_shuffle_down", "u:uuuu", EFFECT_WARP, EXCHANGE_SHUFFLE_DOWN),
    MEETING("__pc_shuffle_xor", "u:uuuu", EFFECT_WARP, EXCHANGE_SHUFFLE_XOR),
    REDUCTION("add", "u:uu", "u32"), REDUCTION("add", "i:ui", "s32"),
    REDUCTION("min", "u:uu", "u32"), REDUCTION("min", "i:ui", "s32"),
    REDUCTION("max", "u:uu", "u32"), REDUCTION("max", "i:ui", "s32"),
    REDUCTION("and", "u:uu", "b32"), REDUCTION("or", "u:uu", "b32"), REDUCTION("xor", "u:uu", "b32"),
    AFTER_MEETING("__pc_match32", "u:uu", "__match_any_sync", "match.any.sync.b32"),
    AFTER_MEETING("__pc_match64", "u:um", "__match_any_sync", "match.any.sync.b64"),
    MEETING("__pc_grid_sync", "v:", EFFECT_GRID_SYNC, EXCHANGE_NONE),
    {},
};
/* clang-format on */
