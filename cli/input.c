#include "input.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { FIRST_CAPACITY = 1 << 16, MAX_READ = 1 << 24 };

/* Reads up to size bytes to the end of input->data. Returns their number, or -1 on failure. */
typedef int read_function(const cli_input *input, void *source, unsigned size);

static int read_plain(const cli_input *input, void *source, unsigned size)
{
    int count = (int)read(*(int *)source, input->data + input->size, size);
    if (count < 0)
        cli_record_errno("read", input->name);
    return count;
}

static int read_unpacked(const cli_input *input, void *source, unsigned size)
{
    int count = gzread(source, input->data + input->size, size);
    int error = Z_OK;
    gzerror(source, &error);
    if (error == Z_ERRNO)
        cli_record_errno("read", input->name);
    else if (error == Z_BUF_ERROR)
        (void)cli_fail("%s is truncated: its gzip data ends early", input->name);
    else if (error == Z_MEM_ERROR)
        (void)cli_fail_memory();
    else if (error != Z_OK)
        (void)cli_fail("%s is damaged: its gzip data does not unpack", input->name);
    else if (memchr(input->data + input->size, 0, (size_t)count))
        (void)cli_fail("%s has zero bytes, so it is binary or UTF-16; save it as UTF-8 text",
                       input->name);
    else
        return count;
    return -1;
}

static bool fail_too_large(const cli_input *input, size_t max_bytes)
{
    return cli_fail("%s is larger than the limit of %zu bytes", input->name, max_bytes);
}

static bool read_all(cli_input *input, read_function *read_some, void *source, size_t max_bytes)
{
    for (size_t capacity = 0;;) {
        if (input->size == capacity) {
            capacity = capacity ? 2 * capacity : FIRST_CAPACITY;
            char *grown = realloc(input->data, capacity + 1);
            if (!grown)
                return cli_fail_memory();
            input->data = grown;
        }
        size_t room = capacity - input->size;
        int count = read_some(input, source, room < MAX_READ ? (unsigned)room : MAX_READ);
        if (count < 0)
            return false;
        input->size += (size_t)count;
        input->data[input->size] = '\0';
        if (input->size > max_bytes)
            return fail_too_large(input, max_bytes);
        if (count == 0)
            return true;
    }
}

static bool open_input(int *descriptor, cli_input *input, const char *path, size_t max_bytes)
{
    bool is_standard = strcmp(path, "-") == 0;
    *input = (cli_input){.name = is_standard ? "standard input" : path};
    *descriptor = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (*descriptor < 0)
        return cli_fail_errno("read", input->name);
    struct stat file;
    if (fstat(*descriptor, &file) == 0 && S_ISREG(file.st_mode) &&
        (uint64_t)file.st_size > max_bytes) {
        close(*descriptor);
        return fail_too_large(input, max_bytes);
    }
    return true;
}

static void drop_byte_order_mark(cli_input *input)
{
    static const char mark[] = "\xef\xbb\xbf";
    const size_t length = sizeof mark - 1;
    if (strncmp(input->data, mark, length) == 0) {
        input->size -= length;
        memmove(input->data, input->data + length, input->size + 1);
    }
}

bool cli_read_text(cli_input *input, const char *path, size_t max_bytes)
{
    int descriptor = -1;
    if (!open_input(&descriptor, input, path, max_bytes))
        return false;
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) {
        close(descriptor);
        return cli_fail_memory();
    }
    bool ok = read_all(input, read_unpacked, file, max_bytes);
    gzclose(file);
    if (ok)
        drop_byte_order_mark(input);
    else
        cli_free_input(input);
    return ok;
}

bool cli_read_bytes(cli_input *input, const char *path, size_t max_bytes)
{
    int descriptor = -1;
    if (!open_input(&descriptor, input, path, max_bytes))
        return false;
    bool ok = read_all(input, read_plain, &descriptor, max_bytes);
    close(descriptor);
    if (!ok)
        cli_free_input(input);
    return ok;
}

void cli_free_input(cli_input *input)
{
    free(input->data);
    input->data = nullptr;
    input->size = 0;
}

bool cli_ends_with(const char *text, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return length >= size && strncasecmp(text + length - size, suffix, size) == 0;
}
