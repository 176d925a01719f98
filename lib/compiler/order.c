/*
 * C++17 evaluates an assignment's value before its target. OpenCL compilers do the same for
 * numbers, but for a struct they find the target first, so as to build the value in place.
 */
#include "passes.h"
#include "queries.h"
#include "slicing/access.h"

struct ordering {
    struct context *cx;
    struct stmt *temporaries;
    struct map is_ordered;
};

/* Notes what might change a variable that the target's address depends on. */
static void note_change(struct expr *expr, void *may_change)
{
    bool *found = may_change;
    *found |= expr->kind == EXPR_ASSIGN || pc_is_increment(expr);
    if (expr->kind == EXPR_CALL)
        PC_EACH (argument, expr->operands)
            *found |= pc_type_holds_pointer((*argument)->type);
}

static void order_assignment(struct expr *expr, void *state)
{
    struct ordering *o = state;
    struct context *cx = o->cx;
    if (expr->kind != EXPR_ASSIGN || expr->type->kind != TYPE_RECORD ||
        pc_map_get(&o->is_ordered, expr))
        return;
    struct expr *target = pc_operand(expr, 0), *value = pc_operand(expr, 1);
    bool matters = !pc_is_pure(target);
    pc_visit_expr(value, &(struct visitor){.expr = note_change, .state = &matters});
    if (!matters || target->kind == EXPR_VARIABLE)
        return;
    struct variable *held = pc_private_variable(cx, "pc_value", pc_unqualified(cx, value->type));
    pc_add_declaration(cx, o->temporaries, held, NULL);
    struct expr *store = pc_assign(cx, target, pc_use(cx, held));
    pc_map_put(cx, &o->is_ordered, store, o);
    *expr = *pc_binary(cx, OP_COMMA, expr->type, pc_assign(cx, pc_use(cx, held), value), store);
    expr->at = target->at;
}

void pc_order_assignments(struct context *cx, struct unit *unit)
{
    struct ordering o = {.cx = cx};
    function_list functions = pc_reached_functions(cx, unit->kernel, NULL);
    PC_EACH (function, functions) {
        o.temporaries = pc_stmt(cx, STMT_BLOCK, (*function)->at);
        pc_visit((*function)->body, &(struct visitor){.expr = order_assignment, .state = &o});
        pc_start_with(cx, *function, o.temporaries);
    }
}
