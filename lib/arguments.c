#include "arguments.h"

#include "arithmetic.h"
#include "buffer.h"
#include "number.h"

#include <stdlib.h>
#include <string.h>

static_assert(sizeof(pc_slice) == offsetof(pc_slice, pack_mask_z) + sizeof(pc_u32),
              "rusticl leaves a struct's trailing padding out of its size, and refuses the launch");

pc_arg pc_arg_buffer(pc_buffer *buffer)
{
    return (pc_arg){.kind = PC_ARG_BUFFER, .as.buffer = buffer};
}

pc_arg pc_arg_signed(int64_t value)
{
    return (pc_arg){.kind = PC_ARG_SIGNED, .as.signed_value = value};
}

pc_arg pc_arg_unsigned(uint64_t value)
{
    return (pc_arg){.kind = PC_ARG_UNSIGNED, .as.unsigned_value = value};
}

pc_arg pc_arg_float(double value)
{
    return (pc_arg){.kind = PC_ARG_FLOAT, .as.float_value = value};
}

pc_arg pc_arg_bytes(const void *bytes, size_t size)
{
    return (pc_arg){.kind = PC_ARG_BYTES, .as.bytes = bytes, .size = size};
}

static size_t aligned(size_t bytes)
{
    return (size_t)round_up(bytes, sizeof(uint64_t));
}

static pc_status reserve(struct arguments *arguments, const struct program *program)
{
    size_t buffers = program->parameter_count + program->variable_count;
    size_t extents = buffers + 1;
    size_t items = buffers + 4 + extents; /* with shared memory, the slice and two areas */
    size_t values_at = items * sizeof(struct backend_arg) + aligned(buffers * sizeof(pc_buffer *));
    size_t bytes = values_at + extents * sizeof(pc_u64);
    for (size_t i = 0; i < program->parameter_count; i++)
        bytes += aligned(program->parameters[i].bytes);

    void *storage = arguments->room;
    if (bytes > sizeof arguments->room) {
        storage = arguments->heap = calloc(1, bytes);
        if (!storage)
            return pc_fail_host_memory();
    }
    arguments->items = storage;
    arguments->buffers = (pc_buffer **)(arguments->items + items);
    arguments->buffer_count = buffers;
    arguments->next_value = (unsigned char *)storage + values_at;
    return PC_OK;
}

/* Returns the place for the value. */
static void *add_value(struct arguments *arguments, size_t bytes)
{
    void *value = arguments->next_value;
    arguments->next_value += aligned(bytes);
    arguments->items[arguments->count++] =
        (struct backend_arg){.kind = BACKEND_ARG_VALUE, .value = value, .bytes = bytes};
    return value;
}

static void add_memory(struct arguments *arguments, device_memory memory, uint64_t extent)
{
    arguments->items[arguments->count++] =
        (struct backend_arg){.kind = BACKEND_ARG_MEMORY, .memory = memory, .bytes = (size_t)extent};
}

static void add_buffer(struct arguments *arguments, const pc_buffer *buffer)
{
    add_memory(arguments, buffer ? buffer->allocation.memory : (device_memory){},
               pc_buffer_size(buffer));
}

static void add_local(struct arguments *arguments, uint64_t bytes)
{
    arguments->items[arguments->count++] =
        (struct backend_arg){.kind = BACKEND_ARG_LOCAL, .bytes = (size_t)bytes};
}

static void add_extents(struct arguments *arguments, size_t item_count)
{
    for (size_t i = 0; i < item_count; i++) {
        pc_u64 extent = arguments->items[i].bytes;
        if (arguments->items[i].kind != BACKEND_ARG_VALUE)
            memcpy(add_value(arguments, sizeof extent), &extent, sizeof extent);
    }
}

static bool is_number(pc_arg arg)
{
    return arg.kind == PC_ARG_SIGNED || arg.kind == PC_ARG_UNSIGNED || arg.kind == PC_ARG_FLOAT ||
           arg.kind == PC_ARG_ZERO;
}

static pc_status fail_kind(const char *needed, pc_arg arg)
{
    if (is_number(arg))
        return pc_fail(PC_ERROR_ARGUMENT, "it needs %s, not the number %s", needed,
                       pc_number_format(arg).text);
    if (arg.kind == PC_ARG_BUFFER)
        return pc_fail(PC_ERROR_ARGUMENT, "it needs %s, not a buffer", needed);
    if (arg.kind == PC_ARG_BYTES)
        return pc_fail(PC_ERROR_ARGUMENT, "it needs %s, not raw bytes", needed);
    return pc_fail(PC_ERROR_ARGUMENT, "%d is not a pc_arg_kind", (int)arg.kind);
}

static pc_status bind_buffer(struct arguments *arguments, const pc_device *device, pc_arg arg)
{
    if (arg.kind != PC_ARG_BUFFER && arg.kind != PC_ARG_ZERO)
        return fail_kind("a buffer", arg);
    pc_buffer *buffer = arg.kind == PC_ARG_BUFFER ? arg.as.buffer : nullptr;
    if (buffer && buffer->device != device)
        return pc_fail(PC_ERROR_ARGUMENT, "its buffer belongs to another device");
    if (buffer)
        arguments->buffers[arguments->count] = pc_buffer_retain(buffer);
    add_buffer(arguments, buffer);
    return PC_OK;
}

