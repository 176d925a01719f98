/*
 * Checks the lines, and cuts the plane into upright strips for devices to share. A crossing lies in
 * some strip, which both of its segments reach. A device that works alone takes all strips at once.
 */
#include "kernels/team.h"

#include "archive.h"
#include "error.h"
#include "launches.h"
#include "options.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STRIPS = 256 };

typedef struct problem {
    const pc_lines *lines;
    unsigned segment_count;
    double edges[STRIPS + 1];
    Point units;
} problem;

typedef struct device_state {
    pc_buffer *points;
    size_t segment_count;
    uint8_t crosses[]; /* in its latest strips */
} device_state;

static size_t segments_in(const pc_lines *lines, size_t part)
{
    size_t start = lines->part_starts[part], end = lines->part_starts[part + 1];
    return end > start ? end - start - 1 : 0;
}

size_t pc_lines_segment_count(const pc_lines *lines)
{
    size_t count = 0;
    for (size_t part = 0; lines && lines->part_starts && part < lines->part_count; part++)
        count += segments_in(lines, part);
    return count;
}

static pc_status check_parts(const pc_lines *lines)
{
    if (!lines->part_count)
        return PC_OK;
    if (!lines->part_starts)
        return pc_fail(PC_ERROR_ARGUMENT, "the lines have parts, but part_starts is NULL");
    size_t point_count = lines->part_starts[lines->part_count];
    if (point_count > PC_LINES_MAX || lines->part_count > PC_LINES_MAX)
        return pc_fail(PC_ERROR_ARGUMENT, "%zu points in %zu parts are too many: the limit is %d",
                       point_count, lines->part_count, PC_LINES_MAX);
    if (point_count && !lines->xy)
        return pc_fail(PC_ERROR_ARGUMENT, "the lines have points, but xy is NULL");
    for (size_t part = 0; part < lines->part_count; part++)
        if (lines->part_starts[part] > lines->part_starts[part + 1])
            return pc_fail(PC_ERROR_ARGUMENT, "part %zu starts at point %zu, after its end at %zu",
                           part, lines->part_starts[part], lines->part_starts[part + 1]);
    return PC_OK;
}

static int compare_doubles(const void *first, const void *second)
{
    double x = *(const double *)first, y = *(const double *)second;
    return (x > y) - (x < y);
}

/* The sort resolves both axes alike, which fails only for such as volts against nanoseconds. */
static Point units_for(int log_aspect)
{
    enum { TOLERATED = 20, MOST = 1000 };
    double shrink = abs(log_aspect) > TOLERATED ? exp2(-fmin(abs(log_aspect), MOST)) : 1;
    return log_aspect > 0 ? (Point){shrink, 1} : (Point){1, shrink};
}

/* Chooses the strips and the units from a sample of the points. */
static void survey(problem *task)
{
    const size_t *starts = task->lines->part_starts;
    uint64_t point_count = starts[task->lines->part_count] - starts[0];
    const double *previous = &task->lines->xy[2 * starts[0]];
    int log_aspects = 0, aspect_count = 0;
    for (size_t strip = 1, part = 0; strip < STRIPS; strip++) {
        size_t i = starts[0] + (size_t)(point_count * strip / STRIPS);
        while (starts[part + 1] <= i)
            part++;
        const double *p = &task->lines->xy[2 * i];
        const double *q = i > starts[part] ? p - 2 : i + 1 < starts[part + 1] ? p + 2 : p;
        task->edges[strip] = isfinite(p[0]) ? p[0] : 0;
        double width = fmax(fabs(q[0] - p[0]), fabs(previous[0] - p[0]));
        double height = fmax(fabs(q[1] - p[1]), fabs(previous[1] - p[1]));
        if (isnormal(width) && isnormal(height)) {
            log_aspects += ilogb(width) - ilogb(height);
            aspect_count++;
        }
        previous = p;
    }
    task->edges[0] = -INFINITY;
    task->edges[STRIPS] = INFINITY;
    qsort(task->edges, STRIPS + 1, sizeof(double), compare_doubles);
    task->units = units_for(aspect_count ? log_aspects / aspect_count : 0);
}

/* A selection in the making. */
typedef struct selector {
    pc_selection selection;
    size_t run_room;
    double left, right;
    bool is_bounded; /* by those */
} selector;

/* Selects the segments from point `from` to point `to`, the first being the caller's `segment`. */
static pc_status add_run(selector *s, size_t from, size_t to, size_t segment, uint32_t polyline)
{
    pc_selection *made = &s->selection;
    if (made->run_count == s->run_room) {
        s->run_room = 2 * s->run_room + 64;
        Run *runs = realloc(made->runs, s->run_room * sizeof *runs);
        if (!runs)
            return pc_fail_host_memory();
        made->runs = runs;
    }
    made->runs[made->run_count++] = (Run){.first = made->count,
                                          .segment_lead = (unsigned)segment - made->count,
                                          .point_lead = (unsigned)from - made->count,
                                          .polyline = polyline};
    made->count += (unsigned)(to - from);
    return PC_OK;
}

static bool is_finite(const double *p)
{
    return isfinite(p[0]) && isfinite(p[1]);
}

static bool is_outside(const selector *s, const double *p, const double *q)
{
    return (p[0] < s->left && q[0] < s->left) || (p[0] > s->right && q[0] > s->right);
}

/*
 * Where the run of wanted segments from the finite point i stops, at `last` or before. Beside a GPU
 * this loop is a quarter of the whole job, so one sum tests a segment for length and for
 * finiteness.
 */
