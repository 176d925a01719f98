/* The OpenCL backend's table, its contexts and their memory. */
#include "opencl_backend.h"

#include <stdlib.h>

static cl_int enqueue_fill(const struct opencl_context *context, cl_mem buffer, size_t offset,
                           size_t bytes)
{
    /* Drivers fill a pattern at a time, so the widest that fits is by far the fastest. */
    static const char zeros[16];
    size_t pattern = sizeof zeros;
    while ((offset | bytes) % pattern)
        pattern /= 2;
    return pc_opencl.clEnqueueFillBuffer(context->queue, buffer, zeros, pattern, offset, bytes, 0,
                                         nullptr, nullptr);
}

/* NVIDIA's driver faults on a fill far into a buffer, but not at the start of a view of it. */
static cl_int enqueue_far_fill(const struct opencl_context *context, const struct transfer *what)
{
    const size_t offset = what->offset % (1 << 20);
    const cl_buffer_region region = {what->offset - offset, offset + what->bytes};
    cl_int code;
    cl_mem view = pc_opencl.clCreateSubBuffer(what->memory.object, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                              &region, &code);
    if (code)
        return code;
    code = enqueue_fill(context, view, offset, what->bytes);
    pc_opencl.clReleaseMemObject(view);
    return code;
}

static cl_int enqueue_transfer(const struct opencl_context *context, const struct transfer *what,
                               bool blocks, cl_event *event)
{
    cl_mem buffer = what->memory.object;
    if (what->kind == TRANSFER_WRITE)
        return pc_opencl.clEnqueueWriteBuffer(context->queue, buffer, blocks, what->offset,
                                              what->bytes, what->host, 0, nullptr, event);
    if (what->kind == TRANSFER_READ)
        return pc_opencl.clEnqueueReadBuffer(context->queue, buffer, blocks, what->offset,
                                             what->bytes, what->host, 0, nullptr, event);
    if (what->offset + what->bytes > UINT64_C(1) << 31)
        return enqueue_far_fill(context, what);
    return enqueue_fill(context, buffer, what->offset, what->bytes);
}

static cl_int complete_transfer(const struct opencl_context *context, const struct transfer *what)
{
    /* On NVIDIA's driver a blocking copy is the quicker for ordinary memory, but not for pinned. */
    bool blocks = what->host && what->host != context->pinned.host;
    cl_int code = enqueue_transfer(context, what, blocks, nullptr);
    return code || blocks ? code : pc_opencl.clFinish(context->queue);
}

static pc_status run_transfer(struct backend_context *base, const struct transfer *transfer)
{
    return pc_opencl_check(complete_transfer((struct opencl_context *)base, transfer),
                           "copy or fill device memory");
}

static cl_int create_pinned(const struct opencl_context *context, struct opencl_pinned *pinned,
                            size_t bytes)
{
    cl_int code;
    pinned->buffer =
        pc_opencl.clCreateBuffer(context->handle, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &code);
    if (!code)
        pinned->host = pc_opencl.clEnqueueMapBuffer(context->queue, pinned->buffer, CL_TRUE,
                                                    CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                                    nullptr, nullptr, &code);
    return code;
}

static void release_pinned(const struct opencl_context *context, const struct opencl_pinned *pinned)
{
    /* A damaged queue may never finish. Releasing the buffer unmaps it in any case. */
    if (pinned->host && !context->transfer.base.damage) {
        pc_opencl.clEnqueueUnmapMemObject(context->queue, pinned->buffer, pinned->host, 0, nullptr,
                                          nullptr);
        pc_opencl.clFinish(context->queue);
    }
    if (pinned->buffer)
        pc_opencl.clReleaseMemObject(pinned->buffer);
}

static void *pin(struct backend_context *base, size_t bytes)
{
    struct opencl_context *context = (struct opencl_context *)base;
    return create_pinned(context, &context->pinned, bytes) ? nullptr : context->pinned.host;
}

static pc_status start_transfer(struct backend_context *base, const struct transfer *transfer,
                                unsigned slot)
{
    struct opencl_context *context = (struct opencl_context *)base;
    cl_int code = enqueue_transfer(context, transfer, false, &context->copied[slot]);
    if (!code)
        pc_opencl.clFlush(context->queue);
    return pc_opencl_check(code, "start a copy");
}

static pc_status finish_transfer(struct backend_context *base, unsigned slot)
{
    struct opencl_context *context = (struct opencl_context *)base;
    cl_int code = pc_opencl.clWaitForEvents(1, &context->copied[slot]);
    pc_opencl.clReleaseEvent(context->copied[slot]);
    return pc_opencl_check(code, "finish a copy");
}

static const struct transfer_driver transfer_driver = {
    .run = run_transfer,
    .pin = pin,
    .start = start_transfer,
    .finish = finish_transfer,
};

static void free_memory(struct backend_context *base, device_memory memory)
{
    if (memory.object && !base->is_hung)
        pc_opencl.clReleaseMemObject(memory.object);
}

static pc_status allocate(struct backend_context *base, device_memory *memory, uint64_t bytes)
{
    const struct opencl_context *context = (struct opencl_context *)base;
    cl_int code;
    cl_mem buffer =
        pc_opencl.clCreateBuffer(context->handle, CL_MEM_READ_WRITE, bytes, nullptr, &code);
    *memory = (device_memory){};
    memory->object = buffer;
    /* Drivers find the memory only at a buffer's first use. */
    if (!code)
        code = complete_transfer(
            context, &(struct transfer){.kind = TRANSFER_ZERO, .memory = *memory, .bytes = 1});
    if (!code)
        return PC_OK;
    free_memory(base, *memory);
    *memory = (device_memory){};
    if (code == CL_OUT_OF_RESOURCES || code == CL_INVALID_BUFFER_SIZE)
        code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return pc_opencl_check(code, "allocate device memory");
}

