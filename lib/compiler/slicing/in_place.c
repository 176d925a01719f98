/*
 * Threads meet where the source says. One that pauses saves its variables and exits, which NVIDIA's
 * barriers and shuffles take as an arrival. So each meet that could miss it first calls the roll.
 */
#include "preamble.h"
#include "slicer.h"

static const char *const exchanges[] = {
    [EXCHANGE_COUNT] = "pc_barrier_count($*)",       [EXCHANGE_BALLOT] = "pc_ballot($*)",
    [EXCHANGE_SHUFFLE] = "pc_shuffle($*)",           [EXCHANGE_SHUFFLE_UP] = "pc_shuffle_up($*)",
    [EXCHANGE_SHUFFLE_DOWN] = "pc_shuffle_down($*)", [EXCHANGE_SHUFFLE_XOR] = "pc_shuffle_xor($*)",
};

static void spell_meet(struct expr *expr, void *state)
{
    struct slicer *slicer = state;
    if (expr->kind != EXPR_BUILTIN || !(expr->builtin->effects & EFFECT_MEETS))
        return;
    const char *spelling = exchanges[expr->builtin->exchange];
    if (!spelling && (expr->builtin->effects & EFFECT_WARP))
        spelling = "pc_warp_barrier($*)";
    else if (!spelling)
        spelling = slicer->pauses_together || !pc_has_native_meets(&slicer->cx->request->target)
                       ? "pc_block_barrier()"
                       : "pc_barrier()";
    expr->builtin = pc_spelt(slicer->cx, expr->type, spelling, nullptr)->builtin;
}

static void spell_meets(struct slicer *slicer)
{
    /* With no pausing, OpenCL C's barriers are right as they stand. */
    if (slicer->cx->request->language == DIALECT_OPENCL && !slicer->pauses)
        return;
    function_list functions = pc_reached_functions(slicer->cx, slicer->unit->kernel, nullptr);
    PC_EACH (function, functions)
        pc_visit((*function)->body, &(struct visitor){.expr = spell_meet, .state = slicer});
}

struct leaver {
    struct slicer *slicer;
    struct context *cx;
    /* Only with shared memory and threads that pause apart: the last to leave must save it. */
    struct label *last_out;
};

static bool leaves_at_exit(const struct slicer *slicer)
{
    return slicer->program->is_cut && !slicer->program->thread_cost;
}

static void add_return(struct slicer *slicer, struct stmt *block)
{
    struct context *cx = slicer->cx;
    if (leaves_at_exit(slicer) && pc_has_native_meets(&cx->request->target))
        PC_SAY(cx, block, "pc_exit()");
    pc_add(cx, block, pc_stmt(cx, STMT_RETURN, block->at));
}

static void add_exit(struct slicer *slicer, struct stmt *block)
{
    if (leaves_at_exit(slicer))
        PC_SAY(slicer->cx, block, "pc_leave(PC_THIS_LAUNCH)");
    add_return(slicer, block);
}

/* How a thread leaves a block that has started, whether it has finished or paused. */
static void add_departure(const struct leaver *leaver, struct stmt *block)
{
    struct context *cx = leaver->cx;
    if (leaver->last_out) {
        struct expr *is_last = pc_spelt(cx, &pc_bool, "pc_depart(&$0, pc_given.threads)",
                                        pc_use(cx, leaver->slicer->rendezvous), nullptr);
        pc_add_jump(cx, pc_add_if(cx, block, is_last), STMT_GOTO, leaver->last_out);
    }
    add_exit(leaver->slicer, block);
}

static void depart_instead_of_returning(const struct leaver *leaver, struct stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind == STMT_RETURN) {
        struct expr *last_call = pc_displace(leaver->cx, stmt)->expr;
        if (last_call)
            pc_add_expr(leaver->cx, stmt, last_call);
        add_departure(leaver, stmt);
        return;
    }
    depart_instead_of_returning(leaver, stmt->body);
    depart_instead_of_returning(leaver, stmt->otherwise);
    PC_EACH (child, stmt->statements)
        depart_instead_of_returning(leaver, *child);
}

