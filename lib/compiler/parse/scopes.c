/* Declaring names and finding them, which is what makes entries get parsed. */
#include "../builtins/builtins.h"
#include "parser.h"

/* All that one scope has under one name. */
struct binding {
    symbol_list symbols;
    entry_list entries;
    size_t entries_parsed;
    bool has_out_of_line;
};

struct search {
    const char *name;
    enum lookup lookup;
    bool is_ordered; /* sees only what was declared before the cursor */
    bool is_qualified;
    symbol_list found;
};

typedef PC_LIST(struct scope *) scope_list;

bool pc_from_prelude(const struct lexeme *position)
{
    return position->at.file == pc_prelude_file;
}

struct scope *pc_new_scope(struct parser *p, enum scope_kind kind, struct scope *parent)
{
    struct scope *scope = PC_NEW(p->cx, struct scope);
    scope->kind = kind;
    scope->parent = parent;
    scope->is_in_template = kind == SCOPE_TEMPLATE || (parent && parent->is_in_template);
    return scope;
}

struct scope *pc_home_scope(struct parser *p)
{
    return p->home ? p->home : p->scope;
}

static struct binding *binding_for(struct parser *p, struct scope *scope, const char *name)
{
    struct binding *binding = pc_map_get(&scope->bindings, name);
    if (!binding) {
        binding = PC_NEW(p->cx, struct binding);
        pc_map_put(p->cx, &scope->bindings, name, binding);
    }
    return binding;
}

struct symbol *pc_add_symbol(struct parser *p, struct scope *scope, enum symbol_kind kind,
                             const char *name, const struct lexeme *position)
{
    enum { MAX_OVERLOADS = 1024 };
    struct symbol *symbol = PC_NEW(p->cx, struct symbol);
    *symbol = (struct symbol){.kind = kind, .name = name, .position = position, .home = scope};
    struct binding *binding = binding_for(p, scope, name);
    symbol_list *list = &binding->symbols;
    if (list->count && list->items[0]->kind == SYMBOL_PACK)
        list = list->items[0]->elements;
    if (kind == SYMBOL_PACK)
        symbol->elements = PC_NEW(p->cx, symbol_list);
    if (list->count == MAX_OVERLOADS)
        pc_reject(p->cx, position->at, "'%s' is declared more than %d times, the limit", name,
                  MAX_OVERLOADS);
    PC_PUSH(p->cx, *list, symbol);
    return symbol;
}

void pc_declare_copy(struct parser *p, struct scope *scope, const struct symbol *symbol)
{
    struct symbol *copy = pc_add_symbol(p, scope, symbol->kind, symbol->name, p->next);
    *copy = *symbol;
    copy->position = p->next;
}

void pc_file_entry(struct parser *p, struct scope *scope, const char *name, struct entry *entry)
{
    struct binding *binding = binding_for(p, scope, name);
    PC_PUSH(p->cx, binding->entries, entry);
}

static bool is_full_specialization(const struct entry *entry)
{
    return entry->header && spells(entry->header + 1, ">");
}

static bool is_host_function(struct parser *p, const struct entry *entry)
{
    const uint64_t callable = KEY_BIT(KEY_DEVICE) | KEY_BIT(KEY_KERNEL) | KEY_BIT(KEY_CONSTEXPR);
    return is_cuda(p) && entry->kind == ENTRY_FUNCTION && !(entry->keywords & callable) &&
           entry->scope->kind == SCOPE_NAMESPACE && !pc_from_prelude(entry->start) &&
           !is_full_specialization(entry);
}

/* `const int n(m);` has the shape of a function. */
static bool is_variable_after_all(struct parser *p, const struct entry *entry)
{
    const uint64_t variable_words =
        KEY_BIT(KEY_CONST) | KEY_BIT(KEY_CONSTEXPR) | KEY_BIT(KEY_CONSTANT) | KEY_BIT(KEY_DEVICE);
    if (entry->kind != ENTRY_FUNCTION || entry->body || entry->header || entry->scope->owner ||
        !(entry->keywords & variable_words))
        return false;
    struct parser inside = *p;
    inside.next = entry->after_name + 1;
    if (!pc_starts_name(inside.next))
        return inside.next->keyword == KEY_OTHER;
    symbol_list found = pc_parse_name(&inside).symbols;
    return found.count &&
           (found.items[0]->kind <= SYMBOL_CONSTANT || found.items[0]->kind >= SYMBOL_FUNCTION);
}

