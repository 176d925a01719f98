/* OpenCL C has no bit-fields. Each run of them becomes an array of the bytes that it covers. */
#include "passes.h"
#include "queries.h"
#include "slicing/access.h"

#include <stdlib.h>

struct lowering {
    struct context *cx;
    struct map runs;      /* for each bit-field, the array that replaces it */
    struct map originals; /* for each record met, a copy of it as it was */
    struct map tables;    /* those met */
    struct stmt *temporaries;
};

static uint64_t first_byte(const struct field *field)
{
    return field->offset + field->bit_offset / 8;
}

static unsigned byte_count(const struct field *field)
{
    return (field->bit_offset % 8 + field->bits + 7) / 8;
}

static void lower_type(struct lowering *l, const struct type *type)
{
    struct record *record = pc_record_under(type);
    if (!record || pc_map_get(&l->originals, record))
        return;
    struct record *original = PC_NEW(l->cx, struct record);
    *original = *record;
    pc_map_put(l->cx, &l->originals, record, original);
    record->fields.count = record->fields.capacity = 0;
    struct field *run = nullptr;
    PC_EACH (each, original->fields) {
        struct field *field = *each;
        lower_type(l, field->type);
        if (!field->bits) {
            PC_PUSH(l->cx, record->fields, field);
            run = nullptr;
            continue;
        }
        if (!run || record->is_union) {
            run = PC_NEW(l->cx, struct field);
            *run = (struct field){.name = pc_name(l->cx, "bits"), .offset = first_byte(field)};
            PC_PUSH(l->cx, record->fields, run);
        }
        run->type =
            pc_array_of(l->cx, &pc_uchar, first_byte(field) + byte_count(field) - run->offset);
        pc_map_put(l->cx, &l->runs, field, run);
    }
}

/* ---- Arithmetic on the bytes ---- */

static const struct type *work_type(const struct field *field, bool is_signed)
{
    return pc_integer_type(field->bits > 32 ? 8 : 4, is_signed);
}

static struct expr *with_number(struct context *cx, enum operator_kind op, struct expr *value,
                                uint64_t number)
{
    return pc_binary(cx, op, value->type, value, pc_integer(cx, value->type, number));
}

static struct expr *shifted_left(struct context *cx, struct expr *value, int by)
{
    if (!by)
        return value;
    return with_number(cx, by > 0 ? OP_SHIFT_LEFT : OP_SHIFT_RIGHT, value,
                       (uint64_t)(by > 0 ? by : -by));
}

static struct expr *joined(struct context *cx, enum operator_kind op, struct expr *first,
                           struct expr *second)
{
    return first ? pc_binary(cx, op, second->type, first, second) : second;
}

/* How far left of the field's lowest bit its nth byte starts. */
static int byte_position(const struct field *field, unsigned n)
{
    return 8 * (int)n - (int)(field->bit_offset % 8);
}

static unsigned byte_mask(const struct field *field, unsigned n)
{
    uint64_t ones = UINT64_MAX >> (64 - field->bits);
    int position = byte_position(field, n);
    return (uint8_t)(position > 0 ? ones >> position : ones << abs(position));
}

/* What the field's value puts in its nth byte. */
static struct expr *byte_share(struct context *cx, const struct field *field, unsigned n,
                               const struct expr *value)
{
    struct expr *bits = pc_cast(cx, work_type(field, false), pc_copy_expr(cx, value, nullptr));
    bits = shifted_left(cx, bits, -byte_position(field, n));
    return pc_cast(cx, &pc_uint, with_number(cx, OP_BIT_AND, bits, byte_mask(field, n)));
}

static struct expr *byte_of(struct lowering *l, const struct expr *object,
                            const struct field *field, unsigned n)
{
    struct context *cx = l->cx;
    const struct field *run = pc_map_get(&l->runs, field);
    struct type *byte = PC_NEW(cx, struct type);
    *byte = pc_uchar;
    byte->is_volatile = object->type->is_volatile || field->type->is_volatile;
    struct expr *bytes = pc_member(cx, pc_copy_expr(cx, object, nullptr), run);
    bytes->type = pc_array_of(cx, byte, run->type->count);
    return pc_element(cx, bytes, pc_integer(cx, &pc_int, first_byte(field) + n - run->offset));
}

static struct expr *read_field(struct lowering *l, const struct expr *object,
                               const struct field *field)
{
    struct context *cx = l->cx;
    const struct type *type = work_type(field, false);
    struct expr *bits = pc_integer(cx, type, 0);
    for (unsigned n = 0; n < byte_count(field); n++)
        bits = joined(cx, OP_BIT_OR, n ? bits : nullptr,
                      shifted_left(cx, pc_cast(cx, type, byte_of(l, object, field, n)),
                                   byte_position(field, n)));
    int spare = 8 * (int)type->bytes - (int)field->bits;
    bits = pc_cast(cx, work_type(field, field->type->is_signed), shifted_left(cx, bits, spare));
    return pc_cast(cx, pc_unqualified(cx, field->type), shifted_left(cx, bits, -spare));
}

/* ---- Expressions ---- */

/* The object of a member, in a form that may be evaluated many times. */
static struct expr *hold_object(struct lowering *l, struct expr **steps, struct expr *object)
{
    const struct expr *root = object;
    while (root->kind == EXPR_MEMBER)
        root = pc_operand(root, 0);
    if (root->kind == EXPR_VARIABLE)
        return object;
    if (root->kind != EXPR_INDEX && root->kind != EXPR_UNARY)
        return pc_hold(l->cx, l->temporaries, steps, object);
    return pc_hold_address(l->cx, l->temporaries, steps, object);
}

