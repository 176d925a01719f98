#include "cuda_backend.h"

#include <stdlib.h>

constexpr double QUERY_INTERVAL_NS = 20e6;

static bool point_at_arguments(struct cuda_context *context, const struct backend_launch *launch)
{
    if (launch->arg_count > context->parameter_capacity) {
        void **grown =
            (void **)realloc((void *)context->parameters, launch->arg_count * sizeof *grown);
        if (!grown)
            return false;
        context->parameters = grown;
        context->parameter_capacity = launch->arg_count;
    }
    for (size_t i = 0; i < launch->arg_count; i++) {
        const struct backend_arg *arg = &launch->args[i];
        const void *value = arg->kind == BACKEND_ARG_MEMORY ? &arg->memory.address : arg->value;
        context->parameters[i] = (void *)value;
    }
    return true;
}

static CUresult launch_kernel(struct cuda_context *context, const struct backend_launch *launch)
{
    CUfunction function = ((const struct cuda_kernel *)launch->kernel)->function;
    unsigned x = (unsigned)launch->grid[0], y = (unsigned)launch->grid[1],
             z = (unsigned)launch->grid[2], shared_bytes = (unsigned)launch->shared_bytes;
    const unsigned *block = launch->block;
    if (launch->kernel->program->needs_cooperative_launch)
        return pc_cuda.cuLaunchCooperativeKernel(function, x, y, z, block[0], block[1], block[2],
                                                 shared_bytes, context->stream,
                                                 context->parameters);
    return pc_cuda.cuLaunchKernel(function, x, y, z, block[0], block[1], block[2], shared_bytes,
                                  context->stream, context->parameters, nullptr);
}

static CUresult launch_courier(struct cuda_context *context, const struct backend_launch *launch)
{
    CUdeviceptr report = launch->control.address + launch->report_offset;
    unsigned words = sizeof(pc_report) / sizeof(pc_u64);
    void *parameters[] = {&report, (void *)&context->mailbox};
    context->mailbox->is_full = false;
    return pc_cuda.cuLaunchKernel(((const struct cuda_kernel *)launch->kernel)->courier, 1, 1, 1,
                                  words, 1, 1, 0, context->stream, parameters, nullptr);
}

/* A failure once the kernel is under way is left for the wait, as it may be the kernel's own. */
static CUresult enqueue(struct cuda_context *context, const struct backend_launch *launch)
{
    CUdeviceptr slice = ((const struct cuda_kernel *)launch->kernel)->symbols[CUBIN_SLICE_SYMBOL];
    CUresult result = CUDA_SUCCESS;
    if (slice) {
        context->slice = *launch->slice;
        result = pc_cuda.cuMemcpyHtoDAsync_v2(slice, &context->slice, sizeof context->slice,
                                              context->stream);
    }
    if (!result && launch->wants_timing)
        result = pc_cuda.cuEventRecord(context->began, context->stream);
    if (!result)
        result = launch_kernel(context, launch);
    if (result)
        return result;
    context->wait.started_ns = pc_now_ns();
    if (launch->wants_timing)
        result = pc_cuda.cuEventRecord(context->ended, context->stream);
    if (!result && launch->wants_report)
        result = launch_courier(context, launch);
    context->result = result ? result : CUDA_ERROR_NOT_READY;
    return CUDA_SUCCESS;
}

pc_status pc_cuda_submit(struct backend_context *base, const struct backend_launch *launch)
{
    if (!point_at_arguments((struct cuda_context *)base, launch))
        return pc_fail_host_memory();
    struct cuda_context *context = cuda_enter(base);
    context->is_timed = launch->wants_timing;
    context->is_reported = launch->wants_report;
    context->may_print = ((const struct cuda_kernel *)launch->kernel)->may_print;
    context->next_query_ns = 0;
    context->wait.job_ns = launch->job_ns;
    return cuda_leave(base, enqueue(context, launch), "launch it");
}

/*
 * After a sleep a query costs as much as the sleep did. With a mailbox to watch, it serves only to
 * learn of failures and, the first time, to make Windows send the launch to the card.
 */
static bool has_ended(struct backend_context *base)
{
    struct cuda_context *context = (struct cuda_context *)base;
    if (context->result != CUDA_ERROR_NOT_READY)
        return true;
    if (context->is_reported && context->mailbox->is_full) {
        context->result = CUDA_SUCCESS;
    } else if (!context->is_reported || pc_now_ns() >= context->next_query_ns) {
        context->result = pc_cuda.cuStreamQuery(context->stream);
        context->next_query_ns = pc_now_ns() + QUERY_INTERVAL_NS;
    }
    return context->result != CUDA_ERROR_NOT_READY;
}

static enum symptom symptom_of(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return SYMPTOM_TIMEOUT;
    case CUDA_ERROR_OUT_OF_MEMORY:
        return SYMPTOM_MEMORY;
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
        return SYMPTOM_FAULT;
    default: /* Windows reports its watchdog as 719 or 999 */
        return SYMPTOM_UNCLEAR;
    }
}

static pc_status collect(struct cuda_context *context, struct backend_outcome *outcome)
{
    struct backend_context *base = &context->transfer.base;
    /* The driver writes out a kernel's printf when it is waited for, which polling does not do. */
    if (!context->result && context->may_print)
        context->result = pc_cuda.cuStreamSynchronize(context->stream);
    if (context->result) {
        enum damage damage = pc_cuda_damage(context->result);
        base->damage = damage ? damage : DAMAGE_CONTEXT;
        return pc_launch_failure(&base->device->info, symptom_of(context->result),
                                 outcome->elapsed_ns, pc_cuda_error_text(context->result).text);
    }
    float ms;
    if (context->is_timed && !pc_cuda.cuEventElapsedTime(&ms, context->began, context->ended))
        outcome->device_ns = ms * 1e6;
    if (context->is_reported)
        outcome->report = context->mailbox->report;
    return PC_OK;
}

pc_status pc_cuda_wait(struct backend_context *base, double expected_ns,
                       struct backend_outcome *outcome)
{
    struct cuda_context *context = cuda_enter(base);
    context->wait.has_ended = has_ended;
    pc_wait(base, &context->wait, expected_ns, outcome);
    pc_status status = outcome->is_running ? PC_OK : collect(context, outcome);
    cuda_leave(base, CUDA_SUCCESS, nullptr);
    return status;
}
