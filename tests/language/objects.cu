/* Copies, moves and their order. A kernel's result is the first line whose CHECK fails, or 0. */
#define CHECK(condition) \
    if (!(condition))    \
    *failed = *failed ? *failed : __LINE__

enum Origin { MADE, COPIED, MOVED, ASSIGNED, MOVE_ASSIGNED };
struct Traced {
    Origin origin;
    __device__ Traced() : origin(MADE) {}
    __device__ Traced(const Traced &) : origin(COPIED) {}
    __device__ Traced(Traced &&) : origin(MOVED) {}
    __device__ Traced &operator=(const Traced &) { origin = ASSIGNED; return *this; }
    __device__ Traced &operator=(Traced &&) { origin = MOVE_ASSIGNED; return *this; }
};
struct Holder : Traced { Traced parts[2]; int plain; };
struct Defaulted {
    Traced part;
    Defaulted() = default;
    Defaulted(const Defaulted &) = default;
};
struct Greedy {
    int taken;
    __device__ Greedy() : taken(0) {}
    template <class T> __device__ Greedy(T &) : taken(1) {}
};
__device__ Traced hand_back(Traced given) { return given; }
__device__ Traced only_local() { Traced local; return local; }
__device__ Traced either_local(bool first) { Traced a, b; if (first) return a; return b; }

struct Sum {
    int value;
    __device__ Sum &operator+=(int more) { value += more; return *this; }
};

template <class Derived> struct Doubler {
    __device__ int twice() { return 2 * static_cast<Derived *>(this)->value; }
    __device__ friend int thrice(Derived whole) { return 3 * whole.value; }
};
struct Seven : Doubler<Seven> { int value = 7; };

__global__ void copies(int *failed, int one)
{
    Traced first;
    CHECK(hand_back(first).origin == MOVED && only_local().origin == MADE);
    CHECK(either_local(one).origin == MOVED && (one ? first : Traced()).origin == COPIED);
    Holder holder;
    holder.plain = 5;
    Holder copy = holder, moved = static_cast<Holder &&>(holder);
    CHECK(copy.origin == COPIED && copy.parts[one].origin == COPIED && copy.plain == 5);
    CHECK(moved.origin == MOVED && moved.parts[one].origin == MOVED);
    CHECK((moved = copy).parts[one].origin == ASSIGNED && (copy = Holder()).origin == MOVE_ASSIGNED);
    Defaulted defaulted, again = defaulted;
    CHECK(again.part.origin == COPIED);
    Greedy greedy;
    const Greedy fixed;
    CHECK(Greedy(greedy).taken == 1 && Greedy(fixed).taken == 0);

    Sum sums[2] = {};
    int index = 0, numbers[2] = {};
    sums[index++] += index + 10;
    (numbers[index--] = index)++;
    CHECK(sums[0].value == 10 && numbers[1] == 2);
    CHECK(Seven().twice() == 14 && thrice(Seven()) == 21);
}

template <int N> struct Priority : Priority<N - 1> {};
template <> struct Priority<0> {};
__device__ int nearest(Priority<0>) { return 0; }
__device__ int nearest(Priority<1>) { return 1; }
__device__ int nearest(const void *) { return 2; }
__device__ int nearest(bool) { return 3; }

enum Byte : unsigned char { BYTE };
enum Wide : long long { WIDE };
enum { LETTER = 'a', LETTER_BYTES = sizeof LETTER, ONE = 1u, WRAPS = ONE - 2 > 0 };
__device__ int width(unsigned char) { return 1; }
__device__ int width(int) { return 4; }
__device__ int width(long) { return 8; }
__device__ int width(long long) { return 9; }
__device__ int zero(float) { return 1; }
__device__ int zero(int *) { return 2; }

template <class T> struct Special { __device__ int method(); static const int number; };
template <> __device__ int Special<char>::method() { return 2; }
template <> const int Special<char>::number = 2;
template <class T> __device__ int Special<T>::method() { return 1; }
template <class T> const int Special<T>::number = 1;
template <class T, int N = 2> __device__ int special() { return 1; }
template <> __device__ int special<int>() { return 2; }

