/* Choosing among functions of one name, and calling the one chosen. */
#include "../builtins/builtins.h"
#include "parser.h"

/* How one argument suits one parameter. */
struct fit {
    enum rank rank;
    const struct type *parameter; /* NULL for the object of a static method */
};

struct candidate {
    struct routine *routine;
    struct fit *fits; /* for the object, if any, and then each argument */
    unsigned generality;
    bool is_from_prelude;
};

expr_list pc_list_of(struct parser *p, struct expr *expr)
{
    expr_list list = {};
    PC_PUSH(p->cx, list, expr);
    return list;
}

static expr_list arguments_for(struct parser *p, const struct call *call, bool is_member)
{
    if (is_member || !call->object_is_operand)
        return call->arguments;
    expr_list arguments = pc_list_of(p, call->object);
    PC_EACH (argument, call->arguments)
        PC_PUSH(p->cx, arguments, *argument);
    return arguments;
}

static struct routine *routine_for(struct parser *p, const struct symbol *symbol,
                                   const struct call *call, unsigned *generality)
{
    if (symbol->kind == SYMBOL_FUNCTION && symbol->routine->generic)
        return pc_instantiate_lambda(p, symbol->routine, call->arguments);
    if (symbol->kind == SYMBOL_FUNCTION)
        return call->callee.has_arguments ? nullptr : symbol->routine;
    if (symbol->kind != SYMBOL_FUNCTION_TEMPLATE)
        return nullptr;
    struct pattern *pattern = symbol->pattern;
    bool is_member = pattern->home->owner && !pc_is_friend(symbol);
    argument_list deduced;
    if (!pc_deduce_from_call(p, pattern, call->callee.arguments, arguments_for(p, call, is_member),
                             &deduced))
        return nullptr;
    *generality = pc_generality(deduced);
    return pc_instantiate_function(p, pattern, deduced);
}

static struct fit fit_object(struct parser *p, const struct routine *routine, struct expr *object)
{
    if (!routine->owner)
        return (struct fit){RANK_EXACT, nullptr};
    bool loses_qualifiers = pc_qualifiers(object->type) & ~pc_qualifiers(routine->self);
    return (struct fit){loses_qualifiers ? RANK_NONE : RANK_EXACT,
                        pc_reference_to(p, routine->self, false)};
}

static bool fit_candidate(struct parser *p, struct candidate *candidate, const struct call *call)
{
    const struct routine *routine = candidate->routine;
    expr_list arguments = arguments_for(p, call, routine->owner);
    size_t count = routine->parameters.count;
    if ((arguments.count > count && !routine->is_variadic) ||
        (arguments.count < count && !routine->parameters.items[arguments.count].fallback) ||
        (call->is_implicit && has_keyword(routine->keywords, KEY_EXPLICIT)))
        return false;
    struct fit *fit = candidate->fits = PC_NEW_ARRAY(p->cx, struct fit, arguments.count + 1);
    if (call->object && (routine->owner || !call->object_is_operand)) {
        *fit = fit_object(p, routine, call->object);
        if (fit++->rank == RANK_NONE)
            return false;
    }
    for (size_t i = 0; i < arguments.count; i++, fit++) {
        fit->parameter = i < count ? routine->parameters.items[i].type : &pc_void;
        fit->rank = i < count ? pc_conversion_rank(p, arguments.items[i], fit->parameter,
                                                   !call->is_conversion)
                              : RANK_ELLIPSIS;
        if (fit->rank == RANK_NONE)
            return false;
    }
    return true;
}

static bool is_users(enum rank rank)
{
    return rank >= RANK_USER && rank < RANK_ELLIPSIS;
}

/* Negative if the first is better. */
static int compare_fits(struct fit a, struct fit b)
{
    if (!a.parameter || !b.parameter)
        return 0;
    /* Two conversions of the user's compare only if they may be the same function. */
    bool are_unrelated = is_users(a.rank) && is_users(b.rank) &&
                         (class_of(referred(a.parameter)) || class_of(referred(b.parameter)));
    if (a.rank != b.rank && !are_unrelated)
        return a.rank < b.rank ? -1 : 1;
    const struct type *x = a.parameter, *y = b.parameter;
    if (is_reference(x) && is_reference(y) && is_rvalue_reference(x) != is_rvalue_reference(y))
        return is_rvalue_reference(x) ? -1 : 1;
    if (!is_reference(x) || !is_reference(y) || !pc_alike(x->element, y->element)) {
        x = referred(x);
        y = referred(y);
    }
    if (x->kind != TYPE_POINTER || y->kind != TYPE_POINTER || !pc_alike(x->element, y->element))
        return 0;
    uint64_t first = pc_qualifiers(x->element), second = pc_qualifiers(y->element);
    return !(second & ~first) - !(first & ~second);
}

