/*
 * Splits a namespace or class into entries and files each under the names that it declares. This
 * goes by shape alone and never fails, so host code with unknown types passes through it.
 */
#include "parser.h"

struct skim {
    struct parser *p;
    struct entry *entry;
    bool has_type;
    PC_LIST(const char *) names;
};

struct shape {
    const struct lexeme *first, *last, *after; /* of A::B<T>::last<U>; after is the second < */
    const char *key;
};

static bool ends_entry(const struct parser *p)
{
    return p->next->kind == TOKEN_END || sees(p, ";") || sees(p, "}");
}

static void step(struct parser *p)
{
    p->next = pc_skip_one(p->next);
}

static void skip_entry(struct parser *p)
{
    while (!ends_entry(p))
        step(p);
}

static struct shape skim_name(struct parser *p)
{
    struct shape shape = {.first = p->next};
    if (p->next->keyword == KEY_DECLTYPE)
        p->next = pc_skip_one(p->next + 1);
    take(p, "::");
    do {
        p->next += sees_keyword(p, "template");
        shape.last = p->next;
        if (sees_keyword(p, "operator")) {
            shape.key = pc_take_operator_name(p);
            while (!strcmp(shape.key, CONVERSION_NAME) && !sees(p, "(") && !ends_entry(p))
                p->next++;
        } else {
            bool is_destructor = take(p, "~");
            shape.key = is_destructor ? pc_name(p->cx, DESTRUCTOR_NAME) : p->next->text;
            p->next += p->next->kind == TOKEN_NAME;
        }
        shape.after = p->next;
        if (sees(p, "<"))
            p->next = pc_skip_angles(p->next);
    } while (take(p, "::"));
    return shape;
}

static void name_entry(struct skim *skim, struct shape shape)
{
    struct entry *entry = skim->entry;
    PC_PUSH(skim->p->cx, skim->names, shape.key);
    if (entry->name && entry->kind != ENTRY_FUNCTION)
        return;
    entry->qualifier = shape.first == shape.last ? nullptr : shape.first;
    entry->name = shape.last;
    entry->after_name = shape.after;
    entry->key = shape.key;
}

static void skim_enumerators(struct skim *skim, const struct lexeme *next)
{
    do {
        if (is_identifier(++next))
            PC_PUSH(skim->p->cx, skim->names, next->text);
        while (next->kind != TOKEN_END && !spells(next, ",") && !spells(next, "}"))
            next = pc_skip_one(next);
    } while (spells(next, ","));
}

static void skim_tag(struct skim *skim)
{
    struct parser *p = skim->p;
    bool is_enum = p->next++->keyword == KEY_ENUM;
    bool is_scoped = is_enum && p->next->keyword == KEY_STRUCT;
    p->next = pc_skip_attributes(p->next + is_scoped);
    struct shape shape = is_identifier(p->next) ? skim_name(p) : (struct shape){};
    p->next += is_cuda(p) && sees(p, "final");
    if (sees(p, ":"))
        while (!sees(p, "{") && !ends_entry(p))
            step(p);
    skim->has_type = true;
    if (!sees(p, "{") && !sees(p, ";"))
        return;
    if (shape.key) {
        name_entry(skim, shape);
        skim->entry->kind = ENTRY_CLASS;
    }
    if (sees(p, "{")) {
        if (is_enum && !is_scoped)
            skim_enumerators(skim, p->next);
        skim->entry->body = p->next;
        step(p);
    }
}

/* True where an unknown macro was taken for a function, and the next declaration has begun. */
static bool starts_afresh(const struct lexeme *next)
{
    return next->keyword == KEY_KERNEL || next->keyword == KEY_DEVICE ||
           next->keyword == KEY_CONSTANT || next->keyword == KEY_TYPEDEF ||
           next->keyword == KEY_STRUCT || next->keyword == KEY_STATIC ||
           next->keyword == KEY_EXTERN || spells(next, "namespace") ||
           (spells(next, "template") && spells(next + 1, "<"));
}

