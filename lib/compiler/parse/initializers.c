/*
 * Braced lists. One is first read with no type, as an EXPR_INITIALIZER of pc_braces_type. An item
 * with a designator is an EXPR_MEMBER (its text) or EXPR_INDEX (its integer) of that type too.
 */
#include "parser.h"

enum { MAX_DESIGNATED_INDEX = 1 << 20 };

/* The items of a list that are not yet used. */
struct items {
    struct expr **next, **end;
};

static struct expr *parse_item(struct parser *p)
{
    struct expr *item = nullptr;
    struct place at = p->next->at;
    if (take(p, ".")) {
        item = pc_expr(p->cx, EXPR_MEMBER, &pc_braces_type, at);
        item->text = pc_expect_identifier(p);
    } else if (sees(p, "[") && spells(pc_skip_group(p->next), "=")) {
        p->next++;
        item = pc_expr(p->cx, EXPR_INDEX, &pc_braces_type, at);
        item->integer = pc_parse_natural(p, "a designator", MAX_DESIGNATED_INDEX);
        pc_expect(p, "]");
    } else {
        return pc_parse_clause(p);
    }
    if (!take(p, "=") && !sees(p, "{"))
        UNSUPPORTED(p, at, "a nested designator");
    item->operands = pc_list_of(p, pc_parse_clause(p));
    return item;
}

static void add_item(struct parser *p, void *list)
{
    struct expr *item = parse_item(p);
    PC_PUSH(p->cx, *(expr_list *)list, item);
}

struct expr *pc_parse_braces(struct parser *p)
{
    struct expr *braces = pc_expr(p->cx, EXPR_INITIALIZER, &pc_braces_type, p->next->at);
    pc_expect(p, "{");
    struct parser inside = *p;
    inside.in_angles = false;
    pc_descend(&inside);
    for (bool more = true; more && !sees(&inside, "}"); more = take(&inside, ","))
        pc_parse_item(&inside, add_item, &braces->operands);
    p->next = inside.next;
    pc_expect(p, "}");
    return braces;
}

static bool is_designated(const struct expr *item)
{
    return item->type == &pc_braces_type && item->kind != EXPR_INITIALIZER;
}

static bool is_aggregate(const struct type *type)
{
    return type->kind == TYPE_ARRAY || (class_of(type) && !class_of(type)->has_constructors);
}

bool pc_is_string_for(const struct expr *expr, const struct type *type)
{
    return expr->kind == EXPR_STRING && type->kind == TYPE_ARRAY &&
           type->element->kind == TYPE_INTEGER && type->element->bytes == 1;
}

struct expr *pc_zeroed(struct parser *p, const struct type *type, struct place at)
{
    pc_require_complete(p, type, at);
    struct expr *expr = pc_expr(p->cx, EXPR_INITIALIZER, pc_unqualified(p->cx, type), at);
    if (class_of(type) && type->record->is_union)
        expr->field = type->record->fields.items[0];
    return expr;
}

static struct expr *from_string(struct parser *p, const struct expr *string,
                                const struct type *type)
{
    struct text bytes = pc_string_bytes(p, string->text, string->at);
    if (type->count && bytes.length > type->count)
        INVALID(p, string->at, "the string is longer than its array");
    if (!type->count)
        type = pc_array_of(p->cx, type->element, bytes.length + 1);
    struct expr *expr = pc_zeroed(p, type, string->at);
    for (size_t i = 0; i < bytes.length; i++)
        PC_PUSH(p->cx, expr->operands,
                pc_integer_at(p, expr->type->element, (unsigned char)bytes.chars[i], string->at));
    return expr;
}

struct expr *pc_field_default(struct parser *p, const struct symbol *field, struct body *body)
{
    struct parser detour = pc_detour(p, field->initializer, field->home);
    detour.block = p->block;
    detour.body = body;
    return pc_parse_initializer(&detour, field->type);
}

static struct expr *fill(struct parser *p, struct items *items, const struct type *type,
                         bool has_braces, struct place at);

