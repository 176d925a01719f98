/*
 * Runs constant expressions, constexpr functions included, on the tree itself.
 *
 * A value is a literal, or an EXPR_INITIALIZER of values, and an object is a value that is changed
 * in place. A pointer is an OP_ADDRESS of an object; if is_implicit, of element `integer` of it.
 */
#include "parser.h"

enum { MAX_EVALUATION_DEPTH = 1024, QUICK_STEPS = 2000 };

struct machine {
    struct parser *p;
    enum evaluation evaluation;
    struct map *frame; /* from a variable to its object */
    struct expr *result;
    unsigned depth, steps;
    jmp_buf not_constant;
};

enum flow { FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN };

static struct expr *value_of(struct machine *m, struct expr *expr);

[[noreturn]] static void give_up(struct machine *m)
{
    longjmp(m->not_constant, 1);
}

static void count_work(struct machine *m)
{
    if (m->evaluation == EVALUATE_IF_QUICK && ++m->steps > QUICK_STEPS)
        give_up(m);
    pc_count_work(m->p);
}

static struct expr *zero(struct machine *m, const struct type *type, struct place at)
{
    count_work(m);
    if (type->kind == TYPE_ARRAY || class_of(type))
        return pc_zeroed(m->p, type, at);
    if (type->kind == TYPE_VECTOR)
        return pc_zero_value(m->p, type, at);
    return pc_expr(m->p->cx, type->kind == TYPE_FLOAT ? EXPR_FLOAT : EXPR_INTEGER,
                   pc_unqualified(m->p->cx, type), at);
}

static struct expr *duplicate(struct machine *m, const struct expr *value)
{
    count_work(m);
    struct expr *copy = PC_NEW(m->p->cx, struct expr);
    *copy = *value;
    if (value->kind != EXPR_INITIALIZER)
        return copy;
    copy->operands = (expr_list){};
    PC_EACH (part, value->operands)
        PC_PUSH(m->p->cx, copy->operands, duplicate(m, *part));
    return copy;
}

static struct expr *part_of(struct machine *m, struct expr *whole, uint64_t index)
{
    const struct type *type = whole->type;
    if (whole->kind != EXPR_INITIALIZER || (type->kind == TYPE_ARRAY && index >= type->count))
        give_up(m);
    while (whole->operands.count <= index) {
        const struct type *part =
            type->element ? type->element : type->record->fields.items[whole->operands.count]->type;
        PC_PUSH(m->p->cx, whole->operands, zero(m, part, whole->at));
    }
    return whole->operands.items[index];
}

static struct expr *member_of(struct machine *m, struct expr *whole, const struct field *field)
{
    if (!class_of(whole->type) || field->bits)
        give_up(m);
    const struct record *record = whole->type->record;
    if (record->is_union && whole->field != field)
        give_up(m);
    for (size_t i = 0; i < record->fields.count; i++)
        if (record->fields.items[i] == field)
            return part_of(m, whole, record->is_union ? 0 : i);
    give_up(m);
}

static struct expr *pointer_to(struct machine *m, const struct type *type, struct expr *object,
                               bool is_element, uint64_t index)
{
    struct expr *pointer = pc_unary(m->p->cx, OP_ADDRESS, type, object);
    pointer->is_implicit = is_element;
    pointer->integer = index;
    return pointer;
}

static bool is_pointer_value(const struct expr *value)
{
    return value->kind == EXPR_UNARY && value->operands.items;
}

static struct expr *target_of(struct machine *m, const struct expr *pointer, uint64_t offset)
{
    if (!is_pointer_value(pointer) || (offset && !pointer->is_implicit))
        give_up(m);
    struct expr *object = pointer->operands.items[0];
    return pointer->is_implicit ? part_of(m, object, pointer->integer + offset) : object;
}

static struct expr *variable_object(struct machine *m, struct variable *variable)
{
    struct expr *object = pc_map_get(m->frame, variable);
    if (!object)
        object = pc_map_get(&m->p->source->constants, variable);
    if (object)
        return object;
    if (!pc_map_get(&m->p->source->temporaries, variable))
        give_up(m);
    object = zero(m, variable->type, variable->at);
    pc_map_put(m->p->cx, m->frame, variable, object);
    return object;
}

