#include "driver.h"

#include "platform.h"

#include <stdio.h>

#define DRIVER_LIBRARY PC_BY_SYSTEM("libcuda.so.1", "nvcuda.dll")

/* The first whose NVRTC lists the cards that it supports and writes their machine code. */
constexpr int OLDEST_VERSION = 11020;

struct cuda_driver pc_cuda;

pc_status pc_cuda_load(void)
{
    static const struct library_symbol symbols[] = {
#define X(name) {#name, offsetof(struct cuda_driver, name)},
        CUDA_FUNCTIONS(X)
#undef X
    };
    void *library;
    if (pc_library_load(&library, DRIVER_LIBRARY, symbols, sizeof symbols / sizeof *symbols,
                        &pc_cuda))
        return pc_fail(PC_ERROR_UNAVAILABLE,
                       "no usable NVIDIA driver (%s); with an NVIDIA card, install a current one",
                       pc_last_error());
    CUresult result = pc_cuda.cuDriverGetVersion(&pc_cuda.version);
    if (!result && pc_cuda.version < OLDEST_VERSION)
        return pc_fail(PC_ERROR_UNAVAILABLE,
                       "the NVIDIA driver is too old: it offers CUDA %d.%d; update it to one that "
                       "offers 11.2 or later",
                       pc_cuda.version / 1000, pc_cuda.version % 1000 / 10);
    if (!result)
        result = pc_cuda.cuInit(0);
    if (result)
        return pc_fail(PC_ERROR_UNAVAILABLE, "the NVIDIA driver did not start (%s); check %s",
                       pc_cuda_error_text(result).text,
                       result == CUDA_ERROR_NO_DEVICE ? "nvidia-smi and CUDA_VISIBLE_DEVICES"
                                                      : "nvidia-smi, and reboot after an update");
    return PC_OK;
}

struct cuda_error_text pc_cuda_error_text(CUresult result)
{
    const char *name = nullptr, *meaning = nullptr;
    pc_cuda.cuGetErrorName(result, &name);
    pc_cuda.cuGetErrorString(result, &meaning);
    struct cuda_error_text error;
    snprintf(error.text, sizeof error.text, "CUDA error %d, %s: %s", (int)result,
             name ? name : "unnamed", meaning ? meaning : "no description");
    return error;
}

/* As cuda.h has it. It states no recovery for the last two, so none is promised. */
enum damage pc_cuda_damage(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_ASSERT:
        return DAMAGE_CONTEXT;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_UNKNOWN:
        return DAMAGE_PROCESS;
    default:
        return DAMAGE_NONE;
    }
}

pc_status pc_cuda_check(struct backend_context *context, CUresult result, const char *action)
{
    if (!result)
        return PC_OK;
    pc_status status = result == CUDA_ERROR_OUT_OF_MEMORY ? PC_ERROR_MEMORY : PC_ERROR_DRIVER;
    if (pc_cuda_damage(result)) {
        context->damage = pc_cuda_damage(result);
        status = PC_ERROR_DEVICE_LOST;
    }
    return pc_fail(status, "cannot %s (%s)", action, pc_cuda_error_text(result).text);
}
