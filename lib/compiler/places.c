/* The prelude has no lines that a user could look at, so its functions take their calls'. */
#include "builtins/builtins.h"
#include "passes.h"

static void move(struct place *at, const struct place *to)
{
    if (at->file == pc_prelude_file)
        *at = *to;
}

static void move_stmt(struct stmt *stmt, void *call)
{
    move(&stmt->at, call);
    if (stmt->variable)
        move(&stmt->variable->at, call);
}

static void move_expr(struct expr *expr, void *call)
{
    move(&expr->at, call);
}

static void move_callee(struct expr *expr, void *)
{
    if (expr->kind != EXPR_CALL || expr->function->at.file != pc_prelude_file || !expr->at.line)
        return;
    expr->function->at = expr->at;
    pc_visit(expr->function->body, &(struct visitor){move_stmt, move_expr, &expr->at});
}

void pc_place_prelude(struct context *cx, struct unit *unit)
{
    function_list functions = pc_reached_functions(cx, unit->kernel, nullptr);
    while (functions.count--)
        pc_visit(functions.items[functions.count]->body, &(struct visitor){.expr = move_callee});
}
