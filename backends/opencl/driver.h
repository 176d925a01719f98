/* OpenCL 1.2 through the ICD loader, loaded at run time. */
#ifndef PC_OPENCL_DRIVER_H
#define PC_OPENCL_DRIVER_H

#include "backend.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#define OPENCL_FUNCTIONS(X)      \
    X(clBuildProgram)            \
    X(clCreateBuffer)            \
    X(clCreateCommandQueue)      \
    X(clCreateContext)           \
    X(clCreateKernel)            \
    X(clCreateProgramWithBinary) \
    X(clCreateProgramWithSource) \
    X(clCreateSubBuffer)         \
    X(clEnqueueFillBuffer)       \
    X(clEnqueueMapBuffer)        \
    X(clEnqueueNDRangeKernel)    \
    X(clEnqueueReadBuffer)       \
    X(clEnqueueUnmapMemObject)   \
    X(clEnqueueWriteBuffer)      \
    X(clFinish)                  \
    X(clFlush)                   \
    X(clGetCommandQueueInfo)     \
    X(clGetDeviceIDs)            \
    X(clGetDeviceInfo)           \
    X(clGetEventInfo)            \
    X(clGetEventProfilingInfo)   \
    X(clGetKernelWorkGroupInfo)  \
    X(clGetMemObjectInfo)        \
    X(clGetPlatformIDs)          \
    X(clGetPlatformInfo)         \
    X(clGetProgramBuildInfo)     \
    X(clGetProgramInfo)          \
    X(clReleaseCommandQueue)     \
    X(clReleaseContext)          \
    X(clReleaseEvent)            \
    X(clReleaseKernel)           \
    X(clReleaseMemObject)        \
    X(clReleaseProgram)          \
    X(clRetainContext)           \
    X(clSetEventCallback)        \
    X(clSetKernelArg)            \
    X(clWaitForEvents)

struct opencl_driver {
#define X(name) typeof(name) *(name);
    OPENCL_FUNCTIONS(X)
#undef X
};

extern struct opencl_driver pc_opencl;

/* Fills pc_opencl. */
pc_status pc_opencl_load(void);

struct opencl_error_text {
    char text[96];
};

struct opencl_error_text pc_opencl_error_text(cl_int code);
bool pc_opencl_is_out_of_memory(cl_int code);

/* The status for a code. action is as in "cannot ACTION". */
pc_status pc_opencl_check(cl_int code, const char *action);

#endif
