/*
 * A libFuzzer target for the whole front end. It asks for the kernel k, and the input's length
 * picks the backend.
 */
#include "compiler/compiler.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *source = calloc(size + 1, 1);
    if (!source)
        return 0;
    memcpy(source, data, size);
    bool is_for_cuda = size % 2;
    bool is_opencl_c = !is_for_cuda && !strstr(source, "__global__");
    struct request request = {.source = source,
                              .kernel = "k",
                              .file_name = "absent/fuzz.cu",
                              .language = is_opencl_c ? DIALECT_OPENCL : DIALECT_CUDA,
                              .target = {.dialect = is_for_cuda ? DIALECT_CUDA : DIALECT_OPENCL,
                                         .clock = is_for_cuda ? CLOCK_GLOBALTIMER : CLOCK_NONE,
                                         .nvidia_arch = is_for_cuda ? 90 : 0,
                                         .has_doubles = true,
                                         .has_atomics64 = true}};
    struct program *program = nullptr;
    if (!pc_compile(&program, &request) && !strlen(program->text))
        abort();
    pc_program_free(program);
    free(source);
    return 0;
}
