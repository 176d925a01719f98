/* Shorthand for the code that the slicing passes write. */
#include "slicer.h"

struct stmt *pc_displace(struct context *cx, struct stmt *stmt)
{
    struct stmt *moved = PC_NEW(cx, struct stmt);
    *moved = *stmt;
    *stmt = (struct stmt){.kind = STMT_BLOCK, .at = moved->at};
    return moved;
}

static void redirect(struct stmt *stmt, struct redirection *to, bool in_switch)
{
    if (!stmt || stmt->kind == STMT_LOOP)
        return;
    to->continues |= stmt->kind == STMT_CONTINUE;
    to->breaks |= stmt->kind == STMT_BREAK && !in_switch;
    if (stmt->kind == STMT_CONTINUE || (stmt->kind == STMT_BREAK && !in_switch)) {
        stmt->label = stmt->kind == STMT_BREAK ? to->done : to->next;
        stmt->kind = STMT_GOTO;
    }
    redirect(stmt->body, to, in_switch || stmt->kind == STMT_SWITCH);
    redirect(stmt->otherwise, to, in_switch);
    PC_EACH (child, stmt->statements)
        redirect(*child, to, in_switch);
}

struct redirection pc_redirect(struct context *cx, struct stmt *body, struct label *done)
{
    struct redirection to = {.done = done, .next = pc_label(cx, "pc_next")};
    redirect(body, &to, false);
    return to;
}

struct returning {
    struct context *cx;
    struct variable *result;
    const struct stmt *last;
    struct label *end;
};

static void redirect_return(struct stmt *stmt, void *state)
{
    struct returning *returning = state;
    struct context *cx = returning->cx;
    if (stmt->kind != STMT_RETURN)
        return;
    struct expr *value = pc_displace(cx, stmt)->expr;
    if (value && returning->result)
        pc_add_assignment(cx, stmt, returning->result, value);
    else if (value)
        pc_add_expr(cx, stmt, value);
    if (stmt == returning->last)
        return;
    if (!returning->end)
        returning->end = pc_label(cx, "pc_returned");
    pc_add_jump(cx, stmt, STMT_GOTO, returning->end);
}

void pc_fall_out_of(struct context *cx, struct stmt *body, struct variable *result)
{
    const stmt_list *statements = &body->statements;
    struct returning returning = {
        cx, result, statements->count ? statements->items[statements->count - 1] : nullptr,
        nullptr};
    pc_visit(body, &(struct visitor){.stmt = redirect_return, .state = &returning});
    if (!returning.end)
        return;
    pc_add(cx, body, pc_displace(cx, body));
    pc_add_jump(cx, body, STMT_LABEL, returning.end);
}

void pc_start_turns_with(struct context *cx, struct stmt *loop, struct stmt *start)
{
    if (loop->expr && !loop->tests_last) {
        pc_add(cx, pc_add_if(cx, start, pc_unary(cx, OP_NOT, &pc_bool, loop->expr)),
               pc_stmt(cx, STMT_BREAK, loop->at));
        loop->expr = nullptr;
    }
    PC_EACH (stmt, loop->body->statements)
        pc_add(cx, start, *stmt);
    loop->body = start;
}

void pc_add_goto_unless(struct context *cx, struct stmt *block, struct expr *test,
                        struct label *done)
{
    if (test && !(test->kind == EXPR_INTEGER && test->integer))
        pc_add_jump(cx, pc_add_if(cx, block, pc_unary(cx, OP_NOT, &pc_bool, test)), STMT_GOTO,
                    done);
}

struct stmt *pc_take_turn(struct context *cx, struct stmt *loop, struct label *done)
{
    struct stmt *turn = pc_stmt(cx, STMT_BLOCK, loop->at);
    const struct redirection to = pc_redirect(cx, loop->body, done);
    if (!loop->tests_last)
        pc_add_goto_unless(cx, turn, loop->expr, done);
    pc_add(cx, turn, loop->body);
    if (to.continues)
        pc_add_jump(cx, turn, STMT_LABEL, to.next);
    if (loop->step)
        pc_add_expr(cx, turn, loop->step);
    if (loop->tests_last)
        pc_add_goto_unless(cx, turn, loop->expr, done);
    *loop = (struct stmt){.kind = STMT_LOOP,
                          .at = loop->at,
                          .unroll = loop->unroll,
                          .body = pc_stmt(cx, STMT_BLOCK, loop->at)};
    return turn;
}

struct variable *pc_declare(struct context *cx, struct stmt *block, const char *name,
                            const struct type *type, struct expr *value)
{
    struct variable *variable = pc_private_variable(cx, name, type);
    pc_add_declaration(cx, block, variable, value);
    return variable;
}

struct variable *pc_shared_variable(struct context *cx, const char *name, const struct type *type)
{
    struct variable *variable = pc_private_variable(cx, name, type);
    variable->space = SPACE_SHARED;
    return variable;
}

struct stmt *pc_add_if(struct context *cx, struct stmt *block, struct expr *condition)
{
    return pc_add_nest(cx, block, STMT_IF, condition)->body;
}

void pc_add_assignment(struct context *cx, struct stmt *block, struct variable *variable,
                       struct expr *value)
{
    pc_add_expr(cx, block, pc_assign(cx, pc_use(cx, variable), value));
}

struct stmt *pc_add_counting_loop(struct context *cx, struct stmt *block, uint64_t count,
                                  struct variable **index)
{
    block = pc_add(cx, block, pc_stmt(cx, STMT_BLOCK, (struct place){}));
    *index = pc_declare(cx, block, "pc_index", &pc_uint, pc_number(cx, 0));
    struct stmt *loop =
        pc_add_nest(cx, block, STMT_LOOP,
                    pc_binary(cx, OP_LESS, &pc_bool, pc_use(cx, *index), pc_number(cx, count)));
    loop->step = pc_unary(cx, OP_POST_INCREMENT, &pc_uint, pc_use(cx, *index));
    return loop;
}

struct expr *pc_number(struct context *cx, uint64_t value)
{
    return pc_integer(cx, value > UINT32_MAX ? &pc_ulong : &pc_uint, value);
}

const struct type *pc_opaque(struct context *cx, const char *name)
{
    struct type *type = PC_NEW(cx, struct type);
    *type = (struct type){.kind = TYPE_OPAQUE, .name = name, .bytes = 8};
    return type;
}

unsigned pc_add_site(struct slicer *slicer, struct place at, struct program_site site)
{
    site.file = at.file ? at.file : slicer->cx->request->file_name;
    site.line = at.line;
    PC_PUSH(slicer->cx, slicer->sites, site);
    return (unsigned)slicer->sites.count;
}

struct stmt *pc_add_element_loop(struct context *cx, struct stmt *block, const struct type *array,
                                 struct variable **index)
{
    /* An array small enough for registers stays there only if every index is a constant. */
    enum { MAX_REGISTER_BYTES = 1024, GPU_REGISTERS = 128, PROCESSOR_REGISTERS = 32 };
    const unsigned registers = cx->request->target.is_pocl ? PROCESSOR_REGISTERS : GPU_REGISTERS;
    struct stmt *loop = pc_add_counting_loop(cx, block, array->count, index);
    loop->unroll =
        pc_type_size(array) <= MAX_REGISTER_BYTES && array->count <= registers ? UNROLL_FULLY : 4;
    return loop->body;
}
