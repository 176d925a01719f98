/*
 * A record is the job's identity, whether it has finished, and two digests of each buffer with its
 * contents if they differ. That of an unfinished job goes on with its program, its schedule, the
 * marks of the units that were skipped and the bank of those that are paused.
 */
#include "record.h"

#include "arithmetic.h"
#include "buffer.h"
#include "checkpoint.h"
#include "saved_program.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 32 << 20 };

/* Digests of everything that decides a job's result, but for what its buffers hold. */
struct identity {
    uint64_t source, shape, arguments;
};

/* The part of a schedule that is not learnt anew within a few launches. */
struct position {
    uint64_t next, retried_end, paused, block_pauses;
    double paused_done;
    uint64_t slots, slot_bytes, frames_at, bank_bytes;
};

struct contents {
    uint64_t at_start, when_saved; /* digests */
};

struct kept_buffer {
    pc_buffer *buffer; /* NULL in place of one that an earlier argument is too */
    struct contents contents;
    const void *changed; /* while resuming: its bytes in the record, if the job has changed it */
};

struct record {
    struct identity identity;
    struct saved_program saved;
    /* While resuming. The pointers lead into the checkpoint. */
    bool has_schedule;
    struct position position;
    const unsigned char *marks, *bank;

    size_t buffer_count;
    struct kept_buffer buffers[];
};

/* Each piece lands stride bytes after the last, so with 0 it takes room for only one. */
static pc_status read_and_digest(uint64_t *digest, pc_buffer *buffer, unsigned char *into,
                                 size_t stride)
{
    *digest = 0;
    for (uint64_t at = 0; at < buffer->bytes; at += PIECE_BYTES, into += stride) {
        size_t piece = (size_t)least(buffer->bytes - at, PIECE_BYTES);
        pc_status status = pc_buffer_read(buffer, at, piece, into);
        if (status)
            return status;
        *digest = pc_digest(*digest, into, piece);
    }
    return PC_OK;
}

static pc_status digest_buffer(uint64_t *digest, pc_buffer *buffer)
{
    unsigned char *piece = malloc((size_t)least(buffer->bytes, PIECE_BYTES));
    pc_status status = piece ? read_and_digest(digest, buffer, piece, 0) : pc_fail_host_memory();
    free(piece);
    return status;
}

static uint64_t digest_words(uint64_t earlier, uint64_t first, uint64_t second)
{
    return pc_digest(earlier, (uint64_t[]){first, second}, 2 * sizeof first);
}

static uint64_t digest_shape(const struct job *job)
{
    const struct shape *shape = &job->shape;
    uint64_t digest = digest_words(0, shape->first_block, shape->end_block);
    digest = pc_digest(digest, shape->grid, sizeof shape->grid);
    digest = pc_digest(digest, shape->block, sizeof shape->block);
    digest = pc_digest(digest, shape->global_offset, sizeof shape->global_offset);
    return digest_words(digest, shape->dimensions, job->arguments.shared_bytes);
}

static uint64_t digest_arguments(const struct job *job)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < job->kernel->info.parameter_count; i++) {
        const struct backend_arg *item = &job->arguments.items[i];
        digest = item->kind == BACKEND_ARG_VALUE ? pc_digest(digest, item->value, item->bytes)
                                                 : digest_words(digest, item->bytes, 0);
    }
    return digest;
}

static pc_status identify(struct record *record, const struct job *job)
{
    pc_buffer *const *buffers = job->arguments.buffers;
    record->identity = (struct identity){.source = pc_kernel_digest(job->kernel),
                                         .shape = digest_shape(job),
                                         .arguments = digest_arguments(job)};
    for (size_t i = 0; i < record->buffer_count; i++) {
        size_t first = 0;
        while (buffers[first] != buffers[i])
            first++;
        struct kept_buffer *kept = &record->buffers[i];
        kept->buffer = first == i ? buffers[i] : nullptr;
        record->identity.arguments =
            digest_words(record->identity.arguments, first, pc_buffer_size(buffers[i]));
        pc_status status =
            kept->buffer ? digest_buffer(&kept->contents.at_start, kept->buffer) : PC_OK;
        if (status)
            return status;
    }
    return PC_OK;
}

