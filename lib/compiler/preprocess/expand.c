/*
 * Macro expansion. A replacement goes onto the pending stack, above a mark that ends it, and is
 * read again from there. A macro's name met before its mark is painted, and never expands.
 */
#include "preprocessor.h"

struct span {
    size_t first, count;
};

struct argument {
    struct span written, expanded;
    bool is_expanded;
};

/* One for each level of nesting, reused so that memory does not grow with the number of calls. */
struct invocation {
    struct token name;
    const struct macro *macro;
    PC_LIST(struct argument) arguments;
    token_list written, expanded, result;
    bool paste_is_due;     /* the result's last token is the left side of a ## */
    size_t operand_starts; /* in the result: where that left side starts, to tell if it is empty */
};

static void count_steps(struct preprocessor *pp, size_t steps, struct place at)
{
    pp->steps += steps;
    if (pp->steps > MAX_EXPANSION_STEPS)
        pc_reject(pp->cx, at, "macros expand to over %d tokens, the limit", MAX_EXPANSION_STEPS);
}

static const char *new_text(struct preprocessor *pp, const char *text, struct place at)
{
    count_steps(pp, strlen(text) / 16, at);
    return pc_name(pp->cx, text);
}

void pc_unread_token(struct preprocessor *pp, struct token token)
{
    PC_PUSH(pp->cx, pp->pending, (struct pending){.token = token});
}

static struct token next_unexpanded(struct preprocessor *pp)
{
    while (pp->pending.count) {
        struct pending next = pp->pending.items[--pp->pending.count];
        if (next.ends) {
            next.ends->is_expanding = false;
            continue;
        }
        const struct macro *macro =
            next.token.kind == TOKEN_NAME ? pc_map_get(&pp->macros, next.token.text) : nullptr;
        if (macro && macro->is_expanding)
            next.token.is_painted = true;
        return next.token;
    }
    return pc_next_from_file(pp);
}

static bool next_is(struct preprocessor *pp, const char *text)
{
    struct token next = next_unexpanded(pp);
    pc_unread_token(pp, next);
    return pc_is_spelt(&next, text);
}

static void check_argument_count(struct context *cx, struct invocation *call)
{
    size_t wanted = call->macro->parameter_count;
    if (!wanted && call->arguments.count == 1 && !call->written.count)
        return;
    if (call->macro->is_variadic && call->arguments.count + 1 == wanted)
        PC_PUSH(cx, call->arguments, (struct argument){});
    if (call->arguments.count != wanted)
        pc_reject(cx, call->name.at, "macro '%s' takes %zu argument%s, not %zu", call->name.text,
                  wanted, wanted == 1 ? "" : "s", call->arguments.count);
}

static void read_arguments(struct preprocessor *pp, struct invocation *call)
{
    next_unexpanded(pp);
    for (size_t depth = 0, first = 0;;) {
        struct token token = next_unexpanded(pp);
        if (token.kind == TOKEN_END)
            pc_reject(pp->cx, call->name.at, "this call of macro '%s' is never closed",
                      call->name.text);
        count_steps(pp, 1, call->name.at);
        bool closes = pc_is_spelt(&token, ")");
        bool takes_rest =
            call->macro->is_variadic && call->arguments.count + 1 == call->macro->parameter_count;
        if (depth || !(closes || (pc_is_spelt(&token, ",") && !takes_rest))) {
            depth = depth + pc_is_spelt(&token, "(") - closes;
            PC_PUSH(pp->cx, call->written, token);
            continue;
        }
        PC_PUSH(pp->cx, call->arguments,
                (struct argument){.written = {first, call->written.count - first}});
        first = call->written.count;
        if (closes)
            break;
    }
    check_argument_count(pp->cx, call);
}

static struct span expand_argument(struct preprocessor *pp, struct invocation *call, size_t index)
{
    struct argument *argument = &call->arguments.items[index];
    if (!argument->is_expanded && argument->written.count) {
        size_t first = call->expanded.count;
        pc_expand_tokens(pp, call->written.items + argument->written.first, argument->written.count,
                         &call->expanded);
        argument->expanded = (struct span){first, call->expanded.count - first};
        argument->is_expanded = true;
    }
    return argument->expanded;
}

static void append_escaped(struct context *cx, struct text *text, const char *chars)
{
    for (; *chars; chars++) {
        if (*chars == '"' || *chars == '\\' || *chars == '\n')
            pc_append(cx, text, "\\");
        pc_append_bytes(cx, text, *chars == '\n' ? "n" : chars, 1);
    }
}

static struct token stringize(struct preprocessor *pp, const struct invocation *call,
                              struct span span)
{
    struct text text = {};
    pc_append(pp->cx, &text, "\"");
    for (size_t i = 0; i < span.count; i++) {
        const struct token *token = &call->written.items[span.first + i];
        count_steps(pp, 1 + strlen(token->text) / 16, call->name.at);
        if (i && token->follows_space)
            pc_append(pp->cx, &text, " ");
        if (token->kind == TOKEN_OTHER && pc_is_spelt(token, "\\") && i + 1 < span.count)
            pc_append(pp->cx, &text, token->text);
        else
            append_escaped(pp->cx, &text, token->text);
    }
    pc_append(pp->cx, &text, "\"");
    return (struct token){.text = pc_name(pp->cx, text.chars), .kind = TOKEN_STRING};
}