static void skim_function(struct skim *skim, struct shape shape)
{
    struct parser *p = skim->p;
    if (!skim->has_type && is_identifier(shape.last))
        shape.key = pc_name(p->cx, CONSTRUCTOR_NAME);
    skim->entry->kind = ENTRY_FUNCTION;
    skim->entry->body = nullptr;
    skim->names.count = 0;
    name_entry(skim, shape);
    for (bool has_initializers = false; !ends_entry(p) && !starts_afresh(p->next); step(p)) {
        has_initializers |= sees(p, ":");
        bool follows_name = is_identifier(p->next - 1) || spells(p->next - 1, ">");
        if (sees(p, "{") && !(has_initializers && follows_name)) {
            skim->entry->body = p->next;
            step(p);
            return;
        }
    }
}

static bool opens_parameters(const struct lexeme *next)
{
    return spells(next, "(") &&
           (next[1].kind == TOKEN_NAME || spells(next + 1, ")") || spells(next + 1, "::") ||
            spells(next + 1, "...") || spells(next + 1, "["));
}

static void skim_keyword(struct skim *skim)
{
    struct parser *p = skim->p;
    enum keyword keyword = p->next->keyword;
    if (keyword >= KEY_STRUCT && keyword <= KEY_ENUM) {
        skim_tag(skim);
        return;
    }
    skim->entry->keywords |= KEY_BIT(keyword);
    skim->has_type |= keyword <= KEY_DECLTYPE || keyword == KEY_UNSUPPORTED;
    p->next++;
    if ((keyword == KEY_DECLTYPE || keyword == KEY_ATTRIBUTE) && sees(p, "("))
        step(p);
}

static void skim_declaration(struct skim *skim)
{
    struct parser *p = skim->p;
    while (!ends_entry(p)) {
        if (pc_starts_name(p->next) || sees(p, "~")) {
            struct shape shape = skim_name(p);
            bool follows_variable = skim->entry->name && skim->entry->kind == ENTRY_OTHER &&
                                    spells(shape.first - 1, ",");
            if (opens_parameters(p->next) && !follows_variable &&
                !has_keyword(skim->entry->keywords, KEY_TYPEDEF)) {
                skim_function(skim, shape);
                return;
            }
            if (skim->has_type)
                name_entry(skim, shape);
            skim->has_type = true;
        } else if (p->next->keyword) {
            skim_keyword(skim);
        } else if (take(p, "=") || take(p, ":")) {
            p->next = pc_skip_item(p->next, false);
        } else if (sees(p, "(") && (spells(p->next + 1, "*") || spells(p->next + 1, "&"))) {
            p->next++;
        } else {
            bool is_stray_body = sees(p, "{") && spells(p->next - 1, ")");
            step(p);
            if (is_stray_body)
                return;
        }
    }
}

static void skim_using(struct skim *skim)
{
    struct parser *p = skim->p;
    skim->entry->kind = ENTRY_USING;
    take(p, "typename");
    struct shape shape = skim_name(p);
    if (shape.last > shape.first + 1 && p->scope->kind == SCOPE_CLASS &&
        (shape.last[-2].text == shape.key || shape.first->text == shape.key))
        shape.key = pc_name(p->cx, CONSTRUCTOR_NAME);
    shape.first = shape.last;
    name_entry(skim, shape);
    skip_entry(p);
}

static void file_out_of_line(struct parser *p, struct entry *entry)
{
    entry_list *entries = pc_map_get(&p->source->out_of_line, entry->key);
    if (!entries) {
        entries = PC_NEW(p->cx, entry_list);
        pc_map_put(p->cx, &p->source->out_of_line, entry->key, entries);
    }
    PC_PUSH(p->cx, *entries, entry);
}

static void file_entry(struct skim *skim)
{
    struct parser *p = skim->p;
    struct entry *entry = skim->entry;
    if (has_keyword(entry->keywords, KEY_FRIEND) && !entry->body) {
        if (p->scope->owner && entry->key)
            pc_map_put(p->cx, &p->scope->owner->friends, entry->key, entry);
        return;
    }
    if (p->scope->owner)
        PC_PUSH(p->cx, p->scope->owner->entries, entry);
    if (entry->kind == ENTRY_FUNCTION && has_keyword(entry->keywords, KEY_KERNEL) && entry->body)
        PC_PUSH(p->cx, p->source->kernels, entry);
    if (entry->qualifier) {
        file_out_of_line(p, entry);
        return;
    }
    PC_EACH (name, skim->names)
        pc_file_entry(p, p->scope, *name, entry);
}

