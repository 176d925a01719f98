#include "cuda_backend.h"

#include "backends/nvidia.h"

#include <stdlib.h>
#include <string.h>

static CUresult find_names(struct cuda_kernel *kernel, const char *name)
{
    CUresult result = pc_cuda.cuModuleGetFunction(&kernel->function, kernel->module, name);
    if (!result)
        result = pc_cuda.cuModuleGetFunction(&kernel->courier, kernel->module, "pc_courier");
    size_t count = CUBIN_FIRST_VARIABLE + kernel->base.program->variable_count;
    for (size_t i = CUBIN_SLICE_SYMBOL; !result && i < count; i++) {
        name += strlen(name) + 1;
        if (*name)
            result =
                pc_cuda.cuModuleGetGlobal_v2(&kernel->symbols[i], nullptr, kernel->module, name);
    }
    return result;
}

static CUresult find_limits(struct cuda_kernel *kernel, const pc_device_info *device)
{
    int threads = 0, static_bytes = 0;
    CUresult result = pc_cuda.cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                                 kernel->function);
    if (!result)
        result = pc_cuda.cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                            kernel->function);
    unsigned bound = kernel->base.program->max_block_threads;
    kernel->fitting_threads = (unsigned)threads;
    kernel->base.max_block_threads =
        bound && bound < device->max_block_threads ? bound : device->max_block_threads;
    kernel->base.max_shared_bytes = device->max_shared_bytes - (unsigned)static_bytes;
    return result;
}

static pc_status load(struct backend_context *base, struct cuda_kernel *kernel)
{
    const struct cuda_device *device = (const struct cuda_device *)base->device;
    struct cubin cubin;
    pc_status status =
        pc_cuda_compile(&cubin, &device->toolkit, kernel->base.program, kernel->options);
    if (status)
        return status;
    kernel->base.was_cached = cubin.was_cached;
    cuda_enter(base);
    CUresult result = pc_cuda.cuModuleLoadData(&kernel->module, cubin.code);
    if (!result)
        result = find_names(kernel, cubin.names);
    if (!result)
        result = find_limits(kernel, &device->base.info);
    free(cubin.names);
    return cuda_leave(base, result, "load the compiled kernel");
}

static pc_status build(struct backend_context *base, struct cuda_kernel **built,
                       const struct program *program, struct cubin_options options)
{
    size_t symbol_count = CUBIN_FIRST_VARIABLE + program->variable_count;
    struct cuda_kernel *kernel = calloc(1, sizeof *kernel + symbol_count * sizeof(CUdeviceptr));
    if (!kernel)
        return pc_fail_host_memory();
    kernel->base.program = program;
    kernel->options = options;
    kernel->may_print = strstr(program->text, "printf") != nullptr;
    pc_status status = load(base, kernel);
    if (status)
        pc_cuda_destroy(base, &kernel->base);
    else
        *built = kernel;
    return status;
}

pc_status pc_cuda_build(struct backend_context *base, struct backend_kernel **built,
                        const struct program *program, struct build_options options)
{
    struct cuda_kernel *kernel = nullptr;
    pc_status status = build(base, &kernel, program, (struct cubin_options){.asked = options});
    *built = (struct backend_kernel *)kernel;
    return status;
}

void pc_cuda_destroy(struct backend_context *base, struct backend_kernel *built)
{
    for (struct cuda_kernel *kernel = (struct cuda_kernel *)built, *next; kernel; kernel = next) {
        next = kernel->leaner;
        if (kernel->module && !base->is_hung) {
            cuda_enter(base);
            pc_cuda.cuModuleUnload(kernel->module);
            cuda_leave(base, CUDA_SUCCESS, nullptr);
        }
        free(kernel);
    }
}

/* Rewriting adds registers, which must not cost the user a block size that used to launch. */
static pc_status choose_build(struct backend_context *base, struct cuda_kernel **chosen,
                              unsigned block_threads)
{
    const struct cuda_device *device = (const struct cuda_device *)base->device;
    struct cubin_options options = (*chosen)->options;
    options.register_cap = nvidia_register_cap(device->block_registers, block_threads);
    while ((*chosen)->fitting_threads < block_threads) {
        struct cuda_kernel *kernel = *chosen;
        if (kernel->options.register_cap == options.register_cap)
            return pc_fail(PC_ERROR_ARGUMENT,
                           "a block of %u threads is too large: the kernel allows %u",
                           block_threads, kernel->fitting_threads);
        pc_status status =
            kernel->leaner ? PC_OK : build(base, &kernel->leaner, kernel->base.program, options);
        if (status)
            return status;
        *chosen = kernel->leaner;
    }
    return PC_OK;
}

/* On one multiprocessor. */
static CUresult count_resident(const struct cuda_kernel *kernel, unsigned block_threads,
                               uint64_t shared_bytes, unsigned *count)
{
    int blocks = 0;
    CUresult result = pc_cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, kernel->function, (int)block_threads, shared_bytes);
    *count = blocks > 1 ? (unsigned)blocks : 1;
    return result;
}

pc_status pc_cuda_fit(struct backend_context *base, struct backend_kernel *built,
                      unsigned block_threads, uint64_t shared_bytes, struct backend_fit *fit)
{
    struct cuda_kernel *kernel = (struct cuda_kernel *)built;
    pc_status status = choose_build(base, &kernel, block_threads);
    if (status)
        return status;
    cuda_enter(base);
    CUresult result = CUDA_SUCCESS;
    /* Over 48 KB in all has to be asked for. */
    if (shared_bytes > kernel->granted_shared_bytes) {
        result = pc_cuda.cuFuncSetAttribute(
            kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)shared_bytes);
        kernel->granted_shared_bytes = result ? kernel->granted_shared_bytes : shared_bytes;
    }
    fit->kernel = &kernel->base;
    if (!result)
        result = count_resident(kernel, block_threads, shared_bytes, &fit->resident_units);
    if (!result)
        result = count_resident(kernel, NVIDIA_WARP, shared_bytes, &fit->shrunk_units);
    fit->resident_units *= base->device->info.compute_units;
    fit->shrunk_units *= base->device->info.compute_units;
    return cuda_leave(base, result, "fit the kernel to its block");
}

pc_status pc_cuda_copy_symbol(struct backend_context *base, struct backend_kernel *built,
                              const struct program_variable *variable, device_memory buffer,
                              bool into_symbol)
{
    const struct cuda_kernel *kernel = (const struct cuda_kernel *)built;
    CUdeviceptr symbol =
        kernel->symbols[CUBIN_FIRST_VARIABLE + (variable - built->program->variables)];
    struct cuda_context *context = cuda_enter(base);
    CUresult result = pc_cuda.cuMemcpyDtoDAsync_v2(into_symbol ? symbol : buffer.address,
                                                   into_symbol ? buffer.address : symbol,
                                                   variable->bytes, context->stream);
    /* The buffer may be the program's, whose own stream does not wait for ours. */
    if (!result && !into_symbol && context->has_wrapped)
        result = pc_cuda.cuStreamSynchronize(context->stream);
    return cuda_leave(base, result, "copy a device variable");
}
