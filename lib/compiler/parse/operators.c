/* What each operator means for the types that it is given. */
#include "parser.h"

const char *const pc_operator_texts[] = {
    [OP_NONE] = "",
    [OP_NEGATE] = "-",
    [OP_NOT] = "!",
    [OP_COMPLEMENT] = "~",
    [OP_ADDRESS] = "&",
    [OP_DEREFERENCE] = "*",
    [OP_PRE_INCREMENT] = "++",
    [OP_PRE_DECREMENT] = "--",
    [OP_POST_INCREMENT] = "++",
    [OP_POST_DECREMENT] = "--",
    [OP_ADD] = "+",
    [OP_SUBTRACT] = "-",
    [OP_MULTIPLY] = "*",
    [OP_DIVIDE] = "/",
    [OP_REMAINDER] = "%",
    [OP_SHIFT_LEFT] = "<<",
    [OP_SHIFT_RIGHT] = ">>",
    [OP_BIT_AND] = "&",
    [OP_BIT_OR] = "|",
    [OP_BIT_XOR] = "^",
    [OP_LESS] = "<",
    [OP_LESS_EQUAL] = "<=",
    [OP_GREATER] = ">",
    [OP_GREATER_EQUAL] = ">=",
    [OP_EQUAL] = "==",
    [OP_NOT_EQUAL] = "!=",
    [OP_AND] = "&&",
    [OP_OR] = "||",
    [OP_COMMA] = ",",
};

