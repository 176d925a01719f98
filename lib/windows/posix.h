/*
 * The POSIX calls that Windows lacks or gives another meaning, as far as this project uses them. A
 * Windows build includes this before every source, so the rest is written for POSIX alone.
 */
#ifndef PC_WINDOWS_POSIX_H
#define PC_WINDOWS_POSIX_H

#include <fcntl.h>
#include <io.h>
#include <limits.h>
#include <math.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef DLL_EXPORT
#define PC_API __declspec(dllexport)
#endif

/* MinGW's own draw warnings about conversions that they never make. */
#undef isfinite
#undef isinf
#undef isnan
#undef isnormal
#undef signbit
#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define isnormal __builtin_isnormal
#define signbit __builtin_signbit

/* Windows' own has no file numbers, and 32-bit sizes. */
struct pc_stat {
    uint64_t st_dev, st_ino;
    int64_t st_size;
    struct timespec st_mtim;
    mode_t st_mode;
};

int pc_stat(const char *path, struct pc_stat *status);
int pc_fstat(int file, struct pc_stat *status);
#undef stat
#undef fstat
#define stat pc_stat
#define lstat pc_stat
#define fstat pc_fstat

/* Files are binary, never inherited, and may be renamed or removed while they are open. */
int pc_open(const char *path, int flags, ...);
int pc_mkstemp(char *pattern);
#define open pc_open
#define mkstemp pc_mkstemp
#define mkostemp(pattern, flags) pc_mkstemp(pattern)
#define O_CLOEXEC 0
#define O_NOFOLLOW 0

static inline ssize_t pc_write(int file, const void *data, size_t bytes)
{
    return _write(file, data, bytes < INT_MAX ? (unsigned)bytes : INT_MAX);
}
#define write pc_write

int pc_rename(const char *from, const char *to);
#define rename(from, to) pc_rename(from, to)

/* The result has forward slashes. */
char *pc_realpath(const char *path, char resolved[PATH_MAX]);
#define realpath pc_realpath

int pc_lock_file(int file);
#define flock(file, how) pc_lock_file(file)

static inline void *reallocarray(void *memory, size_t count, size_t size)
{
    size_t bytes;
    return ckd_mul(&bytes, count, size) ? nullptr : realloc(memory, bytes);
}

static inline mode_t pc_umask(mode_t mask)
{
    return (mode_t)_umask(mask);
}
#define umask pc_umask

#define fsync _commit
#define mkdir(path, mode) mkdir(path)
#define fchmod(file, mode) ((void)0)
#define readlink(path, link, bytes) (-1)

#endif
