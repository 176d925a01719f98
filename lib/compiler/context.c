#include "context.h"
#include "platform.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A small kernel stays in the heap. For a large one, page faults would take half the time. */
enum { CHUNK_BYTES = 256 << 10, MOST_HEAP_BYTES = 1 << 20, MAX_ARENA_MIB = 1024 };

struct arena {
    struct arena *previous;
    size_t used, capacity, total;
    bool is_mapped;
    alignas(max_align_t) char bytes[];
};

struct map_entry {
    const void *key;
    void *value;
};

struct name_table {
    size_t count, capacity;
    struct name {
        const char *text;
        size_t length;
        uint64_t hash;
    } names[];
};

[[gnu::nonnull]] static char *format_list(struct context *cx, const char *format, va_list arguments)
{
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    size_t bytes = (size_t)vsnprintf(brief, sizeof brief, format, again) + 1;
    va_end(again);
    char *text = pc_allocate(cx, bytes);
    if (bytes <= sizeof brief)
        return memcpy(text, brief, bytes);
    vsnprintf(text, bytes, format, arguments);
    return text;
}

char *pc_format(struct context *cx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(cx, format, arguments);
    va_end(arguments);
    return text;
}

const char *pc_concatenate(struct context *cx, const char *const *parts, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += strlen(parts[i]);
    char *text = pc_allocate(cx, length + 1), *end = text;
    for (size_t i = 0; i < count; i++)
        for (const char *letter = parts[i]; *letter; letter++)
            *end++ = *letter;
    return text;
}

const char *pc_digits(struct context *cx, uint64_t value)
{
    size_t count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    char *text = pc_allocate(cx, count + 1);
    for (; count; value /= 10)
        text[--count] = (char)('0' + value % 10);
    return text;
}

[[noreturn]] static void escape(struct context *cx, pc_status status, struct place at,
                                const char *message)
{
    const char *file = at.file ? at.file : cx->request->file_name;
    const char *kind = status == PC_ERROR_COMPILE ? "error" : "not supported";
    if (at.line)
        pc_fail(status, "%s:%u: %s: %s", file, at.line, kind, message);
    else
        pc_fail(status, "%s: %s: %s", file, kind, message);
    longjmp(*cx->escape, (int)status);
}

void pc_reject(struct context *cx, struct place at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = format_list(cx, format, arguments);
    va_end(arguments);
    escape(cx, PC_ERROR_COMPILE, at, message);
}

void pc_refuse(struct context *cx, struct place at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = format_list(cx, format, arguments);
    va_end(arguments);
    escape(cx, PC_ERROR_UNSUPPORTED, at, message);
}

pc_status pc_try(struct context *cx, void (*step)(void *state), void *state)
{
    jmp_buf landing, *outer = cx->escape;
    pc_status status;
    cx->escape = &landing;
    switch (setjmp(landing)) {
    case PC_OK:
        step(state);
        status = PC_OK;
        break;
    case PC_ERROR_COMPILE:
        status = PC_ERROR_COMPILE;
        break;
    case PC_ERROR_UNSUPPORTED:
        status = PC_ERROR_UNSUPPORTED;
        break;
    default:
        status = PC_ERROR_MEMORY;
    }
    cx->escape = outer;
    return status;
}

/* Out of line, so that pc_allocate stays a few instructions. */
[[gnu::noinline]] static void add_chunk(struct context *cx, size_t bytes)
{
    size_t total = cx->arena ? cx->arena->total : 0;
    const size_t most = (size_t)MAX_ARENA_MIB << 20;
    if (bytes > most || total + bytes > most)
        longjmp(*cx->escape, (int)pc_fail(PC_ERROR_MEMORY,
                                          "%s: the kernel needs over %d MiB to rewrite, the limit",
                                          cx->request->file_name, MAX_ARENA_MIB));
    bool is_mapped = total + bytes > MOST_HEAP_BYTES;
    size_t unit = is_mapped ? PC_LARGE_PAGE_BYTES : CHUNK_BYTES;
    size_t size = (sizeof(struct arena) + bytes + unit - 1) / unit * unit;
    struct arena *chunk = is_mapped ? pc_pages_map(size) : calloc(1, size);
    if (!chunk)
        longjmp(*cx->escape, (int)pc_fail(PC_ERROR_MEMORY, "no host memory to rewrite the kernel"));
    *chunk = (struct arena){.previous = cx->arena,
                            .capacity = size - sizeof *chunk,
                            .total = total + size,
                            .is_mapped = is_mapped};
    cx->arena = chunk;
}

