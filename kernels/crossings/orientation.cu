#line 2 "kernels/crossings/orientation.cu"
/* On which side of a line a point lies, exactly, for all finite doubles. */

/* A 128-bit integer in two's complement. */
typedef struct Wide {
    unsigned long long high, low;
} Wide;

/* |x| is significand_of(x) * 2^(exponent_of(x) - 1075). */
__device__ int exponent_of(double x)
{
    return max((int)(__double_as_longlong(x) >> 52) & 0x7ff, 1);
}

__device__ unsigned long long significand_of(double x)
{
    return __double_as_longlong(fabs(x)) - ((long long)(exponent_of(x) - 1) << 52);
}

/* Adds x * y without its exponent, and doubled to stay clear of the sticky bit. */
__device__ Wide add_product(Wide sum, double x, double y)
{
    unsigned long long low = 2 * significand_of(x) * significand_of(y);
    unsigned long long high = __umul64hi(2 * significand_of(x), significand_of(y));
    if ((x < 0) != (y < 0)) {
        sum.high -= high + (sum.low < low);
        sum.low -= low;
    } else {
        sum.low += low;
        sum.high += high + (sum.low < low);
    }
    return sum;
}

/* Shifts right, but leaves the lowest bit set if a set bit is lost. */
__device__ Wide shift_sticky(Wide x, int count)
{
    count = min(count, 126);
    unsigned long long lost = 0;
    if (count >= 64) {
        lost = x.low;
        x.low = x.high;
        x.high = (long long)x.high >> 63;
        count -= 64;
    }
    if (count > 0) {
        lost |= x.low << (64 - count);
        x.low = x.low >> count | x.high << (64 - count);
        x.high = (long long)x.high >> count;
    }
    x.low |= lost != 0;
    return x;
}

/*
 * The determinant is a sum of six products, each a 106-bit integer times a power of two. They are
 * added from the smallest power up. What is shifted out on the way lies below every bit still to
 * come, so only whether it was zero can matter.
 */
__device__ __noinline__ int exact_side(Point a, Point b, Point c)
{
    double left[6] = {a.x, b.x, c.x, -a.x, -b.x, -c.x};
    double right[6] = {b.y, c.y, a.y, c.y, a.y, b.y};
    int pending[6];
    for (int i = 0; i < 6; i++)
        pending[i] = (exponent_of(left[i]) + exponent_of(right[i])) * 8 + i;

    Wide sum = {0, 0};
    int power = 0;
    for (int turn = 0; turn < 6; turn++) {
        int least = min(min(min(pending[0], pending[1]), min(pending[2], pending[3])),
                        min(pending[4], pending[5]));
        int term = least % 8;
        sum = shift_sticky(sum, least / 8 - power);
        sum = add_product(sum, left[term], right[term]);
        power = least / 8;
        pending[term] = 0x7fffffff;
    }
    return (long long)sum.high < 0 ? -1 : (sum.high | sum.low) != 0;
}

/* 1 if c is to the left of the line from a to b, -1 if it is to the right, and 0 if it is on it. */
__device__ int side(Point a, Point b, Point c)
{
    double left = (b.x - a.x) * (c.y - a.y);
    double right = (b.y - a.y) * (c.x - a.x);
    /*
     * Rounding, fused or not, costs less than the first term and underflow less than the second.
     * After an overflow the bound is infinite or not a number, and the test fails.
     */
    double error = (fabs(left) + fabs(right)) * 0x1p-51 + 0x1p-1022;
    if (fabs(left - right) > error)
        return left > right ? 1 : -1;
    if ((b.x == a.x || c.y == a.y) && (b.y == a.y || c.x == a.x))
        return 0;
    return exact_side(a, b, c);
}

__device__ bool ends_at(Segment s, Point p)
{
    return (s.a.x == p.x && s.a.y == p.y) || (s.b.x == p.x && s.b.y == p.y);
}

/* Whether the ends of s are strictly on opposite sides of the line through `line`. */
__device__ bool straddles(Segment s, Segment line)
{
    if (ends_at(s, line.a) || ends_at(s, line.b))
        return false;
    return side(line.a, line.b, s.a) * side(line.a, line.b, s.b) < 0;
}

__device__ bool lies_along(Segment s, Segment line)
{
    return side(line.a, line.b, s.b) == 0 && side(line.a, line.b, s.a) == 0;
}
