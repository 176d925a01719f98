#include "opencl_backend.h"

#include "arithmetic.h"
#include "backends/cache.h"
#include "backends/nvidia.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No GPU keeps more on what it calls a compute unit, which on AMD's may be a pair of them. */
constexpr unsigned MOST_RESIDENT_THREADS = 5120u;
constexpr unsigned NARROWEST_SIMD = 32u;

/* One run of the driver's compiler. */
struct recipe {
    const char *sources[2];
    char prefix[320];
    char options[128];
    struct cache_key key;
};

static void write_prefix(struct recipe *recipe, const struct opencl_kernel *kernel)
{
    static const char turn[] =
        "#define pc_turn(axis) ((axis) == 0 ? %u : (axis) == %u ? 0 : (axis))\n"
        "#define get_local_id(axis) get_local_id(pc_turn(axis))\n"
        "#define get_local_size(axis) get_local_size(pc_turn(axis))\n"
        "#define reqd_work_group_size(x, y, z)\n";
    const unsigned axis = kernel->axis_as_x;
    int used = axis ? snprintf(recipe->prefix, sizeof recipe->prefix, turn, axis, axis) : 0;
    snprintf(recipe->prefix + used, sizeof recipe->prefix - (size_t)used, "%s#line 1\n",
             kernel->options.no_fused_multiply_add ? "#pragma OPENCL FP_CONTRACT OFF\n" : "");
    recipe->sources[0] = recipe->prefix;
}

static void write_recipe(struct recipe *recipe, const struct opencl_context *context,
                         const struct opencl_kernel *kernel, unsigned register_cap)
{
    const struct opencl_device *device = context->device;
    char special[32] = "";
    if (register_cap)
        snprintf(special, sizeof special, " -cl-nv-maxrregcount=%u", register_cap);
    /*
     * PoCL shares machine code between contexts, and miscounts its users and aborts when two run it
     * at once on grids of different sizes. An option of its own keeps each context's code apart.
     */
    if (device->is_pocl)
        snprintf(special, sizeof special, " -DPC_CONTEXT=%u", context->number);
    /* Without -w, drivers built on Clang count their warnings on the standard error stream. */
    snprintf(recipe->options, sizeof recipe->options, "-w%s%s%s%s",
             kernel->options.flush_denormals ? " -cl-denorms-are-zero" : "",
             device->rounds_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
             device->base.target.nvidia_arch ? " -cl-nv-verbose" : "", special);
    write_prefix(recipe, kernel);
    recipe->sources[1] = kernel->base.program->text;
    const char *parts[] = {device->name, device->driver, recipe->options, recipe->sources[0],
                           recipe->sources[1]};
    recipe->key = pc_cache_key(parts, sizeof parts / sizeof *parts);
}

/* For free(); or NULL. */
static char *build_log(const struct opencl_device *device, cl_program program)
{
    size_t bytes = 0;
    pc_opencl.clGetProgramBuildInfo(program, device->handle, CL_PROGRAM_BUILD_LOG, 0, nullptr,
                                    &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log && bytes)
        pc_opencl.clGetProgramBuildInfo(program, device->handle, CL_PROGRAM_BUILD_LOG, bytes, log,
                                        nullptr);
    return log;
}

/* Only NVIDIA's log tells, in "Used 40 registers". Without it the count stays at its bound. */
static void read_registers(struct opencl_kernel *kernel, const char *log)
{
    unsigned long most = 0;
    for (const char *at = log; (at = strstr(at, "Used ")); at++) {
        char *end;
        unsigned long count = strtoul(at + strlen("Used "), &end, 10);
        if (strncmp(end, " registers", strlen(" registers")) == 0 && count > most)
            most = count;
    }
    if (most)
        kernel->registers = (struct register_count){.most = (unsigned)most, .is_exact = true};
}

static cl_int build_program(const struct opencl_device *device, const struct opencl_kernel *kernel,
                            const struct recipe *recipe)
{
    return pc_opencl.clBuildProgram(kernel->program, 1, &device->handle, recipe->options, nullptr,
                                    nullptr);
}

/* An entry is the driver's binary, then the kernel's count of registers. */
static void store(const struct opencl_kernel *kernel, const struct recipe *recipe)
{
    size_t bytes = 0;
    pc_opencl.clGetProgramInfo(kernel->program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes,
                               nullptr);
    unsigned char *entry = bytes ? calloc(bytes + sizeof kernel->registers, 1) : nullptr;
    if (entry && !pc_opencl.clGetProgramInfo(kernel->program, CL_PROGRAM_BINARIES, sizeof entry,
                                             (void *)&entry, nullptr)) {
        memcpy(entry + bytes, &kernel->registers, sizeof kernel->registers);
        pc_cache_store(recipe->key, entry, bytes + sizeof kernel->registers);
    }
    free(entry);
}

