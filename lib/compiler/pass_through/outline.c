#include "outline.h"

#include "../builtins/builtins.h"

typedef PC_LIST(struct declaration *) declaration_list;

enum { DEEPEST_CLASS = 64 };

/* Each takes parentheses that are no function's. */
static const char attributes[] = " __launch_bounds__ __align__ __attribute__ __declspec alignas "
                                 "decltype __cluster_dims__ __maxnreg__ __block_size__ noexcept ";

bool pc_token_is_one_of(const struct token *token, const char *words)
{
    size_t length = strlen(token->text);
    for (const char *at = words; length && (at = strstr(at + 1, token->text));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool pc_is_attribute(const struct token *token)
{
    return pc_token_is_one_of(token, attributes) && pc_token_is(token + 1, "(");
}

static int bracket_step(const struct token *token)
{
    if (token->kind != TOKEN_PUNCTUATION)
        return (token->kind == TOKEN_PRAGMA) - (token->kind == TOKEN_PRAGMA_END);
    return !!strchr("([{", token->text[0]) - !!strchr(")]}", token->text[0]);
}

const struct token *pc_after_brackets(const struct token *token)
{
    for (int depth = 0; token->kind != TOKEN_END;)
        if ((depth += bracket_step(token++)) <= 0)
            break;
    return token;
}

const struct token *pc_after_angles(const struct token *token)
{
    int depth = 0;
    do {
        depth += pc_token_is(token, "<") - pc_token_is(token, ">") - 2 * pc_token_is(token, ">>");
        token = pc_after_brackets(token);
    } while (depth > 0 && token->kind != TOKEN_END && !pc_token_is_one_of(token, " ; } ) "));
    return token;
}

/* ---- One declaration ---- */

static bool ends_scope(const struct token *token)
{
    return token->kind == TOKEN_END || pc_token_is(token, "}");
}

/* What a declaration's words, outside its brackets, have said so far. */
struct words {
    bool is_constant, is_constexpr, is_alias, is_assigned, is_defaulted;
    const struct token *last_name;
};

static void note_word(struct declaration *d, struct words *words, const struct token *token)
{
    d->is_kernel |= pc_token_is(token, "__global__");
    d->is_for_device |=
        pc_token_is_one_of(token, " __global__ __device__ __constant__ __shared__ __managed__ ");
    words->is_constexpr |= pc_token_is(token, "constexpr");
    words->is_constant |= pc_token_is_one_of(token, " const constexpr ");
    words->is_alias |=
        pc_token_is_one_of(token, " typedef using namespace enum struct class union ");
    d->is_class |= !d->parameters && pc_token_is_one_of(token, " struct class union ");
    words->is_defaulted |= words->is_assigned && pc_token_is_one_of(token, " default delete ");
    words->is_assigned |= pc_token_is(token, "=");
    if (token->kind == TOKEN_NAME)
        words->last_name = token;
}

/* Returns the last token of the operator's name. */
static const struct token *skip_operator_name(const struct token *token)
{
    if (pc_token_is(token + 1, "("))
        return pc_after_brackets(token + 1) - 1;
    while (!pc_token_is(token + 1, "(") && !pc_token_is(token + 1, ";") && !ends_scope(token + 1))
        token++;
    return token;
}

/* Not `(*pointer)(...)`, nor the value in `int x(1)`. */
static bool opens_parameters(const struct token *token, const struct words *words)
{
    return pc_token_is(token, "(") && words->last_name && !words->is_assigned &&
           token[1].kind != TOKEN_NUMBER && !pc_token_is(token + 1, "*") &&
           !pc_token_is(token - 1, ")");
}

static const struct token *read_step(struct declaration *d, struct words *words,
                                     const struct token *token)
{
    if (pc_is_attribute(token))
        return pc_after_brackets(token + 1);
    note_word(d, words, token);
    if (pc_token_is(token, "operator") && !d->parameters) {
        d->name = token;
        d->parameters = skip_operator_name(token) + 1;
        return d->parameters;
    }
    if (token->kind == TOKEN_NAME && pc_token_is(token + 1, "<") && !words->is_assigned)
        return pc_after_angles(token + 1);
    if (!d->parameters && !d->body && opens_parameters(token, words)) {
        d->name = words->last_name;
        d->parameters = token;
    }
    if (pc_token_is(token, "{") && !words->is_assigned && (d->parameters || !d->body))
        d->body = token;
    return pc_after_brackets(token);
}

static struct declaration *read_declaration(struct context *cx, const struct token *start)
{
    struct declaration *d = PC_NEW(cx, struct declaration);
    struct words words = {};
    const struct token *token = start;
    for (bool is_over = false; !is_over && (token == start || !ends_scope(token));) {
        const struct token *step = token;
        token = read_step(d, &words, step);
        /* A constructor's initialisers may be in braces too. */
        bool ends_function =
            d->parameters && step == d->body && !pc_token_is_one_of(token, " , { ");
        bool is_access = step == start + 1 && pc_token_is(step, ":");
        is_over = ends_function || is_access || pc_token_is(step, ";") ||
                  start->kind == TOKEN_PRAGMA || ends_scope(start);
    }
    d->all = (struct span){start, token};
    d->is_class &= !d->parameters && d->body;
    if (d->parameters && !pc_token_is(start, "typedef"))
        d->is_host_only = !d->is_for_device && !words.is_constexpr && !words.is_defaulted;
    else
        d->is_host_only = !d->is_for_device && !words.is_constant && !words.is_alias;
    return d;
}

/* ---- The file ---- */

static void declare(struct outline *o, struct declaration *d, const char *name)
{
    declaration_list *list = pc_map_get(&o->declarers, name);
    if (!list)
        pc_map_put(o->cx, &o->declarers, name, list = PC_NEW(o->cx, declaration_list));
    PC_PUSH(o->cx, *list, d);
}

static bool is_declared_name(const struct token *token)
{
    if (token->kind != TOKEN_NAME || pc_token_is_one_of(token, " struct class union enum final "))
        return false;
    return pc_token_is_one_of(token + 1, " ; , = [ { } : ) final ") ||
           (pc_token_is(token + 1, "(") && token[2].kind == TOKEN_NUMBER &&
            !pc_is_attribute(token));
}

static void declare_names(struct outline *o, struct declaration *d, struct span span)
{
    bool is_enum = false, is_value = false;
    for (const struct token *token = span.start; token < span.end;) {
        is_enum |= pc_token_is(token, "enum");
        is_value = pc_token_is(token, "=") || (is_value && !pc_token_is(token, ","));
        bool names_class = token > span.start && pc_token_is_one_of(token - 1, " struct class ");
        if (!is_value && (is_declared_name(token) || (names_class && pc_token_is(token + 1, "<"))))
            declare(o, d, token->text);
        if (!is_value && token->kind == TOKEN_NAME && pc_token_is(token + 1, "<"))
            token = pc_after_angles(token + 1);
        else if ((is_enum && pc_token_is(token, "{")) ||
                 (pc_token_is(token, "(") && pc_token_is(token + 1, "*")))
            token++;
        else
            token = pc_after_brackets(token);
    }
}

/* The token after the brace of `namespace a::b {` or `extern "C" {`; else NULL. */
static const struct token *after_opening(const struct token *token)
{
    if (pc_token_is(token, "extern") && token[1].kind == TOKEN_STRING)
        return pc_token_is(token + 2, "{") ? token + 3 : nullptr;
    token += pc_token_is(token, "inline");
    if (!pc_token_is(token, "namespace"))
        return nullptr;
    while (token->kind == TOKEN_NAME || pc_token_is(token, "::"))
        token++;
    return pc_token_is(token, "{") ? token + 1 : nullptr;
}

static bool is_known_namespace(const struct outline *o, const struct token *name)
{
    name += pc_token_is(name, "::");
    return pc_map_get(&o->declarers, name->text) ||
           pc_token_is_one_of(name, " std cuda nvcuda cub cooperative_groups ");
}

static bool uses_namespace(const struct token *start)
{
    return pc_token_is(start, "using") && pc_token_is(start + 1, "namespace");
}

/* Nothing names these, yet they change what the rest means. */
static bool is_always_needed(const struct outline *o, const struct declaration *d)
{
    const struct token *start = d->all.start;
    if (start->kind == TOKEN_PRAGMA)
        return pc_token_is(start + 1, "pack");
    if (uses_namespace(start))
        return is_known_namespace(o, start + 2);
    return d->name && pc_token_is(d->name, "operator") && !d->is_host_only;
}

static void index_declaration(struct outline *o, struct declaration *d)
{
    const struct token *start = d->all.start;
    bool instantiates = pc_token_is(start + pc_token_is(start, "extern"), "template") &&
                        !pc_token_is(start + 1, "<");
    d->is_kept = is_always_needed(o, d);
    if (d->is_host_only || d->is_kept || instantiates || uses_namespace(start))
        return;
    if (d->name)
        declare(o, d, d->name->text);
    else
        declare_names(o, d, d->all);
}

static struct declaration *read_scope_mark(struct outline *o, const struct token *token,
                                           const struct token *after)
{
    struct declaration *d = PC_NEW(o->cx, struct declaration);
    *d = (struct declaration){.all = {token, after}, .is_kept = true};
    for (; token < after; token++)
        if (token->kind == TOKEN_NAME && token > d->all.start)
            declare(o, d, token->text);
    return d;
}

static void read_file(struct outline *o, const struct token *token)
{
    PC_LIST(bool) scopes = {}; /* for each open brace, whether a namespace is open inside it */
    while (token->at.file == pc_prelude_file && token->kind != TOKEN_END)
        token++;
    while (token->kind != TOKEN_END) {
        bool is_in_namespace = scopes.count && scopes.items[scopes.count - 1];
        const struct token *inside = after_opening(token);
        struct declaration *d;
        if (inside) {
            PC_PUSH(o->cx, scopes, is_in_namespace || !pc_token_is(token, "extern"));
            d = read_scope_mark(o, token, inside);
        } else if (pc_token_is(token, "}")) {
            scopes.count -= scopes.count > 0;
            d = read_scope_mark(o, token, token + 1);
        } else {
            d = read_declaration(o->cx, token);
            d->is_in_namespace = is_in_namespace;
            index_declaration(o, d);
        }
        PC_PUSH(o->cx, o->declarations, d);
        token = d->all.end;
    }
}

/* ---- What the kernel reaches ---- */

void pc_add_span(struct context *cx, token_list *list, struct span span)
{
    for (; span.start < span.end; span.start++)
        PC_PUSH(cx, *list, *span.start);
}

static void copy_for_device(struct context *cx, token_list *to, const struct declaration *d,
                            unsigned depth)
{
    const struct token *token = d->all.start;
    if (d->is_class && depth < DEEPEST_CLASS) {
        pc_add_span(cx, to, (struct span){token, d->body + 1});
        for (token = d->body + 1; !ends_scope(token);) {
            const struct declaration *member = read_declaration(cx, token);
            if (!member->parameters || !member->is_host_only ||
                pc_token_is(member->name, "static_assert"))
                copy_for_device(cx, to, member, depth + 1);
            token = member->all.end;
        }
    }
    pc_add_span(cx, to, (struct span){token, d->all.end});
}

/* Appends the tokens of what the name newly reaches. */
static void reach(struct outline *o, const char *name, bool wants_kernels, token_list *pending)
{
    const declaration_list *list = pc_map_get(&o->declarers, name);
    for (size_t i = 0; list && i < list->count; i++) {
        struct declaration *d = list->items[i];
        if (!d->is_kept && d->is_kernel == wants_kernels) {
            d->is_kept = true;
            copy_for_device(o->cx, pending, d, 0);
        }
    }
}

static void gather_kept(struct outline *o, const struct token *end)
{
    PC_LIST(size_t) kernel_starts = {};
    PC_EACH (d, o->declarations) {
        if ((*d)->is_kept && (*d)->is_kernel && (*d)->parameters)
            PC_PUSH(o->cx, kernel_starts, o->kept.count);
        if ((*d)->is_kept)
            copy_for_device(o->cx, &o->kept, *d, 0);
    }
    PC_PUSH(o->cx, o->kept, *end);
    PC_EACH (start, kernel_starts)
        PC_PUSH(o->cx, o->kernels, read_declaration(o->cx, o->kept.items + *start));
}

static bool is_device_variable(const struct outline *o, const char *name)
{
    const declaration_list *list = pc_map_get(&o->declarers, name);
    const struct declaration *d = list ? list->items[0] : nullptr;
    return d && d->is_for_device && !d->parameters && !d->is_in_namespace;
}

struct outline *pc_outline(struct context *cx, const struct tokens *tokens, const char *kernel,
                           const token_list *wanted)
{
    struct outline *o = PC_NEW(cx, struct outline);
    o->cx = cx;
    read_file(o, tokens->list.items);

    token_list pending = {};
    pc_add_span(cx, &pending, (struct span){wanted->items, wanted->items + wanted->count});
    PC_EACH (d, o->declarations)
        if ((*d)->is_kept)
            copy_for_device(cx, &pending, *d, 0);
    reach(o, kernel, true, &pending);
    for (size_t i = 0; i < pending.count; i++) {
        const char *name = pending.items[i].text;
        if (pending.items[i].kind == TOKEN_NAME && pc_map_add(cx, &o->used, name)) {
            reach(o, name, false, &pending);
            if (is_device_variable(o, name))
                PC_PUSH(cx, o->variables, name);
        }
    }
    gather_kept(o, &tokens->list.items[tokens->list.count - 1]);
    return o;
}
