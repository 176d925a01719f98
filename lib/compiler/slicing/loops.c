/*
 * Gives each long loop a check on its way back to its head, so that a thread resumes a loop exactly
 * as it goes round it. A look at the clock costs many turns of a small loop, so an innermost loop
 * runs in strips with nothing added inside, and the loops of a nest draw on one supply of fuel.
 */
#include "slicer.h"

enum {
    MAX_GROUP = 16, /* turns that are unrolled around one test of the fuel or the counter */
    MAX_GROUP_COST = 256,
    TINY_COST = 8,
    TINY_GROUP = 64,   /* for a body so small that the usual unrolling leaves the counter a cost */
    USUAL_UNROLL = 16, /* a strip of a multiple of this leaves an unrolled loop no remainder */
};

struct checker {
    struct slicer *slicer;
    struct context *cx;
    const struct limit *gauge; /* the outermost loop's, if it tells how far the thread has come */
    unsigned depth;            /* in long loops */
};

static struct expr *copy(struct context *cx, const struct expr *expr)
{
    return pc_copy_expr(cx, expr, nullptr);
}

static struct expr *converted(struct context *cx, const struct type *type, const struct expr *expr)
{
    return pc_cast(cx, pc_unqualified(cx, type), copy(cx, expr));
}

static uint64_t power_of_two_within(uint64_t value)
{
    return value ? 1ULL << (63 - __builtin_clzll(value)) : 1;
}

static struct expr *full_tank(struct checker *checker)
{
    struct context *cx = checker->cx;
    return pc_integer(cx, &pc_int, cx->request->check_every_turn ? 1 : pc_strip_cost(cx));
}

static struct point *add_point(struct checker *checker, struct stmt *block)
{
    struct context *cx = checker->cx;
    struct point *point = PC_NEW(cx, struct point);
    point->landing = pc_add_jump(cx, block, STMT_LABEL, pc_label(cx, "pc_point"));
    PC_PUSH(cx, checker->slicer->points, point);
    return point;
}

static void burn(struct checker *checker, struct stmt *block, struct expr *amount)
{
    struct expr *burning =
        pc_assign(checker->cx, pc_use(checker->cx, checker->slicer->fuel), amount);
    burning->op = OP_SUBTRACT;
    pc_add_expr(checker->cx, block, burning);
}

static struct expr *fuel_for(struct checker *checker, uint64_t cost)
{
    uint64_t most = 64 * pc_strip_cost(checker->cx);
    return pc_integer(checker->cx, &pc_int, cost < most ? cost : most);
}

static void add_check(struct checker *checker, struct stmt *block, struct point *point)
{
    struct context *cx = checker->cx;
    struct slicer *slicer = checker->slicer;
    pc_add_assignment(cx, block, slicer->fuel, full_tank(checker));
    point->pause =
        pc_add_if(cx, block,
                  pc_spelt(cx, &pc_bool,
                           slicer->pauses_together ? "pc_vote_in_step(pc_has_reached($0))"
                                                   : "pc_has_reached($0)",
                           pc_use(cx, slicer->limit), nullptr));
    const struct limit *gauge = checker->gauge;
    PC_SAY(cx, point->pause, "pc_note_pause(PC_THIS_LAUNCH, $0, $1, $2)",
           pc_number(cx, pc_add_site(slicer, point->stmt->at, (struct program_site){})),
           converted(cx, &pc_float, gauge ? gauge->counter : pc_number(cx, 0)),
           converted(cx, &pc_float, gauge ? gauge->bound : pc_number(cx, 1)));
}

/* How far the counter is from its bound, which it has not passed. */
static struct expr *distance(struct context *cx, const struct limit *limit)
{
    const struct type *type = pc_integer_type(limit->counter->type->bytes, false);
    struct expr *counter = converted(cx, type, limit->counter),
                *bound = converted(cx, type, limit->bound);
    return limit->subtracts ? pc_binary(cx, OP_SUBTRACT, type, counter, bound)
                            : pc_binary(cx, OP_SUBTRACT, type, bound, counter);
}

static bool is_strict(const struct limit *limit)
{
    return limit->op == OP_LESS || limit->op == OP_GREATER;
}

static bool steps_by_one(const struct limit *limit)
{
    return is_strict(limit) && limit->step->kind == EXPR_INTEGER && limit->step->integer == 1;
}

static struct expr *strip_turns(struct context *cx, const struct limit *limit, struct expr *most)
{
    if (most->integer == 1)
        return most;
    struct expr *room = distance(cx, limit);
    if (steps_by_one(limit))
        return pc_spelt(cx, &pc_uint, "pc_at_most($0, $1)", room, most, nullptr);
    if (is_strict(limit))
        room = pc_binary(cx, OP_SUBTRACT, room->type, room, pc_integer(cx, room->type, 1));
    return pc_spelt(
        cx, &pc_uint, room->type->bytes == 8 ? "pc_strip_turns64($*)" : "pc_strip_turns32($*)",
        room, converted(cx, pc_integer_type(limit->variable->type->bytes, false), limit->step),
        most, nullptr);
}

