/* Decides what a kernel needs, and runs the slicing passes in order. */
#include "../passes.h"
#include "preamble.h"
#include "slicer.h"

/* About ten accesses to device memory. Longer blocks do not feel the entry test. */
enum { MAX_REPEATED_COST = 700 };

struct needs {
    struct preamble preamble;
    const struct expr *grid_sync;
};

static void note_builtin(struct expr *expr, void *state)
{
    struct needs *needs = state;
    if (expr->kind != EXPR_BUILTIN)
        return;
    needs->preamble.has_warps |= (expr->builtin->effects & EFFECT_WARP) != 0;
    needs->preamble.has_counts |= expr->builtin->exchange == EXCHANGE_COUNT;
    if (expr->builtin->effects & EFFECT_GRID_SYNC)
        needs->grid_sync = expr;
}

static struct summary survey_all(struct slicer *slicer, struct needs *needs)
{
    struct context *cx = slicer->cx;
    const struct expr *recursion;
    function_list functions = pc_reached_functions(cx, slicer->unit->kernel, &recursion);
    struct summary kernel = {};
    PC_EACH (function, functions) {
        pc_untangle(cx, *function);
        kernel = *pc_survey_function(&slicer->survey, *function);
        pc_visit((*function)->body, &(struct visitor){.expr = note_builtin, .state = needs});
    }
    if (needs->grid_sync)
        pc_refuse(cx, needs->grid_sync->at, "a barrier across the whole grid");
    if (recursion && !slicer->program->limitation)
        slicer->program->limitation =
            pc_format(cx, "%s:%u: a thread cannot pause inside the recursive function '%s'",
                      recursion->at.file, recursion->at.line, recursion->function->name);
    return kernel;
}

/* NVIDIA's barriers overlook threads that have left, as CUDA code expects; OpenCL's do not. */
static enum meeting choose_meeting(const struct slicer *slicer, const struct summary *kernel)
{
    const struct request *request = slicer->cx->request;
    const bool meets = kernel->effects & EFFECT_MEETS;
    if (pc_has_free_barriers(&request->target))
        return MEETING_IN_PLACE;
    if (slicer->pauses)
        return meets || slicer->shared.count ? MEETING_CENTRAL : MEETING_IN_PLACE;
    /* OpenCL C is right as it stands, unless its returns have to report that they were reached. */
    const bool is_changed =
        request->language == DIALECT_CUDA || (slicer->program->is_cut && kernel->long_depth);
    return meets && request->target.dialect == DIALECT_OPENCL && is_changed ? MEETING_CENTRAL
                                                                            : MEETING_IN_PLACE;
}

/* Meeting centrally makes a barrier several times dearer. A block in step can do without it. */
static bool can_keep_barriers(struct slicer *slicer)
{
    if (!slicer->pauses)
        return pc_meets_in_step(slicer);
    PC_EACH (object, slicer->shared)
        if ((*object)->space == SPACE_SHARED && (*object)->type->kind == TYPE_POINTER)
            return false;
    /* Pausing and resuming are branches round barriers. */
    const struct target *target = &slicer->cx->request->target;
    const bool can_vote = target->dialect == DIALECT_CUDA || target->clock == CLOCK_NONE;
    return can_vote && !target->is_pocl && pc_meets_in_step(slicer) && pc_loops_in_step(slicer);
}

/* The parser spells quotes, backslashes and all bytes but plain ASCII as three octal digits. */
static const char *unquote(struct context *cx, const char *literal)
{
    struct text text = {};
    pc_append(cx, &text, "");
    for (const char *at = literal + 1; at[1]; at++) {
        char byte = *at;
        if (byte == '\\' && at[1] != 'n') {
            byte = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        }
        pc_append_bytes(cx, &text, &byte, 1);
    }
    return text.chars;
}

static void stop_at_assertion(struct stmt *stmt, void *state)
{
    struct slicer *slicer = state;
    struct context *cx = slicer->cx;
    if (stmt->kind != STMT_EXPRESSION || stmt->expr->kind != EXPR_BUILTIN ||
        !(stmt->expr->builtin->effects & EFFECT_STOPS))
        return;
    const struct expr *failure = pc_displace(cx, stmt)->expr, *text = failure->operands.items[0];
    while (text->kind == EXPR_CAST)
        text = text->operands.items[0];
    const char *unquoted = text->kind == EXPR_STRING ? unquote(cx, text->text) : "false";
    pc_add_stop(slicer, stmt,
                pc_add_site(slicer, failure->at, (struct program_site){.assertion = unquoted}),
                pc_number(cx, 0));
}

