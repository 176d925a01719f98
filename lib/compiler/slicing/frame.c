/* Moves a paused thread's variables, and its block's shared memory, to and from a slot. */
#include "../queries.h"
#include "slicer.h"

struct mover {
    struct slicer *slicer;
    struct context *cx;
    enum transfer transfer;
    struct variable *slot;
    const struct variable *variable;
};

static struct expr *start_of(struct slicer *slicer, struct variable *object, enum space space)
{
    struct context *cx = slicer->cx;
    struct expr *start = pc_use(cx, object);
    if (!pc_is_parameter(slicer, object) && object->type->kind != TYPE_ARRAY)
        start = pc_unary(cx, OP_ADDRESS, pc_pointer_to(cx, object->type, space), start);
    return pc_cast(cx, pc_pointer_to(cx, &pc_char, space), start);
}

static struct expr *size_of(struct slicer *slicer, const struct variable *object)
{
    struct context *cx = slicer->cx;
    if (object->is_dynamic)
        return pc_spelt(cx, &pc_uint, "pc_given.shared_bytes", nullptr);
    size_t index = 0;
    PC_EACH (parameter, slicer->unit->kernel->parameters) {
        if (*parameter == object) {
            slicer->program->takes_extents = true;
            return pc_spelt(cx, &pc_ulong, pc_format(cx, "pc_extent%zu", index), nullptr);
        }
        index += (*parameter)->type->kind == TYPE_POINTER;
    }
    return pc_number(cx, pc_type_size(object->type));
}

static struct expr *plus(struct context *cx, const struct expr *offset, struct expr *more)
{
    if (offset->kind == EXPR_INTEGER && more->kind == EXPR_INTEGER)
        return pc_number(cx, offset->integer + more->integer);
    return pc_binary(cx, OP_ADD, &pc_uint, pc_copy_expr(cx, offset, nullptr), more);
}

static struct expr *cell(const struct mover *mover, const struct type *type,
                         const struct expr *offset)
{
    struct context *cx = mover->cx;
    struct expr *address = pc_spelt(cx, pc_pointer_to(cx, &pc_char, SPACE_GLOBAL), "pc_cell($*)",
                                    pc_use(cx, mover->slot), pc_copy_expr(cx, offset, nullptr),
                                    pc_number(cx, pc_type_size(type)), nullptr);
    return pc_unary(cx, OP_DEREFERENCE, type,
                    pc_cast(cx, pc_pointer_to(cx, type, SPACE_GLOBAL), address));
}

static void move_bits(const struct mover *mover, struct stmt *block, struct expr *value,
                      const struct expr *offset)
{
    struct context *cx = mover->cx;
    const struct type *type = pc_unqualified(cx, value->type);
    if (type->kind == TYPE_OPAQUE)
        pc_refuse(cx, mover->variable->at, "keeping '%s', of type %s, across a long loop",
                  mover->variable->name, type->name);
    bool is_bool = type->kind == TYPE_BOOL;
    struct expr *kept = cell(mover, is_bool ? &pc_uchar : type, offset);
    if (mover->transfer == TRANSFER_SAVE)
        pc_add_expr(cx, block,
                    pc_assign(cx, kept, is_bool ? pc_cast(cx, &pc_uchar, value) : value));
    else
        pc_add_expr(cx, block, pc_assign(cx, value, is_bool ? pc_cast(cx, type, kept) : kept));
}

struct bases {
    variable_list objects;
    bool may_be_null, may_be_unnamed;
};

