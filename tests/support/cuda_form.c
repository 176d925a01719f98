/* NVRTC needs no card, so a machine that runs the tests on OpenCL can still compile for CUDA. */
#include "support.h"

#include "backends/cuda/compiler.h"
#include "source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef CUDA_TOOLKIT_ROOT
enum { ARCH = 90, ANY_DRIVER = 99000 };

static const struct cuda_toolkit *toolkit_or_excuse(void)
{
    static struct cuda_toolkit toolkit;
    static enum { UNSOUGHT, FOUND, ABSENT } state;
    if (state == UNSOUGHT) {
        const char *wanted = getenv("PORTCOMPUTE_TEST_NVRTC");
        bool is_off = wanted && !strcmp(wanted, "0");
        state = is_off || pc_cuda_find_toolkit(&toolkit, ARCH, ANY_DRIVER) ? ABSENT : FOUND;
        if (state == ABSENT)
            printf("Skipping the kernels' CUDA forms: %s\n",
                   is_off ? "PORTCOMPUTE_TEST_NVRTC is 0" : pc_last_error());
    }
    return state == FOUND ? &toolkit : nullptr;
}

bool test_check_cuda_form(const char *source, const char *name, const pc_kernel_options *options)
{
    const struct cuda_toolkit *toolkit = toolkit_or_excuse();
    if (!toolkit)
        return false;
    const struct test_knobs *knobs = test_knobs();
    const struct target target = {.dialect = DIALECT_CUDA,
                                  .clock = knobs->no_clock ? CLOCK_NONE : CLOCK_GLOBALTIMER,
                                  .nvidia_arch = ARCH,
                                  .has_doubles = true,
                                  .has_atomics64 = true,
                                  .toolkit_include = toolkit->include};
    struct request request;
    pc_status status = pc_request_make(&request, source, name, options, &target);
    if (status == PC_ERROR_UNSUPPORTED)
        return false; /* OpenCL C has no CUDA form */
    ASSERT_OK(status);
    request.check_every_turn = knobs->check_every_turn;

    struct program *program;
    struct cubin cubin;
    ASSERT_OK(pc_compile(&program, &request));
    pc_status nvrtc_compiling_the_cuda_form =
        pc_cuda_compile(&cubin, toolkit, program, (struct cubin_options){});
    pc_program_free(program);
    ASSERT_OK(nvrtc_compiling_the_cuda_form);
    free(cubin.names);
    return true;
}
#else
bool test_check_cuda_form(const char *, const char *, const pc_kernel_options *)
{
    static bool has_said;
    if (!has_said)
        puts("Skipping the kernels' CUDA forms: built without the CUDA Toolkit");
    has_said = true;
    return false;
}
#endif
