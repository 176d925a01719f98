/* What the slicing passes share. docs/architecture.md shows the code that they make. */
#ifndef PC_SLICING_SLICER_H
#define PC_SLICING_SLICER_H

#include "survey.h"

/* How a block's threads meet. */
enum meeting {
    MEETING_IN_PLACE, /* at the source's own barriers, or never */
    MEETING_CENTRAL,  /* at a single barrier that the whole kernel loops around; see meeting.h */
};

typedef PC_LIST(struct point *) point_list;

/* A meet or a loop's head, where a thread may stop and resume; or a loop or branch around one. */
struct point {
    struct stmt *landing; /* a label just before it */
    struct stmt *stmt;    /* the loop, the branch, or the statement that meets */
    point_list inner;
    unsigned id;      /* from 1, once a thread can stop here */
    unsigned last_id; /* the highest here or inside */
    variable_list live;

    /* Of a loop. */
    struct stmt *pause;       /* the block that runs when the thread's time is up; or NULL */
    struct variable *counter; /* or NULL */

    /* Of a branch. */
    size_t first_otherwise; /* where its else's points begin among the inner ones */
    bool is_fixed;          /* its condition tells a resumed thread which arm it was in */

    /* Of a meet. */
    struct expr *meet;        /* the barrier, vote or shuffle */
    bool is_for_part_of_warp; /* its mask is not known to name every lane */
    bool may_miss_a_thread;   /* a paused thread could be missing from it */
};

struct slicer {
    struct context *cx;
    struct unit *unit;
    struct program *program;
    struct survey survey;
    struct usages usages; /* of the kernel, once its helpers are inlined */
    PC_LIST(struct program_site) sites;

    bool pauses;
    enum meeting meeting;
    struct point root;     /* holds the outermost points */
    point_list points;     /* all of them */
    bool pauses_together;  /* a block's threads all pause at once, by a vote */
    struct variable *here; /* the pc_place; NULL in a whole launch */
    struct variable *fuel, *limit, *resume;
    struct variable *rendezvous; /* in shared memory: the count of departures, or the pc_room */
    struct stmt *prologue;       /* declarations moved to the top, where every path sees them */

    struct map targets; /* each variable, to the variable_list that it may point into */
    struct map frame_offsets;
    variable_list shared;
    variable_list shared_pointers; /* those of them that a pause must translate */
};

/* ---- untangle.c ---- */

void pc_untangle(struct context *cx, struct function *function);

/* ---- inline.c ---- */

/*
 * Copies into the kernel every helper that can pause, meet or stop, or that stores a pointer which
 * a pause may have to keep. Afterwards each builtin that meets or stops is a whole statement or
 * initialiser, and its operands have no effects.
 */
void pc_inline_helpers(struct slicer *slicer);

/* ---- build.c ---- */

/* Turns a statement into an empty block in place, and returns what it was. */
struct stmt *pc_displace(struct context *cx, struct stmt *stmt);
/*
 * One turn of a loop as a block, testing and stepping included. It goes to `done` where the loop
 * would end. The loop is left with an empty body and nothing to test.
 */
struct stmt *pc_take_turn(struct context *cx, struct stmt *loop, struct label *done);
/* Turns a loop body's break and continue into gotos, and tells which of them it had. */
struct redirection {
    struct label *done, *next;
    bool breaks, continues;
};
struct redirection pc_redirect(struct context *cx, struct stmt *body, struct label *done);
/* Makes a function's body run to its end instead of returning, with any value left in `result`. */
void pc_fall_out_of(struct context *cx, struct stmt *body, struct variable *result);
/* Makes each turn begin with a block, even before the loop's test. */
void pc_start_turns_with(struct context *cx, struct stmt *loop, struct stmt *start);
struct variable *pc_declare(struct context *cx, struct stmt *block, const char *name,
                            const struct type *type, struct expr *value);
struct variable *pc_shared_variable(struct context *cx, const char *name, const struct type *type);
struct stmt *pc_add_if(struct context *cx, struct stmt *block, struct expr *condition);
/* A test that is NULL always passes. */
void pc_add_goto_unless(struct context *cx, struct stmt *block, struct expr *test,
                        struct label *done);
void pc_add_assignment(struct context *cx, struct stmt *block, struct variable *variable,
                       struct expr *value);
/* Adds a loop of `count` turns, sets *index to its counter, and returns the loop. */
struct stmt *pc_add_counting_loop(struct context *cx, struct stmt *block, uint64_t count,
                                  struct variable **index);
/* The same over an array's elements, returning its body. */
struct stmt *pc_add_element_loop(struct context *cx, struct stmt *block, const struct type *array,
                                 struct variable **index);

