/*
 * Mesa copies an object in words whatever its alignment, and llvmpipe rounds a word's address down
 * in shared memory and a thread's own. So objects made of bytes and shorts are copied as bytes:
 * each such value is built in a temporary, and goes to and from a helper by pointer.
 */
#include "passes.h"
#include "queries.h"

#include <string.h>

enum { WORD = 4, WIDEST_VECTOR = 16, MAX_BYTES_COPIED = 1 << 16 };

struct copier {
    struct context *cx;
    struct stmt *temporaries;
    struct expr *result; /* where the function returns its value, or NULL */
};

/* Mesa aligns an object by this, whatever attributes say. */
static uint64_t widest_number(const struct type *type)
{
    type = pc_innermost_element(type);
    if (type->kind != TYPE_RECORD)
        return pc_type_size(type);
    uint64_t widest = 1;
    for (size_t i = 0; i < type->record->fields.count && widest < WORD; i++) {
        uint64_t width = widest_number(type->record->fields.items[i]->type);
        widest = width > widest ? width : widest;
    }
    return widest;
}

/* It is copied in wider pieces than it is aligned for. */
static bool is_loose(const struct type *type)
{
    return (type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY) && widest_number(type) < WORD &&
           pc_type_size(type) > widest_number(type);
}

static bool holds_loose(const struct type *type)
{
    if (is_loose(type))
        return true;
    type = pc_innermost_element(type);
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->record->fields.count; i++)
        if (holds_loose(type->record->fields.items[i]->type))
            return true;
    return false;
}

static bool is_braced(const struct expr *expr)
{
    return expr->kind == EXPR_INITIALIZER && expr->type->kind != TYPE_VECTOR;
}

static bool is_at_risk(const struct expr *value)
{
    return is_braced(value) ? holds_loose(value->type) : is_loose(value->type);
}

static bool is_lvalue(const struct expr *object)
{
    return object->kind == EXPR_VARIABLE || object->kind == EXPR_INDEX ||
           object->kind == EXPR_MEMBER || object->kind == EXPR_UNARY || object->kind == EXPR_STRING;
}

static struct expr *address_of(struct context *cx, struct expr *object)
{
    return pc_unary(cx, OP_ADDRESS, pc_pointer_to(cx, object->type, pc_home_of(object)), object);
}

static struct expr *pointing_to(struct context *cx, const struct type *type, struct expr *pointer)
{
    return pc_cast(cx, pc_pointer_to(cx, type, pointer->type->space), pointer);
}

/* Clears the bytes if `from` is NULL. It has no loop, whose turns llvmpipe would count. */
static struct expr *copy_bytes(struct context *cx, struct expr *to, struct expr *from,
                               uint64_t bytes)
{
    if (bytes > MAX_BYTES_COPIED)
        pc_refuse(cx, to->at, "copying or clearing over %d bytes at once on llvmpipe",
                  MAX_BYTES_COPIED);
    const bool clears_words = !from && widest_number(to->type->element) >= WORD;
    const struct type *piece = clears_words ? &pc_uint : &pc_uchar;
    const char *name = pc_opencl_type_name(cx, piece);
    struct text text = {};
    pc_appendf(cx, &text, "({ %s$S0 %s *pc_to = $0; ", from ? "$S1 uchar *pc_from = $1; " : "",
               name);
    unsigned at = 0, pieces = (unsigned)bytes / piece->bytes;
    for (; at + WIDEST_VECTOR <= pieces; at += WIDEST_VECTOR)
        pc_appendf(cx, &text, "vstore16(%s, 0, pc_to + %u); ",
                   from ? pc_format(cx, "vload16(0, pc_from + %u)", at)
                        : pc_format(cx, "(%s16)0", name),
                   at);
    for (; at < pieces; at++)
        pc_appendf(cx, &text, "pc_to[%u] = %s; ", at,
                   from ? pc_format(cx, "pc_from[%u]", at) : "0");
    pc_append(cx, &text, "(void)0; })");
    return pc_spelt(cx, &pc_void, text.chars, pointing_to(cx, piece, to),
                    from ? pointing_to(cx, piece, from) : nullptr, nullptr);
}

static struct expr *copy_object(struct context *cx, struct expr *to, struct expr *from)
{
    return copy_bytes(cx, address_of(cx, to), from ? address_of(cx, from) : nullptr,
                      pc_type_size(to->type));
}

static struct expr *rewritten(struct copier *c, const struct expr *expr);
static struct expr *built_in(struct copier *c, const struct expr *target, const struct expr *value);
static struct expr *in_temporary(struct copier *c, const struct expr *value);

