#include "shape.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>

/* A processor may allow more, but the room in which a warp's lanes meet is made for this many. */
enum { MAX_CUDA_BLOCK_THREADS = 1024 };

static const char AXES[] = "xyz";

/* Sides that were left out become 1. A zero before a side that was given is a mistake. */
static pc_status read_sides(uint64_t sides[3], const uint64_t given[3], const char *what)
{
    bool is_needed = false;
    for (int axis = 2; axis >= 0; axis--) {
        is_needed = is_needed || given[axis] || axis == 0;
        if (is_needed && !given[axis])
            return pc_fail(PC_ERROR_ARGUMENT, "the %s's size in %c is zero", what, AXES[axis]);
        if (given[axis] > INT64_MAX)
            return pc_fail(PC_ERROR_ARGUMENT,
                           "the %s's size in %c, %" PRIu64 ", is too large; was it negative?", what,
                           AXES[axis], given[axis]);
        sides[axis] = given[axis] ? given[axis] : 1;
    }
    return PC_OK;
}

static pc_status check_block_threads(uint64_t threads, uint64_t limit, const char *whose)
{
    if (!limit || threads <= limit)
        return PC_OK;
    return pc_fail(PC_ERROR_ARGUMENT,
                   "a block of %" PRIu64 " threads is too large: %s allows %" PRIu64, threads,
                   whose, limit);
}

static pc_status read_block(struct shape *shape, const pc_launch *launch, const pc_kernel *kernel)
{
    const pc_device_info *device = kernel->device->info;
    const struct program *program = kernel->ordinary.program;
    uint64_t sides[3] = {}, threads = 1;
    pc_status status = read_sides(sides, launch->block, "block");
    if (status)
        return status;
    for (int axis = 0; axis < 3; axis++) {
        if (sides[axis] > device->max_block[axis])
            return pc_fail(PC_ERROR_ARGUMENT,
                           "a block of %" PRIu64
                           " threads in %c is too large: the device allows %u",
                           sides[axis], AXES[axis], device->max_block[axis]);
        shape->block[axis] = (unsigned)sides[axis];
        threads *= sides[axis];
    }
    shape->block_threads = (unsigned)threads;

    const unsigned *required = program->required_block;
    if (required[0] && memcmp(required, shape->block, sizeof shape->block) != 0)
        return pc_fail(PC_ERROR_ARGUMENT, "its reqd_work_group_size needs a block of %u x %u x %u",
                       required[0], required[1], required[2]);
    status = check_block_threads(threads, device->max_block_threads, "the device");
    if (!status && kernel->request->language == DIALECT_CUDA)
        status = check_block_threads(threads, MAX_CUDA_BLOCK_THREADS, "CUDA C");
    if (!status)
        status = check_block_threads(threads, program->max_block_threads, "its __launch_bounds__");
    if (!status)
        status = check_block_threads(threads, kernel->ordinary.built->max_block_threads,
                                     "the compiled kernel");
    return status;
}

static pc_status read_grid(struct shape *shape, const pc_launch *launch, const pc_kernel *kernel)
{
    const struct program *program = kernel->ordinary.program;
    const struct backend_device *device = kernel->device->context->device;
    const uint64_t *sides = shape->grid;
    pc_status status = read_sides(shape->grid, launch->grid, "grid");
    if (status)
        return status;

    uint64_t threads = shape->block_threads;
    for (int axis = 0; axis < 3; axis++) {
        if (ckd_mul(&threads, threads, sides[axis]) || threads > INT64_MAX)
            return pc_fail(PC_ERROR_ARGUMENT,
                           "a grid of %" PRIu64 " x %" PRIu64 " x %" PRIu64
                           " blocks is too large: its count of threads overflows 63 bits",
                           sides[0], sides[1], sides[2]);
        if (program->has_32bit_ids && sides[axis] > UINT32_MAX)
            return pc_fail(PC_ERROR_ARGUMENT,
                           "a grid of %" PRIu64 " blocks in %c is too large for the 32 bits of "
                           "blockIdx and gridDim; spread it over more dimensions",
                           sides[axis], AXES[axis]);
        uint64_t longest = axis ? device->max_depth : device->max_units;
        if (!program->is_cut && (sides[axis] > longest || threads > device->max_threads))
            return pc_fail(PC_ERROR_ARGUMENT,
                           "a grid of %" PRIu64 " blocks in %c is too large for one whole launch",
                           sides[axis], AXES[axis]);
    }
    shape->grid_blocks = sides[0] * sides[1] * sides[2];
    return PC_OK;
}

static pc_status read_range(struct shape *shape, const pc_launch *launch, const pc_kernel *kernel)
{
    uint64_t blocks = shape->grid_blocks;
    if (launch->first_block >= blocks || launch->block_count > blocks - launch->first_block)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "first_block %" PRIu64 " and block_count %" PRIu64
                       " pass the end of a grid of %" PRIu64 " blocks",
                       launch->first_block, launch->block_count, blocks);
    shape->first_block = launch->first_block;
    shape->end_block = launch->block_count ? launch->first_block + launch->block_count : blocks;
    if (!kernel->info.grid_is_cut && shape->end_block - shape->first_block != blocks)
        return pc_fail(PC_ERROR_UNSUPPORTED, "one whole launch cannot run only part of its grid");
    return PC_OK;
}

/* What only OpenCL C can ask about. */
static pc_status read_nd_range(struct shape *shape, const pc_launch *launch,
                               const pc_kernel *kernel)
{
    const uint64_t *offset = launch->global_offset;
    memcpy(shape->global_offset, offset, sizeof shape->global_offset);
    for (unsigned axis = 0; axis < 3; axis++)
        if (launch->grid[axis] || launch->block[axis])
            shape->dimensions = axis + 1;
    uint64_t any = offset[0] | offset[1] | offset[2];
    if (any > INT64_MAX)
        return pc_fail(PC_ERROR_ARGUMENT, "global_offset is too large; was it negative?");
    if (any && (kernel->request->language != DIALECT_OPENCL || !kernel->info.grid_is_cut))
        return pc_fail(PC_ERROR_UNSUPPORTED, "global_offset is for OpenCL C, without whole_launch");
    return PC_OK;
}

pc_status pc_shape_read(struct shape *shape, const pc_launch *launch, const pc_kernel *kernel)
{
    pc_status status = read_block(shape, launch, kernel);
    if (!status)
        status = read_grid(shape, launch, kernel);
    if (!status)
        status = read_nd_range(shape, launch, kernel);
    return status ? status : read_range(shape, launch, kernel);
}

pc_status pc_shape_check_shared(const pc_kernel *kernel, uint64_t shared_bytes)
{
    uint64_t room = kernel->ordinary.built->max_shared_bytes;
    if (shared_bytes <= room)
        return PC_OK;
    return pc_fail(PC_ERROR_ARGUMENT,
                   "%" PRIu64 " bytes of shared memory are too many: beside the kernel's own, the "
                   "device has room for %" PRIu64,
                   shared_bytes, room);
}
