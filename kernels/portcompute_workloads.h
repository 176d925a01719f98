/*
 * The computations that ship with portcompute. Each runs on any device as one job: its
 * pc_job_options, which may be NULL, give one time limit, one progress and one report however many
 * kernels it launches. Those are compiled on first use and kept until the device is closed.
 */
#ifndef PORTCOMPUTE_WORKLOADS_H
#define PORTCOMPUTE_WORKLOADS_H

#include "portcompute.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Teams: several devices, in one process or many ---- */

typedef struct pc_team pc_team;

typedef struct pc_team_options {
    size_t struct_size;
    const char *backend; /* as in pc_device_options */
    /*
     * "all", or a list such as "cuda:0,opencl:1" of what pc_device_options takes. A GPU that two
     * backends reach is opened once. The default is PORTCOMPUTE_DEVICE, then one device: the best,
     * or a GPU chosen by rank_on_host.
     */
    const char *devices;

    /* For processes that all make the same calls, as under MPI. Only pi uses them. */
    unsigned rank;
    unsigned rank_count;
    unsigned rank_on_host;
    /* Replaces each value with its sum over the ranks, like MPI_Allreduce. False for failure. */
    bool (*add_over_ranks)(uint64_t *values, size_t count, void *user);
    void *user;
} pc_team_options;
#define PC_TEAM_OPTIONS(...) PC_STRUCT(pc_team_options, __VA_ARGS__)

PC_API pc_status pc_team_open(pc_team **team, const pc_team_options *options);
PC_API void pc_team_close(pc_team *team);
/* The device at an index, or NULL past the last. The team owns it. */
PC_API pc_device *pc_team_get_device(const pc_team *team, size_t index);

/* ---- Crossings ---- */

#define PC_LINES_MAX (1 << 30) /* points, and parts */

/*
 * Polylines, each of one or more parts. A part is a run of points, each joined to the next by a
 * segment. Segments count from 0 over all parts, those of no length included.
 */
typedef struct pc_lines {
    size_t struct_size;
    const double *xy; /* x and y of each point in turn; all must be finite */
    size_t part_count;
    const size_t *part_starts;      /* each part's first point, and then the number of points */
    const uint32_t *part_polylines; /* any label for each part's polyline; default one each */
} pc_lines;
#define PC_LINES(...) PC_STRUCT(pc_lines, __VA_ARGS__)

PC_API size_t pc_lines_segment_count(const pc_lines *lines);

/*
 * Sets a byte of crosses for each segment: 1 if it crosses a segment of another polyline at a
 * single point inside both, else 0. Touching and overlapping do not count. The answer is exact. The
 * device must have doubles.
 */
PC_API pc_status pc_crossings(pc_device *device, const pc_lines *lines, uint8_t *crosses,
                              const pc_job_options *options);
/* Each device takes strips of the plane. */
PC_API pc_status pc_crossings_on_team(pc_team *team, const pc_lines *lines, uint8_t *crosses,
                                      const pc_job_options *options);

/* ---- Y-bus ---- */

/* The fields mean what MATPOWER's columns of the same names do. */
typedef struct pc_bus {
    int64_t number;   /* any that no other bus has */
    double gs, bs;    /* the shunt, in MW and MVAr at a voltage of 1 per unit */
    bool is_isolated; /* it then has no row or column, and its branches are left out */
} pc_bus;

typedef struct pc_branch {
    int64_t from, to; /* bus numbers */
    double r, x, b;   /* resistance, reactance and total charging, per unit */
    double tap;       /* the turns ratio at the from end; 0 means 1 */
    double shift_degrees;
    double status; /* 1 in service, 0 out; it multiplies the branch's admittances */
} pc_branch;

typedef struct pc_power_grid {
    size_t struct_size;
    double base_mva;
    const pc_bus *buses;
    size_t bus_count;
    const pc_branch *branches;
    size_t branch_count;
} pc_power_grid;
#define PC_POWER_GRID(...) PC_STRUCT(pc_power_grid, __VA_ARGS__)

/* The element that a check refused, if one is to blame. */
typedef struct pc_power_grid_fault {
    const pc_bus *bus;
    const pc_branch *branch;
} pc_power_grid_fault;

/* The check that the functions below make, without a device. fault may be NULL. */
PC_API pc_status pc_power_grid_check(pc_power_grid_fault *fault, const pc_power_grid *grid);
/* The number of rows and columns: one for each bus that is not isolated, in the order given. */
PC_API size_t pc_ybus_size(const pc_power_grid *grid);
/* The most entries that the sparse matrix can have. */
PC_API size_t pc_ybus_capacity(const pc_power_grid *grid);

/*
 * The bus admittance matrix in per unit, with the same bits on every run and device. A value is two
 * doubles, real and imaginary.
 *
 * In compressed rows, row_starts needs room for size + 1 elements, and columns and values for
 * capacity. Columns count from 0 and ascend. Every diagonal entry is stored, even when zero.
 */
PC_API pc_status pc_ybus_sparse(int32_t *row_starts, int32_t *columns, double *values,
                                pc_device *device, const pc_power_grid *grid,
                                const pc_job_options *options);
/* Dense, row after row: size * size values. */
PC_API pc_status pc_ybus_dense(double *matrix, pc_device *device, const pc_power_grid *grid,
                               const pc_job_options *options);
PC_API pc_status pc_ybus_dense_on_device(pc_buffer *matrix, pc_device *device,
                                         const pc_power_grid *grid, const pc_job_options *options);

/* ---- Matrix add ---- */

typedef enum pc_real { PC_REAL_FLOAT, PC_REAL_DOUBLE } pc_real;

/* Rows in a buffer, counted in elements. For column-major data, swap rows and columns. */
typedef struct pc_matrix {
    pc_buffer *buffer;
    uint64_t stride; /* from one row to the next: the leading dimension. 0 means no gap. */
    uint64_t offset; /* of the first element */
} pc_matrix;

/*
 * sum = a + b. The sum may be a or b itself; any other overlap with them is refused. A job that
 * fails or is cancelled may have written part of the sum.
 */
PC_API pc_status pc_matrix_add(pc_device *device, pc_real type, uint64_t rows, uint64_t columns,
                               pc_matrix sum, pc_matrix a, pc_matrix b,
                               const pc_job_options *options);

/* The same on host arrays. They pass through the device in pieces, so they may outgrow it. */
PC_API pc_status pc_matrix_add_arrays(pc_device *device, pc_real type, uint64_t rows,
                                      uint64_t columns, void *sum, uint64_t sum_stride,
                                      const void *a, uint64_t a_stride, const void *b,
                                      uint64_t b_stride, const pc_job_options *options);

/* ---- Pi ---- */

#define PC_PI_DIGITS 9
#define PC_PI_LAST_POSITION 100000000

/*
 * The decimal digits of pi that start at a position, as text: position 1 gives "141592653". They
 * are not rounded, and an error bound proves them. The time grows with the position's square.
 */
PC_API pc_status pc_pi_digits(char digits[PC_PI_DIGITS + 1], pc_device *device, uint64_t position,
                              const pc_job_options *options);
/* Every rank gets the digits, or every rank fails. Progress and report are each rank's own. */
PC_API pc_status pc_pi_digits_on_team(char digits[PC_PI_DIGITS + 1], pc_team *team,
                                      uint64_t position, const pc_job_options *options);

#ifdef __cplusplus
}
#endif

#endif
