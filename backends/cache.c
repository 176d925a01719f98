#include "cache.h"

#include "platform.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An entry is a file named by its key, holding the data and then a checksum of key and data. */
constexpr int KEY_DIGITS = 32;
#define SUFFIX ".pcc"

/* Counting small entries as this large bounds their number too, and so the time to trim. */
constexpr unsigned MIN_ENTRY_BYTES = CACHE_MAX_BYTES / 2048;

struct entry {
    char name[64];
    struct file_stamp stamp;
};

struct cache_key pc_cache_key(const char *const *parts, size_t count)
{
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, PACKAGE_STRING, sizeof PACKAGE_STRING);
    for (size_t i = 0; i < count; i++) {
        const char *part = parts[i] ? parts[i] : "";
        XXH3_128bits_update(&state, part, strlen(part) + 1);
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (struct cache_key){.high = hash.high64, .low = hash.low64};
}

static uint64_t checksum(struct cache_key key, const void *data, size_t bytes)
{
    return XXH3_64bits_withSeed(data, bytes, key.low);
}

/* An entry is code that will run, so a directory that others can write to is not used. */
static bool find_directory(char directory[PC_PATH_BYTES])
{
    const char *chosen = getenv("PORTCOMPUTE_CACHE_DIR");
    char home[PC_PATH_BYTES];
    bool is_named = chosen
                        ? *chosen && pc_path(directory, "%s/kernels", chosen)
                        : pc_cache_home(home) && pc_path(directory, "%s/portcompute/kernels", home);
    return is_named && pc_directory_make_private(directory);
}

static bool find_entry(char directory[PC_PATH_BYTES], char path[PC_PATH_BYTES],
                       struct cache_key key)
{
    return find_directory(directory) &&
           pc_path(path, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX, directory, key.high, key.low);
}

void *pc_cache_load(struct cache_key key, size_t *bytes)
{
    char directory[PC_PATH_BYTES], path[PC_PATH_BYTES];
    char *data = find_entry(directory, path, key) ? pc_file_read(path, bytes) : nullptr;
    if (data && *bytes > sizeof(uint64_t)) {
        *bytes -= sizeof(uint64_t);
        uint64_t sum = checksum(key, data, *bytes);
        if (memcmp(data + *bytes, &sum, sizeof sum) == 0) {
            pc_file_touch(path);
            return data;
        }
    }
    free(data);
    return nullptr;
}

/* True also of the temporary file that a killed writer left. */
static bool describe_entry(struct entry *entry, const char *directory, const char *name)
{
    char path[PC_PATH_BYTES];
    size_t length = strlen(name);
    if (length >= sizeof entry->name || strspn(name, "0123456789abcdef") != KEY_DIGITS ||
        strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) != 0)
        return false;
    memcpy(entry->name, name, length + 1);
    return pc_path(path, "%s/%s", directory, name) && pc_file_stamp(&entry->stamp, path);
}

static struct entry *list_entries(const char *directory, size_t *count)
{
    struct entry *entries = nullptr;
    size_t capacity = 0;
    *count = 0;
    DIR *listing = opendir(directory);
    if (!listing)
        return nullptr;
    for (const struct dirent *file; (file = readdir(listing));) {
        if (*count == capacity) {
            capacity = 2 * capacity + 64;
            struct entry *grown = realloc(entries, capacity * sizeof *entries);
            if (!grown)
                break;
            entries = grown;
        }
        *count += describe_entry(&entries[*count], directory, file->d_name);
    }
    closedir(listing);
    return entries;
}

static int newest_first(const void *a, const void *b)
{
    int64_t first = ((const struct entry *)a)->stamp.modified_ns;
    int64_t second = ((const struct entry *)b)->stamp.modified_ns;
    return (first < second) - (first > second);
}

static void trim(const char *directory)
{
    size_t count;
    struct entry *entries = list_entries(directory, &count);
    if (!entries)
        return;
    qsort(entries, count, sizeof *entries, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        char path[PC_PATH_BYTES];
        uint64_t bytes = entries[i].stamp.bytes;
        total += bytes > MIN_ENTRY_BYTES ? bytes : MIN_ENTRY_BYTES;
        if (total > CACHE_MAX_BYTES && pc_path(path, "%s/%s", directory, entries[i].name))
            remove(path);
    }
    free(entries);
}

void pc_cache_store(struct cache_key key, const void *data, size_t bytes)
{
    char directory[PC_PATH_BYTES], path[PC_PATH_BYTES];
    uint64_t sum = checksum(key, data, bytes);
    char *entry = find_entry(directory, path, key) ? malloc(bytes + sizeof sum) : nullptr;
    if (!entry)
        return;
    memcpy(entry, data, bytes);
    memcpy(entry + bytes, &sum, sizeof sum);
    if (pc_file_replace(path, entry, bytes + sizeof sum))
        trim(directory);
    free(entry);
}
