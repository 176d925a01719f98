/* Expressions, with no more parentheses than a reader wants. */
#include "printer.h"

#include <string.h>

static const struct {
    const char *text;
    enum precedence precedence;
} operators[] = {
    [OP_NONE] = {"", PRECEDENCE_ASSIGN},
    [OP_NEGATE] = {"-", PRECEDENCE_PREFIX},
    [OP_NOT] = {"!", PRECEDENCE_PREFIX},
    [OP_COMPLEMENT] = {"~", PRECEDENCE_PREFIX},
    [OP_ADDRESS] = {"&", PRECEDENCE_PREFIX},
    [OP_DEREFERENCE] = {"*", PRECEDENCE_PREFIX},
    [OP_PRE_INCREMENT] = {"++", PRECEDENCE_PREFIX},
    [OP_PRE_DECREMENT] = {"--", PRECEDENCE_PREFIX},
    [OP_POST_INCREMENT] = {"++", PRECEDENCE_POSTFIX},
    [OP_POST_DECREMENT] = {"--", PRECEDENCE_POSTFIX},
    [OP_ADD] = {"+", PRECEDENCE_SUM},
    [OP_SUBTRACT] = {"-", PRECEDENCE_SUM},
    [OP_MULTIPLY] = {"*", PRECEDENCE_PRODUCT},
    [OP_DIVIDE] = {"/", PRECEDENCE_PRODUCT},
    [OP_REMAINDER] = {"%", PRECEDENCE_PRODUCT},
    [OP_SHIFT_LEFT] = {"<<", PRECEDENCE_SHIFT},
    [OP_SHIFT_RIGHT] = {">>", PRECEDENCE_SHIFT},
    [OP_BIT_AND] = {"&", PRECEDENCE_BIT_AND},
    [OP_BIT_OR] = {"|", PRECEDENCE_BIT_OR},
    [OP_BIT_XOR] = {"^", PRECEDENCE_BIT_XOR},
    [OP_LESS] = {"<", PRECEDENCE_RELATION},
    [OP_LESS_EQUAL] = {"<=", PRECEDENCE_RELATION},
    [OP_GREATER] = {">", PRECEDENCE_RELATION},
    [OP_GREATER_EQUAL] = {">=", PRECEDENCE_RELATION},
    [OP_EQUAL] = {"==", PRECEDENCE_EQUALITY},
    [OP_NOT_EQUAL] = {"!=", PRECEDENCE_EQUALITY},
    [OP_AND] = {"&&", PRECEDENCE_AND},
    [OP_OR] = {"||", PRECEDENCE_OR},
    [OP_COMMA] = {",", PRECEDENCE_COMMA},
};

static bool is_unary(const struct expr *expr, enum operator_kind op)
{
    return expr->kind == EXPR_UNARY && expr->op == op;
}

static void print_assigned(struct printer *p, const struct expr *expr)
{
    pc_print_expr(p, pc_as_assigned(p, expr), PRECEDENCE_ASSIGN);
}

static void print_cast_to(struct printer *p, const struct type *type)
{
    pc_put(p, PC_CONCAT(p->cx, "(", pc_type_name(p, type), ")"));
}

/* ---- Operators ---- */

/* CUDA's long2 and char4 have members of types that differ, to C++, from ours of that size. */
static bool is_native_integer(const struct printer *p, const struct expr *expr)
{
    return p->is_cuda && expr->kind == EXPR_MEMBER && expr->type->kind == TYPE_INTEGER &&
           expr->type->bytes == 8 && pc_operand(expr, 0)->type->record->native;
}

static bool starts_with_minus(struct printer *p, const struct expr *expr)
{
    if (expr->kind == EXPR_INTEGER || expr->kind == EXPR_FLOAT)
        return *pc_literal_text(p, expr) == '-';
    return is_unary(expr, OP_NEGATE) || is_unary(expr, OP_PRE_DECREMENT);
}

