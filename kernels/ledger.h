/*
 * Which parts of a task are done. With the task's output that is all its record in a checkpoint
 * holds, so any devices can carry on from it. Parts count from the task's first.
 */
#ifndef PC_LEDGER_H
#define PC_LEDGER_H

#include "team.h"

typedef struct pc_ledger {
    const pc_task *task;
    bool *is_done;
    uint64_t done;

    pc_checkpoint *checkpoint; /* or NULL */
    uint64_t identity;
    uint64_t recorded; /* how many were done when the record was last brought up to date */
    size_t record_bytes;
} pc_ledger;

/* Whether the checkpoint, which may be NULL, goes on with a ledger's record. */
bool pc_ledger_is_next(const pc_checkpoint *checkpoint);

/* Restores the task's output, if the checkpoint has it. pc_ledger_close must follow either way. */
pc_status pc_ledger_open(pc_ledger *ledger, const pc_task *task, pc_checkpoint *checkpoint);
/* Adds the result that compute left for a range to the output. */
void pc_ledger_enter(pc_ledger *ledger, const void *state, uint64_t first, uint64_t count);
pc_status pc_ledger_save_if_due(pc_ledger *ledger);
/* Takes and returns the task's status. If that is a failure, it saves what is done. */
pc_status pc_ledger_close(pc_ledger *ledger, pc_status status);

#endif
