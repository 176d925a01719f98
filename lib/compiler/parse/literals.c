/* Numbers, characters and strings. */
#include "parser.h"

#include <locale.h>
#include <stdckdint.h>
#include <stdlib.h>

[[noreturn]] static void bad_number(struct parser *p, const struct lexeme *number)
{
    pc_raise(p,
             pc_failure(p, FAILURE_SYNTAX, number->at, "'%s' is not a valid number", number->text));
}

static const struct type *integer_type(struct parser *p, uint64_t value, bool is_decimal,
                                       bool is_unsigned, unsigned longs)
{
    bool may_be_unsigned = is_unsigned || !is_decimal;
    if (!longs && value <= (may_be_unsigned ? UINT32_MAX : INT32_MAX))
        return is_unsigned || value > INT32_MAX ? &pc_uint : &pc_int;
    is_unsigned |= value > INT64_MAX;
    if (longs == 2 && is_cuda(p))
        return is_unsigned ? &pc_ulong_long : &pc_long_long;
    return is_unsigned ? &pc_ulong : &pc_long;
}

static struct expr *parse_integer(struct parser *p, const struct lexeme *number, const char *text,
                                  unsigned base)
{
    const char *digits = text;
    uint64_t value = 0;
    for (; pc_digit_value(*text) < base; text++) {
        if (ckd_mul(&value, value, base) || ckd_add(&value, value, pc_digit_value(*text)))
            INVALID(p, number->at, "'%s' does not fit in 64 bits", number->text);
    }
    unsigned unsigneds = 0, longs = 0;
    for (const char *letter = text; *letter; letter++) {
        unsigneds += *letter == 'u' || *letter == 'U';
        longs += *letter == 'l' || *letter == 'L';
    }
    if (text == digits || unsigneds > 1 || longs > 2 || unsigneds + longs != strlen(text))
        bad_number(p, number);
    struct expr *literal =
        pc_integer_at(p, integer_type(p, value, base == 10, unsigneds, longs), value, number->at);
    if (!value)
        pc_map_put(p->cx, &p->source->written_zeros, literal, literal);
    return literal;
}

static struct expr *parse_real(struct parser *p, const struct lexeme *number, const char *text)
{
    /* The application's locale may write its decimal point another way. */
    const char *point = strchr(text, '.');
    if (point)
        text = pc_format(p->cx, "%.*s%s%s", (int)(point - text), text, localeconv()->decimal_point,
                         point + 1);
    char *suffix = nullptr;
    double wide = strtod(text, &suffix);
    float narrow = strtof(text, nullptr);
    if (suffix[0] && !suffix[1] && strchr("lLhH", suffix[0]))
        UNSUPPORTED(p, number->at, "'%s', a literal of type half or long double", number->text);
    if (suffix[0] && (suffix[1] || !strchr("fF", suffix[0])))
        bad_number(p, number);
    bool is_float = suffix[0] || (!is_cuda(p) && !p->cx->request->target.has_doubles);
    struct expr *expr = pc_expr(p->cx, EXPR_FLOAT, is_float ? &pc_float : &pc_double, number->at);
    expr->real = is_float ? narrow : wide;
    return expr;
}

static struct expr *parse_number(struct parser *p)
{
    const struct lexeme *number = p->next++;
    char *text = pc_allocate(p->cx, strlen(number->text) + 2), *end = text;
    for (const char *c = number->text; *c; c++)
        if (*c != '\'')
            *end++ = *c;
    bool is_hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    if (strpbrk(text, is_hex ? "pP" : ".eE"))
        return parse_real(p, number, text);
    if (is_hex || (text[0] == '0' && (text[1] == 'b' || text[1] == 'B')))
        return parse_integer(p, number, text + 2, is_hex ? 16 : 2);
    return parse_integer(p, number, text, text[0] == '0' ? 8 : 10);
}

struct text pc_string_bytes(struct parser *p, const char *quoted, struct place at)
{
    struct text bytes = {};
    pc_append(p->cx, &bytes, "");
    if (*quoted != '"' && *quoted != '\'')
        UNSUPPORTED(p, at, "a wide or raw literal");
    const char *end = quoted + strlen(quoted) - 1;
    for (const char *text = quoted + 1; text < end;) {
        if (text[0] == '\\' && (text[1] == 'u' || text[1] == 'U'))
            UNSUPPORTED(p, at, "a universal character name");
        char c = (char)pc_take_character(&text);
        pc_append_bytes(p->cx, &bytes, &c, 1);
    }
    return bytes;
}

struct expr *pc_string_literal(struct parser *p, struct text bytes, struct place at)
{
    struct text quoted = {};
    pc_append(p->cx, &quoted, "\"");
    for (size_t i = 0; i < bytes.length; i++) {
        char c = bytes.chars[i];
        if (c == '\n')
            pc_append(p->cx, &quoted, "\\n");
        else if (c < ' ' || c > '~' || c == '"' || c == '\\' ||
                 (c == '?' && i && bytes.chars[i - 1] == '?'))
            pc_appendf(p->cx, &quoted, "\\%03o", (unsigned char)c);
        else
            pc_append_bytes(p->cx, &quoted, &c, 1);
    }
    pc_append(p->cx, &quoted, "\"");
    const struct type *element = pc_qualify(p, &pc_char, KEY_BIT(KEY_CONST));
    struct expr *expr =
        pc_expr(p->cx, EXPR_STRING, pc_array_of(p->cx, element, bytes.length + 1), at);
    expr->text = quoted.chars;
    return expr;
}

struct expr *pc_parse_literal(struct parser *p)
{
    struct place at = p->next->at;
    if (p->next->kind == TOKEN_NUMBER)
        return parse_number(p);
    if (p->next->kind == TOKEN_CHARACTER) {
        struct text bytes = pc_string_bytes(p, p->next++->text, at);
        if (bytes.length != 1)
            UNSUPPORTED(p, at, "a character literal that is not one byte");
        struct expr *character = pc_integer_at(p, &pc_char, (unsigned char)bytes.chars[0], at);
        return is_cuda(p) ? character : pc_promote_integer(p, character);
    }
    struct text whole = {};
    while (p->next->kind == TOKEN_STRING) {
        struct text part = pc_string_bytes(p, p->next++->text, at);
        pc_append_bytes(p->cx, &whole, part.chars, part.length);
    }
    return pc_string_literal(p, whole, at);
}
