/* Structs and unions. A class is opened to look inside it, and completed to be laid out. */
#include "parser.h"

struct class_info *pc_new_class(struct parser *p, const char *name, struct scope *parent)
{
    struct class_info *info = PC_NEW(p->cx, struct class_info);
    struct type *type = PC_NEW(p->cx, struct type);
    *type = (struct type){.kind = TYPE_RECORD, .record = &info->record};
    info->type = type;
    info->is_anonymous = !name;
    info->is_plain = true;
    info->record.name = name ? name : pc_name(p->cx, "anonymous");
    info->record.at = p->next->at;
    info->record.alignment = 1;
    info->scope = pc_new_scope(p, SCOPE_CLASS, parent);
    info->scope->name = info->record.name;
    info->scope->owner = info;
    return info;
}

struct scope *pc_tag_scope(struct parser *p, bool is_declaration)
{
    struct scope *scope = pc_home_scope(p);
    while (!(is_cuda(p) && is_declaration) &&
           (scope->kind == SCOPE_CLASS || scope->kind == SCOPE_TEMPLATE))
        scope = scope->parent;
    return scope;
}

static struct symbol *redeclared_tag(struct parser *p, struct scope *scope,
                                     const struct lexeme *name)
{
    symbol_list known = pc_all_declared(p, scope, name->text);
    PC_EACH (symbol, known)
        if ((*symbol)->kind == SYMBOL_TAG &&
            pc_from_prelude((*symbol)->position) == pc_from_prelude(name)) {
            if (name < (*symbol)->position)
                (*symbol)->position = name;
            return *symbol;
        }
    return nullptr;
}

const struct type *pc_mentioned_tag(struct parser *p)
{
    const struct lexeme *name = p->next;
    if (!spells(name + 1, "::") && !spells(name + 1, "<")) {
        symbol_list found = pc_find(p, p->next++->text, LOOKUP_TAG);
        if (found.count && name < found.items[0]->position)
            found.items[0]->position = name;
        return found.count ? found.items[0]->type : nullptr;
    }
    struct name_use use = pc_parse_name(p);
    if (!pc_named_type(&use))
        pc_unknown_name(p, &use);
    return pc_named_type(&use)->type;
}

bool pc_starts_definition(const struct lexeme *next)
{
    next += spells(next, "final");
    return spells(next, "{") || spells(next, ":");
}

static void skip_to_body(struct parser *p)
{
    while (!sees(p, "{")) {
        if (p->next->kind == TOKEN_END || sees(p, ";"))
            pc_expected(p, "'{'");
        p->next = pc_skip_one(p->next);
    }
}

static struct class_info *declare_class(struct parser *p, const struct lexeme *name,
                                        bool is_declaration)
{
    struct scope *scope = pc_tag_scope(p, is_declaration);
    struct symbol *symbol = redeclared_tag(p, scope, name);
    if (!symbol) {
        symbol = pc_add_symbol(p, scope, SYMBOL_TAG, name->text, name);
        symbol->type = pc_new_class(p, name->text, scope)->type;
    }
    if (!class_of(symbol->type))
        INVALID(p, name->at, "'%s' is an enum", name->text);
    return class_of(symbol->type);
}

const struct type *pc_parse_class(struct parser *p)
{
    const struct lexeme *head = ++p->next;
    p->next = pc_skip_attributes(head);
    if (p->entry && p->next == p->entry->qualifier)
        p->next = p->entry->name;
    const struct lexeme *name = is_identifier(p->next) ? p->next : nullptr;
    bool is_definition = pc_starts_definition(name ? name + 1 : p->next);
    bool is_declaration = is_definition || (name && spells(name + 1, ";"));
    if (!name && !is_definition)
        pc_expected(p, "a name or '{'");
    const struct type *known = is_declaration ? nullptr : pc_mentioned_tag(p);
    if (known)
        return known;
    p->next = name ? name + 1 : p->next;
    struct class_info *info =
        name ? declare_class(p, name, is_declaration) : pc_new_class(p, nullptr, p->scope);
    if (!is_definition)
        return info->type;
    if (info->head)
        INVALID(p, head->at, "'%s' is defined twice", info->record.name);
    info->head = head;
    if (p->home)
        info->scope->parent = p->scope; /* out of line, a template may name its parameters anew */
    skip_to_body(p);
    p->next = pc_skip_attributes(pc_skip_group(p->next));
    if (p->body)
        pc_complete_class(p, info);
    return info->type;
}

static bool mentions_template_parameter(const struct parser *p, const struct lexeme *word)
{
    for (; word < p->next; word++)
        for (struct scope *scope = p->scope; scope; scope = scope->parent)
            if (scope->kind == SCOPE_TEMPLATE && pc_declared(scope, word->text).count)
                return true;
    return false;
}

