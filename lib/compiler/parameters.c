/* The kernel's parameters: what the caller is told of them, and the form that a driver can pass. */
#include "parameters.h"

#include "passes.h"
#include "queries.h"

/* As many pointers as fill CUDA's 4 KiB of parameters. */
enum { MOST_SPLIT_PARAMETERS = 512 };

static pc_parameter_kind kind_of(const struct type *type)
{
    switch (type->kind) {
    case TYPE_BOOL:
        return PC_PARAMETER_BOOL;
    case TYPE_INTEGER:
        return type->is_signed ? PC_PARAMETER_SIGNED : PC_PARAMETER_UNSIGNED;
    case TYPE_FLOAT:
        return type->bytes >= 4 ? PC_PARAMETER_FLOAT : PC_PARAMETER_BYTES;
    case TYPE_POINTER:
        return type->space == SPACE_SHARED ? PC_PARAMETER_LOCAL : PC_PARAMETER_BUFFER;
    default:
        return PC_PARAMETER_BYTES;
    }
}

static bool holds_bool(const struct type *type)
{
    type = pc_innermost_element(type);
    if (type->kind == TYPE_RECORD)
        PC_EACH (field, type->record->fields)
            if (holds_bool((*field)->type))
                return true;
    return type->kind == TYPE_BOOL;
}

static void add_field(struct context *cx, struct record *record, const char *name,
                      const struct type *type)
{
    struct field *field = PC_NEW(cx, struct field);
    *field = (struct field){.name = pc_name(cx, name), .type = type};
    PC_PUSH(cx, record->fields, field);
}

/* As yet without fields, and as large and as aligned as `model`. */
static const struct type *record_like(struct context *cx, const struct type *model,
                                      const char *name, bool is_union)
{
    struct record *record = PC_NEW(cx, struct record);
    *record = (struct record){.name = pc_name(cx, name),
                              .is_union = is_union,
                              .is_complete = true,
                              .bytes = pc_type_size(model),
                              .alignment = pc_type_alignment(model)};
    struct type *type = PC_NEW(cx, struct type);
    *type = (struct type){.kind = TYPE_RECORD, .record = record};
    return type;
}

/* The struct's bytes arrive in another, and are read as it. */
static struct expr *read_as_record(struct context *cx, const struct type *type,
                                   struct variable *stand_in)
{
    const struct type *bytes = record_like(cx, type, "pc_bytes", false);
    add_field(cx, bytes->record, "pc_each", pc_array_of(cx, &pc_uchar, pc_type_size(type)));
    const struct type *both = record_like(cx, type, "pc_passed", true);
    add_field(cx, both->record, "pc_raw", bytes);
    add_field(cx, both->record, "pc_typed", type);

    stand_in->type = bytes;
    struct expr *passed = pc_expr(cx, EXPR_INITIALIZER, both, stand_in->at);
    passed->field = both->record->fields.items[0];
    PC_PUSH(cx, passed->operands, pc_use(cx, stand_in));
    return pc_member(cx, passed, both->record->fields.items[1]);
}

static bool is_split(const struct context *cx, const struct type *type)
{
    return cx->request->split_structs && type->kind == TYPE_RECORD && pc_type_holds_pointer(type);
}

/* NULL if the dialect can pass the parameter as it is; else its value, from `stand_in`. */
static struct expr *value_from(struct context *cx, const struct type *type,
                               struct variable *stand_in)
{
    bool is_opencl = cx->request->target.dialect == DIALECT_OPENCL;
    /* OpenCL takes no struct that holds a bool or a pointer. */
    if (is_split(cx, type) || (is_opencl && type->kind == TYPE_RECORD && holds_bool(type)))
        return read_as_record(cx, pc_unqualified(cx, type), stand_in);
    if (type->kind == TYPE_BOOL)
        stand_in->type = &pc_uchar;
    else if (is_opencl && type->kind == TYPE_POINTER && pc_type_holds_pointer(type->element))
        stand_in->type = pc_pointer_to(cx, &pc_uchar, type->space);
    else
        return nullptr;
    return pc_cast(cx, type, pc_use(cx, stand_in));
}

