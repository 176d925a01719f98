#include "posix.h"

#include <errno.h>
#include <string.h>
#include <windows.h>

constexpr int SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr int TICKS_A_SECOND = 10000000;
constexpr int64_t SECONDS_BEFORE_1970 = 11644473600;

static int fail(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
        errno = ENOENT;
        break;
    case ERROR_FILE_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        errno = EACCES;
        break;
    default:
        errno = EIO;
    }
    return -1;
}

static HANDLE handle_of(int file)
{
    return (HANDLE)_get_osfhandle(file);
}

static int describe(HANDLE handle, struct pc_stat *status)
{
    if (GetFileType(handle) != FILE_TYPE_DISK) {
        *status = (struct pc_stat){.st_mode = S_IFCHR, .st_ino = (uintptr_t)handle};
        return 0;
    }
    BY_HANDLE_FILE_INFORMATION file;
    if (!GetFileInformationByHandle(handle, &file))
        return fail();
    int64_t ticks =
        (int64_t)file.ftLastWriteTime.dwHighDateTime << 32 | file.ftLastWriteTime.dwLowDateTime;
    *status = (struct pc_stat){
        .st_dev = file.dwVolumeSerialNumber,
        .st_ino = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow,
        .st_size = (int64_t)file.nFileSizeHigh << 32 | file.nFileSizeLow,
        .st_mtim = {ticks / TICKS_A_SECOND - SECONDS_BEFORE_1970,
                    (long)(ticks % TICKS_A_SECOND * 100)},
        .st_mode = file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? S_IFDIR : S_IFREG,
    };
    return 0;
}

int pc_stat(const char *path, struct pc_stat *status)
{
    HANDLE handle = CreateFileA(path, FILE_READ_ATTRIBUTES, SHARE_ALL, nullptr, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    if (handle == INVALID_HANDLE_VALUE)
        return fail();
    int result = describe(handle, status);
    CloseHandle(handle);
    return result;
}

int pc_fstat(int file, struct pc_stat *status)
{
    return describe(handle_of(file), status);
}

int pc_open(const char *path, int flags, ...)
{
    DWORD access = GENERIC_READ | (flags & (O_WRONLY | O_RDWR) ? GENERIC_WRITE : 0);
    DWORD creation = flags & O_EXCL ? CREATE_NEW : flags & O_CREAT ? OPEN_ALWAYS : OPEN_EXISTING;
    HANDLE handle = CreateFileA(path, access, SHARE_ALL, nullptr, creation, 0, nullptr);
    if (handle == INVALID_HANDLE_VALUE)
        return fail();
    int file = _open_osfhandle((intptr_t)handle, O_BINARY);
    if (file < 0)
        CloseHandle(handle);
    return file;
}

int pc_mkstemp(char *pattern)
{
    char *letters = pattern + strlen(pattern) - strlen("XXXXXX");
    unsigned long number = GetCurrentThreadId() * 7919 + GetTickCount();
    int file;
    do {
        snprintf(letters, sizeof "XXXXXX", "%06lx", number++ & 0xffffff);
        file = pc_open(pattern, O_RDWR | O_CREAT | O_EXCL);
    } while (file < 0 && errno == EEXIST);
    return file;
}

int pc_rename(const char *from, const char *to)
{
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) ? 0 : fail();
}

char *pc_realpath(const char *path, char resolved[PATH_MAX])
{
    struct pc_stat status;
    if (pc_stat(path, &status) != 0 || !_fullpath(resolved, path, PATH_MAX))
        return nullptr;
    for (char *next = resolved; (next = strchr(next, '\\'));)
        *next = '/';
    return resolved;
}

/* Windows' locks keep readers out, so this one covers a byte that no file has. */
int pc_lock_file(int file)
{
    OVERLAPPED place = {.OffsetHigh = MAXLONG};
    return LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &place) ? 0 : fail();
}
