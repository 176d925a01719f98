/* Compiled kernels on disk. Nothing here can fail: whatever goes wrong is a miss. */
#ifndef PC_CACHE_H
#define PC_CACHE_H

#include <stddef.h>
#include <stdint.h>

/* Past this the entries used longest ago go. */
constexpr unsigned CACHE_MAX_BYTES = 256u << 20;

struct cache_key {
    uint64_t high, low;
};

/* Of these texts, where NULL counts as empty, and of the library's version. */
struct cache_key pc_cache_key(const char *const *parts, size_t count);

/* For free(); or NULL. */
void *pc_cache_load(struct cache_key key, size_t *bytes);
void pc_cache_store(struct cache_key key, const void *data, size_t bytes);

#endif
