#include "opencl_backend.h"

#include "backends/listing.h"
#include "backends/watchdog.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_PLATFORMS = 32;

/* Makers' queries that the Khronos headers leave out. */
enum {
    NVIDIA_PCI_BUS = 0x4008,
    NVIDIA_PCI_SLOT = 0x4009,
    NVIDIA_PCI_DOMAIN = 0x400A,
    AMD_TOPOLOGY = 0x4037,
};

/* Mesa's software device leaves every loop once a thread has made this many turns. */
constexpr int LLVMPIPE_MAX_TURNS = 65535;

#if defined(__x86_64__)
#define HOST_CLOCK CLOCK_CYCLE_COUNTER
#define read_cycle_counter() __builtin_ia32_rdtsc()
#else
#define HOST_CLOCK CLOCK_NONE
#define read_cycle_counter() 0
#endif

static bool query(const struct opencl_device *device, cl_device_info which, size_t bytes,
                  void *value)
{
    return pc_opencl.clGetDeviceInfo(device->handle, which, bytes, value, nullptr) == CL_SUCCESS;
}

static cl_uint query32(const struct opencl_device *device, cl_device_info which)
{
    cl_uint value = 0;
    return query(device, which, sizeof value, &value) ? value : 0;
}

static cl_ulong query64(const struct opencl_device *device, cl_device_info which)
{
    cl_ulong value = 0;
    return query(device, which, sizeof value, &value) ? value : 0;
}

