/*
 * The parser could not read the kernel, but it reads only what is reached. So it is asked again,
 * about kernels with nothing in them but the parameters, or one variable.
 */
#include "../builtins/builtins.h"
#include "../parameters.h"
#include "../passes.h"
#include "outline.h"

/* The Toolkit's types that are passed by value. Their arguments are given as bytes. */
static const char *const toolkit_values[] = {"half",  "__half",  "nv_bfloat16",  "__nv_bfloat16",
                                             "half2", "__half2", "nv_bfloat162", "__nv_bfloat162"};

const struct token *pc_read_parameter(const struct token *start, struct span *parameter)
{
    const struct token *token = start, *value = nullptr;
    while (token->kind != TOKEN_END && !pc_token_is_one_of(token, " , ) ")) {
        if (!value && pc_token_is(token, "="))
            value = token;
        bool has_arguments = token->kind == TOKEN_NAME && pc_token_is(token + 1, "<");
        token = has_arguments ? pc_after_angles(token + 1) : pc_after_brackets(token);
    }
    *parameter = (struct span){start, value ? value : token};
    return token + pc_token_is(token, ",");
}

static void add_text(struct context *cx, token_list *list, const char *text, struct place at)
{
    token_list more = pc_tokenize(cx, text, at).list;
    pc_add_span(cx, list, (struct span){more.items, more.items + more.count - 1});
}

/* The * or [ that makes the parameter a pointer, or NULL. */
static const struct token *pointer_mark(struct span parameter)
{
    const struct token *token = parameter.start;
    while (token < parameter.end && !pc_token_is_one_of(token, " * [ "))
        token = pc_token_is(token, "<") ? pc_after_angles(token) : token + 1;
    return token < parameter.end ? token : nullptr;
}

static const char *pointer_name(struct span parameter, const struct token *mark)
{
    if (pc_token_is(mark, "[") && mark > parameter.start && mark[-1].kind == TOKEN_NAME)
        return mark[-1].text;
    for (; mark < parameter.end; mark++)
        if (mark->kind == TOKEN_NAME &&
            !pc_token_is_one_of(mark, " const volatile __restrict__ __restrict "))
            return mark->text;
    return "";
}

/* The prelude, and stand-ins for what the Toolkit's headers declare. */
static token_list start_probe(const struct outline *o, const struct tokens *tokens)
{
    struct context *cx = o->cx;
    token_list probe = {};
    for (const struct token *token = tokens->list.items; token->at.file == pc_prelude_file; token++)
        PC_PUSH(cx, probe, *token);
    for (size_t i = 0; i < sizeof toolkit_values / sizeof *toolkit_values; i++) {
        const char *name = toolkit_values[i];
        if (!pc_map_get(&o->declarers, pc_name(cx, name)))
            add_text(cx, &probe,
                     pc_format(cx, "struct %s { unsigned %s bits; };", name,
                               strchr(name, '2') ? "int" : "short"),
                     (struct place){cx->request->file_name, 1});
    }
    add_text(cx, &probe, "typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;",
             (struct place){cx->request->file_name, 1});
    return probe;
}

/* With no attributes and no statements, and whatever it points at made void. */
static void add_hollow_kernel(struct context *cx, token_list *probe,
                              const struct declaration *kernel)
{
    const struct token *token = kernel->all.start;
    while (token <= kernel->parameters) {
        if (pc_is_attribute(token))
            token = pc_after_brackets(token + 1);
        else
            PC_PUSH(cx, *probe, *token++);
    }
    for (const char *comma = ""; token < kernel->all.end && !pc_token_is(token, ")"); comma = ",") {
        struct span parameter;
        token = pc_read_parameter(token, &parameter);
        const struct token *mark = pointer_mark(parameter);
        add_text(cx, probe, comma, token->at);
        if (mark)
            add_text(cx, probe, pc_format(cx, "void *%s", pointer_name(parameter, mark)), mark->at);
        else
            pc_add_span(cx, probe, parameter);
    }
    add_text(cx, probe, kernel->body ? ") {}" : ");", token->at);
}

