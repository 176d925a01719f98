/* The variables that the host can set, and the bytes that they start with. */
#include "parameters.h"
#include "queries.h"

static void store_bits(unsigned char *bytes, uint64_t first, uint64_t count, uint64_t value)
{
    for (uint64_t bit = 0; bit < count; bit++)
        bytes[(first + bit) / 8] |= (unsigned char)((value >> bit & 1) << (first + bit) % 8);
}

static uint64_t scalar_bits(struct context *cx, const struct expr *value)
{
    const struct expr *literal = pc_literal_value(cx, value);
    if (!literal)
        pc_refuse(cx, value->at, "an initial value that is not a number, such as an address");
    if (literal->kind == EXPR_INTEGER)
        return literal->integer;
    union {
        float single;
        double real;
        uint32_t single_bits;
        uint64_t bits;
    } as = {.real = literal->real};
    if (literal->type->bytes == 8)
        return as.bits;
    as.single = (float)literal->real;
    return as.single_bits;
}

static void store(struct context *cx, unsigned char *bytes, const struct expr *value)
{
    const struct type *type = value->type;
    if (value->kind != EXPR_INITIALIZER) {
        store_bits(bytes, 0, 8 * pc_type_size(type), scalar_bits(cx, value));
        return;
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        const struct expr *part = value->operands.items[i];
        if (type->kind != TYPE_RECORD) {
            store(cx, bytes + i * pc_type_size(type->element), part);
            continue;
        }
        const struct field *field = pc_initialized_field(value, type->record, i);
        if (field->bits)
            store_bits(bytes + field->offset, field->bit_offset, field->bits,
                       scalar_bits(cx, part));
        else
            store(cx, bytes + field->offset, part);
    }
}

static const void *initial_bytes(struct context *cx, const struct variable *variable)
{
    if (!variable->initializer ||
        (variable->initializer->kind == EXPR_INITIALIZER && !variable->initializer->operands.count))
        return nullptr;
    unsigned char *bytes = pc_allocate(cx, (size_t)pc_type_size(variable->type));
    store(cx, bytes, variable->initializer);
    return bytes;
}

bool pc_is_fixed_table(const struct variable *variable)
{
    return variable->initializer && pc_innermost_element(variable->type)->is_const;
}

struct program_variable pc_settable(struct context *cx, const struct variable *variable)
{
    if (!pc_type_size(variable->type))
        pc_reject(cx, variable->at, "'%s' is declared but never given a size", variable->name);
    return (struct program_variable){.name = variable->name,
                                     .bytes = pc_type_size(variable->type),
                                     .initial = initial_bytes(cx, variable)};
}