/* From here on a thread can stop at every point that needs it, and knows what it must keep. */
static void find_points(struct slicer *slicer)
{
    struct context *cx = slicer->cx;
    slicer->usages = pc_find_usages(cx, slicer->unit->kernel->body);
    slicer->resume = pc_declare(cx, slicer->prologue, "pc_resume", &pc_uint, pc_number(cx, 0));
    pc_add_checks(slicer);
    pc_nest_points(slicer);
    pc_follow_flow(slicer);
    pc_number_points(slicer);
    pc_follow_pointers(slicer);
    pc_hoist_live_variables(slicer);
}

static struct expr *locate(struct slicer *slicer, struct expr *repeat)
{
    struct context *cx = slicer->cx;
    return pc_spelt(cx, &pc_bool, "pc_locate(&$0, PC_THIS_LAUNCH, $1)", pc_use(cx, slicer->here),
                    repeat, nullptr);
}

/* Several blocks then share one entry test, and the hardware's own cost of starting a block. */
static void repeat_blocks(struct slicer *slicer)
{
    struct context *cx = slicer->cx;
    struct stmt *body = slicer->unit->kernel->body, *block = pc_displace(cx, body);
    struct variable *repeat;
    struct stmt *loop = pc_add_counting_loop(cx, body, 0, &repeat);
    loop->expr = pc_spelt(cx, &pc_bool, "$0 < pc_given.repeats && $1", pc_use(cx, repeat),
                          locate(slicer, pc_use(cx, repeat)), nullptr);
    loop->unroll = 1;
    pc_add(cx, loop->body, block);
    pc_fall_out_of(cx, block, nullptr);
}

/* Adds what comes before the user's code, and returns the test of whether this thread runs it. */
static struct expr *add_entry(struct slicer *slicer, struct stmt *body,
                              const struct preamble *needs)
{
    struct context *cx = slicer->cx;
    if (slicer->pauses && slicer->shared.count) {
        struct stmt *resumed =
            pc_add_if(cx, body, pc_spelt(cx, &pc_bool, "pc_is_resumed(&pc_given)", nullptr));
        pc_transfer_shared(slicer, resumed, TRANSFER_RESTORE,
                           pc_declare_slot(cx, resumed, TRANSFER_RESTORE), MOVERS_ALL);
    }
    pc_add_declaration(cx, body, slicer->limit, nullptr);
    struct expr *enters =
        pc_spelt(cx, &pc_bool, "pc_enter(PC_THIS_LAUNCH, &$0)", pc_use(cx, slicer->limit), nullptr);
    if (pc_needs_verdict(&cx->request->target, needs)) {
        struct variable *verdict = pc_shared_variable(cx, "pc_verdict", &pc_uint);
        enters = pc_spelt(cx, &pc_bool, "pc_enter(PC_THIS_LAUNCH, &$0, &$1)",
                          pc_use(cx, slicer->limit), pc_use(cx, verdict), nullptr);
    }
    struct variable *entered = pc_declare(cx, body, "pc_entered", &pc_bool, enters);
    slicer->here = pc_declare(cx, body, "pc_here", pc_opaque(cx, "pc_place"), nullptr);
    if (needs->repeats) {
        repeat_blocks(slicer);
        return pc_use(cx, entered);
    }
    /* A skipped thread still passes through a central kernel's prologue, which needs its place. */
    return pc_spelt(cx, &pc_bool, needs->meets_centrally ? "$0 && $1" : "$1 && $0",
                    locate(slicer, pc_number(cx, 0)), pc_use(cx, entered), nullptr);
}

static void add_parameter(struct slicer *slicer, const char *name, const struct type *type)
{
    struct variable *parameter = pc_private_variable(slicer->cx, name, type);
    PC_PUSH(slicer->cx, slicer->unit->kernel->parameters, parameter);
}

static void add_parameters(struct slicer *slicer)
{
    struct context *cx = slicer->cx;
    size_t pointers = 0;
    PC_EACH (parameter, slicer->unit->kernel->parameters)
        pointers += (*parameter)->type->kind == TYPE_POINTER;
    add_parameter(slicer, "pc_given", pc_opaque(cx, "pc_slice"));
    add_parameter(slicer, "pc_control_area",
                  pc_pointer_to(cx, pc_opaque(cx, "pc_control"), SPACE_GLOBAL));
    add_parameter(slicer, "pc_pause_area", pc_pointer_to(cx, &pc_char, SPACE_GLOBAL));
    for (size_t i = 0; slicer->program->takes_extents && i < pointers; i++)
        add_parameter(slicer, pc_format(cx, "pc_extent%zu", i), &pc_ulong);
}

