#include "binding.h"
#include "job.h"
#include "json.h"
#include "source.h"

#include <stdio.h>
#include <string.h>

static bool read_extent(pc_count extent[3], const cli_arguments *arguments, const char *option)
{
    const char *text = cli_option_value(arguments, option + strlen("--"));
    if (!text)
        return cli_fail_usage("run needs %s X[,Y[,Z]]", option);
    const char *part = text;
    for (int axis = 0; axis < 3; axis++) {
        char number[64];
        size_t length = strcspn(part, ",");
        if (length >= sizeof number)
            break;
        snprintf(number, sizeof number, "%.*s", (int)length, part);
        if (!cli_parse_unsigned(&extent[axis], number, 1, UINT64_MAX, option))
            return false;
        if (!part[length])
            return true;
        part += length + 1;
    }
    return cli_fail_usage("%s takes X[,Y[,Z]], not '%s'", option, text);
}

static bool read_count(pc_count *count, const cli_arguments *arguments, const char *option,
                       uint64_t min)
{
    const char *text = cli_option_value(arguments, option + strlen("--"));
    return !text || cli_parse_unsigned(count, text, min, UINT64_MAX, option);
}

static bool read_launch(pc_launch *launch, const cli_arguments *arguments)
{
    return read_extent(launch->grid, arguments, "--grid") &&
           read_extent(launch->block, arguments, "--block") &&
           read_count(&launch->shared_bytes, arguments, "--shared", 0) &&
           read_count(&launch->first_block, arguments, "--first-block", 0) &&
           read_count(&launch->block_count, arguments, "--block-count", 1);
}

static void tell_guarantees(cli_job *job, const pc_kernel_info *kernel)
{
    if (!kernel->grid_is_cut || !kernel->loops_pause)
        fprintf(stderr, "portcompute: %s %s, so a watchdog may still end it: %s\n", kernel->name,
                kernel->grid_is_cut ? "has loops that cannot pause" : "runs as one whole launch",
                kernel->limitation);
    cli_json_set(job->details, "kernel",
                 json_pack("{so? sb sb so?}", "name", cli_json_text(kernel->name), "grid_is_cut",
                           kernel->grid_is_cut, "loops_pause", kernel->loops_pause, "limitation",
                           cli_json_text(kernel->limitation)));
}

static bool compile(pc_kernel **kernel, const cli_arguments *arguments, cli_job *job)
{
    cli_source source;
    bool ok = cli_read_source(&source, arguments) &&
              cli_job_open_device(job, source.options.language == PC_LANGUAGE_OPENCL ? "opencl"
                                                                                     : nullptr) &&
              cli_check(pc_kernel_compile(kernel, job->device, source.text.data, source.kernel_name,
                                          &source.options));
    cli_free_source(&source);
    return ok;
}

static bool run(const cli_arguments *arguments, cli_job *job)
{
    pc_launch *launch = PC_LAUNCH(.job = &job->options);
    pc_kernel *kernel = nullptr;
    if (!cli_job_spare(job, arguments->operands[0]) || !read_launch(launch, arguments) ||
        !compile(&kernel, arguments, job))
        return false;
    tell_guarantees(job, pc_kernel_get_info(kernel));

    cli_bindings bindings;
    bool ok = cli_bind(&bindings, job, kernel, arguments) &&
              cli_check(pc_run(kernel, launch, (pc_args){bindings.args, bindings.arg_count})) &&
              cli_save_results(&bindings);
    cli_free_bindings(&bindings);
    pc_kernel_destroy(kernel);
    return ok;
}

static const cli_option options[] = {
    {"grid", 0, "X[,Y[,Z]]", "the number of blocks, for OpenCL C too"},
    {"block", 0, "X[,Y[,Z]]", "the number of threads in a block"},
    {"shared", 0, "BYTES", "the size of extern __shared__ memory"},
    {"set", 0, "NAME=PATH", "fill a __device__ or __constant__ variable from a file"},
    {"get", 0, "NAME=PATH", "write such a variable to a file afterwards"},
    {"first-block", 0, "N", "start at this block, counted with x fastest"},
    {"block-count", 0, "N", "run only this many blocks"},
    CLI_SOURCE_OPTIONS,
    {},
};

const cli_command cli_run_command = {
    .name = "run",
    .synopsis = "FILE KERNEL --grid X[,Y[,Z]] --block X[,Y[,Z]] [OPTION...] ARG...",
    .summary = "Run a kernel from a CUDA C or OpenCL C file",
    .details = "A FILE ending in .cl is OpenCL C, any other CUDA C. Each ARG is one of:\n"
               "  in:PATH          a buffer, or a struct passed by value, read from a file\n"
               "  inout:PATH       a buffer that is read, and written back afterwards\n"
               "  out:PATH:BYTES   a buffer that starts zeroed, and is written afterwards\n"
               "  null             a null pointer\n"
               "  a number         read as its parameter's type\n"
               "Files hold raw bytes, and - is standard input or output. A job that fails\n"
               "changes no file.\n"
               "\n"
               "Examples:\n"
               "  portcompute run scale.cu scale --grid 4 --block 256 inout:x.bin -2.5 1024\n"
               "  portcompute run sum.cl sum --grid 1 --block 64 in:x.bin out:-:4 | od -f\n",
    .options = options,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .is_job = true,
    .run = run,
};
