/* Adds up what code costs. The figures are upper estimates for a GPU with every thread busy. */
#include "survey.h"
#include "../queries.h"

#include <math.h>

enum {
    NEAR_ACCESS_COST = 2,
    DIVISION_COST = 20,
    /* What a strip may hold of accesses scattered over device memory, and of contended atomics. */
    FAR_ACCESSES_IN_STRIP = 256,
    ATOMICS_IN_STRIP = 16,
    GATHER_FACTOR = 4, /* an address that was itself loaded is seldom near the last */
    STRIPS_IN_SHORT_LOOP = 3,
    /* A check would keep such a loop rolled, and so move its arrays out of registers. */
    STRIPS_IN_SHORT_UNROLLED_LOOP = 16,
};
static const uint64_t max_cost = 1ULL << 40;

struct surveyor {
    struct survey *survey;
    struct usages usages;
    struct map counters;
    bool is_supposing;
};

uint64_t pc_strip_cost(const struct context *cx)
{
    /* Processors run a block's threads one after another, and other devices' speed is unknown. */
    return cx->request->target.nvidia_arch ? 16384 : 4096;
}

static void add(struct summary *sum, struct summary part)
{
    sum->cost = sum->cost + part.cost < max_cost ? sum->cost + part.cost : max_cost;
    sum->effects |= part.effects;
    sum->long_depth = sum->long_depth > part.long_depth ? sum->long_depth : part.long_depth;
}

static struct summary summarise_call(struct survey *survey, struct function *callee)
{
    const struct summary *known = pc_map_get(&survey->functions, callee);
    if (!known)
        pc_map_put(survey->cx, &survey->recursive, callee, callee);
    else if (!pc_map_get(&survey->recursive, callee))
        return *known;
    return (struct summary){.cost = pc_strip_cost(survey->cx),
                            .effects = known ? known->effects : 0};
}

static bool points_near(const struct expr *pointer)
{
    if (pointer->type->kind != TYPE_POINTER || pointer->type->space == SPACE_SHARED)
        return true;
    if (pointer->kind == EXPR_BINARY && pointer->op == OP_ADD)
        return pointer->operands.items[0]->type->kind == TYPE_POINTER &&
               points_near(pointer->operands.items[0]);
    bool is_named = pc_is_decay(pointer) || pointer->op == OP_ADDRESS;
    const struct variable *root = is_named ? pc_root(pointer->operands.items[0]) : nullptr;
    return root && root->space != SPACE_GLOBAL;
}

static uint64_t access_cost(const struct context *cx, const struct expr *pointer)
{
    return points_near(pointer) ? NEAR_ACCESS_COST : pc_strip_cost(cx) / FAR_ACCESSES_IN_STRIP;
}

/* A builtin's own figure does not know where its pointers lead. */
static uint64_t builtin_cost(const struct context *cx, const struct expr *call)
{
    const struct builtin *builtin = call->builtin;
    uint64_t cost = builtin->cost;
    PC_EACH (operand, call->operands) {
        if (!builtin->effects || (*operand)->type->kind != TYPE_POINTER)
            continue;
        if (builtin->cost != ATOMIC_COST)
            cost += access_cost(cx, *operand);
        else
            cost = pc_strip_cost(cx) /
                   (points_near(*operand) ? FAR_ACCESSES_IN_STRIP : ATOMICS_IN_STRIP);
    }
    return cost;
}

static bool loads(const struct expr *expr, const struct usages *definitions)
{
    if (expr->kind == EXPR_INDEX || expr->op == OP_DEREFERENCE)
        return true;
    if (expr->kind == EXPR_VARIABLE && definitions) {
        const struct usage *usage = pc_usage(definitions, expr->variable);
        return usage->writes > 1 && usage->value && loads(usage->value, nullptr);
    }
    PC_EACH (operand, expr->operands)
        if (loads(*operand, definitions))
            return true;
    return false;
}

static bool is_gather(const struct survey *survey, const struct expr *access)
{
    const struct expr *address = access->operands.items[access->operands.count - 1];
    return !points_near(access->operands.items[0]) && loads(address, survey->usages);
}

