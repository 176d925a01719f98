/* What the host and the kernels of the Y-bus must agree on. */
#ifndef PC_YBUS_LAYOUT_H
#define PC_YBUS_LAYOUT_H

/* The ends that sum_runs adds up at a time. */
enum { RUN = 64 };

typedef struct Branch {
    double r, x, half_charging;
    double ratio_real, ratio_imaginary;
} Branch;

/* Of the block that plan.h describes. */
typedef struct Layout {
    unsigned long long branches, rows, ends, row_ends; /* where each starts, in 4-byte words */
    unsigned row_count, end_count;
    double base_mva;
} Layout;

#endif
