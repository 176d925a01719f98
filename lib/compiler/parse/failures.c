/* Errors that the parser can catch and keep for later, and the limits that it cannot. */
#include "parser.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_NESTING = 512, MAX_DETOURS = 256, MAX_MESSAGE_BYTES = 800 };

struct trap {
    jmp_buf landing;
    const struct failure *volatile failure;
};

const char *pc_missing_headers(struct parser *p, bool only_quoted)
{
    enum { MAX_LISTED = 6 };
    struct text list = {};
    unsigned listed = 0;
    for (int quoted = 1; quoted >= only_quoted; quoted--)
        PC_EACH (header, p->source->tokens->missing)
            if (header->is_quoted == quoted && listed++ < MAX_LISTED)
                pc_appendf(p->cx, &list, "%s%s", list.length ? ", " : "", header->name);
    return list.chars;
}

void pc_raise(struct parser *p, const struct failure *failure)
{
    if (p->trap) {
        p->trap->failure = failure;
        longjmp(p->trap->landing, 1);
    }
    if (failure->kind == FAILURE_UNSUPPORTED)
        pc_refuse(p->cx, failure->at, "%s", failure->message);
    const char *missing = pc_missing_headers(p, false);
    if (failure->kind == FAILURE_UNKNOWN_NAME && missing)
        pc_reject(p->cx, failure->at, "%s (headers not found: %s)", failure->message, missing);
    pc_reject(p->cx, failure->at, "%s", failure->message);
}

const struct failure *pc_failure(struct parser *p, enum failure_kind kind, struct place at,
                                 const char *format, ...)
{
    char message[MAX_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct failure *failure = PC_NEW(p->cx, struct failure);
    *failure = (struct failure){kind, at.line ? at : p->next->at, pc_name(p->cx, message)};
    return failure;
}

void pc_expected(struct parser *p, const char *what)
{
    const struct lexeme *found = p->next;
    if (found->keyword == KEY_UNSUPPORTED && strstr(found->text, "asm"))
        UNSUPPORTED(p, found->at, "inline assembly");
    if (found->keyword == KEY_UNSUPPORTED)
        UNSUPPORTED(p, found->at, "'%s'", found->text);
    if (spells(found, "..."))
        UNSUPPORTED(p, found->at, "'...' (variadic lambdas, packs of bases, and ranges)");
    if (!found->text[0])
        pc_raise(p, pc_failure(p, FAILURE_SYNTAX, found->at, "expected %s before the end", what));
    pc_raise(
        p, pc_failure(p, FAILURE_SYNTAX, found->at, "expected %s before '%s'", what, found->text));
}

/* The feature that a name from the makers' headers belongs to, or NULL. */
static const char *foreign_feature(struct parser *p, const char *name)
{
    static const struct {
        enum dialect language;
        const char *prefix, *feature;
    } features[] = {
        {DIALECT_CUDA, "cudaTexture", "textures and surfaces"},
        {DIALECT_CUDA, "cudaSurface", "textures and surfaces"},
        {DIALECT_CUDA, "texture ", "textures and surfaces"},
        {DIALECT_CUDA, "CUtexObject ", "textures and surfaces"},
        {DIALECT_CUDA, "CUsurfObject ", "textures and surfaces"},
        {DIALECT_CUDA, "surface ", "textures and surfaces"},
        {DIALECT_CUDA, "tex1D", "textures and surfaces"},
        {DIALECT_CUDA, "tex2D", "textures and surfaces"},
        {DIALECT_CUDA, "tex3D", "textures and surfaces"},
        {DIALECT_CUDA, "texCubemap", "textures and surfaces"},
        {DIALECT_CUDA, "surf1D", "textures and surfaces"},
        {DIALECT_CUDA, "surf2D", "textures and surfaces"},
        {DIALECT_CUDA, "surf3D", "textures and surfaces"},
        {DIALECT_CUDA, "__float2half", "half precision"},
        {DIALECT_CUDA, "__floats2half", "half precision"},
        {DIALECT_CUDA, "half ", "half precision"},
        {DIALECT_CUDA, "half2 ", "half precision"},
        {DIALECT_CUDA, "__half", "half precision"},
        {DIALECT_CUDA, "__nv_bfloat", "bfloat16"},
        {DIALECT_CUDA, "__nv_fp", "8-bit floats"},
        {DIALECT_CUDA, "nv_bfloat", "bfloat16"},
        {DIALECT_CUDA, "curand", "cuRAND"},
        {DIALECT_CUDA, "nvcuda ", "tensor cores"},
        {DIALECT_CUDA, "wmma ", "tensor cores"},
        {DIALECT_CUDA, "cub ", "CUB"},
        {DIALECT_CUDA, "thrust ", "Thrust"},
        {DIALECT_OPENCL, "image1d_", "images"},
        {DIALECT_OPENCL, "image2d_", "images"},
        {DIALECT_OPENCL, "image3d_", "images"},
        {DIALECT_OPENCL, "sampler_t ", "images"},
    };
    name = pc_format(p->cx, "%s ", name); /* so that a prefix can ask for the whole name */
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (features[i].language == p->cx->request->language &&
            !strncmp(name, features[i].prefix, strlen(features[i].prefix)))
            return features[i].feature;
    return nullptr;
}

void pc_unknown_name(struct parser *p, const struct name_use *use)
{
    const struct scope *scope = use->qualifier;
    const char *feature = foreign_feature(p, use->text);
    if (scope && scope->is_library && (!scope->owner || !p->trap))
        UNSUPPORTED(p, use->at, "'%s::%s'", scope->name, use->text);
    if (scope && scope->owner)
        INVALID(p, use->at, "'%s' has no member '%s'", scope->name, use->text);
    if (feature)
        UNSUPPORTED(p, use->at, "%s (%s)", feature, use->text);
    pc_raise(p, pc_failure(p, FAILURE_UNKNOWN_NAME, use->at, "'%s' is not declared", use->text));
}

const struct failure *pc_attempt(struct parser *p, parse_action *action, void *state)
{
    struct trap trap;
    trap.failure = nullptr;
    if (!setjmp(trap.landing)) {
        struct parser inner = *p;
        inner.trap = &trap;
        action(&inner, state);
    }
    return trap.failure;
}

void pc_count_work(struct parser *p)
{
    if (!p->source->work_left--)
        pc_reject(p->cx, p->next->at, "templates and constants take more work than the limit");
}

void pc_descend(struct parser *p)
{
    if (++p->depth > MAX_NESTING)
        pc_reject(p->cx, p->next->at, "code or templates nested more than %d deep, the limit",
                  MAX_NESTING);
    pc_count_work(p);
}

struct parser pc_unevaluated(struct parser *p)
{
    struct parser inside = *p;
    inside.block = pc_stmt(p->cx, STMT_BLOCK, p->next->at);
    inside.is_unevaluated = true;
    return inside;
}

struct parser pc_detour(struct parser *p, const struct lexeme *next, struct scope *scope)
{
    if (p->detours >= MAX_DETOURS)
        pc_reject(p->cx, p->next->at,
                  "templates or declarations depend on each other more than %d deep, the limit",
                  MAX_DETOURS);
    struct parser detour = {.cx = p->cx,
                            .source = p->source,
                            .next = next,
                            .scope = scope,
                            .block = pc_stmt(p->cx, STMT_BLOCK, next->at),
                            .trap = p->trap,
                            .depth = p->depth,
                            .detours = p->detours + 1};
    pc_descend(&detour);
    return detour;
}
