#include "listing.h"

#include <stdio.h>

const pc_backend_info *pc_listing_get(struct listing *listing, const struct backend *backend,
                                      void (*find)(struct listing *listing))
{
    pc_backend_info *info = &listing->info;
    pc_mutex_lock(&listing->mutex);
    if (!info->name) {
        *info = (pc_backend_info){.name = backend->name, .devices = listing->devices};
        find(listing);
        if (info->device_count) {
            pc_watch_for_fork();
        } else {
            snprintf(listing->problem, sizeof listing->problem, "%s", pc_last_error());
            info->problem = listing->problem;
        }
    }
    pc_mutex_unlock(&listing->mutex);
    return info;
}
