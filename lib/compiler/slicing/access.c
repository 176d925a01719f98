#include "access.h"

static struct expr *operand(const struct expr *expr, size_t index)
{
    return expr->operands.items[index];
}

bool pc_is_decay(const struct expr *expr)
{
    return expr->kind == EXPR_CAST && operand(expr, 0)->type->kind == TYPE_ARRAY;
}

bool pc_is_increment(const struct expr *expr)
{
    return expr->kind == EXPR_UNARY && expr->op >= OP_PRE_INCREMENT &&
           expr->op <= OP_POST_DECREMENT;
}

static bool is_dereference(const struct expr *expr)
{
    return expr->kind == EXPR_INDEX || (expr->kind == EXPR_UNARY && expr->op == OP_DEREFERENCE);
}

/* The lvalue that this one is a part of, with no pointer in between; or NULL. */
static struct expr *enclosing(const struct expr *lvalue)
{
    if (lvalue->kind == EXPR_MEMBER || lvalue->kind == EXPR_SWIZZLE)
        return operand(lvalue, 0);
    if (!is_dereference(lvalue))
        return nullptr;
    if (operand(lvalue, 0)->type->kind == TYPE_VECTOR)
        return operand(lvalue, 0);
    return pc_is_decay(operand(lvalue, 0)) ? operand(operand(lvalue, 0), 0) : nullptr;
}

struct variable *pc_root(const struct expr *lvalue)
{
    while (enclosing(lvalue))
        lvalue = enclosing(lvalue);
    return lvalue->kind == EXPR_VARIABLE ? lvalue->variable : nullptr;
}

struct variable *pc_widened_variable(const struct expr *expr)
{
    while (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INTEGER &&
           expr->type->bytes >= operand(expr, 0)->type->bytes)
        expr = operand(expr, 0);
    if (pc_is_increment(expr))
        expr = operand(expr, 0);
    return expr->kind == EXPR_VARIABLE && expr->type->kind == TYPE_INTEGER ? expr->variable
                                                                           : nullptr;
}

static void scan_operands(struct expr *expr, size_t first, const struct access_visitor *visitor)
{
    for (size_t i = first; i < expr->operands.count; i++)
        pc_scan(operand(expr, i), visitor);
}

static void scan_lvalue(struct expr *lvalue, enum access access, struct expr *by,
                        const struct access_visitor *visitor)
{
    if (lvalue->kind == EXPR_VARIABLE) {
        visitor->visit(lvalue->variable, access, by, visitor->state);
    } else if (enclosing(lvalue)) {
        scan_operands(lvalue, 1, visitor);
        scan_lvalue(enclosing(lvalue), access == ACCESS_REPLACE ? ACCESS_UPDATE : access, by,
                    visitor);
    } else if (is_dereference(lvalue)) {
        scan_operands(lvalue, 0, visitor);
        if (access != ACCESS_ADDRESS)
            visitor->visit(nullptr, access, by, visitor->state);
    } else {
        pc_scan(lvalue, visitor);
    }
}

void pc_scan(struct expr *expr, const struct access_visitor *visitor)
{
    if (!expr)
        return;
    if (expr->kind == EXPR_VARIABLE || enclosing(expr) || is_dereference(expr)) {
        scan_lvalue(expr, ACCESS_READ, nullptr, visitor);
    } else if (expr->kind == EXPR_ASSIGN || pc_is_increment(expr)) {
        scan_operands(expr, 1, visitor);
        scan_lvalue(operand(expr, 0), expr->op ? ACCESS_UPDATE : ACCESS_REPLACE, expr, visitor);
    } else if (pc_is_decay(expr) || (expr->kind == EXPR_UNARY && expr->op == OP_ADDRESS)) {
        scan_lvalue(operand(expr, 0), ACCESS_ADDRESS, nullptr, visitor);
    } else {
        scan_operands(expr, 0, visitor);
        if (expr->kind == EXPR_CALL ||
            (expr->kind == EXPR_BUILTIN && (expr->builtin->effects & ~(unsigned)EFFECT_READS)))
            visitor->visit(nullptr, ACCESS_UPDATE, nullptr, visitor->state);
        else if (expr->kind == EXPR_BUILTIN && expr->builtin->effects)
            visitor->visit(nullptr, ACCESS_READ, nullptr, visitor->state);
    }
}

static struct usage *usage_to_fill(struct usages *usages, const struct variable *variable)
{
    struct usage *usage = pc_map_get(&usages->variables, variable);
    if (!usage)
        pc_map_put(usages->cx, &usages->variables, variable,
                   usage = PC_NEW(usages->cx, struct usage));
    return usage;
}

static void note_access(struct variable *variable, enum access access, struct expr *by, void *state)
{
    struct usages *usages = state;
    bool writes = access == ACCESS_UPDATE || access == ACCESS_REPLACE;
    usages->writes_memory |= writes && (!variable || variable->space != SPACE_PRIVATE);
    if (!variable || access == ACCESS_READ)
        return;
    struct usage *usage = usage_to_fill(usages, variable);
    usage->is_address_taken |= access == ACCESS_ADDRESS;
    if (writes && !usage->writes++)
        PC_PUSH(usages->cx, usages->written, variable);
    if (access == ACCESS_REPLACE) {
        usage->value = operand(by, 1);
        usage->assignment = by;
    }
}

