/* An enum is an integer type whose `record` tells it from the others and holds its scope. */
#include "parser.h"

/* Without a fixed type, an enum is as wide as its values need, and signed only if they are. */
static void fit_to_values(struct parser *p, struct type *type, symbol_list enumerators)
{
    int64_t least = 0;
    uint64_t most = 0;
    PC_EACH (symbol, enumerators) {
        const struct expr *value = (*symbol)->value;
        if (value->type->is_signed && (int64_t)value->integer < 0)
            least = (int64_t)value->integer < least ? (int64_t)value->integer : least;
        else if (value->integer > most)
            most = value->integer;
    }
    type->is_signed = least < 0;
    type->bytes = least >= INT32_MIN && most <= (least ? INT32_MAX : UINT32_MAX) ? 4 : 8;
    if (is_cuda(p) && most <= (type->bytes == 4 ? INT32_MAX : INT64_MAX))
        enum_of(type)->promoted = pc_integer_type(type->bytes, true);
}

/* Until the closing brace, each has the type of its own value. */
static symbol_list parse_enumerators(struct parser *p, const struct class_info *info)
{
    struct parser inside = *p;
    inside.scope = info->scope;
    inside.in_angles = false;
    symbol_list enumerators = {};
    struct expr *value = pc_integer(p->cx, &pc_int, UINT64_MAX);
    for (bool more = true; more && !sees(&inside, "}"); more = take(&inside, ",")) {
        const struct lexeme *name = inside.next;
        pc_expect_identifier(&inside);
        inside.next = pc_skip_attributes(inside.next);
        if (take(&inside, "="))
            value = pc_require_constant(p, pc_as_operand(&inside, pc_parse_conditional(&inside)),
                                        "an enumerator");
        else
            value = pc_integer(p->cx, pc_promoted_type(value->type), value->integer + 1);
        if (!is_integral(value->type))
            INVALID(p, name->at, "the enumerator '%s' is not an integer", name->text);
        struct symbol *symbol = pc_add_symbol(p, info->scope, SYMBOL_CONSTANT, name->text, name);
        symbol->type = info->underlying ? info->underlying : value->type;
        symbol->value = pc_integer(p->cx, symbol->type, value->integer);
        PC_PUSH(p->cx, enumerators, symbol);
    }
    p->next = inside.next;
    pc_expect(p, "}");
    return enumerators;
}

static void define_enum(struct parser *p, struct type *type)
{
    struct class_info *info = enum_of(type);
    symbol_list enumerators = parse_enumerators(p, info);
    if (!info->underlying)
        fit_to_values(p, type, enumerators);
    bool are_ints = !is_cuda(p) && type->bytes == 4;
    PC_EACH (symbol, enumerators) {
        struct expr *value = (*symbol)->value;
        (*symbol)->type = value->type =
            are_ints && (int64_t)value->integer <= INT32_MAX ? &pc_int : type;
        if (!info->is_scoped_enum)
            pc_declare_copy(p, pc_tag_scope(p, true), *symbol);
    }
}

static struct type *new_enum(struct parser *p, const struct lexeme *name,
                             const struct type *underlying)
{
    struct class_info *info = pc_new_class(p, name ? name->text : nullptr, p->scope);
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
    struct specifiers attributes = {};
    pc_parse_attributes(p, &attributes);
    const struct lexeme *name = is_identifier(p->next) ? p->next : nullptr;
    if (name && !is_scoped && !pc_starts_definition(name + 1)) {
        const struct type *known = pc_mentioned_tag(p);
        if (!known)
            pc_unknown_name(p, &(struct name_use){.text = name->text, .at = name->at});
        return known;
    }
    p->next += name != nullptr;
    bool is_fixed = take(p, ":");
    const struct type *underlying = is_fixed ? pc_parse_type(p) : &pc_int;
    if (!is_integral(underlying))
        INVALID(p, p->next->at, "an enum must be based on an integer");
    if (!take(p, "{"))
        UNSUPPORTED(p, p->next->at, "an enum declared without its values");
    struct type *type = new_enum(p, name, underlying);
    enum_of(type)->is_scoped_enum = is_scoped;
    if (is_fixed || is_scoped) {
        enum_of(type)->underlying = pc_unqualified(p->cx, underlying);
        enum_of(type)->promoted = pc_promoted_type(underlying);
    }
    define_enum(p, type);
    pc_parse_attributes(p, &attributes);
    if (attributes.is_packed)
        UNSUPPORTED(p, p->next->at, "a packed enum");
    return type;
}
