/* The CUDA backend's table, its contexts and their memory. */
#include "cuda_backend.h"

#include <stdlib.h>

static CUresult enqueue_transfer(const struct cuda_context *context, const struct transfer *what)
{
    CUdeviceptr address = what->memory.address + what->offset;
    if (what->kind == TRANSFER_WRITE)
        return pc_cuda.cuMemcpyHtoDAsync_v2(address, what->host, what->bytes, context->stream);
    if (what->kind == TRANSFER_READ)
        return pc_cuda.cuMemcpyDtoHAsync_v2(what->host, address, what->bytes, context->stream);
    return pc_cuda.cuMemsetD8Async(address, 0, what->bytes, context->stream);
}

static pc_status run_transfer(struct backend_context *base, const struct transfer *transfer)
{
    struct cuda_context *context = cuda_enter(base);
    CUresult result = enqueue_transfer(context, transfer);
    if (!result)
        result = pc_cuda.cuStreamSynchronize(context->stream);
    return cuda_leave(base, result, "copy or fill device memory");
}

static void *pin(struct backend_context *base, size_t bytes)
{
    struct cuda_context *context = cuda_enter(base);
    CUresult result = pc_cuda.cuMemHostAlloc(&context->pinned, bytes, 0);
    for (unsigned slot = 0; !result && slot < TRANSFER_SLOTS; slot++)
        result = pc_cuda.cuEventCreate(&context->copied[slot], CU_EVENT_DISABLE_TIMING);
    return cuda_leave(base, result, "pin host memory") ? nullptr : context->pinned;
}

static pc_status start_transfer(struct backend_context *base, const struct transfer *transfer,
                                unsigned slot)
{
    struct cuda_context *context = cuda_enter(base);
    CUresult result = enqueue_transfer(context, transfer);
    if (!result)
        result = pc_cuda.cuEventRecord(context->copied[slot], context->stream);
    if (result)
        pc_cuda.cuStreamSynchronize(context->stream);
    return cuda_leave(base, result, "start a copy");
}

static pc_status finish_transfer(struct backend_context *base, unsigned slot)
{
    struct cuda_context *context = cuda_enter(base);
    return cuda_leave(base, pc_cuda.cuEventSynchronize(context->copied[slot]), "finish a copy");
}

static const struct transfer_driver transfer_driver = {
    .run = run_transfer,
    .pin = pin,
    .start = start_transfer,
    .finish = finish_transfer,
};

static pc_status allocate(struct backend_context *base, device_memory *memory, uint64_t bytes)
{
    cuda_enter(base);
    CUdeviceptr address = 0;
    CUresult result = pc_cuda.cuMemAlloc_v2(&address, bytes);
    memory->address = address;
    return cuda_leave(base, result, "allocate device memory");
}

static pc_status wrap(struct backend_context *base, device_memory *memory, uint64_t *bytes,
                      void *handle)
{
    CUdeviceptr start = 0;
    size_t size = 0;
    memory->address = (uintptr_t)handle;
    cuda_enter(base)->has_wrapped = true;
    CUresult result = pc_cuda.cuMemGetAddressRange_v2(&start, &size, memory->address);
    *bytes = start + size - memory->address;
    if (cuda_leave(base, result, "wrap a pointer that is not to CUDA's memory") && base->damage)
        return PC_ERROR_DEVICE_LOST;
    return result ? PC_ERROR_ARGUMENT : PC_OK;
}

static void free_memory(struct backend_context *base, device_memory memory)
{
    if (base->is_hung || !memory.address)
        return;
    cuda_enter(base);
    pc_cuda.cuMemFree_v2(memory.address);
    cuda_leave(base, CUDA_SUCCESS, nullptr);
}

static void destroy_event(CUevent event)
{
    if (event)
        pc_cuda.cuEventDestroy_v2(event);
}

static void release_objects(struct backend_context *base)
{
    struct cuda_context *context = cuda_enter(base);
    for (unsigned slot = 0; slot < TRANSFER_SLOTS; slot++)
        destroy_event(context->copied[slot]);
    destroy_event(context->began);
    destroy_event(context->ended);
    if (context->pinned)
        pc_cuda.cuMemFreeHost(context->pinned);
    if (context->mailbox)
        pc_cuda.cuMemFreeHost(context->mailbox);
    if (context->stream)
        pc_cuda.cuStreamDestroy_v2(context->stream);
    cuda_leave(base, CUDA_SUCCESS, nullptr);
    if (!context->is_adopted)
        pc_cuda.cuDevicePrimaryCtxRelease_v2(context->device->handle);
}

