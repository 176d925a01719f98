#include "slicing.h"
#include "testing.h"
#include "tests/support/untouched.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DIGESTED_BYTES = 1 << 20, ASSUMED_WATCHDOG_MS = 1000, WATCHDOG_MARGIN = 4 };

struct rig make_rig(pc_device *device)
{
    const pc_device_info *info = pc_device_get_info(device);
    const uint64_t bytes = sizeof(float) * (FULL_FLOATS + 1ull);
    return (struct rig){
        .device = device,
        .info = info,
        .takes_full_sizes =
            info->is_gpu && info->max_buffer_bytes >= bytes && info->memory_bytes >= 7 * bytes,
    };
}

void free_rig(struct rig *rig)
{
    for (size_t i = 0; i < COUNT_OF(rig->buffers); i++)
        pc_buffer_destroy(rig->buffers[i]);
    pc_device_close(rig->device);
}

static pc_buffer *const *filled_buffers(struct rig *rig)
{
    static const char source[] =
        "__global__ void fill(float *a, unsigned salt) {"
        "  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, hash = (i + salt) * 2654435761u;"
        "  hash = (hash ^ hash >> 15) * 2246822519u;"
        "  a[i] = ((hash ^ hash >> 13) >> 8) / 16777216.0f; }";
    if (rig->buffers[0])
        return rig->buffers;
    const uint64_t floats = rig->takes_full_sizes ? FULL_FLOATS : REDUCED_FLOATS;
    pc_kernel *fill;
    require(!pc_kernel_compile(&fill, rig->device, source, "fill", nullptr));
    for (unsigned i = 0; i < COUNT_OF(rig->buffers); i++)
        require(!pc_buffer_create(&rig->buffers[i], rig->device, sizeof(float) * (floats + 1),
                                  nullptr) &&
                !pc_run(fill, PC_LAUNCH(.grid = {floats / 256}, .block = {256}),
                        PC_ARGS(rig->buffers[i], i << 30)));
    pc_kernel_destroy(fill);
    return rig->buffers;
}

struct trial start_trial(struct rig *rig, const struct bench_case *task)
{
    return (struct trial){
        .rig = rig, .task = task, .size = rig->takes_full_sizes ? task->full : task->reduced};
}

void end_trial(struct trial *trial)
{
    for (size_t form = 0; form < FORM_COUNT; form++)
        pc_kernel_destroy(trial->kernels[form]);
}

bool has_form(const struct rig *rig, enum form form)
{
    const pc_device_info *info = rig->info;
    return form != PORTABLE ||
           (info->is_gpu && info->has_clock && !strcmp(info->backend, "opencl"));
}

pc_kernel *trial_kernel(struct trial *trial, enum form form)
{
    if (!trial->kernels[form]) {
        char *source =
            form == CHUNKED ? chunk_source(trial->task, &trial->size) : case_source(trial->task);
        pc_device_knobs(trial->rig->device)->no_clock = form == PORTABLE;
        require(!(form == SLICED || form == PORTABLE ? pc_kernel_compile : compile_untouched)(
            &trial->kernels[form], trial->rig->device, source, "run", nullptr));
        pc_device_knobs(trial->rig->device)->no_clock = false;
        free(source);
    }
    return trial->kernels[form];
}

struct raw_launch trial_launch(const struct trial *trial)
{
    pc_buffer *const *buffers = filled_buffers(trial->rig);
    return (struct raw_launch){{buffers[0], buffers[1], buffers[2]},
                               {trial->size.n, trial->size.m},
                               {trial->size.grid[0], trial->size.grid[1]},
                               {trial->task->block[0], trial->task->block[1]}};
}

uint64_t trial_blocks(const struct trial *trial)
{
    return (uint64_t)trial->size.grid[0] * trial->size.grid[1];
}

uint64_t take_digest(const struct trial *trial)
{
    static char output[DIGESTED_BYTES];
    pc_buffer *buffer = filled_buffers(trial->rig)[0];
    require(!pc_buffer_read(buffer, 0, sizeof output, output) &&
            !pc_buffer_zero(buffer, 0, sizeof output));
    return XXH3_64bits(output, sizeof output);
}

pc_status run_library(struct trial *trial, const pc_job_options *options)
{
    const struct raw_launch raw = trial_launch(trial);
    return pc_run(
        trial_kernel(trial, trial->is_portable ? PORTABLE : SLICED),
        PC_LAUNCH(.grid = {raw.grid[0], raw.grid[1]}, .block = {raw.block[0], raw.block[1]},
                  .job = options),
        PC_ARGS(raw.buffers[0], raw.buffers[1], raw.buffers[2], raw.numbers[0], raw.numbers[1]));
}

struct sliced_runs {
    struct trial *trial;
    double slice_ms, longest_ms;
    bool wants_longest;
};

static void run_sliced(void *task)
{
    struct sliced_runs *runs = task;
    pc_progress report = PC_PROGRESS_INIT;
    require(!run_library(runs->trial,
                         PC_JOB_OPTIONS(.slice_ms = runs->slice_ms,
                                        .report = runs->wants_longest ? &report : nullptr)));
    runs->longest_ms = fmax(runs->longest_ms, report.longest_launch_ms);
}

struct timing time_library(struct trial *trial, double slice_ms, bool wants_longest)
{
    struct sliced_runs runs = {trial, slice_ms, 0, wants_longest};
    take_digest(trial);
    double ms = median_ms(run_sliced, &runs);
    return (struct timing){ms, runs.longest_ms, take_digest(trial)};
}

static void run_plain(void *trial)
{
    const struct raw_launch raw = trial_launch(trial);
    require(raw_run(trial_kernel(trial, PLAIN), &raw));
}

struct timing time_plain(struct trial *trial, double estimate_ms)
{
    const pc_device_info *info = trial->rig->info;
    double limit_ms = info->watchdog_ms > 0 ? info->watchdog_ms : ASSUMED_WATCHDOG_MS;
    bool may_be_watched = info->watchdog == PC_WATCHDOG_PRESENT ||
                          (info->watchdog == PC_WATCHDOG_UNKNOWN && info->is_gpu);
    if (may_be_watched && estimate_ms * WATCHDOG_MARGIN > limit_ms) {
        add_remark(label("%s: skipped a plain launch of about %.0f ms, for fear of a watchdog.",
                         trial->task->name, estimate_ms)
                       .text);
        return (struct timing){.ms = NAN};
    }
    take_digest(trial);
    double ms = median_ms(run_plain, trial);
    return (struct timing){ms, ms, take_digest(trial)};
}
