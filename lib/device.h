/* An open device, and the turns that threads take on it. */
#ifndef PC_DEVICE_H
#define PC_DEVICE_H

#include "backend.h"
#include "log.h"
#include "platform.h"
#include "pool.h"
#include "testing.h"

#include <stdatomic.h>

struct pc_device {
    atomic_size_t references;
    const struct backend *backend;
    struct backend_context *context;
    const pc_device_info *info;
    struct log log;
    struct test_knobs knobs;
    double default_slice_ms;
    double default_timeout_seconds;
    /* Jobs with a gpu_share leave the device alone until then, so a run of short ones obeys too. */
    _Atomic double rest_until_ns;

    pc_mutex mutex; /* guards the next four */
    pc_condition turn_ended;
    uint64_t next_ticket, serving;
    struct attachment *attachments;

    /* These, and the context, belong to whoever has the turn. */
    struct memory_cache cache;
    char loss[1024]; /* the failure that damaged the context, or empty */
};

/* Fails in a forked child, where no device can be used. */
pc_status pc_check_process(void);

void pc_device_retain(pc_device *device);
void pc_device_release(pc_device *device);

/* Waits for the turn. Threads get it in the order that they asked. */
void pc_device_take_turn(pc_device *device);
/* With the turn: fails if the device is lost, and says how that came about. */
pc_status pc_device_check(const pc_device *device);
/* Returns status, the outcome of the turn, whose message gains a warning if it lost the device. */
pc_status pc_device_end_turn(pc_device *device, pc_status status);

#endif