static struct bases bases_of(const struct mover *mover, const struct type *pointer)
{
    struct bases bases = {};
    bool has_spaces = mover->cx->request->target.dialect == DIALECT_OPENCL;
    PC_EACH (target, *pc_targets(mover->slicer, mover->variable)) {
        if (*target == &pc_unnamed_target)
            bases.may_be_unnamed = true;
        else if (*target == &pc_null_target)
            bases.may_be_null = true;
        else if (!has_spaces || pc_target_space(mover->slicer, *target) == pointer->space)
            PC_PUSH(mover->cx, bases.objects, *target);
    }
    /* These spaces move, so a pointer that has stepped outside its object still belongs to it. */
    if (has_spaces && bases.may_be_unnamed && bases.objects.count &&
        (pointer->space == SPACE_PRIVATE || pointer->space == SPACE_SHARED))
        bases = (struct bases){.objects = bases.objects, .may_be_null = true};
    if (bases.may_be_unnamed && pointer->space == SPACE_CONSTANT &&
        mover->cx->request->target.is_rusticl)
        pc_refuse(mover->cx, mover->variable->at,
                  "keeping '%s' across a long loop, since rusticl moves strings between launches",
                  mover->variable->name);
    mover->slicer->program->saves_addresses |= bases.may_be_unnamed;
    return bases;
}

static struct expr *address_of(struct context *cx, const struct expr *pointer)
{
    return pc_spelt(cx, &pc_ulong, "(pc_u64)(size_t)$0", pc_copy_expr(cx, pointer, nullptr),
                    nullptr);
}

static void save_pointer(const struct mover *mover, struct stmt *block, const struct bases *bases,
                         struct expr *pointer, struct expr *offset_cell, struct expr *base_cell)
{
    struct context *cx = mover->cx;
    struct slicer *slicer = mover->slicer;
    block = pc_add(cx, block, pc_stmt(cx, STMT_BLOCK, (struct place){}));
    struct variable *nearest =
        pc_declare(cx, block, "pc_found", pc_opaque(cx, "pc_nearest"), nullptr);
    /* A null that came as an argument is found like any other pointer into that argument. */
    struct expr *is_null =
        bases->may_be_null
            ? pc_spelt(cx, &pc_bool, "($0 == 0)", pc_copy_expr(cx, pointer, nullptr), nullptr)
            : pc_integer(cx, &pc_bool, false);
    PC_SAY(cx, block, "pc_start_search(&$0, $1, $2, $3)", pc_use(cx, nearest),
           address_of(cx, pointer), is_null, pc_integer(cx, &pc_bool, bases->may_be_unnamed));
    bool has_rivals = bases->objects.count > 1 || bases->may_be_unnamed;
    for (size_t i = 0; i < bases->objects.count; i++) {
        struct variable *object = bases->objects.items[i];
        PC_SAY(cx, block, "pc_try_base(&$0, $1, $2, $3, $4)", pc_use(cx, nearest),
               address_of(cx, pointer), pc_number(cx, i + 1),
               address_of(cx, start_of(slicer, object, pointer->type->space)),
               has_rivals ? size_of(slicer, object) : pc_number(cx, 0));
    }
    pc_add_expr(cx, block,
                pc_assign(cx, offset_cell,
                          pc_spelt(cx, &pc_long, "$0.offset", pc_use(cx, nearest), nullptr)));
    pc_add_expr(
        cx, block,
        pc_assign(cx, base_cell, pc_spelt(cx, &pc_long, "$0.base", pc_use(cx, nearest), nullptr)));
}

static struct expr *rebased(const struct mover *mover, struct variable *object,
                            const struct type *type, const struct expr *offset_cell)
{
    struct context *cx = mover->cx;
    struct expr *start = start_of(mover->slicer, object, type->space);
    return pc_cast(
        cx, type,
        pc_binary(cx, OP_ADD, start->type, start, pc_copy_expr(cx, offset_cell, nullptr)));
}

