/* A rough reading of C++ that tells only where declarations lie, and which the device needs. */
#ifndef PC_COMPILER_OUTLINE_H
#define PC_COMPILER_OUTLINE_H

#include "../token.h"

#include <string.h>

/* A run of tokens. */
struct span {
    const struct token *start, *end;
};

/* At namespace scope, or a member of a class. */
struct declaration {
    struct span all;
    const struct token *name;       /* of a function */
    const struct token *parameters; /* a function's opening parenthesis */
    const struct token *body;       /* a function's or a class's opening brace */
    bool is_class, is_in_namespace;
    bool is_for_device; /* says __device__, __global__, __constant__ or the like */
    bool is_kernel;
    bool is_host_only;
    bool is_kept;
};

struct outline {
    struct context *cx;
    /* In order. A namespace's opening and its closing brace are one each, and always kept. */
    PC_LIST(struct declaration *) declarations;
    struct map declarers; /* for each name, a declaration_list */
    struct map used;      /* the names in what is kept */
    token_list kept;      /* what the kernel reaches, less host-only members; ends in TOKEN_END */
    PC_LIST(struct declaration *) kernels; /* the kernel's declarations, in `kept` */
    PC_LIST(const char *) variables;       /* those kept on the device, outside any namespace */
};

/* Keeps the kernels whose unqualified name is given, and whatever `wanted` and they name. */
struct outline *pc_outline(struct context *cx, const struct tokens *tokens, const char *kernel,
                           const token_list *wanted);

void pc_add_span(struct context *cx, token_list *list, struct span span);

/* The token after the bracket that closes this one; or simply the next, if it opens nothing. */
const struct token *pc_after_brackets(const struct token *token);
/* Likewise for the < of template arguments. */
const struct token *pc_after_angles(const struct token *token);

static inline bool pc_token_is(const struct token *token, const char *text)
{
    return token->text[0] == text[0] && !strcmp(token->text, text);
}

/* `words` has a space on both sides of each. */
bool pc_token_is_one_of(const struct token *token, const char *words);

/* Whether the token is __launch_bounds__ or the like, with its parenthesis next. */
bool pc_is_attribute(const struct token *token);

/* headers.c. What NVRTC must be told before the kept tokens, in place of their headers. */
const char *pc_foreign_headers(const struct outline *outline, const struct tokens *tokens);

/* signature.c. Describes the parameters and the variables that the host can set. */
void pc_describe_foreign(const struct outline *outline, const struct tokens *tokens,
                         struct program *program);
/* The parameter that starts at a token, without its default argument. Returns the next's start. */
const struct token *pc_read_parameter(const struct token *start, struct span *parameter);

/* whole.c */
struct obstacle {
    const struct token *token; /* NULL if the grid can be cut */
    const char *what;
    bool is_grid_sync;
};
/* The first thing that needs all of the grid's blocks in one launch. */
struct obstacle pc_find_obstacle(const struct outline *outline);

#endif
