/*
 * A layer cannot stop a kernel. This one runs each launch to its end inside the call that enqueues
 * it, and then acts out the failure of one that took too long. It serves one context at a time.
 */
#include "watchdog_layer.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

constexpr int MAX_BUFFERS = 64;
constexpr int NVIDIA_UNNAMED_ERROR = -9999;

struct watchdog_layer watchdog_layer = {.limit_ms = INFINITY};

static const cl_icd_dispatch *below;
static cl_icd_dispatch dispatch;

static struct buffer {
    cl_mem handle;
    size_t bytes;
    bool is_doomed;
    void *saved;
} buffers[MAX_BUFFERS];

static struct {
    bool has_happened;
    double shows_at_ms;
    bool has_shown; /* from then on the context refuses all work */
} kill_state;

static double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static struct buffer *find_buffer(cl_mem handle)
{
    for (size_t i = 0; i < MAX_BUFFERS; i++)
        if (buffers[i].handle == handle)
            return &buffers[i];
    return nullptr;
}

static bool is_killed(enum kill_way way)
{
    return kill_state.has_happened && watchdog_layer.way == way;
}

static cl_int released(cl_int code)
{
    watchdog_layer.calls_while_hung += is_killed(KILL_NEVER);
    watchdog_layer.live_objects--;
    return code;
}

static void *created(void *object)
{
    watchdog_layer.live_objects += object != nullptr;
    return object;
}

static cl_int enqueued(cl_int code, const cl_event *event)
{
    watchdog_layer.live_objects += !code && event;
    return code;
}

static cl_int refusal(cl_mem handle)
{
    const struct buffer *buffer = find_buffer(handle);
    if (kill_state.has_shown)
        return CL_OUT_OF_RESOURCES;
    return buffer && buffer->is_doomed ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
}

/* ---- The watchdog ---- */

static void save_buffers(cl_command_queue queue)
{
    for (struct buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++)
        if (buffer->handle && (buffer->saved = malloc(buffer->bytes)))
            below->clEnqueueReadBuffer(queue, buffer->handle, CL_TRUE, 0, buffer->bytes,
                                       buffer->saved, 0, nullptr, nullptr);
}

static void drop_saved_buffers(cl_command_queue queue, bool restores)
{
    for (struct buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++) {
        if (buffer->saved && restores)
            below->clEnqueueWriteBuffer(queue, buffer->handle, CL_TRUE, 0, buffer->bytes,
                                        buffer->saved, 0, nullptr, nullptr);
        free(buffer->saved);
        buffer->saved = nullptr;
    }
}

static double device_ms(cl_event event)
{
    cl_ulong start = 0, end = 0;
    below->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                   nullptr);
    below->clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
    return (double)(end - start) / 1e6;
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    if (kill_state.has_shown)
        return CL_OUT_OF_RESOURCES;
    if (watchdog_layer.way == KILL_SILENTLY)
        save_buffers(queue);
    cl_event ran = nullptr;
    double before_ms = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    cl_int code = below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                wait_count, waits, &ran);
    below->clFinish(queue);
    /* Time that a busy machine gave to other processes is not held against the launch. */
    double busy_ms = clock_ms(CLOCK_PROCESS_CPUTIME_ID) - before_ms;
    bool is_late = !code && fmin(device_ms(ran), busy_ms) >= watchdog_layer.limit_ms;
    drop_saved_buffers(queue, is_late);
    if (event)
        *event = ran;
    else if (ran)
        below->clReleaseEvent(ran);
    if (is_late) {
        watchdog_layer.kills++;
        kill_state.has_happened = watchdog_layer.way != KILL_SILENTLY;
        kill_state.shows_at_ms = clock_ms(CLOCK_MONOTONIC) + watchdog_layer.delay_ms;
    }
    return enqueued(code, event);
}

static cl_int state_after_kill(void)
{
    if (is_killed(KILL_NEVER) || clock_ms(CLOCK_MONOTONIC) < kill_state.shows_at_ms)
        return CL_RUNNING;
    if (is_killed(KILL_AT_FINISH) || is_killed(KILL_THE_NEXT))
        return CL_COMPLETE;
    kill_state.has_shown = true;
    return is_killed(KILL_FOR_MEMORY) ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES;
}

static cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info which, size_t bytes,
                                         void *value, size_t *written)
{
    cl_int code = below->clGetEventInfo(event, which, bytes, value, written);
    if (code || which != CL_EVENT_COMMAND_EXECUTION_STATUS || !kill_state.has_happened)
        return code;
    cl_int state = state_after_kill();
    if (state < 0 && is_killed(KILL_BY_QUERY))
        return NVIDIA_UNNAMED_ERROR;
    memcpy(value, &state, sizeof state);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    watchdog_layer.calls_while_hung += is_killed(KILL_NEVER);
    cl_int code = below->clFinish(queue);
    if (kill_state.has_shown)
        return CL_OUT_OF_RESOURCES;
    kill_state.has_shown = kill_state.has_happened;
    if (is_killed(KILL_THE_NEXT))
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return kill_state.has_happened ? CL_INVALID_COMMAND_QUEUE : code;
}

/* The device gets an address that no bus has, so that its watchdog is unknown and not absent. */
static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info which, size_t bytes,
                                          void *value, size_t *written)
{
    static const char extension[] = " cl_khr_pci_bus_info";
    if (which == CL_DEVICE_PCI_BUS_INFO_KHR || which == CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) {
        memset(value, 0xff, bytes);
        return CL_SUCCESS;
    }
    cl_int code = below->clGetDeviceInfo(device, which, bytes, value, written);
    if (code || which != CL_DEVICE_EXTENSIONS)
        return code;
    if (written)
        *written += strlen(extension);
    if (value && strlen(value) + sizeof extension <= bytes)
        memcpy(strchr(value, '\0'), extension, sizeof extension);
    return CL_SUCCESS;
}

/* ---- Transfers ---- */

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                      size_t offset, size_t bytes, void *data, cl_uint wait_count,
                                      const cl_event *waits, cl_event *event)
{
    return refusal(buffer)
               ? refusal(buffer)
               : enqueued(below->clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, data,
                                                     wait_count, waits, event),
                          event);
}

static cl_int CL_API_CALL fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                                      size_t pattern_bytes, size_t offset, size_t bytes,
                                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return refusal(buffer) ? refusal(buffer)
                           : below->clEnqueueFillBuffer(queue, buffer, pattern, pattern_bytes,
                                                        offset, bytes, wait_count, waits, event);
}

/* ---- Counting objects ---- */

static cl_context CL_API_CALL create_context(
    const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
    void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *user, cl_int *code)
{
    memset(&kill_state, 0, sizeof kill_state);
    memset(buffers, 0, sizeof buffers);
    return created(below->clCreateContext(properties, count, devices, notify, user, code));
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties properties,
                                                 cl_int *code)
{
    return created(
        below->clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, code));
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t bytes,
                                        void *host, cl_int *code)
{
    cl_mem handle = below->clCreateBuffer(context, flags, bytes, host, code);
    struct buffer *unused = find_buffer(nullptr);
    if (unused && !(flags & CL_MEM_ALLOC_HOST_PTR))
        *unused = (struct buffer){handle, bytes, watchdog_layer.lacks_memory, nullptr};
    return created(handle);
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *code)
{
    return created(below->clCreateKernel(program, name, code));
}

static cl_int CL_API_CALL release_buffer(cl_mem handle)
{
    struct buffer *buffer = find_buffer(handle);
    if (buffer)
        *buffer = (struct buffer){};
    return released(below->clReleaseMemObject(handle));
}

#define DEFINE_RELEASE(name, call, type)        \
    static cl_int CL_API_CALL name(type object) \
    {                                           \
        return released(below->call(object));   \
    }

DEFINE_RELEASE(release_context, clReleaseContext, cl_context)
DEFINE_RELEASE(release_queue, clReleaseCommandQueue, cl_command_queue)
DEFINE_RELEASE(release_kernel, clReleaseKernel, cl_kernel)
DEFINE_RELEASE(release_event, clReleaseEvent, cl_event)

/* ---- What the loader calls ---- */

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                  void *param_value, size_t *param_value_size_ret)
{
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

/* The loader fills the slots left empty. */
cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                               cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    below = target_dispatch;
    dispatch = (cl_icd_dispatch){
        .clCreateBuffer = create_buffer,
        .clCreateCommandQueue = create_queue,
        .clCreateContext = create_context,
        .clCreateKernel = create_kernel,
        .clEnqueueFillBuffer = fill_buffer,
        .clEnqueueNDRangeKernel = launch,
        .clEnqueueReadBuffer = read_buffer,
        .clFinish = finish,
        .clGetDeviceInfo = get_device_info,
        .clGetEventInfo = get_event_info,
        .clReleaseCommandQueue = release_queue,
        .clReleaseContext = release_context,
        .clReleaseEvent = release_event,
        .clReleaseKernel = release_kernel,
        .clReleaseMemObject = release_buffer,
    };
    cl_uint own_entries = sizeof dispatch / sizeof(void *);
    *num_entries_ret = num_entries < own_entries ? num_entries : own_entries;
    *layer_dispatch_ret = &dispatch;
    return CL_SUCCESS;
}
