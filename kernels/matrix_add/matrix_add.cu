#line 2 "kernels/matrix_add/matrix_add.cu"
/* ELEMENT is float or double, or the 16-byte vector of either. The counts are in ELEMENTs. */
typedef unsigned long long u64;

__device__ u64 index_of(layout at, u64 row, u64 column)
{
    return at.offset + row * at.stride + column;
}

__device__ float4 plus_float4(float4 a, float4 b)
{
    return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

__device__ double2 plus_double2(double2 a, double2 b)
{
    return make_double2(a.x + b.x, a.y + b.y);
}

#define plus_float(a, b) ((a) + (b))
#define plus_double(a, b) ((a) + (b))
#define PLUS_OF(type) plus_##type
#define PLUS(type) PLUS_OF(type)

/*
 * A block adds a tile 2^width_log2 wide, so that narrow matrices keep every thread busy too. The
 * sum may be an input, so the compiler would not move a load above a store: all the loads come
 * first.
 */
__global__ void matrix_add(ELEMENT *sum, layout sum_at, const ELEMENT *a, layout a_at,
                           const ELEMENT *b, layout b_at, u64 rows, u64 columns,
                           unsigned width_log2)
{
    u64 top = (u64)blockIdx.y * (THREADS * PER_THREAD >> width_log2);
    u64 left = (u64)blockIdx.x << width_log2;
    u64 row[PER_THREAD], column[PER_THREAD];
    ELEMENT from_a[PER_THREAD], from_b[PER_THREAD];
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++) {
        unsigned in_tile = i * THREADS + threadIdx.x;
        row[i] = top + (in_tile >> width_log2);
        column[i] = left + (in_tile & ((1u << width_log2) - 1));
        if (row[i] < rows && column[i] < columns) {
            from_a[i] = a[index_of(a_at, row[i], column[i])];
            from_b[i] = b[index_of(b_at, row[i], column[i])];
        }
    }
#pragma unroll
    for (int i = 0; i < PER_THREAD; i++)
        if (row[i] < rows && column[i] < columns)
            sum[index_of(sum_at, row[i], column[i])] = PLUS(ELEMENT)(from_a[i], from_b[i]);
}
