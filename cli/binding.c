#include "binding.h"

#include "input.h"
#include "job.h"
#include "output.h"
#include "source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FIRST_ARG_OPERAND = 2, COPY_BYTES = 16 << 20 };

struct cli_binding {
    char label[256]; /* for messages */
    pc_buffer *buffer;
    cli_input contents;
    char *result_path;
    cli_output result;
};

/* What follows the prefix, or NULL if the word does not begin with it. */
static const char *after(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : nullptr;
}

static bool read_contents(cli_bindings *all, cli_binding *binding, const char *path, uint64_t limit)
{
    if (strcmp(path, "-") == 0) {
        if (all->has_read_standard_input)
            return cli_fail_usage("%s: standard input can be read only once", binding->label);
        all->has_read_standard_input = true;
    }
    if (!cli_job_spare(all->job, path) ||
        !cli_read_bytes(&binding->contents, path, limit < SIZE_MAX ? (size_t)limit : SIZE_MAX))
        return false;
    return binding->contents.size > 0 ||
           cli_fail("%s: %s is empty", binding->label, binding->contents.name);
}

static bool plan_result(cli_bindings *all, cli_binding *binding, const char *path, size_t length)
{
    binding->result_path = calloc(length + 1, 1);
    if (!binding->result_path)
        return cli_fail_memory();
    memcpy(binding->result_path, path, length);
    for (const cli_binding *other = all->items; other < binding; other++)
        if (other->result_path && cli_outputs_clash(other->result_path, binding->result_path))
            return cli_fail_usage("%s and %s would both replace %s", other->label, binding->label,
                                  binding->result_path);
    return cli_spare_source(all->job->arguments, binding->result_path) &&
           cli_job_spare(all->job, binding->result_path) && cli_output_check(binding->result_path);
}

static bool create_buffer(cli_bindings *all, cli_binding *binding, uint64_t bytes)
{
    bool ok = cli_check(
        pc_buffer_create(&binding->buffer, all->job->device, bytes, binding->contents.data));
    cli_free_input(&binding->contents);
    return ok;
}

static size_t piece_at(uint64_t offset, uint64_t size)
{
    return size - offset < COPY_BYTES ? (size_t)(size - offset) : COPY_BYTES;
}

static bool fill_buffer(pc_buffer *buffer, FILE *file, const char *path)
{
    char *piece = malloc(COPY_BYTES);
    bool ok = piece || cli_fail_memory();
    const uint64_t size = pc_buffer_size(buffer);
    for (uint64_t offset = 0; ok && offset < size; offset += COPY_BYTES) {
        size_t bytes = piece_at(offset, size);
        if (fread(piece, 1, bytes, file) == bytes)
            ok = cli_check(pc_buffer_write(buffer, offset, bytes, piece));
        else
            ok = ferror(file) ? cli_fail_errno("read", path)
                              : cli_fail("%s shrank while it was being read", path);
    }
    free(piece);
    return ok;
}

/* A piece at a time, so that the host never holds it whole. */
static bool load_large_file(cli_bindings *all, cli_binding *binding, const char *path,
                            uint64_t size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return cli_fail_errno("read", path);
    bool ok = cli_job_spare(all->job, path) && create_buffer(all, binding, size) &&
              fill_buffer(binding->buffer, file, path);
    fclose(file);
    return ok;
}

static bool load_buffer(cli_bindings *all, cli_binding *binding, const char *path)
{
    struct stat file;
    if (strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        file.st_size > COPY_BYTES)
        return load_large_file(all, binding, path, (uint64_t)file.st_size);
    return read_contents(all, binding, path,
                         pc_device_get_info(all->job->device)->max_buffer_bytes) &&
           create_buffer(all, binding, binding->contents.size);
}

