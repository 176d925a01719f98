#include "slicing.h"

#include <jansson.h>
#include <unistd.h>

enum { USUAL_CHUNK = 300, SMALLER_BY = 16, VAST_SECONDS = 2 };

static void add_to_mean(struct mean *mean, enum target_id target, double ratio)
{
    if (isnan(ratio))
        return;
    mean->log_sum += log(ratio);
    mean->count++;
    set_figure(target, exp(mean->log_sum / mean->count), label("%.0f cases", mean->count).text);
}

static void add_note(struct label *notes, const char *note)
{
    *notes = label("%s%s%s", notes->text, *notes->text ? "; " : "", note);
}

struct sliced_timings {
    struct timing usual, brief;
};

static struct sliced_timings time_both_slices(struct trial *trial)
{
    const char *name = trial->task->name;
    struct sliced_timings own;
    own.usual = time_library(trial, SLICE_MS, true);
    own.brief = time_library(trial, SHORT_SLICE_MS, true);
    require(own.usual.digest == own.brief.digest ||
            cli_fail("the result of %s depends on the slices", name));
    offer_figure(TARGET_LONGEST, own.usual.longest_ms, name);
    offer_figure(TARGET_SHORT_LONGEST, own.brief.longest_ms, name);
    return own;
}

struct chunk_timings {
    struct chunking usual, best;
};

static struct chunk_timings time_both_chunkings(struct trial *trial, const struct timing *plain,
                                                struct label *notes)
{
    struct chunk_timings chunks = {{.ms = NAN}, {.blocks = NAN, .ms = NAN}};
    if (isnan(plain->ms))
        return chunks;
    chunks.usual = time_chunks(trial, USUAL_CHUNK);
    if (chunks.usual.is_scaled)
        add_note(notes, "chunks of 300 scaled from the first");
    else if (take_digest(trial) != plain->digest)
        add_note(notes, "the chunks' bits differ from plain");
    chunks.best = find_best_chunks(trial, plain->ms);
    if (isnan(chunks.best.ms))
        add_note(notes, "no chunk fits a slice");
    if (chunks.best.is_scaled)
        add_note(notes, "best chunks scaled from the first");
    if (trial->task->traits & CLIFF)
        add_note(notes, label("one costly block takes %.3g ms", last_block_ms(trial)).text);
    return chunks;
}

static void add_large(struct trial *trial, struct means *means)
{
    const char *name = trial->task->name;
    const struct sliced_timings own = time_both_slices(trial);
    const struct timing plain = time_plain(trial, own.usual.ms);
    const double ratio = own.usual.ms / plain.ms, brief_ratio = own.brief.ms / plain.ms;
    struct label notes = {};
    if (trial->task->traits & UNTUNED) {
        add_note(&notes, "untuned");
        add_to_mean(&means->untuned, TARGET_UNTUNED_MEAN, ratio);
    }
    if (!isnan(plain.ms) && plain.digest != own.usual.digest)
        add_note(&notes, "bits differ from plain");
    const struct chunk_timings chunks = time_both_chunkings(trial, &plain, &notes);

    add_row("Large sizes", name,
            FIGURES({"plain ms", plain.ms}, {"10 ms slices", ratio},
                    {"longest at 10", own.usual.longest_ms}, {"1 ms slices", brief_ratio},
                    {"longest at 1", own.brief.longest_ms},
                    {"chunks of 300", chunks.usual.ms / plain.ms},
                    {"best chunks", chunks.best.ms / plain.ms},
                    {"their blocks", chunks.best.blocks}),
            notes.text);
    add_to_mean(&means->all, TARGET_MEAN, ratio);
    offer_figure(TARGET_WORST, ratio, name);
    add_to_mean(&means->short_slices, TARGET_SHORT_MEAN, brief_ratio);
    offer_figure(TARGET_SHORT_WORST, brief_ratio, name);
    add_to_mean(&means->usual_chunks, TARGET_USUAL_CHUNKS, chunks.usual.ms / own.usual.ms);
    offer_figure(TARGET_BEST_CHUNKS, own.usual.ms / chunks.best.ms, name);
}

