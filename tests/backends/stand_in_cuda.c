#include "stand_in_cuda.h"

#include "protocol.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Most of the driver's parameters mean nothing here, and are not named as in cuda.h. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */

constexpr int DEFAULT_SHARED_BYTES = 48 << 10;

struct stand_in_cuda stand_in_cuda;
static struct stand_in_cuda *const state = &stand_in_cuda;

struct CUmod_st {
    int threads, shared_bytes, symbol_count;
    char symbols[4][1024];
};

/* A copy to or from pinned memory happens as late as a driver may let it. */
static struct late_copy {
    void *to;
    const void *from;
    size_t bytes;
} late_copies[64];
static size_t copies_made, copies_queued;

struct CUevent_st {
    size_t copies_before;
};

static struct {
    uintptr_t start, end;
} large_pinned;

/* What the backend must abandon after a hang stays the driver's, and is no leak. */
static void *objects[256];

static void **find_object(const void *object)
{
    size_t i = 0;
    while (objects[i] != object)
        i++;
    return &objects[i];
}

static int setting(const char *name, int usual)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, nullptr, 10) : usual;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void *to_pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static CUresult stream_state(void)
{
    return now_ms() < state->stream_busy_until_ms ? CUDA_ERROR_NOT_READY : state->stream_state;
}

/* A launch's failure sticks to every later call, as on the real driver. */
static CUresult begin_call(void)
{
    state->misuses += !state->pushed_contexts;
    if (state->calls_until_failure && --state->calls_until_failure == 0)
        return state->failure;
    CUresult result = stream_state();
    return result == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : result;
}

static CUresult create(void *handle, size_t bytes)
{
    CUresult result = begin_call();
    if (result)
        return result;
    void *object = calloc(1, bytes);
    memcpy(handle, (const void *)&object, sizeof object);
    *find_object(nullptr) = object;
    state->live_objects += object != nullptr;
    return object ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult destroy(void *object)
{
    state->misuses += !state->pushed_contexts || state->stream_state == CUDA_ERROR_NOT_READY;
    state->live_objects--;
    *find_object(object) = nullptr;
    free(object);
    return CUDA_SUCCESS;
}

static void make_copies(size_t count)
{
    for (; copies_made < count; copies_made++) {
        const struct late_copy *late = &late_copies[copies_made % 64];
        memcpy(late->to, late->from, late->bytes);
    }
}

static CUresult copy(void *to, const void *from, size_t bytes, const void *host)
{
    CUresult result = begin_call();
    if (result)
        return result;
    late_copies[copies_queued++ % 64] = (struct late_copy){to, from, bytes};
    if ((uintptr_t)host >= large_pinned.start && (uintptr_t)host < large_pinned.end)
        state->pinned_copies++;
    else
        make_copies(copies_queued);
    return CUDA_SUCCESS;
}

/* However a report is fetched, it says that every block of the last launch has finished. */
static void report_finished(pc_report *report)
{
    *report = (pc_report){.finished = (pc_u32)state->launches};
}

/* ---- The driver and its device ---- */

CUresult cuInit(unsigned flags)
{
    return (CUresult)setting("STAND_IN_INIT_ERROR", CUDA_SUCCESS);
}

/* NVRTC looks here for the driver's own cache. */
CUresult cuGetExportTable(const void **table, const CUuuid *id)
{
    *table = nullptr;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = setting("STAND_IN_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    *name = "CUDA_ERROR_STAND_IN";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : nullptr;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = setting("STAND_IN_DEVICES", 1);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device)
{
    snprintf(name, (size_t)bytes, "Stand-in card");
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = (size_t)1 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device)
{
    int arch = setting("STAND_IN_ARCH", 80);
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = arch / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = arch % 10,
        [CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT] = 1,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = UINT16_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK] = 65536,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 163 << 10,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 4,
    };
    *value = values[which];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    if (state->stream_state && state->stream_state != CUDA_ERROR_NOT_READY)
        return state->stream_state;
    *context = (CUcontext)state;
    state->live_objects++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    state->misuses += state->stream_state == CUDA_ERROR_NOT_READY;
    state->live_objects--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    state->pushed_contexts++;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    state->pushed_contexts--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = 0;
    return begin_call();
}

/* ---- Streams and events ---- */

/* No context is ever current, so the default stream has none. */
CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    *context = (CUcontext)state;
    return stream ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return create((void *)stream, 1);
}

