#include "shapes.h"

static struct shape *new_shape(struct shapes *s, enum shape_kind kind, size_t part_count)
{
    struct shape *shape = PC_NEW(s->cx, struct shape);
    *shape = (struct shape){.kind = kind,
                            .part_count = part_count,
                            .parts = PC_NEW_ARRAY(s->cx, struct shape *, part_count)};
    return shape;
}

struct shape *pc_shape_root(struct shape *shape)
{
    for (; shape->merged; shape = shape->merged)
        if (shape->merged->merged)
            shape->merged = shape->merged->merged;
    return shape;
}

struct shape *pc_space_cell(struct shapes *s, enum space space)
{
    struct shape *cell = new_shape(s, SHAPE_CELL, 0);
    cell->space = space;
    cell->because = s->at;
    return cell;
}

struct shape *pc_pointer_shape(struct shapes *s, struct shape *cell, struct shape *target)
{
    struct shape *pointer = new_shape(s, SHAPE_POINTER, 2);
    pointer->parts[POINTER_CELL] = cell;
    pointer->parts[POINTER_TARGET] = target;
    return pointer;
}

/* ---- From types ---- */

static bool leads_to(struct shapes *s, const struct record *from, const struct record *to,
                     struct map *seen)
{
    PC_EACH (field, from->fields) {
        const struct record *next = pc_record_under((*field)->type);
        if (next && pc_map_add(s->cx, seen, next) && (next == to || leads_to(s, next, to, seen)))
            return true;
    }
    return false;
}

static struct shape *empty_record_shape(struct shapes *s, const struct record *record)
{
    struct shape *shape = new_shape(s, SHAPE_RECORD, record->fields.count);
    shape->record = record;
    return shape;
}

/* For memory that is seen in ways that do not line up: any of its pointers may be any other. */
static void tie_pointers(struct shapes *s, struct shape *shape, struct shape *cell)
{
    shape = pc_shape_root(shape);
    if (shape->kind == SHAPE_POINTER)
        pc_unify(s, cell, shape->parts[POINTER_CELL]);
    for (size_t i = 0; shape->kind == SHAPE_RECORD && i < shape->part_count; i++)
        if (shape->parts[i])
            tie_pointers(s, shape->parts[i], cell);
}

static struct shape *fill_fields(struct shapes *s, struct shape *shape)
{
    const struct record *record = shape->record;
    size_t holders = 0;
    for (size_t i = 0; i < shape->part_count; i++) {
        shape->parts[i] = pc_shape_of_type(s, record->fields.items[i]->type);
        holders += shape->parts[i]->kind != SHAPE_BLANK;
    }
    if (record->is_union && holders > 1)
        tie_pointers(s, shape, pc_space_cell(s, SPACE_UNKNOWN));
    return shape;
}

/* The one shape of a record that leads back to itself, such as a list's node; else NULL. */
static struct shape *only_shape(struct shapes *s, const struct record *record)
{
    if (!pc_map_add(s->cx, &s->searched, record))
        return pc_map_get(&s->only_shapes, record);
    if (!leads_to(s, record, record, &(struct map){}))
        return nullptr;
    struct shape *shape = empty_record_shape(s, record);
    shape->is_fixed = true;
    pc_map_put(s->cx, &s->only_shapes, record, shape);
    fill_fields(s, shape);
    for (size_t i = 0; i < shape->part_count; i++)
        pc_fix_shape(shape->parts[i]);
    return shape;
}

struct shape *pc_shape_of_type(struct shapes *s, const struct type *type)
{
    type = pc_innermost_element(type);
    if (!pc_type_holds_pointer(type))
        return new_shape(s, SHAPE_BLANK, 0);
    if (type->kind == TYPE_POINTER)
        return pc_pointer_shape(s, pc_space_cell(s, SPACE_UNKNOWN),
                                pc_shape_of_type(s, type->element));
    struct shape *only = only_shape(s, type->record);
    return only ? only : fill_fields(s, empty_record_shape(s, type->record));
}

static struct shape *part_of(struct shapes *s, struct shape *shape, enum shape_kind kind,
                             const struct record *record, size_t index)
{
    shape = pc_shape_root(shape);
    if (shape->kind != kind || shape->record != record)
        pc_refuse(s->cx, s->at,
                  "memory that holds pointers is read here as another type, which hides their "
                  "address spaces from OpenCL C");
    return shape->parts[index];
}

struct shape *pc_pointer_part(struct shapes *s, struct shape *pointer, size_t part)
{
    return part_of(s, pointer, SHAPE_POINTER, nullptr, part);
}

struct shape *pc_field_part(struct shapes *s, struct shape *shape, const struct record *record,
                            size_t index)
{
    return part_of(s, shape, SHAPE_RECORD, record, index);
}

/* ---- Unifying ---- */

void pc_fix_shape(struct shape *shape)
{
    shape = pc_shape_root(shape);
    if (shape->is_fixed)
        return;
    shape->is_fixed = true;
    for (size_t i = 0; i < shape->part_count; i++)
        pc_fix_shape(shape->parts[i]);
}

static const char *describe_cell(struct context *cx, const struct shape *cell)
{
    static const char *const names[] = {[SPACE_PRIVATE] = "a thread's own",
                                        [SPACE_SHARED] = "shared",
                                        [SPACE_GLOBAL] = "global",
                                        [SPACE_CONSTANT] = "constant"};
    return pc_format(cx, "%s memory (line %u)", names[cell->space], cell->because.line);
}

