/* For windows.sh, as Wine has no GPU: prints what would be said of one's watchdog. */
#include "backends/watchdog.h"

#include <stdio.h>

int main(void)
{
    pc_device_info gpu = {.is_gpu = true};
    pc_watchdog_find(&gpu, nullptr, false);
    printf("%s %g %s\n", gpu.watchdog == PC_WATCHDOG_PRESENT ? "present" : "none", gpu.watchdog_ms,
           gpu.watchdog_source);
    return 0;
}
