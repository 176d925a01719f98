/* The CUDA backend of a build without the CUDA Toolkit. */
#include "backend.h"

static const pc_backend_info *list(void)
{
    static const pc_backend_info none = {
        .name = "cuda",
        .problem = "portcompute was built without CUDA; install the CUDA Toolkit and configure "
                   "again with --enable-cuda",
    };
    return &none;
}

const struct backend pc_cuda_backend = {.name = "cuda", .list = list};