CUresult cuStreamDestroy(CUstream stream)
{
    return destroy(stream);
}

CUresult cuStreamQuery(CUstream stream)
{
    return stream_state();
}

CUresult cuStreamSynchronize(CUstream stream)
{
    state->misuses += state->stream_state == CUDA_ERROR_NOT_READY;
    state->program_waits += stream == (CUstream)state;
    state->launches_waited_for = state->launches;
    make_copies(copies_queued);
    return begin_call();
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    return create((void *)event, sizeof **event);
}

CUresult cuEventDestroy(CUevent event)
{
    return destroy(event);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    event->copies_before = copies_queued;
    return begin_call();
}

CUresult cuEventSynchronize(CUevent event)
{
    make_copies(event->copies_before);
    return begin_call();
}

/* The backend asks for the first version, which newer headers hide. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end);
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end)
{
    *ms = (float)state->launch_ms;
    return CUDA_SUCCESS;
}

/* ---- Memory ---- */

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    return create(address, bytes);
}

CUresult cuMemFree(CUdeviceptr address)
{
    return destroy(to_pointer(address));
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *bytes, CUdeviceptr address)
{
    *start = (uintptr_t)state->program_memory;
    *bytes = sizeof state->program_memory;
    return address - *start < *bytes ? begin_call() : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags)
{
    CUresult result = create((void *)memory, bytes);
    if (!result && bytes > 1 << 20) {
        large_pinned.start = (uintptr_t)*memory;
        large_pinned.end = large_pinned.start + bytes;
    }
    return result;
}

CUresult cuMemFreeHost(void *memory)
{
    state->misuses += copies_made != copies_queued;
    if ((uintptr_t)memory == large_pinned.start)
        large_pinned.end = 0;
    return destroy(memory);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    return copy(to_pointer(to), from, bytes, from);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    state->device_copies++;
    return copy(to_pointer(to), to_pointer(from), bytes, nullptr);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    CUresult result = copy(to, to_pointer(from), bytes, to);
    if (!result && state->launches && bytes == sizeof(pc_report))
        report_finished(to);
    return result;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream)
{
    make_copies(copies_queued);
    memset(to_pointer(to), value, bytes);
    return begin_call();
}

/* ---- Kernels ---- */

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    if (memcmp(image, "\177ELF", 4) != 0)
        return CUDA_ERROR_INVALID_IMAGE;
    CUresult result = create((void *)module, sizeof **module);
    if (result)
        return result;
    (*module)->threads = state->function_threads ? state->function_threads : 1024;
    (*module)->shared_bytes = DEFAULT_SHARED_BYTES;
    state->function_threads = 0;
    state->modules_loaded++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    return destroy(module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = strcmp(name, "pc_courier") == 0 ? nullptr : (CUfunction)module;
    return begin_call();
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name)
{
    *address = (uintptr_t)module->symbols[module->symbol_count++ % 4];
    return begin_call();
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction function)
{
    *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? ((CUmodule)function)->threads : 0;
    return begin_call();
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value)
{
    ((CUmodule)function)->shared_bytes = value;
    return begin_call();
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes)
{
    *blocks = 2048 / threads;
    return begin_call();
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned x, unsigned y, unsigned z, unsigned shared_bytes, CUstream stream,
                        void **parameters, void **extra)
{
    CUresult result = begin_call();
    if (result)
        return result;
    if (!function) {
        pc_report *mailbox = *(pc_report **)parameters[1];
        report_finished(mailbox);
        *(pc_u64 *)(mailbox + 1) = stream_state() == CUDA_SUCCESS;
        return CUDA_SUCCESS;
    }
    if ((int)(x * y * z) > ((CUmodule)function)->threads)
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    if ((int)shared_bytes > ((CUmodule)function)->shared_bytes)
        return CUDA_ERROR_INVALID_VALUE;
    state->launches++;
    state->stream_state = state->launch_result;
    state->stream_busy_until_ms = now_ms() + state->launch_ms;
    return CUDA_SUCCESS;
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                   unsigned shared_bytes, CUstream stream, void **parameters)
{
    state->cooperative_launches++;
    return cuLaunchKernel(function, grid_x, grid_y, grid_z, x, y, z, shared_bytes, stream,
                          parameters, nullptr);
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
