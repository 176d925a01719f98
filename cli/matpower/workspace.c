#include "workspace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_VARIABLES = 1000,
    SPARE_ELEMENTS = 1 << 20, /* what even the smallest file may hold */
    PASSES = 32,              /* how often a file may go over all that it may hold */
    DOUBT_ELEMENTS = sizeof(matlab_doubt) / sizeof(double),
    QUOTED_LENGTH = 40,
};

bool matlab_open_workspace(matlab_workspace *space, const cli_input *input)
{
    const size_t elements = 2 * input->size + SPARE_ELEMENTS;
    *space = (matlab_workspace){
        .input = input,
        .variables = calloc(MAX_VARIABLES, sizeof(matlab_variable)),
        .work_left = (uint64_t)PASSES * elements,
        .memory_left = elements,
        .token = matlab_first_token(input->data),
    };
    return space->variables || cli_fail_memory();
}

static void clear_variable(matlab_workspace *space, matlab_variable *variable)
{
    if (variable->column_doubts)
        space->memory_left += variable->value.columns * DOUBT_ELEMENTS;
    free(variable->column_doubts);
    matlab_release(&variable->value, space);
    *variable = (matlab_variable){.name = variable->name};
}

void matlab_close_workspace(matlab_workspace *space)
{
    for (size_t i = 0; i < space->variable_count; i++)
        clear_variable(space, &space->variables[i]);
    free(space->variables);
}

bool matlab_fail(const matlab_workspace *space, const char *place, const char *format, ...)
{
    char story[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(story, sizeof story, format, values);
    va_end(values);
    return cli_fail("%s:%zu: %s", space->input->name, matlab_line_of(space->input->data, place),
                    story);
}

bool matlab_give_up(matlab_workspace *space, const matlab_token *token, const char *reason)
{
    return matlab_pass_on(space, &(matlab_doubt){.reason = reason, .token = *token});
}

bool matlab_pass_on(matlab_workspace *space, const matlab_doubt *doubt)
{
    space->doubt = *doubt;
    return false;
}

bool matlab_fail_doubt(const matlab_workspace *space, const matlab_doubt *doubt, const char *what)
{
    const matlab_token *token = &doubt->token;
    char quoted[QUOTED_LENGTH + 3] = "the line's end";
    if (token->kind >= 0x7f && token->kind <= 0xff)
        strcpy(quoted, "a character beyond ASCII");
    else if (token->kind != '\n' && token->kind != MATLAB_END_OF_FILE)
        snprintf(quoted, sizeof quoted, "'%.*s'",
                 token->length < QUOTED_LENGTH ? (int)token->length : QUOTED_LENGTH, token->start);
    return matlab_fail(space, doubt->statement, "cannot work out %s: on line %zu, %s %s", what,
                       matlab_line_of(space->input->data, token->start), quoted, doubt->reason);
}

bool matlab_spend_work(matlab_workspace *space, uint64_t elements)
{
    if (elements > space->work_left)
        return matlab_give_up(space, &space->token, "is past the limit on a case file's work");
    space->work_left -= elements;
    return true;
}

bool matlab_spend_memory(matlab_workspace *space, size_t rows, size_t columns)
{
    if (columns && rows > space->memory_left / columns)
        return matlab_give_up(space, &space->token, "is past the limit on a case file's memory");
    if (!matlab_spend_work(space, rows * columns))
        return false;
    space->memory_left -= rows * columns;
    return true;
}

bool matlab_create(matlab_matrix *matrix, matlab_workspace *space, size_t rows, size_t columns)
{
    *matrix = matlab_scalar(0);
    if (rows == 1 && columns == 1)
        return true;
    if (!matlab_spend_memory(space, rows, columns))
        return false;
    double *elements = calloc(rows * columns + 1, sizeof(double));
    if (!elements)
        return cli_fail_memory();
    *matrix = (matlab_matrix){.rows = rows, .columns = columns, .elements = elements};
    return true;
}

void matlab_release(matlab_matrix *matrix, matlab_workspace *space)
{
    if (matrix->elements)
        space->memory_left += matlab_count(matrix);
    free(matrix->elements);
    free(matrix->row_places);
    *matrix = matlab_scalar(0);
}

/* Whether inner is outer itself or one of its fields. */
static bool contains(const matlab_token *outer, const matlab_token *inner)
{
    return outer->length <= inner->length &&
           (outer->length == inner->length || inner->start[outer->length] == '.') &&
           memcmp(outer->start, inner->start, outer->length) == 0;
}

matlab_variable *matlab_find(matlab_workspace *space, const matlab_token *name)
{
    matlab_variable *nearest = nullptr;
    for (size_t i = 0; i < space->variable_count; i++) {
        matlab_variable *variable = &space->variables[i];
        if (!contains(&variable->name, name))
            continue;
        if (variable->name.length == name->length)
            return variable;
        if (variable->doubt.reason && (!nearest || variable->name.length > nearest->name.length))
            nearest = variable;
    }
    return nearest;
}

static void cast_doubt(matlab_doubt *doubt, const matlab_workspace *space, const char *statement)
{
    *doubt = space->doubt;
    doubt->statement = statement;
}

bool matlab_assign(matlab_workspace *space, const matlab_token *name, matlab_matrix *value,
                   const char *statement)
{
    if (value)
        matlab_give_up(space, name, "loses its fields");
    matlab_variable *target = nullptr;
    for (size_t i = 0; i < space->variable_count; i++) {
        matlab_variable *variable = &space->variables[i];
        if (!contains(name, &variable->name))
            continue;
        clear_variable(space, variable);
        cast_doubt(&variable->doubt, space, statement);
        if (variable->name.length == name->length)
            target = variable;
    }
    if (!target && space->variable_count == MAX_VARIABLES) {
        if (value)
            matlab_release(value, space);
        return matlab_fail(space, statement, "more than %d variables and fields", MAX_VARIABLES);
    }
    if (!target)
        target = &space->variables[space->variable_count++];
    *target = (matlab_variable){.name = *name, .statement = statement};
    if (value)
        target->value = *value;
    else
        cast_doubt(&target->doubt, space, statement);
    return true;
}

bool matlab_doubt_column(matlab_workspace *space, matlab_variable *variable, size_t column,
                         const char *statement)
{
    if (!variable->column_doubts) {
        if (!matlab_spend_memory(space, variable->value.columns, DOUBT_ELEMENTS))
            return false;
        variable->column_doubts = calloc(variable->value.columns, sizeof(matlab_doubt));
        if (!variable->column_doubts)
            return cli_fail_memory();
    }
    if (!variable->column_doubts[column].reason)
        cast_doubt(&variable->column_doubts[column], space, statement);
    return true;
}

const matlab_doubt *matlab_column_doubt(const matlab_variable *variable, size_t column)
{
    const matlab_doubt *doubts = variable->column_doubts;
    return doubts && doubts[column].reason ? &doubts[column] : nullptr;
}