static void note_statement(struct stmt *stmt, void *state)
{
    const struct access_visitor visitor = {note_access, state};
    pc_scan(stmt->expr, &visitor);
    pc_scan(stmt->step, &visitor);
    if (stmt->kind == STMT_DECLARATION) {
        struct usage *usage = usage_to_fill(state, stmt->variable);
        usage->is_declared = true;
        usage->writes += stmt->expr != nullptr;
        usage->value = stmt->expr;
    }
}

struct usages pc_find_usages(struct context *cx, struct stmt *stmt)
{
    struct usages usages = {.cx = cx};
    pc_visit(stmt, &(struct visitor){.stmt = note_statement, .state = &usages});
    return usages;
}

const struct usage *pc_usage(const struct usages *usages, const struct variable *variable)
{
    static const struct usage only_read;
    const struct usage *usage = pc_map_get(&usages->variables, variable);
    return usage ? usage : &only_read;
}

struct expr *pc_only_value(const struct usages *function, const struct variable *variable)
{
    const struct usage *usage = pc_usage(function, variable);
    bool is_fixed = usage->is_declared && usage->writes == 1 && !usage->is_address_taken;
    return is_fixed && !variable->type->is_volatile ? usage->value : nullptr;
}

bool pc_is_pure(const struct expr *expr)
{
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_CALL || pc_is_increment(expr) ||
        expr->type->is_volatile)
        return false;
    /* A builtin that reads with no pointer to read through is a clock. */
    if (expr->kind == EXPR_BUILTIN && expr->builtin->effects &&
        (expr->builtin->effects != EFFECT_READS || !expr->operands.count))
        return false;
    PC_EACH (part, expr->operands)
        if (!pc_is_pure(*part))
            return false;
    return true;
}

static bool cannot_fault(const struct expr *expr)
{
    if (expr->kind == EXPR_UNARY && expr->op == OP_ADDRESS && is_dereference(operand(expr, 0)))
        expr = operand(expr, 0);
    else if (is_dereference(expr) || (expr->kind == EXPR_BUILTIN && expr->builtin->effects))
        return false;
    if ((expr->op == OP_DIVIDE || expr->op == OP_REMAINDER) && expr->type->kind != TYPE_FLOAT) {
        const struct expr *divisor = operand(expr, 1);
        if (divisor->kind != EXPR_INTEGER || (int64_t)divisor->integer <= 0)
            return false;
    }
    PC_EACH (part, expr->operands)
        if (!cannot_fault(*part))
            return false;
    return true;
}

bool pc_is_harmless(const struct expr *expr)
{
    return pc_is_pure(expr) && cannot_fault(expr);
}

struct invariance {
    const struct usages *function, *loop;
    bool varies;
};

static bool writes_addressed_variable(const struct invariance *invariance)
{
    PC_EACH (written, invariance->loop->written)
        if (pc_usage(invariance->function, *written)->is_address_taken)
            return true;
    return false;
}

static void note_variation(struct variable *variable, enum access access, struct expr *,
                           void *state)
{
    struct invariance *invariance = state;
    if (access == ACCESS_ADDRESS && !pc_usage(invariance->loop, variable)->is_declared)
        return;
    if (!variable) {
        invariance->varies |=
            invariance->loop->writes_memory || writes_addressed_variable(invariance);
        return;
    }
    const struct usage *inside = pc_usage(invariance->loop, variable);
    bool is_in_memory = variable->space != SPACE_PRIVATE ||
                        pc_usage(invariance->function, variable)->is_address_taken;
    invariance->varies |=
        inside->writes || inside->is_declared || (is_in_memory && invariance->loop->writes_memory);
}

bool pc_is_invariant(struct expr *expr, const struct usages *function, const struct usages *loop)
{
    struct invariance invariance = {function, loop, !pc_is_pure(expr)};
    pc_scan(expr, &(struct access_visitor){note_variation, &invariance});
    return !invariance.varies;
}

static bool is_uniform_within(const struct expr *expr, const struct usages *kernel,
                              unsigned *budget)
{
    if (expr->kind == EXPR_GEOMETRY &&
        (expr->geometry == GEOMETRY_THREAD_INDEX || expr->geometry == GEOMETRY_GLOBAL_INDEX))
        return false;
    if (expr->kind == EXPR_VARIABLE) {
        const struct usage *usage = pc_usage(kernel, expr->variable);
        const struct expr *value = pc_only_value(kernel, expr->variable);
        if (!usage->is_declared)
            return expr->variable->space == SPACE_PRIVATE && !usage->writes &&
                   !usage->is_address_taken;
        return value && *budget && (--*budget, is_uniform_within(value, kernel, budget));
    }
    if (is_dereference(expr) || !pc_is_pure(expr) ||
        (expr->kind == EXPR_BUILTIN && expr->builtin->effects))
        return false;
    PC_EACH (part, expr->operands)
        if (!is_uniform_within(*part, kernel, budget))
            return false;
    return true;
}

bool pc_is_uniform(const struct expr *expr, const struct usages *kernel)
{
    unsigned budget = MAX_VARIABLES_FOLLOWED;
    return is_uniform_within(expr, kernel, &budget);
}
