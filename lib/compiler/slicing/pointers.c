/*
 * Finds the objects that each variable may point into, whatever the order of statements. A saved
 * pointer is an offset into one of them, and a private one must be saved along with it. A pointer
 * parameter stands for the memory that it is given.
 */
#include "slicer.h"

struct variable pc_null_target = {.space = SPACE_GLOBAL},
                pc_unnamed_target = {.space = SPACE_GLOBAL};

struct tracker {
    struct slicer *slicer;
    struct context *cx;
    variable_list tables;   /* what helpers name, and so may return a pointer into */
    variable_list in_bytes; /* the targets of pointers that may be copied byte by byte */
    struct place at;
    bool grew, makes_pointers_from_integers, makes_integers_from_pointers;
};

static bool contains(const variable_list *set, const struct variable *variable)
{
    PC_EACH (member, *set)
        if (*member == variable)
            return true;
    return false;
}

static bool include(struct context *cx, variable_list *set, struct variable *variable)
{
    if (contains(set, variable))
        return false;
    PC_PUSH(cx, *set, variable);
    return true;
}

static bool include_all(struct context *cx, variable_list *set, const variable_list *more)
{
    bool grew = false;
    for (size_t i = 0; i < more->count; i++)
        grew |= include(cx, set, more->items[i]);
    return grew;
}

const variable_list *pc_targets(const struct slicer *slicer, const struct variable *variable)
{
    static const variable_list none;
    const variable_list *targets = pc_map_get(&slicer->targets, variable);
    return targets ? targets : &none;
}

bool pc_is_parameter(const struct slicer *slicer, const struct variable *variable)
{
    return contains(&slicer->unit->kernel->parameters, variable);
}

enum space pc_target_space(const struct slicer *slicer, const struct variable *object)
{
    if (object->space != SPACE_PRIVATE || !pc_is_parameter(slicer, object))
        return object->space;
    return object->type->space ? object->type->space : SPACE_GLOBAL;
}

/* An address survives in a pointer, and in an integer as wide as one. */
static bool may_hold_address(const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return may_hold_address(type->element);
    if (type->kind == TYPE_RECORD)
        PC_EACH (field, type->record->fields)
            if (may_hold_address((*field)->type))
                return true;
    return type->kind == TYPE_POINTER || (type->kind == TYPE_INTEGER && type->bytes == 8);
}

static void add_values(struct tracker *tracker, variable_list *set, const struct expr *expr);

static void add_objects(struct tracker *tracker, variable_list *set, const struct expr *lvalue)
{
    if (lvalue->kind == EXPR_VARIABLE)
        include(tracker->cx, set, lvalue->variable);
    else if (lvalue->kind == EXPR_MEMBER || lvalue->kind == EXPR_SWIZZLE ||
             (lvalue->kind == EXPR_INDEX && lvalue->operands.items[0]->type->kind == TYPE_VECTOR))
        add_objects(tracker, set, lvalue->operands.items[0]);
    else if (lvalue->kind == EXPR_INDEX || lvalue->op == OP_DEREFERENCE)
        add_values(tracker, set, lvalue->operands.items[0]);
    else
        include(tracker->cx, set, &pc_unnamed_target);
}

static void add_contents(struct tracker *tracker, variable_list *set, struct variable *object,
                         bool is_pointer)
{
    include_all(tracker->cx, set, pc_targets(tracker->slicer, object));
    if (is_pointer && object != &pc_null_target &&
        pc_target_space(tracker->slicer, object) != SPACE_PRIVATE)
        include(tracker->cx, set, &pc_unnamed_target);
}

/* The type that a pointer had before any casts, which is what memcpy moves. */
static const struct type *original_target(const struct expr *pointer)
{
    while (pointer->kind == EXPR_CAST && pointer->operands.items[0]->type->kind == TYPE_POINTER)
        pointer = pointer->operands.items[0];
    return pointer->type->kind == TYPE_POINTER ? pointer->type->element : pointer->type;
}