static void rewrite(struct slicer *slicer, struct preamble *needs)
{
    struct context *cx = slicer->cx;
    struct program *program = slicer->program;
    if (slicer->pauses) {
        pc_add_site(slicer, slicer->unit->kernel->at,
                    (struct program_site){
                        .assertion = "the device runs no more blocks at once than it reports"});
        program->frame_bytes = sizeof(uint32_t);
        program->reports = true;
    }
    if (program->is_cut)
        pc_visit(slicer->unit->kernel->body,
                 &(struct visitor){.stmt = stop_at_assertion, .state = slicer});
    if (slicer->pauses || slicer->meeting == MEETING_CENTRAL)
        find_points(slicer);

    needs->is_cut = program->is_cut;
    needs->is_short = program->thread_cost > 0;
    needs->pauses = slicer->pauses;
    needs->repeats = program->can_repeat;
    needs->meets_centrally = slicer->meeting == MEETING_CENTRAL;
    needs->meets_in_place = !needs->meets_centrally && pc_has_native_meets(&cx->request->target);
    needs->entry_barrier = needs->meets_centrally || (slicer->pauses && slicer->shared.count);
    slicer->unit->preamble = pc_preamble(cx, needs);

    struct stmt *body = pc_stmt(cx, STMT_BLOCK, slicer->unit->kernel->at);
    /* Before the entry test, which is the barrier that their first values need. */
    if (needs->meets_centrally)
        pc_prepare_meeting(slicer, body);
    else if (slicer->pauses && slicer->shared.count && !slicer->pauses_together)
        pc_count_departures(slicer, body);
    struct expr *runs = program->is_cut ? add_entry(slicer, body, needs) : nullptr;
    (needs->meets_centrally ? pc_meet_centrally : pc_meet_in_place)(slicer, body, runs);
    slicer->unit->kernel->body = body;
    pc_spell_geometry(slicer);
    if (program->is_cut)
        add_parameters(slicer);
}

void pc_slice_kernel(struct context *cx, struct unit *unit, struct program *program)
{
    struct slicer slicer = {.cx = cx,
                            .unit = unit,
                            .program = program,
                            .survey = {.cx = cx},
                            .limit = pc_private_variable(cx, "pc_my_limit", &pc_uint),
                            .prologue = pc_stmt(cx, STMT_BLOCK, unit->kernel->at)};
    struct needs needs = {};
    const bool may_pause = !program->limitation;
    struct summary kernel = survey_all(&slicer, &needs);
    program->is_cut = !cx->request->whole_launch;
    pc_find_shared(&slicer);

    /* Inlining shows which of the helpers' loops are short after all. */
    slicer.pauses = may_pause && kernel.long_depth;
    slicer.meeting = choose_meeting(&slicer, &kernel);
    pc_inline_helpers(&slicer);
    pc_copy_changed_parameters(&slicer);
    kernel = *pc_survey_function(&slicer.survey, unit->kernel);
    slicer.pauses &= kernel.long_depth > 0;
    slicer.meeting = choose_meeting(&slicer, &kernel);
    if (slicer.meeting == MEETING_CENTRAL && can_keep_barriers(&slicer))
        slicer.meeting = MEETING_IN_PLACE;

    if (!kernel.long_depth && !slicer.survey.recursive.count) {
        program->thread_cost = kernel.cost + 1;
        program->limitation = program->is_cut ? nullptr : program->limitation;
    }
    program->loops_pause = !program->limitation;
    program->can_pack = program->is_cut && !(kernel.effects & EFFECT_MEETS) && !slicer.shared.count;
    program->can_repeat = program->can_pack && program->thread_cost &&
                          program->thread_cost <= MAX_REPEATED_COST &&
                          pc_has_free_barriers(&cx->request->target);
    slicer.pauses_together =
        slicer.pauses && slicer.meeting == MEETING_IN_PLACE && pc_loops_in_step(&slicer);
    program->pauses_whole_blocks = slicer.pauses_together || slicer.meeting == MEETING_CENTRAL;
    if (cx->request->packed)
        unit->launch_bounds[0] = unit->launch_bounds[1] = 0;
    rewrite(&slicer, &needs.preamble);
    program->sites = slicer.sites.items;
    program->site_count = slicer.sites.count;
}
