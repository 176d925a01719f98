/* Offsets and sizes, as nvcc gives them on x86-64. */
#include "parser.h"

enum { MAX_RECORD_DEPTH = 64 };

constexpr uint64_t MAX_RECORD_BITS = (uint64_t)8 << 40;

struct layout {
    struct class_info *info;
    unsigned packing; /* the most that a field is aligned to, or 0 */
    uint64_t bits;
    /* Unnamed bit-fields align nothing in C++, but would once the tree has named them. */
    unsigned unnamed_alignment;
};

static uint64_t round_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step * step;
}

static unsigned pragma_packing(struct parser *p, const struct class_info *info)
{
    unsigned bytes = 0;
    PC_EACH (packing, p->source->packings)
        if (info->head && packing->from <= info->head)
            bytes = packing->bytes;
    if (bytes & (bytes - 1))
        INVALID(p, info->record.at, "#pragma pack needs a power of two");
    return bytes;
}

static unsigned field_alignment(const struct layout *layout, struct field *field)
{
    unsigned alignment = layout->info->record.is_packed ? 1 : pc_type_alignment(field->type);
    if (field->alignment > alignment)
        alignment = field->alignment;
    if (layout->packing) {
        alignment = alignment < layout->packing ? alignment : layout->packing;
        field->alignment = alignment;
    }
    return alignment;
}

static void check_depth(struct parser *p, struct class_info *info, const struct type *part)
{
    const struct class_info *inner = class_of(pc_innermost_element(part));
    if (inner && inner->depth >= info->depth)
        info->depth = inner->depth + 1;
    if (info->depth > MAX_RECORD_DEPTH)
        pc_reject(p->cx, info->record.at, "structs nested more than %d deep, the limit",
                  MAX_RECORD_DEPTH);
}

static void place_field(struct parser *p, struct layout *layout, struct field *field,
                        bool is_unnamed)
{
    struct record *record = &layout->info->record;
    check_depth(p, layout->info, field->type);
    unsigned alignment = field_alignment(layout, field);
    uint64_t start = record->is_union ? 0 : layout->bits;
    uint64_t unit = 8 * pc_type_size(field->type);
    if (field->bits && (record->is_packed || layout->packing))
        UNSUPPORTED(p, record->at, "bit-fields in a packed struct");
    if (!field->bits || start % unit + field->bits > unit || field->alignment)
        start = round_up(start, 8ULL * alignment);
    field->bit_offset = field->bits ? (unsigned)(start % unit) : 0;
    field->offset = (start - field->bit_offset) / 8;
    uint64_t end = start + (field->bits ? field->bits : unit);
    if (end > MAX_RECORD_BITS)
        INVALID(p, record->at, "a struct of more than 2^40 bytes, the limit");
    if (end > layout->bits)
        layout->bits = end;
    unsigned *widest = is_unnamed ? &layout->unnamed_alignment : &record->alignment;
    if (alignment > *widest)
        *widest = alignment;
    PC_PUSH(p->cx, record->fields, field);
}

static struct field *new_field(struct parser *p, const char *name, const struct type *type)
{
    struct field *field = PC_NEW(p->cx, struct field);
    *field = (struct field){.name = pc_name(p->cx, name), .type = type};
    return field;
}

/* Whether the empty class, or a base of it, lies at the start of the type. */
static bool starts_with(struct parser *p, const struct type *type, const struct type *empty)
{
    const struct class_info *info = class_of(pc_innermost_element(type));
    if (!info)
        return false;
    pc_count_work(p);
    bool found = pc_base_distance(p, info->type, empty) >= 0;
    PC_EACH (base, class_of(empty)->bases)
        found = found || starts_with(p, type, base->type);
    PC_EACH (field, info->record.fields)
        found = found || (!(*field)->offset && starts_with(p, (*field)->type, empty));
    return found;
}

/* Two objects of one empty class never share an address. */
static bool must_not_come_first(struct parser *p, const struct class_info *info,
                                const struct type *part)
{
    PC_EACH (base, info->bases)
        if (class_of(base->type)->is_empty && starts_with(p, part, base->type))
            return true;
    return false;
}

/* C++ may put the next part inside a base, where C cannot. */
static void check_overlap(struct parser *p, const struct class_info *info, const struct type *next)
{
    const struct record *record = &info->record;
    PC_EACH (base, info->bases) {
        const struct class_info *part = class_of(base->type);
        if (base->field && base->field == record->fields.items[record->fields.count - 1] &&
            !part->is_plain &&
            round_up(part->data_bytes, pc_type_alignment(next)) < part->record.bytes)
            UNSUPPORTED(p, record->at, "a member placed in the padding of a base class");
    }
}

void pc_lay_out_class(struct parser *p, struct class_info *info)
{
    struct record *record = &info->record;
    struct layout layout = {.info = info, .packing = pragma_packing(p, info)};
    PC_EACH (base, info->bases)
        pc_require_complete(p, base->type, record->at);
    PC_EACH (base, info->bases) {
        if (class_of(base->type)->is_empty)
            continue;
        if (!record->fields.count && must_not_come_first(p, info, base->type))
            UNSUPPORTED(p, record->at, "an empty base that another base starts with");
        check_overlap(p, info, base->type);
        base->field = new_field(p, pc_format(p->cx, "base%zu_", record->fields.count), base->type);
        place_field(p, &layout, base->field, false);
    }
    PC_EACH (member, info->members) {
        pc_require_complete(p, (*member)->field->type, (*member)->position->at);
        if (!record->fields.count && must_not_come_first(p, info, (*member)->field->type))
            place_field(p, &layout, new_field(p, "unused_", &pc_char), false);
        check_overlap(p, info, (*member)->field->type);
        place_field(p, &layout, (*member)->field, (*member)->is_unnamed);
    }
    if (layout.unnamed_alignment > record->alignment)
        UNSUPPORTED(p, record->at, "an unnamed bit-field wider than the struct's other fields");
    info->is_empty = !record->fields.count;
    if (info->is_empty)
        place_field(p, &layout, new_field(p, "unused", &pc_char), false);
    record->is_packed |= layout.packing != 0;
    info->data_bytes = round_up(layout.bits, 8) / 8;
    if (!info->members.count && record->fields.count == 1 && !info->is_empty)
        info->data_bytes = class_of(record->fields.items[0]->type)->data_bytes;
    record->bytes = round_up(round_up(layout.bits, 8) / 8, record->alignment);
    record->is_complete = true;
}
