#line 2 "kernels/crossings/region.cu"
/*
 * Regions that hold their points for certain. Rounding never reverses an order, so one point is
 * under a line through another whenever its rounded height is less, overflow and underflow
 * included. Any finite slope gives a true fence; a good one only makes it tight.
 */

__device__ double height(double slope, Point p)
{
    return fma(-slope, p.x, p.y);
}

__device__ Point mirrored(Point p)
{
    Point image = {p.x, -p.y};
    return image;
}

/* No more than any number that rounds to x. */
__device__ double rounded_down(double x)
{
    x = fmin(x, 0x1.fffffffffffffp1023);
    return x - fmax(fabs(x) * 0x1p-52, 0x1p-1074);
}

/* A point on the fence or just under it. */
__device__ Point fence_at(Fence fence, double x)
{
    Point p = {x, rounded_down(fma(fence.slope, x, rounded_down(fence.offset)))};
    return p;
}

__device__ double slope_between(Point p, Point q)
{
    double slope = (q.y - p.y) / (q.x - p.x);
    return isfinite(slope) ? slope : 0;
}

__device__ Point least(Point p, Point q)
{
    Point corner = {p.x < q.x ? p.x : q.x, p.y < q.y ? p.y : q.y};
    return corner;
}

__device__ Point greatest(Point p, Point q)
{
    Point corner = {p.x > q.x ? p.x : q.x, p.y > q.y ? p.y : q.y};
    return corner;
}

__device__ Region region_of_segment(Segment s)
{
    double slope = slope_between(s.a, s.b);
    double at_a = height(slope, s.a), at_b = height(slope, s.b);
    Region region = {least(s.a, s.b),
                     greatest(s.a, s.b),
                     {slope, fmin(at_a, at_b)},
                     {-slope, -fmax(at_a, at_b)}};
    return region;
}

/* Segments whose boxes only touch do not cross. */
__device__ bool boxes_overlap(Point p_min, Point p_max, Point q_min, Point q_max)
{
    return (p_min.x < q_max.x) & (q_min.x < p_max.x) & (p_min.y < q_max.y) & (q_min.y < p_max.y);
}

__device__ bool both_under(Fence fence, Point p, Point q)
{
    return (height(fence.slope, p) < fence.offset) & (height(fence.slope, q) < fence.offset);
}

/* Whether all from x_min to x_max that is under both `top` and `roof` is also under `fence`. */
__device__ bool roof_is_under(Fence fence, Fence roof, double x_min, double x_max, double top)
{
    Point left = {x_min, top}, right = {x_max, top};
    return both_under(fence, left, right) ||
           both_under(fence, mirrored(fence_at(roof, x_min)), mirrored(fence_at(roof, x_max)));
}

/* False only if nothing within the region crosses the segment, whose own region is `own`. */
__device__ bool may_reach(Segment s, Region own, Region r)
{
    return !both_under(r.below, s.a, s.b) && !both_under(r.above, mirrored(s.a), mirrored(s.b)) &&
           !roof_is_under(own.below, r.above, r.min.x, r.max.x, r.max.y) &&
           !roof_is_under(own.above, r.below, r.min.x, r.max.x, -r.min.y);
}
