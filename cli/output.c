#include "output.h"

#include "platform.h"
#include "progress.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static bool is_same_file(const struct stat *file, const struct stat *other)
{
    return file->st_dev == other->st_dev && file->st_ino == other->st_ino;
}

static bool is_open_as(const struct stat *file, FILE *stream)
{
    struct stat other;
    return fstat(fileno(stream), &other) == 0 && is_same_file(file, &other);
}

/* Going through the stream keeps the shell's >> and the order of what is printed. */
static FILE *standard_stream(const char *path)
{
    struct stat file;
    if (!path || strcmp(path, "-") == 0)
        return stdout;
    if (stat(path, &file) != 0)
        return nullptr;
    if (is_open_as(&file, stdout))
        return stdout;
    return is_open_as(&file, stderr) ? stderr : nullptr;
}

static bool is_written_in_place(const char *path)
{
    static const char descriptors[] = "/dev/fd/";
    struct stat file;
    return strncmp(path, descriptors, sizeof descriptors - 1) == 0 ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

/* The path of name in the folder that holds path. */
static char *beside(const char *path, const char *name)
{
    const char *slash = pc_is_absolute(name) ? nullptr : pc_last_separator(path);
    int folder_length = slash ? (int)(slash - path) + 1 : 0;
    size_t size = (size_t)folder_length + strlen(name) + 1;
    char *result = malloc(size);
    if (result)
        snprintf(result, size, "%.*s%s", folder_length, path, name);
    return result;
}

/* Unlike realpath, this also follows a link to a file that is yet to be made. */
static char *follow_links(const char *path)
{
    char *current = strdup(path);
    for (int i = 0; current && i < MAX_LINKS; i++) {
        char link[PATH_MAX] = "";
        if (readlink(current, link, sizeof link - 1) < 0)
            break;
        char *next = beside(current, link);
        free(current);
        current = next;
    }
    return current;
}

/* The permissions that writing straight to path would leave. Sets errno if that would fail. */
static bool find_mode(mode_t *mode, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        *mode = 0666 & ~mask;
        return errno == ENOENT && *path;
    }
    *mode = file.st_mode & 0777;
    errno = EISDIR;
    return !S_ISDIR(file.st_mode) && access(path, W_OK) == 0;
}

static FILE *open_temporary(cli_output *output, const char *path)
{
    mode_t mode = 0;
    if (!find_mode(&mode, path))
        return nullptr;
    output->target = follow_links(path);
    char *temporary = output->target ? beside(output->target, ".portcompute-XXXXXX") : nullptr;
    int descriptor = temporary ? mkstemp(temporary) : -1;
    if (descriptor < 0) {
        free(temporary);
        return nullptr;
    }
    output->temporary = temporary;
    fchmod(descriptor, mode); /* some file systems have no modes */
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream)
        close(descriptor);
    return stream;
}

bool cli_output_open(cli_output *output, const char *path)
{
    cli_progress_erase();
    FILE *stream = standard_stream(path);
    *output = (cli_output){.stream = stream, .name = stream == stdout ? "standard output" : path};
    if (!stream)
        output->stream =
            is_written_in_place(path) ? fopen(path, "ab") : open_temporary(output, path);
    if (output->stream)
        return true;
    cli_record_errno("write", path);
    cli_output_discard(output);
    return false;
}

static bool is_replaced(const char *path)
{
    return !standard_stream(path) && !is_written_in_place(path);
}

static bool are_same_file(const char *path, const char *other_path)
{
    struct stat file;
    struct stat other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && is_same_file(&file, &other);
}

/* Whether two files that are yet to be made have the same name in the same folder. */
static bool is_same_place(const char *path, const char *other_path)
{
    char *folder = beside(path, ".");
    char *other_folder = beside(other_path, ".");
    bool same = folder && other_folder && are_same_file(folder, other_folder) &&
                strcmp(path + strlen(folder) - 1, other_path + strlen(other_folder) - 1) == 0;
    free(folder);
    free(other_folder);
    return same;
}

bool cli_outputs_clash(const char *path, const char *other_path)
{
    return is_replaced(path) &&
           (are_same_file(path, other_path) || is_same_place(path, other_path));
}

bool cli_output_check(const char *path)
{
    if (!is_replaced(path))
        return true; /* opening and closing a pipe would end its reader */
    cli_output output;
    bool ok = cli_output_open(&output, path);
    cli_output_discard(&output);
    return ok;
}

bool cli_output_flush(cli_output *output)
{
    if (fflush(output->stream) != 0 || ferror(output->stream) ||
        (output->temporary && fsync(fileno(output->stream)) != 0))
        return cli_fail_errno("write", output->name);
    return true;
}

bool cli_output_commit(cli_output *output)
{
    bool ok = cli_output_flush(output);
    if (ok && output->temporary) {
        ok =
            rename(output->temporary, output->target) == 0 || cli_fail_errno("write", output->name);
        if (ok) {
            free(output->temporary);
            output->temporary = nullptr;
        }
    }
    cli_output_discard(output);
    return ok;
}

void cli_output_discard(cli_output *output)
{
    if (output->stream && output->stream != stdout && output->stream != stderr)
        fclose(output->stream);
    if (output->temporary)
        remove(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (cli_output){};
}
