/*
 * The typed tree that the passes share. It is plain C: the parser has already instantiated
 * templates, chosen overloads, and turned references into pointers and methods into functions.
 * Names are resolved to objects, so a pass never thinks about scopes; the printer makes them
 * unique.
 */
#ifndef PC_COMPILER_TREE_H
#define PC_COMPILER_TREE_H

#include "context.h"

/* ---- Types ---- */

enum space {
    SPACE_UNKNOWN, /* CUDA's pointers; only the OpenCL dialect needs them resolved */
    SPACE_PRIVATE,
    SPACE_SHARED,
    SPACE_GLOBAL,
    SPACE_CONSTANT,
};

enum type_kind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER, /* enums too */
    TYPE_FLOAT,
    TYPE_VECTOR, /* OpenCL C's; CUDA's float4 and its kin are records */
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_OPAQUE, /* known only by name and size */
};

/* Never changed once made. */
struct type {
    enum type_kind kind;
    bool is_signed;
    bool is_const, is_volatile, is_restrict;
    enum space space;           /* pointer: where its target lives */
    unsigned bytes;             /* of all but arrays and records; see pc_type_size */
    uint64_t count;             /* of a vector or array; 0 for an array of unknown length */
    const struct type *element; /* of a pointer, vector or array */
    struct record *record;
    const char *name; /* opaque: its spelling. Else what tells it from its twins in C++, or NULL */
};

struct field {
    const char *name; /* never NULL: the parser names anonymous members */
    const struct type *type;
    uint64_t offset;
    unsigned alignment;        /* when asked for, else 0 */
    unsigned bits, bit_offset; /* of a bit-field, else 0 */
};

struct record {
    const char *name;
    const char *native; /* the name that CUDA itself declares it under, or NULL */
    bool is_union, is_packed, is_complete;
    bool is_searched, holds_pointer; /* what pc_type_holds_pointer remembers */
    PC_LIST(struct field *) fields;
    uint64_t bytes;
    unsigned alignment;
    struct place at;
};

extern const struct type pc_void, pc_bool, pc_char, pc_uchar, pc_short, pc_ushort, pc_int, pc_uint,
    pc_long, pc_ulong, pc_long_long, pc_ulong_long, pc_half, pc_float, pc_double;

const struct type *pc_pointer_to(struct context *cx, const struct type *target, enum space space);
const struct type *pc_array_of(struct context *cx, const struct type *element, uint64_t count);
/* Without const, volatile and restrict, through arrays too. */
const struct type *pc_unqualified(struct context *cx, const struct type *type);
const struct type *pc_integer_type(unsigned bytes, bool is_signed);
uint64_t pc_type_size(const struct type *type);
unsigned pc_type_alignment(const struct type *type);
bool pc_type_holds_pointer(const struct type *type);
/* As a message should show it: "unsigned short", "const float *". */
const char *pc_type_describe(struct context *cx, const struct type *type);

/* ---- Expressions ---- */

enum expr_kind {
    EXPR_INTEGER, /* of bool, integer or pointer type */
    EXPR_FLOAT,
    EXPR_STRING,
    EXPR_VARIABLE,
    EXPR_UNARY,
    EXPR_BINARY,
    EXPR_ASSIGN, /* with op, a compound assignment, whose right side has the type it computes in */
    EXPR_CONDITIONAL,
    EXPR_CAST,   /* every conversion is one, arrays decaying to pointers included */
    EXPR_INDEX,  /* a pointer, then an integer */
    EXPR_MEMBER, /* p->x is a member of *p */
    EXPR_SWIZZLE,
    EXPR_CALL,
    EXPR_BUILTIN,
    EXPR_GEOMETRY, /* its operand is the axis: a literal in CUDA C, anything in OpenCL C */
    /*
     * The leading fields or elements of a record or array, fully braced; the rest is zero. A
     * union's one operand goes to `field`. For a vector, the parts of an OpenCL C vector literal.
     */
    EXPR_INITIALIZER,
};

enum operator_kind {
    OP_NONE,
    OP_NEGATE,
    OP_NOT,
    OP_COMPLEMENT,
    OP_ADDRESS,
    OP_DEREFERENCE,
    OP_PRE_INCREMENT,
    OP_PRE_DECREMENT,
    OP_POST_INCREMENT,
    OP_POST_DECREMENT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_AND,
    OP_OR,
    OP_COMMA,
};