static struct expr *operate(struct machine *m, enum expr_kind kind, enum operator_kind op,
                            const struct type *type, struct expr *left, struct expr *right)
{
    struct expr *array =
        left->operands.items && left->is_implicit ? left->operands.items[0] : nullptr;
    if (array && right && right->kind == EXPR_INTEGER && (op == OP_ADD || op == OP_SUBTRACT))
        return pointer_to(m, type, array, true,
                          op == OP_ADD ? left->integer + right->integer
                                       : left->integer - right->integer);
    struct expr *operands[] = {left, right};
    struct expr expr = {
        .kind = kind, .op = op, .type = pc_unqualified(m->p->cx, type), .at = left->at};
    expr.operands = (expr_list){operands, right ? 2 : 1, 2};
    struct expr *literal = pc_fold_literals(m->p, &expr);
    if (!literal)
        give_up(m);
    return literal;
}

static struct expr *converted(struct machine *m, struct expr *value, const struct type *type)
{
    if (pc_alike(value->type, type) || type->kind == TYPE_VOID)
        return value;
    if (is_pointer_value(value) && type->kind == TYPE_POINTER &&
        pc_alike(value->type->element, type->element))
        return value;
    if (type->kind == TYPE_VECTOR && pc_alike(value->type, type->element)) {
        struct expr *vector = pc_expr(m->p->cx, EXPR_INITIALIZER, type, value->at);
        while (vector->operands.count < type->count)
            PC_PUSH(m->p->cx, vector->operands, duplicate(m, value));
        return vector;
    }
    return operate(m, EXPR_CAST, OP_NONE, type, value, nullptr);
}

/* Part by part, as something may point to one. */
static void overwrite(struct machine *m, struct expr *object, struct expr *value)
{
    bool has_parts = object->kind == EXPR_INITIALIZER && value->kind == EXPR_INITIALIZER &&
                     object->type->kind != TYPE_VECTOR && !object->field;
    if (!has_parts)
        *object = *value;
    for (size_t i = 0; has_parts && (i < object->operands.count || i < value->operands.count); i++)
        overwrite(m, part_of(m, object, i), part_of(m, value, i));
}

static struct expr *update(struct machine *m, struct expr *object, enum operator_kind op,
                           struct expr *operand)
{
    const struct type *type = object->type;
    if (op && type->kind == TYPE_POINTER)
        operand = operate(m, EXPR_BINARY, op, type, object, operand);
    else if (op)
        operand = converted(m,
                            operate(m, EXPR_BINARY, op, operand->type,
                                    converted(m, object, operand->type), operand),
                            type);
    overwrite(m, object, duplicate(m, operand));
    return object;
}

static struct expr *unary_value(struct machine *m, struct expr *expr)
{
    struct expr *inner = expr->operands.items[0], *operand = value_of(m, inner);
    if (expr->op == OP_ADDRESS)
        return pointer_to(m, expr->type, operand, false, 0);
    if (expr->op == OP_DEREFERENCE)
        return target_of(m, operand, 0);
    if (expr->op < OP_PRE_INCREMENT)
        return operate(m, EXPR_UNARY, expr->op, expr->type, operand, nullptr);
    struct expr *before = duplicate(m, operand);
    struct expr *one = pc_integer(m->p->cx, &pc_int, 1);
    if (is_arithmetic(operand->type))
        one = converted(m, one, pc_promoted_type(operand->type));
    bool adds = expr->op == OP_PRE_INCREMENT || expr->op == OP_POST_INCREMENT;
    update(m, operand, adds ? OP_ADD : OP_SUBTRACT, one);
    return expr->op >= OP_POST_INCREMENT ? before : operand;
}

static bool holds(struct machine *m, struct expr *condition)
{
    const struct expr *value = value_of(m, condition);
    if (value->kind != EXPR_INTEGER)
        give_up(m);
    return value->integer;
}

