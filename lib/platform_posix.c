/* The part of platform.h that Windows does in its own way. */
#include "platform_system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const clockid_t pc_system_condition_clock = CLOCK_MONOTONIC;

void pc_sleep_ns(double ns)
{
    struct timespec span = pc_timespec(ns);
    nanosleep(&span, nullptr);
}

int pc_system_start_thread(pc_thread *thread, void *(*run)(void *argument), void *argument)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(thread, nullptr, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return error;
}

static bool is_forked;

static void note_fork(void)
{
    is_forked = true;
}

void pc_watch_for_fork(void)
{
    pthread_atfork(nullptr, nullptr, note_fork);
}

bool pc_is_forked(void)
{
    return is_forked;
}

void *pc_pages_map(size_t bytes)
{
    void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return nullptr;
#ifdef MADV_HUGEPAGE
    madvise(pages, bytes, MADV_HUGEPAGE);
#endif
    return pages;
}

void pc_pages_unmap(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}

pc_status pc_system_open_library(void **library, const char *name)
{
    *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    return *library ? PC_OK : pc_fail(PC_ERROR_UNAVAILABLE, "%s", dlerror());
}

void *pc_system_find_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

bool pc_system_is_private(const struct stat *directory)
{
    return directory->st_uid == geteuid() && !(directory->st_mode & (S_IWGRP | S_IWOTH));
}

unsigned pc_processor_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

void pc_library_unload(void *library)
{
    dlclose(library);
}

bool pc_library_path(char path[PC_PATH_BYTES], const void *table_entry)
{
    void *function;
    memcpy((void *)&function, table_entry, sizeof function);
    Dl_info found;
    return dladdr(function, &found) && pc_path(path, "%s", found.dli_fname);
}

void pc_file_touch(const char *path)
{
    utimensat(AT_FDCWD, path, nullptr, 0);
}

bool pc_cache_home(char path[PC_PATH_BYTES])
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache && *cache == '/')
        return pc_path(path, "%s", cache);
    return home && *home && pc_path(path, "%s/.cache", home);
}
