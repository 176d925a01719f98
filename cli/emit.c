#include "output.h"
#include "source.h"

static bool emit(const cli_arguments *arguments, cli_job *)
{
    const char *backend = cli_option_value(arguments, "to");
    const char *path = cli_option_value(arguments, "output");
    if (!backend)
        return cli_fail_usage("emit needs --to cuda or --to opencl");
    if (!cli_spare_source(arguments, path))
        return false;

    cli_source source;
    cli_output output;
    char *rewritten = nullptr;
    bool ok = cli_read_source(&source, arguments) &&
              cli_check(pc_emit(&rewritten, source.text.data, source.kernel_name, backend,
                                &source.options)) &&
              cli_output_open(&output, path);
    if (ok) {
        fputs(rewritten, output.stream);
        ok = cli_output_commit(&output);
    }
    pc_free(rewritten);
    cli_free_source(&source);
    return ok;
}

static const cli_option options[] = {
    {"to", 0, "BACKEND", "cuda or opencl"},
    {"output", 'o', "FILE", "write here, not to standard output"},
    CLI_SOURCE_OPTIONS,
    {},
};

const cli_command cli_emit_command = {
    .name = "emit",
    .synopsis = "FILE KERNEL --to cuda|opencl",
    .summary = "Print a kernel as it is rewritten to run in slices",
    .details = "This needs no device. A FILE ending in .cl is OpenCL C, any other CUDA C.\n"
               "\n"
               "Example:\n"
               "  portcompute emit scale.cu scale --to opencl -o scale.cl\n",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = emit,
};
