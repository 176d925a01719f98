/*
 * Deduces template arguments by laying a parameter's text over an actual type. This only proposes:
 * the declaration is then parsed with the proposal bound, and that decides whether it fits.
 */
#include "parser.h"

enum { MAX_LAYERS = 8 };

struct deduction {
    struct parser *p;
    const struct pattern *pattern;
    argument_list arguments;
    size_t given;   /* the leading arguments, which were spelt out */
    size_t element; /* of packs, inside an expansion */
};

/* The text of a type, such as `const Vec<T, 3> *(&name)[N]`. */
struct sketch {
    const struct lexeme *name, *last; /* of its base type, which may be qualified; or NULL */
    uint64_t qualifiers;
    const struct lexeme *layers[MAX_LAYERS]; /* innermost first: an array's length, or NULL for * */
    size_t count;
    const struct lexeme *reference;
};

static void add_layer(struct sketch *sketch, size_t index, const struct lexeme *length)
{
    if (sketch->count == MAX_LAYERS)
        return;
    for (size_t i = sketch->count++; i > index; i--)
        sketch->layers[i] = sketch->layers[i - 1];
    sketch->layers[index] = length;
}

static const struct lexeme *sketch_name(struct sketch *sketch, const struct lexeme *next)
{
    sketch->name = next;
    next += spells(next, "::");
    for (bool is_dependent = false;; next++) {
        sketch->last = is_dependent ? nullptr : next;
        next += spells(next, "template");
        next += next->kind == TOKEN_NAME;
        if (spells(next, "<")) {
            next = pc_skip_angles(next);
            is_dependent = true;
        }
        if (!spells(next, "::"))
            return next;
    }
}

static struct sketch sketch_type(const struct lexeme *next, const struct lexeme *end)
{
    struct sketch sketch = {};
    bool has_base = false, is_nested = false;
    size_t outer = 0; /* where the next array bound goes among the layers */
    while (next < end && !spells(next, "=")) {
        if (!has_base && pc_starts_name(next)) {
            next = sketch_name(&sketch, next);
            has_base = true;
            continue;
        }
        has_base |= next->keyword && (next->keyword <= KEY_AUTO || next->keyword == KEY_DECLTYPE);
        if ((next->keyword == KEY_CONST || next->keyword == KEY_VOLATILE) && !sketch.count)
            sketch.qualifiers |= KEY_BIT(next->keyword);
        else if (spells(next, "&") || spells(next, "&&"))
            sketch.reference = next;
        else if (spells(next, "*"))
            add_layer(&sketch, sketch.count, nullptr);
        else if (spells(next, "["))
            add_layer(&sketch, outer, next + 1);
        is_nested |= spells(next, "(");
        if (spells(next, "*") && !is_nested)
            outer = sketch.count;
        next = spells(next, "[") ? pc_skip_group(next) : next + 1;
    }
    return sketch;
}

/* The argument that a name stands for, if it is yet to be deduced. */
static struct template_argument *open_argument(struct deduction *d, const struct lexeme *name)
{
    bool follows_pack = false;
    for (size_t i = 0; i < d->pattern->parameters.count && i < d->arguments.count; i++) {
        argument_list *pack = d->arguments.items[i].pack;
        bool is_given = !follows_pack && i + (pack ? d->element : 0) < d->given;
        follows_pack |= pack != nullptr;
        if (is_given || d->pattern->parameters.items[i].name != name->text)
            continue;
        while (pack && pack->count <= d->element)
            PC_PUSH(d->p->cx, *pack, (struct template_argument){});
        return pack ? &pack->items[d->element] : &d->arguments.items[i];
    }
    return nullptr;
}

static bool propose(struct template_argument *open, struct template_argument actual)
{
    if (!actual.type && !actual.value)
        return true;
    if (open->type || open->value)
        return pc_same_argument(*open, actual);
    *open = actual;
    return true;
}

static bool match_type(struct deduction *d, struct sketch sketch, const struct type *type);

static bool match_argument(struct deduction *d, const struct lexeme *next, const struct lexeme *end,
                           struct template_argument actual)
{
    struct template_argument *open = end == next + 1 ? open_argument(d, next) : nullptr;
    if (open)
        return propose(open, actual);
    struct sketch sketch = sketch_type(next, end);
    return !actual.type ||
           match_type(d, sketch, sketch.reference ? referred(actual.type) : actual.type);
}

static bool match_arguments(struct deduction *d, const struct lexeme *open, argument_list actual)
{
    struct deduction inner = *d;
    const struct lexeme *next = open + 1;
    size_t expanded = 0;
    actual = pc_flattened(d->p, actual);
    PC_EACH (argument, actual) {
        const struct lexeme *end = pc_skip_item(next, true), *dots = pc_find_ellipsis(next, end);
        inner.element = dots ? expanded++ : d->element;
        if (!match_argument(&inner, next, dots ? dots : end, *argument))
            return false;
        if (!dots && !spells(end, ","))
            break;
        next = dots ? next : end + 1;
    }
    return true;
}

/* The instance of the named template that a type is, or derives from. */
static const struct class_info *find_instance(struct parser *p, const struct type *type,
                                              const char *name)
{
    struct class_info *info = class_of(type);
    if (!info || (info->pattern && info->record.name == name))
        return info;
    pc_open_class(p, info);
    pc_descend(p);
    const struct class_info *found = nullptr;
    for (size_t i = 0; !found && i < info->bases.count; i++)
        found = find_instance(p, info->bases.items[i].type, name);
    p->depth--;
    return found;
}

