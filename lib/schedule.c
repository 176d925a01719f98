#include "schedule.h"

#include "arithmetic.h"
#include "error.h"

#include <math.h>

enum {
    PACKED_THREADS = 256,
    MAX_TINY_BLOCK = 64,
    /* Packing needs a second compilation, and must leave enough units to fill the device. */
    MIN_PACKED_UNITS_PER_COMPUTE_UNIT = 16,
    /* Past this many waves a launch, its ragged end costs less than skipping the surplus would. */
    MANY_WAVES = 100,
    MAX_GROWTH = 8,
    SHARED_PADDING = 16,
    /* Repeating blocks must leave a large GPU many waves of units. */
    MIN_REPEATING_UNITS = 1 << 15,
    MAX_REPEATS = 8,
    MAX_TURNS_IN_STRIP = 8192,
};

/* What a compute unit does in a nanosecond, in the front end's units of cost, at its slowest. */
static const double slowest_gpu_cost_per_ns = 16, slowest_processor_cost_per_ns = 0.25;
/* What it takes a compute unit to skip a unit of up to 256 threads. */
static const double skip_ns_per_compute_unit = 100;
/* Without a clock: the first guess at one wave's strip, and the least that timing can show. */
static const double guessed_strip_ns = 100e3, shortest_strip_ns = 5e3;

static uint64_t aligned(uint64_t bytes)
{
    return round_up(bytes, 128);
}

/* In a bank, each slot has an owner and a place in the list of those in use. */
static uint64_t bank_header_bytes(uint64_t slots)
{
    return aligned(slots * 2 * sizeof(pc_u32));
}

unsigned pc_schedule_pack(const struct program *program, const unsigned block[3], uint64_t blocks,
                          const pc_device_info *device)
{
    unsigned threads = block[0] * block[1] * block[2];
    if (!program->can_pack || threads > MAX_TINY_BLOCK || block[2] > 1)
        return 1;
    uint64_t pack = least(least(PACKED_THREADS, device->max_block_threads) / threads,
                          device->max_block[block[1] == 1 ? 1 : 2]);
    uint64_t needed = (uint64_t)MIN_PACKED_UNITS_PER_COMPUTE_UNIT * device->compute_units;
    return pack > 1 && blocks / pack >= needed ? (unsigned)pack : 1;
}

static unsigned unit_threads(const struct schedule *schedule)
{
    return schedule->unit[0] * schedule->unit[1] * schedule->unit[2];
}

static bool has_clock(const struct schedule *schedule)
{
    return schedule->input.ticks_per_ns > 0;
}

static double skip_ns(const struct schedule *schedule)
{
    return skip_ns_per_compute_unit / schedule->input.compute_units *
           fmax(1, unit_threads(schedule) / 256.0);
}

/* How many units surely fit in a slice, whatever their data. */
static double surely_short_units(const struct schedule *schedule)
{
    const struct schedule_input *input = &schedule->input;
    if (!input->program->thread_cost)
        return 0;
    double unit_ns = (double)(input->program->thread_cost * schedule->slice.repeats) *
                     fmax(unit_threads(schedule), 32) /
                     (input->is_gpu ? slowest_gpu_cost_per_ns : slowest_processor_cost_per_ns) /
                     input->compute_units;
    return input->slice_ns / (unit_ns + skip_ns(schedule));
}

/* The most fresh units that keep the promise even if every one of them turns out costly. */
static double most_fresh_units(const struct schedule *schedule)
{
    const struct schedule_input *input = &schedule->input;
    double most = input->slice_ns / 4 / skip_ns(schedule);
    if (!has_clock(schedule) && input->program->thread_cost)
        most = 4 * surely_short_units(schedule);
    else if (!has_clock(schedule))
        most = schedule->strips * input->resident_units;
    most = fmax(most, 2.0 * input->resident_units);
    return fmin(most, (double)least(PC_MARKS, PC_MAX_LAUNCH_BLOCKS / schedule->slice.unit_blocks));
}

static void offer(struct schedule *schedule, double units)
{
    schedule->fresh_units = (uint32_t)fmax(1, fmin(units, most_fresh_units(schedule)));
}

/* The most units that can newly pause in one launch. New ones start in finished warps' room. */
static uint32_t most_pausing(const struct schedule *schedule)
{
    const struct schedule_input *input = &schedule->input;
    const bool stay_whole = input->program->pauses_whole_blocks;
    return (stay_whole ? input->resident_units : input->shrunk_units) + schedule->slice.crowd;
}

