/* The part of platform.h that is Windows' own. */
#include "platform_system.h"

#include <string.h>
#include <utime.h>
#include <windows.h>

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

/* Sleep counts in ticks of 16 ms, which would double a slice. */
void pc_sleep_ns(double ns)
{
    HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION,
                                          TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)(ns / 100)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, nullptr, nullptr, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep((DWORD)(ns / 1e6));
    if (timer)
        CloseHandle(timer);
}

int pc_system_start_thread(pc_thread *thread, void *(*run)(void *argument), void *argument)
{
    return pthread_create(thread, nullptr, run, argument);
}

unsigned pc_processor_count(void)
{
    return (unsigned)pthread_num_processors_np();
}

void pc_watch_for_fork(void)
{
}

bool pc_is_forked(void)
{
    return false;
}

void *pc_pages_map(size_t bytes)
{
    return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void pc_pages_unmap(void *pages, size_t)
{
    VirtualFree(pages, 0, MEM_RELEASE);
}

/* The threads library can time a condition by no other clock. */
const clockid_t pc_system_condition_clock = CLOCK_REALTIME;

/* A bare name is not looked for in the current directory, where anyone may have left a file. */
pc_status pc_system_open_library(void **library, const char *name)
{
    char path[PC_PATH_BYTES];
    if (!name)
        *library = GetModuleHandleA(nullptr);
    else if (pc_last_separator(name))
        *library = _fullpath(path, name, sizeof path)
                       ? LoadLibraryExA(path, nullptr, LOAD_WITH_ALTERED_SEARCH_PATH)
                       : nullptr;
    else
        *library = LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return *library ? PC_OK
                    : pc_fail(PC_ERROR_UNAVAILABLE, "cannot load %s: Windows error %lu", name,
                              GetLastError());
}

void *pc_system_find_symbol(void *library, const char *name)
{
    return (void *)(uintptr_t)GetProcAddress(library, name);
}

void pc_library_unload(void *library)
{
    if (library != GetModuleHandleA(nullptr))
        FreeLibrary(library);
}

bool pc_library_path(char path[PC_PATH_BYTES], const void *table_entry)
{
    const char *function;
    memcpy(&function, table_entry, sizeof function);
    HMODULE library;
    return GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                  GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                              function, &library) &&
           GetModuleFileNameA(library, path, PC_PATH_BYTES) < PC_PATH_BYTES;
}

void pc_file_touch(const char *path)
{
    utime(path, nullptr);
}

/* A folder takes its permissions from its parent, and those of a user's profile are private. */
bool pc_system_is_private(const struct stat *)
{
    return true;
}

bool pc_cache_home(char path[PC_PATH_BYTES])
{
    const char *home = getenv("LOCALAPPDATA");
    return home && *home && pc_path(path, "%s", home);
}
