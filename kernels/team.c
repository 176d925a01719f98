#include "team.h"

#include "error.h"
#include "options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One GPU appears under each backend that drives it. */
static bool is_same_device(const pc_device_info *one, const pc_device_info *other)
{
    bool same_backend = strcmp(one->backend, other->backend) == 0;
    if (same_backend && one->index == other->index)
        return true;
    if (one->pci_address && other->pci_address)
        return !same_backend && strcmp(one->pci_address, other->pci_address) == 0;
    /* Without addresses, leaving out a twin is better than giving one GPU two shares. */
    return !same_backend && one->is_gpu && strcmp(one->name, other->name) == 0;
}

static bool has_device(const pc_team *team, const pc_device_info *info)
{
    for (size_t i = 0; i < team->device_count; i++)
        if (is_same_device(pc_device_get_info(team->devices[i]), info))
            return true;
    return false;
}

/* Opens a device, and keeps it unless the team has it already. */
static pc_status add_device(pc_team *team, const char *backend, const char *name)
{
    pc_device **devices = realloc(team->devices, (team->device_count + 1) * sizeof(pc_device *));
    if (!devices)
        return pc_fail_host_memory();
    team->devices = devices;
    pc_device *device;
    pc_status status =
        pc_device_open(&device, PC_DEVICE_OPTIONS(.backend = backend, .device = name));
    if (status)
        return status;
    if (has_device(team, pc_device_get_info(device)))
        pc_device_close(device);
    else
        devices[team->device_count++] = device;
    return PC_OK;
}

static pc_status add_listed_device(pc_team *team, const pc_device_info *info)
{
    char index[16];
    snprintf(index, sizeof index, "%u", info->index);
    return has_device(team, info) ? PC_OK : add_device(team, info->backend, index);
}

static bool is_wanted(const pc_backend_info *backend, const char *wanted)
{
    return !wanted || !*wanted || strcmp(wanted, "auto") == 0 || strcmp(wanted, backend->name) == 0;
}

static pc_status add_all(pc_team *team, const char *wanted)
{
    pc_status status = PC_OK;
    for (size_t i = 0; !status && pc_backend_get(i); i++) {
        const pc_backend_info *backend = pc_backend_get(i);
        for (size_t j = 0; !status && is_wanted(backend, wanted) && j < backend->device_count; j++)
            status = add_listed_device(team, backend->devices[j]);
    }
    /* With no device at all, let pc_device_open say why. */
    return status || team->device_count ? status : add_device(team, wanted, "0");
}

/* The GPUs of the first backend that has any go round the host's ranks. */
static pc_status add_for_rank(pc_team *team, const char *wanted)
{
    for (size_t i = 0; pc_backend_get(i); i++) {
        const pc_backend_info *backend = pc_backend_get(i);
        size_t gpus = 0;
        for (size_t j = 0; is_wanted(backend, wanted) && j < backend->device_count; j++)
            gpus += backend->devices[j]->is_gpu;
        for (size_t j = 0, seen = 0; gpus && j < backend->device_count; j++)
            if (backend->devices[j]->is_gpu && seen++ == team->options.rank_on_host % gpus)
                return add_listed_device(team, backend->devices[j]);
    }
    return add_device(team, wanted, nullptr);
}

static pc_status add_named(pc_team *team, const char *backend, const char *name)
{
    return *name ? add_device(team, backend, name)
                 : pc_fail(PC_ERROR_ARGUMENT, "the list of devices has an empty entry");
}

/* Up to a comma, unless that is in parentheses, as in "llvmpipe (LLVM, 256 bits)". */
static size_t entry_length(const char *list)
{
    size_t length = 0;
    for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++)
        depth += (list[length] == '(') - (list[length] == ')');
    return length;
}

static pc_status add_list(pc_team *team, const char *backend, const char *list)
{
    for (;;) {
        list += strspn(list, " ");
        size_t length = entry_length(list);
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        pc_status status = add_named(team, backend, name);
        if (status || !list[length])
            return status;
        list += length + 1;
    }
}

static pc_status add_devices(pc_team *team)
{
    const pc_team_options *options = &team->options;
    const char *backend =
        options->backend ? options->backend : pc_environment_text("PORTCOMPUTE_BACKEND");
    const char *list =
        options->devices ? options->devices : pc_environment_text("PORTCOMPUTE_DEVICE");
    if (list && *list)
        return strcmp(list, "all") == 0 ? add_all(team, backend)
                                        : add_list(team, options->backend, list);
    return options->rank_on_host ? add_for_rank(team, backend)
                                 : add_device(team, options->backend, nullptr);
}

static pc_status read_options(pc_team_options *to, const pc_team_options *from)
{
    pc_status status = pc_struct_read(to, sizeof *to, from, "PC_TEAM_OPTIONS");
    if (status)
        return status;
    if (!to->rank_count)
        to->rank_count = 1;
    if (to->rank >= to->rank_count)
        return pc_fail(PC_ERROR_ARGUMENT, "there is no rank %u among %u", to->rank, to->rank_count);
    if (to->rank_count > 1 && !to->add_over_ranks)
        return pc_fail(PC_ERROR_ARGUMENT, "a team of several ranks needs add_over_ranks");
    return PC_OK;
}

pc_status pc_team_open(pc_team **team, const pc_team_options *options)
{
    if (!team)
        return pc_fail_null("the place for the team");
    *team = calloc(1, sizeof **team);
    if (!*team)
        return pc_fail_host_memory();
    pc_status status = read_options(&(*team)->options, options);
    if (!status)
        status = add_devices(*team);
    if (status) {
        pc_team_close(*team);
        *team = nullptr;
    }
    return status;
}

void pc_team_close(pc_team *team)
{
    if (!team)
        return;
    for (size_t i = 0; i < team->device_count; i++)
        pc_device_close(team->devices[i]);
    free(team->devices);
    free(team);
}

pc_device *pc_team_get_device(const pc_team *team, size_t index)
{
    return team && index < team->device_count ? team->devices[index] : nullptr;
}

pc_status pc_workload_begin_on_team(pc_workload *work, const pc_team *team,
                                    const pc_job_options *options)
{
    pc_status status = pc_workload_begin(work, pc_team_get_device(team, 0), options);
    work->team = team;
    return team ? status : pc_fail_null("the team");
}
