/* Building, copying and walking the tree. */
#include "tree.h"

#include <stdarg.h>

struct expr *pc_expr(struct context *cx, enum expr_kind kind, const struct type *type,
                     struct place at)
{
    struct expr *expr = PC_NEW(cx, struct expr);
    *expr = (struct expr){.kind = kind, .type = type, .at = at};
    return expr;
}

static struct expr *operation(struct context *cx, enum expr_kind kind, enum operator_kind op,
                              const struct type *type, struct expr *first, struct expr *second)
{
    struct expr *expr = pc_expr(cx, kind, type, first->at);
    expr->op = op;
    PC_PUSH(cx, expr->operands, first);
    if (second)
        PC_PUSH(cx, expr->operands, second);
    return expr;
}

struct expr *pc_integer(struct context *cx, const struct type *type, uint64_t value)
{
    struct expr *expr = pc_expr(cx, EXPR_INTEGER, type, (struct place){});
    expr->integer = value;
    return expr;
}

struct expr *pc_use(struct context *cx, struct variable *variable)
{
    struct expr *expr = pc_expr(cx, EXPR_VARIABLE, variable->type, (struct place){});
    expr->variable = variable;
    return expr;
}

struct expr *pc_unary(struct context *cx, enum operator_kind op, const struct type *type,
                      struct expr *operand)
{
    return operation(cx, EXPR_UNARY, op, type, operand, nullptr);
}

struct expr *pc_binary(struct context *cx, enum operator_kind op, const struct type *type,
                       struct expr *left, struct expr *right)
{
    return operation(cx, EXPR_BINARY, op, type, left, right);
}

struct expr *pc_cast(struct context *cx, const struct type *type, struct expr *operand)
{
    return operation(cx, EXPR_CAST, OP_NONE, type, operand, nullptr);
}

struct expr *pc_assign(struct context *cx, struct expr *target, struct expr *value)
{
    return operation(cx, EXPR_ASSIGN, OP_NONE, target->type, target, value);
}

struct expr *pc_member(struct context *cx, struct expr *record, const struct field *field)
{
    struct expr *expr = operation(cx, EXPR_MEMBER, OP_NONE, field->type, record, nullptr);
    expr->field = field;
    return expr;
}

struct expr *pc_spelt(struct context *cx, const struct type *type, const char *spelling, ...)
{
    struct builtin *builtin = PC_NEW(cx, struct builtin);
    *builtin = (struct builtin){.name = spelling, .spelling = {spelling, spelling}, .cost = 1};
    struct expr *expr = pc_expr(cx, EXPR_BUILTIN, type, (struct place){});
    expr->builtin = builtin;
    va_list operands;
    va_start(operands, spelling);
    for (struct expr *operand; (operand = va_arg(operands, struct expr *));)
        PC_PUSH(cx, expr->operands, operand);
    va_end(operands);
    return expr;
}

struct stmt *pc_stmt(struct context *cx, enum stmt_kind kind, struct place at)
{
    struct stmt *stmt = PC_NEW(cx, struct stmt);
    *stmt = (struct stmt){.kind = kind, .at = at};
    return stmt;
}

struct variable *pc_private_variable(struct context *cx, const char *name, const struct type *type)
{
    struct variable *variable = PC_NEW(cx, struct variable);
    *variable = (struct variable){.name = pc_name(cx, name), .type = type, .space = SPACE_PRIVATE};
    return variable;
}

struct label *pc_label(struct context *cx, const char *name)
{
    struct label *label = PC_NEW(cx, struct label);
    label->name = pc_name(cx, name);
    return label;
}

struct stmt *pc_add(struct context *cx, struct stmt *block, struct stmt *stmt)
{
    PC_PUSH(cx, block->statements, stmt);
    return stmt;
}

struct stmt *pc_add_expr(struct context *cx, struct stmt *block, struct expr *expr)
{
    struct stmt *stmt = pc_stmt(cx, STMT_EXPRESSION, expr->at);
    stmt->expr = expr;
    return pc_add(cx, block, stmt);
}

struct stmt *pc_add_declaration(struct context *cx, struct stmt *block, struct variable *variable,
                                struct expr *initializer)
{
    struct stmt *stmt = pc_stmt(cx, STMT_DECLARATION, variable->at);
    stmt->variable = variable;
    stmt->expr = initializer;
    return pc_add(cx, block, stmt);
}

struct stmt *pc_add_jump(struct context *cx, struct stmt *block, enum stmt_kind kind,
                         struct label *label)
{
    struct stmt *stmt = pc_stmt(cx, kind, (struct place){});
    stmt->label = label;
    return pc_add(cx, block, stmt);
}

struct stmt *pc_add_nest(struct context *cx, struct stmt *block, enum stmt_kind kind,
                         struct expr *expr)
{
    struct stmt *stmt = pc_stmt(cx, kind, expr ? expr->at : (struct place){});
    stmt->expr = expr;
    stmt->body = pc_stmt(cx, STMT_BLOCK, stmt->at);
    return pc_add(cx, block, stmt);
}

