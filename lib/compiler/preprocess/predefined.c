/*
 * The macros that a compiler or its standard headers would define. The headers here hold macros
 * only: their types and functions are in the built-in library, which needs no #include.
 */
#include "../builtins/builtins.h"
#include "preprocessor.h"

/* The oldest with double atomics and the _sync shuffles, so that sources choose portable code. */
enum { TRANSLATED_ARCH = 70 };

static const char cuda_macros[] = {
#embed "headers/cuda_c.h" suffix(, 0)
};
static const char opencl_macros[] = {
#embed "headers/opencl_c.h" suffix(, 0)
};
static const char limits_macros[] = {
#embed "headers/limits.h" suffix(, 0)
};
static const char float_macros[] = {
#embed "headers/float.h" suffix(, 0)
};
static const char math_macros[] = {
#embed "headers/math.h" suffix(, 0)
};
static const char stdint_macros[] = {
#embed "headers/stdint.h" suffix(, 0)
};
static const char math_constants_macros[] = {
#embed "headers/math_constants.h" suffix(, 0)
};

/* Each list of names has a space at both ends. */
static const struct {
    const char *names, *text;
    bool is_opencl_too;
} headers[] = {
    {" limits.h climits ", limits_macros, true},
    {" float.h cfloat ", float_macros, true},
    {" math.h cmath ", math_macros, true},
    {" stdint.h cstdint inttypes.h cinttypes ", stdint_macros, false},
    {" math_constants.h ", math_constants_macros, false},
};

static const char other_headers[] =
    " assert.h cassert stddef.h cstddef stdio.h cstdio stdlib.h cstdlib string.h cstring stdbool.h"
    " stdarg.h ctype.h errno.h time.h ctime unistd.h malloc.h memory.h sys/time.h sys/types.h omp.h"
    " algorithm limits utility type_traits iostream string vector"
    " cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h"
    " device_atomic_functions.h math_functions.h vector_types.h vector_functions.h builtin_types.h"
    " driver_types.h host_defines.h cuda_profiler_api.h cuComplex.h cooperative_groups.h"
    " cooperative_groups/reduce.h cufft.h cuda_fp16.h cuda_bf16.h curand_kernel.h mma.h ";

const char *pc_standard_header(struct context *cx, const char *name)
{
    if (!strncmp(name, "cuda/std/", strlen("cuda/std/")))
        name += strlen("cuda/std/");
    const char *word = pc_format(cx, " %s ", name);
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        if (strstr(headers[i].names, word))
            return headers[i].text;
    return strstr(other_headers, word) ? "" : nullptr;
}

static void define_target(struct context *cx, struct text *text)
{
    const struct target *target = &cx->request->target;
    if (cx->request->language == DIALECT_CUDA) {
        bool is_native = target->dialect == DIALECT_CUDA && target->nvidia_arch;
        pc_appendf(cx, text, "#define __CUDA_ARCH__ %u0\n",
                   is_native ? target->nvidia_arch : TRANSLATED_ARCH);
        return;
    }
    if (target->has_doubles)
        pc_append(cx, text, "#define cl_khr_fp64 1\n");
    for (const char *next = target->extensions; next && *next;) {
        size_t length = strcspn(next, " ");
        if (!strncmp(next, "cl", 2))
            pc_appendf(cx, text, "#define %.*s 1\n", (int)length, next);
        next += length + (next[length] == ' ');
    }
}

/* Each definition is a text of its own, so that none can run on into the next. */
static void enter_requested(struct preprocessor *pp)
{
    struct context *cx = pp->cx;
    const char *const *defines = cx->request->defines;
    size_t count = 0;
    while (defines && defines[count])
        count++;
    while (count--) {
        const char *define = defines[count];
        size_t length = strcspn(define, "=");
        char *line = pc_format(cx, "#define %.*s %s", (int)length, define,
                               define[length] ? define + length + 1 : "1");
        for (char *next = line; (next = strpbrk(next, "\r\n"));)
            *next = ' ';
        pc_enter_text(pp, line, pc_format(cx, "<definition %.60s>", define), (struct place){});
    }
}

/* The text entered last is read first. */
void pc_enter_predefined(struct preprocessor *pp)
{
    static const struct {
        const char *name;
        enum macro_kind kind;
    } computed[] = {{"__LINE__", MACRO_LINE},
                    {"__FILE__", MACRO_FILE},
                    {"__COUNTER__", MACRO_COUNTER},
                    {"_Pragma", MACRO_PRAGMA},
                    {"__has_include", MACRO_HAS_INCLUDE}};
    struct context *cx = pp->cx;
    for (size_t i = 0; i < sizeof computed / sizeof *computed; i++)
        pc_new_macro(pp, pc_name(cx, computed[i].name), computed[i].kind);

    bool is_cuda = cx->request->language == DIALECT_CUDA;
    struct text text = {};
    pc_append(cx, &text, is_cuda ? cuda_macros : opencl_macros);
    define_target(cx, &text);
    enter_requested(pp);
    pc_enter_text(pp, text.chars, pc_prelude_file, (struct place){});
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        if (is_cuda || headers[i].is_opencl_too) {
            pc_enter_text(pp, headers[i].text, pc_prelude_file, (struct place){});
            pc_current_file(pp)->is_assumed = is_cuda;
        }
    }
}
