/*
 * Several launches as one job.
 *
 *     pc_workload work;
 *     pc_status status = pc_workload_begin(&work, device, options);
 *     if (!status)
 *         status = compute(&work);
 *     return pc_workload_end(&work, status);
 */
#ifndef PC_WORKLOAD_H
#define PC_WORKLOAD_H

#include "arithmetic.h"
#include "portcompute.h"

/* A shipped kernel. Its address is its key with the device, so it must be static. */
typedef struct pc_workload_kernel {
    const char *source;
    const char *name;
    const char *const *defines; /* ending in NULL, or NULL */
    bool no_fused_multiply_add;
} pc_workload_kernel;

typedef struct pc_workload {
    pc_device *device;
    const struct pc_team *team; /* or NULL; see team.h */
    pc_job_options options;
    size_t first_record_at; /* in the checkpoint */
    double started;
    pc_progress total; /* of the launches that have ended */
    double until;      /* the fraction that the launch in flight will reach */
    pc_buffer **buffers;
    size_t buffer_count;
} pc_workload;

/* Starts the job's clock. pc_workload_end must follow, also when this fails. */
pc_status pc_workload_begin(pc_workload *work, pc_device *device, const pc_job_options *options);

/* As pc_buffer_create, for a buffer that pc_workload_end releases. bytes may be zero. */
pc_status pc_workload_buffer(pc_buffer **buffer, pc_workload *work, uint64_t bytes,
                             const void *data);

/*
 * Runs a kernel to its end; launch->job is not read. until is the fraction of the whole job that is
 * done afterwards. A rough one will do: progress never falls.
 */
pc_status pc_workload_run(pc_workload *work, const pc_workload_kernel *kernel, double until,
                          const pc_launch *launch, pc_args args);

/* Reports progress, and fails if the job is cancelled or out of time. pc_workload_run calls it. */
pc_status pc_workload_check(pc_workload *work);

/*
 * Optional: compiles a static list of kernels, ending in NULL, side by side where that is quicker.
 * A kernel that fails is left for pc_workload_run to report.
 */
void pc_workload_compile_ahead(pc_workload *work, const pc_workload_kernel *const *kernels);

/*
 * Releases the buffers and the checkpoint, fills the caller's report and returns status. After a
 * failure the checkpoint is ready for the same workload again.
 */
pc_status pc_workload_end(pc_workload *work, pc_status status);

/* Adds all but the fraction and the wall-clock times. */
void pc_progress_add_counts(pc_progress *sum, const pc_progress *more);

#endif
