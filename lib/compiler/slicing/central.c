/* Threads meet at one barrier that the kernel loops around; device/meeting.h says why and how. */
#include "slicer.h"

struct central {
    struct slicer *slicer;
    struct context *cx;
    struct variable *stopped_at, *wait, *value, *mask, *source;
    struct label *meet;
};

static const char *const sources[] = {
    [EXCHANGE_SHUFFLE] = "pc_source_of_shuffle($*)",
    [EXCHANGE_SHUFFLE_UP] = "pc_source_of_shuffle_up($*)",
    [EXCHANGE_SHUFFLE_DOWN] = "pc_source_of_shuffle_down($*)",
    [EXCHANGE_SHUFFLE_XOR] = "pc_source_of_shuffle_xor($*)",
};

static void set_wait(struct central *central, struct stmt *block, const char *wait)
{
    pc_add_assignment(central->cx, block, central->wait,
                      pc_spelt(central->cx, &pc_uint, wait, nullptr));
}

static void go_and_meet(struct central *central, struct stmt *block, const struct point *point,
                        const char *wait)
{
    set_wait(central, block, wait);
    pc_add_assignment(central->cx, block, central->stopped_at, pc_number(central->cx, point->id));
    pc_add_jump(central->cx, block, STMT_GOTO, central->meet);
}

static void offer(struct central *central, struct stmt *block, const struct expr *meet)
{
    struct context *cx = central->cx;
    struct expr *const *operands = meet->operands.items;
    enum exchange exchange = meet->builtin->exchange;
    bool is_warp = meet->builtin->effects & EFFECT_WARP;
    pc_add_assignment(cx, block, central->value,
                      exchange ? pc_cast(cx, &pc_uint, operands[is_warp]) : pc_number(cx, 0));
    if (!is_warp)
        return;
    pc_add_assignment(cx, block, central->mask, pc_cast(cx, &pc_uint, operands[0]));
    pc_add_assignment(cx, block, central->source,
                      exchange >= EXCHANGE_SHUFFLE ? pc_spelt(cx, &pc_uint, sources[exchange],
                                                              operands[2], operands[3], nullptr)
                                                   : pc_spelt(cx, &pc_uint, "PC_BALLOT", nullptr));
}

/* The landing now follows the wait, and the statement only takes the result. */
static void wait_at(struct central *central, struct point *point)
{
    struct context *cx = central->cx;
    struct expr *meet = point->meet;
    struct stmt *block = point->landing, *landing = pc_displace(cx, block);
    offer(central, block, meet);
    go_and_meet(central, block, point,
                meet->builtin->effects & EFFECT_WARP ? "PC_AT_WARP" : "PC_AT_BARRIER");
    point->landing = pc_add(cx, block, landing);
    if (meet->type->kind == TYPE_VOID)
        pc_displace(cx, point->stmt);
    else
        *meet = *pc_cast(cx, meet->type, pc_use(cx, central->value));
}

/* A block may pause with its threads at different points, so each keeps what any point needs. */
static variable_list variables_to_keep(struct central *central)
{
    struct context *cx = central->cx;
    variable_list kept = {};
    struct map seen = {};
    PC_PUSH(cx, kept, central->wait);
    PC_PUSH(cx, kept, central->value);
    PC_PUSH(cx, kept, central->mask);
    PC_PUSH(cx, kept, central->source);
    PC_EACH (pointer, central->slicer->shared_pointers)
        PC_PUSH(cx, kept, *pointer);
    PC_EACH (point, central->slicer->points)
        PC_EACH (variable, (*point)->live)
            if (!pc_map_get(&seen, *variable)) {
                pc_map_put(cx, &seen, *variable, *variable);
                PC_PUSH(cx, kept, *variable);
            }
    return kept;
}

static void add_restore(struct central *central, struct stmt *block, const variable_list *kept)
{
    struct context *cx = central->cx;
    struct variable *slot;
    struct stmt *resumed = pc_add_resumption(central->slicer, block, central->stopped_at, &slot);
    set_wait(central, resumed, "PC_FINISHED");
    pc_transfer_variables(
        central->slicer,
        pc_add_if(cx, resumed, pc_cast(cx, &pc_bool, pc_use(cx, central->stopped_at))),
        TRANSFER_RESTORE, slot, kept);
    /* No thread may change one of these while another has yet to restore it. */
    if (central->slicer->shared_pointers.count)
        PC_SAY(cx, block, "pc_block_barrier()");
}

