/* A program's first start and its later ones, up to the end of its first job. */
#include "support.h"

#include <time.h>
#include <unistd.h>

enum { LATER_STARTS = 3 };

/* SALT makes it new to the library's cache and to the driver's. */
static const char source[] = "__global__ void run(unsigned *out, int turns) {"
                             "    unsigned x = threadIdx.x;"
                             "    for (int i = 0; i < turns; i++) x = x * 69069 + SALT;"
                             "    out[threadIdx.x] = x; }";

struct start {
    struct label salt;
    bool is_first;
    double open_ms, job_ms, compiles;
};

static void count_compiles(const char *line, void *task)
{
    ((struct start *)task)->compiles += strstr(line, ": compiled") != nullptr;
}

static void start_afresh(void *task)
{
    struct start *start = task;
    pc_device *device;
    pc_kernel *kernel;
    pc_buffer *out;
    const char *const defines[] = {start->salt.text, nullptr};
    double started = now_ms();
    require(!pc_device_open(&device, PC_DEVICE_OPTIONS(.log = count_compiles, .user = start)));
    double opened = now_ms();
    require(
        !pc_kernel_compile(&kernel, device, source, "run", PC_KERNEL_OPTIONS(.defines = defines)) &&
        !pc_buffer_create(&out, device, 128 * sizeof(unsigned), nullptr) &&
        !pc_run(kernel, PC_LAUNCH(.grid = {1}, .block = {128}), PC_ARGS(out, 10)));
    start->job_ms = now_ms() - opened;
    start->open_ms = opened - started;
    if (start->is_first)
        name_device(device);
    pc_buffer_destroy(out);
    pc_kernel_destroy(kernel);
    pc_device_close(device);
}

static void measure(struct start *start, int number)
{
    start->is_first = number == 1;
    start->compiles = 0;
    require(finish(start_worker(start_afresh, start)) == 0 || cli_fail("a start failed"));
    add_row("Starts", label("start %d", number).text,
            FIGURES({"opening ms", start->open_ms}, {"then ms", start->job_ms},
                    {"compiler runs", start->compiles}),
            nullptr);
}

int main(void)
{
    struct start *start = allocate_shared(sizeof *start);
    start->salt = label("SALT=%uu", (unsigned)time(nullptr) * 65599 + (unsigned)getpid());
    measure(start, 1);
    require(start->compiles > 0 || cli_fail("the log does not show the first start compiling"));
    double later_ms[LATER_STARTS];
    for (int i = 0; i < LATER_STARTS; i++) {
        measure(start, 2 + i);
        later_ms[i] = start->job_ms;
        offer_figure(TARGET_SECOND_COMPILES, start->compiles, nullptr);
    }
    set_figure(TARGET_SECOND_START, median(later_ms, LATER_STARTS), nullptr);
    return EXIT_SUCCESS;
}