static bool bind_buffer(cli_bindings *all, cli_binding *binding, const char *word)
{
    const char *in = after(word, "in:");
    const char *inout = after(word, "inout:");
    const char *out = after(word, "out:");
    const char *colon = out ? strrchr(out, ':') : nullptr;
    if (in)
        return load_buffer(all, binding, in);
    if (inout)
        return load_buffer(all, binding, inout) && plan_result(all, binding, inout, strlen(inout));
    if (colon) {
        char what[sizeof binding->label + 32];
        snprintf(what, sizeof what, "the size in bytes of %s", binding->label);
        uint64_t bytes = 0;
        return cli_parse_unsigned(&bytes, colon + 1, 1, UINT64_MAX, what) &&
               plan_result(all, binding, out, (size_t)(colon - out)) &&
               create_buffer(all, binding, bytes);
    }
    return strcmp(word, "null") == 0 ||
           cli_fail_usage("%s must be in:PATH, inout:PATH, out:PATH:BYTES or null, not '%s'",
                          binding->label, word);
}

static bool bind_bytes(cli_bindings *all, cli_binding *binding, const char *word, size_t bytes)
{
    const char *path = after(word, "in:");
    if (!path)
        return cli_fail_usage("%s must be in:PATH, a file of %zu bytes, not '%s'", binding->label,
                              bytes, word);
    if (!read_contents(all, binding, path, COPY_BYTES))
        return false;
    return binding->contents.size == bytes ||
           cli_fail("%s takes %zu bytes, but %s has %zu", binding->label, bytes,
                    binding->contents.name, binding->contents.size);
}

static bool parse_float(double *value, const char *word, size_t bytes, const char *label)
{
    if (!cli_parse_real(value, word, label))
        return false;
    if (bytes != sizeof(float))
        return true;
    /* Read again, because rounding by way of a double can end on the wrong float. */
    bool was_finite = isfinite(*value);
    *value = strtof(word, nullptr);
    return isfinite(*value) || !was_finite || cli_fail_usage("%s is too large: %s", label, word);
}

static bool parse_number(pc_arg *arg, const pc_parameter *parameter, const char *word,
                         const char *label)
{
    if (parameter->kind == PC_PARAMETER_FLOAT) {
        arg->kind = PC_ARG_FLOAT;
        return parse_float(&arg->as.float_value, word, parameter->bytes, label);
    }
    uint64_t max = UINT64_MAX;
    if (parameter->kind == PC_PARAMETER_BOOL) {
        max = 1;
        word = strcmp(word, "true") == 0 ? "1" : strcmp(word, "false") == 0 ? "0" : word;
    } else if (parameter->kind != PC_PARAMETER_LOCAL && parameter->bytes < sizeof max) {
        max = (UINT64_C(1) << 8 * parameter->bytes) - 1;
    }
    if (parameter->kind == PC_PARAMETER_SIGNED) {
        int64_t half = (int64_t)(max / 2);
        arg->kind = PC_ARG_SIGNED;
        return cli_parse_signed(&arg->as.signed_value, word, -half - 1, half, label);
    }
    arg->kind = PC_ARG_UNSIGNED;
    return cli_parse_unsigned(&arg->as.unsigned_value, word, 0, max, label);
}

static bool bind_argument(cli_bindings *all, const pc_parameter *parameter, const char *word)
{
    cli_binding *binding = &all->items[all->count++];
    pc_arg *arg = &all->args[all->arg_count++];
    snprintf(binding->label, sizeof binding->label, "argument %zu (%s: %s)", all->arg_count,
             parameter->name, parameter->type);
    if (parameter->kind == PC_PARAMETER_BUFFER) {
        bool ok = bind_buffer(all, binding, word);
        *arg = pc_arg_buffer(binding->buffer);
        return ok;
    }
    if (parameter->kind == PC_PARAMETER_BYTES) {
        bool ok = bind_bytes(all, binding, word, parameter->bytes);
        *arg = pc_arg_bytes(binding->contents.data, binding->contents.size);
        return ok;
    }
    return parse_number(arg, parameter, word, binding->label);
}

static bool fail_argument_count(const pc_kernel_info *kernel, size_t given)
{
    char list[2048] = "";
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s: %s", i ? ", " : "",
                 kernel->parameters[i].name, kernel->parameters[i].type);
    }
    return cli_fail_usage("%s(%s) takes %zu argument%s, not %zu", kernel->name, list,
                          kernel->parameter_count, kernel->parameter_count == 1 ? "" : "s", given);
}

