#include "rational.h"

#include <gmp.h>

#include <math.h>
#include <stdlib.h>

/* The points start + t * step, for t between 0 and 1. */
typedef struct segment {
    mpq_t start[2], step[2];
    double min[2], max[2];
    uint32_t polyline;
} segment;

typedef struct scratch {
    mpq_t gap[2], product, turn, t;
} scratch;

static void set_segment(segment *s, const double *xy, uint32_t polyline)
{
    for (int axis = 0; axis < 2; axis++) {
        mpq_inits(s->start[axis], s->step[axis], nullptr);
        mpq_set_d(s->start[axis], xy[axis]);
        mpq_set_d(s->step[axis], xy[2 + axis]);
        mpq_sub(s->step[axis], s->step[axis], s->start[axis]);
        s->min[axis] = fmin(xy[axis], xy[2 + axis]);
        s->max[axis] = fmax(xy[axis], xy[2 + axis]);
    }
    s->polyline = polyline;
}

static void cross_product(mpq_t result, mpq_t p[2], mpq_t q[2], scratch *work)
{
    mpq_mul(result, p[0], q[1]);
    mpq_mul(work->product, p[1], q[0]);
    mpq_sub(result, result, work->product);
}

/* Solves for where the line of `other` meets s. */
static bool is_cut_inside(segment *s, segment *other, scratch *work)
{
    cross_product(work->turn, s->step, other->step, work);
    if (mpq_sgn(work->turn) == 0)
        return false;
    for (int axis = 0; axis < 2; axis++)
        mpq_sub(work->gap[axis], other->start[axis], s->start[axis]);
    cross_product(work->t, work->gap, other->step, work);
    return mpq_sgn(work->t) == mpq_sgn(work->turn) &&
           mpq_cmp(work->turn, work->t) * mpq_sgn(work->turn) > 0;
}

static bool are_apart(const segment *s, const segment *t)
{
    return s->max[0] < t->min[0] || t->max[0] < s->min[0] || s->max[1] < t->min[1] ||
           t->max[1] < s->min[1];
}

void cross_rationally(const pc_lines *lines, uint8_t *crosses)
{
    segment *all = calloc(pc_lines_segment_count(lines) + 1, sizeof *all);
    if (!all)
        abort();
    size_t count = 0;
    for (size_t part = 0; part < lines->part_count; part++)
        for (size_t i = lines->part_starts[part]; i + 1 < lines->part_starts[part + 1]; i++)
            set_segment(&all[count++], &lines->xy[2 * i], lines->part_polylines[part]);

    scratch work;
    mpq_inits(work.gap[0], work.gap[1], work.product, work.turn, work.t, nullptr);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < i; k++)
            if (!(crosses[i] && crosses[k]) && all[i].polyline != all[k].polyline &&
                !are_apart(&all[i], &all[k]) && is_cut_inside(&all[i], &all[k], &work) &&
                is_cut_inside(&all[k], &all[i], &work))
                crosses[i] = crosses[k] = 1;

    mpq_clears(work.gap[0], work.gap[1], work.product, work.turn, work.t, nullptr);
    for (size_t i = 0; i < count; i++)
        mpq_clears(all[i].start[0], all[i].start[1], all[i].step[0], all[i].step[1], nullptr);
    free(all);
}
