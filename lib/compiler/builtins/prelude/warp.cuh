/*
 * Votes, shuffles and warp reductions, built from the exchanges that the slicing passes know. The
 * forms with no mask, which CUDA has dropped, mean the whole warp.
 */

//: __syncthreads_and __syncthreads_or
__device__ int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
__device__ int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }

//: __any_sync __all_sync __uni_sync __any __all __ballot
__device__ int __any_sync(unsigned mask, int holds) { return __ballot_sync(mask, holds) != 0; }
__device__ int __all_sync(unsigned mask, int holds) { return __ballot_sync(mask, !holds) == 0; }
__device__ int __uni_sync(unsigned mask, int holds)
{
    int all = __all_sync(mask, holds);
    int any = __any_sync(mask, holds);
    return all || !any;
}
__device__ int __any(int holds) { return __any_sync(~0U, holds); }
__device__ int __all(int holds) { return __all_sync(~0U, holds); }
__device__ unsigned __ballot(int holds) { return __ballot_sync(~0U, holds); }

//: __pc_thread_rank
__device__ unsigned __pc_thread_rank()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

//: __activemask
/* The meeting keeps other blocks out of the warp, since only blocks that never meet are packed. */
__device__ unsigned __activemask()
{
    if constexpr (!__pc_nvidia_arch())
        __pc_unsupported("__activemask");
    unsigned lanes = __pc_active_lanes();
    __syncwarp(lanes);
    return lanes;
}

//: __pc_shuffle
/* Way is 0 for a lane, 1 for up, 2 for down and 3 for xor. */
template <int Way> __device__ unsigned __pc_shuffle(unsigned mask, unsigned value, int lane, int width)
{
    if constexpr (Way == 0)
        return __pc_shuffle_lane(mask, value, lane, width);
    else if constexpr (Way == 1)
        return __pc_shuffle_up(mask, value, lane, width);
    else if constexpr (Way == 2)
        return __pc_shuffle_down(mask, value, lane, width);
    else
        return __pc_shuffle_xor(mask, value, lane, width);
}
template <int Way> __device__ int __pc_shuffle(unsigned mask, int value, int lane, int width)
{
    return __pc_shuffle<Way>(mask, (unsigned)value, lane, width);
}
template <int Way> __device__ float __pc_shuffle(unsigned mask, float value, int lane, int width)
{
    return __uint_as_float(__pc_shuffle<Way>(mask, __float_as_uint(value), lane, width));
}
template <int Way>
__device__ unsigned long long __pc_shuffle(unsigned mask, unsigned long long value, int lane, int width)
{
    unsigned long long low = __pc_shuffle<Way>(mask, (unsigned)value, lane, width);
    unsigned long long high = __pc_shuffle<Way>(mask, (unsigned)(value >> 32), lane, width);
    return high << 32 | low;
}
template <int Way> __device__ long long __pc_shuffle(unsigned mask, long long value, int lane, int width)
{
    return __pc_shuffle<Way>(mask, (unsigned long long)value, lane, width);
}
template <int Way> __device__ long __pc_shuffle(unsigned mask, long value, int lane, int width)
{
    return __pc_shuffle<Way>(mask, (unsigned long long)value, lane, width);
}
template <int Way> __device__ unsigned long __pc_shuffle(unsigned mask, unsigned long value, int lane, int width)
{
    return __pc_shuffle<Way>(mask, (unsigned long long)value, lane, width);
}
template <int Way> __device__ double __pc_shuffle(unsigned mask, double value, int lane, int width)
{
    return __longlong_as_double(__pc_shuffle<Way>(mask, __double_as_longlong(value), lane, width));
}
/* CUDA has no shuffle of less than an int, so C++ promotes these. */
template <class T> struct __pc_shuffled { typedef T type; };
template <> struct __pc_shuffled<bool> { typedef int type; };
template <> struct __pc_shuffled<char> { typedef int type; };
template <> struct __pc_shuffled<signed char> { typedef int type; };
template <> struct __pc_shuffled<unsigned char> { typedef int type; };
template <> struct __pc_shuffled<short> { typedef int type; };
template <> struct __pc_shuffled<unsigned short> { typedef int type; };
template <int Way, class T>
__device__ typename __pc_shuffled<T>::type __pc_shuffle(unsigned mask, T value, int lane, int width)
{
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (unsigned i = 0; i < (sizeof(T) + 3) / 4; i++)
        words[i] = __pc_shuffle<Way>(mask, words[i], lane, width);
    memcpy(&value, words, sizeof value);
    return value;
}

//: __shfl_sync __shfl
template <class T> __device__ auto __shfl_sync(unsigned mask, T value, int lane, int width = 32)
{
    return __pc_shuffle<0>(mask, value, lane, width);
}
template <class T> __device__ auto __shfl(T value, int lane, int width = 32)
{
    return __pc_shuffle<0>(~0U, value, lane, width);
}

