#include "untouched.h"

#include "compiler/context.h"
#include "kernel.h"
#include "source.h"

#include <string.h>

static const char CUDA_WORDS[] =
    "#define __global__ __kernel\n"
    "#define __device__\n"
    "#define __host__\n"
    "#define __forceinline__\n"
    "#define __constant__ __constant\n"
    "#define __shared__ __local\n"
    "#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
    "#define PLAIN_IDS(get) ((uint3)((uint)get(0), (uint)get(1), (uint)get(2)))\n"
    "#define threadIdx PLAIN_IDS(get_local_id)\n"
    "#define blockIdx PLAIN_IDS(get_group_id)\n"
    "#define blockDim PLAIN_IDS(get_local_size)\n"
    "#define gridDim PLAIN_IDS(get_num_groups)\n"
    "#define atomicAdd atomic_add\n";

/* Puts __global before each parameter of the kernel that is a pointer. */
static void append_with_global_pointers(struct context *cx, struct text *text)
{
    const char *source = cx->request->source;
    const char *opening = pc_format(cx, "void %s(", cx->request->kernel);
    const char *rest = strstr(source, opening);
    if (!rest)
        pc_reject(cx, (struct place){}, "the source must contain \"%s\"", opening);
    rest += strlen(opening);
    pc_append_bytes(cx, text, source, (size_t)(rest - source));
    do {
        size_t length = strcspn(rest, ",)") + 1;
        pc_appendf(cx, text, "%s%.*s", memchr(rest, '*', length) ? "__global " : "", (int)length,
                   rest);
        rest += length;
    } while (rest[-1] == ',');
    pc_append(cx, text, rest);
}

/* Only the list of parameters is kept from the front end. */
static void restore_source(struct context *cx, struct program *program)
{
    const struct request *request = cx->request;
    bool is_cuda = request->target.dialect == DIALECT_CUDA;
    struct text text = {};
    if (request->defines)
        pc_reject(cx, (struct place){}, "a plain launch takes its #defines in the source");
    if (!is_cuda && request->no_fused_multiply_add)
        pc_append(cx, &text, "#pragma OPENCL FP_CONTRACT OFF\n");
    if (request->language == request->target.dialect) {
        pc_append(cx, &text, request->source);
    } else {
        pc_append(cx, &text, CUDA_WORDS);
        append_with_global_pointers(cx, &text);
    }
    const char *entry = pc_name(cx, request->kernel);
    *program = (struct program){
        .text = text.chars,
        .entry = entry,
        .name_expression = is_cuda ? entry : nullptr,
        .parameters = program->parameters,
        .parameter_count = program->parameter_count,
    };
}

static bool try_to_restore_source(struct context *cx, struct program *program)
{
    if (setjmp(*cx->escape))
        return false;
    restore_source(cx, program);
    return true;
}

pc_status compile_untouched(pc_kernel **kernel, pc_device *device, const char *source,
                            const char *name, const pc_kernel_options *options)
{
    struct request request;
    struct program *program;
    pc_status status =
        pc_request_make(&request, source, name, options, &device->context->device->target);
    request.whole_launch = true;
    if (!status)
        status = pc_compile(&program, &request);
    if (status)
        return status;
    jmp_buf escape;
    struct context cx = {.request = &request, .arena = program->arena, .escape = &escape};
    bool is_restored = try_to_restore_source(&cx, program);
    program->arena = cx.arena;
    if (is_restored)
        return pc_kernel_from_program(kernel, device, program, &request);
    pc_program_free(program);
    return PC_ERROR_COMPILE;
}
