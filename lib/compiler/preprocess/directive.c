/* The lines that start with #. Each handler finds the rest of its line in pp->line. */
#include "preprocessor.h"

#include <stdlib.h>

struct pushed_macro {
    struct macro *macro;
    struct pushed_macro *previous;
};

static struct conditional *innermost(struct preprocessor *pp)
{
    return pp->conditionals.count ? &pp->conditionals.items[pp->conditionals.count - 1] : nullptr;
}

/* Called after a #. False for a line that holds nothing else. */
static bool read_directive(struct preprocessor *pp, struct token *name)
{
    pc_lex_line(&pc_current_file(pp)->lexer, &pp->line);
    if (!pp->line.count)
        return false;
    *name = pp->line.items[0];
    memmove(pp->line.items, pp->line.items + 1, --pp->line.count * sizeof *name);
    return true;
}

static bool starts_directive(const struct token *token)
{
    return token->starts_line && pc_is_spelt(token, "#");
}

static bool opens_conditional(const struct token *name)
{
    return pc_is_spelt(name, "if") || pc_is_spelt(name, "ifdef") || pc_is_spelt(name, "ifndef");
}

static bool continues_conditional(const struct token *name)
{
    return pc_is_spelt(name, "else") || pc_is_spelt(name, "elif") || pc_is_spelt(name, "endif") ||
           pc_is_spelt(name, "elifdef") || pc_is_spelt(name, "elifndef");
}

static const struct token *macro_name(struct preprocessor *pp, const struct token *directive)
{
    if (!pp->line.count || pp->line.items->kind != TOKEN_NAME)
        pc_reject(pp->cx, directive->at, "#%s needs a macro's name", directive->text);
    return pp->line.items;
}

/* Whether the next line defines `name` as nothing. */
static bool is_include_guard(struct preprocessor *pp, const struct token *name)
{
    struct lexer ahead = pc_current_file(pp)->lexer;
    struct token hash = pc_lex(&ahead), define = pc_lex(&ahead), defined = pc_lex(&ahead);
    return starts_directive(&hash) && pc_is_spelt(&define, "define") &&
           defined.text == name->text && pc_lex(&ahead).starts_line;
}

static bool condition_holds(struct preprocessor *pp, const struct token *directive)
{
    uint16_t doubt_is_due = pp->doubt_is_due;
    pp->doubt_is_due = 0;
    bool holds = true;
    if (strstr(directive->text, "ndef")) {
        holds = !pc_test_macro(pp, macro_name(pp, directive));
        if (pp->doubt_is_due && is_include_guard(pp, pp->line.items))
            pp->doubt_is_due = 0;
    } else if (strstr(directive->text, "def")) {
        holds = pc_test_macro(pp, macro_name(pp, directive));
    } else if (!pc_is_spelt(directive, "else")) {
        holds = pc_evaluate_condition(pp, directive->at);
    }
    if (pp->doubt_is_due)
        innermost(pp)->doubt = pp->doubt_is_due;
    pp->doubt_is_due = doubt_is_due;
    return holds;
}

static bool is_between_declarations(const struct preprocessor *pp)
{
    const token_list *output = &pp->output.list;
    return !pp->open_braces &&
           (!output->count || output->items[output->count - 1].kind == TOKEN_PRAGMA_END ||
            strchr(";{}", output->items[output->count - 1].text[0]));
}

/* A skipped #define or #undef that might have run leaves its macro in doubt. */
static void doubt_skipped_directive(struct preprocessor *pp, const struct token *name)
{
    if (!pp->line.count || !(pc_is_spelt(name, "define") || pc_is_spelt(name, "undef")))
        return;
    struct macro *macro = pc_map_get(&pp->macros, pp->line.items->text);
    if (!macro)
        macro = pc_new_macro(pp, pp->line.items->text, MACRO_UNDEFINED);
    macro->doubt = innermost(pp)->doubt;
}

[[noreturn]] static void reject_open_conditional(struct preprocessor *pp)
{
    pc_reject(pp->cx, innermost(pp)->at, "this #if has no #endif");
}

/* Returns the name of the directive that ends the group. */
static struct token skip_group(struct preprocessor *pp)
{
    uint16_t doubt = innermost(pp)->doubt;
    for (size_t depth = 0;;) {
        struct token token = pc_lex(&pc_current_file(pp)->lexer);
        if (token.kind == TOKEN_END)
            reject_open_conditional(pp);
        if (!starts_directive(&token)) {
            if (doubt && !is_between_declarations(pp))
                pp->doubt_is_due = doubt;
        } else if (read_directive(pp, &token)) {
            if (!depth && continues_conditional(&token))
                return token;
            depth = depth + opens_conditional(&token) - pc_is_spelt(&token, "endif");
            if (doubt)
                doubt_skipped_directive(pp, &token);
        }
    }
}

static void run_conditional(struct preprocessor *pp, struct token name)
{
    if (opens_conditional(&name)) {
        struct conditional opened = {name.at, .doubt = innermost(pp) ? innermost(pp)->doubt : 0};
        PC_PUSH(pp->cx, pp->conditionals, opened);
    } else if (pp->conditionals.count == pc_current_file(pp)->outer_conditionals) {
        pc_reject(pp->cx, name.at, "this #%s has no #if", name.text);
    }
    for (struct conditional *open = innermost(pp); !pc_is_spelt(&name, "endif");
         name = skip_group(pp)) {
        if (open->saw_else)
            pc_reject(pp->cx, name.at, "#%s follows #else", name.text);
        open->saw_else = pc_is_spelt(&name, "else");
        if (!open->was_taken && condition_holds(pp, &name)) {
            open->was_taken = true;
            return;
        }
    }
    pp->conditionals.count--;
}

