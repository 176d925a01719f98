#include "driver.h"

#include "platform.h"

#include <stdio.h>

#define LOADER_LIBRARY PC_BY_SYSTEM("libOpenCL.so.1", "OpenCL.dll")

struct opencl_driver pc_opencl;

pc_status pc_opencl_load(void)
{
    static const struct library_symbol symbols[] = {
#define X(name) {#name, offsetof(struct opencl_driver, name)},
        OPENCL_FUNCTIONS(X)
#undef X
    };
    size_t count = sizeof symbols / sizeof *symbols;
    void *library;
    /* First whatever OpenCL the program has already: its own, or that of a tool like Oclgrind. */
    if (pc_library_load(&library, nullptr, symbols, count, &pc_opencl) &&
        pc_library_load(&library, LOADER_LIBRARY, symbols, count, &pc_opencl))
        return pc_fail(PC_ERROR_UNAVAILABLE,
                       "no usable OpenCL loader (%s); install one, such as ocl-icd-libopencl1, and "
                       "your device's OpenCL driver",
                       pc_last_error());
    return PC_OK;
}

static const char *error_name(cl_int code)
{
#define NAME(name) \
    case name:     \
        return #name
    switch (code) {
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_CONTEXT);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_BINARY);
        NAME(CL_INVALID_BUILD_OPTIONS);
        NAME(CL_INVALID_PROGRAM_EXECUTABLE);
        NAME(CL_INVALID_KERNEL_NAME);
        NAME(CL_INVALID_ARG_INDEX);
        NAME(CL_INVALID_ARG_VALUE);
        NAME(CL_INVALID_ARG_SIZE);
        NAME(CL_INVALID_KERNEL_ARGS);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_INVALID_WORK_ITEM_SIZE);
        NAME(CL_INVALID_EVENT);
        NAME(CL_INVALID_OPERATION);
        NAME(CL_INVALID_BUFFER_SIZE);
        NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    default:
        return "the driver's own code";
    }
#undef NAME
}

struct opencl_error_text pc_opencl_error_text(cl_int code)
{
    struct opencl_error_text error;
    snprintf(error.text, sizeof error.text, "OpenCL error %d, %s", (int)code, error_name(code));
    return error;
}

bool pc_opencl_is_out_of_memory(cl_int code)
{
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
}

pc_status pc_opencl_check(cl_int code, const char *action)
{
    if (code == CL_SUCCESS)
        return PC_OK;
    if (pc_opencl_is_out_of_memory(code))
        return pc_fail(PC_ERROR_MEMORY, "cannot %s: out of memory (%s)", action,
                       pc_opencl_error_text(code).text);
    return pc_fail(PC_ERROR_DRIVER, "cannot %s (%s)", action, pc_opencl_error_text(code).text);
}
