/*
 * What lib/ asks of a driver. Requests arrive validated: sizes are non-zero and within the device's
 * limits. A failure leaves the driver's side of the story in pc_last_error().
 *
 * Any thread may call, but the calls on one context must not overlap, and none may come between a
 * submit and its wait. Only build is exempt: it may run beside anything.
 */
#ifndef PC_BACKEND_H
#define PC_BACKEND_H

#include "compiler/compiler.h"
#include "protocol.h"

/* Each backend extends the next three structs with fields of its own. */

/* Lives as long as the process. */
struct backend_device {
    pc_device_info info;
    struct target target;
    uint64_t max_units;   /* the driver's cap on the blocks of one launch */
    uint64_t max_threads; /* and on their threads, all told */
    uint64_t max_depth;   /* and on its sides in y and z */
    unsigned max_turns;   /* the driver silently ends a thread's loops after this many; or 0 */
};

enum damage {
    DAMAGE_NONE,
    DAMAGE_CONTEXT, /* its buffers are lost; closing the device and opening it again may work */
    DAMAGE_PROCESS, /* the driver stays unusable until the process restarts */
};

struct backend_context {
    const struct backend_device *device;
    double ticks_per_ns; /* of the clock that target.clock names; 0 without one */
    /* Any failing call may raise it. From then on only the three releasing calls are allowed. */
    _Atomic enum damage damage;
    /* A launch was abandoned, and any call to the driver might wait for it. */
    _Atomic bool is_hung;
};

/* What the user asks of the driver's compiler. */
struct build_options {
    bool no_fused_multiply_add;
    bool flush_denormals;
};

struct backend_kernel {
    const struct program *program; /* borrowed: it must outlive the kernel */
    unsigned max_block_threads;    /* the largest block that fit accepts */
    uint64_t max_shared_bytes;     /* the most dynamic shared memory, beside the static */
    bool was_cached; /* came from the disk cache, with no run of the driver's compiler */
};

/* All zeros is the null pointer. */
typedef union device_memory {
    uint64_t address; /* CUDA's */
    void *object;     /* OpenCL's */
} device_memory;

/* A kernel made ready for one size of block. */
struct backend_fit {
    struct backend_kernel *kernel; /* the one asked about, or a leaner build that it owns */
    /* Upper bounds on the blocks that the device runs at once: whole, and with one warp left. */
    unsigned resident_units, shrunk_units;
};

enum backend_arg_kind { BACKEND_ARG_MEMORY, BACKEND_ARG_VALUE, BACKEND_ARG_LOCAL };

struct backend_arg {
    enum backend_arg_kind kind;
    device_memory memory;
    const void *value;
    size_t bytes; /* of the value, or of the local memory, where 0 is allowed */
};

/* Nothing that it points to is needed after submit returns. */
struct backend_launch {
    struct backend_kernel *kernel; /* from fit */
    uint64_t grid[3];              /* in blocks: {units, 1, 1} for a program that is cut */
    unsigned block[3];
    uint64_t shared_bytes; /* CUDA's dynamic shared memory; OpenCL takes a BACKEND_ARG_LOCAL */
    const struct backend_arg *args; /* all of the entry point's, in the order of compiler.h */
    size_t arg_count;
    const pc_slice *slice; /* for a program with a slice_symbol */
    double job_ns;         /* the job's age: the wait spins while it is young, and sleeps later */

    /* Each of these costs microseconds. */
    bool wants_timing;
    bool wants_report;
    device_memory control; /* with wants_report: the pc_report is report_offset bytes into this */
    uint64_t report_offset;
};

/* The longest that one call of wait watches a launch. */
constexpr double WAIT_STEP_NS = 100e6;

struct backend_outcome {
    bool is_running;   /* the launch has not ended yet, and only elapsed_ns is set */
    double elapsed_ns; /* on the host since submit, less any compiling; set on failure too */
    double device_ns;  /* by the driver's timers with wants_timing, else elapsed_ns */
    pc_report report;  /* zeros without wants_report */
};

struct backend {
    const char *name;

    /*
     * Loads the driver on the first call; thread-safe. Each device's info starts a backend_device.
     * If there is none, the problem has the reason and the cure.
     */
    const pc_backend_info *(*list)(void);
    pc_status (*open)(struct backend_context **context, const struct backend_device *device);
    /* Opens the listed device that a program's own stream or queue is on, in its context. */
    pc_status (*adopt)(struct backend_context **context, void *queue);
    /* Waits for the work on that queue, if there is one. Like build, it may run beside anything. */
    pc_status (*drain)(struct backend_context *context);
    /* Its memory and kernels go first. The three releasing calls never block on a hung device. */
    void (*close)(struct backend_context *context);

    /* The contents are undefined. Lack of memory shows here, never at a later launch. */
    pc_status (*allocate)(struct backend_context *context, device_memory *memory, uint64_t bytes);
    /* The program's own pointer or cl_mem, never to be freed, and the bytes up to its end. */
    pc_status (*wrap)(struct backend_context *context, device_memory *memory, uint64_t *bytes,
                      void *handle);
    void (*free)(struct backend_context *context, device_memory memory);
    /*
     * Complete on return. Any size will do: these cut their work into pieces that no watchdog
     * minds, and read and write are fastest when given the whole range at once.
     */
    pc_status (*zero)(struct backend_context *context, device_memory memory, uint64_t offset,
                      uint64_t bytes);
    pc_status (*write)(struct backend_context *context, device_memory memory, uint64_t offset,
                       uint64_t bytes, const void *data);
    pc_status (*read)(struct backend_context *context, device_memory memory, uint64_t offset,
                      uint64_t bytes, void *data);

    /* Fails with PC_ERROR_COMPILE and the compiler's log. */
    pc_status (*build)(struct backend_context *context, struct backend_kernel **kernel,
                       const struct program *program, struct build_options options);
    void (*destroy)(struct backend_context *context, struct backend_kernel *kernel);
    /*
     * Call it once a job. It is quick, except the first time that a block needs a build with fewer
     * registers. shared_bytes is the dynamic shared memory, or the sum of the local arguments.
     */
    pc_status (*fit)(struct backend_context *context, struct backend_kernel *kernel,
                     unsigned block_threads, uint64_t shared_bytes, struct backend_fit *fit);
    /*
     * Copies a variable that has a symbol between its buffer and a kernel from fit, in order with
     * launches and reads. NULL in a backend whose programs have no symbols.
     */
    pc_status (*copy_symbol)(struct backend_context *context, struct backend_kernel *kernel,
                             const struct program_variable *variable, device_memory buffer,
                             bool into_symbol);

    /* Starts one launch. After a success, call wait until it has ended or the context is_hung. */
    pc_status (*submit)(struct backend_context *context, const struct backend_launch *launch);
    /*
     * Sleeps through most of expected_ns (0: no telling). It tells PC_ERROR_WATCHDOG from
     * PC_ERROR_FAULT by the driver's code and the time run. The message is a clause such as "the
     * driver's watchdog killed it (CUDA error 702, ...)", to which the caller adds the kernel, the
     * blocks, the time and the damage.
     */
    pc_status (*wait)(struct backend_context *context, double expected_ns,
                      struct backend_outcome *outcome);
};

/* Both always exist. Built without the CUDA Toolkit, the first has only a list, which says so. */
extern const struct backend pc_cuda_backend;
extern const struct backend pc_opencl_backend;

#endif