static bool leads_to_pointers(const struct expr *argument)
{
    return pc_type_holds_pointer(original_target(argument));
}

/* All that a callee could get hold of. */
static void add_reach(struct tracker *tracker, variable_list *set, const struct expr *call)
{
    variable_list reach = {};
    bool is_deep = false;
    PC_EACH (argument, call->operands) {
        add_values(tracker, &reach, *argument);
        is_deep |= leads_to_pointers(*argument);
    }
    for (size_t i = 0; is_deep && i < reach.count; i++)
        add_contents(tracker, &reach, reach.items[i], false);
    include_all(tracker->cx, set, &reach);
    if (call->kind == EXPR_CALL)
        include_all(tracker->cx, set, &tracker->tables);
    include(tracker->cx, set, &pc_null_target);
}

static void add_loaded(struct tracker *tracker, variable_list *set, const struct expr *lvalue)
{
    variable_list objects = {};
    add_objects(tracker, &objects, lvalue);
    PC_EACH (object, objects)
        add_contents(tracker, set, *object, pc_type_holds_pointer(lvalue->type));
}

static void add_cast(struct tracker *tracker, variable_list *set, const struct expr *cast)
{
    const struct expr *from = cast->operands.items[0];
    if (pc_is_decay(cast)) {
        add_objects(tracker, set, from);
        return;
    }
    add_values(tracker, set, from);
    if (cast->type->kind != TYPE_POINTER || from->type->kind == TYPE_POINTER)
        return;
    bool is_null = from->kind == EXPR_INTEGER && !from->integer;
    tracker->makes_pointers_from_integers |= !is_null;
    include(tracker->cx, set, is_null ? &pc_null_target : &pc_unnamed_target);
}

static void add_values(struct tracker *tracker, variable_list *set, const struct expr *expr)
{
    struct expr *const *operands = expr->operands.items;
    if (!(tracker->makes_integers_from_pointers ? may_hold_address
                                                : pc_type_holds_pointer)(expr->type))
        return;
    if (expr->kind == EXPR_VARIABLE && pc_is_parameter(tracker->slicer, expr->variable)) {
        if (pc_type_holds_pointer(expr->type))
            include(tracker->cx, set,
                    expr->type->kind == TYPE_POINTER ? expr->variable : &pc_unnamed_target);
    } else if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_INDEX ||
               expr->op == OP_DEREFERENCE) {
        add_loaded(tracker, set, expr);
    } else if (expr->kind == EXPR_CAST) {
        add_cast(tracker, set, expr);
    } else if (expr->op == OP_ADDRESS) {
        add_objects(tracker, set, operands[0]);
    } else if (expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN) {
        if (pc_type_holds_pointer(expr->type))
            add_reach(tracker, set, expr);
    } else if (expr->kind == EXPR_INTEGER) {
        if (expr->type->kind == TYPE_POINTER)
            include(tracker->cx, set, expr->integer ? &pc_unnamed_target : &pc_null_target);
    } else {
        if (expr->kind == EXPR_INITIALIZER && pc_type_holds_pointer(expr->type))
            include(tracker->cx, set, &pc_null_target);
        /* An index adds nothing to a pointer, and a difference of pointers is no address. */
        bool skips_first = expr->kind == EXPR_CONDITIONAL || expr->op == OP_COMMA;
        for (size_t i = skips_first; i < expr->operands.count; i++)
            if (!expr->op ||
                (operands[i]->type->kind == TYPE_POINTER) == (expr->type->kind == TYPE_POINTER))
                add_values(tracker, set, operands[i]);
    }
}

void pc_allow_raw_address(struct slicer *slicer, struct place at, const char *where)
{
    if (!slicer->pauses)
        return;
    if (!slicer->cx->request->target.nvidia_arch)
        pc_refuse(slicer->cx, at, "an address kept in %s", where);
    slicer->program->saves_addresses = true;
}

/* Meeting centrally, a block stops as one, and so each thread can keep a copy of such a pointer. */
static bool is_kept_by_threads(const struct slicer *slicer, const struct variable *object)
{
    return slicer->meeting == MEETING_CENTRAL && object->space == SPACE_SHARED &&
           object->type->kind == TYPE_POINTER;
}

