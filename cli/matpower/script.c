/*
 * Statements. Each is first skipped, which checks that it is whole and assigns nothing but its
 * targets, and only then evaluated. Conditions and loops are not run: what they assign is in doubt.
 */
#include "script.h"

#include "expression.h"

#include <ctype.h>
#include <string.h>

enum { MAX_BRACKETS = 256 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, nullptr})

typedef struct script {
    matlab_workspace *space;
    matlab_token statement; /* its first token */
    matlab_token block;     /* the keyword of the outermost one */
    size_t block_depth;
    bool has_returned;
} script;

typedef struct column_name {
    const char *name;
    double value;
} column_name;

/* What idx_bus and idx_brch return, in order. */
static const column_name bus_columns[] = {
    {"PQ", 1},     {"PV", 2},       {"REF", 3},      {"NONE", 4},  {"BUS_I", 1},    {"BUS_TYPE", 2},
    {"PD", 3},     {"QD", 4},       {"GS", 5},       {"BS", 6},    {"BUS_AREA", 7}, {"VM", 8},
    {"VA", 9},     {"BASE_KV", 10}, {"ZONE", 11},    {"VMAX", 12}, {"VMIN", 13},    {"LAM_P", 14},
    {"LAM_Q", 15}, {"MU_VMAX", 16}, {"MU_VMIN", 17}, {nullptr, 0},
};
static const column_name branch_columns[] = {
    {"F_BUS", 1},      {"T_BUS", 2},  {"BR_R", 3},    {"BR_X", 4},    {"BR_B", 5},
    {"RATE_A", 6},     {"RATE_B", 7}, {"RATE_C", 8},  {"TAP", 9},     {"SHIFT", 10},
    {"BR_STATUS", 11}, {"PF", 14},    {"QF", 15},     {"PT", 16},     {"QT", 17},
    {"MU_SF", 18},     {"MU_ST", 19}, {"ANGMIN", 12}, {"ANGMAX", 13}, {"MU_ANGMIN", 20},
    {"MU_ANGMAX", 21}, {nullptr, 0},
};

static bool refuse(const script *run)
{
    const matlab_token *first = &run->statement;
    enum { QUOTED_LENGTH = 60 };
    size_t length = 0;
    while (length < QUOTED_LENGTH && first->start[length] &&
           (first->start[length] == '\t' || isprint((unsigned char)first->start[length])))
        length++;
    if (length == 0)
        return matlab_fail(run->space, first->start, "the byte 0x%02x cannot start a statement",
                           (unsigned char)*first->start);
    return matlab_fail(run->space, first->start,
                       "this statement is not supported, and might change the case: %.*s",
                       (int)length, first->start);
}

/* ---- Skipping ---- */

static bool check_token(const script *run, const matlab_token *token)
{
    if (token->kind == MATLAB_UNCLOSED)
        return matlab_fail(run->space, token->start, "this %s is never closed",
                           strchr("'\"", *token->start) ? "string" : "block comment");
    if (token->kind < ' ' && token->kind != '\n')
        return matlab_fail(run->space, token->start, "there is a control character, 0x%02x",
                           token->kind);
    /* These assign from within an expression. */
    if (token->kind == MATLAB_NAME &&
        matlab_is_one_of(token, WORDS("eval", "evalc", "evalin", "assignin")))
        return refuse(run);
    return true;
}

static bool is_opening(int kind)
{
    return kind == '(' || kind == '[' || kind == '{';
}

static bool is_closing(int kind)
{
    return kind == ')' || kind == ']' || kind == '}';
}