static bool is_better(struct parser *p, const struct candidate *a, const struct candidate *b,
                      size_t count)
{
    bool wins_one = false;
    for (size_t i = 0; i < count; i++) {
        int order = compare_fits(a->fits[i], b->fits[i]);
        if (order > 0)
            return false;
        wins_one |= order < 0;
    }
    if (wins_one)
        return true;
    if (a->is_from_prelude != b->is_from_prelude)
        return b->is_from_prelude;
    if (!a->routine->pattern != !b->routine->pattern)
        return b->routine->pattern;
    if (a->generality != b->generality)
        return a->generality < b->generality;
    /* A class's own member hides one that `using` brought from a base. */
    return a->routine->owner && b->routine->owner &&
           pc_base_distance(p, a->routine->owner->type, b->routine->owner->type) > 0;
}

bool pc_same_function(const struct routine *a, const struct routine *b)
{
    return a == b || (a->pattern && b->pattern && a->pattern->home == b->pattern->home &&
                      (!a->pattern->entry->body || !b->pattern->entry->body) &&
                      pc_same_arguments(a->arguments, b->arguments) && pc_same_signature(a, b));
}

/* An overload that could not be read may be the one meant. */
static void check_unread(struct parser *p, const struct call *call, bool is_exact)
{
    PC_EACH (symbol, call->callee.symbols) {
        if ((*symbol)->kind != SYMBOL_BROKEN_FUNCTION)
            continue;
        enum failure_kind kind = (*symbol)->failure->kind;
        if (!is_exact && (kind == FAILURE_SYNTAX ||
                          (kind == FAILURE_UNKNOWN_NAME && pc_missing_headers(p, true))))
            pc_raise(p, (*symbol)->failure);
    }
}

struct choice pc_choose_overload(struct parser *p, const struct call *call)
{
    PC_LIST(struct candidate) viable = {};
    size_t count = call->arguments.count + (call->object != nullptr);
    pc_descend(p);
    PC_EACH (symbol, call->callee.symbols) {
        struct candidate candidate = {.is_from_prelude = pc_from_prelude((*symbol)->position)};
        candidate.routine = routine_for(p, *symbol, call, &candidate.generality);
        if (candidate.routine && fit_candidate(p, &candidate, call))
            PC_PUSH(p->cx, viable, candidate);
    }
    p->depth--;
    if (!viable.count)
        return (struct choice){};
    const struct candidate *best = viable.items;
    PC_EACH (other, viable)
        if (is_better(p, other, best, count))
            best = other;
    struct choice choice = {.routine = best->routine, .is_exact = true};
    for (size_t i = 0; i < count; i++)
        choice.is_exact &= best->fits[i].rank == RANK_EXACT;
    PC_EACH (other, viable)
        if (!pc_same_function(best->routine, other->routine) && !is_better(p, best, other, count))
            return (struct choice){.is_ambiguous = true};
    check_unread(p, call, choice.is_exact);
    return choice;
}

struct routine *pc_overload_like(struct parser *p, struct name_use name,
                                 const struct routine *model)
{
    struct call call = {.callee = name};
    PC_EACH (parameter, model->parameters)
        PC_PUSH(p->cx, call.arguments, pc_example_of(p, parameter->type, name.at));
    struct routine *chosen = pc_choose_overload(p, &call).routine;
    return chosen && pc_same_signature(chosen, model) &&
                   (pc_holds_auto(chosen->result) || pc_identical(chosen->result, model->result))
               ? chosen
               : nullptr;
}

static struct expr *default_argument(struct parser *p, const struct parameter *parameter)
{
    if (!parameter->fallback)
        INVALID(p, p->next->at, "a default argument is missing");
    struct parser detour = pc_detour(p, parameter->fallback, parameter->fallback_scope);
    detour.block = p->block;
    return pc_parse_clause(&detour);
}

