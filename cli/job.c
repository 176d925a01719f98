#include "job.h"

#include "json.h"
#include "output.h"
#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const cli_option cli_job_options[] = {
    {"backend", 0, "NAME", "cuda, opencl or auto (the default)"},
    {"device", 0, "DEVICE", "0, cuda:0 or part of a name; see 'portcompute devices'"},
    {"slice-ms", 0, "MS", "how long to hold the device at a time (default 10)"},
    {"timeout", 0, "SECONDS", "stop the job after this long (default: never)"},
    {"gpu-share", 0, "SHARE", "use at most this share of the device's time, up to 1"},
    {"checkpoint", 0, "FILE", "save progress there, and carry on from it when run again"},
    {"checkpoint-seconds", 0, "SECONDS", "how often to save (default: about 60)"},
    {"report", 0, "FILE", "write the outcome, device and timings as JSON"},
    {},
};

static volatile sig_atomic_t caught_signal;

/* A second signal ends the process, which is the only way out of a launch that cannot pause. */
static void request_cancel(int number)
{
    caught_signal = number;
    signal(number, SIG_DFL);
}

int cli_job_signal(void)
{
    return caught_signal;
}

static bool read_positive(double *value, const cli_arguments *arguments, const char *option)
{
    const char *text = cli_option_value(arguments, option + strlen("--"));
    if (!text)
        return true;
    if (!cli_parse_real(value, text, option))
        return false;
    return (*value > 0 && isfinite(*value)) ||
           cli_fail_usage("%s must be a finite number above zero, not %s", option, text);
}

static bool open_checkpoint(cli_job *job, const char *path)
{
    double seconds = 0;
    if (!read_positive(&seconds, job->arguments, "--checkpoint-seconds"))
        return false;
    if (!path)
        return seconds == 0 || cli_fail_usage("--checkpoint-seconds needs --checkpoint");
    return cli_check(pc_checkpoint_open(&job->options.checkpoint, path, seconds));
}

static const char *const written_options[] = {"output", "plot", "report", "checkpoint", nullptr};

static bool spare_from(cli_job *job, const char *path, const char *const *option)
{
    for (; path && *option; option++) {
        const char *written = cli_option_value(job->arguments, *option);
        if (cli_outputs_clash(written, path)) {
            job->report_path = nullptr; /* it may be the file at risk */
            return cli_fail_usage("--%s would replace %s, which has another use in this command",
                                  *option, path);
        }
    }
    return true;
}

bool cli_job_spare(cli_job *job, const char *path)
{
    return spare_from(job, path, written_options);
}

static bool check_written_files_differ(cli_job *job)
{
    for (const char *const *option = written_options; *option; option++)
        if (!spare_from(job, cli_option_value(job->arguments, *option), option + 1))
            return false;
    return true;
}

bool cli_job_begin(cli_job *job, const cli_arguments *arguments)
{
    *job = (cli_job){
        .options = *PC_JOB_OPTIONS(.cancel = &caught_signal, .report = &job->outcome),
        .details = json_object(),
        .arguments = arguments,
        .report_path = cli_option_value(arguments, "report"),
        .outcome = PC_PROGRESS_INIT,
    };
    cli_progress_attach(&job->options);
    return (job->details || cli_fail_memory()) && check_written_files_differ(job) &&
           read_positive(&job->options.slice_ms, arguments, "--slice-ms") &&
           read_positive(&job->options.timeout_seconds, arguments, "--timeout") &&
           read_positive(&job->options.gpu_share, arguments, "--gpu-share") &&
           (job->options.gpu_share <= 1 || cli_fail_usage("--gpu-share must be at most 1")) &&
           (!job->report_path || cli_output_check(job->report_path)) &&
           open_checkpoint(job, cli_option_value(arguments, "checkpoint"));
}