static void parse_entry(struct parser *p, void *state)
{
    p->entry = state;
    if (is_variable_after_all(p, p->entry))
        p->entry->kind = ENTRY_OTHER;
    if (is_host_function(p, p->entry))
        INVALID(p, p->entry->name->at, "'%s' is a host function; it needs __device__ or __global__",
                p->entry->key);
    if (p->entry->header && p->entry->name)
        pc_declare_template(p);
    else if (p->entry->kind == ENTRY_FUNCTION)
        pc_declare_function(p);
    else
        pc_parse_declaration(p);
    pc_check_certainty(p, p->entry->start);
}

void pc_parse_entry(struct parser *p, struct entry *entry)
{
    if (entry->is_parsed)
        return;
    entry->is_parsed = true;
    struct parser detour = pc_detour(p, entry->start, entry->scope);
    entry->failure = pc_attempt(&detour, parse_entry, entry);
}

symbol_list pc_declared(struct scope *scope, const char *name)
{
    const struct binding *binding = pc_map_get(&scope->bindings, name);
    return binding ? binding->symbols : (symbol_list){};
}

/* A member's specialisation comes last, so as to replace the template's own definition. */
static void parse_out_of_line(struct parser *p, struct scope *scope, const entry_list *entries)
{
    for (int is_special = 0; entries && is_special < 2; is_special++)
        for (size_t i = 0; i < entries->count; i++)
            if (is_full_specialization(entries->items[i]) == is_special)
                pc_parse_out_of_line(p, entries->items[i], scope);
}

symbol_list pc_all_declared(struct parser *p, struct scope *scope, const char *name)
{
    struct binding *binding = pc_map_get(&scope->bindings, name);
    if (!binding)
        return (symbol_list){};
    while (binding->entries_parsed < binding->entries.count) {
        struct entry *entry = binding->entries.items[binding->entries_parsed++];
        pc_parse_entry(p, entry);
        if (!entry->failure)
            continue;
        enum symbol_kind kind =
            entry->kind == ENTRY_FUNCTION ? SYMBOL_BROKEN_FUNCTION : SYMBOL_BROKEN;
        pc_add_symbol(p, scope, kind, name, entry->start)->failure = entry->failure;
    }
    if (scope->name && !binding->has_out_of_line) {
        binding->has_out_of_line = true;
        parse_out_of_line(p, scope, pc_map_get(&p->source->out_of_line, name));
    }
    return binding->symbols;
}

static bool suits(struct parser *p, const struct symbol *symbol, const struct search *search)
{
    enum symbol_kind kind = symbol->kind;
    if (search->lookup == LOOKUP_TAG)
        return kind == SYMBOL_TAG;
    if (search->lookup == LOOKUP_QUALIFIER)
        return kind >= SYMBOL_TYPE && kind <= SYMBOL_BROKEN;
    return kind != SYMBOL_TAG || is_cuda(p);
}

/* Between two declarations of a name in one scope, the second being `symbol`. */
static bool hides(const struct symbol *symbol, const struct symbol *other)
{
    if (!other || pc_from_prelude(other->position))
        return true;
    return other->kind != SYMBOL_BROKEN && symbol->kind != SYMBOL_TAG;
}

static void search_scope(struct parser *p, struct scope *scope, struct search *search)
{
    if (scope->owner)
        pc_open_class(p, scope->owner);
    symbol_list symbols = pc_all_declared(p, scope, search->name);
    bool is_ordered = search->is_ordered && scope->kind != SCOPE_CLASS;
    size_t before = search->found.count;
    struct symbol *single = nullptr;
    PC_EACH (symbol, symbols) {
        if (!suits(p, *symbol, search) || (is_ordered && (*symbol)->position > p->next))
            continue;
        if ((*symbol)->kind >= SYMBOL_FUNCTION)
            PC_PUSH(p->cx, search->found, *symbol);
        else if (hides(*symbol, single))
            single = *symbol;
    }
    if (single && !search->found.count)
        PC_PUSH(p->cx, search->found,
                single->kind == SYMBOL_PACK ? pc_current_element(p, single) : single);
    if (!scope->owner || search->found.count > before)
        return;
    pc_descend(p);
    bool is_qualified = search->is_qualified;
    PC_EACH (base, scope->owner->bases) {
        search->is_qualified = true;
        if (is_qualified || !base->is_dependent)
            search_scope(p, scope_of(base->type), search);
    }
    search->is_qualified = is_qualified;
    p->depth--;
}

