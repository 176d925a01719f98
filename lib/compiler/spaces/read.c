/* Gives each expression of a function a shape, and unifies those that must agree. */
#include "inference.h"

#include <string.h>

static struct shape *read_expr(struct reading *r, struct expr *expr);

static struct shape *operand_shape(const struct reading *r, const struct expr *expr, size_t index)
{
    return known_shape(r, pc_operand(expr, index));
}

size_t pc_field_index(const struct record *record, const struct field *field)
{
    size_t index = 0;
    while (index + 1 < record->fields.count && record->fields.items[index] != field)
        index++;
    return index;
}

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
    if (lvalue->kind == EXPR_VARIABLE)
        pc_map_add(r->s->cx, &r->addressed, lvalue->variable);
    return pc_pointer_shape(r->s, home_of(r, lvalue), known_shape(r, lvalue));
}

/* A record also stands for its first member, as C++ makes use of for a base class. */
static struct shape *part_like(struct shape *whole, const struct shape *like)
{
    while (whole->kind == SHAPE_RECORD && whole->record != like->record)
        whole = pc_shape_root(whole->parts[0]);
    return whole->kind == like->kind && like->kind != SHAPE_BLANK ? whole : nullptr;
}

/* For two views of the same memory. */
static void unify_overlaid(struct shapes *s, struct shape *a, struct shape *b)
{
    a = pc_shape_root(a);
    b = pc_shape_root(b);
    struct shape *in_a = part_like(a, b), *in_b = in_a ? nullptr : part_like(b, a);
    pc_unify(s, in_a ? in_a : a, in_b ? in_b : b);
}

static void add_overlay(struct reading *r, struct shape *shape, bool may_be_written)
{
    PC_PUSH(r->s->cx, r->overlays, (struct overlay){shape, r->s->at, may_be_written});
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
    if (pc_type_holds_pointer(cast->type->element) != pc_type_holds_pointer(operand->type->element))
        add_overlay(r, shape->parts[POINTER_TARGET], cast->type->element->kind != TYPE_VOID);
    return shape;
}

static void give_value(struct reading *r, struct variable *variable, struct shape *shape,
                       struct expr *value)
{
    r->s->subject = variable ? variable->name : nullptr;
    if (pc_type_holds_pointer(value->type))
        pc_unify(r->s, shape, known_shape(r, value));
    r->s->subject = nullptr;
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
        give_value(r, target->kind == EXPR_VARIABLE ? target->variable : nullptr,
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
    if (!(strstr(name, "memcpy") || strstr(name, "memmove")) || call->operands.count < 2 ||
        pc_operand(call, 0)->type->kind != TYPE_POINTER ||
        pc_operand(call, 1)->type->kind != TYPE_POINTER)
        return;
    struct shape *to = pc_pointer_part(r->s, operand_shape(r, call, 0), POINTER_TARGET);
    struct shape *from = pc_pointer_part(r->s, operand_shape(r, call, 1), POINTER_TARGET);
    if (pc_shape_root(from)->kind == SHAPE_BLANK)
        add_overlay(r, to, true);
    unify_overlaid(r->s, to, from);
}

static struct shape *call_shape(struct reading *r, struct expr *call)
{
    struct shapes *s = r->s;
    const struct reading *callee = pc_map_get(&r->inference->signatures, call->function);
    struct map copies = {};
    shape_list *cells = PC_NEW(s->cx, shape_list);
    PC_EACH (cell, callee->cells)
        PC_PUSH(s->cx, *cells, pc_copy_shape(s, *cell, &copies));
    pc_map_put(s->cx, &r->call_cells, call, cells);
    struct shape *result = pc_copy_shape(s, callee->result, &copies);
    shape_list parameters = {};
    PC_EACH (parameter, call->function->parameters)
        PC_PUSH(s->cx, parameters, pc_copy_shape(s, known_shape(callee, *parameter), &copies));
    for (size_t i = 0; i < parameters.count; i++)
        give_value(r, nullptr, parameters.items[i], pc_operand(call, i));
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
                                 pc_field_index(record, pc_initialized_field(expr, record, i)));
        give_value(r, nullptr, part, pc_operand(expr, i));
    }
    return shape;
}

static struct shape *member_shape(struct reading *r, const struct expr *expr)
{
    const struct type *object = pc_operand(expr, 0)->type;
    if (!pc_type_holds_pointer(object))
        return pc_shape_of_type(r->s, expr->type);
    if (object->record->is_union && !pc_type_holds_pointer(expr->type))
        add_overlay(r, operand_shape(r, expr, 0), true);
    return pc_field_part(r->s, operand_shape(r, expr, 0), object->record,
                         pc_field_index(object->record, expr->field));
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
        give_value(r, nullptr, operand_shape(r, expr, 1), pc_operand(expr, 2));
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
        give_value(r, nullptr, r->result, stmt->expr);
}

struct reading *pc_start_reading(struct inference *inference, struct function *function)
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

void pc_read_body(struct reading *r)
{
    pc_visit(r->function->body, &(struct visitor){.stmt = read_stmt, .state = r});
    pc_trace_integers(r);
    struct map seen = {};
    pc_list_cells(r->s, r->result, &seen, &r->cells);
    PC_EACH (parameter, r->function->parameters)
        pc_list_cells(r->s, known_shape(r, *parameter), &seen, &r->cells);
}
