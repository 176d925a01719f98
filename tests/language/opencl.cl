/* OpenCL C. A kernel's result is the first line whose CHECK fails, or 0. */
#define CHECK(condition) \
    if (!(condition))    \
    *failed = *failed ? *failed : __LINE__

constant int table[] = {[2] = 5, 6};
constant float2 corners[2] = {(float2)(1, 2), (float2)(3.0f)};
typedef struct point point;
struct point {
    int class, this;
};
typedef global int *result;
enum side { LEFT, RIGHT };

int first(private const int *values) { return values[0]; }
point flipped(point p) { return (point){p.this, p.class}; }

kernel void vectors(result failed, int one)
{
    int4 v = (int4)(1, (int2)(2, 3), 4), ones = one;
    CHECK(v.w == 4 && v.s2 == 3 && v.hi.x == 3 && v.odd.y == 4 && v.zyx.z == 1);
    v.xy = v.yx;
    v.hi += 10;
    v = v * 2 + ones;
    CHECK(all(v == (int4)(5, 3, 27, 29)));
    CHECK((v > 4).x == -1 && (v > 4).y == 0 && (!v).x == 0 && (one > 0) == 1);
    float4 chosen = v > 4 ? (float4)(1.5f) : 0.0f;
    CHECK(chosen.x == 1.5f && chosen.y == 0);
    uchar2 bytes = (uchar2)(255, 1);
    bytes += (uchar)one;
    CHECK(bytes.x == 0 && (bytes << 1).y == 4 && (one << 33) == 2);
    CHECK(sizeof(float3) == 16 && vec_step(int3) == 4 && sizeof(one < 2) == 4 && sizeof 'a' == 4);
    CHECK(corners[0].y == 2 && corners[one].y == 3);
    int4 listed = {1, 2}, picked = v > 4 ? 7 : 8;
    CHECK(listed[one] == 2 && listed.w == 0 && picked.x == 7 && picked.y == 8);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void plain_c(result failed, int one)
{
    local int shared[2];
    local int *private cursor = shared + one;
    *cursor = table[3 * one];
    CHECK(shared[1] == 6 && table[one] == 0 && sizeof table == 16);
    struct point p = {.this = 2, .class = one};
    CHECK(flipped(p).class == 2 && first(&p.this) == 2 && first((int[]){7, 8}) == 7);
    enum side new = one;
    void *anything = &p;
    int *again = anything;
    CHECK(new == RIGHT && new - 2 > 0 && RIGHT - 2 < 0 && *again == 1);
}
