/*
 * nvcc lets memory be read as any type, and kernels make free use of that: a float array is filled
 * through a float4 *, or an int * reads a float's bits. Other compilers have to be told.
 */
#include "passes.h"
#include "queries.h"

enum { VECTOR_BYTES = 16 };

/* The variable that a pointer plainly points into, or NULL. */
static struct variable *variable_under(const struct expr *expr)
{
    while (expr->kind == EXPR_CAST || expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER ||
           expr->kind == EXPR_UNARY || (expr->kind == EXPR_BINARY && expr->op == OP_ADD))
        expr = pc_operand(expr, 0);
    bool is_object = expr->kind == EXPR_VARIABLE && expr->type->kind != TYPE_POINTER;
    return is_object ? expr->variable : nullptr;
}

/* On a GPU the variable would be in registers, where no access is misaligned. */
static void align_for(struct variable *variable, const struct type *type)
{
    unsigned alignment = pc_type_alignment(type);
    if (variable && alignment > variable->alignment &&
        alignment > pc_type_alignment(variable->type))
        variable->alignment = alignment;
}

static void note_pun(struct expr *expr, void *state)
{
    struct unit *unit = state;
    if (expr->kind == EXPR_VARIABLE && expr->variable->is_dynamic)
        unit->puns_types = true;
    if (expr->kind != EXPR_CAST || expr->type->kind != TYPE_POINTER ||
        pc_operand(expr, 0)->kind == EXPR_INTEGER)
        return;
    const struct type *from = pc_operand(expr, 0)->type;
    const struct type *to = pc_innermost_element(expr->type->element);
    if (pc_type_size(to) == 1 ||
        (from->element && pc_values_alike(pc_innermost_element(from->element), to)))
        return;
    unit->puns_types = true;
    align_for(variable_under(expr), to);
}

/* The first shared array of a plain launch is always aligned; here ours may come before it. */
static void align_shared(struct expr *expr, void *)
{
    struct variable *variable = expr->kind == EXPR_VARIABLE ? expr->variable : nullptr;
    if (variable && variable->space == SPACE_SHARED && variable->alignment < VECTOR_BYTES &&
        pc_type_size(variable->type) % VECTOR_BYTES == 0)
        variable->alignment = VECTOR_BYTES;
}

void pc_allow_punning(struct context *cx, struct unit *unit)
{
    function_list functions = pc_reached_functions(cx, unit->kernel, nullptr);
    PC_EACH (function, functions)
        pc_visit((*function)->body, &(struct visitor){.expr = note_pun, .state = unit});
    for (size_t i = 0; unit->puns_types && i < functions.count; i++)
        pc_visit(functions.items[i]->body, &(struct visitor){.expr = align_shared});
}
