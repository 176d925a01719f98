/*
 * CUDA C++ that the parser cannot read goes to NVRTC as the preprocessor left it, less what only
 * the host needs. Its grid is still cut: the kernel gains a gate, and blockIdx and gridDim new
 * meanings.
 */
#include "../passes.h"
#include "../print/printer.h"
#include "../slicing/preamble.h"
#include "outline.h"

static const char whole_grid[] = {
#embed "whole_grid.cuh" suffix(, 0)
};

/* NVRTC runs on the caller's stack. */
enum { MAX_NESTING = 512 };

struct passing {
    struct printer p;
    const struct token *previous; /* on this line, or NULL */
    bool in_pragma;
    struct map users_own; /* the tokens that only look like blockIdx or gridDim */
};

static bool is_word(const struct token *token)
{
    return token->kind != TOKEN_PUNCTUATION;
}

/* A macro may have brought together two tokens that would read as one. */
static bool needs_space(const struct token *previous, const struct token *token)
{
    if (token->follows_space || (is_word(previous) && is_word(token)))
        return true;
    if (previous->kind == TOKEN_NUMBER)
        return strchr("+-.", token->text[0]) &&
               strchr("eEpP", previous->text[strlen(previous->text) - 1]);
    return !is_word(previous) && !is_word(token) && !strchr("()[]{};,", previous->text[0]) &&
           !strchr("()[]{};,", token->text[0]);
}

static void end_line(struct passing *out)
{
    if (out->previous)
        pc_end_line(&out->p, "");
    out->previous = nullptr;
}

static bool is_index(const struct token *token)
{
    return pc_token_is_one_of(token, " blockIdx gridDim ");
}

static void print_token(struct passing *out, const struct token *token)
{
    struct printer *p = &out->p;
    const struct token *previous = out->previous;
    bool moves =
        previous && (previous->at.line != token->at.line || previous->at.file != token->at.file);
    if (token->kind == TOKEN_PRAGMA || token->kind == TOKEN_PRAGMA_END ||
        (moves && !out->in_pragma))
        end_line(out);
    if (token->kind == TOKEN_PRAGMA || token->kind == TOKEN_PRAGMA_END)
        out->in_pragma = token->kind == TOKEN_PRAGMA;
    if (token->kind == TOKEN_PRAGMA_END)
        return;
    p->depth -= pc_token_is(token, "}") && p->depth;
    if (!out->previous)
        pc_start_line(p, token->at);
    else if (needs_space(previous, token))
        pc_put(p, " ");
    p->depth += pc_token_is(token, "{");

    if (pc_map_get(&out->users_own, token))
        pc_put(p, "pc_own_");
    pc_put(p, token->text);
    for (const char *at = token->text; (at = strchr(at, '\n')); at++)
        p->cursor.line++;
    out->previous = token;
}

static void print_span(struct passing *out, const struct token *start, const struct token *end)
{
    for (; start < end; start++)
        print_token(out, start);
}

static bool is_declared_here(const struct token *name)
{
    const struct token *type = name - 1;
    return type->kind == TOKEN_NAME && !pc_token_is_one_of(type, " return else do ") &&
           !pc_token_is(name + 1, ".");
}

/* A parameter lasts through its function, a variable to the end of its block, a member all over. */
static struct span scope_of(const struct token *name, const struct token *bracket)
{
    struct span scope = {name, pc_after_brackets(bracket)};
    if (pc_token_is(bracket, "(")) {
        while (scope.end->kind != TOKEN_END && !pc_token_is_one_of(scope.end - 1, " } ; "))
            scope.end = pc_after_brackets(scope.end);
    } else if (!pc_token_is_one_of(bracket - 1, " ) ; { } : const else do noexcept override ")) {
        scope.start = bracket;
    }
    return scope;
}

/* The user's own variable or member may be called gridDim, and must escape our macro. */
static void find_users_own(struct passing *out, const token_list *tokens)
{
    struct context *cx = out->p.cx;
    PC_LIST(const struct token *) open = {};
    for (const struct token *token = tokens->items + 1; token->kind != TOKEN_END; token++) {
        if (pc_token_is_one_of(token, " ( { "))
            PC_PUSH(cx, open, token);
        open.count -= open.count && pc_token_is_one_of(token, " ) } ");
        if (!is_index(token) || pc_map_get(&out->users_own, token))
            continue;
        struct span scope = {token, token + pc_token_is_one_of(token - 1, " . -> ")};
        if (open.count && is_declared_here(token))
            scope = scope_of(token, open.items[open.count - 1]);
        for (; scope.start < scope.end; scope.start++)
            if (scope.start->text == token->text)
                pc_map_add(cx, &out->users_own, scope.start);
    }
}

