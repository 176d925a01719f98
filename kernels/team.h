/* One workload on several devices. */
#ifndef PC_TEAM_H
#define PC_TEAM_H

#include "portcompute_workloads.h"
#include "workload.h"

struct pc_team {
    pc_team_options options; /* its strings last only while the team opens */
    pc_device **devices;
    size_t device_count;
};

/* Work in independent parts of about equal cost, whose results may be kept in any order. */
typedef struct pc_task {
    uint64_t first_part, part_count;
    bool needs_doubles; /* a device without them gets work only if none has them */
    /* Each device gets a state of this size, zeroed, and one workload for all of its ranges. */
    size_t state_bytes;
    /*
     * Computes a range of parts on work->device, with progress from 0 to 1, and leaves the result
     * in state. Runs on several threads at once. Two devices may be given the same range.
     */
    pc_status (*compute)(void *state, pc_workload *work, uint64_t first, uint64_t count,
                         const void *input);
    /* Takes the result that compute left. Never concurrent, and just once for each part. */
    void (*keep)(void *output, const void *state);
    /* Of all that decides the parts' results, by which a checkpoint knows the task. */
    uint64_t (*digest)(const void *input);
    const void *input;
    void *output;
    size_t output_bytes; /* which a checkpoint saves as they are */
} pc_task;

/* As pc_workload_begin, for a workload whose tasks the team's devices share. */
pc_status pc_workload_begin_on_team(pc_workload *work, const pc_team *team,
                                    const pc_job_options *options);

/* Runs a task on the workload's team, or in one piece on its only device. */
pc_status pc_workload_spread(pc_workload *work, const pc_task *task);

#endif