/* Skips one token, or a bracket with all that it holds. */
static bool skip_item(const script *run)
{
    matlab_workspace *space = run->space;
    const char *open[MAX_BRACKETS];
    size_t depth = 0;
    do {
        const matlab_token *token = &space->token;
        if (!check_token(run, token))
            return false;
        if (depth && token->kind == MATLAB_END_OF_FILE)
            return matlab_fail(space, open[0], "this '%c' is never closed; is the file truncated?",
                               *open[0]);
        if (depth && token->kind == '=')
            return matlab_fail(space, open[0], "this '%c' is still open at the '=' on line %zu",
                               *open[0], matlab_line_of(space->input->data, token->start));
        if (is_opening(token->kind)) {
            if (depth == MAX_BRACKETS)
                return matlab_fail(space, token->start, "more than %d brackets are open",
                                   MAX_BRACKETS);
            open[depth++] = token->start;
        } else if (is_closing(token->kind)) {
            const int partner = token->kind == ')' ? '(' : token->kind == ']' ? '[' : '{';
            if (!depth || *open[--depth] != partner)
                return matlab_fail(space, token->start, "this '%c' closes nothing", token->kind);
        }
        matlab_advance(space);
    } while (depth);
    return true;
}

/* Stops at the statement's end, or at its '='. */
static bool skip_side(const script *run)
{
    matlab_workspace *space = run->space;
    int last = 0;
    while (!matlab_ends_statement(&space->token) && space->token.kind != '=') {
        last = space->token.kind;
        if (!skip_item(run))
            return false;
    }
    const bool needs_more = last == '+' || last == '-' || last == '*' || last == '/' || last == '^';
    return !needs_more || space->token.kind == '=' ||
           matlab_fail(space, space->token.start, "nothing follows '%c'; is the file truncated?",
                       last);
}

static bool skip_statement(const script *run)
{
    return skip_side(run) && (run->space->token.kind != '=' || refuse(run));
}

/* ---- Assignments ---- */

static bool is_certain(const script *run)
{
    return !run->block_depth || matlab_give_up(run->space, &run->block, "is not run");
}

static bool evaluate_at(matlab_matrix *value, const script *run, const matlab_token *source)
{
    run->space->token = *source;
    return is_certain(run) && matlab_evaluate(value, run->space);
}

static bool store(matlab_workspace *space, matlab_variable *variable, const matlab_subscript *rows,
                  const matlab_subscript *columns, const matlab_matrix *value)
{
    if (!matlab_spend_work(space, (uint64_t)rows->count * (columns->count + 1)))
        return false;
    double *elements = matlab_elements(&variable->value);
    for (size_t i = 0; i < rows->count; i++)
        for (size_t j = 0; j < columns->count; j++)
            elements[matlab_index(rows, i) * variable->value.columns + matlab_index(columns, j)] =
                matlab_element(value, i * columns->count + j);
    return true;
}

/* Reads the subscripts of NAME(ROWS, COLUMNS). Unknown ones might grow the table, so they fail. */
static bool read_target(matlab_subscript *rows, matlab_subscript *columns, matlab_workspace *space,
                        const matlab_matrix *table)
{
    return matlab_read_subscript(rows, space, table->rows, ',') && matlab_accept(space, ',') &&
           matlab_read_subscript(columns, space, table->columns, ')') &&
           matlab_accept(space, ')') &&
           (space->token.kind == '=' || matlab_give_up(space, &space->token, "is not supported"));
}

/* True if the variable is now right, apart from any columns that are marked as in doubt. */
static bool assign_elements(const script *run, matlab_variable *variable,
                            const matlab_token *source)
{
    matlab_workspace *space = run->space;
    matlab_subscript rows = {};
    matlab_subscript columns = {};
    matlab_matrix value = matlab_scalar(0);
    bool ok = read_target(&rows, &columns, space, &variable->value) &&
              matlab_spend_work(space, columns.count);
    const bool is_known = ok && evaluate_at(&value, run, source);
    if (ok && ((is_known && matlab_count(&value) == 0) ||
               (source->kind == MATLAB_STRING && source->length == 2))) {
        ok = matlab_give_up(space, source, "deletes part of a table");
    } else if (is_known) {
        ok = matlab_count(&value) == 1 ||
                     (value.rows == rows.count && value.columns == columns.count)
                 ? store(space, variable, &rows, &columns, &value)
                 : matlab_give_up(space, source, "starts a value of another shape than its target");
    } else if (ok) {
        for (size_t j = 0; ok && j < columns.count; j++)
            ok = matlab_doubt_column(space, variable, matlab_index(&columns, j),
                                     run->statement.start);
    }
    matlab_release(&rows.list, space);
    matlab_release(&columns.list, space);
    matlab_release(&value, space);
    return ok;
}

