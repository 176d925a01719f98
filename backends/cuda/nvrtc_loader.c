#include "nvrtc_loader.h"

#include "backends/cache.h"
#include "compiler.h"
#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Newest first. A driver runs the machine code of its own major version and of older ones. */
static const char *const releases[] = {
    PC_BY_SYSTEM("libnvrtc.so.13", "nvrtc64_130_0.dll"),
    PC_BY_SYSTEM("libnvrtc.so.12", "nvrtc64_120_0.dll"),
    PC_BY_SYSTEM("libnvrtc.so.11.2", "nvrtc64_112_0.dll"),
};

static const char *const library_directories[] = {PC_BY_SYSTEM("lib64", "bin/x64"),
                                                  PC_BY_SYSTEM("lib", "bin")};

/* From the library's directory: NVIDIA's and conda's layouts, Debian's, then pip's. */
static const char *const include_directories[] = {"../include", "../../include",
                                                  "../../cuda_runtime/include"};

static pc_status load_table(void **library, struct nvrtc *nvrtc, const char *path)
{
    static const struct library_symbol symbols[] = {
#define X(name) {#name, offsetof(struct nvrtc, name)},
        NVRTC_FUNCTIONS(X)
#undef X
    };
    return pc_library_load(library, path, symbols, COUNT(symbols), nvrtc);
}

static int directory_length(const char *path)
{
    const char *last = pc_last_separator(path);
    return last ? (int)(last + 1 - path) : 0;
}

pc_status pc_nvrtc_load(struct nvrtc *nvrtc, const char *path)
{
    void *library;
    pc_status status = load_table(&library, nvrtc, path);
    if (status)
        return status;
    /* NVRTC opens its other half by name alone, which fails outside the loader's search path. */
    int major = 0, minor = 0;
    char builtins[PC_PATH_BYTES];
    nvrtc->nvrtcVersion(&major, &minor);
    if (pc_path(builtins,
                PC_BY_SYSTEM("%.*slibnvrtc-builtins.so.%d.%d", "%.*snvrtc-builtins64_%d%d.dll"),
                directory_length(path), path, major, minor))
        pc_library_load(&library, builtins, nullptr, 0, nullptr);
    return PC_OK;
}

static bool supports(const struct nvrtc *nvrtc, unsigned arch)
{
    int archs[256], count = 0;
    if (nvrtc->nvrtcGetNumSupportedArchs(&count) || count > (int)COUNT(archs) ||
        nvrtc->nvrtcGetSupportedArchs(archs))
        return false;
    while (count-- > 0)
        if (archs[count] == (int)arch)
            return true;
    return false;
}

static void find_headers(struct cuda_toolkit *toolkit)
{
    for (size_t i = 0; i < COUNT(include_directories); i++) {
        char header[PC_PATH_BYTES];
        struct file_stamp stamp;
        if (pc_path(toolkit->include, "%.*s%s", directory_length(toolkit->library),
                    toolkit->library, include_directories[i]) &&
            pc_path(header, "%s/cuda_fp16.h", toolkit->include) && pc_file_stamp(&stamp, header))
            return;
    }
    *toolkit->include = '\0';
}

struct search {
    struct cuda_toolkit *toolkit;
    int driver_major;
    int unsuitable_major; /* of an NVRTC that loaded but will not do; or 0 */
};

static bool try_library(struct search *search, const char *path)
{
    struct cuda_toolkit *toolkit = search->toolkit;
    struct nvrtc nvrtc;
    void *library;
    if (load_table(&library, &nvrtc, path))
        return false;
    int major = 0, minor = 0;
    nvrtc.nvrtcVersion(&major, &minor);
    if (major <= search->driver_major && supports(&nvrtc, toolkit->arch) &&
        pc_library_path(toolkit->library, (const void *)&nvrtc.nvrtcVersion) &&
        pc_file_stamp(&toolkit->stamp, toolkit->library))
        return true;
    search->unsuitable_major = major;
    pc_library_unload(library);
    return false;
}

