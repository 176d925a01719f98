/*
 * Decides what a paused thread keeps. A variable that is a fixed function of the arguments and the
 * thread's position is computed again instead, which also lets the driver see through it.
 */
#include "../queries.h"
#include "slicer.h"

enum stability { STABILITY_UNKNOWN, STABILITY_VARIES, STABILITY_FIXED };

struct standing {
    enum stability stability;
    bool is_hoisted;
    const struct point *seen_at;
};

struct hoister {
    struct slicer *slicer;
    struct context *cx;
    struct map standings;
};

void pc_copy_changed_parameters(struct slicer *slicer)
{
    struct context *cx = slicer->cx;
    struct function *kernel = slicer->unit->kernel;
    const struct usages usages = pc_find_usages(cx, kernel->body);
    struct stmt *body = pc_stmt(cx, STMT_BLOCK, kernel->at);
    PC_EACH (parameter, kernel->parameters) {
        struct variable *local = *parameter;
        if (!pc_usage(&usages, local)->writes && !pc_usage(&usages, local)->is_address_taken)
            continue;
        *parameter = PC_NEW(cx, struct variable);
        **parameter = *local;
        PC_EACH (object, slicer->shared)
            if (*object == local)
                *object = *parameter;
        if (local->type->is_restrict)
            local->type = pc_unqualified(cx, local->type);
        pc_add_declaration(cx, body, local, pc_use(cx, *parameter));
    }
    PC_EACH (stmt, kernel->body->statements)
        pc_add(cx, body, *stmt);
    kernel->body = body;
}

static struct standing *standing_of(struct hoister *hoister, const struct variable *variable)
{
    if (!pc_map_get(&hoister->standings, variable))
        pc_map_put(hoister->cx, &hoister->standings, variable,
                   PC_NEW(hoister->cx, struct standing));
    return pc_map_get(&hoister->standings, variable);
}

/* Parameters, and what the prologue already declares. */
static bool is_declared_outside(const struct hoister *hoister, const struct variable *variable)
{
    return !pc_usage(&hoister->slicer->usages, variable)->is_declared;
}

struct dependence {
    struct hoister *hoister;
    bool varies;
};

static bool is_fixed(struct hoister *hoister, const struct variable *variable);

static void note_dependence(struct variable *variable, enum access access, struct expr *,
                            void *state)
{
    struct dependence *dependence = state;
    if (access != ACCESS_ADDRESS)
        dependence->varies |= !variable || !is_fixed(dependence->hoister, variable);
}

/* Memory may move during a pause, and so change an address's bits or the order of two. */
static bool reads_address(const struct expr *expr)
{
    const bool makes_number = expr->kind == EXPR_CAST
                                  ? expr->type->kind == TYPE_INTEGER
                                  : expr->kind == EXPR_BINARY && expr->type->kind != TYPE_POINTER &&
                                        expr->op != OP_EQUAL && expr->op != OP_NOT_EQUAL;
    PC_EACH (operand, expr->operands)
        if ((makes_number && (*operand)->type->kind == TYPE_POINTER) || reads_address(*operand))
            return true;
    return false;
}

static bool has_fixed_value(struct hoister *hoister, struct expr *value)
{
    struct dependence dependence = {hoister,
                                    !value || !pc_is_harmless(value) || reads_address(value)};
    if (!dependence.varies)
        pc_scan(value, &(struct access_visitor){note_dependence, &dependence});
    return !dependence.varies;
}

static bool is_fixed(struct hoister *hoister, const struct variable *variable)
{
    if (variable->space != SPACE_PRIVATE || is_declared_outside(hoister, variable))
        return variable->space == SPACE_PRIVATE;
    struct standing *standing = standing_of(hoister, variable);
    if (!standing->stability) {
        standing->stability = STABILITY_VARIES; /* should its value lead back to it */
        if (has_fixed_value(hoister, pc_only_value(&hoister->slicer->usages, variable)))
            standing->stability = STABILITY_FIXED;
    }
    return standing->stability == STABILITY_FIXED;
}

static void hoist(struct hoister *hoister, struct variable *variable);

static void hoist_mentioned(struct variable *variable, enum access, struct expr *, void *state)
{
    hoist(state, variable);
}