/* For free(); or NULL. */
static char *query_text(const struct opencl_device *device, cl_device_info which)
{
    size_t bytes = 0;
    pc_opencl.clGetDeviceInfo(device->handle, which, 0, nullptr, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (text && bytes)
        query(device, which, bytes, text);
    return text;
}

static bool has_extension(const struct opencl_device *device, const char *name)
{
    return strstr(device->extensions, name) != nullptr;
}

static bool query_pci_bus(const struct opencl_device *device, cl_device_pci_bus_info_khr *bus)
{
    if (has_extension(device, "cl_khr_pci_bus_info"))
        return query(device, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof *bus, bus);
    if (device->base.target.nvidia_arch) {
        cl_uint slot = query32(device, NVIDIA_PCI_SLOT);
        *bus = (cl_device_pci_bus_info_khr){query32(device, NVIDIA_PCI_DOMAIN),
                                            query32(device, NVIDIA_PCI_BUS), slot >> 3, slot & 7};
        return true;
    }
    /* A cl_device_topology_amd, which ends in a bus, a device and a function. */
    unsigned char topology[24];
    if (!has_extension(device, "cl_amd_device_attribute_query") ||
        !query(device, AMD_TOPOLOGY, sizeof topology, topology))
        return false;
    *bus = (cl_device_pci_bus_info_khr){0, topology[21], topology[22], topology[23]};
    return true;
}

static void find_watchdog(struct opencl_device *device)
{
    cl_device_pci_bus_info_khr bus;
    if (query_pci_bus(device, &bus)) {
        snprintf(device->pci_address, sizeof device->pci_address, PCI_ADDRESS_FORMAT,
                 bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function);
        device->base.info.pci_address = device->pci_address;
    }
    bool is_nvidia = device->base.target.nvidia_arch;
    pc_watchdog_find(&device->base.info, is_nvidia ? "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV" : nullptr,
                     is_nvidia && query32(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV));
}

/* Clocks come from a list, since merely trying one ends the process on some drivers. */
static void describe_target(struct opencl_device *device)
{
    struct target *target = &device->base.target;
    *target = (struct target){
        .dialect = DIALECT_OPENCL,
        .has_doubles = has_extension(device, "cl_khr_fp64"),
        .has_atomics64 = has_extension(device, "cl_khr_int64_base_atomics"),
        .is_pocl = device->is_pocl,
        .is_rusticl = strstr(device->driver, "rusticl") != nullptr,
        .is_llvmpipe = strstr(device->name, "llvmpipe") != nullptr,
        .extensions = device->extensions,
    };
    if (device->is_pocl) {
        if (query64(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
            target->clock = HOST_CLOCK;
    } else if (has_extension(device, "cl_nv_device_attribute_query")) {
        target->clock = CLOCK_GLOBALTIMER;
        target->nvidia_arch = 10 * query32(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                              query32(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
        device->block_registers = query32(device, CL_DEVICE_REGISTERS_PER_BLOCK_NV);
    }
}

static void describe(struct opencl_device *device, unsigned index)
{
    describe_target(device);
    const struct target *target = &device->base.target;
    size_t threads = 1, sides[16] = {1, 1, 1};
    query(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof threads, &threads);
    query(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides);
    cl_device_type type = query64(device, CL_DEVICE_TYPE);
    device->base.info = (pc_device_info){
        .backend = pc_opencl_backend.name,
        .index = index,
        .name = device->name,
        .driver = device->driver,
        /* Oclgrind, a simulator, claims every type at once. */
        .is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU),
        .has_doubles = target->has_doubles,
        .has_clock = target->clock != CLOCK_NONE,
        .compute_units = query32(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .max_block_threads = (unsigned)threads,
        .max_block = {(unsigned)sides[0], (unsigned)sides[1], (unsigned)sides[2]},
        .memory_bytes = query64(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = query64(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .max_shared_bytes = query64(device, CL_DEVICE_LOCAL_MEM_SIZE),
    };
    /* Drivers count threads in 32 bits, and NVIDIA's counts them with a sign. */
    device->base.max_units = device->base.max_depth = device->base.max_threads = INT32_MAX;
    device->base.max_turns = target->is_llvmpipe ? LLVMPIPE_MAX_TURNS : 0;
    device->shares_host_memory =
        !device->base.info.is_gpu || query32(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
    device->rounds_division =
        query64(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    find_watchdog(device);
}

static pc_status examine(struct opencl_device *device, const char *platform)
{
    char driver[120] = "", version[256] = "";
    query(device, CL_DRIVER_VERSION, sizeof driver, driver);
    query(device, CL_DEVICE_VERSION, sizeof version, version);
    snprintf(device->driver, sizeof device->driver, "%s %s", platform, driver);
    device->name = query_text(device, CL_DEVICE_NAME);
    device->extensions = query_text(device, CL_DEVICE_EXTENSIONS);
    if (!device->name || !device->extensions)
        return pc_fail_host_memory();
    if (strstr(version, "OpenCL 1.0") == version || strstr(version, "OpenCL 1.1") == version)
        return pc_fail(PC_ERROR_UNAVAILABLE, "%s offers only %s; install a driver for OpenCL 1.2",
                       device->name, version);
    if (!query32(device, CL_DEVICE_AVAILABLE) || !query32(device, CL_DEVICE_COMPILER_AVAILABLE))
        return pc_fail(PC_ERROR_UNAVAILABLE, "%s is unavailable, or its driver has no compiler",
                       device->name);
    return PC_OK;
}

static void add_devices(struct listing *listing, cl_platform_id platform)
{
    char name[128] = "";
    pc_opencl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr);
    bool is_pocl = strcmp(name, "Portable Computing Language") == 0;
    cl_device_id handles[LISTING_MAX_DEVICES];
    cl_uint count = 0;
    if (pc_opencl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, LISTING_MAX_DEVICES, handles,
                                 &count))
        count = 0;
    if (is_pocl && !count)
        pc_fail(PC_ERROR_UNAVAILABLE,
                "PoCL offers no device, as when it cannot make its cache; set "
                "POCL_CACHE_DIR to a folder that you can write to");
    for (cl_uint i = 0; i < count && i < LISTING_MAX_DEVICES; i++) {
        struct opencl_device found = {
            .platform = platform, .handle = handles[i], .is_pocl = is_pocl};
        bool is_wanted = listing->info.device_count < LISTING_MAX_DEVICES && !examine(&found, name);
        struct opencl_device *device = is_wanted ? malloc(sizeof *device) : nullptr;
        if (!device) {
            free(found.name);
            free(found.extensions);
            continue;
        }
        *device = found;
        describe(device, (unsigned)listing->info.device_count);
        listing->devices[listing->info.device_count++] = &device->base.info;
    }
}

static void find_devices(struct listing *listing)
{
    if (pc_opencl_load())
        return;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (pc_opencl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &count))
        count = 0;
    pc_fail(PC_ERROR_UNAVAILABLE,
            "no OpenCL %s; install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU",
            count ? "driver has a device" : "driver is installed");
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        add_devices(listing, platforms[i]);
}

const pc_backend_info *pc_opencl_list(void)
{
    static struct listing listing = {.mutex = PC_MUTEX_INIT};
    return pc_listing_get(&listing, &pc_opencl_backend, find_devices);
}

struct clock_reading {
    double ns;
    uint64_t cycles;
};

/* Keeps the tightest of a few tries, in case the thread is interrupted during one. */
static struct clock_reading read_both_clocks(void)
{
    struct clock_reading best = {};
    double tightest_ns = INFINITY;
    for (int i = 0; i < 4; i++) {
        double before_ns = pc_now_ns();
        uint64_t cycles = read_cycle_counter();
        double span_ns = pc_now_ns() - before_ns;
        if (span_ns < tightest_ns) {
            tightest_ns = span_ns;
            best = (struct clock_reading){before_ns + span_ns / 2, cycles};
        }
    }
    return best;
}

double pc_opencl_ticks_per_ns(const struct opencl_device *device)
{
    if (device->base.target.clock != CLOCK_CYCLE_COUNTER)
        return device->base.target.clock == CLOCK_GLOBALTIMER;
    /* The kernels read the counter of this very processor. */
    struct clock_reading first = read_both_clocks(), last;
    do
        last = read_both_clocks();
    while (last.ns - first.ns < 100e3);
    return (double)(last.cycles - first.cycles) / (last.ns - first.ns);
}
