/* Parameter packs. An expansion is read once for each element, in a scope that says which. */
#include "parser.h"

const struct lexeme *pc_find_ellipsis(const struct lexeme *next, const struct lexeme *end)
{
    for (bool may_have_angles = true; next < end; next = pc_skip_term(next, &may_have_angles))
        if (spells(next, "...") && !spells(next - 1, "sizeof"))
            return next;
    return nullptr;
}

const struct lexeme *pc_fold_ellipsis(const struct lexeme *open)
{
    const struct lexeme *dots =
        spells(open, "(") ? pc_find_ellipsis(open + 1, pc_skip_group(open)) : nullptr;
    if (!dots || dots[-1].kind != TOKEN_PUNCTUATION)
        return nullptr;
    bool follows_operand =
        strchr(")]}", dots[-1].text[0]) || spells(dots - 1, "++") || spells(dots - 1, "--");
    return follows_operand ? nullptr : dots;
}

const symbol_list *pc_pack_named(const struct parser *p, const char *name)
{
    for (struct scope *scope = p->scope; scope; scope = scope->parent) {
        symbol_list found = pc_declared(scope, name);
        if (found.count)
            return found.items[0]->kind == SYMBOL_PACK ? found.items[0]->elements : nullptr;
    }
    return nullptr;
}

struct symbol *pc_current_element(const struct parser *p, struct symbol *pack)
{
    const struct scope *scope = p->scope;
    while (scope && !scope->element)
        scope = scope->parent;
    return scope && scope->element <= pack->elements->count
               ? pack->elements->items[scope->element - 1]
               : pack;
}

static const symbol_list *find_pack(struct parser *p, const struct lexeme *next,
                                    const struct lexeme *end);

static const symbol_list *find_pack_in_group(struct parser *p, const struct lexeme *open,
                                             const struct lexeme *close)
{
    const symbol_list *pack = nullptr;
    if (spells(open - 1, "...") || pc_fold_ellipsis(open))
        return nullptr;
    pc_descend(p);
    for (const struct lexeme *item = open + 1, *end; !pack && item < close; item = end + 1) {
        end = pc_skip_item(item, spells(open, "<"));
        pack = spells(end - 1, "...") ? nullptr : find_pack(p, item, end);
    }
    p->depth--;
    return pack;
}

/* The first that the text names and does not itself expand. */
static const symbol_list *find_pack(struct parser *p, const struct lexeme *next,
                                    const struct lexeme *end)
{
    const symbol_list *pack = nullptr;
    bool may_have_angles = true;
    for (const struct lexeme *after; !pack && next < end; next = after) {
        after = pc_skip_term(next, &may_have_angles);
        if (after > next + 1)
            pack = find_pack_in_group(p, next, after - 1);
        else if (is_identifier(next) && !spells(next - 1, ".") && !spells(next - 1, "->") &&
                 !spells(next - 1, "::"))
            pack = pc_pack_named(p, next->text);
    }
    return pack;
}

bool pc_expand(struct parser *p, const struct lexeme *end, parse_action *parse, void *list)
{
    const symbol_list *pack = find_pack(p, p->next, end);
    for (size_t i = 0; pack && i < pack->count; i++) {
        struct parser inside = *p;
        inside.scope = pc_new_scope(p, SCOPE_TEMPLATE, p->scope);
        inside.scope->element = i + 1;
        parse(&inside, list);
        if (inside.next < end)
            pc_expected(&inside, "'...'");
    }
    return pack;
}

void pc_parse_item(struct parser *p, parse_action *parse, void *list)
{
    const struct lexeme *end =
        p->scope->is_in_template ? pc_skip_item(p->next, p->in_angles) : p->next;
    const struct lexeme *dots = pc_find_ellipsis(p->next, end);
    if (dots && pc_expand(p, dots, parse, list))
        p->next = end;
    else
        parse(p, list);
}

argument_list pc_flattened(struct parser *p, argument_list arguments)
{
    argument_list flat = {};
    PC_EACH (argument, arguments)
        for (size_t i = 0; i < (argument->pack ? argument->pack->count : 1); i++)
            PC_PUSH(p->cx, flat, argument->pack ? argument->pack->items[i] : *argument);
    return flat;
}