/* An empty root stands for the system's own search. */
static bool try_root(struct search *search, const char *root)
{
    for (size_t i = 0; root && i < COUNT(releases); i++) {
        if (!*root && try_library(search, releases[i]))
            return true;
        for (size_t j = 0; *root && j < COUNT(library_directories); j++) {
            char path[PC_PATH_BYTES];
            if (pc_path(path, "%s/%s/%s", root, library_directories[j], releases[i]) &&
                try_library(search, path))
                return true;
        }
    }
    return false;
}

static pc_status explain(const struct search *search, const char *chosen)
{
    unsigned arch = search->toolkit->arch;
    /* CUDA 13 dropped the cards before Turing. */
    int wanted = arch < 75 && search->driver_major > 12 ? 12 : search->driver_major;
    if (search->unsuitable_major > search->driver_major)
        pc_fail(PC_ERROR_UNAVAILABLE, "NVRTC %d is too new for a driver that offers CUDA %d",
                search->unsuitable_major, search->driver_major);
    else if (search->unsuitable_major)
        pc_fail(PC_ERROR_UNAVAILABLE, "NVRTC %d does not support compute capability %u.%u",
                search->unsuitable_major, arch / 10, arch % 10);
    else if (chosen)
        pc_fail(PC_ERROR_UNAVAILABLE, "PORTCOMPUTE_NVRTC is not NVRTC (%s)", pc_last_error());
    else
        pc_fail(PC_ERROR_UNAVAILABLE, "NVRTC, CUDA's run-time compiler, was not found");
    return pc_fail(PC_ERROR_UNAVAILABLE,
                   "%s; install CUDA Toolkit %d and set CUDA_HOME to it, or PORTCOMPUTE_NVRTC to "
                   "its NVRTC library",
                   pc_last_error(), wanted);
}

static bool recall(struct cuda_toolkit *toolkit, struct cache_key key)
{
    size_t bytes;
    struct file_stamp stamp;
    struct cuda_toolkit *known = pc_cache_load(key, &bytes);
    bool is_current = known && bytes == sizeof *known && pc_file_stamp(&stamp, known->library) &&
                      memcmp(&stamp, &known->stamp, sizeof stamp) == 0;
    if (is_current)
        *toolkit = *known;
    free(known);
    return is_current;
}

pc_status pc_cuda_find_toolkit(struct cuda_toolkit *toolkit, unsigned arch, int driver_version)
{
    char card[32];
    snprintf(card, sizeof card, "nvrtc %u %d", arch, driver_version);
    const char *chosen = pc_environment_text("PORTCOMPUTE_NVRTC");
    const char *roots[] = {
        getenv("CUDA_HOME"), getenv("CUDA_PATH"), "",         getenv("CONDA_PREFIX"),
        CUDA_TOOLKIT_ROOT,   "/usr/local/cuda",   "/opt/cuda"};
    const char *inputs[3 + COUNT(roots)] = {card, chosen, getenv("LD_LIBRARY_PATH")};
    memcpy((void *)(inputs + 3), (const void *)roots, sizeof roots);
    struct cache_key key = pc_cache_key(inputs, COUNT(inputs));

    memset(toolkit, 0, sizeof *toolkit);
    toolkit->arch = arch;
    toolkit->driver_version = driver_version;
    if (!recall(toolkit, key)) {
        struct search search = {.toolkit = toolkit, .driver_major = driver_version / 1000};
        bool found = chosen && try_library(&search, chosen);
        for (size_t i = 0; !chosen && !found && i < COUNT(roots); i++)
            found = try_root(&search, roots[i]);
        if (!found)
            return explain(&search, chosen);
        pc_cache_store(key, toolkit, sizeof *toolkit);
    }
    find_headers(toolkit);
    return PC_OK;
}
