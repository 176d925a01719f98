#include "generator.h"

#include <stdint.h>
#include <stdio.h>

enum { MAX_DEPTH = 3, MAX_HELPERS = 2 };

struct generator {
    FILE *out;
    uint64_t state;
    unsigned seed, names, helpers, statements_left;
    bool has_barriers, has_shuffles;
    bool is_in_step; /* every loop is short, and the whole block meets in each of its turns */
    bool helper_meets[MAX_HELPERS];
};

/* Where a statement stands. */
struct spot {
    unsigned depth;
    bool is_uniform; /* the whole block gets here together, so it may meet */
    bool may_break;  /* in a loop that threads may leave one by one */
    bool may_return;
    bool in_helper;
    bool is_innermost;
    unsigned counter; /* the name of a loop's counter, or 0 */
    unsigned exit;    /* the name of a label ahead, or 0 */
};

static unsigned below(struct generator *g, unsigned limit)
{
    g->state = g->state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(g->state >> 33) % limit;
}

static void value(struct generator *g, struct spot spot, unsigned depth);
static void statements(struct generator *g, struct spot spot);

/*
 * Writes a pattern: $ is a value, ? a condition, ! a variable to assign, ~ a small constant, ` some
 * statements, and # the name. A backslash takes the next character as it is.
 */
static void emit(struct generator *g, struct spot spot, unsigned name, const char *pattern)
{
    static const char *const targets[] = {
        "a", "b", "c", "s.x", "s.v[a & 1]", "array[b & 3]", "*near", "*s.far"};
    for (const char *at = pattern; *at; at++) {
        if (*at == '$')
            value(g, spot, 1);
        else if (*at == '?')
            emit(g, spot, name, below(g, 2) ? "($ >> 3) % 3 == 0" : "$ < $");
        else if (*at == '!')
            fputs(targets[below(g, sizeof targets / sizeof *targets)], g->out);
        else if (*at == '~')
            fprintf(g->out, "%u", 1 + below(g, 3));
        else if (*at == '`')
            statements(g, spot);
        else if (*at == '#')
            fprintf(g->out, "%u", name);
        else
            fputc(*at == '\\' ? *++at : *at, g->out);
    }
}

#define ANY(g, choices) (choices)[below(g, sizeof(choices) / sizeof *(choices))]

static void value(struct generator *g, struct spot spot, unsigned depth)
{
    static const char *const leaves[] = {
        "!", "!", "!", "threadIdx.x", "blockIdx.x", "*far", "(unsigned)(f * 64)", "fixed", "~u"};
    static const char *const operators[] = {"+", "-", "* 2654435761u +", "^", "|"};
    if (depth && below(g, 2)) {
        fputc('(', g->out);
        value(g, spot, depth - 1);
        fprintf(g->out, " %s ", ANY(g, operators));
        value(g, spot, depth - 1);
        fputc(')', g->out);
    } else if (spot.counter && !below(g, 3)) {
        emit(g, spot, spot.counter, "(unsigned)i#");
    } else {
        emit(g, spot, 0, ANY(g, leaves));
    }
}

static void simple(struct generator *g, struct spot spot)
{
    static const char *const patterns[] = {
        "! = $;\n",
        "! += $;\n",
        "! ^= $ * 31u;\n",
        "*far = *far * 33u + $;\n",
        "atomicAdd(total, $);\n",
        "f = f * 0.37f + (float)($ & 255) * 0.11f;\n",
        "{ float product = f * 0.21f; s.y = s.y * 0.45f + product; f = product + s.y * 0.3f; }\n",
        "near = ? \\? &a : array + ($ & 3);\n",
        "near = &s.v[$ & 1];\n",
        "far = (? \\? row : other) + ($ & 3);\n",
        "{ unsigned *old = far; far = s.far; s.far = old; }\n",
    };
    emit(g, spot, 0, ANY(g, patterns));
}

