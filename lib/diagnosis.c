#include "diagnosis.h"

#include "number.h"

#include <inttypes.h>
#include <math.h>

struct phrase {
    char text[160];
};

static struct phrase duration(double ns)
{
    struct phrase phrase;
    bool is_long = ns >= 1e9;
    (void)snprintf(phrase.text, sizeof phrase.text, "%.2f %s", ns / (is_long ? 1e9 : 1e6),
                   is_long ? "s" : "ms");
    return phrase;
}

static struct phrase blocks_in_flight(const struct job *job)
{
    const pc_slice *slice = &job->schedule.slice;
    uint64_t first = job->shape.first_block, end = job->shape.end_block, resumed = 0;
    if (job->variant->program->is_cut) {
        first = slice->first_block;
        end = slice->blocks || first < end ? first + slice->blocks : end;
        resumed = (uint64_t)slice->resumed * slice->unit_blocks;
    }
    struct phrase phrase;
    if (first >= end) {
        (void)snprintf(phrase.text, sizeof phrase.text,
                       "%" PRIu64 " resumed block%s from below block %" PRIu64 " of %" PRIu64,
                       resumed, resumed == 1 ? "" : "s", end, job->shape.grid_blocks);
        return phrase;
    }
    int used =
        snprintf(phrase.text, sizeof phrase.text, "blocks %" PRIu64 " to %" PRIu64 " of %" PRIu64,
                 first, end - 1, job->shape.grid_blocks);
    if (resumed)
        (void)snprintf(phrase.text + used, sizeof phrase.text - (size_t)used,
                       " and %" PRIu64 " resumed", resumed);
    return phrase;
}

static void advise_on_timeout(const struct job *job, pc_status status)
{
    const pc_kernel_info *info = &job->kernel->info;
    if (!info->grid_is_cut || !info->loops_pause)
        pc_fail(status, "%s. The launch could not be kept short: %s", pc_last_error(),
                info->limitation ? info->limitation : "it was compiled as one whole launch");
    else if (!job->device->context->is_hung)
        pc_fail(status, "%s. The slice was %s; PORTCOMPUTE_SLICE_MS sets a shorter one",
                pc_last_error(), duration(job->slice_ns).text);
}

pc_status pc_diagnose_launch(const struct job *job, pc_status status, double elapsed_ns)
{
    pc_fail(status, "kernel %s failed in %s, after %s of launch %" PRIu64 ": %s",
            job->kernel->info.name, blocks_in_flight(job).text, duration(elapsed_ns).text,
            job->progress.launches, pc_last_error());
    if (status == PC_ERROR_WATCHDOG || status == PC_ERROR_INCOMPLETE ||
        job->device->context->is_hung)
        advise_on_timeout(job, status);
    /* The end of the turn tells of a lost device. */
    if (!job->device->context->damage)
        pc_fail(status, "%s. The job's results are incomplete, but the device can go on",
                pc_last_error());
    return status;
}

/* NULL for 0, and for a number that a kernel's stray write put in the report. */
static const struct program_site *find_site(const struct job *job, uint32_t number)
{
    const struct program *program = job->variant->program;
    return number && number <= program->site_count ? &program->sites[number - 1] : nullptr;
}

static struct number_text bound_value(const struct program_site *site, uint64_t bits)
{
    pc_arg bound = pc_arg_unsigned(bits);
    if (site->bound_kind == PC_PARAMETER_SIGNED)
        bound.kind = PC_ARG_SIGNED;
    else if (site->bound_kind == PC_PARAMETER_FLOAT)
        bound.kind = PC_ARG_FLOAT;
    return pc_number_format(bound);
}

pc_status pc_diagnose_stop(const struct job *job, const pc_report *report)
{
    const char *name = job->kernel->info.name;
    const struct program_site *site = find_site(job, report->stop_site);
    if (site && site->assertion)
        return pc_fail(PC_ERROR_FAULT,
                       "%s:%u: kernel %s failed the assertion `%s` in %s. The device can go on",
                       site->file, site->line, name, site->assertion, blocks_in_flight(job).text);
    if (site && site->counter && !site->bound)
        return pc_fail(PC_ERROR_ENDLESS_LOOP,
                       "%s:%u: this loop of kernel %s can never end: its counter `%s`, of type %s, "
                       "cannot get past its bound of %s. Give `%s` a type that can",
                       site->file, site->line, name, site->counter, site->counter_type,
                       bound_value(site, report->stop_value).text, site->counter);
    if (site && site->counter)
        return pc_fail(PC_ERROR_ENDLESS_LOOP,
                       "%s:%u: this loop of kernel %s can never end: its counter `%s`, of type %s, "
                       "cannot reach the bound `%s`, which is %s. Give `%s` a wider type",
                       site->file, site->line, name, site->counter, site->counter_type, site->bound,
                       bound_value(site, report->stop_value).text, site->counter);
    return pc_fail(PC_ERROR_FAULT, "kernel %s wrote outside its buffers in %s", name,
                   blocks_in_flight(job).text);
}

pc_status pc_diagnose_interruption(const struct job *job, pc_status reason)
{
    const pc_progress *progress = &job->progress;
    const char *name = job->kernel->info.name;
    if (reason == PC_ERROR_CANCELLED)
        pc_fail(reason, "kernel %s was cancelled after %s", name,
                duration(progress->seconds * 1e9).text);
    else
        pc_fail(reason, "kernel %s reached its time limit of %g s", name,
                job->options.timeout_seconds);
    const struct program_site *site = find_site(job, job->pause_site);
    if (site)
        pc_fail(reason, "%s in the loop at %s:%u", pc_last_error(), site->file, site->line);
    return pc_fail(reason, "%s, with %" PRIu64 " of %" PRIu64 " blocks finished (%.0f%% done)",
                   pc_last_error(), progress->blocks_done, progress->blocks_total,
                   floor(progress->fraction * 100));
}
