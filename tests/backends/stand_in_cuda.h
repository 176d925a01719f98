/*
 * A libcuda.so.1 that keeps memory and counts objects but runs no kernel, for the paths that a
 * healthy card never takes. A test reaches its state through the symbol "stand_in_cuda". Variables
 * STAND_IN_VERSION, STAND_IN_INIT_ERROR, STAND_IN_DEVICES and STAND_IN_ARCH say what it starts as.
 */
#ifndef PC_TEST_STAND_IN_CUDA_H
#define PC_TEST_STAND_IN_CUDA_H

#include <cuda.h>

struct stand_in_cuda {
    CUresult launch_result; /* how the next launch ends; CUDA_ERROR_NOT_READY for never */
    double launch_ms;
    int calls_until_failure; /* of those that need a context; 0 for never */
    CUresult failure;
    int function_threads; /* the largest block of the next module loaded; 0 for 1024 */

    int live_objects, modules_loaded, pushed_contexts;
    int launches, cooperative_launches, pinned_copies, device_copies;
    int launches_waited_for; /* a real driver holds back the printf of the rest */
    int misuses; /* calls with no context, and those that a hung driver would not return from */

    /* A program's own: its stream is the address of this struct. */
    char program_memory[256];
    int program_waits;

    CUresult stream_state;
    double stream_busy_until_ms;
};

#endif
