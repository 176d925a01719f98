#include "transfer.h"

#include "arithmetic.h"
#include "platform.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

constexpr unsigned DIRECT_PIECE_BYTES = 32u << 20; /* some 10 ms on a slow bus */
constexpr unsigned ZERO_PIECE_BYTES = 256u << 20;

/* Below these, waking the helpers costs more than they save. */
constexpr unsigned STAGED_WRITE_BYTES = 768u << 10;
constexpr unsigned STAGED_READ_BYTES = 256u << 10;

/* Smaller ones are still quicker through pinned memory, but for writes past this size. */
constexpr unsigned BOUNCED_WRITE_BYTES = 64u << 10;
/* A read this large would not stay in the caches, and is quicker if it goes past them. */
constexpr unsigned STREAMED_READ_BYTES = 64u << 20;

/* The driver moves a piece at a time, to or from one slot. A thread moves a chunk at a time. */
constexpr unsigned SLOT_BYTES = 2u << 20;
constexpr unsigned CHUNK_BYTES = 64u << 10;
constexpr int PIECES_IN_FLIGHT = 3;
constexpr int MAX_HELPERS = 7;

struct staged_copy {
    const struct transfer *whole;
    char *slots;
    uint64_t piece_bytes, pieces;
    uint64_t started, finished; /* pieces, by the driver */
    uint64_t chunks_per_piece, chunks;
    atomic_uint_fast64_t next_chunk;
    atomic_uint_fast64_t open_pieces;                 /* threads may work on those below this */
    atomic_uint_fast64_t chunks_done[TRANSFER_SLOTS]; /* over all the pieces that used each slot */
    atomic_bool is_over;
    atomic_uint helpers_inside;
};

struct staging {
    char *slots;
    pc_thread helpers[MAX_HELPERS];
    unsigned helper_count;
    pc_mutex mutex;
    pc_condition changed;
    struct staged_copy *copy; /* in progress, or NULL */
    uint64_t copies;
    bool is_closing;
};

static struct transfer part_of(const struct transfer *whole, uint64_t at, uint64_t most_bytes)
{
    struct transfer part = *whole;
    part.offset += at;
    part.bytes = least(most_bytes, whole->bytes - at);
    if (part.host)
        part.host += at;
    return part;
}

static char *slot_of(const struct staged_copy *copy, uint64_t piece)
{
    return copy->slots + piece % TRANSFER_SLOTS * copy->piece_bytes;
}

