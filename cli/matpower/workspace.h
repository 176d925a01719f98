/*
 * The variables of a running case file. Only real matrices are ever computed. Whatever else a
 * statement assigns is remembered as a doubt, which is an error only if the result depends on it.
 */
#ifndef MATLAB_WORKSPACE_H
#define MATLAB_WORKSPACE_H

#include "cli/input.h"
#include "lexer.h"

typedef struct matlab_doubt {
    const char *reason;    /* completes "'TOKEN' ...". NULL: there is no doubt */
    matlab_token token;    /* where evaluation first gave up */
    const char *statement; /* the latest assignment that passed the doubt on */
} matlab_doubt;

typedef struct matlab_matrix {
    size_t rows, columns;
    double *elements; /* by rows; NULL when `scalar` is the only one */
    double scalar;
    const char **row_places; /* where each row of a table was written, or NULL */
} matlab_matrix;

typedef struct matlab_variable {
    matlab_token name;
    matlab_matrix value;
    const char *statement; /* the latest that assigned it whole */
    matlab_doubt doubt;
    matlab_doubt *column_doubts; /* or NULL */
} matlab_variable;

typedef struct matlab_workspace {
    const cli_input *input;
    matlab_variable *variables;
    size_t variable_count;
    uint64_t work_left; /* in elements, like the next; both grow with the file's size */
    size_t memory_left;
    matlab_token token; /* the next to read */
    matlab_doubt doubt; /* why the latest evaluation gave up */
} matlab_workspace;

bool matlab_open_workspace(matlab_workspace *space, const cli_input *input);
void matlab_close_workspace(matlab_workspace *space);

/* These three return false. The first ends the run, the others only the evaluation in hand. */
[[gnu::format(gnu_printf, 3, 4)]]
bool matlab_fail(const matlab_workspace *space, const char *place, const char *format, ...);
bool matlab_give_up(matlab_workspace *space, const matlab_token *token, const char *reason);
bool matlab_pass_on(matlab_workspace *space, const matlab_doubt *doubt);
/* Ends the run, because `what` depends on a doubt. */
bool matlab_fail_doubt(const matlab_workspace *space, const matlab_doubt *doubt, const char *what);

static inline void matlab_advance(matlab_workspace *space)
{
    space->token = matlab_next_token(&space->token);
}

static inline bool matlab_accept(matlab_workspace *space, int kind)
{
    bool found = space->token.kind == kind;
    if (found)
        matlab_advance(space);
    return found;
}

static inline matlab_matrix matlab_scalar(double value)
{
    return (matlab_matrix){.rows = 1, .columns = 1, .scalar = value};
}

static inline size_t matlab_count(const matlab_matrix *matrix)
{
    return matrix->rows * matrix->columns;
}

/* A scalar answers for every index. */
static inline double matlab_element(const matlab_matrix *matrix, size_t index)
{
    return matrix->elements ? matrix->elements[index] : matrix->scalar;
}

static inline double *matlab_elements(matlab_matrix *matrix)
{
    return matrix->elements ? matrix->elements : &matrix->scalar;
}

/* These give up at the file's limits. */
bool matlab_spend_work(matlab_workspace *space, uint64_t elements);
bool matlab_spend_memory(matlab_workspace *space, size_t rows, size_t columns);
bool matlab_create(matlab_matrix *matrix, matlab_workspace *space, size_t rows, size_t columns);
void matlab_release(matlab_matrix *matrix, matlab_workspace *space);

/* The variable or field of that name; else the nearest struct around it, which is in doubt. */
matlab_variable *matlab_find(matlab_workspace *space, const matlab_token *name);
/* Takes the value over. NULL assigns space->doubt. */
bool matlab_assign(matlab_workspace *space, const matlab_token *name, matlab_matrix *value,
                   const char *statement);
/* Casts space->doubt on one column. */
bool matlab_doubt_column(matlab_workspace *space, matlab_variable *variable, size_t column,
                         const char *statement);
/* NULL when the column is known. */
const matlab_doubt *matlab_column_doubt(const matlab_variable *variable, size_t column);

#endif