static pc_status wrap(struct backend_context *base, device_memory *memory, uint64_t *bytes,
                      void *handle)
{
    const struct opencl_context *context = (struct opencl_context *)base;
    cl_context owner = nullptr;
    size_t size = 0;
    if (!context->program_queue ||
        pc_opencl.clGetMemObjectInfo(handle, CL_MEM_CONTEXT, sizeof owner, (void *)&owner,
                                     nullptr) ||
        owner != context->handle)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "the cl_mem is not of the device's context; open the device with "
                       "pc_device_adopt_opencl and a queue of the same context");
    cl_int code = pc_opencl.clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof size, &size, nullptr);
    memory->object = handle;
    *bytes = size;
    return pc_opencl_check(code, "learn the size of a cl_mem");
}

static pc_mutex open_mutex = PC_MUTEX_INIT;
static struct opencl_context *first_open; /* in the order of their numbers */

static void take_number(struct opencl_context *context)
{
    pc_mutex_lock(&open_mutex);
    struct opencl_context **link = &first_open;
    for (; *link && (*link)->number == context->number; link = &(*link)->next_open)
        context->number++;
    context->next_open = *link;
    *link = context;
    pc_mutex_unlock(&open_mutex);
}

static void return_number(const struct opencl_context *context)
{
    pc_mutex_lock(&open_mutex);
    struct opencl_context **link = &first_open;
    while (*link != context)
        link = &(*link)->next_open;
    *link = context->next_open;
    pc_mutex_unlock(&open_mutex);
}

static void close_context(struct backend_context *base)
{
    struct opencl_context *context = (struct opencl_context *)base;
    pc_transfer_close(&context->transfer);
    if (!base->is_hung) {
        release_pinned(context, &context->pinned);
        release_pinned(context, &context->report);
        if (context->queue)
            pc_opencl.clReleaseCommandQueue(context->queue);
        if (context->timed_queue)
            pc_opencl.clReleaseCommandQueue(context->timed_queue);
        if (context->handle)
            pc_opencl.clReleaseContext(context->handle);
    }
    return_number(context);
    free(context);
}

static cl_int find_context(struct opencl_context *context)
{
    cl_int code;
    if (context->program_queue) {
        code = pc_opencl.clGetCommandQueueInfo(context->program_queue, CL_QUEUE_CONTEXT,
                                               sizeof context->handle, (void *)&context->handle,
                                               nullptr);
        return code ? code : pc_opencl.clRetainContext(context->handle);
    }
    const struct opencl_device *device = context->device;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device->platform, 0};
    context->handle =
        pc_opencl.clCreateContext(properties, 1, &device->handle, nullptr, nullptr, &code);
    return code;
}

static cl_int create_objects(struct opencl_context *context)
{
    const struct opencl_device *device = context->device;
    cl_int code = find_context(context);
    if (!code)
        context->queue = pc_opencl.clCreateCommandQueue(context->handle, device->handle, 0, &code);
    if (!code)
        context->timed_queue = pc_opencl.clCreateCommandQueue(context->handle, device->handle,
                                                              CL_QUEUE_PROFILING_ENABLE, &code);
    /* Into ordinary memory, NVIDIA's driver reads at once and so waits for the launch. */
    return code ? code : create_pinned(context, &context->report, sizeof(pc_report));
}

static pc_status open_beside(struct backend_context **opened, const struct backend_device *listed,
                             cl_command_queue program_queue)
{
    struct opencl_context *context = calloc(1, sizeof *context);
    if (!context)
        return pc_fail_host_memory();
    context->device = (const struct opencl_device *)listed;
    context->program_queue = program_queue;
    context->transfer = (struct transfer_context){
        .base = {.device = listed, .ticks_per_ns = pc_opencl_ticks_per_ns(context->device)},
        .driver = &transfer_driver,
    };
    take_number(context);
    pc_status status = pc_opencl_check(create_objects(context), "open the device");
    if (!status && !context->device->shares_host_memory)
        pc_transfer_stage(&context->transfer);
    if (status)
        close_context(&context->transfer.base);
    else
        *opened = &context->transfer.base;
    return status;
}

static pc_status open_context(struct backend_context **opened, const struct backend_device *listed)
{
    return open_beside(opened, listed, nullptr);
}

static pc_status adopt(struct backend_context **opened, void *queue)
{
    cl_device_id device;
    if (!queue || pc_opencl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device,
                                                  (void *)&device, nullptr))
        return pc_fail(PC_ERROR_ARGUMENT, "the queue is not a cl_command_queue");
    const pc_backend_info *list = pc_opencl_list();
    for (size_t i = 0; i < list->device_count; i++) {
        const struct opencl_device *listed = (const struct opencl_device *)list->devices[i];
        if (listed->handle == device)
            return open_beside(opened, &listed->base, queue);
    }
    return pc_fail(PC_ERROR_UNAVAILABLE,
                   "the queue is on a sub-device, or on a device that lacks OpenCL 1.2");
}

static pc_status drain(struct backend_context *base)
{
    cl_command_queue queue = ((struct opencl_context *)base)->program_queue;
    if (!queue || base->damage || pc_is_forked())
        return PC_OK;
    return pc_opencl_check(pc_opencl.clFinish(queue), "finish the work on the program's queue");
}

const struct backend pc_opencl_backend = {
    .name = "opencl",
    .list = pc_opencl_list,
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
    .build = pc_opencl_build,
    .destroy = pc_opencl_destroy,
    .fit = pc_opencl_fit,
    .submit = pc_opencl_submit,
    .wait = pc_opencl_wait,
};
