#line 2 "kernels/crossings/order.cu"
/*
 * Sorts segments so that neighbours in the order fit a small, thin region.
 *
 * The order walks a quadtree. A segment stops at the cell of its midpoint that is about its own
 * size, and comes before what lies deeper in that cell. Within one cell segments are as good as
 * whole lines, so they follow a Z curve over slope and offset, which keeps long diagonals apart
 * where their boxes cannot. Each power of two around the origin, a shell, has its own quadtree:
 * the resolution is that of the doubles themselves, and a far outlier costs the rest nothing.
 */

__device__ Segment load_segment(const Point *points, const Run *runs, unsigned run_count,
                                unsigned i)
{
    unsigned at = 0;
    for (unsigned left = run_count; left > 1; left -= left / 2)
        if (runs[at + left / 2].first <= i)
            at += left / 2;
    Run run = runs[at];
    unsigned start = i + run.point_lead;
    Segment s = {points[start], points[start + 1], run.polyline, i + run.segment_lead};
    return s;
}

/* Maps [-1, 1] onto 64 bits. */
__device__ unsigned long long to_fixed(double x)
{
    return ((unsigned long long)(long long)(fmin(x, 1 - 0x1p-53) * 0x1p62) << 1) + (1ull << 63);
}

/* Where a position lies in its cell, from -1/2 to 1/2. */
__device__ double within_cell(unsigned long long position, int depth)
{
    return (double)(position << depth >> 1) * 0x1p-63 - 0.5;
}

/* The first `depth` bits of the position, and then those of the detail. */
__device__ unsigned long long refine(unsigned long long position, int depth, double detail)
{
    return (position & ~(~0ull >> depth)) | to_fixed(detail) >> depth;
}

__device__ Point scaled(Point p, double x, double y)
{
    Point image = {p.x * x, p.y * y};
    return image;
}

__device__ Key key_of(Segment s, unsigned index, Point units)
{
    Point a = scaled(s.a, units.x, units.y), b = scaled(s.b, units.x, units.y);
    int shell = exponent_of(fmax(fmax(fabs(a.x), fabs(a.y)), fmax(fabs(b.x), fabs(b.y))));
    double scale = ldexp(1.0, 1021 - shell); /* brings coordinates within 1/2 */
    a = scaled(a, scale, scale);
    b = scaled(b, scale, scale);
    unsigned long long x = to_fixed((a.x + b.x) / 2), y = to_fixed((a.y + b.y) / 2);

    bool steep = fabs(b.y - a.y) > fabs(b.x - a.x);
    double run = steep ? b.y - a.y : b.x - a.x;
    double rise = steep ? b.x - a.x : b.y - a.y;
    double slope = run == 0 ? 0 : rise / run;
    /* A cell is narrower than its segments, so two that point away from each other never share. */
    int depth = min(max(1024 - exponent_of(run), 0), 56);
    double offset = within_cell(steep ? x : y, depth) - slope * within_cell(steep ? y : x, depth);

    Key key;
    key.u = refine(x, depth, steep ? (1 - slope) / 2 : (slope - 1) / 2);
    key.v = refine(y, depth, offset);
    key.shell = shell;
    key.depth = depth;
    key.index = index;
    return key;
}

__device__ bool comes_before(Key p, Key q)
{
    if (p.shell != q.shell)
        return p.shell < q.shell;
    unsigned long long du = p.u ^ q.u, dv = p.v ^ q.v;
    bool cells_nest = (du | dv) <= ~0ull >> min((int)p.depth, (int)q.depth);
    if (cells_nest && p.depth != q.depth)
        return p.depth < q.depth;
    bool v_differs_first = du < dv && du < (du ^ dv);
    return v_differs_first ? p.v < q.v : p.u < q.u;
}

/* How early in the order's tree of choices two keys part: the earlier, the greater. 0 if never. */
__device__ int divergence(Key p, Key q)
{
    if (p.shell != q.shell)
        return 256 - __clz(p.shell ^ q.shell);
    /* Each level asks in turn whether the segment stops there, for a bit of v, and for one of u. */
    int stop = p.depth == q.depth ? 0 : 3 * (64 - min((int)p.depth, (int)q.depth));
    return max(stop, max(3 * (64 - __clzll(p.v ^ q.v)) - 1, 3 * (64 - __clzll(p.u ^ q.u)) - 2));
}

__global__ void make_keys(Key *keys, unsigned count, const Point *points, const Run *runs,
                          unsigned run_count, double x_unit, double y_unit)
{
    Point units = {x_unit, y_unit};
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        keys[index] = key_of(load_segment(points, runs, run_count, index), index, units);
}

/* Writes places `from` to `to` of the merge of the two sorted lists that begin at `start`. */
__device__ void merge_piece(Key *merged, const Key *keys, unsigned start, unsigned middle,
                            unsigned end, unsigned from, unsigned to)
{
    /* Bisects for how many of the places before `from` the left list fills. */
    unsigned taken = from - start;
    unsigned left = start + taken - min(taken, end - middle);
    for (unsigned limit = min(from, middle); left < limit;) {
        unsigned probe = left + (limit - left) / 2;
        if (comes_before(keys[middle + (from - probe) - 1], keys[probe]))
            limit = probe;
        else
            left = probe + 1;
    }
    unsigned right = middle + (from - left);
    for (unsigned place = from; place < to; place++) {
        bool takes_right = left == middle || (right < end && comes_before(keys[right], keys[left]));
        merged[place] = keys[takes_right ? right : left];
        right += takes_right;
        left += !takes_right;
    }
}

/* Merges sorted lists in pairs, `share` places a thread. That and `width` are powers of two. */
__global__ void merge_keys(Key *merged, const Key *keys, unsigned count, unsigned width,
                           unsigned share)
{
    unsigned from = (blockIdx.x * blockDim.x + threadIdx.x) * share;
    unsigned to = min(from + share, count);
    for (; from < to; from += 2 * width) {
        unsigned start = from & ~(2 * width - 1);
        unsigned end = min(start + 2 * width, count);
        merge_piece(merged, keys, start, min(start + width, count), end, from, min(to, end));
    }
}