static struct expr *object_pointer(struct parser *p, const struct routine *routine,
                                   const struct call *call)
{
    if (!call->object)
        INVALID(p, call->callee.at, "'%s' needs an object", routine->function.name);
    return pc_coerce(p, pc_take_address(p, pc_as_base(p, call->object, routine->owner->type)),
                     routine->function.parameters.items[0]->type);
}

/* Even an overloaded assignment evaluates its value before its target. */
static struct expr *with_value_first(struct parser *p, struct expr *call)
{
    struct expr *target = call->operands.items[0], *value = call->operands.items[1];
    bool is_named = target->op == OP_ADDRESS && target->operands.items[0]->kind == EXPR_VARIABLE;
    if (is_named || (!pc_may_change_variables(target) && !pc_may_change_variables(value)))
        return call;
    struct expr *held = pc_new_temporary(p, value->type, value->at);
    call->operands.items[1] = pc_copy_expr(p->cx, held, nullptr);
    return pc_sequence(p, pc_assign(p->cx, held, value), call);
}

static void check_callable(struct parser *p, struct routine *routine, const struct call *call)
{
    struct place at = call->callee.at;
    if (routine->is_deleted)
        INVALID(p, at, "'%s' is deleted", routine->function.name);
    if (routine->is_defaulted && !routine->is_constructor)
        UNSUPPORTED(p, at, "calling a defaulted operator by name");
    if (has_keyword(routine->keywords, KEY_KERNEL) && is_cuda(p))
        UNSUPPORTED(p, at, "launching one kernel from another");
    if (call->arguments.count > routine->parameters.count && !p->is_unevaluated)
        UNSUPPORTED(p, at, "passing arguments to '...'");
    if (pc_holds_auto(routine->result))
        pc_define_function(p, routine, at);
    if (pc_holds_auto(routine->result))
        INVALID(p, at, "'%s' is used before its type is deduced", routine->function.name);
    if (class_of(routine->result))
        pc_require_complete(p, routine->result, at);
}

struct expr *pc_build_call(struct parser *p, struct routine *routine, const struct call *call)
{
    check_callable(p, routine, call);
    struct expr *expr = pc_expr(p->cx, EXPR_CALL, pc_result_type(p, routine), call->callee.at);
    expr->function = &routine->function;
    if (routine->owner)
        expr->operands =
            pc_list_of(p, routine->is_constructor ? nullptr : object_pointer(p, routine, call));
    expr_list arguments = arguments_for(p, call, routine->owner);
    pc_descend(p);
    for (size_t i = 0; i < routine->parameters.count; i++) {
        const struct parameter *parameter = &routine->parameters.items[i];
        struct expr *value =
            i < arguments.count ? arguments.items[i] : default_argument(p, parameter);
        value = pc_convert_implicitly(p, value, parameter->type);
        PC_PUSH(p->cx, expr->operands, value);
    }
    p->depth--;
    if (call->assigns && expr->operands.count == 2)
        expr = with_value_first(p, expr);
    if (call->object && !routine->owner && !call->object_is_operand &&
        call->object->kind != EXPR_VARIABLE)
        expr = pc_sequence(p, pc_cast(p->cx, &pc_void, call->object), expr);
    return pc_result_of(p, expr, routine->result);
}

void pc_no_overload(struct parser *p, const struct call *call, struct choice choice)
{
    struct text types = {};
    pc_append(p->cx, &types, "");
    PC_EACH (argument, call->arguments)
        pc_appendf(p->cx, &types, "%s%s", types.length ? ", " : "",
                   pc_show_type(p, (*argument)->type));
    const struct name_use *callee = &call->callee;
    if (choice.is_ambiguous)
        INVALID(p, callee->at, "the call %s(%s) is ambiguous", callee->text, types.chars);
    PC_EACH (symbol, callee->symbols)
        if ((*symbol)->kind == SYMBOL_BROKEN_FUNCTION)
            pc_raise(p, (*symbol)->failure);
    INVALID(p, callee->at, "no form of '%s' takes (%s)", callee->text, types.chars);
}

static bool may_be_builtin(struct parser *p, const struct call *call)
{
    const struct name_use *callee = &call->callee;
    const struct scope *global = p->source->global, *std = p->source->std;
    if (call->object || callee->has_arguments || !pc_is_builtin(p->cx, callee->text))
        return false;
    if (callee->qualifier)
        return callee->qualifier == global || callee->qualifier == std;
    return !callee->symbols.count || callee->symbols.items[0]->home->kind == SCOPE_NAMESPACE;
}

