/* Templates: their headers, their arguments, and choosing which text an instance is made from. */
#include "parser.h"

enum { MAX_INSTANCES = 8192 };

const struct type pc_template_type = {.kind = TYPE_OPAQUE, .name = "a template"};

static struct template_parameter parse_template_parameter(struct parser *p)
{
    const struct lexeme *first = p->next, *end = pc_skip_item(first, true), *equals = first;
    while (equals < end && !spells(equals, "="))
        equals = spells(equals, "<") ? pc_skip_angles(equals) : equals + 1;
    if (equals > end || equals == first)
        pc_expected(p, "a template parameter");
    bool is_named = equals - first > 1 && is_identifier(equals - 1) && !spells(equals - 2, "::");
    bool is_pack = pc_find_ellipsis(first, equals);
    const char *name = is_named ? equals[-1].text : nullptr;
    for (const struct lexeme *word = first; !name && word < equals; word = pc_skip_one(word))
        if (spells(word, "(") && spells(word + 1, "*") && is_identifier(word + 2))
            name = word[2].text;
    bool is_type = spells(first, "template") ||
                   ((first->keyword == KEY_TYPENAME || first->keyword == KEY_STRUCT) &&
                    equals - first == 1 + is_pack + is_named);
    p->next = end;
    return (struct template_parameter){.name = name,
                                       .type = is_type ? nullptr : first,
                                       .fallback = equals < end ? equals + 1 : nullptr,
                                       .is_pack = is_pack};
}

static struct pattern *parse_header(struct parser *p, const struct lexeme *header)
{
    struct pattern *pattern = PC_NEW(p->cx, struct pattern);
    *pattern = (struct pattern){.entry = p->entry, .scope = p->scope, .home = pc_home_scope(p)};
    struct parser inside = *p;
    inside.next = header + 1;
    if (!sees(&inside, ">")) {
        do {
            struct template_parameter parameter = parse_template_parameter(&inside);
            PC_PUSH(p->cx, pattern->parameters, parameter);
        } while (take(&inside, ","));
    }
    pc_expect(&inside, ">");
    return pattern;
}

static bool is_specialization(const struct pattern *pattern)
{
    return !pattern->parameters.count || spells(pattern->entry->after_name, "<");
}

static void declare_pattern(struct parser *p, struct pattern *pattern)
{
    const struct entry *entry = pattern->entry;
    bool is_function = entry->kind == ENTRY_FUNCTION;
    enum symbol_kind kind = is_function ? SYMBOL_FUNCTION_TEMPLATE : SYMBOL_TEMPLATE;
    symbol_list known = pc_declared(pattern->home, entry->key);
    bool is_known = false;
    PC_EACH (symbol, known)
        if ((*symbol)->kind == kind &&
            (is_specialization(pattern) ||
             pc_from_prelude((*symbol)->position) == pc_from_prelude(entry->name))) {
            PC_PUSH(p->cx, (*symbol)->pattern->others, pattern);
            is_known = true;
        }
    if (!is_specialization(pattern) && (!is_known || (is_function && !entry->qualifier)))
        pc_add_symbol(p, pattern->home, kind, entry->key, entry->name)->pattern = pattern;
}

void pc_declare_template(struct parser *p)
{
    declare_pattern(p, parse_header(p, p->entry->header));
}

static void bind(struct parser *p, struct scope *scope, const struct template_parameter *parameter,
                 struct template_argument argument)
{
    if (!parameter->name)
        return;
    if (argument.pack) {
        pc_add_symbol(p, scope, SYMBOL_PACK, parameter->name, p->source->first);
        PC_EACH (element, *argument.pack)
            bind(p, scope, parameter, *element);
        return;
    }
    enum symbol_kind kind = argument.pattern ? SYMBOL_TEMPLATE
                            : argument.type  ? SYMBOL_TYPE
                                             : SYMBOL_CONSTANT;
    struct symbol *symbol = pc_add_symbol(p, scope, kind, parameter->name, p->source->first);
    symbol->pattern = argument.pattern;
    symbol->type = argument.value ? argument.value->type : argument.type;
    symbol->value = argument.value;
}

static struct scope *bind_all(struct parser *p, const struct pattern *pattern,
                              argument_list arguments, struct scope *parent)
{
    struct scope *scope = pc_new_scope(p, SCOPE_TEMPLATE, parent);
    for (size_t i = 0; i < arguments.count; i++)
        bind(p, scope, &pattern->parameters.items[i], arguments.items[i]);
    return scope;
}

