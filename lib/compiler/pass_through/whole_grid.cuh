/* A helper that was never parsed cannot be handed the launch, so it reads this copy. */
__constant__ pc_slice pc_launched;

PC_FUNCTION uint3 pc_block_index()
{
    pc_place here;
    pc_locate(&here, &pc_launched, 0, 0, 0);
    return {(pc_u32)here.block[0], (pc_u32)here.block[1], (pc_u32)here.block[2]};
}

PC_FUNCTION dim3 pc_grid_size()
{
    const pc_u64 *grid = pc_launched.grid;
    return dim3((pc_u32)grid[0], (pc_u32)grid[1], (pc_u32)grid[2]);
}

/* Its destructor runs at each of the kernel's returns. */
struct pc_leaver {
    const pc_slice *slice;
    pc_control *control;
    __device__ __forceinline__ ~pc_leaver()
    {
        pc_leave(slice, control, 0);
    }
};

#define PC_GATE                                                \
    const pc_leaver pc_way_out{&pc_launched, pc_control_area}; \
    pc_u32 pc_unused_limit;                                    \
    if (!pc_enter(PC_THIS_LAUNCH, &pc_unused_limit))           \
    return
#define blockIdx pc_block_index()
#define gridDim pc_grid_size()