static void unify_cells(struct shapes *s, struct shape *kept, const struct shape *other)
{
    if (kept->space && other->space && kept->space != other->space)
        pc_refuse(s->cx, s->at,
                  "%s points into both %s and %s; in OpenCL C a pointer keeps to one address space",
                  s->subject ? pc_format(s->cx, "'%s'", s->subject) : "a pointer",
                  describe_cell(s->cx, kept), describe_cell(s->cx, other));
    if (!kept->space) {
        kept->space = other->space;
        kept->because = other->because;
    }
}

void pc_unify(struct shapes *s, struct shape *a, struct shape *b)
{
    a = pc_shape_root(a);
    b = pc_shape_root(b);
    if (a == b)
        return;
    if (a->kind == SHAPE_BLANK && b->kind != SHAPE_BLANK) {
        pc_unify(s, b, a);
        return;
    }
    if (b->kind != SHAPE_BLANK && (a->kind != b->kind || a->record != b->record)) {
        struct shape *cell = pc_space_cell(s, SPACE_UNKNOWN);
        tie_pointers(s, a, cell);
        tie_pointers(s, b, cell);
        return;
    }
    if (a->kind == SHAPE_CELL)
        unify_cells(s, a, b);
    if (a->is_fixed || b->is_fixed) {
        pc_fix_shape(a);
        pc_fix_shape(b);
    }
    b->merged = a;
    for (size_t i = 0; i < b->part_count; i++)
        pc_unify(s, a->parts[i], b->parts[i]);
}

void pc_list_cells(struct shapes *s, struct shape *shape, struct map *seen, shape_list *cells)
{
    shape = pc_shape_root(shape);
    if (shape->is_fixed || !pc_map_add(s->cx, seen, shape))
        return;
    if (shape->kind == SHAPE_CELL)
        PC_PUSH(s->cx, *cells, shape);
    for (size_t i = 0; i < shape->part_count; i++)
        pc_list_cells(s, shape->parts[i], seen, cells);
}

struct shape *pc_copy_shape(struct shapes *s, struct shape *shape, struct map *copies)
{
    shape = pc_shape_root(shape);
    struct shape *copy = shape->is_fixed ? shape : pc_map_get(copies, shape);
    if (copy)
        return copy;
    copy = new_shape(s, shape->kind, shape->part_count);
    struct shape **parts = copy->parts;
    *copy = *shape;
    copy->parts = parts;
    copy->variant = nullptr;
    pc_map_put(s->cx, copies, shape, copy);
    for (size_t i = 0; i < shape->part_count; i++)
        parts[i] = pc_copy_shape(s, shape->parts[i], copies);
    return copy;
}

/* ---- Back to types ---- */

enum space pc_settled_space(struct shape *cell)
{
    enum space space = pc_shape_root(cell)->space;
    return space ? space : SPACE_GLOBAL;
}

/* Appends a digit for each space that the type would hold. */
static void spell_spaces(struct shapes *s, const struct type *type, struct shape *shape,
                         struct text *digits)
{
    type = pc_innermost_element(type);
    if (type->kind == TYPE_POINTER) {
        pc_appendf(s->cx, digits, "%d",
                   (int)pc_settled_space(pc_pointer_part(s, shape, POINTER_CELL)));
        spell_spaces(s, type->element, pc_pointer_part(s, shape, POINTER_TARGET), digits);
    } else if (pc_type_holds_pointer(type) && !only_shape(s, type->record)) {
        for (size_t i = 0; i < type->record->fields.count; i++)
            spell_spaces(s, type->record->fields.items[i]->type,
                         pc_field_part(s, shape, type->record, i), digits);
    }
}

static struct record *variant_of(struct shapes *s, const struct type *type, struct shape *shape)
{
    struct context *cx = s->cx;
    const struct record *record = type->record;
    struct text spelt = {};
    pc_appendf(cx, &spelt, "%p ", (const void *)record);
    spell_spaces(s, type, shape, &spelt);
    const char *key = pc_name(cx, spelt.chars);
    struct record *variant = pc_map_get(&s->variants, key);
    if (variant)
        return variant;
    variant = PC_NEW(cx, struct record);
    pc_map_put(cx, &s->variants, key, variant);
    *variant = *record;
    variant->fields.items = PC_NEW_ARRAY(cx, struct field *, record->fields.count);
    variant->fields.capacity = record->fields.count;
    for (size_t i = 0; i < record->fields.count; i++) {
        struct field *field = variant->fields.items[i] = PC_NEW(cx, struct field);
        *field = *record->fields.items[i];
        field->type = pc_settled_type(s, field->type, pc_field_part(s, shape, record, i));
    }
    return variant;
}

const struct type *pc_settled_type(struct shapes *s, const struct type *type, struct shape *shape)
{
    if (!pc_type_holds_pointer(type))
        return type;
    struct type *settled = PC_NEW(s->cx, struct type);
    *settled = *type;
    if (type->kind == TYPE_RECORD) {
        shape = pc_shape_root(shape);
        if (!shape->variant || shape->record != type->record)
            shape->variant = variant_of(s, type, shape);
        settled->record = shape->variant;
    } else if (type->kind == TYPE_ARRAY) {
        settled->element = pc_settled_type(s, type->element, shape);
    } else {
        settled->space = pc_settled_space(pc_pointer_part(s, shape, POINTER_CELL));
        settled->element =
            pc_settled_type(s, type->element, pc_pointer_part(s, shape, POINTER_TARGET));
    }
    return settled;
}
