/* A backend's devices, found once for the whole process. */
#ifndef PC_LISTING_H
#define PC_LISTING_H

#include "backend.h"
#include "platform.h"

constexpr int LISTING_MAX_DEVICES = 64;

/* A domain, a bus, a device and a function, as Linux writes them. */
#define PCI_ADDRESS_FORMAT "%04x:%02x:%02x.%x"

struct listing {
    pc_mutex mutex;
    pc_backend_info info;
    const pc_device_info *devices[LISTING_MAX_DEVICES];
    char problem[1024];
};

/*
 * A backend's list. The first call runs find, which adds what devices it can, and leaves the reason
 * in pc_last_error() if there are none.
 */
const pc_backend_info *pc_listing_get(struct listing *listing, const struct backend *backend,
                                      void (*find)(struct listing *listing));

#endif