static struct expr *with_operands_rewritten(struct copier *c, const struct expr *expr)
{
    struct expr *copy = PC_NEW(c->cx, struct expr);
    *copy = *expr;
    copy->operands = (expr_list){};
    PC_EACH (operand, expr->operands) {
        const bool goes_by_pointer = expr->kind == EXPR_CALL && is_loose((*operand)->type);
        PC_PUSH(c->cx, copy->operands,
                goes_by_pointer ? in_temporary(c, *operand) : rewritten(c, *operand));
    }
    return copy;
}

/* The target is already clear. */
static void set_parts(struct copier *c, expr_list *steps, const struct expr *target,
                      const struct expr *value)
{
    struct context *cx = c->cx;
    if (!is_braced(value)) {
        PC_PUSH(cx, *steps, built_in(c, target, value));
        return;
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        const struct expr *part =
            target->type->kind == TYPE_ARRAY
                ? pc_element(cx, target, pc_integer(cx, &pc_int, i))
                : pc_member(cx, pc_copy_expr(cx, target, nullptr),
                            pc_initialized_field(value, value->type->record, i));
        set_parts(c, steps, part, pc_operand(value, i));
    }
}

static expr_list steps_to_build(struct copier *c, const struct expr *target,
                                const struct expr *value)
{
    expr_list steps = {};
    if (is_braced(value))
        PC_PUSH(c->cx, steps, copy_object(c->cx, pc_copy_expr(c->cx, target, nullptr), nullptr));
    set_parts(c, &steps, target, value);
    return steps;
}

/* Gives the value to a target that is the thread's own, and that the value does not read. */
static struct expr *built_in(struct copier *c, const struct expr *target, const struct expr *value)
{
    struct context *cx = c->cx;
    struct expr *to = pc_copy_expr(cx, target, nullptr), *built;
    if (!is_at_risk(value))
        return pc_assign(cx, to, rewritten(c, value));
    switch (value->kind) {
    case EXPR_INITIALIZER:
        built = pc_spelt(cx, &pc_void, "(void)($*)", nullptr);
        built->operands = steps_to_build(c, target, value);
        return built;
    case EXPR_CALL:
        built = with_operands_rewritten(c, value);
        built->type = &pc_void;
        PC_PUSH(cx, built->operands, address_of(cx, to));
        return built;
    case EXPR_CONDITIONAL:
        return pc_spelt(cx, &pc_void, "($0 ? $1 : $2)", rewritten(c, pc_operand(value, 0)),
                        built_in(c, target, pc_operand(value, 1)),
                        built_in(c, target, pc_operand(value, 2)), nullptr);
    case EXPR_BINARY: /* a comma */
        return pc_binary(cx, OP_COMMA, &pc_void, rewritten(c, pc_operand(value, 0)),
                         built_in(c, target, pc_operand(value, 1)));
    case EXPR_ASSIGN:
        return pc_binary(cx, OP_COMMA, &pc_void, built_in(c, target, pc_operand(value, 1)),
                         copy_object(cx, rewritten(c, pc_operand(value, 0)), to));
    case EXPR_BUILTIN: /* __ldg and its kin */
        return copy_bytes(cx, address_of(cx, to), rewritten(c, pc_operand(value, 0)),
                          pc_type_size(to->type));
    case EXPR_CAST:
        return built_in(c, target, pc_operand(value, 0));
    default:
        return copy_object(cx, to, rewritten(c, value));
    }
}

/* Returns the temporary's address. */
static struct expr *in_temporary(struct copier *c, const struct expr *value)
{
    struct context *cx = c->cx;
    struct variable *held = pc_private_variable(cx, "pc_held", pc_unqualified(cx, value->type));
    pc_add_declaration(cx, c->temporaries, held, nullptr);
    struct expr *address = address_of(cx, pc_use(cx, held));
    return pc_binary(cx, OP_COMMA, address->type, built_in(c, pc_use(cx, held), value), address);
}

static bool may_be_misaligned(const struct expr *pointer)
{
    return pointer->type->space < SPACE_GLOBAL && widest_number(pointer->type->element) < WORD;
}

/* A short memcpy, or __stwb and its kin. */
static struct expr *mend_builtin(struct context *cx, struct expr *call)
{
    struct expr **operands = call->operands.items;
    if (!operands)
        return call;
    if (strstr(call->builtin->name, "memcpy") &&
        (may_be_misaligned(operands[0]) || may_be_misaligned(operands[1])))
        return copy_bytes(cx, operands[0], operands[1], operands[2]->integer);
    if (call->builtin->effects == EFFECT_WRITES && call->operands.count == 2 &&
        is_loose(operands[1]->type))
        return copy_bytes(cx, operands[0], address_of(cx, operands[1]),
                          pc_type_size(operands[1]->type));
    return call;
}