static pc_status lay_out_banks(struct schedule *schedule)
{
    const struct schedule_input *input = &schedule->input;
    const struct program *program = input->program;
    pc_slice *slice = &schedule->slice;
    uint64_t shared = program->static_shared_bytes + input->shared_bytes +
                      SHARED_PADDING * (uint64_t)program->shared_regions;
    slice->frames_at = (pc_u32)(sizeof(pc_slot) + aligned(shared));
    slice->slot_bytes = slice->frames_at + aligned(program->frame_bytes * unit_threads(schedule));
    slice->crowd = has_clock(schedule) ? 0 : input->resident_units;

    /* Room for those that usually resume, and all that can join them. Hashing needs some free. */
    const uint64_t most = most_pausing(schedule);
    uint64_t wanted = least(2 * least(schedule->units, UINT32_MAX),
                            most + least(most, 2ULL * input->resident_units));
    uint64_t affordable = input->max_pause_bytes / 2 / (slice->slot_bytes + bank_header_bytes(1));
    if (!affordable)
        return pc_fail(PC_ERROR_MEMORY,
                       "pausing a block of this kernel takes %llu bytes of device memory, and only "
                       "%llu are to be had: use smaller blocks or smaller private arrays",
                       2 * slice->slot_bytes, (unsigned long long)input->max_pause_bytes);
    slice->slots = (pc_u32)least(wanted, affordable);
    slice->bank_at[1] = bank_header_bytes(slice->slots) + slice->slots * slice->slot_bytes;
    schedule->pause_bytes = 2 * slice->bank_at[1];
    return PC_OK;
}

/* It follows from the job alone, so that a checkpoint's units mean the same on any device. */
static pc_u32 repeats_for(const struct schedule_input *input)
{
    uint64_t repeats = (input->end_block - input->first_block) / input->pack / MIN_REPEATING_UNITS;
    return input->program->can_repeat && repeats ? (pc_u32)least(repeats, MAX_REPEATS) : 1;
}

pc_status pc_schedule_start(struct schedule *schedule, const struct schedule_input *input)
{
    const pc_u32 repeats = repeats_for(input);
    *schedule = (struct schedule){
        .input = *input,
        .unit = {input->block[0], input->block[1], input->block[2]},
        .slice = {.grid = {input->grid[0], input->grid[1], input->grid[2]},
                  .global_offset = {input->global_offset[0], input->global_offset[1],
                                    input->global_offset[2]},
                  .dimensions = input->dimensions,
                  .shared_bytes = (pc_u32)input->shared_bytes,
                  .pack = input->pack,
                  .repeats = repeats,
                  .unit_blocks = input->pack * repeats},
        .units = divide_up(input->end_block - input->first_block, (uint64_t)input->pack * repeats),
        .strips = fmax(1, input->slice_ns / guessed_strip_ns),
    };
    if (input->pack > 1) {
        bool on_y = input->block[1] == 1;
        schedule->unit[on_y ? 1 : 2] = input->pack;
        *(on_y ? &schedule->slice.pack_mask_y : &schedule->slice.pack_mask_z) = UINT32_MAX;
    }
    schedule->slice.threads = unit_threads(schedule);

    /* Only a deadline and a bound on each block together make a bold first launch safe. */
    double first = input->resident_units;
    if (input->program->loops_pause || has_clock(schedule))
        first = fmax(most_fresh_units(schedule) / 3, 2 * first);
    offer(schedule, fmax(first, surely_short_units(schedule)));
    return input->program->frame_bytes ? lay_out_banks(schedule) : PC_OK;
}

/* No launch holds more blocks than the widest axis, so a longer one wraps at most once. */
static pc_axis axis_from(uint64_t position, uint64_t size)
{
    uint64_t width = least(size, PC_MAX_LAUNCH_BLOCKS);
    unsigned shift = 31;
    while (1ULL << (shift - 31) < width)
        shift++;
    return (pc_axis){.start = (pc_u32)(width - least(size - position, width)),
                     .width = (pc_u32)width,
                     .multiplier = (pc_u32)divide_up(1ULL << shift, width),
                     .shift = shift};
}

static void place(pc_slice *slice, uint64_t block)
{
    uint64_t row = block / slice->grid[0];
    slice->first_block = block;
    slice->origin[0] = block % slice->grid[0];
    slice->origin[1] = row % slice->grid[1];
    slice->origin[2] = row / slice->grid[1];
    slice->x = axis_from(slice->origin[0], slice->grid[0]);
    slice->y = axis_from(slice->origin[1], slice->grid[1]);
}

static uint64_t allowance(const struct schedule *schedule)
{
    const struct schedule_input *input = &schedule->input;
    const pc_slice *slice = &schedule->slice;
    if (has_clock(schedule)) {
        double skipping = (slice->units - slice->forced) * skip_ns(schedule);
        double ns = input->slice_ns - fmin(skipping, input->slice_ns / 4);
        return (uint64_t)fmin(ns * input->ticks_per_ns, 0x1p40);
    }
    double strips = schedule->strips / (double)divide_up(slice->units, input->resident_units);
    unsigned most = input->max_turns ? input->max_turns / MAX_TURNS_IN_STRIP : INT32_MAX;
    return (uint64_t)fmax(0, fmin(strips, most) - 1);
}

