/* What the library adds to a tiny job, to each slice of a long one, and by saving a checkpoint. */
#include "checkpoint.h"
#include "raw.h"
#include "support.h"
#include "tests/support/untouched.h"

#include <time.h>

enum { BATCHES = 30, BATCH = 300, SAVED_BYTES = 256 << 20 };

static const char straight_source[] =
    "__global__ void run(float *a, float *b, float *c, int n, int m) {"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;"
    "    if (i < n) a[i] = b[i] + c[i]; }";
static const char looping_source[] =
    "__global__ void run(float *a, float *b, float *c, int n, int m) {"
    "    float x = threadIdx.x;"
    "    a[threadIdx.x] = 1;"
    "    for (int i = 0; i < m; i++) x = x * 0.999f + 1;"
    "    a[threadIdx.x] = x; }";

static const char cupy_script[] = {
#embed "cupy_launch.py" suffix(, 0)
};

static pc_device *device;
static struct raw_launch tiny = {.numbers = {32, 1}, .grid = {1, 1}, .block = {32, 1}};

static pc_status run(pc_kernel *kernel, int turns, const pc_job_options *job)
{
    return pc_run(kernel, PC_LAUNCH(.grid = {1}, .block = {32}, .job = job),
                  PC_ARGS(tiny.buffers[0], tiny.buffers[1], tiny.buffers[2], 32, turns));
}

static double batch_us(pc_kernel *kernel, bool is_raw)
{
    double started = now_ms();
    for (int i = 0; i < BATCH; i++)
        require(is_raw ? raw_run(kernel, &tiny) : !run(kernel, 1, nullptr));
    return (now_ms() - started) * 1e3 / BATCH;
}

/* For the straight kernel and the looping one; NAN if CuPy cannot run. */
static void time_cupy(double us[2])
{
    const char *address = pc_device_get_info(device)->pci_address;
    const struct label batches = label("%d", BATCHES), batch = label("%d", BATCH);
    const char *const words[] = {"python3",       "-c",           cupy_script,
                                 address,         batches.text,   batch.text,
                                 straight_source, looping_source, nullptr};
    FILE *output = tmpfile();
    require(output || cli_fail_errno("create", "a temporary file"));
    const bool ran = address && finish(start_program(words, output)) == 0;
    char line[64];
    require(fseek(output, 0, SEEK_SET) == 0 || cli_fail_errno("read", "a temporary file"));
    for (int i = 0; i < 2; i++)
        us[i] = ran && fgets(line, sizeof line, output) ? strtod(line, nullptr) : NAN;
    fclose(output);
    if (isnan(us[0]))
        add_remark("CuPy is absent or cannot use this device.");
}

/* Returns the library's kernel. */
static pc_kernel *time_tiny_job(const char *source, const char *name, double peer_us)
{
    pc_kernel *sliced, *plain;
    require(!pc_kernel_compile(&sliced, device, source, "run", nullptr) &&
            !compile_untouched(&plain, device, source, "run", nullptr));
    double raw_us = INFINITY, own_us = INFINITY;
    for (int i = 0; i < BATCHES; i++) {
        raw_us = fmin(raw_us, batch_us(plain, true));
        own_us = fmin(own_us, batch_us(sliced, false));
    }
    add_row("Tiny kernels", name,
            FIGURES({"library us", own_us}, {"raw driver us", raw_us}, {"CuPy us", peer_us}),
            nullptr);
    offer_figure(TARGET_TINY_LAUNCH, own_us / raw_us, name);
    offer_figure(TARGET_CUPY, own_us / peer_us, name);
    pc_kernel_destroy(plain);
    return sliced;
}

/* On a CPU device the driver's threads are the device, so only this one counts. */
static double host_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(pc_device_get_info(device)->is_gpu ? CLOCK_PROCESS_CPUTIME_ID
                                                     : CLOCK_THREAD_CPUTIME_ID,
                  &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

/* Returns the host's share of a core, in percent. */
static double time_long_job(pc_kernel *looping, double slice_ms, double seconds)
{
    pc_progress report = PC_PROGRESS_INIT;
    const double cpu_before = host_cpu_seconds();
    pc_status status =
        run(looping, INT32_MAX,
            PC_JOB_OPTIONS(.slice_ms = slice_ms, .timeout_seconds = seconds, .report = &report));
    const double cpu_percent = 100 * (host_cpu_seconds() - cpu_before) / report.seconds;
    require(status == PC_ERROR_TIME_LIMIT);
    const double gap_us = (report.seconds - report.device_seconds) * 1e6 / (double)report.launches;
    add_row("Long jobs", label("%g ms slices", slice_ms).text,
            FIGURES({"seconds", report.seconds}, {"host CPU %", cpu_percent},
                    {"us between slices", gap_us},
                    {"us past the time limit", (report.seconds - seconds) * 1e6}),
            nullptr);
    return cpu_percent;
}

static void time_saving(pc_kernel *looping)
{
    pc_checkpoint *checkpoint;
    pc_buffer_destroy(tiny.buffers[0]);
    require(!pc_buffer_create(&tiny.buffers[0], device, SAVED_BYTES, nullptr) &&
            !pc_checkpoint_open(&checkpoint, "latency.checkpoint", 0));
    pc_status status =
        run(looping, INT32_MAX, PC_JOB_OPTIONS(.timeout_seconds = 0.5, .checkpoint = checkpoint));
    add_row("Checkpoints", label("%d MiB", SAVED_BYTES >> 20).text,
            FIGURES({"ms held up", checkpoint->save_cost_ns / 1e6}), nullptr);
    require(!pc_checkpoint_remove(checkpoint) && status == PC_ERROR_TIME_LIMIT);
}

int main(void)
{
    device = open_device();
    for (int i = 0; i < 3; i++)
        require(!pc_buffer_create(&tiny.buffers[i], device, 32 * sizeof(float), nullptr));
    double cupy_us[2];
    time_cupy(cupy_us);
    pc_kernel_destroy(time_tiny_job(straight_source, "straight", cupy_us[0]));
    pc_kernel *looping = time_tiny_job(looping_source, "looping", cupy_us[1]);
    set_figure(TARGET_HOST_CPU, time_long_job(looping, 10, 1.2), nullptr);
    time_long_job(looping, 1, 0.3);
    time_saving(looping);

    pc_kernel_destroy(looping);
    for (int i = 0; i < 3; i++)
        pc_buffer_destroy(tiny.buffers[i]);
    pc_device_close(device);
    return EXIT_SUCCESS;
}