static struct expr *binary_value(struct machine *m, struct expr *expr)
{
    struct expr **operands = expr->operands.items;
    if (expr->op == OP_AND || expr->op == OP_OR) {
        bool first = holds(m, operands[0]);
        return pc_integer(m->p->cx, &pc_bool,
                          first == (expr->op == OP_OR) ? first : holds(m, operands[1]));
    }
    struct expr *left = duplicate(m, value_of(m, operands[0]));
    struct expr *right = value_of(m, operands[1]);
    return expr->op == OP_COMMA ? right
                                : operate(m, EXPR_BINARY, expr->op, expr->type, left, right);
}

static enum flow run(struct machine *m, const struct stmt *stmt);

static enum flow run_from(struct machine *m, const struct stmt *block, size_t first)
{
    enum flow flow = FLOW_NEXT;
    for (size_t i = first; !flow && i < block->statements.count; i++)
        flow = run(m, block->statements.items[i]);
    return flow;
}

static enum flow run_loop(struct machine *m, const struct stmt *loop)
{
    for (bool skips_test = loop->tests_last; skips_test || !loop->expr || holds(m, loop->expr);
         skips_test = false) {
        enum flow flow = run(m, loop->body);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN)
            return flow == FLOW_BREAK ? FLOW_NEXT : flow;
        if (loop->step)
            value_of(m, loop->step);
    }
    return FLOW_NEXT;
}

static void find_case(struct stmt *stmt, void *count)
{
    *(size_t *)count += stmt->kind == STMT_CASE;
}

static enum flow run_switch(struct machine *m, const struct stmt *stmt)
{
    uint64_t value = value_of(m, stmt->expr)->integer;
    const stmt_list *list = &stmt->body->statements;
    size_t start = list->count, nested_cases = 0;
    pc_visit(stmt->body, &(struct visitor){.stmt = find_case, .state = &nested_cases});
    for (size_t i = 0; i < list->count; i++) {
        const struct stmt *label = list->items[i];
        count_work(m);
        if (label->kind != STMT_CASE)
            continue;
        nested_cases--;
        if (label->expr ? label->expr->integer == value : start == list->count)
            start = i;
    }
    if (nested_cases)
        give_up(m);
    enum flow flow = run_from(m, stmt->body, start);
    return flow == FLOW_BREAK ? FLOW_NEXT : flow;
}

static enum flow run_here(struct machine *m, const struct stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_BLOCK:
        return run_from(m, stmt, 0);
    case STMT_DECLARATION:
        pc_map_put(m->p->cx, m->frame, stmt->variable,
                   stmt->expr ? duplicate(m, value_of(m, stmt->expr))
                              : zero(m, stmt->variable->type, stmt->at));
        return FLOW_NEXT;
    case STMT_IF:
        return holds(m, stmt->expr) ? run(m, stmt->body)
               : stmt->otherwise    ? run(m, stmt->otherwise)
                                    : FLOW_NEXT;
    case STMT_LOOP:
        return run_loop(m, stmt);
    case STMT_SWITCH:
        return run_switch(m, stmt);
    case STMT_BREAK:
        return FLOW_BREAK;
    case STMT_CONTINUE:
        return FLOW_CONTINUE;
    case STMT_GOTO:
        give_up(m);
    default:
        m->result = stmt->expr ? value_of(m, stmt->expr) : nullptr;
        return stmt->kind == STMT_RETURN ? FLOW_RETURN : FLOW_NEXT;
    }
}

static void enter(struct machine *m)
{
    count_work(m);
    if (++m->depth > MAX_EVALUATION_DEPTH)
        give_up(m);
}

static enum flow run(struct machine *m, const struct stmt *stmt)
{
    enter(m);
    enum flow flow = run_here(m, stmt);
    m->depth--;
    return flow;
}

