#include "job.h"

#include "checkpoint.h"
#include "diagnosis.h"
#include "options.h"
#include "record.h"

#include <math.h>

/* The shortest limit of any known driver, for a watchdog that does not tell its own. */
static const double STRICTEST_WATCHDOG_MS = 500;
static const double SLICES_A_WATCHDOG_LIMIT = 10;
static const double SHORTEST_NAP_NS = 1e6;

static pc_status check_option(const char *name, double value, double most, const char *range)
{
    if (value >= 0 && value <= most)
        return PC_OK;
    return pc_fail(PC_ERROR_ARGUMENT, "%s is %g, but must be %s", name, value, range);
}

static double slice_ns(const pc_device *device, double wanted_ms)
{
    const pc_device_info *info = device->info;
    if (device->knobs.zero_slice)
        return 0;
    if (info->watchdog != PC_WATCHDOG_PRESENT)
        return wanted_ms * 1e6;
    double limit_ms = info->watchdog_ms > 0 ? info->watchdog_ms : STRICTEST_WATCHDOG_MS;
    return fmin(wanted_ms, limit_ms / SLICES_A_WATCHDOG_LIMIT) * 1e6;
}

static pc_status read_options(struct job *job, const pc_job_options *given)
{
    pc_job_options *options = &job->options;
    pc_status status = pc_struct_read(options, sizeof *options, given, "PC_JOB_OPTIONS");
    if (options->checkpoint)
        pc_checkpoint_retain(options->checkpoint);
    if (!status)
        status = check_option("slice_ms", options->slice_ms, 1e12, "a positive number");
    if (!status)
        status = check_option("timeout_seconds", options->timeout_seconds, INFINITY, "positive");
    if (!status)
        status = check_option("gpu_share", options->gpu_share, 1, "between 0 and 1");
    if (options->slice_ms == 0)
        options->slice_ms = job->device->default_slice_ms;
    if (options->timeout_seconds == 0)
        options->timeout_seconds = job->device->default_timeout_seconds;
    if (options->gpu_share == 0)
        options->gpu_share = 1;
    job->slice_ns = slice_ns(job->device, options->slice_ms);
    return status;
}

static pc_status choose_variant(struct job *job)
{
    const struct shape *shape = &job->shape;
    job->variant = &job->kernel->ordinary;
    job->pack = 1;
    if (!job->variant->program->is_cut)
        return PC_OK;
    unsigned pack = pc_schedule_pack(job->variant->program, shape->block,
                                     shape->end_block - shape->first_block, job->device->info);
    if (pack == 1)
        return PC_OK;
    const struct variant *packed;
    pc_status status = pc_kernel_packed(&packed, job->kernel);
    if (!status && pack * shape->block_threads <= packed->built->max_block_threads) {
        job->variant = packed;
        job->pack = pack;
    }
    return status;
}

static pc_status read_launch(struct job *job, const pc_launch *given, pc_args args)
{
    if (!given)
        return pc_fail_null("the launch");
    pc_launch launch;
    pc_status status = pc_struct_read(&launch, sizeof launch, given, "PC_LAUNCH");
    if (!status)
        status = read_options(job, launch.job);
    if (!status)
        status = pc_shape_read(&job->shape, &launch, job->kernel);
    if (!status)
        status = choose_variant(job);
    if (!status)
        status = pc_arguments_bind(&job->arguments, job->kernel, args, launch.shared_bytes);
    return status ? status : pc_shape_check_shared(job->kernel, job->arguments.shared_bytes);
}

pc_status pc_job_prepare(struct job *job, pc_kernel *kernel, const pc_launch *launch, pc_args args)
{
    *job = (struct job){.progress = {.struct_size = sizeof job->progress, .seconds_left = -1}};
    if (!kernel)
        return pc_fail_null("the kernel");
    pc_kernel_retain(kernel);
    job->kernel = kernel;
    job->device = kernel->device;
    pc_status status = pc_check_process();
    if (!status)
        status = read_launch(job, launch, args);
    if (!status)
        status = job->device->backend->drain(job->device->context);
    if (status)
        return pc_fail(status, "kernel %s: %s", kernel->info.name, pc_last_error());
    job->progress.blocks_total = job->shape.end_block - job->shape.first_block;
    job->started_ns = pc_now_ns();
    return PC_OK;
}

