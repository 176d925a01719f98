/*
 * Records, with the tree's layout to the byte, since the host and the other dialect share them. One
 * that C's rules would lay out differently is printed packed, with its gaps spelt out.
 */
#include "printer.h"

struct layout {
    bool is_natural;
    bool is_defined;
    unsigned alignment; /* what the record gets without asking */
    struct map gaps;    /* for a field that follows one, the number of bits in it */
    uint64_t end;       /* of the last field, in bits */
};

static uint64_t round_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step * step;
}

static uint64_t first_bit(const struct field *field)
{
    return 8 * field->offset + field->bit_offset;
}

static uint64_t end_bit(const struct field *field)
{
    return first_bit(field) + (field->bits ? field->bits : 8 * pc_type_size(field->type));
}

static unsigned field_alignment(const struct field *field)
{
    unsigned alignment = pc_type_alignment(field->type);
    return field->alignment > alignment ? field->alignment : alignment;
}

static uint64_t natural_first_bit(const struct field *field, uint64_t end)
{
    uint64_t unit = 8 * (uint64_t)field_alignment(field);
    return field->bits && end % unit + field->bits <= unit ? end : round_up(end, unit);
}

static struct layout *layout_of(struct printer *p, const struct record *record)
{
    struct layout *layout = pc_map_get(&p->layouts, record);
    if (layout)
        return layout;
    layout = PC_NEW(p->cx, struct layout);
    *layout = (struct layout){.is_natural = record->fields.count > 0, .alignment = 1};
    PC_EACH (field, record->fields) {
        uint64_t end = record->is_union ? 0 : layout->end;
        layout->is_natural &= first_bit(*field) == natural_first_bit(*field, end);
        if (first_bit(*field) > end) {
            uint64_t *gap = PC_NEW(p->cx, uint64_t);
            *gap = first_bit(*field) - end;
            pc_map_put(p->cx, &layout->gaps, *field, gap);
        }
        if (end_bit(*field) > layout->end)
            layout->end = end_bit(*field);
        if (field_alignment(*field) > layout->alignment)
            layout->alignment = field_alignment(*field);
    }
    layout->is_natural &= layout->alignment <= record->alignment &&
                          round_up(layout->end, 8ULL * record->alignment) == 8 * record->bytes;
    if (!layout->is_natural)
        layout->alignment = 1;
    pc_map_put(p->cx, &p->layouts, record, layout);
    return layout;
}

static uint64_t gap_before(struct printer *p, const struct record *record,
                           const struct field *field)
{
    const struct layout *layout = layout_of(p, record);
    const uint64_t *gap = layout->is_natural ? nullptr : pc_map_get(&layout->gaps, field);
    return gap ? *gap : 0;
}

bool pc_follows_padding(struct printer *p, const struct record *record, const struct field *field)
{
    return !field->bits && gap_before(p, record, field) >= 8;
}

static void print_padding(struct printer *p, uint64_t before_byte, uint64_t bytes)
{
    pc_appendf(p->cx, p->out, "    char pc_gap%llu[%llu];\n", (unsigned long long)before_byte,
               (unsigned long long)bytes);
}

static void print_field(struct printer *p, const struct record *record, const struct field *field)
{
    uint64_t gap = gap_before(p, record, field);
    if (pc_follows_padding(p, record, field))
        print_padding(p, field->offset, gap / 8);
    for (uint64_t left = field->bits ? gap : 0; left; left -= left < 32 ? left : 32)
        pc_appendf(p->cx, p->out, "    unsigned : %u;\n", left < 32 ? (unsigned)left : 32);

    const char *suffix = "";
    if (field->bits)
        suffix = pc_format(p->cx, " : %u", field->bits);
    else if (layout_of(p, record)->is_natural)
        suffix = pc_alignment_suffix(p, field->alignment);
    /* A const member would forbid the assignments that restore a paused thread. */
    const struct type *type = pc_without_const(p->cx, field->type);
    pc_appendf(p->cx, p->out, "    %s%s;\n",
               pc_declaration(p, type, SPACE_UNKNOWN, pc_field_name(p, record, field)), suffix);
}

static const char *keyword(const struct record *record)
{
    return record->is_union ? "union" : "struct";
}

static void define(struct printer *p, const struct record *record)
{
    if (!record->is_complete || (p->is_cuda && record->native))
        return;
    struct layout *layout = layout_of(p, record);
    if (layout->is_defined)
        return;
    layout->is_defined = true;
    PC_EACH (field, record->fields) {
        const struct type *type = pc_innermost_element((*field)->type);
        if (type->kind == TYPE_RECORD)
            define(p, type->record);
    }

    p->at = record->at;
    const char *name = pc_record_name(p, record);
    /* NVRTC silently ignores an attribute that follows the closing brace. */
    pc_appendf(
        p->cx, p->out, "\n%s%s%s %s {\n", keyword(record),
        layout->is_natural ? "" : " __attribute__((packed))",
        pc_alignment_suffix(p, record->alignment > layout->alignment ? record->alignment : 0),
        name);
    PC_EACH (field, record->fields)
        print_field(p, record, *field);
    uint64_t used = round_up(layout->end, 8) / 8;
    if (!layout->is_natural && used < record->bytes)
        print_padding(p, record->bytes, record->bytes - (record->is_union ? 0 : used));
    pc_put(p, "};\n");
    if (p->is_cuda)
        pc_appendf(p->cx, p->out, "static_assert(sizeof(%s) == %llu, \"as on the host\");\n", name,
                   (unsigned long long)record->bytes);
}

void pc_print_records(struct printer *p)
{
    struct text *out = p->out, definitions = {};
    p->out = &definitions;
    for (size_t i = 0; i < p->records.count; i++)
        define(p, p->records.items[i]);
    p->out = out;

    if (p->records.count)
        pc_put(p, "\n");
    PC_EACH (record, p->records) {
        const char *name = pc_record_name(p, *record);
        if (p->is_cuda)
            pc_appendf(p->cx, out, "%s %s;\n", keyword(*record), name);
        else
            pc_appendf(p->cx, out, "typedef %s %s %s;\n", keyword(*record), name, name);
    }
    if (p->aliases.length)
        pc_appendf(p->cx, out, "\n%s", p->aliases.chars);
    if (definitions.length)
        pc_put(p, definitions.chars);
}
