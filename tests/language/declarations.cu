/* Scopes, constants and lists. A kernel's result is the first line whose CHECK fails, or 0. */
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>

#define CHECK(condition) \
    if (!(condition))    \
    *failed = *failed ? *failed : __LINE__

namespace outer {
inline namespace current { constexpr int version = 2; }
namespace detail { __device__ int hidden(void) noexcept { return 3; } }
using namespace detail;
__device__ int abs(long) { return -1; }
__device__ int magnitude(int x) { return abs(x); }
}
#pragma nv_diag_suppress 177
extern "C" {
typedef struct { int first, rest[3]; } Plain;
__device__ int plain_function(int, int = 5);
}
__device__ int plain_function(int a = 1, int b) { return a + b; }
extern "C" __device__ int __attribute__((noinline)) kept_apart(int x) { return x; }
static_assert(sizeof(Plain) == 16, "at file scope");

template <class T, int N = 2> struct Box;
template <class U, int M> struct Box {
    struct Label;
    U items[M];
    template <class V> __device__ V as(int i) const;
    __device__ static int count() { return M; }
};
template <class T, int N> struct Box<T, N>::Label { char letters[N]; };
template <class T, int N> template <class V> __device__ V Box<T, N>::as(int i) const { return items[i]; }
template struct Box<char>;
struct Crate : Box<short, 3> {};
template <class T, int N> __device__ int length(const Box<T, N> &) { return N; }
template <int Rows, int Columns> __device__ int area(int (&)[Rows][Columns]) { return 10 * Rows + Columns; }

template <int N> __device__ int branch()
{
    if constexpr (N == 0)
#pragma unroll
        for (int i = 0; i < 1; i++) { return 1; }
    else if constexpr (N == 1)
        do return 2; while (0);
    else
        return 3;
    return 0;
}

/* Beyond the parser, and no harm to the kernel after it. */
template <int N, std::enable_if_t<N < 4, int> = 0> __device__ int unused() { return N; }

__global__ void scopes(int *failed, int one)
{
    using namespace outer;
    CHECK(version == 2 && hidden() == 3 && outer::hidden() == 3 && magnitude(one) == -1);
    CHECK(std::abs(-one) == 1 && std::max<char>(one, 2) == 2 && ::abs(-2) == 2);
    __device__ int kept_apart(int);
    CHECK(plain_function() == 6 && kept_apart(one) == 1 && offsetof(Plain, rest[1]) == 8);
    struct Box<int> box = {{3, 4}}, *boxes = &box;
    CHECK(box.as<float>(one) / 8 == 0.5f && sizeof(Box<int>::Label) == 2);
    CHECK(boxes++->count() == 2 && boxes == one + &box);
    Crate crate;
    int table[2][3];
    CHECK(length(crate) == 3 && crate.Box::count() == 3 && area(table) == 23);
    CHECK(branch<0>() == 1 && branch<1>() == 2 && branch<2>() == 3);
    union { int whole; unsigned char low; };
    whole = 256 + one;
    auto *cursor(table[0]);
    cursor += 2;
    switch (low) {
    case 1:
        *cursor = sizeof __func__;
        [[fallthrough]];
    default:
        CHECK(table[0][2] == 7);
    }
}

constexpr __device__ int classify(int n)
{
    switch (n % 4) {
    case 0:
        return 10;
    default:
        n = 0;
    case 1:
        break;
    }
    return n >= 1 && n <= 5 ? n : -1;
}
constexpr __device__ int walk()
{
    int items[] = {1, 2, 3, 4, 5}, total = 0, step = 0;
    for (const int *item = items + 4; step++ < 9; item -= 1) {
        if (*item == 4)
            continue;
        else if (*item == 1 || total > 99)
            break;
        total = 10 * total + *item;
    }
    return total;
}
struct Defaults { int scale = 3; };
__device__ Defaults defaults;
enum Signed { BELOW = -2, ABOVE };

__global__ void constants(int *failed, int one)
{
    static_assert(classify(8) == 10 && classify(5) == 5 && classify(6) == -1, "a switch");
    static_assert(walk() == 532, "a loop");
    static_assert((0.5f + 1) * 3 - 2 == 2.5f && bool(0.25f) && (6 ^ 3) == 5 && +'a' == 97, "sums");
    CHECK(classify(6 * one) == -1 && walk() == 532);
    CHECK(defaults.scale == 3 && ABOVE < 0 && (true ? 1 : one) == 1);
}

struct Corner {
    union { int x; unsigned bits; };
    int y;
    __device__ Corner(int x = 1, int y = 2) : x(x), y(y) {}
    __device__ Corner operator++(int) { return {x++, y}; }
    __device__ explicit operator float() const { return y; }
};
struct Frame { Corner corners[2]; int : 4, depth : 4; };
struct Handle {
    Corner *target;
    __device__ Corner *operator->() const { return target; }
};
__device__ int sum(Plain plain) { return plain.first + plain.rest[0]; }
__device__ int across(const Corner &corner) { return corner.x; }
__device__ int scalar(int x) { return x; }
__device__ int by_reference(const int &x) { return x; }
__device__ Plain make_plain(int x) { return {0, {x}}; }

__global__ void lists(int *failed, int one)
{
    CHECK(sum({one, 2}) == 3 && across({5, 6}) == 5 && across({}) == 1 && scalar({}) + scalar({one}) == 1);
    Frame frame = {{{3}}, 5}, empty = {}, copy{frame};
    CHECK(copy.corners[1].y == 2 && by_reference(frame.depth) == 5 && empty.corners[1].x == 1);
    Handle handle = {frame.corners};
    CHECK(frame.corners[0]++.x == 3 && handle->x == 4 && (float)*handle.target == 2);
    CHECK(static_cast<Corner>(7).x == 7 && (one ? 8 : Corner()).x == 8);
    CHECK(make_plain(4).rest[0] == 4 && static_cast<const long &>(one) == 1);
    (one ? frame : copy).corners[1].y = 9;
    const Corner *either = one ? frame.corners : (const Corner *)nullptr;
    CHECK(either[1].y == 9);
}