/* Casts no integer unless it must, so that the driver still knows the pointer's space. */
static struct expr *restored_pointer(const struct mover *mover, const struct bases *bases,
                                     const struct type *type, const struct expr *offset_cell,
                                     const struct expr *base_cell)
{
    struct context *cx = mover->cx;
    struct expr *pointer = nullptr;
    if (bases->may_be_unnamed)
        pointer =
            pc_spelt(cx, type, "($T)(size_t)$0", pc_copy_expr(cx, offset_cell, nullptr), nullptr);
    else if (bases->may_be_null || !bases->objects.count)
        pointer = pc_integer(cx, type, 0);
    for (size_t i = 0; i < bases->objects.count; i++) {
        struct expr *candidate = rebased(mover, bases->objects.items[i], type, offset_cell);
        if (pointer) {
            struct expr *choice = pc_expr(cx, EXPR_CONDITIONAL, type, (struct place){});
            struct expr *is_chosen =
                pc_binary(cx, OP_EQUAL, &pc_bool, pc_copy_expr(cx, base_cell, nullptr),
                          pc_integer(cx, &pc_long, i + 1));
            PC_PUSH(cx, choice->operands, is_chosen);
            PC_PUSH(cx, choice->operands, candidate);
            PC_PUSH(cx, choice->operands, pointer);
            candidate = choice;
        }
        pointer = candidate;
    }
    return pointer;
}

/* A variable with pointers takes twice its size: each base lies that far past its offset. */
static void move_pointer(const struct mover *mover, struct stmt *block, struct expr *pointer,
                         const struct expr *offset)
{
    struct context *cx = mover->cx;
    const struct type *type = pc_unqualified(cx, pointer->type);
    const struct bases bases = bases_of(mover, type);
    struct expr *offset_cell = cell(mover, &pc_long, offset);
    struct expr *base_cell =
        cell(mover, &pc_long, plus(cx, offset, pc_number(cx, pc_type_size(mover->variable->type))));
    if (mover->transfer == TRANSFER_RESTORE) {
        pc_add_expr(
            cx, block,
            pc_assign(cx, pointer, restored_pointer(mover, &bases, type, offset_cell, base_cell)));
    } else if (bases.objects.count == 1 && !bases.may_be_null && !bases.may_be_unnamed) {
        struct expr *start =
            address_of(cx, start_of(mover->slicer, bases.objects.items[0], type->space));
        pc_add_expr(cx, block,
                    pc_assign(cx, offset_cell,
                              pc_cast(cx, &pc_long,
                                      pc_binary(cx, OP_SUBTRACT, &pc_ulong, address_of(cx, pointer),
                                                start))));
    } else {
        save_pointer(mover, block, &bases, pointer, offset_cell, base_cell);
    }
}

static bool has_separate_fields(const struct record *record)
{
    bool separate = !record->is_union && !record->is_packed;
    PC_EACH (field, record->fields)
        separate &= !(*field)->bits;
    return separate;
}

static void move_value(const struct mover *mover, struct stmt *block, struct expr *value,
                       const struct expr *offset)
{
    struct context *cx = mover->cx;
    const struct type *type = value->type;
    if (type->kind == TYPE_ARRAY) {
        struct variable *index;
        struct stmt *body = pc_add_element_loop(cx, block, type, &index);
        struct expr *skipped = pc_binary(cx, OP_MULTIPLY, &pc_uint, pc_use(cx, index),
                                         pc_number(cx, pc_type_size(type->element)));
        move_value(mover, body, pc_element(cx, value, pc_use(cx, index)),
                   plus(cx, offset, skipped));
    } else if (type->kind == TYPE_RECORD && has_separate_fields(type->record)) {
        PC_EACH (field, type->record->fields)
            move_value(mover, block, pc_member(cx, pc_copy_expr(cx, value, nullptr), *field),
                       plus(cx, offset, pc_number(cx, (*field)->offset)));
    } else if (type->kind == TYPE_POINTER) {
        move_pointer(mover, block, value, offset);
    } else {
        if (pc_type_holds_pointer(type))
            pc_allow_raw_address(mover->slicer, mover->variable->at, "a union or a packed struct");
        move_bits(mover, block, value, offset);
    }
}

