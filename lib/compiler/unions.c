/* Empty braces clear a whole union in CUDA, but only its first member in OpenCL C. */
#include "passes.h"
#include "queries.h"

static bool starts_with_union(const struct type *type)
{
    type = pc_innermost_element(type);
    if (type->kind != TYPE_RECORD || !type->record->fields.count)
        return false;
    return type->record->is_union || starts_with_union(type->record->fields.items[0]->type);
}

static void name_widest_member(struct expr *expr, void *cx)
{
    if (expr->kind != EXPR_INITIALIZER || expr->operands.count || !starts_with_union(expr->type))
        return;
    const struct record *record = expr->type->record;
    if (expr->type->kind == TYPE_RECORD && record->is_union) {
        expr->field = record->fields.items[0];
        PC_EACH (field, record->fields)
            if (pc_type_size((*field)->type) > pc_type_size(expr->field->type))
                expr->field = *field;
    }
    pc_first_part(cx, expr);
}

void pc_clear_unions(struct context *cx, struct unit *unit)
{
    function_list functions = pc_reached_functions(cx, unit->kernel, nullptr);
    PC_EACH (function, functions)
        pc_visit((*function)->body, &(struct visitor){.expr = name_widest_member, .state = cx});
}
