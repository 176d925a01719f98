#include "cli/job.h"
#include "cli/json.h"
#include "cli/output.h"
#include "lines.h"
#include "plot.h"

#include <stdlib.h>
#include <string.h>

static bool is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool check_outputs(const char *list_path, const char *plot_path)
{
    if (plot_path && is_standard_output(list_path) && is_standard_output(plot_path))
        return cli_fail_usage("the list and the plot cannot both go to standard output");
    return cli_output_check(list_path) && (!plot_path || cli_output_check(plot_path));
}

static void write_list(FILE *stream, const uint8_t *crosses, size_t count, json_t *details)
{
    size_t crossing = 0;
    for (size_t i = 0; i < count; i++)
        if (crosses[i]) {
            fprintf(stream, "%zu\n", i);
            crossing++;
        }
    cli_json_set_count(details, "segments", count);
    cli_json_set_count(details, "crossing_segments", crossing);
}

/* Neither file appears until both are written. */
static bool write_outputs(const pc_lines *lines, const uint8_t *crosses, const char *list_path,
                          const char *plot_path, json_t *details)
{
    cli_output list = {}, plot = {};
    bool ok = !plot_path || cli_output_open(&plot, plot_path);
    if (ok && plot_path) {
        cli_plot_crossings(plot.stream, lines, crosses);
        ok = cli_output_flush(&plot);
    }
    ok = ok && cli_output_open(&list, list_path);
    if (ok)
        write_list(list.stream, crosses, pc_lines_segment_count(lines), details);
    ok = ok && cli_output_commit(&list) && (!plot_path || cli_output_commit(&plot));
    cli_output_discard(&list);
    cli_output_discard(&plot);
    return ok;
}

static bool run(const cli_arguments *arguments, cli_job *job)
{
    const char *list_path = cli_option_value(arguments, "output");
    const char *plot_path = cli_option_value(arguments, "plot");
    cli_lines read = {};
    bool ok = cli_job_spare(job, arguments->operands[0]) && check_outputs(list_path, plot_path) &&
              cli_read_lines(&read, arguments->operands[0]);
    pc_lines lines = cli_lines_view(&read);
    uint8_t *crosses = malloc(pc_lines_segment_count(&lines) + 1);
    ok = ok && (crosses || cli_fail_memory()) &&
         cli_job_open_team(job, PC_TEAM_OPTIONS(.rank = 0)) &&
         cli_check(pc_crossings_on_team(job->team, &lines, crosses, &job->options)) &&
         write_outputs(&lines, crosses, list_path, plot_path, job->details);
    free(crosses);
    cli_free_lines(&read);
    return ok;
}

const cli_command cli_crossings_command = {
    .name = "crossings",
    .synopsis = "LINES [-o FILE] [--plot FILE.svg]",
    .summary = "List the segments that cross another polyline",
    .details =
        "LINES is WKT with one geometry a line, or GeoJSON. It may be gzipped, and - is\n"
        "standard input. Each line or feature is one polyline, with all its parts and rings.\n"
        "Segments count from 0 in file order. One is listed if it crosses a segment of\n"
        "another polyline at a single point inside both; touching does not count.\n"
        "--device also takes 'all' or a list.\n"
        "\n"
        "Example:\n"
        "  portcompute crossings rivers.geojson -o crossings.txt --plot rivers.svg\n",
    .options =
        (const cli_option[]){
            {"output", 'o', "FILE", "write the list here, not to standard output"},
            {"plot", 0, "FILE.svg", "draw the lines, with the listed segments in red"},
            {},
        },
    .min_operands = 1,
    .max_operands = 1,
    .is_job = true,
    .run = run,
};