bool pc_schedule_next(struct schedule *schedule, uint32_t serial)
{
    const struct schedule_input *input = &schedule->input;
    pc_slice *slice = &schedule->slice;
    if (schedule->next == schedule->units && !schedule->paused)
        return false;

    uint64_t fresh = least(schedule->units - schedule->next, schedule->fresh_units);
    fresh = least(fresh, input->max_units - schedule->paused);
    if (slice->slots && slice->slots - schedule->paused < most_pausing(schedule))
        fresh = least(fresh, slice->slots - schedule->paused);
    slice->serial = serial;
    slice->resumed = schedule->paused;
    slice->units = schedule->paused + (pc_u32)fresh;
    slice->retried = (pc_u32)least(fresh, schedule->retried_end - schedule->next);
    slice->first_mark = (pc_u32)(schedule->next % PC_MARKS);
    place(slice, input->first_block + schedule->next * slice->unit_blocks);
    slice->blocks =
        fresh ? (pc_u32)least(fresh * slice->unit_blocks, input->end_block - slice->first_block)
              : 0;

    slice->slots_at = bank_header_bytes(slice->slots);

    bool is_short = slice->units <= surely_short_units(schedule) ||
                    (!has_clock(schedule) && !input->program->frame_bytes);
    slice->forced = is_short ? slice->units : (pc_u32)least(slice->units, input->resident_units);
    /* Paused blocks may be waiting for a skipped one. Ever less often, so that few pile up. */
    bool is_stuck = schedule->stalls && !(schedule->stalls & (schedule->stalls - 1));
    if (is_stuck && fresh && slice->forced <= slice->resumed)
        slice->forced = slice->resumed + 1;
    uint64_t special = slice->resumed + slice->retried;
    slice->first_ordinary = is_short && !special ? 1 : (pc_u32)fmax(slice->forced, (double)special);
    slice->ordinary = slice->units - (pc_u32)least(slice->units, slice->first_ordinary + 1ULL);
    slice->allowance = allowance(schedule);
    return true;
}

bool pc_schedule_needs_report(const struct schedule *schedule)
{
    return schedule->input.program->reports || schedule->slice.forced < schedule->slice.units;
}

static void learn(struct schedule *schedule, const pc_report *report, double device_ns)
{
    const struct schedule_input *input = &schedule->input;
    double wave = input->resident_units;
    double started = schedule->slice.units - report->skipped;
    if (!has_clock(schedule) && report->paused) {
        double fitting = schedule->strips * fmin(2, input->slice_ns / device_ns);
        schedule->strips = fmax(1, fmin(fitting, input->slice_ns / shortest_strip_ns));
    }
    schedule->unit_ns = device_ns / started;
    double fitting = input->slice_ns / (schedule->unit_ns + skip_ns(schedule));
    fitting = fmin(fitting, MAX_GROWTH * started);
    if (!has_clock(schedule) && !report->paused)
        offer(schedule, fmax(fitting, wave));
    else
        offer(schedule, fitting > MANY_WAVES * wave ? 0.9 * fitting : 1.25 * fitting + 2 * wave);
}

void pc_schedule_record(struct schedule *schedule, const pc_report *report, double device_ns)
{
    pc_slice *slice = &schedule->slice;
    uint64_t launched_end = schedule->next + (slice->units - slice->resumed);
    if (launched_end > schedule->retried_end)
        schedule->retried_end = launched_end;
    const uint64_t next = launched_end - report->skipped;
    schedule->stalls =
        next + schedule->paused > schedule->next + report->paused ? 0 : schedule->stalls + 1;
    schedule->next = next;
    schedule->paused = report->paused;
    schedule->block_pauses += (uint64_t)report->paused * slice->unit_blocks;
    schedule->paused_done = report->pause_done / 65536.0;

    pc_u64 filled = slice->bank_at[1];
    slice->bank_at[1] = slice->bank_at[0];
    slice->bank_at[0] = filled;
    if (schedule->next < schedule->units || schedule->paused)
        learn(schedule, report, fmax(device_ns, 1));
}

double pc_schedule_expected_ns(const struct schedule *schedule)
{
    const struct schedule_input *input = &schedule->input;
    const pc_slice *slice = &schedule->slice;
    double deadline_ns =
        has_clock(schedule) ? (double)slice->allowance / input->ticks_per_ns : input->slice_ns;
    return slice->resumed ? deadline_ns : fmin(schedule->unit_ns * slice->units, deadline_ns);
}

static uint64_t units_done(const struct schedule *schedule)
{
    return schedule->next - least(schedule->paused, schedule->next);
}

uint64_t pc_schedule_blocks_done(const struct schedule *schedule)
{
    const struct schedule_input *input = &schedule->input;
    return units_done(schedule) == schedule->units
               ? input->end_block - input->first_block
               : units_done(schedule) * schedule->slice.unit_blocks;
}

double pc_schedule_fraction(const struct schedule *schedule)
{
    double done = (double)units_done(schedule) + schedule->paused * schedule->paused_done;
    return fmin(1, done / (double)schedule->units);
}