static void add_small(struct trial *trial, struct means *means)
{
    trial->size = trial->task->reduced;
    if (!trial->rig->takes_full_sizes)
        trial->size.grid[0] = (trial->size.grid[0] + SMALLER_BY - 1) / SMALLER_BY;
    const double own_ms = time_library(trial, SLICE_MS, false).ms;
    const double plain_ms = time_plain(trial, own_ms).ms;
    add_row("Small sizes", trial->task->name,
            FIGURES({"plain ms", plain_ms}, {"10 ms slices", own_ms / plain_ms}), nullptr);
    add_to_mean(&means->small, TARGET_SMALL_MEAN, own_ms / plain_ms);
    offer_figure(TARGET_SMALL_WORST, own_ms / plain_ms, trial->task->name);
}

static void add_portable(struct trial *trial, struct means *means)
{
    trial->is_portable = has_form(trial->rig, PORTABLE);
    if (!trial->is_portable)
        return;
    const struct timing own = time_library(trial, SLICE_MS, true);
    const struct timing plain = time_plain(trial, own.ms);
    add_row("As for other makers' GPUs", trial->task->name,
            FIGURES({"plain ms", plain.ms}, {"10 ms slices", own.ms / plain.ms},
                    {"longest at 10", own.longest_ms}),
            isnan(plain.ms) || plain.digest == own.digest ? nullptr : "bits differ from plain");
    add_to_mean(&means->portable, TARGET_PORTABLE_MEAN, own.ms / plain.ms);
}

/* The library's time is no guide to this one, so the estimate comes from one row of the grid. */
static double plain_tiny_ms(struct rig *rig, const struct trial *like)
{
    struct trial trial = start_trial(rig, like->task);
    trial.size = like->size;
    trial.size.grid[1] = 1;
    const double row_ms = time_plain(&trial, 0).ms;
    trial.size = like->size;
    const double ms = time_plain(&trial, row_ms * trial.size.grid[1]).ms;
    end_trial(&trial);
    return ms;
}

/* The same card through CUDA, or NULL. */
static pc_device *open_through_cuda(const pc_device_info *card)
{
    pc_device *device = nullptr;
    const pc_backend_info *backend;
    for (size_t i = 0; card->pci_address && (backend = pc_backend_get(i)); i++)
        for (size_t j = 0; strcmp(backend->name, "cuda") == 0 && j < backend->device_count; j++) {
            const char *address = backend->devices[j]->pci_address;
            if (!device && address && strcmp(address, card->pci_address) == 0)
                require(!pc_device_open(
                    &device, PC_DEVICE_OPTIONS(.backend = "cuda", .device = label("%zu", j).text)));
        }
    return device;
}

/* One that this opens lasts as long as the process, since opening is slow. */
static struct rig *cuda_rig(struct rig *rig)
{
    static struct rig twin;
    if (strcmp(rig->info->backend, "cuda") == 0)
        return rig;
    pc_device *device = twin.device ? nullptr : open_through_cuda(rig->info);
    if (device) {
        twin = make_rig(device);
        twin.takes_full_sizes = rig->takes_full_sizes;
    }
    return twin.device ? &twin : nullptr;
}

static void add_tiny(struct trial *trial, struct means *)
{
    const struct sliced_timings own = time_both_slices(trial);
    struct rig *cuda = cuda_rig(trial->rig);
    const double plain_ms = plain_tiny_ms(cuda ? cuda : trial->rig, trial);
    const char *baseline = cuda ? "against CUDA" : "against OpenCL, for want of CUDA";
    add_row("Tiny blocks", trial->task->name,
            FIGURES({"plain ms", plain_ms}, {"library ms", own.usual.ms},
                    {"speed-up", plain_ms / own.usual.ms}),
            baseline);
    set_figure(trial->task->block[0] == 1 ? TARGET_BLOCKS_OF_1 : TARGET_BLOCKS_OF_32,
               plain_ms / own.usual.ms, baseline);
}