static void print_unary(struct printer *p, const struct expr *expr)
{
    const struct expr *operand = pc_operand(expr, 0);
    if (operators[expr->op].precedence == PRECEDENCE_POSTFIX) {
        pc_print_expr(p, operand, PRECEDENCE_POSTFIX);
        pc_put(p, operators[expr->op].text);
        return;
    }
    if (expr->op == OP_NOT)
        operand = pc_as_condition(p, operand);
    else if (expr->op == OP_NEGATE || expr->op == OP_COMPLEMENT)
        operand = pc_as_promoted(p, operand);
    else if (expr->op == OP_ADDRESS && is_native_integer(p, operand))
        print_cast_to(p, expr->type);
    pc_put(p, operators[expr->op].text);
    if (expr->op == OP_NEGATE && starts_with_minus(p, operand))
        pc_put(p, " ");
    pc_print_expr(p, operand, PRECEDENCE_PREFIX);
}

/* An offset or a count has the same meaning in any integer type that holds it. */
static const struct expr *as_count(struct printer *p, const struct expr *expr)
{
    expr = pc_as_exact(p, expr);
    if (expr->kind == EXPR_INTEGER)
        return pc_as_assigned(p, expr);
    bool widens = expr->kind == EXPR_CAST && expr->type->bytes == 8 &&
                  expr->type->kind == TYPE_INTEGER && expr->type->is_signed &&
                  pc_operand(expr, 0)->type->kind == TYPE_INTEGER;
    return widens ? pc_as_assigned(p, expr) : pc_as_promoted(p, expr);
}

static void omit_conversions(struct printer *p, enum operator_kind op, const struct expr **left,
                             const struct expr **right)
{
    if (op == OP_AND || op == OP_OR) {
        *left = pc_as_condition(p, *left);
        *right = pc_as_condition(p, *right);
    } else if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT ||
               ((*left)->type->kind == TYPE_POINTER && (*right)->type->kind == TYPE_INTEGER)) {
        *left = pc_as_promoted(p, *left);
        *right = as_count(p, *right);
    } else if (op != OP_COMMA) {
        pc_as_balanced(p, left, right);
    }
}

/* Few readers know how the bitwise operators bind, or && against ||, and compilers warn there. */
static enum precedence clear_precedence(enum operator_kind op, const struct expr *operand,
                                        enum precedence least)
{
    if (operand->kind == EXPR_BINARY && operand->op == op)
        return least;
    if (op == OP_OR)
        return PRECEDENCE_EQUALITY;
    return op >= OP_SHIFT_LEFT && op <= OP_BIT_XOR ? PRECEDENCE_PREFIX : least;
}

static void print_binary(struct printer *p, const struct expr *expr)
{
    const struct expr *left = pc_operand(expr, 0), *right = pc_operand(expr, 1);
    enum precedence own = operators[expr->op].precedence;
    omit_conversions(p, expr->op, &left, &right);
    pc_print_expr(p, left, clear_precedence(expr->op, left, own));
    pc_put(p, expr->op == OP_COMMA ? "" : " ");
    pc_put(p, operators[expr->op].text);
    pc_put(p, " ");
    pc_print_expr(p, right, clear_precedence(expr->op, right, own + 1));
}

static void print_assignment(struct printer *p, const struct expr *expr)
{
    const struct expr *target = pc_operand(expr, 0), *value = pc_operand(expr, 1);
    pc_print_expr(p, target, PRECEDENCE_PREFIX);
    pc_put(p, " ");
    pc_put(p, operators[expr->op].text);
    pc_put(p, "= ");
    if (expr->op == OP_NONE)
        value = pc_as_assigned(p, value);
    else
        omit_conversions(p, expr->op, &target, &value);
    pc_print_expr(p, value, PRECEDENCE_ASSIGN);
}

