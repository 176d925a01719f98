#include "buffer.h"

#include "arithmetic.h"

#include <inttypes.h>
#include <stdlib.h>

/* A backend cuts a transfer finely enough for a watchdog. This gives other threads their turns. */
static const uint64_t BYTES_A_TURN = UINT64_C(256) << 20;

/* Reads into one of these, writes from the other, or with neither fills with zeros. */
struct transfer {
    unsigned char *into;
    const unsigned char *from;
};

static pc_status transfer_piece(pc_buffer *buffer, uint64_t offset, uint64_t bytes,
                                struct transfer host, uint64_t host_offset)
{
    const struct backend *backend = buffer->device->backend;
    struct backend_context *context = buffer->device->context;
    device_memory memory = buffer->allocation.memory;
    if (host.into)
        return backend->read(context, memory, offset, bytes, host.into + host_offset);
    if (host.from)
        return backend->write(context, memory, offset, bytes, host.from + host_offset);
    return backend->zero(context, memory, offset, bytes);
}

static pc_status transfer(pc_buffer *buffer, uint64_t offset, uint64_t bytes, struct transfer host)
{
    if (!buffer)
        return pc_fail_null("the buffer");
    if (offset > buffer->bytes || bytes > buffer->bytes - offset)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "%" PRIu64 " bytes at offset %" PRIu64
                       " pass the end of a buffer of %" PRIu64 " bytes",
                       bytes, offset, buffer->bytes);
    pc_status status = buffer->device->backend->drain(buffer->device->context);
    for (uint64_t done = 0; done < bytes && !status; done += BYTES_A_TURN) {
        uint64_t piece = least(bytes - done, BYTES_A_TURN);
        pc_device_take_turn(buffer->device);
        status = pc_device_check(buffer->device);
        if (!status)
            status = transfer_piece(buffer, offset + done, piece, host, done);
        pc_device_end_turn(buffer->device, status);
    }
    return status;
}

pc_status pc_buffer_write(pc_buffer *buffer, uint64_t offset, uint64_t bytes, const void *data)
{
    if (bytes && !data)
        return pc_fail_null("the data to write");
    return transfer(buffer, offset, bytes, (struct transfer){.from = data});
}

pc_status pc_buffer_read(pc_buffer *buffer, uint64_t offset, uint64_t bytes, void *data)
{
    if (bytes && !data)
        return pc_fail_null("the place to read into");
    return transfer(buffer, offset, bytes, (struct transfer){.into = data});
}

pc_status pc_buffer_zero(pc_buffer *buffer, uint64_t offset, uint64_t bytes)
{
    return transfer(buffer, offset, bytes, (struct transfer){});
}

static pc_status allocate(pc_buffer *buffer)
{
    pc_device *device = buffer->device;
    pc_device_take_turn(device);
    pc_status status = pc_device_check(device);
    if (!status)
        status = pc_memory_allocate(&buffer->allocation, device, buffer->bytes);
    if (status == PC_ERROR_MEMORY)
        pc_fail(status, "no memory left on %s for a buffer of %" PRIu64 " bytes: %s",
                device->info->name, buffer->bytes, pc_last_error());
    return pc_device_end_turn(device, status);
}

pc_status pc_buffer_create(pc_buffer **buffer, pc_device *device, uint64_t bytes, const void *data)
{
    if (!buffer)
        return pc_fail_null("the place for the buffer");
    *buffer = nullptr;
    if (!device)
        return pc_fail_null("the device");
    if (!bytes)
        return pc_fail(PC_ERROR_ARGUMENT, "a buffer's size cannot be zero");
    if (bytes > device->info->max_buffer_bytes)
        return pc_fail(PC_ERROR_MEMORY,
                       "not enough memory on %s for a buffer of %" PRIu64
                       " bytes: its limit is %" PRIu64,
                       device->info->name, bytes, device->info->max_buffer_bytes);

    pc_buffer *created = malloc(sizeof *created);
    if (!created)
        return pc_fail_host_memory();
    *created = (pc_buffer){.references = 1, .device = device, .bytes = bytes};
    pc_device_retain(device);
    pc_status status = allocate(created);
    if (!status)
        status = transfer(created, 0, bytes, (struct transfer){.from = data});
    if (status)
        pc_buffer_destroy(created);
    else
        *buffer = created;
    return status;
}

pc_status pc_buffer_wrap(pc_buffer **buffer, pc_device *device, void *memory, uint64_t bytes)
{
    if (!buffer)
        return pc_fail_null("the place for the buffer");
    *buffer = nullptr;
    if (!device || !memory)
        return pc_fail_null("the device or the memory to wrap");
    struct allocation found = {};
    pc_device_take_turn(device);
    pc_status status = pc_device_check(device);
    if (!status)
        status = device->backend->wrap(device->context, &found.memory, &found.bytes, memory);
    if (pc_device_end_turn(device, status))
        return status;
    if (bytes > found.bytes)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "cannot wrap %" PRIu64 " bytes: the allocation has only %" PRIu64, bytes,
                       found.bytes);

    *buffer = malloc(sizeof **buffer);
    if (!*buffer)
        return pc_fail_host_memory();
    **buffer = (pc_buffer){
        .references = 1,
        .device = device,
        .bytes = bytes ? bytes : found.bytes,
        .allocation = found,
        .is_wrapped = true,
    };
    pc_device_retain(device);
    return PC_OK;
}

pc_buffer *pc_buffer_retain(pc_buffer *buffer)
{
    atomic_fetch_add(&buffer->references, 1);
    return buffer;
}

void pc_buffer_destroy(pc_buffer *buffer)
{
    if (!buffer || atomic_fetch_sub(&buffer->references, 1) > 1)
        return;
    pc_device *device = buffer->device;
    pc_device_take_turn(device);
    if (!buffer->is_wrapped)
        pc_memory_release(&buffer->allocation, device);
    pc_device_end_turn(device, PC_OK);
    free(buffer);
    pc_device_release(device);
}

uint64_t pc_buffer_size(const pc_buffer *buffer)
{
    return buffer ? buffer->bytes : 0;
}
