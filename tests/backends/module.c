#include "module.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdlib.h>

const char *module_path(const char *file)
{
    char *program = realpath("/proc/self/exe", nullptr);
    ck_assert_ptr_nonnull(program);
    return test_format("%s/%s", dirname(test_defer(program, free)), file);
}

void *module_variable(const char *file, const char *name)
{
    void *module = dlopen(module_path(file), RTLD_NOW);
    ck_assert_msg(module, "%s", dlerror());
    return dlsym(module, name);
}

void rig_open(struct rig *rig, const char *backend, const char *source, bool whole_launch,
              uint64_t buffer_bytes)
{
    ASSERT_OK(pc_device_open(&rig->device, PC_DEVICE_OPTIONS(.backend = backend)));
    rig_fill(rig, source, whole_launch, buffer_bytes);
}

void rig_fill(struct rig *rig, const char *source, bool whole_launch, uint64_t buffer_bytes)
{
    ASSERT_OK(pc_kernel_compile(&rig->kernel, rig->device, source, "work",
                                PC_KERNEL_OPTIONS(.whole_launch = whole_launch)));
    ASSERT_OK(pc_buffer_create(&rig->buffer, rig->device, buffer_bytes, nullptr));
}

void rig_close(struct rig *rig)
{
    pc_buffer_destroy(rig->buffer);
    pc_kernel_destroy(rig->kernel);
    pc_device_close(rig->device);
}
