#include "plot.h"

#include <math.h>

/* Coordinates are whole numbers, fine enough to zoom in twenty times. */
enum { PIXELS = 1600, UNITS_PER_PIXEL = 40, MARGIN = 10 * UNITS_PER_PIXEL };
enum { EXTENT = PIXELS * UNITS_PER_PIXEL - 2 * MARGIN };
/* XML parsers limit an attribute's length, and renderers the number of elements. */
enum { STEPS_PER_PATH = 4096 };

typedef struct spot {
    long x, y;
} spot;

typedef struct canvas {
    FILE *stream;
    double min[2], max[2];
    double shrink; /* keeps differences from overflowing */
    double span;   /* of the longer side, shrunk */
    spot pen;
    unsigned steps; /* in the open path */
} canvas;

static double distance(const canvas *c, double from, double to)
{
    return to * c->shrink - from * c->shrink;
}

static spot place(const canvas *c, const double *xy)
{
    return (spot){MARGIN + lround(distance(c, c->min[0], xy[0]) / c->span * EXTENT),
                  MARGIN + lround(distance(c, xy[1], c->max[1]) / c->span * EXTENT)};
}

static canvas frame(FILE *stream, const pc_lines *lines)
{
    canvas c = {.stream = stream, .shrink = 1};
    size_t count = lines->part_count ? lines->part_starts[lines->part_count] : 0;
    for (size_t i = 0; i < 2 * count; i++) {
        double value = lines->xy[i];
        c.min[i % 2] = i < 2 ? value : fmin(c.min[i % 2], value);
        c.max[i % 2] = i < 2 ? value : fmax(c.max[i % 2], value);
        if (fabs(value) > 0x1p1022)
            c.shrink = 0.5;
    }
    c.span = fmax(distance(&c, c.min[0], c.max[0]), distance(&c, c.min[1], c.max[1]));
    if (c.span == 0)
        c.span = 1;
    return c;
}

static bool same(spot p, spot q)
{
    return p.x == q.x && p.y == q.y;
}

static void end_path(canvas *c)
{
    if (c->steps)
        fputs("\"/>\n", c->stream);
    c->steps = 0;
}

static void draw_segment(canvas *c, spot from, spot to)
{
    if (!c->steps)
        fputs("<path d=\"", c->stream);
    if (!c->steps || !same(c->pen, from))
        fprintf(c->stream, "M%ld %ld", from.x, from.y);
    else if (same(from, to))
        return;
    fprintf(c->stream, "l%ld %ld", to.x - from.x, to.y - from.y);
    c->pen = to;
    if (++c->steps == STEPS_PER_PATH)
        end_path(c);
}

/* Draws the chosen segments, or all of them if chosen is NULL. */
static void draw_layer(canvas *c, const pc_lines *lines, const uint8_t *chosen, const char *id,
                       const char *colour, double pixels_wide)
{
    fprintf(c->stream, "<g id=\"%s\" stroke=\"%s\" stroke-width=\"%ld\">\n", id, colour,
            lround(pixels_wide * UNITS_PER_PIXEL));
    size_t segment = 0;
    for (size_t part = 0; part < lines->part_count; part++)
        for (size_t i = lines->part_starts[part]; i + 1 < lines->part_starts[part + 1]; i++)
            if (!chosen || chosen[segment++])
                draw_segment(c, place(c, &lines->xy[2 * i]), place(c, &lines->xy[2 * i + 2]));
    end_path(c);
    fputs("</g>\n", c->stream);
}

void cli_plot_crossings(FILE *stream, const pc_lines *lines, const uint8_t *crosses)
{
    size_t count = pc_lines_segment_count(lines), crossing = 0;
    for (size_t i = 0; i < count; i++)
        crossing += crosses[i];
    canvas c = frame(stream, lines);
    spot corner = place(&c, (double[]){c.max[0], c.min[1]});
    long width = corner.x + MARGIN, height = corner.y + MARGIN;
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%ld\" height=\"%ld\" "
            "viewBox=\"0 0 %ld %ld\" fill=\"none\" stroke-linecap=\"round\" "
            "stroke-linejoin=\"round\">\n"
            "<title>%zu of %zu segments cross another polyline</title>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            width / UNITS_PER_PIXEL, height / UNITS_PER_PIXEL, width, height, crossing, count);
    /* The busier the picture, the finer the pen. */
    double pen = fmin(fmax(200 / sqrt((double)count + 1), 0.25), 2);
    draw_layer(&c, lines, nullptr, "lines", "#5b6b7b", pen);
    draw_layer(&c, lines, crosses, "crossings", "#e0201b", 2.5 * pen);
    fputs("</svg>\n", stream);
}
