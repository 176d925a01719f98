/*
 * Address spaces are inferred as ML infers types. Each function, callees first, gets a signature
 * that says which of its pointers must agree. Then, from the kernel down, each helper is copied for
 * each set of spaces that its callers fill that signature with.
 */
#include "../passes.h"
#include "inference.h"

enum { MOST_COPIES = 4096 };

static void settle_function(struct reading *r);

static struct function *copy_for_call(struct reading *caller, const struct expr *call)
{
    struct inference *inference = caller->inference;
    struct shapes *s = caller->s;
    const shape_list *cells = pc_map_get(&caller->call_cells, call);
    struct text spelt = {};
    pc_appendf(s->cx, &spelt, "%p ", (void *)call->function);
    PC_EACH (cell, *cells)
        pc_appendf(s->cx, &spelt, "%d", (int)pc_settled_space(*cell));
    const char *key = pc_name(s->cx, spelt.chars);
    struct function *copy = pc_map_get(&inference->copies, key);
    if (copy)
        return copy;
    if (cells->count && ++inference->copy_count > MOST_COPIES)
        pc_refuse(s->cx, call->at, "over %d copies of helpers, one for each mix of address spaces",
                  MOST_COPIES);
    copy = pc_copy_function(s->cx, call->function);
    pc_map_put(s->cx, &inference->copies, key, copy);

    struct reading *r = pc_start_reading(inference, copy);
    pc_read_body(r);
    for (size_t i = 0; i < cells->count; i++)
        pc_unify(s, r->cells.items[i], pc_space_cell(s, pc_settled_space(cells->items[i])));
    settle_function(r);
    return copy;
}

/* Parents come first, so a member's object still has the record that the field belongs to. */
static void settle_expr(struct expr *expr, void *state)
{
    struct reading *r = state;
    if (expr->at.line)
        r->s->at = expr->at;
    const struct expr *object = expr->kind == EXPR_MEMBER ? pc_operand(expr, 0) : expr;
    if (expr->kind == EXPR_MEMBER || (expr->kind == EXPR_INITIALIZER && expr->field)) {
        const struct type *type = pc_settled_type(r->s, object->type, known_shape(r, object));
        expr->field = type->record->fields.items[pc_field_index(object->type->record, expr->field)];
    }
    expr->type = pc_settled_type(r->s, expr->type, known_shape(r, expr));
    if (expr->kind == EXPR_CALL)
        expr->function = copy_for_call(r, expr);
}

static void settle_variable(struct reading *r, struct variable *variable)
{
    variable->type = pc_settled_type(r->s, variable->type, known_shape(r, variable));
}

static void settle_stmt(struct stmt *stmt, void *state)
{
    if (stmt->variable)
        settle_variable(state, stmt->variable);
}

static void settle_function(struct reading *r)
{
    r->function->result = pc_settled_type(r->s, r->function->result, r->result);
    PC_EACH (parameter, r->function->parameters)
        settle_variable(r, *parameter);
    pc_visit(r->function->body, &(struct visitor){settle_stmt, settle_expr, r});
    pc_note_hidden_pointers(r);
}

static void settle_outsiders(struct inference *inference)
{
    PC_EACH (holder, inference->holders) {
        struct variable *variable = holder->variable;
        pc_visit_expr(variable->initializer,
                      &(struct visitor){.expr = settle_expr, .state = holder->reading});
        variable->type = pc_settled_type(&inference->s, variable->type,
                                         pc_map_get(&inference->outsiders, variable));
    }
}

/* A buffer serves the whole grid, so any pointer that it holds is to global memory. */
static void make_stored_pointers_global(struct shapes *s, struct shape *shape, struct map *seen)
{
    shape = pc_shape_root(shape);
    if (!pc_map_add(s->cx, seen, shape))
        return;
    if (shape->kind == SHAPE_CELL)
        pc_unify(s, shape, pc_space_cell(s, SPACE_GLOBAL));
    for (size_t i = 0; i < shape->part_count; i++)
        make_stored_pointers_global(s, shape->parts[i], seen);
}

static enum space parameter_space(const struct variable *parameter)
{
    return parameter->type->space ? parameter->type->space : SPACE_GLOBAL;
}

static struct reading *read_kernel(struct inference *inference, struct function *kernel)
{
    struct shapes *s = &inference->s;
    struct reading *r = pc_start_reading(inference, kernel);
    PC_EACH (parameter, kernel->parameters)
        if ((*parameter)->type->kind == TYPE_POINTER)
            pc_unify(s, pc_pointer_part(s, known_shape(r, *parameter), POINTER_CELL),
                     pc_space_cell(s, parameter_space(*parameter)));
    pc_read_body(r);
    struct map seen = {};
    PC_EACH (parameter, kernel->parameters) {
        if ((*parameter)->type->kind != TYPE_POINTER || parameter_space(*parameter) == SPACE_SHARED)
            continue;
        s->at = (*parameter)->at;
        s->subject = pc_format(s->cx, "*%s", (*parameter)->name);
        make_stored_pointers_global(
            s, pc_pointer_part(s, known_shape(r, *parameter), POINTER_TARGET), &seen);
    }
    s->subject = nullptr;
    return r;
}

/* Until it is sure to succeed, inference changes only copies. */
static void infer(void *state)
{
    struct inference *inference = state;
    struct context *cx = inference->s.cx;
    function_list functions = pc_reached_functions(cx, inference->unit->kernel, nullptr);
    for (size_t i = 0; i + 1 < functions.count; i++) {
        struct reading *r = pc_start_reading(inference, functions.items[i]);
        pc_read_body(r);
        pc_map_put(cx, &inference->signatures, functions.items[i], r);
    }
    struct function *kernel = pc_copy_function(cx, inference->unit->kernel);
    settle_function(read_kernel(inference, kernel));
    pc_check_hidden_pointers(inference);
    settle_outsiders(inference);
    inference->unit->kernel = kernel;
}

/* Each remedy costs some clarity or speed, so it is tried only when needed. */
void pc_infer_spaces(struct context *cx, struct unit *unit)
{
    const struct expr *recursion;
    function_list functions = pc_reached_functions(cx, unit->kernel, &recursion);
    pc_refuse_recursion(cx, recursion);
    if (pc_try(cx, infer, &(struct inference){.s.cx = cx, .unit = unit}) == PC_OK)
        return;
    PC_EACH (function, functions)
        pc_split_pointers(cx, *function);
    if (pc_try(cx, infer, &(struct inference){.s.cx = cx, .unit = unit}) == PC_OK)
        return;
    PC_EACH (parameter, unit->kernel->parameters)
        if ((*parameter)->type->space == SPACE_CONSTANT)
            (*parameter)->type = pc_pointer_to(cx, (*parameter)->type->element, SPACE_GLOBAL);
    infer(&(struct inference){.s.cx = cx, .unit = unit});
}
