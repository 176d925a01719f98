/* One pointer variable that serves two unrelated ends need not keep to one address space. */
#include "inference.h"

/* What the variable holds at some point: one assignment's value, or any of several versions. */
struct version {
    PC_LIST(struct version *) inputs;
    struct version *merged;
    bool is_read;
    struct variable *variable;
};

struct mention {
    struct expr *expr;
    struct version *version;
    bool reads;
};

struct splitting {
    struct context *cx;
    struct variable *variable;
    struct version *now;
    struct version *first; /* a parameter's, or the declaration's */
    struct version *at_break, *at_continue, *at_switch;
    struct map at_labels;
    PC_LIST(struct mention) mentions;
};

static struct version *new_version(struct splitting *s)
{
    return PC_NEW(s->cx, struct version);
}

static void flow_into(struct splitting *s, struct version *join)
{
    PC_PUSH(s->cx, join->inputs, s->now);
}

static void arrive_at(struct splitting *s, struct version *join)
{
    flow_into(s, join);
    s->now = join;
}

static void jump_to(struct splitting *s, struct version *join)
{
    flow_into(s, join);
    s->now = new_version(s);
}

static bool is_the_variable(const struct splitting *s, const struct expr *expr)
{
    return expr->kind == EXPR_VARIABLE && expr->variable == s->variable;
}

static void follow_expr(struct splitting *s, struct expr *expr)
{
    if (!expr)
        return;
    struct expr **operands = expr->operands.items;
    if (is_the_variable(s, expr)) {
        PC_PUSH(s->cx, s->mentions, (struct mention){expr, s->now, true});
    } else if (expr->kind == EXPR_ASSIGN && expr->op == OP_NONE &&
               is_the_variable(s, operands[0])) {
        follow_expr(s, operands[1]);
        s->now = new_version(s);
        PC_PUSH(s->cx, s->mentions, (struct mention){operands[0], s->now, false});
    } else {
        bool may_skip = expr->kind == EXPR_CONDITIONAL || expr->op == OP_AND || expr->op == OP_OR;
        for (size_t i = 0; i < expr->operands.count; i++) {
            struct version *before = s->now;
            follow_expr(s, operands[i]);
            if (may_skip && i && s->now != before) {
                arrive_at(s, new_version(s));
                PC_PUSH(s->cx, s->now->inputs, before);
            }
        }
    }
}

static void follow(struct splitting *s, struct stmt *stmt);

static struct version *at_label(struct splitting *s, const struct label *label)
{
    if (!pc_map_get(&s->at_labels, label))
        pc_map_put(s->cx, &s->at_labels, label, new_version(s));
    return pc_map_get(&s->at_labels, label);
}

static void follow_if(struct splitting *s, struct stmt *stmt)
{
    struct version *before = s->now, *after = new_version(s);
    follow(s, stmt->body);
    flow_into(s, after);
    s->now = before;
    follow(s, stmt->otherwise);
    arrive_at(s, after);
}

static void follow_test(struct splitting *s, struct expr *condition)
{
    follow_expr(s, condition);
    if (condition)
        flow_into(s, s->at_break);
}

static void follow_loop(struct splitting *s, struct stmt *loop)
{
    struct version *outer_break = s->at_break, *outer_continue = s->at_continue;
    struct version *top = new_version(s);
    s->at_break = new_version(s);
    s->at_continue = new_version(s);
    arrive_at(s, top);
    follow_test(s, loop->tests_last ? nullptr : loop->expr);
    follow(s, loop->body);
    arrive_at(s, s->at_continue);
    follow_expr(s, loop->step);
    follow_test(s, loop->tests_last ? loop->expr : nullptr);
    flow_into(s, top);
    s->now = s->at_break;
    s->at_break = outer_break;
    s->at_continue = outer_continue;
}

static void follow_switch(struct splitting *s, struct stmt *stmt)
{
    struct version *outer_break = s->at_break, *outer_switch = s->at_switch;
    s->at_switch = s->now;
    s->at_break = new_version(s);
    jump_to(s, s->at_break);
    follow(s, stmt->body);
    arrive_at(s, s->at_break);
    s->at_break = outer_break;
    s->at_switch = outer_switch;
}