/* Default arguments go, since ours must follow them. */
static void print_gated_kernel(struct passing *out, const struct declaration *kernel)
{
    const struct token *token = kernel->parameters + 1;
    print_span(out, kernel->all.start, token);
    token += pc_token_is(token, "void") && pc_token_is(token + 1, ")");
    while (token < kernel->all.end && !pc_token_is(token, ")")) {
        struct span parameter;
        token = pc_read_parameter(token, &parameter);
        print_span(out, parameter.start, parameter.end);
        pc_put(&out->p, ",");
    }
    pc_put(&out->p, " pc_slice pc_given, pc_control *pc_control_area, pc_byte *pc_pause_area");
    if (kernel->body) {
        print_span(out, token, kernel->body + 1);
        pc_put(&out->p, " PC_GATE;");
        token = kernel->body + 1;
    }
    print_span(out, token, kernel->all.end);
}

static const char *print_source(const struct outline *outline, const struct tokens *tokens,
                                bool is_cut)
{
    struct text text = {};
    struct passing out = {.p = {.cx = outline->cx, .is_cuda = true, .out = &text}};
    if (is_cut) {
        pc_put(&out.p, pc_preamble(outline->cx, &(struct preamble){.is_cut = true}));
        pc_put(&out.p, whole_grid);
        find_users_own(&out, &outline->kept);
    }
    pc_put(&out.p, pc_foreign_headers(outline, tokens));
    const struct token *next = outline->kept.items;
    for (size_t i = 0; is_cut && i < outline->kernels.count; i++) {
        const struct declaration *kernel = outline->kernels.items[i];
        print_span(&out, next, kernel->all.start);
        print_gated_kernel(&out, kernel);
        next = kernel->all.end;
    }
    print_span(&out, next, outline->kept.items + outline->kept.count - 1);
    end_line(&out);
    return text.chars;
}

/* The last name before any template arguments. */
static const char *unqualified_name(const token_list *asked)
{
    const char *name = "";
    for (const struct token *token = asked->items;
         token->kind == TOKEN_NAME || pc_token_is(token, "::"); token++)
        name = token->text;
    return name;
}

static void check_tokens(const struct outline *outline, const struct tokens *tokens)
{
    struct context *cx = outline->cx;
    int depth = 0;
    PC_EACH (token, outline->kept) {
        pc_require_certain(cx, tokens, token);
        if (pc_token_is(token, "<<") && pc_token_is(token + 1, "<") && !token[1].follows_space)
            pc_refuse(cx, token->at, "launching one kernel from another");
        depth += pc_token_is_one_of(token, " ( [ { ") - pc_token_is_one_of(token, " ) ] } ");
        if (depth > MAX_NESTING)
            pc_reject(cx, token->at, "brackets nested more than %d deep, the limit", MAX_NESTING);
    }
}

void pc_pass_through(struct context *cx, const struct tokens *tokens, pc_status refusal,
                     struct program *program)
{
    const struct request *request = cx->request;
    const char *reason = pc_name(cx, pc_last_error());
    token_list asked = pc_tokenize(cx, request->kernel, (struct place){request->file_name, 0}).list;
    program->entry = unqualified_name(&asked);
    const struct outline *outline = pc_outline(cx, tokens, program->entry, &asked);
    /* NVRTC is asked for a kernel by its name alone, which cannot tell overloads apart. */
    bool is_overloaded = strstr(reason, "two kernels named") ||
                         (asked.count > 1 && pc_token_is(&asked.items[asked.count - 2], ")"));
    if (!outline->kernels.count || is_overloaded)
        longjmp(*cx->escape, (int)refusal);
    check_tokens(outline, tokens);

    struct obstacle obstacle = pc_find_obstacle(outline);
    if (obstacle.token && !request->whole_launch)
        pc_refuse(
            cx, obstacle.token->at,
            "%s, which needs every block in one launch; ask for a whole launch to run it uncut",
            obstacle.what);
    pc_describe_foreign(outline, tokens, program);
    program->is_cut = !request->whole_launch;
    program->text = print_source(outline, tokens, program->is_cut);
    program->name_expression = pc_name(cx, request->kernel);
    program->slice_symbol = program->is_cut ? "pc_launched" : nullptr;
    program->needs_cooperative_launch = obstacle.is_grid_sync;
    program->suspected_error = refusal == PC_ERROR_COMPILE ? reason : nullptr;
    program->has_32bit_ids = true;
    program->limitation =
        pc_format(cx, "%s, because NVRTC compiled it as it is (%s)",
                  program->is_cut ? "its loops cannot pause" : "it runs as one launch", reason);
}
