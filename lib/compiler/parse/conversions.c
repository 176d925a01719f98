/* Which conversions exist, how good each is, and the casts that carry them out. */
#include "parser.h"

static bool is_scoped_enum(const struct type *type)
{
    return enum_of(type) && enum_of(type)->is_scoped_enum;
}

static struct expr *implicit_cast(struct parser *p, struct expr *expr, const struct type *type)
{
    struct expr *cast = pc_cast(p->cx, pc_unqualified(p->cx, type), expr);
    cast->is_implicit = true;
    return pc_folded(p, cast);
}

struct expr *pc_coerce(struct parser *p, struct expr *expr, const struct type *type)
{
    if (pc_alike(expr->type, type))
        return expr;
    /* OpenCL C's comparisons are bools widened to int. */
    if (type->kind == TYPE_BOOL && expr->kind == EXPR_CAST && is_arithmetic(expr->type) &&
        expr->operands.items[0]->type->kind == TYPE_BOOL &&
        !pc_has_address(p, expr->operands.items[0]))
        return expr->operands.items[0];
    if (type->kind == TYPE_VECTOR && is_arithmetic(expr->type) && expr->type->kind != TYPE_BOOL)
        expr = pc_coerce(p, expr, type->element);
    return implicit_cast(p, expr, type);
}

/* In C++ a zero must be written as one: a constant that comes to zero is no pointer. */
bool pc_is_null(struct parser *p, const struct expr *expr)
{
    const struct type *type = expr->type;
    if (expr->kind != EXPR_INTEGER || expr->integer)
        return false;
    if (type->kind == TYPE_POINTER)
        return type->element->kind == TYPE_VOID;
    return is_cuda(p) ? pc_map_get(&p->source->written_zeros, expr) != nullptr
                      : type->kind == TYPE_INTEGER;
}

static bool keeps_qualifiers(const struct type *from, const struct type *to)
{
    return !(pc_qualifiers(from) & ~pc_qualifiers(to));
}

static bool only_adds_qualifiers(const struct type *from, const struct type *to)
{
    if (!keeps_qualifiers(from, to))
        return false;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER && to->is_const)
        return only_adds_qualifiers(from->element, to->element);
    return pc_alike(from, to);
}

static enum rank base_rank(struct parser *p, const struct type *from, const struct type *to)
{
    int distance = pc_base_distance(p, from, to);
    return distance < 0 ? RANK_NONE : RANK_CONVERSION + (unsigned)distance - 1;
}

static enum rank pointer_rank(struct parser *p, const struct expr *expr, const struct type *to)
{
    const struct type *from = expr->type;
    if (pc_is_null(p, expr) && !pc_alike(from, to))
        return RANK_CONVERSION;
    if (from->kind != TYPE_POINTER && from->kind != TYPE_ARRAY)
        return RANK_NONE;
    if (!is_cuda(p) && pc_decay(p, (struct expr *)expr)->type->space != to->space)
        return RANK_NONE;
    if (only_adds_qualifiers(from->element, to->element))
        return RANK_EXACT;
    if (!is_cuda(p) || (expr->kind == EXPR_STRING && pc_alike(from->element, to->element)))
        return RANK_CONVERSION;
    if (!keeps_qualifiers(from->element, to->element))
        return RANK_NONE;
    return to->element->kind == TYPE_VOID ? RANK_TO_VOID_POINTER
                                          : base_rank(p, from->element, to->element);
}

static enum rank standard_rank(struct parser *p, const struct expr *expr, const struct type *to)
{
    const struct type *from = expr->type;
    if (to->kind == TYPE_POINTER)
        return pointer_rank(p, expr, to);
    if (pc_alike(from, to))
        return to->kind == TYPE_ARRAY || to->kind == TYPE_VOID ? RANK_NONE : RANK_EXACT;
    if (is_function_pointer(to))
        return pc_function_pointer_rank(p, expr, to);
    if (to->kind == TYPE_RECORD)
        return base_rank(p, from, to);
    if (to->kind == TYPE_BOOL &&
        (from->kind == TYPE_POINTER || from->kind == TYPE_ARRAY || is_function_pointer(from)))
        return RANK_FAR_CONVERSION;
    if (!is_arithmetic(from) || is_scoped_enum(from) || (enum_of(to) && is_cuda(p)))
        return RANK_NONE;
    if (to->kind == TYPE_VECTOR)
        return RANK_FAR_CONVERSION;
    if (!is_arithmetic(to))
        return RANK_NONE;
    if (enum_of(from) && enum_of(from)->underlying && pc_alike(enum_of(from)->underlying, to))
        return RANK_TO_UNDERLYING;
    bool promotes = from->kind == TYPE_FLOAT ? from->bytes == 4 && pc_alike(to, &pc_double)
                                             : pc_alike(pc_promoted_type(from), to);
    return promotes ? RANK_PROMOTION : RANK_CONVERSION;
}

