#include "queries.h"
#include "slicing/access.h"

#include <string.h>

enum { LONGEST_STEM = 48 };

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

const char *pc_plain_identifier(struct context *cx, const char *name)
{
    char stem[LONGEST_STEM + 2];
    size_t length = 0;
    bool after_gap = false;
    for (; *name && length < LONGEST_STEM; name++) {
        bool is_kept = is_letter(*name) || (length && *name >= '0' && *name <= '9');
        if (is_kept && after_gap && length)
            stem[length++] = '_';
        if (is_kept)
            stem[length++] = *name;
        after_gap = !is_kept;
    }
    return length ? pc_intern(cx, stem, length) : pc_name(cx, "unnamed");
}

bool pc_values_alike(const struct type *a, const struct type *b)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TYPE_POINTER:
        return a->space == b->space && pc_types_alike(a->element, b->element);
    case TYPE_ARRAY:
    case TYPE_VECTOR:
        return a->count == b->count && pc_values_alike(a->element, b->element);
    case TYPE_RECORD:
        return a->record == b->record;
    case TYPE_OPAQUE:
        return !strcmp(a->name, b->name);
    default:
        return a->bytes == b->bytes && a->is_signed == b->is_signed;
    }
}

bool pc_types_alike(const struct type *a, const struct type *b)
{
    const struct type *x = pc_innermost_element(a), *y = pc_innermost_element(b);
    return x->is_const == y->is_const && x->is_volatile == y->is_volatile &&
           x->is_restrict == y->is_restrict && pc_values_alike(a, b);
}

