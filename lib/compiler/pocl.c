/* Valid OpenCL C that PoCL 3 to 5 gets wrong is put another way. */
#include "passes.h"
#include "queries.h"

/*
 * PoCL takes code that LLVM has found unreachable or endless for a way out of the kernel, and then
 * sends threads down the wrong branches. LLVM finds neither once a value is hidden from it.
 */
static void hide(struct context *cx, struct expr **value)
{
    *value =
        pc_spelt(cx, pc_promoted((*value)->type), "$0 ^ ($T)(get_work_dim() / 4)", *value, nullptr);
}

/* With fewer, LLVM makes plain branches of a switch whose default is unreachable. */
enum { FEWEST_CASES_AT_RISK = 3 };

struct cases {
    size_t count;
    struct stmt *last, *otherwise;
};

static void find_cases(struct stmt *stmt, struct cases *cases)
{
    if (!stmt || stmt->kind == STMT_SWITCH)
        return;
    if (stmt->kind == STMT_CASE) {
        *(stmt->expr ? &cases->last : &cases->otherwise) = stmt;
        cases->count += stmt->expr != nullptr;
    }
    find_cases(stmt->body, cases);
    find_cases(stmt->otherwise, cases);
    PC_EACH (child, stmt->statements)
        find_cases(*child, cases);
}

static void jump_to_case(struct context *cx, struct stmt *block, struct stmt *target)
{
    *target = (struct stmt){.kind = STMT_LABEL, .at = target->at, .label = pc_label(cx, "pc_case")};
    pc_add_jump(cx, block, STMT_GOTO, target->label);
}

/*
 * A default is unreachable when the cases cover every value, or when taking it would be undefined.
 * So the last case is reached by way of the default.
 */
static void keep_default_alive(struct context *cx, struct stmt *stmt)
{
    struct cases cases = {};
    find_cases(stmt->body, &cases);
    if (cases.count < FEWEST_CASES_AT_RISK)
        return;
    struct stmt old = *stmt;
    *stmt = *pc_stmt(cx, STMT_BLOCK, old.at);
    hide(cx, &old.expr);
    struct variable *value = pc_private_variable(cx, "pc_switched", old.expr->type);
    pc_add_declaration(cx, stmt, value, old.expr);
    struct stmt *body = pc_add_nest(cx, stmt, STMT_SWITCH, pc_use(cx, value))->body;
    pc_add(cx, body, pc_stmt(cx, STMT_CASE, old.at));
    struct expr *last = pc_cast(cx, value->type, cases.last->expr);
    hide(cx, &last);
    struct expr *is_last = pc_binary(cx, OP_EQUAL, &pc_bool, pc_use(cx, value), last);
    jump_to_case(cx, pc_add_nest(cx, body, STMT_IF, is_last)->body, cases.last);
    if (cases.otherwise)
        jump_to_case(cx, body, cases.otherwise);
    else
        pc_add(cx, body, pc_stmt(cx, STMT_BREAK, old.at));
    pc_add(cx, body, old.body);
}

/* The integer literal on the right of a condition that is this comparison; or NULL. */
static const struct expr *compared_literal(struct context *cx, const struct stmt *stmt,
                                           enum operator_kind op)
{
    const struct expr *test = stmt->expr;
    if (!test || test->kind != EXPR_BINARY || test->op != op ||
        pc_operand(test, 1)->type->kind != TYPE_INTEGER)
        return nullptr;
    return pc_literal_value(cx, pc_operand(test, 1));
}

/* How many of `if (x == 0) ... else if (x == 1) ...` start here. LLVM makes a switch of them. */
static size_t chained_cases(struct context *cx, const struct stmt *stmt)
{
    size_t cases = 0;
    for (; cases < FEWEST_CASES_AT_RISK; cases++, stmt = stmt->otherwise) {
        while (stmt && stmt->kind == STMT_BLOCK && stmt->statements.count == 1)
            stmt = stmt->statements.items[0];
        if (!stmt || stmt->kind != STMT_IF || !compared_literal(cx, stmt, OP_EQUAL))
            break;
    }
    return cases;
}

/* LLVM gives `for (i = me; i < 1; i += stride)` an endless copy, for a stride of zero. */
static bool strides_to_one(struct context *cx, const struct stmt *loop)
{
    const struct expr *bound = compared_literal(cx, loop, OP_LESS);
    return bound && bound->integer == 1 && loop->step && loop->step->kind == EXPR_ASSIGN;
}

static void hide_dead_ends(struct context *cx, struct stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind == STMT_IF ? chained_cases(cx, stmt) == FEWEST_CASES_AT_RISK
                              : stmt->kind == STMT_LOOP && strides_to_one(cx, stmt))
        hide(cx, &stmt->expr->operands.items[1]);
    hide_dead_ends(cx, stmt->body);
    hide_dead_ends(cx, stmt->otherwise);
    PC_EACH (child, stmt->statements)
        hide_dead_ends(cx, *child);
    if (stmt->kind == STMT_SWITCH)
        keep_default_alive(cx, stmt);
}

/*
 * Clang folds the address of a kernel's shared variable into a helper that is given no other. PoCL
 * then moves the variable for the kernel alone, so such a helper has to become part of it.
 */
static void inline_if_given_shared_memory(struct function *function)
{
    PC_EACH (parameter, function->parameters) {
        const struct type *type = (*parameter)->type;
        function->must_inline |=
            type->kind == TYPE_POINTER ? type->space == SPACE_SHARED : pc_type_holds_pointer(type);
    }
}

void pc_suit_pocl(struct context *cx, struct unit *unit)
{
    function_list functions = pc_reached_functions(cx, unit->kernel, nullptr);
    PC_EACH (function, functions) {
        hide_dead_ends(cx, (*function)->body);
        inline_if_given_shared_memory(*function);
    }
}
