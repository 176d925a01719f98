/* Tells whether all threads of a block surely come to certain statements together. */
#include "slicer.h"

struct inspection {
    struct slicer *slicer;
    /* False if the statement spoils the answer, given whether every thread comes to it. */
    bool (*allows)(const struct inspection *inspection, const struct stmt *stmt, bool all_come);

    struct usages usages;
    struct open_gotos gotos;
    bool some_have_left;
};

static const struct loop_facts *facts_of(const struct inspection *inspection,
                                         const struct stmt *loop)
{
    return pc_map_get(&inspection->slicer->survey.loops, loop);
}

static bool is_constant(const struct expr *expr)
{
    PC_EACH (operand, expr->operands)
        if (!is_constant(*operand))
            return false;
    return expr->kind == EXPR_INTEGER || expr->kind == EXPR_CAST || expr->kind == EXPR_UNARY ||
           expr->kind == EXPR_BINARY;
}

static bool all_threads_enter_alike(const struct inspection *inspection, const struct stmt *stmt)
{
    if (stmt->kind == STMT_LOOP)
        return facts_of(inspection, stmt)->is_uniform;
    if (stmt->kind != STMT_IF || stmt->is_jumped_into)
        return false;
    /* PoCL miscompiles a branch round a barrier when LLVM has given its two ways a common end. */
    return inspection->slicer->cx->request->target.is_pocl
               ? is_constant(stmt->expr)
               : pc_is_uniform(stmt->expr, &inspection->usages);
}

static bool inspect(struct inspection *inspection, const struct stmt *stmt, bool is_uniform)
{
    if (!stmt)
        return true;
    const bool all_come = is_uniform && !inspection->gotos.count && !inspection->some_have_left;
    pc_track_gotos(inspection->slicer->cx, &inspection->gotos, stmt);
    inspection->some_have_left |= stmt->kind == STMT_RETURN && !all_come;
    bool passes = inspection->allows(inspection, stmt, all_come);
    if (stmt->body)
        is_uniform = is_uniform && all_threads_enter_alike(inspection, stmt);
    passes = passes && inspect(inspection, stmt->body, is_uniform) &&
             inspect(inspection, stmt->otherwise, is_uniform);
    PC_EACH (child, stmt->statements)
        passes = passes && inspect(inspection, *child, is_uniform);
    return passes;
}

static bool inspect_kernel(struct inspection inspection)
{
    struct stmt *body = inspection.slicer->unit->kernel->body;
    inspection.usages = pc_find_usages(inspection.slicer->cx, body);
    return inspect(&inspection, body, true);
}

static const struct builtin *builtin_of(const struct stmt *stmt)
{
    return stmt->expr && stmt->expr->kind == EXPR_BUILTIN ? stmt->expr->builtin : nullptr;
}

static bool allows_meet(const struct inspection *, const struct stmt *stmt, bool all_come)
{
    const struct builtin *builtin = builtin_of(stmt);
    if (!builtin || !(builtin->effects & (EFFECT_MEETS | EFFECT_STOPS)))
        return true;
    return all_come && (builtin->effects & EFFECT_BARRIER) && builtin->exchange == EXCHANGE_NONE;
}

bool pc_meets_in_step(struct slicer *slicer)
{
    return inspect_kernel((struct inspection){.slicer = slicer, .allows = allows_meet});
}

static bool always_meets(const struct stmt *stmt)
{
    PC_EACH (child, stmt->statements)
        if (always_meets(*child))
            return true;
    return stmt->kind == STMT_EXPRESSION && builtin_of(stmt) &&
           (builtin_of(stmt)->effects & EFFECT_BARRIER);
}

static bool allows_loop(const struct inspection *inspection, const struct stmt *stmt, bool all_come)
{
    if (stmt->kind != STMT_LOOP || !facts_of(inspection, stmt)->is_long)
        return true;
    return all_come && facts_of(inspection, stmt)->is_uniform && always_meets(stmt->body);
}

bool pc_loops_in_step(struct slicer *slicer)
{
    return inspect_kernel((struct inspection){.slicer = slicer, .allows = allows_loop});
}
