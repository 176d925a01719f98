/* Turns the words of `portcompute run` into a kernel's arguments, and its buffers into files. */
#ifndef CLI_BINDING_H
#define CLI_BINDING_H

#include "command.h"

typedef struct cli_binding cli_binding;

typedef struct cli_bindings {
    cli_job *job;
    pc_kernel *kernel;
    pc_arg *args;
    size_t arg_count;
    cli_binding *items; /* the arguments, then the variables */
    size_t count;
    bool has_read_standard_input;
} cli_bindings;

/* Reads the operands after FILE and KERNEL, --set and --get. Free the result either way. */
bool cli_bind(cli_bindings *bindings, cli_job *job, pc_kernel *kernel,
              const cli_arguments *arguments);
/* Replaces no file until all are written. */
bool cli_save_results(cli_bindings *bindings);
void cli_free_bindings(cli_bindings *bindings);

#endif
