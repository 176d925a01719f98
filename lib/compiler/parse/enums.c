/* An enum is an integer type whose `record` tells it from the others and holds its scope. */
#include "parser.h"

/* Without a fixed type, an enum is as wide as its values need, and signed only if they are. */
static void widen_enum(struct type *type, const struct expr *value, bool *has_negative)
{
    bool is_negative = value->type->is_signed && (int64_t)value->integer < 0;
    *has_negative |= is_negative;
    if (is_negative ? (int64_t)value->integer < INT32_MIN : value->integer > UINT32_MAX)
        type->bytes = 8;
    else if (!is_negative && value->integer > INT32_MAX)
        type->is_signed = false;
    if (*has_negative && !type->is_signed) {
        type->bytes = 8;
        type->is_signed = true;
    }
}

static void parse_enumerators(struct parser *p, struct type *type, bool is_fixed)
{
    struct class_info *info = enum_of(type);
    struct parser inside = *p;
    inside.scope = info->scope;
    inside.in_angles = false;
    struct expr *value = pc_integer(p->cx, &pc_int, UINT64_MAX);
    bool has_negative = false;
    while (!sees(&inside, "}")) {
        const struct lexeme *name = inside.next;
        pc_expect_identifier(&inside);
        inside.next = pc_skip_attributes(inside.next);
        if (take(&inside, "="))
            value = pc_require_constant(p, pc_parse_conditional(&inside), "an enumerator");
        else
            value = pc_integer(p->cx, value->type, value->integer + 1);
        if (!is_integral(value->type))
            INVALID(p, name->at, "the enumerator '%s' is not an integer", name->text);
        if (!is_fixed)
            widen_enum(type, value, &has_negative);
        struct symbol *symbol = pc_add_symbol(p, info->scope, SYMBOL_CONSTANT, name->text, name);
        symbol->type = is_cuda(p) || !pc_alike(pc_promoted_type(type), &pc_int) ? type : &pc_int;
        symbol->value = pc_integer(p->cx, symbol->type, value->integer);
        if (!info->is_scoped_enum)
            pc_declare_copy(&inside, pc_tag_scope(p, true), symbol);
        if (!take(&inside, ","))
            break;
    }
    if (!is_fixed) {
        info->promotes_to_int = is_cuda(p) && type->bytes == 4 && type->is_signed;
        type->is_signed = has_negative;
    }
    p->next = inside.next;
    pc_expect(p, "}");
}

static struct type *new_enum(struct parser *p, const struct lexeme *name,
                             const struct type *underlying)
{
    struct class_info *info = pc_new_class(p, name ? name->text : NULL, p->scope);
    struct type *type = PC_NEW(p->cx, struct type);
    *type = (struct type){.kind = TYPE_INTEGER,
                          .bytes = underlying->bytes,
                          .is_signed = underlying->is_signed,
                          .record = &info->record};
    info->type = type;
    info->opening = FINISHED;
    if (name)
        pc_add_symbol(p, pc_tag_scope(p, true), SYMBOL_TAG, name->text, name)->type = type;
    return type;
}

const struct type *pc_parse_enum(struct parser *p)
{
    bool is_scoped = (++p->next)->keyword == KEY_STRUCT;
    p->next += is_scoped;
    struct specifiers attributes = {0};
    pc_parse_attributes(p, &attributes);
    const struct lexeme *name = is_identifier(p->next) ? p->next : NULL;
    if (name && !is_scoped && !pc_starts_definition(name + 1)) {
        const struct type *known = pc_mentioned_tag(p);
        if (!known)
            pc_unknown_name(p, &(struct name_use){.text = name->text, .at = name->at});
        return known;
    }
    p->next += name != NULL;
    bool is_fixed = take(p, ":");
    const struct type *underlying = is_fixed ? pc_parse_type(p) : &pc_int;
    if (!is_integral(underlying))
        INVALID(p, p->next->at, "an enum must be based on an integer");
    if (!take(p, "{"))
        UNSUPPORTED(p, p->next->at, "an enum declared without its values");
    struct type *type = new_enum(p, name, underlying);
    enum_of(type)->is_scoped_enum = is_scoped;
    parse_enumerators(p, type, is_fixed || is_scoped);
    pc_parse_attributes(p, &attributes);
    if (attributes.is_packed)
        UNSUPPORTED(p, p->next->at, "a packed enum");
    return type;
}
