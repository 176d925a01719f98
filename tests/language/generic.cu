/* Packs and function pointers. A kernel's result is the first line whose CHECK fails, or 0. */
#include <array>
#include <type_traits>
#include <utility>

#define CHECK(condition) \
    if (!(condition))    \
    *failed = *failed ? *failed : __LINE__

template <class T> __device__ T largest(T only) { return only; }
template <class T, class... Rest> __device__ T largest(T first, Rest... rest)
{
    T other = largest(rest...);
    return first > other ? first : other;
}
template <class... T> __device__ int from_left(T... x) { return (100 - ... - x); }
template <class... T> __device__ int from_right(const T &...x) { return (x - ... - 100); }
template <class... T> __device__ bool all(T... x) { return (... && x); }
template <class... T> __device__ void bump(T &...x) { (++x, ...); }
template <class... T> __device__ int shares(T... x) { return ((12 * x / (x + ...)) * ...); }
template <class... T> __device__ int captured(T... x) { return [=] { return (x + ...); }(); }

template <int... Sides> struct Grid {
    int cells[(Sides * ...)];
    template <class... Values> __device__ Grid(Values... values) : cells{int(values)...} {}
    template <class... Index> __device__ int operator()(Index... index) const
    {
        static_assert(sizeof...(Index) == sizeof...(Sides), "an index for each side");
        int at = 0;
        ((at = at * Sides + index), ...);
        return cells[at];
    }
};

template <class... T> struct Tuple {};
template <class Head, class... Tail> struct Tuple<Head, Tail...> { Head head; Tuple<Tail...> tail; };
template <template <class...> class List, class... T> __device__ int bytes(List<T...>) { return (0 + ... + sizeof(T)); }

__device__ int kind(int &) { return 1; }
__device__ int kind(int &&) { return 2; }
template <class... T> __device__ int kinds(T &&...x) { return (kind(std::forward<T>(x)) + ...); }
template <class Body, size_t... I> __device__ void each(Body body, std::index_sequence<I...>)
{
    (body(std::integral_constant<size_t, I>()), ...);
}

template <class T, class = void> struct HasX : std::false_type {};
template <class T> struct HasX<T, std::void_t<decltype(std::declval<T>().x)>> : std::true_type {};
template <class T> __device__ char probe(typename T::value_type *);
template <class T> __device__ long probe(...);
template <auto Value> __device__ int size_of() { return sizeof Value; }

template <class... Extra> __global__ void packs(int *failed, Extra... extra)
{
    int one = (extra + ...);
    CHECK(largest(one, 7, 3) == 7 && from_left(one, 2) == 97 && from_right(one, 2) == 99);
    CHECK(all() && !all(one, 0) && shares(one, 2) == 32 && captured(one, 2, 3) == 6);
    float real = 1;
    int whole = 1;
    bump(real, whole);
    CHECK(real == 2 && whole == 2);
    Grid<2, 3> grid(1, 2, 3, 4, 5.5f);
    CHECK(grid(one, 1) == 5 && grid(one, 2) == 0);
    Tuple<char, int, short> tuple = {};
    CHECK(bytes(tuple) == 7 && sizeof tuple.tail.head == 4 && bytes(Tuple<>()) == 0);
    CHECK(kinds(one, 2, std::move(whole)) == 5);
    std::array<int, 3> sizes;
    each([&](auto i) { sizes[i] = sizeof(char[decltype(i)::value + 1]); }, std::make_index_sequence<3>());
    CHECK(sizes[0] == 1 && sizes[2] == 3);
    CHECK(HasX<int2>::value && !HasX<int>() && std::is_signed_v<char> && std::is_pointer_v<int *const>);
    CHECK(sizeof(std::common_type_t<char, long, float>) == 4 && std::is_unsigned<bool>());
    CHECK(size_of<1>() == 4 && size_of<1L>() == 8);
    CHECK(sizeof probe<std::true_type>(0) == 1 && sizeof probe<int2>(0) == 8);
}

typedef int (*Step)(int);
using Function = int(int);
__device__ int triangle(int n) { int sum = 0; while (n) sum += n--; return sum; }
__device__ int twice(int n) { return 2 * n; }
__device__ int half_of(int n) { return n / 2; }
__device__ float half_of(float x) { return x / 2; }
template <class T> __device__ T negated(T x) { return -x; }
__device__ int hundred(int) { return 100; }
__device__ Step chosen_late(char) { return hundred; }
__device__ int &first(int &a, int &) { return a; }
__device__ int &second(int &, int &b) { return b; }
__device__ void clear(int *p) { *p = 0; }

__constant__ Step steps[] = {triangle, &twice};
struct Stage { int argument; int (*run)(int); };
__device__ int apply(Function step, int n) { return step ? (*step)(n) : n; }
template <int (*Fixed)(int)> __device__ int apply_fixed(int n) { return Fixed(n); }

__global__ void function_pointers(int *failed, int one)
{
    CHECK(apply(triangle, 100 * one) == 5050 && apply(nullptr, 3) == 3 && steps[one](4) == 8);
    auto step = twice;
    step = one ? triangle : nullptr;
    CHECK(step(3) == 6 && step == triangle && step != NULL && sizeof step == 8);
    Stage stages[] = {{8, half_of}, {3, negated}, {2, negated<int>}, {5, [](int n) { return n * n; }}};
    int total = 0;
    for (const Stage &stage : stages)
        total += stage.run(stage.argument);
    CHECK(total == 24 && !Stage().run);
    CHECK(apply_fixed<twice>(one) == 2 && apply_fixed<half_of>(8) == 4);
    Step (*chooser)(char) = chosen_late;
    CHECK(chooser(0)(0) == 100);
    int a = 1, b = 2;
    void (*wipe)(int *) = clear;
    wipe(&(one ? second : first)(a, b));
    CHECK(a == 1 && b == 0);
}
