/* The CUDA driver, loaded at run time. */
#ifndef PC_CUDA_DRIVER_H
#define PC_CUDA_DRIVER_H

#include "backend.h"

#include <cuda.h>

/* By their exported names, so that a newer cuda.h cannot ask for a newer driver. */
#define CUDA_FUNCTIONS(X)                          \
    X(cuCtxGetDevice)                              \
    X(cuCtxPopCurrent_v2)                          \
    X(cuCtxPushCurrent_v2)                         \
    X(cuDeviceGet)                                 \
    X(cuDeviceGetAttribute)                        \
    X(cuDeviceGetCount)                            \
    X(cuDeviceGetName)                             \
    X(cuDevicePrimaryCtxRelease_v2)                \
    X(cuDevicePrimaryCtxRetain)                    \
    X(cuDeviceTotalMem_v2)                         \
    X(cuDriverGetVersion)                          \
    X(cuEventCreate)                               \
    X(cuEventDestroy_v2)                           \
    X(cuEventElapsedTime)                          \
    X(cuEventRecord)                               \
    X(cuEventSynchronize)                          \
    X(cuFuncGetAttribute)                          \
    X(cuFuncSetAttribute)                          \
    X(cuGetErrorName)                              \
    X(cuGetErrorString)                            \
    X(cuInit)                                      \
    X(cuLaunchCooperativeKernel)                   \
    X(cuLaunchKernel)                              \
    X(cuMemAlloc_v2)                               \
    X(cuMemFree_v2)                                \
    X(cuMemFreeHost)                               \
    X(cuMemGetAddressRange_v2)                     \
    X(cuMemHostAlloc)                              \
    X(cuMemcpyDtoDAsync_v2)                        \
    X(cuMemcpyDtoHAsync_v2)                        \
    X(cuMemcpyHtoDAsync_v2)                        \
    X(cuMemsetD8Async)                             \
    X(cuModuleGetFunction)                         \
    X(cuModuleGetGlobal_v2)                        \
    X(cuModuleLoadData)                            \
    X(cuModuleUnload)                              \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cuStreamCreate)                              \
    X(cuStreamDestroy_v2)                          \
    X(cuStreamGetCtx)                              \
    X(cuStreamQuery)                               \
    X(cuStreamSynchronize)

struct cuda_driver {
#define X(name) typeof(name) *(name);
    CUDA_FUNCTIONS(X)
#undef X
    int version; /* 13000 for 13.0 */
};

extern struct cuda_driver pc_cuda;

/* Fills pc_cuda and starts the driver. */
pc_status pc_cuda_load(void);

struct cuda_error_text {
    char text[256];
};

struct cuda_error_text pc_cuda_error_text(CUresult result);
enum damage pc_cuda_damage(CUresult result);

/* The status for a result, and the context's damage if any. action is as in "cannot ACTION". */
pc_status pc_cuda_check(struct backend_context *context, CUresult result, const char *action);

#endif
