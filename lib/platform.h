/* Everything that the library needs of the operating system. */
#ifndef PC_PLATFORM_H
#define PC_PLATFORM_H

#include "error.h"

#include <pthread.h>

#ifdef _WIN32
#define PC_BY_SYSTEM(posix, windows) windows
#else
#define PC_BY_SYSTEM(posix, windows) posix
#endif

constexpr int PC_PATH_BYTES = 1024;

/* ---- Time ---- */

/* Monotonic, from an arbitrary start. */
double pc_now_ns(void);
/* May return early on a signal, and is usually some 60 microseconds late. */
void pc_sleep_ns(double ns);

/* ---- Threads (MinGW-w64 has POSIX threads too) ---- */

typedef pthread_t pc_thread;
typedef pthread_mutex_t pc_mutex;
typedef pthread_cond_t pc_condition;
typedef pthread_once_t pc_once;
#define PC_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define PC_ONCE_INIT PTHREAD_ONCE_INIT

/* The new thread leaves the application's signals to the application's threads. */
pc_status pc_thread_start(pc_thread *thread, void *(*run)(void *argument), void *argument);
void pc_thread_join(pc_thread thread);
/* For a thread that nobody will join. */
void pc_thread_detach_self(void);
void pc_thread_yield(void);
/* The processors that this process may use. */
unsigned pc_processor_count(void);
void pc_call_once(pc_once *once, void (*run)(void));

void pc_mutex_init(pc_mutex *mutex);
void pc_mutex_destroy(pc_mutex *mutex);
void pc_mutex_lock(pc_mutex *mutex);
void pc_mutex_unlock(pc_mutex *mutex);

void pc_condition_init(pc_condition *condition);
void pc_condition_destroy(pc_condition *condition);
void pc_condition_wait(pc_condition *condition, pc_mutex *mutex);
/* Returns when woken or after ns, whichever is first. */
void pc_condition_wait_ns(pc_condition *condition, pc_mutex *mutex, double ns);
void pc_condition_broadcast(pc_condition *condition);

/* From the first call on, the children of this process know themselves as such. */
void pc_watch_for_fork(void);
/* Such a child has the driver's and the library's objects, but none of their threads. */
bool pc_is_forked(void);

/* ---- Memory ---- */

constexpr int PC_LARGE_PAGE_BYTES = 2 << 20;

/* Zeroed memory that is about to be filled, in large pages where the system allows; or NULL. */
void *pc_pages_map(size_t bytes);
void pc_pages_unmap(void *pages, size_t bytes);

/* ---- Shared libraries ---- */

/* A function to look up, and the offset of its pointer in a table. */
struct library_symbol {
    const char *name;
    size_t offset;
};

/*
 * Fills the table, or fails with PC_ERROR_UNAVAILABLE and leaves nothing loaded. A NULL name stands
 * for the program and the libraries that it started with.
 */
pc_status pc_library_load(void **library, const char *name, const struct library_symbol *symbols,
                          size_t count, void *table);
void pc_library_unload(void *library);
/* The file from which a function in such a table was loaded. */
bool pc_library_path(char path[PC_PATH_BYTES], const void *table_entry);

/* ---- Files ---- */

/* The whole file and a terminating zero, for free(); or NULL with errno set. bytes may be NULL. */
char *pc_file_read(const char *path, size_t *bytes);
/* Readers see the old file or all of the new one, which only this user can read. */
bool pc_file_replace(const char *path, const void *data, size_t bytes);
void pc_file_touch(const char *path);

struct file_stamp {
    uint64_t bytes;
    int64_t modified_ns;
};

/* False unless path leads to a regular file. */
bool pc_file_stamp(struct file_stamp *stamp, const char *path);

static inline bool pc_is_separator(char letter)
{
    return letter == '/' || PC_BY_SYSTEM(false, letter == '\\');
}

/* Where a path's folder ends, or NULL if it names none. */
static inline const char *pc_last_separator(const char *path)
{
    const char *last = nullptr;
    for (; *path; path++)
        last = pc_is_separator(*path) ? path : last;
    return last;
}

static inline bool pc_is_absolute(const char *path)
{
    return pc_is_separator(*path) || PC_BY_SYSTEM(false, (*path && path[1] == ':'));
}

/* Formats a path; false if it is too long. */
[[gnu::format(gnu_printf, 2, 3)]]
bool pc_path(char path[PC_PATH_BYTES], const char *format, ...);
/* Makes it and its parents if need be. False unless it is this user's and nobody else's. */
bool pc_directory_make_private(const char *path);
/* Where this user's programs keep their caches. */
bool pc_cache_home(char path[PC_PATH_BYTES]);

#endif