/* One part of an aggregate, which takes several items if its own braces were left out. */
static struct expr *take_part(struct parser *p, struct items *items, const struct type *type)
{
    struct expr *item = *items->next;
    if (is_aggregate(type) && item->type != &pc_braces_type && !pc_is_string_for(item, type) &&
        pc_conversion_rank(p, item, type, true) == RANK_NONE) {
        struct expr **before = items->next;
        struct expr *part = fill(p, items, type, false, item->at);
        if (items->next == before)
            INVALID(p, item->at, "too many initialisers for '%s'", pc_show_type(p, type));
        return part;
    }
    items->next++;
    return pc_convert_implicitly(p, item, type);
}

static const struct symbol *member_at(const struct type *type, size_t field_index)
{
    const struct class_info *info = class_of(type);
    size_t bases = info ? info->record.fields.count - info->members.count : 0;
    return info && field_index >= bases ? info->members.items[field_index - bases] : nullptr;
}

static const struct type *part_type(const struct type *type, size_t index)
{
    if (member_at(type, index))
        return member_at(type, index)->type;
    return class_of(type) ? type->record->fields.items[index]->type : type->element;
}

static struct expr *default_part(struct parser *p, const struct type *type, size_t index,
                                 struct place at)
{
    const struct symbol *member = member_at(type, index);
    pc_descend(p);
    struct expr *value = member && member->initializer
                             ? pc_field_default(p, member, nullptr)
                             : pc_zero_value(p, part_type(type, index), at);
    p->depth--;
    return value;
}

static size_t designated_index(struct parser *p, const struct expr *item, const struct type *type)
{
    if (item->kind == EXPR_INDEX && type->kind == TYPE_ARRAY)
        return item->integer;
    for (size_t i = 0; class_of(type) && i < type->record->fields.count; i++)
        if (item->kind == EXPR_MEMBER && type->record->fields.items[i]->name == item->text)
            return i;
    INVALID(p, item->at, "the designator names no part of '%s'", pc_show_type(p, type));
}

static uint64_t part_count(const struct type *type)
{
    if (class_of(type))
        return class_of(type)->is_empty ? 0 : type->record->fields.count;
    return type->count ? type->count : UINT64_MAX;
}

/* Gives the index of the part that comes next, or `count` if this aggregate takes no more. */
static size_t next_part(struct parser *p, struct items *items, const struct type *type,
                        size_t index, bool has_braces)
{
    struct expr *item = *items->next;
    uint64_t count = part_count(type);
    if (is_designated(item)) {
        index = has_braces ? designated_index(p, item, type) : count;
        if (index < count)
            *items->next = item->operands.items[0];
        return index;
    }
    while (index < count && member_at(type, index) && member_at(type, index)->is_unnamed)
        index++;
    return index;
}

static struct expr *fill(struct parser *p, struct items *items, const struct type *type,
                         bool has_braces, struct place at)
{
    struct expr *expr = pc_zeroed(p, type, at);
    expr_list *parts = &expr->operands;
    bool is_union = class_of(type) && type->record->is_union;
    pc_descend(p);
    for (size_t index = 0; items->next < items->end && !(is_union && parts->count); index++) {
        index = next_part(p, items, type, index, has_braces);
        if (index >= part_count(type))
            break;
        struct expr *part = take_part(p, items, part_type(type, index));
        size_t slot = is_union ? 0 : index;
        while (parts->count <= slot)
            PC_PUSH(p->cx, *parts, nullptr);
        parts->items[slot] = part;
        if (is_union)
            expr->field = type->record->fields.items[index];
    }
    if (type->kind == TYPE_ARRAY && !type->count)
        type = expr->type = pc_array_of(p->cx, expr->type->element, parts->count);
    if (is_union && !parts->count && pc_needs_construction(type))
        UNSUPPORTED(p, at, "a union with a default member initialiser");
    if (!is_union && pc_needs_construction(type) && part_count(type) > MAX_DESIGNATED_INDEX)
        UNSUPPORTED(p, at, "a list for so large an array of objects");
    while (!is_union && pc_needs_construction(type) && parts->count < part_count(type))
        PC_PUSH(p->cx, *parts, nullptr);
    for (size_t i = 0; i < parts->count; i++)
        if (!parts->items[i])
            parts->items[i] = default_part(p, type, i, at);
    p->depth--;
    return expr;
}