const struct type *pc_innermost_element(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

struct record *pc_record_under(const struct type *type)
{
    while (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
        type = type->element;
    return type->kind == TYPE_RECORD ? type->record : nullptr;
}

const struct type *pc_without_const(struct context *cx, const struct type *type)
{
    if (!pc_innermost_element(type)->is_const)
        return type;
    struct type *copy = PC_NEW(cx, struct type);
    *copy = *type;
    copy->is_const = false;
    if (type->kind == TYPE_ARRAY)
        copy->element = pc_without_const(cx, type->element);
    return copy;
}

bool pc_is_number(const struct type *type)
{
    return type->kind == TYPE_BOOL || type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT;
}

const struct type *pc_promoted(const struct type *type)
{
    bool is_integral = type->kind == TYPE_BOOL || type->kind == TYPE_INTEGER;
    return is_integral && type->bytes < 4 ? &pc_int : type;
}

const char *pc_opencl_type_name(struct context *cx, const struct type *type)
{
    static const char *const reals[] = {[2] = "half", [4] = "float", [8] = "double"};
    static const char *const integers[][2] = {[1] = {"uchar", "char"},
                                              [2] = {"ushort", "short"},
                                              [4] = {"uint", "int"},
                                              [8] = {"ulong", "long"}};
    if (type->kind == TYPE_VECTOR)
        return PC_CONCAT(cx, pc_opencl_type_name(cx, type->element), pc_digits(cx, type->count));
    if (type->kind == TYPE_VOID)
        return "void";
    return type->kind == TYPE_FLOAT ? reals[type->bytes] : integers[type->bytes][type->is_signed];
}

const struct field *pc_initialized_field(const struct expr *initializer,
                                         const struct record *record, size_t n)
{
    return record->is_union && initializer->field ? initializer->field : record->fields.items[n];
}

struct expr *pc_first_part(struct context *cx, struct expr *initializer)
{
    if (initializer->operands.count)
        return pc_operand(initializer, 0);
    const struct type *whole = initializer->type, *type = whole->element;
    if (whole->kind == TYPE_RECORD && whole->record->fields.count)
        type = pc_initialized_field(initializer, whole->record, 0)->type;
    if (!type)
        return nullptr;
    struct expr *zero = pc_is_number(type) || type->kind == TYPE_POINTER
                            ? pc_cast(cx, type, pc_integer(cx, &pc_int, 0))
                            : pc_expr(cx, EXPR_INITIALIZER, type, initializer->at);
    PC_PUSH(cx, initializer->operands, zero);
    return zero;
}

struct expr *pc_element(struct context *cx, const struct expr *array, struct expr *index)
{
    const struct type *type = array->type->element;
    struct expr *element = pc_expr(cx, EXPR_INDEX, type, array->at);
    PC_PUSH(cx, element->operands,
            pc_cast(cx, pc_pointer_to(cx, type, SPACE_UNKNOWN), pc_copy_expr(cx, array, nullptr)));
    PC_PUSH(cx, element->operands, index);
    return element;
}

enum space pc_home_of(const struct expr *object)
{
    while (object->kind == EXPR_MEMBER || object->kind == EXPR_ASSIGN)
        object = pc_operand(object, 0);
    if (object->kind != EXPR_INDEX && object->op != OP_DEREFERENCE)
        return object->kind == EXPR_VARIABLE ? object->variable->space : SPACE_PRIVATE;
    const struct expr *pointer = pc_operand(object, 0);
    const bool decays =
        pointer->kind == EXPR_CAST && pc_operand(pointer, 0)->type->kind == TYPE_ARRAY;
    return decays ? pc_home_of(pc_operand(pointer, 0)) : pointer->type->space;
}

bool pc_is_bit_field(const struct expr *expr)
{
    return expr->kind == EXPR_MEMBER && expr->field->bits;
}

static void note_change(struct expr *expr, void *may_change)
{
    bool *found = may_change;
    *found |= expr->kind == EXPR_ASSIGN || pc_is_increment(expr);
    if (expr->kind == EXPR_CALL)
        PC_EACH (argument, expr->operands)
            *found |= pc_type_holds_pointer((*argument)->type);
}

bool pc_may_change_variables(struct expr *expr)
{
    bool may_change = false;
    pc_visit_expr(expr, &(struct visitor){.expr = note_change, .state = &may_change});
    return may_change;
}

uint64_t pc_wrap_integer(uint64_t value, const struct type *type)
{
    uint64_t sign = UINT64_C(1) << (8 * type->bytes - 1);
    value &= sign | (sign - 1);
    return type->is_signed ? (value ^ sign) - sign : value;
}

static double to_real(const struct expr *literal, const struct type *type)
{
    bool is_single = type->bytes == 4;
    if (literal->kind == EXPR_FLOAT) {
        double real = literal->type->bytes == 4 ? (float)literal->real : literal->real;
        return is_single ? (float)real : real;
    }
    /* Straight to float: by way of double a long would be rounded twice. */
    if (literal->type->is_signed)
        return is_single ? (float)(int64_t)literal->integer : (double)(int64_t)literal->integer;
    return is_single ? (float)literal->integer : (double)literal->integer;
}

static struct expr *convert_literal(struct context *cx, const struct expr *literal,
                                    const struct type *type)
{
    bool is_integer = literal->kind == EXPR_INTEGER;
    if (is_integer && type->kind == TYPE_POINTER)
        return pc_integer(cx, type, literal->integer);
    if (!is_integer && (literal->kind != EXPR_FLOAT || literal->type->bytes < 4))
        return nullptr;
    if (type->kind == TYPE_FLOAT && type->bytes >= 4) {
        struct expr *real = pc_expr(cx, EXPR_FLOAT, type, literal->at);
        real->real = to_real(literal, type);
        return real;
    }
    if (!is_integer || (type->kind != TYPE_INTEGER && type->kind != TYPE_BOOL))
        return nullptr;
    return pc_integer(cx, type,
                      type->kind == TYPE_BOOL ? literal->integer != 0
                                              : pc_wrap_integer(literal->integer, type));
}

const struct expr *pc_literal_value(struct context *cx, const struct expr *expr)
{
    if (expr->kind == EXPR_INTEGER || expr->kind == EXPR_FLOAT)
        return expr;
    const struct expr *inner =
        expr->kind == EXPR_CAST ? pc_literal_value(cx, pc_operand(expr, 0)) : nullptr;
    return inner ? convert_literal(cx, inner, expr->type) : nullptr;
}

struct expr *pc_hold(struct context *cx, struct stmt *declarations, struct expr **steps,
                     struct expr *value)
{
    struct variable *held = pc_private_variable(cx, "pc_held", pc_unqualified(cx, value->type));
    pc_add_declaration(cx, declarations, held, nullptr);
    struct expr *step = pc_assign(cx, pc_use(cx, held), value);
    *steps = *steps ? pc_binary(cx, OP_COMMA, step->type, *steps, step) : step;
    return pc_use(cx, held);
}

struct expr *pc_hold_address(struct context *cx, struct stmt *declarations, struct expr **steps,
                             struct expr *lvalue)
{
    struct expr *address =
        pc_unary(cx, OP_ADDRESS, pc_pointer_to(cx, lvalue->type, SPACE_UNKNOWN), lvalue);
    return pc_unary(cx, OP_DEREFERENCE, lvalue->type, pc_hold(cx, declarations, steps, address));
}

void pc_start_with(struct context *cx, struct function *function, struct stmt *block)
{
    PC_EACH (stmt, function->body->statements)
        pc_add(cx, block, *stmt);
    function->body->statements = block->statements;
}

void pc_refuse_recursion(struct context *cx, const struct expr *call)
{
    if (call)
        pc_refuse(cx, call->at, "the recursive call of '%s': OpenCL C has no recursion",
                  call->function->name);
}