static bool recall(const struct opencl_context *context, struct opencl_kernel *kernel,
                   const struct recipe *recipe)
{
    size_t bytes;
    unsigned char *entry = pc_cache_load(recipe->key, &bytes);
    if (!entry)
        return false;
    bytes -= sizeof kernel->registers;
    kernel->program =
        pc_opencl.clCreateProgramWithBinary(context->handle, 1, &context->device->handle, &bytes,
                                            &(const unsigned char *){entry}, nullptr, nullptr);
    if (kernel->program && build_program(context->device, kernel, recipe)) {
        pc_opencl.clReleaseProgram(kernel->program);
        kernel->program = nullptr;
    }
    if (kernel->program)
        memcpy(&kernel->registers, entry + bytes, sizeof kernel->registers);
    free(entry);
    return kernel->program != nullptr;
}

static pc_status compile(const struct opencl_context *context, struct opencl_kernel *kernel,
                         struct recipe *recipe)
{
    cl_int code;
    kernel->program =
        pc_opencl.clCreateProgramWithSource(context->handle, 2, recipe->sources, nullptr, &code);
    if (code)
        return pc_opencl_check(code, "hand the kernel to the driver");
    code = build_program(context->device, kernel, recipe);
    char *log = build_log(context->device, kernel->program);
    pc_status status = PC_OK;
    if (code && log && !pc_opencl_is_out_of_memory(code))
        status = pc_fail(PC_ERROR_COMPILE, "the OpenCL compiler failed (%s):\n%s",
                         pc_opencl_error_text(code).text, log);
    else if (code)
        status = pc_opencl_check(code, "compile the kernel");
    else if (log)
        read_registers(kernel, log);
    free(log);
    return status;
}

static cl_int find_limits(const struct opencl_device *device, struct opencl_kernel *kernel)
{
    const pc_device_info *info = &device->base.info;
    size_t threads = 0;
    cl_ulong static_bytes = 0;
    cl_int code = pc_opencl.clGetKernelWorkGroupInfo(kernel->handle, device->handle,
                                                     CL_KERNEL_WORK_GROUP_SIZE, sizeof threads,
                                                     &threads, nullptr);
    if (!code)
        code = pc_opencl.clGetKernelWorkGroupInfo(kernel->handle, device->handle,
                                                  CL_KERNEL_LOCAL_MEM_SIZE, sizeof static_bytes,
                                                  &static_bytes, nullptr);
    /* Whatever the kernel, NVIDIA's driver answers 256, and older ones for llvmpipe answer 32. */
    if (device->base.target.nvidia_arch || device->base.target.is_llvmpipe)
        threads = info->max_block_threads;
    unsigned bound = kernel->base.program->max_block_threads;
    kernel->base.max_block_threads = bound && bound < threads ? bound : (unsigned)threads;
    kernel->base.max_shared_bytes =
        static_bytes < info->max_shared_bytes ? info->max_shared_bytes - static_bytes : 0;
    return code;
}

static pc_status load(const struct opencl_context *context, struct opencl_kernel *kernel,
                      unsigned register_cap)
{
    struct recipe recipe;
    write_recipe(&recipe, context, kernel, register_cap);
    kernel->registers.most = register_cap ? register_cap : NVIDIA_MAX_THREAD_REGISTERS;
    /* PoCL has a cache of its own, and compiles all over again when asked for a binary. */
    bool uses_cache = !context->device->is_pocl;
    kernel->base.was_cached = uses_cache && recall(context, kernel, &recipe);
    if (!kernel->base.was_cached) {
        pc_status status = compile(context, kernel, &recipe);
        if (status)
            return status;
        if (uses_cache)
            store(kernel, &recipe);
    }
    cl_int code;
    kernel->handle = pc_opencl.clCreateKernel(kernel->program, kernel->base.program->entry, &code);
    return pc_opencl_check(code ? code : find_limits(context->device, kernel),
                           "load the compiled kernel");
}

