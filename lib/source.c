#include "source.h"

#include "error.h"
#include "options.h"

#include <stdlib.h>
#include <string.h>

static bool is_opencl_file(const char *file_name)
{
    const char *extension = file_name ? strrchr(file_name, '.') : nullptr;
    return extension && strcmp(extension, ".cl") == 0;
}

pc_status pc_request_make(struct request *request, const char *source, const char *name,
                          const pc_kernel_options *options, const struct target *target)
{
    if (!source)
        return pc_fail_null("the kernel's source");
    if (!name)
        return pc_fail_null("the kernel's name");
    if (*source && !strpbrk(source, "(# \n"))
        return pc_fail(PC_ERROR_ARGUMENT, "the source is \"%.200s\", but must be the kernel's text",
                       source);
    pc_kernel_options given;
    pc_status status = pc_struct_read(&given, sizeof given, options, "PC_KERNEL_OPTIONS");
    if (status)
        return status;
    if ((unsigned)given.language > PC_LANGUAGE_OPENCL)
        return pc_fail(PC_ERROR_ARGUMENT, "%d is not a pc_language", (int)given.language);

    bool is_opencl = given.language == PC_LANGUAGE_AUTO ? is_opencl_file(given.file_name)
                                                        : given.language == PC_LANGUAGE_OPENCL;
    if (is_opencl && target->dialect != DIALECT_OPENCL)
        return pc_fail(PC_ERROR_UNSUPPORTED,
                       "kernel %s is OpenCL C, which the cuda backend cannot run: choose the "
                       "opencl backend, for example with PORTCOMPUTE_BACKEND=opencl",
                       name);
    const char *unnamed = is_opencl ? "kernel.cl" : "kernel.cu";
    *request = (struct request){
        .source = source,
        .kernel = name,
        .file_name = given.file_name ? given.file_name : unnamed,
        .language = is_opencl ? DIALECT_OPENCL : DIALECT_CUDA,
        .defines = given.defines,
        .include_dirs = given.include_dirs,
        .target = *target,
        .whole_launch = given.whole_launch,
        .no_fused_multiply_add = given.no_fused_multiply_add,
        .flush_denormals = given.flush_denormals,
        .split_structs = given.split_structs,
    };
    return PC_OK;
}

/* Where the next list and the next string of a copy go. */
struct packer {
    const char **lists;
    char *strings;
};

static const char *pack_string(struct packer *packer, const char *string)
{
    size_t bytes = strlen(string) + 1;
    const char *copy = memcpy(packer->strings, string, bytes);
    packer->strings += bytes;
    return copy;
}

static const char *const *pack_list(struct packer *packer, const char *const *list)
{
    const char *const *copy = packer->lists;
    for (; list && *list; list++)
        *packer->lists++ = pack_string(packer, *list);
    *packer->lists++ = nullptr;
    return copy;
}

/* Returns the list's length with its NULL, and adds up the size of its strings. */
static size_t measure_list(const char *const *list, size_t *string_bytes)
{
    size_t count = 0;
    for (; list && list[count]; count++)
        *string_bytes += strlen(list[count]) + 1;
    return count + 1;
}

struct request *pc_request_copy(const struct request *request)
{
    size_t string_bytes = 0;
    measure_list((const char *[]){request->source, request->kernel, request->file_name, nullptr},
                 &string_bytes);
    size_t items = measure_list(request->defines, &string_bytes);
    items += measure_list(request->include_dirs, &string_bytes);
    struct request *copy = malloc(sizeof *copy + items * sizeof(char *) + string_bytes);
    if (!copy)
        return nullptr;

    struct packer packer = {.lists = (const char **)(copy + 1)};
    packer.strings = (char *)(packer.lists + items);
    *copy = *request;
    copy->source = pack_string(&packer, request->source);
    copy->kernel = pack_string(&packer, request->kernel);
    copy->file_name = pack_string(&packer, request->file_name);
    copy->defines = pack_list(&packer, request->defines);
    copy->include_dirs = pack_list(&packer, request->include_dirs);
    return copy;
}

/* With no device to ask, the text is for a recent NVIDIA card, or for any OpenCL device. */
static pc_status typical_target(struct target *target, const char *backend)
{
    *target =
        (struct target){.dialect = DIALECT_OPENCL, .has_doubles = true, .has_atomics64 = true};
    if (!backend)
        return pc_fail_null("the backend's name");
    if (strcmp(backend, "cuda") == 0) {
        target->dialect = DIALECT_CUDA;
        target->clock = CLOCK_GLOBALTIMER;
        target->nvidia_arch = 75;
    } else if (strcmp(backend, "opencl") != 0) {
        return pc_fail(PC_ERROR_ARGUMENT, "the backend is \"%s\", but must be cuda or opencl",
                       backend);
    }
    return PC_OK;
}

pc_status pc_emit(char **rewritten, const char *source, const char *name, const char *backend,
                  const pc_kernel_options *options)
{
    if (!rewritten)
        return pc_fail_null("the place for the rewritten source");
    *rewritten = nullptr;
    struct target target;
    struct request request;
    struct program *program;
    pc_status status = typical_target(&target, backend);
    if (!status)
        status = pc_request_make(&request, source, name, options, &target);
    if (!status)
        status = pc_compile(&program, &request);
    if (status)
        return status;
    if (program->suspected_error)
        status = pc_fail(PC_ERROR_COMPILE, "%s", program->suspected_error);
    else if (!(*rewritten = strdup(program->text)))
        status = pc_fail_host_memory();
    pc_program_free(program);
    return status;
}

void pc_free(void *memory)
{
    free(memory);
}
