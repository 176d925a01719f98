/* How a unit decides whether to run, and finds its place in the user's grid. */
#define PC_LAUNCH const pc_slice *slice, PC_GLOBAL pc_control *control, PC_GLOBAL pc_byte *banks
#define PC_SAME_LAUNCH slice, control, banks
#define PC_THIS_LAUNCH &pc_given, pc_control_area, pc_pause_area
#define PC_REPORT (&control->reports[slice->serial & 1])
#define PC_CLOCK (PC_GLOBALTIMER || PC_CYCLE_COUNTER)

#if PC_CLOCK
PC_FUNCTION pc_u64 pc_now(void)
{
#if PC_GLOBALTIMER
    pc_u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
#else
    return (pc_u64)__builtin_readcyclecounter();
#endif
}

/* A fence would slow a tiny job, and a thread that sees an old deadline merely stops early. */
PC_FUNCTION void pc_stamp_deadline(PC_LAUNCH)
{
    volatile PC_GLOBAL pc_control *stamp = control;
    stamp->deadline = pc_now() + slice->allowance;
    stamp->deadline_serial = slice->serial;
}

/* Quick to get, but it may be an earlier launch's. */
PC_FUNCTION pc_u64 pc_cached_deadline(PC_LAUNCH)
{
    pc_u64 cached = 0;
#if PC_GLOBALTIMER
    asm volatile("ld.global.ca.u64 %0, [%1];" : "=l"(cached) : "l"(&control->deadline));
#endif
    return cached;
}

PC_FUNCTION pc_u64 pc_deadline(PC_LAUNCH)
{
    volatile PC_GLOBAL pc_control *stamp = control;
    return stamp->deadline_serial == slice->serial ? stamp->deadline : pc_now() + slice->allowance;
}

/* A busy processor may be slow to start the first unit, and until then there is no deadline. */
PC_FUNCTION bool pc_is_late(PC_LAUNCH)
{
    pc_u64 deadline = pc_deadline(PC_SAME_LAUNCH);
    return pc_now() >= deadline || (PC_PAUSES && !PC_PTX && pc_peek(&PC_REPORT->paused));
}

/*
 * A thread keeps its deadline in one register, to about a microsecond, since no volatile load or
 * atomic may lie on a path that goes on round a loop. NVIDIA's compiler takes such a loop for a
 * spin wait, and then the lanes that part in it never run together again.
 */
#define pc_limit_at(time) ((pc_u32)((time) >> 10))
#define pc_limit(launch) pc_limit_at(pc_deadline(launch))
#define pc_has_reached(limit) ((int)(pc_limit_at(pc_now()) - (limit)) >= 0)
#else
#define pc_stamp_deadline(launch)
#define pc_is_late(launch) (PC_PAUSES && pc_peek(&PC_REPORT->paused) >= slice->crowd)
#define pc_limit(launch) ((pc_u32)slice->allowance)
#define pc_has_reached(limit) (!(limit)--)
#endif

#define pc_is_resumed(slice) (PC_PAUSES && pc_rarely(pc_unit() < (slice)->resumed))

/* Bank 0 is the one to resume from, and bank 1 the one to fill. */
#define pc_owners(bank) ((PC_GLOBAL pc_u32 *)(banks + slice->bank_at[bank]))
#define pc_slots_in_use(bank) (pc_owners(bank) + slice->slots)
#define pc_slot_at(bank, index)                                                     \
    ((PC_GLOBAL pc_slot *)((PC_GLOBAL pc_byte *)pc_owners(bank) + slice->slots_at + \
                           (index) * slice->slot_bytes))

/* The last to pause resumes first: it was being starved, and the hardware favours older blocks. */
#define pc_resumed_index() (pc_slots_in_use(0)[slice->resumed - 1 - pc_unit()])

/* Tells the host that the launch got as far as its last unit. */
PC_FUNCTION void pc_leave(PC_LAUNCH)
{
    if (pc_rarely(pc_unit() == slice->units - 1) && !pc_thread_here())
        PC_REPORT->finished = slice->serial;
}

/* The first thread's decision, for its whole unit. */
PC_FUNCTION bool pc_should_skip(PC_LAUNCH)
{
    pc_u32 fresh = pc_unit() - (PC_PAUSES ? slice->resumed : 0);
    PC_GLOBAL pc_byte *mark =
        (PC_GLOBAL pc_byte *)(control + 1) + (slice->first_mark + fresh) % PC_MARKS;
    if (fresh < slice->retried) {
        if (!*mark)
            return true;
        *mark = 0;
    }
    if (pc_unit() < slice->forced || !pc_is_late(PC_SAME_LAUNCH))
        return false;
    *mark = 1;
    if (pc_peek(&PC_REPORT->skipped) < slice->units - pc_unit())
        pc_atomic_max(&PC_REPORT->skipped, slice->units - pc_unit());
    return true;
}