static struct deduction begin(struct parser *p, const struct pattern *pattern, argument_list given)
{
    struct deduction d = {.p = p, .pattern = pattern, .given = given.count};
    size_t used = 0;
    PC_EACH (parameter, pattern->parameters) {
        struct template_argument argument = {};
        if (parameter->is_pack)
            argument.pack = PC_NEW(p->cx, argument_list);
        else if (used < given.count)
            argument = given.items[used++];
        while (argument.pack && used < given.count)
            PC_PUSH(p->cx, *argument.pack, given.items[used++]);
        PC_PUSH(p->cx, d.arguments, argument);
    }
    while (used < given.count)
        PC_PUSH(p->cx, d.arguments, given.items[used++]);
    return d;
}

/* The arguments that an alias template of this name must have had, as far as they show. */
static argument_list alias_arguments(struct deduction *d, const struct sketch *sketch,
                                     const struct type *type)
{
    for (const struct lexeme *word = sketch->name; word < sketch->last; word++)
        for (size_t i = 0; i < d->pattern->parameters.count; i++)
            if (d->pattern->parameters.items[i].name == word->text)
                return (argument_list){};
    struct parser outside = pc_detour(d->p, sketch->name, d->pattern->scope);
    struct scope *scope = pc_parse_qualifier(&outside, sketch->last);
    symbol_list found = scope ? pc_find_in(&outside, scope, sketch->last->text, LOOKUP_ANY)
                              : pc_find(&outside, sketch->last->text, LOOKUP_ANY);
    if (!found.count || found.items[0]->kind != SYMBOL_TEMPLATE ||
        found.items[0]->pattern->entry->kind != ENTRY_USING)
        return (argument_list){};
    struct deduction alias = begin(&outside, found.items[0]->pattern, (argument_list){});
    const struct lexeme *text = alias.pattern->entry->after_name + 1;
    match_type(&alias, sketch_type(text, pc_skip_item(text, false)), type);
    return alias.arguments;
}

/* Where the type is no such instance, nothing is learnt. */
static bool match_instance(struct deduction *d, const struct sketch *sketch,
                           const struct type *type)
{
    const struct lexeme *name = sketch->last;
    const struct class_info *info = class_of(type);
    struct template_argument *open = open_argument(d, name);
    if (!open)
        info = find_instance(d->p, type, name->text);
    else if (!info || !info->pattern ||
             !propose(open, (struct template_argument){.type = &pc_template_type,
                                                       .pattern = info->pattern}))
        return false;
    pc_descend(d->p);
    bool fits =
        match_arguments(d, name + 1, info ? info->arguments : alias_arguments(d, sketch, type));
    d->p->depth--;
    return fits;
}

static bool match_type(struct deduction *d, struct sketch sketch, const struct type *type)
{
    for (size_t i = sketch.count; i--; type = type->element) {
        const struct lexeme *length = sketch.layers[i];
        if (type->kind != (length ? TYPE_ARRAY : TYPE_POINTER))
            return true; /* it may still convert, as 0 does */
        struct template_argument *count =
            length && spells(length + 1, "]") ? open_argument(d, length) : nullptr;
        if (count && !propose(count, (struct template_argument){
                                         .value = pc_integer(d->p->cx, &pc_ulong, type->count)}))
            return false;
    }
    if (!sketch.last)
        return true;
    if (spells(sketch.last + 1, "<"))
        return match_instance(d, &sketch, type);
    struct template_argument *open =
        sketch.name == sketch.last ? open_argument(d, sketch.name) : nullptr;
    return !open || propose(open, (struct template_argument){
                                      .type = pc_without(d->p, type, sketch.qualifiers)});
}

static bool match_value(struct deduction *d, struct sketch sketch, struct expr *value)
{
    struct parser *p = d->p;
    if (value->type == &pc_braces_type || value->type == &pc_overloads_type ||
        (sketch.count && pc_is_null(p, value)))
        return true;
    if (!sketch.reference) {
        if (sketch.count)
            sketch.layers[sketch.count - 1] = nullptr;
        return match_type(d, sketch, pc_decayed_type(p, value->type));
    }
    value = pc_unfolded(p, value);
    bool forwards = spells(sketch.reference, "&&") && !sketch.count && !sketch.qualifiers &&
                    sketch.name && open_argument(d, sketch.name) && pc_is_lvalue(p, value);
    return match_type(d, sketch, forwards ? pc_reference_to(p, value->type, false) : value->type);
}

bool pc_deduce_from_call(struct parser *p, const struct pattern *pattern, argument_list given,
                         expr_list values, argument_list *deduced)
{
    struct deduction d = begin(p, pattern, given);
    *deduced = d.arguments;
    const struct lexeme *before = pattern->entry->after_name;
    PC_EACH (value, values) {
        if (!spells(before, "(") && !spells(before, ","))
            return false;
        const struct lexeme *end = pc_skip_item(before + 1, false);
        if (!match_value(&d, sketch_type(before + 1, end), *value))
            return false;
        if (pc_find_ellipsis(before + 1, end))
            d.element++;
        else
            before = end;
    }
    return true;
}

bool pc_deduce_from_arguments(struct parser *p, const struct pattern *pattern,
                              argument_list arguments, argument_list *deduced)
{
    struct deduction d = begin(p, pattern, (argument_list){});
    *deduced = d.arguments;
    return match_arguments(&d, pattern->entry->after_name, arguments);
}
