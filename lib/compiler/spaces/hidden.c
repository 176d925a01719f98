/* Pointers that pass through integers, or through memory that is also seen as plain bytes. */
#include "inference.h"

static bool keeps_address(struct context *cx, const struct expr *binary)
{
    const struct expr *mask = pc_literal_value(cx, pc_operand(binary, 1));
    if (binary->op == OP_BIT_AND && mask)
        return mask->integer > UINT32_MAX;
    return binary->op >= OP_ADD && binary->op <= OP_BIT_XOR && binary->op != OP_REMAINDER;
}

struct trail {
    struct reading *r;
    struct map seen;
    shape_list pointers;
    bool is_partial;
};

/* Finds each pointer whose address the integer may be, give or take an offset. */
static void trace(struct trail *trail, const struct expr *integer)
{
    struct reading *r = trail->r;
    struct context *cx = r->s->cx;
    if (integer->type->kind == TYPE_POINTER) {
        PC_PUSH(cx, trail->pointers, known_shape(r, integer));
    } else if (integer->kind == EXPR_CAST) {
        trace(trail, pc_operand(integer, 0));
    } else if (integer->kind == EXPR_CONDITIONAL) {
        trace(trail, pc_operand(integer, 1));
        trace(trail, pc_operand(integer, 2));
    } else if (integer->kind == EXPR_VARIABLE && pc_map_add(cx, &trail->seen, integer->variable)) {
        const expr_list *values = pc_map_get(&r->values, integer->variable);
        trail->is_partial |= values && pc_map_get(&r->addressed, integer->variable);
        for (size_t i = 0; values && i < values->count; i++)
            trace(trail, values->items[i]);
    } else if (integer->kind == EXPR_BINARY && integer->type->kind == TYPE_INTEGER &&
               pc_operand(integer, 0)->type->kind != TYPE_POINTER && keeps_address(cx, integer)) {
        size_t before = trail->pointers.count;
        trace(trail, pc_operand(integer, 1));
        /* The distance between two addresses is no address. */
        if (integer->op == OP_SUBTRACT && trail->pointers.count > before)
            trail->pointers.count = before;
        else
            trace(trail, pc_operand(integer, 0));
    }
}

void pc_trace_integers(struct reading *r)
{
    PC_EACH (cast, r->from_integers) {
        struct trail trail = {.r = r};
        trace(&trail, pc_operand(*cast, 0));
        if (!trail.pointers.count || trail.is_partial)
            PC_PUSH(r->s->cx, r->untraced, *cast);
        r->s->at = (*cast)->at;
        PC_EACH (pointer, trail.pointers)
            for (size_t part = POINTER_CELL; part <= POINTER_TARGET; part++)
                pc_unify(r->s, pc_pointer_part(r->s, known_shape(r, *cast), part),
                         pc_pointer_part(r->s, *pointer, part));
    }
}

/* A pointer that nothing in sight gave a space may have come by way of the other view. */
static void note_overlay(struct inference *inference, const struct overlay *overlay,
                         struct shape *shape)
{
    shape = pc_shape_root(shape);
    if (shape->kind == SHAPE_POINTER) {
        enum space space = pc_shape_root(shape->parts[POINTER_CELL])->space;
        if (space)
            inference->escaped[space] = &overlay->at;
        else if (overlay->may_be_written)
            inference->returned[SPACE_GLOBAL] = &overlay->at;
    }
    for (size_t i = 0; shape->kind == SHAPE_RECORD && i < shape->part_count; i++)
        note_overlay(inference, overlay, shape->parts[i]);
}

void pc_note_hidden_pointers(struct reading *r)
{
    PC_EACH (cast, r->to_integers)
        r->inference->escaped[pc_operand(*cast, 0)->type->space] = &(*cast)->at;
    PC_EACH (cast, r->untraced)
        r->inference->returned[(*cast)->type->space] = &(*cast)->at;
    PC_EACH (overlay, r->overlays)
        note_overlay(r->inference, overlay, overlay->shape);
}

/* A pointer that comes back from out of sight is right only if it has no other space to be in. */
void pc_check_hidden_pointers(const struct inference *inference)
{
    for (enum space back = SPACE_PRIVATE; back <= SPACE_CONSTANT; back++)
        for (enum space out = SPACE_PRIVATE; out <= SPACE_CONSTANT; out++)
            if (out != back && inference->returned[back] && inference->escaped[out])
                pc_refuse(inference->s.cx, *inference->returned[back],
                          "a pointer made from an integer or from bytes, which may be the address "
                          "on line %u; OpenCL C needs to know its address space",
                          inference->escaped[out]->line);
}
