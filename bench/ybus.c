/*
 * Times the Y-bus beside one CPU core that follows the same plan, warm, as medians.
 *
 *     bench/ybus [CASE.m | BUSES | hub]...
 *
 * BUSES makes a grid of that size with 1.7 branches a bus. "hub" is a million branches to one bus.
 */
#include "cli/command.h"
#include "cli/matpower/case.h"
#include "kernels/ybus/plan.h"
#include "support.h"

#include <complex.h>

enum { HUB_BRANCHES = 1000000, MAX_DENSE_SIZE = 10000 };
/* The sizes of case2383wp and case9241pegase. */
enum { DENSE_TARGET_SIZE = 2383, SPARSE_TARGET_SIZE = 9241 };

typedef struct problem {
    pc_device *device;
    pc_power_grid grid;
    int32_t *row_starts, *columns;
    double complex *values;
    pc_buffer *dense;
} problem;

static void sparse_on_device(void *data)
{
    const problem *task = data;
    require(!pc_ybus_sparse(task->row_starts, task->columns, (double *)task->values, task->device,
                            &task->grid, nullptr));
}

static void dense_on_device(void *data)
{
    const problem *task = data;
    require(!pc_ybus_dense_on_device(task->dense, task->device, &task->grid, nullptr));
}

static void plan_alone(void *data)
{
    const problem *task = data;
    require(!pc_power_grid_check(nullptr, &task->grid));
}

static void zero_alone(void *data)
{
    const problem *task = data;
    require(!pc_buffer_zero(task->dense, 0, pc_buffer_size(task->dense)));
}

static void add_terms(double complex *mutual, double complex *self, const pc_ybus_plan *plan,
                      uint32_t end)
{
    const Branch *branch = &plan->branches[end / 2];
    const bool is_from = end % 2 == 0;
    const double complex tap = branch->ratio_real + I * branch->ratio_imaginary;
    const double scale = 1 / (creal(tap) * creal(tap) + cimag(tap) * cimag(tap));
    const double complex series =
        (branch->r - I * branch->x) * (1 / (branch->r * branch->r + branch->x * branch->x));
    *mutual -= series * (is_from ? tap : conj(tap)) * scale;
    *self += (series + I * branch->half_charging) * (is_from ? scale : 1);
}

/* Puts each row's diagonal entry first, which spares it some of the device's work. */
static void sparse_on_one_core(void *data)
{
    const problem *task = data;
    pc_ybus_plan plan;
    require(!pc_ybus_plan_create(&plan, nullptr, &task->grid));
    int32_t count = 0;
    for (uint32_t row = 0; row < plan.layout.row_count; row++) {
        double complex *self = &task->values[count];
        *self = ((const double complex *)plan.shunts)[row] / task->grid.base_mva;
        task->columns[count++] = (int32_t)row;
        for (uint32_t i = plan.row_ends[row]; i < plan.row_ends[row + 1]; i++) {
            const int32_t column = (int32_t)plan.rows[plan.ends[i] ^ 1];
            if (column != task->columns[count - 1]) {
                task->columns[count] = column;
                task->values[count++] = 0;
            }
            add_terms(&task->values[count - 1], self, &plan, plan.ends[i]);
        }
        task->row_starts[row + 1] = count;
    }
    pc_ybus_plan_free(&plan);
}

static pc_power_grid generate(size_t bus_count, bool is_hub)
{
    const size_t branch_count = is_hub ? bus_count : bus_count * 17 / 10;
    pc_bus *buses = allocate(bus_count, sizeof *buses);
    pc_branch *branches = allocate(branch_count, sizeof *branches);
    for (size_t i = 0; i < bus_count; i++)
        buses[i] = (pc_bus){.number = (int64_t)i, .bs = 1};
    for (size_t i = 0; i < branch_count; i++) {
        const size_t from = i * bus_count / branch_count;
        const size_t to = is_hub ? 0 : (from + 1 + i * i % 997) % bus_count;
        branches[i] = (pc_branch){(int64_t)from, (int64_t)to, 0.01, 0.1, 0.02, 0, 0, 1};
    }
    return *PC_POWER_GRID(.base_mva = 100, .buses = buses, .bus_count = bus_count,
                          .branches = branches, .branch_count = branch_count);
}

static pc_power_grid load(const char *name)
{
    uint64_t bus_count = HUB_BRANCHES;
    const bool is_hub = strcmp(name, "hub") == 0;
    if (is_hub || name[strspn(name, "0123456789")] == '\0') {
        require(is_hub || cli_parse_unsigned(&bus_count, name, 1, INT32_MAX, "BUSES"));
        return generate(bus_count, is_hub);
    }
    cli_input input;
    pc_power_grid grid;
    require(cli_read_text(&input, name, SIZE_MAX) && matpower_read_case(&grid, &input));
    cli_free_input(&input);
    return grid;
}

static void measure(pc_device *device, const char *name)
{
    problem task = {.device = device, .grid = load(name)};
    const size_t size = pc_ybus_size(&task.grid);
    task.row_starts = allocate(size + 1, sizeof(int32_t));
    task.columns = allocate(pc_ybus_capacity(&task.grid), sizeof(int32_t));
    task.values = allocate(pc_ybus_capacity(&task.grid), sizeof(double complex));

    const double sparse = median_ms(sparse_on_device, &task);
    const double one_core = median_ms(sparse_on_one_core, &task);
    const char *slash = strrchr(name, '/'), *short_name = slash ? slash + 1 : name;
    const double plan = median_ms(plan_alone, &task);
    double dense = NAN, zeroing = NAN;
    if (size <= MAX_DENSE_SIZE) {
        require(
            !pc_buffer_create(&task.dense, device, size * size * sizeof(double complex), nullptr));
        dense = median_ms(dense_on_device, &task);
        zeroing = median_ms(zero_alone, &task);
    }
    add_row("Y-bus", short_name,
            FIGURES({"buses", (double)size}, {"sparse ms", sparse}, {"its plan ms", plan},
                    {"one core ms", one_core}, {"speed-up", one_core / sparse}, {"dense ms", dense},
                    {"zeroing ms", zeroing}),
            nullptr);
    if (size == DENSE_TARGET_SIZE)
        offer_figure(TARGET_YBUS_DENSE, dense, short_name);
    if (size == SPARSE_TARGET_SIZE)
        offer_figure(TARGET_YBUS_SPARSE, sparse, short_name);

    pc_buffer_destroy(task.dense);
    free(task.values);
    free(task.columns);
    free(task.row_starts);
    matpower_free_case(&task.grid);
}

int main(int argc, char **argv)
{
    static const char *const defaults[] = {"300",     "2383", "9241", "100000",
                                           "1000000", "hub",  nullptr};
    pc_device *device = open_device();
    for (const char *const *name = argc > 1 ? (const char *const *)argv + 1 : defaults; *name;
         name++)
        measure(device, *name);
    pc_device_close(device);
    return EXIT_SUCCESS;
}
