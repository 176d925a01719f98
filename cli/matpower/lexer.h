/* MATLAB's tokens. Comments and "..." count as space. */
#ifndef MATLAB_LEXER_H
#define MATLAB_LEXER_H

#include <stddef.h>

/* Any other byte is a token whose kind is the byte itself. Every kind of line end is '\n'. */
enum {
    MATLAB_END_OF_FILE = 256,
    MATLAB_NUMBER,
    MATLAB_NAME, /* with its fields, as in mpc.bus */
    MATLAB_STRING,
    MATLAB_UNCLOSED, /* a string or block comment with no end */
    MATLAB_COMPARISON,
    MATLAB_DOT_TIMES,
    MATLAB_DOT_DIVIDE,
    MATLAB_DOT_POWER,
};

typedef struct matlab_token {
    int kind;
    const char *start;
    size_t length;
    bool follows_space;
} matlab_token;

/* The text ends in a zero byte. A token holds all of the lexer's state, so a copy can go back. */
matlab_token matlab_first_token(const char *text);
matlab_token matlab_next_token(const matlab_token *previous);

/* The value of a MATLAB_NUMBER. */
double matlab_number(const matlab_token *token);
bool matlab_ends_statement(const matlab_token *token);
bool matlab_is_name(const matlab_token *token, const char *name);
/* words ends in NULL. */
bool matlab_is_one_of(const matlab_token *token, const char *const *words);
size_t matlab_line_of(const char *text, const char *place);

#endif