static void add_save(struct central *central, struct stmt *block, struct variable *outcome,
                     const variable_list *kept)
{
    struct context *cx = central->cx;
    block = pc_add_if(cx, block,
                      pc_spelt(cx, &pc_bool, "$0 == PC_ALL_PAUSE", pc_use(cx, outcome), nullptr));
    struct variable *slot = pc_declare_slot(cx, block, TRANSFER_SAVE);
    pc_transfer_shared(central->slicer, block, TRANSFER_SAVE, slot, MOVERS_ALL);
    block = pc_add_if(
        cx, block, pc_spelt(cx, &pc_bool, "$0 != PC_FINISHED", pc_use(cx, central->wait), nullptr));
    PC_SAY(cx, block, "pc_resume_cell($0) = $1", pc_use(cx, slot), pc_use(cx, central->stopped_at));
    pc_transfer_variables(central->slicer, block, TRANSFER_SAVE, slot, kept);
}

static void add_run(struct central *central, struct stmt *block)
{
    struct slicer *slicer = central->slicer;
    struct context *cx = central->cx;
    struct stmt *source = slicer->unit->kernel->body;
    pc_fall_out_of(cx, source, nullptr);
    PC_EACH (point, slicer->points)
        if ((*point)->pause)
            go_and_meet(central, (*point)->pause, *point, "PC_PAUSED");
        else if ((*point)->meet)
            wait_at(central, *point);

    struct stmt *ready = pc_add_if(
        cx, block, pc_spelt(cx, &pc_bool, "$0 == PC_READY", pc_use(cx, central->wait), nullptr));
    pc_add_assignment(cx, ready, slicer->resume, pc_use(cx, central->stopped_at));
    pc_add_dispatch(slicer, ready);
    pc_add(cx, ready, source);
    set_wait(central, ready, "PC_FINISHED");
    pc_add_jump(cx, block, STMT_LABEL, central->meet);
}

void pc_prepare_meeting(struct slicer *slicer, struct stmt *body)
{
    struct context *cx = slicer->cx;
    slicer->rendezvous = pc_shared_variable(cx, "pc_meeting_room", pc_opaque(cx, "pc_room"));
    PC_SAY(cx, body, "pc_clear_round(&$0, 0)", pc_use(cx, slicer->rendezvous));
}

void pc_meet_centrally(struct slicer *slicer, struct stmt *body, struct expr *runs)
{
    /* PoCL miscompiles the loop when it can see which point follows which. */
    static const struct type volatile_uint = {
        .kind = TYPE_INTEGER, .bytes = 4, .is_volatile = true};
    struct context *cx = slicer->cx;
    struct central central = {.slicer = slicer, .cx = cx, .meet = pc_label(cx, "pc_meeting")};
    if (!runs)
        PC_SAY(cx, body, "pc_block_barrier()");
    central.wait = pc_declare(cx, body, "pc_wait", &pc_uint,
                              pc_spelt(cx, &pc_uint, "$0 ? PC_READY : PC_FINISHED",
                                       runs ? runs : pc_number(cx, 1), nullptr));
    central.stopped_at = pc_declare(cx, body, "pc_stopped_at", &volatile_uint, pc_number(cx, 0));
    central.value = pc_declare(cx, body, "pc_exchanged", &pc_uint, pc_number(cx, 0));
    central.mask = pc_declare(cx, body, "pc_mask", &pc_uint, pc_number(cx, 0));
    central.source = pc_declare(cx, body, "pc_source", &pc_uint, pc_number(cx, 0));
    struct variable *round = pc_declare(cx, body, "pc_round", &pc_uint, pc_number(cx, 0));
    struct variable *outcome = pc_declare(cx, body, "pc_outcome", &volatile_uint, nullptr);

    struct stmt *block = pc_add(cx, body, slicer->prologue);
    const variable_list kept = variables_to_keep(&central);
    if (slicer->pauses)
        add_restore(&central, block, &kept);
    struct stmt *loop =
        pc_add_nest(cx, block, STMT_LOOP,
                    pc_spelt(cx, &pc_bool, "$0 == PC_GO_ON", pc_use(cx, outcome), nullptr));
    loop->tests_last = true;
    add_run(&central, loop->body);
    pc_add_assignment(cx, loop->body, outcome,
                      pc_spelt(cx, &pc_uint, "pc_meet(&$0, &$1, &$2, &$3, $4, $5)",
                               pc_use(cx, slicer->rendezvous), pc_use(cx, round),
                               pc_use(cx, central.wait), pc_use(cx, central.value),
                               pc_use(cx, central.mask), pc_use(cx, central.source), nullptr));
    if (slicer->pauses)
        add_save(&central, block, outcome, &kept);
    if (slicer->program->is_cut && !slicer->program->thread_cost)
        PC_SAY(cx, block, "pc_leave(PC_THIS_LAUNCH)");
}