//: __shfl_up_sync __shfl_up
template <class T> __device__ auto __shfl_up_sync(unsigned mask, T value, int lane, int width = 32)
{
    return __pc_shuffle<1>(mask, value, lane, width);
}
template <class T> __device__ auto __shfl_up(T value, int lane, int width = 32)
{
    return __pc_shuffle<1>(~0U, value, lane, width);
}

//: __shfl_down_sync __shfl_down
template <class T> __device__ auto __shfl_down_sync(unsigned mask, T value, int lane, int width = 32)
{
    return __pc_shuffle<2>(mask, value, lane, width);
}
template <class T> __device__ auto __shfl_down(T value, int lane, int width = 32)
{
    return __pc_shuffle<2>(~0U, value, lane, width);
}

//: __shfl_xor_sync __shfl_xor
template <class T> __device__ auto __shfl_xor_sync(unsigned mask, T value, int lane, int width = 32)
{
    return __pc_shuffle<3>(mask, value, lane, width);
}
template <class T> __device__ auto __shfl_xor(T value, int lane, int width = 32)
{
    return __pc_shuffle<3>(~0U, value, lane, width);
}

//: __reduce_add_sync __reduce_min_sync __reduce_max_sync __reduce_and_sync __reduce_or_sync
//: __reduce_xor_sync
/*
 * After the step of size n, each lane holds the result for its aligned group of 2n lanes. It takes
 * the other half's from that half's lowest member, so that any mask will do.
 */
template <char Op, class T> __device__ T __pc_reduce_by_shuffles(unsigned mask, T value)
{
    unsigned lane = __pc_thread_rank() % 32, members = __ballot_sync(mask, 1);
    for (unsigned step = 0; step < 5; step++) {
        unsigned n = 1U << step, others = members & ((1U << n) - 1) << ((lane ^ n) & ~(n - 1));
        T other = __shfl_sync(mask, value, others ? __ffs(others) - 1 : lane);
        if (others)
            value = Op == '+' ? value + other : Op == '<' ? min(value, other)
                  : Op == '>' ? max(value, other) : Op == '&' ? value & other
                  : Op == '|' ? value | other : value ^ other;
    }
    return value;
}
template <char Op, class T> __device__ T __pc_reduce(unsigned mask, T value)
{
    if constexpr (__pc_nvidia_arch() < 80)
        return __pc_reduce_by_shuffles<Op>(mask, value);
    else if constexpr (Op == '+')
        return __syncwarp(mask), __pc_redux_add(mask, value);
    else if constexpr (Op == '<')
        return __syncwarp(mask), __pc_redux_min(mask, value);
    else if constexpr (Op == '>')
        return __syncwarp(mask), __pc_redux_max(mask, value);
    else if constexpr (Op == '&')
        return __syncwarp(mask), __pc_redux_and(mask, value);
    else if constexpr (Op == '|')
        return __syncwarp(mask), __pc_redux_or(mask, value);
    else
        return __syncwarp(mask), __pc_redux_xor(mask, value);
}
__device__ unsigned __reduce_add_sync(unsigned mask, unsigned x) { return __pc_reduce<'+'>(mask, x); }
__device__ int __reduce_add_sync(unsigned mask, int x) { return __pc_reduce<'+'>(mask, x); }
__device__ unsigned __reduce_min_sync(unsigned mask, unsigned x) { return __pc_reduce<'<'>(mask, x); }
__device__ int __reduce_min_sync(unsigned mask, int x) { return __pc_reduce<'<'>(mask, x); }
__device__ unsigned __reduce_max_sync(unsigned mask, unsigned x) { return __pc_reduce<'>'>(mask, x); }
__device__ int __reduce_max_sync(unsigned mask, int x) { return __pc_reduce<'>'>(mask, x); }
__device__ unsigned __reduce_and_sync(unsigned mask, unsigned x) { return __pc_reduce<'&'>(mask, x); }
__device__ unsigned __reduce_or_sync(unsigned mask, unsigned x) { return __pc_reduce<'|'>(mask, x); }
__device__ unsigned __reduce_xor_sync(unsigned mask, unsigned x) { return __pc_reduce<'^'>(mask, x); }

//: __match_any_sync __match_all_sync
template <class T> __device__ unsigned __match_any_sync(unsigned mask, T value)
{
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    if constexpr (__pc_nvidia_arch() >= 70) {
        __syncwarp(mask);
        return sizeof value > 4 ? __pc_match64(mask, bits) : __pc_match32(mask, bits);
    } else {
        unsigned same = __ballot_sync(mask, 1);
        for (unsigned bit = 0; bit < 8 * sizeof value; bit++) {
            unsigned ones = __ballot_sync(mask, bits >> bit & 1);
            same &= bits >> bit & 1 ? ones : ~ones;
        }
        return same;
    }
}
template <class T> __device__ unsigned __match_all_sync(unsigned mask, T value, int *agree)
{
    unsigned members = __ballot_sync(mask, 1);
    *agree = __match_any_sync(mask, value) == members;
    return *agree ? mask : 0;
}
