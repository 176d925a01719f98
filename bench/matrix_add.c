/*
 * Matrix add beside cuBLAS's geam, where that is installed, and host arrays beside a plain loop.
 * Each time is the median of calls that wait for their result.
 */
#include "portcompute_workloads.h"
#include "support.h"

enum { LARGE_SIDE = 4096 };

typedef int geam_function(void *handle, int transpose_a, int transpose_b, int rows, int columns,
                          const void *alpha, uint64_t a, int a_stride, const void *beta, uint64_t b,
                          int b_stride, uint64_t sum, int sum_stride);

static struct cuda {
    int (*init)(unsigned flags);
    int (*retain_context)(void **context, int device);
    int (*set_context)(void *context);
    int (*allocate)(uint64_t *address, size_t bytes);
    int (*release)(uint64_t address);
    int (*fill)(uint64_t address, unsigned char value, size_t bytes);
    int (*wait)(void);
    int (*create_handle)(void **handle);
    geam_function *geam[2];
    void *handle;
} cuda;

typedef struct problem {
    pc_device *device;
    pc_real type;
    uint64_t side;
    pc_matrix matrices[3];
    uint64_t addresses[3];
    double *arrays[3];
} problem;

static bool load_cublas(void)
{
    static const struct library_symbol driver[] = {
        {"cuInit", offsetof(struct cuda, init)},
        {"cuDevicePrimaryCtxRetain", offsetof(struct cuda, retain_context)},
        {"cuCtxSetCurrent", offsetof(struct cuda, set_context)},
        {"cuMemAlloc_v2", offsetof(struct cuda, allocate)},
        {"cuMemFree_v2", offsetof(struct cuda, release)},
        {"cuMemsetD8_v2", offsetof(struct cuda, fill)},
        {"cuCtxSynchronize", offsetof(struct cuda, wait)},
    };
    static const struct library_symbol blas[] = {
        {"cublasCreate_v2", offsetof(struct cuda, create_handle)},
        {"cublasSgeam", offsetof(struct cuda, geam[PC_REAL_FLOAT])},
        {"cublasDgeam", offsetof(struct cuda, geam[PC_REAL_DOUBLE])},
    };
    void *library, *context;
    return !pc_library_load(&library, "libcuda.so.1", driver, COUNT_OF(driver), &cuda) &&
           load_cuda_library("cublas", blas, COUNT_OF(blas), &cuda) && !cuda.init(0) &&
           !cuda.retain_context(&context, 0) && !cuda.set_context(context) &&
           !cuda.create_handle(&cuda.handle);
}

static void add_buffers(void *task)
{
    const problem *p = task;
    require(!pc_matrix_add(p->device, p->type, p->side, p->side, p->matrices[0], p->matrices[1],
                           p->matrices[2], nullptr));
}

static void add_by_cublas(void *task)
{
    const problem *p = task;
    const void *one = p->type == PC_REAL_FLOAT ? (const void *)&(float){1} : &(double){1};
    int n = (int)p->side;
    require((!cuda.geam[p->type](cuda.handle, 0, 0, n, n, one, p->addresses[1], n, one,
                                 p->addresses[2], n, p->addresses[0], n) &&
             !cuda.wait()) ||
            cli_fail("geam failed"));
}

static void add_arrays(void *task)
{
    const problem *p = task;
    require(!pc_matrix_add_arrays(p->device, PC_REAL_DOUBLE, p->side, p->side, p->arrays[0], 0,
                                  p->arrays[1], 0, p->arrays[2], 0, nullptr));
}

static void add_by_loop(void *task)
{
    const problem *p = task;
    for (uint64_t i = 0; i < p->side * p->side; i++)
        p->arrays[0][i] = p->arrays[1][i] + p->arrays[2][i];
}

static double cublas_ms(problem *p, uint64_t bytes)
{
    for (int i = 0; i < 3; i++)
        require(
            (!cuda.allocate(&p->addresses[i], bytes) && !cuda.fill(p->addresses[i], 0, bytes)) ||
            cli_fail("no memory for cuBLAS"));
    double time = median_ms(add_by_cublas, p);
    for (int i = 0; i < 3; i++)
        cuda.release(p->addresses[i]);
    return time;
}

static void compare_buffers(pc_device *device, pc_real type, uint64_t side)
{
    const pc_device_info *info = pc_device_get_info(device);
    problem p = {.device = device, .type = type, .side = side};
    uint64_t bytes = side * side * (type == PC_REAL_FLOAT ? sizeof(float) : sizeof(double));
    if (bytes > info->max_buffer_bytes || 4 * bytes > info->memory_bytes)
        return;
    for (int i = 0; i < 3; i++)
        require(!pc_buffer_create(&p.matrices[i].buffer, device, bytes, nullptr));
    double time = median_ms(add_buffers, &p);
    for (int i = 0; i < 3; i++)
        pc_buffer_destroy(p.matrices[i].buffer);
    const struct label name =
        label("%s, %d^2", type == PC_REAL_FLOAT ? "float" : "double", (int)side);
    const double share = cuda.handle ? cublas_ms(&p, bytes) / time : NAN;
    add_row("Matrix add on the device", name.text,
            FIGURES({"library us", time * 1e3}, {"GB/s", 3e-6 * (double)bytes / time},
                    {"of geam's bandwidth", share}),
            nullptr);
    if (side >= LARGE_SIDE)
        offer_figure(TARGET_MATRIX_ADD, share, name.text);
}

static void compare_arrays(pc_device *device, uint64_t side)
{
    problem p = {.device = device, .side = side};
    for (int i = 0; i < 3; i++) {
        p.arrays[i] = allocate(side * side, sizeof(double));
        for (uint64_t j = 0; j < side * side; j++)
            p.arrays[i][j] = (double)j;
    }
    double time = median_ms(add_arrays, &p);
    add_row("Matrix add of host arrays", label("double, %d^2", (int)side).text,
            FIGURES({"library us", time * 1e3},
                    {"GB/s", 3e-6 * (double)(side * side * sizeof(double)) / time},
                    {"of a plain loop's", median_ms(add_by_loop, &p) / time}),
            nullptr);
    for (int i = 0; i < 3; i++)
        free(p.arrays[i]);
}

int main(void)
{
    pc_device *device = open_device();
    const pc_device_info *info = pc_device_get_info(device);
    if (!info->is_gpu || !load_cublas())
        add_remark("cuBLAS is absent or cannot use this device.");
    for (uint64_t side = 256; side <= (info->is_gpu ? 16384 : 4096); side *= 4) {
        compare_buffers(device, PC_REAL_FLOAT, side);
        if (info->has_doubles)
            compare_buffers(device, PC_REAL_DOUBLE, side);
    }
    for (uint64_t side = 256; info->has_doubles && side <= 4096; side *= 4)
        compare_arrays(device, side);
    pc_device_close(device);
    return EXIT_SUCCESS;
}