struct expr *pc_number(struct context *cx, uint64_t value);
const struct type *pc_opaque(struct context *cx, const char *name);
#define PC_SAY(cx, block, ...) pc_add_expr(cx, block, pc_spelt(cx, &pc_void, __VA_ARGS__, nullptr))
/* Returns the site's number, for a pc_report. */
unsigned pc_add_site(struct slicer *slicer, struct place at, struct program_site site);

/* ---- in_step.c ---- */

/* Both follow inlining. Whether the only meets are plain barriers that all of a block reaches. */
bool pc_meets_in_step(struct slicer *slicer);
/* Whether all of a block takes each turn of every long loop, and meets at a barrier in it. */
bool pc_loops_in_step(struct slicer *slicer);

/* ---- loops.c ---- */

/* Gives long loops their checks, and lists the points. */
void pc_add_checks(struct slicer *slicer);

/* ---- endless.c ---- */

/* Adds what ends the job if the loop cannot end: one test for its entry, one for its checks. */
void pc_test_reach(struct slicer *slicer, struct stmt *block, const struct limit *limit,
                   struct place at);
void pc_test_stall(struct slicer *slicer, struct stmt *block, const struct limit *limit,
                   struct place at);
void pc_add_stop(struct slicer *slicer, struct stmt *block, unsigned site, struct expr *value);

/* ---- flow.c ---- */

/* Fills in each point's live variables, and the meets at which a paused thread may be awaited. */
void pc_follow_flow(struct slicer *slicer);

/* ---- pointers.c ---- */

/* These stand among a pointer's targets for a null pointer, and for memory with no name. */
extern struct variable pc_null_target, pc_unnamed_target;
/* Fills in slicer->targets. Refuses a kernel whose addresses go where they cannot be followed. */
void pc_follow_pointers(struct slicer *slicer);
const variable_list *pc_targets(const struct slicer *slicer, const struct variable *variable);
bool pc_is_parameter(const struct slicer *slicer, const struct variable *variable);
enum space pc_target_space(const struct slicer *slicer, const struct variable *object);
/* For an address that a pause cannot translate. Only NVIDIA's stay the same between launches. */
void pc_allow_raw_address(struct slicer *slicer, struct place at, const char *where);

/* ---- hoist.c ---- */

/* Gives the kernel a local copy of each parameter that it changes. */
void pc_copy_changed_parameters(struct slicer *slicer);
/*
 * Narrows each point's live variables to those that must be saved, adds those that pointers keep
 * alive, and moves all their declarations to the prologue.
 */
void pc_hoist_live_variables(struct slicer *slicer);

/* ---- frame.c ---- */

enum transfer { TRANSFER_SAVE, TRANSFER_RESTORE };
void pc_transfer_variables(struct slicer *slicer, struct stmt *block, enum transfer transfer,
                           struct variable *slot, const variable_list *variables);
enum movers { MOVERS_ONE, MOVERS_ALL }; /* the threads of the block that share the work */
void pc_transfer_shared(struct slicer *slicer, struct stmt *block, enum transfer transfer,
                        struct variable *slot, enum movers movers);
void pc_find_shared(struct slicer *slicer);
struct variable *pc_declare_slot(struct context *cx, struct stmt *block, enum transfer transfer);

/* ---- resume.c ---- */

/* Arranges the points as the code nests them, with one for each branch that holds any. */
void pc_nest_points(struct slicer *slicer);
/* Numbers the points where threads stop. */
void pc_number_points(struct slicer *slicer);
/*
 * Adds the jumps that lead a resumed thread to its point. Meeting in place, only such threads may
 * come to the block, and they restore their variables on the way.
 */
void pc_add_dispatch(struct slicer *slicer, struct stmt *block);
/* Adds the block that a resumed thread runs first, where it takes its point's id from its slot. */
struct stmt *pc_add_resumption(struct slicer *slicer, struct stmt *block, struct variable *id,
                               struct variable **slot);

/* ---- in_place.c and central.c ---- */

/* These two start the word or the room in shared memory that the way of meeting needs. */
void pc_count_departures(struct slicer *slicer, struct stmt *body);
void pc_prepare_meeting(struct slicer *slicer, struct stmt *body);
/* Each adds the user's code to the new body. `runs` is the entry test; NULL in a whole launch. */
void pc_meet_in_place(struct slicer *slicer, struct stmt *body, struct expr *runs);
void pc_meet_centrally(struct slicer *slicer, struct stmt *body, struct expr *runs);

/* ---- geometry.c ---- */

void pc_spell_geometry(struct slicer *slicer);

#endif
