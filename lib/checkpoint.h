/*
 * A checkpoint's file: a signature, a version, one record for each job that has used it, and a
 * checksum. Only the last record's job can be unfinished. record.c knows what is in a record,
 * and kernels/ledger.c in that of work which several devices share.
 */
#ifndef PC_CHECKPOINT_H
#define PC_CHECKPOINT_H

#include "archive.h"
#include "platform.h"

#include <stdatomic.h>

struct pc_checkpoint {
    atomic_size_t references; /* pc_checkpoint_close drops one */
    char *path;
    double interval_ns;       /* 0 for the default */
    double saved_ns;          /* when the file was last brought up to date */
    double save_cost_ns;      /* how long that held up the job */
    struct archive image;     /* the file to be, without its checksum */
    _Atomic size_t record_at; /* where the current job's record starts, or would */
    bool has_unsaved_jobs;
    bool is_foreign;  /* no job has recognised the file as its own, so it must stay as it is */
    bool is_unwanted; /* the file goes with the last reference */
    atomic_bool is_in_use;

    /* The disk is slow, so a thread writes the image while the job goes on. */
    pc_thread writer;
    bool is_writing;
    int write_error; /* an errno */
};

void pc_checkpoint_retain(pc_checkpoint *checkpoint);

/* A reader of the current job's record and those after it; false if there is none. */
bool pc_checkpoint_find_record(const pc_checkpoint *checkpoint, struct archive *reader);
/* Drops the current job's record, and returns the archive for a new one. Not during a write. */
struct archive *pc_checkpoint_rewrite_record(pc_checkpoint *checkpoint);
/* The current job has finished, and its record has this size. */
void pc_checkpoint_pass_record(pc_checkpoint *checkpoint, size_t bytes);
/* Goes back to an earlier record_at, for jobs that will be run again. */
void pc_checkpoint_rewind(pc_checkpoint *checkpoint, size_t record_at);

double pc_checkpoint_interval_ns(const pc_checkpoint *checkpoint);
bool pc_checkpoint_is_due(const pc_checkpoint *checkpoint);
/* Gathering what to save began at started_ns. */
pc_status pc_checkpoint_start_write(pc_checkpoint *checkpoint, double started_ns);
/* Waits for the write, if one is under way, and tells how it went. */
pc_status pc_checkpoint_finish_write(pc_checkpoint *checkpoint);

pc_status pc_checkpoint_refuse(pc_checkpoint *checkpoint, const char *reason);

#endif