/* How a reference binds with no temporary made for it. */
static enum rank binding_rank(struct parser *p, const struct expr *expr, const struct type *target)
{
    if (!keeps_qualifiers(expr->type, target))
        return RANK_NONE;
    return pc_alike(expr->type, target) ? RANK_EXACT : base_rank(p, expr->type, target);
}

static bool takes_temporaries(const struct type *reference)
{
    return is_rvalue_reference(reference) ||
           pc_qualifiers(reference->element) == KEY_BIT(KEY_CONST);
}

struct converter {
    struct routine *routine;
    enum rank rank; /* of the standard conversion that follows */
};

static symbol_list conversion_functions(struct parser *p, const struct type *type)
{
    if (!class_of(type) || !is_cuda(p))
        return (symbol_list){};
    symbol_list found = pc_find_in(p, scope_of(type), pc_name(p->cx, CONVERSION_NAME), LOOKUP_ANY);
    PC_EACH (symbol, found)
        if ((*symbol)->kind == SYMBOL_FUNCTION_TEMPLATE)
            UNSUPPORTED(p, (*symbol)->position->at, "a conversion operator that is a template");
    return found;
}

static enum rank result_rank(struct parser *p, const struct routine *routine, const struct type *to)
{
    if (!to)
        return class_of(referred(routine->result)) ? RANK_NONE : RANK_EXACT;
    return pc_conversion_rank(p, pc_example_of(p, routine->result, routine->function.at), to,
                              false);
}

/* With `to` NULL, any scalar will do. */
static struct converter find_conversion_function(struct parser *p, const struct expr *expr,
                                                 const struct type *to, bool is_explicit)
{
    struct converter best = {nullptr, RANK_NONE};
    unsigned best_cost = 0;
    bool is_tied = false;
    symbol_list found = conversion_functions(p, expr->type);
    PC_EACH (symbol, found) {
        struct routine *routine = (*symbol)->kind == SYMBOL_FUNCTION ? (*symbol)->routine : nullptr;
        if (!routine || !routine->self || !keeps_qualifiers(expr->type, routine->self) ||
            (has_keyword(routine->keywords, KEY_EXPLICIT) && !is_explicit))
            continue;
        enum rank rank = result_rank(p, routine, to);
        unsigned cost =
            rank + (pc_qualifiers(routine->self) == pc_qualifiers(expr->type) ? 0U : RANK_NONE);
        if (rank == RANK_NONE || (best.routine && cost > best_cost))
            continue;
        is_tied = best.routine && cost == best_cost;
        best = (struct converter){routine, rank};
        best_cost = cost;
    }
    if (is_tied)
        UNSUPPORTED(p, expr->at, "choosing between the conversions of '%s'",
                    expr->type->record->name);
    return best;
}

static struct expr *call_conversion(struct parser *p, struct routine *routine, struct expr *expr)
{
    return pc_build_call(p, routine, &(struct call){.callee.at = expr->at, .object = expr});
}

static struct call conversion_call(struct parser *p, struct expr *expr, const struct type *to)
{
    struct call call = pc_constructor_call(p, to, pc_list_of(p, expr), expr->at);
    call.is_implicit = call.is_conversion = true;
    return call;
}

static struct routine *find_converting_constructor(struct parser *p, struct expr *expr,
                                                   const struct type *to)
{
    if (!class_of(to) || !is_cuda(p))
        return nullptr;
    struct call call = conversion_call(p, expr, to);
    return pc_choose_overload(p, &call).routine;
}

static enum rank braces_rank(struct parser *p, struct expr *braces, const struct type *to)
{
    expr_list items = braces->operands;
    if (to->kind == TYPE_ARRAY)
        return RANK_CONVERSION;
    if (!class_of(to))
        return !items.count      ? RANK_EXACT
               : items.count > 1 ? RANK_NONE
                                 : pc_conversion_rank(p, items.items[0], to, true);
    struct call call = pc_constructor_call(p, to, items, braces->at);
    if (class_of(to)->has_constructors)
        return pc_choose_overload(p, &call).routine ? RANK_USER : RANK_NONE;
    bool fits = items.count <= class_of(to)->members.count;
    PC_EACH (member, class_of(to)->members)
        fits |= (*member)->type->kind == TYPE_ARRAY || class_of((*member)->type);
    return fits ? RANK_USER : RANK_NONE;
}