static void check_escape(struct tracker *tracker, struct variable *object,
                         const variable_list *values)
{
    struct slicer *slicer = tracker->slicer;
    PC_EACH (value, *values) {
        enum space space = pc_target_space(slicer, *value);
        if (space == SPACE_PRIVATE)
            pc_refuse(tracker->cx, tracker->at, "the address of '%s' stored outside its thread",
                      (*value)->name);
        if (is_kept_by_threads(slicer, object))
            include(tracker->cx, &slicer->shared_pointers, object);
        else if (*value != &pc_null_target &&
                 (space == SPACE_SHARED || pc_target_space(slicer, object) == SPACE_SHARED))
            pc_allow_raw_address(slicer, tracker->at, "memory that a block shares");
    }
}

static void store(struct tracker *tracker, const variable_list *objects,
                  const variable_list *values)
{
    if (!values->count)
        return;
    PC_EACH (object, *objects) {
        struct map *targets = &tracker->slicer->targets;
        if (*object == &pc_null_target)
            continue;
        if (pc_target_space(tracker->slicer, *object) != SPACE_PRIVATE)
            check_escape(tracker, *object, values);
        if (!pc_map_get(targets, *object))
            pc_map_put(tracker->cx, targets, *object, PC_NEW(tracker->cx, variable_list));
        tracker->grew |= include_all(tracker->cx, pc_map_get(targets, *object), values);
    }
}

static void track_call(struct tracker *tracker, const struct expr *call)
{
    variable_list objects = {}, values = {};
    PC_EACH (argument, call->operands) {
        /* A builtin can only copy such bytes, which track_pun follows more closely. */
        const struct type *target = (*argument)->type->element;
        const bool is_untyped = call->kind == EXPR_BUILTIN && target && target->kind == TYPE_VOID;
        if (!is_untyped && leads_to_pointers(*argument) && !original_target(*argument)->is_const)
            add_values(tracker, &objects, *argument);
    }
    if (!objects.count)
        return;
    add_reach(tracker, &values, call);
    /* Only objects with room for a pointer can have been given one. */
    variable_list holders = {};
    PC_EACH (object, objects)
        if ((*object)->type && pc_target_space(tracker->slicer, *object) == SPACE_PRIVATE &&
            pc_type_holds_pointer((*object)->type))
            PC_PUSH(tracker->cx, holders, *object);
    store(tracker, &holders, &values);
}

/* A cast that hides the pointers that memory holds, as for memcpy, or puts some in an arena. */
static void track_pun(struct tracker *tracker, const struct expr *cast)
{
    const struct expr *from = cast->operands.items[0];
    const bool reveals = pc_type_holds_pointer(cast->type->element);
    if (from->type->kind != TYPE_POINTER || reveals == pc_type_holds_pointer(from->type->element))
        return;
    variable_list objects = {};
    add_values(tracker, &objects, from);
    PC_EACH (object, objects) {
        if (*object == &pc_null_target)
            continue;
        if (!reveals) {
            const size_t known = tracker->in_bytes.count;
            add_contents(tracker, &tracker->in_bytes, *object, true);
            include(tracker->cx, &tracker->in_bytes, &pc_null_target);
            tracker->grew |= tracker->in_bytes.count > known;
        }
        const bool is_private = pc_target_space(tracker->slicer, *object) == SPACE_PRIVATE;
        if (!is_private && (*object)->space != SPACE_SHARED)
            continue;
        if (pc_type_holds_pointer((*object)->type))
            store(tracker, &(variable_list){object, 1, 1}, &tracker->in_bytes);
        else if (reveals && is_private)
            pc_allow_raw_address(tracker->slicer, tracker->at,
                                 pc_format(tracker->cx, "the bytes of '%s'", (*object)->name));
    }
}

