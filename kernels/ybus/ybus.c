#include "error.h"
#include "kernels/workload.h"
#include "plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 128, VALUE_BYTES = 2 * sizeof(double) };

static const char source[] = {
#embed "layout.h" suffix(, )
#embed "ybus.cu" suffix(, 0)
};
#define KERNEL(kernel) .source = source, .name = #kernel, .no_fused_multiply_add = true
static const pc_workload_kernel sum_runs = {KERNEL(sum_runs)};
static const pc_workload_kernel fill_sparse = {KERNEL(fill_sparse)};
static const pc_workload_kernel fill_dense = {KERNEL(fill_dense)};

typedef struct ybus_job {
    pc_workload work;
    pc_ybus_plan plan;
    pc_buffer *input;
    pc_buffer *runs; /* NULL when no bus has enough branches to need them */
} ybus_job;

typedef struct sparse_matrix {
    int32_t *row_starts, *columns;
    double *values;
} sparse_matrix;

static pc_status begin(ybus_job *job, pc_device *device, const pc_power_grid *grid,
                       const pc_job_options *options, bool has_output)
{
    *job = (ybus_job){};
    pc_status status = pc_workload_begin(&job->work, device, options);
    if (status)
        return status;
    if (!has_output)
        return pc_fail_null("an output of the Y-bus");
    const pc_device_info *info = pc_device_get_info(device);
    if (!info->has_doubles)
        return pc_fail(PC_ERROR_UNSUPPORTED, "the Y-bus needs doubles, which %s lacks", info->name);
    return pc_ybus_plan_create(&job->plan, nullptr, grid);
}

static pc_status end(ybus_job *job, pc_status status)
{
    pc_ybus_plan_free(&job->plan);
    return pc_workload_end(&job->work, status);
}

static uint64_t count_slots(const pc_ybus_plan *plan)
{
    return (uint64_t)plan->layout.row_count + plan->layout.end_count;
}

static pc_status upload(ybus_job *job)
{
    const pc_ybus_plan *plan = &job->plan;
    pc_status status = pc_workload_buffer(&job->input, &job->work, plan->bytes, plan->shunts);
    if (status || plan->most_ends < RUN)
        return status;
    const uint64_t sums = (uint64_t)(plan->layout.end_count / RUN) * 2;
    status = pc_workload_buffer(&job->runs, &job->work, sums * VALUE_BYTES, nullptr);
    if (status)
        return status;
    return pc_workload_run(&job->work, &sum_runs, 0.5,
                           PC_LAUNCH(.grid = {divide_up(sums, BLOCK)}, .block = {BLOCK}),
                           PC_ARGS(job->runs, job->input, PC_BYTES(plan->layout)));
}

/* Closes the gaps that parallel branches leave among the slots. */
static void pack_slots(const sparse_matrix *matrix, const pc_ybus_plan *plan)
{
    size_t count = 0;
    size_t slot = 0;
    matrix->row_starts[0] = 0;
    for (uint32_t row = 1; row <= plan->layout.row_count; row++) {
        for (const size_t stop = plan->row_ends[row] + row; slot < stop; slot++) {
            const int32_t column = matrix->columns[slot];
            matrix->columns[count] = column;
            memmove(&matrix->values[2 * count], &matrix->values[2 * slot], VALUE_BYTES);
            count += column >= 0;
        }
        matrix->row_starts[row] = (int32_t)count;
    }
}

static pc_status compute_sparse(ybus_job *job, const sparse_matrix *matrix)
{
    const uint64_t slots = count_slots(&job->plan);
    pc_buffer *values = nullptr;
    pc_buffer *columns = nullptr;
    pc_status status = pc_workload_buffer(&values, &job->work, slots * VALUE_BYTES, nullptr);
    if (!status)
        status = pc_workload_buffer(&columns, &job->work, slots * sizeof(int32_t), nullptr);
    if (!status)
        status = upload(job);
    if (!status)
        status = pc_workload_run(
            &job->work, &fill_sparse, 1,
            PC_LAUNCH(.grid = {divide_up(slots, BLOCK)}, .block = {BLOCK}),
            PC_ARGS(values, columns, job->runs, job->input, PC_BYTES(job->plan.layout)));
    if (!status)
        status = pc_buffer_read(values, 0, slots * VALUE_BYTES, matrix->values);
    if (!status)
        status = pc_buffer_read(columns, 0, slots * sizeof(int32_t), matrix->columns);
    if (!status)
        pack_slots(matrix, &job->plan);
    return status;
}

