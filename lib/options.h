/* Reading what the caller asks for: structs of any release's size, and the environment. */
#ifndef PC_OPTIONS_H
#define PC_OPTIONS_H

#include "portcompute.h"

/*
 * Copies a struct that starts with struct_size, leaving zeros in the fields that it lacks, or in
 * all of them when from is NULL. macro is the one that would have filled it in, for messages.
 */
pc_status pc_struct_read(void *to, size_t to_size, const void *from, const char *macro);
/* Fills as much of the caller's struct as it has room for. */
void pc_progress_write(pc_progress *to, const pc_progress *from);

/* NULL when the variable is unset or empty. */
const char *pc_environment_text(const char *name);
/* Leaves number alone when the variable is unset or empty, and refuses a negative one. */
pc_status pc_environment_number(double *number, const char *name, const char *unit);

#endif