enum rank pc_conversion_rank(struct parser *p, struct expr *expr, const struct type *type,
                             bool allows_user)
{
    const struct type *to = referred(type);
    bool is_usable = !is_reference(type) || takes_temporaries(type);
    if (expr->type == &pc_braces_type)
        return is_usable && allows_user ? braces_rank(p, expr, to) : RANK_NONE;
    if (is_reference(type) &&
        (pc_alike(expr->type, to) || base_rank(p, expr->type, to) < RANK_NONE)) {
        expr = pc_unfolded(p, expr);
        bool is_lvalue = pc_is_lvalue(p, expr);
        return (is_lvalue ? !is_rvalue_reference(type) : is_usable) ? binding_rank(p, expr, to)
                                                                    : RANK_NONE;
    }
    enum rank rank = is_usable ? standard_rank(p, expr, to) : RANK_NONE;
    if (rank != RANK_NONE || !allows_user)
        return rank;
    if (is_usable && find_converting_constructor(p, expr, to))
        return RANK_USER;
    struct converter converter = find_conversion_function(p, expr, type, false);
    return converter.routine ? RANK_USER + converter.rank : RANK_NONE;
}

[[noreturn]] static void cannot_convert(struct parser *p, struct expr *expr,
                                        const struct type *type)
{
    INVALID(p, expr->at, "cannot convert '%s' to '%s'", pc_show_type(p, pc_decay(p, expr)->type),
            pc_show_type(p, type));
}

/* Only then is a pointer to the one also a pointer to the other, null included. */
static void require_first_base(struct parser *p, const struct type *derived,
                               const struct type *base, struct place at)
{
    if (pc_base_distance(p, derived, base) <= 0)
        return;
    pc_require_complete(p, derived, at);
    PC_EACH (part, class_of(derived)->bases) {
        if (part->field && part->field->offset && pc_base_distance(p, part->type, base) >= 0)
            UNSUPPORTED(p, at, "a pointer to a second base class, or a cast from one");
        require_first_base(p, part->type, base, at);
    }
}

static struct expr *convert_standard(struct parser *p, struct expr *expr, const struct type *type)
{
    if (class_of(type))
        return pc_copy_object(p, pc_as_base(p, expr, type));
    if (is_function_pointer(type))
        return pc_to_function_pointer(p, expr, type);
    expr = pc_decay(p, expr);
    if (type->kind == TYPE_POINTER && expr->type->kind == TYPE_POINTER)
        require_first_base(p, expr->type->element, type->element, expr->at);
    if (type->kind == TYPE_VECTOR && is_arithmetic(expr->type))
        expr = pc_coerce(p, expr, type->element);
    return pc_coerce(p, expr, type);
}

static struct expr *bind_reference(struct parser *p, struct expr *expr, const struct type *type)
{
    const struct type *target = type->element;

    if (binding_rank(p, expr, target) == RANK_NONE)
        expr = pc_convert_implicitly(p, expr, pc_unqualified(p->cx, target));
    else if (pc_is_bit_field(expr) && takes_temporaries(type))
        expr = implicit_cast(p, expr, target);
    else if (class_of(target))
        expr = pc_as_base(p, expr, target);
    return pc_coerce(p, pc_take_address(p, expr), pc_stored_type(p, type));
}

struct expr *pc_convert_implicitly(struct parser *p, struct expr *expr, const struct type *type)
{
    if (expr->type == &pc_braces_type) {
        expr = pc_from_braces(p, expr, referred(type));
        return is_reference(type) ? bind_reference(p, expr, type) : expr;
    }
    if (pc_is_string_for(expr, type))
        return pc_from_braces(p, expr, type);
    if (pc_conversion_rank(p, expr, type, false) != RANK_NONE)
        return is_reference(type) ? bind_reference(p, expr, type) : convert_standard(p, expr, type);
    pc_descend(p);
    struct routine *constructor = find_converting_constructor(p, expr, referred(type));
    struct routine *function = find_conversion_function(p, expr, type, false).routine;
    if (constructor && (!is_reference(type) || takes_temporaries(type)))
        expr = pc_call_constructor(p, constructor, conversion_call(p, expr, referred(type)));
    else if (function)
        expr = call_conversion(p, function, expr);
    else
        cannot_convert(p, expr, type);
    expr = pc_convert_implicitly(p, expr, type);
    p->depth--;
    return expr;
}

