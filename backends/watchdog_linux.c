/* The timers of Linux's GPU drivers, as far as sysfs shows them. */
#include "watchdog.h"

#include "platform.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define AMDGPU_TIMEOUT "/sys/module/amdgpu/parameters/lockup_timeout"
#define I915_REQUEST_TIMEOUT "/sys/module/i915/parameters/request_timeout_ms"

const char *pc_system_root = "";

static char *read_system_file(const char *name)
{
    char path[PC_PATH_BYTES];
    return pc_path(path, "%s%s", pc_system_root, name) ? pc_file_read(path, nullptr) : nullptr;
}

/* The least number in the files that match, where 0 means never; NAN if none can be read. */
static double least_ms(const char *directory, const char *files)
{
    char pattern[PC_PATH_BYTES];
    glob_t found;
    if (!pc_path(pattern, "%s%s", directory, files) || glob(pattern, 0, nullptr, &found) != 0)
        return NAN;
    double least = NAN;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *text = pc_file_read(found.gl_pathv[i], nullptr);
        char *end = text;
        long ms = text ? strtol(text, &end, 10) : 0;
        if (end != text)
            least = fmin(least, ms > 0 ? (double)ms : INFINITY);
        free(text);
    }
    globfree(&found);
    return least;
}

static double amdgpu_default_ms(void)
{
    char *release = read_system_file("/proc/sys/kernel/osrelease");
    bool is_patient = release && strverscmp(release, "6.19") < 0;
    free(release);
    return is_patient ? 10000 : 2000;
}

/*
 * The parameter is one value, or "graphics,compute,DMA,video". A kernel may run on either of the
 * first two rings, and can starve the first from the second.
 */
static struct watchdog_limit amdgpu_limit(const char *)
{
    char *text = read_system_file(AMDGPU_TIMEOUT);
    const char *comma = text ? strchr(text, ',') : nullptr;
    long graphics = text ? strtol(text, nullptr, 0) : 0;
    long compute = comma ? strtol(comma + 1, nullptr, 0) : graphics;
    free(text);
    double given_ms =
        fmin(graphics > 0 ? (double)graphics : INFINITY, compute > 0 ? (double)compute : INFINITY);
    if ((graphics == 0 || compute == 0) && amdgpu_default_ms() < given_ms)
        return (struct watchdog_limit){amdgpu_default_ms(), "amdgpu's default lockup_timeout"};
    return (struct watchdog_limit){given_ms, AMDGPU_TIMEOUT};
}

/* Three timers in turn, on the render and compute engines. Only root can read the last. */
static struct watchdog_limit i915_limit(const char *device)
{
    double preempt_ms = least_ms(device, "/drm/card*/engine/[rc]cs*/preempt_timeout_ms");
    double heartbeat_ms = least_ms(device, "/drm/card*/engine/[rc]cs*/heartbeat_interval_ms");
    double request_ms = least_ms(pc_system_root, I915_REQUEST_TIMEOUT);
    if (isfinite(preempt_ms))
        return (struct watchdog_limit){preempt_ms, "i915's preempt_timeout_ms in sysfs"};
    if (isfinite(heartbeat_ms))
        return (struct watchdog_limit){heartbeat_ms, "i915's heartbeat_interval_ms in sysfs"};
    if (isnan(heartbeat_ms))
        return (struct watchdog_limit){640, "i915's default preempt_timeout_ms"};
    if (isnan(request_ms))
        return (struct watchdog_limit){20000, "i915's default request_timeout_ms"};
    return (struct watchdog_limit){request_ms, I915_REQUEST_TIMEOUT};
}

static struct watchdog_limit xe_limit(const char *device)
{
    double job_ms = least_ms(device, "/tile*/gt*/engines/[rc]cs/job_timeout_ms");
    if (isfinite(job_ms))
        return (struct watchdog_limit){job_ms, "xe's job_timeout_ms in sysfs"};
    return (struct watchdog_limit){5000, "xe's default job_timeout_ms"};
}

static const struct kernel_driver {
    const char *uevent; /* how its line in the device's uevent file starts */
    struct watchdog_limit (*read_limit)(const char *device);
    struct watchdog_limit constant; /* without read_limit */
} kernel_drivers[] = {
    {.uevent = "DRIVER=amdgpu\n", .read_limit = amdgpu_limit},
    {.uevent = "DRIVER=i915\n", .read_limit = i915_limit},
    {.uevent = "DRIVER=xe\n", .read_limit = xe_limit},
    {.uevent = "DRIVER=panfrost\n", .constant = {500, "a constant of the panfrost driver"}},
    {.uevent = "DRIVER=panthor\n", .constant = {5000, "a constant of the panthor driver"}},
    {.uevent = "DRIVER=msm", .constant = {500, "a constant of the msm driver"}},
    {.uevent = "DRIVER=adreno\n", .constant = {500, "a constant of the msm driver"}},
};

/* Its source is NULL when the driver of this sysfs directory is not one of the above. */
static struct watchdog_limit device_limit(const char *device)
{
    char path[PC_PATH_BYTES];
    char *uevent = pc_path(path, "%s/uevent", device) ? pc_file_read(path, nullptr) : nullptr;
    struct watchdog_limit limit = {};
    for (size_t i = 0; uevent && i < sizeof kernel_drivers / sizeof *kernel_drivers; i++) {
        const struct kernel_driver *driver = &kernel_drivers[i];
        if (strstr(uevent, driver->uevent))
            limit = driver->read_limit ? driver->read_limit(device) : driver->constant;
    }
    free(uevent);
    return limit;
}

/* A GPU with no address could be any of the machine's, so the strictest one speaks for it. */
struct watchdog_limit pc_system_watchdog(const char *pci_address)
{
    char pattern[PC_PATH_BYTES];
    bool fits = pci_address
                    ? pc_path(pattern, "%s/sys/bus/pci/devices/%s", pc_system_root, pci_address)
                    : pc_path(pattern, "%s/sys/class/drm/renderD*/device", pc_system_root);
    struct watchdog_limit strictest = {};
    glob_t found;
    if (!fits || glob(pattern, 0, nullptr, &found) != 0)
        return strictest;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct watchdog_limit limit = device_limit(found.gl_pathv[i]);
        if (limit.source && (!strictest.source || limit.ms < strictest.ms))
            strictest = limit;
    }
    globfree(&found);
    return strictest;
}
