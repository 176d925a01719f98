#include "cuda_backend.h"

#include "backends/listing.h"
#include "backends/watchdog.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned attribute(const struct cuda_device *device, CUdevice_attribute which)
{
    int value = 0;
    pc_cuda.cuDeviceGetAttribute(&value, which, device->handle);
    return (unsigned)value;
}

static void describe(struct cuda_device *device, unsigned index, size_t memory_bytes)
{
    snprintf(device->driver, sizeof device->driver, "CUDA %d.%d", pc_cuda.version / 1000,
             pc_cuda.version % 1000 / 10);
    snprintf(device->pci_address, sizeof device->pci_address, PCI_ADDRESS_FORMAT,
             attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
             attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
             attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0u);
    device->base.info = (pc_device_info){
        .backend = pc_cuda_backend.name,
        .index = index,
        .name = device->name,
        .driver = device->driver,
        .is_gpu = true,
        .has_doubles = true,
        .has_clock = true,
        .compute_units = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .max_block_threads = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .max_block = {attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                      attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                      attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
        .memory_bytes = memory_bytes,
        .max_buffer_bytes = memory_bytes,
        .max_shared_bytes =
            attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .pci_address = device->pci_address,
    };
    device->base.target = (struct target){
        .dialect = DIALECT_CUDA,
        .clock = CLOCK_GLOBALTIMER,
        .nvidia_arch = device->toolkit.arch,
        .has_doubles = true,
        .has_atomics64 = true,
        .toolkit_include = *device->toolkit.include ? device->toolkit.include : nullptr,
    };
    device->base.max_units = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
    device->base.max_depth = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
    device->base.max_threads = UINT64_MAX;
    device->block_registers = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
    device->shares_host_memory = attribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    pc_watchdog_find(&device->base.info, "CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT",
                     attribute(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT));
}

static pc_status examine(struct cuda_device *device, int ordinal, unsigned index)
{
    size_t memory_bytes = 0;
    CUresult result = pc_cuda.cuDeviceGet(&device->handle, ordinal);
    if (!result)
        result = pc_cuda.cuDeviceGetName(device->name, sizeof device->name - 1, device->handle);
    if (!result)
        result = pc_cuda.cuDeviceTotalMem_v2(&memory_bytes, device->handle);
    if (result)
        return pc_fail(PC_ERROR_UNAVAILABLE, "the NVIDIA driver cannot describe its device (%s)",
                       pc_cuda_error_text(result).text);
    unsigned arch = 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                    attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (pc_cuda_find_toolkit(&device->toolkit, arch, pc_cuda.version))
        return pc_fail(PC_ERROR_UNAVAILABLE, "%s: %s", device->name, pc_last_error());
    describe(device, index, memory_bytes);
    return PC_OK;
}

static void find_devices(struct listing *listing)
{
    if (pc_cuda_load())
        return;
    int count = 0;
    if (pc_cuda.cuDeviceGetCount(&count) || count == 0)
        pc_fail(PC_ERROR_UNAVAILABLE,
                "the NVIDIA driver has no device; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    for (int ordinal = 0; ordinal < count && listing->info.device_count < LISTING_MAX_DEVICES;
         ordinal++) {
        struct cuda_device *device = calloc(1, sizeof *device);
        if (!device)
            pc_fail_host_memory();
        else if (examine(device, ordinal, (unsigned)listing->info.device_count))
            free(device);
        else
            listing->devices[listing->info.device_count++] = &device->base.info;
    }
}

const pc_backend_info *pc_cuda_list(void)
{
    static struct listing listing = {.mutex = PC_MUTEX_INIT};
    return pc_listing_get(&listing, &pc_cuda_backend, find_devices);
}