static void parse_member_definition(struct parser *p, void *state)
{
    struct scope *scope = state;
    struct entry *entry = p->entry;
    const struct class_info *owner = scope->owner;
    const struct lexeme *header = entry->header;
    struct scope *inner = scope;
    if (header && owner && owner->pattern) {
        struct pattern *outer = parse_header(p, header);
        if (outer->parameters.count) {
            if (outer->parameters.count != owner->bound.count)
                return;
            p->scope = bind_all(p, outer, owner->bound, entry->scope);
            inner = bind_all(p, outer, owner->bound, scope);
        }
        header = pc_skip_angles(header);
        header = spells(header, "template") ? header + 1 : nullptr;
    }
    if (pc_parse_qualifier(p, p->entry->name) != scope)
        return;
    p->next = entry->start;
    p->scope = inner;
    p->home = scope;
    if (header)
        declare_pattern(p, parse_header(p, header));
    else if (entry->kind == ENTRY_FUNCTION)
        pc_declare_function(p);
    else
        pc_parse_declaration(p);
}

/* An entry that defines A::name, if A is this scope. One of the host's may well fail. */
void pc_parse_out_of_line(struct parser *p, struct entry *entry, struct scope *scope)
{
    bool names_scope = !scope->owner;
    for (const struct lexeme *part = entry->qualifier; part < entry->name; part++)
        names_scope |= part->text == scope->name;
    struct parser detour = pc_detour(p, entry->qualifier, entry->scope);
    detour.entry = entry;
    const struct failure *failure = pc_attempt(&detour, parse_member_definition, scope);
    if (failure && names_scope && entry->kind != ENTRY_FUNCTION)
        pc_add_symbol(p, scope, SYMBOL_BROKEN, entry->key, entry->start)->failure = failure;
}

/* The template that is named here with no arguments, if any. */
static struct template_argument try_template_name(struct parser *p)
{
    struct parser ahead = *p;
    symbol_list found = pc_starts_name(p->next) ? pc_parse_name(&ahead).symbols : (symbol_list){};
    if (!found.count || found.items[0]->kind != SYMBOL_TEMPLATE)
        return (struct template_argument){};
    p->next = ahead.next;
    return (struct template_argument){.type = &pc_template_type,
                                      .pattern = found.items[0]->pattern};
}

static struct template_argument parse_template_argument(struct parser *p)
{
    struct parser inside = *p;
    inside.in_angles = true;
    struct template_argument argument = try_template_name(&inside);
    if (!argument.type)
        argument.type = pc_try_type(&inside);
    if (!argument.type) {
        struct expr *value = pc_as_operand(&inside, pc_parse_conditional(&inside));
        argument.value = pc_require_constant(p, value, "a template argument");
        if (argument.value->kind != EXPR_INTEGER)
            UNSUPPORTED(p, value->at, "a template argument that is not a type or an integer");
    }
    p->next = inside.next;
    return argument;
}

static void add_template_argument(struct parser *p, void *list)
{
    struct template_argument argument = parse_template_argument(p);
    PC_PUSH(p->cx, *(argument_list *)list, argument);
}

argument_list pc_parse_template_arguments(struct parser *p)
{
    argument_list arguments = {};
    pc_expect(p, "<");
    struct parser inside = *p;
    inside.in_angles = true;
    pc_descend(&inside);
    for (bool more = !sees(p, ">"); more; more = take(&inside, ","))
        pc_parse_item(&inside, add_template_argument, &arguments);
    p->next = inside.next;
    pc_expect(p, ">");
    return arguments;
}

bool pc_same_argument(struct template_argument a, struct template_argument b)
{
    if (a.pack)
        return b.pack && pc_same_arguments(*a.pack, *b.pack);
    if (a.type)
        return b.type && pc_identical(a.type, b.type) && a.pattern == b.pattern;
    return b.value && a.value->integer == b.value->integer;
}

bool pc_same_arguments(argument_list a, argument_list b)
{
    bool are_same = a.count == b.count;
    for (size_t i = 0; are_same && i < a.count; i++)
        are_same = pc_same_argument(a.items[i], b.items[i]);
    return are_same;
}

