#include "device.h"

#include "choice.h"
#include "options.h"

#include <stdlib.h>

static const double DEFAULT_SLICE_MS = 10;

struct attachment {
    const void *key;
    void *data;
    void (*destroy)(void *data);
    struct attachment *next;
};

pc_status pc_check_process(void)
{
    if (!pc_is_forked())
        return PC_OK;
    return pc_fail(PC_ERROR_UNAVAILABLE,
                   "this process was forked after a driver had started, which drivers do not "
                   "survive: fork before listing or opening any device, or exec");
}

static pc_status read_defaults(pc_device *device)
{
    device->default_slice_ms = DEFAULT_SLICE_MS;
    pc_status status =
        pc_environment_number(&device->default_slice_ms, "PORTCOMPUTE_SLICE_MS", "milliseconds");
    if (status)
        return status;
    if (device->default_slice_ms == 0)
        return pc_fail(PC_ERROR_ARGUMENT, "PORTCOMPUTE_SLICE_MS must be more than 0");
    return pc_environment_number(&device->default_timeout_seconds, "PORTCOMPUTE_TIMEOUT",
                                 "seconds");
}

static pc_status adopt_queue(pc_device *device, void *queue)
{
    const char *problem = device->backend->list()->problem;
    return problem ? pc_fail(PC_ERROR_UNAVAILABLE, "%s", problem)
                   : device->backend->adopt(&device->context, queue);
}

static pc_status open_device(pc_device *device, const pc_device_options *given, void *queue)
{
    pc_device_options options;
    pc_status status = pc_struct_read(&options, sizeof options, given, "PC_DEVICE_OPTIONS");
    if (!status)
        status = pc_check_process();
    if (!status)
        status = read_defaults(device);
    if (!status)
        status = pc_log_open(&device->log, &options);
    if (!status)
        status = device->backend ? adopt_queue(device, queue)
                                 : pc_choose_device(&device->backend, &device->context, &options);
    return status;
}

/* With a backend, it adopts the queue. */
static pc_status create_device(pc_device **device, const pc_device_options *options,
                               const struct backend *backend, void *queue)
{
    if (!device)
        return pc_fail_null("the place for the device");
    *device = nullptr;
    pc_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return pc_fail_host_memory();
    opened->backend = backend;
    pc_status status = open_device(opened, options, queue);
    if (status) {
        pc_log_close(&opened->log);
        free(opened);
        return status;
    }
    atomic_init(&opened->references, 1);
    pc_mutex_init(&opened->mutex);
    pc_condition_init(&opened->turn_ended);
    const pc_device_info *info = opened->info = &opened->context->device->info;
    pc_log(&opened->log, "opened %s device %u: %s, driver %s", info->backend, info->index,
           info->name, info->driver);
    *device = opened;
    return PC_OK;
}

pc_status pc_device_open(pc_device **device, const pc_device_options *options)
{
    return create_device(device, options, nullptr, nullptr);
}

pc_status pc_device_adopt_cuda(pc_device **device, void *stream, const pc_device_options *options)
{
    return create_device(device, options, &pc_cuda_backend, stream);
}

pc_status pc_device_adopt_opencl(pc_device **device, void *queue, const pc_device_options *options)
{
    return create_device(device, options, &pc_opencl_backend, queue);
}

void pc_device_retain(pc_device *device)
{
    atomic_fetch_add(&device->references, 1);
}

void pc_device_release(pc_device *device)
{
    if (pc_is_forked() || atomic_fetch_sub(&device->references, 1) > 1)
        return;
    pc_memory_trim(device);
    device->backend->close(device->context);
    pc_log_close(&device->log);
    pc_condition_destroy(&device->turn_ended);
    pc_mutex_destroy(&device->mutex);
    free(device);
}

static void destroy_attachment(struct attachment *attachment)
{
    if (attachment->destroy)
        attachment->destroy(attachment->data);
    free(attachment);
}

void pc_device_close(pc_device *device)
{
    if (!device)
        return;
    /* Not left to the last release, which would never come: attached kernels hold references. */
    while (device->attachments) {
        struct attachment *attachment = device->attachments;
        device->attachments = attachment->next;
        destroy_attachment(attachment);
    }
    pc_device_release(device);
}

const pc_device_info *pc_device_get_info(const pc_device *device)
{
    return device ? device->info : nullptr;
}

struct test_knobs *pc_device_knobs(pc_device *device)
{
    return &device->knobs;
}

/* The attachment with a key. If there is none, candidate becomes it, unless that is NULL. */
static struct attachment *find_or_attach(pc_device *device, const void *key,
                                         struct attachment *candidate)
{
    pc_mutex_lock(&device->mutex);
    struct attachment *found = device->attachments;
    while (found && found->key != key)
        found = found->next;
    if (!found && candidate) {
        candidate->next = device->attachments;
        found = device->attachments = candidate;
    }
    pc_mutex_unlock(&device->mutex);
    return found;
}

pc_status pc_device_attachment(void **data, pc_device *device, const void *key,
                               pc_status (*create)(void **data, pc_device *device, const void *key),
                               void (*destroy)(void *data))
{
    if (!data || !device || !create)
        return pc_fail_null("the attachment's place, device or create function");
    struct attachment *found = find_or_attach(device, key, nullptr);
    if (!found) {
        struct attachment *created = malloc(sizeof *created);
        if (!created)
            return pc_fail_host_memory();
        *created = (struct attachment){.key = key, .destroy = destroy};
        pc_status status = create(&created->data, device, key);
        if (status) {
            free(created);
            return status;
        }
        found = find_or_attach(device, key, created);
        if (found != created)
            destroy_attachment(created);
    }
    *data = found->data;
    return PC_OK;
}

void pc_device_take_turn(pc_device *device)
{
    /* Whoever had the turn may be gone. Only releasing is allowed, and must not reach the driver.
     */
    if (pc_is_forked()) {
        device->context->is_hung = true;
        return;
    }
    pc_mutex_lock(&device->mutex);
    uint64_t ticket = device->next_ticket++;
    while (device->serving != ticket)
        pc_condition_wait(&device->turn_ended, &device->mutex);
    pc_mutex_unlock(&device->mutex);
}

pc_status pc_device_check(const pc_device *device)
{
    if (!device->loss[0])
        return pc_check_process();
    return pc_fail(PC_ERROR_DEVICE_LOST, "the device was lost earlier, when %s", device->loss);
}

static void record_loss(pc_device *device, pc_status status)
{
    pc_fail(status, "%s. %s", pc_last_error(),
            device->context->damage == DAMAGE_PROCESS
                ? "The device and its buffers are lost, and this process cannot use the driver "
                  "again: restart the program"
                : "The device and its buffers are lost, but the process can go on: release them "
                  "and open the device again");
    (void)snprintf(device->loss, sizeof device->loss, "%s", pc_last_error());
}

pc_status pc_device_end_turn(pc_device *device, pc_status status)
{
    if (pc_is_forked())
        return status;
    if (status && device->context->damage && !device->loss[0])
        record_loss(device, status);
    pc_mutex_lock(&device->mutex);
    if (++device->serving != device->next_ticket)
        pc_condition_broadcast(&device->turn_ended);
    pc_mutex_unlock(&device->mutex);
    return status;
}