static void print_conditional(struct printer *p, const struct expr *expr)
{
    const struct expr *first = pc_operand(expr, 1), *second = pc_operand(expr, 2);
    /* C++ does not promote two arms that have the same type. */
    if (expr->type->bytes >= 4 && expr->type->kind != TYPE_POINTER &&
        !pc_values_alike(expr->type, &pc_int))
        pc_as_balanced(p, &first, &second);
    pc_print_expr(p, pc_as_condition(p, pc_operand(expr, 0)), PRECEDENCE_OR);
    pc_put(p, " ? ");
    pc_print_expr(p, first, PRECEDENCE_OR);
    pc_put(p, " : ");
    pc_print_expr(p, second, PRECEDENCE_CONDITIONAL);
}

static void print_member(struct printer *p, const struct expr *expr)
{
    const struct expr *object = pc_operand(expr, 0);
    bool is_arrow = is_unary(object, OP_DEREFERENCE);
    pc_print_expr(p, is_arrow ? pc_operand(object, 0) : object, PRECEDENCE_POSTFIX);
    pc_put(p, is_arrow ? "->" : ".");
    pc_put(p, pc_field_name(p, object->type->record, expr->field));
}

static void print_list(struct printer *p, const struct expr *expr,
                       void (*print)(struct printer *p, const struct expr *operand))
{
    for (size_t i = 0; i < expr->operands.count; i++) {
        if (i)
            pc_put(p, ", ");
        print(p, pc_operand(expr, i));
    }
}

/* ---- Builtins ---- */

/* With exactly its type, which chooses among the driver's overloads. */
static void print_builtin_operand(struct printer *p, const struct expr *operand,
                                  enum precedence least)
{
    if (operand->kind == EXPR_CAST && pc_operand(operand, 0)->kind == EXPR_STRING)
        operand = pc_operand(operand, 0);
    if (is_native_integer(p, operand) && least < PRECEDENCE_PREFIX)
        print_cast_to(p, operand->type);
    pc_print_expr(p, operand, least);
}

static void print_builtin_argument(struct printer *p, const struct expr *operand)
{
    print_builtin_operand(p, operand, PRECEDENCE_ASSIGN);
}

/* Whether the placeholder from `start` to `end` stands alone between brackets or commas. */
static bool is_delimited(const char *spelling, const char *start, const char *end)
{
    while (start > spelling && start[-1] == ' ')
        start--;
    return start > spelling && strchr("([,", start[-1]) && *end && strchr(")],", *end);
}

/* Whether the spelling is a name or a bracketed whole, then only calls, indices and members. */
static bool is_postfix(const char *spelling)
{
    int depth = 0;
    for (const char *at = spelling; *at; at++) {
        bool follows_bracket = at > spelling && at[-1] == ')';
        if (!depth && follows_bracket && !strchr(".[-", *at))
            return false;
        if (!depth && at[0] == '-' && at[1] == '>')
            at++;
        else if (!depth && strchr(" +-*/%&|^~!<>=?:,", *at) && (at == spelling || at[-1] != '$'))
            return false;
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    }
    return true;
}

static const char *print_placeholder(struct printer *p, const struct expr *expr,
                                     const char *spelling, const char *at)
{
    if (at[1] == '*') {
        print_list(p, expr, print_builtin_argument);
    } else if (at[1] == 'T') {
        pc_put(p, pc_type_name(p, expr->type));
    } else if (at[1] == 'S') {
        pc_put(p, pc_space_name(pc_operand(expr, (size_t)(at[2] - '0'))->type->space));
        return at + 3;
    } else {
        print_builtin_operand(p, pc_operand(expr, (size_t)(at[1] - '0')),
                              is_delimited(spelling, at, at + 2) ? PRECEDENCE_ASSIGN
                                                                 : PRECEDENCE_POSTFIX);
    }
    return at + 2;
}

static void print_spelling(struct printer *p, const struct expr *expr, const char *spelling)
{
    const char *rest = spelling;
    for (const char *at; (at = strchr(rest, '$'));) {
        pc_append_bytes(p->cx, p->out, rest, (size_t)(at - rest));
        rest = print_placeholder(p, expr, spelling, at);
    }
    pc_put(p, rest);
}