static void parse_bases(struct parser *p, struct class_info *info)
{
    do {
        while (p->next->keyword == KEY_OTHER)
            p->next++;
        const struct lexeme *first = p->next;
        struct place at = first->at;
        if (first->keyword == KEY_VIRTUAL)
            UNSUPPORTED(p, at, "virtual inheritance");
        const struct type *base = pc_parse_type(p);
        if (!class_of(base))
            INVALID(p, at, "'%s' cannot be a base", pc_show_type(p, base));
        pc_open_class(p, class_of(base));
        if (class_of(base)->opening != FINISHED)
            INVALID(p, at, "'%s' is an incomplete type", pc_show_type(p, base));
        PC_PUSH(
            p->cx, info->bases,
            (struct base){class_of(base)->type, nullptr, mentions_template_parameter(p, first)});
    } while (take(p, ","));
}

static void open_class(struct parser *p, void *state)
{
    struct class_info *info = state;
    if (info->pattern)
        pc_choose_class_definition(p, info);
    if (!info->head)
        return;
    struct parser inside = pc_detour(p, info->head, info->scope->parent);
    struct specifiers attributes = {};
    info->record.is_union = info->head[-1].keyword == KEY_UNION;
    info->record.at = info->head->at;
    info->scope->is_library = info->scope->parent->parent && pc_from_prelude(info->head);
    pc_parse_attributes(&inside, &attributes);
    while (!sees(&inside, ":") && !sees(&inside, "{") && inside.next->kind != TOKEN_END)
        inside.next = sees(&inside, "<") ? pc_skip_angles(inside.next) : inside.next + 1;
    if (take(&inside, ":"))
        parse_bases(&inside, info);
    pc_expect(&inside, "{");
    if (is_cuda(p) && !info->is_anonymous)
        pc_add_symbol(p, info->scope, SYMBOL_TAG, info->record.name, info->head)->type = info->type;
    inside.scope = info->scope;
    pc_outline_scope(&inside);
    pc_expect(&inside, "}");
    pc_parse_attributes(&inside, &attributes);
    pc_check_certainty(&inside, info->head);
    info->record.native = attributes.native;
    info->record.is_packed = attributes.is_packed;
    if (attributes.alignment)
        info->record.alignment = attributes.alignment;
}

static void advance(struct parser *p, struct class_info *info, enum progress *progress,
                    parse_action *action)
{
    if (*progress == NOT_STARTED) {
        *progress = STARTED;
        info->failure = pc_attempt(p, action, info);
        *progress = info->head || info->failure ? FINISHED : NOT_STARTED;
    }
    if (info->failure)
        pc_raise(p, info->failure);
}

void pc_open_class(struct parser *p, struct class_info *info)
{
    advance(p, info, &info->opening, open_class);
}

static void add_members(struct parser *p, struct class_info *info, struct entry *entry)
{
    const uint64_t not_fields = KEY_BIT(KEY_STATIC) | KEY_BIT(KEY_TYPEDEF);
    if (has_keyword(entry->keywords, KEY_VIRTUAL))
        UNSUPPORTED(p, entry->start->at, "virtual functions");
    if (entry->kind == ENTRY_FUNCTION || entry->kind == ENTRY_USING || entry->header ||
        (entry->keywords & not_fields))
        return;
    pc_parse_entry(p, entry);
    if (entry->failure)
        pc_raise(p, entry->failure);
    PC_EACH (field, entry->fields)
        PC_PUSH(p->cx, info->members, *field);
}

void pc_inherit_traits(struct class_info *info, const struct type *part)
{
    const struct class_info *other = class_of(pc_innermost_element(part));
    if (!other)
        return;
    info->is_plain &= other->is_plain;
    info->has_mutable |= other->has_mutable;
    info->has_destructor |= other->has_destructor;
    info->needs_construction |= other->needs_construction;
    info->member_has_own_copy |= other->has_own_copy || other->member_has_own_copy;
    info->member_has_own_assignment |=
        other->has_own_assignment || other->member_has_own_assignment;
}

static bool is_own_copier(const struct symbol *symbol, const struct class_info *info)
{
    if (symbol->kind != SYMBOL_FUNCTION || symbol->routine->is_defaulted)
        return false;
    const struct routine *routine = symbol->routine;
    return routine->parameters.count &&
           class_of(referred(routine->parameters.items[0].type)) == info &&
           (routine->parameters.count == 1 || routine->parameters.items[1].fallback);
}

static bool is_own_default_constructor(const struct symbol *symbol)
{
    if (symbol->kind != SYMBOL_FUNCTION)
        return symbol->kind == SYMBOL_FUNCTION_TEMPLATE;
    const struct routine *routine = symbol->routine;
    return !routine->is_defaulted &&
           (!routine->parameters.count || routine->parameters.items[0].fallback);
}

