/* The OpenCL backend's objects, and the slots of its table. */
#ifndef PC_OPENCL_BACKEND_H
#define PC_OPENCL_BACKEND_H

#include "backends/transfer.h"
#include "backends/wait.h"
#include "driver.h"
#include "platform.h"

struct opencl_device {
    struct backend_device base;
    cl_platform_id platform;
    cl_device_id handle;
    bool is_pocl;
    bool shares_host_memory;
    bool rounds_division;     /* it can round division and square roots correctly */
    unsigned block_registers; /* on NVIDIA's cards */
    char *name, *extensions;
    char driver[256];
    char pci_address[40];
};

/* Host memory that the driver can reach directly. */
struct opencl_pinned {
    cl_mem buffer;
    void *host;
};

struct opencl_context {
    struct transfer_context transfer;
    const struct opencl_device *device;
    cl_context handle;
    unsigned number; /* the lowest that no other open context had */
    struct opencl_context *next_open;
    cl_command_queue program_queue; /* NULL unless the device was adopted */
    /* On NVIDIA's driver, timers nearly double a tiny launch. Only one queue has work at a time. */
    cl_command_queue queue, timed_queue;

    struct opencl_pinned pinned;
    cl_event copied[TRANSFER_SLOTS];

    /* The launch in flight. */
    struct wait wait;
    double submitted_ns;
    cl_int state; /* an execution status, which is negative after a failure */
    bool is_timed, is_reported;
    cl_event ran; /* NULL for a launch that is sure to be brief */
    struct opencl_pinned report;
};

/* Of one thread, on NVIDIA's cards. */
struct register_count {
    unsigned most;
    bool is_exact;
};

struct opencl_kernel {
    struct backend_kernel base;
    struct build_options options;
    cl_program program;
    cl_kernel handle;
    struct register_count registers;
    struct opencl_kernel *leaner; /* a build for larger blocks, or NULL */
    unsigned axis_as_x;           /* the block's axis that trades places with x in a launch */
    struct opencl_kernel *turned; /* a build with another such axis, or NULL */
};

const pc_backend_info *pc_opencl_list(void);
double pc_opencl_ticks_per_ns(const struct opencl_device *device);

pc_status pc_opencl_build(struct backend_context *base, struct backend_kernel **built,
                          const struct program *program, struct build_options options);
void pc_opencl_destroy(struct backend_context *base, struct backend_kernel *built);
pc_status pc_opencl_fit(struct backend_context *base, struct backend_kernel *built,
                        unsigned block_threads, uint64_t shared_bytes, struct backend_fit *fit);
/* The kernel itself, or the build of it that a block of this shape needs. */
pc_status pc_opencl_turn(struct backend_context *base, struct opencl_kernel **kernel,
                         const unsigned block[3]);

pc_status pc_opencl_submit(struct backend_context *base, const struct backend_launch *launch);
pc_status pc_opencl_wait(struct backend_context *base, double expected_ns,
                         struct backend_outcome *outcome);

#endif
