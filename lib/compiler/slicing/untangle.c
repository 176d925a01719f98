/*
 * Leaves every cycle a loop statement, entered only at its head. The later passes then know one
 * kind of loop, and PoCL, which crashes on any other kind behind a barrier, sees no other.
 * A branch keeps its side entries, and is marked as having them.
 */
#include "slicer.h"

enum { MAX_TANGLES = 1000 };

struct position {
    struct stmt *stmt;
    const struct position *parent;
    size_t order, end; /* of the statement, and of the first one past all that it holds */
};

struct untangler {
    struct context *cx;
    struct function *function;
    struct variable *entering; /* names the label that a loop's head should pass control to */
    unsigned tangles;

    size_t count;
    struct map labels;
    PC_LIST(const struct position *) jumps; /* gotos and cases */
};

static void locate(struct untangler *untangler, struct stmt *stmt, const struct position *parent)
{
    if (!stmt || stmt->kind == STMT_EXPRESSION || stmt->kind == STMT_DECLARATION)
        return;
    struct position *position = PC_NEW(untangler->cx, struct position);
    *position = (struct position){.stmt = stmt, .parent = parent, .order = untangler->count++};
    if (stmt->kind == STMT_LABEL)
        pc_map_put(untangler->cx, &untangler->labels, stmt->label, position);
    if (stmt->kind == STMT_GOTO || stmt->kind == STMT_CASE)
        PC_PUSH(untangler->cx, untangler->jumps, position);
    locate(untangler, stmt->body, position);
    locate(untangler, stmt->otherwise, position);
    PC_EACH (child, stmt->statements)
        locate(untangler, *child, position);
    position->end = untangler->count;
}

static bool holds(const struct position *outer, const struct position *inner)
{
    return outer->order <= inner->order && inner->order < outer->end;
}

/* Sends a goto to `head`, from where the loop's first statement passes it on to its label. */
static void relay(struct untangler *untangler, struct stmt *jump, struct stmt *loop,
                  struct label *head)
{
    struct context *cx = untangler->cx;
    struct stmt *body = untangler->function->body;
    if (!untangler->entering) {
        struct stmt *rest = pc_displace(cx, body);
        untangler->entering = pc_declare(cx, body, "pc_entering", &pc_uint, pc_number(cx, 0));
        pc_add(cx, body, rest);
    }
    struct stmt *onward = pc_displace(cx, jump), *start = pc_stmt(cx, STMT_BLOCK, loop->at);
    pc_add_assignment(cx, jump, untangler->entering, pc_number(cx, untangler->tangles));
    pc_add_jump(cx, jump, STMT_GOTO, head);
    struct stmt *passes_on =
        pc_add_if(cx, start,
                  pc_binary(cx, OP_EQUAL, &pc_bool, pc_use(cx, untangler->entering),
                            pc_number(cx, untangler->tangles)));
    pc_add_assignment(cx, passes_on, untangler->entering, pc_number(cx, 0));
    pc_add(cx, passes_on, onward);
    pc_start_turns_with(cx, loop, start);
}

static void enter_at_head(struct untangler *untangler, struct stmt *jump, struct stmt *entered)
{
    struct context *cx = untangler->cx;
    struct stmt *loop = pc_displace(cx, entered);
    struct label *head = pc_add_jump(cx, entered, STMT_LABEL, pc_label(cx, "pc_head"))->label;
    relay(untangler, jump, pc_add(cx, entered, loop), head);
}

static void add_escape(struct context *cx, struct stmt *block, struct label *label,
                       enum stmt_kind kind)
{
    pc_add_jump(cx, block, STMT_LABEL, label);
    pc_add(cx, block, pc_stmt(cx, kind, block->at));
}