static void loop(struct generator *g, struct spot spot)
{
    static const char *const patterns[] = {
        "for (int i# = 0; i# < (int)n#; i#++) {\n`}\n",
        "for (unsigned i# = n#; i# > 0; --i#) {\n`}\n",
        "for (int i# = (int)n#; i# >= 0; i# -= ~) {\n`}\n",
        "for (unsigned i# = 1; n# >= i#; i# += 1 + (n# & 1)) {\n`}\n",
        "for (int i# = -1; i# < (long long)n#; i# = i# + ~) {\n`}\n",
        "for (unsigned long long i# = 0; i# < n# && $ % 8 \\!= 0; i#++) {\n`}\n",
        "for (unsigned short i# = 0; i# \\!= n#; i#++) {\n`}\n",
        "for (unsigned i# = n#; i#; i# >>= 1) {\n`}\n",
        "for (int i# = 0; i# < ~; i#++) {\n`}\n",
        "unsigned i# = 0; while ($ % 16 \\!= 0 && i# < n#) { i#++;\n`}\n",
        "unsigned i# = n#; while (i#--) {\n`}\n",
        "unsigned i# = 0; do {\n`} while (++i# < n#);\n",
        "unsigned i# = 0; switch (b % 3) { case 0: do { c++; case 1: {\n`} } while (i#++ < n#); "
        "}\n",
        "unsigned i# = 0; for (;;) { if (i#++ >= n#) break;\n`}\n",
        "unsigned i# = 0; if (a & 1) goto inside#; while (i# < n#) { b += 7; inside#: i#++;\n`}\n",
    };
    unsigned name = ++g->names;
    struct spot inside = spot;
    inside.depth++;
    inside.is_innermost = inside.depth == MAX_DEPTH || !below(g, 2);
    inside.is_uniform = spot.is_uniform && !inside.is_innermost && below(g, 3);
    inside.may_break = !inside.is_uniform;
    inside.counter = name;
    inside.exit = inside.is_uniform ? 0 : spot.exit;
    emit(g, spot, name,
         inside.is_uniform     ? "{ unsigned n# = (blockIdx.x + ~) % 3;\n"
         : inside.is_innermost ? "{ unsigned n# = $ % wide;\n"
                               : "{ unsigned n# = $ % 3;\n");
    if (!below(g, 8)) {
        inside.may_break = spot.may_break;
        emit(g, inside, name,
             inside.is_uniform || below(g, 2)
                 ? "unsigned i# = 0; again#: {\n`} if (i#++ < n#) goto again#;\n"
                 : "unsigned i# = 0; first#: a++; if (b & 1) { second#: {\n`} } if (i#++ < n#) "
                   "goto first#; if (i#++ < n# + 2) goto second#;\n");
    } else if (inside.is_uniform) {
        emit(g, inside, name,
             below(g, 2) ? patterns[0]
                         : "unsigned i# = 0; do {\n`if (i# == blockIdx.x) continue;\n`} while "
                           "(++i# < n#);\n");
    } else {
        emit(g, inside, name, ANY(g, patterns));
    }
    fputs("}\n", g->out);
}

static void loop_in_step(struct generator *g, struct spot spot)
{
    spot.counter = ++g->names;
    spot.is_innermost = ++spot.depth == MAX_DEPTH;
    spot.exit = 0;
    emit(g, spot, spot.counter,
         "for (int i# = 0; i# < (blockIdx.x + ~) % 3; i#++) {\n`__syncthreads();\n}\n");
}

static void branch(struct generator *g, struct spot spot)
{
    struct spot inside = spot;
    inside.is_uniform = spot.is_uniform && !below(g, 3);
    if (inside.is_uniform) {
        emit(g, inside, 0, "if (blockIdx.x \\!= ~) {\n`} else {\n`}\n");
    } else if (!below(g, 4)) {
        emit(g, inside, 0, "switch ($ % 5) { case 0: {\n`} case 1: c++; break; default: {\n`} }\n");
    } else if (!below(g, 5)) {
        emit(g, inside, ++g->names,
             below(g, 2) ? "if (fixed % 3) {\n`} else {\n`}\n"
                         : "if (?) goto into#; if (fixed % 3) { c++; into#: {\n`} }\n");
    } else if (!below(g, 4)) {
        inside.exit = ++g->names;
        emit(g, inside, inside.exit, "{\n`} out#:;\n");
    } else {
        emit(g, inside, 0, below(g, 2) ? "if (?) {\n`}\n" : "if (?) {\n`} else {\n`}\n");
    }
}

static void leave(struct generator *g, struct spot spot)
{
    if (spot.exit && below(g, 2))
        emit(g, spot, spot.exit, "if (?) goto out#;\n");
    else if (spot.may_break && below(g, 3))
        emit(g, spot, 0, below(g, 2) ? "if (?) break;\n" : "if (?) continue;\n");
    else if (spot.may_return)
        emit(g, spot, 0,
             spot.in_helper ? "if (?) return $;\n" : "if ($ % 7 == 1) { *far += a; return; }\n");
}

static void meet(struct generator *g, struct spot spot)
{
    static const char *const shuffles[] = {
        "a += __shfl_xor_sync(0xffffffff, b, ~);\n",
        "b ^= __shfl_down_sync(0xffffffff, c + a, ~);\n",
        "c += __ballot_sync(0xffffffff, ?);\n",
        "a ^= __shfl_xor_sync(0xffffu << (threadIdx.x & 16), c, ~);\n",
    };
    if (g->has_shuffles && below(g, 3)) {
        emit(g, spot, 0, ANY(g, shuffles));
    } else if (!below(g, 5)) {
        emit(g, spot, 0, "c += __syncthreads_count(?);\n");
    } else {
        /* Between the barriers the tile is only read, so what runs there must not meet again. */
        spot.is_uniform = false;
        emit(g, spot, 0,
             "tile[threadIdx.x] = $; __syncthreads();\n{\n`}\n"
             "a += tile[(threadIdx.x + ~) % blockDim.x]; __syncthreads();\n");
    }
}

