#include "kernel.h"

#include "archive.h"
#include "buffer.h"
#include "source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Compiling needs no turn, so it never holds up another thread's job. */
pc_status pc_variant_build(struct variant *variant, pc_kernel *kernel)
{
    pc_device *device = kernel->device;
    pc_device_take_turn(device);
    pc_status status = pc_device_end_turn(device, pc_device_check(device));
    if (status)
        return status;

    double started = pc_now_ns();
    struct backend_kernel *built;
    struct build_options options = {.no_fused_multiply_add = kernel->request->no_fused_multiply_add,
                                    .flush_denormals = kernel->request->flush_denormals};
    status = device->backend->build(device->context, &built, variant->program, options);
    if (status)
        return status;
    variant->built = built;
    pc_log(&device->log, "%s: %s%s in %.1f ms", kernel->info.name,
           built->was_cached ? "loaded from the cache" : "compiled",
           variant == &kernel->packed ? " for tiny blocks" : "", (pc_now_ns() - started) / 1e6);
    return PC_OK;
}

static pc_status rewrite_packed(pc_kernel *kernel)
{
    struct request request = *kernel->request;
    request.packed = true;
    return pc_compile(&kernel->packed.program, &request);
}

pc_status pc_kernel_packed(const struct variant **variant, pc_kernel *kernel)
{
    pc_mutex_lock(&kernel->mutex);
    pc_status status = kernel->packed.program ? PC_OK : rewrite_packed(kernel);
    if (!status && !kernel->packed.built)
        status = pc_variant_build(&kernel->packed, kernel);
    pc_mutex_unlock(&kernel->mutex);
    *variant = &kernel->packed;
    return status;
}

static pc_status create_variables(pc_kernel *kernel)
{
    const struct program *program = kernel->ordinary.program;
    if (!program->variable_count)
        return PC_OK;
    kernel->variables = calloc(program->variable_count, sizeof(pc_buffer *));
    if (!kernel->variables)
        return pc_fail_host_memory();
    for (size_t i = 0; i < program->variable_count; i++) {
        const struct program_variable *variable = &program->variables[i];
        pc_status status = pc_buffer_create(&kernel->variables[i], kernel->device, variable->bytes,
                                            variable->initial);
        if (status)
            return pc_fail(status, "variable %s: %s", variable->name, pc_last_error());
    }
    return PC_OK;
}

static pc_status complete(pc_kernel *kernel, const struct request *request)
{
    const struct program *program = kernel->ordinary.program;
    kernel->request = pc_request_copy(request);
    if (!kernel->request)
        return pc_fail_host_memory();
    kernel->info = (pc_kernel_info){
        .name = kernel->request->kernel,
        .parameter_count = program->parameter_count,
        .parameters = program->parameters,
        .grid_is_cut = program->is_cut,
        .loops_pause = program->loops_pause,
        .limitation = program->limitation,
    };
    pc_status status = pc_variant_build(&kernel->ordinary, kernel);
    if (!status && program->limitation)
        pc_log(&kernel->device->log, "%s: %s", kernel->info.name, program->limitation);
    return status ? status : create_variables(kernel);
}

pc_status pc_kernel_from_program(pc_kernel **kernel, pc_device *device, struct program *program,
                                 const struct request *request)
{
    pc_kernel *created = malloc(sizeof *created);
    if (!created) {
        pc_program_free(program);
        return pc_fail_host_memory();
    }
    *created = (pc_kernel){.references = 1, .device = device, .ordinary.program = program};
    pc_device_retain(device);
    pc_mutex_init(&created->mutex);
    pc_status status = complete(created, request);
    if (status)
        pc_kernel_destroy(created);
    else
        *kernel = created;
    return status;
}

static void digest_included(const char *text, void *digest)
{
    *(uint64_t *)digest = pc_digest_text(*(uint64_t *)digest, text);
}

static pc_status compile(pc_kernel **kernel, pc_device *device, const struct request *request)
{
    uint64_t included = 0;
    struct request watched = *request;
    watched.on_include = digest_included;
    watched.user = &included;
    struct program *program;
    pc_status status = pc_compile(&program, &watched);
    if (!status)
        status = pc_kernel_from_program(kernel, device, program, request);
    if (status)
        return status;
    (*kernel)->included = included;
    /* Included files may have changed or gone by the time that the packed variant is wanted. */
    status = included && program->can_pack ? rewrite_packed(*kernel) : PC_OK;
    if (status) {
        pc_kernel_destroy(*kernel);
        *kernel = nullptr;
    }
    return status;
}

