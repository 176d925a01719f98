#include "opencl_backend.h"

#include <string.h>

/* PoCL compiles a kernel when it is launched. That time is neither the launch's nor a hang. */
constexpr double LONGEST_COMPILE_NS = 600e9;
/* Early rusticl has no timers, and answers that every launch took one nanosecond. */
constexpr int SHORTEST_LAUNCH_NS = 10;
constexpr double TINY_JOB_NS = 1e6;

static cl_int set_argument(cl_kernel kernel, cl_uint index, const struct backend_arg *arg)
{
    if (arg->kind == BACKEND_ARG_MEMORY)
        return pc_opencl.clSetKernelArg(kernel, index, sizeof(cl_mem),
                                        (const void *)&arg->memory.object);
    if (arg->kind == BACKEND_ARG_LOCAL)
        return pc_opencl.clSetKernelArg(kernel, index, arg->bytes ? arg->bytes : 1, nullptr);
    return pc_opencl.clSetKernelArg(kernel, index, arg->bytes, arg->value);
}

static cl_command_queue queue_of(const struct opencl_context *context)
{
    return context->is_timed ? context->timed_queue : context->queue;
}

/*
 * An event costs a tiny launch a tenth of its time, and more with a read behind it. So an untimed
 * launch is polled through its report's. One that has nothing to report has no open loop and fits
 * in a slice, and the driver's own wait serves it.
 */
static bool needs_own_event(const struct opencl_context *context,
                            const struct backend_launch *launch)
{
    const struct program *program = launch->kernel->program;
    return context->is_timed ||
           !(launch->wants_report || (program->is_cut && program->loops_pause));
}

/* Never with a global offset, which NVIDIA's driver silently cuts to 32 bits. */
static cl_int launch_kernel(struct opencl_context *context, const struct opencl_kernel *kernel,
                            const struct backend_launch *launch)
{
    for (cl_uint i = 0; i < launch->arg_count; i++) {
        cl_int code = set_argument(kernel->handle, i, &launch->args[i]);
        if (code)
            return code;
    }
    const unsigned as_x = kernel->axis_as_x;
    size_t global[3], local[3];
    cl_uint dimensions = 1;
    for (cl_uint axis = 0; axis < 3; axis++) {
        local[axis] = launch->block[axis == 0 ? as_x : axis == as_x ? 0 : axis];
        global[axis] = launch->grid[axis] * local[axis];
        dimensions = global[axis] > 1 ? axis + 1 : dimensions;
    }
    return pc_opencl.clEnqueueNDRangeKernel(
        queue_of(context), kernel->handle, dimensions, nullptr, global, local, 0, nullptr,
        needs_own_event(context, launch) ? &context->ran : nullptr);
}

static void CL_CALLBACK announce(cl_event, cl_int, void *)
{
    pc_wait_announce();
}

/* A failure once the kernel is under way is left for the wait, as it may be the kernel's own. */
pc_status pc_opencl_submit(struct backend_context *base, const struct backend_launch *launch)
{
    struct opencl_context *context = (struct opencl_context *)base;
    struct opencl_kernel *kernel = (struct opencl_kernel *)launch->kernel;
    pc_status status = pc_opencl_turn(base, &kernel, launch->block);
    if (status)
        return status;
    context->is_timed = launch->wants_timing || context->device->is_pocl;
    context->is_reported = launch->wants_report;
    context->ran = nullptr;
    cl_int code = launch_kernel(context, kernel, launch);
    if (code)
        return pc_opencl_check(code, "launch it");
    context->submitted_ns = pc_now_ns();
    context->wait = (struct wait){.started_ns = context->submitted_ns, .job_ns = launch->job_ns};
    if (launch->wants_report)
        code = pc_opencl.clEnqueueReadBuffer(queue_of(context), launch->control.object, CL_FALSE,
                                             launch->report_offset, sizeof(pc_report),
                                             context->report.host, 0, nullptr,
                                             context->ran ? nullptr : &context->ran);
    /* Polling would take a core from a CPU device. NVIDIA's callbacks come 10 ms late, or more. */
    if (!code && context->ran && !base->device->info.is_gpu)
        context->wait.is_announced =
            !pc_opencl.clSetEventCallback(context->ran, CL_COMPLETE, announce, nullptr);
    if (!code && context->ran)
        code = pc_opencl.clFlush(queue_of(context));
    context->state = code ? code : CL_QUEUED;
    return PC_OK;
}

static cl_int state_of(cl_event event)
{
    cl_int state = CL_QUEUED;
    cl_int code = pc_opencl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                           &state, nullptr);
    return code ? code : state;
}

/*
 * clFinish brings a timed launch's report, and is where some drivers own up to having killed a
 * launch. On NVIDIA's it adds 2 us to a tiny job, whose report already shows that it ran.
 */
static bool needs_finish(const struct opencl_context *context)
{
    return context->is_timed || !context->is_reported ||
           !context->device->base.target.nvidia_arch ||
           pc_now_ns() - context->submitted_ns > TINY_JOB_NS;
}

static bool has_ended(struct backend_context *base)
{
    struct opencl_context *context = (struct opencl_context *)base;
    if (context->state > CL_COMPLETE)
        context->state = context->ran ? state_of(context->ran) : CL_COMPLETE;
    if (context->state > CL_RUNNING && context->device->is_pocl &&
        pc_now_ns() - context->submitted_ns < LONGEST_COMPILE_NS)
        context->wait.started_ns = pc_now_ns();
    if (context->state == CL_COMPLETE && needs_finish(context))
        context->state = pc_opencl.clFinish(queue_of(context));
    return context->state <= CL_COMPLETE;
}

static void read_timers(const struct opencl_context *context, struct backend_outcome *outcome)
{
    cl_ulong start, end;
    if (!pc_opencl.clGetEventProfilingInfo(context->ran, CL_PROFILING_COMMAND_START, sizeof start,
                                           &start, nullptr) &&
        !pc_opencl.clGetEventProfilingInfo(context->ran, CL_PROFILING_COMMAND_END, sizeof end, &end,
                                           nullptr) &&
        end > start + SHORTEST_LAUNCH_NS)
        outcome->device_ns = (double)(end - start);
}

static pc_status collect(struct opencl_context *context, struct backend_outcome *outcome)
{
    struct backend_context *base = &context->transfer.base;
    cl_int code = context->state;
    if (code) {
        base->damage = DAMAGE_CONTEXT;
        return pc_launch_failure(&base->device->info,
                                 pc_opencl_is_out_of_memory(code) ? SYMPTOM_MEMORY
                                                                  : SYMPTOM_UNCLEAR,
                                 outcome->elapsed_ns, pc_opencl_error_text(code).text);
    }
    if (context->is_timed)
        read_timers(context, outcome);
    if (context->is_reported)
        memcpy(&outcome->report, context->report.host, sizeof outcome->report);
    return PC_OK;
}

pc_status pc_opencl_wait(struct backend_context *base, double expected_ns,
                         struct backend_outcome *outcome)
{
    struct opencl_context *context = (struct opencl_context *)base;
    context->wait.has_ended = has_ended;
    pc_wait(base, &context->wait, expected_ns, outcome);
    if (outcome->is_running)
        return PC_OK;
    pc_status status = collect(context, outcome);
    if (context->ran)
        pc_opencl.clReleaseEvent(context->ran);
    return status;
}