namespace late {
struct Tag { __device__ friend int befriended(Tag); };
__device__ int choose(Tag, long) { return 1; }
struct Caller { __device__ int call() { return choose(Tag(), 0) + befriended(Tag()); } };
template <class T> __device__ int call(T x) { return late::choose(Tag(), x); }
__device__ int choose(Tag, int) { return 2; }
__device__ int befriended(Tag) { return 10; }
}

__global__ void choices(int *failed, int one)
{
    CHECK(nearest(Priority<3>()) == 1 && nearest(&one) == 2);
    CHECK(width(BYTE) == 1 && width(WIDE) == 9 && width(LETTER) == 4);
    CHECK(LETTER_BYTES == 1 && WRAPS && zero(LETTER_BYTES - 1) == 1 && zero(nullptr) == 2);
    CHECK(Special<char>().method() == 2 && Special<char>::number == 2 && Special<int>::number == 1);
    CHECK(special<int>() == 2 && (special<int, 3>()) == 1);
    CHECK(late::Caller().call() == 11 && late::call(one) == 1);
}

struct Span { int low, high; };
__device__ Span ordered(int a, int b) { return a < b ? Span{a, b} : Span{b, a}; }

struct Pair { Span spans[2]; };
__device__ Span *begin(Pair &pair) { return pair.spans; }
__device__ Span *end(Pair &pair) { return pair.spans + 2; }

struct Point {
    int x, y;
    __device__ Point(int x, int y = 7) : x(x), y(y) {}
    __device__ Point(int *from) : x(*from), y(0) {}
};
struct Weighted : Point {
    using Point::Point;
    __device__ Weighted(int *) : Point(-1) {}
    int weight = 4;
    __device__ int snapshot() { auto old = [*this] { return weight; }; weight++; return old(); }
};
struct Named : Weighted { using Weighted::Weighted; };

struct Owner {
    int count;
    __device__ ~Owner() { count = 0; }
};
struct Quiet { int count; __device__ ~Quiet(); };
__device__ Quiet::~Quiet() { ; }

constexpr __device__ int through_member()
{
    Span span = {1, 2};
    int &high = span.high;
    span = Span{3, 4};
    high += "\5"[0];
    return span.high;
}

typedef int __attribute__((aligned(16))) Spaced;
struct Indirect { char tag; Spaced *items; unsigned bits : 3; };
struct Managed {};
struct Text : Managed { int length; };
struct Labelled : Managed { Text label; };

__global__ void members(int *failed, int one)
{
    auto [low, high] = ordered(5, one);
    Pair pair = {{{1, 2}, {3, 4}}};
    auto &spans = pair.spans;
    for (auto &[from, to] : pair)
        to += from;
    CHECK(low == 1 && high == 5 && spans[1].high == 7);
    if (const auto [from, to] = spans[0]; from < to)
        low = to;
    CHECK(low == 3);
    Weighted weighted = 2, hidden(&one);
    Named named(3, 5);
    CHECK(weighted.y == 7 && hidden.x == -1 && named.y == 5 && named.snapshot() == 4);
    auto old_high = [=](int i) { return spans[i].high; };
    spans[1].high = 0;
    CHECK(old_high(one) == 7);
    CHECK(reinterpret_cast<Owner &>(one).count == 1 && Quiet{2}.count == 2);
    static_assert(through_member() == 9, "an assignment keeps the object");
    Indirect indirect = {};
    CHECK(sizeof indirect == 24 && sizeof(Labelled) == 8 && sizeof(Span::low) == 4);
    CHECK((indirect.bits = one) - 2 < 0 && indirect.bits++ - 2 < 0);
}

__global__ void overloaded(int *failed, float) { *failed = __LINE__; }
__global__ void overloaded(int *failed, int one) { CHECK(one == 1); }
