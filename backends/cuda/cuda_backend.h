/* The CUDA backend's objects, and the slots of its table. */
#ifndef PC_CUDA_BACKEND_H
#define PC_CUDA_BACKEND_H

#include "backends/transfer.h"
#include "backends/wait.h"
#include "compiler.h"
#include "driver.h"

#include <stdatomic.h>

struct cuda_device {
    struct backend_device base;
    CUdevice handle;
    struct cuda_toolkit toolkit;
    unsigned block_registers;
    bool shares_host_memory;
    char name[256];
    char driver[32];
    char pci_address[40];
};

/* Pinned, and so at the same address for the device. See courier.cu. */
struct mailbox {
    pc_report report;
    atomic_ullong is_full;
};

struct cuda_context {
    struct transfer_context transfer;
    const struct cuda_device *device;
    CUcontext handle; /* the program's if adopted, else the device's primary context */
    bool is_adopted;
    bool has_wrapped; /* some of the program's memory */
    CUstream program_stream;
    CUstream stream;

    void *pinned;
    CUevent copied[TRANSFER_SLOTS];

    /* The launch in flight. */
    struct wait wait;
    CUresult result;
    double next_query_ns;
    bool is_timed, is_reported, may_print;
    CUevent began, ended;
    struct mailbox *mailbox;
    pc_slice slice;    /* on its way to a symbol */
    void **parameters; /* the addresses of its arguments */
    size_t parameter_capacity;
};

struct cuda_kernel {
    struct backend_kernel base;
    struct cubin_options options;
    CUmodule module;
    CUfunction function, courier;
    bool may_print;
    unsigned fitting_threads;      /* the largest block that its registers allow */
    uint64_t granted_shared_bytes; /* the most dynamic shared memory asked for so far */
    struct cuda_kernel *leaner;    /* a build for larger blocks, or NULL */
    CUdeviceptr symbols[];         /* in the order of a cubin's names */
};

/* Brackets driver calls, which leaves the thread with whatever context it had. */
static inline struct cuda_context *cuda_enter(struct backend_context *base)
{
    struct cuda_context *context = (struct cuda_context *)base;
    pc_cuda.cuCtxPushCurrent_v2(context->handle);
    return context;
}

static inline pc_status cuda_leave(struct backend_context *base, CUresult result,
                                   const char *action)
{
    CUcontext popped;
    pc_cuda.cuCtxPopCurrent_v2(&popped);
    return pc_cuda_check(base, result, action);
}

const pc_backend_info *pc_cuda_list(void);

pc_status pc_cuda_build(struct backend_context *base, struct backend_kernel **built,
                        const struct program *program, struct build_options options);
void pc_cuda_destroy(struct backend_context *base, struct backend_kernel *built);
pc_status pc_cuda_fit(struct backend_context *base, struct backend_kernel *built,
                      unsigned block_threads, uint64_t shared_bytes, struct backend_fit *fit);
pc_status pc_cuda_copy_symbol(struct backend_context *base, struct backend_kernel *built,
                              const struct program_variable *variable, device_memory buffer,
                              bool into_symbol);

pc_status pc_cuda_submit(struct backend_context *base, const struct backend_launch *launch);
pc_status pc_cuda_wait(struct backend_context *base, double expected_ns,
                       struct backend_outcome *outcome);

#endif
