/* What every benchmark needs: failing, timing, other processes, and rows of results. */
#ifndef PC_BENCH_SUPPORT_H
#define PC_BENCH_SUPPORT_H

#include "cli/failure.h"
#include "platform.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Prints the failure that cli_fail recorded, or else the library's, and exits. */
[[noreturn]] void give_up(void);

static inline void require(bool ok)
{
    if (!ok)
        give_up();
}

/* Zeroed. */
void *allocate(size_t count, size_t bytes);

struct label {
    char text[200];
};

[[gnu::format(gnu_printf, 1, 2)]]
struct label label(const char *format, ...);

/* Opens the device that the environment names, and says which it is. */
pc_device *open_device(void);
void name_device(const pc_device *device);
/* Fills a table from a library of the CUDA Toolkit, such as "cublas". False if it is absent. */
bool load_cuda_library(const char *name, const struct library_symbol *symbols, size_t count,
                       void *table);

/* ---- Time ---- */

double now_ms(void);
/* Sorts the values. */
double median(double *values, size_t count);
/* The median of three runs or more, as many as fill 0.1 s, after one that is not timed. */
double median_ms(void (*run)(void *task), void *task);

/* ---- Processes ---- */

/* arguments ends in NULL. The program's standard output goes to a file, unless that is NULL. */
pid_t start_program(const char *const *arguments, FILE *output);
/* Forks. No driver survives that, so this process must not have opened a device. */
pid_t start_worker(void (*work)(void *task), void *task);
/* Waits for either, and gives its exit status as a shell would. */
int finish(pid_t child);
/* Zeroed memory that workers share with this process. */
void *allocate_shared(size_t bytes);

/* ---- Results ---- */

/* Rows are printed at once, and added to the JSON file that this variable names, if it is set. */
#define RECORD_VARIABLE "PORTCOMPUTE_BENCH_JSON"

struct figure {
    const char *heading;
    double value; /* NAN if it was not measured */
};
#define FIGURES(...) ((const struct figure[]){__VA_ARGS__, {}})

/* The rows of a table all have the same headings. note may be NULL. */
void add_row(const char *table, const char *name, const struct figure *figures, const char *note);
/* For what was left out or went wrong. */
void add_remark(const char *text);

enum target_id {
#define TARGET(name, ...) TARGET_##name,
#include "targets.def"
#undef TARGET
};

/* Keeps the worst figure that it is given for a target, and the case that gave it. */
void offer_figure(enum target_id target, double value, const char *source);
/* Replaces the figure, as for a mean that has taken in another case. */
void set_figure(enum target_id target, double value, const char *source);

/* Starts the file afresh, with every target and no figure. */
void start_record(void);
void print_targets(void);

#endif