enum geometry {
    GEOMETRY_THREAD_INDEX,
    GEOMETRY_BLOCK_SIZE,
    GEOMETRY_BLOCK_INDEX,
    GEOMETRY_GRID_SIZE,
    GEOMETRY_GLOBAL_INDEX, /* this and the rest are OpenCL C's */
    GEOMETRY_GLOBAL_SIZE,
    GEOMETRY_GLOBAL_OFFSET,
    GEOMETRY_DIMENSIONS, /* no operand */
};

enum effect {
    EFFECT_READS = 1 << 0,    /* memory, through its pointer operands; or a clock */
    EFFECT_WRITES = 1 << 1,   /* likewise; or output */
    EFFECT_BARRIER = 1 << 2,  /* the block's threads meet here */
    EFFECT_WARP = 1 << 3,     /* the lanes named by operand 0 meet here */
    EFFECT_STOPS = 1 << 4,    /* a failed assertion; operand 0 is its text */
    EFFECT_GRID_SYNC = 1 << 5 /* the whole grid meets here */
};

/* Where threads meet, what passes between them. The slicing passes spell these themselves. */
enum exchange {
    EXCHANGE_NONE,       /* a plain barrier or __syncwarp(mask) */
    EXCHANGE_COUNT,      /* __syncthreads_count(predicate); and, or follow from it */
    EXCHANGE_BALLOT,     /* (mask, predicate); any, all follow from it */
    EXCHANGE_SHUFFLE,    /* (mask, 32 bits, lane, width) */
    EXCHANGE_SHUFFLE_UP, /* the same operands, here and below */
    EXCHANGE_SHUFFLE_DOWN,
    EXCHANGE_SHUFFLE_XOR,
};

enum { ATOMIC_COST = 500 };

/* An operation that the tree does not open up. */
struct builtin {
    const char *name;
    /*
     * For each dialect, the code to print: $0 is the first operand, $* all of them, $T the result's
     * type, and $S0 the address space of the first operand's target ("global", "local", ...). NULL
     * where the dialect has no equivalent, which the printer refuses by name.
     */
    const char *spelling[2];
    const char *support[2]; /* source that the spelling needs, or NULL; no paragraph repeats */
    unsigned effects;
    enum exchange exchange;
    unsigned cost; /* in simple instructions */
};

typedef PC_LIST(struct expr *) expr_list;

struct expr {
    enum expr_kind kind;
    enum operator_kind op : 8; /* so that a node fits a cache line */
    bool is_implicit;          /* a cast that the source does not spell */
    const struct type *type;
    struct place at;
    expr_list operands;
    union {
        uint64_t integer; /* sign-extended when the type is signed */
        double real;
        const char *text; /* a string with its quotes and escapes; a swizzle's letters */
        struct variable *variable;
        const struct field *field;
        struct function *function;
        const struct builtin *builtin;
        enum geometry geometry;
    };
};

static inline struct expr *pc_operand(const struct expr *expr, size_t index)
{
    return expr->operands.items[index];
}

/* ---- Statements ---- */

enum stmt_kind {
    STMT_BLOCK,
    STMT_EXPRESSION,
    STMT_DECLARATION, /* of a private variable; expr is its initialiser or NULL */
    STMT_IF,
    STMT_LOOP, /* for, while and do. A for's first clause precedes it, in a block around both */
    STMT_SWITCH,
    STMT_CASE, /* expr is an EXPR_INTEGER, or NULL for default. Like a label, it has no body */
    STMT_LABEL,
    STMT_GOTO,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,
};

struct label {
    const char *name;
};

enum { UNROLL_FULLY = -1 };

typedef PC_LIST(struct stmt *) stmt_list;

/* Any of expr, step, body and otherwise may be NULL. A body or otherwise is always a block. */
struct stmt {
    enum stmt_kind kind;
    struct place at;
    struct expr *expr; /* also the condition, converted to bool, or the value returned */
    struct expr *step;
    struct stmt *body, *otherwise;
    stmt_list statements; /* of a block */
    struct variable *variable;
    struct label *label;
    bool tests_last;     /* a do loop */
    bool is_jumped_into; /* an if with an arm that a goto or a switch leads into; see untangle.c */
    int unroll;          /* from #pragma unroll, or 0 */
};

