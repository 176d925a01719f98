/*
 * A function of the command that can fail returns false and leaves its story here, for main to
 * print. The first failure is kept, since later ones tend to follow from it.
 */
#ifndef CLI_FAILURE_H
#define CLI_FAILURE_H

#include <portcompute.h>

typedef struct cli_failure {
    const char *message; /* NULL while nothing has failed */
    pc_status status;
    bool is_usage;
} cli_failure;

[[gnu::format(gnu_printf, 3, 4)]]
void cli_record_failure(pc_status status, bool is_usage, const char *format, ...);
const cli_failure *cli_get_failure(void);
void cli_forget_failure(void);

/* These record a failure and are false. They are macros so that analysers can see as much. */
#define cli_fail(...) (cli_record_failure(PC_ERROR_ARGUMENT, false, __VA_ARGS__), cli_false())
#define cli_fail_usage(...) (cli_record_failure(PC_ERROR_ARGUMENT, true, __VA_ARGS__), cli_false())
#define cli_fail_memory() (cli_record_failure(PC_ERROR_MEMORY, false, "out of memory"), cli_false())
/* "cannot ACTION PATH: " and the text of errno. */
#define cli_fail_errno(action, path) (cli_record_errno(action, path), cli_false())

void cli_record_errno(const char *action, const char *path);

static inline bool cli_false(void)
{
    return false;
}

/* True for PC_OK. Otherwise records pc_last_error(). */
static inline bool cli_check(pc_status status)
{
    if (status != PC_OK)
        cli_record_failure(status, false, "%s", pc_last_error());
    return status == PC_OK;
}

#endif