static void call(struct generator *g, struct spot spot)
{
    unsigned helper = below(g, g->helpers);
    unsigned name = MAX_HELPERS * g->seed + helper;
    if (g->helper_meets[helper] && !spot.is_uniform)
        return;
    const char *const patterns[] = {
        "c = helper#(&a, row, other, total, tile, wide) * 3u;\n",
        "helper#(near, row, other, total, tile, wide);\n",
        "if (? && helper#(array + 1, row, other, total, tile, wide) % 2) b++;\n",
        "b = ? \\? helper#(&s.x, row, other, total, tile, wide) : $;\n",
        "for (int i = 0; i < 2 && helper#(&c, row, other, total, tile, wide) % 4; i++) a++;\n",
    };
    emit(g, spot, name, g->helper_meets[helper] ? patterns[below(g, 2)] : ANY(g, patterns));
}

static void statements(struct generator *g, struct spot spot)
{
    simple(g, spot);
    for (unsigned count = 1 + below(g, 3); count && g->statements_left; count--) {
        unsigned kind = below(g, 10);
        g->statements_left--;
        if (kind < 4 && !spot.is_innermost && !g->is_in_step)
            loop(g, spot);
        else if (kind < 3 && !spot.is_innermost && spot.is_uniform)
            loop_in_step(g, spot);
        else if (kind < 7 && spot.is_uniform)
            meet(g, spot);
        else if (kind == 4 || kind == 9)
            branch(g, spot);
        else if (kind == 7 && g->helpers && !spot.is_innermost)
            call(g, spot);
        else if (kind == 8)
            leave(g, spot);
        else
            simple(g, spot);
    }
}

static void declare_variables(struct generator *g)
{
    emit(g, (struct spot){}, g->seed,
         "const unsigned fixed = threadIdx.x * 977u + wide;\n"
         "unsigned a = fixed, b = ~ + blockIdx.x, c = row[0], array[4] = {~, fixed};\n"
         "float f = 0.5f; struct record# s = {b, 1.5f, {~, ~}, other};\n"
         "unsigned *near = array, *far = row + 1;\n");
}

#define DIGEST                                                                                   \
    "a + 3 * b + 5 * c + 7 * s.x + 11 * s.v[0] + 13 * s.v[1] + array[0] + 17 * array[1] + 19 * " \
    "array[2] + 23 * array[3] + *near"

static void helper(struct generator *g)
{
    bool meets = g->has_barriers && below(g, 2);
    struct spot spot = {.depth = 1, .is_uniform = meets, .may_return = !meets, .in_helper = true};
    emit(g, spot, MAX_HELPERS * g->seed + g->helpers,
         "__device__ unsigned helper#(unsigned *given, unsigned *row, unsigned *other,\n"
         "                            unsigned *total, unsigned *tile, unsigned wide) {\n");
    declare_variables(g);
    g->statements_left = 3;
    emit(g, spot, 0, "near = given;\n`*given += 1;\nreturn " DIGEST ";\n}\n");
    g->helper_meets[g->helpers++] = meets;
}

struct random_kernel random_kernel(unsigned seed)
{
    struct random_kernel kernel = {};
    size_t length;
    struct generator g = {.out = open_memstream(&kernel.source, &length),
                          .state = seed * 0x9e3779b97f4a7c15ULL,
                          .seed = seed};
    g.has_barriers = below(&g, 2);
    g.has_shuffles = g.has_barriers && !below(&g, 5);
    g.is_in_step = g.has_barriers && !below(&g, 3);
    kernel.block_threads = g.has_shuffles ? 32U << below(&g, 2)
                           : below(&g, 8) ? 2 + below(&g, 5)
                                          : 40;
    struct spot spot = {.is_uniform = g.has_barriers,
                        .may_return = !g.has_shuffles && !g.is_in_step};

    emit(&g, spot, seed,
         "struct record# { unsigned x; float y; unsigned v[2]; unsigned *far; };\n");
    for (unsigned count = below(&g, MAX_HELPERS + 1); count; count--)
        helper(&g);
    emit(&g, spot, seed,
         "__global__ void kernel_#(unsigned *rows, unsigned *others, unsigned *total, unsigned "
         "wide) {\n"
         "unsigned *row = rows + (blockIdx.x * blockDim.x + threadIdx.x) * 8;\n"
         "unsigned *other = others + (row - rows);\n");
    fputs(g.has_barriers
              ? "__shared__ unsigned tile[64];\ntile[threadIdx.x] = 1; __syncthreads();\n"
              : "unsigned *tile = other;\n",
          g.out);
    declare_variables(&g);
    g.statements_left = 8;
    (g.is_in_step ? loop_in_step : loop)(&g, spot);
    g.statements_left += 3;
    emit(&g, spot, 0,
         "`row[5] = " DIGEST ";\nrow[6] = __float_as_uint(f); row[7] = __float_as_uint(s.y);\n}\n");
    fclose(g.out);
    return kernel;
}