/* A constant divisor becomes a multiplication, except where a float's quotient would change. */
static uint64_t division_cost(struct context *cx, const struct expr *division)
{
    const struct expr *divisor = pc_literal_value(cx, division->operands.items[1]);
    int exponent;
    if (divisor && divisor->kind == EXPR_FLOAT)
        return frexp(divisor->real, &exponent) == 0.5 ? 1 : DIVISION_COST;
    return divisor ? 3 : DIVISION_COST;
}

static struct summary summarise_node(struct survey *survey, const struct expr *expr)
{
    if (expr->kind == EXPR_CALL)
        return summarise_call(survey, expr->function);
    if (expr->kind == EXPR_BUILTIN)
        return (struct summary){.cost = builtin_cost(survey->cx, expr),
                                .effects = expr->builtin->effects};
    if (expr->kind == EXPR_INDEX || expr->op == OP_DEREFERENCE)
        return (struct summary){.cost = access_cost(survey->cx, expr->operands.items[0]) *
                                        (is_gather(survey, expr) ? GATHER_FACTOR : 1)};
    uint64_t cost = expr->op == OP_DIVIDE || expr->op == OP_REMAINDER
                        ? division_cost(survey->cx, expr)
                        : expr->op != OP_NONE;
    if (expr->type->kind == TYPE_VECTOR)
        cost *= expr->type->count;
    /* Most cards that drive a display have few double-precision units. */
    return (struct summary){
        .cost = expr->type->kind == TYPE_FLOAT && expr->type->bytes == 8 ? 4 * cost : cost};
}

static struct summary summarise(struct survey *survey, const struct expr *expr)
{
    if (!expr)
        return (struct summary){};
    struct summary sum = summarise_node(survey, expr);
    PC_EACH (operand, expr->operands)
        add(&sum, summarise(survey, *operand));
    return sum;
}

static struct summary survey_block(struct surveyor *surveyor, struct stmt *block);

static struct summary survey_loop(struct surveyor *surveyor, const stmt_list *siblings,
                                  size_t index)
{
    struct survey *survey = surveyor->survey;
    struct context *cx = survey->cx;
    struct stmt *loop = siblings->items[index];
    struct loop_facts *facts = PC_NEW(cx, struct loop_facts);
    struct turns *turns = PC_NEW(cx, struct turns);
    pc_map_put(cx, &survey->loops, loop, facts);
    *turns = pc_count_turns(
        cx, &(struct loop_site){loop, siblings, index, &surveyor->usages, &surveyor->counters},
        facts);

    /* The range holds only where the counter has not yet been stepped. */
    bool has_range =
        isfinite(turns->most) && facts->limit.test &&
        !pc_usage((struct usages[]){pc_find_usages(cx, loop->body)}, facts->limit.variable)->writes;
    if (has_range)
        pc_map_put(cx, &surveyor->counters, facts->limit.variable, &turns->counter);
    facts->turn = survey_block(surveyor, loop->body);
    if (has_range)
        pc_map_put(cx, &surveyor->counters, facts->limit.variable, nullptr);
    add(&facts->turn, summarise(survey, loop->expr));
    add(&facts->turn, summarise(survey, loop->step));
    facts->turn.cost++;
    facts->may_be_endless &= !(facts->turn.effects & EFFECT_STOPS);

    double cost = turns->most * (double)facts->turn.cost;
    double limit =
        (double)pc_strip_cost(cx) *
        (loop->unroll == UNROLL_FULLY ? STRIPS_IN_SHORT_UNROLLED_LOOP : STRIPS_IN_SHORT_LOOP);
    bool is_short = cost <= limit && !facts->turn.long_depth && !cx->request->check_every_turn;
    facts->is_long = turns->most > 1 && !is_short;
    return (struct summary){.cost = facts->is_long ? 1 : (uint64_t)cost,
                            .effects = facts->turn.effects,
                            .long_depth = facts->turn.long_depth + facts->is_long};
}

struct sizing {
    struct surveyor *surveyor;
    struct usages nest;
    variable_list sizes;
};

