/* Making objects. A constructor is a function whose first parameter points to the new object. */
#include "parser.h"

bool pc_needs_construction(const struct type *type)
{
    const struct class_info *info = class_of(pc_innermost_element(type));
    return info && info->needs_construction;
}

struct call pc_constructor_call(struct parser *p, const struct type *type, expr_list arguments,
                                struct place at)
{
    struct class_info *info = class_of(type);
    pc_complete_class(p, info);
    symbol_list constructors = pc_all_declared(p, info->scope, pc_name(p->cx, CONSTRUCTOR_NAME));
    return (struct call){.callee = {.text = info->record.name,
                                    .at = at,
                                    .qualifier = info->scope,
                                    .symbols = constructors},
                         .arguments = arguments};
}

/* A base's constructor is wrapped in one that also makes the rest of the class. */
static struct routine *own_form(struct parser *p, struct class_info *info, struct routine *routine)
{
    if (routine->owner == info)
        return routine;
    struct routine *wrapper = pc_map_get(&info->inherited, routine);
    if (wrapper)
        return wrapper;
    wrapper = pc_implicit_routine(p, CONSTRUCTOR_NAME, info);
    PC_EACH (parameter, routine->parameters)
        pc_add_parameter(p, wrapper, "argument", parameter->type);
    wrapper->parameters = routine->parameters;
    wrapper->is_defaulted = true;
    wrapper->inherits = routine;
    pc_map_put(p->cx, &info->inherited, routine, wrapper);
    return wrapper;
}

struct expr *pc_call_constructor(struct parser *p, struct routine *routine, struct call call)
{
    routine = own_form(p, call.callee.qualifier->owner, routine);
    struct expr *expr = pc_build_call(p, routine, &call);
    struct expr *object = pc_new_temporary(p, routine->owner->type, call.callee.at);
    expr->operands.items[0] = pc_take_address(p, object);
    return pc_filled(p, expr, object);
}

/* NULL if there is nothing for it to do. */
static struct routine *default_constructor(struct parser *p, const struct call *call,
                                           struct class_info *info)
{
    struct choice choice = pc_choose_overload(p, call);
    if (!choice.routine && info->has_constructors)
        pc_no_overload(p, call, choice);
    if (!info->needs_construction)
        return nullptr;
    if (choice.routine && choice.routine->owner == info)
        return choice.routine;
    if (!info->implicit_constructor) {
        info->implicit_constructor = pc_implicit_routine(p, CONSTRUCTOR_NAME, info);
        info->implicit_constructor->is_defaulted = true;
    }
    return info->implicit_constructor;
}

/* T() zeroes the object first, unless the user wrote its constructor. */
static struct expr *value_initialize(struct parser *p, struct call call, const struct type *type)
{
    struct routine *routine = default_constructor(p, &call, class_of(type));
    if (!routine)
        return pc_zeroed(p, type, call.callee.at);
    struct expr *expr = pc_call_constructor(p, routine, call);
    if (routine->is_defaulted) {
        struct expr *object = pc_copy_expr(p->cx, expr->operands.items[1], nullptr);
        expr->operands.items[0] =
            pc_sequence(p, pc_assign(p->cx, object, pc_zeroed(p, type, call.callee.at)),
                        expr->operands.items[0]);
    }
    return expr;
}

struct expr *pc_construct(struct parser *p, const struct type *type, expr_list arguments,
                          struct place at)
{
    struct expr *only = arguments.count == 1 ? arguments.items[0] : nullptr;
    if (!class_of(type)) {
        if (arguments.count > 1)
            INVALID(p, at, "too many initialisers for '%s'", pc_show_type(p, type));
        if (only && only->type == &pc_braces_type)
            return pc_convert_implicitly(p, only, type);
        return only ? pc_convert_explicitly(p, only, type) : pc_zero_value(p, type, at);
    }
    pc_require_complete(p, type, at);
    struct call call = pc_constructor_call(p, type, arguments, at);
    if (!arguments.count)
        return value_initialize(p, call, type);
    if (only && class_of(only->type) == class_of(type))
        return pc_convert_implicitly(p, only, type);
    struct choice choice = pc_choose_overload(p, &call);
    bool is_copy = only && !choice.is_exact && pc_base_distance(p, only->type, type) > 0;
    if (choice.routine && !choice.routine->is_defaulted && !is_copy)
        return pc_call_constructor(p, choice.routine, call);
    if (!only || pc_conversion_rank(p, only, type, true) == RANK_NONE)
        pc_no_overload(p, &call, choice);
    return pc_convert_implicitly(p, only, type);
}

static void default_initialize(struct parser *p, struct expr *target)
{
    struct parser inside = *p;
    pc_loop_over_elements(&inside, &target, nullptr);
    struct call call = pc_constructor_call(p, target->type, (expr_list){}, target->at);
    struct routine *routine = default_constructor(p, &call, class_of(target->type));
    struct expr *expr = pc_build_call(&inside, routine, &call);
    expr->operands.items[0] = pc_take_address(p, target);
    pc_add_expr(p->cx, inside.block, expr);
}

/* The call, if the value is a temporary that a constructor has just filled; it then needs none. */
static struct expr *take_construction(struct parser *p, const struct expr *value)
{
    stmt_list *statements = &p->block->statements;
    if (!value->is_implicit || value->op != OP_COMMA || !statements->count)
        return nullptr;
    struct expr *call = value->operands.items[0];
    if (call->kind != EXPR_CALL ||
        statements->items[statements->count - 1]->variable != value->operands.items[1]->variable)
        return nullptr;
    statements->count--;
    return call;
}

