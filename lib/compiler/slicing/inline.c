/* A thread can resume only inside the kernel itself, so helpers where it may stop are copied in. */
#include "slicer.h"

enum { MAX_INLINED_CALLS = 20000 };

struct inliner {
    struct slicer *slicer;
    struct context *cx;
    struct map expanding; /* expressions that hold something to pull out */
    struct map storing;   /* helpers that may store a pointer outside their own variables */
    unsigned calls;
};

static bool has_points(const struct slicer *slicer)
{
    return slicer->pauses || slicer->meeting == MEETING_CENTRAL;
}

static unsigned effects_to_pull_out(const struct slicer *slicer)
{
    return has_points(slicer) ? EFFECT_MEETS | EFFECT_STOPS : EFFECT_STOPS;
}

struct store_search {
    struct inliner *inliner;
    struct function *function;
};

static bool stores_pointer(const struct inliner *inliner, const struct expr *expr)
{
    if (expr->kind == EXPR_CALL)
        return pc_map_get(&inliner->storing, expr->function) != nullptr;
    if (expr->kind != EXPR_ASSIGN || expr->op || !pc_type_holds_pointer(expr->type))
        return false;
    const struct variable *root = pc_root(expr->operands.items[0]);
    return !root || root->space != SPACE_PRIVATE;
}

static void note_store(struct expr *expr, void *state)
{
    const struct store_search *search = state;
    struct inliner *inliner = search->inliner;
    if (stores_pointer(inliner, expr))
        pc_map_put(inliner->cx, &inliner->storing, search->function, search->function);
}

/* Only in the kernel's own body can pointers.c see where such a pointer goes. */
static void find_storing_helpers(struct inliner *inliner)
{
    const struct expr *recursion;
    function_list functions =
        pc_reached_functions(inliner->cx, inliner->slicer->unit->kernel, &recursion);
    PC_EACH (function, functions)
        pc_visit((*function)->body,
                 &(struct visitor){.expr = note_store,
                                   .state = &(struct store_search){inliner, *function}});
}

static bool must_pull_out(const struct inliner *inliner, const struct expr *expr)
{
    const struct slicer *slicer = inliner->slicer;
    if (expr->kind == EXPR_BUILTIN)
        return expr->builtin->effects & effects_to_pull_out(slicer);
    if (expr->kind != EXPR_CALL)
        return false;
    const struct summary *callee = pc_map_get(&slicer->survey.functions, expr->function);
    bool has_effects = callee->effects & effects_to_pull_out(slicer);
    if (!pc_map_get(&slicer->survey.recursive, expr->function))
        return has_effects || (callee->long_depth && slicer->pauses) ||
               (has_points(slicer) && stores_pointer(inliner, expr));
    if (has_effects)
        pc_refuse(slicer->cx, expr->at,
                  "a barrier, shuffle or assertion in the recursive function '%s'",
                  expr->function->name);
    return false;
}

static bool mark(struct inliner *inliner, struct expr *expr)
{
    if (!expr)
        return false;
    bool expands = must_pull_out(inliner, expr);
    PC_EACH (operand, expr->operands)
        expands |= mark(inliner, *operand);
    if (expands)
        pc_map_put(inliner->cx, &inliner->expanding, expr, expr);
    return expands;
}

static bool expands(const struct inliner *inliner, const struct expr *expr)
{
    return pc_map_get(&inliner->expanding, expr) != nullptr;
}

static struct expr *nothing(struct context *cx)
{
    return pc_cast(cx, &pc_void, pc_number(cx, 0));
}

/* Evaluates now what is used later. */
static struct expr *spill(struct context *cx, struct stmt *block, struct expr *value)
{
    if (value->kind == EXPR_INITIALIZER) {
        PC_EACH (part, value->operands)
            *part = spill(cx, block, *part);
        return value;
    }
    const struct expr *bare = value->kind == EXPR_CAST ? value->operands.items[0] : value;
    if (bare->kind == EXPR_INTEGER || bare->kind == EXPR_FLOAT || bare->kind == EXPR_STRING)
        return value;
    if (value->type->kind == TYPE_VOID) {
        if (!pc_is_pure(value))
            pc_add_expr(cx, block, value);
        return nothing(cx);
    }
    return pc_use(cx, pc_declare(cx, block, "pc_value", pc_unqualified(cx, value->type), value));
}

static void expand_block(struct inliner *inliner, struct stmt *block);
static struct expr *expand(struct inliner *inliner, struct stmt *block, struct expr *expr);

static void expand_into(struct inliner *inliner, struct stmt *block, struct variable *result,
                        struct expr *value)
{
    value = expand(inliner, block, value);
    if (result)
        pc_add_assignment(inliner->cx, block, result, value);
    else if (!pc_is_pure(value))
        pc_add_expr(inliner->cx, block, value);
}

static struct variable *declare_result(struct context *cx, struct stmt *block,
                                       const struct type *type)
{
    return type->kind == TYPE_VOID
               ? nullptr
               : pc_declare(cx, block, "pc_result", pc_unqualified(cx, type), nullptr);
}