static void outline_entry(struct parser *p)
{
    struct entry *entry = PC_NEW(p->cx, struct entry);
    struct skim skim = {.p = p, .entry = entry};
    entry->scope = p->scope;
    while (sees_keyword(p, "template") && spells(p->next + 1, "<")) {
        entry->header = entry->header ? entry->header : p->next + 1;
        p->next = pc_skip_angles(p->next + 1);
    }
    if (p->next->keyword == KEY_EXTERN && p->next[1].kind == TOKEN_STRING)
        p->next += 2;
    entry->start = p->next;
    if (sees_keyword(p, "using")) {
        p->next++;
        skim_using(&skim);
    } else if (p->next[p->next->keyword == KEY_EXTERN].keyword != KEY_OTHER ||
               sees(p, "operator")) {
        skim_declaration(&skim);
    } else {
        skip_entry(p); /* an explicit instantiation or a static assertion */
        return;
    }
    file_entry(&skim);
}

static struct scope *open_namespace(struct parser *p, struct scope *parent)
{
    const struct lexeme *name = p->next++;
    symbol_list known = pc_declared(parent, name->text);
    pc_descend(p);
    PC_EACH (symbol, known)
        if ((*symbol)->kind == SYMBOL_NAMESPACE)
            return (*symbol)->scope;
    struct scope *scope = pc_new_scope(p, SCOPE_NAMESPACE, parent);
    scope->name = name->text;
    scope->is_library = pc_from_prelude(name);
    pc_add_symbol(p, parent, SYMBOL_NAMESPACE, name->text, name)->scope = scope;
    return scope;
}

static void outline_braces(struct parser *p, struct parser inner)
{
    pc_descend(&inner);
    if (take(&inner, "{")) {
        pc_outline_scope(&inner);
        take(&inner, "}");
    }
    p->next = inner.next;
}

static void outline_namespace(struct parser *p)
{
    struct parser inner = *p;
    bool is_inline = take(&inner, "inline");
    inner.next = pc_skip_attributes(inner.next + 1);
    while (is_identifier(inner.next)) {
        inner.scope = open_namespace(&inner, inner.scope);
        if (!take(&inner, "::"))
            break;
    }
    if (is_inline)
        PC_PUSH(p->cx, p->scope->directives, (struct directive){inner.scope, p->next});
    inner.next = pc_skip_attributes(inner.next);
    outline_braces(p, inner);
}

static void parse_directive(struct parser *p, void *)
{
    pc_parse_declaration(p);
}

/* What only C++ has between declarations. False if there is none here. */
static bool outline_structure(struct parser *p)
{
    const struct lexeme *next = p->next;
    if ((sees(p, "using") && spells(next + 1, "namespace")) ||
        (sees(p, "namespace") && spells(next + 2, "="))) {
        /* It may well name a namespace of the host's. */
        pc_attempt(p, parse_directive, nullptr);
        skip_entry(p);
    } else if (spells(next + sees(p, "inline"), "namespace")) {
        outline_namespace(p);
    } else if (sees(p, "extern") && next[1].kind == TOKEN_STRING && spells(next + 2, "{")) {
        p->next += 2;
        outline_braces(p, *p);
    } else if (next->keyword == KEY_OTHER && spells(next + 1, ":")) {
        if (p->scope->owner && !sees(p, "public"))
            p->scope->owner->is_plain = false;
        p->next += 2;
    }
    return p->next != next;
}

void pc_outline_scope(struct parser *p)
{
    while (p->next->kind != TOKEN_END && !sees(p, "}")) {
        if (p->next->kind == TOKEN_PRAGMA)
            pc_skip_pragma(p);
        else if (!take(p, ";") && !(is_cuda(p) && outline_structure(p)))
            outline_entry(p);
    }
}
