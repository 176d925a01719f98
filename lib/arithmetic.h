/* Sums on sizes and counts. */
#ifndef PC_ARITHMETIC_H
#define PC_ARITHMETIC_H

#include <stdint.h>

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t divide_up(uint64_t count, uint64_t size)
{
    return count / size + (count % size != 0);
}

static inline uint64_t round_up(uint64_t count, uint64_t size)
{
    return divide_up(count, size) * size;
}

#endif
