/* Facts about NVIDIA's cards, which hold under CUDA and OpenCL alike. */
#ifndef PC_NVIDIA_H
#define PC_NVIDIA_H

constexpr unsigned NVIDIA_WARP = 32u;
constexpr unsigned NVIDIA_MAX_THREAD_REGISTERS = 255u;

/* The most registers that each thread of such a block may use. */
static inline unsigned nvidia_register_cap(unsigned block_registers, unsigned block_threads)
{
    /* Registers come in eights, from four files among which the warps are dealt. */
    unsigned rounds = (block_threads + 4 * NVIDIA_WARP - 1) / (4 * NVIDIA_WARP);
    unsigned cap = block_registers / (rounds * 4 * NVIDIA_WARP) / 8 * 8;
    return cap < NVIDIA_MAX_THREAD_REGISTERS ? cap : NVIDIA_MAX_THREAD_REGISTERS;
}

#endif