static struct tokens make_probe(const struct outline *o, const struct tokens *tokens)
{
    struct tokens probe = *tokens;
    probe.list = start_probe(o, tokens);
    const struct token *next = o->kept.items;
    PC_EACH (kernel, o->kernels) {
        pc_add_span(o->cx, &probe.list, (struct span){next, (*kernel)->all.start});
        add_hollow_kernel(o->cx, &probe.list, *kernel);
        next = (*kernel)->all.end;
    }
    pc_add_span(o->cx, &probe.list, (struct span){next, o->kept.items + o->kept.count});
    return probe;
}

static const char *pointer_type(struct context *cx, struct span parameter)
{
    struct text type = {};
    const struct token *mark = pointer_mark(parameter);
    const struct token *end = pc_token_is(mark, "[") ? mark - 1 : mark;
    for (const struct token *token = parameter.start; token < end; token++)
        pc_appendf(cx, &type, "%s%s", type.length && token->follows_space ? " " : "", token->text);
    pc_append(cx, &type, " *");
    return type.chars;
}

static void restore_pointer_types(struct context *cx, const struct declaration *kernel,
                                  struct program *program)
{
    pc_parameter *described = PC_NEW_ARRAY(cx, pc_parameter, program->parameter_count);
    const struct token *token = kernel->parameters + 1;
    for (size_t i = 0; i < program->parameter_count; i++) {
        struct span parameter;
        token = pc_read_parameter(token, &parameter);
        described[i] = program->parameters[i];
        if (pointer_mark(parameter))
            described[i].type = pointer_type(cx, parameter);
    }
    program->parameters = described;
}

/* ---- Variables ---- */

struct search {
    struct context *cx;
    struct tokens *probe;
    size_t declarations;      /* how many of the probe's tokens precede the kernel that asks */
    const char *const *names; /* those being asked about */
    size_t count;
    PC_LIST(struct program_variable) found;
};

static void note_variable(struct expr *expr, void *state)
{
    struct search *search = state;
    if (expr->kind != EXPR_VARIABLE || expr->variable->space < SPACE_GLOBAL ||
        pc_is_fixed_table(expr->variable) || pc_type_holds_pointer(expr->type))
        return;
    struct program_variable settable = pc_settable(search->cx, expr->variable);
    settable.symbol = settable.name;
    PC_PUSH(search->cx, search->found, settable);
}

static void read_variables(void *state)
{
    struct search *search = state;
    struct context *cx = search->cx;
    struct text kernel = {};
    pc_append(cx, &kernel, "__global__ void pc_probe(const void *pc_at) {");
    for (size_t i = 0; i < search->count; i++)
        pc_appendf(cx, &kernel, "pc_at = &%s;", search->names[i]);
    pc_append(cx, &kernel, "}");
    token_list more = pc_tokenize(cx, kernel.chars, (struct place){cx->request->file_name, 1}).list;
    search->probe->list.count = search->declarations;
    pc_add_span(cx, &search->probe->list, (struct span){more.items, more.items + more.count});
    pc_visit(pc_parse(cx, search->probe)->kernel->body,
             &(struct visitor){.expr = note_variable, .state = search});
}

/* A variable that the parser cannot read still works; the host just cannot reach it. */
static void find_variables(struct search *search, const char *const *names, size_t count)
{
    size_t before = search->found.count;
    search->names = names;
    search->count = count;
    if (!count || pc_try(search->cx, read_variables, search) == PC_OK)
        return;
    search->found.count = before;
    if (count > 1) {
        find_variables(search, names, count / 2);
        find_variables(search, names + count / 2, count - count / 2);
    }
}

void pc_describe_foreign(const struct outline *outline, const struct tokens *tokens,
                         struct program *program)
{
    struct context *cx = outline->cx;
    struct tokens probe = make_probe(outline, tokens);
    struct unit *hollow = pc_parse(cx, &probe);
    size_t declared = hollow->kernel->parameters.count;
    pc_describe_parameters(cx, hollow, program);
    if (program->parameter_count != declared)
        pc_refuse(cx, hollow->kernel->at, "split_structs for a kernel that NVRTC must read itself");
    restore_pointer_types(cx, outline->kernels.items[0], program);
    struct search search = {.cx = cx, .probe = &probe, .declarations = probe.list.count - 1};
    const struct request *request = cx->request;
    struct request asking = *request;
    asking.kernel = "pc_probe";
    cx->request = &asking;
    find_variables(&search, outline->variables.items, outline->variables.count);
    cx->request = request;
    program->variables = search.found.items;
    program->variable_count = search.found.count;
}
