#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Fixed storage: reporting "no memory" must not need any. Long compiler logs are cut. */
static thread_local char message[8192];

pc_status pc_fail(pc_status status, const char *format, ...)
{
    char formatted[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    memcpy(message, formatted, strlen(formatted) + 1);
    return status;
}

const char *pc_last_error(void)
{
    return message;
}

const char *pc_status_name(pc_status status)
{
    static const char *const names[] = {
        [PC_OK] = "ok",
        [PC_ERROR_ARGUMENT] = "argument",
        [PC_ERROR_UNAVAILABLE] = "unavailable",
        [PC_ERROR_COMPILE] = "compile",
        [PC_ERROR_UNSUPPORTED] = "unsupported",
        [PC_ERROR_MEMORY] = "memory",
        [PC_ERROR_DRIVER] = "driver",
        [PC_ERROR_FAULT] = "fault",
        [PC_ERROR_WATCHDOG] = "watchdog",
        [PC_ERROR_HUNG] = "hung",
        [PC_ERROR_INCOMPLETE] = "incomplete",
        [PC_ERROR_DEVICE_LOST] = "device-lost",
        [PC_ERROR_ENDLESS_LOOP] = "endless-loop",
        [PC_ERROR_TIME_LIMIT] = "time-limit",
        [PC_ERROR_CANCELLED] = "cancelled",
        [PC_ERROR_IO] = "io",
        [PC_ERROR_CHECKPOINT] = "checkpoint",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown";
}
