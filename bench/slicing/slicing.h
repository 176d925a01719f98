/* The slicing benchmark: its cases, the ways to run one, and the tables made of them. */
#ifndef PC_BENCH_SLICING_H
#define PC_BENCH_SLICING_H

#include "bench/raw.h"
#include "bench/support.h"

enum { SLICE_MS = 10, SHORT_SLICE_MS = 1 };

/* ---- cases.c ---- */

struct size {
    unsigned grid[2];
    int n, m;
};

enum trait {
    UNTUNED = 1 << 0, /* the front end has never been tuned on it */
    CLIFF = 1 << 1,   /* its last block is among the costliest */
    COMMAND = 1 << 2, /* takes as long on zeros, and uses at most a float for each thread */
    TINY = 1 << 3,    /* its blocks are packed, which would flatter a mean */
    VAST = 1 << 4,    /* a plain launch would take seconds */
};

struct bench_case {
    const char *name;
    const char *section; /* of kernels.cu; NULL if it has the same name */
    unsigned block[2];
    struct size full, reduced; /* the second is for a CPU, or a GPU with little memory */
    unsigned traits;
};

enum { FULL_FLOATS = 1 << 29, REDUCED_FLOATS = 1 << 24 };

extern const struct bench_case cases[];
extern const size_t case_count;

/* Both are for free(). The second's kernel also takes the number of its first block. */
char *case_source(const struct bench_case *task);
char *chunk_source(const struct bench_case *task, const struct size *size);

/* ---- trial.c ---- */

struct rig {
    pc_device *device;
    const pc_device_info *info;
    bool takes_full_sizes;
    pc_buffer *buffers[3];
};

/* Takes the device over. The buffers are filled when a trial first needs them. */
struct rig make_rig(pc_device *device);
void free_rig(struct rig *rig);

/* The last is what other makers' GPUs are given, and NVIDIA's OpenCL can run too. */
enum form { SLICED, PLAIN, CHUNKED, PORTABLE, FORM_COUNT };
bool has_form(const struct rig *rig, enum form form);

/* One case at one size on one device. */
struct trial {
    struct rig *rig;
    const struct bench_case *task;
    struct size size;
    bool is_portable; /* the library runs that form */
    pc_kernel *kernels[FORM_COUNT];
};

struct trial start_trial(struct rig *rig, const struct bench_case *task);
void end_trial(struct trial *trial);
pc_kernel *trial_kernel(struct trial *trial, enum form form);
struct raw_launch trial_launch(const struct trial *trial);
uint64_t trial_blocks(const struct trial *trial);

struct timing {
    double ms, longest_ms;
    uint64_t digest; /* of the start of the output */
};

/* Reading the driver's timers costs microseconds, so the longest launch is 0 unless wanted. */
struct timing time_library(struct trial *trial, double slice_ms, bool wants_longest);
/* ms is NAN, and a remark says why, if a launch as long as the estimate might trip a watchdog. */
struct timing time_plain(struct trial *trial, double estimate_ms);
pc_status run_library(struct trial *trial, const pc_job_options *options);
/* Leaves that part of the output zeroed. */
uint64_t take_digest(const struct trial *trial);

/* ---- chunks.c ---- */

struct chunking {
    double blocks, ms, longest_ms; /* NAN if there is no such chunking */
    bool is_scaled;                /* from the first chunks */
};

struct chunking time_chunks(struct trial *trial, uint64_t blocks);
/* The quickest found among those whose longest launch is within the slice. */
struct chunking find_best_chunks(struct trial *trial, double plain_ms);
double last_block_ms(struct trial *trial);

/* ---- tables.c ---- */

/* What outlives a worker. */
struct means {
    struct mean {
        double log_sum, count;
    } all, untuned, short_slices, usual_chunks, small, portable;
};

struct table {
    const char *name;
    unsigned wanted_traits, unwanted_traits;
    void (*add_case)(struct trial *trial, struct means *means);
};

enum { TABLE_COUNT = 6 };
extern const struct table tables[TABLE_COUNT];

#endif
