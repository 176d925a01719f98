/* What every subcommand that computes shares: its options, device, signals, progress and report. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "command.h"

#include <jansson.h>
#include <portcompute_workloads.h>

struct cli_job {
    pc_team *team;          /* once the devices are open */
    pc_device *device;      /* its first */
    pc_job_options options; /* ready to pass to the library */
    json_t *details;        /* an object for the subcommand's own members of the report */

    const cli_arguments *arguments;
    const char *report_path; /* NULL for none */
    pc_progress outcome;
    unsigned rank; /* only rank 0 writes the report */
};

extern const cli_option cli_job_options[];

/* Refuses a path that --output, --plot, --report or --checkpoint would replace. */
bool cli_job_spare(cli_job *job, const char *path);

/*
 * From here on Ctrl-C and SIGTERM cancel, so call it once the input is read. preferred_backend
 * takes the place of "auto", and may be NULL.
 */
bool cli_job_open_device(cli_job *job, const char *preferred_backend);
/* The same where --device may be "all" or a list. Fills in the options' backend and devices. */
bool cli_job_open_team(cli_job *job, pc_team_options *options);

/* main calls these around the subcommand, the second even when the first fails. */
bool cli_job_begin(cli_job *job, const cli_arguments *arguments);
bool cli_job_end(cli_job *job, const cli_command *command, bool succeeded);
/* The signal that asked for the job to stop, or 0. */
int cli_job_signal(void);

#endif
