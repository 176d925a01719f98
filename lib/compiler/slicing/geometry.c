/* Makes indices and sizes answer for the user's whole grid, in helpers too. */
#include "slicer.h"

struct speller {
    struct slicer *slicer;
    struct context *cx;
    struct map placed; /* helpers that take the place, to that parameter */
    struct function *function;
    struct variable *kernel_place;
};

static struct expr *place(struct speller *speller)
{
    struct context *cx = speller->cx;
    struct function *function = speller->function;
    const struct type *pointer = pc_pointer_to(cx, speller->kernel_place->type, SPACE_PRIVATE);
    if (function == speller->slicer->unit->kernel)
        return pc_unary(cx, OP_ADDRESS, pointer, pc_use(cx, speller->kernel_place));
    if (!pc_map_get(&speller->placed, function)) {
        struct variable *parameter = pc_private_variable(cx, "pc_here", pointer);
        PC_PUSH(cx, function->parameters, parameter);
        pc_map_put(cx, &speller->placed, function, parameter);
    }
    return pc_use(cx, pc_map_get(&speller->placed, function));
}

/* One index or size along a known axis. */
static struct expr *along(struct speller *speller, enum geometry geometry, unsigned axis)
{
    static const char *const fields[] = {"thread", "size", "block", "grid"};
    static const char *const hardware[][2] = {{"threadIdx", "get_local_id"},
                                              {"blockDim", "get_local_size"},
                                              {"blockIdx", "get_group_id"},
                                              {"gridDim", "get_num_groups"}};
    struct context *cx = speller->cx;
    if (geometry == GEOMETRY_GLOBAL_OFFSET && axis <= 2 && speller->kernel_place)
        return pc_spelt(cx, &pc_ulong, pc_format(cx, "$0->global_offset[%u]", axis), place(speller),
                        nullptr);
    if (geometry == GEOMETRY_GLOBAL_OFFSET || axis > 2)
        return pc_number(cx, geometry == GEOMETRY_BLOCK_SIZE || geometry == GEOMETRY_GRID_SIZE ||
                                 geometry == GEOMETRY_GLOBAL_SIZE);
    if (geometry == GEOMETRY_GLOBAL_SIZE)
        return pc_spelt(cx, &pc_ulong, "$0 * $1", along(speller, GEOMETRY_GRID_SIZE, axis),
                        along(speller, GEOMETRY_BLOCK_SIZE, axis), nullptr);
    if (geometry == GEOMETRY_GLOBAL_INDEX)
        return pc_spelt(
            cx, &pc_ulong, "$0 * $1 + $2 + $3", along(speller, GEOMETRY_BLOCK_INDEX, axis),
            along(speller, GEOMETRY_BLOCK_SIZE, axis), along(speller, GEOMETRY_THREAD_INDEX, axis),
            along(speller, GEOMETRY_GLOBAL_OFFSET, axis), nullptr);
    bool is_of_grid = geometry >= GEOMETRY_BLOCK_INDEX;
    if (speller->kernel_place && (is_of_grid || (cx->request->packed && axis > 0))) {
        speller->slicer->program->has_32bit_ids |=
            is_of_grid && cx->request->language == DIALECT_CUDA;
        return pc_spelt(cx, &pc_ulong, pc_format(cx, "$0->%s[%u]", fields[geometry], axis),
                        place(speller), nullptr);
    }
    return pc_spelt(cx, &pc_ulong,
                    cx->request->target.dialect == DIALECT_CUDA
                        ? pc_format(cx, "%s.%c", hardware[geometry][0], "xyz"[axis])
                        : pc_format(cx, "%s(%u)", hardware[geometry][1], axis),
                    nullptr);
}

static struct expr *spelling_of(struct speller *speller, const struct expr *expr)
{
    struct context *cx = speller->cx;
    if (expr->geometry == GEOMETRY_DIMENSIONS && speller->kernel_place)
        return pc_spelt(cx, &pc_ulong, "$0->dimensions", place(speller), nullptr);
    if (expr->geometry == GEOMETRY_DIMENSIONS)
        return pc_spelt(cx, &pc_uint, "$0 > 1 ? 3 : $1 > 1 ? 2 : 1",
                        along(speller, GEOMETRY_GLOBAL_SIZE, 2),
                        along(speller, GEOMETRY_GLOBAL_SIZE, 1), nullptr);
    struct expr *axis = expr->operands.items[0];
    while (axis->kind == EXPR_CAST && axis->operands.items[0]->kind == EXPR_INTEGER)
        axis = axis->operands.items[0];
    if (axis->kind == EXPR_INTEGER)
        return along(speller, expr->geometry, axis->integer < 3 ? (unsigned)axis->integer : 3);
    return pc_spelt(cx, &pc_ulong, "pc_pick($*)", axis, along(speller, expr->geometry, 0),
                    along(speller, expr->geometry, 1), along(speller, expr->geometry, 2),
                    along(speller, expr->geometry, 3), nullptr);
}

static void spell(struct expr *expr, void *state)
{
    struct speller *speller = state;
    if (expr->kind == EXPR_GEOMETRY) {
        struct place at = expr->at;
        *expr = *pc_cast(speller->cx, expr->type, spelling_of(speller, expr));
        expr->at = at;
    } else if (expr->kind == EXPR_CALL && pc_map_get(&speller->placed, expr->function)) {
        struct expr *argument = place(speller);
        if (expr->operands.count < expr->function->parameters.count)
            PC_PUSH(speller->cx, expr->operands, argument);
    }
}

void pc_spell_geometry(struct slicer *slicer)
{
    struct speller speller = {.slicer = slicer, .cx = slicer->cx, .kernel_place = slicer->here};
    const struct expr *recursion;
    function_list functions = pc_reached_functions(slicer->cx, slicer->unit->kernel, &recursion);
    /* Callees come first, so only recursion can need a second round. */
    size_t placed;
    do {
        placed = speller.placed.count;
        PC_EACH (function, functions) {
            speller.function = *function;
            pc_visit((*function)->body, &(struct visitor){.expr = spell, .state = &speller});
        }
    } while (recursion && speller.placed.count > placed);
}
