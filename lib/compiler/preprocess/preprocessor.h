/* What the preprocessor's files share. */
#ifndef PC_COMPILER_PREPROCESSOR_H
#define PC_COMPILER_PREPROCESSOR_H

#include "lexer.h"

enum {
    MAX_SOURCE_MIB = 32, /* a header counts each time that it is included */
    MAX_INCLUDES = 20000,
    MAX_INCLUDE_DEPTH = 200,
    MAX_NESTING = 256, /* of macro calls in arguments, and of operators in an #if */
    MAX_MACRO_PARAMETERS = 256,
    MAX_TOKENS = 4000000,          /* in the output */
    MAX_EXPANSION_STEPS = 4000000, /* tokens read or made by macros; 16 bytes of new text is one */
};

enum macro_kind {
    MACRO_UNDEFINED,
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_LINE,
    MACRO_FILE,
    MACRO_COUNTER,
    MACRO_PRAGMA,
    MACRO_HAS_INCLUDE,
};

struct macro {
    enum macro_kind kind;
    token_list body;
    int *parameter_at; /* for each token of the body, which parameter it is, or -1 */
    size_t parameter_count;
    bool is_variadic;
    bool is_expanding;
    /*
     * From a standard header that was not included, though another may have brought it. It expands,
     * but is not `defined`, and gives way to a declaration of its name.
     */
    bool is_assumed;
    uint16_t doubt;
};

struct source_file {
    struct lexer lexer;
    const char *path; /* whatever #line says */
    size_t outer_conditionals;
    bool is_assumed;
};

struct conditional {
    struct place at;
    bool was_taken, saw_else;
    uint16_t doubt;
};

/* A token waiting to be read again, or the end of a macro's expansion. */
struct pending {
    struct token token;
    struct macro *ends;
};

struct preprocessor {
    struct context *cx;
    struct tokens output;

    PC_LIST(struct source_file) files;
    struct map included_once, pushed_macros;
    size_t source_bytes, includes;
    PC_LIST(struct conditional) conditionals;
    token_list line; /* the directive being run */

    struct map macros;
    PC_LIST(struct pending) pending; /* the last comes first */
    struct invocation *invocations[MAX_NESTING];
    unsigned nesting, counter;
    size_t steps;
    bool in_condition, space_is_due;

    const struct missing_header *unknown_header; /* the first that may have defined macros */
    uint16_t doubt_is_due;                       /* to the next token */
    unsigned open_braces;                        /* but for namespaces' */
};

static inline bool pc_is_spelt(const struct token *token, const char *text)
{
    return token->text[0] == text[0] && !strcmp(token->text, text);
}

/* define.c */

/* `line` holds what follows #define. */
void pc_define_macro(struct preprocessor *pp, const token_list *line, struct place at);
/* Replaces whatever the name meant. */
struct macro *pc_new_macro(struct preprocessor *pp, const char *name, enum macro_kind kind);

/* expand.c */

struct token pc_next_expanded(struct preprocessor *pp);
/* Appends the expansion of `count` tokens, which cannot reach past their own end. */
void pc_expand_tokens(struct preprocessor *pp, const struct token *tokens, size_t count,
                      token_list *result);
void pc_unread_token(struct preprocessor *pp, struct token token);

/* directive.c */

/* The next token outside directives and skipped groups, or the first that a #pragma leaves. */
struct token pc_next_from_file(struct preprocessor *pp);
void pc_run_pragma(struct preprocessor *pp, const struct token *tokens, size_t count,
                   struct place at);

/* condition.c */

/* Evaluates pp->line. */
bool pc_evaluate_condition(struct preprocessor *pp, struct place at);
bool pc_test_macro(struct preprocessor *pp, const struct token *name);

/* include.c */

struct source_file *pc_current_file(struct preprocessor *pp);
void pc_enter_text(struct preprocessor *pp, const char *text, const char *path, struct place from);
/* Returns how many tokens spell the header's name. */
size_t pc_read_header_name(struct preprocessor *pp, const struct token *tokens, size_t count,
                           struct missing_header *header);
bool pc_has_header(struct preprocessor *pp, const struct missing_header *header);
void pc_include(struct preprocessor *pp, const struct missing_header *header, bool skip_current);
void pc_include_only_once(struct preprocessor *pp);

/* predefined.c */

/* Enters the texts that define the language's, the target's and the request's macros. */
void pc_enter_predefined(struct preprocessor *pp);
/* The text of a standard or CUDA header, often empty; NULL for any other name. */
const char *pc_standard_header(struct context *cx, const char *name);

#endif
