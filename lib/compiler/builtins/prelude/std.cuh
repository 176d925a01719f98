/* The corners of the C and C++ libraries that kernels use and that are no builtins. */

//: std
namespace std {
using ::size_t;
using ::ptrdiff_t;
using ::intptr_t;
using ::uintptr_t;
using ::int8_t;
using ::uint8_t;
using ::int16_t;
using ::uint16_t;
using ::int32_t;
using ::uint32_t;
using ::int64_t;
using ::uint64_t;
/* Unlike CUDA's own min and max, these keep their type, and a NaN that comes first. */
template <class T> __device__ constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> __device__ constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> __device__ constexpr T clamp(T x, T low, T high) { return x < low ? low : high < x ? high : x; }
template <class T> __device__ void swap(T &a, T &b) { T first = (T &&)a; a = (T &&)b; b = (T &&)first; }
}
namespace cuda {
namespace std = ::std;
}

//: numeric_limits
namespace std {
template <class T> struct numeric_limits {
    static constexpr bool is_integer = true, has_infinity = false, is_signed = (T)-1 < 0;
    static constexpr int digits = 8 * sizeof(T) - is_signed;
    __device__ static constexpr T max() { return (T)(~0ULL >> (64 - digits)); }
    __device__ static constexpr T min() { return is_signed ? (T)(-max() - 1) : (T)0; }
    __device__ static constexpr T lowest() { return min(); }
    __device__ static constexpr T epsilon() { return 0; }
    __device__ static constexpr T infinity() { return 0; }
};
template <> struct numeric_limits<float> {
    static constexpr bool is_integer = false, has_infinity = true, is_signed = true;
    static constexpr int digits = 24;
    __device__ static constexpr float max() { return 0x1.fffffep127f; }
    __device__ static constexpr float min() { return 0x1p-126f; }
    __device__ static constexpr float lowest() { return -0x1.fffffep127f; }
    __device__ static constexpr float denorm_min() { return 0x1p-149f; }
    __device__ static constexpr float epsilon() { return 0x1p-23f; }
    __device__ static constexpr float infinity() { return __builtin_inff(); }
    __device__ static constexpr float quiet_NaN() { return __builtin_nanf(""); }
};
template <> struct numeric_limits<double> {
    static constexpr bool is_integer = false, has_infinity = true, is_signed = true;
    static constexpr int digits = 53;
    __device__ static constexpr double max() { return 0x1.fffffffffffffp1023; }
    __device__ static constexpr double min() { return 0x1p-1022; }
    __device__ static constexpr double lowest() { return -0x1.fffffffffffffp1023; }
    __device__ static constexpr double denorm_min() { return 0x1p-1074; }
    __device__ static constexpr double epsilon() { return 0x1p-52; }
    __device__ static constexpr double infinity() { return __builtin_inf(); }
    __device__ static constexpr double quiet_NaN() { return __builtin_nan(""); }
};
}

//: integral_constant bool_constant true_type false_type
namespace std {
template <class T, T Value> struct integral_constant {
    typedef T value_type;
    typedef integral_constant type;
    static constexpr T value = Value;
    __device__ constexpr operator T() const { return Value; }
    __device__ constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
}

//: is_same is_same_v
namespace std {
template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
}

//: conditional conditional_t
namespace std {
template <bool Holds, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool Holds, class A, class B> using conditional_t = typename conditional<Holds, A, B>::type;
}

//: enable_if enable_if_t
namespace std {
template <bool Holds, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool Holds, class T = void> using enable_if_t = typename enable_if<Holds, T>::type;
}

//: __pc_is_one_of
namespace std {
template <class T, class... Types>
using __pc_is_one_of = bool_constant<(is_same_v<const volatile T, const volatile Types> || ...)>;
}

//: is_floating_point is_floating_point_v
namespace std {
template <class T> struct is_floating_point : __pc_is_one_of<T, float, double> {};
template <class T> constexpr bool is_floating_point_v = is_floating_point<T>::value;
}

//: is_integral is_integral_v
namespace std {
template <class T> struct is_integral
    : __pc_is_one_of<T, bool, char, signed char, unsigned char, short, unsigned short, int, unsigned,
                     long, unsigned long, long long, unsigned long long> {};
template <class T> constexpr bool is_integral_v = is_integral<T>::value;
}

//: is_arithmetic is_arithmetic_v is_signed is_signed_v is_unsigned is_unsigned_v
namespace std {
template <class T> constexpr bool is_arithmetic_v = is_integral_v<T> || is_floating_point_v<T>;
template <class T> constexpr bool is_unsigned_v =
    __pc_is_one_of<T, bool, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>::value;
template <class T> constexpr bool is_signed_v = is_arithmetic_v<T> && !is_unsigned_v<T>;
template <class T> struct is_arithmetic : bool_constant<is_arithmetic_v<T>> {};
template <class T> struct is_unsigned : bool_constant<is_unsigned_v<T>> {};
template <class T> struct is_signed : bool_constant<is_signed_v<T>> {};
}

//: is_pointer is_pointer_v
namespace std {
template <class T> struct __pc_is_pointer : false_type {};
template <class T> struct __pc_is_pointer<T *> : true_type {};
template <class T> struct is_pointer : __pc_is_pointer<remove_cv_t<T>> {};
template <class T> constexpr bool is_pointer_v = is_pointer<T>::value;
}

//: memcpy
/* For lengths that are large or unknown, where the loop may have to pause. */
__device__ void *memcpy(void *to, const void *from, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)to)[i] = ((const unsigned char *)from)[i];
    return to;
}

