/* Tests, made as the kernel runs, that prove a loop endless. Its bound is often an argument. */
#include "slicer.h"

void pc_add_stop(struct slicer *slicer, struct stmt *block, unsigned site, struct expr *value)
{
    struct context *cx = slicer->cx;
    PC_SAY(cx, block, "pc_stop(PC_THIS_LAUNCH, $0, $1)", pc_number(cx, site), value);
    pc_add(cx, block, pc_stmt(cx, STMT_RETURN, block->at));
    slicer->program->reports = true;
}

static const char *bound_name(const struct expr *bound)
{
    while (bound->kind == EXPR_CAST)
        bound = bound->operands.items[0];
    if (bound->kind == EXPR_VARIABLE)
        return bound->variable->name;
    return bound->kind == EXPR_MEMBER ? bound->field->name : nullptr;
}

static void add_verdict(struct slicer *slicer, struct stmt *block, struct expr *is_endless,
                        const struct limit *limit, struct place at)
{
    struct context *cx = slicer->cx;
    const struct type *type = limit->bound->type;
    struct expr *value = pc_copy_expr(cx, limit->bound, nullptr);
    struct program_site site = {
        .counter = limit->variable->name,
        .counter_type = pc_type_describe(cx, limit->variable->type),
        .bound = bound_name(limit->bound),
        .bound_kind = type->is_signed ? PC_PARAMETER_SIGNED : PC_PARAMETER_UNSIGNED,
    };
    if (type->kind == TYPE_FLOAT) {
        site.bound_kind = PC_PARAMETER_FLOAT;
        value = pc_spelt(cx, &pc_ulong, "pc_double_bits($0)", value, nullptr);
    }
    pc_add_stop(slicer, pc_add_if(cx, block, is_endless), pc_add_site(slicer, at, site),
                pc_cast(cx, &pc_ulong, value));
}

/* The loop's test, with the counter at the top or the bottom of its type. */
static struct expr *compare_extreme(struct context *cx, const struct limit *limit,
                                    enum operator_kind op, bool top)
{
    const struct type *type = limit->variable->type;
    uint64_t highest = UINT64_MAX >> (64 - 8 * type->bytes + type->is_signed);
    uint64_t lowest = type->is_signed ? ~highest : 0;
    return pc_binary(
        cx, op, &pc_bool,
        pc_integer(cx, pc_unqualified(cx, limit->counter->type), top ? highest : lowest),
        pc_copy_expr(cx, limit->bound, nullptr));
}

void pc_test_reach(struct slicer *slicer, struct stmt *block, const struct limit *limit,
                   struct place at)
{
    struct context *cx = slicer->cx;
    if (limit->variable->type->kind != TYPE_INTEGER)
        return;
    struct expr *out_of_reach =
        limit->op == OP_NOT_EQUAL
            ? pc_binary(cx, OP_OR, &pc_bool, compare_extreme(cx, limit, OP_LESS, true),
                        compare_extreme(cx, limit, OP_GREATER, false))
            : compare_extreme(cx, limit, limit->op,
                              limit->op == OP_LESS || limit->op == OP_LESS_EQUAL);
    add_verdict(slicer, block, out_of_reach, limit, at);
}

/* A floating-point counter stops moving once its step is lost in rounding. */
void pc_test_stall(struct slicer *slicer, struct stmt *block, const struct limit *limit,
                   struct place at)
{
    struct context *cx = slicer->cx;
    if (limit->variable->type->kind != TYPE_FLOAT || !cx->request->target.has_doubles)
        return;
    const struct type *wide = pc_unqualified(cx, limit->step->type);
    struct expr *stepped = pc_binary(cx, limit->subtracts ? OP_SUBTRACT : OP_ADD, wide,
                                     pc_cast(cx, wide, pc_use(cx, limit->variable)),
                                     pc_copy_expr(cx, limit->step, nullptr));
    struct expr *stalls =
        pc_binary(cx, OP_EQUAL, &pc_bool, pc_cast(cx, limit->variable->type, stepped),
                  pc_use(cx, limit->variable));
    add_verdict(slicer, block,
                pc_binary(cx, OP_AND, &pc_bool, stalls, pc_copy_expr(cx, limit->test, nullptr)),
                limit, at);
}
