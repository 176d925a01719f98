#include "compiler.h"

#include "arithmetic.h"
#include "backends/cache.h"
#include "nvrtc_loader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int CODE_ALIGNMENT = 16;
constexpr int MAX_OPTIONS = 10;

static const char courier[] = {
#embed "courier.cu" suffix(, 0)
};

struct command_line {
    const char *options[MAX_OPTIONS];
    size_t count;
    char arch[32], registers[32], include[PC_PATH_BYTES + 8], cccl[PC_PATH_BYTES + 8];
};

static void write_command_line(struct command_line *line, const struct cuda_toolkit *toolkit,
                               struct cubin_options options)
{
    *line = (struct command_line){
        .options = {line->arch, "--std=c++17", "--device-as-default-execution-space", "-w",
                    "--pre-include=pc_courier.cu"},
        .count = 5,
    };
    snprintf(line->arch, sizeof line->arch, "--gpu-architecture=sm_%u", toolkit->arch);
    if (options.asked.no_fused_multiply_add)
        line->options[line->count++] = "--fmad=false";
    if (options.asked.flush_denormals)
        line->options[line->count++] = "--ftz=true";
    if (options.register_cap) {
        snprintf(line->registers, sizeof line->registers, "--maxrregcount=%u",
                 options.register_cap);
        line->options[line->count++] = line->registers;
    }
    if (*toolkit->include) {
        snprintf(line->include, sizeof line->include, "-I%s", toolkit->include);
        snprintf(line->cccl, sizeof line->cccl, "-I%s/cccl", toolkit->include);
        line->options[line->count++] = line->include;
        line->options[line->count++] = line->cccl;
    }
}

static size_t name_count(const struct program *program)
{
    return CUBIN_FIRST_VARIABLE + program->variable_count;
}

/* What to ask NVRTC for, to learn one of a cubin's names; false if there is nothing to ask. */
static bool name_expression(char expression[PC_PATH_BYTES], const struct program *program,
                            size_t index)
{
    if (index == CUBIN_ENTRY)
        return program->name_expression && pc_path(expression, "%s", program->name_expression);
    const char *symbol = index == CUBIN_SLICE_SYMBOL
                             ? program->slice_symbol
                             : program->variables[index - CUBIN_FIRST_VARIABLE].symbol;
    return symbol && pc_path(expression, "&%s", symbol);
}

static const char *mangled_name(const struct nvrtc *nvrtc, nvrtcProgram unit,
                                const struct program *program, size_t index)
{
    char expression[PC_PATH_BYTES];
    const char *name = nullptr;
    if (name_expression(expression, program, index))
        nvrtc->nvrtcGetLoweredName(unit, expression, &name);
    if (!name && index == CUBIN_ENTRY)
        name = program->entry;
    return name ? name : "";
}

static size_t code_offset(size_t name_bytes)
{
    return (size_t)round_up(name_bytes, CODE_ALIGNMENT);
}

static nvrtcResult collect(struct cubin *cubin, const struct nvrtc *nvrtc, nvrtcProgram unit,
                           const struct program *program)
{
    size_t name_bytes = 0, code_bytes;
    nvrtcResult result = nvrtc->nvrtcGetCUBINSize(unit, &code_bytes);
    if (result)
        return result;
    for (size_t i = 0; i < name_count(program); i++)
        name_bytes += strlen(mangled_name(nvrtc, unit, program, i)) + 1;
    cubin->bytes = code_offset(name_bytes) + code_bytes;
    cubin->names = calloc(cubin->bytes, 1);
    if (!cubin->names)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0, at = 0; i < name_count(program); i++) {
        const char *name = mangled_name(nvrtc, unit, program, i);
        memcpy(cubin->names + at, name, strlen(name) + 1);
        at += strlen(name) + 1;
    }
    return nvrtc->nvrtcGetCUBIN(unit, cubin->names + code_offset(name_bytes));
}