static void hoist(struct hoister *hoister, struct variable *variable)
{
    struct context *cx = hoister->cx;
    if (is_declared_outside(hoister, variable) || standing_of(hoister, variable)->is_hoisted)
        return;
    standing_of(hoister, variable)->is_hoisted = true;
    struct expr *value = nullptr;
    if (is_fixed(hoister, variable)) {
        const struct usage *usage = pc_usage(&hoister->slicer->usages, variable);
        value = usage->value;
        pc_scan(value, &(struct access_visitor){hoist_mentioned, hoister});
        if (usage->assignment)
            *usage->assignment = *pc_use(cx, variable);
    } else if (!variable->type->is_volatile) {
        variable->type = pc_unqualified(cx, variable->type);
    }
    pc_add_declaration(cx, hoister->slicer->prologue, variable, value);
}

static void copy_elements(struct context *cx, struct stmt *block, struct expr *to,
                          struct expr *from)
{
    if (to->type->kind != TYPE_ARRAY) {
        pc_add_expr(cx, block, pc_assign(cx, to, from));
        return;
    }
    struct variable *index;
    struct stmt *loop = pc_add_element_loop(cx, block, to->type, &index);
    copy_elements(cx, loop, pc_element(cx, to, pc_use(cx, index)),
                  pc_element(cx, from, pc_use(cx, index)));
}

/* What is left of a hoisted variable's declaration: the giving of its first value. */
static void remove_declaration(struct stmt *stmt, void *state)
{
    struct hoister *hoister = state;
    struct context *cx = hoister->cx;
    if (stmt->kind == STMT_EXPRESSION && stmt->expr->kind == EXPR_VARIABLE)
        pc_displace(cx, stmt);
    if (stmt->kind != STMT_DECLARATION || !standing_of(hoister, stmt->variable)->is_hoisted)
        return;
    struct variable *variable = stmt->variable;
    struct expr *value = stmt->expr;
    if (!value || is_fixed(hoister, variable)) {
        pc_displace(cx, stmt);
    } else if (value->kind == EXPR_INITIALIZER || variable->type->kind == TYPE_ARRAY) {
        pc_displace(cx, stmt);
        struct variable *initial = pc_declare(cx, stmt, "pc_initial", variable->type, value);
        copy_elements(cx, stmt, pc_use(cx, variable), pc_use(cx, initial));
    } else {
        *stmt = (struct stmt){.kind = STMT_EXPRESSION,
                              .at = stmt->at,
                              .expr = pc_assign(cx, pc_use(cx, variable), value)};
    }
}

static void keep(struct hoister *hoister, struct point *point, struct variable *variable)
{
    if (is_declared_outside(hoister, variable) || standing_of(hoister, variable)->seen_at == point)
        return;
    standing_of(hoister, variable)->seen_at = point;
    hoist(hoister, variable);
    if (!is_fixed(hoister, variable))
        PC_PUSH(hoister->cx, point->live, variable);
    PC_EACH (target, *pc_targets(hoister->slicer, variable))
        keep(hoister, point, *target);
}

/* LLVM sees a resumed thread fail the test and circle the loop for ever, which misleads PoCL. */
static bool can_test_again(struct hoister *hoister, const struct stmt *branch)
{
    return branch->kind == STMT_IF && !branch->is_jumped_into &&
           !hoister->cx->request->target.is_pocl && has_fixed_value(hoister, branch->expr);
}

void pc_hoist_live_variables(struct slicer *slicer)
{
    struct hoister hoister = {.slicer = slicer, .cx = slicer->cx};
    slicer->usages = pc_find_usages(slicer->cx, slicer->unit->kernel->body);
    PC_EACH (point, slicer->points) {
        const variable_list live = (*point)->live;
        (*point)->live = (variable_list){};
        if ((*point)->last_id)
            PC_EACH (variable, live)
                keep(&hoister, *point, *variable);
        (*point)->is_fixed = can_test_again(&hoister, (*point)->stmt);
    }
    pc_visit(slicer->unit->kernel->body,
             &(struct visitor){.stmt = remove_declaration, .state = &hoister});
}