static void print_builtin(struct printer *p, const struct expr *expr, enum precedence least)
{
    enum dialect dialect = p->cx->request->target.dialect;
    const char *spelling = expr->builtin->spelling[dialect];
    if (!spelling)
        pc_refuse(p->cx, p->at, "%s%s", expr->builtin->name,
                  p->is_cuda ? "" : ", which has no equivalent in OpenCL; use the CUDA backend");
    if (expr->builtin->support[dialect])
        pc_provide_support(p, expr->builtin->support[dialect]);
    pc_note_doubles(p, expr->type); /* the type may be named nowhere else */
    bool is_open = least > PRECEDENCE_COMMA && !is_postfix(spelling) &&
                   (least > PRECEDENCE_ASSIGN || strchr(spelling, ','));
    if (is_open)
        pc_put(p, "(");
    print_spelling(p, expr, spelling);
    if (is_open)
        pc_put(p, ")");
}

/* ---- Initialisers ---- */

static bool initializes_later_member(const struct expr *expr)
{
    const struct record *record = expr->type->record;
    return expr->type->kind == TYPE_RECORD && record->is_union && expr->operands.count &&
           expr->field && expr->field != record->fields.items[0];
}

/* C++ has no designators before 2020. */
static void print_union_for_cuda(struct printer *p, const struct expr *expr)
{
    pc_appendf(p->cx, p->out, "[&] { struct { %s; } pc_one = {",
               pc_declaration(p, expr->field->type, SPACE_UNKNOWN, "value"));
    pc_print_initializer(p, pc_operand(expr, 0));
    pc_appendf(p->cx, p->out,
               "}; %s pc_all = {}; memcpy(&pc_all, &pc_one, sizeof pc_one); return pc_all; }()",
               pc_type_name(p, expr->type));
}

static void print_braces(struct printer *p, const struct expr *expr)
{
    const struct record *record = expr->type->kind == TYPE_RECORD ? expr->type->record : nullptr;
    pc_put(p, "{");
    if (initializes_later_member(expr))
        pc_appendf(p->cx, p->out, ".%s = ", pc_field_name(p, record, expr->field));
    for (size_t i = 0; i < expr->operands.count; i++) {
        const struct expr *part = pc_operand(expr, i);
        pc_put(p, i ? ", " : "");
        if (record && pc_follows_padding(p, record, record->fields.items[i]))
            pc_put(p, "{0}, ");
        /* Braces forbid C++ to narrow. */
        if (p->is_cuda && part->kind != EXPR_INITIALIZER &&
            pc_as_exact(p, part)->kind != EXPR_INTEGER)
            pc_print_expr(p, part, PRECEDENCE_ASSIGN);
        else
            pc_print_initializer(p, part);
    }
    pc_put(p, expr->operands.count || p->is_cuda ? "}" : "0}");
}

static bool is_braced(const struct printer *p, const struct expr *expr)
{
    return expr->kind == EXPR_INITIALIZER && expr->type->kind != TYPE_VECTOR &&
           !(p->is_cuda && initializes_later_member(expr));
}

void pc_print_initializer(struct printer *p, const struct expr *expr)
{
    if (is_braced(p, expr))
        print_braces(p, expr);
    else
        print_assigned(p, expr);
}

static void print_compound_literal(struct printer *p, const struct expr *expr)
{
    if (expr->type->kind == TYPE_VECTOR) {
        print_cast_to(p, expr->type);
        pc_put(p, expr->operands.count ? "(" : "(0");
        print_list(p, expr, print_builtin_argument);
        pc_put(p, ")");
    } else if (!is_braced(p, expr)) {
        print_union_for_cuda(p, expr);
    } else {
        if (p->is_cuda && expr->type->kind == TYPE_RECORD)
            pc_put(p, pc_type_name(p, expr->type));
        else
            print_cast_to(p, expr->type);
        print_braces(p, expr);
    }
}

