/* Small questions about the tree, and changes to it, that several passes share. */
#ifndef PC_COMPILER_QUERIES_H
#define PC_COMPILER_QUERIES_H

#include "tree.h"

/* Whether two types print the same; pc_values_alike disregards their outermost qualifiers. */
bool pc_types_alike(const struct type *a, const struct type *b);
bool pc_values_alike(const struct type *a, const struct type *b);
/* What an array of arrays is made of; any other type itself. */
const struct type *pc_innermost_element(const struct type *type);
/* The record that a type is, or leads to through pointers and arrays; or NULL. */
struct record *pc_record_under(const struct type *type);
/* Through arrays too. Unlike pc_unqualified, it keeps volatile and restrict. */
const struct type *pc_without_const(struct context *cx, const struct type *type);

bool pc_is_number(const struct type *type);
/* An int, for any smaller integer. */
const struct type *pc_promoted(const struct type *type);
/* Of void, a number or a vector. */
const char *pc_opencl_type_name(struct context *cx, const struct type *type);

/* The space that an object lies in, once pointers have theirs. */
enum space pc_home_of(const struct expr *object);
bool pc_is_bit_field(const struct expr *expr);
/* It assigns, or hands a function a pointer. */
bool pc_may_change_variables(struct expr *expr);
/* The field of the record that takes an initialiser's nth operand. */
const struct field *pc_initialized_field(const struct expr *initializer,
                                         const struct record *record, size_t n);
/* An initialiser's first operand, which is now a zero if it was left out. NULL if it can have none.
 */
struct expr *pc_first_part(struct context *cx, struct expr *initializer);
struct expr *pc_element(struct context *cx, const struct expr *array, struct expr *index);

/* The literal that a literal under any number of casts comes to; or NULL. */
const struct expr *pc_literal_value(struct context *cx, const struct expr *expr);
/* As the tree holds an integer of the type: cut to its width, then extended. */
uint64_t pc_wrap_integer(uint64_t value, const struct type *type);

/* The name's letters and digits, with one underscore for each run of anything else. Interned. */
const char *pc_plain_identifier(struct context *cx, const char *name);

/* Appends to the comma expression `steps` an assignment to a new variable, and returns its use. */
struct expr *pc_hold(struct context *cx, struct stmt *declarations, struct expr **steps,
                     struct expr *value);
/* Likewise for an lvalue's address. Returns the lvalue, which can now be evaluated many times. */
struct expr *pc_hold_address(struct context *cx, struct stmt *declarations, struct expr **steps,
                             struct expr *lvalue);
/* Moves the block's statements to the top of the function. */
void pc_start_with(struct context *cx, struct function *function, struct stmt *block);

/* For OpenCL. `call` is what pc_reached_functions found, or NULL. */
void pc_refuse_recursion(struct context *cx, const struct expr *call);

#endif
