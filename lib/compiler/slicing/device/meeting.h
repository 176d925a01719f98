/*
 * Barriers, votes and shuffles for any device. OpenCL wants every thread at the same barrier, so
 * the kernel becomes a loop around a single one: a thread runs until it must wait, says what for,
 * and comes here, as do the threads that have paused or finished.
 */
enum { PC_READY, PC_AT_BARRIER, PC_AT_WARP, PC_PAUSED, PC_FINISHED };
enum { PC_ALL_FINISHED, PC_GO_ON, PC_ALL_PAUSE };
#define PC_MAX_THREADS 1024
#define PC_BALLOT 32U /* in place of the lane to read from */

typedef struct pc_room {
    /* Three in rotation: one being written, one still being read, and one being cleared. */
    struct {
        pc_u32 seen[PC_FINISHED + 1], count;
    } rounds[3];
#if PC_WARPS
    pc_u32 masks[PC_MAX_THREADS], offers[PC_MAX_THREADS]; /* a mask of 0: not taking part */
#endif
} pc_room;

PC_FUNCTION void pc_clear_round(PC_SHARED pc_room *room, pc_u32 round)
{
    if (pc_is_first_thread()) {
        room->rounds[round].seen[PC_AT_BARRIER] = 0;
        room->rounds[round].seen[PC_AT_WARP] = 0;
        room->rounds[round].seen[PC_PAUSED] = 0;
        room->rounds[round].count = 0;
    }
}

#if PC_WARPS
#define pc_lane() (pc_thread() % 32)
#define pc_segment(width) (pc_lane() & ~((width) - 1))

PC_FUNCTION pc_u32 pc_source_of_shuffle(pc_u32 lane, pc_u32 width)
{
    return pc_segment(width) | (lane & (width - 1));
}

PC_FUNCTION pc_u32 pc_source_of_shuffle_up(pc_u32 by, pc_u32 width)
{
    return pc_lane() - pc_segment(width) >= by % 32 ? pc_lane() - by % 32 : pc_lane();
}

PC_FUNCTION pc_u32 pc_source_of_shuffle_down(pc_u32 by, pc_u32 width)
{
    return pc_lane() + by % 32 < pc_segment(width) + width ? pc_lane() + by % 32 : pc_lane();
}

PC_FUNCTION pc_u32 pc_source_of_shuffle_xor(pc_u32 bits, pc_u32 width)
{
    return (pc_lane() ^ bits % 32) < pc_segment(width) + width ? pc_lane() ^ bits % 32 : pc_lane();
}

/* False while one of the mask's lanes has another exchange to make first. */
PC_FUNCTION bool pc_exchange(PC_SHARED pc_room *room, pc_u32 mask, pc_u32 source, pc_u32 *value)
{
    const pc_u32 first = pc_thread() - pc_lane();
    pc_u32 present = 0, ballot = 0;
    for (pc_u32 lane = 0; lane < 32 && first + lane < pc_threads(); lane++) {
        pc_u32 theirs = mask >> lane & 1 ? room->masks[first + lane] : 0;
        if (theirs && theirs != mask)
            return false;
        present |= (pc_u32)(theirs != 0) << lane;
        ballot |= (pc_u32)(theirs && room->offers[first + lane]) << lane;
    }
    if (source == PC_BALLOT)
        *value = ballot;
    else /* An absent lane's value is undefined, but reductions count on NVIDIA's zero. */
        *value = present >> source & 1 ? room->offers[first + source] : 0;
    return true;
}
#endif

/* Makes the threads that may go on PC_READY, with what they were waiting for in *value. */
PC_FUNCTION pc_u32 pc_meet(PC_SHARED pc_room *room, pc_u32 *round, pc_u32 *wait, pc_u32 *value,
                           pc_u32 mask, pc_u32 source)
{
    const pc_u32 now = *round;
    *round = now == 2 ? 0 : now + 1;
    pc_clear_round(room, *round);
    room->rounds[now].seen[*wait] = 1;
    if (PC_COUNTS && *wait == PC_AT_BARRIER && *value)
        pc_atomic_add(&room->rounds[now].count, 1U);
#if PC_WARPS
    room->masks[pc_thread()] = *wait == PC_AT_WARP ? mask : 0;
    room->offers[pc_thread()] = *value;
#endif
    pc_block_barrier();

    const bool pauses = PC_PAUSES && room->rounds[now].seen[PC_PAUSED];
    const bool exchanges = PC_WARPS && room->rounds[now].seen[PC_AT_WARP];
    const bool waits = room->rounds[now].seen[PC_AT_BARRIER];
    if (*wait == PC_PAUSED)
        *wait = PC_READY;
    if (*wait == PC_AT_BARRIER && !pauses && !exchanges) {
        *wait = PC_READY;
        *value = PC_COUNTS ? room->rounds[now].count : 0;
    }
#if PC_WARPS
    if (*wait == PC_AT_WARP && !pauses && pc_exchange(room, mask, source, value))
        *wait = PC_READY;
    pc_block_barrier();
#endif
    return pauses ? PC_ALL_PAUSE : waits || exchanges ? PC_GO_ON : PC_ALL_FINISHED;
}
