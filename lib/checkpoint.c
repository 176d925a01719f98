#include "checkpoint.h"

#include "platform_durable.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char SIGNATURE[] = "portcompute checkpoint\n";
/* A release that raises this must go on reading the earlier formats. */
static const uint64_t FORMAT_VERSION = 1;
enum { HEADER_BYTES = sizeof SIGNATURE + sizeof FORMAT_VERSION };

static const double DEFAULT_INTERVAL_NS = 60e9;
/* Where saving is slow the default interval stretches, so that it costs under 2% of the job. */
static const double INTERVAL_OVER_COST = 60;

pc_status pc_checkpoint_refuse(pc_checkpoint *checkpoint, const char *reason)
{
    checkpoint->is_foreign = true;
    return pc_fail(PC_ERROR_CHECKPOINT,
                   "cannot resume from %s: %s. The file is left as it is; to start afresh, name "
                   "another or remove it",
                   checkpoint->path, reason);
}

static pc_status check_file(pc_checkpoint *checkpoint)
{
    struct archive *image = &checkpoint->image;
    uint64_t checksum, version;
    if (image->limit < sizeof SIGNATURE || memcmp(image->bytes, SIGNATURE, sizeof SIGNATURE) != 0)
        return pc_checkpoint_refuse(checkpoint,
                                    image->limit ? "it is not a checkpoint" : "it is empty");
    if (image->limit < HEADER_BYTES + sizeof checksum)
        return pc_checkpoint_refuse(checkpoint, "it is damaged: it has been cut short");
    image->at = image->limit - sizeof checksum;
    memcpy(&checksum, image->bytes + image->at, sizeof checksum);
    if (checksum != pc_digest(0, image->bytes, image->at))
        return pc_checkpoint_refuse(checkpoint, "it is damaged: its checksum is wrong");
    memcpy(&version, image->bytes + sizeof SIGNATURE, sizeof version);
    if (version != FORMAT_VERSION)
        return pc_checkpoint_refuse(checkpoint, "a later release of portcompute wrote it");
    return PC_OK;
}

static pc_status load(pc_checkpoint *checkpoint, const char *path)
{
    struct archive *image = &checkpoint->image;
    checkpoint->path = pc_durable_locate(path);
    if (!checkpoint->path)
        return pc_fail(PC_ERROR_IO, "cannot keep a checkpoint in %s: %s", path, strerror(errno));
    image->bytes = (unsigned char *)pc_file_read(checkpoint->path, &image->limit);
    checkpoint->is_foreign = image->bytes != nullptr;
    if (image->bytes)
        return check_file(checkpoint);
    if (errno != ENOENT)
        return pc_fail(PC_ERROR_IO, "cannot read the checkpoint %s: %s", path, strerror(errno));

    *image = (struct archive){};
    unsigned char *header = pc_archive_span(image, HEADER_BYTES);
    if (!header)
        return pc_fail_host_memory();
    memcpy(header, SIGNATURE, sizeof SIGNATURE);
    memcpy(header + sizeof SIGNATURE, &FORMAT_VERSION, sizeof FORMAT_VERSION);
    return PC_OK;
}

static void release(pc_checkpoint *checkpoint)
{
    free(checkpoint->image.bytes);
    free(checkpoint->path);
    free(checkpoint);
}

pc_status pc_checkpoint_open(pc_checkpoint **checkpoint, const char *path, double interval_seconds)
{
    if (!checkpoint)
        return pc_fail_null("the place for the checkpoint");
    *checkpoint = nullptr;
    if (!path)
        return pc_fail_null("the checkpoint's path");
    if (!(interval_seconds >= 0))
        return pc_fail(PC_ERROR_ARGUMENT, "interval_seconds is %g, but must be positive",
                       interval_seconds);
    pc_checkpoint *opened = malloc(sizeof *opened);
    if (!opened)
        return pc_fail_host_memory();
    *opened = (pc_checkpoint){.references = 1,
                              .interval_ns = interval_seconds * 1e9,
                              .saved_ns = pc_now_ns(),
                              .record_at = HEADER_BYTES};
    pc_status status = load(opened, path);
    if (status)
        release(opened);
    else
        *checkpoint = opened;
    return status;
}

void pc_checkpoint_retain(pc_checkpoint *checkpoint)
{
    atomic_fetch_add(&checkpoint->references, 1);
}

