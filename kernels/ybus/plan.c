#include "plan.h"

#include "error.h"
#include "options.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Within these, no product or sum in the kernel can overflow, and no divisor can vanish. */
static const double SMALLEST = 1e-50, LARGEST = 1e50;

static const uint32_t NO_ROW = UINT32_MAX;

/* What is needed only while the plan is made. */
typedef struct planner {
    const pc_power_grid *grid;
    pc_ybus_plan *plan;
    pc_power_grid_fault *fault;
    uint32_t *slots; /* a hash table of bus indices plus one */
    size_t slot_mask;
    bool is_scrambled;
    uint32_t *row_of_bus;
    uint32_t *ends_by_row;
    uint32_t *cursors;
} planner;

static bool is_moderate(double value)
{
    return fabs(value) <= LARGEST;
}

static bool is_divisor(double value)
{
    return is_moderate(value) && fabs(value) >= SMALLEST;
}

static pc_status check_shape(const pc_power_grid *grid)
{
    if (grid->bus_count == 0)
        return pc_fail(PC_ERROR_ARGUMENT, "the grid has no buses");
    if (!grid->buses || (grid->branch_count && !grid->branches))
        return pc_fail(PC_ERROR_ARGUMENT, "the grid's buses or branches are NULL");
    if (grid->bus_count > INT32_MAX || grid->branch_count > (INT32_MAX - grid->bus_count) / 2)
        return pc_fail(PC_ERROR_ARGUMENT, "%zu buses and %zu branches overflow 32-bit indices",
                       grid->bus_count, grid->branch_count);
    if (!is_divisor(grid->base_mva) || grid->base_mva < 0)
        return pc_fail(PC_ERROR_ARGUMENT, "the base power must be a positive number of MVA, not %g",
                       grid->base_mva);
    return PC_OK;
}

/* Returns where an array starts, in words, and moves past it. */
static uint64_t place(uint64_t *words, uint64_t count, size_t element_bytes)
{
    const uint64_t start = *words;
    *words += count * (element_bytes / sizeof(uint32_t));
    return start;
}

/*
 * One allocation holds the plan, with room for every bus and branch, and then the scratch. Room
 * that stays unused is zero, because a checkpoint knows its job by the bytes of its buffers.
 */
static pc_status allocate(planner *maker)
{
    const uint64_t buses = maker->grid->bus_count;
    const uint64_t ends = 2 * (uint64_t)maker->grid->branch_count;
    uint64_t slot_count = 2;
    while (slot_count < 2 * buses)
        slot_count *= 2;

    pc_ybus_plan *plan = maker->plan;
    uint64_t words = 0;
    place(&words, buses, 2 * sizeof(double));
    plan->layout.branches = place(&words, ends / 2, sizeof(Branch));
    plan->layout.rows = place(&words, ends, sizeof(uint32_t));
    plan->layout.ends = place(&words, ends, sizeof(uint32_t));
    plan->layout.row_ends = place(&words, buses + 1, sizeof(uint32_t));
    const uint64_t scratch = place(&words, slot_count + 2 * buses + ends, sizeof(uint32_t));
    void *block = words <= SIZE_MAX / sizeof(uint32_t) ? calloc(words, sizeof(uint32_t)) : nullptr;
    if (!block)
        return pc_fail_host_memory();

    uint32_t *word = block;
    plan->shunts = block;
    plan->branches = (void *)(word + plan->layout.branches);
    plan->rows = word + plan->layout.rows;
    plan->ends = word + plan->layout.ends;
    plan->row_ends = word + plan->layout.row_ends;
    plan->bytes = scratch * sizeof(uint32_t);
    maker->slots = word + scratch;
    maker->slot_mask = slot_count - 1;
    maker->row_of_bus = maker->slots + slot_count;
    maker->cursors = maker->row_of_bus + buses;
    maker->ends_by_row = maker->cursors + buses;
    return PC_OK;
}

/* Numbers that span less than the table cannot collide, and keep their locality unscrambled. */
static bool needs_scrambling(const pc_power_grid *grid, size_t slot_mask)
{
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    for (size_t i = 0; i < grid->bus_count; i++) {
        const int64_t number = grid->buses[i].number;
        lowest = number < lowest ? number : lowest;
        highest = number > highest ? number : highest;
    }
    return (uint64_t)highest - (uint64_t)lowest > slot_mask;
}

/* The slot that holds a bus, or the empty one where it belongs. */
static inline uint32_t *find_slot(const planner *maker, int64_t number)
{
    uint64_t hash = (uint64_t)number;
    for (int round = 0; maker->is_scrambled && round < 2; round++) {
        hash *= UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        uint32_t *slot = &maker->slots[hash & maker->slot_mask];
        if (!*slot || maker->grid->buses[*slot - 1].number == number)
            return slot;
    }
}

static pc_status fail_bus(const planner *maker, const pc_bus *bus, const char *story)
{
    maker->fault->bus = bus;
    return pc_fail(PC_ERROR_ARGUMENT, "bus %" PRId64 " %s", bus->number, story);
}