pc_status pc_job_release(struct job *job, pc_status status)
{
    if (job->options.report)
        pc_progress_write(job->options.report, &job->progress);
    pc_record_release(job);
    pc_arguments_release(&job->arguments);
    pc_kernel_destroy(job->kernel);
    pc_status closed = pc_checkpoint_close(job->options.checkpoint);
    return closed ? closed : status;
}

void pc_job_finish_whole(struct job *job)
{
    job->is_finished = true;
    job->progress.blocks_done = job->progress.blocks_total;
    job->progress.fraction = 1;
}

bool pc_job_is_cancelled(const struct job *job)
{
    return atomic_load(&job->is_cancelled) || (job->options.cancel && *job->options.cancel);
}

double pc_job_time_left_ns(const struct job *job)
{
    double limit_seconds = job->options.timeout_seconds;
    return limit_seconds > 0 ? job->started_ns + limit_seconds * 1e9 - pc_now_ns() : INFINITY;
}

/* The estimate starts after the first slice, whose time may have gone on the driver's compiler. */
static void update_estimate(struct job *job)
{
    pc_progress *progress = &job->progress;
    double now = pc_now_ns();
    progress->seconds = (now - job->started_ns) / 1e9;
    double gained = progress->fraction - job->estimate_from_fraction;
    if (job->is_finished) {
        progress->seconds_left = 0;
    } else if (job->estimate_from_ns == 0) {
        job->estimate_from_ns = now;
        job->estimate_from_fraction = progress->fraction;
    } else if (gained > 0) {
        progress->seconds_left =
            (now - job->estimate_from_ns) / 1e9 * (1 - progress->fraction) / gained;
    }
}

static void tell_progress(struct job *job)
{
    if (job->publish)
        job->publish(job);
    if (job->options.on_progress && !job->options.on_progress(&job->progress, job->options.user))
        atomic_store(&job->is_cancelled, true);
}

/*
 * Fails when the job must stop. Otherwise returns once its share of the device allows a slice. A
 * job that is free to start gets one whatever its time limit, so that resuming it always gains
 * ground.
 */
static pc_status wait_for_share(struct job *job)
{
    for (;;) {
        if (pc_job_is_cancelled(job))
            return PC_ERROR_CANCELLED;
        double rest_ns =
            job->options.gpu_share < 1 ? atomic_load(&job->device->rest_until_ns) - pc_now_ns() : 0;
        if ((job->progress.launches || rest_ns > 0) && pc_job_time_left_ns(job) <= 0)
            return PC_ERROR_TIME_LIMIT;
        if (rest_ns <= 0)
            return PC_OK;
        pc_sleep_ns(fmin(rest_ns, fmax(job->slice_ns, SHORTEST_NAP_NS)));
    }
}

static void owe_rest(struct job *job, double busy_ns)
{
    double share = job->options.gpu_share;
    if (share == 1)
        return;
    double from = fmax(atomic_load(&job->device->rest_until_ns), pc_now_ns());
    atomic_store(&job->device->rest_until_ns, from + busy_ns * (1 - share) / share);
}

static pc_status stop_early(struct job *job, pc_status reason)
{
    bool saves = job->record && job->progress.launches;
    pc_status status = saves ? pc_record_save(job, true) : PC_OK;
    if (status)
        return status;
    update_estimate(job);
    pc_diagnose_interruption(job, reason);
    return pc_fail(reason, "%s%s", pc_last_error(), saves ? ". Its checkpoint is saved" : "");
}

static pc_status run_slice(struct job *job)
{
    pc_status status = wait_for_share(job);
    if (status)
        return stop_early(job, status);
    double busy_ns;
    status = pc_turn_run(job, &busy_ns);
    owe_rest(job, busy_ns);
    if (!status && job->record)
        status = pc_record_save(job, false);
    update_estimate(job);
    if (!status && !job->is_finished)
        tell_progress(job);
    return status;
}

pc_status pc_job_drive(struct job *job)
{
    pc_status status = job->options.checkpoint ? pc_record_resume(job) : PC_OK;
    while (!status && !job->is_finished)
        status = run_slice(job);
    if (status) {
        pc_turn_abandon(job);
        pc_log(&job->device->log, "%s", pc_last_error());
    }
    return status;
}

pc_status pc_run(pc_kernel *kernel, const pc_launch *launch, pc_args args)
{
    struct job job;
    pc_status status = pc_job_prepare(&job, kernel, launch, args);
    return pc_job_release(&job, status ? status : pc_job_drive(&job));
}
