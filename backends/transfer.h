/*
 * A backend's zero, write and read, built on a few driver calls. Drivers copy ordinary memory
 * slowly, so most copies here go through pinned memory, which for large ones several threads fill.
 */
#ifndef PC_TRANSFER_H
#define PC_TRANSFER_H

#include "backend.h"

constexpr int TRANSFER_SLOTS = 8;

enum transfer_kind { TRANSFER_WRITE, TRANSFER_READ, TRANSFER_ZERO };

struct transfer {
    enum transfer_kind kind;
    device_memory memory;
    uint64_t offset;
    uint64_t bytes;
    char *host; /* only read by a write, and NULL for zeroing */
};

struct transfer_driver {
    /* Complete on return. */
    pc_status (*run)(struct backend_context *context, const struct transfer *transfer);
    /* Called once at most; the memory goes with the context. NULL on failure. */
    void *(*pin)(struct backend_context *context, size_t bytes);
    /* A copy to or from pinned memory, known by its slot until it is finished. */
    pc_status (*start)(struct backend_context *context, const struct transfer *transfer,
                       unsigned slot);
    pc_status (*finish)(struct backend_context *context, unsigned slot);
};

/* Every backend's context starts with this. */
struct transfer_context {
    struct backend_context base;
    const struct transfer_driver *driver;
    struct staging *staging; /* or NULL */
};

pc_status pc_transfer_zero(struct backend_context *context, device_memory memory, uint64_t offset,
                           uint64_t bytes);
pc_status pc_transfer_write(struct backend_context *context, device_memory memory, uint64_t offset,
                            uint64_t bytes, const void *data);
pc_status pc_transfer_read(struct backend_context *context, device_memory memory, uint64_t offset,
                           uint64_t bytes, void *data);
/* For a device with memory of its own. It takes milliseconds, which no single copy would repay. */
void pc_transfer_stage(struct transfer_context *context);
void pc_transfer_close(struct transfer_context *context);

#endif
