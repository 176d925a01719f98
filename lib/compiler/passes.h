/* The passes, in the order that pc_compile runs them. */
#ifndef PC_COMPILER_PASSES_H
#define PC_COMPILER_PASSES_H

#include "token.h"
#include "tree.h"

/* The requested kernel and what it reaches. The rest of the file is only skimmed. */
struct unit *pc_parse(struct context *cx, const struct tokens *tokens);

/*
 * For CUDA, in place of pc_parse and the passes below: fills in a program that NVRTC reads for
 * itself. Call it when one of them has just failed with `refusal`; it fails likewise if it finds no
 * such kernel.
 */
void pc_pass_through(struct context *cx, const struct tokens *tokens, pc_status refusal,
                     struct program *program);

/* Gives the code of each prelude function the place of a call to it, for messages. */
void pc_place_prelude(struct context *cx, struct unit *unit);

/* For CUDA C: sets puns_types, and aligns variables for the types that they are read as. */
void pc_allow_punning(struct context *cx, struct unit *unit);

/* Fills in the user's parameters, and gives the kernel ones that the dialect can pass. */
void pc_describe_parameters(struct context *cx, struct unit *unit, struct program *program);

/*
 * Turns each variable that the host can set into a kernel parameter (CUDA's __constant__ ones stay
 * symbols), as well as dynamic shared memory in the OpenCL dialect. Hands these and the shared
 * variables to helpers as pointers, so that afterwards only the kernel names them.
 */
void pc_lift_variables(struct context *cx, struct unit *unit, struct program *program);

/* For OpenCL: has an assignment evaluate its value and then its target, where that is in doubt. */
void pc_order_assignments(struct context *cx, struct unit *unit);

/* For OpenCL: turns bit-fields into bytes, shifts and masks. */
void pc_lower_bit_fields(struct context *cx, struct unit *unit);

/* For OpenCL: has an empty initialiser clear all of a union. */
void pc_clear_unions(struct context *cx, struct unit *unit);

/* Gives every pointer its address space, copying a helper for each set that it is called with. */
void pc_infer_spaces(struct context *cx, struct unit *unit);

/* Cuts the grid, makes loops pause, and spells out geometry, barriers, shuffles and assertions. */
void pc_slice_kernel(struct context *cx, struct unit *unit, struct program *program);

/* Each avoids what that driver's compiler gets wrong. */
void pc_suit_pocl(struct context *cx, struct unit *unit);
void pc_suit_llvmpipe(struct context *cx, struct unit *unit);
void pc_suit_rusticl(struct context *cx, struct unit *unit);

/* Fills in the text and the entry's name. */
void pc_print(struct context *cx, const struct unit *unit, struct program *program);

#endif