static pc_status bind_local(struct arguments *arguments, pc_arg arg)
{
    if (!is_number(arg))
        return fail_kind("a number of bytes of local memory", arg);
    uint32_t bytes;
    pc_status status = pc_number_convert(&bytes, PC_PARAMETER_UNSIGNED, sizeof bytes, arg);
    if (status)
        return status;
    if (!bytes)
        return pc_fail(PC_ERROR_ARGUMENT, "it needs a size of local memory above zero, as an "
                                          "argument or as the launch's shared_bytes");
    add_local(arguments, bytes);
    arguments->shared_bytes += bytes;
    return PC_OK;
}

static pc_status bind_value(struct arguments *arguments, const pc_parameter *parameter, pc_arg arg)
{
    void *value = add_value(arguments, parameter->bytes);
    bool takes_number = parameter->kind != PC_PARAMETER_BYTES;
    if (takes_number && is_number(arg))
        return pc_number_convert(value, parameter->kind, parameter->bytes, arg);
    if (arg.kind != PC_ARG_BYTES)
        return fail_kind(takes_number ? "a number" : "a value given with PC_BYTES", arg);
    if (arg.size != parameter->bytes)
        return pc_fail(PC_ERROR_ARGUMENT, "it has %zu bytes, but %zu were given", parameter->bytes,
                       arg.size);
    if (!arg.as.bytes)
        return pc_fail_null("the pointer to its bytes");
    memcpy(value, arg.as.bytes, arg.size);
    return PC_OK;
}

static pc_status fail_count(const pc_kernel_info *info, size_t given)
{
    pc_fail(PC_ERROR_ARGUMENT, "it takes %zu argument%s (", info->parameter_count,
            info->parameter_count == 1 ? "" : "s");
    for (size_t i = 0; i < info->parameter_count; i++)
        pc_fail(PC_ERROR_ARGUMENT, "%s%s%s", pc_last_error(), i ? ", " : "",
                info->parameters[i].name);
    return pc_fail(PC_ERROR_ARGUMENT, "%s), but was given %zu", pc_last_error(), given);
}

static pc_status bind_parameters(struct arguments *arguments, const pc_kernel *kernel, pc_args args,
                                 uint64_t shared_bytes)
{
    const pc_kernel_info *info = &kernel->info;
    size_t locals = 0;
    for (size_t i = 0; i < info->parameter_count; i++)
        locals += info->parameters[i].kind == PC_PARAMETER_LOCAL;
    bool locals_left_out = args.count == info->parameter_count - locals;
    if (args.count != info->parameter_count && !locals_left_out)
        return fail_count(info, args.count);
    if (args.count && !args.items)
        return pc_fail_null("the list of arguments");

    const pc_arg *next = args.items;
    for (size_t i = 0; i < info->parameter_count; i++) {
        const pc_parameter *parameter = &info->parameters[i];
        pc_status status;
        if (parameter->kind == PC_PARAMETER_LOCAL)
            status =
                bind_local(arguments, locals_left_out ? pc_arg_unsigned(shared_bytes) : *next++);
        else if (parameter->kind == PC_PARAMETER_BUFFER)
            status = bind_buffer(arguments, kernel->device, *next++);
        else
            status = bind_value(arguments, parameter, *next++);
        if (status)
            return pc_fail(status, "parameter %zu, %s (%s): %s", i + 1, parameter->name,
                           parameter->type, pc_last_error());
    }
    return PC_OK;
}

pc_status pc_arguments_bind(struct arguments *arguments, pc_kernel *kernel, pc_args args,
                            uint64_t shared_bytes)
{
    const struct program *program = kernel->ordinary.program;
    pc_status status = reserve(arguments, program);
    if (!status)
        status = bind_parameters(arguments, kernel, args, shared_bytes);
    if (status)
        return status;
    for (size_t i = 0; i < program->variable_count; i++)
        arguments->buffers[program->parameter_count + i] = pc_kernel_retain_variable(kernel, i);
    if (kernel->request->language == DIALECT_CUDA)
        arguments->shared_bytes = shared_bytes;
    return PC_OK;
}

void pc_arguments_complete(struct arguments *arguments, const struct program *program,
                           const pc_slice *slice, const struct workspace *workspace)
{
    for (size_t i = 0; i < program->variable_count; i++)
        if (!program->variables[i].symbol)
            add_buffer(arguments, arguments->buffers[program->parameter_count + i]);
    if (program->takes_dynamic_shared)
        add_local(arguments, arguments->shared_bytes);
    size_t users_items = arguments->count;
    if (program->is_cut) {
        arguments->items[arguments->count++] =
            (struct backend_arg){.kind = BACKEND_ARG_VALUE, .value = slice, .bytes = sizeof *slice};
        add_memory(arguments, workspace->control.memory, 0);
        add_memory(arguments, workspace->pause.memory, 0);
    }
    if (program->takes_extents)
        add_extents(arguments, users_items);
}

void pc_arguments_release(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->buffer_count; i++)
        pc_buffer_destroy(arguments->buffers[i]);
    free(arguments->heap);
}
