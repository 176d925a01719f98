/* The whole program: pragmas, the preamble, support, records, tables, helpers and the kernel. */
#include "../passes.h"
#include "printer.h"

#include <string.h>

void pc_provide_support(struct printer *p, const char *text)
{
    while (*text) {
        const char *gap = strstr(text, "\n\n");
        size_t length = gap ? (size_t)(gap - text) : strlen(text);
        const char *paragraph = pc_intern(p->cx, text, length - (text[length - 1] == '\n'));
        if (pc_map_add(p->cx, &p->provided, paragraph))
            pc_appendf(p->cx, &p->support, "%s\n", paragraph);
        text += length + strspn(text + length, "\n");
    }
}

void pc_provide_table(struct printer *p, const struct variable *variable)
{
    if (!pc_map_add(p->cx, &p->provided, variable))
        return;
    /* Printed aside, so that any table which this one points into comes before it. */
    struct text *out = p->out, definition = {};
    bool was_in_table = p->is_in_table;
    p->out = &definition;
    p->is_in_table = true;
    if (p->is_cuda)
        pc_put(p, variable->space == SPACE_CONSTANT ? "__constant__ " : "__device__ ");
    pc_put(p, pc_declaration(p, variable->type, SPACE_CONSTANT, pc_variable_name(p, variable)));
    pc_put(p, pc_alignment_suffix(p, variable->alignment));
    if (variable->initializer) {
        pc_put(p, " = ");
        pc_print_initializer(p, variable->initializer);
    } else if (!p->is_cuda) {
        pc_put(p, " = {0}");
    }
    pc_appendf(p->cx, &p->tables, "%s;\n", definition.chars);
    p->is_in_table = was_in_table;
    p->out = out;
}

static void declare_shared(struct expr *expr, void *state)
{
    struct printer *p = state;
    const struct variable *variable = expr->variable;
    if (expr->kind != EXPR_VARIABLE || variable->space != SPACE_SHARED ||
        !pc_map_add(p->cx, &p->provided, variable))
        return;
    const struct type *type = pc_without_const(p->cx, variable->type);
    pc_start_line(p, variable->at);
    if (p->is_cuda)
        pc_put(p, variable->is_dynamic ? "extern __shared__ " : "__shared__ ");
    pc_put(p, pc_declaration(p, type, SPACE_SHARED, pc_variable_name(p, variable)));
    pc_put(p, pc_alignment_suffix(p, variable->alignment));
    pc_end_line(p, ";");
}

static void print_signature(struct printer *p, const struct function *function)
{
    struct text declarator = {};
    pc_appendf(p->cx, &declarator, "%s(", pc_function_name(p, function));
    PC_EACH (parameter, function->parameters) {
        const struct type *type = pc_without_const(p->cx, (*parameter)->type);
        pc_appendf(p->cx, &declarator, "%s%s", parameter == function->parameters.items ? "" : ", ",
                   pc_declaration(p, type, SPACE_UNKNOWN, pc_variable_name(p, *parameter)));
    }
    pc_append(p->cx, &declarator, function->parameters.count ? ")" : "void)");
    pc_put(p, pc_declaration(p, pc_unqualified(p->cx, function->result), SPACE_UNKNOWN,
                             declarator.chars));
}

static void print_helper_head(struct printer *p, const struct function *function)
{
    if (p->is_cuda)
        pc_put(p, function->is_noinline ? "static __device__ __noinline__ "
                                        : "static __device__ inline ");
    else
        pc_put(p, function->must_inline ? "static inline __attribute__((always_inline)) "
                                        : "static inline ");
    print_signature(p, function);
}