static bool assign_one(const script *run, const matlab_token *source)
{
    matlab_workspace *space = run->space;
    const matlab_token *name = &run->statement;
    space->token = matlab_next_token(name);
    if (space->token.kind == '=') {
        matlab_matrix value;
        return matlab_assign(space, name, evaluate_at(&value, run, source) ? &value : nullptr,
                             name->start);
    }
    if (!is_opening(space->token.kind) && space->token.kind != '.')
        return refuse(run);

    matlab_variable *variable = matlab_find(space, name);
    if (variable && variable->doubt.reason && variable->name.length == name->length &&
        space->token.kind == '(')
        matlab_pass_on(space, &variable->doubt);
    else if (!variable || variable->doubt.reason || !matlab_accept(space, '('))
        matlab_give_up(space, name, "is assigned in a way that is not supported");
    else if (is_certain(run) && assign_elements(run, variable, source))
        return true;
    return matlab_assign(space, name, nullptr, name->start);
}

/* Reads NAME or [NAME, ~, ...] and the '=' after it. */
static bool read_names(matlab_names *names, matlab_workspace *space)
{
    const bool is_list = matlab_accept(space, '[');
    names->count = 0;
    do {
        if (names->count == MATLAB_MAX_NAMES ||
            (space->token.kind != MATLAB_NAME && space->token.kind != '~'))
            return false;
        names->items[names->count++] = space->token;
        matlab_advance(space);
        if (is_list)
            matlab_accept(space, ',');
    } while (is_list && !matlab_accept(space, ']'));
    return matlab_accept(space, '=');
}

static bool assign_column_name(const script *run, const matlab_token *name,
                               const column_name *column)
{
    matlab_matrix value = matlab_scalar(column ? column->value : 0);
    return matlab_assign(run->space, name, column && is_certain(run) ? &value : nullptr,
                         run->statement.start);
}

static bool assign_several(const script *run)
{
    matlab_workspace *space = run->space;
    matlab_names names;
    space->token = run->statement;
    if (!read_names(&names, space))
        return refuse(run);
    const matlab_token function = space->token;
    const column_name *column = matlab_is_name(&function, "idx_bus")    ? bus_columns
                                : matlab_is_name(&function, "idx_brch") ? branch_columns
                                                                        : nullptr;
    for (size_t i = 0; i < names.count; i++) {
        matlab_give_up(space, &function, "is not a known function");
        if (!assign_column_name(run, &names.items[i], column))
            return false;
        column = column && column[1].name ? column + 1 : nullptr;
    }
    return true;
}

static bool define_constants(const script *run, const column_name *column)
{
    for (; column->name; column++) {
        const matlab_token name = matlab_first_token(column->name);
        if (!assign_column_name(run, &name, column))
            return false;
    }
    return true;
}

/* Takes only plain names: no patterns, options or words that stand for many variables. */
static bool clear_names(const script *run)
{
    matlab_token name = matlab_next_token(&run->statement);
    do {
        if (name.kind != MATLAB_NAME ||
            matlab_is_one_of(&name, WORDS("all", "classes", "global", "java", "variables")))
            return refuse(run);
        matlab_give_up(run->space, &name, "is cleared");
        if (!matlab_assign(run->space, &name, nullptr, run->statement.start))
            return false;
        name = matlab_next_token(&name);
    } while (!matlab_ends_statement(&name));
    return true;
}

