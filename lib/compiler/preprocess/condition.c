/* The expression of an #if, in 64-bit arithmetic. */
#include "preprocessor.h"

#include <errno.h>
#include <stdlib.h>

struct value {
    uint64_t bits;
    bool is_unsigned;
};

struct evaluator {
    struct preprocessor *pp;
    const struct token *next, *end; /* the end is a TOKEN_END */
    unsigned depth;
    bool is_unevaluated; /* on the side of a &&, || or ?: that does not count */
};

static struct value conditional(struct evaluator *ev);

static struct value truth(bool holds)
{
    return (struct value){.bits = holds};
}

static bool accept(struct evaluator *ev, const char *text)
{
    bool found = pc_is_spelt(ev->next, text);
    ev->next += found;
    return found;
}

[[noreturn]] static void expected(const struct evaluator *ev, const char *what)
{
    struct context *cx = ev->pp->cx;
    pc_reject(cx, ev->end->at, "#if expects %s %s", what,
              ev->next == ev->end ? "at its end" : pc_format(cx, "before '%s'", ev->next->text));
}

static void expect(struct evaluator *ev, const char *text)
{
    if (!accept(ev, text))
        expected(ev, pc_format(ev->pp->cx, "'%s'", text));
}

/* Names that start with an underscore are the compiler's to define, not a header's. */
static void doubt_unknown_name(struct preprocessor *pp, const struct token *name)
{
    const struct missing_header *header = pp->unknown_header;
    if (!header || name->text[0] == '_')
        return;
    if (pp->output.doubts.count < UINT16_MAX) {
        const char *message = pc_format(
            pp->cx,
            "this depends on whether %.200s is defined (%.200s:%u), and \"%.200s\", which might "
            "define it, was not found; give its folder as an include directory",
            name->text, name->at.file, name->at.line, header->name);
        PC_PUSH(pp->cx, pp->output.doubts, message);
    }
    pp->doubt_is_due = (uint16_t)pp->output.doubts.count;
}

bool pc_test_macro(struct preprocessor *pp, const struct token *name)
{
    const struct macro *macro = pc_map_get(&pp->macros, name->text);
    if (!macro)
        doubt_unknown_name(pp, name);
    else if (macro->doubt)
        pp->doubt_is_due = macro->doubt;
    return macro && macro->kind != MACRO_UNDEFINED && !macro->is_assumed;
}

static struct value number(struct evaluator *ev)
{
    struct text digits = {};
    pc_append(ev->pp->cx, &digits, "");
    for (const char *next = ev->next->text; *next; next++)
        pc_append_bytes(ev->pp->cx, &digits, next, *next != '\'');
    bool is_binary = digits.chars[0] == '0' && (digits.chars[1] == 'b' || digits.chars[1] == 'B');
    char *suffix;
    errno = 0;
    uint64_t bits = strtoull(digits.chars + (is_binary ? 2 : 0), &suffix, is_binary ? 2 : 0);
    if (errno || suffix[strspn(suffix, "uUlL")])
        expected(ev, "a 64-bit integer");
    ev->next++;
    return (struct value){bits, strpbrk(suffix, "uU") || bits > INT64_MAX};
}

static struct value character(struct evaluator *ev)
{
    const char *literal = (ev->next++)->text, *text = strchr(literal, '\'') + 1;
    int64_t code = pc_take_character(&text);
    return (struct value){.bits = (uint64_t)(*literal == '\'' ? (int8_t)code : code)};
}

static struct value defined(struct evaluator *ev)
{
    bool is_enclosed = accept(ev, "(");
    if (ev->next->kind != TOKEN_NAME)
        expected(ev, "a macro's name");
    const struct token *name = ev->next++;
    if (is_enclosed)
        expect(ev, ")");
    return truth(!ev->is_unevaluated && pc_test_macro(ev->pp, name));
}

static struct value has_include(struct evaluator *ev)
{
    struct missing_header header = {.at = ev->end->at};
    expect(ev, "(");
    ev->next += pc_read_header_name(ev->pp, ev->next, (size_t)(ev->end - ev->next), &header);
    expect(ev, ")");
    return truth(pc_has_header(ev->pp, &header));
}

/* A call is a compiler's feature test, or a macro from a header that was not read. */
static struct value unknown_name(struct evaluator *ev)
{
    const struct token *name = ev->next++;
    if (!ev->is_unevaluated)
        pc_test_macro(ev->pp, name);
    if (!accept(ev, "("))
        return truth(false);
    if (name->text[0] != '_' && !ev->pp->output.missing.count)
        pc_reject(ev->pp->cx, name->at, "#if calls '%s', which is not a macro", name->text);
    for (size_t depth = 1; depth; ev->next++) {
        if (ev->next == ev->end)
            expected(ev, "')'");
        depth = depth + pc_is_spelt(ev->next, "(") - pc_is_spelt(ev->next, ")");
    }
    return truth(false);
}

static struct value primary(struct evaluator *ev)
{
    if (accept(ev, "(")) {
        struct value value = conditional(ev);
        while (accept(ev, ","))
            value = conditional(ev);
        expect(ev, ")");
        return value;
    }
    if (accept(ev, "defined"))
        return defined(ev);
    if (accept(ev, "__has_include"))
        return has_include(ev);
    if (accept(ev, "true") || accept(ev, "false"))
        return truth(pc_is_spelt(ev->next - 1, "true"));
    switch (ev->next->kind) {
    case TOKEN_NUMBER:
        return number(ev);
    case TOKEN_CHARACTER:
        return character(ev);
    case TOKEN_NAME:
        return unknown_name(ev);
    default:
        expected(ev, "a value");
    }
}

