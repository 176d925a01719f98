/*
 * Leads a resumed thread back to its point. A jump straight there would give each loop and branch
 * around the point a second entry: compilers then optimise the loop badly, and no longer bring a
 * warp's lanes together after the branch. So the thread enters each of them at its start, where a
 * test sends it one level further in.
 */
#include "preamble.h"
#include "slicer.h"

struct nester {
    struct slicer *slicer;
    struct map points; /* by their landings, and loops' by the loop too */
};

static void nest_points(struct nester *nester, struct stmt *stmt, struct point *parent);

static void nest_branch(struct nester *nester, struct stmt *stmt, struct point *parent)
{
    struct context *cx = nester->slicer->cx;
    struct point *branch = PC_NEW(cx, struct point);
    nest_points(nester, stmt->body, branch);
    branch->first_otherwise = branch->inner.count;
    nest_points(nester, stmt->otherwise, branch);
    if (!branch->inner.count)
        return;
    branch->stmt = pc_displace(cx, stmt);
    branch->landing = pc_add_jump(cx, stmt, STMT_LABEL, pc_label(cx, "pc_branch"));
    pc_add(cx, stmt, branch->stmt);
    PC_PUSH(cx, parent->inner, branch);
    PC_PUSH(cx, nester->slicer->points, branch);
}

static void nest_points(struct nester *nester, struct stmt *stmt, struct point *parent)
{
    if (!stmt)
        return;
    struct point *point = pc_map_get(&nester->points, stmt);
    if (stmt->kind == STMT_IF) {
        nest_branch(nester, stmt, parent);
    } else if (point && stmt->kind == STMT_LABEL) {
        PC_PUSH(nester->slicer->cx, parent->inner, point);
    } else {
        nest_points(nester, stmt->body, point ? point : parent);
        PC_EACH (child, stmt->statements)
            nest_points(nester, *child, parent);
    }
}

void pc_nest_points(struct slicer *slicer)
{
    struct nester nester = {.slicer = slicer};
    PC_EACH (point, slicer->points) {
        pc_map_put(slicer->cx, &nester.points, (*point)->landing, *point);
        pc_map_put(slicer->cx, &nester.points, (*point)->stmt, *point);
    }
    nest_points(&nester, slicer->unit->kernel->body, &slicer->root);
}

static bool stops_threads(const struct slicer *slicer, const struct point *point)
{
    if (!point->meet)
        return point->pause != nullptr;
    return slicer->meeting == MEETING_CENTRAL || point->may_miss_a_thread;
}

static unsigned number_from(struct slicer *slicer, struct point *point, unsigned last)
{
    const unsigned before = last;
    if (stops_threads(slicer, point))
        point->id = ++last;
    PC_EACH (inner, point->inner)
        last = number_from(slicer, *inner, last);
    point->last_id = last > before ? last : 0;
    if (point->landing && !point->last_id)
        pc_displace(slicer->cx, point->landing);
    return last;
}

void pc_number_points(struct slicer *slicer)
{
    number_from(slicer, &slicer->root, 0);
}

struct dispatcher {
    struct slicer *slicer;
    struct context *cx;
    bool restores;
    struct map restored; /* by an enclosing level */
};

/*
 * Restores, outside the loop, all that is live at its head. Inside it the compiler then still sees
 * its counters and invariants for what they are.
 */
static variable_list restore_live(struct dispatcher *dispatcher, struct stmt *block,
                                  const struct point *point)
{
    struct context *cx = dispatcher->cx;
    variable_list missing = {};
    PC_EACH (variable, point->live)
        if (dispatcher->restores && !pc_map_get(&dispatcher->restored, *variable)) {
            PC_PUSH(cx, missing, *variable);
            pc_map_put(cx, &dispatcher->restored, *variable, *variable);
        }
    if (missing.count)
        pc_transfer_variables(dispatcher->slicer, block, TRANSFER_RESTORE,
                              pc_declare_slot(cx, block, TRANSFER_RESTORE), &missing);
    return missing;
}

static struct expr *compare_resume(struct dispatcher *dispatcher, enum operator_kind op,
                                   unsigned id)
{
    struct context *cx = dispatcher->cx;
    return pc_binary(cx, op, &pc_bool, pc_use(cx, dispatcher->slicer->resume), pc_number(cx, id));
}

static struct expr *resumes_within(struct dispatcher *dispatcher, unsigned first, unsigned last)
{
    struct context *cx = dispatcher->cx;
    return pc_spelt(cx, &pc_bool, "pc_resumes_within($*)", pc_use(cx, dispatcher->slicer->resume),
                    pc_number(cx, first), pc_number(cx, last), nullptr);
}

static struct expr *is_resuming(struct dispatcher *dispatcher)
{
    return resumes_within(dispatcher, 1, UINT32_MAX);
}

static void dispatch_among(struct dispatcher *dispatcher, struct stmt *hopping,
                           struct point *const *points, size_t count);

static void dispatch_if_resuming(struct dispatcher *dispatcher, struct stmt *start,
                                 struct point *const *points, size_t count)
{
    bool has_stops = false;
    for (size_t i = 0; i < count; i++)
        has_stops |= points[i]->last_id != 0;
    if (has_stops)
        dispatch_among(dispatcher, pc_add_if(dispatcher->cx, start, is_resuming(dispatcher)),
                       points, count);
}

static void pass_through_loop(struct dispatcher *dispatcher, const struct point *point)
{
    struct stmt *loop = point->stmt, *start = pc_stmt(dispatcher->cx, STMT_BLOCK, loop->at);
    dispatch_if_resuming(dispatcher, start, point->inner.items, point->inner.count);
    pc_start_turns_with(dispatcher->cx, loop, start);
    /* A resumed turn must run in the same copy of the body as any other. */
    loop->unroll = 1;
}