static const struct type *scalar_of(const struct type *type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

static bool is_pointer(const struct expr *expr)
{
    return expr->type->kind == TYPE_POINTER;
}

static bool is_vector(const struct expr *expr)
{
    return expr->type->kind == TYPE_VECTOR;
}

static bool is_shift(enum operator_kind op)
{
    return op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
}

static bool is_comparison(enum operator_kind op)
{
    return op >= OP_LESS && op <= OP_NOT_EQUAL;
}

static bool suits(enum operator_kind op, const struct expr *operand)
{
    bool needs_integer = op == OP_COMPLEMENT || (op >= OP_REMAINDER && op <= OP_BIT_XOR);
    const struct type *type = scalar_of(operand->type);
    return needs_integer ? is_integral(type) : is_arithmetic(type);
}

[[noreturn]] static void bad_operands(struct parser *p, const char *text, const struct expr *left,
                                      const struct expr *right)
{
    if (!right)
        INVALID(p, left->at, "'%s' cannot be applied to '%s'", text, pc_show_type(p, left->type));
    INVALID(p, left->at, "'%s' cannot be applied to '%s' and '%s'", text,
            pc_show_type(p, left->type), pc_show_type(p, right->type));
}

static struct expr *truth(struct parser *p, struct expr *expr)
{
    expr = is_literal(expr) ? expr : pc_folded(p, expr);
    return is_cuda(p) ? expr : pc_coerce(p, expr, &pc_int);
}

struct expr *pc_modifiable(struct parser *p, struct expr *expr)
{
    expr = pc_unfolded(p, expr);
    if (!(class_of(expr->type) ? pc_has_address(p, expr) : pc_is_lvalue(p, expr)) ||
        expr->type->kind == TYPE_ARRAY)
        INVALID(p, expr->at, "this cannot be assigned to");
    if (expr->type->is_const)
        INVALID(p, expr->at, "a '%s' cannot be changed", pc_show_type(p, expr->type));
    expr = pc_plain_lvalue(p, expr);
    pc_require_complete(p, expr->type, expr->at);
    return expr;
}

static void require_steppable(struct parser *p, const struct expr *pointer)
{
    if (pointer->type->element->kind != TYPE_VOID)
        pc_require_complete(p, pointer->type->element, pointer->at);
}

static struct expr *step(struct parser *p, enum operator_kind op, struct expr *operand)
{
    operand = pc_modifiable(p, operand);
    if (is_pointer(operand))
        require_steppable(p, operand);
    else if (!suits(op, operand))
        bad_operands(p, pc_operator_texts[op], operand, nullptr);
    return pc_unary(p->cx, op, pc_unqualified(p->cx, operand->type), operand);
}

/* OP_ADD is the unary plus. */
struct expr *pc_apply_unary(struct parser *p, enum operator_kind op, struct expr *operand)
{
    expr_list rest = {};
    if (operand->type->record && (op == OP_POST_INCREMENT || op == OP_POST_DECREMENT))
        rest = pc_list_of(p, pc_integer(p->cx, &pc_int, 0));
    struct expr *call = pc_call_operator(p, pc_operator_texts[op], operand, rest);
    if (call)
        return call;
    if (op == OP_DEREFERENCE && is_function_pointer(operand->type))
        return operand;
    if (op == OP_ADDRESS) {
        operand = pc_unfolded(p, operand);
        if (is_literal(operand) &&
            (is_function_pointer(operand->type) || operand->type == &pc_overloads_type))
            return operand;
        if (!pc_is_lvalue(p, operand) && (is_cuda(p) || operand->kind != EXPR_INITIALIZER))
            INVALID(p, operand->at, "this has no address");
        return pc_take_address(p, operand);
    }
    if (op >= OP_PRE_INCREMENT && op <= OP_POST_DECREMENT)
        return step(p, op, operand);
    if (op == OP_NOT && is_vector(operand))
        return pc_unary(p->cx, op, pc_mask_type(p, operand->type), operand);
    if (op == OP_NOT)
        return truth(p, pc_unary(p->cx, op, &pc_bool, pc_convert_to_bool(p, operand)));
    operand = pc_promote_integer(p, pc_as_operand(p, operand));
    if (op == OP_DEREFERENCE ? !is_pointer(operand) : !suits(op, operand))
        bad_operands(p, pc_operator_texts[op], operand, nullptr);
    if (op == OP_DEREFERENCE)
        return pc_pointee(p, operand);
    if (op == OP_ADD)
        return pc_convert_explicitly(p, operand, operand->type);
    return pc_folded(p, pc_unary(p->cx, op, pc_unqualified(p->cx, operand->type), operand));
}

/* The type that two numbers or vectors are brought to. */
static const struct type *working_type(struct parser *p, enum operator_kind op,
                                       const struct expr *left, const struct expr *right)
{
    const struct type *a = left->type, *b = right->type;
    bool vectors_differ = is_vector(left) && is_vector(right) &&
                          (is_shift(op) ? a->count != b->count : !pc_alike(a, b));
    if (!suits(op, left) || !suits(op, right) || vectors_differ ||
        (is_shift(op) && is_vector(right) && !is_vector(left)))
        bad_operands(p, pc_operator_texts[op], left, right);
    if (is_vector(left) || is_vector(right))
        return pc_unqualified(p->cx, is_vector(left) ? a : b);
    return is_shift(op) ? pc_promoted_type(a) : pc_usual_type(a, b);
}

static struct expr *widened(struct parser *p, struct expr *expr, const struct type *type)
{
    return is_vector(expr) ? expr : pc_coerce(p, pc_coerce(p, expr, scalar_of(type)), type);
}

static const struct type *common_pointer(struct parser *p, struct expr *a, struct expr *b)
{
    if (!is_pointer(a) || !is_pointer(b) || pc_is_null(p, a) || pc_is_null(p, b)) {
        bool keeps_first = is_pointer(a) && pc_is_null(p, b);
        return keeps_first ? a->type : is_pointer(b) && pc_is_null(p, a) ? b->type : nullptr;
    }
    uint64_t qualifiers = pc_qualifiers(a->type->element) | pc_qualifiers(b->type->element);
    for (int side = 0; side < 2; side++) {
        const struct type *type = (side ? b : a)->type;
        type = pc_pointer_to(p->cx, pc_qualify(p, type->element, qualifiers), type->space);
        if (pc_conversion_rank(p, side ? a : b, type, false) != RANK_NONE)
            return type;
    }
    return nullptr;
}

static struct expr *pointer_operation(struct parser *p, enum operator_kind op, struct expr *left,
                                      struct expr *right)
{
    if (op == OP_ADD && is_integral(left->type))
        return pointer_operation(p, op, right, left);
    if ((op == OP_ADD || op == OP_SUBTRACT) && is_integral(right->type)) {
        require_steppable(p, left);
        return pc_binary(p->cx, op, pc_unqualified(p->cx, left->type), left, right);
    }
    const struct type *type = common_pointer(p, left, right);
    if (!type || (op != OP_SUBTRACT && !is_comparison(op)))
        bad_operands(p, pc_operator_texts[op], left, right);
    left = pc_convert_implicitly(p, left, type);
    right = pc_convert_implicitly(p, right, type);
    if (op != OP_SUBTRACT)
        return truth(p, pc_binary(p->cx, op, &pc_bool, left, right));
    require_steppable(p, left);
    return pc_binary(p->cx, op, &pc_long, left, right);
}

static struct expr *logical(struct parser *p, enum operator_kind op, struct expr *left,
                            struct expr *right)
{
    left = pc_convert_to_bool(p, left);
    right = pc_convert_to_bool(p, right);
    if (left->kind == EXPR_INTEGER && left->integer == (op == OP_OR))
        return truth(p, left);
    return truth(p, pc_binary(p->cx, op, &pc_bool, left, right));
}

struct expr *pc_apply_binary(struct parser *p, enum operator_kind op, struct expr *left,
                             struct expr *right)
{
    struct expr *call = left->type->record || right->type->record
                            ? pc_call_operator(p, pc_operator_texts[op], left, pc_list_of(p, right))
                            : nullptr;
    if (call)
        return call;
    if (op == OP_COMMA)
        return pc_sequence(p, pc_decay(p, left), pc_decay(p, pc_unfolded(p, right)));
    bool is_logical = op == OP_AND || op == OP_OR;
    if (is_logical && !is_vector(left) && !is_vector(right))
        return logical(p, op, left, right);
    if (is_function_pointer(left->type))
        right = pc_convert_implicitly(p, right, left->type);
    else if (is_function_pointer(right->type))
        left = pc_convert_implicitly(p, left, right->type);
    left = pc_promote_integer(p, pc_as_operand(p, left));
    right = pc_promote_integer(p, pc_as_operand(p, right));
    if (is_pointer(left) || is_pointer(right))
        return pointer_operation(p, op, left, right);
    const struct type *type = working_type(p, op, left, right);
    left = widened(p, left, type);
    right = is_shift(op) && !is_vector(left) ? right : widened(p, right, type);
    if (!is_comparison(op) && !is_logical)
        return pc_folded(p, pc_binary(p->cx, op, type, left, right));
    if (type->kind == TYPE_VECTOR)
        return pc_binary(p->cx, op, pc_mask_type(p, type), left, right);
    return truth(p, pc_binary(p->cx, op, &pc_bool, left, right));
}

static struct expr *compound_operand(struct parser *p, enum operator_kind op, struct expr *left,
                                     struct expr *right)
{
    right = pc_promote_integer(p, pc_as_operand(p, right));
    if (is_pointer(left) && is_integral(right->type) && (op == OP_ADD || op == OP_SUBTRACT)) {
        require_steppable(p, left);
        return right;
    }
    if (is_vector(right) && !is_vector(left))
        bad_operands(p, pc_operator_texts[op], left, right);
    return widened(p, right, working_type(p, op, pc_promote_integer(p, left), right));
}

struct expr *pc_apply_assignment(struct parser *p, enum operator_kind op, struct expr *left,
                                 struct expr *right)
{
    if (!op && class_of(left->type))
        return pc_assign_object(p, left, right);
    if (op && (left->type->record || right->type->record)) {
        const char *text = pc_format(p->cx, "%s=", pc_operator_texts[op]);
        struct expr *call = pc_call_operator(p, text, left, pc_list_of(p, right));
        if (call)
            return call;
    }
    left = pc_modifiable(p, left);
    struct expr *expr = pc_assign(p->cx, left,
                                  op ? compound_operand(p, op, left, right)
                                     : pc_convert_implicitly(p, right, left->type));
    expr->op = op;
    return expr;
}

static bool draws_in(struct parser *p, const struct type *type, struct expr *other)
{
    return (class_of(type) || is_function_pointer(type)) &&
           pc_conversion_rank(p, other, type, true) != RANK_NONE;
}

static const struct type *common_branch_type(struct parser *p, struct expr **yes, struct expr **no)
{
    if (draws_in(p, (*yes)->type, *no))
        return (*yes)->type;
    if (draws_in(p, (*no)->type, *yes))
        return (*no)->type;
    *yes = pc_as_operand(p, *yes);
    *no = pc_as_operand(p, *no);
    const struct type *type = common_pointer(p, *yes, *no);
    if (type)
        return type;
    if (!suits(OP_ADD, *yes) || !suits(OP_ADD, *no))
        bad_operands(p, "?:", *yes, *no);
    *yes = pc_promote_integer(p, *yes); /* a bit-field's promotion depends on its width */
    *no = pc_promote_integer(p, *no);
    return working_type(p, OP_ADD, *yes, *no);
}

static struct expr *choose(struct parser *p, const struct type *type, struct expr *condition,
                           struct expr *yes, struct expr *no)
{
    struct expr *expr = pc_expr(p->cx, EXPR_CONDITIONAL, type, condition->at);
    PC_PUSH(p->cx, expr->operands, condition);
    PC_PUSH(p->cx, expr->operands, yes);
    PC_PUSH(p->cx, expr->operands, no);
    return expr;
}

struct expr *pc_apply_conditional(struct parser *p, struct expr *condition, struct expr *yes,
                                  struct expr *no)
{
    yes = pc_decay(p, yes);
    no = pc_decay(p, no);
    const struct type *type = pc_qualify(p, yes->type, pc_qualifiers(no->type));
    if (is_vector(condition)) {
        type = pc_alike(yes->type, no->type) ? pc_unqualified(p->cx, type)
                                             : common_branch_type(p, &yes, &no);
        if (!is_arithmetic(scalar_of(type)))
            bad_operands(p, "?:", yes, no);
        if (type->kind != TYPE_VECTOR)
            type = pc_vector_type(p, type, condition->type->count);
        return choose(p, type, condition, widened(p, yes, type), widened(p, no, type));
    }
    condition = pc_convert_to_bool(p, condition);
    bool makes_copy = class_of(type) && !(pc_is_lvalue(p, yes) && pc_is_lvalue(p, no));
    if (!pc_alike(yes->type, no->type) || makes_copy || (!is_cuda(p) && is_integral(type))) {
        type = pc_unqualified(p->cx, common_branch_type(p, &yes, &no));
        bool is_number = is_arithmetic(type) && !is_function_pointer(type);
        yes = is_number ? pc_coerce(p, yes, type) : pc_convert_implicitly(p, yes, type);
        no = is_number ? pc_coerce(p, no, type) : pc_convert_implicitly(p, no, type);
    }
    if (condition->kind == EXPR_INTEGER && is_literal(condition->integer ? yes : no))
        return condition->integer ? yes : no;
    return choose(p, type, condition, yes, no);
}

struct expr *pc_apply_index(struct parser *p, struct expr *base, struct expr *index)
{
    struct expr *call =
        class_of(base->type) ? pc_call_operator(p, "[]", base, pc_list_of(p, index)) : nullptr;
    if (call)
        return call;
    if (is_vector(base)) {
        struct expr *address = pc_take_address(p, base);
        const struct type *element = pc_qualify(p, base->type->element, pc_qualifiers(base->type));
        base = pc_coerce(p, address, pc_pointer_into(p, element, address->type->space));
    }
    base = pc_as_operand(p, base);
    index = pc_as_operand(p, index);
    if (is_pointer(index) && is_integral(base->type))
        return pc_apply_index(p, index, base);
    if (!is_pointer(base) || !is_integral(index->type))
        bad_operands(p, "[]", base, index);
    pc_require_complete(p, base->type->element, base->at);
    struct expr *expr =
        pc_binary(p->cx, OP_NONE, base->type->element, base, pc_promote_integer(p, index));
    expr->kind = EXPR_INDEX;
    return expr;
}
