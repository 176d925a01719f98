/* Statements, one to a line, each under the line number that it has in the user's source. */
#include "printer.h"

#include <string.h>

/* Up to this many blank lines read better than a #line. */
enum { MOST_BLANK_LINES = 2, DEEPEST_INDENT = 24 };

/* The name reaches the PTX assembler unescaped, so it keeps only what is harmless in any string. */
static void print_file_name(struct printer *p, const char *name)
{
    pc_put(p, " \"");
    for (; *name; name++) {
        bool is_harmless = *name >= ' ' && *name <= '~' && !strchr("\"?\\", *name);
        pc_append_bytes(p->cx, p->out, is_harmless ? name : *name == '\\' ? "/" : "_", 1);
    }
    pc_put(p, "\"");
}

static void move_cursor(struct printer *p, struct place to)
{
    bool is_same_file = p->cursor.file && !strcmp(p->cursor.file, to.file);
    if (is_same_file && to.line - p->cursor.line <= MOST_BLANK_LINES) {
        while (p->cursor.line < to.line)
            pc_end_line(p, "");
        return;
    }
    pc_put(p, "#line ");
    pc_put(p, pc_digits(p->cx, to.line));
    if (!is_same_file)
        print_file_name(p, to.file);
    pc_put(p, "\n");
    p->cursor = to;
}

void pc_start_line(struct printer *p, struct place at)
{
    if (at.line && at.file) {
        p->at = at;
        move_cursor(p, at);
    }
    for (unsigned level = 0; level < p->depth && level < DEEPEST_INDENT; level++)
        pc_put(p, "    ");
}

void pc_end_line(struct printer *p, const char *last)
{
    pc_put(p, last);
    pc_put(p, "\n");
    p->cursor.line++;
}

static void start_unplaced_line(struct printer *p)
{
    pc_start_line(p, (struct place){});
}

static void print_condition(struct printer *p, const struct expr *condition)
{
    condition = pc_as_condition(p, condition);
    pc_print_expr(p, condition,
                  condition->kind == EXPR_ASSIGN ? PRECEDENCE_CONDITIONAL : PRECEDENCE_COMMA);
}

/* Ends the line with an opening brace, and leaves a closing one at the start of the last. */
static void print_body(struct printer *p, const char *opening, const struct stmt *block)
{
    pc_end_line(p, opening);
    p->depth++;
    pc_print_statements(p, block);
    p->depth--;
    start_unplaced_line(p);
    pc_put(p, "}");
}

/* ---- Declarations ---- */

/* Whether a jump from outside could land in the statement. */
static bool has_entry(const struct stmt *stmt, bool counts_cases)
{
    if (!stmt)
        return false;
    if (stmt->kind == STMT_LABEL || (stmt->kind == STMT_CASE && counts_cases))
        return true;
    PC_EACH (child, stmt->statements)
        if (has_entry(*child, counts_cases))
            return true;
    return has_entry(stmt->body, counts_cases && stmt->kind != STMT_SWITCH) ||
           has_entry(stmt->otherwise, counts_cases);
}

/* Never const: a paused thread's variables are assigned when it resumes. */
static void print_declarator(struct printer *p, const struct variable *variable, const char *name)
{
    pc_put(p, pc_declaration(p, pc_without_const(p->cx, variable->type), SPACE_UNKNOWN, name));
    pc_put(p, pc_alignment_suffix(p, variable->alignment));
}

static void print_declaration(struct printer *p, const struct stmt *stmt, const char *name)
{
    print_declarator(p, stmt->variable, name);
    if (stmt->expr) {
        pc_put(p, " = ");
        pc_print_initializer(p, stmt->expr);
    }
}

/* C++ lets no jump pass an initialiser. */
static void print_bypassed_declaration(struct printer *p, const struct stmt *stmt)
{
    const struct type *type = stmt->variable->type;
    const char *name = pc_variable_name(p, stmt->variable);
    print_declarator(p, stmt->variable, name);
    if (type->kind == TYPE_ARRAY || (type->kind == TYPE_RECORD && type->is_volatile)) {
        pc_put(p, "; { ");
        print_declaration(p, stmt, "pc_initial");
        pc_end_line(p, pc_format(p->cx, "; memcpy((void *)&%s, (void *)&pc_initial, sizeof %s); }",
                                 name, name));
        return;
    }
    pc_put(p, PC_CONCAT(p->cx, "; ", name, " = "));
    pc_print_expr(p, pc_as_assigned(p, stmt->expr), PRECEDENCE_ASSIGN);
    pc_end_line(p, ";");
}

/* A declaration or an expression, without its semicolon. */
static void print_clause(struct printer *p, const struct stmt *stmt)
{
    if (stmt->kind == STMT_DECLARATION)
        print_declaration(p, stmt, pc_variable_name(p, stmt->variable));
    else if (stmt->expr)
        pc_print_expr(p, stmt->expr, PRECEDENCE_COMMA);
}

/* ---- Control ---- */

static void print_if(struct printer *p, const struct stmt *stmt)
{
    pc_start_line(p, stmt->at);
    for (;;) {
        pc_put(p, "if (");
        print_condition(p, stmt->expr);
        print_body(p, ") {", stmt->body);
        const struct stmt *otherwise = stmt->otherwise;
        if (!otherwise || !otherwise->statements.count)
            break;
        stmt = otherwise->statements.items[0];
        if (otherwise->statements.count > 1 || stmt->kind != STMT_IF) {
            print_body(p, " else {", otherwise);
            break;
        }
        pc_put(p, " else ");
    }
    pc_end_line(p, "");
}

