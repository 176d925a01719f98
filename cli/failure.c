#include "failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char message[1 << 16]; /* room for a compiler's log */
static cli_failure failure;

void cli_record_failure(pc_status status, bool is_usage, const char *format, ...)
{
    if (failure.message)
        return;
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    failure = (cli_failure){.message = message, .status = status, .is_usage = is_usage};
}

void cli_record_errno(const char *action, const char *path)
{
    cli_record_failure(PC_ERROR_IO, false, "cannot %s %s: %s", action, path, strerror(errno));
}

const cli_failure *cli_get_failure(void)
{
    return &failure;
}

void cli_forget_failure(void)
{
    failure = (cli_failure){};
}
