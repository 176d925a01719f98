/*
 * Address spaces are inferred as ML infers types. Each function, callees first, gets a signature
 * that says which of its pointers must agree. Then, from the kernel down, each helper is copied for
 * each set of spaces that its callers fill that signature with.
 */
#include "../passes.h"
#include "shapes.h"
#include "split.h"

#include <string.h>

enum { MOST_COPIES = 4096 };

/* What reading one function found. */
struct reading {
    struct inference *inference;
    struct shapes *s;
    struct function *function;
    struct map shapes; /* of its private variables and its expressions */
    struct shape *result;
    shape_list cells;      /* of its signature */
    struct map call_cells; /* for each call, a shape_list that matches the callee's cells */
    struct map values;     /* for each wide integer variable, an expr_list of all it is given */
    expr_list from_integers, to_integers;
    expr_list untraced; /* the casts from integers in which no pointer could be found */
};

/* A variable that is not private and holds pointers, and the reading that met its initialiser. */
struct holder {
    struct variable *variable;
    struct reading *reading;
};

struct inference {
    struct shapes s;
    struct unit *unit;
    struct map signatures; /* a reading for each function */
    struct map outsiders;  /* the shape of each variable that is not private */
    PC_LIST(struct holder) holders;
    struct map copies;
    size_t copy_count;
    /* The first pointer to become an integer from each space, and the first untraced to return. */
    const struct expr *escaped[SPACE_CONSTANT + 1], *returned[SPACE_CONSTANT + 1];
};

static struct shape *read_expr(struct reading *r, struct expr *expr);

static struct shape *known_shape(const struct reading *r, const void *node)
{
    return pc_map_get(&r->shapes, node);
}

static struct shape *operand_shape(const struct reading *r, const struct expr *expr, size_t index)
{
    return known_shape(r, pc_operand(expr, index));
}

static size_t field_index(const struct record *record, const struct field *field)
{
    size_t index = 0;
    while (index + 1 < record->fields.count && record->fields.items[index] != field)
        index++;
    return index;
}

/* ---- Reading a function ---- */

static struct shape *variable_shape(struct reading *r, struct variable *variable)
{
    bool is_private = variable->space == SPACE_PRIVATE;
    struct map *shapes = is_private ? &r->shapes : &r->inference->outsiders;
    struct shape *shape = pc_map_get(shapes, variable);
    if (shape)
        return shape;
    shape = pc_shape_of_type(r->s, variable->type);
    pc_map_put(r->s->cx, shapes, variable, shape);
    if (is_private)
        return shape;
    pc_fix_shape(shape);
    if (pc_type_holds_pointer(variable->type)) {
        PC_PUSH(r->s->cx, r->inference->holders, (struct holder){variable, r});
        if (variable->initializer)
            pc_unify(r->s, shape, read_expr(r, variable->initializer));
    }
    return shape;
}

/* The cell for the space in which an lvalue lies. */
static struct shape *home_of(struct reading *r, const struct expr *lvalue)
{
    while (lvalue->kind == EXPR_MEMBER || (lvalue->kind == EXPR_BINARY && lvalue->op == OP_COMMA))
        lvalue = pc_operand(lvalue, lvalue->operands.count - 1);
    if (lvalue->kind == EXPR_INDEX || (lvalue->kind == EXPR_UNARY && lvalue->op == OP_DEREFERENCE))
        return pc_pointer_part(r->s, operand_shape(r, lvalue, 0), POINTER_CELL);
    if (lvalue->kind == EXPR_VARIABLE)
        return pc_space_cell(r->s, lvalue->variable->space);
    return pc_space_cell(r->s, lvalue->kind == EXPR_STRING ? SPACE_CONSTANT : SPACE_PRIVATE);
}

static struct shape *address_shape(struct reading *r, const struct expr *lvalue)
{
    return pc_pointer_shape(r->s, home_of(r, lvalue), known_shape(r, lvalue));
}

/* A record also stands for its first member, as C++ makes use of for a base class. */
static struct shape *part_like(struct shape *whole, const struct shape *like)
{
    while (whole->kind == SHAPE_RECORD && whole->record != like->record)
        whole = pc_shape_root(whole->parts[0]);
    return whole->kind == like->kind && like->kind != SHAPE_BLANK ? whole : NULL;
}

/* For two views of the same memory. */
static void unify_overlaid(struct shapes *s, struct shape *a, struct shape *b)
{
    a = pc_shape_root(a);
    b = pc_shape_root(b);
    struct shape *in_a = part_like(a, b), *in_b = in_a ? NULL : part_like(b, a);
    pc_unify(s, in_a ? in_a : a, in_b ? in_b : b);
}