static struct template_argument fit_argument(struct parser *p, struct scope *scope,
                                             const struct template_parameter *parameter,
                                             struct template_argument argument, struct place at)
{
    if (!argument.type && !argument.value) {
        if (!parameter->fallback)
            INVALID(p, at, "no argument for the template parameter '%s'",
                    parameter->name ? parameter->name : "");
        struct parser detour = pc_detour(p, parameter->fallback, scope);
        argument = parse_template_argument(&detour);
    }
    if (!parameter->type != !argument.value)
        INVALID(p, at, "a template argument should be %s", parameter->type ? "a value" : "a type");
    if (parameter->type) {
        struct parser detour = pc_detour(p, parameter->type, scope);
        struct specifiers specifiers = pc_parse_specifiers(&detour);
        const struct type *type = pc_parse_declarator(&detour, &specifiers).type;
        if (signature_of(type))
            argument.value = pc_convert_implicitly(p, argument.value, &signature_of(type)->pointer);
        else if (is_integral(type) && is_integral(argument.value->type))
            argument.value = pc_coerce(p, argument.value, type);
        else if (!pc_holds_auto(type) && !pc_is_null(p, argument.value))
            UNSUPPORTED(p, at, "a template parameter of type '%s'", pc_show_type(p, type));
    }
    return argument;
}

static struct template_argument take_argument(argument_list *left)
{
    if (!left->count)
        return (struct template_argument){};
    left->count--;
    return *left->items++;
}

/* Takes a pack that was deduced, or all the arguments that are left. */
static struct template_argument fit_pack(struct parser *p, struct scope *scope,
                                         const struct template_parameter *parameter,
                                         argument_list *left, struct place at)
{
    argument_list elements = *left, *fitted = PC_NEW(p->cx, argument_list);
    if (left->count && left->items->pack)
        elements = *take_argument(left).pack;
    else
        left->count = 0;
    PC_EACH (element, elements)
        PC_PUSH(p->cx, *fitted, fit_argument(p, scope, parameter, *element, at));
    return (struct template_argument){.pack = fitted};
}

/* With defaults filled in, values converted and packs gathered. */
static argument_list fit_arguments(struct parser *p, const struct pattern *pattern,
                                   argument_list given, struct place at)
{
    struct scope *scope = pc_new_scope(p, SCOPE_TEMPLATE, pattern->scope);
    argument_list fitted = {};
    PC_EACH (parameter, pattern->parameters) {
        struct template_argument argument =
            parameter->is_pack ? fit_pack(p, scope, parameter, &given, at)
                               : fit_argument(p, scope, parameter, take_argument(&given), at);
        bind(p, scope, parameter, argument);
        PC_PUSH(p->cx, fitted, argument);
    }
    if (given.count)
        INVALID(p, at, "too many template arguments for '%s'", pattern->entry->key);
    return fitted;
}

/* Of a template's declarations, the one that has the default arguments. */
static const struct pattern *with_defaults(const struct pattern *pattern)
{
    PC_EACH (other, pattern->others)
        if (!is_specialization(*other) && (*other)->parameters.count == pattern->parameters.count &&
            (*other)->parameters.items[pattern->parameters.count - 1].fallback)
            return *other;
    return pattern;
}

static struct symbol *known_instance(const struct pattern *pattern, argument_list arguments)
{
    PC_EACH (instance, pattern->instances) {
        bool is_it = pc_same_arguments(instance->arguments, arguments);
        /* An auto parameter tells 1 from 1L. */
        for (size_t i = 0; is_it && i < arguments.count; i++)
            is_it = !arguments.items[i].value || pc_alike(arguments.items[i].value->type,
                                                          instance->arguments.items[i].value->type);
        if (is_it)
            return instance->symbol;
    }
    return nullptr;
}

static struct symbol *add_instance(struct parser *p, struct pattern *pattern,
                                   argument_list arguments, struct symbol symbol)
{
    if (++p->source->instances > MAX_INSTANCES)
        pc_reject(p->cx, p->next->at, "more than %d template instances, the limit", MAX_INSTANCES);
    struct instance instance = {arguments, PC_NEW(p->cx, struct symbol)};
    *instance.symbol = symbol;
    PC_PUSH(p->cx, pattern->instances, instance);
    return instance.symbol;
}

static unsigned generality(argument_list arguments, unsigned depth);

