/* CUDA C++. A kernel's result is the first line whose CHECK fails, or 0. */
#include <type_traits>

#define CHECK(condition) \
    if (!(condition))    \
    *failed = *failed ? *failed : __LINE__

__device__ void exchange(int &a, int &b) { int held = a; a = b; b = held; }
__device__ int &larger(int &a, int &b) { return a > b ? a : b; }
__device__ int twice(const int &x) { return 2 * x; }
__device__ int kind(int &) { return 1; }
__device__ int kind(const int &) { return 2; }
__device__ int kind(int &&) { return 3; }
__device__ int pointee(float *) { return 1; }
__device__ int pointee(const float *) { return 2; }
__device__ int pointee(const void *) { return 3; }
__device__ int scaled(int x, int by = 10, int plus = twice(2)) { return x * by + plus; }

struct Stride {
    int first, last;
    struct Cursor {
        int at;
        __device__ bool operator!=(const Cursor &end) const { return at < end.at; }
        __device__ void operator++() { at += 3; }
        __device__ int operator*() const { return at; }
    };
    __device__ Cursor begin() const { return {first}; }
    __device__ Cursor end() const { return {last}; }
};

__global__ void references(int *failed, int one)
{
    int a = one, b = 2;
    const int fixed = 7;
    exchange(a, b);
    CHECK(a == 2 && b == 1);
    larger(a, b) += 5;
    (one ? b : a) = 9;
    CHECK(a == 7 && b == 9);
    ++(a = 1);
    exchange(++a, b);
    CHECK(a == 9 && b == 3);
    int values[2] = {0, 0}, index = 0;
    (values[index++] += 4) *= 2;
    CHECK(values[0] == 8 && index == 1);
    CHECK(twice(a + 1) == 20 && twice(2.9) == 4 && *&fixed == 7);
    CHECK(kind(a) == 1 && kind(fixed) == 2 && kind(a + 1) == 3 && kind(static_cast<int &&>(a)) == 3);
    float real = 1;
    const float *view = &real;
    CHECK(pointee(&real) == 1 && pointee(view) == 2 && pointee(&a) == 3);
    CHECK(reinterpret_cast<int &>(real) == 0x3f800000);
    *const_cast<float *>(view) = 2;
    CHECK(static_cast<int>(real) == 2 && int(real + 0.5f) == 2 && unsigned(-one) > 0);
    CHECK(scaled(one) == 14 && scaled(one, 2) == 6);
    for (auto &value : values)
        value += one;
    CHECK(values[0] == 9 && values[1] == 1);
    int total = 0;
    for (int step : Stride{one, 8})
        for (int factor : {1, 10 * one})
            total += step * factor;
    CHECK(total == 132);
}

namespace shapes {
struct Vector {
    float x, y;
    static constexpr int size = 2;
    static const int spare;
    __device__ Vector() : x(0), y(-1) {}
    __device__ explicit Vector(float both) : Vector(both, both) {}
    __device__ Vector(float x, float y) : y(y), x(x) {}
    __device__ float &operator[](int i) { return i ? y : x; }
    __device__ float operator[](int i) const { return i ? -y : -x; }
    __device__ Vector &operator+=(const Vector &other);
    __device__ Vector operator-() const { return {-x, -y}; }
    __device__ static Vector unit();
    __device__ friend bool operator==(Vector a, Vector b) { return a.x == b.x && a.y == b.y; }
};
const int Vector::spare = 4;
__device__ Vector &Vector::operator+=(const Vector &other)
{
    x += other.x;
    this->y += other.y;
    return *this;
}
__device__ Vector Vector::unit() { return Vector(1); }
__device__ Vector operator+(Vector a, const Vector &b) { return a += b; }
__device__ float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y; }
namespace inner { constexpr int depth = Vector::size + 1; }
}
namespace alias = shapes::inner;

struct Metres {
    int count;
    __device__ Metres(int n) : count(n) {}
    __device__ operator int() const { return count; }
};
__device__ int walk(const Metres &distance) { return distance + 1; }

struct Counted {
    int copies = 0;
    Counted() = default;
    __device__ Counted(const Counted &other) : copies(other.copies + 1) {}
    __device__ void operator=(const Counted &) { copies = 100; }
};
__device__ int copies_of(Counted counted) { return counted.copies; }

