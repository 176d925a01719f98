/* How a thread decides to pause, and where it keeps its state. */

/* A site that the front end lists first in every kernel that pauses. */
#define PC_SITE_NO_SLOT 1

#define pc_at_most(room, most) ((room) < (most) ? (pc_u32)(room) : (most))

/* The next strip's turns, for a counter that may move `room` further and still be within bounds. */
#define PC_DEFINE_STRIP_TURNS(name, type)                                                \
    PC_FUNCTION pc_u32 name(type room, type step, pc_u32 most)                           \
    {                                                                                    \
        return room < step ? 1 : room / most >= step ? most : (pc_u32)(room / step) + 1; \
    }
PC_DEFINE_STRIP_TURNS(pc_strip_turns32, pc_u32)
PC_DEFINE_STRIP_TURNS(pc_strip_turns64, pc_u64)

#ifdef __OPENCL_VERSION__
#define pc_double_bits(value) as_ulong((double)(value))
#define pc_roughly_divide native_divide
#else
#define pc_double_bits(value) __double_as_longlong(value)
#define pc_roughly_divide __fdividef
#endif

PC_FUNCTION void pc_note_pause(PC_LAUNCH, pc_u32 site, float counter, float bound)
{
    pc_keep_here(control);
    /* A roll call is sure to see only what its own block wrote. */
    if (!PC_PTX && pc_peek(&PC_REPORT->pause_site))
        return;
    float done = pc_roughly_divide(counter, bound);
    pc_poke(&PC_REPORT->pause_done, done > 0 && done < 1 ? (pc_u32)(done * 65536) : 0);
    pc_poke(&PC_REPORT->pause_site, site);
#if PC_PTX
    asm volatile("fence.acq_rel.cta;" : : : "memory");
#endif
}

#define pc_first_probe(slice) ((pc_u32)((pc_u64)(pc_unit() * 2654435769U) * (slice)->slots >> 32))
#define pc_next_probe(slice, index) ((index) + 1 < (slice)->slots ? (index) + 1 : 0)

/* Every thread of a unit probes the same way, so all find one slot without waiting for another. */
PC_FUNCTION pc_u32 pc_find_slot(PC_LAUNCH)
{
    const pc_u32 me = pc_unit() + 1;
    pc_u32 index = pc_first_probe(slice), owner;
#pragma unroll 1
    for (pc_u32 probes = slice->slots;; index = pc_next_probe(slice, index)) {
        owner = pc_peek(&pc_owners(1)[index]);
        if (!owner)
            owner = pc_atomic_swap_if(&pc_owners(1)[index], 0U, me);
        if (!owner || owner == me || !--probes)
            break;
    }
    if (!owner) {
        pc_slots_in_use(1)[pc_atomic_add(&PC_REPORT->paused, 1U)] = index;
        pc_slot_at(1, index)->first_block =
            pc_is_resumed(slice)
                ? pc_slot_at(0, pc_resumed_index())->first_block
                : slice->first_block + (pc_unit() - slice->resumed) * slice->unit_blocks;
    } else if (owner != me) {
        pc_poke(&PC_REPORT->stop_site, PC_SITE_NO_SLOT);
    }
    return index;
}

/* One thread's view of its unit's slot. */
typedef struct pc_frame {
    PC_GLOBAL pc_byte *shared, *cells;
    pc_u32 thread, threads;
} pc_frame;

PC_FUNCTION pc_frame pc_frame_in(const pc_slice *slice, PC_GLOBAL pc_slot *slot)
{
    pc_frame frame = {(PC_GLOBAL pc_byte *)(slot + 1), (PC_GLOBAL pc_byte *)slot + slice->frames_at,
                      pc_thread_here(), slice->threads};
    return frame;
}

