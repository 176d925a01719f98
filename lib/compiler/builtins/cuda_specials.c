/* CUDA C's builtins that come in families by name, or that look at their arguments. */
#include "library.h"

#include <string.h>

enum { MAX_BYTES_COPIED_AT_ONCE = 512 };

/* ---- Conversions and arithmetic with a rounding mode: __float2int_rn, __dmul_rz ---- */

/* OpenCL's letter for a last "_rn", "_rz", "_ru" or "_rd"; else 0. */
static char rounding_of(const char *suffix)
{
    static const char cuda[] = "nzud", opencl[] = "ezpn";
    if (!pc_skip(&suffix, "_r") || !suffix[0] || suffix[1] || !strchr(cuda, *suffix))
        return 0;
    return opencl[strchr(cuda, *suffix) - cuda];
}

static char skip_type(const char **text)
{
    static const char *const words[] = {"float", "double", "int", "uint", "ll", "ull"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (pc_skip(text, words[i]))
            return "fdiulm"[i];
    return 0;
}

struct conversion {
    char from, to, rounding;
};

static struct conversion conversion_named(const char *name)
{
    struct conversion conversion = {};
    if (pc_skip(&name, "__") && (conversion.from = skip_type(&name)) && pc_skip(&name, "2") &&
        (conversion.to = skip_type(&name)))
        conversion.rounding = rounding_of(name);
    return conversion;
}

static bool is_conversion(const char *name)
{
    return conversion_named(name).rounding;
}

static struct expr *convert(const struct call *call)
{
    struct conversion named = conversion_named(call->name);
    const char signature[] = {named.to, ':', named.from, 0};
    const char *spelling = pc_format(call->cx, "convert_$T%s_rt%c($0)",
                                     strchr("fd", named.to) ? "" : "_sat", named.rounding);
    return pc_call_form(call,
                        &(struct form){.signature = signature, .cost = 2, .opencl = spelling});
}

/* The plain spelling rounds to nearest; only PTX has the other modes. */
static const struct rounded_operation {
    const char *name, *instruction, *signature, *nearest;
    unsigned cost;
} rounded_operations[] = {
    {"add", "add", "G:GG", "pc_unfused_add_@($*)", 1},
    {"sub", "sub", "G:GG", "pc_unfused_add_@($0, -$1)", 1},
    {"mul", "mul", "G:GG", "pc_unfused_mul_@($*)", 1},
    {"div", "div", "G:GG", "$0 / $1", 10},
    {"rcp", "rcp", "G:G", "1 / $0", 10},
    {"sqrt", "sqrt", "G:G", "sqrt($0)", 10},
    {"maf_ieee", "fma", "G:GGG", "fma($*)", 1},
    {"maf", "fma", "G:GGG", "fma($*)", 1},
    {"ma", "fma", "G:GGG", "fma($*)", 1},
};

static const struct rounded_operation *rounded_operation(const char *name)
{
    for (size_t i = 0; i < sizeof rounded_operations / sizeof *rounded_operations; i++) {
        const char *rest = name + strlen("__f");
        if (pc_skip(&rest, rounded_operations[i].name) && rounding_of(rest))
            return &rounded_operations[i];
    }
    return nullptr;
}

static bool is_rounded_operation(const char *name)
{
    return rounded_operation(name);
}

static struct expr *operate(const struct call *call)
{
    const struct rounded_operation *operation = rounded_operation(call->name);
    bool is_double = call->name[2] == 'd' || !strcmp(operation->name, "ma");
    char mode = call->name[strlen(call->name) - 1];
    const char *ptx = pc_format(call->cx, "%s.r%c.f%d", operation->instruction,
                                mode == 'u'   ? 'p'
                                : mode == 'd' ? 'm'
                                              : mode,
                                is_double ? 64 : 32);
    return pc_call_form(call, &(struct form){.signature = operation->signature,
                                             .generic = is_double ? "d" : "f",
                                             .cost = operation->cost,
                                             .opencl = mode == 'n' ? operation->nearest : "",
                                             .ptx = ptx});
}

/* ---- Two or four lanes in a word: __vaddus4 ---- */

static const struct packed_operation {
    const char *name;     /* a comparison's two letters follow "cmp" for a mask, or "set" for a 1 */
    const char *spelling; /* of the operands A and B and a zero Z, as vectors of N lanes */
    char sign;            /* 's', 'u', or 0 where the name goes on to say */
} packed_operations[] = {
    {"addss", "add_sat(A, B)", 's'},
    {"addus", "add_sat(A, B)", 'u'},
    {"subss", "sub_sat(A, B)", 's'},
    {"subus", "sub_sat(A, B)", 'u'},
    {"absss", "abs(sub_sat(Z, A))", 's'},
    {"negss", "sub_sat(Z, A)", 's'},
    {"add", "A + B", 'u'},
    {"sub", "A - B", 'u'},
    {"abs", "abs(A)", 's'},
    {"neg", "-A", 'u'},
    {"avgu", "rhadd(A, B)", 'u'},
    {"haddu", "hadd(A, B)", 'u'},
    {"absdiff", "abs_diff(A, B)", 0},
    {"sad", "pc_sum_lanesN(abs_diff(A, B))", 0},
    {"min", "min(A, B)", 0},
    {"max", "max(A, B)", 0},
    {"eq", "A == B", 'u'},
    {"ne", "A != B", 'u'},
    {"lt", "A < B", 0},
    {"le", "A <= B", 0},
    {"gt", "A > B", 0},
    {"ge", "A >= B", 0},
};

static const struct packed_operation *packed_operation(const char *name)
{
    for (size_t i = 0; i < sizeof packed_operations / sizeof *packed_operations; i++) {
        const char *rest = name + strlen("__v");
        bool compares = pc_skip(&rest, "cmp") || pc_skip(&rest, "set");
        if (compares == (strlen(packed_operations[i].name) == 2) &&
            pc_skip(&rest, packed_operations[i].name) &&
            (packed_operations[i].sign || pc_skip(&rest, "s") || pc_skip(&rest, "u")) &&
            (!strcmp(rest, "2") || !strcmp(rest, "4")))
            return &packed_operations[i];
    }
    return nullptr;
}

static bool is_packed_operation(const char *name)
{
    return packed_operation(name);
}

static struct expr *operate_packed(const struct call *call)
{
    const struct packed_operation *operation = packed_operation(call->name);
    const char *last = call->name + strlen(call->name) - 1;
    bool is_signed = (operation->sign ? operation->sign : last[-1]) == 's';
    struct text spelling = {};
    pc_append(call->cx, &spelling, "as_uint(");
    for (const char *next = operation->spelling; *next; next++)
        if (*next == 'A' || *next == 'B' || *next == 'Z')
            pc_appendf(call->cx, &spelling, "as_%s%s(%s)", is_signed ? "" : "u",
                       *last == '2' ? "short2" : "char4",
                       *next == 'A'   ? "$0"
                       : *next == 'B' ? "$1"
                                      : "0");
        else
            pc_append_bytes(call->cx, &spelling, *next == 'N' ? last : next, 1);
    pc_append(call->cx, &spelling, ")");
    if (strstr(call->name, "set"))
        pc_append(call->cx, &spelling, *last == '2' ? " & 0x10001" : " & 0x1010101");
    const char *signature = strchr(operation->spelling, 'B') ? "u:uu" : "u:u";
    return pc_call_form(
        call, &(struct form){.signature = signature, .cost = 4, .opencl = spelling.chars});
}

/* ---- Memory ---- */

/* What the first argument points to, if cache hints apply to that. */
static const struct type *hinted_type(const struct call *call, size_t argument_count)
{
    if (call->arguments.count != argument_count ||
        call->arguments.items[0]->type->kind != TYPE_POINTER)
        return nullptr;
    const struct type *type = call->arguments.items[0]->type->element;
    bool fits = type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT ||
                (type->kind == TYPE_RECORD && type->record->native);
    return fits ? pc_unqualified(call->cx, type) : nullptr;
}

static struct expr *load(const struct call *call)
{
    const struct type *type = hinted_type(call, 1);
    bool passes_cache = !strcmp(call->name, "__ldcg") || !strcmp(call->name, "__ldcv");
    struct form form = {.cost = 20,
                        .opencl = passes_cache ? "*(volatile $S0 const $T *)$0" : "*$0",
                        .effects = EFFECT_READS};
    return type ? pc_spell_form(call, &form, nullptr, type, call->arguments) : nullptr;
}

static struct expr *store(const struct call *call)
{
    static const struct form form = {
        .cost = 20, .opencl = "(void)(*$0 = $1)", .effects = EFFECT_WRITES};
    const struct type *type = hinted_type(call, 2);
    if (!type)
        return nullptr;
    struct expr *value = call->arguments.items[1];
    if (pc_is_number(type) ? !pc_is_number(value->type) : value->type->record != type->record)
        return nullptr;
    expr_list operands = {};
    PC_PUSH(call->cx, operands, call->arguments.items[0]);
    PC_PUSH(call->cx, operands,
            pc_is_number(type) ? pc_convert_argument(call->cx, value, type) : value);
    return pc_spell_form(call, &form, nullptr, &pc_void, operands);
}

/* A short copy of known length, as for reading one type's bits as another's. */
static struct expr *copy_at_once(const struct call *call)
{
    struct expr **arguments = call->arguments.items;
    if (call->arguments.count != 3 || arguments[0]->type->kind != TYPE_POINTER ||
        arguments[1]->type->kind != TYPE_POINTER || arguments[2]->kind != EXPR_INTEGER ||
        arguments[2]->integer - 1 >= MAX_BYTES_COPIED_AT_ONCE)
        return nullptr;
    struct context *cx = call->cx;
    /* OpenCL's address spaces are inferred through the loop, but NVIDIA's compiler misreads it. */
    const bool has_pointers = pc_type_holds_pointer(arguments[0]->type->element);
    if (has_pointers && cx->request->target.dialect == DIALECT_OPENCL)
        return nullptr;
    unsigned bytes = (unsigned)arguments[2]->integer;
    struct form form = {
        .cost = bytes,
        .opencl = pc_format(cx, "(void)(*($S0 pc_bytes%u *)$0 = *($S1 const pc_bytes%u *)$1)",
                            bytes, bytes),
        .cuda = pc_format(cx, "(void)memcpy((void *)$0, (const void *)$1, %u)", bytes),
        .support = pc_format(cx, "typedef struct { uchar bytes[%u]; } pc_bytes%u;", bytes, bytes),
        .effects = READS_AND_WRITES};
    expr_list operands = {};
    /* The casts tell the slicer that pointers are copied as bytes. */
    const struct type *untyped = pc_pointer_to(cx, &pc_void, SPACE_UNKNOWN);
    for (size_t i = 0; i < 2; i++) {
        struct expr *operand = has_pointers ? pc_cast(cx, untyped, arguments[i]) : arguments[i];
        PC_PUSH(cx, operands, operand);
    }
    PC_PUSH(cx, operands, arguments[2]); /* for passes that spell the copy another way */
    return pc_spell_form(call, &form, nullptr, &pc_void, operands);
}

/* ---- The rest ---- */

static struct expr *sync_warp(const struct call *call)
{
    static const struct form form = {
        .signature = "v:u", .cost = 2, .opencl = "", .effects = EFFECT_WARP};
    struct call with_mask = *call;
    if (!call->arguments.count) {
        with_mask.arguments = (expr_list){};
        PC_PUSH(call->cx, with_mask.arguments, pc_integer(call->cx, &pc_uint, UINT32_MAX));
    }
    return pc_call_form(&with_mask, &form);
}

static struct expr *read_clock(const struct call *call)
{
    bool is_wide = !strcmp(call->name, "clock64");
    bool has_counter = call->cx->request->target.clock == CLOCK_CYCLE_COUNTER;
    return pc_call_form(
        call, &(struct form){
                  .signature = "l:",
                  .cost = 20,
                  .opencl = has_counter ? "(long)__builtin_readcyclecounter()" : "",
                  .ptx = is_wide ? "clock64 mov.u64 %0, %%clock64;"
                                 : "clock { .reg .u32 t; mov.u32 t, %%clock; cvt.s64.s32 %0, t; }",
                  .effects = EFFECT_READS});
}

/* A trap would cost the process its CUDA context, so it stops the job as an assertion does. */
static struct expr *stop(const struct call *call)
{
    static const struct form form = {.cost = 1, .opencl = "", .effects = EFFECT_STOPS};
    struct context *cx = call->cx;
    bool is_trap = !strcmp(call->name, "__trap");
    const struct expr *given =
        call->arguments.count == 1 ? pc_as_string_literal(call->arguments.items[0]) : nullptr;
    if (is_trap ? call->arguments.count : !given)
        return nullptr;
    /* Such a launch has no control area to report to. On CUDA the pass-through takes over. */
    if (cx->request->whole_launch)
        pc_refuse(cx, call->at, "%s in a kernel that is launched whole",
                  is_trap ? "__trap" : "without NDEBUG, assert");
    struct expr *text =
        pc_expr(cx, EXPR_STRING, given ? given->type : pc_array_of(cx, &pc_char, sizeof "__trap()"),
                call->at);
    text->text = given ? given->text : "\"__trap()\"";
    expr_list operands = {};
    PC_PUSH(cx, operands, text);
    return pc_spell_form(call, &form, nullptr, &pc_void, operands);
}

/* A literal, for the prelude's `if constexpr`. */
static struct expr *nvidia_arch(const struct call *call)
{
    return pc_integer(call->cx, &pc_uint, call->cx->request->target.nvidia_arch);
}

/* With no spelling it is refused by the printer, which knows the line of the user's call. */
static struct expr *unsupported(const struct call *call)
{
    const struct expr *what =
        call->arguments.count == 1 ? pc_as_string_literal(call->arguments.items[0]) : nullptr;
    if (!what)
        return nullptr;
    struct expr *expr = pc_expr(call->cx, EXPR_BUILTIN, &pc_void, call->at);
    struct builtin *builtin = PC_NEW(call->cx, struct builtin);
    *builtin = (struct builtin){.name = pc_intern(call->cx, what->text + 1, strlen(what->text) - 2),
                                .effects = EFFECT_WRITES};
    expr->builtin = builtin;
    return expr;
}

const struct special pc_cuda_specials[] = {
    {"__*", convert, is_conversion},
    {"__f* __d*", operate, is_rounded_operation},
    {"__v*", operate_packed, is_packed_operation},
    {"__ldg __ldca __ldcg __ldcs __ldlu __ldcv", load, nullptr},
    {"__stwb __stcg __stcs __stwt", store, nullptr},
    {"memcpy __builtin_memcpy", copy_at_once, nullptr},
    {"nan nanf", pc_infinity_or_nan, nullptr},
    {"__syncwarp", sync_warp, nullptr},
    {"clock clock64", read_clock, nullptr},
    {"__pc_assertion_fails __trap", stop, nullptr},
    {"__pc_nvidia_arch", nvidia_arch, nullptr},
    {"__pc_unsupported", unsupported, nullptr},
    {},
};
