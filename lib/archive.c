#include "archive.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct archive pc_archive_reader(const void *bytes, size_t size)
{
    return (struct archive){.bytes = (unsigned char *)bytes, .limit = size, .is_reading = true};
}

static bool grow(struct archive *archive, uint64_t bytes)
{
    if (archive->is_reading || bytes > SIZE_MAX / 4 || archive->at > SIZE_MAX / 4)
        return false;
    size_t needed = archive->at + (size_t)bytes, capacity = needed + needed / 8 + 4096;
    unsigned char *grown = realloc(archive->bytes, capacity);
    if (!grown)
        return false;
    archive->bytes = grown;
    archive->limit = capacity;
    return true;
}

void *pc_archive_span(struct archive *archive, uint64_t bytes)
{
    if (archive->has_failed || (bytes > archive->limit - archive->at && !grow(archive, bytes))) {
        archive->has_failed = true;
        return nullptr;
    }
    void *span = archive->bytes + archive->at;
    archive->at += (size_t)bytes;
    return span;
}

void pc_archive_object(struct archive *archive, void *object, size_t bytes)
{
    void *span = pc_archive_span(archive, bytes);
    if (span && archive->is_reading)
        memcpy(object, span, bytes);
    else if (span)
        memcpy(span, object, bytes);
}

void pc_archive_count(struct archive *archive, size_t *count)
{
    uint64_t wide = archive->is_reading ? 0 : *count;
    PC_ARCHIVE(archive, wide);
    if (!archive->is_reading)
        return;
    archive->has_failed = archive->has_failed || wide > archive->limit - archive->at;
    *count = archive->has_failed ? 0 : (size_t)wide;
}

void pc_archive_block(struct archive *archive, const void **block, size_t *bytes)
{
    pc_archive_count(archive, bytes);
    void *span = pc_archive_span(archive, *bytes);
    if (archive->is_reading)
        *block = span;
    else if (span && *bytes)
        memcpy(span, *block, *bytes);
}

void pc_archive_text(struct archive *archive, const char **text)
{
    const void *block = archive->is_reading ? nullptr : *text;
    size_t bytes = block ? strlen(block) + 1 : 0;
    pc_archive_block(archive, &block, &bytes);
    if (!archive->is_reading)
        return;
    bool is_text = block && bytes && ((const char *)block)[bytes - 1] == '\0';
    archive->has_failed = archive->has_failed || (bytes && !is_text);
    *text = is_text ? block : nullptr;
}

uint64_t pc_digest(uint64_t earlier, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, earlier);
}

uint64_t pc_digest_text(uint64_t earlier, const char *text)
{
    return pc_digest(earlier, text, strlen(text) + 1);
}
