#include "support/support.h"

#include "cli/matpower/case.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef double complex value;

typedef struct sparse {
    size_t size;
    int32_t *row_starts, *columns;
    value *values;
} sparse;

static sparse compute_sparse(const pc_power_grid *grid)
{
    sparse matrix = {
        .size = pc_ybus_size(grid),
        .row_starts = test_alloc((pc_ybus_size(grid) + 1) * sizeof(int32_t)),
        .columns = test_alloc(pc_ybus_capacity(grid) * sizeof(int32_t)),
        .values = test_alloc(pc_ybus_capacity(grid) * sizeof(value)),
    };
    ASSERT_OK(pc_ybus_sparse(matrix.row_starts, matrix.columns, (double *)matrix.values,
                             test_device(), grid, nullptr));
    return matrix;
}

/* Compares with a dense row, to 1e-12 of its largest entry. Leaves that row zeroed. */
static void assert_row(const sparse *matrix, size_t row, value *expected)
{
    double largest = 0;
    for (size_t column = 0; column < matrix->size; column++)
        largest = expected[column] != 0 ? fmax(largest, cabs(expected[column])) : largest;
    for (int32_t i = matrix->row_starts[row]; i < matrix->row_starts[row + 1]; i++) {
        if (i > matrix->row_starts[row] && matrix->columns[i] <= matrix->columns[i - 1])
            ck_abort_msg("the columns of row %zu do not ascend", row);
        expected[matrix->columns[i]] -= matrix->values[i];
    }
    for (size_t column = 0; column < matrix->size; column++)
        if (expected[column] != 0 && !(cabs(expected[column]) <= 1e-12 * largest))
            ck_abort_msg("entry (%zu, %zu) is off by %g", row, column, cabs(expected[column]));
    memset(expected, 0, matrix->size * sizeof(value));
}

/* ---- Against the textbook's formulas ---- */

static size_t row_of(const pc_power_grid *grid, int64_t number)
{
    size_t row = 0;
    const pc_bus *bus = grid->buses;
    for (; bus->number != number; bus++)
        row += !bus->is_isolated;
    return bus->is_isolated ? SIZE_MAX : row;
}

static void assert_textbook_values(const sparse *matrix, const pc_power_grid *grid)
{
    const size_t size = matrix->size;
    value *dense = test_alloc(size * size * sizeof(value));
    for (const pc_bus *bus = grid->buses; bus < grid->buses + grid->bus_count; bus++)
        if (!bus->is_isolated)
            dense[row_of(grid, bus->number) * (size + 1)] =
                (bus->gs + I * bus->bs) / grid->base_mva;
    for (size_t i = 0; i < grid->branch_count; i++) {
        const pc_branch *branch = &grid->branches[i];
        const size_t from = row_of(grid, branch->from);
        const size_t to = row_of(grid, branch->to);
        if (branch->status == 0 || from == SIZE_MAX || to == SIZE_MAX)
            continue;
        const value series = branch->status / (branch->r + I * branch->x);
        const value self = series + I * branch->status * branch->b / 2;
        const value tap =
            (branch->tap != 0 ? branch->tap : 1) * cexp(I * branch->shift_degrees * M_PI / 180);
        dense[from * size + from] += self / (tap * conj(tap));
        dense[from * size + to] -= series / conj(tap);
        dense[to * size + from] -= series / tap;
        dense[to * size + to] += self;
    }
    for (size_t row = 0; row < size; row++)
        assert_row(matrix, row, &dense[row * size]);
}