static size_t end_of_run(const selector *s, const pc_lines *lines, size_t i, size_t last)
{
    enum { POINTS_AHEAD = 256 };
    const size_t point_count = lines->part_starts[lines->part_count];
    for (; i < last; i++) {
        __builtin_prefetch(&lines->xy[2 * least(i + POINTS_AHEAD, point_count)]);
        const double *p = &lines->xy[2 * i], *q = p + 2;
        double length = fabs(q[0] - p[0]) + fabs(q[1] - p[1]);
        bool is_sound = length > 0 && (length <= DBL_MAX || is_finite(q));
        if (!is_sound || (s->is_bounded && is_outside(s, p, q)))
            break;
    }
    return i;
}

static pc_status select_in_part(selector *s, const pc_lines *lines, size_t part, size_t segment)
{
    size_t start = lines->part_starts[part], end = lines->part_starts[part + 1];
    uint32_t polyline = lines->part_polylines ? lines->part_polylines[part] : (uint32_t)part;
    pc_status status = PC_OK;
    for (size_t from = start, to; !status && from < end; from = to + 1) {
        const double *p = &lines->xy[2 * from];
        if (!is_finite(p))
            return pc_fail(PC_ERROR_ARGUMENT, "point %zu of part %zu is not finite: (%g, %g)",
                           from - start, part, p[0], p[1]);
        to = end_of_run(s, lines, from, end - 1);
        if (from < to)
            status = add_run(s, from, to, segment + (from - start), polyline);
    }
    return status;
}

static pc_status upload_points(device_state *state, pc_workload *work, const pc_lines *lines)
{
    const pc_device_info *device = pc_device_get_info(work->device);
    if (!device->has_doubles)
        return pc_fail(PC_ERROR_UNSUPPORTED,
                       "crossings need double precision, which %s lacks: choose another device",
                       device->name);
    return pc_workload_buffer(&state->points, work,
                              lines->part_starts[lines->part_count] * sizeof(Point), lines->xy);
}

static pc_status search_strips(void *own, pc_workload *work, uint64_t first, uint64_t count,
                               const void *input)
{
    device_state *state = own;
    const problem *task = input;
    selector s = {.selection = {.callers_count = task->segment_count, .units = task->units},
                  .left = task->edges[first],
                  .right = task->edges[first + count],
                  .is_bounded = count < STRIPS};
    pc_status status = PC_OK;
    for (size_t part = 0, segment = 0; !status && part < task->lines->part_count; part++) {
        status = select_in_part(&s, task->lines, part, segment);
        segment += segments_in(task->lines, part);
    }
    state->segment_count = s.selection.count ? task->segment_count : 0;
    if (!status && s.selection.count && !state->points)
        status = upload_points(state, work, task->lines);
    s.selection.points = state->points;
    if (!status && s.selection.count)
        status = pc_search_selection(state->crosses, work, &s.selection);
    free(s.selection.runs);
    return status;
}

static void keep_strips(void *output, const void *own)
{
    const device_state *state = own;
    uint8_t *crosses = output;
    for (size_t i = 0, count = state->segment_count; i < count; i++)
        crosses[i] |= state->crosses[i];
}

static uint64_t digest_problem(const void *input)
{
    const problem *task = input;
    const pc_lines *lines = task->lines;
    size_t parts = lines->part_count, first = lines->part_starts[0];
    uint64_t digest = pc_digest(0, task->edges, sizeof task->edges);
    digest = pc_digest(digest, lines->part_starts, (parts + 1) * sizeof(size_t));
    if (lines->part_polylines)
        digest = pc_digest(digest, lines->part_polylines, parts * sizeof(uint32_t));
    return pc_digest(digest, &lines->xy[2 * first],
                     (lines->part_starts[parts] - first) * sizeof(Point));
}

static pc_status read_lines(pc_lines *lines, const pc_lines *given)
{
    if (!given)
        return pc_fail_null("the PC_LINES");
    pc_status status = pc_struct_read(lines, sizeof *lines, given, "PC_LINES");
    return status ? status : check_parts(lines);
}

static pc_status find_crossings(pc_workload *work, const pc_lines *given, uint8_t *crosses)
{
    pc_lines lines;
    pc_status status = read_lines(&lines, given);
    if (status)
        return status;
    problem input = {.lines = &lines, .segment_count = (unsigned)pc_lines_segment_count(&lines)};
    if (!input.segment_count)
        return PC_OK;
    if (!crosses)
        return pc_fail_null("the array for the answer");
    memset(crosses, 0, input.segment_count);
    survey(&input);
    size_t flag_bytes = divide_up(input.segment_count, sizeof(device_state)) * sizeof(device_state);
    pc_task task = {
        .part_count = STRIPS,
        .needs_doubles = true,
        .state_bytes = sizeof(device_state) + flag_bytes,
        .compute = search_strips,
        .keep = keep_strips,
        .digest = digest_problem,
        .input = &input,
        .output = crosses,
        .output_bytes = input.segment_count,
    };
    return pc_workload_spread(work, &task);
}

pc_status pc_crossings(pc_device *device, const pc_lines *lines, uint8_t *crosses,
                       const pc_job_options *options)
{
    pc_workload work;
    pc_status status = pc_workload_begin(&work, device, options);
    return pc_workload_end(&work, status ? status : find_crossings(&work, lines, crosses));
}

pc_status pc_crossings_on_team(pc_team *team, const pc_lines *lines, uint8_t *crosses,
                               const pc_job_options *options)
{
    pc_workload work;
    pc_status status = pc_workload_begin_on_team(&work, team, options);
    return pc_workload_end(&work, status ? status : find_crossings(&work, lines, crosses));
}