static pc_status fail_damaged(void)
{
    return pc_fail(PC_ERROR_CHECKPOINT, "it is damaged");
}

static pc_status check_identity(struct archive *reader, const struct job *job)
{
    const struct identity *own = &job->record->identity;
    struct identity saved = {};
    const char *name;
    pc_archive_text(reader, &name);
    PC_ARCHIVE(reader, saved);
    if (!name)
        return fail_damaged();
    if (strcmp(name, job->kernel->info.name) != 0)
        return pc_fail(PC_ERROR_CHECKPOINT, "it is from another kernel, %s", name);
    const char *difference = saved.source != own->source ? "another source or other options"
                             : saved.shape != own->shape ? "another grid, block or shared size"
                             : saved.arguments != own->arguments ? "other arguments"
                                                                 : nullptr;
    if (difference)
        return pc_fail(PC_ERROR_CHECKPOINT, "there kernel %s has %s", name, difference);
    return PC_OK;
}

static pc_status append_buffer(struct archive *writer, const struct kept_buffer *kept)
{
    struct contents contents = kept->contents;
    unsigned char *span = pc_archive_span(writer, sizeof contents + kept->buffer->bytes);
    if (!span)
        return pc_fail_host_memory();
    pc_status status =
        read_and_digest(&contents.when_saved, kept->buffer, span + sizeof contents, PIECE_BYTES);
    memcpy(span, &contents, sizeof contents);
    if (contents.when_saved == contents.at_start)
        writer->at -= (size_t)kept->buffer->bytes;
    return status;
}

/* They must hold the job's input or, when it is run again in one process, what it stopped at. */
static pc_status read_buffers(struct archive *reader, const struct job *job, bool is_finished)
{
    bool is_as_at_start = true, is_as_when_saved = !is_finished;
    for (size_t i = 0; i < job->record->buffer_count; i++) {
        struct kept_buffer *kept = &job->record->buffers[i];
        if (!kept->buffer)
            continue;
        uint64_t held = kept->contents.at_start;
        PC_ARCHIVE(reader, kept->contents);
        is_as_at_start = is_as_at_start && held == kept->contents.at_start;
        is_as_when_saved = is_as_when_saved && held == kept->contents.when_saved;
        if (kept->contents.when_saved != kept->contents.at_start)
            kept->changed = pc_archive_span(reader, kept->buffer->bytes);
    }
    if (reader->has_failed)
        return fail_damaged();
    if (!is_as_at_start && !is_as_when_saved)
        return pc_fail(PC_ERROR_CHECKPOINT, "there kernel %s has other input in its buffers",
                       job->kernel->info.name);
    return PC_OK;
}

static pc_status restore_buffers(const struct record *record)
{
    pc_status status = PC_OK;
    for (size_t i = 0; i < record->buffer_count && !status; i++) {
        const struct kept_buffer *kept = &record->buffers[i];
        if (kept->changed)
            status = pc_buffer_write(kept->buffer, 0, kept->buffer->bytes, kept->changed);
    }
    return status;
}

static uint64_t mark_count(const struct position *position)
{
    return position->retried_end - position->next;
}

/* Copies the marks that matter out of the ring, or into it. They wrap at most once. */
static pc_status copy_marks(struct job *job, const struct position *position, unsigned char *into,
                            const unsigned char *from)
{
    const struct backend *backend = job->device->backend;
    device_memory control = job->workspace.control.memory;
    pc_status status = PC_OK;
    for (uint64_t done = 0, piece; done < mark_count(position) && !status; done += piece) {
        uint64_t at = (position->next + done) % PC_MARKS, offset = sizeof(pc_control) + at;
        piece = least(mark_count(position) - done, PC_MARKS - at);
        status = into ? backend->read(job->device->context, control, offset, piece, into + done)
                      : backend->write(job->device->context, control, offset, piece, from + done);
    }
    return status;
}

