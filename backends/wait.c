#include "wait.h"

#include "platform.h"

#include <math.h>
#include <stdatomic.h>

/*
 * A driver's own wait cannot time out, and most of them burn a core, so the library polls. Sleeping
 * makes a poll late, and the policy keeps that lateness near a hundredth of the job's time.
 */
constexpr double YOUNG_JOB_NS = 12e6;   /* until this age no sleep is short enough */
constexpr double OVERSLEEP_NS = 80e3;   /* how late a sleep usually ends */
constexpr double END_SPIN_NS = 120e3;   /* a launch usually ends this close to its expected time */
constexpr double LONGEST_STEP_NS = 2e6; /* a launch may always end early */
constexpr double ANNOUNCED_STEP_NS = 20e6;

/* The quickest watchdogs known, Mali's and Adreno's. */
constexpr double SHORTEST_WATCHDOG_MS = 500.0;

/* Shared by the process, as a driver may call back after its context has been closed. */
static struct {
    pc_once once;
    pc_mutex mutex;
    pc_condition changed;
    atomic_uint count;
} announcements = {.once = PC_ONCE_INIT, .mutex = PC_MUTEX_INIT};

static void prepare_announcements(void)
{
    pc_condition_init(&announcements.changed);
}

void pc_wait_announce(void)
{
    pc_call_once(&announcements.once, prepare_announcements);
    pc_mutex_lock(&announcements.mutex);
    announcements.count++;
    pc_mutex_unlock(&announcements.mutex);
    pc_condition_broadcast(&announcements.changed);
}

static void await_announcement(unsigned seen)
{
    pc_call_once(&announcements.once, prepare_announcements);
    pc_mutex_lock(&announcements.mutex);
    if (announcements.count == seen)
        pc_condition_wait_ns(&announcements.changed, &announcements.mutex, ANNOUNCED_STEP_NS);
    pc_mutex_unlock(&announcements.mutex);
}

/* How long to sleep before the next poll; not positive to spin. */
static double next_sleep_ns(double age_ns, double elapsed_ns, double expected_ns)
{
    double left_ns = expected_ns - elapsed_ns;
    if (age_ns < YOUNG_JOB_NS)
        return 0;
    if (left_ns > -END_SPIN_NS)
        return fmin(fmin(age_ns / 50, LONGEST_STEP_NS), left_ns - OVERSLEEP_NS);
    return fmin(fmin(-left_ns / 8, elapsed_ns / 50), LONGEST_STEP_NS);
}

void pc_wait(struct backend_context *context, struct wait *wait, double expected_ns,
             struct backend_outcome *outcome)
{
    for (double called_ns = pc_now_ns();;) {
        unsigned seen = announcements.count;
        bool is_running = !wait->has_ended(context);
        double now_ns = pc_now_ns(), elapsed_ns = now_ns - wait->started_ns;
        *outcome = (struct backend_outcome){
            .is_running = is_running, .elapsed_ns = elapsed_ns, .device_ns = elapsed_ns};
        if (!is_running || fmin(now_ns - called_ns, elapsed_ns) >= WAIT_STEP_NS)
            return;
        double sleep_ns = next_sleep_ns(wait->job_ns + elapsed_ns, elapsed_ns, expected_ns);
        if (wait->is_announced)
            await_announcement(seen);
        else if (sleep_ns > 0)
            pc_sleep_ns(sleep_ns);
    }
}

static bool outlasted_watchdog(const pc_device_info *device, double elapsed_ns)
{
    double limit_ms = SHORTEST_WATCHDOG_MS;
    if (device->watchdog_ms > 0)
        limit_ms = fmin(limit_ms, device->watchdog_ms);
    return device->watchdog != PC_WATCHDOG_NONE && elapsed_ns / 1e6 > 0.8 * limit_ms;
}

pc_status pc_launch_failure(const pc_device_info *device, enum symptom symptom, double elapsed_ns,
                            const char *code)
{
    if (symptom == SYMPTOM_TIMEOUT)
        return pc_fail(PC_ERROR_WATCHDOG, "the driver's watchdog killed it (%s)", code);
    if (symptom == SYMPTOM_MEMORY)
        return pc_fail(PC_ERROR_MEMORY, "the driver ran out of memory (%s)", code);
    if (symptom == SYMPTOM_FAULT)
        return pc_fail(PC_ERROR_FAULT, "it made a bad memory access or trapped (%s)", code);
    if (outlasted_watchdog(device, elapsed_ns))
        return pc_fail(PC_ERROR_WATCHDOG,
                       "the driver's watchdog killed it, to judge by the time it ran (%s)", code);
    return pc_fail(PC_ERROR_FAULT, "it probably made a bad memory access, as %s (%s)",
                   device->watchdog == PC_WATCHDOG_NONE ? "this device has no watchdog"
                                                        : "it failed too soon for a watchdog",
                   code);
}