static void close_context(struct backend_context *base)
{
    struct cuda_context *context = (struct cuda_context *)base;
    pc_transfer_close(&context->transfer);
    if (context->handle && !base->is_hung)
        release_objects(base);
    free((void *)context->parameters);
    free(context);
}

static pc_status create_objects(struct backend_context *base)
{
    struct cuda_context *context = cuda_enter(base);
    CUresult result = pc_cuda.cuStreamCreate(&context->stream, CU_STREAM_NON_BLOCKING);
    if (!result)
        result = pc_cuda.cuEventCreate(&context->began, CU_EVENT_DEFAULT);
    if (!result)
        result = pc_cuda.cuEventCreate(&context->ended, CU_EVENT_DEFAULT);
    if (!result)
        result = pc_cuda.cuMemHostAlloc((void **)&context->mailbox, sizeof *context->mailbox, 0);
    return cuda_leave(base, result, "prepare the device");
}

static pc_status open_in(struct backend_context **opened, const struct backend_device *listed,
                         CUcontext adopted, CUstream program_stream)
{
    struct cuda_context *context = calloc(1, sizeof *context);
    if (!context)
        return pc_fail_host_memory();
    context->device = (const struct cuda_device *)listed;
    context->transfer = (struct transfer_context){
        .base = {.device = listed, .ticks_per_ns = 1},
        .driver = &transfer_driver,
    };
    struct backend_context *base = &context->transfer.base;
    context->handle = adopted;
    context->is_adopted = adopted != nullptr;
    context->program_stream = program_stream;
    CUresult result =
        adopted ? CUDA_SUCCESS
                : pc_cuda.cuDevicePrimaryCtxRetain(&context->handle, context->device->handle);
    pc_status status = pc_cuda_check(base, result, "open the device");
    if (!status)
        status = create_objects(base);
    if (!status && !context->device->shares_host_memory)
        pc_transfer_stage(&context->transfer);
    if (status && base->damage == DAMAGE_PROCESS)
        pc_fail(status, "%s; CUDA stays unusable until the process restarts", pc_last_error());
    if (status)
        close_context(base);
    else
        *opened = base;
    return status;
}

static pc_status open_context(struct backend_context **opened, const struct backend_device *listed)
{
    return open_in(opened, listed, nullptr, nullptr);
}

static CUresult locate_stream(CUcontext *handle, CUdevice *device, CUstream stream)
{
    CUresult result = pc_cuda.cuStreamGetCtx(stream, handle);
    if (!result)
        result = pc_cuda.cuCtxPushCurrent_v2(*handle);
    if (result)
        return result;
    result = pc_cuda.cuCtxGetDevice(device);
    pc_cuda.cuCtxPopCurrent_v2(handle);
    return result;
}

static pc_status adopt(struct backend_context **opened, void *queue)
{
    CUcontext handle;
    CUdevice device;
    CUresult result = locate_stream(&handle, &device, queue);
    if (result)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "the stream has no CUDA context (%s); call cudaMalloc or cudaFree(0) on "
                       "this thread first",
                       pc_cuda_error_text(result).text);
    const pc_backend_info *list = pc_cuda_list();
    for (size_t i = 0; i < list->device_count; i++) {
        const struct cuda_device *listed = (const struct cuda_device *)list->devices[i];
        if (listed->handle == device)
            return open_in(opened, &listed->base, handle, queue);
    }
    return pc_fail(PC_ERROR_UNAVAILABLE, "no NVRTC was found that supports the stream's device");
}

/* It marks no damage, since it runs outside the device's turn; the next call there will. */
static pc_status drain(struct backend_context *base)
{
    if (!((struct cuda_context *)base)->is_adopted || base->is_hung || pc_is_forked())
        return PC_OK;
    CUresult result = pc_cuda.cuStreamSynchronize(cuda_enter(base)->program_stream);
    cuda_leave(base, CUDA_SUCCESS, nullptr);
    if (result && !base->damage)
        return pc_fail(PC_ERROR_DRIVER, "earlier work on the program's stream failed (%s)",
                       pc_cuda_error_text(result).text);
    return PC_OK;
}

const struct backend pc_cuda_backend = {
    .name = "cuda",
    .list = pc_cuda_list,
    .open = open_context,
    .adopt = adopt,
    .drain = drain,
    .close = close_context,
    .allocate = allocate,
    .wrap = wrap,
    .free = free_memory,
    .zero = pc_transfer_zero,
    .write = pc_transfer_write,
    .read = pc_transfer_read,
    .build = pc_cuda_build,
    .destroy = pc_cuda_destroy,
    .fit = pc_cuda_fit,
    .copy_symbol = pc_cuda_copy_symbol,
    .submit = pc_cuda_submit,
    .wait = pc_cuda_wait,
};