/* Zeroing memory here is quicker than fetching zeros from the device. */
static pc_status compute_dense(ybus_job *job, double *matrix)
{
    const size_t size = job->plan.layout.row_count;
    const sparse_matrix sparse = {
        .row_starts = calloc(size + 1, sizeof(int32_t)),
        .columns = calloc(count_slots(&job->plan), sizeof(int32_t)),
        .values = calloc(count_slots(&job->plan), VALUE_BYTES),
    };
    pc_status status = sparse.row_starts && sparse.columns && sparse.values
                           ? compute_sparse(job, &sparse)
                           : pc_fail_host_memory();
    for (size_t row = 0; !status && row < size; row++) {
        double *line = memset(&matrix[2 * row * size], 0, size * VALUE_BYTES);
        for (size_t i = (size_t)sparse.row_starts[row]; i < (size_t)sparse.row_starts[row + 1]; i++)
            memcpy(&line[2 * (size_t)sparse.columns[i]], &sparse.values[2 * i], VALUE_BYTES);
    }
    free(sparse.row_starts);
    free(sparse.columns);
    free(sparse.values);
    return status;
}

pc_status pc_power_grid_check(pc_power_grid_fault *fault, const pc_power_grid *grid)
{
    pc_ybus_plan plan;
    pc_status status = pc_ybus_plan_create(&plan, fault, grid);
    pc_ybus_plan_free(&plan);
    return status;
}

size_t pc_ybus_size(const pc_power_grid *grid)
{
    size_t size = 0;
    for (size_t i = 0; grid && grid->buses && i < grid->bus_count; i++)
        size += !grid->buses[i].is_isolated;
    return size;
}

size_t pc_ybus_capacity(const pc_power_grid *grid)
{
    return grid ? grid->bus_count + 2 * grid->branch_count : 0;
}

pc_status pc_ybus_sparse(int32_t *row_starts, int32_t *columns, double *values, pc_device *device,
                         const pc_power_grid *grid, const pc_job_options *options)
{
    ybus_job job;
    pc_status status = begin(&job, device, grid, options, row_starts && columns && values);
    if (!status)
        status = compute_sparse(&job, &(sparse_matrix){row_starts, columns, values});
    return end(&job, status);
}

pc_status pc_ybus_dense(double *matrix, pc_device *device, const pc_power_grid *grid,
                        const pc_job_options *options)
{
    ybus_job job;
    pc_status status = begin(&job, device, grid, options, matrix != nullptr);
    if (!status)
        status = compute_dense(&job, matrix);
    return end(&job, status);
}

/* A CPU runs a block's threads one after another, so there one thread zeroes a row fastest. */
static unsigned threads_a_row(const pc_device *device)
{
    return pc_device_get_info(device)->is_gpu ? BLOCK : 1;
}

pc_status pc_ybus_dense_on_device(pc_buffer *matrix, pc_device *device, const pc_power_grid *grid,
                                  const pc_job_options *options)
{
    ybus_job job;
    pc_status status = begin(&job, device, grid, options, matrix != nullptr);
    const uint64_t size = job.plan.layout.row_count;
    if (!status && pc_buffer_size(matrix) / VALUE_BYTES < size * size)
        status = pc_fail(PC_ERROR_ARGUMENT,
                         "a buffer of %" PRIu64 " bytes is too small for %" PRIu64 " x %" PRIu64
                         " complex doubles",
                         pc_buffer_size(matrix), size, size);
    if (!status)
        status = upload(&job);
    if (!status)
        status = pc_workload_run(&job.work, &fill_dense, 1,
                                 PC_LAUNCH(.grid = {size}, .block = {threads_a_row(device)}),
                                 PC_ARGS(matrix, job.runs, job.input, PC_BYTES(job.plan.layout)));
    return end(&job, status);
}
