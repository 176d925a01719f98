/* The kernel's control flow as a graph: what is live at each point, and who may wait for whom. */
#include "slicer.h"

typedef PC_LIST(struct node *) node_list;

struct node {
    node_list before, after;
    struct point *point;
    const void *visited_for, *replaces;
};

struct mentions {
    struct variable *variable;
    node_list reads, replacements;
};

struct graph {
    struct context *cx;
    struct map labels, mentions;
    PC_LIST(struct mentions *) variables;
    struct node *node; /* the one whose expression is being scanned */
};

struct surroundings {
    struct node *break_to, *continue_to, *switch_from;
};

static struct node *join(struct graph *graph, struct node *from, struct node *to)
{
    if (!to)
        to = PC_NEW(graph->cx, struct node);
    if (from) {
        PC_PUSH(graph->cx, from->after, to);
        PC_PUSH(graph->cx, to->before, from);
    }
    return to;
}

static struct node *node_of(struct graph *graph, const struct label *label)
{
    if (!pc_map_get(&graph->labels, label))
        pc_map_put(graph->cx, &graph->labels, label, join(graph, nullptr, nullptr));
    return pc_map_get(&graph->labels, label);
}

static struct mentions *mentions_of(struct graph *graph, struct variable *variable)
{
    struct mentions *mentions = pc_map_get(&graph->mentions, variable);
    if (!mentions) {
        mentions = PC_NEW(graph->cx, struct mentions);
        mentions->variable = variable;
        pc_map_put(graph->cx, &graph->mentions, variable, mentions);
        PC_PUSH(graph->cx, graph->variables, mentions);
    }
    return mentions;
}

static void note_read(struct variable *variable, enum access access, struct expr *, void *state)
{
    struct graph *graph = state;
    if (variable && variable->space == SPACE_PRIVATE && access != ACCESS_REPLACE) {
        struct mentions *mentions = mentions_of(graph, variable);
        PC_PUSH(graph->cx, mentions->reads, graph->node);
    }
}

static void note_replacement(struct graph *graph, struct variable *variable)
{
    struct mentions *mentions = mentions_of(graph, variable);
    PC_PUSH(graph->cx, mentions->replacements, graph->node);
}

static struct node *evaluate(struct graph *graph, struct node *from, struct expr *expr)
{
    if (expr && expr->kind == EXPR_BINARY && expr->op == OP_COMMA)
        return evaluate(graph, evaluate(graph, from, expr->operands.items[0]),
                        expr->operands.items[1]);
    graph->node = join(graph, from, nullptr);
    pc_scan(expr, &(struct access_visitor){note_read, graph});
    for (; expr && expr->kind == EXPR_ASSIGN && !expr->op; expr = expr->operands.items[1])
        if (expr->operands.items[0]->kind == EXPR_VARIABLE)
            note_replacement(graph, expr->operands.items[0]->variable);
    return graph->node;
}

static struct node *follow(struct graph *graph, struct node *from, struct stmt *stmt,
                           struct surroundings around);

static struct node *follow_loop(struct graph *graph, struct node *from, struct stmt *loop,
                                struct surroundings around)
{
    struct node *head = join(graph, from, nullptr), *at = head;
    around.break_to = join(graph, nullptr, nullptr);
    around.continue_to = join(graph, nullptr, nullptr);
    if (loop->expr && !loop->tests_last) {
        at = evaluate(graph, at, loop->expr);
        join(graph, at, around.break_to);
    }
    at = evaluate(graph, join(graph, follow(graph, at, loop->body, around), around.continue_to),
                  loop->step);
    if (loop->expr && loop->tests_last) {
        at = evaluate(graph, at, loop->expr);
        join(graph, at, around.break_to);
    }
    join(graph, at, head);
    return around.break_to;
}