struct Empty { __device__ int answer() const { return 42; } };
class Base {
public:
    __device__ Base(int id) : id(id) {}
    __device__ int name() const { return id; }
protected:
    int id;
};
struct Derived : Empty, Base {
    shapes::Vector corners[2];
    int digits[3];
    int &outside;
    mutable int reads = 0;
    __device__ Derived(int &outside) : Base(7), digits{1, 2}, outside(outside) {}
    __device__ int name() const { reads++; return Base::name() + id; }
};
struct Tally { mutable int count; };
struct Settings { int width = 3, height = 4; };
struct Inside {
    int value, *self;
    __device__ Inside() : value(5), self(&value) {}
};

enum class Mode : unsigned char { Off, On = 200 };

__global__ void classes(int *failed, int one)
{
    using shapes::Vector;
    Vector zero, a(1, 2), b{3, 4}, many[2];
    const Vector fixed = a;
    CHECK(zero.y == -1 && many[one].y == -1 && Vector().y == -1);
    CHECK(a + b == Vector(4, 6) && (-a).x == -1 && dot(a, Vector::unit()) == 3);
    a[one] = 5;
    CHECK(a.y == 5 && fixed[one] == -2 && Vector::spare + a.size == 6 && alias::depth == 3);
    CHECK(walk(one) == 2 && Metres(3) * 2 == 6);
    Counted original, copy = original;
    CHECK(copy.copies == 1 && copies_of(copy) == 2 && copies_of(Counted()) == 0);
    copy = original;
    CHECK(copy.copies == 100);
    int target = 0;
    const Derived derived(target);
    const Base *base = &derived;
    derived.outside = 8;
    CHECK(derived.name() == 14 && base->name() == 7 && derived.answer() == 42 && derived.reads == 1);
    CHECK(target == 8 && derived.corners[one].y == -1 && derived.digits[1] + derived.digits[2] == 2);
    CHECK(sizeof(Derived) == 48 && sizeof(Empty) == 1 && sizeof(Mode) == 1);
    const Tally tally = {0};
    tally.count++;
    const int counted = tally.count;
    CHECK(counted == 1);
    Settings plain, wide = {9};
    CHECK(plain.width == 3 && wide.width == 9 && wide.height == 4);
    Inside inside;
    inside.value++;
    CHECK(*inside.self == 6);
    Mode mode = one ? Mode::On : Mode::Off;
    CHECK(mode != Mode::Off && (int)mode == 200);
}

template <class T> __device__ T bigger(T a, T b);
template <class T> __device__ int which(T) { return 1; }
template <class T> __device__ int which(T *) { return 2; }
template <> __device__ int which<char>(char) { return 3; }
__device__ int which(double) { return 4; }
template <class T, int N> __device__ int length(const T (&)[N]) { return N; }
template <class To, class From> __device__ auto narrow(From x) -> decltype(To(x)) { return x; }
template <class T>
__device__ typename std::enable_if<std::is_integral<T>::value, int>::type family(T) { return 1; }
template <class T, std::enable_if_t<!std::is_integral<T>::value, bool> = true>
__device__ int family(T) { return 2; }

template <class T, int N = 2> struct Array {
    typedef T Item;
    T items[N];
    __device__ T total() const;
    template <class U> __device__ U first() const { return items[0]; }
};
template <class U, int M> __device__ U Array<U, M>::total() const
{
    U sum = U();
    for (U item : items)
        sum += item;
    return sum;
}
template <class T, int N> __device__ int capacity(const Array<T, N> &) { return N; }
template <class T> using Triple = Array<T, 3>;

template <class T> struct Traits { enum { id = 0 }; };
template <class T> struct Traits<T *> { enum { id = 1 }; };
template <class T> struct Traits<const T *> { enum { id = 2 }; };
template <> struct Traits<long long> { enum { id = 3 }; };
template <unsigned N> struct Log2 { static const int value = 1 + Log2<(N >> 1)>::value; };
template <> struct Log2<1> { static const int value = 0; };
template <class T> constexpr T third = T(1) / 3;