static bool bind_arguments(cli_bindings *all, const char *const *words, size_t word_count)
{
    const pc_kernel_info *kernel = pc_kernel_get_info(all->kernel);
    size_t locals = 0;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        locals += kernel->parameters[i].kind == PC_PARAMETER_LOCAL;
    /* --shared then gives their size. */
    bool locals_left_out = word_count + locals == kernel->parameter_count;
    if (word_count != kernel->parameter_count && !locals_left_out)
        return fail_argument_count(kernel, word_count);

    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const pc_parameter *parameter = &kernel->parameters[i];
        if (!(locals_left_out && parameter->kind == PC_PARAMETER_LOCAL) &&
            !bind_argument(all, parameter, *words++))
            return false;
    }
    return true;
}

static bool bind_variable(cli_bindings *all, const cli_setting *setting)
{
    const char *equals = strchr(setting->value, '=');
    if (!equals)
        return cli_fail_usage("--%s takes NAME=PATH, not '%s'", setting->option->name,
                              setting->value);
    cli_binding *binding = &all->items[all->count++];
    char *name = binding->label;
    snprintf(name, sizeof binding->label, "%.*s", (int)(equals - setting->value), setting->value);
    if (!cli_check(pc_kernel_get_variable(&binding->buffer, all->kernel, name)))
        return false;

    const char *path = equals + 1;
    if (strcmp(setting->option->name, "get") == 0)
        return plan_result(all, binding, path, strlen(path));
    return read_contents(all, binding, path, pc_buffer_size(binding->buffer)) &&
           cli_check(
               pc_buffer_write(binding->buffer, 0, binding->contents.size, binding->contents.data));
}

bool cli_bind(cli_bindings *bindings, cli_job *job, pc_kernel *kernel,
              const cli_arguments *arguments)
{
    *bindings = (cli_bindings){
        .job = job,
        .kernel = kernel,
        .args = calloc(arguments->operand_count, sizeof(pc_arg)),
        .items = calloc(arguments->operand_count + arguments->setting_count, sizeof(cli_binding)),
        .has_read_standard_input = strcmp(arguments->operands[0], "-") == 0,
    };
    if (!bindings->args || !bindings->items)
        return cli_fail_memory();
    bool ok = bind_arguments(bindings, arguments->operands + FIRST_ARG_OPERAND,
                             arguments->operand_count - FIRST_ARG_OPERAND);
    for (size_t i = 0; ok && i < arguments->setting_count; i++) {
        const char *option = arguments->settings[i].option->name;
        if (strcmp(option, "set") == 0 || strcmp(option, "get") == 0)
            ok = bind_variable(bindings, &arguments->settings[i]);
    }
    return ok;
}

static bool write_result(cli_binding *binding, char *piece)
{
    if (!cli_output_open(&binding->result, binding->result_path))
        return false;
    const uint64_t size = pc_buffer_size(binding->buffer);
    for (uint64_t offset = 0; offset < size; offset += COPY_BYTES) {
        size_t bytes = piece_at(offset, size);
        if (!cli_check(pc_buffer_read(binding->buffer, offset, bytes, piece)))
            return false;
        if (fwrite(piece, 1, bytes, binding->result.stream) < bytes)
            break;
    }
    return cli_output_flush(&binding->result);
}

bool cli_save_results(cli_bindings *bindings)
{
    char *piece = malloc(COPY_BYTES);
    bool ok = piece || cli_fail_memory();
    for (size_t i = 0; ok && i < bindings->count; i++)
        ok = !bindings->items[i].result_path || write_result(&bindings->items[i], piece);
    for (size_t i = 0; ok && i < bindings->count; i++)
        ok = !bindings->items[i].result_path || cli_output_commit(&bindings->items[i].result);
    free(piece);
    return ok;
}

void cli_free_bindings(cli_bindings *bindings)
{
    for (size_t i = 0; i < bindings->count; i++) {
        cli_binding *binding = &bindings->items[i];
        pc_buffer_destroy(binding->buffer);
        cli_free_input(&binding->contents);
        cli_output_discard(&binding->result);
        free(binding->result_path);
    }
    free(bindings->items);
    free(bindings->args);
}