static void print_kernel_head(struct printer *p, const struct unit *unit)
{
    const unsigned *bounds = unit->launch_bounds, *block = unit->required_block;
    bool is_packed = p->cx->request->packed;
    pc_put(p, p->is_cuda ? "extern \"C\" __global__ " : "kernel ");
    if (p->is_cuda && bounds[0] && !is_packed) {
        pc_appendf(p->cx, p->out, "__launch_bounds__(%u", bounds[0]);
        pc_put(p, bounds[1] ? pc_format(p->cx, ", %u) ", bounds[1]) : ") ");
    }
    if (!p->is_cuda && block[0] && !is_packed)
        pc_appendf(p->cx, p->out, "__attribute__((reqd_work_group_size(%u, %u, %u))) ", block[0],
                   block[1], block[2]);
    print_signature(p, unit->kernel);
}

static void start_function(struct printer *p, const struct function *function)
{
    p->function_names = (struct names){};
    /* A prototype may have named the parameters already. */
    PC_EACH (parameter, function->parameters)
        pc_map_put(p->cx, &p->printed_names, *parameter, nullptr);
    pc_start_line(p, function->at);
}

static void print_function(struct printer *p, const struct unit *unit, struct function *function)
{
    pc_end_line(p, "");
    start_function(p, function);
    if (function == unit->kernel)
        print_kernel_head(p, unit);
    else
        print_helper_head(p, function);
    pc_end_line(p, " {");
    p->depth++;
    pc_visit(function->body, &(struct visitor){.expr = declare_shared, .state = p});
    pc_print_statements(p, function->body);
    p->depth--;
    pc_end_line(p, "}");
}

static void print_functions(struct printer *p, const struct unit *unit)
{
    const struct expr *recursion;
    function_list functions = pc_reached_functions(p->cx, unit->kernel, &recursion);
    if (!p->is_cuda)
        pc_refuse_recursion(p->cx, recursion);
    pc_function_name(p, unit->kernel); /* so that no helper takes its name */
    PC_EACH (function, functions) {
        if (recursion && *function != unit->kernel) {
            start_function(p, *function);
            print_helper_head(p, *function);
            pc_end_line(p, ";");
        }
    }
    PC_EACH (function, functions)
        print_function(p, unit, *function);
}

static void print_pragmas(struct printer *p, const char *code)
{
    const struct target *target = &p->cx->request->target;
    const struct {
        const char *name;
        bool is_needed;
    } extensions[] = {
        {"fp64", target->has_doubles && (p->uses_doubles || strstr(code, "double"))},
        {"fp16",
         target->extensions && strstr(target->extensions, "cl_khr_fp16") && strstr(code, "half")},
        {"int64_base_atomics", target->has_atomics64 && strstr(code, "atom_")},
        {"int64_extended_atomics", target->has_atomics64 && strstr(code, "atom_")},
    };
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (extensions[i].is_needed)
            pc_appendf(p->cx, p->out, "#pragma OPENCL EXTENSION cl_khr_%s : enable\n",
                       extensions[i].name);
    if (p->cx->request->no_fused_multiply_add)
        pc_put(p, "#pragma OPENCL FP_CONTRACT OFF\n");
}

static void print_section(struct printer *p, const struct text *section)
{
    if (section->length)
        pc_put(p, PC_CONCAT(p->cx, "\n", section->chars));
}

void pc_print(struct context *cx, const struct unit *unit, struct program *program)
{
    struct text functions = {}, code = {}, whole = {};
    bool is_cuda = cx->request->target.dialect == DIALECT_CUDA;
    struct printer p = {.cx = cx,
                        .is_cuda = is_cuda,
                        .translates = !is_cuda && cx->request->language == DIALECT_CUDA,
                        .targets_alias = !is_cuda && unit->puns_types,
                        .out = &functions};
    print_functions(&p, unit);

    p.out = &code;
    pc_put(&p, unit->preamble ? unit->preamble : "");
    print_section(&p, &p.support);
    pc_print_records(&p);
    print_section(&p, &p.tables);
    pc_put(&p, functions.chars);

    p.out = &whole;
    if (!is_cuda)
        print_pragmas(&p, code.chars);
    pc_put(&p, code.chars);
    program->text = whole.chars;
    program->entry = pc_function_name(&p, unit->kernel);
}