static void follow(struct splitting *s, struct stmt *stmt)
{
    if (!stmt)
        return;
    if (stmt->kind != STMT_LOOP)
        follow_expr(s, stmt->expr);
    switch (stmt->kind) {
    case STMT_DECLARATION:
        if (stmt->variable == s->variable)
            s->now = s->first;
        break;
    case STMT_IF:
        follow_if(s, stmt);
        break;
    case STMT_LOOP:
        follow_loop(s, stmt);
        break;
    case STMT_SWITCH:
        follow_switch(s, stmt);
        break;
    case STMT_CASE:
        arrive_at(s, new_version(s));
        PC_PUSH(s->cx, s->now->inputs, s->at_switch);
        break;
    case STMT_LABEL:
        arrive_at(s, at_label(s, stmt->label));
        break;
    case STMT_GOTO:
        jump_to(s, at_label(s, stmt->label));
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
        jump_to(s, stmt->kind == STMT_BREAK ? s->at_break : s->at_continue);
        break;
    case STMT_RETURN:
        s->now = new_version(s);
        break;
    default:
        PC_EACH (child, stmt->statements)
            follow(s, *child);
    }
}

static struct version *root_of(struct version *version)
{
    for (; version->merged; version = version->merged)
        if (version->merged->merged)
            version->merged = version->merged->merged;
    return version;
}

/* Whatever can reach one read must stay in one variable. */
static void merge_inputs(struct context *cx, struct version *read)
{
    PC_LIST(struct version *) pending = {};
    PC_PUSH(cx, pending, read);
    while (pending.count) {
        struct version *version = pending.items[--pending.count];
        if (root_of(version) != root_of(read))
            root_of(version)->merged = root_of(read);
        for (size_t i = 0; !version->is_read && i < version->inputs.count; i++)
            PC_PUSH(cx, pending, version->inputs.items[i]);
        version->is_read = true;
    }
}

static void split(struct context *cx, struct function *function, struct variable *variable)
{
    struct splitting s = {.cx = cx, .variable = variable};
    s.now = s.first = new_version(&s);
    s.at_break = s.at_continue = s.at_switch = new_version(&s);
    follow(&s, function->body);
    PC_EACH (mention, s.mentions)
        if (mention->reads)
            merge_inputs(cx, mention->version);
    root_of(s.first)->variable = variable;
    struct stmt *declarations = pc_stmt(cx, STMT_BLOCK, variable->at);
    PC_EACH (mention, s.mentions) {
        struct version *root = root_of(mention->version);
        if (!root->variable) {
            root->variable = PC_NEW(cx, struct variable);
            *root->variable = *variable;
            pc_add_declaration(cx, declarations, root->variable, nullptr);
        }
        mention->expr->variable = root->variable;
    }
    pc_start_with(cx, function, declarations);
}

struct candidates {
    struct context *cx;
    struct map seen, addressed;
    variable_list assigned;
};

static void note_candidate(struct expr *expr, void *state)
{
    struct candidates *found = state;
    const struct expr *target = expr->operands.count ? expr->operands.items[0] : expr;
    if (target->kind != EXPR_VARIABLE || target->type->kind != TYPE_POINTER ||
        target->variable->space != SPACE_PRIVATE)
        return;
    if (expr->op == OP_ADDRESS)
        pc_map_add(found->cx, &found->addressed, target->variable);
    if (expr->kind == EXPR_ASSIGN && pc_map_add(found->cx, &found->seen, target->variable))
        PC_PUSH(found->cx, found->assigned, target->variable);
}

void pc_split_pointers(struct context *cx, struct function *function)
{
    struct candidates found = {.cx = cx};
    pc_visit(function->body, &(struct visitor){.expr = note_candidate, .state = &found});
    PC_EACH (variable, found.assigned)
        if (!pc_map_get(&found.addressed, *variable))
            split(cx, function, *variable);
}
