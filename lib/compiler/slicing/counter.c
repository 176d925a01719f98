/* Finds a loop's counter, and from it how many turns the loop can take. */
#include "survey.h"

#include <math.h>

struct exits {
    struct context *cx;
    struct open_gotos gotos;
    bool leaves, skips; /* skips: a turn may go on without some of its statements */
};

/* The operands of a chain of && or commas, in order. */
static void split_chain(struct context *cx, struct expr *expr, enum operator_kind op,
                        expr_list *parts)
{
    if (!expr)
        return;
    /* OpenCL C's comparisons are ints, which a condition converts. */
    while (expr->kind == EXPR_CAST &&
           (expr->type->kind == TYPE_BOOL || expr->type->kind == TYPE_VOID) &&
           expr->operands.items[0]->kind == EXPR_BINARY && expr->operands.items[0]->op >= OP_LESS)
        expr = expr->operands.items[0];
    if (expr->kind != EXPR_BINARY || expr->op != op) {
        PC_PUSH(cx, *parts, expr);
        return;
    }
    split_chain(cx, expr->operands.items[0], op, parts);
    split_chain(cx, expr->operands.items[1], op, parts);
}

void pc_track_gotos(struct context *cx, struct open_gotos *open, const struct stmt *stmt)
{
    bool is_open = stmt->label && pc_map_get(&open->labels, stmt->label);
    open->count -= stmt->kind == STMT_LABEL && is_open;
    if (stmt->kind == STMT_GOTO && !is_open) {
        pc_map_put(cx, &open->labels, stmt->label, stmt->label);
        open->count++;
    }
}

static void find_exits(struct exits *exits, const struct stmt *stmt, bool in_loop, bool in_switch)
{
    if (!stmt)
        return;
    exits->leaves |=
        stmt->kind == STMT_RETURN || (stmt->kind == STMT_BREAK && !in_loop && !in_switch);
    exits->skips |= stmt->kind == STMT_LABEL || (stmt->kind == STMT_CONTINUE && !in_loop);
    pc_track_gotos(exits->cx, &exits->gotos, stmt);
    find_exits(exits, stmt->body, in_loop || stmt->kind == STMT_LOOP,
               in_switch || stmt->kind == STMT_SWITCH);
    find_exits(exits, stmt->otherwise, in_loop, in_switch);
    PC_EACH (child, stmt->statements)
        find_exits(exits, *child, in_loop, in_switch);
}

static enum operator_kind mirrored(enum operator_kind op)
{
    static const enum operator_kind mirrors[] = {
        [OP_LESS] = OP_GREATER, [OP_LESS_EQUAL] = OP_GREATER_EQUAL,
        [OP_GREATER] = OP_LESS, [OP_GREATER_EQUAL] = OP_LESS_EQUAL,
        [OP_EQUAL] = OP_EQUAL,  [OP_NOT_EQUAL] = OP_NOT_EQUAL};
    return mirrors[op];
}

static struct variable *counter_read_by(const struct expr *side)
{
    bool is_float = side->kind == EXPR_VARIABLE && side->type->kind == TYPE_FLOAT;
    struct variable *variable = is_float ? side->variable : pc_widened_variable(side);
    return variable && variable->space == SPACE_PRIVATE ? variable : nullptr;
}

static struct limit read_limit(struct context *cx, struct expr *test, const struct usages *function,
                               const struct usages *inside)
{
    if (test->kind == EXPR_CAST && test->operands.items[0]->type->kind == TYPE_INTEGER) {
        struct expr *counter = test->operands.items[0];
        if (counter_read_by(counter))
            return (struct limit){.test = test,
                                  .counter = counter,
                                  .bound = pc_integer(cx, counter->type, 0),
                                  .variable = counter_read_by(counter),
                                  .op = OP_NOT_EQUAL};
    }
    if (test->kind != EXPR_BINARY || test->op < OP_LESS || test->op > OP_NOT_EQUAL ||
        test->op == OP_EQUAL)
        return (struct limit){};
    for (size_t side = 0; side < 2; side++) {
        struct expr *counter = test->operands.items[side], *bound = test->operands.items[!side];
        struct variable *variable = counter_read_by(counter);
        if (variable && pc_usage(inside, variable)->writes &&
            pc_is_invariant(bound, function, inside))
            return (struct limit){.test = test,
                                  .counter = counter,
                                  .bound = bound,
                                  .variable = variable,
                                  .op = side ? mirrored(test->op) : test->op};
    }
    return (struct limit){};
}

/* counter = counter op amount, however the source spells it. */
struct update {
    enum operator_kind op;
    struct expr *amount;
};