bool pc_checkpoint_find_record(const pc_checkpoint *checkpoint, struct archive *reader)
{
    const struct archive *image = &checkpoint->image;
    *reader =
        pc_archive_reader(image->bytes + checkpoint->record_at, image->at - checkpoint->record_at);
    return reader->limit > 0;
}

struct archive *pc_checkpoint_rewrite_record(pc_checkpoint *checkpoint)
{
    checkpoint->image.at = checkpoint->record_at;
    checkpoint->image.has_failed = false;
    return &checkpoint->image;
}

void pc_checkpoint_pass_record(pc_checkpoint *checkpoint, size_t bytes)
{
    checkpoint->record_at += bytes;
}

void pc_checkpoint_rewind(pc_checkpoint *checkpoint, size_t record_at)
{
    if (atomic_exchange(&checkpoint->is_in_use, true))
        return;
    checkpoint->record_at = record_at;
    atomic_store(&checkpoint->is_in_use, false);
}

double pc_checkpoint_interval_ns(const pc_checkpoint *checkpoint)
{
    if (checkpoint->interval_ns > 0)
        return checkpoint->interval_ns;
    return fmax(DEFAULT_INTERVAL_NS, INTERVAL_OVER_COST * checkpoint->save_cost_ns);
}

bool pc_checkpoint_is_due(const pc_checkpoint *checkpoint)
{
    return pc_now_ns() - checkpoint->saved_ns >= pc_checkpoint_interval_ns(checkpoint);
}

static void *write_image(void *argument)
{
    pc_checkpoint *checkpoint = argument;
    const struct archive *image = &checkpoint->image;
    uint64_t checksum = pc_digest(0, image->bytes, image->at);
    memcpy(image->bytes + image->at, &checksum, sizeof checksum);
    bool is_written = pc_durable_write(checkpoint->path, image->bytes, image->at + sizeof checksum);
    checkpoint->write_error = is_written ? 0 : errno;
    return nullptr;
}

pc_status pc_checkpoint_start_write(pc_checkpoint *checkpoint, double started_ns)
{
    if (!pc_archive_span(&checkpoint->image, sizeof(uint64_t)))
        return pc_fail_host_memory();
    checkpoint->image.at -= sizeof(uint64_t);
    pc_status status = pc_thread_start(&checkpoint->writer, write_image, checkpoint);
    checkpoint->is_writing = !status;
    checkpoint->saved_ns = pc_now_ns();
    checkpoint->save_cost_ns = checkpoint->saved_ns - started_ns;
    return status;
}

pc_status pc_checkpoint_finish_write(pc_checkpoint *checkpoint)
{
    if (!checkpoint->is_writing)
        return PC_OK;
    pc_thread_join(checkpoint->writer);
    checkpoint->is_writing = false;
    if (checkpoint->write_error)
        return pc_fail(PC_ERROR_IO, "cannot save the checkpoint %s: %s; any earlier one is intact",
                       checkpoint->path, strerror(checkpoint->write_error));
    checkpoint->has_unsaved_jobs = false;
    return PC_OK;
}

static pc_status save_finished_jobs(pc_checkpoint *checkpoint)
{
    pc_status status = pc_checkpoint_finish_write(checkpoint);
    if (!status && checkpoint->has_unsaved_jobs)
        status = pc_checkpoint_start_write(checkpoint, pc_now_ns());
    return status ? status : pc_checkpoint_finish_write(checkpoint);
}

static pc_status remove_file(pc_checkpoint *checkpoint)
{
    if (checkpoint->is_writing)
        pc_thread_join(checkpoint->writer);
    if (checkpoint->is_foreign || pc_durable_remove(checkpoint->path, SIGNATURE))
        return PC_OK;
    return pc_fail(PC_ERROR_IO, "cannot remove the checkpoint %s: %s", checkpoint->path,
                   strerror(errno));
}

pc_status pc_checkpoint_close(pc_checkpoint *checkpoint)
{
    if (!checkpoint || pc_is_forked() || atomic_fetch_sub(&checkpoint->references, 1) > 1)
        return PC_OK;
    pc_status status =
        checkpoint->is_unwanted ? remove_file(checkpoint) : save_finished_jobs(checkpoint);
    release(checkpoint);
    return status;
}

pc_status pc_checkpoint_remove(pc_checkpoint *checkpoint)
{
    if (checkpoint)
        checkpoint->is_unwanted = true;
    return pc_checkpoint_close(checkpoint);
}