static void run_include(struct preprocessor *pp, const struct token *name)
{
    token_list line = pp->line;
    if (line.count && line.items->kind == TOKEN_NAME) {
        line = (token_list){};
        pc_expand_tokens(pp, pp->line.items, pp->line.count, &line);
    }
    struct missing_header header = {.at = name->at};
    pc_read_header_name(pp, line.items, line.count, &header);
    pc_include(pp, &header, pc_is_spelt(name, "include_next"));
}

static const char *unquoted(struct context *cx, const struct token *string)
{
    const char *start = strchr(string->text, '"') + 1;
    return pc_intern(cx, start, strlen(start) - 1);
}

/* Also the form "# 12 "file"", in which the name is the number. */
static void run_line(struct preprocessor *pp, const struct token *name)
{
    token_list line = {};
    if (name->kind == TOKEN_NUMBER)
        PC_PUSH(pp->cx, line, *name);
    pc_expand_tokens(pp, pp->line.items, pp->line.count, &line);
    if (!line.count || line.items->text[strspn(line.items->text, "0123456789")] ||
        (line.count > 1 && line.items[1].kind != TOKEN_STRING))
        pc_reject(pp->cx, name->at, "#line takes a number, and then a file's name in quotes");
    struct place *at = &pc_current_file(pp)->lexer.at;
    at->line = (unsigned)strtoul(line.items->text, nullptr, 10) - 1;
    if (line.count > 1)
        at->file = unquoted(pp->cx, &line.items[1]);
}

[[noreturn]] static void run_error(struct preprocessor *pp, const struct token *name)
{
    struct text message = {};
    pc_append(pp->cx, &message, "#error");
    PC_EACH (token, pp->line)
        pc_appendf(pp->cx, &message, "%s%s", token->follows_space ? " " : "", token->text);
    if (innermost(pp) && innermost(pp)->doubt)
        pc_appendf(pp->cx, &message, " (%s)", pp->output.doubts.items[innermost(pp)->doubt - 1]);
    pc_reject(pp->cx, name->at, "%s", message.chars);
}

static void push_or_pop_macro(struct preprocessor *pp, const char *name, bool pushes)
{
    struct pushed_macro *top = pc_map_get(&pp->pushed_macros, name);
    if (pushes) {
        struct pushed_macro *pushed = PC_NEW(pp->cx, struct pushed_macro);
        *pushed = (struct pushed_macro){pc_map_get(&pp->macros, name), top};
        pc_map_put(pp->cx, &pp->pushed_macros, name, pushed);
    } else if (top) {
        pc_map_put(pp->cx, &pp->macros, name, top->macro);
        pc_map_put(pp->cx, &pp->pushed_macros, name, top->previous);
    }
}

void pc_run_pragma(struct preprocessor *pp, const struct token *tokens, size_t count,
                   struct place at)
{
    if (count == 1 && pc_is_spelt(tokens, "once")) {
        pc_include_only_once(pp);
    } else if (count == 4 && tokens[2].kind == TOKEN_STRING &&
               (pc_is_spelt(tokens, "push_macro") || pc_is_spelt(tokens, "pop_macro"))) {
        push_or_pop_macro(pp, unquoted(pp->cx, &tokens[2]), pc_is_spelt(tokens, "push_macro"));
    } else {
        /* In "OPENCL EXTENSION cl_khr_fp64 : enable" the extension's name is also a macro. */
        bool is_literal = count && (pc_is_spelt(tokens, "OPENCL") || pc_is_spelt(tokens, "STDC"));
        pc_unread_token(pp, (struct token){pc_name(pp->cx, ""), at, .kind = TOKEN_PRAGMA_END});
        while (count--) {
            struct token token = tokens[count];
            token.is_painted = is_literal || !count;
            pc_unread_token(pp, token);
        }
        pc_unread_token(pp, (struct token){pc_name(pp->cx, "#pragma"), at, .kind = TOKEN_PRAGMA});
    }
}

static void run_directive(struct preprocessor *pp, const struct token *name)
{
    if (pc_is_spelt(name, "define"))
        pc_define_macro(pp, &pp->line, name->at);
    else if (opens_conditional(name) || continues_conditional(name))
        run_conditional(pp, *name);
    else if (pc_is_spelt(name, "undef"))
        pc_new_macro(pp, macro_name(pp, name)->text, MACRO_UNDEFINED);
    else if (pc_is_spelt(name, "include") || pc_is_spelt(name, "include_next"))
        run_include(pp, name);
    else if (pc_is_spelt(name, "pragma"))
        pc_run_pragma(pp, pp->line.items, pp->line.count, name->at);
    else if (pc_is_spelt(name, "line") || name->kind == TOKEN_NUMBER)
        run_line(pp, name);
    else if (pc_is_spelt(name, "error"))
        run_error(pp, name);
    else if (!pc_is_spelt(name, "warning") && !pc_is_spelt(name, "ident"))
        pc_reject(pp->cx, name->at, "#%s is not a directive", name->text);
}

struct token pc_next_from_file(struct preprocessor *pp)
{
    while (!pp->pending.count) {
        struct source_file *file = pc_current_file(pp);
        struct token token = pc_lex(&file->lexer);
        if (starts_directive(&token)) {
            if (read_directive(pp, &token))
                run_directive(pp, &token);
            continue;
        }
        if (token.kind == TOKEN_END && pp->conditionals.count > file->outer_conditionals)
            reject_open_conditional(pp);
        if (token.kind == TOKEN_END && pp->files.count > 1) {
            pp->files.count--;
            continue;
        }
        if (innermost(pp) && innermost(pp)->doubt)
            token.doubt = innermost(pp)->doubt;
        return token;
    }
    return pp->pending.items[--pp->pending.count].token;
}
