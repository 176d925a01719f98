#include "error.h"
#include "kernels/workload.h"
#include "layout.h"
#include "portcompute_workloads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    VECTOR_BYTES = 16,
    PIECE_BYTES = 32 << 20, /* of a host array, on the device at a time */
};

enum { SUM, A, B, OPERANDS };
static const char *const operand_names[OPERANDS] = {"the sum", "a", "b"};

typedef struct addition {
    pc_real type;
    uint64_t rows, columns;
    layout at[OPERANDS];
    pc_buffer *buffers[OPERANDS];
} addition;

static const char source[] = {
#embed "layout.h" suffix(, )
#embed "matrix_add.cu" suffix(, 0)
};
#define ADDING(type) \
    source, "matrix_add", .defines = ((const char *const[]){"ELEMENT=" #type, nullptr})
static const pc_workload_kernel scalar_kernels[] = {{ADDING(float)}, {ADDING(double)}};
static const pc_workload_kernel vector_kernels[] = {{ADDING(float4)}, {ADDING(double2)}};

static size_t element_bytes(const addition *add)
{
    return add->type == PC_REAL_DOUBLE ? sizeof(double) : sizeof(float);
}

/* ---- Checking ---- */

static pc_status check_type(const pc_workload *work, pc_real type)
{
    const pc_device_info *device = pc_device_get_info(work->device);
    if (type != PC_REAL_FLOAT && type != PC_REAL_DOUBLE)
        return pc_fail(PC_ERROR_ARGUMENT, "%d is neither PC_REAL_FLOAT nor PC_REAL_DOUBLE",
                       (int)type);
    if (type == PC_REAL_DOUBLE && !device->has_doubles)
        return pc_fail(PC_ERROR_UNSUPPORTED, "cannot add doubles: %s has no double precision",
                       device->name);
    return PC_OK;
}

/* Also fills in a stride of 0. memory is the operand's buffer or array, and bytes its size. */
static pc_status check_operand(addition *add, int operand, const void *memory, uint64_t bytes)
{
    const char *name = operand_names[operand];
    layout *at = &add->at[operand];
    if (!memory)
        return pc_fail(PC_ERROR_ARGUMENT, "matrix add: %s is NULL", name);
    if (at->stride && at->stride < add->columns)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "matrix add: %s has a stride of %llu, less than its %" PRIu64 " columns",
                       name, at->stride, add->columns);
    if (!at->stride || add->rows == 1)
        at->stride = add->columns;
    uint64_t room = bytes / element_bytes(add);
    if (at->offset > room || add->columns > room - at->offset ||
        add->rows - 1 > (room - at->offset - add->columns) / at->stride)
        return pc_fail(PC_ERROR_ARGUMENT,
                       "matrix add: %s, %" PRIu64 " by %" PRIu64
                       " with stride %llu and offset %llu, does not fit in %" PRIu64 " elements",
                       name, add->rows, add->columns, at->stride, at->offset, room);
    return PC_OK;
}

/* Exact for equal strides, so that neighbouring blocks of one matrix can be added. */
static bool overlap_in_part(const addition *add, layout one, layout other)
{
    layout first = one.offset < other.offset ? one : other;
    uint64_t distance = one.offset + other.offset - 2 * first.offset;
    uint64_t rows = distance / first.stride;
    uint64_t columns = distance % first.stride;
    if (one.stride != other.stride)
        return distance < (add->rows - 1) * first.stride + add->columns;
    return distance && ((rows < add->rows && columns < add->columns) ||
                        (rows + 1 < add->rows && first.stride - columns < add->columns));
}

static pc_status fail_overlap(int operand)
{
    return pc_fail(PC_ERROR_ARGUMENT,
                   "matrix add: the sum overlaps %s without being the same matrix",
                   operand_names[operand]);
}

/* ---- On the device ---- */

static pc_status launch(pc_workload *work, const pc_workload_kernel *kernel, const addition *add,
                        double until)
{
    unsigned width_log2 = 0;
    while (width_log2 < TILE_LOG2 && UINT64_C(1) << width_log2 < add->columns)
        width_log2++;
    uint64_t across = divide_up(add->columns, UINT64_C(1) << width_log2);
    uint64_t down = divide_up(add->rows, UINT64_C(1) << (TILE_LOG2 - width_log2));
    return pc_workload_run(
        work, kernel, until, PC_LAUNCH(.grid = {across, down}, .block = {THREADS}),
        PC_ARGS(add->buffers[SUM], PC_BYTES(add->at[SUM]), add->buffers[A], PC_BYTES(add->at[A]),
                add->buffers[B], PC_BYTES(add->at[B]), add->rows, add->columns, width_log2));
}

/* Matrices without gaps are one long row. */
static void join_rows(addition *add)
{
    for (int i = 0; i < OPERANDS; i++)
        if (add->at[i].stride != add->columns)
            return;
    add->columns *= add->rows;
    add->rows = 1;
    for (int i = 0; i < OPERANDS; i++)
        add->at[i].stride = 0;
}

/* Adds whole vectors where every row starts on one, then the columns that are left. */
static pc_status add_on_device(pc_workload *work, addition add, double until)
{
    join_rows(&add);
    uint64_t lanes = VECTOR_BYTES / element_bytes(&add);
    addition vectors = add;
    vectors.columns /= lanes;
    for (int i = 0; i < OPERANDS; i++) {
        if (add.at[i].offset % lanes || add.at[i].stride % lanes)
            vectors.columns = 0;
        vectors.at[i] = (layout){add.at[i].offset / lanes, add.at[i].stride / lanes};
    }
    add.columns -= vectors.columns * lanes;
    for (int i = 0; i < OPERANDS; i++)
        add.at[i].offset += vectors.columns * lanes;

    pc_status status = PC_OK;
    if (vectors.columns)
        status = launch(work, &vector_kernels[add.type], &vectors, until);
    if (!status && add.columns)
        status = launch(work, &scalar_kernels[add.type], &add, until);
    return status;
}

static pc_status add_buffers(pc_workload *work, addition add)
{
    for (int i = 0; i < OPERANDS; i++) {
        pc_buffer *buffer = add.buffers[i];
        pc_status status = check_operand(&add, i, buffer, buffer ? pc_buffer_size(buffer) : 0);
        if (status)
            return status;
        if (buffer == add.buffers[SUM] && overlap_in_part(&add, add.at[SUM], add.at[i]))
            return fail_overlap(i);
    }
    return add_on_device(work, add, 1);
}

pc_status pc_matrix_add(pc_device *device, pc_real type, uint64_t rows, uint64_t columns,
                        pc_matrix sum, pc_matrix a, pc_matrix b, const pc_job_options *options)
{
    addition add = {
        type,
        rows,
        columns,
        {{sum.offset, sum.stride}, {a.offset, a.stride}, {b.offset, b.stride}},
        {sum.buffer, a.buffer, b.buffer},
    };
    pc_workload work;
    pc_status status = pc_workload_begin(&work, device, options);
    if (!status)
        status = check_type(&work, type);
    if (!status && rows && columns)
        status = add_buffers(&work, add);
    return pc_workload_end(&work, status);
}

/* ---- Host arrays ---- */

/* A run of a host matrix's elements, counted row by row, on its way to or from the device. */
typedef struct piece {
    const addition *whole;
    uint64_t first, count;
    char *packed; /* room to close the gaps between rows */
} piece;

static bool has_gaps(const addition *add, int operand)
{
    return add->at[operand].stride != add->columns;
}

/* Copies between the piece's rows in an array and their packed form, in either direction. */
static void copy_rows(const piece *part, int operand, char *to, const char *from)
{
    const addition *add = part->whole;
    size_t size = element_bytes(add);
    uint64_t row = part->first / add->columns;
    uint64_t column = part->first % add->columns;
    for (uint64_t done = 0; done < part->count; row++, column = 0) {
        uint64_t length = least(add->columns - column, part->count - done);
        uint64_t index = row * add->at[operand].stride + column;
        if (to == part->packed)
            memcpy(to + done * size, from + index * size, length * size);
        else
            memcpy(to + index * size, from + done * size, length * size);
        done += length;
    }
}

static pc_status upload(pc_buffer *buffer, const piece *part, int operand, const char *array)
{
    size_t size = element_bytes(part->whole);
    if (!has_gaps(part->whole, operand))
        return pc_buffer_write(buffer, 0, part->count * size, array + part->first * size);
    copy_rows(part, operand, part->packed, array);
    return pc_buffer_write(buffer, 0, part->count * size, part->packed);
}

static pc_status download(pc_buffer *buffer, const piece *part, char *array)
{
    size_t size = element_bytes(part->whole);
    if (!has_gaps(part->whole, SUM))
        return pc_buffer_read(buffer, 0, part->count * size, array + part->first * size);
    pc_status status = pc_buffer_read(buffer, 0, part->count * size, part->packed);
    if (!status)
        copy_rows(part, SUM, array, part->packed);
    return status;
}

static pc_status add_pieces(pc_workload *work, const addition *add, void *sum, const void *a,
                            const void *b)
{
    size_t size = element_bytes(add);
    uint64_t total = add->rows * add->columns;
    uint64_t most = least(total, PIECE_BYTES / size);
    piece part = {.whole = add, .packed = malloc(most * size)};
    if (!part.packed)
        return pc_fail_host_memory();
    addition step = {.type = add->type, .rows = 1};
    pc_status status = pc_workload_buffer(&step.buffers[A], work, most * size, nullptr);
    if (!status)
        status = pc_workload_buffer(&step.buffers[B], work, most * size, nullptr);
    step.buffers[SUM] = step.buffers[A];
    for (; !status && part.first < total; part.first += part.count) {
        step.columns = part.count = least(total - part.first, most);
        status = upload(step.buffers[A], &part, A, a);
        if (!status)
            status = upload(step.buffers[B], &part, B, b);
        if (!status)
            status = add_on_device(work, step, (double)(part.first + part.count) / (double)total);
        if (!status)
            status = download(step.buffers[SUM], &part, sum);
    }
    free(part.packed);
    return status;
}

static pc_status add_arrays(pc_workload *work, addition add, void *sum, const void *a,
                            const void *b)
{
    const void *arrays[OPERANDS] = {sum, a, b};
    layout in_memory[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        pc_status status = check_operand(&add, i, arrays[i], PTRDIFF_MAX);
        if (status)
            return status;
        in_memory[i] = (layout){(uintptr_t)arrays[i] / element_bytes(&add), add.at[i].stride};
        if (overlap_in_part(&add, in_memory[SUM], in_memory[i]))
            return fail_overlap(i);
    }
    return add_pieces(work, &add, sum, a, b);
}

pc_status pc_matrix_add_arrays(pc_device *device, pc_real type, uint64_t rows, uint64_t columns,
                               void *sum, uint64_t sum_stride, const void *a, uint64_t a_stride,
                               const void *b, uint64_t b_stride, const pc_job_options *options)
{
    addition add = {type, rows, columns, .at = {{0, sum_stride}, {0, a_stride}, {0, b_stride}}};
    pc_workload work;
    pc_status status = pc_workload_begin(&work, device, options);
    if (!status)
        status = check_type(&work, type);
    if (!status && rows && columns)
        status = add_arrays(&work, add, sum, a, b);
    return pc_workload_end(&work, status);
}