static pc_status append_schedule(struct archive *writer, struct job *job)
{
    const struct schedule *schedule = &job->schedule;
    struct position position = {
        .next = schedule->next,
        .retried_end = schedule->retried_end,
        .paused = schedule->paused,
        .block_pauses = schedule->block_pauses,
        .paused_done = schedule->paused_done,
        .slots = schedule->slice.slots,
        .slot_bytes = schedule->slice.slot_bytes,
        .frames_at = schedule->slice.frames_at,
        .bank_bytes = schedule->paused ? schedule->pause_bytes / 2 : 0,
    };
    PC_ARCHIVE(writer, position);
    unsigned char *marks = pc_archive_span(writer, mark_count(&position) + position.bank_bytes);
    if (!marks)
        return pc_fail_host_memory();

    pc_device *device = job->device;
    pc_device_take_turn(device);
    pc_status status = pc_device_check(device);
    if (!status)
        status = copy_marks(job, &position, marks, nullptr);
    if (!status && position.bank_bytes)
        status = device->backend->read(device->context, job->workspace.pause.memory,
                                       schedule->slice.bank_at[0], position.bank_bytes,
                                       marks + mark_count(&position));
    return pc_device_end_turn(device, status);
}

bool pc_record_has_schedule(const struct job *job)
{
    return job->record && job->record->has_schedule;
}

pc_status pc_record_restore_schedule(struct job *job)
{
    const struct position *position = &job->record->position;
    struct schedule *schedule = &job->schedule;
    schedule->next = position->next;
    schedule->retried_end = position->retried_end;
    schedule->paused = (uint32_t)position->paused;
    schedule->block_pauses = position->block_pauses;
    schedule->paused_done = position->paused_done;
    if (position->bank_bytes) {
        schedule->slice.slots = (pc_u32)position->slots;
        schedule->slice.slot_bytes = position->slot_bytes;
        schedule->slice.frames_at = (pc_u32)position->frames_at;
        schedule->slice.bank_at[1] = position->bank_bytes;
        schedule->pause_bytes = 2 * position->bank_bytes;
    }
    pc_device *device = job->device;
    pc_status status = pc_workspace_acquire(&job->workspace, device, schedule->pause_bytes);
    if (!status)
        status = copy_marks(job, position, nullptr, job->record->marks);
    if (!status && position->bank_bytes)
        status = device->backend->write(device->context, job->workspace.pause.memory, 0,
                                        position->bank_bytes, job->record->bank);
    job->workspace.zeroed_bytes = 0;
    return status;
}

static pc_status append_program(struct archive *writer, const struct job *job)
{
    struct archive program = {};
    pc_program_save(&program, job->kernel, job->variant->program, job->pack);
    const void *bytes = program.bytes;
    pc_archive_block(writer, &bytes, &program.at);
    free(program.bytes);
    return program.has_failed ? pc_fail_host_memory() : PC_OK;
}

static pc_status read_unfinished(struct archive *reader, struct job *job)
{
    struct record *record = job->record;
    const void *program;
    size_t program_bytes;
    pc_archive_block(reader, &program, &program_bytes);
    PC_ARCHIVE(reader, record->position);
    record->marks = pc_archive_span(reader, mark_count(&record->position));
    record->bank = pc_archive_span(reader, record->position.bank_bytes);
    if (reader->has_failed || !program_bytes)
        return fail_damaged();
    pc_status status = pc_saved_program_load(&record->saved, job->kernel, program, program_bytes);
    if (status)
        return status;
    job->variant = &record->saved.variant;
    job->pack = record->saved.pack;
    record->has_schedule = true;
    return PC_OK;
}

static pc_status read_record(struct archive *reader, struct job *job, bool *is_finished)
{
    pc_status status = check_identity(reader, job);
    if (status)
        return status;
    PC_ARCHIVE(reader, *is_finished);
    status = read_buffers(reader, job, *is_finished);
    return status || *is_finished ? status : read_unfinished(reader, job);
}

