/* The preprocessor's output. */
#ifndef PC_COMPILER_TOKEN_H
#define PC_COMPILER_TOKEN_H

#include "context.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,   /* keywords too */
    TOKEN_NUMBER, /* a preprocessing number, not yet checked */
    TOKEN_CHARACTER,
    TOKEN_STRING,      /* with its quotes and escapes */
    TOKEN_PUNCTUATION, /* the longest match, except that <<< and >>> come as << < and >> > */
    TOKEN_PRAGMA,      /* "#pragma"; the line's tokens follow, macros expanded */
    TOKEN_PRAGMA_END,
    TOKEN_OTHER, /* a stray byte or an open quote: an error only if the kernel reaches it */
};

struct token {
    const char *text; /* interned */
    struct place at;  /* of the macro's use, for a token that came from one */
    enum token_kind kind;
    bool follows_space;
    bool starts_line : 1, is_painted : 1; /* the preprocessor's own */
    uint16_t doubt;                       /* see pc_require_certain */
};

/* A header that was included and not found. Host headers are like that, and do no harm. */
struct missing_header {
    const char *name;
    struct place at;
    bool is_quoted;
};

typedef PC_LIST(struct token) token_list;

struct tokens {
    token_list list; /* the last is a TOKEN_END */
    PC_LIST(struct missing_header) missing;
    PC_LIST(const char *) standard; /* the headers included that the built-in library stands for */
    PC_LIST(const char *) doubts;   /* the message for token.doubt - 1 */
};

/* The language's built-in declarations, then the user's source. */
struct tokens pc_preprocess(struct context *cx);
/*
 * A quoted header that was not found might have defined a macro that a later #if tests. That is an
 * error only if the kernel depends on the outcome: call this on each token that is really parsed.
 */
void pc_require_certain(struct context *cx, const struct tokens *tokens, const struct token *token);
/* Splits text into tokens with no preprocessing. */
struct tokens pc_tokenize(struct context *cx, const char *text, struct place at);
/* 16 for what is not even a hexadecimal digit. */
unsigned pc_digit_value(char c);
/* Steps over one byte or escape of a closed literal. */
unsigned pc_take_character(const char **text);

#endif
