/*
 * For a device without doubles. A literal such as 0.5 makes its operation a double one, but where
 * floats are sure to give the very same result it is done in floats. Anything else is refused.
 */
#include "printer.h"

#include <math.h>

static bool is_double(const struct type *type)
{
    return type->kind == TYPE_FLOAT && type->bytes == 8;
}

static struct expr *float_literal(struct context *cx, float value)
{
    struct expr *literal = pc_expr(cx, EXPR_FLOAT, &pc_float, (struct place){});
    literal->real = value;
    return literal;
}

/* A float with exactly the double's value, or NULL. */
static struct expr *exactly_float(struct context *cx, struct expr *value)
{
    const struct expr *literal = pc_literal_value(cx, value);
    if (literal)
        return (float)literal->real == literal->real ? float_literal(cx, (float)literal->real)
                                                     : nullptr;
    if (value->kind == EXPR_UNARY && value->op == OP_NEGATE) {
        struct expr *operand = exactly_float(cx, pc_operand(value, 0));
        return operand ? pc_unary(cx, OP_NEGATE, &pc_float, operand) : nullptr;
    }
    struct expr *source = value->kind == EXPR_CAST ? pc_operand(value, 0) : value;
    bool fits = source->type->bytes <= (source->type->kind == TYPE_FLOAT ? 4 : 2);
    return fits ? pc_cast(cx, &pc_float, source) : nullptr;
}

/* A double has over twice the bits, so rounding one operation by way of it changes nothing. */
static struct expr *rounded_to_float(struct context *cx, struct expr *value)
{
    if (value->kind == EXPR_CONDITIONAL) {
        struct expr *choice = pc_expr(cx, EXPR_CONDITIONAL, &pc_float, value->at);
        PC_PUSH(cx, choice->operands, pc_operand(value, 0));
        for (size_t arm = 1; arm <= 2; arm++)
            PC_PUSH(cx, choice->operands, pc_cast(cx, &pc_float, pc_operand(value, arm)));
        return choice;
    }
    if (value->kind == EXPR_UNARY && value->op == OP_NEGATE)
        return pc_unary(cx, OP_NEGATE, &pc_float, pc_cast(cx, &pc_float, pc_operand(value, 0)));
    if (value->kind != EXPR_BINARY || value->op > OP_DIVIDE)
        return exactly_float(cx, value);
    struct expr *left = exactly_float(cx, pc_operand(value, 0));
    struct expr *right = exactly_float(cx, pc_operand(value, 1));
    return left && right ? pc_binary(cx, value->op, &pc_float, left, right) : nullptr;
}

/* No float lies between 0.1 and the next float above it, so x < 0.1 compares with that. */
static struct expr *comparand(struct context *cx, const struct expr *comparison, size_t side)
{
    struct expr *value = pc_operand(comparison, side), *exact = exactly_float(cx, value);
    const struct expr *literal = pc_literal_value(cx, value);
    if (exact || !literal || comparison->op >= OP_EQUAL ||
        pc_literal_value(cx, pc_operand(comparison, !side)))
        return exact;
    bool rounds_up = (comparison->op == OP_LESS || comparison->op == OP_GREATER_EQUAL) == side;
    float nearest = (float)literal->real;
    if ((nearest > literal->real) != rounds_up)
        nearest = nextafterf(nearest, rounds_up ? INFINITY : -INFINITY);
    return float_literal(cx, nearest);
}

const struct expr *pc_avoid_doubles(struct context *cx, const struct expr *expr)
{
    struct expr *const *operands = expr->operands.items;
    if (!expr->operands.count || !is_double(operands[expr->operands.count - 1]->type))
        return expr;
    bool gives_float = pc_values_alike(expr->type, &pc_float);
    struct expr *single = nullptr;
    if (expr->kind == EXPR_CAST && gives_float) {
        single = rounded_to_float(cx, operands[0]);
    } else if (expr->kind == EXPR_ASSIGN && expr->op != OP_NONE && gives_float) {
        struct expr *value = exactly_float(cx, operands[1]);
        single = value ? pc_assign(cx, operands[0], value) : nullptr;
        if (single)
            single->op = expr->op;
    } else if (expr->kind == EXPR_BINARY && expr->op >= OP_LESS && expr->op <= OP_NOT_EQUAL) {
        struct expr *left = comparand(cx, expr, 0), *right = comparand(cx, expr, 1);
        single = left && right ? pc_binary(cx, expr->op, expr->type, left, right) : nullptr;
    }
    return single ? single : expr;
}
