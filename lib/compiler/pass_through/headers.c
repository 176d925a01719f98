/* NVRTC has none of the host's headers, and only some of the Toolkit's are written for it. */
#include "../builtins/builtins.h"
#include "outline.h"

#include <ctype.h>

/* What our own preprocessor's macros expand to. */
static const char stand_ins[] =
    "#define __builtin_inff() (1.0f / 0.0f)\n"
    "#define __builtin_inf() (1.0 / 0.0)\n"
    "#define __builtin_nanf(tag) __builtin_bit_cast(float, 0x7fc00000)\n"
    "#define __builtin_nan(tag) __builtin_bit_cast(double, 0x7ff8000000000000)\n"
    "#define __builtin_offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))\n"
    "#define __pc_assertion_fails(text) __assertfail(text, __FILE__, __LINE__, \"\", 1)\n"
    "namespace std {} namespace cuda {} namespace nvcuda {} namespace cooperative_groups {}\n";

/* As the Toolkit's headers define them for NVRTC. */
static const char *const integer_types[][2] = {
    {"int8_t", "signed char"},    {"uint8_t", "unsigned char"},
    {"int16_t", "short"},         {"uint16_t", "unsigned short"},
    {"int32_t", "int"},           {"uint32_t", "unsigned"},
    {"int64_t", "long long"},     {"uint64_t", "unsigned long long"},
    {"intptr_t", "long long"},    {"uintptr_t", "unsigned long long"},
    {"ssize_t", "long"},          {"uint", "unsigned"},
    {"ushort", "unsigned short"}, {"ulong", "unsigned long"},
};

/* A header whose name starts so works under NVRTC. */
static const char *const device_headers[] = {
    "cuda_fp",   "cuda_bf16",   "cuda_pipeline", "cuda_awbarrier", "cooperative_groups",
    "mma.h",     "cuComplex",   "curand_kernel", "cuda/",          "cub/block/",
    "cub/warp/", "cub/thread/",
};

/* Names that need a header which sources often get by way of one for the host. */
static const char *const implied_headers[][2] = {
    {" half half2 __half __half2 ", "cuda_fp16.h"},
    {" __nv_bfloat16 __nv_bfloat162 nv_bfloat16 ", "cuda_bf16.h"},
    {" cuComplex cuFloatComplex cuDoubleComplex ", "cuComplex.h"},
    {" numeric_limits ", "cuda/std/limits"},
};

struct headers {
    const struct outline *outline;
    struct context *cx;
    struct text includes, declarations;
    struct map seen;
};

static bool is_first(struct headers *h, const char *text)
{
    return pc_map_add(h->cx, &h->seen, pc_name(h->cx, text));
}

static void include(struct headers *h, const char *header)
{
    const char *line = pc_format(h->cx, "#include <%s>\n", header);
    if (!strpbrk(header, "<>\n") && is_first(h, line))
        pc_append(h->cx, &h->includes, line);
}

static void include_if_for_device(struct headers *h, const char *header)
{
    for (size_t i = 0; i < sizeof device_headers / sizeof *device_headers; i++)
        if (!strncmp(header, device_headers[i], strlen(device_headers[i])))
            include(h, header);
}

static bool is_users(const struct headers *h, const char *name)
{
    return pc_map_get(&h->outline->declarers, pc_name(h->cx, name));
}

/* cub/cub.cuh refuses NVRTC, but BlockReduce has a header of its own, block/block_reduce.cuh. */
static void include_cub_class(struct headers *h, const char *name)
{
    const char *scope = !strncmp(name, "Block", 5) ? "block" : "warp";
    if (strncmp(name, "Block", 5) != 0 && strncmp(name, "Warp", 4) != 0)
        return;
    struct text header = {};
    pc_appendf(h->cx, &header, "cub/%s/%s", scope, scope);
    for (name += strlen(scope); *name; name++)
        pc_appendf(h->cx, &header, "%s%c", isupper((unsigned char)*name) ? "_" : "",
                   tolower((unsigned char)*name));
    include(h, pc_format(h->cx, "%s.cuh", header.chars));
}

static bool is_integer_type(const struct token *name)
{
    for (size_t i = 0; i < sizeof integer_types / sizeof *integer_types; i++)
        if (pc_token_is(name, integer_types[i][0]))
            return true;
    return pc_token_is_one_of(name, " size_t ptrdiff_t ");
}

/* The Toolkit has most of the standard library, as cuda::std. */
static void declare_standard_name(struct headers *h, const struct token *name)
{
    if (name->kind != TOKEN_NAME || pc_token_is_one_of(name, " move forward initializer_list ") ||
        !is_first(h, name->text))
        return;
    bool is_global = is_integer_type(name) || pc_is_builtin(h->cx, name->text);
    if (pc_token_is_one_of(name, " array tuple complex bitset optional span "))
        include(h, pc_format(h->cx, "cuda/std/%s", name->text));
    if (!is_global) {
        include(h, "cuda/std/type_traits");
        include(h, "cuda/std/utility");
    }
    pc_appendf(h->cx, &h->declarations, "namespace std { using %s::%s; }\n",
               is_global ? "" : "::cuda::std", name->text);
}

static void provide_for(struct headers *h, const struct token *token)
{
    for (size_t i = 0; i < sizeof implied_headers / sizeof *implied_headers; i++)
        if (pc_token_is_one_of(token, implied_headers[i][0]) && !is_users(h, token->text))
            include(h, implied_headers[i][1]);
    if (!pc_token_is(token + 1, "::"))
        return;
    if (pc_token_is(token, "cub"))
        include_cub_class(h, token[2].text);
    if (pc_token_is(token, "std"))
        declare_standard_name(h, token + 2);
}

const char *pc_foreign_headers(const struct outline *outline, const struct tokens *tokens)
{
    struct context *cx = outline->cx;
    struct headers h = {.outline = outline, .cx = cx};
    pc_append(cx, &h.includes, "");
    pc_append(cx, &h.declarations, stand_ins);
    for (size_t i = 0; i < sizeof integer_types / sizeof *integer_types; i++)
        if (pc_map_get(&outline->used, pc_name(cx, integer_types[i][0])) &&
            !is_users(&h, integer_types[i][0]))
            pc_appendf(cx, &h.declarations, "typedef %s %s;\n", integer_types[i][1],
                       integer_types[i][0]);
    PC_EACH (header, tokens->standard)
        include_if_for_device(&h, *header);
    PC_EACH (header, tokens->missing)
        include_if_for_device(&h, header->name);
    PC_EACH (token, outline->kept)
        if (token->kind == TOKEN_NAME)
            provide_for(&h, token);
    return pc_format(cx, "%s%s", h.includes.chars, h.declarations.chars);
}
