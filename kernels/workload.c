#include "workload.h"

#include "checkpoint.h"
#include "error.h"
#include "options.h"
#include "platform.h"

#include <math.h>
#include <stdlib.h>

static double now(void)
{
    return pc_now_ns() * 1e-9;
}

pc_status pc_workload_begin(pc_workload *work, pc_device *device, const pc_job_options *options)
{
    *work = (pc_workload){
        .device = device,
        .started = now(),
        .total = PC_PROGRESS_INIT,
    };
    if (!device)
        return pc_fail_null("the device");
    pc_job_options *own = &work->options;
    pc_status status = pc_struct_read(own, sizeof *own, options, "PC_JOB_OPTIONS");
    own->struct_size = sizeof *own;
    if (own->checkpoint) {
        pc_checkpoint_retain(own->checkpoint);
        work->first_record_at = own->checkpoint->record_at;
    }
    if (!status && own->timeout_seconds == 0)
        status = pc_environment_number(&own->timeout_seconds, "PORTCOMPUTE_TIMEOUT", "seconds");
    return status;
}

pc_status pc_workload_buffer(pc_buffer **buffer, pc_workload *work, uint64_t bytes,
                             const void *data)
{
    pc_buffer **buffers = realloc(work->buffers, (work->buffer_count + 1) * sizeof(pc_buffer *));
    if (!buffers)
        return pc_fail_host_memory();
    work->buffers = buffers;
    pc_status status = bytes ? pc_buffer_create(buffer, work->device, bytes, data)
                             : pc_buffer_create(buffer, work->device, 1, nullptr);
    if (!status)
        buffers[work->buffer_count++] = *buffer;
    return status;
}

static pc_status compile_wanted(void **data, pc_device *device, const void *key)
{
    const pc_workload_kernel *wanted = key;
    pc_kernel *kernel = nullptr;
    pc_status status = pc_kernel_compile(
        &kernel, device, wanted->source, wanted->name,
        PC_KERNEL_OPTIONS(.defines = wanted->defines,
                          .no_fused_multiply_add = wanted->no_fused_multiply_add));
    *data = kernel;
    return status;
}

static void destroy_kernel(void *kernel)
{
    pc_kernel_destroy(kernel);
}

typedef struct compilation {
    pc_device *device;
    const pc_workload_kernel *const *kernels;
} compilation;

/* Compiles the first kernel, while another thread does the same with the rest. */
static void *compile_list(void *argument)
{
    const compilation *list = argument;
    compilation rest = {list->device, list->kernels + 1};
    pc_thread helper;
    bool is_helped = *rest.kernels && pc_thread_start(&helper, compile_list, &rest) == PC_OK;
    void *compiled;
    (void)pc_device_attachment(&compiled, list->device, *list->kernels, compile_wanted,
                               destroy_kernel);
    if (is_helped)
        pc_thread_join(helper);
    return nullptr;
}

static pc_status compile_list_once(void **data, pc_device *device, const void *kernels)
{
    *data = compile_list(&(compilation){device, kernels});
    return PC_OK;
}

void pc_workload_compile_ahead(pc_workload *work, const pc_workload_kernel *const *kernels)
{
    /* PoCL does most of its compiling at the first launch, and under one lock. */
    void *unused;
    if (pc_device_get_info(work->device)->is_gpu)
        (void)pc_device_attachment(&unused, work->device, kernels, compile_list_once, nullptr);
}

void pc_progress_add_counts(pc_progress *sum, const pc_progress *more)
{
    sum->device_seconds += more->device_seconds;
    sum->longest_launch_ms = fmax(sum->longest_launch_ms, more->longest_launch_ms);
    sum->launches += more->launches;
    sum->blocks_done += more->blocks_done;
    sum->blocks_total += more->blocks_total;
    sum->block_pauses += more->block_pauses;
    if (more->pause_bytes > sum->pause_bytes)
        sum->pause_bytes = more->pause_bytes;
}

/* The whole job's progress, given that of the launch in flight. */
static pc_progress with_launch(const pc_workload *work, const pc_progress *launch)
{
    pc_progress sum = work->total;
    pc_progress_add_counts(&sum, launch);
    sum.fraction += (work->until - sum.fraction) * launch->fraction;
    sum.seconds = now() - work->started;
    sum.seconds_left = sum.fraction > 0 ? sum.seconds * (1 - sum.fraction) / sum.fraction : -1;
    return sum;
}

static bool forward_progress(const pc_progress *launch, void *user)
{
    const pc_workload *work = user;
    pc_progress sum = with_launch(work, launch);
    return work->options.on_progress(&sum, work->options.user);
}

static pc_status fail_time_limit(const pc_workload *work, bool is_saved)
{
    return pc_fail(PC_ERROR_TIME_LIMIT, "the job reached its time limit of %g s, %.0f%% done%s",
                   work->options.timeout_seconds, floor(work->total.fraction * 100),
                   is_saved ? ". Its checkpoint is saved" : "");
}

static double seconds_left(const pc_workload *work)
{
    return work->options.timeout_seconds - (now() - work->started);
}

pc_status pc_workload_check(pc_workload *work)
{
    const pc_job_options *options = &work->options;
    if ((options->cancel && *options->cancel) || (options->on_progress && work->total.launches &&
                                                  !forward_progress(&PC_PROGRESS_INIT, work)))
        return pc_fail(PC_ERROR_CANCELLED, "the job was cancelled");
    bool is_late = options->timeout_seconds > 0 && seconds_left(work) <= 0;
    return is_late ? fail_time_limit(work, false) : PC_OK;
}

pc_status pc_workload_run(pc_workload *work, const pc_workload_kernel *kernel, double until,
                          const pc_launch *launch, pc_args args)
{
    void *compiled;
    pc_job_options options = work->options;
    pc_status status =
        pc_device_attachment(&compiled, work->device, kernel, compile_wanted, destroy_kernel);
    if (!status)
        status = pc_workload_check(work);
    if (status)
        return status;

    pc_progress report = PC_PROGRESS_INIT;
    if (options.timeout_seconds > 0)
        options.timeout_seconds = fmax(seconds_left(work), 1e-9);
    options.on_progress = options.on_progress ? forward_progress : nullptr;
    options.user = work;
    /* A report turns on the driver's timers, which cost microseconds a launch. */
    if (options.report || options.on_progress || options.timeout_seconds > 0)
        options.report = &report;
    pc_launch step = *launch;
    step.job = &options;
    work->until = fmin(fmax(until, work->total.fraction), 1);
    status = pc_run(compiled, &step, args);
    work->total = with_launch(work, &report);
    if (status != PC_ERROR_TIME_LIMIT)
        return status;
    return fail_time_limit(work, options.checkpoint && report.launches);
}

pc_status pc_workload_end(pc_workload *work, pc_status status)
{
    for (size_t i = 0; i < work->buffer_count; i++)
        pc_buffer_destroy(work->buffers[i]);
    free(work->buffers);
    if (!status)
        work->total.fraction = 1;
    pc_progress total = with_launch(work, &PC_PROGRESS_INIT);
    if (work->options.report)
        pc_progress_write(work->options.report, &total);
    if (status && work->options.checkpoint)
        pc_checkpoint_rewind(work->options.checkpoint, work->first_record_at);
    pc_status closed = pc_checkpoint_close(work->options.checkpoint);
    return closed ? closed : status;
}