/* Never set by the slice: a strip's first turn may fuse multiply-adds in a way of its own. */
static uint64_t strip_length(struct context *cx, uint64_t turn_cost)
{
    uint64_t turns = cx->request->check_every_turn ? 0 : pc_strip_cost(cx) / turn_cost;
    uint64_t multiple = turn_cost <= TINY_COST ? TINY_GROUP : USUAL_UNROLL;
    return turns > multiple ? (turns + multiple / 2) / multiple * multiple
                            : power_of_two_within(turns);
}

static uint64_t group_size(struct context *cx, const struct stmt *loop,
                           const struct loop_facts *facts)
{
    uint64_t group = power_of_two_within(MAX_GROUP_COST / facts->turn.cost);
    if (loop->unroll == 1 || cx->request->check_every_turn)
        return 1;
    return group < MAX_GROUP ? group : MAX_GROUP;
}

/* Drivers unroll no loop that may end early, and a tiny one too little to pay for strips. */
static uint64_t sure_group_size(struct context *cx, const struct stmt *loop,
                                const struct loop_facts *facts)
{
    uint64_t group = group_size(cx, loop, facts);
    if (facts->may_end_early || group == 1)
        return group;
    return facts->turn.cost <= TINY_COST && !loop->unroll && cx->request->target.nvidia_arch
               ? TINY_GROUP
               : 1;
}

struct mention_count {
    const struct variable *variable;
    unsigned mentions;
};

static void count_mention(struct expr *expr, void *state)
{
    struct mention_count *count = state;
    count->mentions += expr->kind == EXPR_VARIABLE && expr->variable == count->variable;
}

static bool is_only_counted(struct stmt *turn, const struct variable *counter)
{
    struct mention_count count = {counter, 0};
    pc_visit(turn, &(struct visitor){.expr = count_mention, .state = &count});
    return count.mentions == 1;
}

static struct expr *counter_after(struct context *cx, const struct limit *limit,
                                  struct variable *turns)
{
    const struct type *type = pc_integer_type(limit->variable->type->bytes, false);
    struct expr *moved = pc_binary(cx, OP_MULTIPLY, type, pc_cast(cx, type, pc_use(cx, turns)),
                                   converted(cx, type, limit->step));
    return converted(cx, limit->variable->type,
                     pc_binary(cx, limit->subtracts ? OP_SUBTRACT : OP_ADD, type,
                               pc_cast(cx, type, pc_use(cx, limit->variable)), moved));
}

static struct stmt *add_unrolled(struct context *cx, struct stmt *block, uint64_t count)
{
    struct variable *index;
    struct stmt *loop = pc_add_counting_loop(cx, block, count, &index);
    loop->unroll = UNROLL_FULLY;
    return loop->body;
}

struct label_keeper {
    struct context *cx;
    struct map renamed;
};

/* Gotos lead forward, so a label that is met after all is one of the copy's own. */
static void keep_outer_label(struct stmt *stmt, void *state)
{
    struct label_keeper *keeper = state;
    if (stmt->label)
        pc_map_put(keeper->cx, &keeper->renamed, stmt->label,
                   stmt->kind == STMT_GOTO ? stmt->label : nullptr);
}

static struct stmt *duplicate(struct context *cx, struct stmt *stmt)
{
    struct label_keeper keeper = {.cx = cx};
    pc_visit(stmt, &(struct visitor){.stmt = keep_outer_label, .state = &keeper});
    return pc_copy_stmt(cx, stmt, &keeper.renamed);
}

/* What the innermost counted loop is made of, once it has been taken apart. */
struct strip {
    const struct loop_facts *facts;
    struct stmt *block, *turn;
    struct expr *condition; /* the source's, in which limit.test is replaced */
    struct variable *turns;
    struct label *done;
};

/* Runs most of a strip's turns in unrolled groups, which need no test of the counter. */
static void add_sure_groups(struct context *cx, const struct strip *strip, uint64_t size)
{
    struct stmt *groups = pc_add_nest(
        cx, strip->block, STMT_LOOP,
        pc_binary(cx, OP_GREATER_EQUAL, &pc_bool, pc_use(cx, strip->turns), pc_number(cx, size)));
    groups->step = pc_assign(cx, pc_use(cx, strip->turns), pc_number(cx, size));
    groups->step->op = OP_SUBTRACT;
    groups->unroll = 1;
    struct stmt *group = add_unrolled(cx, groups->body, size);
    pc_add_goto_unless(cx, group, copy(cx, strip->condition), strip->done);
    pc_add(cx, group, duplicate(cx, strip->turn));
}

