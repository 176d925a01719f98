/* The FILE KERNEL operands and the compiler's options, which run and emit share. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "command.h"
#include "input.h"

/* clang-format off */
#define CLI_SOURCE_OPTIONS                                                              \
    {"language", 'x', "NAME", "cuda or opencl (default: opencl for a FILE.cl)"},        \
    {"define", 'D', "NAME[=VALUE]", "define a macro"},                                  \
    {"include-dir", 'I', "DIR", "search DIR for #include"},                             \
    {"whole-launch", 0, nullptr, "one plain launch, for a kernel that must not be cut"},   \
    {"no-fma", 0, nullptr, "round every product, for the same bits on every device"},      \
    {"split-structs", 0, nullptr, "after a struct, take an ARG for each pointer in it"},   \
    {"flush-denormals", 0, nullptr, "let subnormal floats count as zero"}
/* clang-format on */

typedef struct cli_source {
    cli_input text;
    const char *kernel_name;
    pc_kernel_options options;
    const char **defines;
    const char **include_dirs;
} cli_source;

/* Free the result either way. */
bool cli_read_source(cli_source *source, const cli_arguments *arguments);
/* Refuses to write a result over FILE. */
bool cli_spare_source(const cli_arguments *arguments, const char *written_path);
void cli_free_source(cli_source *source);

#endif
