/* Variables that live outside any function become the kernel's, which lends them to its helpers. */
#include "parameters.h"
#include "passes.h"
#include "queries.h"

#include <string.h>

/* What every OpenCL device guarantees. */
enum { CONSTANT_PARAMETERS = 8, CONSTANT_BYTES = 64 << 10 };
/* CUDA aligns dynamic shared memory so, and kernels cast it to vectors. */
enum { DYNAMIC_ALIGNMENT = 16 };

/* One function's view of the variables that it, or any function it calls, names. */
struct borrower {
    variable_list needs;
    struct map pointers; /* for each of those, the parameter that points at it; or itself */
};

struct lifting {
    struct context *cx;
    bool is_opencl;
    struct function *kernel;
    struct map borrowers;
    struct borrower *current;
    bool found_more;

    variable_list outsiders; /* every variable named that is not private */
    struct map homes;        /* for each, where it is to live: a pointer type; or NULL to stay */
    uint64_t constant_bytes;
    unsigned constant_parameters;
    PC_LIST(struct program_variable) settable;
};

/* ---- Where each variable goes ---- */

static void note_outsider(struct expr *expr, void *state)
{
    struct lifting *l = state;
    if (expr->kind == EXPR_VARIABLE && expr->variable->space != SPACE_PRIVATE &&
        pc_map_add(l->cx, &l->homes, expr->variable))
        PC_PUSH(l->cx, l->outsiders, expr->variable);
}

/* NVIDIA's assembler refuses this instruction in a program that has a constant parameter. */
static void note_conversion_from_constant(struct expr *expr, void *state)
{
    struct lifting *l = state;
    const char *support =
        expr->kind == EXPR_BUILTIN ? expr->builtin->support[DIALECT_OPENCL] : nullptr;
    if (support && strstr(support, "cvta.const"))
        l->constant_parameters = CONSTANT_PARAMETERS;
}

/* A table is printed with its values, which the driver's compiler can then fold. */
static bool is_table(const struct lifting *l, const struct variable *variable)
{
    if (l->cx->request->language == DIALECT_OPENCL)
        return variable->space != SPACE_SHARED;
    if (!pc_is_fixed_table(variable))
        return false;
    /* OpenCL 1.2 keeps tables only in constant memory, and pointers to it mix with no others. */
    return variable->space == SPACE_CONSTANT || !l->is_opencl;
}

static bool takes_constant_memory(struct lifting *l, const struct variable *variable)
{
    uint64_t bytes = pc_type_size(variable->type);
    if (l->constant_parameters == CONSTANT_PARAMETERS || l->constant_bytes + bytes > CONSTANT_BYTES)
        return false;
    l->constant_parameters++;
    l->constant_bytes += bytes;
    return true;
}

/* An array is reached through its first element, as the source would. */
static const struct type *pointer_at(struct context *cx, const struct type *type, enum space space)
{
    return pc_pointer_to(cx, type->kind == TYPE_ARRAY ? type->element : type, space);
}

static const struct type *make_settable(struct lifting *l, struct variable *variable)
{
    struct context *cx = l->cx;
    struct program_variable settable = pc_settable(cx, variable);
    bool is_constant = variable->space == SPACE_CONSTANT;
    if (is_constant && !l->is_opencl) {
        settable.symbol = pc_plain_identifier(
            cx, pc_format(cx, "pc_constant%zu_%s", l->settable.count, variable->name));
        *variable = (struct variable){.name = settable.symbol,
                                      .type = pc_without_const(cx, variable->type),
                                      .space = SPACE_CONSTANT,
                                      .alignment = variable->alignment};
    }
    PC_PUSH(cx, l->settable, settable);
    if (settable.symbol)
        return nullptr;
    is_constant = is_constant && takes_constant_memory(l, variable);
    return pointer_at(cx, variable->type, is_constant ? SPACE_CONSTANT : SPACE_GLOBAL);
}

static void choose_homes(struct lifting *l)
{
    PC_EACH (variable, l->outsiders)
        if (is_table(l, *variable))
            l->constant_bytes += pc_type_size((*variable)->type);
    PC_EACH (variable, l->outsiders) {
        const struct type *home = nullptr;
        if ((*variable)->space == SPACE_SHARED)
            home = pointer_at(l->cx, (*variable)->type, SPACE_SHARED);
        else if (!is_table(l, *variable))
            home = make_settable(l, *variable);
        pc_map_put(l->cx, &l->homes, *variable, (void *)home);
    }
}

/* ---- Lending ---- */

static void need(struct lifting *l, struct variable *variable)
{
    if (!pc_map_get(&l->homes, variable) || pc_map_get(&l->current->pointers, variable))
        return;
    pc_map_put(l->cx, &l->current->pointers, variable, variable);
    PC_PUSH(l->cx, l->current->needs, variable);
    l->found_more = true;
}

static void note_needs(struct expr *expr, void *state)
{
    struct lifting *l = state;
    if (expr->kind == EXPR_VARIABLE)
        need(l, expr->variable);
    if (expr->kind != EXPR_CALL)
        return;
    const struct borrower *callee = pc_map_get(&l->borrowers, expr->function);
    for (size_t i = 0; i < callee->needs.count; i++)
        need(l, callee->needs.items[i]);
}

