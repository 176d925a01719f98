/* The types of OpenCL C 1.2's functions. Nearly all are printed as they were written. */
#include "library.h"

#define REALS "fdh"
#define INTEGERS "iulmcCsS"
#define BOTH_PREFIXES(name) "atomic_" name " atom_" name " "
#define FAST(name) "native_" name " half_" name " "

/* clang-format off */
const struct form pc_opencl_forms[] = {
    FORM("fabs ceil floor trunc rint round logb degrees radians sign", "G:G", REALS, 2),
    FORM("sqrt rsqrt exp exp2 exp10 expm1 log log2 log10 log1p cbrt", "G:G", REALS, 20),
    FORM("sin cos tan sinpi cospi tanpi asin acos atan asinpi acospi atanpi sinh cosh tanh erf",
         "G:G", REALS, 30),
    FORM("asinh acosh atanh erfc lgamma tgamma", "G:G", REALS, 60),
    FORM("fmin fmax copysign fdim maxmag minmag step", "G:GG", REALS, 2),
    FORM("nextafter hypot atan2 atan2pi pow powr fmod remainder", "G:GG", REALS, 60),
    FORM("fma mad mix", "G:GGG", REALS, 2),
    FORM("smoothstep", "G:GGG", REALS, 20),
    FORM("ldexp", "G:GI", REALS, 10),
    FORM("pown rootn", "G:GI", REALS, 60),
    FORM("ilogb", "I:G", REALS, 5),
    FORM("nan", "G:U", REALS, 1),
    FORM("fract modf sincos", "G:G*G", REALS, 30, .effects = EFFECT_WRITES),
    FORM("frexp lgamma_r", "G:G*I", REALS, 30, .effects = EFFECT_WRITES),
    FORM("remquo", "G:GG*I", REALS, 80, .effects = EFFECT_WRITES),
    FORM(FAST("cos") FAST("sin") FAST("tan") FAST("exp") FAST("exp2") FAST("exp10") FAST("log")
         FAST("log2") FAST("log10") FAST("recip") FAST("rsqrt") FAST("sqrt"), "G:G", "f", 6),
    FORM(FAST("divide") FAST("powr"), "G:GG", "f", 10),
    FORM("__pc_ilogb_of_zero", "i:", nullptr, 0, "FP_ILOGB0"),
    FORM("__pc_ilogb_of_nan", "i:", nullptr, 0, "FP_ILOGBNAN"),

    FORM("min max", "G:GG", REALS INTEGERS, 1),
    FORM("clamp bitselect", "G:GGG", REALS INTEGERS, 2),
    FORM("select", "G:GGX", REALS INTEGERS, 1),
    FORM("select", "G:GGU", REALS INTEGERS, 1),

    FORM("abs", "U:G", INTEGERS, 1),
    FORM("abs_diff", "U:GG", INTEGERS, 2),
    FORM("clz popcount", "G:G", INTEGERS, 2),
    FORM("add_sat sub_sat hadd rhadd mul_hi rotate", "G:GG", INTEGERS, 4),
    FORM("mad_hi mad_sat", "G:GGG", INTEGERS, 6),
    FORM("mul24", "G:GG", "iu", 1),
    FORM("mad24", "G:GGG", "iu", 1),
    FORM("upsample", "D:GU", "iucCsS", 1),

    FORM("cross", "G:GG", REALS, 2),
    FORM("dot", "E:GG", REALS, 1),
    FORM("distance fast_distance", "E:GG", REALS, 10),
    FORM("length fast_length", "E:G", REALS, 10),
    FORM("normalize fast_normalize", "G:G", REALS, 10),

    FORM("isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered "
         "isunordered", "W:GG", REALS, 1),
    FORM("isfinite isinf isnan isnormal signbit", "W:G", REALS, 1),
    FORM("any all", "i:G", "ilcs", 1),

    FORM(BOTH_PREFIXES("add") BOTH_PREFIXES("sub") BOTH_PREFIXES("min") BOTH_PREFIXES("max")
         BOTH_PREFIXES("and") BOTH_PREFIXES("or") BOTH_PREFIXES("xor"),
         "E:*EE", "iulm", ATOMIC_COST, .effects = READS_AND_WRITES),
    FORM(BOTH_PREFIXES("xchg"), "E:*EE", "iulmf", ATOMIC_COST, .effects = READS_AND_WRITES),
    FORM(BOTH_PREFIXES("inc") BOTH_PREFIXES("dec"), "E:*E", "iulm", ATOMIC_COST, .effects = READS_AND_WRITES),
    FORM(BOTH_PREFIXES("cmpxchg"), "E:*EEE", "iulm", ATOMIC_COST, .effects = READS_AND_WRITES),
    FORM("mem_fence read_mem_fence write_mem_fence", "v:u", nullptr, 100, .effects = READS_AND_WRITES),
    FORM("prefetch", "v:*vm", nullptr, 1, .effects = EFFECT_READS),
    {},
};
/* clang-format on */