static void note_size(struct expr *expr, void *state)
{
    struct sizing *sizing = state;
    const struct usages *function = &sizing->surveyor->usages;
    if (expr->kind != EXPR_VARIABLE || expr->type->kind != TYPE_INTEGER ||
        expr->variable->space != SPACE_PRIVATE || pc_usage(function, expr->variable)->writes > 1 ||
        !pc_is_invariant(expr, function, &sizing->nest))
        return;
    PC_EACH (known, sizing->sizes)
        if (*known == expr->variable)
            return;
    PC_PUSH(function->cx, sizing->sizes, expr->variable);
}

static void note_sizes(struct stmt *stmt, void *state)
{
    const struct sizing *sizing = state;
    const struct loop_facts *facts = pc_map_get(&sizing->surveyor->survey->loops, stmt);
    if (facts && facts->is_long)
        pc_visit_expr(facts->limit.bound, &(struct visitor){.expr = note_size, .state = state});
}

/* A window of some radius is usually a few turns each way, too few to pay for their checks. */
static void find_small_bound(struct surveyor *surveyor, const stmt_list *siblings, size_t index)
{
    struct context *cx = surveyor->survey->cx;
    struct stmt *loop = siblings->items[index];
    struct loop_facts *facts = pc_map_get(&surveyor->survey->loops, loop);
    struct sizing sizing = {.surveyor = surveyor, .nest = pc_find_usages(cx, loop)};
    pc_visit(loop, &(struct visitor){.stmt = note_sizes, .state = &sizing});

    struct survey trial = *surveyor->survey;
    trial.loops = (struct map){};
    for (uint64_t bound = 4; sizing.sizes.count && bound <= 256; bound += bound / 2) {
        struct surveyor supposer = {
            .survey = &trial, .usages = surveyor->usages, .is_supposing = true};
        struct range small = {-(double)bound, (double)bound}, unsigned_small = {0, (double)bound};
        PC_EACH (size, sizing.sizes)
            pc_map_put(cx, &supposer.counters, *size,
                       (*size)->type->is_signed ? &small : &unsigned_small);
        const struct summary nest = survey_loop(&supposer, siblings, index);
        if (nest.long_depth)
            return;
        facts->small_when = sizing.sizes;
        facts->small_bound = bound;
        facts->small_cost = nest.cost;
    }
}

static struct summary survey_statement(struct surveyor *surveyor, const stmt_list *siblings,
                                       size_t index)
{
    struct stmt *stmt = siblings->items[index];
    if (stmt->kind == STMT_BLOCK)
        return survey_block(surveyor, stmt);
    if (stmt->kind == STMT_LOOP) {
        struct summary nest = survey_loop(surveyor, siblings, index);
        if (nest.long_depth == 2 && !(nest.effects & EFFECT_MEETS) && !surveyor->is_supposing)
            find_small_bound(surveyor, siblings, index);
        return nest;
    }
    struct summary sum = summarise(surveyor->survey, stmt->expr);
    if (stmt->kind == STMT_DECLARATION && stmt->expr)
        sum.cost += pc_type_size(stmt->variable->type) / 8;

    /* The lanes of a warp that disagree take both branches in turn. */
    add(&sum, survey_block(surveyor, stmt->body));
    add(&sum, survey_block(surveyor, stmt->otherwise));
    return sum;
}

static struct summary survey_block(struct surveyor *surveyor, struct stmt *block)
{
    struct summary sum = {};
    for (size_t i = 0; block && i < block->statements.count; i++)
        add(&sum, survey_statement(surveyor, &block->statements, i));
    return sum;
}

const struct summary *pc_survey_function(struct survey *survey, struct function *function)
{
    struct surveyor surveyor = {.survey = survey,
                                .usages = pc_find_usages(survey->cx, function->body)};
    survey->usages = &surveyor.usages;
    struct summary *summary = PC_NEW(survey->cx, struct summary);
    *summary = survey_block(&surveyor, function->body);
    survey->usages = nullptr;
    pc_map_put(survey->cx, &survey->functions, function, summary);
    return summary;
}
