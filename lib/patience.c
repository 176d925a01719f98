/*
 * When to stop waiting for a launch. A late one may be healthy, behind another program's kernel or
 * on a busy processor, and abandoning it loses the device. So lateness alone is seldom enough.
 */
#include "job.h"

static const double GRACE_NS = 10e9;
/* Without a watchdog, others may rightly hold the device for as long as they like. */
static const double UNGUARDED_GRACE_NS = 3600e9;
static const double LATE_FACTOR = 10;

/* How long the launch has been watched, and for how much of that the job was meant to stop. */
struct lateness {
    double watched_ns, unwanted_ns;
};

static bool is_kept_short(const struct job *job)
{
    return job->kernel->info.grid_is_cut && job->kernel->info.loops_pause;
}

/* A launch that cannot be kept short is worth finishing, unless the job has a time limit. */
static pc_status reason_to_stop(const struct job *job)
{
    if (pc_job_time_left_ns(job) <= 0)
        return PC_ERROR_TIME_LIMIT;
    return is_kept_short(job) && pc_job_is_cancelled(job) ? PC_ERROR_CANCELLED : PC_OK;
}

static pc_status judge(const struct job *job, struct lateness *lateness)
{
    const pc_device_info *info = job->device->info;
    double tested_ns = job->device->knobs.hang_ms * 1e6;
    double grace_ns = (tested_ns > 0 ? tested_ns : GRACE_NS) + LATE_FACTOR * job->slice_ns;
    double hang_ns = grace_ns + LATE_FACTOR * info->watchdog_ms * 1e6;
    if (info->watchdog != PC_WATCHDOG_PRESENT && tested_ns == 0)
        hang_ns += UNGUARDED_GRACE_NS;

    /* However long a step really took, since the process may have been stopped or suspended. */
    pc_status reason = reason_to_stop(job);
    lateness->watched_ns += WAIT_STEP_NS;
    lateness->unwanted_ns += reason ? WAIT_STEP_NS : 0;
    if (lateness->unwanted_ns > grace_ns)
        return pc_fail(reason, "it was abandoned, being still unfinished %.0f s after the job %s",
                       lateness->unwanted_ns / 1e9,
                       reason == PC_ERROR_CANCELLED ? "was cancelled" : "reached its time limit");
    if (is_kept_short(job) && lateness->watched_ns > hang_ns)
        return pc_fail(PC_ERROR_HUNG, "it never returned, and the driver reports no error");
    return PC_OK;
}

pc_status pc_job_await_launch(struct job *job, double expected_ns, struct backend_outcome *outcome)
{
    struct backend_context *context = job->device->context;
    struct lateness lateness = {};
    pc_status status;
    do {
        status = job->device->backend->wait(context, expected_ns, outcome);
        if (status || !outcome->is_running)
            return status;
        status = judge(job, &lateness);
    } while (!status);
    context->damage = DAMAGE_PROCESS;
    context->is_hung = true;
    return status;
}
