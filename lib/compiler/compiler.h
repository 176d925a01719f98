/* The front end: a kernel's source in, the source of its sliced form out. It calls no driver. */
#ifndef PC_COMPILER_H
#define PC_COMPILER_H

#include "portcompute.h"

enum dialect { DIALECT_CUDA, DIALECT_OPENCL };

enum device_clock {
    CLOCK_NONE,
    CLOCK_GLOBALTIMER,   /* NVIDIA's nanoseconds */
    CLOCK_CYCLE_COUNTER, /* __builtin_readcyclecounter */
};

/* What the rewritten source may rely on. */
struct target {
    enum dialect dialect;
    enum device_clock clock;
    unsigned nvidia_arch; /* 90 for compute capability 9.0, in either dialect; 0 for other makers */
    bool has_doubles;
    bool has_atomics64;
    bool is_pocl, is_rusticl, is_llvmpipe; /* drivers whose faults the source must avoid */
    const char *extensions; /* OpenCL's list, for the macros that OpenCL C sources test; or NULL */
    const char *toolkit_include; /* the CUDA Toolkit's headers, or NULL */
};

struct request {
    const char *source;
    const char *kernel; /* its name, with template arguments if it has any */
    const char *file_name;
    enum dialect language;
    const char *const *defines;      /* ending in NULL; or NULL */
    const char *const *include_dirs; /* likewise */
    struct target target;
    bool whole_launch;
    bool no_fused_multiply_add;
    bool flush_denormals;
    bool split_structs;
    bool packed;           /* a unit holds several of the user's blocks; see program.can_pack */
    bool check_every_turn; /* for tests: every loop, however short, can pause on every turn */
    /* Told the text of each file that is included. May be NULL. */
    void (*on_include)(const char *text, void *user);
    void *user;
};

/* A __device__ or __constant__ variable. It lives in a buffer of the library's. */
struct program_variable {
    const char *name;
    uint64_t bytes;
    const void *initial; /* NULL for zeros */
    const char *symbol; /* a CUDA symbol to copy the buffer into; NULL: the buffer is an argument */
};

/* A loop or an assertion that a pc_report can name. */
struct program_site {
    const char *file;
    unsigned line;
    const char *assertion; /* its text; NULL for a loop */
    /* For a loop that can be found endless; else NULL, as is a bound with no name. */
    const char *counter, *counter_type, *bound;
    pc_parameter_kind bound_kind; /* how to read stop_value: signed, unsigned or a double's bits */
};

/*
 * The entry point takes, in this order:
 *   the user's parameters, a bool as one byte and a split struct followed by its pointers
 *   a buffer for each variable that has no symbol
 *   if takes_dynamic_shared, local memory of the launch's shared_bytes
 *   if is_cut: a pc_slice by value, the control area and the pause area (which may be null)
 *   if takes_extents: by value, the size as a pc_u64 of each buffer and local parameter above
 */
struct program {
    const char *text;
    const char *entry;
    const char *name_expression; /* non-NULL: ask NVRTC for the entry's name with this instead */
    /* Non-NULL: before each launch copy the pc_slice to this CUDA symbol too. */
    const char *slice_symbol;
    /* What the parser took for an error in a source passed through. Only NVRTC can overrule it. */
    const char *suspected_error;
    const pc_parameter *parameters;
    size_t parameter_count;
    const struct program_variable *variables;
    size_t variable_count;
    const struct program_site *sites;
    size_t site_count;

    bool is_cut;
    bool loops_pause;
    bool pauses_whole_blocks; /* no warp of a block that pauses has left before the rest */
    const char *limitation;
    bool needs_cooperative_launch;
    bool takes_dynamic_shared;
    bool takes_extents;
    bool can_pack;      /* its threads never meet, so tiny blocks may share a unit */
    bool can_repeat;    /* its blocks are so brief that a unit should run several in turn */
    bool has_32bit_ids; /* reads blockIdx or gridDim, so no side of the grid may pass 2^32 - 1 */
    bool reports;       /* may pause or stop, so every launch's pc_report matters */
    uint64_t
        thread_cost; /* an upper estimate, in simple instructions; 0 when loops leave it open */
    uint64_t frame_bytes; /* a paused thread's state; 0 when no thread can pause */
    uint64_t static_shared_bytes;
    unsigned shared_regions;    /* variables and parameters in shared memory */
    bool saves_addresses;       /* paused state holds raw pointers, valid in this process only */
    unsigned max_block_threads; /* from __launch_bounds__, or 0 */
    unsigned required_block[3]; /* from reqd_work_group_size, or zeros */

    struct arena *arena; /* owns all of the above */
};

pc_status pc_compile(struct program **program, const struct request *request);
void pc_program_free(struct program *program);

#endif
