/*
 * Where OpenCL C reads the same spelling differently from CUDA, the operation is rewritten. C++
 * leaves some of these undefined, but NVIDIA's hardware defines them and kernels rely on that.
 */
#include "printer.h"

static bool truncates_float(const struct printer *p, const struct type *from, const struct type *to)
{
    /* Between these types NVIDIA's OpenCL makes of a plain cast what CUDA does. */
    if (p->cx->request->target.nvidia_arch && from->bytes == 4 && to->bytes >= 4)
        return false;
    return p->translates && from->kind == TYPE_FLOAT && to->kind == TYPE_INTEGER;
}

/* CUDA saturates, to 32 bits at the least, and then drops any bits that do not fit. */
static struct expr *saturated(struct printer *p, const struct type *type, struct expr *value)
{
    struct context *cx = p->cx;
    const struct type *wide = pc_integer_type(type->bytes < 4 ? 4 : type->bytes, type->is_signed);
    const char *to = pc_type_name(p, wide), *from = pc_type_name(p, value->type);
    const char *function = pc_format(cx, "pc_%s_from_%s", to, from);
    const char *of_nan = wide->bytes == 8 ? "LONG_MIN" : value->type->bytes == 8 ? "INT_MIN" : "0";
    pc_provide_support(
        p, pc_format(cx, "static inline %s %s(%s x) { return isnan(x) ? %s : convert_%s_sat(x); }",
                     to, function, from, of_nan, to));
    struct expr *converted = pc_spelt(cx, wide, pc_format(cx, "%s($0)", function), value, nullptr);
    return type->bytes < 4 ? pc_cast(cx, type, converted) : converted;
}

/* An upper bound on a shift's count, taken as unsigned, from what is plain to see. */
static uint64_t largest_count(struct printer *p, const struct expr *count)
{
    count = pc_as_exact(p, count);
    if (count->kind == EXPR_INTEGER)
        return count->integer;
    if (count->kind == EXPR_CAST && pc_operand(count, 0)->type->kind == TYPE_INTEGER)
        return largest_count(p, pc_operand(count, 0));
    if (count->kind != EXPR_BINARY)
        return UINT64_MAX;
    if (count->op == OP_BIT_AND)
        return largest_count(p, pc_operand(count, 1));
    const struct expr *divisor = pc_as_exact(p, pc_operand(count, 1));
    if (count->op == OP_REMAINDER && !count->type->is_signed && divisor->kind == EXPR_INTEGER)
        return divisor->integer - 1;
    return UINT64_MAX;
}

static bool may_shift_too_far(struct printer *p, const struct expr *expr)
{
    return (expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT) &&
           largest_count(p, pc_operand(expr, 1)) >= 8ULL * pc_promoted(expr->type)->bytes;
}

/* CUDA shifts every bit out, where OpenCL C takes the count modulo the width. */
static struct expr *clamped_shift(struct printer *p, const struct expr *shift)
{
    struct context *cx = p->cx;
    const struct type *type = pc_promoted(shift->type);
    const char *name = pc_type_name(p, type);
    bool is_left = shift->op == OP_SHIFT_LEFT;
    const char *function = pc_format(cx, "pc_%s_%s", is_left ? "shl" : "shr", name);
    const char *result =
        !is_left && type->is_signed
            ? pc_format(cx, "x >> min(n, %uu)", 8 * type->bytes - 1)
            : pc_format(cx, "n < %u ? x %s n : 0", 8 * type->bytes, is_left ? "<<" : ">>");
    pc_provide_support(p, pc_format(cx, "static inline %s %s(%s x, uint n) { return %s; }", name,
                                    function, name, result));
    return pc_spelt(cx, type, pc_format(cx, "%s($*)", function), pc_operand(shift, 0),
                    pc_operand(shift, 1), nullptr);
}

static const struct expr *keep_cast(struct printer *p, const struct expr *cast)
{
    struct expr *value = pc_operand(cast, 0);
    if (truncates_float(p, value->type, cast->type))
        return saturated(p, cast->type, value);
    if (value->type->kind == TYPE_FLOAT && cast->type->kind == TYPE_BOOL)
        return pc_binary(p->cx, OP_NOT_EQUAL, &pc_bool, value, pc_integer(p->cx, &pc_int, 0));
    return cast;
}

/* pc_order_assignments has made the target safe to repeat. */
static const struct expr *keep_compound_assignment(struct printer *p, const struct expr *expr)
{
    struct expr *target = pc_operand(expr, 0), *value = pc_operand(expr, 1);
    bool truncates = truncates_float(p, value->type, target->type);
    if (!truncates && !may_shift_too_far(p, expr))
        return expr;
    const struct type *type = truncates ? value->type : pc_promoted(target->type);
    struct expr *result = pc_binary(p->cx, expr->op, type, target, value);
    return pc_assign(p->cx, target, pc_cast(p->cx, target->type, result));
}

const struct expr *pc_keep_meaning(struct printer *p, const struct expr *expr)
{
    if (!p->cx->request->target.has_doubles)
        expr = pc_avoid_doubles(p->cx, expr);
    if (expr->kind == EXPR_CAST)
        return keep_cast(p, expr);
    if (p->translates && expr->kind == EXPR_BINARY && may_shift_too_far(p, expr))
        return clamped_shift(p, expr);
    if (p->translates && expr->kind == EXPR_ASSIGN && expr->op != OP_NONE)
        return keep_compound_assignment(p, expr);
    return expr;
}