/* The result of a cast is never an lvalue, nor a const variable's name. */
static struct expr *spelt_cast(struct parser *p, struct expr *expr, const struct type *type)
{
    if (signature_of(expr->type) != signature_of(type) && type->kind != TYPE_BOOL)
        UNSUPPORTED(p, expr->at, "casting to or from a function pointer");
    if (type->kind == TYPE_VECTOR && is_arithmetic(expr->type) && expr->type->kind != TYPE_BOOL)
        expr = pc_coerce(p, expr, type->element);
    return pc_folded(p, pc_cast(p->cx, pc_unqualified(p->cx, type), expr));
}

struct expr *pc_reinterpret_cast(struct parser *p, struct expr *expr, const struct type *type)
{
    if (is_reference(type)) {
        struct expr *address = pc_take_address(p, pc_unfolded(p, expr));
        return pc_result_of(p, spelt_cast(p, address, pc_stored_type(p, type)), type);
    }
    expr = pc_decay(p, expr);
    const struct type *from = expr->type;
    bool is_address = from->kind == TYPE_POINTER || is_integral(from);
    if (!is_address || (type->kind != TYPE_POINTER && !is_integral(type)) ||
        (from->kind == TYPE_POINTER && type->kind == TYPE_POINTER && from->space != type->space &&
         !pc_is_null(p, expr)))
        cannot_convert(p, expr, type);
    return spelt_cast(p, expr, type);
}

static struct expr *cast_to_reference(struct parser *p, struct expr *expr, const struct type *type)
{
    if (pc_base_distance(p, expr->type, type->element) > 0)
        expr = pc_as_base(p, expr, type->element);
    else if (!pc_alike(expr->type, type->element) &&
             pc_conversion_rank(p, expr, type, true) != RANK_NONE)
        expr = pc_pointee(p, pc_convert_implicitly(p, expr, type));
    require_first_base(p, type->element, expr->type, expr->at);
    return pc_reinterpret_cast(p, expr, type);
}

struct expr *pc_convert_explicitly(struct parser *p, struct expr *expr, const struct type *type)
{
    if (type->kind == TYPE_VOID && expr->type != &pc_braces_type)
        return pc_cast(p->cx, &pc_void,
                       is_literal(expr) ? pc_integer_at(p, &pc_int, 0, expr->at)
                                        : pc_decay(p, expr));
    if (is_function_pointer(type) && standard_rank(p, expr, type) != RANK_NONE)
        expr = convert_standard(p, expr, type);
    if (is_reference(type))
        return cast_to_reference(p, expr, type);
    if (class_of(type))
        return pc_construct(p, type, pc_list_of(p, expr), expr->at);
    struct routine *function = find_conversion_function(p, expr, type, true).routine;
    if (function)
        expr = call_conversion(p, function, expr);
    expr = pc_decay(p, expr);
    const struct type *from = expr->type;
    if ((is_arithmetic(from) && (is_arithmetic(type) || type->kind == TYPE_VECTOR)) ||
        (from->kind == TYPE_VECTOR && pc_alike(from, type)))
        return spelt_cast(p, expr, type);
    if (from->kind == TYPE_POINTER && type->kind == TYPE_POINTER) {
        require_first_base(p, from->element, type->element, expr->at);
        require_first_base(p, type->element, from->element, expr->at);
    }
    return pc_reinterpret_cast(p, expr, type);
}

struct expr *pc_convert_to_bool(struct parser *p, struct expr *expr)
{
    struct routine *function = find_conversion_function(p, expr, &pc_bool, true).routine;
    return pc_convert_implicitly(p, function ? call_conversion(p, function, expr) : expr, &pc_bool);
}

struct expr *pc_as_operand(struct parser *p, struct expr *expr)
{
    struct routine *function = find_conversion_function(p, expr, nullptr, false).routine;
    return pc_decay(p, function ? call_conversion(p, function, expr) : expr);
}

struct expr *pc_promote_integer(struct parser *p, struct expr *expr)
{
    if (!is_integral(expr->type))
        return expr;
    const struct expr *object = expr;
    while (object->kind == EXPR_ASSIGN || object->op == OP_COMMA ||
           (object->op >= OP_PRE_INCREMENT && object->op <= OP_POST_DECREMENT))
        object = object->operands.items[object->op == OP_COMMA];
    bool is_narrow_field = pc_is_bit_field(object) && object->field->bits < 32;
    return pc_coerce(p, expr, is_narrow_field ? &pc_int : pc_promoted_type(expr->type));
}
