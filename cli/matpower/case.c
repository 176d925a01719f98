#include "case.h"

#include "script.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The columns that bear on the matrix, counted from 0. */
enum { BUS_I, BUS_TYPE, GS = 4, BS };
enum { F_BUS, T_BUS, BR_R, BR_X, BR_B, TAP = 8, SHIFT, BR_STATUS };
enum { ISOLATED = 4 };

typedef struct field {
    const char *name;
    size_t position; /* among the outputs of a function in version 1 of the format */
    size_t columns;  /* at least */
    unsigned used_columns;
} field;

static const field base_field = {"baseMVA", 0, 1, 1};
static const field bus_field = {"bus", 1, BS + 1,
                                1U << BUS_I | 1U << BUS_TYPE | 1U << GS | 1U << BS};
static const field branch_field = {
    "branch",
    3,
    BR_STATUS + 1,
    1U << F_BUS | 1U << T_BUS | 1U << BR_R | 1U << BR_X | 1U << BR_B | 1U << TAP | 1U << SHIFT |
        1U << BR_STATUS,
};

static bool check_columns(const matlab_workspace *space, const matlab_variable *table,
                          const field *wanted, const char *name)
{
    if (table->doubt.reason)
        return matlab_fail_doubt(space, &table->doubt, name);
    if (table->value.rows == 0)
        return true;
    if (table->value.columns < wanted->columns)
        return matlab_fail(space, table->statement, "%s has %zu columns, and needs at least %zu",
                           name, table->value.columns, wanted->columns);
    for (size_t column = 0; column < wanted->columns; column++)
        if (wanted->used_columns >> column & 1 && matlab_column_doubt(table, column))
            return matlab_fail_doubt(space, matlab_column_doubt(table, column), name);
    return true;
}

static const matlab_variable *find_field(matlab_workspace *space, const matlab_names *outputs,
                                         const field *wanted)
{
    char name[128];
    const bool is_version_1 = outputs->count > branch_field.position;
    const matlab_token output = outputs->count ? outputs->items[is_version_1 ? wanted->position : 0]
                                               : matlab_first_token("mpc");
    snprintf(name, sizeof name, "%.*s%s%s", (int)output.length, output.start,
             is_version_1 ? "" : ".", is_version_1 ? "" : wanted->name);

    const matlab_token token = matlab_first_token(name);
    const matlab_variable *variable = matlab_find(space, &token);
    if (!variable)
        (void)cli_fail("%s never sets %s; it is truncated, or not a MATPOWER case",
                       space->input->name, name);
    return variable && check_columns(space, variable, wanted, name) ? variable : nullptr;
}

static const char *place_of(const matlab_variable *table, size_t row)
{
    return table->value.row_places && row < table->value.rows ? table->value.row_places[row]
                                                              : table->statement;
}

static bool read_bus_number(int64_t *number, double value, const matlab_workspace *space,
                            const char *place)
{
    if (!(fabs(value) <= 0x1p53) || value != floor(value))
        return matlab_fail(space, place, "%.17g is not a bus number", value);
    *number = (int64_t)value;
    return true;
}

static bool read_buses(pc_power_grid *grid, const matlab_workspace *space,
                       const matlab_variable *table)
{
    pc_bus *buses = calloc(table->value.rows + 1, sizeof *buses);
    if (!buses)
        return cli_fail_memory();
    grid->buses = buses;
    grid->bus_count = table->value.rows;
    for (size_t i = 0; i < grid->bus_count; i++) {
        const double *row = table->value.elements + i * table->value.columns;
        const double type = row[BUS_TYPE];
        if (type < 1 || type > ISOLATED || type != floor(type))
            return matlab_fail(space, place_of(table, i), "a bus's type is 1 to 4, not %g", type);
        buses[i] = (pc_bus){.gs = row[GS], .bs = row[BS], .is_isolated = type == ISOLATED};
        if (!read_bus_number(&buses[i].number, row[BUS_I], space, place_of(table, i)))
            return false;
    }
    return true;
}

static bool read_branches(pc_power_grid *grid, const matlab_workspace *space,
                          const matlab_variable *table)
{
    pc_branch *branches = calloc(table->value.rows + 1, sizeof *branches);
    if (!branches)
        return cli_fail_memory();
    grid->branches = branches;
    grid->branch_count = table->value.rows;
    for (size_t i = 0; i < grid->branch_count; i++) {
        const double *row = table->value.elements + i * table->value.columns;
        branches[i] = (pc_branch){
            .r = row[BR_R],
            .x = row[BR_X],
            .b = row[BR_B],
            .tap = row[TAP],
            .shift_degrees = row[SHIFT],
            .status = row[BR_STATUS],
        };
        if (!read_bus_number(&branches[i].from, row[F_BUS], space, place_of(table, i)) ||
            !read_bus_number(&branches[i].to, row[T_BUS], space, place_of(table, i)))
            return false;
    }
    return true;
}

static bool read_grid(pc_power_grid *grid, matlab_workspace *space, const matlab_names *outputs)
{
    const matlab_variable *buses = find_field(space, outputs, &bus_field);
    const matlab_variable *branches = find_field(space, outputs, &branch_field);
    const matlab_variable *base = find_field(space, outputs, &base_field);
    if (!buses || !branches || !base)
        return false;
    if (matlab_count(&base->value) != 1)
        return matlab_fail(space, base->statement, "baseMVA must be one number");
    grid->base_mva = base->value.scalar;
    if (!read_buses(grid, space, buses) || !read_branches(grid, space, branches))
        return false;

    pc_power_grid_fault fault;
    if (pc_power_grid_check(&fault, grid) == PC_OK)
        return true;
    const char *place = fault.branch ? place_of(branches, (size_t)(fault.branch - grid->branches))
                        : fault.bus  ? place_of(buses, (size_t)(fault.bus - grid->buses))
                                     : nullptr;
    return place ? matlab_fail(space, place, "%s", pc_last_error())
                 : cli_fail("%s: %s", space->input->name, pc_last_error());
}

bool matpower_read_case(pc_power_grid *grid, const cli_input *input)
{
    *grid = (pc_power_grid){.struct_size = sizeof *grid};
    matlab_workspace space;
    matlab_names outputs;
    bool ok = matlab_open_workspace(&space, input) && matlab_run(&outputs, &space) &&
              read_grid(grid, &space, &outputs);
    matlab_close_workspace(&space);
    return ok;
}

void matpower_free_case(pc_power_grid *grid)
{
    free((void *)grid->buses);
    free((void *)grid->branches);
}
