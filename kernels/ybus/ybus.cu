#line 2 "kernels/ybus/ybus.cu"
/*
 * The values of a bus admittance matrix, one thread an entry. plan.h describes the input.
 * Every sum has a fixed order and uses only + - * and /, so its bits are the same on every device.
 */

/* What a branch's end adds to its own bus's diagonal entry, or to its entry for the far bus. */
enum { SELF, MUTUAL };

__device__ double2 add(double2 a, double2 b)
{
    return make_double2(a.x + b.x, a.y + b.y);
}

__device__ double2 term(const Branch *branches, unsigned end, int kind)
{
    Branch branch = branches[end / 2];
    bool is_from = end % 2 == 0;
    double impedance = branch.r * branch.r + branch.x * branch.x;
    double g = branch.r / impedance;
    double b = -branch.x / impedance;
    double real = branch.ratio_real;
    double imaginary = is_from ? branch.ratio_imaginary : -branch.ratio_imaginary;
    double ratio = real * real + imaginary * imaginary;
    if (kind == MUTUAL)
        return make_double2((b * imaginary - g * real) / ratio,
                            -(g * imaginary + b * real) / ratio);
    if (!is_from)
        ratio = 1;
    return make_double2(g / ratio, (b + branch.half_charging) / ratio);
}

/* Sums the terms of each RUN ends ahead of time, so that no thread is left alone with a hub. */
__global__ void sum_runs(double2 *runs, const unsigned *plan, Layout at)
{
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= at.end_count / RUN * 2)
        return;
    const unsigned *ends = plan + at.ends + index / 2 * RUN;
    double2 sum = make_double2(0, 0);
    for (int i = 0; i < RUN; i++)
        sum = add(sum, term((const Branch *)(plan + at.branches), ends[i], index % 2));
    runs[index] = sum;
}

__device__ double2 sum_terms(const double2 *runs, const unsigned *plan, Layout at, unsigned first,
                             unsigned stop, int kind)
{
    const Branch *branches = (const Branch *)(plan + at.branches);
    double2 sum = make_double2(0, 0);
    for (unsigned i = first; i < stop;) {
        bool is_run = i % RUN == 0 && stop - i >= RUN;
        sum = add(sum, is_run ? runs[i / RUN * 2 + kind] : term(branches, plan[at.ends + i], kind));
        i += is_run ? RUN : 1;
    }
    return sum;
}

/* The first of the sorted ends from `first` to `stop` whose far bus is `column` or a later one. */
__device__ unsigned find_column(const unsigned *plan, Layout at, unsigned first, unsigned stop,
                                unsigned column)
{
    while (first < stop) {
        unsigned middle = first + (stop - first) / 2;
        if (plan[at.rows + (plan[at.ends + middle] ^ 1)] < column)
            first = middle + 1;
        else
            stop = middle;
    }
    return first;
}

struct Entry {
    double2 value;
    int column;    /* -1: this index has no entry */
    unsigned slot; /* counts indices in the order of compressed rows */
};

/*
 * There is an index for each sorted end, and after those one for each diagonal entry. Of parallel
 * ends, the first sums them all.
 */
__device__ Entry sum_entry(const double2 *runs, const unsigned *plan, Layout at, unsigned index)
{
    bool is_diagonal = index >= at.end_count;
    unsigned row = index - at.end_count;
    unsigned column = row;
    if (!is_diagonal) {
        unsigned end = plan[at.ends + index];
        row = plan[at.rows + end];
        column = plan[at.rows + (end ^ 1)];
    }
    unsigned row_first = plan[at.row_ends + row];
    unsigned row_stop = plan[at.row_ends + row + 1];
    unsigned first = find_column(plan, at, row_first, row_stop, column);
    Entry entry = {make_double2(0, 0), -1, row + (is_diagonal ? first : index + (column >= row))};
    if (!is_diagonal && (index != first || column == row))
        return entry;

    /* A diagonal entry has mutual terms too, from any branch that returns to its own bus. */
    unsigned stop = find_column(plan, at, first, row_stop, column + 1);
    entry.column = column;
    entry.value = sum_terms(runs, plan, at, first, stop, MUTUAL);
    if (is_diagonal) {
        double2 shunt = ((const double2 *)plan)[row];
        entry.value = add(entry.value, sum_terms(runs, plan, at, row_first, row_stop, SELF));
        entry.value = add(entry.value, make_double2(shunt.x / at.base_mva, shunt.y / at.base_mva));
    }
    return entry;
}

__global__ void fill_sparse(double2 *values, int *columns, const double2 *runs,
                            const unsigned *plan, Layout at)
{
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= at.end_count + at.row_count)
        return;
    Entry entry = sum_entry(runs, plan, at, index);
    values[entry.slot] = entry.value;
    columns[entry.slot] = entry.column;
}

/* A block zeroes one row, and then fills in its entries. */
__global__ void fill_dense(double2 *matrix, const double2 *runs, const unsigned *plan, Layout at)
{
    unsigned row = blockIdx.x;
    double2 *line = matrix + (size_t)row * at.row_count;
    for (unsigned i = threadIdx.x; i < at.row_count; i += blockDim.x)
        line[i] = make_double2(0, 0);
    __syncthreads();
    unsigned stop = plan[at.row_ends + row + 1];
    for (unsigned i = plan[at.row_ends + row] + threadIdx.x; i <= stop; i += blockDim.x) {
        Entry entry = sum_entry(runs, plan, at, i < stop ? i : at.end_count + row);
        if (entry.column >= 0)
            line[entry.column] = entry.value;
    }
}
