/*
 * C++17 evaluates an assignment's value, then its target, each once. OpenCL compilers do the same,
 * except that for a struct they find the target first, so as to build the value in place. And the
 * printer may write `a op= b` out in full, to keep its meaning.
 */
#include "passes.h"
#include "queries.h"
#include "slicing/access.h"

struct ordering {
    struct context *cx;
    struct stmt *temporaries;
    struct map ordered;
};

static bool is_at_risk(const struct expr *assignment)
{
    const struct expr *target = pc_operand(assignment, 0), *value = pc_operand(assignment, 1);
    if (assignment->op == OP_NONE)
        return target->type->kind == TYPE_RECORD && target->kind != EXPR_VARIABLE;
    if (pc_is_bit_field(target))
        return false;
    if (assignment->op == OP_SHIFT_LEFT || assignment->op == OP_SHIFT_RIGHT)
        return value->kind != EXPR_INTEGER || value->integer >= 32;
    return target->type->kind == TYPE_INTEGER && value->type->kind == TYPE_FLOAT;
}

static void order_assignment(struct expr *expr, void *state)
{
    struct ordering *o = state;
    struct context *cx = o->cx;
    if (expr->kind != EXPR_ASSIGN || !is_at_risk(expr) || pc_map_get(&o->ordered, expr))
        return;
    struct expr *target = pc_operand(expr, 0), *steps = nullptr;
    if (pc_is_pure(target) && !pc_may_change_variables(pc_operand(expr, 1)))
        return;
    struct expr *value = pc_hold(cx, o->temporaries, &steps, pc_operand(expr, 1));
    if (expr->op != OP_NONE && !pc_is_pure(target))
        target = pc_hold_address(cx, o->temporaries, &steps, target);
    struct expr *store = pc_assign(cx, target, value);
    store->op = expr->op;
    pc_map_add(cx, &o->ordered, store);
    struct place at = expr->at;
    *expr = *pc_binary(cx, OP_COMMA, expr->type, steps, store);
    expr->at = at;
}

void pc_order_assignments(struct context *cx, struct unit *unit)
{
    struct ordering o = {.cx = cx};
    function_list functions = pc_reached_functions(cx, unit->kernel, nullptr);
    PC_EACH (function, functions) {
        o.temporaries = pc_stmt(cx, STMT_BLOCK, (*function)->at);
        pc_visit((*function)->body, &(struct visitor){.expr = order_assignment, .state = &o});
        pc_start_with(cx, *function, o.temporaries);
    }
}
