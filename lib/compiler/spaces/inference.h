/* What the files that infer address spaces share. infer.c tells how it is done. */
#ifndef PC_COMPILER_INFERENCE_H
#define PC_COMPILER_INFERENCE_H

#include "shapes.h"

/* Memory that holds pointers, at a place where it is also seen as something that holds none. */
struct overlay {
    struct shape *shape;
    struct place at;
    bool may_be_written; /* through that view */
};

/* What reading one function found. */
struct reading {
    struct inference *inference;
    struct shapes *s;
    struct function *function;
    struct map shapes; /* of its private variables and its expressions */
    struct shape *result;
    shape_list cells;      /* of its signature */
    struct map call_cells; /* for each call, a shape_list that matches the callee's cells */
    struct map values;     /* for each wide integer variable, an expr_list of all it is given */
    expr_list from_integers, to_integers;
    expr_list untraced;   /* the casts from integers whose pointers could not all be found */
    struct map addressed; /* the variables that may change unseen */
    PC_LIST(struct overlay) overlays;
};

/* A variable that is not private and holds pointers, and the reading that met its initialiser. */
struct holder {
    struct variable *variable;
    struct reading *reading;
};

struct inference {
    struct shapes s;
    struct unit *unit;
    struct map signatures; /* a reading for each function */
    struct map outsiders;  /* the shape of each variable that is not private */
    PC_LIST(struct holder) holders;
    struct map copies;
    size_t copy_count;
    /* For each space, where a pointer to it goes out of sight, and where one comes back; or NULL.
     */
    const struct place *escaped[SPACE_CONSTANT + 1], *returned[SPACE_CONSTANT + 1];
};

static inline struct shape *known_shape(const struct reading *r, const void *node)
{
    return pc_map_get(&r->shapes, node);
}

/* read.c */
/* Gives the parameters and the result their shapes, which the caller may constrain. */
struct reading *pc_start_reading(struct inference *inference, struct function *function);
void pc_read_body(struct reading *r);
size_t pc_field_index(const struct record *record, const struct field *field);

/* hidden.c */
/* Gives each pointer that is made from an integer the space of the address in it. */
void pc_trace_integers(struct reading *r);
/* Once the function's spaces are settled, notes which of them go out of sight or come back. */
void pc_note_hidden_pointers(struct reading *r);
void pc_check_hidden_pointers(const struct inference *inference);

/* split.c */
/* Gives a variable of its own to each of a pointer's values that no use can take for another. */
void pc_split_pointers(struct context *cx, struct function *function);

#endif
