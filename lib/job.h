/*
 * One run of a kernel. job.c sets it up and decides when it may go on; turn.c drives its launches;
 * patience.c waits for each; diagnosis.c words its failures; record.c saves and resumes it;
 * background.c gives it a thread.
 */
#ifndef PC_JOB_H
#define PC_JOB_H

#include "arguments.h"
#include "schedule.h"
#include "shape.h"

struct job {
    pc_kernel *kernel;
    pc_device *device;
    pc_job_options options; /* with the defaults filled in */
    double slice_ns;
    struct shape shape;
    const struct variant *variant;
    unsigned pack;

    struct backend_fit fit; /* its kernel is NULL until the first turn */
    struct schedule schedule;
    struct workspace workspace;
    bool is_finished;
    uint32_t pause_site; /* the loop that paused in the latest launch, counted from 1; or 0 */

    pc_progress progress;
    double started_ns;
    double estimate_from_ns, estimate_from_fraction;
    void (*publish)(struct job *job); /* told of new progress; may be NULL */
    atomic_bool is_cancelled;

    struct record *record; /* NULL without a checkpoint */
    struct arguments arguments;
};

/* Checks and copies everything. pc_job_release must follow, also when this fails. */
pc_status pc_job_prepare(struct job *job, pc_kernel *kernel, const pc_launch *launch, pc_args args);
pc_status pc_job_drive(struct job *job);
/* Fills the caller's report and lets go of everything. Returns status, unless that fails. */
pc_status pc_job_release(struct job *job, pc_status status);

/* For a job that ends in one step, with no schedule to count its blocks. */
void pc_job_finish_whole(struct job *job);

bool pc_job_is_cancelled(const struct job *job);
/* Infinite without a time limit. */
double pc_job_time_left_ns(const struct job *job);

/* Waits for the launch in flight to end, or abandons it and with it the device. */
pc_status pc_job_await_launch(struct job *job, double expected_ns, struct backend_outcome *outcome);

/*
 * Waits for the device, then launches for about one slice's time, which it stores in busy_ns. After
 * a failure or the job's end nothing of the job's is left on the device.
 */
pc_status pc_turn_run(struct job *job, double *busy_ns);
/* Frees what a job that stops between slices still has on the device. */
void pc_turn_abandon(struct job *job);

#endif
