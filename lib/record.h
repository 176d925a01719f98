/* A job's record in its checkpoint. Only pc_record_restore_schedule is called with the turn. */
#ifndef PC_RECORD_H
#define PC_RECORD_H

#include "job.h"

/*
 * Notes what the job starts from. If the checkpoint has its record, this restores the buffers, and
 * either finishes the job or leaves the rest to pc_record_restore_schedule.
 */
pc_status pc_record_resume(struct job *job);

/* True when there is a record to go on from, in which case the next call readies the workspace. */
bool pc_record_has_schedule(const struct job *job);
/* For a schedule that has just been started. */
pc_status pc_record_restore_schedule(struct job *job);

/*
 * Between slices, or at the job's end. The file is written when that is due, in the background; or
 * if is_urgent, before this returns.
 */
pc_status pc_record_save(struct job *job, bool is_urgent);

/* Accepts a job that has no record. */
void pc_record_release(struct job *job);

#endif
