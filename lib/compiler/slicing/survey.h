/* What code costs, which of its loops may run long, and how those loops count. */
#ifndef PC_SLICING_SURVEY_H
#define PC_SLICING_SURVEY_H

#include "access.h"

#define EFFECT_MEETS (EFFECT_BARRIER | EFFECT_WARP)

/* The cost that a thread may run between looks at the clock: at most about 0.1 ms of arithmetic. */
uint64_t pc_strip_cost(const struct context *cx);

struct summary {
    uint64_t cost; /* in simple instructions, leaving out the turns of long loops */
    unsigned effects;
    unsigned long_depth; /* of its deepest nest of long loops; 0 when it has none */
};

/* A comparison of a variable with something that the loop leaves alone. */
struct limit {
    struct expr *test;    /* one of the conditions that && joins */
    struct expr *counter; /* the side that reads the variable, converted for the comparison */
    struct expr *bound;
    struct variable *variable;
    enum operator_kind op; /* with the counter on the left */
    /* When every turn adds or subtracts an invariant exactly once; else step is NULL. */
    struct expr *step;
    struct expr *start; /* the counter's value on entry, when that is known */
    bool subtracts;
};

struct loop_facts {
    struct summary turn;
    struct limit limit; /* test is NULL when there is none */
    bool is_long;
    bool is_counted; /* the limit tells how many more turns are sure to come */
    bool is_uniform; /* every thread of a block takes the same turns, each to its end */

    /* While these lie within +-small_bound, the nest is short after all and costs small_cost. */
    variable_list small_when;
    uint64_t small_bound, small_cost;
    bool has_other_tests;
    bool may_end_early;  /* by another test or a jump */
    bool may_be_endless; /* only the limit ends it, and the bound may lie past the counter's type */
};

struct survey {
    struct context *cx;
    struct map functions;        /* to their summaries */
    struct map loops;            /* to their loop_facts */
    const struct usages *usages; /* of the function being surveyed */
    struct map recursive;        /* functions that a call leads back to */
};

/* Callees first. Surveying a function again replaces what was known of it. */
const struct summary *pc_survey_function(struct survey *survey, struct function *function);

/* For survey.c: the loop's facts but for `turn` and `is_long`, and the most turns it can take. */
struct loop_site {
    struct stmt *loop;
    const stmt_list *siblings;
    size_t index; /* of the loop among them */
    const struct usages *function;
    const struct map *counters; /* see pc_range */
};
struct turns {
    double most;          /* INFINITY when unknown */
    struct range counter; /* inside the body, when most is finite */
};
struct turns pc_count_turns(struct context *cx, const struct loop_site *site,
                            struct loop_facts *facts);

/* Gotos whose labels are yet to come, when statements are taken in order. All lead forward. */
struct open_gotos {
    struct map labels;
    size_t count;
};
void pc_track_gotos(struct context *cx, struct open_gotos *open, const struct stmt *stmt);

#endif
