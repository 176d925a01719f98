/* NVRTC, loaded at run time. */
#ifndef PC_CUDA_NVRTC_LOADER_H
#define PC_CUDA_NVRTC_LOADER_H

#include "portcompute.h"

#include <nvrtc.h>

#define NVRTC_FUNCTIONS(X)       \
    X(nvrtcAddNameExpression)    \
    X(nvrtcCompileProgram)       \
    X(nvrtcCreateProgram)        \
    X(nvrtcDestroyProgram)       \
    X(nvrtcGetCUBIN)             \
    X(nvrtcGetCUBINSize)         \
    X(nvrtcGetErrorString)       \
    X(nvrtcGetLoweredName)       \
    X(nvrtcGetNumSupportedArchs) \
    X(nvrtcGetProgramLog)        \
    X(nvrtcGetProgramLogSize)    \
    X(nvrtcGetSupportedArchs)    \
    X(nvrtcVersion)

struct nvrtc {
#define X(name) typeof(name) *(name);
    NVRTC_FUNCTIONS(X)
#undef X
};

/* Quick after the first time, as the library stays loaded. */
pc_status pc_nvrtc_load(struct nvrtc *nvrtc, const char *path);

#endif