static bool open_devices(cli_job *job, pc_team_options *options, const char *preferred_backend)
{
    const char *backend = cli_option_value(job->arguments, "backend");
    const char *named = backend ? backend : getenv("PORTCOMPUTE_BACKEND");
    bool is_free = !named || !*named || strcmp(named, "auto") == 0;
    options->backend = preferred_backend && is_free ? preferred_backend : backend;
    options->devices = cli_option_value(job->arguments, "device");
    if (!cli_check(pc_team_open(&job->team, options)))
        return false;
    job->device = pc_team_get_device(job->team, 0);
    /* After the driver has loaded, because the LLVM inside some drivers sets handlers too. */
    signal(SIGINT, request_cancel);
    signal(SIGTERM, request_cancel);
    return true;
}

bool cli_job_open_device(cli_job *job, const char *preferred_backend)
{
    return open_devices(job, PC_TEAM_OPTIONS(.rank = 0), preferred_backend) &&
           (!pc_team_get_device(job->team, 1) ||
            cli_fail_usage("this command runs on one device, and several are named"));
}

/* Ranks may share a folder, so each saves to FILE.RANK. */
static bool use_checkpoint_of_rank(cli_job *job)
{
    char *path;
    if (asprintf(&path, "%s.%u", cli_option_value(job->arguments, "checkpoint"), job->rank) < 0)
        return cli_fail_memory();
    pc_status status = pc_checkpoint_close(job->options.checkpoint);
    job->options.checkpoint = nullptr;
    bool ok = cli_check(status) && open_checkpoint(job, path);
    free(path);
    return ok;
}

bool cli_job_open_team(cli_job *job, pc_team_options *options)
{
    job->rank = options->rank;
    if (options->rank_count > 1 && job->options.checkpoint && !use_checkpoint_of_rank(job))
        return false;
    if (!open_devices(job, options, nullptr))
        return false;
    json_t *devices = json_array();
    for (size_t i = 0; pc_team_get_device(job->team, i); i++)
        json_array_append_new(
            devices, cli_json_device(pc_device_get_info(pc_team_get_device(job->team, i))));
    cli_json_set(job->details, "devices", devices);
    return true;
}

static json_t *make_report(const cli_job *job, const cli_command *command)
{
    const cli_failure *failure = cli_get_failure();
    const pc_progress *outcome = &job->outcome;
    json_t *report = json_object();
    cli_json_set(report, "command", json_string(command->name));
    cli_json_set(report, "version", json_string(pc_version()));
    cli_json_set(report, "status", json_string(pc_status_name(failure->status)));
    cli_json_set(report, "error", cli_json_text(failure->message));
    cli_json_set(report, "device",
                 job->device ? cli_json_device(pc_device_get_info(job->device)) : nullptr);
    cli_json_set(report, "seconds", json_real(outcome->seconds));
    cli_json_set(report, "device_seconds", json_real(outcome->device_seconds));
    cli_json_set(report, "longest_launch_ms", json_real(outcome->longest_launch_ms));
    cli_json_set_count(report, "launches", outcome->launches);
    cli_json_set_count(report, "blocks_done", outcome->blocks_done);
    cli_json_set_count(report, "blocks_total", outcome->blocks_total);
    cli_json_set_count(report, "block_pauses", outcome->block_pauses);
    cli_json_set_count(report, "pause_bytes", outcome->pause_bytes);
    json_object_update(report, job->details);
    return report;
}

bool cli_job_end(cli_job *job, const cli_command *command, bool succeeded)
{
    cli_progress_erase();
    const char *path = job->report_path;
    bool ok = !path || job->rank || cli_json_write(make_report(job, command), path);
    json_decref(job->details);
    pc_team_close(job->team);
    /* The checkpoint goes only once the results are written. */
    pc_checkpoint *checkpoint = job->options.checkpoint;
    bool is_done = ok && succeeded && fflush(stdout) == 0;
    return cli_check(is_done ? pc_checkpoint_remove(checkpoint)
                             : pc_checkpoint_close(checkpoint)) &&
           ok;
}