/* Returns the node that control leaves the statement by, or NULL if it cannot. */
static struct node *follow(struct graph *graph, struct node *from, struct stmt *stmt,
                           struct surroundings around)
{
    if (!stmt)
        return from;
    switch (stmt->kind) {
    case STMT_BLOCK:
        PC_EACH (child, stmt->statements)
            from = follow(graph, from, *child, around);
        return from;
    case STMT_EXPRESSION:
        return evaluate(graph, from, stmt->expr);
    case STMT_DECLARATION:
        graph->node = join(graph, from, nullptr);
        note_replacement(graph, stmt->variable);
        return evaluate(graph, graph->node, stmt->expr);
    case STMT_IF:
        from = evaluate(graph, from, stmt->expr);
        return join(graph, follow(graph, from, stmt->body, around),
                    join(graph, follow(graph, from, stmt->otherwise, around), nullptr));
    case STMT_LOOP:
        return follow_loop(graph, from, stmt, around);
    case STMT_SWITCH:
        around.switch_from = evaluate(graph, from, stmt->expr);
        around.break_to = join(graph, around.switch_from, nullptr);
        return join(graph, follow(graph, nullptr, stmt->body, around), around.break_to);
    case STMT_CASE:
        return join(graph, from, join(graph, around.switch_from, nullptr));
    case STMT_LABEL:
        return join(graph, from, node_of(graph, stmt->label));
    case STMT_GOTO:
        join(graph, from, node_of(graph, stmt->label));
        return nullptr;
    case STMT_BREAK:
    case STMT_CONTINUE:
        join(graph, from, stmt->kind == STMT_BREAK ? around.break_to : around.continue_to);
        return nullptr;
    default:
        evaluate(graph, from, stmt->expr);
        return nullptr;
    }
}

static void enqueue(struct graph *graph, node_list *queue, struct node *node, const void *purpose)
{
    if (node->visited_for != purpose) {
        node->visited_for = purpose;
        PC_PUSH(graph->cx, *queue, node);
    }
}

/* Walks back from each read until the value's origin, so the work is the live range's length. */
static void spread_liveness(struct graph *graph, node_list *queue, const struct mentions *mentions)
{
    PC_EACH (node, mentions->replacements)
        (*node)->replaces = mentions;
    PC_EACH (node, mentions->reads)
        enqueue(graph, queue, *node, mentions);
    while (queue->count) {
        const struct node *node = queue->items[--queue->count];
        if (node->point)
            PC_PUSH(graph->cx, node->point->live, mentions->variable);
        PC_EACH (earlier, node->before)
            if ((*earlier)->replaces != mentions)
                enqueue(graph, queue, *earlier, mentions);
    }
}

static bool is_meet(const struct node *node, bool of_warp)
{
    const struct point *point = node->point;
    return point && point->meet && (of_warp || (point->meet->builtin->effects & EFFECT_BARRIER));
}

/* Wherever the rest of the warp or block can be, having last met the thread that pauses. */
static node_list find_companions(struct slicer *slicer, struct graph *graph, bool of_warp)
{
    const void *walk = PC_NEW(graph->cx, char);
    node_list found = {};
    PC_EACH (point, slicer->points)
        if ((*point)->pause)
            enqueue(graph, &found, node_of(graph, (*point)->landing->label)->after.items[0], walk);
    for (size_t i = 0; i < found.count; i++) {
        const struct node *node = found.items[i];
        PC_EACH (earlier, node->before)
            if (!is_meet(*earlier, of_warp) || (*earlier)->point->is_for_part_of_warp)
                enqueue(graph, &found, *earlier, walk);
    }
    return found;
}

/* Marks the meets at which they may next wait for it, even if it would only have exited. */
static void spread_absence(struct slicer *slicer, struct graph *graph, node_list *queue,
                           bool of_warp)
{
    const void *walk = PC_NEW(graph->cx, char);
    const node_list companions = find_companions(slicer, graph, of_warp);
    PC_EACH (node, companions)
        enqueue(graph, queue, *node, walk);
    while (queue->count) {
        const struct node *node = queue->items[--queue->count];
        if (is_meet(node, of_warp)) {
            struct point *point = node->point;
            point->may_miss_a_thread |= !of_warp || (point->meet->builtin->effects & EFFECT_WARP);
            if (!point->is_for_part_of_warp)
                continue;
        }
        PC_EACH (later, node->after)
            enqueue(graph, queue, *later, walk);
    }
}

void pc_follow_flow(struct slicer *slicer)
{
    struct graph graph = {.cx = slicer->cx};
    node_list queue = {};
    follow(&graph, nullptr, slicer->unit->kernel->body, (struct surroundings){});
    bool has_meets = false;
    PC_EACH (point, slicer->points) {
        node_of(&graph, (*point)->landing->label)->point = *point;
        has_meets |= (*point)->meet != nullptr;
    }
    PC_EACH (mentions, graph.variables)
        spread_liveness(&graph, &queue, *mentions);
    if (!has_meets)
        return;
    spread_absence(slicer, &graph, &queue, true);
    spread_absence(slicer, &graph, &queue, false);
}
