/*
 * What every pass shares: memory, names, text and a way out. All memory comes from one arena and a
 * failure jumps straight back to pc_compile, so no pass frees anything or checks a result.
 */
#ifndef PC_COMPILER_CONTEXT_H
#define PC_COMPILER_CONTEXT_H

#include "compiler.h"
#include "error.h"

#include <setjmp.h>
#include <string.h>

/* A place in the user's source. */
struct place {
    const char *file;
    unsigned line;
};

/* From pointers to pointers. Zeroed is empty. */
struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

struct context {
    const struct request *request;
    struct arena *arena;
    struct name_table *names;
    struct library *library; /* the builtins' index, made on first use */
    jmp_buf *escape;         /* where a failure lands, with its status as the value */
};

/* An error in the source. The message reads "file:line: error: ...". */
[[noreturn, gnu::format(gnu_printf, 3, 4)]]
void pc_reject(struct context *cx, struct place at, const char *format, ...);
/* Valid source that cannot be carried over with its meaning. The message names the construct. */
[[noreturn, gnu::format(gnu_printf, 3, 4)]]
void pc_refuse(struct context *cx, struct place at, const char *format, ...);
/* Runs the step, and returns the status of any failure in it. */
pc_status pc_try(struct context *cx, void (*step)(void *state), void *state);

/* Zeroed, and aligned for any type. */
void *pc_allocate(struct context *cx, size_t bytes);
#define PC_NEW(cx, type) ((type *)pc_allocate(cx, sizeof(type)))
#define PC_NEW_ARRAY(cx, type, count) ((type *)pc_allocate(cx, sizeof(type) * (count)))
void pc_arena_free(struct arena *arena);

/* Equal names are the same pointer. */
const char *pc_intern(struct context *cx, const char *text, size_t length);
const char *pc_name(struct context *cx, const char *text);
[[gnu::format(gnu_printf, 2, 3)]]
char *pc_format(struct context *cx, const char *format, ...);
/* These two are many times quicker than pc_format, for what every line of output needs. */
const char *pc_concatenate(struct context *cx, const char *const *parts, size_t count);
#define PC_CONCAT(cx, ...)                                 \
    pc_concatenate(cx, (const char *const[]){__VA_ARGS__}, \
                   sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))
const char *pc_digits(struct context *cx, uint64_t value);

/* A growing array. Zeroed is empty. */
#define PC_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }
void *pc_enlarge(struct context *cx, void *items, size_t count, size_t *capacity,
                 size_t item_bytes);
static inline void *pc_grow(struct context *cx, void *items, size_t count, size_t *capacity,
                            size_t item_bytes)
{
    return count < *capacity ? items : pc_enlarge(cx, items, count, capacity, item_bytes);
}
/* The item must not itself push onto the list. */
#define PC_PUSH(cx, list, ...)                                                                     \
    ((list).items =                                                                                \
         pc_grow(cx, (list).items, (list).count, &(list).capacity, sizeof(typeof(*(list).items))), \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)
/* Points `item` at each element. The list must not grow meanwhile. */
#define PC_EACH(item, list)                             \
    for (typeof((list).items + 0)(item) = (list).items; \
         (item) && (item) < (list).items + (list).count; (item)++)

void *pc_map_get(const struct map *map, const void *key);
void pc_map_put(struct context *cx, struct map *map, const void *key, void *value);
/* For a map that serves as a set. Returns whether the key is new to it. */
bool pc_map_add(struct context *cx, struct map *set, const void *key);

/* A growing string. Zeroed is empty; after any append, chars ends in a NUL. */
struct text {
    char *chars;
    size_t length, capacity;
};
/* Moves the text to where it has room for that many more characters. */
void pc_reserve(struct context *cx, struct text *text, size_t length);
[[gnu::format(gnu_printf, 3, 4)]]
void pc_appendf(struct context *cx, struct text *text, const char *format, ...);

static inline void pc_append_bytes(struct context *cx, struct text *text, const char *chars,
                                   size_t length)
{
    if (text->length + length >= text->capacity)
        pc_reserve(cx, text, length);
    char *end = text->chars + text->length;
    text->length += length;
    memcpy(end, chars, length);
    end[length] = '\0';
}

static inline void pc_append(struct context *cx, struct text *text, const char *chars)
{
    pc_append_bytes(cx, text, chars, strlen(chars));
}

#endif