/* Turns "file(12): error" into "file:12: error", as in the front end's messages. */
static void respell_locations(char *log)
{
    char *out = log;
    for (const char *in = log; *in;) {
        size_t digits = *in == '(' ? strspn(in + 1, "0123456789") : 0;
        if (digits && strncmp(in + 1 + digits, "): ", 3) == 0) {
            *out++ = ':';
            memmove(out, in + 1, digits);
            out += digits;
            in += digits + 2;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}

static void explain(const struct nvrtc *nvrtc, nvrtcProgram unit, nvrtcResult result)
{
    size_t bytes = 0;
    if (unit)
        nvrtc->nvrtcGetProgramLogSize(unit, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log && bytes && !nvrtc->nvrtcGetProgramLog(unit, log))
        respell_locations(log);
    pc_fail(PC_ERROR_COMPILE, "NVRTC failed (%s):\n%s", nvrtc->nvrtcGetErrorString(result),
            log ? log : "");
    free(log);
}

/* With a driver, NVRTC 12.9 and later keep a cache too. Ours is the one whose key we know. */
static nvrtcResult compile_uncached(const struct nvrtc *nvrtc, nvrtcProgram unit,
                                    const struct command_line *line)
{
    const char *options[MAX_OPTIONS + 1];
    memcpy((void *)options, (const void *)line->options, sizeof line->options);
    size_t count = line->count;
    int major = 0, minor = 0;
    nvrtc->nvrtcVersion(&major, &minor);
    if (major > 12 || (major == 12 && minor >= 9))
        options[count++] = "--no-cache";
    return nvrtc->nvrtcCompileProgram(unit, (int)count, options);
}

static pc_status run_nvrtc(struct cubin *cubin, const struct cuda_toolkit *toolkit,
                           const struct program *program, const struct command_line *line)
{
    struct nvrtc nvrtc;
    pc_status status = pc_nvrtc_load(&nvrtc, toolkit->library);
    if (status)
        return status;
    nvrtcProgram unit = nullptr;
    nvrtcResult result =
        nvrtc.nvrtcCreateProgram(&unit, program->text, "kernel.cu", 1, (const char *[]){courier},
                                 (const char *[]){"pc_courier.cu"});
    for (size_t i = 0; !result && i < name_count(program); i++) {
        char expression[PC_PATH_BYTES];
        if (name_expression(expression, program, i))
            result = nvrtc.nvrtcAddNameExpression(unit, expression);
    }
    if (!result)
        result = compile_uncached(&nvrtc, unit, line);
    if (!result)
        result = collect(cubin, &nvrtc, unit, program);
    if (result) {
        explain(&nvrtc, unit, result);
        status = result == NVRTC_ERROR_OUT_OF_MEMORY ? PC_ERROR_MEMORY : PC_ERROR_COMPILE;
        free(cubin->names);
    }
    if (unit)
        nvrtc.nvrtcDestroyProgram(&unit);
    return status;
}

/* The text already holds the user's includes and defines. The stamp stands for the Toolkit's. */
static struct cache_key key_of(const struct cuda_toolkit *toolkit, const struct program *program,
                               const struct command_line *line)
{
    char stamp[96];
    snprintf(stamp, sizeof stamp, "%" PRIu64 " %" PRId64 " %d %zu", toolkit->stamp.bytes,
             toolkit->stamp.modified_ns, toolkit->driver_version, name_count(program));
    enum { FIXED = 6 };
    const char *parts[FIXED + MAX_OPTIONS] = {
        toolkit->library, stamp, courier, program->text, program->entry, program->name_expression};
    memcpy((void *)(parts + FIXED), (const void *)line->options, sizeof line->options);
    return pc_cache_key(parts, FIXED + line->count);
}

pc_status pc_cuda_compile(struct cubin *cubin, const struct cuda_toolkit *toolkit,
                          const struct program *program, struct cubin_options options)
{
    struct command_line line;
    write_command_line(&line, toolkit, options);
    struct cache_key key = key_of(toolkit, program, &line);
    cubin->names = pc_cache_load(key, &cubin->bytes);
    cubin->was_cached = cubin->names != nullptr;
    if (!cubin->was_cached) {
        pc_status status = run_nvrtc(cubin, toolkit, program, &line);
        if (status)
            return status;
        pc_cache_store(key, cubin->names, cubin->bytes);
    }
    size_t name_bytes = 0;
    for (size_t i = 0; i < name_count(program); i++)
        name_bytes += strlen(cubin->names + name_bytes) + 1;
    cubin->code = cubin->names + code_offset(name_bytes);
    return PC_OK;
}
