/* What a job does with its turn on the device. */
#include "buffer.h"
#include "diagnosis.h"
#include "job.h"
#include "record.h"

#include <inttypes.h>
#include <math.h>

/* A launch this long may have been dropped silently, and reading its report costs it about 1%. */
static const double SUSPICIOUS_NS = 1e6;

static struct schedule_input describe(const struct job *job)
{
    const struct backend_context *context = job->device->context;
    const pc_device_info *info = job->device->info;
    const struct shape *shape = &job->shape;
    bool has_clock = job->kernel->request->target.clock != CLOCK_NONE;
    uint64_t max_units = context->device->max_threads / (shape->block_threads * job->pack);
    uint64_t spare_bytes = info->memory_bytes / 4;
    return (struct schedule_input){
        .program = job->variant->program,
        .grid = {shape->grid[0], shape->grid[1], shape->grid[2]},
        .global_offset = {shape->global_offset[0], shape->global_offset[1],
                          shape->global_offset[2]},
        .dimensions = shape->dimensions,
        .first_block = shape->first_block,
        .end_block = shape->end_block,
        .block = {shape->block[0], shape->block[1], shape->block[2]},
        .pack = job->pack,
        .shared_bytes = job->arguments.shared_bytes,
        .slice_ns = job->slice_ns,
        .ticks_per_ns = has_clock ? context->ticks_per_ns : 0,
        .is_gpu = info->is_gpu,
        .compute_units = info->compute_units,
        .resident_units = job->fit.resident_units,
        .shrunk_units = job->fit.shrunk_units,
        .max_turns = context->device->max_turns,
        .max_units =
            max_units < context->device->max_units ? max_units : context->device->max_units,
        .max_pause_bytes =
            spare_bytes < info->max_buffer_bytes ? spare_bytes : info->max_buffer_bytes,
    };
}

/* On a nearly full device, fewer blocks are in flight at once rather than none. */
static pc_status start_schedule(struct job *job)
{
    struct schedule_input input = describe(job);
    for (;;) {
        pc_status status = pc_schedule_start(&job->schedule, &input);
        if (status)
            return status;
        if (pc_record_has_schedule(job))
            return pc_record_restore_schedule(job);
        uint64_t pause_bytes = job->schedule.pause_bytes;
        status = pc_workspace_acquire(&job->workspace, job->device, pause_bytes);
        if (status != PC_ERROR_MEMORY || !pause_bytes)
            return status;
        input.max_pause_bytes = pause_bytes / 2;
    }
}

static void plan_next_launch(struct job *job)
{
    /* Past the last serial comes 2: never 0, and odd and even must alternate. */
    uint32_t serial = job->workspace.serial == UINT32_MAX ? 2 : job->workspace.serial + 1;
    job->is_finished = !pc_schedule_next(&job->schedule, serial);
}

static pc_status begin(struct job *job)
{
    pc_device *device = job->device;
    pc_status status = device->backend->fit(device->context, job->variant->built,
                                            job->shape.block_threads * job->pack,
                                            job->arguments.shared_bytes, &job->fit);
    if (!status && job->variant->program->is_cut)
        status = start_schedule(job);
    if (status)
        return pc_fail(status, "kernel %s cannot start: %s", job->kernel->info.name,
                       pc_last_error());
    pc_arguments_complete(&job->arguments, job->variant->program, &job->schedule.slice,
                          &job->workspace);
    job->progress.pause_bytes = job->schedule.pause_bytes;
    if (job->variant->program->is_cut)
        plan_next_launch(job);
    return PC_OK;
}

/* A symbol is shared by all of the kernel's jobs, so it holds this one's value only for a turn. */
static pc_status copy_symbols(struct job *job, bool into_symbols)
{
    const struct program *program = job->variant->program;
    pc_buffer *const *buffers = job->arguments.buffers + program->parameter_count;
    pc_status status = PC_OK;
    for (size_t i = 0; i < program->variable_count && !status; i++)
        if (program->variables[i].symbol)
            status = job->device->backend->copy_symbol(job->device->context, job->fit.kernel,
                                                       &program->variables[i],
                                                       buffers[i]->allocation.memory, into_symbols);
    return status;
}

/* What every launch of the job has in common. */
static struct backend_launch common_launch(const struct job *job)
{
    bool is_watched = job->options.report || job->options.on_progress || job->publish;
    return (struct backend_launch){
        .kernel = job->fit.kernel,
        .shared_bytes = job->arguments.shared_bytes,
        .args = job->arguments.items,
        .arg_count = job->arguments.count,
        .job_ns = job->progress.device_seconds * 1e9,
        /* The driver's timers would add a third to a tiny job, so a first launch goes without. */
        .wants_timing = is_watched || job->progress.launches > 0,
    };
}