static struct expr *as_lvalue(struct copier *c, const struct expr *value)
{
    return pc_unary(c->cx, OP_DEREFERENCE, value->type, in_temporary(c, value));
}

/* Whatever is loose in the result is an lvalue. */
static struct expr *rewritten(struct copier *c, const struct expr *expr)
{
    if (!is_lvalue(expr) && is_at_risk(expr))
        return as_lvalue(c, expr);
    if (expr->kind == EXPR_MEMBER && !is_lvalue(pc_operand(expr, 0)) && holds_loose(expr->type))
        return pc_member(c->cx, as_lvalue(c, pc_operand(expr, 0)), expr->field);
    struct expr *copy = with_operands_rewritten(c, expr);
    return copy->kind == EXPR_BUILTIN ? mend_builtin(c->cx, copy) : copy;
}

static bool copies_between_buffers(const struct expr *expr)
{
    return expr->kind == EXPR_ASSIGN && is_loose(expr->type) && is_lvalue(pc_operand(expr, 1)) &&
           pc_home_of(pc_operand(expr, 0)) >= SPACE_GLOBAL &&
           pc_home_of(pc_operand(expr, 1)) >= SPACE_GLOBAL;
}

static void rewrite_block(struct copier *c, struct stmt *block);

/* Appends to the block what takes the statement's place. */
static void add_rewritten(struct copier *c, struct stmt *block, struct stmt *stmt)
{
    struct context *cx = c->cx;
    const struct expr *value = stmt->expr;
    if (value && stmt->kind == STMT_DECLARATION && is_at_risk(value)) {
        stmt->variable->type = pc_without_const(cx, stmt->variable->type);
        pc_add(cx, block, stmt)->expr = nullptr;
        expr_list steps = steps_to_build(c, pc_use(cx, stmt->variable), value);
        PC_EACH (step, steps)
            pc_add_expr(cx, block, *step);
    } else if (value && stmt->kind == STMT_RETURN && c->result) {
        pc_add_expr(cx, block, built_in(c, c->result, value));
        pc_add(cx, block, stmt)->expr = nullptr;
    } else if (value && stmt->kind == STMT_EXPRESSION && copies_between_buffers(value)) {
        pc_add(cx, block, stmt)->expr = with_operands_rewritten(c, value);
    } else {
        stmt->expr = value ? rewritten(c, value) : nullptr;
        stmt->step = stmt->step ? rewritten(c, stmt->step) : nullptr;
        rewrite_block(c, stmt->kind == STMT_BLOCK ? stmt : stmt->body);
        rewrite_block(c, stmt->otherwise);
        pc_add(cx, block, stmt);
    }
}

static void rewrite_block(struct copier *c, struct stmt *block)
{
    if (!block)
        return;
    stmt_list old = block->statements;
    block->statements = (stmt_list){};
    PC_EACH (stmt, old)
        add_rewritten(c, block, *stmt);
}

/* Makes *parameter a new pointer to the type, and returns what it points to. */
static struct expr *by_pointer(struct context *cx, struct variable **parameter, const char *name,
                               const struct type *type)
{
    type = pc_unqualified(cx, type);
    *parameter = pc_private_variable(cx, name, pc_pointer_to(cx, type, SPACE_PRIVATE));
    return pc_unary(cx, OP_DEREFERENCE, type, pc_use(cx, *parameter));
}

static void pass_by_pointer(struct copier *c, struct function *helper)
{
    struct context *cx = c->cx;
    struct stmt *copies = pc_stmt(cx, STMT_BLOCK, helper->at);
    PC_EACH (parameter, helper->parameters) {
        struct variable *copy = *parameter;
        if (is_loose(copy->type))
            pc_add_declaration(cx, copies, copy, by_pointer(cx, parameter, copy->name, copy->type));
    }
    pc_start_with(cx, helper, copies);
    if (is_loose(helper->result)) {
        struct variable *pointer;
        c->result = by_pointer(cx, &pointer, "pc_result", helper->result);
        PC_PUSH(cx, helper->parameters, pointer);
        helper->result = &pc_void;
    }
}

void pc_suit_llvmpipe(struct context *cx, struct unit *unit)
{
    function_list functions = pc_reached_functions(cx, unit->kernel, nullptr);
    PC_EACH (function, functions) {
        struct copier c = {cx, pc_stmt(cx, STMT_BLOCK, (*function)->at), nullptr};
        if (*function != unit->kernel)
            pass_by_pointer(&c, *function);
        rewrite_block(&c, (*function)->body);
        pc_start_with(cx, *function, c.temporaries);
    }
}