static pc_status add_buses(planner *maker)
{
    const pc_power_grid *grid = maker->grid;
    pc_ybus_plan *plan = maker->plan;
    maker->is_scrambled = needs_scrambling(grid, maker->slot_mask);
    uint32_t rows = 0;
    for (uint32_t i = 0; i < grid->bus_count; i++) {
        const pc_bus *bus = &grid->buses[i];
        uint32_t *slot = find_slot(maker, bus->number);
        if (*slot)
            return fail_bus(maker, bus, "is listed twice");
        *slot = i + 1;
        maker->row_of_bus[i] = bus->is_isolated ? NO_ROW : rows;
        if (bus->is_isolated)
            continue;
        if (!is_moderate(bus->gs) || !is_moderate(bus->bs))
            return fail_bus(maker, bus, "has a shunt that is not a number, or is beyond 1e50");
        plan->shunts[2 * (size_t)rows] = bus->gs;
        plan->shunts[2 * (size_t)rows + 1] = bus->bs;
        rows++;
    }
    plan->layout.row_count = rows;
    plan->layout.base_mva = grid->base_mva;
    return rows ? PC_OK : pc_fail(PC_ERROR_ARGUMENT, "every bus is isolated");
}

static pc_status fail_branch(const planner *maker, const pc_branch *branch, const char *story)
{
    maker->fault->branch = branch;
    return pc_fail(PC_ERROR_ARGUMENT, "branch %td, from bus %" PRId64 " to bus %" PRId64 ", %s",
                   branch - maker->grid->branches + 1, branch->from, branch->to, story);
}

/* Returns what is wrong with the branch, or NULL. */
static const char *convert_branch(Branch *to, const pc_branch *branch)
{
    *to = (Branch){
        .r = branch->r,
        .x = branch->x,
        .half_charging = branch->b * branch->status / 2,
        .ratio_real = branch->tap == 0 ? 1 : branch->tap,
    };
    if (branch->status != 1) {
        to->r /= branch->status;
        to->x /= branch->status;
    }
    if (!is_moderate(to->r) || !is_moderate(to->x) || !is_moderate(to->half_charging) ||
        !is_moderate(to->ratio_real) || !is_moderate(branch->shift_degrees))
        return "has a value that is not a number, or is beyond 1e50";
    if (!is_divisor(to->r) && !is_divisor(to->x))
        return "has zero impedance";
    if (!is_divisor(to->ratio_real))
        return "has a tap ratio below 1e-50";
    /* Phase shifters are rare, and devices differ in the last bit of a sine. */
    if (branch->shift_degrees != 0) {
        const double angle = M_PI / 180 * branch->shift_degrees;
        to->ratio_imaginary = to->ratio_real * sin(angle);
        to->ratio_real *= cos(angle);
    }
    return nullptr;
}

/* Leaves the number of each row's ends in row_ends[row + 1]. */
static pc_status add_branches(const planner *maker)
{
    pc_ybus_plan *plan = maker->plan;
    uint32_t ends = 0;
    for (size_t i = 0; i < maker->grid->branch_count; i++) {
        const pc_branch *branch = &maker->grid->branches[i];
        const uint32_t from_slot = *find_slot(maker, branch->from);
        const uint32_t to_slot = *find_slot(maker, branch->to);
        if (!from_slot || !to_slot)
            return fail_branch(maker, branch,
                               from_slot ? "ends at an unknown bus" : "starts at an unknown bus");
        const uint32_t from = maker->row_of_bus[from_slot - 1];
        const uint32_t to = maker->row_of_bus[to_slot - 1];
        if (branch->status == 0 || from == NO_ROW || to == NO_ROW)
            continue;
        const char *problem = convert_branch(&plan->branches[ends / 2], branch);
        if (problem)
            return fail_branch(maker, branch, problem);
        plan->rows[ends++] = from;
        plan->rows[ends++] = to;
        plan->row_ends[from + 1]++;
        plan->row_ends[to + 1]++;
    }
    plan->layout.end_count = ends;
    return PC_OK;
}

static void sort_ends(const planner *maker)
{
    pc_ybus_plan *plan = maker->plan;
    const uint32_t rows = plan->layout.row_count;
    const uint32_t ends = plan->layout.end_count;
    uint32_t most = 0;
    for (uint32_t row = 0; row < rows; row++) {
        most = plan->row_ends[row + 1] > most ? plan->row_ends[row + 1] : most;
        plan->row_ends[row + 1] += plan->row_ends[row];
    }
    plan->most_ends = most;

    memcpy(maker->cursors, plan->row_ends, rows * sizeof(uint32_t));
    for (uint32_t end = 0; end < ends; end++)
        maker->ends_by_row[maker->cursors[plan->rows[end]]++] = end;
    /* The far ends of that list come in order of column. */
    memcpy(maker->cursors, plan->row_ends, rows * sizeof(uint32_t));
    for (uint32_t i = 0; i < ends; i++) {
        const uint32_t far = maker->ends_by_row[i] ^ 1;
        plan->ends[maker->cursors[plan->rows[far]]++] = far;
    }
}

pc_status pc_ybus_plan_create(pc_ybus_plan *plan, pc_power_grid_fault *fault,
                              const pc_power_grid *grid)
{
    pc_power_grid_fault unwanted;
    pc_power_grid own;
    planner maker = {.grid = &own, .plan = plan, .fault = fault ? fault : &unwanted};
    *plan = (pc_ybus_plan){};
    *maker.fault = (pc_power_grid_fault){};
    pc_status status = grid ? pc_struct_read(&own, sizeof own, grid, "PC_POWER_GRID")
                            : pc_fail_null("the PC_POWER_GRID");
    if (!status)
        status = check_shape(&own);
    if (!status)
        status = allocate(&maker);
    if (!status)
        status = add_buses(&maker);
    if (!status)
        status = add_branches(&maker);
    if (!status)
        sort_ends(&maker);
    return status;
}

void pc_ybus_plan_free(pc_ybus_plan *plan)
{
    free(plan->shunts);
}