/* The change is made to a plain variable of the field's type, which is then stored. */
static struct expr *lower_change(struct lowering *l, const struct expr *change)
{
    struct context *cx = l->cx;
    const struct expr *target = pc_operand(change, 0);
    const struct field *field = target->field;
    struct expr *steps = nullptr, *plain = pc_expr(cx, change->kind, change->type, change->at);
    plain->op = change->op;
    PC_PUSH(cx, plain->operands, pc_operand(change, 0));
    if (change->kind == EXPR_ASSIGN)
        PC_PUSH(cx, plain->operands, pc_hold(cx, l->temporaries, &steps, pc_operand(change, 1)));
    struct expr *object = hold_object(l, &steps, pc_operand(target, 0));
    struct expr *value = pc_operand(plain, plain->operands.count - 1), *result = nullptr;
    if (change->op != OP_NONE) {
        value = plain->operands.items[0] =
            pc_hold(cx, l->temporaries, &steps, read_field(l, object, field));
        result = pc_hold(cx, l->temporaries, &steps, plain);
    }
    for (unsigned n = 0; n < byte_count(field); n++) {
        struct expr *rest =
            with_number(cx, OP_BIT_AND, pc_cast(cx, &pc_uint, byte_of(l, object, field, n)),
                        ~byte_mask(field, n) & 0xff);
        struct expr *byte = joined(cx, OP_BIT_OR, rest, byte_share(cx, field, n, value));
        steps = joined(cx, OP_COMMA, steps,
                       pc_assign(cx, byte_of(l, object, field, n), pc_cast(cx, &pc_uchar, byte)));
    }
    bool gives_old = change->op == OP_POST_INCREMENT || change->op == OP_POST_DECREMENT;
    return joined(cx, OP_COMMA, steps, gives_old ? result : read_field(l, object, field));
}

static void add_to_run(struct lowering *l, struct expr *bytes, const struct field *field,
                       const struct expr *value)
{
    struct context *cx = l->cx;
    const struct field *run = pc_map_get(&l->runs, field);
    if (!pc_is_pure(value))
        pc_refuse(cx, value->at, "a call or a side effect in the initialiser of the bit-field '%s'",
                  field->name);
    for (unsigned n = 0; n < byte_count(field); n++) {
        size_t index = (size_t)(first_byte(field) + n - run->offset);
        while (bytes->operands.count <= index)
            PC_PUSH(cx, bytes->operands, pc_integer(cx, &pc_uchar, 0));
        struct expr **byte = &bytes->operands.items[index];
        *byte = pc_cast(
            cx, &pc_uchar,
            joined(cx, OP_BIT_OR, pc_cast(cx, &pc_uint, *byte), byte_share(cx, field, n, value)));
    }
}

static void lower_initializer(struct lowering *l, struct expr *expr)
{
    const struct record *original = pc_map_get(&l->originals, expr->type->record);
    expr_list parts = expr->operands;
    expr->operands = (expr_list){};
    const struct field *open_run = nullptr;
    for (size_t i = 0; i < parts.count; i++) {
        const struct field *field = pc_initialized_field(expr, original, i);
        const struct field *run = pc_map_get(&l->runs, field);
        if (!run || run != open_run)
            PC_PUSH(l->cx, expr->operands,
                    run ? pc_expr(l->cx, EXPR_INITIALIZER, run->type, expr->at) : parts.items[i]);
        if (run)
            add_to_run(l, pc_operand(expr, expr->operands.count - 1), field, parts.items[i]);
        open_run = run;
    }
    if (original->is_union && open_run)
        expr->field = open_run;
}

static void lower_expr(struct expr *expr, void *state)
{
    struct lowering *l = state;
    lower_type(l, expr->type);
    bool is_change = expr->kind == EXPR_ASSIGN || pc_is_increment(expr);
    const struct expr *member = is_change ? pc_operand(expr, 0) : expr;
    if (pc_is_bit_field(member)) {
        struct expr *steps = nullptr, *object = pc_operand(member, 0);
        lower_type(l, object->type);
        if (is_change) {
            *expr = *lower_change(l, expr);
        } else {
            object = hold_object(l, &steps, object);
            *expr = *joined(l->cx, OP_COMMA, steps, read_field(l, object, member->field));
        }
    } else if (expr->kind == EXPR_INITIALIZER && expr->type->kind == TYPE_RECORD) {
        lower_initializer(l, expr);
    } else if (expr->kind == EXPR_VARIABLE && expr->variable->initializer &&
               pc_map_add(l->cx, &l->tables, expr->variable)) {
        pc_visit_expr(expr->variable->initializer,
                      &(struct visitor){.expr = lower_expr, .state = l});
    }
}

static void lower_declaration(struct stmt *stmt, void *state)
{
    if (stmt->variable)
        lower_type(state, stmt->variable->type);
}

void pc_lower_bit_fields(struct context *cx, struct unit *unit)
{
    struct lowering l = {.cx = cx};
    function_list functions = pc_reached_functions(cx, unit->kernel, nullptr);
    PC_EACH (function, functions) {
        PC_EACH (parameter, (*function)->parameters)
            lower_type(&l, (*parameter)->type);
        l.temporaries = pc_stmt(cx, STMT_BLOCK, (*function)->at);
        pc_visit((*function)->body, &(struct visitor){lower_declaration, lower_expr, &l});
        pc_start_with(cx, *function, l.temporaries);
    }
}
