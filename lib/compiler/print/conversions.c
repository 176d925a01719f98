/* The tree spells out every conversion. This finds those that the printed code may leave unsaid. */
#include "printer.h"

static bool keeps_qualifiers(const struct type *from, const struct type *to)
{
    return to->is_const >= from->is_const && to->is_volatile >= from->is_volatile;
}

/* Whether the cast only lets an array decay or makes a pointer's target more qualified. */
static bool only_qualifies(const struct printer *p, const struct expr *cast)
{
    const struct type *from = pc_operand(cast, 0)->type, *to = cast->type;
    if (to->kind != TYPE_POINTER || (from->kind != TYPE_POINTER && from->kind != TYPE_ARRAY))
        return false;
    if (pc_operand(cast, 0)->kind == EXPR_STRING)
        return !p->is_cuda; /* where its characters are plain char, which no tree type prints as */
    if (from->element->kind == TYPE_ARRAY)
        return pc_types_alike(from->element, to->element);
    return pc_values_alike(from->element, to->element) &&
           keeps_qualifiers(from->element, to->element);
}

static bool changes_nothing(const struct printer *p, const struct expr *cast)
{
    const struct expr *operand = pc_operand(cast, 0);
    if (operand->type->kind == TYPE_ARRAY)
        return only_qualifies(p, cast);
    /* A cast of a builtin may be there because the driver gives it another type. */
    if (pc_is_bit_field(operand) || (operand->kind == EXPR_BUILTIN && !cast->is_implicit))
        return false;
    return pc_values_alike(operand->type, cast->type);
}

const struct expr *pc_as_exact(struct printer *p, const struct expr *expr)
{
    while (expr->kind == EXPR_CAST && changes_nothing(p, expr))
        expr = pc_operand(expr, 0);
    const struct expr *literal = pc_literal_value(p->cx, expr);
    return literal ? literal : expr;
}

/* The operand of an implicit cast between numbers that C would make in the same way; else NULL. */
static const struct expr *converted_number(struct printer *p, const struct expr *expr)
{
    if (expr->kind != EXPR_CAST || !expr->is_implicit || pc_keep_meaning(p, expr) != expr)
        return nullptr;
    const struct expr *operand = pc_operand(expr, 0);
    bool is_plain = pc_is_number(operand->type) && pc_is_number(expr->type);
    return is_plain && !pc_is_bit_field(operand) ? operand : nullptr;
}

/* A small literal of any integer type reads best as an int. */
static const struct expr *as_int_literal(struct printer *p, const struct expr *expr)
{
    if (expr->kind != EXPR_INTEGER || expr->type->kind != TYPE_INTEGER || expr->integer > INT16_MAX)
        return nullptr;
    return pc_integer(p->cx, &pc_int, expr->integer);
}

/* The expression without one conversion, which its surroundings must then make. */
static const struct expr *unconverted(struct printer *p, const struct expr *expr)
{
    const struct expr *bare = as_int_literal(p, expr);
    if (!bare)
        bare = converted_number(p, expr);
    return bare ? bare : expr;
}

const struct expr *pc_as_assigned(struct printer *p, const struct expr *expr)
{
    expr = pc_as_exact(p, expr);
    if (expr->kind == EXPR_CAST && only_qualifies(p, expr))
        return pc_operand(expr, 0);
    return unconverted(p, expr);
}

const struct expr *pc_as_condition(struct printer *p, const struct expr *expr)
{
    expr = pc_as_exact(p, expr);
    if (expr->kind != EXPR_CAST || expr->type->kind != TYPE_BOOL)
        return expr;
    /* OpenCL C takes no float as the condition of ?:. */
    const struct expr *operand = pc_operand(expr, 0);
    return operand->type->kind == TYPE_FLOAT ? expr : operand;
}

const struct expr *pc_as_promoted(struct printer *p, const struct expr *expr)
{
    expr = pc_as_exact(p, expr);
    const struct expr *bare = unconverted(p, expr);
    return pc_values_alike(pc_promoted(bare->type), pc_promoted(expr->type)) ? bare : expr;
}

static const struct type *balanced(const struct type *a, const struct type *b)
{
    a = pc_promoted(a);
    b = pc_promoted(b);
    if (a->kind != b->kind)
        return a->kind == TYPE_FLOAT ? a : b;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? a : b;
    return a->is_signed ? b : a;
}

void pc_as_balanced(struct printer *p, const struct expr **left, const struct expr **right)
{
    *left = pc_as_exact(p, *left);
    *right = pc_as_exact(p, *right);
    if (!pc_is_number((*left)->type) || !pc_is_number((*right)->type))
        return;
    const struct type *wanted = balanced((*left)->type, (*right)->type);
    const struct expr *bare = unconverted(p, *right);
    if (pc_values_alike(balanced((*left)->type, bare->type), wanted))
        *right = bare;
    bare = unconverted(p, *left);
    if (pc_values_alike(balanced(bare->type, (*right)->type), wanted))
        *left = bare;
}
