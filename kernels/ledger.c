#include "ledger.h"

#include "checkpoint.h"

#include <stdlib.h>
#include <string.h>

/* In the place where a launch's record has its kernel's name. */
static const char RECORD_NAME[] = "which several devices shared";

static bool read_name(struct archive *reader)
{
    const char *name;
    pc_archive_text(reader, &name);
    return name && strcmp(name, RECORD_NAME) == 0;
}

bool pc_ledger_is_next(const pc_checkpoint *checkpoint)
{
    struct archive reader;
    return checkpoint && pc_checkpoint_find_record(checkpoint, &reader) && read_name(&reader);
}

static void archive_results(struct archive *archive, pc_ledger *ledger)
{
    pc_archive_object(archive, ledger->is_done, (size_t)ledger->task->part_count);
    pc_archive_object(archive, ledger->task->output, ledger->task->output_bytes);
}

static pc_status read_record(pc_ledger *ledger, struct archive *reader)
{
    pc_checkpoint *checkpoint = ledger->checkpoint;
    uint64_t identity = 0;
    if (!read_name(reader))
        return pc_checkpoint_refuse(checkpoint, "a job on one device wrote it, and only such a job "
                                                "can go on with it");
    PC_ARCHIVE(reader, identity);
    if (identity != ledger->identity)
        return pc_checkpoint_refuse(checkpoint, "it is for other input, or another share of it");
    archive_results(reader, ledger);
    if (reader->has_failed)
        return pc_checkpoint_refuse(checkpoint, "it is damaged");
    for (uint64_t part = 0; part < ledger->task->part_count; part++)
        ledger->done += ledger->is_done[part];
    ledger->recorded = ledger->done;
    ledger->record_bytes = reader->at;
    checkpoint->is_foreign = false;
    return PC_OK;
}

pc_status pc_ledger_open(pc_ledger *ledger, const pc_task *task, pc_checkpoint *checkpoint)
{
    *ledger = (pc_ledger){task, .is_done = calloc((size_t)task->part_count, sizeof(bool))};
    if (!ledger->is_done)
        return pc_fail_host_memory();
    if (!checkpoint)
        return PC_OK;
    if (atomic_exchange(&checkpoint->is_in_use, true))
        return pc_fail(PC_ERROR_ARGUMENT, "another job is using the checkpoint");
    ledger->checkpoint = checkpoint;
    const uint64_t range[] = {task->first_part, task->part_count};
    ledger->identity = pc_digest(task->digest(task->input), range, sizeof range);
    struct archive reader;
    return pc_checkpoint_find_record(checkpoint, &reader) ? read_record(ledger, &reader) : PC_OK;
}

void pc_ledger_enter(pc_ledger *ledger, const void *state, uint64_t first, uint64_t count)
{
    ledger->task->keep(ledger->task->output, state);
    memset(ledger->is_done + first, true, (size_t)count);
    ledger->done += count;
}

/* No write may be under way. */
static pc_status update_record(pc_ledger *ledger)
{
    struct archive *writer = pc_checkpoint_rewrite_record(ledger->checkpoint);
    size_t start = writer->at;
    const char *name = RECORD_NAME;
    pc_archive_text(writer, &name);
    PC_ARCHIVE(writer, ledger->identity);
    archive_results(writer, ledger);
    if (writer->has_failed) {
        pc_checkpoint_rewrite_record(ledger->checkpoint);
        return pc_fail_host_memory();
    }
    ledger->recorded = ledger->done;
    ledger->record_bytes = writer->at - start;
    ledger->checkpoint->has_unsaved_jobs = true;
    return PC_OK;
}

pc_status pc_ledger_save_if_due(pc_ledger *ledger)
{
    pc_checkpoint *checkpoint = ledger->checkpoint;
    if (!checkpoint || ledger->recorded == ledger->done || !pc_checkpoint_is_due(checkpoint))
        return PC_OK;
    double started_ns = pc_now_ns();
    pc_status status = pc_checkpoint_finish_write(checkpoint);
    if (!status)
        status = update_record(ledger);
    return status ? status : pc_checkpoint_start_write(checkpoint, started_ns);
}

/* An earlier save that failed is no reason to skip this one. */
static pc_status update_last_record(pc_ledger *ledger)
{
    (void)pc_checkpoint_finish_write(ledger->checkpoint);
    return ledger->recorded == ledger->done ? PC_OK : update_record(ledger);
}

static pc_status save_after_failure(pc_ledger *ledger, pc_status reason)
{
    pc_status status = update_last_record(ledger);
    if (!status)
        status = pc_checkpoint_start_write(ledger->checkpoint, pc_now_ns());
    if (!status)
        status = pc_checkpoint_finish_write(ledger->checkpoint);
    return status ? status : pc_fail(reason, "%s. Its checkpoint is saved", pc_last_error());
}

pc_status pc_ledger_close(pc_ledger *ledger, pc_status status)
{
    pc_checkpoint *checkpoint = ledger->checkpoint;
    if (checkpoint && ledger->done)
        status = status ? save_after_failure(ledger, status) : update_last_record(ledger);
    if (checkpoint && !status)
        pc_checkpoint_pass_record(checkpoint, ledger->record_bytes);
    if (checkpoint)
        atomic_store(&checkpoint->is_in_use, false);
    free(ledger->is_done);
    return status;
}
