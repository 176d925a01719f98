/*
 * Lvalues, addresses and temporaries. An expression's shape says whether it is an lvalue. A comma
 * or dereference marked is_implicit has an address, yet is an rvalue to C++.
 */
#include "parser.h"

static bool is_prefix_step(const struct expr *expr)
{
    return expr->kind == EXPR_UNARY &&
           (expr->op == OP_PRE_INCREMENT || expr->op == OP_PRE_DECREMENT);
}

static bool is_comma(const struct expr *expr)
{
    return expr->kind == EXPR_BINARY && expr->op == OP_COMMA;
}

static bool is_dereference(const struct expr *expr)
{
    return expr->kind == EXPR_UNARY && expr->op == OP_DEREFERENCE;
}

bool pc_has_address(struct parser *p, const struct expr *expr)
{
    struct expr **operands = expr->operands.items;
    if (expr->kind == EXPR_MEMBER || expr->kind == EXPR_SWIZZLE)
        return pc_has_address(p, operands[0]);
    if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_STRING || expr->kind == EXPR_INDEX ||
        is_dereference(expr))
        return true;
    if (is_comma(expr))
        return (is_cuda(p) || expr->is_implicit) && pc_has_address(p, operands[1]);
    if (expr->kind == EXPR_CONDITIONAL)
        return is_cuda(p) && pc_is_lvalue(p, operands[1]) && pc_is_lvalue(p, operands[2]);
    return is_cuda(p) && (expr->kind == EXPR_ASSIGN || is_prefix_step(expr));
}

bool pc_is_lvalue(struct parser *p, const struct expr *expr)
{
    while (expr->kind == EXPR_MEMBER)
        expr = expr->operands.items[0];
    return !expr->is_implicit && pc_has_address(p, expr);
}

/* Where an lvalue lives, which matters only in OpenCL C. */
static enum space space_of(const struct expr *expr)
{
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_SWIZZLE)
        expr = expr->operands.items[0];
    if (expr->kind == EXPR_VARIABLE)
        return expr->variable->space;
    if (expr->kind == EXPR_INDEX || is_dereference(expr))
        return expr->operands.items[0]->type->space;
    return expr->kind == EXPR_STRING ? SPACE_CONSTANT : SPACE_PRIVATE;
}

struct expr *pc_use_at(struct parser *p, struct variable *variable, struct place at)
{
    struct expr *use = pc_use(p->cx, variable);
    use->at = at;
    return use;
}

struct expr *pc_new_temporary(struct parser *p, const struct type *type, struct place at)
{
    pc_require_complete(p, type, at);
    struct variable *variable =
        pc_private_variable(p->cx, "temporary", pc_unqualified(p->cx, type));
    variable->at = at;
    pc_map_put(p->cx, &p->source->temporaries, variable, variable);
    pc_add_declaration(p->cx, p->block, variable, nullptr);
    return pc_use_at(p, variable, at);
}

struct expr *pc_hold_array(struct parser *p, struct expr *initializer)
{
    struct variable *variable = pc_private_variable(p->cx, "array", initializer->type);
    variable->at = initializer->at;
    pc_add_declaration(p->cx, p->block, variable, initializer);
    return pc_use_at(p, variable, variable->at);
}

struct expr *pc_sequence(struct parser *p, struct expr *first, struct expr *second)
{
    return pc_binary(p->cx, OP_COMMA, second->type, first, second);
}

struct expr *pc_filled(struct parser *p, struct expr *fill, struct expr *temporary)
{
    struct expr *result = pc_sequence(p, fill, pc_copy_expr(p->cx, temporary, nullptr));
    result->is_implicit = true;
    return result;
}

static struct expr *materialize(struct parser *p, struct expr *expr)
{
    if (expr->kind == EXPR_MEMBER && expr->type->kind == TYPE_ARRAY) {
        struct expr *member =
            pc_member(p->cx, materialize(p, expr->operands.items[0]), expr->field);
        member->type = expr->type;
        return member;
    }
    if (expr->type->kind == TYPE_ARRAY)
        UNSUPPORTED(p, expr->at, "a temporary array");
    struct expr *temporary = pc_new_temporary(p, expr->type, expr->at);
    return pc_filled(p, pc_assign(p->cx, temporary, expr), temporary);
}