/* False if it was there already. */
static bool add_scope(struct parser *p, scope_list *scopes, struct scope *scope)
{
    PC_EACH (known, *scopes)
        if (*known == scope)
            return false;
    pc_count_work(p);
    PC_PUSH(p->cx, *scopes, scope);
    return true;
}

/* Adds the namespaces that a scope's using-directives name, and those that theirs do. */
static void add_nominated(struct parser *p, scope_list *scopes, const struct scope *scope)
{
    for (size_t visited = scopes->count;; scope = scopes->items[visited++]) {
        PC_EACH (directive, scope->directives)
            if (directive->position <= p->next)
                add_scope(p, scopes, directive->target);
        if (visited == scopes->count)
            return;
    }
}

symbol_list pc_find_in(struct parser *p, struct scope *scope, const char *name, enum lookup lookup)
{
    struct search search = {name, lookup, true, true, {}};
    search_scope(p, scope, &search);
    scope_list nominated = {};
    if (!search.found.count)
        add_nominated(p, &nominated, scope);
    PC_EACH (other, nominated)
        search_scope(p, *other, &search);
    if (search.found.count || scope != p->source->std)
        return search.found;
    /* The C library's names are in std too. */
    symbol_list global = pc_all_declared(p, p->source->global, name);
    PC_EACH (symbol, global)
        if (pc_from_prelude((*symbol)->position))
            PC_PUSH(p->cx, search.found, *symbol);
    return search.found;
}

static bool encloses(const struct scope *outer, const struct scope *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

symbol_list pc_find(struct parser *p, const char *name, enum lookup lookup)
{
    struct search search = {name, lookup, lookup != LOOKUP_TAG, lookup != LOOKUP_ANY, {}};
    scope_list nominated = {};
    for (struct scope *scope = p->scope; scope && !search.found.count; scope = scope->parent) {
        search_scope(p, scope, &search);
        add_nominated(p, &nominated, scope);
        PC_EACH (other, nominated)
            if (*other != scope && encloses(scope, *other))
                search_scope(p, *other, &search);
    }
    return search.found;
}

static void add_associated(struct parser *p, scope_list *scopes, const struct type *type)
{
    while (type->element)
        type = type->element;
    struct class_info *info = (struct class_info *)type->record;
    if (!info || !add_scope(p, scopes, info->scope))
        return;
    pc_descend(p);
    struct scope *scope = info->scope;
    while (scope->kind != SCOPE_NAMESPACE)
        scope = scope->parent;
    add_scope(p, scopes, scope);
    PC_EACH (base, info->bases)
        add_associated(p, scopes, base->type);
    argument_list arguments = pc_flattened(p, info->arguments);
    PC_EACH (argument, arguments)
        if (argument->type)
            add_associated(p, scopes, argument->type);
    p->depth--;
}

bool pc_is_friend(const struct symbol *symbol)
{
    if (symbol->kind == SYMBOL_FUNCTION)
        return has_keyword(symbol->routine->keywords, KEY_FRIEND);
    return symbol->kind == SYMBOL_FUNCTION_TEMPLATE &&
           has_keyword(symbol->pattern->entry->keywords, KEY_FRIEND);
}

/* Argument-dependent lookup. It also sees later declarations from a template, or of a friend. */
void pc_find_by_arguments(struct parser *p, struct call *call)
{
    scope_list scopes = {};
    if (call->object_is_operand)
        add_associated(p, &scopes, call->object->type);
    PC_EACH (argument, call->arguments)
        add_associated(p, &scopes, (*argument)->type);
    symbol_list *found = &call->callee.symbols;
    found->capacity = found->count;
    struct map seen = {};
    for (size_t i = 0; scopes.count && i < found->count; i++)
        pc_map_put(p->cx, &seen, found->items[i], found);
    bool is_befriended = false;
    PC_EACH (scope, scopes)
        is_befriended |=
            (*scope)->owner && pc_map_get(&(*scope)->owner->friends, call->callee.text);
    PC_EACH (scope, scopes) {
        symbol_list symbols = pc_all_declared(p, *scope, call->callee.text);
        PC_EACH (symbol, symbols) {
            bool is_visible =
                (*scope)->kind == SCOPE_CLASS
                    ? pc_is_friend(*symbol)
                    : p->scope->is_in_template || (*symbol)->position <= p->next || is_befriended;
            if ((*symbol)->kind >= SYMBOL_FUNCTION && is_visible && !pc_map_get(&seen, *symbol))
                PC_PUSH(p->cx, *found, *symbol);
        }
    }
}
