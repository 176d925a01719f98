#include "command.h"
#include "json.h"

#include <stdio.h>

static void print_watchdog(const pc_device_info *device)
{
    fputs("    watchdog  ", stdout);
    if (device->watchdog == PC_WATCHDOG_PRESENT && device->watchdog_ms > 0)
        printf("ends a launch after %g ms", device->watchdog_ms);
    else if (device->watchdog == PC_WATCHDOG_PRESENT)
        fputs("present, limit unknown", stdout);
    else
        fputs(device->watchdog == PC_WATCHDOG_NONE ? "none" : "unknown", stdout);
    if (device->watchdog_source && *device->watchdog_source)
        printf(" (%s)", device->watchdog_source);
    putchar('\n');
}

static void print_device(const pc_device_info *device)
{
    printf("%s %u: %s\n", device->backend, device->index, device->name);
    printf("    driver    %s\n", device->driver);
    printf("    hardware  %s, %u compute units, %.1f GiB, %s\n",
           device->is_gpu ? "GPU" : "not a GPU", device->compute_units,
           (double)device->memory_bytes / (1 << 30),
           device->has_doubles ? "doubles" : "no doubles");
    printf("    slices    end %s\n",
           device->has_clock ? "by the device's clock" : "by a budget of loop turns");
    print_watchdog(device);
}

static void print_backend(const pc_backend_info *backend)
{
    if (backend->device_count == 0)
        printf("%s: no device\n    %s\n", backend->name, backend->problem);
    for (size_t i = 0; i < backend->device_count; i++)
        print_device(backend->devices[i]);
}

static json_t *describe_backend(const pc_backend_info *backend)
{
    json_t *devices = json_array();
    for (size_t i = 0; i < backend->device_count; i++)
        json_array_append_new(devices, cli_json_device(backend->devices[i]));
    return json_pack("{ss so? so}", "name", backend->name, "problem",
                     cli_json_text(backend->problem), "devices", devices);
}

static bool list_devices(const cli_arguments *arguments, cli_job *)
{
    if (!cli_option_value(arguments, "json")) {
        for (size_t i = 0; pc_backend_get(i); i++)
            print_backend(pc_backend_get(i));
        return true;
    }
    json_t *backends = json_array();
    for (size_t i = 0; pc_backend_get(i); i++)
        json_array_append_new(backends, describe_backend(pc_backend_get(i)));
    return cli_json_write(json_pack("{so}", "backends", backends), nullptr);
}

const cli_command cli_devices_command = {
    .name = "devices",
    .synopsis = "[--json]",
    .summary = "List the devices, their watchdogs, and what a backend is missing",
    .details = "A device's backend and index are what --backend and --device take.\n"
               "\n"
               "Examples:\n"
               "  portcompute devices\n"
               "  portcompute devices --json | jq '.backends[].devices[].watchdog'\n",
    .options = (const cli_option[]){{"json", 0, nullptr, "print JSON"}, {}},
    .run = list_devices,
};
