/*
 * A lambda is an object whose fields are its captures and whose one method is its body. With a
 * default capture it takes every local that the body's text mentions.
 */
#include "parser.h"

struct closure {
    struct class_info *info;
    struct routine *routine;
    expr_list values; /* one for each member */
};

/* An array as the braced list of its elements. */
static struct expr *spelt_out(struct parser *p, struct expr *value)
{
    enum { MAX_COPIED_BYTES = 4096 };
    if (value->type->kind != TYPE_ARRAY)
        return value;
    if (pc_type_size(value->type) > MAX_COPIED_BYTES)
        UNSUPPORTED(p, value->at, "capturing an array of over %d bytes by value", MAX_COPIED_BYTES);
    struct expr *braces = pc_expr(p->cx, EXPR_INITIALIZER, &pc_braces_type, value->at);
    for (uint64_t i = 0; i < value->type->count; i++) {
        struct expr *element = pc_element_at(p, value, pc_integer_at(p, &pc_int, i, value->at));
        PC_PUSH(p->cx, braces->operands, spelt_out(p, element));
    }
    return braces;
}

static struct symbol *add_capture(struct parser *p, struct closure *closure, const char *name,
                                  struct expr *value, bool by_reference)
{

    const struct type *type = by_reference ? pc_reference_to(p, value->type, false) : value->type;
    struct symbol *member =
        pc_declare_field(p, closure->info->scope,
                         (struct declarator){.name = name, .position = p->next, .type = type});
    PC_PUSH(p->cx, closure->info->members, member);
    pc_inherit_traits(closure->info, type);
    value = pc_convert_implicitly(p, by_reference ? value : spelt_out(p, value), type);
    PC_PUSH(p->cx, closure->values, value);
    return member;
}

static void capture_this(struct parser *p, struct closure *closure, bool by_reference)
{
    struct expr *self = pc_implied_object(p, nullptr);
    if (self && !class_of(self->type)->is_closure && !closure->info->captured_this)
        closure->info->captured_this = add_capture(p, closure, nullptr, self, by_reference);
}

/* Constants and variables that outlive the function need none. */
static bool needs_capture(const struct symbol *symbol)
{
    if (symbol->kind == SYMBOL_PACK)
        return symbol->elements->count && needs_capture(symbol->elements->items[0]);
    return symbol->kind == SYMBOL_FIELD || (symbol->kind == SYMBOL_VARIABLE && !symbol->value &&
                                            symbol->variable->space == SPACE_PRIVATE);
}

static void capture_symbol(struct parser *p, struct closure *closure, struct symbol *symbol,
                           bool by_reference)
{
    if (!needs_capture(symbol))
        return;
    if (symbol->kind != SYMBOL_PACK) {
        struct symbol *member = add_capture(p, closure, symbol->name,
                                            pc_symbol_value(p, symbol, p->next->at), by_reference);
        if (symbol->kind == SYMBOL_FIELD && !by_reference)
            member->type = referred(symbol->type); /* not const just for being captured before */
        return;
    }
    pc_add_symbol(p, closure->info->scope, SYMBOL_PACK, symbol->name, p->next);
    PC_EACH (element, *symbol->elements) {
        struct symbol *member = add_capture(
            p, closure, symbol->name, pc_symbol_value(p, *element, p->next->at), by_reference);
        member->field->name =
            pc_name(p->cx, pc_format(p->cx, "%s%zu_", symbol->name, closure->values.count));
    }
}

static void capture_name(struct parser *p, struct closure *closure, const struct lexeme *name,
                         bool by_reference)
{
    if (pc_declared(closure->info->scope, name->text).count)
        return;
    for (struct scope *scope = p->scope; scope->kind != SCOPE_NAMESPACE; scope = scope->parent) {
        if (scope->owner && !scope->owner->is_closure)
            break;
        symbol_list found = pc_declared(scope, name->text);
        struct symbol *symbol = found.count ? found.items[found.count - 1] : nullptr;
        if (!symbol || (!scope->owner && symbol->position > p->next))
            continue;
        capture_symbol(p, closure, symbol, by_reference);
        return;
    }
}

/* Gives the default capture, or NULL. */
static const char *parse_captures(struct parser *p, struct closure *closure)
{
    const char *fallback = nullptr;
    pc_expect(p, "[");
    for (bool more = !sees(p, "]"); more; more = take(p, ",")) {
        if (sees(p, "=") || (sees(p, "&") && !is_identifier(p->next + 1))) {
            fallback = p->next++->text;
        } else if (sees(p, "this") || sees(p, "*")) {
            capture_this(p, closure, !take(p, "*"));
            pc_expect(p, "this");
        } else {
            bool by_reference = take(p, "&");
            const struct lexeme *name = p->next;
            pc_expect_identifier(p);
            if (!take(p, "=")) {
                capture_name(p, closure, name, by_reference);
                take(p, "...");
                continue;
            }
            struct expr *value = pc_parse_assignment(p);
            add_capture(p, closure, name->text, by_reference ? value : pc_decay(p, value),
                        by_reference);
        }
    }
    pc_expect(p, "]");
    return fallback;
}