//: memset
__device__ void *memset(void *to, int value, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)to)[i] = value;
    return to;
}

//: sincospi sincospif
__device__ void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
__device__ void sincospi(float x, float *sine, float *cosine) { *sine = sinpif(x), *cosine = cospif(x); }
__device__ void sincospif(float x, float *sine, float *cosine) { sincospi(x, sine, cosine); }

//: __sincosf
__device__ void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }

//: remove_reference remove_reference_t remove_cv remove_cv_t remove_const decay decay_t
namespace std {
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_reference<T &> { typedef T type; };
template <class T> struct remove_reference<T &&> { typedef T type; };
template <class T> using remove_reference_t = typename remove_reference<T>::type;
template <class T> struct remove_const { typedef T type; };
template <class T> struct remove_const<const T> { typedef T type; };
template <class T> struct remove_cv : remove_const<T> {};
template <class T> struct remove_cv<volatile T> : remove_const<T> {};
template <class T> using remove_cv_t = typename remove_cv<T>::type;
template <class T> struct __pc_decay : remove_cv<T> {};
template <class T, size_t N> struct __pc_decay<T[N]> { typedef T *type; };
template <class T> struct decay : __pc_decay<remove_reference_t<T>> {};
template <class T> using decay_t = typename decay<T>::type;
}

//: make_unsigned make_unsigned_t
namespace std {
template <class T> struct make_unsigned { typedef T type; };
template <> struct make_unsigned<char> { typedef unsigned char type; };
template <> struct make_unsigned<signed char> { typedef unsigned char type; };
template <> struct make_unsigned<short> { typedef unsigned short type; };
template <> struct make_unsigned<int> { typedef unsigned type; };
template <> struct make_unsigned<long> { typedef unsigned long type; };
template <> struct make_unsigned<long long> { typedef unsigned long long type; };
template <class T> struct make_unsigned<const T> { typedef const typename make_unsigned<T>::type type; };
template <class T> using make_unsigned_t = typename make_unsigned<T>::type;
}

//: pair make_pair
namespace std {
template <class A, class B> struct pair {
    A first;
    B second;
    __device__ constexpr pair() : first(), second() {}
    __device__ constexpr pair(const A &a, const B &b) : first(a), second(b) {}
};
template <class A, class B> __device__ constexpr pair<A, B> make_pair(A a, B b) { return pair<A, B>(a, b); }
}

//: move forward bit_cast
namespace std {
template <class To, class From> __device__ To bit_cast(From x) { return reinterpret_cast<To &>(x); }
template <class T> __device__ constexpr remove_reference_t<T> &&move(T &&x) { return (remove_reference_t<T> &&)x; }
template <class T> __device__ constexpr T &&forward(remove_reference_t<T> &x) { return (T &&)x; }
template <class T> __device__ constexpr T &&forward(remove_reference_t<T> &&x) { return (T &&)x; }
}

//: declval void_t nullptr_t common_type common_type_t
namespace std {
typedef decltype(nullptr) nullptr_t;
template <class T> __device__ T &&declval();
template <class...> using void_t = void;
template <class A, class... Rest> struct common_type { typedef decay_t<A> type; };
template <class A, class B, class... Rest>
struct common_type<A, B, Rest...> : common_type<decltype(true ? declval<A>() : declval<B>()), Rest...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;
}

//: integer_sequence index_sequence make_integer_sequence make_index_sequence index_sequence_for
namespace std {
template <class T, T... I> struct integer_sequence {
    __device__ static constexpr size_t size() { return sizeof...(I); }
};
template <class T, int N, T... I> struct __pc_count : __pc_count<T, N - 1, N - 1, I...> {};
template <class T, T... I> struct __pc_count<T, 0, I...> { typedef integer_sequence<T, I...> type; };
template <class T, T N> using make_integer_sequence = typename __pc_count<T, N>::type;
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;
}

//: array
namespace std {
template <class T, size_t N> struct array {
    typedef T value_type;
    T items_[N];
    __device__ constexpr size_t size() const { return N; }
    __device__ constexpr T &operator[](size_t i) { return items_[i]; }
    __device__ constexpr const T &operator[](size_t i) const { return items_[i]; }
    __device__ constexpr T *data() { return items_; }
    __device__ constexpr const T *data() const { return items_; }
    __device__ constexpr T *begin() { return items_; }
    __device__ constexpr const T *begin() const { return items_; }
    __device__ constexpr T *end() { return items_ + N; }
    __device__ constexpr const T *end() const { return items_ + N; }
};
}