static pc_status build(struct backend_context *base, struct backend_kernel **built,
                       const struct program *program, struct build_options options,
                       unsigned register_cap, unsigned axis_as_x)
{
    struct opencl_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel)
        return pc_fail_host_memory();
    kernel->base.program = program;
    kernel->options = options;
    kernel->axis_as_x = axis_as_x;
    pc_status status = load((struct opencl_context *)base, kernel, register_cap);
    if (status)
        pc_opencl_destroy(base, &kernel->base);
    else
        *built = &kernel->base;
    return status;
}

pc_status pc_opencl_build(struct backend_context *base, struct backend_kernel **built,
                          const struct program *program, struct build_options options)
{
    return build(base, built, program, options, 0, 0);
}

void pc_opencl_destroy(struct backend_context *base, struct backend_kernel *built)
{
    for (struct opencl_kernel *kernel = (struct opencl_kernel *)built, *next; kernel;
         kernel = next) {
        next = kernel->leaner ? kernel->leaner : kernel->turned; /* no driver needs both */
        if (kernel->handle && !base->is_hung)
            pc_opencl.clReleaseKernel(kernel->handle);
        if (kernel->program && !base->is_hung)
            pc_opencl.clReleaseProgram(kernel->program);
        free(kernel);
    }
}

/* From the table of compute capabilities in CUDA's programming guide. */
static unsigned nvidia_resident_blocks(unsigned arch, const struct opencl_kernel *kernel,
                                       unsigned block_threads)
{
    uint64_t warps = arch == 75 ? 32 : arch > 80 && arch < 90 ? 48 : 64;
    if (kernel->registers.is_exact)
        warps = least(warps, 4 * (16384 / (round_up(kernel->registers.most, 8) * NVIDIA_WARP)));
    return (unsigned)least(32, warps / divide_up(block_threads, NVIDIA_WARP));
}

static unsigned resident_units(const struct backend_device *device,
                               const struct opencl_kernel *kernel, unsigned block_threads)
{
    unsigned blocks = 1; /* a processor's core runs one block at a time */
    if (device->target.nvidia_arch)
        blocks = nvidia_resident_blocks(device->target.nvidia_arch, kernel, block_threads);
    else if (device->info.is_gpu)
        blocks = MOST_RESIDENT_THREADS /
                 (block_threads > NARROWEST_SIMD ? block_threads : NARROWEST_SIMD);
    return (blocks ? blocks : 1) * device->info.compute_units;
}

pc_status pc_opencl_fit(struct backend_context *base, struct backend_kernel *built,
                        unsigned block_threads, uint64_t, struct backend_fit *fit)
{
    const struct opencl_device *device = (const struct opencl_device *)base->device;
    struct opencl_kernel *kernel = (struct opencl_kernel *)built;
    /* Rewriting adds registers, which must not cost the user a block size that used to launch. */
    unsigned cap = nvidia_register_cap(device->block_registers, block_threads);
    for (; cap && kernel->registers.most > cap; kernel = kernel->leaner) {
        if (kernel->leaner)
            continue;
        struct backend_kernel *leaner;
        pc_status status = build(base, &leaner, built->program, kernel->options, cap, 0);
        if (status)
            return status;
        kernel->leaner = (struct opencl_kernel *)leaner;
        kernel->leaner->registers.most = (unsigned)least(kernel->leaner->registers.most, cap);
    }
    fit->kernel = &kernel->base;
    fit->resident_units = resident_units(base->device, kernel, block_threads);
    /* Other makers' compute units hold at most 32 blocks that have several waves. */
    unsigned shrunk = base->device->target.nvidia_arch ? NVIDIA_WARP : MOST_RESIDENT_THREADS / 32;
    fit->shrunk_units =
        resident_units(base->device, kernel, (unsigned)least(shrunk, block_threads));
    return PC_OK;
}

/*
 * In a block that is one thread wide, PoCL runs the first thread twice wherever the way to the next
 * barrier depends on a branch. So there the first longer axis stands in for x.
 */
pc_status pc_opencl_turn(struct backend_context *base, struct opencl_kernel **kernel,
                         const unsigned block[3])
{
    unsigned axis = block[1] > 1 ? 1 : block[2] > 1 ? 2 : 0;
    if (block[0] > 1 || !((const struct opencl_device *)base->device)->is_pocl)
        return PC_OK;
    for (struct opencl_kernel *at = *kernel; at->axis_as_x != axis; *kernel = at = at->turned) {
        if (at->turned)
            continue;
        struct backend_kernel *turned;
        pc_status status = build(base, &turned, at->base.program, at->options, 0, axis);
        if (status)
            return status;
        at->turned = (struct opencl_kernel *)turned;
    }
    return PC_OK;
}