/* ---- Declarations ---- */

struct variable {
    const char *name;
    const struct type *type;
    enum space space;   /* where the variable itself lives; never unknown */
    unsigned alignment; /* when asked for, else 0 */
    struct place at;
    struct expr *initializer; /* of a global or constant variable, folded to literals; or NULL */
    bool is_dynamic;          /* extern __shared__: all such start at the same address */
};

typedef PC_LIST(struct variable *) variable_list;

struct function {
    const char *name;
    const struct type *result;
    variable_list parameters;
    struct stmt *body;
    struct place at;
    bool is_noinline; /* on CUDA */
    bool must_inline; /* on OpenCL */
};

/*
 * One kernel. Its helpers, records and non-private variables are whatever its body reaches: shared,
 * global and constant variables have no declaration in the tree, wherever the source declared them.
 */
struct unit {
    struct function *kernel;
    unsigned launch_bounds[2];  /* threads in a block, blocks on a multiprocessor; or zeros */
    unsigned required_block[3]; /* or zeros */
    bool puns_types;            /* memory may be read as another type than it was written */
    const char *preamble;       /* text to print before all else, or NULL */
};

/* ---- Building ---- */

struct expr *pc_expr(struct context *cx, enum expr_kind kind, const struct type *type,
                     struct place at);
struct expr *pc_integer(struct context *cx, const struct type *type, uint64_t value);
struct expr *pc_use(struct context *cx, struct variable *variable);
struct expr *pc_unary(struct context *cx, enum operator_kind op, const struct type *type,
                      struct expr *operand);
struct expr *pc_binary(struct context *cx, enum operator_kind op, const struct type *type,
                       struct expr *left, struct expr *right);
struct expr *pc_cast(struct context *cx, const struct type *type, struct expr *operand);
struct expr *pc_assign(struct context *cx, struct expr *target, struct expr *value);
struct expr *pc_member(struct context *cx, struct expr *record, const struct field *field);
/* A builtin spelt the same in both dialects. The operands end in NULL. */
struct expr *pc_spelt(struct context *cx, const struct type *type, const char *spelling, ...);

struct stmt *pc_stmt(struct context *cx, enum stmt_kind kind, struct place at);
struct variable *pc_private_variable(struct context *cx, const char *name, const struct type *type);
struct label *pc_label(struct context *cx, const char *name);
/* Each of these appends a statement to a block, and returns it. */
struct stmt *pc_add(struct context *cx, struct stmt *block, struct stmt *stmt);
struct stmt *pc_add_expr(struct context *cx, struct stmt *block, struct expr *expr);
struct stmt *pc_add_declaration(struct context *cx, struct stmt *block, struct variable *variable,
                                struct expr *initializer);
/* kind is STMT_LABEL or STMT_GOTO. */
struct stmt *pc_add_jump(struct context *cx, struct stmt *block, enum stmt_kind kind,
                         struct label *label);
/* kind is STMT_IF, STMT_LOOP or STMT_SWITCH. Its body starts empty. */
struct stmt *pc_add_nest(struct context *cx, struct stmt *block, enum stmt_kind kind,
                         struct expr *expr);

/*
 * Deep copies. `renamed` maps variables and labels to their replacements, and gains a fresh one for
 * each that the copied statement declares.
 */
struct expr *pc_copy_expr(struct context *cx, const struct expr *expr, struct map *renamed);
struct stmt *pc_copy_stmt(struct context *cx, const struct stmt *stmt, struct map *renamed);
struct function *pc_copy_function(struct context *cx, const struct function *function);

/* ---- Walking ---- */

/* Parents come before children. Either callback may be NULL, and may rewrite its node in place. */
struct visitor {
    void (*stmt)(struct stmt *stmt, void *state);
    void (*expr)(struct expr *expr, void *state);
    void *state;
};
void pc_visit_expr(struct expr *expr, const struct visitor *visitor);
void pc_visit(struct stmt *stmt, const struct visitor *visitor);

typedef PC_LIST(struct function *) function_list;
/* The kernel and all that it reaches, callees first. A cycle's first call goes to *recursion. */
function_list pc_reached_functions(struct context *cx, struct function *kernel,
                                   const struct expr **recursion);

#endif
