/* Cooperative groups: the block, the grid, tiles of up to a warp, and any lanes of one. */

//: cooperative_groups
namespace cooperative_groups {

struct thread_block {
    __device__ static void sync() { __syncthreads(); }
    __device__ static unsigned thread_rank() { return __pc_thread_rank(); }
    __device__ static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    __device__ static unsigned size() { return num_threads(); }
    __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    __device__ static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    __device__ static dim3 group_dim() { return dim_threads(); }
};

struct grid_group {
    __device__ static void sync() { __pc_grid_sync(); }
    __device__ static bool is_valid() { return true; }
    __device__ static unsigned long long block_rank()
    {
        return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    __device__ static unsigned long long num_blocks()
    {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    __device__ static unsigned long long thread_rank()
    {
        return block_rank() * thread_block::size() + __pc_thread_rank();
    }
    __device__ static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
    __device__ static unsigned long long size() { return num_threads(); }
    __device__ static dim3 block_index() { return thread_block::group_index(); }
    __device__ static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    __device__ static dim3 group_dim() { return dim_blocks(); }
};

template <unsigned Size, class Parent = void> struct thread_block_tile {
    unsigned parent_size;

    __device__ static unsigned first_lane() { return __pc_thread_rank() % 32 / Size * Size; }
    __device__ static unsigned lanes()
    {
        if constexpr (Size > 32)
            __pc_unsupported("a tile of more than 32 threads");
        if constexpr (Size >= 32)
            return ~0U;
        else
            return ((1U << Size) - 1) << first_lane();
    }
    __device__ static void sync() { __syncwarp(lanes()); }
    __device__ static unsigned thread_rank() { return __pc_thread_rank() % Size; }
    __device__ static constexpr unsigned num_threads() { return Size; }
    __device__ static constexpr unsigned size() { return Size; }
    __device__ unsigned meta_group_rank() const { return __pc_thread_rank() % parent_size / Size; }
    __device__ unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
    template <class T> __device__ T shfl(T value, int lane) const
    {
        return __shfl_sync(lanes(), value, lane, Size);
    }
    template <class T> __device__ T shfl_up(T value, unsigned by) const
    {
        return __shfl_up_sync(lanes(), value, by, Size);
    }
    template <class T> __device__ T shfl_down(T value, unsigned by) const
    {
        return __shfl_down_sync(lanes(), value, by, Size);
    }
    template <class T> __device__ T shfl_xor(T value, unsigned by) const
    {
        return __shfl_xor_sync(lanes(), value, by, Size);
    }
    __device__ static int any(int holds) { return __any_sync(lanes(), holds); }
    __device__ static int all(int holds) { return __all_sync(lanes(), holds); }
    __device__ static unsigned ballot(int holds) { return __ballot_sync(lanes(), holds) >> first_lane(); }
    template <class T> __device__ unsigned match_any(T value) const
    {
        return __match_any_sync(lanes(), value) >> first_lane();
    }
};

/* A block, or a tile whose size is known only as the kernel runs. */
struct thread_group {
    unsigned threads;
    bool is_block;

    __device__ thread_group(unsigned size) : threads(size), is_block(false) {}
    __device__ thread_group(const thread_block &) : threads(thread_block::size()), is_block(true) {}
    template <unsigned Size, class Parent>
    __device__ thread_group(const thread_block_tile<Size, Parent> &) : threads(Size), is_block(false) {}
    __device__ unsigned size() const { return threads; }
    __device__ unsigned num_threads() const { return threads; }
    __device__ unsigned thread_rank() const { return __pc_thread_rank() % threads; }
    __device__ void sync() const
    {
        if (is_block)
            __syncthreads();
        else
            __syncwarp(~0U >> (32 - threads) << (__pc_thread_rank() % 32 / threads * threads));
    }
};

__device__ thread_block this_thread_block() { return thread_block(); }
__device__ grid_group this_grid() { return grid_group(); }
template <unsigned Size, class Group>
__device__ thread_block_tile<Size> tiled_partition(const Group &parent)
{
    return thread_block_tile<Size>{parent.size()};
}
__device__ thread_group tiled_partition(const thread_group &, unsigned size) { return thread_group(size); }
template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group &group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __device__ auto group_size(const Group &group) { return group.size(); }

template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __device__ T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { __device__ T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { __device__ T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { __device__ T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { __device__ T operator()(T a, T b) const { return a ^ b; } };

template <unsigned Size, class Parent, class T, class Op>
__device__ T reduce(const thread_block_tile<Size, Parent> &tile, T value, Op op)
{
    for (unsigned by = Size / 2; by > 0; by /= 2)
        value = op(value, tile.shfl_xor(value, by));
    return value;
}

}

//: inclusive_scan exclusive_scan
namespace cooperative_groups {

template <class Group, class T, class Op = plus<T>>
__device__ T inclusive_scan(const Group &group, T value, Op op = Op())
{
    for (unsigned step = 0; step < 5; step++) {
        if (1U << step < group.size()) {
            T before = group.shfl_up(value, 1U << step);
            if (group.thread_rank() >> step)
                value = op(value, before);
        }
    }
    return value;
}

template <class Group, class T, class Op = plus<T>>
__device__ T exclusive_scan(const Group &group, T value, Op op = Op())
{
    T before = group.shfl_up(inclusive_scan(group, value, op), 1);
    return group.thread_rank() ? before : T();
}

}

//: coalesced_group coalesced_threads binary_partition labeled_partition
namespace cooperative_groups {

struct coalesced_group {
    unsigned members;

    __device__ unsigned lanes() const { return members; }
    __device__ unsigned members_below(unsigned lane) const { return __popc(members & ((1U << lane) - 1)); }
    __device__ unsigned lane_of(unsigned rank) const
    {
        unsigned lane = 0;
        for (unsigned step = 0; step < 5; step++)
            lane += members_below(lane + (16U >> step)) <= rank ? 16U >> step : 0;
        return lane;
    }
    __device__ void sync() const { __syncwarp(members); }
    __device__ unsigned thread_rank() const { return members_below(__pc_thread_rank() % 32); }
    __device__ unsigned num_threads() const { return __popc(members); }
    __device__ unsigned size() const { return num_threads(); }
    template <class T> __device__ T shfl(T value, unsigned rank) const
    {
        return __shfl_sync(members, value, rank ? lane_of(rank) : __ffs(members) - 1);
    }
    template <class T> __device__ T shfl_up(T value, unsigned by) const
    {
        return shfl(value, thread_rank() - (by <= thread_rank() ? by : 0));
    }
    template <class T> __device__ T shfl_down(T value, unsigned by) const
    {
        return shfl(value, thread_rank() + (by < size() - thread_rank() ? by : 0));
    }
    __device__ int any(int holds) const { return __any_sync(members, holds); }
    __device__ int all(int holds) const { return __all_sync(members, holds); }
    __device__ unsigned ballot(int holds) const { return __reduce_or_sync(members, holds ? 1U << thread_rank() : 0); }
};

/* CUDA does not promise that any two threads are active together. */
__device__ coalesced_group coalesced_threads()
{
    if constexpr (__pc_nvidia_arch())
        return {__activemask()};
    else
        return {1U << __pc_thread_rank() % 32};
}

template <class Group> __device__ coalesced_group binary_partition(const Group &parent, bool side)
{
    unsigned chosen = __ballot_sync(parent.lanes(), side), rest = __ballot_sync(parent.lanes(), !side);
    return {side ? chosen : rest};
}

template <class Group, class T> __device__ coalesced_group labeled_partition(const Group &parent, T label)
{
    return {__match_any_sync(parent.lanes(), label)};
}

template <class T, class Op> __device__ T reduce(const coalesced_group &group, T value, Op op)
{
    return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}

}