static const struct expr *offset_in_frame(struct slicer *slicer, const struct variable *variable)
{
    struct context *cx = slicer->cx;
    if (!pc_map_get(&slicer->frame_offsets, variable)) {
        uint64_t alignment = pc_type_alignment(variable->type);
        uint64_t offset = (slicer->program->frame_bytes + alignment - 1) / alignment * alignment;
        slicer->program->frame_bytes =
            offset + (pc_type_size(variable->type) << pc_type_holds_pointer(variable->type));
        pc_map_put(cx, &slicer->frame_offsets, variable, pc_number(cx, offset));
    }
    return pc_map_get(&slicer->frame_offsets, variable);
}

void pc_transfer_variables(struct slicer *slicer, struct stmt *block, enum transfer transfer,
                           struct variable *slot, const variable_list *variables)
{
    PC_EACH (variable, *variables) {
        const struct mover mover = {slicer, slicer->cx, transfer, slot, *variable};
        move_value(&mover, block, pc_use(slicer->cx, *variable),
                   offset_in_frame(slicer, *variable));
    }
}

struct variable *pc_declare_slot(struct context *cx, struct stmt *block, enum transfer transfer)
{
    const struct type *type = pc_opaque(cx, "pc_frame");
    const char *finds = transfer == TRANSFER_SAVE ? "pc_claim_frame(PC_THIS_LAUNCH)"
                                                  : "pc_resumed_frame(PC_THIS_LAUNCH)";
    return pc_declare(cx, block, "pc_kept", type, pc_spelt(cx, type, finds, nullptr));
}

void pc_transfer_shared(struct slicer *slicer, struct stmt *block, enum transfer transfer,
                        struct variable *slot, enum movers movers)
{
    struct context *cx = slicer->cx;
    const struct type *bytes = pc_pointer_to(cx, &pc_char, SPACE_GLOBAL);
    if (!slicer->shared.count)
        return;
    struct variable *next = pc_declare(cx, block, "pc_next", bytes,
                                       pc_spelt(cx, bytes, "$0.shared", pc_use(cx, slot), nullptr));
    PC_EACH (object, slicer->shared)
        pc_add_assignment(cx, block, next,
                          pc_spelt(cx, bytes,
                                   movers == MOVERS_ALL
                                       ? "pc_move_shared($*, pc_thread_here(), pc_threads())"
                                       : "pc_move_shared($*, 0, 1)",
                                   pc_integer(cx, &pc_bool, transfer == TRANSFER_SAVE),
                                   pc_use(cx, next), start_of(slicer, *object, SPACE_SHARED),
                                   pc_cast(cx, &pc_uint, size_of(slicer, *object)), nullptr));
}

static void note_shared(struct expr *expr, void *state)
{
    struct slicer *slicer = state;
    if (expr->kind != EXPR_VARIABLE)
        return;
    struct variable *variable = expr->variable;
    if (variable->space != SPACE_SHARED &&
        (variable->type->kind != TYPE_POINTER || pc_target_space(slicer, variable) != SPACE_SHARED))
        return;
    PC_EACH (known, slicer->shared)
        if (*known == variable || ((*known)->is_dynamic && variable->is_dynamic))
            return;
    PC_PUSH(slicer->cx, slicer->shared, variable);
    if (variable->space != SPACE_SHARED || variable->is_dynamic)
        return;
    /* Alone, an array would start aligned. Wide loads need that, whatever now lies before it. */
    enum { WIDEST_LOAD = 16 };
    uint64_t bytes = pc_type_size(variable->type);
    if (bytes >= WIDEST_LOAD && variable->alignment < WIDEST_LOAD &&
        pc_type_alignment(variable->type) < WIDEST_LOAD)
        variable->alignment = WIDEST_LOAD;
    slicer->program->static_shared_bytes += bytes;
}

void pc_find_shared(struct slicer *slicer)
{
    pc_visit(slicer->unit->kernel->body, &(struct visitor){.expr = note_shared, .state = slicer});
    slicer->program->shared_regions = (unsigned)slicer->shared.count;
}