/* Every field that a frame's address is made from. */
PC_FUNCTION pc_slice pc_slice_here(pc_slice slice)
{
    pc_keep_here(slice.first_block);
    pc_keep_here(slice.bank_at[0]);
    pc_keep_here(slice.bank_at[1]);
    pc_keep_here(slice.slots_at);
    pc_keep_here(slice.slot_bytes);
    pc_keep_word_here(slice.serial);
    pc_keep_word_here(slice.resumed);
    pc_keep_word_here(slice.slots);
    pc_keep_word_here(slice.frames_at);
    pc_keep_word_here(slice.threads);
    return slice;
}

PC_FUNCTION pc_frame pc_resumed_frame(PC_LAUNCH)
{
    const pc_slice here = pc_slice_here(*slice);
    slice = &here;
    pc_keep_here(banks);
    return pc_frame_in(slice, pc_slot_at(0, pc_resumed_index()));
}

PC_FUNCTION pc_frame pc_claim_frame(PC_LAUNCH)
{
    const pc_slice here = pc_slice_here(*slice);
    slice = &here;
    pc_keep_here(control);
    pc_keep_here(banks);
    return pc_frame_in(slice, pc_slot_at(1, pc_find_slot(PC_SAME_LAUNCH)));
}

/* Threads' copies of one value lie side by side, so that saving them is coalesced. */
#define pc_cell(frame, offset, bytes) \
    ((frame).cells + (frame).thread * (bytes) + (pc_u64)(offset) * (frame).threads)

/* Where the thread resumes; 0 when it has finished. Resuming clears it for the slot's next use. */
#define pc_resume_cell(frame) (*(PC_GLOBAL pc_u32 *)pc_cell(frame, 0, 4))

/* Saves or restores one piece of shared memory, and returns where the next goes. */
PC_FUNCTION PC_GLOBAL pc_byte *pc_move_shared(bool saves, PC_GLOBAL pc_byte *kept,
                                              PC_SHARED pc_byte *shared, pc_u32 bytes, pc_u32 rank,
                                              pc_u32 movers)
{
    /* Never zero, but a compiler that doubts it adds an endless loop, which misleads PoCL. */
    movers = movers ? movers : 1;
    pc_u32 quads = (size_t)shared % sizeof(uint4) ? 0 : bytes / sizeof(uint4);
#pragma unroll 1
    for (pc_u32 i = rank; i < quads; i += movers)
        if (saves)
            ((PC_GLOBAL uint4 *)kept)[i] = ((PC_SHARED uint4 *)shared)[i];
        else
            ((PC_SHARED uint4 *)shared)[i] = ((PC_GLOBAL uint4 *)kept)[i];
#pragma unroll 1
    for (pc_u32 i = quads * sizeof(uint4) + rank; i < bytes; i += movers)
        if (saves)
            kept[i] = shared[i];
        else
            shared[i] = kept[i];
    return kept + (bytes + sizeof(uint4) - 1) / sizeof(uint4) * sizeof(uint4);
}

/* A pointer is saved as an offset from the nearest of the objects that it may point into. */
typedef struct pc_nearest {
    pc_u64 offset, gap;
    pc_u32 base; /* counted from 1; 0 when offset is the address itself */
} pc_nearest;

/* The address does not tell null: Mesa puts a thread's first variable at 0, and null at -1. */
PC_FUNCTION void pc_start_search(pc_nearest *best, pc_u64 address, bool is_null,
                                 bool may_be_elsewhere)
{
    best->offset = address;
    best->gap = is_null ? 0 : may_be_elsewhere ? 2 : ~(pc_u64)0;
    best->base = 0;
}

PC_FUNCTION void pc_try_base(pc_nearest *best, pc_u64 address, pc_u32 base, pc_u64 start,
                             pc_u64 bytes)
{
    /* Inside beats just past the end, which beats just before the start. */
    pc_u64 gap = address < start           ? start - address + 1
                 : address - start < bytes ? 0
                                           : address - start - bytes + 1;
    if (gap < best->gap) {
        best->offset = address - start;
        best->gap = gap;
        best->base = base;
    }
}