static struct value unary(struct evaluator *ev)
{
    const struct token *first = ev->next;
    while (ev->next->kind == TOKEN_PUNCTUATION && strchr("+-~!", ev->next->text[0]) &&
           !ev->next->text[1])
        ev->next++;
    const struct token *sign = ev->next;
    struct value value = primary(ev);
    while (sign > first) {
        char op = (--sign)->text[0];
        if (op == '!')
            value = truth(!value.bits);
        else if (op != '+')
            value.bits = op == '-' ? 0 - value.bits : ~value.bits;
    }
    return value;
}

static int precedence(const struct token *token)
{
    static const char *const levels[][4] = {{"||"},
                                            {"&&"},
                                            {"|"},
                                            {"^"},
                                            {"&"},
                                            {"==", "!="},
                                            {"<", ">", "<=", ">="},
                                            {"<<", ">>"},
                                            {"+", "-"},
                                            {"*", "/", "%"}};
    for (size_t level = 0; level < sizeof levels / sizeof *levels; level++)
        for (size_t i = 0; i < 4 && levels[level][i]; i++)
            if (pc_is_spelt(token, levels[level][i]))
                return (int)level + 1;
    return 0;
}

static struct value shift(struct value value, struct value by, bool to_left)
{
    if (!by.is_unsigned && (int64_t)by.bits < 0) {
        by.bits = 0 - by.bits;
        to_left = !to_left;
    }
    uint64_t fill = !to_left && !value.is_unsigned && (int64_t)value.bits < 0 ? UINT64_MAX : 0;
    if (by.bits > 63)
        value.bits = fill;
    else
        value.bits = to_left ? value.bits << by.bits : ((value.bits ^ fill) >> by.bits) ^ fill;
    return value;
}

static uint64_t quotient(const struct evaluator *ev, uint64_t a, uint64_t b, bool is_unsigned)
{
    if (!b && !ev->is_unevaluated)
        pc_reject(ev->pp->cx, ev->end->at, "#if divides by zero");
    if (!b)
        return 0;
    if (is_unsigned)
        return a / b;
    return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

static struct value apply(const struct evaluator *ev, const char *op, struct value left,
                          struct value right)
{
    bool is_unsigned = left.is_unsigned || right.is_unsigned, is_doubled = op[0] == op[1];
    uint64_t a = left.bits, b = right.bits;
    bool is_less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (op[0]) {
    case '|':
        return is_doubled ? truth(a || b) : (struct value){a | b, is_unsigned};
    case '&':
        return is_doubled ? truth(a && b) : (struct value){a & b, is_unsigned};
    case '^':
        return (struct value){a ^ b, is_unsigned};
    case '=':
    case '!':
        return truth((a == b) == is_doubled);
    case '<':
    case '>':
        if (is_doubled)
            return shift(left, right, op[0] == '<');
        return truth(a == b ? op[1] == '=' : is_less == (op[0] == '<'));
    case '+':
        return (struct value){a + b, is_unsigned};
    case '-':
        return (struct value){a - b, is_unsigned};
    case '*':
        return (struct value){a * b, is_unsigned};
    case '/':
        return (struct value){quotient(ev, a, b, is_unsigned), is_unsigned};
    default:
        return (struct value){a - quotient(ev, a, b, is_unsigned) * b, is_unsigned};
    }
}

static struct value binary(struct evaluator *ev, int above)
{
    struct value left = unary(ev);
    for (int level; (level = precedence(ev->next)) > above;) {
        const struct token *op = ev->next++;
        bool was_unevaluated = ev->is_unevaluated;
        ev->is_unevaluated |= pc_is_spelt(op, left.bits ? "||" : "&&");
        struct value right = binary(ev, level);
        ev->is_unevaluated = was_unevaluated;
        left = apply(ev, op->text, left, right);
    }
    return left;
}

static struct value conditional(struct evaluator *ev)
{
    if (++ev->depth > MAX_NESTING)
        pc_reject(ev->pp->cx, ev->end->at, "#if nests over %d deep, the limit", MAX_NESTING);
    struct value value = binary(ev, 0);
    if (accept(ev, "?")) {
        bool was_unevaluated = ev->is_unevaluated;
        ev->is_unevaluated = was_unevaluated || !value.bits;
        struct value yes = conditional(ev);
        expect(ev, ":");
        ev->is_unevaluated = was_unevaluated || value.bits;
        struct value no = conditional(ev);
        ev->is_unevaluated = was_unevaluated;
        value = (struct value){value.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
    }
    ev->depth--;
    return value;
}

bool pc_evaluate_condition(struct preprocessor *pp, struct place at)
{
    token_list tokens = {};
    pp->in_condition = true;
    pc_expand_tokens(pp, pp->line.items, pp->line.count, &tokens);
    pp->in_condition = false;
    PC_PUSH(pp->cx, tokens, (struct token){.kind = TOKEN_END, .text = "", .at = at});
    struct evaluator ev = {.pp = pp, .next = tokens.items, .end = tokens.items + tokens.count - 1};
    struct value value = conditional(&ev);
    if (ev.next != ev.end)
        expected(&ev, "an operator");
    return value.bits;
}