/* The loop runs to the end of the block, so that every declaration keeps its scope. */
static void loop_back(struct untangler *untangler, const struct position *jump,
                      const struct position *label)
{
    struct context *cx = untangler->cx;
    const struct position *first = label;
    while (first->parent->stmt->kind != STMT_BLOCK || !holds(first->parent, jump))
        first = first->parent;
    struct stmt *block = first->parent->stmt;
    const stmt_list statements = block->statements;
    struct stmt *loop = pc_stmt(cx, STMT_LOOP, jump->stmt->at), *into = block;
    loop->body = pc_stmt(cx, STMT_BLOCK, loop->at);
    block->statements = (stmt_list){};
    PC_EACH (stmt, statements) {
        into = *stmt == first->stmt ? loop->body : into;
        pc_add(cx, into, *stmt);
    }

    struct redirection escapes = pc_redirect(cx, loop->body, pc_label(cx, "pc_break"));
    struct label *again = pc_label(cx, "pc_again"), *done = pc_label(cx, "pc_done");
    pc_add_jump(cx, loop->body, STMT_GOTO, done);
    pc_add_jump(cx, loop->body, STMT_LABEL, again);
    pc_add(cx, block, loop);
    if (escapes.breaks)
        add_escape(cx, block, escapes.done, STMT_BREAK);
    if (escapes.continues)
        add_escape(cx, block, escapes.next, STMT_CONTINUE);
    pc_add_jump(cx, block, STMT_LABEL, done);

    if (first != label) {
        relay(untangler, jump->stmt, loop, again);
        return;
    }
    PC_EACH (other, untangler->jumps)
        if ((*other)->stmt->label == label->stmt->label && (*other)->order > label->order &&
            holds(first->parent, *other))
            (*other)->stmt->label = again;
    /* Earlier gotos to the label now come in at the head. */
    struct stmt *moved = pc_displace(cx, loop);
    pc_add(cx, loop, pc_displace(cx, label->stmt));
    pc_add(cx, loop, moved);
}

static bool untangle_goto(struct untangler *untangler, const struct position *jump)
{
    const struct position *label = pc_map_get(&untangler->labels, jump->stmt->label),
                          *entered = nullptr;
    if (label->order < jump->order) {
        loop_back(untangler, jump, label);
        return true;
    }
    for (const struct position *outer = label; !holds(outer, jump); outer = outer->parent) {
        entered = outer->stmt->kind == STMT_LOOP ? outer : entered;
        outer->parent->stmt->is_jumped_into |= outer->parent->stmt->kind == STMT_IF;
    }
    if (entered)
        enter_at_head(untangler, jump->stmt, entered->stmt);
    return entered != nullptr;
}

/* A case inside a loop becomes a goto from the top of its switch, which nothing else reaches. */
static bool untangle_case(struct untangler *untangler, const struct position *jump)
{
    struct context *cx = untangler->cx;
    const struct position *outer = jump;
    bool is_in_loop = false;
    for (; outer->stmt->kind != STMT_SWITCH; outer = outer->parent) {
        is_in_loop |= outer->stmt->kind == STMT_LOOP;
        outer->stmt->is_jumped_into |= outer->stmt->kind == STMT_IF;
    }
    if (!is_in_loop)
        return false;
    struct stmt *body = outer->stmt->body, *rest = pc_displace(cx, body);
    pc_add(cx, body, pc_displace(cx, jump->stmt));
    pc_add_jump(cx, body, STMT_GOTO,
                pc_add_jump(cx, jump->stmt, STMT_LABEL, pc_label(cx, "pc_case"))->label);
    pc_add(cx, body, rest);
    return true;
}

static bool untangle_one(struct untangler *untangler)
{
    untangler->jumps.count = 0;
    locate(untangler, untangler->function->body, nullptr);
    PC_EACH (jump, untangler->jumps)
        if ((*jump)->stmt->kind == STMT_GOTO ? untangle_goto(untangler, *jump)
                                             : untangle_case(untangler, *jump))
            return true;
    return false;
}

void pc_untangle(struct context *cx, struct function *function)
{
    struct untangler untangler = {.cx = cx, .function = function, .tangles = 1};
    while (untangle_one(&untangler))
        if (++untangler.tangles > MAX_TANGLES)
            pc_refuse(cx, function->at, "over %d jumps backwards or into loops in '%s'",
                      MAX_TANGLES, function->name);
}