static struct update read_update(struct context *cx, const struct expr *expr,
                                 const struct variable *counter)
{
    if (expr->kind != EXPR_ASSIGN && !pc_is_increment(expr))
        return (struct update){};
    if (expr->operands.items[0]->kind != EXPR_VARIABLE ||
        expr->operands.items[0]->variable != counter)
        return (struct update){};
    if (pc_is_increment(expr)) {
        bool adds = expr->op == OP_PRE_INCREMENT || expr->op == OP_POST_INCREMENT;
        return (struct update){adds ? OP_ADD : OP_SUBTRACT, pc_integer(cx, &pc_int, 1)};
    }
    struct expr *value = expr->operands.items[1];
    if (expr->op)
        return (struct update){expr->op, value};
    if (value->kind == EXPR_CAST)
        value = value->operands.items[0];
    if (value->kind == EXPR_BINARY && counter_read_by(value->operands.items[0]) == counter)
        return (struct update){value->op, value->operands.items[1]};
    return (struct update){};
}

/* The counter's one update, if every turn makes it. */
static struct update find_update(struct context *cx, const struct stmt *loop,
                                 const struct exits *exits, const struct variable *counter)
{
    expr_list candidates = {};
    split_chain(cx, loop->step, OP_COMMA, &candidates);
    if (!exits->skips)
        PC_EACH (stmt, loop->body->statements)
            if ((*stmt)->kind == STMT_EXPRESSION)
                split_chain(cx, (*stmt)->expr, OP_COMMA, &candidates);
    PC_EACH (candidate, candidates) {
        struct update update = read_update(cx, *candidate, counter);
        if (update.op)
            return update;
    }
    return (struct update){};
}

static struct expr *value_at_entry(struct context *cx, const struct loop_site *site,
                                   struct variable *counter)
{
    enum { LOOK_BACK = 8 };
    for (size_t at = site->index; at-- > 0 && site->index - at <= LOOK_BACK;) {
        struct stmt *stmt = site->siblings->items[at];
        if (stmt->kind != STMT_DECLARATION && stmt->kind != STMT_EXPRESSION)
            break;
        struct usages usages = pc_find_usages(cx, stmt);
        const struct usage *usage = pc_usage(&usages, counter);
        expr_list parts = {};
        split_chain(cx, stmt->expr, OP_COMMA, &parts);
        bool is_certain = usage->is_declared;
        PC_EACH (part, parts)
            is_certain |= *part == usage->assignment;
        if (usage->writes == 1 && usage->value && is_certain)
            return usage->value;
        if (usage->writes)
            break;
    }
    return nullptr;
}

static bool rises(const struct limit *limit)
{
    return limit->op == OP_LESS || limit->op == OP_LESS_EQUAL;
}

static bool falls(const struct limit *limit)
{
    return limit->op == OP_GREATER || limit->op == OP_GREATER_EQUAL;
}

static struct turns bound_turns(const struct limit *limit, enum operator_kind op,
                                struct range start, struct range amount, struct range bound)
{
    const struct turns unknown = {.most = INFINITY};
    struct range type = pc_type_range(limit->variable->type);
    /* A negative counter in an unsigned comparison is a huge one. */
    if (!limit->counter->type->is_signed)
        type.low = fmax(type.low, 0);
    double strict = limit->op == OP_LESS || limit->op == OP_GREATER;
    struct range up = {start.low, bound.high - strict}, down = {bound.low + strict, start.high};
    double bits = 8.0 * limit->variable->type->bytes;
    if (start.low < type.low || amount.low < 1)
        return unknown;
    if (op == OP_ADD && rises(limit) && up.high + amount.high <= type.high)
        return (struct turns){floor(fmax(up.high - up.low, 0) / amount.low) + 1, up};
    if (op == OP_SUBTRACT && falls(limit) && down.low - amount.high >= type.low)
        return (struct turns){floor(fmax(down.high - down.low, 0) / amount.low) + 1, down};

    bool halves =
        (op == OP_SHIFT_RIGHT && amount.high < bits) || (op == OP_DIVIDE && amount.low >= 2);
    bool stops_at_zero =
        falls(limit) ? down.low >= 1
                     : limit->op == OP_NOT_EQUAL && !bound.low && !bound.high && start.low >= 0;
    if (halves && stops_at_zero)
        return (struct turns){floor(log2(fmax(start.high, 1))) + 1, {1, start.high}};
    double factor = op == OP_SHIFT_LEFT ? exp2(amount.high) : amount.high;
    bool doubles = op == OP_SHIFT_LEFT || (op == OP_MULTIPLY && amount.low >= 2);
    if (doubles && rises(limit) && start.low >= 1 && up.high * factor <= type.high)
        return (struct turns){floor(log2(fmax(up.high, 1))) + 1, up};
    return unknown;
}