static struct shape *cast_shape(struct reading *r, struct expr *cast)
{
    const struct expr *operand = pc_operand(cast, 0);
    enum type_kind from = operand->type->kind;
    if (cast->type->kind == TYPE_INTEGER && from == TYPE_POINTER)
        PC_PUSH(r->s->cx, r->to_integers, cast);
    if (cast->type->kind == TYPE_RECORD)
        return known_shape(r, operand);
    struct shape *shape = pc_shape_of_type(r->s, cast->type);
    if (cast->type->kind != TYPE_POINTER)
        return shape;
    if (from != TYPE_POINTER && from != TYPE_ARRAY) {
        if (!pc_literal_value(r->s->cx, operand))
            PC_PUSH(r->s->cx, r->from_integers, cast);
        return shape;
    }
    struct shape *source = from == TYPE_ARRAY ? address_shape(r, operand) : known_shape(r, operand);
    pc_unify(r->s, shape->parts[POINTER_CELL], pc_pointer_part(r->s, source, POINTER_CELL));
    unify_overlaid(r->s, shape->parts[POINTER_TARGET],
                   pc_pointer_part(r->s, source, POINTER_TARGET));
    return shape;
}

static void give_value(struct reading *r, struct variable *variable, struct shape *shape,
                       struct expr *value)
{
    r->s->subject = variable ? variable->name : NULL;
    if (pc_type_holds_pointer(value->type))
        pc_unify(r->s, shape, known_shape(r, value));
    r->s->subject = NULL;
    if (!variable || variable->type->kind != TYPE_INTEGER || variable->type->bytes < 8)
        return;
    expr_list *values = pc_map_get(&r->values, variable);
    if (!values)
        pc_map_put(r->s->cx, &r->values, variable, values = PC_NEW(r->s->cx, expr_list));
    PC_PUSH(r->s->cx, *values, value);
}

static struct shape *assignment_shape(struct reading *r, const struct expr *expr)
{
    const struct expr *target = pc_operand(expr, 0);
    if (expr->op == OP_NONE)
        give_value(r, target->kind == EXPR_VARIABLE ? target->variable : NULL,
                   known_shape(r, target), pc_operand(expr, 1));
    return known_shape(r, target);
}

static struct shape *binary_shape(struct reading *r, const struct expr *expr)
{
    struct shape *left = operand_shape(r, expr, 0), *right = operand_shape(r, expr, 1);
    bool left_points = pc_operand(expr, 0)->type->kind == TYPE_POINTER;
    bool right_points = pc_operand(expr, 1)->type->kind == TYPE_POINTER;
    if (expr->op == OP_COMMA)
        return right;
    if (left_points && right_points)
        pc_unify(r->s, left, right);
    else if (left_points || right_points)
        return left_points ? left : right;
    return pc_shape_of_type(r->s, expr->type);
}

/* Copying bytes copies the pointers among them. */
static void note_byte_copy(struct reading *r, const struct expr *call, const char *name)
{
    if ((strstr(name, "memcpy") || strstr(name, "memmove")) && call->operands.count >= 2 &&
        pc_operand(call, 0)->type->kind == TYPE_POINTER &&
        pc_operand(call, 1)->type->kind == TYPE_POINTER)
        unify_overlaid(r->s, pc_pointer_part(r->s, operand_shape(r, call, 0), POINTER_TARGET),
                       pc_pointer_part(r->s, operand_shape(r, call, 1), POINTER_TARGET));
}

static struct shape *call_shape(struct reading *r, struct expr *call)
{
    struct shapes *s = r->s;
    const struct reading *callee = pc_map_get(&r->inference->signatures, call->function);
    struct map copies = {0};
    shape_list *cells = PC_NEW(s->cx, shape_list);
    PC_EACH (cell, callee->cells)
        PC_PUSH(s->cx, *cells, pc_copy_shape(s, *cell, &copies));
    pc_map_put(s->cx, &r->call_cells, call, cells);
    struct shape *result = pc_copy_shape(s, callee->result, &copies);
    shape_list parameters = {0};
    PC_EACH (parameter, call->function->parameters)
        PC_PUSH(s->cx, parameters, pc_copy_shape(s, known_shape(callee, *parameter), &copies));
    for (size_t i = 0; i < parameters.count; i++)
        give_value(r, NULL, parameters.items[i], pc_operand(call, i));
    note_byte_copy(r, call, call->function->name);
    return result;
}

/* A builtin that gives a pointer gives its first pointer operand, or what that points at. */
static struct shape *builtin_shape(struct reading *r, const struct expr *expr)
{
    note_byte_copy(r, expr, expr->builtin->name);
    struct shape *shape = pc_shape_of_type(r->s, expr->type);
    if (!pc_type_holds_pointer(expr->type) || !expr->operands.count ||
        pc_operand(expr, 0)->type->kind != TYPE_POINTER)
        return shape;
    struct shape *pointer = operand_shape(r, expr, 0);
    if (pc_values_alike(pc_operand(expr, 0)->type->element, expr->type))
        return pc_pointer_part(r->s, pointer, POINTER_TARGET);
    pc_unify(r->s, shape, pointer);
    return shape;
}

