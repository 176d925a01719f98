#include "source.h"

#include "output.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

static bool names_opencl_file(const char *path)
{
    size_t length = strlen(path);
    return cli_ends_with(path, length, ".cl") || cli_ends_with(path, length, ".cl.gz");
}

static bool read_language(pc_language *language, const cli_arguments *arguments)
{
    const char *name = cli_option_value(arguments, "language");
    bool is_opencl = name ? strcmp(name, "opencl") == 0 : names_opencl_file(arguments->operands[0]);
    *language = is_opencl ? PC_LANGUAGE_OPENCL : PC_LANGUAGE_CUDA;
    return is_opencl || !name || strcmp(name, "cuda") == 0 ||
           cli_fail_usage("--language must be cuda or opencl, not '%s'", name);
}

bool cli_read_source(cli_source *source, const cli_arguments *arguments)
{
    *source = (cli_source){.kernel_name = arguments->operands[1]};
    pc_language language;
    if (!read_language(&language, arguments) ||
        !cli_read_text(&source->text, arguments->operands[0], MAX_SOURCE_BYTES) ||
        !cli_option_values(&source->defines, arguments, "define") ||
        !cli_option_values(&source->include_dirs, arguments, "include-dir"))
        return false;
    source->options = (pc_kernel_options){
        .struct_size = sizeof source->options,
        .language = language,
        .file_name = source->text.name,
        .defines = source->defines,
        .include_dirs = source->include_dirs,
        .whole_launch = cli_option_value(arguments, "whole-launch") != nullptr,
        .no_fused_multiply_add = cli_option_value(arguments, "no-fma") != nullptr,
        .flush_denormals = cli_option_value(arguments, "flush-denormals") != nullptr,
        .split_structs = cli_option_value(arguments, "split-structs") != nullptr,
    };
    return true;
}

bool cli_spare_source(const cli_arguments *arguments, const char *written_path)
{
    return !cli_outputs_clash(written_path, arguments->operands[0]) ||
           cli_fail_usage("the result would replace %s, which is the kernel's source",
                          written_path);
}

void cli_free_source(cli_source *source)
{
    cli_free_input(&source->text);
    free(source->defines);
    free(source->include_dirs);
}
