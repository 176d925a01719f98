/* The first half of a declaration: its base type, qualifiers and attributes. */
#include "parser.h"

enum { MAX_ALIGNMENT = 1 << 20 };

static bool starts_attribute(const struct lexeme *next)
{
    return next->keyword == KEY_ATTRIBUTE || (spells(next, "[") && spells(next + 1, "["));
}

bool pc_starts_type(struct parser *p)
{
    if (!pc_starts_name(p->next))
        return p->next->keyword && p->next->keyword < KEY_OTHER;
    struct parser ahead = *p;
    struct name_use use = pc_parse_name(&ahead);
    if (use.symbols.count && use.symbols.items[0]->kind == SYMBOL_TEMPLATE)
        UNSUPPORTED(p, use.at, "the template '%s' without arguments", use.text);
    return pc_named_type(&use);
}

static void parse_alignment(struct parser *p, struct specifiers *specifiers)
{
    unsigned alignment = 16;
    if (take(p, "(")) {
        const struct type *type = pc_try_type(p);
        if (type)
            pc_require_complete(p, type, p->next->at);
        alignment = type ? pc_type_alignment(type)
                         : (unsigned)pc_parse_natural(p, "an alignment", MAX_ALIGNMENT);
    }
    if (alignment & (alignment - 1))
        INVALID(p, p->next->at, "the alignment %u is not a power of two", alignment);
    if (alignment > specifiers->alignment)
        specifiers->alignment = alignment;
}

/* With any underscores around it. */
static bool is_attribute(const char *text, const char *name)
{
    text += strspn(text, "_");
    size_t length = strlen(name);
    return !strncmp(text, name, length) && !text[length + strspn(text + length, "_")];
}

static void parse_attribute(struct parser *p, struct specifiers *specifiers)
{
    static const char *const refused[] = {"vector_size",      "ext_vector_type", "mode",
                                          "cluster_dims",     "cleanup",         "address_space",
                                          "no_unique_address"};
    const struct lexeme *name = p->next++;
    struct parser inside = *p;
    inside.in_angles = false;
    if (sees(p, "("))
        p->next = pc_skip_group(p->next);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        if (is_attribute(name->text, refused[i]))
            UNSUPPORTED(p, name->at, "the attribute '%s'", name->text);
    if (is_attribute(name->text, "aligned") || is_attribute(name->text, "align") ||
        is_attribute(name->text, "builtin_align") || strstr(name->text, "lignas"))
        parse_alignment(&inside, specifiers);
    else if (is_attribute(name->text, "packed"))
        specifiers->is_packed = true;
    else if (is_attribute(name->text, "noinline"))
        specifiers->keywords |= KEY_BIT(KEY_NOINLINE);
    else if (is_attribute(name->text, "launch_bounds"))
        specifiers->launch_bounds = inside.next;
    else if (is_attribute(name->text, "reqd_work_group_size"))
        specifiers->required_block = inside.next;
    else if (is_attribute(name->text, "pc_native"))
        specifiers->native = inside.next[1].text;
}

void pc_parse_attributes(struct parser *p, struct specifiers *specifiers)
{
    while (starts_attribute(p->next)) {
        bool is_gnu = is_attribute(p->next->text, "attribute");
        if (!is_gnu && !sees(p, "[")) {
            parse_attribute(p, specifiers);
            continue;
        }
        p->next += is_gnu;
        pc_expect(p, is_gnu ? "(" : "[");
        pc_expect(p, is_gnu ? "(" : "[");
        while (p->next->kind == TOKEN_NAME || take(p, ",") || take(p, "::"))
            if (p->next->kind == TOKEN_NAME)
                parse_attribute(p, specifiers);
        pc_expect(p, is_gnu ? ")" : "]");
        pc_expect(p, is_gnu ? ")" : "]");
    }
}

static const struct type *basic_type(struct parser *p, uint64_t words, unsigned longs)
{
    bool is_signed = !has_keyword(words, KEY_UNSIGNED);
    if (has_keyword(words, KEY_VOID))
        return &pc_void;
    if (has_keyword(words, KEY_AUTO))
        return &pc_auto_type;
    if (has_keyword(words, KEY_BOOL))
        return &pc_bool;
    if (has_keyword(words, KEY_FLOAT))
        return &pc_float;
    if (has_keyword(words, KEY_DOUBLE) && longs)
        UNSUPPORTED(p, p->next->at, "long double");
    if (has_keyword(words, KEY_DOUBLE))
        return &pc_double;
    if (has_keyword(words, KEY_CHAR) && has_keyword(words, KEY_SIGNED) && is_cuda(p))
        return &pc_signed_char;
    if (has_keyword(words, KEY_CHAR) || has_keyword(words, KEY_SHORT))
        return pc_integer_type(has_keyword(words, KEY_CHAR) ? 1 : 2, is_signed);
    if (longs > 1 && !is_cuda(p))
        UNSUPPORTED(p, p->next->at, "long long, which OpenCL C reserves for 128 bits");
    if (longs > 1)
        return is_signed ? &pc_long_long : &pc_ulong_long;
    return pc_integer_type(longs ? 8 : 4, is_signed);
}

