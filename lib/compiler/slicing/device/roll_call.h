/* How threads on NVIDIA's hardware notice that others of their block have paused. */

/* Set before any thread of the launch exits in order to pause. */
PC_FUNCTION bool pc_some_thread_paused(PC_LAUNCH)
{
    pc_keep_here(control);
    pc_u32 site;
    /* Not a volatile load, for the reason given at pc_limit_at. */
    asm volatile("ld.global.u32 %0, [%1];" : "=r"(site) : "l"(&PC_REPORT->pause_site) : "memory");
    return site;
}

/* A barrier. Threads that are missing from it may just have finished. */
PC_FUNCTION bool pc_block_must_pause(PC_LAUNCH)
{
    return pc_rarely(pc_barrier_count(1) != slice->threads) &&
           pc_block_any(pc_some_thread_paused(PC_SAME_LAUNCH));
}

PC_FUNCTION bool pc_warp_must_pause(PC_LAUNCH, pc_u32 mask)
{
    if (!pc_rarely(pc_ballot(mask, 1) != mask))
        return false;
    pc_warp_barrier(mask);
    return pc_ballot(mask, pc_some_thread_paused(PC_SAME_LAUNCH));
}

/* True for the last thread to leave its block. */
PC_FUNCTION bool pc_depart(PC_SHARED pc_u32 *departed, pc_u32 threads)
{
    asm volatile("fence.acq_rel.cta;" : : : "memory");
    if (pc_atomic_add(departed, 1U) + 1 != threads)
        return false;
    asm volatile("fence.acq_rel.cta;" : : : "memory");
    return true;
}

PC_FUNCTION bool pc_unit_has_paused(PC_LAUNCH)
{
    if (!pc_some_thread_paused(PC_SAME_LAUNCH))
        return false;
    pc_u32 index = pc_first_probe(slice), owner;
#pragma unroll 1
    for (pc_u32 probes = slice->slots; (owner = pc_peek(&pc_owners(1)[index])) && --probes;
         index = pc_next_probe(slice, index))
        if (owner == pc_unit() + 1)
            break;
    return owner == pc_unit() + 1;
}

/* For a value that every lane has restored alike; see pc_vote_in_step. */
PC_FUNCTION pc_u64 pc_agreed(pc_u64 value)
{
    return (pc_u64)pc_shuffle(~0U, (pc_u32)(value >> 32), 0, 32) << 32 |
           pc_shuffle(~0U, (pc_u32)value, 0, 32);
}
