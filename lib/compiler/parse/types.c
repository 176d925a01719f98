/* Making and comparing types, with the distinctions that C++ draws. */
#include "parser.h"

const struct type pc_auto_type = {.kind = TYPE_OPAQUE, .name = "auto"};
const struct type pc_braces_type = {.kind = TYPE_OPAQUE, .name = "a braced list"};
const struct type pc_signed_char = {
    .kind = TYPE_INTEGER, .bytes = 1, .is_signed = true, .name = "signed char"};

static struct type *copy_type(struct parser *p, const struct type *model)
{
    struct type *type = PC_NEW(p->cx, struct type);
    *type = *model;
    return type;
}

uint64_t pc_qualifiers(const struct type *type)
{
    type = pc_innermost_element(type);
    return (type->is_const ? KEY_BIT(KEY_CONST) : 0) |
           (type->is_volatile ? KEY_BIT(KEY_VOLATILE) : 0);
}

static const struct type *requalify(struct parser *p, const struct type *type, uint64_t keywords,
                                    bool value)
{
    if (is_reference(type) ||
        !(keywords & (KEY_BIT(KEY_CONST) | KEY_BIT(KEY_VOLATILE) | KEY_BIT(KEY_RESTRICT))))
        return type;
    if (type->kind == TYPE_ARRAY)
        return pc_array_of(p->cx, requalify(p, type->element, keywords, value), type->count);
    struct type *copy = copy_type(p, type);
    if (has_keyword(keywords, KEY_CONST))
        copy->is_const = value;
    if (has_keyword(keywords, KEY_VOLATILE))
        copy->is_volatile = value;
    if (has_keyword(keywords, KEY_RESTRICT) && type->kind == TYPE_POINTER)
        copy->is_restrict = value;
    return copy;
}

const struct type *pc_qualify(struct parser *p, const struct type *type, uint64_t keywords)
{
    return requalify(p, type, keywords, true);
}

const struct type *pc_without(struct parser *p, const struct type *type, uint64_t keywords)
{
    return requalify(p, type, keywords & pc_qualifiers(type), false);
}

const struct type *pc_reference_to(struct parser *p, const struct type *type, bool is_rvalue)
{
    if (type->kind == TYPE_VOID)
        INVALID(p, p->next->at, "a reference to void");
    is_rvalue &= !is_reference(type) || is_rvalue_reference(type);
    return copy_type(p, &(struct type){.kind = TYPE_POINTER,
                                       .bytes = 8,
                                       .element = referred(type),
                                       .name = is_rvalue ? "&&" : "&"});
}

const struct type *pc_pointer_into(struct parser *p, const struct type *type, enum space space)
{
    if (is_cuda(p))
        return pc_pointer_to(p->cx, type, SPACE_UNKNOWN);
    return pc_pointer_to(p->cx, type, space ? space : SPACE_PRIVATE);
}

const struct type *pc_stored_type(struct parser *p, const struct type *type)
{
    return is_reference(type) ? pc_pointer_into(p, type->element, SPACE_UNKNOWN) : type;
}

const struct type *pc_decayed_type(struct parser *p, const struct type *type)
{
    if (type->kind == TYPE_ARRAY)
        return pc_pointer_into(p, type->element, SPACE_UNKNOWN);
    return pc_unqualified(p->cx, type);
}

bool pc_alike(const struct type *a, const struct type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->bytes != b->bytes || a->is_signed != b->is_signed ||
        a->count != b->count || a->record != b->record || a->space != b->space)
        return false;
    if (a->name != b->name && (!a->name || !b->name || strcmp(a->name, b->name) != 0))
        return false;
    if (a->kind == TYPE_POINTER)
        return pc_identical(a->element, b->element);
    return !a->element || pc_alike(a->element, b->element);
}

bool pc_identical(const struct type *a, const struct type *b)
{
    return pc_qualifiers(a) == pc_qualifiers(b) && pc_alike(a, b);
}

const struct type *pc_promoted_type(const struct type *type)
{
    if (type->kind == TYPE_FLOAT)
        return type->bytes == 8 ? &pc_double : type->bytes == 4 ? &pc_float : &pc_half;
    if (enum_of(type) && enum_of(type)->promoted)
        return enum_of(type)->promoted;
    if (type->bytes < 4)
        return &pc_int;
    if (type->name)
        return type->is_signed ? &pc_long_long : &pc_ulong_long;
    return pc_integer_type(type->bytes, type->is_signed);
}

const struct type *pc_usual_type(const struct type *a, const struct type *b)
{
    a = pc_promoted_type(a);
    b = pc_promoted_type(b);
    if (a->kind != b->kind)
        return a->kind == TYPE_FLOAT ? a : b;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? a : b;
    if (a->name || b->name)
        return a->is_signed && b->is_signed ? &pc_long_long : &pc_ulong_long;
    return a->is_signed ? b : a;
}

bool pc_holds_auto(const struct type *type)
{
    while (type->element)
        type = type->element;
    return type->name == pc_auto_type.name;
}

static const struct type *fill_auto(struct parser *p, const struct type *type,
                                    const struct type *actual, struct place at)
{
    if (!type->element)
        return pc_qualify(p, actual, pc_qualifiers(type));
    if (type->kind != TYPE_POINTER || actual->kind != TYPE_POINTER)
        INVALID(p, at, "cannot deduce '%s' from '%s'", pc_show_type(p, type),
                pc_show_type(p, actual));
    struct type *filled = copy_type(p, type);
    filled->element = fill_auto(p, type->element, actual->element, at);
    return filled;
}

const struct type *pc_deduce_auto(struct parser *p, const struct type *type, struct expr *value)
{
    if (value->type == &pc_braces_type)
        UNSUPPORTED(p, value->at, "deducing a type from a braced list");
    if (!is_reference(type))
        return fill_auto(p, type, pc_decayed_type(p, value->type), value->at);
    value = pc_unfolded(p, value);
    return pc_reference_to(p, fill_auto(p, type->element, value->type, value->at),
                           is_rvalue_reference(type) && !pc_is_lvalue(p, value));
}

void pc_require_complete(struct parser *p, const struct type *type, struct place at)
{
    struct class_info *info = class_of(pc_innermost_element(type));
    if (info)
        pc_complete_class(p, info);
    if (type->kind == TYPE_VOID || type->kind == TYPE_OPAQUE || (info && !info->record.is_complete))
        INVALID(p, at, "'%s' is an incomplete type", pc_show_type(p, type));
}

const char *pc_show_type(struct parser *p, const struct type *type)
{
    static const char *const spaces[] = {"", "", "__local ", "__global ", "__constant "};
    if (is_reference(type))
        return pc_format(p->cx, "%s %s", pc_type_describe(p->cx, type->element), type->name);
    if (enum_of(type))
        return type->record->name;
    return pc_format(p->cx, "%s%s", spaces[type->space], pc_type_describe(p->cx, type));
}
