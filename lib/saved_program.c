#include "saved_program.h"

#include <stdlib.h>
#include <string.h>

/* What must be the same for a saved text to run. */
struct platform {
    uint32_t protocol, dialect, clock, nvidia_arch, mesa_faults;
};

static struct platform platform_of(const pc_kernel *kernel)
{
    const struct target *target = &kernel->request->target;
    return (struct platform){PC_PROTOCOL_VERSION, target->dialect, target->clock,
                             target->nvidia_arch, target->is_rusticl + 2U * target->is_llvmpipe};
}

/* Only what running it takes. The signature is the source's, so the kernel has that already. */
static void archive_program(struct archive *archive, struct program *program)
{
    pc_archive_text(archive, &program->text);
    pc_archive_text(archive, &program->entry);
    pc_archive_text(archive, &program->name_expression);
    pc_archive_text(archive, &program->slice_symbol);
    PC_ARCHIVE(archive, program->loops_pause);
    PC_ARCHIVE(archive, program->pauses_whole_blocks);
    PC_ARCHIVE(archive, program->takes_dynamic_shared);
    PC_ARCHIVE(archive, program->takes_extents);
    PC_ARCHIVE(archive, program->reports);
    PC_ARCHIVE(archive, program->can_repeat);
    PC_ARCHIVE(archive, program->thread_cost);
    PC_ARCHIVE(archive, program->frame_bytes);
    PC_ARCHIVE(archive, program->static_shared_bytes);
    PC_ARCHIVE(archive, program->shared_regions);
    pc_archive_count(archive, &program->variable_count);
    pc_archive_count(archive, &program->site_count);
}

static void archive_variable(struct archive *archive, struct program_variable *variable)
{
    pc_archive_text(archive, &variable->name);
    pc_archive_text(archive, &variable->symbol);
    PC_ARCHIVE(archive, variable->bytes);
}

static void archive_site(struct archive *archive, struct program_site *site)
{
    uint32_t bound_kind = site->bound_kind;
    pc_archive_text(archive, &site->file);
    PC_ARCHIVE(archive, site->line);
    pc_archive_text(archive, &site->assertion);
    pc_archive_text(archive, &site->counter);
    pc_archive_text(archive, &site->counter_type);
    pc_archive_text(archive, &site->bound);
    PC_ARCHIVE(archive, bound_kind);
    site->bound_kind = (pc_parameter_kind)bound_kind;
}

void pc_program_save(struct archive *writer, const pc_kernel *kernel, const struct program *program,
                     unsigned pack)
{
    struct platform platform = platform_of(kernel);
    const char *backend = kernel->device->info->backend, *device = kernel->device->info->name;
    struct program copy = *program;
    PC_ARCHIVE(writer, platform);
    pc_archive_text(writer, &backend);
    pc_archive_text(writer, &device);
    PC_ARCHIVE(writer, pack);
    archive_program(writer, &copy);
    for (size_t i = 0; i < program->variable_count; i++) {
        struct program_variable variable = program->variables[i];
        archive_variable(writer, &variable);
    }
    for (size_t i = 0; i < program->site_count; i++) {
        struct program_site site = program->sites[i];
        archive_site(writer, &site);
    }
}

static pc_status check_platform(struct archive *reader, const pc_kernel *kernel)
{
    struct platform saved = {}, own = platform_of(kernel);
    const char *backend, *device;
    PC_ARCHIVE(reader, saved);
    pc_archive_text(reader, &backend);
    pc_archive_text(reader, &device);
    if (!backend || !device)
        return pc_fail(PC_ERROR_CHECKPOINT, "it is damaged");
    if (saved.protocol != own.protocol)
        return pc_fail(PC_ERROR_CHECKPOINT, "a later release of portcompute wrote it");
    if (memcmp(&saved, &own, sizeof own) != 0)
        return pc_fail(PC_ERROR_CHECKPOINT,
                       "its job can go on only on a device like the one where it began, %s "
                       "through the %s backend",
                       device, backend);
    return PC_OK;
}

static bool has_same_variables(const struct program *saved, const struct program *own)
{
    bool is_same = saved->variable_count == own->variable_count;
    for (size_t i = 0; is_same && i < own->variable_count; i++)
        is_same = saved->variables[i].name &&
                  saved->variables[i].bytes == own->variables[i].bytes &&
                  strcmp(saved->variables[i].name, own->variables[i].name) == 0;
    return is_same;
}

static pc_status read_program(struct saved_program *saved, struct archive *reader,
                              const struct program *own)
{
    struct program *program = &saved->program;
    *program = *own;
    program->arena = nullptr;
    program->is_cut = true; /* or it could not have been saved unfinished */
    PC_ARCHIVE(reader, saved->pack);
    archive_program(reader, program);
    program->variables = saved->variables =
        calloc(program->variable_count + 1, sizeof *saved->variables);
    program->sites = saved->sites = calloc(program->site_count + 1, sizeof *saved->sites);
    if (!saved->variables || !saved->sites)
        return pc_fail_host_memory();
    for (size_t i = 0; i < program->variable_count; i++)
        archive_variable(reader, &saved->variables[i]);
    for (size_t i = 0; i < program->site_count; i++)
        archive_site(reader, &saved->sites[i]);
    if (reader->has_failed || !program->text || !saved->pack)
        return pc_fail(PC_ERROR_CHECKPOINT, "it is damaged");
    if (!has_same_variables(program, own))
        return pc_fail(PC_ERROR_CHECKPOINT, "its kernel has other variables");
    return PC_OK;
}

pc_status pc_saved_program_load(struct saved_program *saved, pc_kernel *kernel, const void *bytes,
                                size_t size)
{
    saved->bytes = malloc(size);
    if (!saved->bytes)
        return pc_fail_host_memory();
    struct archive reader = pc_archive_reader(memcpy(saved->bytes, bytes, size), size);
    saved->variant.program = &saved->program;
    pc_status status = check_platform(&reader, kernel);
    if (!status)
        status = read_program(saved, &reader, kernel->ordinary.program);
    return status ? status : pc_variant_build(&saved->variant, kernel);
}

void pc_saved_program_release(struct saved_program *saved, pc_device *device)
{
    pc_variant_unbuild(&saved->variant, device);
    free(saved->sites);
    free(saved->variables);
    free(saved->bytes);
}
