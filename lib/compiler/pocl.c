/* Valid OpenCL C that PoCL 3 to 5 gets wrong is put another way. */
#include "passes.h"
#include "queries.h"

/* With fewer, LLVM makes branches of a switch that covers every value. */
enum { FEWEST_CASES_AT_RISK = 4 };

static void count_case(struct stmt *stmt, void *count)
{
    *(size_t *)count += stmt->kind == STMT_CASE && stmt->expr;
}

/*
 * LLVM marks the default unreachable when it sees that the cases cover every value. PoCL takes that
 * for a way out of the kernel, and sends threads to the wrong case.
 */
static void hide_range(struct stmt *stmt, void *cx)
{
    size_t cases = 0;
    if (stmt->kind == STMT_SWITCH)
        pc_visit(stmt->body, &(struct visitor){.stmt = count_case, .state = &cases});
    if (cases >= FEWEST_CASES_AT_RISK)
        stmt->expr = pc_spelt(cx, pc_promoted(stmt->expr->type), "$0 ^ ($T)(get_work_dim() / 4)",
                              stmt->expr, NULL);
}

/*
 * Clang folds the address of a kernel's shared variable into a helper that is given no other. PoCL
 * then moves the variable for the kernel alone, so such a helper has to become part of it.
 */
static void inline_if_given_shared_memory(struct function *function)
{
    PC_EACH (parameter, function->parameters) {
        const struct type *type = (*parameter)->type;
        function->must_inline |= type->kind == TYPE_POINTER && type->space == SPACE_SHARED;
    }
}

void pc_suit_pocl(struct context *cx, struct unit *unit)
{
    function_list functions = pc_reached_functions(cx, unit->kernel, NULL);
    PC_EACH (function, functions) {
        pc_visit((*function)->body, &(struct visitor){.stmt = hide_range, .state = cx});
        inline_if_given_shared_memory(*function);
    }
}