static pc_status append_record(struct archive *writer, struct job *job)
{
    struct record *record = job->record;
    const char *name = job->kernel->info.name;
    pc_archive_text(writer, &name);
    PC_ARCHIVE(writer, record->identity);
    PC_ARCHIVE(writer, job->is_finished);
    pc_status status = PC_OK;
    for (size_t i = 0; i < record->buffer_count && !status; i++)
        if (record->buffers[i].buffer)
            status = append_buffer(writer, &record->buffers[i]);
    if (!status && !job->is_finished)
        status = append_program(writer, job);
    if (!status && !job->is_finished)
        status = append_schedule(writer, job);
    return !status && writer->has_failed ? pc_fail_host_memory() : status;
}

static pc_status create_record(struct job *job)
{
    const struct program *program = job->variant->program;
    size_t count = job->arguments.buffer_count;
    if (program->saves_addresses)
        return pc_fail(PC_ERROR_UNSUPPORTED,
                       "kernel %s cannot be checkpointed: its loops hold pointers whose buffer is "
                       "unknown, and another process would put that buffer elsewhere",
                       job->kernel->info.name);
    struct record *record = calloc(1, sizeof *record + count * sizeof record->buffers[0]);
    if (!record)
        return pc_fail_host_memory();
    if (atomic_exchange(&job->options.checkpoint->is_in_use, true)) {
        free(record);
        return pc_fail(PC_ERROR_ARGUMENT, "another job is using the checkpoint");
    }
    job->record = record;
    record->buffer_count = count;
    return identify(record, job);
}

pc_status pc_record_resume(struct job *job)
{
    pc_checkpoint *checkpoint = job->options.checkpoint;
    struct archive reader;
    pc_status status = create_record(job);
    if (status || !pc_checkpoint_find_record(checkpoint, &reader))
        return status;

    bool is_finished = false;
    status = read_record(&reader, job, &is_finished);
    if (status == PC_ERROR_CHECKPOINT)
        return pc_checkpoint_refuse(checkpoint, pc_last_error());
    if (!status)
        status = restore_buffers(job->record);
    if (status)
        return status;
    checkpoint->is_foreign = false;
    pc_log(&job->device->log, "%s: %s %s", job->kernel->info.name,
           is_finished ? "took its results from" : "resumed from", checkpoint->path);
    if (is_finished) {
        pc_checkpoint_pass_record(checkpoint, reader.at);
        pc_job_finish_whole(job);
    }
    return PC_OK;
}

static pc_status update_record(struct job *job)
{
    pc_checkpoint *checkpoint = job->options.checkpoint;
    struct archive *writer = pc_checkpoint_rewrite_record(checkpoint);
    size_t start = writer->at;
    pc_status status = append_record(writer, job);
    if (status) {
        pc_checkpoint_rewrite_record(checkpoint);
        return pc_fail(status, "cannot save the checkpoint %s: %s", checkpoint->path,
                       pc_last_error());
    }
    if (job->is_finished) {
        pc_checkpoint_pass_record(checkpoint, writer->at - start);
        checkpoint->has_unsaved_jobs = true;
    }
    return PC_OK;
}

pc_status pc_record_save(struct job *job, bool is_urgent)
{
    pc_checkpoint *checkpoint = job->options.checkpoint;
    bool is_due = is_urgent || pc_checkpoint_is_due(checkpoint);
    if (!is_due && !job->is_finished)
        return PC_OK;

    double started_ns = pc_now_ns();
    pc_status status = pc_checkpoint_finish_write(checkpoint);
    /* A save that failed is no reason to fail a job that has ended, nor to skip the last one. */
    if (!status || job->is_finished || is_urgent)
        status = update_record(job);
    if (status || !is_due)
        return status;
    pc_log(&job->device->log, "%s: saving %zu bytes to %s", job->kernel->info.name,
           checkpoint->image.at, checkpoint->path);
    status = pc_checkpoint_start_write(checkpoint, started_ns);
    return !status && is_urgent ? pc_checkpoint_finish_write(checkpoint) : status;
}

void pc_record_release(struct job *job)
{
    if (!job->record)
        return;
    pc_saved_program_release(&job->record->saved, job->device);
    free(job->record);
    atomic_store(&job->options.checkpoint->is_in_use, false);
}
