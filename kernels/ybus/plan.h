/*
 * Which terms make up each entry of the Y-bus. Branch k, counting only those in service, has the
 * ends 2k and 2k + 1. Sorted by their own bus and then by the far one, the ends behind a row, and
 * those behind one entry, are each a range. Two counting sorts find that order in linear time,
 * with no launch.
 */
#ifndef PC_YBUS_PLAN_H
#define PC_YBUS_PLAN_H

#include "layout.h"
#include "portcompute_workloads.h"

/* The arrays follow each other in one block, which goes to the device in one copy. */
typedef struct pc_ybus_plan {
    double *shunts; /* starts the block: gs and bs for each row */
    Branch *branches;
    uint32_t *rows;     /* of each end's own bus */
    uint32_t *ends;     /* sorted */
    uint32_t *row_ends; /* where each row starts in ends, and the last one stops */
    Layout layout;
    size_t bytes;
    uint32_t most_ends; /* of any row */
} pc_ybus_plan;

/* Free the plan either way. */
pc_status pc_ybus_plan_create(pc_ybus_plan *plan, pc_power_grid_fault *fault,
                              const pc_power_grid *grid);
void pc_ybus_plan_free(pc_ybus_plan *plan);

#endif
