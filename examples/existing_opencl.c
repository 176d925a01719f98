/*
 * An OpenCL program that keeps its context, its queue and its cl_mem.
 *
 *     cc -std=c23 existing_opencl.c -lportcompute -lOpenCL
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <portcompute.h>
#include <stdio.h>

static const char source[] =
    "kernel void count(global int *x) { x[get_global_id(0)] += get_global_id(0); }";

/* What takes the place of clBuildProgram, clSetKernelArg and clEnqueueNDRangeKernel. */
static bool count_in_slices(cl_command_queue queue, cl_mem x)
{
    pc_device *device = nullptr;
    pc_kernel *kernel = nullptr;
    pc_buffer *buffer = nullptr;
    bool failed = pc_device_adopt_opencl(&device, queue, nullptr) ||
                  pc_kernel_compile(&kernel, device, source, "count",
                                    PC_KERNEL_OPTIONS(.language = PC_LANGUAGE_OPENCL)) ||
                  pc_buffer_wrap(&buffer, device, x, 0) ||
                  pc_run(kernel, PC_LAUNCH(.grid = {2}, .block = {2}), PC_ARGS(buffer));
    if (failed)
        fprintf(stderr, "%s\n", pc_last_error());
    pc_buffer_destroy(buffer);
    pc_kernel_destroy(kernel);
    pc_device_close(device);
    return !failed;
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, nullptr) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr)) {
        fputs("no OpenCL device\n", stderr);
        return 1;
    }
    int ten = 10, data[4];
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    cl_mem x = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof data, nullptr, nullptr);

    bool ok =
        !clEnqueueFillBuffer(queue, x, &ten, sizeof ten, 0, sizeof data, 0, nullptr, nullptr) &&
        count_in_slices(queue, x) &&
        !clEnqueueReadBuffer(queue, x, CL_TRUE, 0, sizeof data, data, 0, nullptr, nullptr);
    if (ok)
        printf("%d %d %d %d\n", data[0], data[1], data[2], data[3]);

    clReleaseMemObject(x);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return !ok;
}