static bool is_plain_lvalue(const struct expr *expr)
{
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_SWIZZLE)
        expr = expr->operands.items[0];
    return expr->kind == EXPR_VARIABLE || expr->kind == EXPR_STRING || expr->kind == EXPR_INDEX ||
           is_dereference(expr);
}

struct expr *pc_plain_lvalue(struct parser *p, struct expr *expr)
{
    if (is_plain_lvalue(expr))
        return expr;
    if (expr->kind != EXPR_MEMBER)
        return pc_pointee(p, pc_take_address(p, expr));
    struct expr *member =
        pc_member(p->cx, pc_plain_lvalue(p, expr->operands.items[0]), expr->field);
    member->type = expr->type;
    return member;
}

/* Of `a = b` or `++a`, where a must be worked out only once. */
static struct expr *address_of_update(struct parser *p, struct expr *update)
{
    struct expr *target = update->operands.items[0];
    if (target->kind == EXPR_VARIABLE)
        return pc_sequence(p, update, pc_take_address(p, pc_copy_expr(p->cx, target, nullptr)));
    struct expr *address = pc_take_address(p, target);
    struct expr *pointer = pc_new_temporary(p, address->type, update->at);
    update = pc_copy_expr(p->cx, update, nullptr);
    update->operands.items[0] = pc_pointee(p, pc_assign(p->cx, pointer, address));
    return pc_filled(p, update, pointer);
}

struct expr *pc_take_address(struct parser *p, struct expr *expr)
{
    if (!pc_has_address(p, expr))
        expr = materialize(p, expr);
    struct expr **operands = expr->operands.items;
    const struct type *type = pc_pointer_into(p, expr->type, space_of(expr));
    if (is_comma(expr))
        return pc_sequence(p, operands[0], pc_take_address(p, operands[1]));
    if (expr->kind == EXPR_ASSIGN || is_prefix_step(expr))
        return address_of_update(p, expr);
    if (expr->kind == EXPR_CONDITIONAL)
        return pc_apply_conditional(p, operands[0], pc_take_address(p, operands[1]),
                                    pc_take_address(p, operands[2]));
    if (expr->kind == EXPR_SWIZZLE || pc_is_bit_field(expr))
        INVALID(p, expr->at, "a bit-field or a vector's component has no address");
    if (is_dereference(expr))
        return pc_coerce(p, operands[0], type);
    return pc_unary(p->cx, OP_ADDRESS, type, pc_plain_lvalue(p, expr));
}

struct expr *pc_pointee(struct parser *p, struct expr *pointer)
{
    if (class_of(pointer->type->element))
        pc_complete_class(p, class_of(pointer->type->element));
    return pc_unary(p->cx, OP_DEREFERENCE, pointer->type->element, pointer);
}

struct expr *pc_follow(struct parser *p, struct expr *stored, const struct type *declared)
{
    return is_reference(declared) ? pc_pointee(p, stored) : stored;
}

struct expr *pc_result_of(struct parser *p, struct expr *stored, const struct type *declared)
{
    struct expr *result = pc_follow(p, stored, declared);
    result->is_implicit = is_rvalue_reference(declared);
    return result;
}

struct expr *pc_moved(struct parser *p, struct expr *object)
{
    return pc_result_of(p, pc_take_address(p, object), pc_reference_to(p, object->type, true));
}

struct expr *pc_example_of(struct parser *p, const struct type *declared, struct place at)
{
    return pc_result_of(p, pc_expr(p->cx, EXPR_CALL, pc_stored_type(p, declared), at), declared);
}

struct expr *pc_decay(struct parser *p, struct expr *expr)
{
    if (expr->type->kind != TYPE_ARRAY)
        return expr;
    expr = pc_plain_lvalue(p, pc_has_address(p, expr) ? expr : materialize(p, expr));
    struct expr *cast =
        pc_cast(p->cx, pc_pointer_into(p, expr->type->element, space_of(expr)), expr);
    cast->is_implicit = true;
    return cast;
}

static struct expr *member_of(struct parser *p, struct expr *object, const struct field *field,
                              const struct type *type, uint64_t qualifiers)
{
    struct expr *member = pc_member(p->cx, object, field);
    member->type = pc_qualify(p, type, qualifiers);
    return member;
}