static struct stmt *add_strip_loop(struct context *cx, const struct strip *strip,
                                   struct variable *left, struct expr *right)
{
    struct expr *test = strip->facts->limit.test;
    *test = *pc_binary(cx, OP_NOT_EQUAL, test->type, pc_use(cx, left), right);
    struct stmt *loop = pc_add_nest(cx, strip->block, STMT_LOOP, strip->condition);
    loop->body = strip->turn;
    return loop;
}

static struct variable *declare_end(struct context *cx, const struct strip *strip)
{
    const struct limit *limit = &strip->facts->limit;
    return pc_declare(cx, strip->block, "pc_end", pc_unqualified(cx, limit->variable->type),
                      counter_after(cx, limit, strip->turns));
}

/* With the counter in the test, the driver steps pointers along arrays as in the source's loop. */
static struct stmt *run_to_end(struct context *cx, const struct strip *strip)
{
    struct stmt *loop =
        add_strip_loop(cx, strip, strip->facts->limit.variable, pc_use(cx, declare_end(cx, strip)));
    loop->tests_last = true;
    return loop;
}

static struct stmt *count_down(struct context *cx, const struct strip *strip, uint64_t group)
{
    const struct limit *limit = &strip->facts->limit;
    /* The driver can then drop the counting from a body that never looks at the counter. */
    const bool skips_counting =
        !strip->facts->may_end_early && is_only_counted(strip->turn, limit->variable);
    struct variable *end = skips_counting ? declare_end(cx, strip) : nullptr;
    if (group > 1) {
        *limit->test = *pc_integer(cx, limit->test->type, 1);
        add_sure_groups(cx, strip, group);
    }
    struct stmt *loop = add_strip_loop(cx, strip, strip->turns, pc_number(cx, 0));
    loop->step = pc_unary(cx, OP_POST_DECREMENT, &pc_uint, pc_use(cx, strip->turns));
    if (end)
        pc_add_assignment(cx, strip->block, limit->variable, pc_use(cx, end));
    return loop;
}

/* The strip keeps the loop's own shape, so that the driver makes the same code of it. */
static void strip_counted(struct checker *checker, struct point *point,
                          const struct loop_facts *facts, struct label *done)
{
    struct context *cx = checker->cx;
    struct stmt *loop = point->stmt;
    const struct limit *limit = &facts->limit;
    struct strip strip = {.facts = facts, .condition = loop->expr, .done = done};
    loop->expr = nullptr;
    strip.turn = pc_take_turn(cx, loop, done);
    strip.block = loop->body;
    loop->expr = copy(cx, limit->test);

    struct expr *most = pc_number(cx, strip_length(cx, facts->turn.cost));
    strip.turns = pc_declare(cx, loop->body, "pc_turns", &pc_uint, strip_turns(cx, limit, most));
    burn(checker, loop->body,
         pc_binary(cx, OP_MULTIPLY, &pc_int, pc_cast(cx, &pc_int, pc_use(cx, strip.turns)),
                   fuel_for(checker, facts->turn.cost)));
    const uint64_t group = sure_group_size(cx, loop, facts);
    const bool indexes = group == 1 && !facts->may_end_early && steps_by_one(limit) &&
                         !is_only_counted(strip.turn, limit->variable);
    struct stmt *turns = indexes ? run_to_end(cx, &strip) : count_down(cx, &strip, group);
    turns->unroll = loop->unroll == UNROLL_FULLY ? 0 : loop->unroll;

    struct expr *has_ended = pc_unary(cx, OP_NOT, &pc_bool, copy(cx, loop->expr));
    if (facts->has_other_tests)
        has_ended = pc_binary(cx, OP_OR, &pc_bool, copy(cx, limit->test), has_ended);
    pc_add_jump(cx, pc_add_if(cx, loop->body, has_ended), STMT_GOTO, done);
    add_check(checker, loop->body, point);
}

static void check_by_fuel(struct checker *checker, struct point *point,
                          const struct loop_facts *facts, uint64_t group, struct label *done)
{
    struct context *cx = checker->cx;
    struct stmt *loop = point->stmt, *turn = pc_take_turn(cx, loop, done);

    burn(checker, loop->body, fuel_for(checker, group * facts->turn.cost));
    pc_add(cx, group > 1 ? add_unrolled(cx, loop->body, group) : loop->body, turn);
    struct stmt *out_of_fuel = pc_add_if(
        cx, loop->body,
        pc_spelt(cx, &pc_bool, "pc_rarely($0 <= 0)", pc_use(cx, checker->slicer->fuel), nullptr));
    if (facts->may_be_endless)
        pc_test_stall(checker->slicer, out_of_fuel, &facts->limit, loop->at);
    add_check(checker, out_of_fuel, point);
}