void *pc_allocate(struct context *cx, size_t bytes)
{
    if (!cx->arena || bytes > cx->arena->capacity - cx->arena->used)
        add_chunk(cx, bytes);
    struct arena *chunk = cx->arena;
    void *memory = chunk->bytes + chunk->used;
    chunk->used += (bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
    return memory;
}

void pc_arena_free(struct arena *arena)
{
    while (arena) {
        struct arena *previous = arena->previous;
        if (arena->is_mapped)
            pc_pages_unmap(arena, sizeof *arena + arena->capacity);
        else
            free(arena);
        arena = previous;
    }
}

void *pc_enlarge(struct context *cx, void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    *capacity = count ? 2 * count : 2;
    void *larger = pc_allocate(cx, *capacity * item_bytes);
    return count ? memcpy(larger, items, count * item_bytes) : larger;
}

static struct name *find_name(struct name_table *table, struct name name)
{
    for (size_t at = (size_t)name.hash;; at++) {
        struct name *held = &table->names[at & (table->capacity - 1)];
        if (!held->text || (held->hash == name.hash && held->length == name.length &&
                            !memcmp(held->text, name.text, name.length)))
            return held;
    }
}

static void grow_names(struct context *cx)
{
    const struct name_table *old = cx->names;
    size_t capacity = old ? 4 * old->capacity : 2048;
    cx->names = pc_allocate(cx, sizeof *old + capacity * sizeof *old->names);
    cx->names->capacity = capacity;
    cx->names->count = old ? old->count : 0;
    for (size_t i = 0; old && i < old->capacity; i++)
        if (old->names[i].text)
            *find_name(cx->names, old->names[i]) = old->names[i];
}

const char *pc_intern(struct context *cx, const char *text, size_t length)
{
    if (!cx->names || 2 * cx->names->count >= cx->names->capacity)
        grow_names(cx);
    struct name name = {text, length, 0xcbf29ce484222325};
    for (size_t i = 0; i < length; i++)
        name.hash = (name.hash ^ (unsigned char)text[i]) * 0x100000001b3;
    struct name *held = find_name(cx->names, name);
    if (!held->text) {
        name.text = memcpy(pc_allocate(cx, length + 1), text, length);
        *held = name;
        cx->names->count++;
    }
    return held->text;
}

const char *pc_name(struct context *cx, const char *text)
{
    return pc_intern(cx, text, strlen(text));
}

static struct map_entry *find_entry(const struct map *map, const void *key)
{
    for (size_t at = (size_t)(((uintptr_t)key * 0x9e3779b97f4a7c15ULL) >> 32);; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

void *pc_map_get(const struct map *map, const void *key)
{
    return map->count ? find_entry(map, key)->value : nullptr;
}

void pc_map_put(struct context *cx, struct map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity) {
        const struct map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 8;
        map->entries = PC_NEW_ARRAY(cx, struct map_entry, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *find_entry(map, old.entries[i].key) = old.entries[i];
    }
    struct map_entry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (struct map_entry){key, value};
}

bool pc_map_add(struct context *cx, struct map *set, const void *key)
{
    if (pc_map_get(set, key))
        return false;
    pc_map_put(cx, set, key, set);
    return true;
}

void pc_reserve(struct context *cx, struct text *text, size_t length)
{
    text->capacity = 2 * text->length + length + 32;
    char *larger = pc_allocate(cx, text->capacity);
    text->chars = text->length ? memcpy(larger, text->chars, text->length) : larger;
}

void pc_appendf(struct context *cx, struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *formatted = format_list(cx, format, arguments);
    va_end(arguments);
    pc_append(cx, text, formatted);
}