struct expr *pc_as_base(struct parser *p, struct expr *object, const struct type *base)
{
    struct class_info *info = class_of(object->type);
    uint64_t qualifiers = pc_qualifiers(object->type);
    pc_require_complete(p, object->type, object->at);
    if (info == class_of(base))
        return object;
    PC_EACH (part, info->bases) {
        if (pc_base_distance(p, part->type, base) < 0)
            continue;
        if (part->field)
            return pc_as_base(p, member_of(p, object, part->field, part->type, qualifiers), base);
        const struct type *type = pc_qualify(p, class_of(base)->type, qualifiers);
        return pc_pointee(
            p, pc_coerce(p, pc_take_address(p, object), pc_pointer_into(p, type, SPACE_UNKNOWN)));
    }
    INVALID(p, object->at, "'%s' is not a base of '%s'", base->record->name, info->record.name);
}

struct expr *pc_select_field(struct parser *p, struct expr *object, const struct symbol *field)
{
    object = pc_as_base(p, object, field->home->owner->type);
    uint64_t qualifiers = is_reference(field->type) ? 0 : pc_qualifiers(object->type);
    if (field->is_mutable && has_keyword(qualifiers, KEY_CONST)) {
        qualifiers &= ~KEY_BIT(KEY_CONST);
        const struct type *type = pc_without(p, object->type, KEY_BIT(KEY_CONST));
        object = pc_pointee(
            p, pc_coerce(p, pc_take_address(p, object), pc_pointer_into(p, type, SPACE_UNKNOWN)));
    }
    struct expr *member =
        member_of(p, object, field->field, pc_stored_type(p, field->type), qualifiers);
    return field->inner ? pc_select_field(p, member, field->inner)
                        : pc_follow(p, member, field->type);
}

struct expr *pc_implied_object(struct parser *p, const struct class_info *owner)
{
    if (!p->body || !p->body->routine->owner)
        return nullptr;
    struct expr *self =
        pc_pointee(p, pc_use_at(p, p->body->routine->function.parameters.items[0], p->next[-1].at));
    if (owner && pc_base_distance(p, self->type, owner->type) >= 0)
        return self;
    if (class_of(self->type)->captured_this)
        self = pc_select_field(p, self, class_of(self->type)->captured_this);
    return !owner || pc_base_distance(p, self->type, owner->type) >= 0 ? self : nullptr;
}

static struct expr *variable_value(struct parser *p, const struct symbol *symbol, struct place at)
{
    struct expr *use = pc_use_at(p, symbol->variable, at);
    use->type = pc_stored_type(p, symbol->type);
    use = pc_follow(p, use, symbol->type);
    return symbol->inner ? pc_select_field(p, use, symbol->inner) : use;
}

/* False for a local of the function around a lambda or a local class. */
static bool is_within_reach(const struct parser *p, const struct symbol *symbol)
{
    if (symbol->variable->space != SPACE_PRIVATE || !p->body)
        return true;
    for (const struct scope *scope = p->scope; scope && !scope->owner; scope = scope->parent)
        if (scope == symbol->home)
            return true;
    return false;
}

struct expr *pc_symbol_value(struct parser *p, struct symbol *symbol, struct place at)
{
    if (symbol->value) {
        struct expr *literal = pc_copy_expr(p->cx, symbol->value, nullptr);
        literal->at = at;
        if (symbol->kind == SYMBOL_VARIABLE && is_within_reach(p, symbol))
            pc_map_put(p->cx, &p->source->folded, literal, symbol);
        return literal;
    }
    if (symbol->kind == SYMBOL_VARIABLE && is_within_reach(p, symbol))
        return variable_value(p, symbol, at);
    if (symbol->kind == SYMBOL_VARIABLE)
        INVALID(p, at, "'%s' belongs to another function and is not captured", symbol->name);
    if (symbol->kind != SYMBOL_FIELD)
        INVALID(p, at, "'%s' is not a value", symbol->name);
    struct expr *object = pc_implied_object(p, symbol->home->owner);
    if (!object && p->is_unevaluated)
        object = pc_example_of(p, pc_reference_to(p, symbol->home->owner->type, false), at);
    if (!object)
        INVALID(p, at, "the member '%s' needs an object", symbol->name);
    return pc_select_field(p, object, symbol);
}

struct expr *pc_unfolded(struct parser *p, struct expr *expr)
{
    const struct symbol *symbol = is_literal(expr) ? pc_map_get(&p->source->folded, expr) : nullptr;
    return symbol ? variable_value(p, symbol, expr->at) : expr;
}
