/* What to launch next. Arithmetic only: it is told what each launch did, and calls no driver. */
#ifndef PC_SCHEDULE_H
#define PC_SCHEDULE_H

#include "compiler/compiler.h"
#include "protocol.h"

struct schedule_input {
    const struct program *program;
    uint64_t grid[3], global_offset[3], dimensions;
    uint64_t first_block, end_block; /* the range to run, in the grid's x-fastest order */
    unsigned block[3];               /* the user's */
    unsigned pack;                   /* from pc_schedule_pack */
    uint64_t shared_bytes;           /* dynamic, or the sum of the local parameters */
    double slice_ns;
    double ticks_per_ns; /* of the device's clock; 0 without one */
    bool is_gpu;
    unsigned compute_units;
    unsigned resident_units; /* the most that the device runs at once; an overestimate is safe */
    unsigned shrunk_units;   /* the same, once each has only one warp left */
    unsigned max_turns;      /* without a clock, the driver's cap on a thread's loop turns; or 0 */
    uint64_t max_units;      /* the driver's cap on one launch */
    uint64_t max_pause_bytes;
};

struct schedule {
    struct schedule_input input;
    unsigned unit[3];     /* the block to launch with */
    uint64_t pause_bytes; /* the size of the pause area, which must start zeroed; may be 0 */
    pc_slice slice;       /* the launch in flight */

    uint64_t units;       /* in the whole job */
    uint64_t next;        /* every unit below this has started */
    uint64_t retried_end; /* units from next to here were launched, and some of them skipped */
    uint32_t paused;
    uint32_t stalls;      /* launches since one finished a unit */
    uint32_t fresh_units; /* how many to offer the next launch */
    double unit_ns;       /* what a unit took in the last launch */
    double strips;        /* without a clock: the checks that one wave can pass in a slice */
    double paused_done;   /* how far the paused units are, from 0 to 1 */
    uint64_t block_pauses;
};

/* How many of the user's blocks to put in a unit. Above 1 needs a program compiled as packed. */
unsigned pc_schedule_pack(const struct program *program, const unsigned block[3], uint64_t blocks,
                          const pc_device_info *device);

/* Fails only when not even one unit's paused state fits in max_pause_bytes. */
pc_status pc_schedule_start(struct schedule *schedule, const struct schedule_input *input);

/*
 * Plans a launch of slice.units units in schedule->slice, or returns false at the job's end. serial
 * is one more than that of the last launch on the same control area.
 */
bool pc_schedule_next(struct schedule *schedule, uint32_t serial);

/* False when the planned launch can neither skip, pause nor stop, so that its report is zeros. */
bool pc_schedule_needs_report(const struct schedule *schedule);

/*
 * A job that runs to its end leaves the control area fit for the next, and the pause area too if
 * block_pauses is 0. Otherwise they must be zeroed.
 */
void pc_schedule_record(struct schedule *schedule, const pc_report *report, double device_ns);

/* How long the planned launch should take, for a wait that sleeps; 0 when there is no telling. */
double pc_schedule_expected_ns(const struct schedule *schedule);

uint64_t pc_schedule_blocks_done(const struct schedule *schedule);
double pc_schedule_fraction(const struct schedule *schedule);

#endif