static struct variable *new_pointer(struct lifting *l, struct variable *variable)
{
    struct variable *pointer =
        pc_private_variable(l->cx, variable->name, pc_map_get(&l->homes, variable));
    pointer->at = variable->at;
    pc_map_put(l->cx, &l->current->pointers, variable, pointer);
    return pointer;
}

static struct expr *address_of(struct lifting *l, struct variable *variable)
{
    struct context *cx = l->cx;
    const struct type *type = pc_map_get(&l->homes, variable);
    struct variable *pointer = pc_map_get(&l->current->pointers, variable);
    if (pointer != variable)
        return pc_cast(cx, type, pc_use(cx, pointer));
    if (variable->type->kind == TYPE_ARRAY)
        return pc_cast(cx, type, pc_use(cx, variable));
    return pc_unary(cx, OP_ADDRESS, type, pc_use(cx, variable));
}

static bool is_borrowed(const struct lifting *l, const struct expr *expr)
{
    if (expr->kind != EXPR_VARIABLE)
        return false;
    const struct variable *pointer = pc_map_get(&l->current->pointers, expr->variable);
    return pointer && pointer != expr->variable;
}

static void borrow(struct expr *expr, void *state)
{
    struct lifting *l = state;
    struct context *cx = l->cx;
    if (expr->kind == EXPR_CALL) {
        const struct borrower *callee = pc_map_get(&l->borrowers, expr->function);
        PC_EACH (variable, callee->needs)
            PC_PUSH(cx, expr->operands, address_of(l, *variable));
    } else if (expr->kind == EXPR_CAST && pc_operand(expr, 0)->type->kind == TYPE_ARRAY &&
               is_borrowed(l, pc_operand(expr, 0))) {
        expr->operands.items[0] = address_of(l, pc_operand(expr, 0)->variable);
    } else if (is_borrowed(l, expr)) {
        struct expr *address = address_of(l, expr->variable);
        if (expr->type->kind == TYPE_ARRAY)
            address = pc_cast(cx, pc_pointer_to(cx, expr->type, address->type->space), address);
        address->at = expr->at;
        *expr = *pc_unary(cx, OP_DEREFERENCE, expr->type, address);
    }
}

static void lend_to_helper(struct lifting *l, struct function *helper)
{
    PC_EACH (variable, l->current->needs)
        PC_PUSH(l->cx, helper->parameters, new_pointer(l, *variable));
}

static struct variable *dynamic_parameter(struct context *cx)
{
    /* A driver aligns a local argument for the type that it points at. */
    static const struct type aligned = {
        .kind = TYPE_VECTOR, .element = &pc_uint, .count = 4, .bytes = DYNAMIC_ALIGNMENT};
    return pc_private_variable(cx, "pc_dynamic", pc_pointer_to(cx, &aligned, SPACE_SHARED));
}

static void give_to_kernel(struct lifting *l, struct program *program)
{
    struct context *cx = l->cx;
    struct variable *dynamic = nullptr;
    PC_EACH (each, l->outsiders) {
        struct variable *variable = *each;
        if (variable->is_dynamic && l->is_opencl) {
            dynamic = dynamic ? dynamic : dynamic_parameter(cx);
            pc_map_put(cx, &l->current->pointers, variable, dynamic);
        } else if (variable->space != SPACE_SHARED && pc_map_get(&l->homes, variable)) {
            struct variable *parameter = pc_passable(cx, l->kernel, new_pointer(l, variable));
            PC_PUSH(cx, l->kernel->parameters, parameter);
        }
    }
    if (dynamic)
        PC_PUSH(cx, l->kernel->parameters, dynamic);
    program->takes_dynamic_shared = dynamic != nullptr;
}

static void visit_all(struct lifting *l, function_list functions,
                      void (*visit)(struct expr *expr, void *state))
{
    PC_EACH (function, functions) {
        l->current = pc_map_get(&l->borrowers, *function);
        pc_visit((*function)->body, &(struct visitor){.expr = visit, .state = l});
    }
}

void pc_lift_variables(struct context *cx, struct unit *unit, struct program *program)
{
    struct lifting l = {.cx = cx,
                        .is_opencl = cx->request->target.dialect == DIALECT_OPENCL,
                        .kernel = unit->kernel};
    const struct expr *recursion;
    function_list functions = pc_reached_functions(cx, unit->kernel, &recursion);
    PC_EACH (function, functions)
        pc_map_put(cx, &l.borrowers, *function, PC_NEW(cx, struct borrower));
    visit_all(&l, functions, note_outsider);
    visit_all(&l, functions, note_conversion_from_constant);
    choose_homes(&l);
    do {
        l.found_more = false;
        visit_all(&l, functions, note_needs);
    } while (recursion && l.found_more);

    PC_EACH (function, functions) {
        l.current = pc_map_get(&l.borrowers, *function);
        if (*function == unit->kernel)
            give_to_kernel(&l, program);
        else
            lend_to_helper(&l, *function);
    }
    visit_all(&l, functions, borrow);
    program->variables = l.settable.items;
    program->variable_count = l.settable.count;
}