struct variable *pc_passable(struct context *cx, struct function *kernel,
                             struct variable *parameter)
{
    struct variable *stand_in = PC_NEW(cx, struct variable);
    *stand_in = *parameter;
    struct expr *value = value_from(cx, parameter->type, stand_in);
    if (!value)
        return parameter;
    struct stmt *start = pc_stmt(cx, STMT_BLOCK, parameter->at);
    pc_add_declaration(cx, start, parameter, value);
    pc_start_with(cx, kernel, start);
    return stand_in;
}

static void check(struct context *cx, const struct variable *parameter)
{
    const struct type *type = parameter->type;
    if (type->kind == TYPE_OPAQUE)
        pc_refuse(cx, parameter->at, "the parameter '%s', since no argument can be a %s",
                  parameter->name, type->name);
    if (type->kind == TYPE_RECORD && pc_type_holds_pointer(type) && !is_split(cx, type) &&
        cx->request->target.dialect == DIALECT_OPENCL)
        pc_refuse(cx, parameter->at,
                  "the parameter '%s', a struct that holds pointers: OpenCL gives a buffer an "
                  "address only when it is a parameter of its own, as split_structs makes it",
                  parameter->name);
}

struct listing {
    struct context *cx;
    variable_list parameters;
    struct stmt *assignments;
};

/* Lists a parameter for each pointer in this part of a struct, and has it put there. */
static void list_pointers(struct listing *l, struct expr *part, const char *name)
{
    struct context *cx = l->cx;
    const struct type *type = part->type;
    if (!pc_type_holds_pointer(type))
        return;
    if (l->parameters.count >= MOST_SPLIT_PARAMETERS)
        pc_reject(cx, part->at, "'%s' makes more than %d parameters, the limit", name,
                  MOST_SPLIT_PARAMETERS);
    if (type->kind == TYPE_POINTER) {
        struct variable *pointer = pc_private_variable(cx, name, pc_unqualified(cx, type));
        pointer->at = part->at;
        PC_PUSH(cx, l->parameters, pointer);
        pc_add_expr(cx, l->assignments,
                    pc_assign(cx, pc_copy_expr(cx, part, nullptr), pc_use(cx, pointer)));
    } else if (type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->count; i++)
            list_pointers(l, pc_element(cx, part, pc_integer(cx, &pc_int, i)),
                          PC_CONCAT(cx, name, "[", pc_digits(cx, i), "]"));
    } else if (type->record->is_union) {
        pc_refuse(cx, part->at, "splitting '%s', a union that holds a pointer", name);
    } else {
        PC_EACH (field, type->record->fields)
            list_pointers(l, pc_member(cx, part, *field), PC_CONCAT(cx, name, ".", (*field)->name));
    }
}

static variable_list list_parameters(struct context *cx, struct function *kernel)
{
    struct listing l = {.cx = cx, .assignments = pc_stmt(cx, STMT_BLOCK, kernel->at)};
    PC_EACH (parameter, kernel->parameters) {
        check(cx, *parameter);
        PC_PUSH(cx, l.parameters, *parameter);
        if (is_split(cx, (*parameter)->type)) {
            (*parameter)->type = pc_unqualified(cx, (*parameter)->type);
            struct expr *whole = pc_use(cx, *parameter);
            whole->at = (*parameter)->at;
            list_pointers(&l, whole, (*parameter)->name);
        }
    }
    pc_start_with(cx, kernel, l.assignments);
    return l.parameters;
}

void pc_describe_parameters(struct context *cx, struct unit *unit, struct program *program)
{
    variable_list parameters = unit->kernel->parameters = list_parameters(cx, unit->kernel);
    pc_parameter *described = PC_NEW_ARRAY(cx, pc_parameter, parameters.count);
    for (size_t i = 0; i < parameters.count; i++) {
        struct variable *parameter = parameters.items[i];
        described[i] = (pc_parameter){.name = parameter->name,
                                      .type = pc_type_describe(cx, parameter->type),
                                      .kind = kind_of(parameter->type),
                                      .bytes = (size_t)pc_type_size(parameter->type)};
        parameters.items[i] = pc_passable(cx, unit->kernel, parameter);
    }
    program->parameters = described;
    program->parameter_count = parameters.count;
    program->max_block_threads = unit->launch_bounds[0];
    for (int axis = 0; axis < 3; axis++)
        program->required_block[axis] = unit->required_block[axis];
}
