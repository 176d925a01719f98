/* Qualified names, and the declarations that only bring in other names. */
#include "../builtins/builtins.h"
#include "parser.h"

bool pc_starts_name(const struct lexeme *next)
{
    if (next->keyword == KEY_DECLTYPE)
        return spells(next + 1, "(") && spells(pc_skip_group(next + 1), "::");
    return is_identifier(next) || spells(next, "::") || spells(next, "operator");
}

struct symbol *pc_named_type(const struct name_use *use)
{
    struct symbol *symbol = use->symbols.count ? use->symbols.items[0] : nullptr;
    return symbol && (symbol->kind == SYMBOL_TYPE || symbol->kind == SYMBOL_TAG) ? symbol : nullptr;
}

static struct scope *named_scope(struct parser *p, const struct name_use *use)
{
    if (!use->symbols.count)
        pc_unknown_name(p, use);
    const struct symbol *symbol = use->symbols.items[0];
    if (symbol->kind == SYMBOL_NAMESPACE)
        return symbol->scope;
    if (!pc_named_type(use) || !symbol->type->record)
        INVALID(p, use->at, "'%s' is not a class or namespace", use->text);
    return scope_of(symbol->type);
}

void pc_parse_function_arguments(struct parser *p, struct name_use *use)
{
    PC_EACH (symbol, use->symbols)
        if ((*symbol)->kind == SYMBOL_FUNCTION_TEMPLATE)
            use->has_arguments = sees(p, "<");
    if (use->has_arguments)
        use->arguments = pc_parse_template_arguments(p);
}

static struct pattern *named_template(const struct symbol *symbol)
{
    if (symbol->kind == SYMBOL_TAG && class_of(symbol->type))
        return class_of(symbol->type)->pattern;
    return symbol->kind == SYMBOL_TEMPLATE ? symbol->pattern : nullptr;
}

static struct name_use parse_component(struct parser *p, struct scope *qualifier)
{
    struct name_use use = {.at = p->next->at, .qualifier = qualifier};
    if (qualifier)
        take(p, "template");
    use.text = sees_keyword(p, "operator") ? pc_take_operator_name(p) : pc_expect_identifier(p);
    enum lookup lookup = sees(p, "::") ? LOOKUP_QUALIFIER : LOOKUP_ANY;
    use.symbols =
        qualifier ? pc_find_in(p, qualifier, use.text, lookup) : pc_find(p, use.text, lookup);
    if (!use.symbols.count)
        return use;
    struct symbol *symbol = use.symbols.items[0];
    if (symbol->kind == SYMBOL_BROKEN)
        pc_raise(p, symbol->failure);
    struct pattern *pattern = named_template(symbol);
    if (pattern && sees(p, "<"))
        use.symbols.items[0] = pc_instantiate(p, pattern, pc_parse_template_arguments(p), use.at);
    else
        pc_parse_function_arguments(p, &use);
    return use;
}

/* What precedes a name's first word: nothing, :: or decltype(x)::. */
static struct scope *parse_root(struct parser *p)
{
    if (p->next->keyword != KEY_DECLTYPE)
        return take(p, "::") ? p->source->global : nullptr;
    const struct type *type = pc_parse_decltype(p);
    if (!type->record)
        INVALID(p, p->next->at, "'%s' is not a class", pc_show_type(p, type));
    pc_expect(p, "::");
    return scope_of(type);
}

struct name_use pc_parse_name(struct parser *p)
{
    struct source *source = p->source;
    const struct lexeme *start = p->next;
    if (source->last_name.start != start || source->last_name.scope != p->scope) {
        struct name_use use = parse_component(p, parse_root(p));
        while (take(p, "::"))
            use = parse_component(p, named_scope(p, &use));
        source->last_name.start = start;
        source->last_name.end = p->next;
        source->last_name.scope = p->scope;
        source->last_name.use = use;
    }
    p->next = source->last_name.end;
    return source->last_name.use;
}

struct scope *pc_parse_qualifier(struct parser *p, const struct lexeme *name)
{
    struct scope *scope = take(p, "::") ? p->source->global : nullptr;
    while (p->next < name) {
        struct name_use use = parse_component(p, scope);
        pc_expect(p, "::");
        scope = named_scope(p, &use);
    }
    return scope;
}

static void parse_type_alias(struct parser *p)
{
    const struct lexeme *name = p->next;
    p->next = pc_skip_attributes(name + 1);
    pc_expect(p, "=");
    const struct type *type = pc_parse_function_type(p, pc_parse_type(p));
    pc_add_symbol(p, pc_home_scope(p), SYMBOL_TYPE, name->text, name)->type = type;
}

static symbol_list parse_inherited_constructors(struct parser *p)
{
    struct scope *base = pc_parse_qualifier(p, p->entry->name);
    if (!base || !base->owner || pc_base_distance(p, p->scope->owner->type, base->owner->type) != 1)
        INVALID(p, p->next->at, "constructors can be inherited only from a direct base");
    pc_expect_identifier(p);
    return pc_all_declared(p, base, p->entry->key);
}

static symbol_list parse_used_name(struct parser *p)
{
    struct name_use use = pc_parse_name(p);
    if (!use.symbols.count && !pc_is_builtin(p->cx, use.text))
        pc_unknown_name(p, &use);
    return use.symbols;
}

static void parse_using_declaration(struct parser *p)
{
    take(p, "typename");
    bool inherits = p->entry && !strcmp(p->entry->key, CONSTRUCTOR_NAME);
    symbol_list symbols = inherits ? parse_inherited_constructors(p) : parse_used_name(p);
    PC_EACH (symbol, symbols)
        pc_declare_copy(p, pc_home_scope(p), *symbol);
}

void pc_parse_using(struct parser *p)
{
    p->next++;
    if (take(p, "namespace")) {
        struct name_use use = pc_parse_name(p);
        struct directive directive = {named_scope(p, &use), p->next};
        PC_PUSH(p->cx, p->scope->directives, directive);
    } else if (is_identifier(p->next) && spells(pc_skip_attributes(p->next + 1), "=")) {
        parse_type_alias(p);
    } else {
        parse_using_declaration(p);
    }
    pc_expect(p, ";");
}

void pc_parse_namespace_alias(struct parser *p)
{
    const struct lexeme *name = ++p->next;
    pc_expect_identifier(p);
    pc_expect(p, "=");
    struct name_use use = pc_parse_name(p);
    struct scope *scope = named_scope(p, &use);
    pc_add_symbol(p, p->scope, SYMBOL_NAMESPACE, name->text, name)->scope = scope;
    pc_expect(p, ";");
}
