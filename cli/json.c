#include "json.h"

#include "output.h"

#include <stdlib.h>
#include <string.h>

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = text && !string ? strdup(text) : nullptr;
    if (!ascii)
        return string;
    for (char *byte = ascii; *byte; byte++)
        if ((unsigned char)*byte > 0x7f)
            *byte = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

static json_t *describe_watchdog(const pc_device_info *device)
{
    static const char *const states[] = {
        [PC_WATCHDOG_UNKNOWN] = "unknown",
        [PC_WATCHDOG_NONE] = "none",
        [PC_WATCHDOG_PRESENT] = "present",
    };
    return json_pack("{ss so? so?}", "state", states[device->watchdog], "limit_ms",
                     device->watchdog_ms > 0 ? json_real(device->watchdog_ms) : nullptr, "source",
                     cli_json_text(device->watchdog_source));
}

json_t *cli_json_device(const pc_device_info *device)
{
    json_t *object = json_object();
    cli_json_set(object, "backend", json_string(device->backend));
    cli_json_set(object, "index", json_integer(device->index));
    cli_json_set(object, "name", cli_json_text(device->name));
    cli_json_set(object, "driver", cli_json_text(device->driver));
    cli_json_set(object, "is_gpu", json_boolean(device->is_gpu));
    cli_json_set(object, "has_doubles", json_boolean(device->has_doubles));
    cli_json_set(object, "has_clock", json_boolean(device->has_clock));
    cli_json_set_count(object, "compute_units", device->compute_units);
    cli_json_set_count(object, "max_block_threads", device->max_block_threads);
    cli_json_set_count(object, "memory_bytes", device->memory_bytes);
    cli_json_set_count(object, "max_buffer_bytes", device->max_buffer_bytes);
    cli_json_set_count(object, "max_shared_bytes", device->max_shared_bytes);
    cli_json_set(object, "watchdog", describe_watchdog(device));
    return object;
}

void cli_json_set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value ? value : json_null());
}

void cli_json_set_count(json_t *object, const char *key, uint64_t count)
{
    cli_json_set(object, key,
                 count > INT64_MAX ? json_real((double)count) : json_integer((json_int_t)count));
}

bool cli_json_write(json_t *value, const char *path)
{
    cli_output output;
    bool ok = (value || cli_fail_memory()) && cli_output_open(&output, path);
    if (ok) {
        json_dumpf(value, output.stream, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
        fputc('\n', output.stream);
        ok = cli_output_commit(&output);
    }
    json_decref(value);
    return ok;
}