/* The type that a lone name was declared with, or NULL. */
static const struct type *declared_type(struct parser *p)
{
    if (!is_identifier(p->next) || !spells(p->next + 1, ")"))
        return nullptr;
    symbol_list found = pc_find(p, p->next->text, LOOKUP_ANY);
    if (!found.count || found.items[0]->kind > SYMBOL_FIELD || found.items[0]->inner)
        return nullptr;
    p->next++;
    return found.items[0]->type;
}

static const struct type *expression_type(struct parser *p)
{
    bool is_parenthesized = sees(p, "(");
    struct expr *expr = pc_parse_expression(p);
    if (expr->kind == EXPR_MEMBER && !is_parenthesized)
        return expr->field->type;
    return pc_is_lvalue(p, expr) ? pc_reference_to(p, expr->type, false) : expr->type;
}

const struct type *pc_parse_decltype(struct parser *p)
{
    bool keeps_references = spells(p->next++, "decltype");
    pc_expect(p, "(");
    struct parser inside = pc_unevaluated(p);
    inside.in_angles = false;
    if (inside.next->keyword == KEY_AUTO)
        UNSUPPORTED(p, p->next->at, "decltype(auto)");
    const struct type *type = pc_try_type(&inside);
    type = type ? type : declared_type(&inside);
    type = type ? type : expression_type(&inside);
    p->next = inside.next;
    pc_expect(p, ")");

    return keeps_references ? type : referred(type);
}

static void parse_type_name(struct parser *p, struct specifiers *specifiers)
{
    struct name_use use = pc_parse_name(p);
    const struct symbol *symbol = pc_named_type(&use);
    if (!use.symbols.count)
        pc_unknown_name(p, &use);
    if (!symbol)
        INVALID(p, use.at, "'%s' is not a type", use.text);
    specifiers->type = symbol->type;
    if (symbol->space)
        specifiers->space = symbol->space;
    specifiers->type_alignment = symbol->alignment;
}

static bool at_function_name(const struct parser *p)
{
    const struct entry *entry = p->entry;
    return entry && entry->kind == ENTRY_FUNCTION &&
           p->next == (entry->qualifier ? entry->qualifier : entry->name);
}

struct specifiers pc_parse_specifiers(struct parser *p)
{
    const uint64_t basic_words = KEY_BIT(KEY_AUTO + 1) - 1;
    struct specifiers specifiers = {};
    unsigned longs = 0;
    pc_descend(p);
    for (;;) {
        pc_parse_attributes(p, &specifiers);
        enum keyword keyword = p->next->keyword;
        bool has_type = specifiers.type || (specifiers.keywords & basic_words);
        if (keyword == KEY_STRUCT || keyword == KEY_UNION) {
            specifiers.type = pc_parse_class(p);
        } else if (keyword == KEY_ENUM) {
            specifiers.type = pc_parse_enum(p);
        } else if (keyword == KEY_DECLTYPE && !pc_starts_name(p->next)) {
            specifiers.type = pc_parse_decltype(p);
        } else if (keyword && keyword < KEY_OTHER && keyword != KEY_DECLTYPE) {
            if (keyword >= KEY_PRIVATE)
                specifiers.space = space_named(keyword);
            specifiers.keywords |= KEY_BIT(keyword);
            longs += keyword == KEY_LONG;
            p->next += keyword == KEY_EXTERN && p->next[1].kind == TOKEN_STRING ? 2 : 1;
        } else if (!has_type && pc_starts_name(p->next) && !at_function_name(p)) {
            parse_type_name(p, &specifiers);
        } else {
            break;
        }
    }
    p->depth--;
    if (specifiers.keywords & basic_words) {
        if (specifiers.type)
            pc_raise(p, pc_failure(p, FAILURE_SYNTAX, p->next->at,
                                   "two types in one declaration; is a ';' missing?"));
        specifiers.type = basic_type(p, specifiers.keywords, longs);
    }
    if (specifiers.type)
        specifiers.type = pc_qualify(p, specifiers.type, specifiers.keywords);
    else if (!at_function_name(p))
        pc_expected(p, "a type");
    return specifiers;
}
