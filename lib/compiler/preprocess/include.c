/* Finding and reading headers. The host compiler's own folders are never searched. */
#include "preprocessor.h"

#include "platform.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

struct source_file *pc_current_file(struct preprocessor *pp)
{
    return &pp->files.items[pp->files.count - 1];
}

static void check_size(struct preprocessor *pp, uint64_t more_bytes, struct place at)
{
    if (more_bytes > ((size_t)MAX_SOURCE_MIB << 20) - pp->source_bytes)
        pc_reject(pp->cx, at, "the source and its headers come to over %d MiB, the limit",
                  MAX_SOURCE_MIB);
}

void pc_enter_text(struct preprocessor *pp, const char *text, const char *path, struct place from)
{
    check_size(pp, strlen(text), from);
    pp->source_bytes += strlen(text);
    if (!strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2))
        pc_reject(pp->cx, (struct place){path, 0}, "the file is UTF-16; save it as UTF-8");
    struct source_file file = {.lexer = pc_lexer(pp->cx, text, (struct place){path, 1}),
                               .path = path,
                               .outer_conditionals = pp->conditionals.count};
    PC_PUSH(pp->cx, pp->files, file);
}

size_t pc_read_header_name(struct preprocessor *pp, const struct token *tokens, size_t count,
                           struct missing_header *header)
{
    if (count && tokens->kind == TOKEN_STRING && tokens->text[0] == '"') {
        header->name = pc_intern(pp->cx, tokens->text + 1, strlen(tokens->text) - 2);
        header->is_quoted = true;
        return 1;
    }
    struct text name = {};
    for (size_t i = 1; i < count && pc_is_spelt(tokens, "<"); i++) {
        if (i > 1 && pc_is_spelt(&tokens[i], ">")) {
            header->name = name.chars;
            return i + 1;
        }
        if (i > 1 && tokens[i].follows_space)
            pc_append(pp->cx, &name, " ");
        pc_append(pp->cx, &name, tokens[i].text);
        check_size(pp, name.length, header->at);
    }
    pc_reject(pp->cx, header->at, "a header's name is \"name\" or <name>");
}

/* One pointer for all the paths to a regular file; NULL if there is none at this one. */
static const char *file_identity(struct context *cx, const char *path, uint64_t *bytes)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return nullptr;
    *bytes = (uint64_t)status.st_size;
    return pc_name(cx,
                   pc_format(cx, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino));
}

struct found_file {
    const char *path, *identity;
    uint64_t bytes;
};

static bool try_folder(struct context *cx, const char *folder, size_t length, const char *name,
                       struct found_file *found)
{
    if (pc_is_absolute(name))
        length = 0;
    const char *separator = length && folder[length - 1] != '/' ? "/" : "";
    char *path = pc_format(cx, "%.*s%s%s", (int)length, folder, separator, name);
    for (char *next = path + length; (next = strchr(next, '\\'));)
        *next = '/';
    found->path = path;
    found->identity = file_identity(cx, path, &found->bytes);
    return found->identity;
}

static bool find_file(struct preprocessor *pp, const struct missing_header *header,
                      bool skip_current, struct found_file *found)
{
    struct context *cx = pp->cx;
    if (++pp->includes > MAX_INCLUDES)
        pc_reject(cx, header->at, "there are over %d includes, the limit", MAX_INCLUDES);
    const char *current = pc_current_file(pp)->path, *slash = pc_last_separator(current);
    if (header->is_quoted && !skip_current &&
        try_folder(cx, current, slash ? (size_t)(slash + 1 - current) : 0, header->name, found))
        return true;
    for (const char *const *folder = cx->request->include_dirs; folder && *folder; folder++)
        if (try_folder(cx, *folder, strlen(*folder), header->name, found) &&
            !(skip_current && !strcmp(found->path, current)))
            return true;
    return false;
}

bool pc_has_header(struct preprocessor *pp, const struct missing_header *header)
{
    struct found_file found;
    return find_file(pp, header, false, &found) || pc_standard_header(pp->cx, header->name);
}

static const char *read_file(struct preprocessor *pp, const struct found_file *found,
                             struct place at)
{
    check_size(pp, found->bytes, at);
    char *text = pc_allocate(pp->cx, found->bytes + 1);
    FILE *file = fopen(found->path, "rb");
    if (!file)
        pc_reject(pp->cx, at, "cannot open %s: %s", found->path, strerror(errno));
    size_t length = fread(text, 1, found->bytes, file);
    bool failed = ferror(file);
    fclose(file);
    if (failed)
        pc_reject(pp->cx, at, "cannot read %s", found->path);
    if (strlen(text) < length)
        pc_reject(pp->cx, at, "%s holds a zero byte; if it is UTF-16, save it as UTF-8",
                  found->path);
    if (pp->cx->request->on_include)
        pp->cx->request->on_include(text, pp->cx->request->user);
    return text;
}

/* The Toolkit's own headers are written for NVIDIA's compiler, so ours stand in even under -I. */
static bool is_toolkit_file(struct context *cx, const struct found_file *found)
{
    const char *slash = strrchr(found->path, '/');
    struct found_file marker;
    return slash && try_folder(cx, found->path, (size_t)(slash - found->path), "cuda_runtime_api.h",
                               &marker);
}

static void note_missing(struct preprocessor *pp, const struct missing_header *header)
{
    PC_PUSH(pp->cx, pp->output.missing, *header);
    if (header->is_quoted && !pp->unknown_header)
        pp->unknown_header = &pp->output.missing.items[pp->output.missing.count - 1];
}

void pc_include(struct preprocessor *pp, const struct missing_header *header, bool skip_current)
{
    struct context *cx = pp->cx;
    if (pp->files.count > MAX_INCLUDE_DEPTH)
        pc_reject(cx, header->at, "includes nest over %d deep, the limit", MAX_INCLUDE_DEPTH);
    struct found_file found;
    bool is_found = find_file(pp, header, skip_current, &found);
    const char *standard = pc_standard_header(cx, header->name);
    if (standard)
        PC_PUSH(cx, pp->output.standard, header->name);
    if (is_found && !is_toolkit_file(cx, &found)) {
        if (!pc_map_get(&pp->included_once, found.identity))
            pc_enter_text(pp, read_file(pp, &found, header->at), found.path, header->at);
    } else if (!standard) {
        note_missing(pp, header);
    } else if (!pc_map_get(&pp->included_once, standard)) {
        pc_map_put(cx, &pp->included_once, standard, pp);
        pc_enter_text(pp, standard, header->name, header->at);
    }
}

void pc_include_only_once(struct preprocessor *pp)
{
    uint64_t bytes;
    const char *identity = file_identity(pp->cx, pc_current_file(pp)->path, &bytes);
    if (identity)
        pc_map_put(pp->cx, &pp->included_once, identity, pp);
}