/* Returns the block that runs when a missing thread may have paused. Resuming meets again. */
static struct stmt *add_roll_call(struct context *cx, struct point *point)
{
    const struct expr *meet = point->meet;
    struct stmt *block = point->landing;
    point->landing = pc_add(cx, block, pc_displace(cx, block));
    struct expr *misses =
        meet->builtin->effects & EFFECT_WARP
            ? pc_spelt(cx, &pc_bool, "pc_warp_must_pause(PC_THIS_LAUNCH, $0)",
                       pc_copy_expr(cx, meet->operands.items[0], nullptr), nullptr)
            : pc_spelt(cx, &pc_bool, "pc_block_must_pause(PC_THIS_LAUNCH)", nullptr);
    if ((meet->builtin->effects & EFFECT_BARRIER) && meet->builtin->exchange == EXCHANGE_NONE)
        pc_displace(cx, point->stmt);
    return pc_add_if(cx, block, misses);
}

static void add_pause(const struct leaver *leaver, struct point *point)
{
    struct context *cx = leaver->cx;
    struct stmt *block = point->pause ? point->pause : add_roll_call(cx, point);
    struct variable *slot = pc_declare_slot(cx, block, TRANSFER_SAVE);
    PC_SAY(cx, block, "pc_resume_cell($0) = $1", pc_use(cx, slot), pc_number(cx, point->id));
    pc_transfer_variables(leaver->slicer, block, TRANSFER_SAVE, slot, &point->live);
    if (leaver->slicer->pauses_together)
        pc_transfer_shared(leaver->slicer, block, TRANSFER_SAVE, slot, MOVERS_ALL);
    add_departure(leaver, block);
}

static void add_last_out(const struct leaver *leaver, struct stmt *block)
{
    struct context *cx = leaver->cx;
    struct slicer *slicer = leaver->slicer;
    pc_add_jump(cx, block, STMT_LABEL, leaver->last_out);
    struct stmt *paused =
        pc_add_if(cx, block, pc_spelt(cx, &pc_bool, "pc_unit_has_paused(PC_THIS_LAUNCH)", nullptr));
    pc_transfer_shared(slicer, paused, TRANSFER_SAVE, pc_declare_slot(cx, paused, TRANSFER_SAVE),
                       MOVERS_ONE);
    add_exit(slicer, block);
}

void pc_count_departures(struct slicer *slicer, struct stmt *body)
{
    enum { MAX_STATIC_SHARED_BYTES = 48 << 10, PADDING = 16 };
    struct context *cx = slicer->cx;
    if (slicer->program->static_shared_bytes + PADDING * (slicer->shared.count + 1) >
        MAX_STATIC_SHARED_BYTES)
        pc_refuse(cx, slicer->shared.items[0]->at,
                  "pausing a kernel that fills all 48 KiB of static shared memory");
    slicer->rendezvous = pc_shared_variable(cx, "pc_departed", &pc_uint);
    pc_add_assignment(cx,
                      pc_add_if(cx, body, pc_spelt(cx, &pc_bool, "pc_is_first_thread()", nullptr)),
                      slicer->rendezvous, pc_number(cx, 0));
}

void pc_meet_in_place(struct slicer *slicer, struct stmt *body, struct expr *runs)
{
    struct context *cx = slicer->cx;
    struct stmt *source = slicer->unit->kernel->body, *block = slicer->prologue;
    struct leaver leaver = {.slicer = slicer, .cx = cx};
    if (slicer->rendezvous)
        leaver.last_out = pc_label(cx, "pc_last_out");
    if (runs)
        add_return(slicer, pc_add_if(cx, body, pc_unary(cx, OP_NOT, &pc_bool, runs)));
    pc_add(cx, body, block);
    if (slicer->pauses) {
        struct stmt *resumed = pc_add_resumption(slicer, block, slicer->resume, nullptr);
        if (!slicer->pauses_together)
            add_departure(
                &leaver,
                pc_add_if(cx, resumed, pc_unary(cx, OP_NOT, &pc_bool, pc_use(cx, slicer->resume))));
        pc_add_dispatch(slicer, resumed);
    }
    depart_instead_of_returning(&leaver, source);
    pc_add(cx, block, source);
    if (!slicer->program->thread_cost)
        add_departure(&leaver, block);
    PC_EACH (point, slicer->points)
        if ((*point)->id)
            add_pause(&leaver, *point);
    if (leaver.last_out)
        add_last_out(&leaver, block);
    spell_meets(slicer);
}