static void print_unroll(struct printer *p, const struct stmt *loop)
{
    /* It is only a hint, and on a do loop it makes rusticl 22 abort the process. */
    if (loop->tests_last && p->cx->request->target.is_rusticl)
        return;
    if (loop->at.line > 1 && loop->at.file)
        move_cursor(p, (struct place){loop->at.file, loop->at.line - 1});
    start_unplaced_line(p);
    pc_put(p, "#pragma unroll");
    pc_end_line(p, loop->unroll == UNROLL_FULLY ? "" : pc_format(p->cx, " %d", loop->unroll));
}

static void print_for(struct printer *p, const struct stmt *first, const struct stmt *loop)
{
    pc_put(p, "for (");
    if (first)
        print_clause(p, first);
    pc_put(p, loop->expr ? "; " : ";");
    if (loop->expr)
        print_condition(p, loop->expr);
    pc_put(p, loop->step ? "; " : ";");
    if (loop->step)
        pc_print_expr(p, loop->step, PRECEDENCE_COMMA);
    print_body(p, ") {", loop->body);
}

/* `first` is a for's first clause, or NULL. */
static void print_loop(struct printer *p, const struct stmt *first, const struct stmt *loop)
{
    if (loop->unroll)
        print_unroll(p, loop);
    pc_start_line(p, loop->at);
    if (loop->tests_last && loop->expr) {
        print_body(p, "do {", loop->body);
        pc_put(p, " while (");
        print_condition(p, loop->expr);
        pc_put(p, ");");
    } else if (loop->expr && !first && !loop->step) {
        pc_put(p, "while (");
        print_condition(p, loop->expr);
        print_body(p, ") {", loop->body);
    } else {
        print_for(p, first, loop);
    }
    pc_end_line(p, "");
}

static bool is_for_loop(const struct printer *p, const struct stmt *block)
{
    if (block->statements.count != 2)
        return false;
    const struct stmt *first = block->statements.items[0], *loop = block->statements.items[1];
    if (loop->kind != STMT_LOOP || loop->tests_last)
        return false;
    return first->kind == STMT_EXPRESSION ||
           (first->kind == STMT_DECLARATION && !(p->is_cuda && has_entry(loop, true)));
}

static void print_block(struct printer *p, const struct stmt *block)
{
    bool declares = false;
    PC_EACH (child, block->statements)
        declares |= (*child)->kind == STMT_DECLARATION;
    if (is_for_loop(p, block)) {
        print_loop(p, block->statements.items[0], block->statements.items[1]);
    } else if (declares) {
        start_unplaced_line(p);
        print_body(p, "{", block);
        pc_end_line(p, "");
    } else {
        pc_print_statements(p, block);
    }
}

/* In C a label needs a statement after it, and a declaration is none. */
static void print_label(struct printer *p, const struct stmt *stmt, const struct stmt *next)
{
    p->depth--;
    start_unplaced_line(p);
    p->depth++;
    if (stmt->kind == STMT_LABEL) {
        pc_put(p, pc_label_name(p, stmt->label));
    } else if (stmt->expr) {
        pc_put(p, "case ");
        pc_print_expr(p, pc_as_assigned(p, stmt->expr), PRECEDENCE_CONDITIONAL);
    } else {
        pc_put(p, "default");
    }
    bool is_followed = next && next->kind != STMT_DECLARATION && next->kind != STMT_BLOCK;
    pc_end_line(p, is_followed ? ":" : ":;");
}

static void print_simple(struct printer *p, const struct stmt *stmt)
{
    pc_start_line(p, stmt->at);
    if (stmt->kind == STMT_GOTO) {
        pc_put(p, "goto ");
        pc_put(p, pc_label_name(p, stmt->label));
    } else if (stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) {
        pc_put(p, stmt->kind == STMT_BREAK ? "break" : "continue");
    } else if (stmt->kind != STMT_RETURN) {
        print_clause(p, stmt);
    } else {
        pc_put(p, stmt->expr ? "return " : "return");
        if (stmt->expr)
            pc_print_expr(p, pc_as_assigned(p, stmt->expr), PRECEDENCE_COMMA);
    }
    pc_end_line(p, ";");
}

static void print_statement(struct printer *p, const struct stmt *stmt, const struct stmt *next)
{
    switch (stmt->kind) {
    case STMT_BLOCK:
        print_block(p, stmt);
        break;
    case STMT_IF:
        print_if(p, stmt);
        break;
    case STMT_LOOP:
        print_loop(p, nullptr, stmt);
        break;
    case STMT_SWITCH:
        pc_start_line(p, stmt->at);
        pc_put(p, "switch (");
        pc_print_expr(p, pc_as_promoted(p, stmt->expr), PRECEDENCE_COMMA);
        print_body(p, ") {", stmt->body);
        pc_end_line(p, "");
        break;
    case STMT_CASE:
    case STMT_LABEL:
        print_label(p, stmt, next);
        break;
    default:
        print_simple(p, stmt);
    }
}

void pc_print_statements(struct printer *p, const struct stmt *block)
{
    if (!block)
        return;
    struct stmt *const *statements = block->statements.items;
    size_t count = block->statements.count, bypassed = p->is_cuda ? count : 0;
    while (bypassed && !has_entry(statements[bypassed - 1], true))
        bypassed--;
    for (size_t i = 0; i < count; i++) {
        const struct stmt *stmt = statements[i];
        if (i < bypassed && stmt->kind == STMT_DECLARATION && stmt->expr) {
            pc_start_line(p, stmt->at);
            print_bypassed_declaration(p, stmt);
        } else {
            print_statement(p, stmt, i + 1 < count ? statements[i + 1] : nullptr);
        }
    }
}
