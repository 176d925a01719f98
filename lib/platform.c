#include "platform_system.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

struct timespec pc_timespec(double ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / 1e9), .tv_nsec = (long)fmod(ns, 1e9)};
}

double pc_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

pc_status pc_thread_start(pc_thread *thread, void *(*run)(void *argument), void *argument)
{
    int error = pc_system_start_thread(thread, run, argument);
    return error ? pc_fail(PC_ERROR_MEMORY, "cannot start a thread: %s", strerror(error)) : PC_OK;
}

void pc_thread_join(pc_thread thread)
{
    pthread_join(thread, nullptr);
}

void pc_thread_detach_self(void)
{
    pthread_detach(pthread_self());
}

void pc_thread_yield(void)
{
    sched_yield();
}

void pc_call_once(pc_once *once, void (*run)(void))
{
    pthread_once(once, run);
}

void pc_mutex_init(pc_mutex *mutex)
{
    pthread_mutex_init(mutex, nullptr);
}

void pc_mutex_destroy(pc_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void pc_mutex_lock(pc_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void pc_mutex_unlock(pc_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void pc_condition_init(pc_condition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, pc_system_condition_clock);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void pc_condition_destroy(pc_condition *condition)
{
    pthread_cond_destroy(condition);
}

void pc_condition_wait(pc_condition *condition, pc_mutex *mutex)
{
    pthread_cond_wait(condition, mutex);
}

void pc_condition_wait_ns(pc_condition *condition, pc_mutex *mutex, double ns)
{
    struct timespec until = pc_timespec(read_clock(pc_system_condition_clock) + ns);
    pthread_cond_timedwait(condition, mutex, &until);
}

void pc_condition_broadcast(pc_condition *condition)
{
    pthread_cond_broadcast(condition);
}

pc_status pc_library_load(void **library, const char *name, const struct library_symbol *symbols,
                          size_t count, void *table)
{
    void *loaded;
    if (pc_system_open_library(&loaded, name))
        return PC_ERROR_UNAVAILABLE;
    for (size_t i = 0; i < count; i++) {
        void *function = pc_system_find_symbol(loaded, symbols[i].name);
        if (!function) {
            pc_library_unload(loaded);
            return pc_fail(PC_ERROR_UNAVAILABLE, "%s is too old: it lacks %s",
                           name ? name : "the program", symbols[i].name);
        }
        memcpy((char *)table + symbols[i].offset, (const void *)&function, sizeof function);
    }
    *library = loaded;
    return PC_OK;
}

/* Grows as it reads, since pipes and the files of sysfs do not know their size. */
static char *read_stream(FILE *file, size_t *bytes)
{
    char *data = nullptr;
    *bytes = 0;
    for (size_t capacity = 4096;; capacity *= 2) {
        char *grown = realloc(data, capacity);
        if (!grown)
            break;
        data = grown;
        *bytes += fread(data + *bytes, 1, capacity - *bytes, file);
        if (ferror(file))
            break;
        if (*bytes < capacity) {
            data[*bytes] = '\0';
            return data;
        }
    }
    free(data);
    return nullptr;
}

char *pc_file_read(const char *path, size_t *bytes)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return nullptr;
    size_t length;
    char *data = read_stream(file, bytes ? bytes : &length);
    int error = errno;
    fclose(file);
    errno = error;
    return data;
}

bool pc_file_replace(const char *path, const void *data, size_t bytes)
{
    char temporary[PC_PATH_BYTES];
    int file = pc_path(temporary, "%s.XXXXXX", path) ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool is_whole = write(file, data, bytes) == (ssize_t)bytes;
    if (close(file) == 0 && is_whole && rename(temporary, path) == 0)
        return true;
    remove(temporary);
    return false;
}

bool pc_file_stamp(struct file_stamp *stamp, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    stamp->bytes = (uint64_t)file.st_size;
    stamp->modified_ns = (int64_t)file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec;
    return true;
}

bool pc_path(char path[PC_PATH_BYTES], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PC_PATH_BYTES, format, arguments);
    va_end(arguments);
    return length >= 0 && length < PC_PATH_BYTES;
}

bool pc_directory_make_private(const char *path)
{
    struct stat directory;
    if (stat(path, &directory) != 0) {
        char parent[PC_PATH_BYTES];
        for (const char *end = path; *end; end++)
            if (pc_is_separator(*end) && pc_path(parent, "%.*s", (int)(end - path), path))
                mkdir(parent, S_IRWXU);
        mkdir(path, S_IRWXU);
        if (stat(path, &directory) != 0)
            return false;
    }
    return S_ISDIR(directory.st_mode) && pc_system_is_private(&directory);
}
