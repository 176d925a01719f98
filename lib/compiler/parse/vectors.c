/* OpenCL C's own types, and its vectors' components and literals. */
#include "parser.h"

const struct type *pc_vector_type(struct parser *p, const struct type *element, uint64_t count)
{
    struct type *type = PC_NEW(p->cx, struct type);
    *type = (struct type){.kind = TYPE_VECTOR,
                          .bytes = element->bytes * (unsigned)(count + (count == 3)),
                          .count = count,
                          .element = element};
    return type;
}

static void predeclare(struct parser *p, const char *name, const struct type *type)
{
    pc_add_symbol(p, p->source->global, SYMBOL_TYPE, pc_name(p->cx, name), p->source->first)->type =
        type;
}

void pc_declare_opencl_types(struct parser *p)
{
    static const struct {
        const char *name;
        const struct type *type;
        bool has_vectors;
    } types[] = {
        {"char", &pc_char, true},        {"uchar", &pc_uchar, true},
        {"short", &pc_short, true},      {"ushort", &pc_ushort, true},
        {"int", &pc_int, true},          {"uint", &pc_uint, true},
        {"long", &pc_long, true},        {"ulong", &pc_ulong, true},
        {"float", &pc_float, true},      {"double", &pc_double, true},
        {"half", &pc_half, true},        {"size_t", &pc_ulong, false},
        {"ptrdiff_t", &pc_long, false},  {"intptr_t", &pc_long, false},
        {"uintptr_t", &pc_ulong, false}, {"event_t", &pc_uint, false},
    };
    static const unsigned lengths[] = {2, 3, 4, 8, 16};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        predeclare(p, types[i].name, types[i].type);
        for (size_t j = 0; types[i].has_vectors && j < sizeof lengths / sizeof *lengths; j++)
            predeclare(p, pc_format(p->cx, "%s%u", types[i].name, lengths[j]),
                       pc_vector_type(p, types[i].type, lengths[j]));
    }
}

const struct type *pc_mask_type(struct parser *p, const struct type *vector)
{
    return pc_vector_type(p, pc_integer_type(vector->element->bytes, true), vector->count);
}

/* 0 if the letters do not suit a vector of this length. */
static size_t count_components(const char *letters, size_t length)
{
    static const char *const halves[] = {"lo", "hi", "even", "odd"};
    for (size_t i = 0; i < sizeof halves / sizeof *halves; i++)
        if (!strcmp(letters, halves[i]))
            return (length + 1) / 2;
    bool is_numeric = letters[0] == 's' || letters[0] == 'S';
    const char *names = is_numeric ? "0123456789abcdef" : "xyzw";
    size_t count = 0;
    for (letters += is_numeric; *letters; letters++, count++) {
        const char *found = strchr(names, is_numeric ? *letters | ' ' : *letters);
        if (!found || (size_t)(found - names) >= length)
            return 0;
    }
    return count <= 4 || count == 8 || count == 16 ? count : 0;
}

struct expr *pc_select_components(struct parser *p, struct expr *vector, const char *letters)
{
    const struct type *type = vector->type;
    size_t count = count_components(letters, type->count);
    if (!count)
        INVALID(p, vector->at, "'%s' has no component '%s'", pc_show_type(p, type), letters);
    const struct type *result =
        count == 1 ? type->element : pc_vector_type(p, type->element, count);
    struct expr *expr =
        pc_expr(p->cx, EXPR_SWIZZLE, pc_qualify(p, result, pc_qualifiers(type)), vector->at);
    expr->text = letters;
    expr->operands = pc_list_of(p, vector);
    return expr;
}

struct expr *pc_vector_literal(struct parser *p, const struct type *type, expr_list parts,
                               struct place at)
{
    if (parts.count == 1)
        return pc_convert_explicitly(p, parts.items[0], type);
    struct expr *expr = pc_expr(p->cx, EXPR_INITIALIZER, pc_unqualified(p->cx, type), at);
    uint64_t count = 0;
    PC_EACH (part, parts) {
        const struct type *actual = (*part)->type;
        bool is_vector = actual->kind == TYPE_VECTOR && pc_alike(actual->element, type->element);
        struct expr *value = is_vector ? *part : pc_convert_implicitly(p, *part, type->element);
        count += is_vector ? actual->count : 1;
        PC_PUSH(p->cx, expr->operands, value);
    }
    if (count != type->count)
        INVALID(p, at, "a '%s' cannot be made of %u components", pc_show_type(p, type),
                (unsigned)count);
    return expr;
}
