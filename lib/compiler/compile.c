/* Runs the passes, and falls back to fewer guarantees where the kernel allows no more. */
#include "passes.h"

#include <string.h>

/* How far the passes got. */
struct attempt {
    struct context cx;
    struct tokens tokens;
    struct program *program;
    const char *limitation; /* why loops are not to pause */
    enum { STAGE_PREPROCESSING, STAGE_PARSING, STAGE_TRANSLATING, STAGE_SLICING } stage;
    pc_status status;
};

static void translate(struct attempt *attempt)
{
    struct context *cx = &attempt->cx;
    const struct request *request = cx->request;
    attempt->stage = STAGE_PARSING;
    struct program *program = attempt->program = PC_NEW(cx, struct program);
    program->limitation = attempt->limitation;
    struct unit *unit = pc_parse(cx, &attempt->tokens);
    attempt->stage = STAGE_TRANSLATING;
    pc_place_prelude(cx, unit);
    if (request->language == DIALECT_CUDA)
        pc_allow_punning(cx, unit);
    pc_describe_parameters(cx, unit, program);
    pc_lift_variables(cx, unit, program);
    if (request->language != request->target.dialect) {
        pc_order_assignments(cx, unit);
        pc_lower_bit_fields(cx, unit);
        pc_clear_unions(cx, unit);
        pc_infer_spaces(cx, unit);
    }
    attempt->stage = STAGE_SLICING;
    pc_slice_kernel(cx, unit, program);
    attempt->stage = STAGE_TRANSLATING;
    if (request->target.is_pocl)
        pc_suit_pocl(cx, unit);
    if (request->target.is_llvmpipe)
        pc_suit_llvmpipe(cx, unit);
    if (request->target.is_rusticl)
        pc_suit_rusticl(cx, unit);
    pc_print(cx, unit, program);
}

static void translate_first(void *state)
{
    struct attempt *attempt = state;
    struct context *cx = &attempt->cx;
    if (cx->request->language == DIALECT_OPENCL && cx->request->target.dialect == DIALECT_CUDA)
        pc_refuse(cx, (struct place){}, "OpenCL C on the CUDA backend; use the opencl backend");
    attempt->tokens = pc_preprocess(cx);
    attempt->limitation = cx->request->whole_launch ? "it is launched whole, as asked" : nullptr;
    translate(attempt);
}

static void translate_without_pausing(void *state)
{
    struct attempt *attempt = state;
    attempt->limitation = pc_name(&attempt->cx, pc_last_error());
    if (attempt->cx.request->target.is_llvmpipe)
        pc_refuse(&attempt->cx, (struct place){},
                  "loops that cannot pause, since llvmpipe ends them after 65,535 turns (%s)",
                  attempt->limitation);
    translate(attempt);
}

/* What the parser calls an error may be C++ that it does not know. Its limits hold for all. */
static bool nvrtc_may_do_better(const struct attempt *attempt)
{
    if (attempt->status == PC_ERROR_COMPILE)
        return attempt->stage == STAGE_PARSING && !strstr(pc_last_error(), " the limit");
    return attempt->status == PC_ERROR_UNSUPPORTED && attempt->stage != STAGE_PREPROCESSING;
}

static void pass_through(void *state)
{
    struct attempt *attempt = state;
    attempt->program = PC_NEW(&attempt->cx, struct program);
    pc_pass_through(&attempt->cx, &attempt->tokens, attempt->status, attempt->program);
}

pc_status pc_compile(struct program **program, const struct request *request)
{
    struct attempt attempt = {.cx = {.request = request}};
    attempt.status = pc_try(&attempt.cx, translate_first, &attempt);
    if (attempt.status == PC_ERROR_UNSUPPORTED && attempt.stage == STAGE_SLICING)
        attempt.status = pc_try(&attempt.cx, translate_without_pausing, &attempt);
    if (request->target.dialect == DIALECT_CUDA && nvrtc_may_do_better(&attempt))
        attempt.status = pc_try(&attempt.cx, pass_through, &attempt);
    if (attempt.status) {
        pc_arena_free(attempt.cx.arena);
        return attempt.status;
    }
    attempt.program->arena = attempt.cx.arena;
    *program = attempt.program;
    return PC_OK;
}

void pc_program_free(struct program *program)
{
    if (program)
        pc_arena_free(program->arena);
}
