#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.2;
static const char FULL_BAR[] = "##############################";
enum { BAR_WIDTH = sizeof FULL_BAR - 1, LINE_WIDTH = 72 };

static double drawn_at; /* in seconds of the job */
static bool is_on_screen;

typedef struct duration {
    char text[32];
} duration;

static duration format_duration(double seconds)
{
    duration result;
    unsigned whole = (unsigned)fmin(round(seconds), 1e9);
    if (whole < 3600)
        snprintf(result.text, sizeof result.text, "%u:%02u", whole / 60, whole % 60);
    else
        snprintf(result.text, sizeof result.text, "%u:%02u:%02u", whole / 3600, whole / 60 % 60,
                 whole % 60);
    return result;
}

static bool draw(const pc_progress *progress, void *)
{
    if (fabs(progress->seconds - drawn_at) < REDRAW_SECONDS)
        return true;
    drawn_at = progress->seconds;
    is_on_screen = true;

    char estimate[sizeof(duration) + 16] = "";
    if (progress->seconds_left >= 0)
        snprintf(estimate, sizeof estimate, ", about %s left",
                 format_duration(progress->seconds_left).text);
    fprintf(stderr, "\r[%-*.*s] %3d%%  %s%-22s", BAR_WIDTH, (int)(progress->fraction * BAR_WIDTH),
            FULL_BAR, (int)(progress->fraction * 100), format_duration(progress->seconds).text,
            estimate);
    return true;
}

void cli_progress_attach(pc_job_options *options)
{
    if (isatty(STDERR_FILENO))
        options->on_progress = draw;
}

void cli_progress_erase(void)
{
    if (is_on_screen)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    is_on_screen = false;
}
