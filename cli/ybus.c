#include "job.h"
#include "json.h"
#include "matpower/case.h"
#include "output.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_CASE_BYTES = 1 << 30 };

typedef struct sparse_matrix {
    size_t size;
    int32_t *row_starts;
    int32_t *columns;
    double *values;
} sparse_matrix;

static bool read_case(pc_power_grid *grid, const char *path)
{
    cli_input input;
    bool ok = cli_read_text(&input, path, MAX_CASE_BYTES) && matpower_read_case(grid, &input);
    cli_free_input(&input);
    return ok;
}

static bool compute(sparse_matrix *matrix, const pc_power_grid *grid, cli_job *job)
{
    const size_t capacity = pc_ybus_capacity(grid);
    *matrix = (sparse_matrix){
        .size = pc_ybus_size(grid),
        .row_starts = calloc(grid->bus_count + 1, sizeof(int32_t)),
        .columns = calloc(capacity, sizeof(int32_t)),
        .values = calloc(capacity, 2 * sizeof(double)),
    };
    if (!matrix->row_starts || !matrix->columns || !matrix->values)
        return cli_fail_memory();
    return cli_check(pc_ybus_sparse(matrix->row_starts, matrix->columns, matrix->values,
                                    job->device, grid, &job->options));
}

static bool is_zero(const double *value)
{
    return value[0] == 0 && value[1] == 0;
}

static size_t count_nonzeros(const sparse_matrix *matrix)
{
    size_t count = 0;
    for (size_t entry = 0; entry < (size_t)matrix->row_starts[matrix->size]; entry++)
        count += !is_zero(&matrix->values[2 * entry]);
    return count;
}

static bool write_matrix_market(const char *path, const sparse_matrix *matrix,
                                const pc_power_grid *grid)
{
    cli_output output;
    if (!cli_output_open(&output, path))
        return false;
    fputs("%%MatrixMarket matrix coordinate complex general\n"
          "% Y-bus in per unit; rows and columns follow the bus table\n",
          output.stream);
    for (size_t i = 0; i < grid->bus_count; i++)
        if (grid->buses[i].is_isolated)
            fprintf(output.stream, "%% isolated bus %" PRId64 " is left out\n",
                    grid->buses[i].number);
    fprintf(output.stream, "%zu %zu %zu\n", matrix->size, matrix->size, count_nonzeros(matrix));
    for (size_t row = 0; row < matrix->size; row++)
        for (int32_t entry = matrix->row_starts[row]; entry < matrix->row_starts[row + 1];
             entry++) {
            const double *value = &matrix->values[2 * (size_t)entry];
            if (!is_zero(value))
                fprintf(output.stream, "%zu %" PRId32 " %.17g %.17g\n", row + 1,
                        matrix->columns[entry] + 1, value[0], value[1]);
        }
    return cli_output_commit(&output);
}

static void describe(cli_job *job, const pc_power_grid *grid, const sparse_matrix *matrix)
{
    const size_t isolated = grid->bus_count - matrix->size;
    if (isolated)
        fprintf(stderr, "portcompute: %zu isolated %s left out (type 4), as in MATPOWER\n",
                isolated, isolated == 1 ? "bus is" : "buses are");
    cli_json_set_count(job->details, "buses", grid->bus_count);
    cli_json_set_count(job->details, "isolated_buses", isolated);
    cli_json_set_count(job->details, "branches", grid->branch_count);
    cli_json_set_count(job->details, "nonzeros", count_nonzeros(matrix));
}

static bool ybus(const cli_arguments *arguments, cli_job *job)
{
    const char *path = cli_option_value(arguments, "output");
    pc_power_grid grid = {};
    sparse_matrix matrix = {};
    bool ok = cli_job_spare(job, arguments->operands[0]) && cli_output_check(path) &&
              read_case(&grid, arguments->operands[0]) && cli_job_open_device(job, nullptr) &&
              compute(&matrix, &grid, job) && write_matrix_market(path, &matrix, &grid);
    if (ok)
        describe(job, &grid, &matrix);
    free(matrix.row_starts);
    free(matrix.columns);
    free(matrix.values);
    matpower_free_case(&grid);
    return ok;
}

static const cli_option options[] = {
    {"output", 'o', "FILE", "write here, not to standard output"},
    {},
};

const cli_command cli_ybus_command = {
    .name = "ybus",
    .synopsis = "CASE [-o FILE]",
    .summary = "Build the bus admittance matrix of a MATPOWER case",
    .details = "CASE is a MATPOWER .m file, perhaps gzipped, or - for standard input. The matrix\n"
               "is that of MATPOWER's makeYbus(ext2int(mpc)), written as Matrix Market.\n"
               "\n"
               "Example:\n"
               "  portcompute ybus case118.m -o ybus.mtx\n",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .is_job = true,
    .run = ybus,
};