struct expr *pc_copy_expr(struct context *cx, const struct expr *expr, struct map *renamed)
{
    if (!expr)
        return nullptr;
    struct expr *copy = PC_NEW(cx, struct expr);
    *copy = *expr;
    copy->operands.items = PC_NEW_ARRAY(cx, struct expr *, expr->operands.count);
    copy->operands.capacity = expr->operands.count;
    for (size_t i = 0; i < expr->operands.count; i++)
        copy->operands.items[i] = pc_copy_expr(cx, expr->operands.items[i], renamed);
    if (renamed && expr->kind == EXPR_VARIABLE && pc_map_get(renamed, expr->variable))
        copy->variable = pc_map_get(renamed, expr->variable);
    return copy;
}

static struct variable *copy_variable(struct context *cx, const struct variable *variable,
                                      struct map *renamed)
{
    struct variable *copy = PC_NEW(cx, struct variable);
    *copy = *variable;
    pc_map_put(cx, renamed, variable, copy);
    return copy;
}

struct stmt *pc_copy_stmt(struct context *cx, const struct stmt *stmt, struct map *renamed)
{
    if (!stmt)
        return nullptr;
    struct stmt *copy = PC_NEW(cx, struct stmt);
    *copy = *stmt;
    if (stmt->variable)
        copy->variable = copy_variable(cx, stmt->variable, renamed);
    if (stmt->label) {
        if (!pc_map_get(renamed, stmt->label))
            pc_map_put(cx, renamed, stmt->label, pc_label(cx, stmt->label->name));
        copy->label = pc_map_get(renamed, stmt->label);
    }
    copy->expr = pc_copy_expr(cx, stmt->expr, renamed);
    copy->body = pc_copy_stmt(cx, stmt->body, renamed);
    copy->step = pc_copy_expr(cx, stmt->step, renamed);
    copy->otherwise = pc_copy_stmt(cx, stmt->otherwise, renamed);
    copy->statements = (stmt_list){};
    PC_EACH (child, stmt->statements)
        pc_add(cx, copy, pc_copy_stmt(cx, *child, renamed));
    return copy;
}

struct function *pc_copy_function(struct context *cx, const struct function *function)
{
    struct map renamed = {};
    struct function *copy = PC_NEW(cx, struct function);
    *copy = *function;
    copy->parameters = (variable_list){};
    PC_EACH (parameter, function->parameters)
        PC_PUSH(cx, copy->parameters, copy_variable(cx, *parameter, &renamed));
    copy->body = pc_copy_stmt(cx, function->body, &renamed);
    return copy;
}

/* Half of all nodes are leaves, and are spared a call. */
static void visit_operands(struct expr *expr, const struct visitor *visitor)
{
    for (size_t i = 0; i < expr->operands.count; i++) {
        struct expr *operand = expr->operands.items[i];
        visitor->expr(operand, visitor->state);
        if (operand->operands.count)
            visit_operands(operand, visitor);
    }
}

void pc_visit_expr(struct expr *expr, const struct visitor *visitor)
{
    if (!expr || !visitor->expr)
        return;
    visitor->expr(expr, visitor->state);
    visit_operands(expr, visitor);
}

void pc_visit(struct stmt *stmt, const struct visitor *visitor)
{
    if (!stmt)
        return;
    if (visitor->stmt)
        visitor->stmt(stmt, visitor->state);
    pc_visit_expr(stmt->expr, visitor);
    if (stmt->body)
        pc_visit(stmt->body, visitor);
    pc_visit_expr(stmt->step, visitor);
    if (stmt->otherwise)
        pc_visit(stmt->otherwise, visitor);
    for (size_t i = 0; i < stmt->statements.count; i++)
        pc_visit(stmt->statements.items[i], visitor);
}

struct reach {
    struct context *cx;
    struct map entered, left;
    function_list functions;
    const struct expr *recursion;
};

static void reach_function(struct reach *reach, struct function *function);

static void reach_callee(struct expr *expr, void *state)
{
    struct reach *reach = state;
    if (expr->kind != EXPR_CALL)
        return;
    if (!pc_map_get(&reach->entered, expr->function))
        reach_function(reach, expr->function);
    else if (!pc_map_get(&reach->left, expr->function) && !reach->recursion)
        reach->recursion = expr;
}

static void reach_function(struct reach *reach, struct function *function)
{
    pc_map_put(reach->cx, &reach->entered, function, function);
    pc_visit(function->body, &(struct visitor){.expr = reach_callee, .state = reach});
    pc_map_put(reach->cx, &reach->left, function, function);
    PC_PUSH(reach->cx, reach->functions, function);
}

function_list pc_reached_functions(struct context *cx, struct function *kernel,
                                   const struct expr **recursion)
{
    struct reach reach = {.cx = cx};
    reach_function(&reach, kernel);
    if (recursion)
        *recursion = reach.recursion;
    return reach.functions;
}