static void construct_in_place(struct parser *p, struct expr *call, struct expr *target)
{
    call->operands.items[0] = pc_take_address(p, target);
    pc_add_expr(p->cx, p->block, call);
}

void pc_add_initialized(struct parser *p, struct variable *variable, struct expr *value)
{
    struct expr *call = value ? take_construction(p, value) : nullptr;
    if (value && !call) {
        pc_add_declaration(p->cx, p->block, variable, value);
        return;
    }
    variable->type = pc_without(p, variable->type, KEY_BIT(KEY_CONST));
    pc_add_declaration(p->cx, p->block, variable, nullptr);
    struct expr *target = pc_use_at(p, variable, variable->at);
    if (call)
        construct_in_place(p, call, target);
    else if (pc_needs_construction(variable->type))
        default_initialize(p, target);
}

void pc_initialize(struct parser *p, struct expr *target, struct expr *value)
{
    struct expr *call = take_construction(p, value);
    if (call) {
        construct_in_place(p, call, target);
        return;
    }
    struct parser inside = *p;
    if (target->type->kind == TYPE_ARRAY)
        value = pc_hold_array(p, value);
    pc_loop_over_elements(&inside, &target, &value);
    pc_add_expr(p->cx, inside.block, pc_assign(p->cx, target, value));
}

/* One item of a constructor's `: a(x), Base{y}`. */
struct member_initializer {
    const struct symbol *symbol;
    const struct lexeme *arguments;
};

typedef PC_LIST(struct member_initializer) member_initializers;

static member_initializers skim_initializers(struct parser *p, const struct class_info *info)
{
    member_initializers list = {};
    for (bool more = take(p, ":"); more; more = take(p, ",")) {
        struct parser outside = *p; /* a parameter may have the member's name */
        if (pc_opens_group(p->next + 1))
            outside.scope = p->scope->parent;
        struct name_use use = pc_parse_name(&outside);
        p->next = outside.next;
        if (!use.symbols.count || !pc_opens_group(p->next) ||
            (!pc_named_type(&use) && use.symbols.items[0]->kind != SYMBOL_FIELD))
            INVALID(p, use.at, "'%s' is not a member or base of '%s'", use.text, info->record.name);
        PC_PUSH(p->cx, list, (struct member_initializer){use.symbols.items[0], p->next});
        p->next = pc_skip_group(p->next);
    }
    return list;
}

static struct expr *listed_value(struct parser *p, const struct member_initializer *item,
                                 const struct type *type)
{
    struct parser inside = *p;
    inside.next = item->arguments;
    return pc_parse_initializer(&inside, type);
}

/* A base, or the class itself where one constructor hands over to another. False if not listed. */
static bool initialize_listed_class(struct parser *p, member_initializers list,
                                    const struct type *type)
{
    PC_EACH (item, list)
        if (item->symbol->kind != SYMBOL_FIELD && pc_alike(item->symbol->type, type)) {
            struct expr *value = listed_value(p, item, type);
            struct expr *target = pc_as_base(p, pc_implied_object(p, nullptr), type);
            if (!class_of(type)->is_empty || value->is_implicit)
                pc_initialize(p, target, value);
            return true;
        }
    return false;
}

static void initialize_field(struct parser *p, member_initializers list,
                             const struct symbol *member)
{
    bool is_listed = false;
    PC_EACH (item, list) {
        const struct symbol *part = item->symbol;
        if (part->kind != SYMBOL_FIELD || part->field != member->field)
            continue;
        struct expr *target = pc_member(p->cx, pc_implied_object(p, nullptr), part->field);
        for (; part->inner; part = part->inner)
            target = pc_member(p->cx, target, part->inner->field);
        pc_initialize(p, target, listed_value(p, item, part->type));
        is_listed = true;
    }
    if (is_listed || (list.count && member->home->owner->record.is_union))
        return;
    struct expr *target = pc_member(p->cx, pc_implied_object(p, nullptr), member->field);
    if (member->initializer)
        pc_initialize(p, target, pc_field_default(p, member, p->body));
    else if (pc_needs_construction(member->type))
        default_initialize(p, target);
}

static void initialize_base(struct parser *p, member_initializers list, const struct type *base)
{
    const struct routine *constructor = p->body->routine;
    struct routine *inherited = constructor->inherits;
    if (initialize_listed_class(p, list, base))
        return;
    struct expr *part = pc_as_base(p, pc_implied_object(p, nullptr), base);
    if (inherited && pc_base_distance(p, base, inherited->owner->type) >= 0)
        pc_add_expr(p->cx, p->block,
                    pc_forwarding_call(p, constructor, own_form(p, class_of(base), inherited),
                                       pc_take_address(p, part)));
    else if (pc_needs_construction(base))
        default_initialize(p, part);
}

void pc_initialize_members(struct parser *p, struct routine *constructor)
{
    const struct class_info *info = constructor->owner;
    member_initializers list = {};
    if (constructor->body)
        list = skim_initializers(p, info);
    if (initialize_listed_class(p, list, info->type))
        return;
    PC_EACH (base, info->bases)
        initialize_base(p, list, base->type);
    PC_EACH (member, info->members)
        initialize_field(p, list, *member);
}