static void check_statement(struct checker *checker, struct stmt *stmt);

static bool is_gauge(const struct loop_facts *facts)
{
    return facts->is_counted && !facts->limit.subtracts && pc_is_harmless(facts->limit.bound);
}

/* Runs the nest untouched when it is small. Returns the block for when it is not. */
static struct stmt *add_small_version(struct checker *checker, struct stmt *block,
                                      struct stmt *loop, const struct loop_facts *facts)
{
    struct context *cx = checker->cx;
    struct expr *is_small = nullptr;
    PC_EACH (size, facts->small_when) {
        struct expr *test =
            pc_spelt(cx, &pc_bool, (*size)->type->is_signed ? "$0 >= -$1 && $0 <= $1" : "$0 <= $1",
                     pc_use(cx, *size), pc_integer(cx, &pc_int, facts->small_bound), nullptr);
        is_small = is_small ? pc_binary(cx, OP_AND, &pc_bool, is_small, test) : test;
    }
    struct stmt *choice = pc_add_nest(cx, block, STMT_IF, is_small);
    burn(checker, choice->body, fuel_for(checker, facts->small_cost));
    pc_add(cx, choice->body, duplicate(cx, loop));
    choice->otherwise = pc_stmt(cx, STMT_BLOCK, loop->at);
    return choice->otherwise;
}

static void check_loop(struct checker outer, struct stmt *stmt)
{
    struct context *cx = outer.cx;
    const struct loop_facts *facts = pc_map_get(&outer.slicer->survey.loops, stmt);
    bool pauses = facts->is_long && outer.slicer->pauses;
    if (!pauses && !facts->turn.long_depth && !(facts->turn.effects & EFFECT_MEETS))
        return;
    struct stmt *loop = pc_displace(cx, stmt);
    if (pauses && facts->small_bound)
        stmt = add_small_version(&outer, stmt, loop, facts);
    if (pauses && facts->may_be_endless)
        pc_test_reach(outer.slicer, stmt, &facts->limit, loop->at);
    struct point *point = add_point(&outer, stmt);
    point->stmt = pc_add(cx, stmt, loop);
    point->counter = facts->limit.variable;

    struct checker checker = outer;
    checker.depth += pauses;
    if (!outer.depth && is_gauge(facts))
        checker.gauge = &facts->limit;
    const size_t points_before = outer.slicer->points.count;
    check_statement(&checker, loop->body);
    const bool is_innermost = outer.slicer->points.count == points_before;
    if (!pauses)
        return;
    struct label *done = pc_label(cx, "pc_done");
    if (facts->is_counted && is_innermost)
        strip_counted(&checker, point, facts, done);
    else
        check_by_fuel(&checker, point, facts, is_innermost ? group_size(cx, loop, facts) : 1, done);
    loop->unroll = 1;
    pc_add_jump(cx, stmt, STMT_LABEL, done);
}

static void add_meet(struct checker *checker, struct stmt *block, struct stmt *stmt)
{
    struct point *point = add_point(checker, block);
    point->stmt = stmt;
    point->meet = stmt->expr;
    point->is_for_part_of_warp =
        (stmt->expr->builtin->effects & EFFECT_WARP) &&
        pc_range(stmt->expr->operands.items[0], &checker->slicer->usages, &(struct map){}).low !=
            UINT32_MAX;
}

static void check_block(struct checker *checker, struct stmt *block)
{
    struct context *cx = checker->cx;
    const stmt_list statements = block->statements;
    block->statements = (stmt_list){};
    PC_EACH (each, statements) {
        struct stmt *stmt = *each;
        if (!checker->slicer->pauses_together && stmt->expr && stmt->expr->kind == EXPR_BUILTIN &&
            (stmt->expr->builtin->effects & EFFECT_MEETS))
            add_meet(checker, block, stmt);
        else
            check_statement(checker, stmt);
        pc_add(cx, block, stmt);
    }
}

static void check_statement(struct checker *checker, struct stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind == STMT_BLOCK) {
        check_block(checker, stmt);
    } else if (stmt->kind == STMT_LOOP) {
        check_loop(*checker, stmt);
    } else {
        check_statement(checker, stmt->body);
        check_statement(checker, stmt->otherwise);
    }
}

void pc_add_checks(struct slicer *slicer)
{
    struct context *cx = slicer->cx;
    struct checker checker = {.slicer = slicer, .cx = cx};
    if (slicer->pauses)
        slicer->fuel = pc_declare(cx, slicer->prologue, "pc_fuel", &pc_int, full_tank(&checker));
    check_statement(&checker, slicer->unit->kernel->body);
}