static struct shape *initializer_shape(struct reading *r, const struct expr *expr)
{
    struct shape *shape = pc_shape_of_type(r->s, expr->type);
    for (size_t i = 0; i < expr->operands.count && shape->kind != SHAPE_BLANK; i++) {
        const struct record *record = expr->type->record;
        struct shape *part = shape;
        if (expr->type->kind == TYPE_RECORD)
            part = pc_field_part(r->s, shape, record,
                                 field_index(record, pc_initialized_field(expr, record, i)));
        give_value(r, NULL, part, pc_operand(expr, i));
    }
    return shape;
}

static struct shape *member_shape(struct reading *r, const struct expr *expr)
{
    const struct type *object = pc_operand(expr, 0)->type;
    if (!pc_type_holds_pointer(object))
        return pc_shape_of_type(r->s, expr->type);
    return pc_field_part(r->s, operand_shape(r, expr, 0), object->record,
                         field_index(object->record, expr->field));
}

static struct shape *combine(struct reading *r, struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return variable_shape(r, expr->variable);
    case EXPR_UNARY:
        if (expr->op == OP_ADDRESS)
            return address_shape(r, pc_operand(expr, 0));
        if (expr->op == OP_DEREFERENCE)
            return pc_pointer_part(r->s, operand_shape(r, expr, 0), POINTER_TARGET);
        return operand_shape(r, expr, 0);
    case EXPR_INDEX:
        return pc_pointer_part(r->s, operand_shape(r, expr, 0), POINTER_TARGET);
    case EXPR_BINARY:
        return binary_shape(r, expr);
    case EXPR_ASSIGN:
        return assignment_shape(r, expr);
    case EXPR_CONDITIONAL:
        give_value(r, NULL, operand_shape(r, expr, 1), pc_operand(expr, 2));
        return operand_shape(r, expr, 1);
    case EXPR_CAST:
        return cast_shape(r, expr);
    case EXPR_MEMBER:
        return member_shape(r, expr);
    case EXPR_CALL:
        return call_shape(r, expr);
    case EXPR_BUILTIN:
        return builtin_shape(r, expr);
    case EXPR_INITIALIZER:
        return initializer_shape(r, expr);
    default:
        return pc_shape_of_type(r->s, expr->type);
    }
}

static struct shape *read_expr(struct reading *r, struct expr *expr)
{
    PC_EACH (operand, expr->operands)
        read_expr(r, *operand);
    if (expr->at.line)
        r->s->at = expr->at;
    struct shape *shape = combine(r, expr);
    pc_map_put(r->s->cx, &r->shapes, expr, shape);
    return shape;
}

static void read_stmt(struct stmt *stmt, void *state)
{
    struct reading *r = state;
    if (stmt->at.line)
        r->s->at = stmt->at;
    if (stmt->variable)
        variable_shape(r, stmt->variable);
    if (stmt->step)
        read_expr(r, stmt->step);
    if (!stmt->expr)
        return;
    read_expr(r, stmt->expr);
    if (stmt->kind == STMT_DECLARATION)
        give_value(r, stmt->variable, known_shape(r, stmt->variable), stmt->expr);
    if (stmt->kind == STMT_RETURN)
        give_value(r, NULL, r->result, stmt->expr);
}

/* ---- Pointers that pass through integers ---- */

static bool keeps_address(struct context *cx, const struct expr *binary)
{
    const struct expr *mask = pc_literal_value(cx, pc_operand(binary, 1));
    if (binary->op == OP_BIT_AND && mask)
        return mask->integer > UINT32_MAX;
    return binary->op >= OP_ADD && binary->op <= OP_BIT_XOR && binary->op != OP_REMAINDER;
}

/* Appends each pointer whose address the integer may be, give or take an offset. */
static void trace(struct reading *r, const struct expr *integer, struct map *seen,
                  shape_list *found)
{
    size_t before = found->count;
    if (integer->type->kind == TYPE_POINTER) {
        PC_PUSH(r->s->cx, *found, known_shape(r, integer));
    } else if (integer->kind == EXPR_CAST) {
        trace(r, pc_operand(integer, 0), seen, found);
    } else if (integer->kind == EXPR_CONDITIONAL) {
        trace(r, pc_operand(integer, 1), seen, found);
        trace(r, pc_operand(integer, 2), seen, found);
    } else if (integer->kind == EXPR_VARIABLE && pc_map_add(r->s->cx, seen, integer->variable)) {
        const expr_list *values = pc_map_get(&r->values, integer->variable);
        for (size_t i = 0; values && i < values->count; i++)
            trace(r, values->items[i], seen, found);
    } else if (integer->kind == EXPR_BINARY && integer->type->kind == TYPE_INTEGER &&
               pc_operand(integer, 0)->type->kind != TYPE_POINTER &&
               keeps_address(r->s->cx, integer)) {
        trace(r, pc_operand(integer, 1), seen, found);
        /* The distance between two addresses is no address. */
        if (integer->op == OP_SUBTRACT && found->count > before)
            found->count = before;
        else
            trace(r, pc_operand(integer, 0), seen, found);
    }
}

