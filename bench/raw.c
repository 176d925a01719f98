#include "raw.h"

#include "backends/opencl/opencl_backend.h"
#include "buffer.h"
#include "kernel.h"

#ifdef CUDA_TOOLKIT_ROOT
#include "backends/cuda/cuda_backend.h"

static bool run_on_cuda(pc_kernel *kernel, struct raw_launch launch)
{
    void *arguments[] = {&launch.buffers[0]->allocation.memory,
                         &launch.buffers[1]->allocation.memory,
                         &launch.buffers[2]->allocation.memory,
                         &launch.numbers[0],
                         &launch.numbers[1],
                         &launch.numbers[2]};
    /* Such a program makes its context current once. */
    static CUstream stream;
    struct cuda_context *context = (struct cuda_context *)kernel->device->context;
    if (stream != context->stream)
        stream = cuda_enter(kernel->device->context)->stream;
    CUresult result = pc_cuda.cuLaunchKernel(
        ((struct cuda_kernel *)kernel->ordinary.built)->function, launch.grid[0], launch.grid[1], 1,
        launch.block[0], launch.block[1], 1, 0, stream, arguments, nullptr);
    if (!result)
        result = pc_cuda.cuStreamSynchronize(stream);
    return !pc_cuda_check(kernel->device->context, result, "make a plain launch");
}
#endif

static bool run_on_opencl(pc_kernel *kernel, const struct raw_launch *launch)
{
    cl_kernel handle = ((struct opencl_kernel *)kernel->ordinary.built)->handle;
    cl_command_queue queue = ((struct opencl_context *)kernel->device->context)->queue;
    const size_t block[] = {launch->block[0], launch->block[1]};
    const size_t threads[] = {block[0] * launch->grid[0], block[1] * launch->grid[1]};
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < 3 && !code; i++)
        code = pc_opencl.clSetKernelArg(handle, i, sizeof(cl_mem),
                                        &launch->buffers[i]->allocation.memory);
    for (cl_uint i = 0; 3 + i < kernel->info.parameter_count && !code; i++)
        code = pc_opencl.clSetKernelArg(handle, 3 + i, sizeof(int), &launch->numbers[i]);
    if (!code)
        code = pc_opencl.clEnqueueNDRangeKernel(queue, handle, 2, nullptr, threads, block, 0,
                                                nullptr, nullptr);
    if (!code)
        code = pc_opencl.clFinish(queue);
    return !pc_opencl_check(code, "make a plain launch");
}

bool raw_run(pc_kernel *kernel, const struct raw_launch *launch)
{
#ifdef CUDA_TOOLKIT_ROOT
    if (kernel->device->backend == &pc_cuda_backend)
        return run_on_cuda(kernel, *launch);
#endif
    return run_on_opencl(kernel, launch);
}
