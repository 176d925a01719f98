/*
 * OpenCL C has no function pointers, and a loop can pause only in a function known to be called. So
 * a pointer is a function's number, and a call through one goes to a dispatcher that chooses among
 * the functions of that type whose address is taken.
 */
#include "parser.h"

const struct type pc_overloads_type = {.kind = TYPE_OPAQUE, .name = "an overloaded function"};

static const char *describe(struct parser *p, const struct routine *model)
{
    struct text text = {};
    pc_appendf(p->cx, &text, "%.100s (*)(", pc_show_type(p, model->result));
    PC_EACH (parameter, model->parameters)
        pc_appendf(p->cx, &text, "%s%.100s", parameter == model->parameters.items ? "" : ", ",
                   pc_show_type(p, parameter->type));
    pc_append(p->cx, &text, ")");
    return text.chars;
}

static struct routine *new_dispatcher(struct parser *p, const struct signature *signature)
{
    const struct routine *model = signature->model;
    struct routine *dispatcher =
        pc_new_routine(p, pc_name(p->cx, "call_pointer"), model->function.at);
    pc_add_parameter(p, dispatcher, "pointer", &signature->pointer);
    PC_EACH (parameter, model->parameters)
        pc_add_parameter(p, dispatcher, "argument", parameter->type);
    dispatcher->result = model->result;
    dispatcher->function.result = pc_result_type(p, model);
    dispatcher->definition = STARTED; /* for good, as any function may yet add a target */
    return dispatcher;
}

static bool has_signature(const struct routine *routine, const struct signature *signature)
{
    return pc_same_parameters(routine, signature->model) &&
           pc_identical(routine->result, signature->model->result);
}

static struct signature *signature_like(struct parser *p, struct routine *model)
{
    PC_EACH (known, p->source->signatures) {
        pc_count_work(p);
        if (has_signature(model, *known))
            return *known;
    }
    struct class_info *info = pc_new_class(p, describe(p, model), p->source->global);
    struct signature *signature = info->signature = PC_NEW(p->cx, struct signature);
    *signature = (struct signature){
        .function = {.kind = TYPE_OPAQUE, .record = &info->record, .name = "a function"},
        .pointer = {.kind = TYPE_INTEGER, .bytes = 8, .record = &info->record},
        .model = model};
    signature->dispatcher = new_dispatcher(p, signature);
    info->type = &signature->pointer;
    info->opening = FINISHED;
    info->is_scoped_enum = true; /* so that it is no number to C++ */
    PC_PUSH(p->cx, p->source->signatures, signature);
    return signature;
}

const struct type *pc_parse_function_type(struct parser *p, const struct type *result)
{
    if (!sees(p, "("))
        return result;
    if (!is_cuda(p))
        UNSUPPORTED(p, p->next->at, "function pointers, which OpenCL C does not have");
    struct routine *model = pc_new_routine(p, "", p->next->at);
    pc_descend(p);
    pc_parse_parameters(p, model);
    model->result = result;
    pc_parse_function_suffix(p, model);
    p->depth--;
    if (model->result->kind == TYPE_OPAQUE || model->result->kind == TYPE_ARRAY)
        INVALID(p, model->function.at, "a function cannot return '%s'",
                pc_show_type(p, model->result));
    return &signature_like(p, model)->function;
}

static struct routine *with_known_result(struct parser *p, struct routine *routine, struct place at)
{
    if (routine && pc_holds_auto(routine->result))
        pc_define_function(p, routine, at);
    return routine && !pc_holds_auto(routine->result) ? routine : nullptr;
}

static struct expr *pointer_to(struct parser *p, struct routine *routine, struct place at)
{
    if (has_keyword(routine->keywords, KEY_KERNEL) ||
        (routine->owner && !routine->owner->is_closure))
        UNSUPPORTED(p, at, "a pointer to a kernel or a method");
    struct signature *signature = signature_like(p, routine);
    if (!routine->number) {
        routine->number = ++p->source->functions_numbered;
        PC_PUSH(p->cx, signature->targets, routine);
    }
    return pc_integer_at(p, &signature->pointer, routine->number, at);
}

/* NULL if the name may mean several functions. */
static struct routine *only_function(struct parser *p, const struct name_use *use)
{
    struct routine *only = nullptr;
    PC_EACH (symbol, use->symbols) {
        struct routine *routine = (*symbol)->kind == SYMBOL_FUNCTION ? (*symbol)->routine : nullptr;
        if ((*symbol)->kind == SYMBOL_FUNCTION_TEMPLATE && use->has_arguments)
            routine = pc_instantiate_function(p, (*symbol)->pattern, use->arguments);
        if (!routine || (only && !pc_same_function(only, routine)))
            return nullptr;
        only = routine;
    }
    return with_known_result(p, only, use->at);
}

struct expr *pc_function_value(struct parser *p, const struct name_use *use)
{
    if (!is_cuda(p) || !use->symbols.count)
        UNSUPPORTED(p, use->at, "a pointer to the function '%s'", use->text);
    struct routine *only = only_function(p, use);
    if (only)
        return pointer_to(p, only, use->at);
    struct expr *expr = pc_expr(p->cx, EXPR_INTEGER, &pc_overloads_type, use->at);
    struct name_use *kept = PC_NEW(p->cx, struct name_use);
    *kept = *use;
    pc_map_put(p->cx, &p->source->overloads, expr, kept);
    return expr;
}