static struct expr *call_builtin(struct parser *p, const struct call *call)
{
    expr_list operands = {};
    PC_EACH (argument, call->arguments) {
        if ((*argument)->type == &pc_braces_type)
            return nullptr;
        struct expr *operand = pc_as_operand(p, *argument);
        PC_PUSH(p->cx, operands, operand);
    }
    struct expr *result = pc_call_builtin(p->cx, call->callee.text, operands, call->callee.at);
    if (result && !result->at.line)
        result->at = call->callee.at;
    return result;
}

/* The call of the builtin, if it beats the declared function that was chosen. */
static struct expr *builtin_instead(struct parser *p, const struct call *call, struct choice choice)
{
    const struct routine *routine = choice.routine;
    if (!routine || (!routine->body && !routine->pattern))
        return call_builtin(p, call);
    bool is_from_prelude = routine->function.at.file == pc_prelude_file;
    /* After `using namespace std`, a plain max is still CUDA's own, which is no template. */
    if (is_from_prelude && routine->pattern)
        return call->callee.qualifier == p->source->std ? nullptr : call_builtin(p, call);
    /* In C, or from inside a namespace, a function hides the builtin instead of overloading it. */
    const struct scope *home = routine->pattern ? routine->pattern->home : routine->scope->parent;
    if (!is_cuda(p) || (!is_from_prelude && home != p->source->global) ||
        (choice.is_exact && !routine->pattern))
        return nullptr;
    /* A template that fits exactly loses only to a builtin that does too. */
    struct expr *result = call_builtin(p, call);
    PC_EACH (argument, call->arguments)
        if (result && choice.is_exact && !pc_alike((*argument)->type, result->type))
            return nullptr;
    return result;
}

struct expr *pc_resolve_call(struct parser *p, struct call *call)
{
    bool has_builtin = may_be_builtin(p, call);
    if (is_cuda(p) && !call->object && !call->callee.qualifier)
        pc_find_by_arguments(p, call);
    if (!call->callee.symbols.count && !has_builtin)
        pc_unknown_name(p, &call->callee);
    struct choice choice = pc_choose_overload(p, call);
    struct expr *result = has_builtin ? builtin_instead(p, call, choice) : nullptr;
    if (result)
        return result;
    if (!choice.routine)
        pc_no_overload(p, call, choice);
    return pc_build_call(p, choice.routine, call);
}

static symbol_list operator_candidates(struct parser *p, const char *name, const struct type *first)
{
    symbol_list candidates = {};
    symbol_list members = {};
    if (class_of(first))
        members = pc_find_in(p, scope_of(first), name, LOOKUP_ANY);
    PC_EACH (symbol, members)
        if (!pc_is_friend(*symbol))
            PC_PUSH(p->cx, candidates, *symbol);
    /* Members of the class that the expression is in do not hide the others. */
    struct parser outside = *p;
    for (struct scope *scope = p->scope; scope; scope = scope->parent)
        if (scope->owner)
            outside.scope = scope->parent;
    symbol_list others = pc_find(&outside, name, LOOKUP_ANY);
    PC_EACH (symbol, others)
        PC_PUSH(p->cx, candidates, *symbol);
    return candidates;
}

struct expr *pc_call_operator(struct parser *p, const char *spelling, struct expr *first,
                              expr_list rest)
{
    const struct type *second = rest.count ? rest.items[0]->type : first->type;
    if (!is_cuda(p) || (!first->type->record && !second->record))
        return nullptr;
    struct call call = {.object = first, .object_is_operand = true, .arguments = rest};
    call.callee.text = pc_name(p->cx, pc_format(p->cx, "operator%s", spelling));
    call.callee.at = first->at;
    call.assigns = spelling[strlen(spelling) - 1] == '=' && !strstr("== != <= >=", spelling);
    call.callee.symbols = operator_candidates(p, call.callee.text, first->type);
    call.is_conversion = !class_of(first->type) && !class_of(second);
    pc_find_by_arguments(p, &call);
    struct choice choice = pc_choose_overload(p, &call);
    if (choice.is_ambiguous)
        pc_no_overload(p, &call, choice);
    return choice.routine ? pc_build_call(p, choice.routine, &call) : nullptr;
}
