/* Windows' Timeout Detection and Recovery, which guards every GPU that has a display driver. */
#include "watchdog.h"

#include <math.h>
#include <windows.h>

#define KEY "System\\CurrentControlSet\\Control\\GraphicsDrivers"
constexpr int TDR_LEVEL_OFF = 0;
constexpr int TDR_DEBUG_MODE_IGNORE = 1;
constexpr int DEFAULT_DELAY_MS = 2000;

static bool read_value(DWORD *value, const char *name)
{
    DWORD bytes = sizeof *value;
    return RegGetValueA(HKEY_LOCAL_MACHINE, KEY, name, RRF_RT_DWORD, nullptr, value, &bytes) ==
           ERROR_SUCCESS;
}

struct watchdog_limit pc_system_watchdog(const char *)
{
    DWORD value;
    if (read_value(&value, "TdrLevel") && value == TDR_LEVEL_OFF)
        return (struct watchdog_limit){INFINITY, "TdrLevel in the registry"};
    if (read_value(&value, "TdrDebugMode") && value == TDR_DEBUG_MODE_IGNORE)
        return (struct watchdog_limit){INFINITY, "TdrDebugMode in the registry"};
    if (read_value(&value, "TdrDelay") && value > 0)
        return (struct watchdog_limit){value * 1e3, "TdrDelay in the registry"};
    return (struct watchdog_limit){DEFAULT_DELAY_MS, "Windows' default TdrDelay"};
}