static pc_status submit_and_wait(struct job *job, const struct backend_launch *launch,
                                 double expected_ns, struct backend_outcome *outcome)
{
    pc_device *device = job->device;
    pc_status status = device->backend->submit(device->context, launch);
    if (status == PC_ERROR_MEMORY && !device->context->damage && pc_memory_trim(device))
        status = device->backend->submit(device->context, launch);
    if (status)
        return pc_fail(status, "kernel %s could not be launched: %s", job->kernel->info.name,
                       pc_last_error());
    status = pc_job_await_launch(job, expected_ns, outcome);
    double device_ns = status ? outcome->elapsed_ns : outcome->device_ns;
    job->progress.launches++;
    job->progress.device_seconds += device_ns / 1e9;
    job->progress.longest_launch_ms = fmax(job->progress.longest_launch_ms, device_ns / 1e6);
    return status ? pc_diagnose_launch(job, status, outcome->elapsed_ns) : PC_OK;
}

static pc_status launch_whole(struct job *job, struct backend_outcome *outcome)
{
    struct backend_launch launch = common_launch(job);
    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] = job->shape.grid[axis];
        launch.block[axis] = job->shape.block[axis];
    }
    pc_status status = submit_and_wait(job, &launch, 0, outcome);
    if (!status)
        pc_job_finish_whole(job);
    return status;
}

static pc_status check_report(struct job *job, const struct backend_launch *launch,
                              struct backend_outcome *outcome)
{
    pc_device *device = job->device;
    pc_status status = PC_OK;
    if (!launch->wants_report) {
        if (outcome->elapsed_ns < SUSPICIOUS_NS)
            return PC_OK;
        status = device->backend->read(device->context, launch->control, launch->report_offset,
                                       sizeof outcome->report, &outcome->report);
    }
    if (!status && outcome->report.stop_site)
        return pc_diagnose_stop(job, &outcome->report);
    if (!status && outcome->report.finished != launch->slice->serial)
        status = pc_fail(PC_ERROR_INCOMPLETE, "the driver reported success, but the launch had not "
                                              "run to its end; a watchdog may have dropped it");
    return status ? pc_diagnose_launch(job, status, outcome->elapsed_ns) : PC_OK;
}

static void take_stock(struct job *job, const struct backend_outcome *outcome)
{
    struct schedule *schedule = &job->schedule;
    const pc_slice *slice = &schedule->slice;
    const pc_report *report = &outcome->report;
    pc_log(&job->device->log,
           "%s: launch %" PRIu64 " took %.3f ms: %u units resumed, %u fresh from block %llu, "
           "%u skipped, %u paused",
           job->kernel->info.name, job->progress.launches, outcome->device_ns / 1e6, slice->resumed,
           slice->units - slice->resumed, slice->first_block, report->skipped, report->paused);
    pc_schedule_record(schedule, report, outcome->device_ns);
    if (report->paused)
        job->workspace.zeroed_bytes = 0;
    job->pause_site = report->pause_site;
    job->progress.blocks_done = pc_schedule_blocks_done(schedule);
    job->progress.block_pauses = schedule->block_pauses;
    job->progress.fraction = fmax(job->progress.fraction, pc_schedule_fraction(schedule));
}

static pc_status launch_planned(struct job *job, struct backend_outcome *outcome)
{
    const struct schedule *schedule = &job->schedule;
    struct backend_launch launch = common_launch(job);
    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] = axis ? 1 : schedule->slice.units;
        launch.block[axis] = schedule->unit[axis];
    }
    launch.slice = &schedule->slice;
    launch.wants_report = pc_schedule_needs_report(schedule);
    launch.control = job->workspace.control.memory;
    launch.report_offset =
        offsetof(pc_control, reports) + (schedule->slice.serial & 1) * sizeof(pc_report);
    job->workspace.serial = schedule->slice.serial;

    pc_status status = submit_and_wait(job, &launch, pc_schedule_expected_ns(schedule), outcome);
    if (!status)
        status = check_report(job, &launch, outcome);
    if (status)
        return status;
    take_stock(job, outcome);
    plan_next_launch(job);
    return PC_OK;
}

/* A short job's few probing launches share a turn, or each would wait out a long job's slice. */
static pc_status launch_for_a_slice(struct job *job, double *busy_ns)
{
    pc_status status;
    do {
        struct backend_outcome outcome = {};
        status = job->variant->program->is_cut ? launch_planned(job, &outcome)
                                               : launch_whole(job, &outcome);
        *busy_ns += fmax(outcome.elapsed_ns, outcome.device_ns);
    } while (!status && !job->is_finished && *busy_ns < job->slice_ns / 4 &&
             !pc_job_is_cancelled(job) && pc_job_time_left_ns(job) > 0);
    return status;
}

pc_status pc_turn_run(struct job *job, double *busy_ns)
{
    pc_device *device = job->device;
    *busy_ns = 0;
    pc_device_take_turn(device);
    pc_status status = pc_device_check(device);
    if (!status && !job->fit.kernel)
        status = begin(job);
    if (!status)
        status = copy_symbols(job, true);
    if (!status)
        status = launch_for_a_slice(job, busy_ns);
    if (!status)
        status = copy_symbols(job, false);
    if (status || job->is_finished)
        pc_workspace_release(&job->workspace, device, !status);
    return pc_device_end_turn(device, status);
}

void pc_turn_abandon(struct job *job)
{
    if (!job->workspace.control.bytes)
        return;
    pc_device_take_turn(job->device);
    pc_workspace_release(&job->workspace, job->device, false);
    pc_device_end_turn(job->device, PC_OK);
}