static void copy_past_caches(char *to, const char *from, size_t bytes)
{
    size_t at = 0;
#ifdef __SSE2__
    at = (size_t)least(-(uintptr_t)to % sizeof(__m128i), bytes);
    memcpy(to, from, at);
    for (; at + sizeof(__m128i) <= bytes; at += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
    _mm_sfence();
#endif
    memcpy(to + at, from + at, bytes - at);
}

/* Moves one chunk between the user's memory and its slot, if one is ready. */
static void move_chunk(struct staged_copy *copy)
{
    uint_fast64_t chunk = copy->next_chunk;
    uint64_t piece = chunk / copy->chunks_per_piece;
    if (chunk >= copy->chunks || piece >= copy->open_pieces) {
        pc_thread_yield();
        return;
    }
    if (!atomic_compare_exchange_strong(&copy->next_chunk, &chunk, chunk + 1))
        return;
    struct transfer part = part_of(copy->whole, chunk * CHUNK_BYTES, CHUNK_BYTES);
    char *pinned = slot_of(copy, piece) + chunk % copy->chunks_per_piece * CHUNK_BYTES;
    /* From lines that several cores hold, the device would read at half the speed. */
    if (part.kind == TRANSFER_WRITE)
        copy_past_caches(pinned, part.host, part.bytes);
    else if (copy->whole->bytes >= STREAMED_READ_BYTES)
        copy_past_caches(part.host, pinned, part.bytes);
    else
        memcpy(part.host, pinned, part.bytes);
    copy->chunks_done[piece % TRANSFER_SLOTS]++;
}

static void move_until_done(struct staged_copy *copy, uint64_t piece)
{
    uint64_t earlier = piece / TRANSFER_SLOTS * copy->chunks_per_piece;
    uint64_t own = least(copy->chunks_per_piece, copy->chunks - piece * copy->chunks_per_piece);
    while (copy->chunks_done[piece % TRANSFER_SLOTS] < earlier + own)
        move_chunk(copy);
}

static void *help(void *argument)
{
    struct staging *staging = argument;
    uint64_t seen = 0;
    pc_mutex_lock(&staging->mutex);
    while (!staging->is_closing) {
        struct staged_copy *copy = staging->copy;
        if (!copy || staging->copies == seen) {
            pc_condition_wait(&staging->changed, &staging->mutex);
            continue;
        }
        seen = staging->copies;
        copy->helpers_inside++;
        pc_mutex_unlock(&staging->mutex);
        while (!copy->is_over && copy->next_chunk < copy->chunks)
            move_chunk(copy);
        copy->helpers_inside--;
        pc_mutex_lock(&staging->mutex);
    }
    pc_mutex_unlock(&staging->mutex);
    return nullptr;
}

static void offer(struct staging *staging, struct staged_copy *copy)
{
    pc_mutex_lock(&staging->mutex);
    staging->copy = copy;
    staging->copies++;
    pc_mutex_unlock(&staging->mutex);
    if (copy)
        pc_condition_broadcast(&staging->changed);
}

static pc_status start_piece(struct transfer_context *context, struct staged_copy *copy)
{
    uint64_t piece = copy->started;
    struct transfer part = part_of(copy->whole, piece * copy->piece_bytes, copy->piece_bytes);
    part.host = slot_of(copy, piece);
    pc_status status = context->driver->start(&context->base, &part, piece % TRANSFER_SLOTS);
    copy->started += status == PC_OK;
    return status;
}

static pc_status finish_piece(struct transfer_context *context, struct staged_copy *copy)
{
    pc_status status = context->driver->finish(&context->base, copy->finished++ % TRANSFER_SLOTS);
    if (!status)
        copy->open_pieces++;
    return status;
}

/* Before the driver gets a slot, a write must have filled it, or a read emptied it. */
static pc_status drive(struct transfer_context *context, struct staged_copy *copy)
{
    uint64_t lag = copy->whole->kind == TRANSFER_WRITE ? 0 : TRANSFER_SLOTS;
    pc_status status = PC_OK;
    while (!status && copy->started < copy->pieces) {
        if (copy->started >= lag)
            move_until_done(copy, copy->started - lag);
        status = start_piece(context, copy);
        if (!status && copy->started - copy->finished == PIECES_IN_FLIGHT)
            status = finish_piece(context, copy);
    }
    while (copy->finished < copy->started) {
        pc_status finished = finish_piece(context, copy);
        status = finished ? finished : status;
    }
    for (uint64_t piece = copy->pieces - least(lag, copy->pieces); !status && piece < copy->pieces;
         piece++)
        move_until_done(copy, piece);
    return status;
}

static pc_status run_staged(struct transfer_context *context, const struct transfer *transfer)
{
    uint64_t chunks = divide_up(transfer->bytes, CHUNK_BYTES);
    uint64_t chunks_per_piece = least(divide_up(chunks, 4), SLOT_BYTES / CHUNK_BYTES);
    struct staged_copy copy = {
        .whole = transfer,
        .slots = context->staging->slots,
        .piece_bytes = chunks_per_piece * CHUNK_BYTES,
        .pieces = divide_up(chunks, chunks_per_piece),
        .chunks_per_piece = chunks_per_piece,
        .chunks = chunks,
        .open_pieces = transfer->kind == TRANSFER_WRITE ? TRANSFER_SLOTS : 0,
    };
    offer(context->staging, &copy);
    pc_status status = drive(context, &copy);
    copy.is_over = true;
    offer(context->staging, nullptr);
    while (copy.helpers_inside)
        pc_thread_yield();
    return status;
}

void pc_transfer_stage(struct transfer_context *context)
{
    char *slots = context->driver->pin(&context->base, (size_t)TRANSFER_SLOTS * SLOT_BYTES);
    struct staging *staging = slots ? calloc(1, sizeof *staging) : nullptr;
    if (!staging)
        return;
    staging->slots = slots;
    pc_mutex_init(&staging->mutex);
    pc_condition_init(&staging->changed);
    while (staging->helper_count < least(pc_processor_count() / 2, MAX_HELPERS) &&
           !pc_thread_start(&staging->helpers[staging->helper_count], help, staging))
        staging->helper_count++;
    context->staging = staging;
}

void pc_transfer_close(struct transfer_context *context)
{
    struct staging *staging = context->staging;
    if (!staging)
        return;
    pc_mutex_lock(&staging->mutex);
    staging->is_closing = true;
    pc_condition_broadcast(&staging->changed);
    pc_mutex_unlock(&staging->mutex);
    for (unsigned i = 0; i < staging->helper_count; i++)
        pc_thread_join(staging->helpers[i]);
    pc_condition_destroy(&staging->changed);
    pc_mutex_destroy(&staging->mutex);
    free(staging);
}

static pc_status run_bounced(struct transfer_context *context, const struct transfer *transfer)
{
    struct transfer pinned = *transfer;
    pinned.host = context->staging->slots;
    if (transfer->kind == TRANSFER_WRITE)
        memcpy(pinned.host, transfer->host, transfer->bytes);
    pc_status status = context->driver->run(&context->base, &pinned);
    if (!status && transfer->kind == TRANSFER_READ)
        memcpy(transfer->host, pinned.host, transfer->bytes);
    return status;
}

static pc_status run(struct backend_context *base, const struct transfer *transfer)
{
    struct transfer_context *context = (struct transfer_context *)base;
    bool is_write = transfer->kind == TRANSFER_WRITE;
    if (context->staging && transfer->host) {
        if (transfer->bytes >= (is_write ? STAGED_WRITE_BYTES : STAGED_READ_BYTES))
            return run_staged(context, transfer);
        if (!is_write || transfer->bytes <= BOUNCED_WRITE_BYTES)
            return run_bounced(context, transfer);
    }
    uint64_t piece_bytes = transfer->host ? DIRECT_PIECE_BYTES : ZERO_PIECE_BYTES;
    pc_status status = PC_OK;
    for (uint64_t at = 0; !status && at < transfer->bytes; at += piece_bytes) {
        struct transfer part = part_of(transfer, at, piece_bytes);
        status = context->driver->run(base, &part);
    }
    return status;
}

pc_status pc_transfer_zero(struct backend_context *context, device_memory memory, uint64_t offset,
                           uint64_t bytes)
{
    return run(context, &(struct transfer){TRANSFER_ZERO, memory, offset, bytes, nullptr});
}

pc_status pc_transfer_write(struct backend_context *context, device_memory memory, uint64_t offset,
                            uint64_t bytes, const void *data)
{
    return run(context, &(struct transfer){TRANSFER_WRITE, memory, offset, bytes, (char *)data});
}

pc_status pc_transfer_read(struct backend_context *context, device_memory memory, uint64_t offset,
                           uint64_t bytes, void *data)
{
    return run(context, &(struct transfer){TRANSFER_READ, memory, offset, bytes, data});
}
