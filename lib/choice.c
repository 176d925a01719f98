#include "choice.h"

#include "error.h"
#include "options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In order of preference. Every CUDA device is a GPU, so a later driver often need not load. */
static const struct backend *const backends[] = {&pc_cuda_backend, &pc_opencl_backend};
enum { BACKEND_COUNT = sizeof backends / sizeof backends[0] };

const pc_backend_info *pc_backend_get(size_t index)
{
    return index < BACKEND_COUNT ? backends[index]->list() : nullptr;
}

static bool contains_ignoring_case(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i]))
            i++;
        if (!part[i])
            return true;
    }
    return false;
}

/* One or two digits are an index; a longer number, like 4090, is part of a name. */
static bool is_wanted(const pc_device_info *info, const char *wanted)
{
    if (!wanted)
        return true;
    size_t digits = strspn(wanted, "0123456789");
    if (digits <= 2 && !wanted[digits])
        return strtoul(wanted, nullptr, 10) == info->index;
    return contains_ignoring_case(info->name, wanted);
}

static pc_status open_best(struct backend_context **context, const struct backend *backend,
                           const char *wanted)
{
    const pc_backend_info *list = backend->list();
    if (list->problem)
        return pc_fail(PC_ERROR_UNAVAILABLE, "%s", list->problem);

    const pc_device_info *const *devices = list->devices;
    size_t count = list->device_count, best = count;
    for (size_t i = 0; i < count; i++)
        if (is_wanted(devices[i], wanted) &&
            (best == count || (devices[i]->is_gpu && !devices[best]->is_gpu)))
            best = i;
    if (best < count)
        return backend->open(context, (const struct backend_device *)devices[best]);

    pc_fail(PC_ERROR_UNAVAILABLE, "no device matches \"%s\" among", wanted);
    for (size_t i = 0; i < count; i++)
        pc_fail(PC_ERROR_UNAVAILABLE, "%s%s %zu (%s)", pc_last_error(), i ? "," : "", i,
                devices[i]->name);
    return PC_ERROR_UNAVAILABLE;
}

static pc_status open_any(const struct backend **backend, struct backend_context **context,
                          const char *wanted)
{
    char reasons[BACKEND_COUNT][1024];
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        *backend = backends[i];
        if (!open_best(context, *backend, wanted))
            return PC_OK;
        (void)snprintf(reasons[i], sizeof reasons[i], "%s", pc_last_error());
    }
    pc_fail(PC_ERROR_UNAVAILABLE, "found no device to run on");
    for (size_t i = 0; i < BACKEND_COUNT; i++)
        pc_fail(PC_ERROR_UNAVAILABLE, "%s\n  %s: %s", pc_last_error(), backends[i]->name,
                reasons[i]);
    return PC_ERROR_UNAVAILABLE;
}

static const char *option_or_variable(const char *option, const char *variable)
{
    return option && *option ? option : pc_environment_text(variable);
}

/* As in "cuda:1". A device's own name may hold a colon, so only a backend's name is a prefix. */
static void take_prefix(const char **backend, const char **wanted)
{
    for (size_t i = 0; *wanted && i < BACKEND_COUNT; i++) {
        size_t length = strlen(backends[i]->name);
        if (strncmp(*wanted, backends[i]->name, length) == 0 && (*wanted)[length] == ':') {
            *backend = backends[i]->name;
            *wanted = (*wanted)[length + 1] ? *wanted + length + 1 : nullptr;
            return;
        }
    }
}

pc_status pc_choose_device(const struct backend **backend, struct backend_context **context,
                           const pc_device_options *options)
{
    const char *name = option_or_variable(options->backend, "PORTCOMPUTE_BACKEND");
    const char *wanted = option_or_variable(options->device, "PORTCOMPUTE_DEVICE");
    take_prefix(&name, &wanted);
    if (!name || strcmp(name, "auto") == 0)
        return open_any(backend, context, wanted);
    for (size_t i = 0; i < BACKEND_COUNT; i++) {
        if (strcmp(name, backends[i]->name) != 0)
            continue;
        *backend = backends[i];
        pc_status status = open_best(context, *backend, wanted);
        return status ? pc_fail(status, "the %s backend: %s", name, pc_last_error()) : PC_OK;
    }
    return pc_fail(PC_ERROR_ARGUMENT, "%s is \"%s\", but must be cuda, opencl or auto",
                   name == options->backend ? "the backend" : "PORTCOMPUTE_BACKEND", name);
}