/* Two tokens that make no single one stay apart, as NVIDIA's and Microsoft's compilers allow. */
static bool paste(struct preprocessor *pp, struct token *left, const struct token *right)
{
    const char *text = new_text(pp, pc_format(pp->cx, "%s%s", left->text, right->text), left->at);
    enum token_kind kind;
    if (!*text || !pc_is_one_token(text, &kind))
        return false;
    left->text = text;
    left->kind = kind;
    left->is_painted = false;
    return true;
}

static void add_token(struct preprocessor *pp, struct invocation *call, struct token token)
{
    count_steps(pp, 1, call->name.at);
    token.at = call->name.at;
    bool was_pasted =
        call->paste_is_due && paste(pp, &call->result.items[call->result.count - 1], &token);
    call->paste_is_due = false;
    if (!was_pasted)
        PC_PUSH(pp->cx, call->result, token);
}

static void add_argument(struct preprocessor *pp, struct invocation *call, size_t at)
{
    const token_list *body = &call->macro->body;
    size_t index = (size_t)call->macro->parameter_at[at];
    bool follows_paste = at && pc_is_spelt(&body->items[at - 1], "##");
    bool is_pasted =
        follows_paste || (at + 1 < body->count && pc_is_spelt(&body->items[at + 1], "##"));
    struct span span =
        is_pasted ? call->arguments.items[index].written : expand_argument(pp, call, index);
    bool is_gnu_comma = call->paste_is_due && call->macro->is_variadic &&
                        index + 1 == call->macro->parameter_count &&
                        pc_is_spelt(&call->result.items[call->result.count - 1], ",");
    if (is_gnu_comma) {
        call->result.count -= !span.count;
        call->paste_is_due = false;
    }
    for (size_t i = 0; i < span.count; i++) {
        struct token token = (is_pasted ? call->written : call->expanded).items[span.first + i];
        if (!i && !is_gnu_comma)
            token.follows_space = body->items[at].follows_space;
        add_token(pp, call, token);
    }
}

/* The index of the parenthesis that closes a __VA_OPT__ at `at`, or 0 if there is none. */
static size_t optional_part_end(const struct macro *macro, size_t at)
{
    const struct token *body = macro->body.items;
    if (!macro->is_variadic || !pc_is_spelt(&body[at], "__VA_OPT__"))
        return 0;
    for (size_t depth = 0; ++at < macro->body.count;) {
        depth += pc_is_spelt(&body[at], "(");
        if (!depth || (pc_is_spelt(&body[at], ")") && !--depth))
            return pc_is_spelt(&body[at], ")") ? at : 0;
    }
    return macro->body.count;
}

static void substitute(struct preprocessor *pp, struct invocation *call)
{
    const struct macro *macro = call->macro;
    size_t optional_end = 0;
    for (size_t at = 0; at < macro->body.count; at++) {
        const struct token *token = &macro->body.items[at];
        count_steps(pp, macro->parameter_at[at] >= 0, call->name.at);
        if (pc_is_spelt(token, "##")) {
            call->paste_is_due = call->result.count > call->operand_starts;
            continue;
        }
        if (optional_end && at == optional_end) {
            optional_end = 0;
            continue;
        }
        if (!at || !pc_is_spelt(token - 1, "##")) {
            bool opens_optional = optional_end && pc_is_spelt(token - 2, "__VA_OPT__");
            call->paste_is_due = call->paste_is_due && opens_optional;
            if (!call->paste_is_due)
                call->operand_starts = call->result.count;
        }
        size_t end = optional_end ? 0 : optional_part_end(macro, at);
        if (end) {
            count_steps(pp, end - at, call->name.at);
            bool is_wanted = expand_argument(pp, call, macro->parameter_count - 1).count;
            optional_end = is_wanted ? end : 0;
            at = is_wanted ? at + 1 : end;
        } else if (macro->kind == MACRO_FUNCTION && pc_is_spelt(token, "#")) {
            struct token string =
                stringize(pp, call, call->arguments.items[macro->parameter_at[++at]].written);
            string.follows_space = token->follows_space;
            add_token(pp, call, string);
        } else if (macro->parameter_at[at] >= 0) {
            add_argument(pp, call, at);
        } else {
            add_token(pp, call, *token);
        }
    }
}

static struct invocation *begin_invocation(struct preprocessor *pp, const struct macro *macro,
                                           struct token name)
{
    if (pp->nesting == MAX_NESTING)
        pc_reject(pp->cx, name.at, "macro calls nest over %d deep, the limit", MAX_NESTING);
    if (!pp->invocations[pp->nesting])
        pp->invocations[pp->nesting] = PC_NEW(pp->cx, struct invocation);
    struct invocation *call = pp->invocations[pp->nesting++];
    call->name = name;
    call->macro = macro;
    call->arguments.count = call->written.count = call->expanded.count = call->result.count = 0;
    call->paste_is_due = false;
    return call;
}