/* A device that needs long for the whole grid is timed on part of it. */
static void add_vast(struct trial *trial, struct means *)
{
    pc_progress report = PC_PROGRESS_INIT;
    trial->size.grid[1] = 1;
    require(!run_library(trial, nullptr));
    trial->size = trial->task->full;
    pc_status status =
        run_library(trial, PC_JOB_OPTIONS(.timeout_seconds = VAST_SECONDS, .report = &report));
    require(!status || status == PC_ERROR_TIME_LIMIT);
    struct timing own = {report.seconds * 1e3 / report.fraction, report.longest_launch_ms, 0};
    if (own.ms < VAST_SECONDS * 1e3 / 10)
        own = time_both_slices(trial).usual;
    const char *note = status ? "scaled from the first blocks" : nullptr;
    add_row("Largest grid", "65,535 x 65,535",
            FIGURES({"library ms", own.ms}, {"longest at 10", own.longest_ms}), note);
    set_figure(TARGET_LARGEST_GRID, own.ms, note);
}

struct command_runs {
    struct trial *trial;
    const char *source_path;
    int status;
    double job_ms, process_ms;
};

static void run_command(struct command_runs *runs)
{
    const struct raw_launch raw = trial_launch(runs->trial);
    const struct label grid = label("--grid=%u,%u", raw.grid[0], raw.grid[1]),
                       block = label("--block=%u,%u", raw.block[0], raw.block[1]),
                       n = label("%d", raw.numbers[0]), m = label("%d", raw.numbers[1]),
                       zeros = label("out:/dev/null:%.0f", (double)trial_blocks(runs->trial) *
                                                               raw.block[0] * raw.block[1] *
                                                               sizeof(float));
    const char *const words[] = {
        "./portcompute", "run",      runs->source_path, "run",  grid.text, block.text, "--report=-",
        zeros.text,      zeros.text, zeros.text,        n.text, m.text,    nullptr};
    FILE *output = tmpfile();
    require(output || cli_fail_errno("create", "a temporary file"));
    const double started = now_ms();
    runs->status = finish(start_program(words, output));
    runs->process_ms = now_ms() - started;
    require(fseek(output, 0, SEEK_SET) == 0 || cli_fail_errno("read", "a temporary file"));
    json_t *report = json_loadf(output, 0, nullptr);
    runs->job_ms = json_number_value(json_object_get(report, "seconds")) * 1e3;
    json_decref(report);
    fclose(output);
}

static void add_command(struct trial *trial, struct means *)
{
    const double own_ms = time_library(trial, SLICE_MS, false).ms;
    const double plain_ms = time_plain(trial, own_ms).ms;
    const struct label path = label("bench-%ld.cu", (long)getpid());
    char *source = case_source(trial->task);
    FILE *file = fopen(path.text, "w");
    require((file && fputs(source, file) >= 0 && !fclose(file)) ||
            cli_fail_errno("write", path.text));
    free(source);
    struct command_runs runs = {.trial = trial, .source_path = path.text};
    /* PoCL compiles during the first launch. */
    for (int run = trial->rig->info->is_gpu; run < 2; run++)
        run_command(&runs);
    remove(path.text);
    require((!runs.status && runs.job_ms > 0) ||
            cli_fail("./portcompute gave status %d", runs.status));
    add_row("Through the command", trial->task->name,
            FIGURES({"plain ms", plain_ms}, {"API", own_ms / plain_ms},
                    {"command", runs.job_ms / plain_ms}, {"whole process ms", runs.process_ms}),
            nullptr);
    offer_figure(TARGET_COMMAND, runs.job_ms / plain_ms, trial->task->name);
}

const struct table tables[TABLE_COUNT] = {
    {"large", 0, TINY | VAST, add_large},       {"small", 0, TINY | VAST, add_small},
    {"portable", 0, TINY | VAST, add_portable}, {"vast", VAST, 0, add_vast},
    {"command", COMMAND, 0, add_command},       {"tiny", TINY, 0, add_tiny},
};