template <int N> __device__ int triangle()
{
    if constexpr (N == 0)
        return 0;
    else
        return N + triangle<N - 1>();
}

__host__ __device__ constexpr int next_power(const int &n)
{
    int power = 1;
    while (power < n)
        power <<= 1;
    return power;
}
constexpr int primes[] = {2, 3, 5};
struct Extent {
    int side;
    __device__ constexpr Extent(int n) : side(n) {}
    __device__ constexpr int area() const { return side * side; }
};

template <class T> __device__ T max(T, T) { return 99; }

template <class T> struct Negate { __device__ T operator()(T x) const { return -x; } };
template <template <class> class Operation> __device__ int apply(int x) { return Operation<int>()(x); }

const int level = 1;
template <class T> struct Lower { static const int level = 2; };
template <class T> struct Upper : Lower<T> {
    __device__ int levels() { return 10 * level + this->level; }
};

template <class T> struct Scratch {
    __device__ operator T *()
    {
        extern __shared__ int memory[];
        return (T *)memory;
    }
};

namespace nest {
template <class T, int N> __global__ void __launch_bounds__(4 * N) templates(int *failed, int one)
{
    CHECK(bigger(one, 2) == 2 && bigger<T>(one, 1.5) == 1.5);
    CHECK(which(one) == 1 && which(&one) == 2 && which('a') == 3 && which(1.0) == 4 && which(1.f) == 1);
    CHECK(narrow<unsigned char>(256 + one) == 1 && family(one) == 1 && family(T()) == 2);
    Array<T> pair = {{1.5, 2}};
    Array<Triple<int>> nested = {{{{1, 2, 3}}}};
    typename Array<T>::Item total = pair.total();
    CHECK(total == 3.5 && pair.template first<int>() == 1 && nested.items[0].total() == 6);
    CHECK(length(pair.items) == 2 && capacity(nested.items[1]) == 3);
    CHECK(Traits<int>::id == 0 && Traits<T *>::id == 1 && Traits<const T *>::id == 2);
    CHECK(Traits<long long>::id == 3 && Traits<long>::id == 0);
    CHECK(Log2<N>::value == 4 && triangle<4>() == 10 && third<T> == 1.0f / 3 && third<int> == 0);
    CHECK(apply<Negate>(one) == -1 && Upper<T>().levels() == 12 && (bigger)(one, 3) == 3);
    CHECK(max(one, 2) == 2 && max('a', 'b') == 99);
    constexpr Extent extent(primes[1]);
    char bytes[next_power(N + 1) + extent.area()];
    static_assert(sizeof bytes == 41, "constexpr functions run");
    decltype(total) copy = total;
    auto &same = copy;
    same++;
    CHECK(copy == 4.5);
    T *scratch = Scratch<T>();
    scratch[one] = 2;
    CHECK(scratch[1] == 2);
}
}

template <class T> __device__ T bigger(T a, T b) { return a < b ? b : a; }

template <class Function> __device__ int apply_twice(Function f, int x) { return f(f(x)); }
struct Adder {
    int amount;
    __device__ int add(int x) const { return [=] { return x + amount; }(); }
};

__global__ void lambdas(int *failed, int one)
{
    int count = 0;
    const int step = 3;
    auto by_value = [=](int x) { return x + count + step; };
    auto by_reference = [&](int x) -> float { count += one; return x; };
    CHECK(apply_twice(by_reference, 5) == 5 && count == 2 && apply_twice(by_value, 0) == 6);
    auto counter = [count, next = 10 * one]() mutable { return count++ + next; };
    counter();
    CHECK(counter() == 13 && count == 2);
    auto add_to = [&](auto &sum, auto x) -> decltype(sum + x) { return sum += x + count; };
    float real = 0;
    CHECK(add_to(real, 0.5f) == 2.5f && real == 2.5f && add_to(one, 0) == 3);
    one = ({ int held = one; held - count; });
    CHECK([count] { return [count]() mutable { return ++count; }(); }() == 3);
    auto outer = [&](int x) { return [&] { return x + count; }(); };
    CHECK(apply_twice(twice, one) == 4 && outer(1) == 3 && Adder{4}.add(one) == 5);
}