static void track_expression(struct expr *expr, void *state)
{
    struct tracker *tracker = state;
    variable_list objects = {}, values = {};
    if (expr->kind == EXPR_ASSIGN && !(expr->op && expr->type->kind == TYPE_POINTER)) {
        add_values(tracker, &values, expr->operands.items[1]);
        if (values.count)
            add_objects(tracker, &objects, expr->operands.items[0]);
        store(tracker, &objects, &values);
    } else if (expr->kind == EXPR_CALL ||
               (expr->kind == EXPR_BUILTIN && (expr->builtin->effects & EFFECT_WRITES))) {
        track_call(tracker, expr);
    } else if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER) {
        add_cast(tracker, &values, expr);
        track_pun(tracker, expr);
    }
}

static void track_statement(struct stmt *stmt, void *state)
{
    struct tracker *tracker = state;
    if (stmt->at.line)
        tracker->at = stmt->at;
    if (stmt->kind == STMT_DECLARATION && stmt->expr) {
        variable_list values = {};
        add_values(tracker, &values, stmt->expr);
        store(tracker, &(variable_list){&stmt->variable, 1, 1}, &values);
    }
}

static void note_table(struct expr *expr, void *state)
{
    struct tracker *tracker = state;
    if (expr->kind == EXPR_VARIABLE && expr->variable->space != SPACE_PRIVATE)
        include(tracker->cx, &tracker->tables, expr->variable);
    if (expr->kind == EXPR_STRING ||
        (expr->kind != EXPR_VARIABLE && expr->type->kind == TYPE_POINTER &&
         (expr->kind == EXPR_INDEX || expr->op == OP_DEREFERENCE)))
        include(tracker->cx, &tracker->tables, &pc_unnamed_target);
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER &&
        expr->operands.items[0]->type->kind == TYPE_INTEGER &&
        expr->operands.items[0]->kind != EXPR_INTEGER)
        tracker->makes_pointers_from_integers = true;
}

/* Without one of these, a size_t that lies beside a pointer is only a number. */
static void note_exposure(struct expr *expr, void *state)
{
    struct tracker *tracker = state;
    if (expr->kind != EXPR_CAST && expr->kind != EXPR_MEMBER)
        return;
    const struct type *from = expr->operands.items[0]->type, *to = expr->type;
    if (expr->kind == EXPR_MEMBER)
        tracker->makes_integers_from_pointers |=
            from->record->is_union && pc_type_holds_pointer(from);
    else if (from->kind == TYPE_POINTER)
        tracker->makes_integers_from_pointers |=
            to->kind == TYPE_INTEGER ||
            (to->kind == TYPE_POINTER && pc_type_holds_pointer(from->element) &&
             to->element->kind == TYPE_INTEGER && may_hold_address(to->element));
}

static void check_live_integers(struct tracker *tracker)
{
    PC_EACH (point, tracker->slicer->points)
        PC_EACH (variable, (*point)->live) {
            const variable_list *targets = pc_targets(tracker->slicer, *variable);
            if (!targets->count || pc_type_holds_pointer((*variable)->type) ||
                pc_is_parameter(tracker->slicer, *variable))
                continue;
            pc_allow_raw_address(tracker->slicer, (*variable)->at,
                                 pc_format(tracker->cx, "the integer '%s'", (*variable)->name));
        }
}

void pc_follow_pointers(struct slicer *slicer)
{
    struct tracker tracker = {.slicer = slicer, .cx = slicer->cx};
    struct function *kernel = slicer->unit->kernel;
    function_list functions = pc_reached_functions(slicer->cx, kernel, nullptr);
    PC_EACH (function, functions) {
        pc_visit((*function)->body, &(struct visitor){.expr = note_exposure, .state = &tracker});
        if (*function != kernel)
            pc_visit((*function)->body, &(struct visitor){.expr = note_table, .state = &tracker});
    }
    do {
        tracker.grew = false;
        pc_visit(kernel->body, &(struct visitor){track_statement, track_expression, &tracker});
    } while (tracker.grew);
    if (tracker.makes_pointers_from_integers)
        check_live_integers(&tracker);
}
