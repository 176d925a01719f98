#include "support.h"

#include <spawn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FEWEST_RUNS = 3, MOST_RUNS = 201, ENOUGH_MS = 100, STATUS_NOT_FOUND = 127 };

void give_up(void)
{
    const char *message = cli_get_failure()->message;
    fprintf(stderr, "bench: %s\n", message ? message : pc_last_error());
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count ? count : 1, bytes);
    require(memory || cli_fail_memory());
    return memory;
}

struct label label(const char *format, ...)
{
    struct label made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

pc_device *open_device(void)
{
    pc_device *device;
    require(!pc_device_open(&device, nullptr));
    name_device(device);
    return device;
}

bool load_cuda_library(const char *name, const struct library_symbol *symbols, size_t count,
                       void *table)
{
    static const char *const folders[] = {"", "/usr/local/cuda/lib64/"};
    static const char *const versions[] = {".13", ".12", ""};
    void *library;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        for (size_t j = 0; j < COUNT_OF(versions); j++)
            if (!pc_library_load(&library,
                                 label("%slib%s.so%s", folders[i], name, versions[j]).text, symbols,
                                 count, table))
                return true;
    return false;
}

double now_ms(void)
{
    return pc_now_ns() / 1e6;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

double median_ms(void (*run)(void *task), void *task)
{
    double times[MOST_RUNS], total = 0;
    size_t count = 0;
    run(task);
    while (count < FEWEST_RUNS || (count < MOST_RUNS && total < ENOUGH_MS)) {
        double started = now_ms();
        run(task);
        times[count] = now_ms() - started;
        total += times[count++];
    }
    return median(times, count);
}

pid_t start_worker(void (*work)(void *task), void *task)
{
    fflush(nullptr);
    pid_t child = fork();
    require(child >= 0 || cli_fail_errno("start", "a process"));
    if (child == 0) {
        work(task);
        exit(EXIT_SUCCESS);
    }
    return child;
}

pid_t start_program(const char *const *arguments, FILE *output)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    fflush(nullptr);
    require(!posix_spawn_file_actions_init(&actions) || cli_fail_memory());
    if (output)
        posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    int error =
        posix_spawnp(&child, *arguments, &actions, nullptr, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error ? -1 : child;
}

int finish(pid_t child)
{
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return STATUS_NOT_FOUND;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void *allocate_shared(size_t bytes)
{
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED || cli_fail_memory());
    return memory;
}