static bool run_command(const script *run)
{
    if (matlab_is_name(&run->statement, "clear"))
        return clear_names(run);
    if (matlab_is_name(&run->statement, "define_constants"))
        return define_constants(run, bus_columns) && define_constants(run, branch_columns);
    return matlab_is_one_of(&run->statement,
                            WORDS("clc", "disp", "format", "fprintf", "warning")) ||
           refuse(run);
}

static bool run_simple_statement(const script *run)
{
    matlab_workspace *space = run->space;
    if (!skip_side(run))
        return false;
    if (!matlab_accept(space, '='))
        return run_command(run);

    const matlab_token source = space->token;
    if (!skip_statement(run))
        return false;
    const matlab_token end = space->token;
    if (end.start == source.start)
        return matlab_fail(space, source.start, "nothing follows '='; is the file truncated?");
    bool ok = run->statement.kind == MATLAB_NAME ? assign_one(run, &source) : assign_several(run);
    space->token = end;
    return ok;
}

/* ---- Blocks and the function ---- */

static bool open_block(script *run)
{
    matlab_workspace *space = run->space;
    if (run->block_depth++ == 0)
        run->block = run->statement;
    matlab_advance(space);
    if (!matlab_is_name(&run->statement, "for"))
        return skip_statement(run);
    matlab_names counter;
    return (read_names(&counter, space) || refuse(run)) && !is_certain(run) &&
           matlab_assign(space, &counter.items[0], nullptr, run->statement.start) &&
           skip_statement(run);
}

static void skip_empty_statements(matlab_workspace *space)
{
    while (space->token.kind != MATLAB_END_OF_FILE && matlab_ends_statement(&space->token))
        matlab_advance(space);
}

static bool close_block(script *run)
{
    matlab_workspace *space = run->space;
    matlab_advance(space);
    if (run->block_depth) {
        run->block_depth--;
        return true;
    }
    run->has_returned = true;
    skip_empty_statements(space);
    return space->token.kind == MATLAB_END_OF_FILE || matlab_is_name(&space->token, "function") ||
           matlab_fail(space, space->token.start, "this follows the end of the case's function");
}

static bool run_statement(script *run)
{
    const matlab_token *first = &run->statement;
    if (matlab_is_one_of(first, WORDS("if", "for", "while", "switch", "try")))
        return open_block(run);
    if (matlab_is_one_of(first, WORDS("end", "endif", "endfor", "endwhile", "endswitch",
                                      "end_try_catch", "endfunction")))
        return close_block(run);
    if (run->block_depth &&
        matlab_is_one_of(first, WORDS("else", "otherwise", "break", "continue"))) {
        matlab_advance(run->space);
        return true;
    }
    if (run->block_depth && matlab_is_one_of(first, WORDS("elseif", "case", "catch")))
        return skip_statement(run);
    if (!run->block_depth && matlab_is_one_of(first, WORDS("return", "function"))) {
        run->has_returned = true;
        return true;
    }
    return run_simple_statement(run);
}

bool matlab_run(matlab_names *outputs, matlab_workspace *space)
{
    skip_empty_statements(space);
    script run = {.space = space, .statement = space->token};
    outputs->count = 0;
    if (matlab_is_name(&space->token, "function")) {
        matlab_advance(space);
        if (!read_names(outputs, space))
            return matlab_fail(space, run.statement.start, "expected: function mpc = NAME");
        if (!skip_statement(&run))
            return false;
    }
    for (skip_empty_statements(space); !run.has_returned && space->token.kind != MATLAB_END_OF_FILE;
         skip_empty_statements(space)) {
        run.statement = space->token;
        if (!run_statement(&run) || cli_get_failure()->message)
            return false;
    }
    return !run.block_depth ||
           matlab_fail(space, run.block.start, "this block has no end; is the file truncated?");
}