struct expr *pc_zero_value(struct parser *p, const struct type *type, struct place at)
{
    if (is_aggregate(type))
        return fill(p, &(struct items){}, type, true, at);
    if (class_of(type))
        return pc_construct(p, type, (expr_list){}, at);
    if (is_reference(type))
        INVALID(p, at, "a reference has no initialiser");
    if (is_integral(type))
        return pc_integer_at(p, pc_unqualified(p->cx, type), 0, at);
    return pc_convert_explicitly(p, pc_integer_at(p, &pc_int, 0, at), type);
}

static struct expr *from_constructor(struct parser *p, struct expr *braces, const struct type *type)
{
    PC_EACH (item, braces->operands)
        if (is_designated(*item))
            INVALID(p, (*item)->at, "'%s' takes no designators", pc_show_type(p, type));
    if (class_of(type)) {
        if (braces->operands.count && class_of(type)->takes_list)
            UNSUPPORTED(p, braces->at, "std::initializer_list");
        return pc_construct(p, type, braces->operands, braces->at);
    }
    if (!braces->operands.count)
        return pc_zero_value(p, type, braces->at);
    struct expr *first = braces->operands.items[0];
    if (type->kind == TYPE_VECTOR && !pc_alike(first->type, type)) {
        expr_list parts = braces->operands;
        uint64_t count = 0;
        PC_EACH (part, parts)
            count += (*part)->type->kind == TYPE_VECTOR ? (*part)->type->count : 1;
        for (; count < type->count; count++)
            PC_PUSH(p->cx, parts, pc_zero_value(p, type->element, braces->at));
        return pc_vector_literal(p, type, parts, braces->at);
    }
    if (braces->operands.count > 1)
        INVALID(p, braces->at, "too many initialisers for '%s'", pc_show_type(p, type));
    return enum_of(type) ? pc_convert_explicitly(p, first, type)
                         : pc_convert_implicitly(p, first, type);
}

struct expr *pc_from_braces(struct parser *p, struct expr *braces, const struct type *type)
{
    if (braces->kind == EXPR_STRING)
        return from_string(p, braces, type);
    pc_require_complete(p, type, braces->at);
    if (!is_aggregate(type))
        return from_constructor(p, braces, type);
    expr_list list = braces->operands;
    if (list.count == 1 && (pc_is_string_for(list.items[0], type) ||
                            pc_base_distance(p, list.items[0]->type, type) >= 0))
        return pc_convert_implicitly(p, list.items[0], type);
    struct items items = {list.items, list.count ? list.items + list.count : list.items};
    if (class_of(type) && list.count)
        PC_EACH (base, class_of(type)->bases)
            if (!base->field)
                UNSUPPORTED(p, braces->at, "a braced list for a class with an empty base");
    struct expr *expr = fill(p, &items, type, true, braces->at);
    if (items.next != items.end)
        INVALID(p, (*items.next)->at, "too many initialisers for '%s'", pc_show_type(p, type));
    return expr;
}

struct expr *pc_parse_initializer(struct parser *p, const struct type *type)
{
    struct place at = p->next->at;
    if (take(p, "=") || (is_cuda(p) && sees(p, "{")))
        return pc_convert_implicitly(p, pc_parse_clause(p), type);
    if (!is_cuda(p) || !sees(p, "("))
        return nullptr;
    expr_list arguments = pc_parse_call_arguments(p);
    if (is_reference(type) && arguments.count == 1)
        return pc_convert_implicitly(p, arguments.items[0], type);
    return pc_construct(p, type, arguments, at);
}