/* The overload, or the body of a lambda with no captures, that has this signature; or NULL. */
static struct routine *function_for(struct parser *p, const struct expr *expr,
                                    const struct signature *signature)
{
    const struct name_use *use = pc_map_get(&p->source->overloads, expr);
    const struct class_info *closure = class_of(expr->type);
    struct routine *routine = use ? pc_overload_like(p, *use, signature->model) : nullptr;
    if (closure && closure->is_closure && closure->is_empty)
        routine = pc_declared(closure->scope, pc_name(p->cx, "operator()")).items[0]->routine;
    routine = routine && !routine->generic ? with_known_result(p, routine, expr->at) : nullptr;
    return routine && has_signature(routine, signature) ? routine : nullptr;
}

enum rank pc_function_pointer_rank(struct parser *p, const struct expr *expr,
                                   const struct type *type)
{
    if (pc_is_null(p, expr))
        return RANK_CONVERSION;
    if (!function_for(p, expr, signature_of(type)))
        return RANK_NONE;
    return class_of(expr->type) ? RANK_USER : RANK_EXACT;
}

struct expr *pc_to_function_pointer(struct parser *p, struct expr *expr, const struct type *type)
{
    struct routine *routine = function_for(p, expr, signature_of(type));
    return routine ? pointer_to(p, routine, expr->at) : pc_coerce(p, expr, type);
}

struct expr *pc_call_through(struct parser *p, struct expr *pointer, expr_list arguments)
{
    const struct signature *signature = signature_of(pointer->type);
    struct call call = {.callee = {.text = pointer->type->record->name, .at = pointer->at},
                        .arguments = arguments};
    if (arguments.count != signature->model->parameters.count)
        pc_no_overload(p, &call, (struct choice){});
    if (pointer->kind == EXPR_INTEGER)
        PC_EACH (target, signature->targets)
            if ((*target)->number == pointer->integer && !(*target)->owner)
                return pc_build_call(p, *target, &call);
    call.arguments = pc_list_of(p, pointer);
    PC_EACH (argument, arguments)
        PC_PUSH(p->cx, call.arguments, *argument);
    return pc_build_call(p, signature->dispatcher, &call);
}

bool pc_holds_function_pointer(struct parser *p, const struct type *type)
{
    PC_LIST(const struct type *) parts = {};
    struct map seen = {};
    for (PC_PUSH(p->cx, parts, type); parts.count;) {
        for (type = parts.items[--parts.count]; type->element;)
            type = type->element;
        if (signature_of(type))
            return true;
        if (!class_of(type) || pc_map_get(&seen, type->record))
            continue;
        pc_map_add(p->cx, &seen, type->record);
        PC_EACH (field, type->record->fields)
            PC_PUSH(p->cx, parts, (*field)->type);
    }
    return false;
}

/* The last target needs no test: to call anything else is undefined. */
static void write_dispatcher(struct parser *p, const struct signature *signature)
{
    struct function *function = &signature->dispatcher->function;
    struct parser inside = pc_detour(p, p->next, p->scope);
    function->body = inside.block;
    PC_EACH (target, signature->targets) {
        pc_count_work(p);
        inside.block = function->body;
        if (target + 1 < signature->targets.items + signature->targets.count) {
            struct expr *is_it =
                pc_binary(p->cx, OP_EQUAL, &pc_bool,
                          pc_use_at(p, function->parameters.items[0], function->at),
                          pointer_to(p, *target, function->at));
            inside.block = pc_add_nest(p->cx, function->body, STMT_IF, is_it)->body;
        }
        struct expr *closure =
            (*target)->owner ? pc_take_address(&inside, pc_zeroed(p, (*target)->self, function->at))
                             : nullptr;
        if (closure)
            closure = pc_coerce(p, closure, (*target)->function.parameters.items[0]->type);
        pc_add_return(&inside, function->at,
                      pc_forwarding_call(p, signature->dispatcher, *target, closure));
    }
}

bool pc_update_dispatchers(struct parser *p, const struct routine *kernel)
{
    bool has_changed = false;
    for (size_t i = 0; i < p->source->signatures.count; i++) {
        struct signature *signature = p->source->signatures.items[i];
        if (!signature->dispatcher->last_visit)
            continue;
        PC_EACH (parameter, kernel->function.parameters)
            if (pc_holds_function_pointer(p, (*parameter)->type))
                UNSUPPORTED(p, (*parameter)->at, "function pointers that come from the host ('%s')",
                            (*parameter)->name);
        if (!signature->targets.count)
            UNSUPPORTED(p, signature->dispatcher->function.at,
                        "function pointers that nothing in the kernel sets");
        if (signature->dispatched == signature->targets.count)
            continue;
        write_dispatcher(p, signature);
        signature->dispatched = signature->targets.count;
        has_changed = true;
    }
    return has_changed;
}
