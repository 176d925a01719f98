/* One spelling for CUDA and OpenCL C. PC_PTX: compute capability 7.0 or later. */
#ifdef __OPENCL_VERSION__
#define PC_FUNCTION static inline __attribute__((always_inline))
typedef char pc_byte;
#define PC_GLOBAL __global
#define PC_SHARED __local
#define pc_unit() ((pc_u32)get_group_id(0))
#define pc_unit_thread(axis) ((pc_u32)get_local_id(axis))
#define pc_unit_size(axis) ((pc_u32)get_local_size(axis))
#define pc_block_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define pc_atomic_add atomic_add
#define pc_atomic_max atomic_max
#define pc_atomic_swap_if atomic_cmpxchg
#else
#define PC_FUNCTION static __device__ __forceinline__
typedef signed char pc_byte;
#define PC_GLOBAL
#define PC_SHARED
#define pc_unit() blockIdx.x
#define pc_unit_thread(axis) ((axis) == 0 ? threadIdx.x : (axis) == 1 ? threadIdx.y : threadIdx.z)
#define pc_unit_size(axis) ((axis) == 0 ? blockDim.x : (axis) == 1 ? blockDim.y : blockDim.z)
#define pc_block_barrier() __syncthreads()
#define pc_atomic_add atomicAdd
#define pc_atomic_max atomicMax
#define pc_atomic_swap_if atomicCAS
#endif

#define pc_threads() (pc_unit_size(0) * pc_unit_size(1) * pc_unit_size(2))
#define pc_thread()      \
    (pc_unit_thread(0) + \
     pc_unit_size(0) * (pc_unit_thread(1) + pc_unit_size(1) * pc_unit_thread(2)))
#define pc_is_first_thread() (!(pc_unit_thread(0) | pc_unit_thread(1) | pc_unit_thread(2)))

/*
 * For code that runs only around a pause. What it computes from these cannot be moved out of the
 * user's loops, where it would hold registers throughout.
 */
#if PC_PTX
#define pc_keep_here(wide) asm volatile("" : "+l"(wide))
#define pc_keep_word_here(word) asm volatile("" : "+r"(word))
PC_FUNCTION pc_u32 pc_thread_here(void)
{
    pc_u32 x, y, z;
    asm volatile("mov.u32 %0, %%tid.x; mov.u32 %1, %%tid.y; mov.u32 %2, %%tid.z;"
                 : "=r"(x), "=r"(y), "=r"(z));
    return x + pc_unit_size(0) * (y + pc_unit_size(1) * z);
}
#else
#define pc_keep_here(wide)
#define pc_keep_word_here(word)
#define pc_thread_here pc_thread
#endif

/* For a word that other blocks change. Plain OpenCL promises that only to atomics. */
#if PC_NVIDIA || PC_CYCLE_COUNTER
#define pc_peek(word) (*(volatile PC_GLOBAL pc_u32 *)(word))
#define pc_rarely(condition) __builtin_expect(condition, 0)
#define pc_poke(word, value) (pc_peek(word) = (value))
#else
#define pc_peek(word) pc_atomic_add(word, 0U)
#define pc_poke atomic_xchg
#define pc_rarely(condition) (condition)
#endif

#if PC_PTX
/* Not ".aligned", here or elsewhere: resumed lanes reach a barrier by different ways. */
PC_FUNCTION bool pc_block_any(bool mine)
{
    pc_u32 any;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.or.pred p, 0, p;"
                 " selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((pc_u32)mine)
                 : "memory");
    return any;
}

/*
 * The same where all threads come by one way. The compiler trusts a warp's vote, but not a block's,
 * to keep the lanes together, and only then holds what they share in its uniform registers.
 */
PC_FUNCTION bool pc_vote_in_step(bool mine)
{
    pc_u32 any = pc_block_any(mine);
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.any.pred p, p, -1;"
                 " selp.u32 %0, 1, 0, p; }"
                 : "+r"(any));
    return any;
}
#elif !defined(__OPENCL_VERSION__)
#define pc_vote_in_step __syncthreads_or
#elif !PC_GLOBALTIMER && !PC_CYCLE_COUNTER
/* With no clock, threads in step count alike. Only a block that is about to pause need meet. */
PC_FUNCTION bool pc_vote_in_step(bool mine)
{
    if (mine)
        pc_block_barrier();
    return mine;
}
#endif

PC_FUNCTION pc_u64 pc_pick(pc_u32 axis, pc_u64 x, pc_u64 y, pc_u64 z, pc_u64 beyond)
{
    return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;
}

PC_FUNCTION bool pc_resumes_within(pc_u32 point, pc_u32 first, pc_u32 last)
{
#if PC_PTX
    /* Hides one test from the next, which the compiler would join into a jump past a branch. */
    asm volatile("" : "+r"(point));
#endif
    return pc_rarely(point >= first && point <= last);
}