PC_FUNCTION bool pc_first_thread_enters(PC_LAUNCH)
{
    if (pc_unit() == 0) {
        const pc_report blank = {0};
        pc_stamp_deadline(PC_SAME_LAUNCH);
        control->reports[~slice->serial & 1] = blank;
    }
    if (pc_is_resumed(slice)) {
        pc_owners(0)[pc_resumed_index()] = 0;
        return true;
    }
    bool skips = pc_should_skip(PC_SAME_LAUNCH);
    /* A short unit that has started is as good as finished, and its exits stay untouched. */
    if (PC_IS_SHORT || skips)
        pc_leave(PC_SAME_LAUNCH);
    return !skips;
}

/*
 * Whether this unit runs; and, for pc_has_reached, when its threads pause. Wherever threads may
 * meet or pause, it is also a barrier.
 */
#if PC_SHARED_VERDICT
PC_FUNCTION bool pc_enter(PC_LAUNCH, pc_u32 *limit, PC_SHARED pc_u32 *verdict)
{
    if (pc_is_first_thread())
        *verdict = pc_first_thread_enters(PC_SAME_LAUNCH) ? ~0U : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    *limit = PC_PAUSES ? pc_limit(PC_SAME_LAUNCH) : 0;
    /* PoCL adds barriers to loops that it takes every thread to run, which it judges loosely. */
    return *verdict > (PC_PAUSES ? pc_unit_thread(0) : 0);
}
#elif PC_PTX || !defined(__OPENCL_VERSION__)
PC_FUNCTION bool pc_enter(PC_LAUNCH, pc_u32 *limit)
{
#if PC_CLOCK
    /* A block that only copies memory lives for a microsecond, so most get by with one vote. */
    bool is_ordinary = pc_unit() - slice->first_ordinary < slice->ordinary;
    if (PC_PTX && PC_IS_SHORT && slice->forced == slice->units && !slice->retried) {
        /* The launch is sure to fit, so there is nothing to vote on. */
        if (!is_ordinary && pc_is_first_thread())
            pc_first_thread_enters(PC_SAME_LAUNCH);
        return true;
    }
    pc_u64 deadline = is_ordinary ? pc_cached_deadline(PC_SAME_LAUNCH) : 0;
    *limit = pc_limit_at(deadline);
    if (!pc_rarely(pc_vote_in_step(pc_now() >= deadline)))
        return true;
#endif
    bool skips = pc_vote_in_step(!pc_thread_here() && !pc_first_thread_enters(PC_SAME_LAUNCH));
    *limit = PC_PAUSES && !skips ? pc_limit(PC_SAME_LAUNCH) : 0;
    return !skips;
}
#else
PC_FUNCTION bool pc_enter(PC_LAUNCH, pc_u32 *limit)
{
    if (pc_is_first_thread())
        pc_first_thread_enters(PC_SAME_LAUNCH);
    return true;
}
#endif

/* What the user's code is told in place of the hardware's own indices. */
typedef struct pc_place {
    pc_u64 block[3], grid[3], global_offset[3], dimensions;
    pc_u32 thread[3], size[3];
} pc_place;

#define pc_wraps(axis, count) \
    ((pc_u32)((pc_u64)((axis).start + (count)) * (axis).multiplier >> (axis).shift))

/* False for a packed or repeated block past the end of the job. */
PC_FUNCTION bool pc_locate(pc_place *here, PC_LAUNCH, pc_u32 repeat)
{
    const pc_u32 packed[3] = {0, PC_PACKED ? slice->pack_mask_y : 0,
                              PC_PACKED ? slice->pack_mask_z : 0};
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        here->grid[axis] = slice->grid[axis];
        here->global_offset[axis] = slice->global_offset[axis];
        here->thread[axis] = pc_unit_thread(axis) & ~packed[axis];
        here->size[axis] = packed[axis] ? 1 : pc_unit_size(axis);
    }
    here->dimensions = slice->dimensions;
    pc_u32 count = (pc_unit_thread(1) & packed[1]) | (pc_unit_thread(2) & packed[2]);
    if (pc_is_resumed(slice)) {
        pc_u64 block = pc_slot_at(0, pc_resumed_index())->first_block + count;
        pc_u64 row = block / slice->grid[0];
        here->block[0] = block - row * slice->grid[0];
        here->block[2] = row / slice->grid[1];
        here->block[1] = row - here->block[2] * slice->grid[1];
        return true;
    }
    count += (pc_unit() - (PC_PAUSES ? slice->resumed : 0)) *
             (PC_PACKED || PC_REPEATS ? slice->unit_blocks : 1);
    count += repeat * (PC_PACKED ? slice->pack : 1);
    pc_u32 rows = pc_wraps(slice->x, count), planes = pc_wraps(slice->y, rows);
    here->block[0] = slice->origin[0] + count - rows * slice->grid[0];
    here->block[1] = slice->origin[1] + rows - planes * slice->grid[1];
    here->block[2] = slice->origin[2] + planes;
    return !(PC_PACKED || PC_REPEATS) || count < slice->blocks;
}

/* Ends the job, for the reason that the site stands for. */
PC_FUNCTION void pc_stop(PC_LAUNCH, pc_u32 site, pc_u64 value)
{
    pc_keep_here(control);
    if (!pc_peek(&PC_REPORT->stop_site) && !pc_atomic_swap_if(&PC_REPORT->stop_site, 0U, site))
        PC_REPORT->stop_value = value;
}