/* ---- Any expression ---- */

static enum precedence precedence_of(const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOAT:
        return PRECEDENCE_PREFIX; /* it may have a sign or a cast */
    case EXPR_UNARY:
    case EXPR_BINARY:
        return operators[expr->op].precedence;
    case EXPR_ASSIGN:
        return PRECEDENCE_ASSIGN;
    case EXPR_CONDITIONAL:
        return PRECEDENCE_CONDITIONAL;
    case EXPR_CAST:
    case EXPR_INITIALIZER:
        return PRECEDENCE_PREFIX;
    default:
        return PRECEDENCE_POSTFIX;
    }
}

static void print_bare(struct printer *p, const struct expr *expr, enum precedence least)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOAT:
        pc_put(p, pc_literal_text(p, expr));
        break;
    case EXPR_STRING:
        pc_put(p, expr->text);
        break;
    case EXPR_VARIABLE:
        if (expr->variable->space == SPACE_GLOBAL || expr->variable->space == SPACE_CONSTANT)
            pc_provide_table(p, expr->variable);
        pc_put(p, pc_variable_name(p, expr->variable));
        break;
    case EXPR_UNARY:
        print_unary(p, expr);
        break;
    case EXPR_BINARY:
        print_binary(p, expr);
        break;
    case EXPR_ASSIGN:
        print_assignment(p, expr);
        break;
    case EXPR_CONDITIONAL:
        print_conditional(p, expr);
        break;
    case EXPR_CAST:
        print_cast_to(p, expr->type);
        pc_print_expr(p, pc_operand(expr, 0), PRECEDENCE_PREFIX);
        break;
    case EXPR_INDEX:
        pc_print_expr(p, pc_operand(expr, 0), PRECEDENCE_POSTFIX);
        pc_put(p, "[");
        pc_print_expr(p, as_count(p, pc_operand(expr, 1)), PRECEDENCE_ASSIGN);
        pc_put(p, "]");
        break;
    case EXPR_MEMBER:
        print_member(p, expr);
        break;
    case EXPR_SWIZZLE:
        pc_print_expr(p, pc_operand(expr, 0), PRECEDENCE_POSTFIX);
        pc_appendf(p->cx, p->out, ".%s", expr->text);
        break;
    case EXPR_CALL:
        pc_appendf(p->cx, p->out, "%s(", pc_function_name(p, expr->function));
        print_list(p, expr, print_assigned);
        pc_put(p, ")");
        break;
    case EXPR_BUILTIN:
        print_builtin(p, expr, least);
        break;
    case EXPR_GEOMETRY: /* the slicing passes have spelt each as a builtin */
        break;
    case EXPR_INITIALIZER:
        print_compound_literal(p, expr);
        break;
    }
}

/* References and lifted variables leave &*x and *&x behind. */
static const struct expr *without_round_trip(const struct expr *expr)
{
    while ((is_unary(expr, OP_ADDRESS) && is_unary(pc_operand(expr, 0), OP_DEREFERENCE)) ||
           (is_unary(expr, OP_DEREFERENCE) && is_unary(pc_operand(expr, 0), OP_ADDRESS))) {
        const struct expr *inner = pc_operand(pc_operand(expr, 0), 0);
        if (!pc_types_alike(inner->type, expr->type))
            break;
        expr = inner;
    }
    return expr;
}

void pc_print_expr(struct printer *p, const struct expr *expr, enum precedence least)
{
    if (expr->at.line)
        p->at = expr->at;
    expr = pc_keep_meaning(p, pc_as_exact(p, without_round_trip(expr)));
    if (precedence_of(expr) >= least) {
        print_bare(p, expr, least);
        return;
    }
    pc_put(p, "(");
    print_bare(p, expr, least);
    pc_put(p, ")");
}