static void invoke(struct preprocessor *pp, struct macro *macro, struct token name)
{
    struct invocation *call = begin_invocation(pp, macro, name);
    count_steps(pp, 1, name.at);
    if (macro->kind == MACRO_FUNCTION)
        read_arguments(pp, call);
    substitute(pp, call);
    pp->nesting--;

    macro->is_expanding = true;
    PC_PUSH(pp->cx, pp->pending, (struct pending){.ends = macro});
    if (call->result.count)
        call->result.items[0].follows_space = false;
    for (size_t i = call->result.count; i--;)
        pc_unread_token(pp, call->result.items[i]);
    pp->space_is_due = name.follows_space;
}

static void run_pragma_operator(struct preprocessor *pp, struct token name)
{
    static const struct macro one_argument = {.kind = MACRO_FUNCTION, .parameter_count = 1};
    struct invocation *call = begin_invocation(pp, &one_argument, name);
    read_arguments(pp, call);
    if (expand_argument(pp, call, 0).count != 1 || call->expanded.items->kind != TOKEN_STRING)
        pc_reject(pp->cx, name.at, "_Pragma takes one string");
    struct text text = {};
    pc_append(pp->cx, &text, "");
    for (const char *next = strchr(call->expanded.items->text, '"') + 1; next[1]; next++) {
        next += next[0] == '\\' && next[2] && (next[1] == '"' || next[1] == '\\');
        pc_append_bytes(pp->cx, &text, next, 1);
    }
    count_steps(pp, text.length, name.at);
    pp->nesting--;
    token_list line = pc_tokenize(pp->cx, text.chars, name.at).list;
    pc_run_pragma(pp, line.items, line.count - 1, name.at);
}

static struct token computed_token(struct preprocessor *pp, enum macro_kind kind, struct token name)
{
    struct text text = {};
    if (kind == MACRO_FILE) {
        pc_append(pp->cx, &text, "\"");
        append_escaped(pp->cx, &text, name.at.file);
        pc_append(pp->cx, &text, "\"");
    } else {
        pc_appendf(pp->cx, &text, "%u", kind == MACRO_LINE ? name.at.line : pp->counter++);
    }
    name.kind = kind == MACRO_FILE ? TOKEN_STRING : TOKEN_NUMBER;
    name.text = new_text(pp, text.chars, name.at);
    return name;
}

/* Keeps the operand of `defined` from expanding. */
static void paint_operand(struct preprocessor *pp)
{
    struct token first = next_unexpanded(pp);
    if (pc_is_spelt(&first, "(")) {
        struct token name = next_unexpanded(pp);
        name.is_painted = true;
        pc_unread_token(pp, name);
    }
    first.is_painted = true;
    pc_unread_token(pp, first);
}

/* False if the name stands for itself after all. */
static bool expand(struct preprocessor *pp, struct macro *macro, struct token *name)
{
    if (macro->doubt)
        pp->doubt_is_due = macro->doubt;
    if (macro->is_assumed && (pp->in_condition || next_is(pp, "="))) {
        if (!pp->in_condition)
            macro->kind = MACRO_UNDEFINED;
        return false;
    }
    switch (macro->kind) {
    case MACRO_OBJECT:
    case MACRO_FUNCTION:
        if (macro->kind == MACRO_FUNCTION && !next_is(pp, "("))
            return false;
        invoke(pp, macro, *name);
        return true;
    case MACRO_PRAGMA:
        if (!next_is(pp, "("))
            return false;
        run_pragma_operator(pp, *name);
        return true;
    case MACRO_LINE:
    case MACRO_FILE:
    case MACRO_COUNTER:
        *name = computed_token(pp, macro->kind, *name);
        return false;
    default:
        return false;
    }
}

struct token pc_next_expanded(struct preprocessor *pp)
{
    for (;;) {
        struct token token = next_unexpanded(pp);
        token.follows_space |= pp->space_is_due;
        pp->space_is_due = false;
        if (token.kind != TOKEN_NAME || token.is_painted)
            return token;
        if (pp->in_condition && pc_is_spelt(&token, "defined"))
            paint_operand(pp);
        struct macro *macro = pc_map_get(&pp->macros, token.text);
        if (!macro || !expand(pp, macro, &token))
            return token;
    }
}

void pc_expand_tokens(struct preprocessor *pp, const struct token *tokens, size_t count,
                      token_list *result)
{
    pc_unread_token(pp, (struct token){.kind = TOKEN_END, .text = ""});
    while (count--)
        pc_unread_token(pp, tokens[count]);
    for (struct token token; (token = pc_next_expanded(pp)).kind != TOKEN_END;)
        PC_PUSH(pp->cx, *result, token);
}
