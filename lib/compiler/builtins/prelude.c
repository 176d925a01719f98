/* Choosing the pieces of the prelude that a source needs. */
#include "library.h"

#include <string.h>

const char pc_prelude_file[] = "<built-in>";

static const char cuda_types[] = {
#embed "prelude/types.cuh" suffix(, 0)
};
static const char cuda_warp[] = {
#embed "prelude/warp.cuh" suffix(, 0)
};
static const char cuda_groups[] = {
#embed "prelude/groups.cuh" suffix(, 0)
};
static const char cuda_complex[] = {
#embed "prelude/complex.cuh" suffix(, 0)
};
static const char cuda_std[] = {
#embed "prelude/std.cuh" suffix(, 0)
};
static const char opencl_types[] = "//: cl_mem_fence_flags\ntypedef uint cl_mem_fence_flags;\n";

static const struct vector_family {
    const char *name, *element;
    unsigned bytes;
} vector_families[] = {
    {"char", "signed char", 1},
    {"uchar", "unsigned char", 1},
    {"short", "short", 2},
    {"ushort", "unsigned short", 2},
    {"int", "int", 4},
    {"uint", "unsigned", 4},
    {"long", "long", 8},
    {"ulong", "unsigned long", 8},
    {"longlong", "long long", 8},
    {"ulonglong", "unsigned long long", 8},
    {"float", "float", 4},
    {"double", "double", 8},
};

struct vector {
    const struct vector_family *family;
    unsigned lanes;
};

struct prelude {
    struct context *cx;
    struct map pieces, vectors; /* by each name that they declare */
    struct map added;
    token_list tokens;
};

void pc_index_pieces(struct context *cx, struct map *pieces, const char *text)
{
    for (const char *next = strstr(text, "//:"); next;) {
        struct piece *piece = PC_NEW(cx, struct piece);
        while (!strncmp(next, "//:", 3)) {
            for (next += 3; *next == ' ';) {
                size_t length = strcspn(++next, " \n");
                pc_map_put(cx, pieces, pc_intern(cx, next, length), piece);
                next += length;
            }
            next++;
        }
        piece->text = next;
        next = strstr(next, "//:");
        piece->length = (int)(next ? (size_t)(next - piece->text) : strlen(piece->text));
    }
}

static void index_vectors(struct prelude *prelude)
{
    struct context *cx = prelude->cx;
    for (size_t i = 0; i < sizeof vector_families / sizeof *vector_families; i++) {
        for (unsigned lanes = 1; lanes <= 4; lanes++) {
            struct vector *vector = PC_NEW(cx, struct vector);
            *vector = (struct vector){&vector_families[i], lanes};
            const char *maker = pc_format(cx, "make_%s%u", vector->family->name, lanes);
            pc_map_put(cx, &prelude->vectors, pc_name(cx, maker), vector);
            pc_map_put(cx, &prelude->vectors, pc_name(cx, maker + strlen("make_")), vector);
        }
    }
}

static const char *vector_source(struct context *cx, const struct vector_family *family,
                                 unsigned lanes)
{
    const char *name = pc_format(cx, "%s%u", family->name, lanes);
    unsigned alignment = lanes == 3 ? family->bytes : lanes * family->bytes;
    int listed = 3 * (int)lanes - 2;
    struct text text = {};
    pc_appendf(cx, &text, "struct __pc_native(%s) __align__(%u) %s { %s %.*s; };", name,
               alignment > 16 ? 16 : alignment, name, family->element, listed, "x, y, z, w");
    pc_appendf(cx, &text, "__device__ constexpr %s make_%s(", name, name);
    for (unsigned i = 0; i < lanes; i++)
        pc_appendf(cx, &text, "%s%s %c", i ? ", " : "", family->element, "xyzw"[i]);
    pc_appendf(cx, &text, ") { return %s{%.*s}; }", name, listed, "x, y, z, w");
    return text.chars;
}

/* Each piece comes after those that it names. */
static void add_named_pieces(struct prelude *prelude, const token_list *tokens)
{
    struct context *cx = prelude->cx;
    PC_EACH (token, *tokens) {
        if (token->kind != TOKEN_NAME)
            continue;
        const struct piece *piece = pc_map_get(&prelude->pieces, token->text);
        const struct vector *vector = pc_map_get(&prelude->vectors, token->text);
        const void *either = piece ? (const void *)piece : vector;
        if (!either || !pc_map_add(cx, &prelude->added, either))
            continue;
        const char *text = piece ? pc_format(cx, "%.*s", piece->length, piece->text)
                                 : vector_source(cx, vector->family, vector->lanes);
        token_list own = pc_tokenize(cx, text, (struct place){pc_prelude_file, 1}).list;
        own.count--;
        add_named_pieces(prelude, &own);
        PC_EACH (added, own)
            PC_PUSH(cx, prelude->tokens, *added);
    }
}

token_list pc_prelude(struct context *cx, const token_list *source)
{
    static const char *const cuda_texts[] = {cuda_types, cuda_warp, cuda_groups, cuda_complex,
                                             cuda_std};
    struct prelude prelude = {.cx = cx};
    if (cx->request->language == DIALECT_OPENCL) {
        pc_index_pieces(cx, &prelude.pieces, opencl_types);
    } else {
        index_vectors(&prelude);
        for (size_t i = 0; i < sizeof cuda_texts / sizeof *cuda_texts; i++)
            pc_index_pieces(cx, &prelude.pieces, cuda_texts[i]);
    }
    add_named_pieces(&prelude, source);
    if (cx->request->kernel) {
        token_list name = pc_tokenize(cx, cx->request->kernel, (struct place){}).list;
        add_named_pieces(&prelude, &name);
    }
    return prelude.tokens;
}