/* As in `(int)unsigned_counter >= 0`, where the variable's range says nothing of the test. */
static bool is_reinterpreted(const struct expr *counter)
{
    for (const struct expr *cast = counter; cast->kind == EXPR_CAST;
         cast = cast->operands.items[0]) {
        const struct type *to = cast->type, *from = cast->operands.items[0]->type;
        if (to->is_signed ? !from->is_signed && to->bytes == from->bytes
                          : from->is_signed && counter->type->is_signed)
            return true;
    }
    return false;
}

static bool bound_may_be_out_of_reach(const struct limit *limit, struct range bound)
{
    if (limit->variable->type->kind == TYPE_FLOAT)
        return limit->step != nullptr;
    struct range type = pc_type_range(limit->variable->type);
    /* A signed counter that wraps is, to an unsigned comparison, past any likely bound. */
    if (!limit->counter->type->is_signed && type.low < 0)
        return false;
    double strict = limit->op != OP_LESS_EQUAL && limit->op != OP_GREATER_EQUAL;
    return (!falls(limit) && bound.high - type.high >= strict) ||
           (!rises(limit) && type.low - bound.low >= strict);
}

/* The first limit among the conditions that can be tested ahead of those before it. */
static struct limit find_limit(struct context *cx, const expr_list *tests,
                               const struct usages *function, const struct usages *inside)
{
    PC_EACH (test, *tests) {
        struct limit limit = read_limit(cx, *test, function, inside);
        if (limit.test && (test == tests->items || pc_is_harmless(limit.bound)))
            return limit;
        if (!pc_is_pure(*test))
            break;
    }
    return (struct limit){};
}

static bool is_always_zero(const struct loop_site *site, const struct expr *test)
{
    if (test->kind == EXPR_INTEGER)
        return !test->integer;
    if (test->kind != EXPR_CAST)
        return false;
    const struct range range = pc_range(test->operands.items[0], site->function, site->counters);
    return !range.low && !range.high;
}

struct turns pc_count_turns(struct context *cx, const struct loop_site *site,
                            struct loop_facts *facts)
{
    const struct turns unknown = {.most = INFINITY};
    struct stmt *loop = site->loop;
    struct exits exits = {.cx = cx};
    find_exits(&exits, loop->body, false, false);
    if (loop->expr && is_always_zero(site, loop->expr))
        return (struct turns){.most = 1};

    const struct usages inside = pc_find_usages(cx, loop);
    expr_list tests = {};
    split_chain(cx, loop->expr, OP_AND, &tests);
    facts->has_other_tests = tests.count > 1;
    facts->may_end_early = facts->has_other_tests || exits.leaves || exits.gotos.count;
    struct limit *limit = &facts->limit;
    *limit = find_limit(cx, &tests, site->function, &inside);
    if (!limit->variable)
        return unknown;

    const struct type *type = limit->variable->type;
    struct update update = find_update(cx, loop, &exits, limit->variable);
    bool is_steady = update.op && pc_usage(&inside, limit->variable)->writes == 1 &&
                     !type->is_volatile &&
                     !pc_usage(site->function, limit->variable)->is_address_taken &&
                     update.amount->type->kind == type->kind && pc_is_harmless(update.amount) &&
                     pc_is_invariant(update.amount, site->function, &inside);
    if (is_steady && (update.op == OP_ADD || update.op == OP_SUBTRACT)) {
        limit->step = update.amount;
        limit->subtracts = update.op == OP_SUBTRACT;
        facts->is_counted = type->kind == TYPE_INTEGER && type->bytes >= 4 && !loop->tests_last &&
                            (limit->subtracts ? falls(limit) : rises(limit));
    }
    if (is_reinterpreted(limit->counter))
        return unknown;
    struct range bound = pc_range(limit->bound, site->function, site->counters);
    facts->may_be_endless = !facts->may_end_early && bound_may_be_out_of_reach(limit, bound);
    if (!is_steady || type->kind != TYPE_INTEGER || loop->tests_last)
        return unknown;
    limit->start = value_at_entry(cx, site, limit->variable);
    facts->is_uniform = !facts->may_end_early && !exits.skips && limit->start &&
                        pc_is_uniform(limit->start, site->function) &&
                        pc_is_uniform(limit->bound, site->function) &&
                        pc_is_uniform(update.amount, site->function);

    return bound_turns(limit, update.op,
                       limit->start ? pc_range(limit->start, site->function, site->counters)
                                    : pc_type_range(type),
                       pc_range(update.amount, site->function, site->counters), bound);
}