static unsigned type_generality(const struct type *type, unsigned depth)
{
    enum { DEEP_ENOUGH = 4 };
    unsigned size = 2U + type->is_const + type->is_volatile;
    if (type->element)
        return size + 2U * (type->kind == TYPE_ARRAY) + type_generality(type->element, depth);
    return class_of(type) && depth < DEEP_ENOUGH
               ? size + generality(class_of(type)->arguments, depth + 1)
               : size;
}

static unsigned generality(argument_list arguments, unsigned depth)
{
    unsigned size = 0;
    PC_EACH (argument, arguments) {
        if (argument->pack)
            size += 1 + (unsigned)argument->pack->count + generality(*argument->pack, depth);
        else
            size += argument->type    ? type_generality(argument->type, depth)
                    : argument->value ? 2
                                      : 0;
    }
    return size;
}

unsigned pc_generality(argument_list arguments)
{
    return generality(arguments, 0);
}

struct match {
    const struct pattern *primary;
    struct pattern *pattern;
    argument_list wanted, bound;
    bool fits;
};

static void match_specialization(struct parser *p, void *state)
{
    struct match *match = state;
    const struct pattern *pattern = match->pattern;
    const struct lexeme *list = pattern->entry->after_name;
    if (!pc_deduce_from_arguments(p, pattern, match->wanted, &match->bound))
        return;
    match->bound = fit_arguments(p, pattern, match->bound, list->at);
    struct parser detour = pc_detour(p, list, bind_all(p, pattern, match->bound, pattern->scope));
    argument_list spelt = pc_parse_template_arguments(&detour);
    spelt = fit_arguments(p, with_defaults(match->primary), spelt, list->at);
    match->fits = pc_same_arguments(spelt, match->wanted);
}

/* A full specialisation for a type that cannot be read is not for any type that could. */
static void check_substitution(struct parser *p, const struct pattern *pattern,
                               const struct failure *failure)
{
    if (failure && failure->kind != FAILURE_MEANING &&
        (pattern->parameters.count || failure->kind == FAILURE_SYNTAX))
        pc_raise(p, failure);
}

/* The declaration of a class or variable template that these arguments select. */
static struct match best_match(struct parser *p, struct pattern *primary, argument_list arguments)
{
    struct match best = {.pattern = primary, .bound = arguments};
    bool is_tied = false;
    for (size_t i = 0; i < primary->others.count; i++) {
        struct match match = {primary, primary->others.items[i], arguments, {}, false};
        const struct entry *entry = match.pattern->entry;
        if (entry->kind == ENTRY_CLASS && !entry->body)
            continue;
        if (!is_specialization(match.pattern)) {
            if (!best.fits && match.pattern->parameters.count == arguments.count)
                best.pattern = match.pattern;
            continue;
        }
        check_substitution(p, match.pattern, pc_attempt(p, match_specialization, &match));
        if (match.fits && (!best.fits || pc_generality(match.bound) < pc_generality(best.bound))) {
            best = match;
            is_tied = false;
        } else if (match.fits) {
            is_tied |= pc_generality(match.bound) == pc_generality(best.bound);
        }
    }
    if (is_tied)
        UNSUPPORTED(p, p->next->at, "choosing between two specialisations of '%s'",
                    primary->entry->key);
    return best;
}

void pc_choose_class_definition(struct parser *p, struct class_info *info)
{
    struct match match = best_match(p, info->pattern, info->arguments);
    const struct entry *entry = match.pattern->entry;
    if (!entry->body)
        return;
    info->bound = match.bound;
    info->scope->parent = bind_all(p, match.pattern, match.bound, match.pattern->scope);
    info->scope->is_in_template = true;
    for (info->head = entry->start + 1; info->head < entry->name; info->head++)
        if (info->head[-1].keyword == KEY_STRUCT || info->head[-1].keyword == KEY_UNION)
            break;
}

/* An alias or a variable: declared inside the scope of its arguments, and found there. */
static struct symbol declared_instance(struct parser *p, struct pattern *pattern,
                                       argument_list arguments)
{
    struct match match = best_match(p, pattern, arguments);
    struct scope *scope = bind_all(p, match.pattern, match.bound, match.pattern->scope);
    struct parser detour = pc_detour(p, match.pattern->entry->start, scope);
    detour.entry = match.pattern->entry;
    pc_parse_declaration(&detour);
    symbol_list declared = pc_declared(scope, pattern->entry->key);
    if (!declared.count)
        UNSUPPORTED(p, pattern->entry->start->at, "this kind of template");
    return *declared.items[0];
}