pc_status pc_kernel_compile(pc_kernel **kernel, pc_device *device, const char *source,
                            const char *name, const pc_kernel_options *options)
{
    if (!kernel)
        return pc_fail_null("the place for the kernel");
    *kernel = nullptr;
    if (!device)
        return pc_fail_null("the device");
    struct request request;
    pc_status status =
        pc_request_make(&request, source, name, options, &device->context->device->target);
    if (status)
        return status;
    request.check_every_turn = device->knobs.check_every_turn;
    if (device->knobs.no_clock)
        request.target.clock = CLOCK_NONE;
    if (device->knobs.no_clock && request.target.dialect == DIALECT_OPENCL)
        request.target.nvidia_arch = 0;
    return compile(kernel, device, &request);
}

uint64_t pc_kernel_digest(const pc_kernel *kernel)
{
    const struct request *request = kernel->request;
    const bool choices[] = {request->language == DIALECT_OPENCL, request->whole_launch,
                            request->no_fused_multiply_add, request->flush_denormals,
                            request->split_structs};
    uint64_t digest = pc_digest_text(kernel->included, request->source);
    for (const char *const *define = request->defines; *define; define++)
        digest = pc_digest_text(digest, *define);
    return pc_digest(digest, choices, sizeof choices);
}

void pc_kernel_retain(pc_kernel *kernel)
{
    atomic_fetch_add(&kernel->references, 1);
}

void pc_variant_unbuild(struct variant *variant, pc_device *device)
{
    if (!variant->built)
        return;
    pc_device_take_turn(device);
    device->backend->destroy(device->context, variant->built);
    pc_device_end_turn(device, PC_OK);
}

static void destroy_variant(struct variant *variant, pc_device *device)
{
    pc_variant_unbuild(variant, device);
    if (variant->program)
        pc_program_free(variant->program);
}

void pc_kernel_destroy(pc_kernel *kernel)
{
    if (!kernel || atomic_fetch_sub(&kernel->references, 1) > 1)
        return;
    for (size_t i = 0; kernel->variables && i < kernel->ordinary.program->variable_count; i++)
        pc_buffer_destroy(kernel->variables[i]);
    free(kernel->variables);
    destroy_variant(&kernel->packed, kernel->device);
    destroy_variant(&kernel->ordinary, kernel->device);
    pc_mutex_destroy(&kernel->mutex);
    pc_device_release(kernel->device);
    free(kernel->request);
    free(kernel);
}

const pc_kernel_info *pc_kernel_get_info(const pc_kernel *kernel)
{
    return kernel ? &kernel->info : nullptr;
}

static pc_status find_variable(size_t *index, const pc_kernel *kernel, const char *name)
{
    if (!kernel || !name)
        return pc_fail_null(kernel ? "the variable's name" : "the kernel");
    const struct program *program = kernel->ordinary.program;
    for (*index = 0; *index < program->variable_count; ++*index)
        if (strcmp(program->variables[*index].name, name) == 0)
            return PC_OK;
    return pc_fail(PC_ERROR_ARGUMENT, "kernel %s uses no __device__ or __constant__ variable %s",
                   kernel->info.name, name);
}

pc_buffer *pc_kernel_retain_variable(pc_kernel *kernel, size_t index)
{
    pc_mutex_lock(&kernel->mutex);
    pc_buffer *buffer = pc_buffer_retain(kernel->variables[index]);
    pc_mutex_unlock(&kernel->mutex);
    return buffer;
}

pc_status pc_kernel_get_variable(pc_buffer **buffer, pc_kernel *kernel, const char *name)
{
    if (!buffer)
        return pc_fail_null("the place for the buffer");
    *buffer = nullptr;
    size_t index = 0;
    pc_status status = find_variable(&index, kernel, name);
    if (!status)
        *buffer = pc_kernel_retain_variable(kernel, index);
    return status;
}

pc_status pc_kernel_set_variable(pc_kernel *kernel, const char *name, pc_buffer *buffer)
{
    size_t index = 0;
    pc_status status = find_variable(&index, kernel, name);
    if (status)
        return status;
    if (!buffer)
        return pc_fail_null("the variable's buffer");
    if (buffer->device != kernel->device)
        return pc_fail(PC_ERROR_ARGUMENT, "the buffer for variable %s belongs to another device",
                       name);
    uint64_t bytes = kernel->ordinary.program->variables[index].bytes;
    if (buffer->bytes < bytes)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "variable %s has %" PRIu64 " bytes, but its buffer only %" PRIu64, name,
                       bytes, buffer->bytes);
    pc_mutex_lock(&kernel->mutex);
    pc_buffer *replaced = kernel->variables[index];
    kernel->variables[index] = pc_buffer_retain(buffer);
    pc_mutex_unlock(&kernel->mutex);
    pc_buffer_destroy(replaced);
    return PC_OK;
}