static void trace_integers(struct reading *r)
{
    PC_EACH (cast, r->from_integers) {
        shape_list found = {0};
        trace(r, pc_operand(*cast, 0), &(struct map){0}, &found);
        if (!found.count)
            PC_PUSH(r->s->cx, r->untraced, *cast);
        r->s->at = (*cast)->at;
        PC_EACH (pointer, found)
            for (size_t part = POINTER_CELL; part <= POINTER_TARGET; part++)
                pc_unify(r->s, pc_pointer_part(r->s, known_shape(r, *cast), part),
                         pc_pointer_part(r->s, *pointer, part));
    }
}

/* A pointer that came from an integer out of sight is right only if it has no other space to be. */
static void check_untraced(const struct inference *inference)
{
    for (enum space back = SPACE_PRIVATE; back <= SPACE_CONSTANT; back++)
        for (enum space out = SPACE_PRIVATE; out <= SPACE_CONSTANT; out++)
            if (out != back && inference->returned[back] && inference->escaped[out])
                pc_refuse(inference->s.cx, inference->returned[back]->at,
                          "a pointer made from an integer that may be the address taken on line "
                          "%u; OpenCL C needs to know its address space",
                          inference->escaped[out]->at.line);
}

static struct reading *start_reading(struct inference *inference, struct function *function)
{
    struct shapes *s = &inference->s;
    struct reading *r = PC_NEW(s->cx, struct reading);
    *r = (struct reading){.inference = inference, .s = s, .function = function};
    s->at = function->at;
    r->result = pc_shape_of_type(s, function->result);
    PC_EACH (parameter, function->parameters)
        variable_shape(r, *parameter);
    return r;
}

static void read_body(struct reading *r)
{
    pc_visit(r->function->body, &(struct visitor){.stmt = read_stmt, .state = r});
    trace_integers(r);
    struct map seen = {0};
    pc_list_cells(r->s, r->result, &seen, &r->cells);
    PC_EACH (parameter, r->function->parameters)
        pc_list_cells(r->s, known_shape(r, *parameter), &seen, &r->cells);
}

/* ---- Writing the spaces in ---- */

static void settle_function(struct reading *r);

static struct function *copy_for_call(struct reading *caller, const struct expr *call)
{
    struct inference *inference = caller->inference;
    struct shapes *s = caller->s;
    const shape_list *cells = pc_map_get(&caller->call_cells, call);
    struct text spelt = {0};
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

    struct reading *r = start_reading(inference, copy);
    read_body(r);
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
        expr->field = type->record->fields.items[field_index(object->type->record, expr->field)];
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
    PC_EACH (cast, r->to_integers)
        r->inference->escaped[pc_operand(*cast, 0)->type->space] = *cast;
    PC_EACH (cast, r->untraced)
        r->inference->returned[(*cast)->type->space] = *cast;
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
    struct reading *r = start_reading(inference, kernel);
    PC_EACH (parameter, kernel->parameters)
        if ((*parameter)->type->kind == TYPE_POINTER)
            pc_unify(s, pc_pointer_part(s, known_shape(r, *parameter), POINTER_CELL),
                     pc_space_cell(s, parameter_space(*parameter)));
    read_body(r);
    struct map seen = {0};
    PC_EACH (parameter, kernel->parameters) {
        if ((*parameter)->type->kind != TYPE_POINTER || parameter_space(*parameter) == SPACE_SHARED)
            continue;
        s->at = (*parameter)->at;
        s->subject = pc_format(s->cx, "*%s", (*parameter)->name);
        make_stored_pointers_global(
            s, pc_pointer_part(s, known_shape(r, *parameter), POINTER_TARGET), &seen);
    }
    s->subject = NULL;
    return r;
}

/* Until it is sure to succeed, inference changes only copies. */
static void infer(void *state)
{
    struct inference *inference = state;
    struct context *cx = inference->s.cx;
    function_list functions = pc_reached_functions(cx, inference->unit->kernel, NULL);
    for (size_t i = 0; i + 1 < functions.count; i++) {
        struct reading *r = start_reading(inference, functions.items[i]);
        read_body(r);
        pc_map_put(cx, &inference->signatures, functions.items[i], r);
    }
    struct function *kernel = pc_copy_function(cx, inference->unit->kernel);
    settle_function(read_kernel(inference, kernel));
    check_untraced(inference);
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