static struct routine *new_call_operator(struct parser *p)
{
    struct routine *routine = pc_new_routine(p, pc_name(p->cx, "lambda"), p->next->at);
    routine->result = &pc_auto_type;
    routine->keywords = KEY_BIT(KEY_CONSTEXPR);
    return routine;
}

static bool has_auto_parameter(const struct lexeme *next)
{
    for (const struct lexeme *end = pc_skip_group(next); next < end; next++)
        if (next->keyword == KEY_AUTO)
            return true;
    return false;
}

/* From the parameters up to the body. The cursor is in the closure's scope. */
static void parse_call_operator(struct parser *p, struct routine *routine)
{
    if (sees(p, "("))
        pc_parse_parameters(p, routine);
    while (routine->generic && !sees(p, "{") && p->next->kind != TOKEN_END)
        p->next++;
    bool is_mutable = has_keyword(pc_parse_function_suffix(p, routine), KEY_MUTABLE);
    pc_make_method(p, routine, p->scope->owner, is_mutable ? 0 : KEY_BIT(KEY_CONST));
    routine->body = p->next;
    if (!sees(p, "{"))
        pc_expected(p, "'{'");
}

struct routine *pc_instantiate_lambda(struct parser *p, struct routine *generic, expr_list values)
{
    if (values.count > generic->parameters.count)
        return nullptr;
    argument_list types = {};
    for (size_t i = 0; i < values.count; i++) {
        const struct type *type = generic->parameters.items[i].type;
        type = pc_holds_auto(type) ? pc_deduce_auto(p, type, values.items[i]) : type;
        PC_PUSH(p->cx, types, (struct template_argument){.type = type});
    }
    PC_EACH (known, generic->instances)
        if (pc_same_arguments((*known)->arguments, types))
            return *known;
    struct parser detour = pc_detour(p, generic->generic, generic->owner->scope);
    struct routine *routine = new_call_operator(&detour);
    routine->arguments = types;
    parse_call_operator(&detour, routine);
    PC_PUSH(p->cx, generic->instances, routine);
    return routine;
}

static struct closure new_closure(struct parser *p)
{
    struct class_info *info = pc_new_class(p, pc_name(p->cx, "closure"), p->scope);
    info->is_closure = true;
    info->opening = info->layout = FINISHED;
    return (struct closure){.info = info};
}

/* All that follows the captures. The default capture is "&", "=" or NULL. */
static struct expr *parse_closure(struct parser *p, struct closure *closure, const char *fallback)
{
    struct class_info *info = closure->info;
    struct parser inside = *p;
    inside.scope = info->scope;
    struct routine *routine = closure->routine = new_call_operator(&inside);
    if (inside.next->keyword)
        pc_parse_function_suffix(&inside, routine);
    if (sees(&inside, "(") && has_auto_parameter(inside.next))
        routine->generic = inside.next;
    parse_call_operator(&inside, routine);
    pc_add_symbol(p, info->scope, SYMBOL_FUNCTION, pc_name(p->cx, "operator()"), p->next)->routine =
        routine;
    const struct lexeme *end = pc_skip_group(routine->body);
    for (const struct lexeme *word = routine->body; fallback && word < end; word++)
        if (is_identifier(word) && !spells(word - 1, ".") && !spells(word - 1, "->") &&
            !pc_declared(routine->scope, word->text).count)
            capture_name(p, closure, word, fallback[0] == '&');
    if (fallback)
        capture_this(p, closure, true);
    p->next = end;
    pc_lay_out_class(p, info);
    struct expr *expr = pc_expr(p->cx, EXPR_INITIALIZER, info->type, info->record.at);
    expr->operands = closure->values;
    return expr;
}

struct expr *pc_parse_lambda(struct parser *p)
{
    struct closure closure = new_closure(p);
    return parse_closure(p, &closure, parse_captures(p, &closure));
}

/* It is a lambda that is called at once, so nothing may jump out of it. */
struct expr *pc_parse_statement_expression(struct parser *p)
{
    const struct lexeme *first = p->next;
    if (!is_cuda(p) || !p->body)
        UNSUPPORTED(p, first->at, "a statement inside an expression");
    struct closure closure = new_closure(p);
    struct call call = {.callee.at = first->at, .object = parse_closure(p, &closure, "&")};
    for (const struct lexeme *word = first; word < p->next; word++)
        if (spells(word, "return") || spells(word, "break") || spells(word, "continue") ||
            spells(word, "goto"))
            UNSUPPORTED(p, word->at, "'%s' inside an expression", word->text);
    closure.routine->last_value = p->next - 2;
    return pc_build_call(p, closure.routine, &call);
}