static struct expr *call_value(struct machine *m, struct expr *call)
{
    struct routine *routine = (struct routine *)call->function;
    if (!routine ||
        (m->evaluation != EVALUATE_ANY_FUNCTION && !has_keyword(routine->keywords, KEY_CONSTEXPR)))
        give_up(m);
    struct map *caller = m->frame, frame = {};
    for (size_t i = 0; i < call->operands.count; i++)
        pc_map_put(m->p->cx, &frame, routine->function.parameters.items[i],
                   duplicate(m, value_of(m, call->operands.items[i])));
    struct parser deeper = *m->p;
    deeper.depth += m->depth / 4;
    pc_define_function(&deeper, routine, call->at);
    if (routine->definition != FINISHED)
        give_up(m);
    m->frame = &frame;
    bool has_returned = run(m, routine->function.body) == FLOW_RETURN;
    m->frame = caller;
    if (call->type->kind == TYPE_VOID)
        return call;
    if (!has_returned)
        give_up(m);
    return duplicate(m, m->result);
}

static struct expr *aggregate_value(struct machine *m, const struct expr *expr)
{
    struct expr *value = PC_NEW(m->p->cx, struct expr);
    *value = *expr;
    value->operands = (expr_list){};
    PC_EACH (part, expr->operands) {
        struct expr *copy = duplicate(m, value_of(m, *part));
        PC_PUSH(m->p->cx, value->operands, copy);
    }
    return value;
}

static struct expr *value_here(struct machine *m, struct expr *expr)
{
    struct expr **operands = expr->operands.items;
    switch (expr->kind) {
    case EXPR_INTEGER:
    case EXPR_FLOAT:
        return expr;
    case EXPR_STRING:
        return pc_from_braces(m->p, expr, expr->type);
    case EXPR_VARIABLE:
        return variable_object(m, expr->variable);
    case EXPR_UNARY:
        return unary_value(m, expr);
    case EXPR_BINARY:
        return binary_value(m, expr);
    case EXPR_ASSIGN: {
        struct expr *value = value_of(m, operands[1]);
        return update(m, value_of(m, operands[0]), expr->op, value);
    }
    case EXPR_CONDITIONAL:
        return value_of(m, operands[holds(m, operands[0]) ? 1 : 2]);
    case EXPR_CAST:
        if (operands[0]->type->kind == TYPE_ARRAY)
            return pointer_to(m, expr->type, value_of(m, operands[0]), true, 0);
        return converted(m, value_of(m, operands[0]), expr->type);
    case EXPR_INDEX: {
        const struct expr *pointer = value_of(m, operands[0]);
        return target_of(m, pointer, value_of(m, operands[1])->integer);
    }
    case EXPR_MEMBER:
        return member_of(m, value_of(m, operands[0]), expr->field);
    case EXPR_CALL:
        return call_value(m, expr);
    case EXPR_INITIALIZER:
        return aggregate_value(m, expr);
    default:
        give_up(m);
    }
}

/* Of an lvalue, the object itself. */
static struct expr *value_of(struct machine *m, struct expr *expr)
{
    enter(m);
    struct expr *value = value_here(m, expr);
    m->depth--;
    return value;
}

static bool is_made_of_literals(const struct expr *value)
{
    PC_EACH (part, value->operands)
        if (value->kind != EXPR_INITIALIZER || !is_made_of_literals(*part))
            return false;
    return is_literal(value) || value->kind == EXPR_INITIALIZER;
}

struct expr *pc_evaluate(struct parser *p, struct expr *expr, enum evaluation evaluation)
{
    if (is_made_of_literals(expr))
        return expr;
    struct map frame = {};
    struct machine m = {.p = p, .evaluation = evaluation, .frame = &frame};
    if (setjmp(m.not_constant))
        return nullptr;
    struct expr *value = value_of(&m, expr);
    return is_made_of_literals(value) ? duplicate(&m, value) : nullptr;
}

struct expr *pc_require_constant(struct parser *p, struct expr *expr, const char *what)
{
    struct place at = expr->at;
    struct expr *value = pc_evaluate(p, expr, EVALUATE_CONSTEXPR);
    if (!value)
        pc_raise(p, pc_failure(p, FAILURE_UNKNOWN_VALUE, at, "%s must be a constant", what));
    return value;
}
