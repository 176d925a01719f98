/* Stepping over text without understanding it. */
#include "parser.h"

static bool is_one_of(const struct lexeme *lexeme, char a, char b, char c)
{
    char first = lexeme->text[0];
    return lexeme->kind == TOKEN_PUNCTUATION && (first == a || first == b || first == c);
}

bool pc_opens_group(const struct lexeme *lexeme)
{
    return is_one_of(lexeme, '(', '[', '{');
}

/* Only its own kind of bracket counts, so that a slip inside a host function stays there. */
const struct lexeme *pc_skip_group(const struct lexeme *open)
{
    char opener = open->text[0];
    int closer = opener == '(' ? ')' : opener == '[' ? ']' : '}';
    size_t depth = 0;
    for (; open->kind != TOKEN_END; open++) {
        if (open->kind != TOKEN_PUNCTUATION)
            continue;
        depth += open->text[0] == opener;
        if (open->text[0] == closer && !--depth)
            return open + 1;
    }
    return open;
}

const struct lexeme *pc_skip_one(const struct lexeme *next)
{
    return pc_opens_group(next) ? pc_skip_group(next) : next + 1;
}

void pc_skip_pragma(struct parser *p)
{
    while (p->next->kind != TOKEN_END && p->next++->kind != TOKEN_PRAGMA_END)
        continue;
}

static bool ends_list(const struct lexeme *lexeme)
{
    return lexeme->kind == TOKEN_END || is_one_of(lexeme, ')', ']', '}') || spells(lexeme, ";");
}

/* What no template argument holds, so that a < mistaken for a bracket spoils one declaration. */
static bool ends_angles(const struct lexeme *next)
{
    return ends_list(next) || next->keyword == KEY_DEVICE || next->keyword == KEY_KERNEL ||
           (spells(next, "{") && spells(next - 1, ")"));
}

const struct lexeme *pc_skip_angles(const struct lexeme *open)
{
    const struct lexeme *next = open + 1;
    for (size_t depth = 1; depth && !ends_angles(next);) {
        depth += spells(next, "<") && next[-1].kind == TOKEN_NAME;
        depth -= spells(next, ">");
        next = pc_skip_one(next);
    }
    return next;
}

const struct lexeme *pc_skip_term(const struct lexeme *next, bool *may_have_angles)
{
    if (!*may_have_angles || !spells(next, "<") || next[-1].kind != TOKEN_NAME)
        return pc_skip_one(next);
    const struct lexeme *end = pc_skip_angles(next);
    *may_have_angles = spells(end - 1, ">");
    return *may_have_angles ? end : next + 1;
}

const struct lexeme *pc_skip_item(const struct lexeme *next, bool in_angles)
{
    bool may_have_angles = true;
    while (!ends_list(next) && !spells(next, ",") && !(in_angles && spells(next, ">")))
        next = pc_skip_term(next, &may_have_angles);
    return next;
}

const struct lexeme *pc_skip_attributes(const struct lexeme *next)
{
    for (;;) {
        if (next->keyword == KEY_ATTRIBUTE)
            next = spells(next + 1, "(") ? pc_skip_group(next + 1) : next + 1;
        else if (spells(next, "[") && spells(next + 1, "["))
            next = pc_skip_group(next);
        else
            return next;
    }
}

const char *pc_take_operator_name(struct parser *p)
{
    const struct lexeme *first = ++p->next;
    if (first->kind != TOKEN_PUNCTUATION && first->keyword != KEY_UNSUPPORTED)
        return pc_name(p->cx, CONVERSION_NAME);
    p->next++;
    const char *second = "";
    if (pc_opens_group(first) || (spells(first, ">") && sees(p, ">")))
        second = p->next->kind == TOKEN_END ? "" : p->next++->text;
    return pc_name(p->cx, pc_format(p->cx, "operator%s%s", first->text, second));
}
