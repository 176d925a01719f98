/* Valid OpenCL C that Mesa 22.3's rusticl gets wrong is put another way, or else refused. */
#include "passes.h"
#include "queries.h"

/* A helper is handed the caller's own struct, so a change to the parameter reaches the caller. */
static void copy_struct_parameters(struct context *cx, struct function *helper)
{
    struct stmt *copies = pc_stmt(cx, STMT_BLOCK, helper->at);
    PC_EACH (parameter, helper->parameters) {
        struct variable *copy = *parameter;
        if (copy->type->kind != TYPE_RECORD || copy->type->is_const)
            continue;
        *parameter = pc_private_variable(cx, copy->name, copy->type);
        pc_add_declaration(cx, copies, copy, pc_use(cx, *parameter));
    }
    pc_start_with(cx, helper, copies);
}

/*
 * A struct's address, cast to its first member's type, ignores any index. Bytes that are cast to a
 * struct and copied crash the compiler. Both need it to see where the pointer came from.
 */
static void hide_origin(struct context *cx, struct expr **pointer, enum space space)
{
    const struct type *type = pc_pointer_to(cx, (*pointer)->type->element, space);
    *pointer = pc_spelt(cx, type, "($T)((size_t)$0 + get_work_dim() / 4)", *pointer, nullptr);
}

static bool recasts_record(const struct expr *expr)
{
    if (expr->kind != EXPR_CAST || expr->type->kind != TYPE_POINTER)
        return false;
    const struct type *from = pc_operand(expr, 0)->type->element, *to = expr->type->element;
    return from && pc_record_under(from) != pc_record_under(to);
}

/* A constant initialiser that starts with a byte crashes the compiler. */
static void hide_first_byte(struct context *cx, struct expr *initializer)
{
    struct expr *first = pc_first_part(cx, initializer);
    if (first && pc_is_number(first->type) && first->type->bytes == 1)
        initializer->operands.items[0] =
            pc_spelt(cx, first->type, "convert_int($0)", pc_cast(cx, &pc_int, first), nullptr);
}

static void hide_first_number(struct context *cx, struct expr *initializer)
{
    struct expr *first = pc_first_part(cx, initializer);
    if (first && first->kind == EXPR_INITIALIZER)
        hide_first_number(cx, first);
    else if (first && pc_is_number(first->type) && first->type->bytes > 1)
        initializer->operands.items[0] = pc_spelt(
            cx, first->type, pc_format(cx, "convert_%s($0)", pc_opencl_type_name(cx, first->type)),
            first, nullptr);
}

/* So does a constant array inside other braces, if Clang finds it long enough to copy as a whole.
 */
static void hide_inner_arrays(struct context *cx, struct expr *initializer)
{
    enum { MOST_BYTES_SET_SINGLY = 16 };
    PC_EACH (part, initializer->operands)
        if ((*part)->kind == EXPR_INITIALIZER && (*part)->type->kind == TYPE_ARRAY &&
            pc_type_size((*part)->type) > MOST_BYTES_SET_SINGLY)
            hide_first_number(cx, *part);
}

static bool has_misaligned_member(const struct type *type)
{
    type = pc_innermost_element(type);
    if (type->kind != TYPE_RECORD)
        return false;
    PC_EACH (field, type->record->fields) {
        unsigned alignment = pc_type_alignment((*field)->type);
        if (((*field)->offset | type->record->alignment) % alignment ||
            has_misaligned_member((*field)->type))
            return true;
    }
    return false;
}

static void check_record(struct context *cx, const struct expr *expr)
{
    if (pc_home_of(expr) < SPACE_GLOBAL && has_misaligned_member(expr->type))
        pc_refuse(cx, expr->at,
                  "'%s' outside a buffer, where rusticl miscompiles the members of a packed struct",
                  pc_type_describe(cx, expr->type));
    const struct record *record = pc_record_under(expr->type);
    for (size_t i = 0; record && i < record->fields.count; i++)
        if (!pc_type_size(record->fields.items[i]->type))
            pc_refuse(cx, expr->at,
                      "the member '%s', since rusticl aborts on an array of no length",
                      record->fields.items[i]->name);
}

static void mend(struct expr *expr, void *state)
{
    struct context *cx = state;
    struct expr **operands = expr->operands.items;
    check_record(cx, expr);
    if (recasts_record(expr))
        hide_origin(cx, &operands[0], expr->type->space);
    if (expr->kind == EXPR_BUILTIN && strstr(expr->builtin->name, "memcpy"))
        for (size_t i = 0; i < 2; i++)
            if (pc_type_size(operands[i]->type->element) == 1)
                hide_origin(cx, &operands[i], operands[i]->type->space);
    if (expr->kind == EXPR_INITIALIZER && expr->type->kind != TYPE_VECTOR) {
        hide_first_byte(cx, expr);
        hide_inner_arrays(cx, expr);
    }
}

void pc_suit_rusticl(struct context *cx, struct unit *unit)
{
    function_list functions = pc_reached_functions(cx, unit->kernel, nullptr);
    PC_EACH (function, functions) {
        pc_visit((*function)->body, &(struct visitor){.expr = mend, .state = cx});
        if (*function != unit->kernel)
            copy_struct_parameters(cx, *function);
    }
}