static void pass_through_arm(struct dispatcher *dispatcher, struct stmt *arm,
                             struct point *const *points, size_t count)
{
    if (!count)
        return;
    struct stmt *rest = pc_displace(dispatcher->cx, arm);
    dispatch_if_resuming(dispatcher, arm, points, count);
    pc_add(dispatcher->cx, arm, rest);
}

static void pass_through_branch(struct dispatcher *dispatcher, const struct point *point)
{
    struct context *cx = dispatcher->cx;
    struct stmt *branch = point->stmt;
    const size_t split = point->first_otherwise;
    unsigned last_in_body = 0;
    for (size_t i = 0; i < split; i++)
        last_in_body =
            point->inner.items[i]->last_id ? point->inner.items[i]->last_id : last_in_body;
    if (!point->is_fixed)
        branch->expr = pc_spelt(cx, &pc_bool, "$0 ? $1 : $2", is_resuming(dispatcher),
                                compare_resume(dispatcher, OP_LESS_EQUAL, last_in_body),
                                pc_cast(cx, &pc_bool, branch->expr), nullptr);
    pass_through_arm(dispatcher, branch->body, point->inner.items, split);
    pass_through_arm(dispatcher, branch->otherwise, point->inner.items + split,
                     point->inner.count - split);
}

static void add_agreement(const struct slicer *slicer, struct stmt *block,
                          struct variable *variable)
{
    struct context *cx = slicer->cx;
    if (slicer->pauses_together && pc_has_free_barriers(&cx->request->target))
        pc_add_assignment(
            cx, block, variable,
            pc_cast(cx, variable->type,
                    pc_spelt(cx, &pc_ulong, "pc_agreed($0)", pc_use(cx, variable), nullptr)));
}

/* What a thread does on finding that it resumes at this point or within it. */
static void arrive(struct dispatcher *dispatcher, struct stmt *block, const struct point *point)
{
    struct context *cx = dispatcher->cx;
    const variable_list restored =
        point->is_fixed ? (variable_list){} : restore_live(dispatcher, block, point);
    if (point->counter)
        add_agreement(dispatcher->slicer, block, point->counter);
    bool holds_others = point->last_id != point->id;
    if (point->id)
        pc_add_assignment(
            cx,
            holds_others ? pc_add_if(cx, block, compare_resume(dispatcher, OP_EQUAL, point->id))
                         : block,
            dispatcher->slicer->resume, pc_number(cx, 0));
    if (holds_others)
        (point->stmt->kind == STMT_IF ? pass_through_branch : pass_through_loop)(dispatcher, point);
    PC_EACH (variable, restored)
        pc_map_put(cx, &dispatcher->restored, *variable, nullptr);
}

/* Where there are several points, the thread hops from each to the next until it finds its own. */
static void dispatch_among(struct dispatcher *dispatcher, struct stmt *hopping,
                           struct point *const *points, size_t count)
{
    struct context *cx = dispatcher->cx;
    point_list stops = {};
    for (size_t i = 0; i < count; i++)
        if (points[i]->last_id)
            PC_PUSH(cx, stops, points[i]);

    if (stops.count == 1) {
        arrive(dispatcher, hopping, stops.items[0]);
        pc_add_jump(cx, hopping, STMT_GOTO, stops.items[0]->landing->label);
        return;
    }
    /* On NVIDIA, nested tests would use up the registers that reunite a warp's lanes. PoCL
     * miscompiles a barrier loop around separate ones. */
    const bool nests = !cx->request->target.nvidia_arch;
    for (size_t i = 0; i < stops.count; i++) {
        struct point *point = stops.items[i];
        struct stmt *block = point->landing, *landing = pc_displace(cx, block);
        pc_add_jump(cx, hopping, STMT_GOTO, pc_add(cx, block, landing)->label);
        struct stmt *resuming = pc_add_if(
            cx, block, resumes_within(dispatcher, 1, nests ? UINT32_MAX : point->last_id));
        if (i + 1 < stops.count)
            hopping = pc_add_if(cx, nests ? resuming : block,
                                resumes_within(dispatcher, point->last_id + 1, UINT32_MAX));
        arrive(dispatcher, resuming, point);
        point->landing = pc_add(cx, block, pc_stmt(cx, STMT_BLOCK, block->at));
    }
}

void pc_add_dispatch(struct slicer *slicer, struct stmt *block)
{
    const point_list *points = &slicer->root.inner;
    const bool restores = slicer->meeting == MEETING_IN_PLACE;
    struct dispatcher dispatcher = {.slicer = slicer, .cx = slicer->cx, .restores = restores};
    (restores ? dispatch_among : dispatch_if_resuming)(&dispatcher, block, points->items,
                                                       points->count);
}

struct stmt *pc_add_resumption(struct slicer *slicer, struct stmt *block, struct variable *id,
                               struct variable **slot)
{
    struct context *cx = slicer->cx;
    struct stmt *resumed =
        pc_add_if(cx, block, pc_spelt(cx, &pc_bool, "pc_is_resumed(&pc_given)", nullptr));
    struct variable *kept = pc_declare_slot(cx, resumed, TRANSFER_RESTORE);
    pc_add_assignment(cx, resumed, id,
                      pc_spelt(cx, &pc_uint, "pc_resume_cell($0)", pc_use(cx, kept), nullptr));
    PC_SAY(cx, resumed, "pc_resume_cell($0) = 0", pc_use(cx, kept));
    add_agreement(slicer, resumed, id);
    if (slot)
        *slot = kept;
    return resumed;
}