struct symbol *pc_instantiate(struct parser *p, struct pattern *pattern, argument_list arguments,
                              struct place at)
{
    arguments = fit_arguments(p, with_defaults(pattern), arguments, at);
    struct symbol *known = known_instance(pattern, arguments);
    if (known)
        return known;
    if (pattern->entry->kind != ENTRY_CLASS)
        return add_instance(p, pattern, arguments, declared_instance(p, pattern, arguments));
    struct class_info *info = pc_new_class(p, pattern->entry->key, pattern->scope);
    info->pattern = pattern;
    info->arguments = arguments;
    return add_instance(p, pattern, arguments,
                        (struct symbol){.kind = SYMBOL_TYPE,
                                        .name = pattern->entry->key,
                                        .position = pattern->entry->name,
                                        .type = info->type});
}

struct substitution {
    struct pattern *pattern;
    argument_list arguments;
    struct routine *routine;
};

static void substitute(struct parser *p, void *state)
{
    struct substitution *job = state;
    struct pattern *pattern = job->pattern;
    argument_list arguments = fit_arguments(p, pattern, job->arguments, p->next->at);
    struct symbol *symbol = known_instance(pattern, arguments);
    if (!symbol) {
        struct parser detour =
            pc_detour(p, pattern->entry->start, bind_all(p, pattern, arguments, pattern->scope));
        detour.entry = pattern->entry;
        detour.home = pattern->home;
        struct routine *routine = pc_parse_signature(&detour);
        routine->pattern = pattern;
        routine->arguments = arguments;
        symbol = add_instance(p, pattern, arguments, (struct symbol){.routine = routine});
    }
    job->routine = symbol->routine;
}

struct routine *pc_instantiate_function(struct parser *p, struct pattern *pattern,
                                        argument_list arguments)
{
    struct substitution job = {pattern, arguments, nullptr};
    pattern->mismatch = pc_attempt(p, substitute, &job);
    check_substitution(p, pattern, pattern->mismatch);
    return job.routine;
}

struct specialization {
    struct pattern *pattern;
    const struct routine *instance, *definition;
};

/* It belongs to the instance that a call with its own arguments and parameters would choose. */
static void match_function_specialization(struct parser *p, void *state)
{
    struct specialization *job = state;
    const struct entry *entry = job->pattern->entry;
    struct parser detour = pc_detour(p, entry->after_name, job->pattern->scope);
    struct name_use name = {.text = entry->key, .at = entry->name->at, .has_arguments = true};
    if (sees(&detour, "<"))
        name.arguments = pc_parse_template_arguments(&detour);
    argument_list leading = pc_flattened(p, job->instance->arguments);
    leading.count = name.arguments.count < leading.count ? name.arguments.count : leading.count;
    const struct routine *own = pc_same_arguments(name.arguments, leading)
                                    ? pc_instantiate_function(p, job->pattern, (argument_list){})
                                    : nullptr;
    if (!own)
        return;
    symbol_list symbols = pc_declared(job->pattern->home, entry->key);
    PC_EACH (symbol, symbols)
        if ((*symbol)->position < entry->name)
            PC_PUSH(p->cx, name.symbols, *symbol);
    /* None is chosen where only the result tells the arguments. */
    const struct routine *chosen = pc_overload_like(p, name, own);
    if (!chosen || pc_same_function(chosen, job->instance))
        job->definition = own;
}

static const struct routine *specialized(struct parser *p, struct pattern *other,
                                         const struct routine *routine)
{
    struct specialization job = {other, routine, nullptr};
    check_substitution(p, other, pc_attempt(p, match_function_specialization, &job));
    return job.definition;
}

/* The body may be an explicit specialisation's, or that of a later declaration. */
void pc_find_template_body(struct parser *p, struct routine *routine)
{
    PC_EACH (other, routine->pattern->others) {
        const struct routine *definition = nullptr;
        if (!(*other)->entry->body)
            continue;
        if (!(*other)->parameters.count)
            definition = specialized(p, *other, routine);
        else if (!routine->body && (*other)->parameters.count == routine->arguments.count)
            definition = pc_instantiate_function(p, *other, routine->arguments);
        if (definition && pc_same_signature(definition, routine) &&
            pc_identical(definition->result, routine->result))
            pc_adopt_body(routine, definition);
    }
}