static double draw(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

/* The higher the skew, the more of the branches meet at the first few buses. */
static pc_power_grid random_grid(uint64_t seed, size_t bus_count, size_t branch_count, double skew)
{
    pc_bus *buses = test_alloc(bus_count * sizeof *buses);
    pc_branch *branches = test_alloc(branch_count * sizeof *branches + 1);
    const int64_t spacing = seed % 2 ? -(INT64_C(1) << 40) : 1;
    for (size_t i = 0; i < bus_count; i++)
        buses[i] = (pc_bus){.number = spacing * (int64_t)(i ^ 5), .is_isolated = i % 17 == 9};
    for (size_t i = 0; i < bus_count; i += 3) {
        buses[i].gs = draw(&seed);
        buses[i].bs = 40 * draw(&seed) - 20;
    }
    for (size_t i = 0; i < branch_count; i++) {
        pc_branch *branch = &branches[i];
        branch->from = buses[(size_t)(pow(draw(&seed), skew) * (double)bus_count)].number;
        branch->to = buses[(size_t)(pow(draw(&seed), skew) * (double)bus_count)].number;
        branch->r = i % 5 ? 0.1 * draw(&seed) : 0;
        branch->x = (i % 13 ? 1 : -1) * (0.01 + draw(&seed));
        branch->b = draw(&seed);
        branch->tap = i % 3 ? 0 : 0.9 + 0.2 * draw(&seed);
        branch->shift_degrees = i % 4 ? 0 : 60 * draw(&seed) - 30;
        branch->status = i % 11 == 10 ? 0 : i % 19 == 18 ? 2 : 1;
    }
    return *PC_POWER_GRID(.base_mva = 50, .buses = buses, .bus_count = bus_count,
                          .branches = branches, .branch_count = branch_count);
}

START_TEST(random_grids_match_the_textbook)
{
    for (uint64_t seed = 0; seed < 48; seed++) {
        const pc_power_grid grid = random_grid(seed, 1 + seed * seed / 12, seed % 6 * seed * 20,
                                               1 + (double)(seed % 4) * 2);
        const sparse matrix = compute_sparse(&grid);
        assert_textbook_values(&matrix, &grid);
    }
}
END_TEST

START_TEST(every_form_and_slicing_gives_the_same_bits)
{
    const pc_power_grid grid = random_grid(7, 90, 3000, 4);
    const sparse matrix = compute_sparse(&grid);
    const size_t bytes = matrix.size * matrix.size * sizeof(value);
    value *expected = test_alloc(bytes);
    for (size_t row = 0; row < matrix.size; row++)
        for (int32_t i = matrix.row_starts[row]; i < matrix.row_starts[row + 1]; i++)
            expected[row * matrix.size + (size_t)matrix.columns[i]] = matrix.values[i];

    test_knobs()->zero_slice = _i;
    double *dense = memset(test_alloc(bytes), 0xff, bytes);
    pc_buffer *on_device = test_buffer(bytes, dense);
    ASSERT_OK(pc_ybus_dense(dense, test_device(), &grid, nullptr));
    ASSERT_OK(pc_ybus_dense_on_device(on_device, test_device(), &grid, nullptr));
    ck_assert_mem_eq(dense, expected, bytes);
    ck_assert_mem_eq(test_read(on_device), expected, bytes);
}
END_TEST

START_TEST(a_hub_with_very_many_branches)
{
    enum { SPOKES = 200000 };
    pc_bus *buses = test_alloc((SPOKES + 1) * sizeof *buses);
    pc_branch *branches = test_alloc(SPOKES * sizeof *branches);
    for (int i = 0; i < SPOKES; i++) {
        buses[i + 1].number = i + 1;
        branches[i] = (pc_branch){.from = SPOKES - i, .to = 0, .x = 0.25, .status = 1};
    }
    const sparse matrix =
        compute_sparse(PC_POWER_GRID(.base_mva = 100, .buses = buses, .bus_count = SPOKES + 1,
                                     .branches = branches, .branch_count = SPOKES));
    ck_assert_int_eq(matrix.row_starts[1], SPOKES + 1);
    ck_assert_int_eq(matrix.row_starts[SPOKES + 1], 3 * SPOKES + 1);
    ck_assert(matrix.values[0] == -4.0 * SPOKES * I);
    for (int i = 1; i <= SPOKES; i++)
        if (matrix.columns[i] != i || matrix.values[i] != 4 * I)
            ck_abort_msg("entry (0, %d) is wrong", i);
}
END_TEST

/* ---- Against MATPOWER ---- */

static const char *const published_cases[] = {"case14",  "case33bw",   "case118",
                                              "case300", "case2383wp", "case9241pegase"};

static cli_input read_data(const char *name, const char *extension)
{
    cli_input input;
    const char *path = test_data_path(test_format("data/matpower/%s.%s", name, extension));
    ck_assert_msg(cli_read_text(&input, path, SIZE_MAX), "%s", cli_get_failure()->message);
    test_defer(input.data, free);
    return input;
}

START_TEST(published_cases_match_matpower)
{
    SKIP_WITHOUT_DATA();
    const cli_input input = read_data(published_cases[_i], "m");
    pc_power_grid grid;
    ck_assert_msg(matpower_read_case(&grid, &input), "%s", cli_get_failure()->message);
    const sparse matrix = compute_sparse(&grid);
    matpower_free_case(&grid);

    char *text = read_data(published_cases[_i], "ybus.mtx.gz").data;
    while (*text == '%')
        text = strchr(text, '\n') + 1;
    ck_assert_uint_eq(strtoul(text, nullptr, 10), matrix.size);
    text = strchr(text, '\n');
    value *expected = test_alloc(matrix.size * sizeof(value));
    size_t next_row = strtoul(text, &text, 10);
    for (size_t row = 0; row < matrix.size; row++) {
        for (; next_row == row + 1; next_row = strtoul(text, &text, 10)) {
            value *entry = &expected[strtoul(text, &text, 10) - 1];
            *entry = strtod(text, &text);
            *entry += I * strtod(text, &text);
        }
        assert_row(&matrix, row, expected);
    }
    ck_assert_uint_eq(next_row, 0);
}
END_TEST

/* ---- Bad input ---- */

START_TEST(bad_branches_are_named)
{
    static const struct {
        pc_branch branch;
        const char *story;
    } cases[] = {
        {{.from = 1, .to = 9, .x = 1, .status = 1}, "ends at an unknown bus"},
        {{.from = 9, .to = 1, .x = 1, .status = 0}, "starts at an unknown bus"},
        {{.from = 1, .to = 2, .status = 1}, "zero impedance"},
        {{.from = 1, .to = 2, .x = 1e-200, .status = 1}, "zero impedance"},
        {{.from = 1, .to = 2, .r = NAN, .x = 1, .status = 1}, "not a number"},
        {{.from = 1, .to = 2, .x = 1, .b = INFINITY, .status = 1}, "not a number"},
        {{.from = 1, .to = 2, .x = 1, .status = NAN}, "not a number"},
        {{.from = 1, .to = 2, .x = 1, .tap = 1e-200, .status = 1}, "tap ratio"},
    };
    const pc_bus buses[] = {{.number = 1}, {.number = 2}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const pc_branch branches[] = {{.from = 1, .to = 2, .status = 0}, cases[i].branch};
        pc_power_grid_fault fault;
        ASSERT_FAILS(
            pc_power_grid_check(&fault, PC_POWER_GRID(.base_mva = 1, .buses = buses, .bus_count = 2,
                                                      .branches = branches, .branch_count = 2)),
            PC_ERROR_ARGUMENT, "branch 2, from bus", cases[i].story);
        ck_assert_ptr_eq(fault.branch, &branches[1]);
    }
}
END_TEST

START_TEST(bad_grids_and_outputs_are_refused)
{
    pc_bus buses[] = {{.number = 4}, {.number = 4}};
    pc_power_grid *grid = PC_POWER_GRID(.base_mva = 100, .buses = buses, .bus_count = 2);
    double dense[8];
    pc_device *device = test_device();
    ASSERT_FAILS(pc_ybus_dense(dense, device, grid, nullptr), PC_ERROR_ARGUMENT, "bus 4", "twice");
    buses[1] = (pc_bus){.number = 5, .bs = NAN};
    ASSERT_FAILS(pc_ybus_dense(dense, device, grid, nullptr), PC_ERROR_ARGUMENT, "bus 5", "shunt");
    buses[1].bs = 0;
    ASSERT_FAILS(pc_ybus_dense(nullptr, device, grid, nullptr), PC_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(pc_ybus_dense(dense, device, nullptr, nullptr), PC_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(pc_ybus_dense_on_device(test_buffer(63, nullptr), device, grid, nullptr),
                 PC_ERROR_ARGUMENT, "63 bytes", "2 x 2");
    const sig_atomic_t cancel = 1;
    ASSERT_FAILS(pc_ybus_dense(dense, device, grid, PC_JOB_OPTIONS(.cancel = &cancel)),
                 PC_ERROR_CANCELLED, "cancelled");
    grid->base_mva = 0;
    ASSERT_FAILS(pc_ybus_dense(dense, device, grid, nullptr), PC_ERROR_ARGUMENT, "base power");
    grid->bus_count = (size_t)INT32_MAX + 1;
    ASSERT_FAILS(pc_ybus_dense(dense, device, grid, nullptr), PC_ERROR_ARGUMENT, "32-bit");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_grids_match_the_textbook);
    tcase_add_loop_test(tests, every_form_and_slicing_gives_the_same_bits, 0, 2);
    tcase_add_test(tests, a_hub_with_very_many_branches);
    tcase_add_loop_test(tests, published_cases_match_matpower, 0, COUNT(published_cases));
    tcase_add_test(tests, bad_branches_are_named);
    tcase_add_test(tests, bad_grids_and_outputs_are_refused);
}
