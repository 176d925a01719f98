#include "lexer.h"

#include <ctype.h>
#include <float.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_LENGTH = 512 };

static const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v')
        at++;
    return at;
}

static bool starts_continuation(const char *at)
{
    return at[0] == '.' && at[1] == '.' && at[2] == '.';
}

static size_t line_end_length(const char *at)
{
    return at[0] == '\r' ? 1 + (size_t)(at[1] == '\n') : at[0] == '\n';
}

static const char *end_of_line(const char *at)
{
    return at + strcspn(at, "\r\n");
}

static const char *next_line(const char *at)
{
    at = end_of_line(at);
    return at + line_end_length(at);
}

static bool starts_comment(const char *at)
{
    return *at == '%' || *at == '#';
}

/* Whether the line is "%{" or "%}" alone. */
static bool is_comment_fence(const char *line, char brace)
{
    line = skip_blanks(line);
    if (!starts_comment(line) || line[1] != brace)
        return false;
    const char *rest = skip_blanks(line + 2);
    return !*rest || line_end_length(rest);
}

/* The line after a block comment, or NULL if it has no end. They nest. */
static const char *skip_block_comment(const char *line)
{
    for (size_t depth = 0; *line; line = next_line(line)) {
        if (is_comment_fence(line, '{'))
            depth++;
        else if (is_comment_fence(line, '}') && --depth == 0)
            return next_line(line);
    }
    return nullptr;
}

/* Stops at a block comment that has no end. */
static const char *skip_space(const char *at, bool starts_line)
{
    for (;;) {
        if (starts_line && is_comment_fence(at, '{')) {
            const char *after = skip_block_comment(at);
            if (!after)
                return skip_blanks(at);
            at = after;
            continue;
        }
        at = skip_blanks(at);
        if (!starts_continuation(at))
            return starts_comment(at) ? end_of_line(at) : at;
        at = next_line(at);
        starts_line = true;
    }
}

static int dotted_operator(const char *at)
{
    if (at[0] != '.')
        return 0;
    return at[1] == '*'   ? MATLAB_DOT_TIMES
           : at[1] == '/' ? MATLAB_DOT_DIVIDE
           : at[1] == '^' ? MATLAB_DOT_POWER
                          : 0;
}

static const char *skip_digits(const char *at)
{
    while (*at >= '0' && *at <= '9')
        at++;
    return at;
}

static void scan_number(matlab_token *token)
{
    const char *at = skip_digits(token->start);
    if (*at == '.' && !dotted_operator(at) && !starts_continuation(at))
        at = skip_digits(at + 1);
    if (*at == 'e' || *at == 'E' || *at == 'd' || *at == 'D') {
        const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
        if (isdigit((unsigned char)*exponent))
            at = skip_digits(exponent);
    }
    token->length = (size_t)(at - token->start);
    token->kind = token->length < MAX_NUMBER_LENGTH ? MATLAB_NUMBER : *token->start;
}

/* For a short number without an exponent. Both sides of the division are exact, so it rounds once.
 */
static bool read_plain_number(double *number, const matlab_token *token)
{
    if (token->length > DBL_DIG)
        return false;
    uint64_t digits = 0, scale = 0;
    for (const char *at = token->start; at < token->start + token->length; at++) {
        if (*at > '9')
            return false;
        digits = *at == '.' ? digits : 10 * digits + (uint64_t)(*at - '0');
        scale = *at == '.' ? 1 : 10 * scale;
    }
    *number = scale ? (double)digits / (double)scale : (double)digits;
    return true;
}

double matlab_number(const matlab_token *token)
{
    double number;
    if (read_plain_number(&number, token))
        return number;
    char copy[MAX_NUMBER_LENGTH];
    memcpy(copy, token->start, token->length);
    copy[token->length] = '\0';
    char *fortran_exponent = strpbrk(copy, "dD");
    if (fortran_exponent)
        *fortran_exponent = 'e';
    return strtod(copy, nullptr);
}

static void scan_name(matlab_token *token)
{
    const char *at = token->start;
    while (isalnum((unsigned char)*at) || *at == '_' ||
           (*at == '.' && isalpha((unsigned char)at[1])))
        at++;
    token->kind = MATLAB_NAME;
    token->length = (size_t)(at - token->start);
}

static void scan_string(matlab_token *token)
{
    const char quote = *token->start;
    const char *at = token->start + 1;
    while (*at && !line_end_length(at) && (*at != quote || at[1] == quote))
        at += *at == quote ? 2 : 1;
    token->kind = *at == quote ? MATLAB_STRING : MATLAB_UNCLOSED;
    token->length = (size_t)(at - token->start) + (*at == quote);
}

/* Straight after one of these, a quote transposes. */
static bool ends_value(int kind)
{
    return kind == MATLAB_NAME || kind == MATLAB_NUMBER || kind == ')' || kind == ']' ||
           kind == '}' || kind == '\'' || kind == '.';
}

matlab_token matlab_next_token(const matlab_token *previous)
{
    const char *from = previous->start + previous->length;
    const char *at = skip_space(from, previous->kind == '\n');
    const unsigned char first = (unsigned char)*at;
    matlab_token token = {.kind = first, .start = at, .length = 1, .follows_space = at != from};
    if (isdigit(first) || (first == '.' && isdigit((unsigned char)at[1]))) {
        scan_number(&token);
    } else if (isalpha(first)) {
        scan_name(&token);
    } else if (!first) {
        token.kind = MATLAB_END_OF_FILE;
        token.length = 0;
    } else if (line_end_length(at)) {
        token.kind = '\n';
        token.length = line_end_length(at);
    } else if (starts_comment(at)) {
        token.kind = MATLAB_UNCLOSED;
    } else if (first == '"' ||
               (first == '\'' && (token.follows_space || !ends_value(previous->kind)))) {
        scan_string(&token);
    } else if (dotted_operator(at) || (strchr("=~!<>", first) && at[1] == '=')) {
        token.kind = first == '.' ? dotted_operator(at) : MATLAB_COMPARISON;
        token.length = 2;
    }
    return token;
}

matlab_token matlab_first_token(const char *text)
{
    return matlab_next_token(&(matlab_token){.kind = '\n', .start = text});
}

bool matlab_ends_statement(const matlab_token *token)
{
    return token->kind == ';' || token->kind == ',' || token->kind == '\n' ||
           token->kind == MATLAB_END_OF_FILE;
}

bool matlab_is_name(const matlab_token *token, const char *name)
{
    return token->kind == MATLAB_NAME && strncmp(token->start, name, token->length) == 0 &&
           !name[token->length];
}

bool matlab_is_one_of(const matlab_token *token, const char *const *words)
{
    while (*words && !matlab_is_name(token, *words))
        words++;
    return *words != nullptr;
}

size_t matlab_line_of(const char *text, const char *place)
{
    size_t line = 1;
    for (const char *at = text; *end_of_line(at) && (at = next_line(at)) <= place;)
        line++;
    return line;
}
