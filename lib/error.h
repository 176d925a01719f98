/* The calling thread's last error. */
#ifndef PC_ERROR_H
#define PC_ERROR_H

#include "portcompute.h"

/* Sets the message and returns status. The arguments may include pc_last_error() itself. */
[[gnu::format(gnu_printf, 2, 3)]]
pc_status pc_fail(pc_status status, const char *format, ...);

static inline pc_status pc_fail_host_memory(void)
{
    pc_fail(PC_ERROR_MEMORY, "out of host memory");
    return PC_ERROR_MEMORY;
}

static inline pc_status pc_fail_null(const char *what)
{
    pc_fail(PC_ERROR_ARGUMENT, "%s is NULL", what);
    return PC_ERROR_ARGUMENT;
}

#endif