static bool destructor_does_something(const struct symbol *symbol)
{
    if (symbol->kind != SYMBOL_FUNCTION)
        return true;
    const struct routine *routine = symbol->routine;
    if (routine->is_defaulted || !has_keyword(routine->keywords, KEY_DEVICE))
        return false;
    const struct lexeme *next = routine->body ? routine->body + 1 : nullptr;
    while (next && spells(next, ";"))
        next++;
    return !next || !spells(next, "}");
}

static void find_traits(struct parser *p, struct class_info *info)
{
    symbol_list constructors = pc_all_declared(p, info->scope, pc_name(p->cx, CONSTRUCTOR_NAME));
    PC_EACH (symbol, constructors) {
        info->has_constructors |=
            (*symbol)->kind != SYMBOL_FUNCTION || !(*symbol)->routine->is_defaulted;
        info->needs_construction |= is_own_default_constructor(*symbol);
        info->has_own_copy |= is_own_copier(*symbol, info);
        info->takes_list |= (*symbol)->kind == SYMBOL_BROKEN_FUNCTION &&
                            strstr((*symbol)->failure->message, "initializer_list");
    }
    symbol_list assignments = pc_all_declared(p, info->scope, pc_name(p->cx, "operator="));
    PC_EACH (symbol, assignments)
        info->has_own_assignment |= is_own_copier(*symbol, info);
    symbol_list destructors = pc_all_declared(p, info->scope, pc_name(p->cx, DESTRUCTOR_NAME));
    PC_EACH (symbol, destructors)
        info->has_destructor |= destructor_does_something(*symbol);
    PC_EACH (base, info->bases)
        pc_inherit_traits(info, base->type);
    PC_EACH (member, info->members) {
        pc_inherit_traits(info, (*member)->type);
        info->needs_construction |= (*member)->initializer != nullptr;
        info->has_mutable |= (*member)->is_mutable;
    }
    info->is_plain &= !constructors.count && !destructors.count && !info->needs_construction &&
                      !info->bases.count && !info->has_own_assignment &&
                      !spells(info->head - 1, "class");
}

static void complete_class(struct parser *p, void *state)
{
    struct class_info *info = state;
    struct parser inside = pc_detour(p, info->head, info->scope);
    PC_EACH (entry, info->entries)
        add_members(&inside, info, *entry);
    pc_lay_out_class(&inside, info);
    find_traits(&inside, info);
}

void pc_complete_class(struct parser *p, struct class_info *info)
{
    pc_open_class(p, info);
    if (info->opening == FINISHED)
        advance(p, info, &info->layout, complete_class);
}

/* The tree's fields are never const, so that constructors and temporaries can assign them. */
struct symbol *pc_declare_field(struct parser *p, struct scope *scope, struct declarator declarator)
{
    const char *name = declarator.name;
    if (!name)
        name = pc_name(p->cx, pc_format(p->cx, "unnamed%zu_", scope->bindings.count));
    struct symbol *symbol = pc_add_symbol(p, scope, SYMBOL_FIELD, name, declarator.position);
    symbol->type = declarator.type;
    symbol->field = PC_NEW(p->cx, struct field);
    symbol->field->name = name;
    symbol->field->type = pc_without(p, pc_stored_type(p, declarator.type), KEY_BIT(KEY_CONST));
    return symbol;
}

void pc_expose_member(struct parser *p, struct symbol *holder, struct symbol *member,
                      const char *name)
{
    struct symbol *symbol = pc_add_symbol(p, holder->home, holder->kind, name, holder->position);
    *symbol = *holder;
    symbol->name = name;
    symbol->inner = member;
    if (holder->home->owner)
        PC_PUSH(p->cx, holder->home->owner->exposed, symbol);
}

/* Makes the members of an anonymous struct or union visible beside it. */
void pc_expose_members(struct parser *p, struct symbol *holder)
{
    struct class_info *info = class_of(holder->type);
    pc_complete_class(p, info);
    PC_EACH (member, info->members)
        pc_expose_member(p, holder, *member, (*member)->name);
    PC_EACH (member, info->exposed)
        pc_expose_member(p, holder, *member, (*member)->name);
}

int pc_base_distance(struct parser *p, const struct type *derived, const struct type *base)
{
    struct class_info *info = class_of(derived);
    if (!info || !class_of(base))
        return -1;
    if (info == class_of(base))
        return 0;
    pc_open_class(p, info);
    pc_descend(p);
    int distance = -1;
    for (size_t i = 0; distance < 0 && i < info->bases.count; i++)
        distance = pc_base_distance(p, info->bases.items[i].type, base);
    p->depth--;
    return distance < 0 ? -1 : distance + 1;
}
