#include "platform_durable.h"

#include "platform.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* One fixed name, so that crashes in mid-write do not pile up files. */
static const char DRAFT_SUFFIX[] = ".portcompute-draft";

static bool join(char result[PATH_MAX], const char *first, const char *second, const char *third)
{
    bool fits = snprintf(result, PATH_MAX, "%s%s%s", first, second, third) < PATH_MAX;
    if (!fits)
        errno = ENAMETOOLONG;
    return fits;
}

static bool find_folder(char folder[PATH_MAX], const char *path)
{
    char copy[PATH_MAX];
    return join(copy, path, "", "") && realpath(dirname(copy), folder);
}

char *pc_durable_locate(const char *path)
{
    char located[PATH_MAX], folder[PATH_MAX];
    const char *slash = pc_last_separator(path), *name = slash ? slash + 1 : path;
    struct stat file;
    if (!realpath(path, located)) {
        if (errno != ENOENT || !*name || !find_folder(folder, path) ||
            !join(located, folder, "/", name))
            return nullptr;
    } else if (stat(located, &file) == 0 && !S_ISREG(file.st_mode)) {
        errno = S_ISDIR(file.st_mode) ? EISDIR : ENOTSUP;
        return nullptr;
    }
    return find_folder(folder, located) && access(folder, W_OK) == 0 ? strdup(located) : nullptr;
}

/* Two processes that write one file take turns. The first may rename the draft meanwhile. */
static int open_locked(const char *draft)
{
    for (;;) {
        int file = open(draft, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (file < 0)
            return file;
        bool was_interrupted = flock(file, LOCK_EX) != 0 && errno == EINTR;
        struct stat held, named;
        if (!was_interrupted && fstat(file, &held) == 0 && lstat(draft, &named) == 0 &&
            held.st_ino == named.st_ino)
            return file;
        close(file);
    }
}

static bool write_all(int file, const char *data, size_t bytes)
{
    while (bytes) {
        ssize_t written = write(file, data, bytes);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            data += written;
            bytes -= (size_t)written;
        }
    }
    return true;
}

/* A rename lasts only once its folder is on the disk. Some file systems cannot be asked. */
static bool sync_folder(const char *path)
{
    char name[PATH_MAX];
    int folder = find_folder(name, path) ? open(name, O_RDONLY | O_CLOEXEC) : -1;
    if (folder < 0)
        return errno == EACCES;
    bool is_synced = fsync(folder) == 0 || errno == EINVAL;
    close(folder);
    return is_synced;
}

bool pc_durable_write(const char *path, const void *data, size_t bytes)
{
    char draft[PATH_MAX];
    int file = join(draft, path, DRAFT_SUFFIX, "") ? open_locked(draft) : -1;
    if (file < 0)
        return false;
    bool is_replaced = ftruncate(file, 0) == 0 && write_all(file, data, bytes) &&
                       fsync(file) == 0 && rename(draft, path) == 0;
    int cause = errno;
    if (!is_replaced)
        unlink(draft);
    close(file);
    errno = cause;
    return is_replaced && sync_folder(path);
}

bool pc_durable_remove(const char *path, const char *signature)
{
    char draft[PATH_MAX];
    if (join(draft, path, DRAFT_SUFFIX, ""))
        unlink(draft);
    FILE *file = fopen(path, "rb");
    if (!file)
        return errno == ENOENT;
    for (int byte; *signature && (byte = fgetc(file)) != EOF && byte == *signature;)
        signature++;
    (void)fclose(file);
    return *signature || unlink(path) == 0;
}
