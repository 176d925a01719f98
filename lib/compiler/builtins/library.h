/* What the built-in library's files share. */
#ifndef PC_COMPILER_LIBRARY_H
#define PC_COMPILER_LIBRARY_H

#include "../queries.h"
#include "builtins.h"

/*
 * A family of overloads. The signature is the result, a colon and the parameters, a letter each:
 *     v void    b bool    c char    C uchar    s short    S ushort    i int    u uint
 *     l long    m ulong   h half    f float    d double   * before a letter: a pointer to that
 *     G  each of `generic` in turn; in OpenCL C also vectors of it. The rest have as many lanes:
 *     I  int    U  unsigned, X signed and D twice as wide as G    W  what comparing two Gs gives
 *     E  G's element
 */
struct form {
    const char *names; /* with a space between */
    const char *signature, *generic;
    unsigned cost;
    /*
     * The spellings, as in struct builtin; here # stands for the name and @ for G. NULL means a
     * call by the same name, and "" that there is no equivalent. Each operand must appear once.
     */
    const char *opencl, *cuda;
    /*
     * What takes the place of `opencl` on NVIDIA's devices: an instruction that takes the result
     * and then the operands, or a name, a space and the whole code.
     */
    const char *ptx;
    const char *support; /* for OpenCL, beyond the pieces of support.cl that the spelling calls */
    unsigned effects;
    enum exchange exchange;
    bool has_f_twin; /* sinf beside sin */
};

#define FORM(names, signature, generic, ...) {names, signature, generic, .cost = __VA_ARGS__}

enum { READS_AND_WRITES = EFFECT_READS | EFFECT_WRITES };

struct call {
    struct context *cx;
    const char *name;
    expr_list arguments;
    struct place at;
};

/* A builtin that no signature describes. A name that ends in * is a prefix. */
struct special {
    const char *names;
    struct expr *(*build)(const struct call *call);
    bool (*knows)(const char *name); /* narrows the prefixes; or NULL */
};

/* Each table ends in an entry with no names. */
extern const struct form pc_cuda_math[], pc_cuda_intrinsics[], pc_cuda_memory[], pc_opencl_forms[];
extern const struct special pc_cuda_specials[], pc_opencl_specials[], pc_common_specials[];

/* In an embedded text, lines "//: name name..." start each piece and list what it declares. */
struct piece {
    const char *text;
    int length;
};
void pc_index_pieces(struct context *cx, struct map *pieces, const char *text);

/* forms.c */

struct match {
    const struct form *form;
    const struct type *generic;
    unsigned cost;
};
/* Replaces *best if the arguments fit one of the family better. `generic` overrides the form's. */
void pc_match_form(const struct call *call, const struct form *form, const char *generic,
                   struct match *best);
struct expr *pc_build_match(const struct call *call, const struct match *match);
/* The two together, for a form made on the spot. */
struct expr *pc_call_form(const struct call *call, const struct form *form);
const struct type *pc_letter_type(char letter);
const struct type *pc_with_lanes(struct context *cx, const struct type *element, uint64_t lanes);
const struct type *pc_lane_type(const struct type *type);
uint64_t pc_lane_count(const struct type *type);
struct expr *pc_convert_argument(struct context *cx, struct expr *argument, const struct type *to);

/* spelling.c */

/* The operands are ready. `generic` may be NULL. */
struct expr *pc_spell_form(const struct call *call, const struct form *form,
                           const struct type *generic, const struct type *result,
                           expr_list operands);

/* library.c */

const struct piece *pc_support_piece(struct context *cx, const char *name);
/* Moves past the word, if the text starts with it. */
bool pc_skip(const char **text, const char *word);
/* The string literal that an argument decayed from, or NULL. */
const struct expr *pc_as_string_literal(const struct expr *argument);
/* A literal, so that it may initialise a constant. */
struct expr *pc_infinity_or_nan(const struct call *call);

/* printf.c */

struct expr *pc_call_printf(const struct call *call);

#endif
