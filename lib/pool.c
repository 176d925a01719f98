#include "pool.h"

#include "arithmetic.h"
#include "device.h"

#include <string.h>

/* The rest of the device belongs to the desktop and to other programs. */
static uint64_t cache_limit(const pc_device *device)
{
    return least(device->info->memory_bytes / 16, UINT64_C(1) << 30);
}

static void free_now(struct allocation allocation, pc_device *device)
{
    if (allocation.bytes)
        device->backend->free(device->context, allocation.memory);
}

static struct allocation take_freed(struct memory_cache *cache, size_t index)
{
    struct allocation taken = cache->freed[index];
    cache->freed_count--;
    cache->freed_bytes -= taken.bytes;
    memmove(&cache->freed[index], &cache->freed[index + 1],
            (cache->freed_count - index) * sizeof taken);
    return taken;
}

pc_status pc_memory_allocate(struct allocation *allocation, pc_device *device, uint64_t bytes)
{
    struct memory_cache *cache = &device->cache;
    for (size_t i = cache->freed_count; i-- > 0;) {
        if (cache->freed[i].bytes >= bytes && cache->freed[i].bytes - bytes <= bytes / 8) {
            *allocation = take_freed(cache, i);
            return PC_OK;
        }
    }
    device_memory memory;
    pc_status status = device->backend->allocate(device->context, &memory, bytes);
    if (status == PC_ERROR_MEMORY && pc_memory_trim(device))
        status = device->backend->allocate(device->context, &memory, bytes);
    if (!status)
        *allocation = (struct allocation){.memory = memory, .bytes = bytes};
    return status;
}

void pc_memory_release(struct allocation *allocation, pc_device *device)
{
    struct memory_cache *cache = &device->cache;
    struct allocation released = *allocation;
    *allocation = (struct allocation){};
    if (!released.bytes || released.bytes > cache_limit(device)) {
        free_now(released, device);
        return;
    }
    while (cache->freed_count == CACHED_ALLOCATIONS ||
           cache->freed_bytes + released.bytes > cache_limit(device))
        free_now(take_freed(cache, 0), device);
    cache->freed[cache->freed_count++] = released;
    cache->freed_bytes += released.bytes;
}

bool pc_memory_trim(pc_device *device)
{
    struct memory_cache *cache = &device->cache;
    bool held_any = cache->freed_count || cache->idle_count;
    while (cache->freed_count)
        free_now(take_freed(cache, cache->freed_count - 1), device);
    while (cache->idle_count) {
        const struct workspace *workspace = &cache->idle[--cache->idle_count];
        free_now(workspace->control, device);
        free_now(workspace->pause, device);
    }
    return held_any;
}

static pc_status ready_control(struct workspace *workspace, pc_device *device)
{
    const uint64_t bytes = sizeof(pc_control) + PC_MARKS;
    if (workspace->control.bytes)
        return PC_OK;
    pc_status status = pc_memory_allocate(&workspace->control, device, bytes);
    return status ? status
                  : device->backend->zero(device->context, workspace->control.memory, 0, bytes);
}

static void drop_pause(struct workspace *workspace, pc_device *device)
{
    pc_memory_release(&workspace->pause, device);
    workspace->zeroed_bytes = 0;
}

static pc_status ready_pause(struct workspace *workspace, pc_device *device, uint64_t bytes)
{
    if (workspace->pause.bytes < bytes) {
        drop_pause(workspace, device);
        pc_status status = pc_memory_allocate(&workspace->pause, device, bytes);
        if (status)
            return status;
    }
    uint64_t zeroed = workspace->zeroed_bytes;
    if (zeroed >= bytes)
        return PC_OK;
    workspace->zeroed_bytes = bytes;
    return device->backend->zero(device->context, workspace->pause.memory, zeroed, bytes - zeroed);
}

pc_status pc_workspace_acquire(struct workspace *workspace, pc_device *device, uint64_t pause_bytes)
{
    struct memory_cache *cache = &device->cache;
    *workspace = cache->idle_count ? cache->idle[--cache->idle_count] : (struct workspace){};
    pc_status status = ready_control(workspace, device);
    if (!status)
        status = ready_pause(workspace, device, pause_bytes);
    if (status)
        pc_workspace_release(workspace, device, false);
    return status;
}

void pc_workspace_release(struct workspace *workspace, pc_device *device, bool is_clean)
{
    struct memory_cache *cache = &device->cache;
    bool serials_run_low = workspace->serial > UINT32_MAX / 2;
    if (workspace->pause.bytes > cache_limit(device))
        drop_pause(workspace, device);
    if (is_clean && !serials_run_low && workspace->control.bytes &&
        cache->idle_count < IDLE_WORKSPACES) {
        cache->idle[cache->idle_count++] = *workspace;
    } else {
        pc_memory_release(&workspace->control, device);
        pc_memory_release(&workspace->pause, device);
    }
    *workspace = (struct workspace){};
}
