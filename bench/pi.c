/*
 * bench/pi [POSITION...]: pi's digits beside MPFR on one core. With several devices in
 * PORTCOMPUTE_DEVICE, also the team beside its first device.
 */
#include "portcompute_workloads.h"
#include "support.h"
#include "tests/pi_reference.h"

#include <inttypes.h>

enum { TARGET_POSITION = 1000000 };

struct task {
    pc_team *team;
    bool uses_team;
    uint64_t position;
    uint32_t expected;
    double longest_ms;
};

static void compute(void *data)
{
    struct task *task = data;
    char digits[PC_PI_DIGITS + 1];
    pc_progress report = PC_PROGRESS_INIT;
    const pc_job_options *options = PC_JOB_OPTIONS(.report = &report);
    pc_device *first = pc_team_get_device(task->team, 0);
    require(!(task->uses_team ? pc_pi_digits_on_team(digits, task->team, task->position, options)
                              : pc_pi_digits(digits, first, task->position, options)));
    require(strtoul(digits, nullptr, 10) == task->expected ||
            cli_fail("got %s, but MPFR has %09" PRIu32, digits, task->expected));
    task->longest_ms = fmax(task->longest_ms, report.longest_launch_ms);
}

static void compare(pc_team *team, uint64_t position)
{
    const double started = now_ms();
    struct task alone = {
        .team = team, .position = position, .expected = reference_digits(position)};
    const double mpfr_ms = now_ms() - started, own_ms = median_ms(compute, &alone);
    struct task shared = alone;
    shared.uses_team = true;
    const double team_ms = pc_team_get_device(team, 1) ? median_ms(compute, &shared) : NAN;
    add_row("Pi", label("position %" PRIu64, position).text,
            FIGURES({"library ms", own_ms}, {"MPFR ms", mpfr_ms}, {"speed-up", mpfr_ms / own_ms},
                    {"longest launch", alone.longest_ms}, {"team / alone", team_ms / own_ms}),
            nullptr);
    if (position == TARGET_POSITION) {
        set_figure(TARGET_PI_TIME, own_ms, "");
        set_figure(TARGET_PI_MPFR, mpfr_ms / own_ms, "");
    }
}

int main(int argc, char **argv)
{
    pc_team *team;
    require(!pc_team_open(&team, nullptr));
    name_device(pc_team_get_device(team, 0));
    for (int i = 1; i < argc; i++)
        compare(team, (uint64_t)fmin(fmax(strtod(argv[i], nullptr), 1), PC_PI_LAST_POSITION));
    uint64_t last =
        pc_device_get_info(pc_team_get_device(team, 0))->is_gpu ? TARGET_POSITION : 100000;
    for (uint64_t position = 1000; argc == 1 && position <= last; position *= 10)
        compare(team, position);
    pc_team_close(team);
    return EXIT_SUCCESS;
}
