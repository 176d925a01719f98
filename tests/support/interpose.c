#include "interpose.h"

const struct backend *test_real_backend;
static struct backend table;

static void undo_damage(struct backend_context *context)
{
    context->damage = DAMAGE_NONE;
    context->is_hung = false;
}

static void free_undamaged(struct backend_context *context, device_memory memory)
{
    undo_damage(context);
    test_real_backend->free(context, memory);
}

static void destroy_undamaged(struct backend_context *context, struct backend_kernel *kernel)
{
    undo_damage(context);
    test_real_backend->destroy(context, kernel);
}

static void close_device(void *)
{
    test_close_device();
}

struct backend *test_interpose(void)
{
    test_close_device();
    pc_device *device = test_defer(test_device(), close_device);
    test_real_backend = device->backend;
    table = *device->backend;
    table.free = free_undamaged;
    table.destroy = destroy_undamaged;
    device->backend = &table;
    return &table;
}
