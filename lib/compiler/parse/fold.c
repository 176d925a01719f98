/* Arithmetic on literals. Whatever a device might do differently is left for the device. */
#include "parser.h"

#include <math.h>

struct expr *pc_integer_at(struct parser *p, const struct type *type, uint64_t value,
                           struct place at)
{
    struct expr *expr = pc_integer(
        p->cx, type, type->kind == TYPE_BOOL ? value != 0 : pc_wrap_integer(value, type));
    expr->at = at;
    return expr;
}

/* A double holds a float's sum, product or quotient closely enough to round it correctly. */
static struct expr *real_at(struct parser *p, const struct type *type, double value,
                            struct place at)
{
    if (type->bytes < 4)
        return nullptr;
    struct expr *expr = pc_expr(p->cx, EXPR_FLOAT, type, at);
    expr->real = type->bytes == 4 ? (float)value : value;
    return expr;
}

static struct expr *real_to_integer(struct parser *p, const struct expr *cast, double value)
{
    const struct type *type = cast->type;
    if (type->kind == TYPE_BOOL)
        return pc_integer_at(p, type, value != 0, cast->at);
    double half = (double)((uint64_t)1 << (8 * type->bytes - 1));
    if (type->is_signed ? !(value >= -half && value < half) : !(value > -1 && value < 2 * half))
        return nullptr;
    return pc_integer_at(p, type, type->is_signed ? (uint64_t)(int64_t)value : (uint64_t)value,
                         cast->at);
}

static struct expr *fold_cast(struct parser *p, const struct expr *cast, const struct expr *from)
{
    const struct type *type = cast->type;
    if (from->kind == EXPR_FLOAT && type->kind == TYPE_FLOAT)
        return real_at(p, type, from->real, cast->at);
    if (from->kind == EXPR_FLOAT)
        return is_integral(type) ? real_to_integer(p, cast, from->real) : nullptr;
    if (is_integral(type) || (type->kind == TYPE_POINTER && !from->integer))
        return pc_integer_at(p, type, from->integer, cast->at);
    if (type->kind != TYPE_FLOAT)
        return nullptr;
    bool is_signed = from->type->is_signed;
    if (type->bytes == 4)
        return real_at(p, type, is_signed ? (float)(int64_t)from->integer : (float)from->integer,
                       cast->at);
    return real_at(p, type, is_signed ? (double)(int64_t)from->integer : (double)from->integer,
                   cast->at);
}

static struct expr *fold_unary(struct parser *p, const struct expr *expr,
                               const struct expr *operand)
{
    if (operand->kind == EXPR_FLOAT)
        return expr->op == OP_NEGATE ? real_at(p, expr->type, -operand->real, expr->at) : nullptr;
    uint64_t x = operand->integer;
    if (expr->op > OP_COMPLEMENT)
        return nullptr;
    return pc_integer_at(p, expr->type,
                         expr->op == OP_NEGATE ? 0 - x
                         : expr->op == OP_NOT  ? !x
                                               : ~x,
                         expr->at);
}

static bool compares(enum operator_kind op, bool is_less, bool is_equal, bool is_greater)
{
    switch (op) {
    case OP_LESS:
        return is_less;
    case OP_LESS_EQUAL:
        return is_less || is_equal;
    case OP_GREATER:
        return is_greater;
    case OP_GREATER_EQUAL:
        return is_greater || is_equal;
    default:
        return is_equal == (op == OP_EQUAL);
    }
}

static struct expr *fold_reals(struct parser *p, const struct expr *expr, double x, double y)
{
    switch (expr->op) {
    case OP_ADD:
        return real_at(p, expr->type, x + y, expr->at);
    case OP_SUBTRACT:
        return real_at(p, expr->type, x - y, expr->at);
    case OP_MULTIPLY:
        return real_at(p, expr->type, x * y, expr->at);
    case OP_DIVIDE:
        return real_at(p, expr->type, x / y, expr->at);
    default:
        return pc_integer_at(p, expr->type,
                             compares(expr->op, isless(x, y), x == y, isgreater(x, y)), expr->at);
    }
}

static bool is_defined(const struct expr *expr, uint64_t x, uint64_t y)
{
    if (expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT)
        return y < 8ULL * expr->type->bytes;
    if (expr->op == OP_DIVIDE || expr->op == OP_REMAINDER)
        return y && !(expr->type->is_signed && (int64_t)x == INT64_MIN && (int64_t)y == -1);
    return true;
}

static uint64_t fold_integers(enum operator_kind op, bool is_signed, uint64_t x, uint64_t y)
{
    int64_t sx = (int64_t)x, sy = (int64_t)y;
    switch (op) {
    case OP_ADD:
        return x + y;
    case OP_SUBTRACT:
        return x - y;
    case OP_MULTIPLY:
        return x * y;
    case OP_DIVIDE:
        return is_signed ? (uint64_t)(sx / sy) : x / y;
    case OP_REMAINDER:
        return is_signed ? (uint64_t)(sx % sy) : x % y;
    case OP_SHIFT_LEFT:
        return x << y;
    case OP_SHIFT_RIGHT:
        return is_signed && sx < 0 ? ~(~x >> y) : x >> y;
    case OP_BIT_AND:
    case OP_AND:
        return x & y;
    case OP_BIT_OR:
    case OP_OR:
        return x | y;
    case OP_BIT_XOR:
        return x ^ y;
    default:
        return compares(op, is_signed ? sx < sy : x < y, x == y, is_signed ? sx > sy : x > y);
    }
}

struct expr *pc_fold_literals(struct parser *p, const struct expr *expr)
{
    PC_EACH (operand, expr->operands)
        if (!is_literal(*operand))
            return nullptr;
    const struct expr *left = expr->operands.items[0];
    if (expr->kind == EXPR_CAST)
        return fold_cast(p, expr, left);
    if (expr->kind == EXPR_UNARY)
        return fold_unary(p, expr, left);
    const struct expr *right = expr->operands.items[1];
    if (left->kind == EXPR_FLOAT)
        return fold_reals(p, expr, left->real, right->real);
    if (expr->type->kind == TYPE_POINTER || !is_defined(expr, left->integer, right->integer))
        return nullptr;
    uint64_t value = fold_integers(expr->op, left->type->is_signed, left->integer, right->integer);
    return pc_integer_at(p, expr->type, value, expr->at);
}

struct expr *pc_folded(struct parser *p, struct expr *expr)
{
    struct expr *literal = pc_fold_literals(p, expr);
    return literal && (literal->kind != EXPR_FLOAT || isfinite(literal->real)) ? literal : expr;
}