static struct expr *expand_call(struct inliner *inliner, struct stmt *block, struct expr *call)
{
    struct context *cx = inliner->cx;
    if (++inliner->calls > MAX_INLINED_CALLS)
        pc_refuse(cx, call->at, "over %d calls of helpers that hold loops or barriers",
                  MAX_INLINED_CALLS);
    struct function *callee = pc_copy_function(cx, call->function);
    for (size_t i = 0; i < callee->parameters.count; i++) {
        struct expr *argument = expand(inliner, block, call->operands.items[i]);
        pc_add_declaration(cx, block, callee->parameters.items[i], argument)->at = call->at;
    }
    struct variable *result = declare_result(cx, block, callee->result);
    pc_fall_out_of(cx, callee->body, result);
    expand_block(inliner, pc_add(cx, block, callee->body));
    return result ? pc_use(cx, result) : nothing(cx);
}

/* a ? b : c, a && b and a || b, whose later operands run only sometimes. */
static struct expr *expand_choice(struct inliner *inliner, struct stmt *block, struct expr *expr)
{
    struct context *cx = inliner->cx;
    struct expr *const *operands = expr->operands.items;
    struct expr *yes = operands[1], *no = expr->kind == EXPR_CONDITIONAL ? operands[2] : nullptr;
    if (expr->op == OP_AND)
        no = pc_integer(cx, expr->type, 0);
    if (expr->op == OP_OR) {
        no = yes;
        yes = pc_integer(cx, expr->type, 1);
    }
    struct expr *condition = expand(inliner, block, operands[0]);
    struct variable *result = declare_result(cx, block, expr->op ? &pc_bool : expr->type);
    struct stmt *choice = pc_add_nest(cx, block, STMT_IF, condition);
    choice->otherwise = pc_stmt(cx, STMT_BLOCK, expr->at);
    expand_into(inliner, choice->body, result, yes);
    expand_into(inliner, choice->otherwise, result, no);
    if (!result)
        return nothing(cx);
    return expr->op && expr->type->kind != TYPE_BOOL ? pc_cast(cx, expr->type, pc_use(cx, result))
                                                     : pc_use(cx, result);
}

/* Keeps the order that nvcc evaluates in: left to right, but an assignment's value first. */
static void expand_operands(struct inliner *inliner, struct stmt *block, struct expr *expr,
                            bool spills_all)
{
    size_t count = expr->operands.count, left_to_expand = 0;
    PC_EACH (operand, expr->operands)
        left_to_expand += expands(inliner, *operand);
    for (size_t i = 0; i < count; i++) {
        struct expr **operand =
            &expr->operands.items[expr->kind == EXPR_ASSIGN ? count - 1 - i : i];
        left_to_expand -= expands(inliner, *operand);
        *operand = expand(inliner, block, *operand);
        bool is_indexed_object =
            expr->kind == EXPR_INDEX && i == 0 &&
            ((*operand)->type->kind == TYPE_VECTOR ||
             (pc_is_decay(*operand) && (*operand)->operands.items[0]->kind == EXPR_VARIABLE));
        if ((left_to_expand || spills_all) && !is_indexed_object)
            *operand = spill(inliner->cx, block, *operand);
    }
}

/* Adds to the block what must come first, and returns what is left of the expression. */
static struct expr *expand(struct inliner *inliner, struct stmt *block, struct expr *expr)
{
    if (!expr || !expands(inliner, expr))
        return expr;
    bool is_pulled_out = must_pull_out(inliner, expr);
    if (is_pulled_out && expr->kind == EXPR_CALL)
        return expand_call(inliner, block, expr);
    if (expr->kind == EXPR_BINARY && expr->op == OP_COMMA) {
        expand_into(inliner, block, nullptr, expr->operands.items[0]);
        return expand(inliner, block, expr->operands.items[1]);
    }
    bool chooses = expr->kind == EXPR_CONDITIONAL ||
                   (expr->kind == EXPR_BINARY && (expr->op == OP_AND || expr->op == OP_OR));
    if (chooses && expr->operands.items[0]->type->kind != TYPE_VECTOR)
        return expand_choice(inliner, block, expr);
    expand_operands(inliner, block, expr, is_pulled_out);
    return is_pulled_out ? spill(inliner->cx, block, expr) : expr;
}

static void expand_statement(struct inliner *inliner, struct stmt *block, struct stmt *stmt)
{
    struct context *cx = inliner->cx;
    bool header_expands = mark(inliner, stmt->expr);
    header_expands |= mark(inliner, stmt->step);
    struct label *done = nullptr;
    if (stmt->kind == STMT_LOOP && header_expands) {
        done = pc_label(cx, "pc_done");
        struct stmt *turn = pc_take_turn(cx, stmt, done);
        stmt->body = turn;
    }
    stmt->expr = expand(inliner, block, stmt->expr);
    expand_block(inliner, stmt->kind == STMT_BLOCK ? stmt : stmt->body);
    expand_block(inliner, stmt->otherwise);
    if (!header_expands || stmt->kind != STMT_EXPRESSION || !pc_is_pure(stmt->expr))
        pc_add(cx, block, stmt);
    if (done)
        pc_add_jump(cx, block, STMT_LABEL, done);
}

static void expand_block(struct inliner *inliner, struct stmt *block)
{
    if (!block)
        return;
    const stmt_list statements = block->statements;
    block->statements = (stmt_list){};
    PC_EACH (stmt, statements)
        expand_statement(inliner, block, *stmt);
}

void pc_inline_helpers(struct slicer *slicer)
{
    struct inliner inliner = {.slicer = slicer, .cx = slicer->cx};
    find_storing_helpers(&inliner);
    expand_block(&inliner, slicer->unit->kernel->body);
}
