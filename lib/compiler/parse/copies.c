/* Copying and assigning objects, which is more than moving bytes once a class says how. */
#include "parser.h"

static struct expr *field_of(struct parser *p, struct variable *pointer, const struct field *field)
{
    struct expr *object = pc_pointee(p, pc_use_at(p, pointer, pointer->at));
    struct expr *member = pc_member(p->cx, object, field);
    member->type = pc_qualify(p, field->type, pc_qualifiers(object->type));
    return member;
}

static void copy_field(struct parser *p, const struct routine *routine, const struct field *field)
{
    struct parser inside = *p;
    struct expr *target = field_of(p, routine->function.parameters.items[0], field);
    struct expr *source = field_of(p, routine->function.parameters.items[1], field);
    pc_loop_over_elements(&inside, &target, &source);
    if (class_of(source->type) && is_rvalue_reference(routine->parameters.items[0].type))
        source = pc_moved(p, source);
    if (routine->is_constructor)
        pc_initialize(&inside, target, pc_convert_implicitly(&inside, source, target->type));
    else
        pc_add_expr(p->cx, inside.block, pc_apply_assignment(&inside, OP_NONE, target, source));
}

/* The implicit constructor or operator= that takes this source. */
static struct routine *memberwise(struct parser *p, const struct expr *source, bool assigns)
{
    struct class_info *info = class_of(source->type);
    bool moves = !pc_is_lvalue(p, source) && !source->type->is_const;
    if (info->memberwise[assigns][moves])
        return info->memberwise[assigns][moves];
    struct routine *routine =
        pc_implicit_routine(p, assigns ? "operator=" : CONSTRUCTOR_NAME, info);
    const struct type *other = pc_qualify(p, info->type, moves ? 0 : KEY_BIT(KEY_CONST));
    pc_add_parameter(p, routine, "other", pc_reference_to(p, other, moves));
    struct parser inside = pc_detour(p, p->next, routine->scope);
    PC_EACH (field, info->record.fields)
        copy_field(&inside, routine, *field);
    if (assigns) {
        routine->result = pc_reference_to(p, info->type, false);
        pc_add_return(&inside, info->record.at,
                      pc_use(p->cx, routine->function.parameters.items[0]));
    }
    routine->function.result = pc_result_type(p, routine);
    routine->function.body = inside.block;
    routine->definition = FINISHED;
    return info->memberwise[assigns][moves] = routine;
}

/* The implicit copy takes a const object, so a template can fit one that is not const better. */
static bool beats_implicit_copy(struct choice choice, bool has_own)
{
    if (!choice.routine || choice.routine->is_defaulted || !choice.routine->parameters.count)
        return false;
    const struct type *type = choice.routine->parameters.items[0].type;
    return has_own || (choice.is_exact && is_reference(type) && !is_rvalue_reference(type) &&
                       !type->element->is_const);
}

struct expr *pc_copy_object(struct parser *p, struct expr *object)
{
    const struct class_info *info = class_of(object->type);
    if (!is_cuda(p) || !pc_has_address(p, object) ||
        (object->is_implicit && object->op == OP_COMMA))
        return object;
    struct call call = pc_constructor_call(p, object->type, pc_list_of(p, object), object->at);
    call.is_conversion = true;
    struct choice choice = pc_choose_overload(p, &call);
    if (!choice.routine && info->has_own_copy)
        pc_no_overload(p, &call, choice);
    if (beats_implicit_copy(choice, info->has_own_copy))
        return pc_call_constructor(p, choice.routine, call);
    return info->member_has_own_copy ? pc_call_constructor(p, memberwise(p, object, false), call)
                                     : object;
}

struct expr *pc_assign_object(struct parser *p, struct expr *target, struct expr *value)
{
    const struct class_info *info = class_of(target->type);
    pc_require_complete(p, target->type, target->at);
    struct call call = {.callee = {.text = pc_name(p->cx, "operator="), .at = target->at},
                        .object = target,
                        .arguments = pc_list_of(p, value),
                        .assigns = true};
    call.callee.symbols = pc_all_declared(p, info->scope, call.callee.text);
    struct choice choice = pc_choose_overload(p, &call);
    if (choice.is_ambiguous)
        pc_no_overload(p, &call, choice);
    if (beats_implicit_copy(choice, info->has_own_assignment || class_of(value->type) != info))
        return pc_build_call(p, choice.routine, &call);
    call.object = pc_modifiable(p, target);
    value = call.arguments.items[0] = pc_base_distance(p, value->type, info->type) >= 0
                                          ? pc_as_base(p, value, info->type)
                                          : pc_convert_implicitly(p, value, info->type);
    return info->member_has_own_assignment ? pc_build_call(p, memberwise(p, value, true), &call)
                                           : pc_assign(p->cx, call.object, value);
}

/* The name that every return statement has as its whole value, or "". */
static const char *only_name_returned(const struct lexeme *body)
{
    const char *name = nullptr;
    for (const struct lexeme *word = body, *end = pc_skip_group(body); word < end; word++) {
        if (!spells(word, "return"))
            continue;
        if ((name && word[1].text != name) || !spells(word + 2, ";"))
            return "";
        name = word[1].text;
    }
    return name ? name : "";
}

static bool is_always_returned(struct body *body, const struct variable *variable)
{
    PC_EACH (parameter, body->routine->function.parameters)
        if (*parameter == variable)
            return false;
    if (!body->only_name_returned)
        body->only_name_returned = only_name_returned(body->routine->body);
    return body->only_name_returned == variable->name;
}

/* A local object is moved, unless the compiler could have built it in the caller's place. */
struct expr *pc_returned_value(struct parser *p, struct expr *value, const struct type *type)
{
    const struct class_info *info = class_of(type);
    if (info && info == class_of(value->type) &&
        (info->has_own_copy || info->member_has_own_copy) && value->kind == EXPR_VARIABLE &&
        value->variable->space == SPACE_PRIVATE) {
        if (is_always_returned(p->body, value->variable))
            return value;
        value = pc_moved(p, value);
    }
    return pc_convert_implicitly(p, value, type);
}

struct escape {
    const struct variable *self;
    const struct expr *found;
};

static void find_own_address(struct expr *assignment, void *state)
{
    struct escape *escape = state;
    if (assignment->kind != EXPR_ASSIGN || assignment->type->kind != TYPE_POINTER)
        return;
    /* Follows the address down to where it comes from, unless it is loaded on the way. */
    const struct expr *expr = assignment->operands.items[1];
    for (bool is_value = true; expr->operands.count; expr = expr->operands.items[0]) {
        bool is_object =
            expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX || expr->op == OP_DEREFERENCE;
        if (is_value && is_object && expr->type->kind != TYPE_ARRAY)
            return;
        is_value = expr->kind != EXPR_MEMBER && expr->op != OP_ADDRESS;
    }
    if (expr->kind == EXPR_VARIABLE && expr->variable == escape->self)
        escape->found = assignment;
}

/* Passing or returning an object moves its bytes, which its copy constructor may not expect. */
void pc_check_movable(struct parser *p, const struct routine *constructor)
{
    struct escape escape = {constructor->function.parameters.items[0], nullptr};
    if (constructor->owner->has_own_copy)
        pc_visit(constructor->function.body,
                 &(struct visitor){.expr = find_own_address, .state = &escape});
    if (escape.found)
        UNSUPPORTED(p, escape.found->at, "a class with a copy constructor that points into itself");
}
