#include "expression.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DEPTH = 64 };

static const char UNSUPPORTED[] = "is not plain arithmetic";

/* From the loosest binding to the tightest. */
typedef enum level { RANGE, SUM, PRODUCT, SIGN, POWER } level;

typedef struct context {
    matlab_workspace *space;
    int depth;
    bool in_table;        /* between brackets, where space separates elements */
    const size_t *extent; /* what `end` stands for, or NULL outside a subscript */
} context;

static bool evaluate(matlab_matrix *value, context in, level binding);

static context inside(context in, bool in_table)
{
    return (context){in.space, in.depth + 1, in_table, in.extent};
}

static bool expect(matlab_workspace *space, int kind)
{
    return matlab_accept(space, kind) || matlab_give_up(space, &space->token, UNSUPPORTED);
}

/* Passes `ok` on, and releases the value when it is false. */
static bool keep_if(bool ok, matlab_matrix *value, matlab_workspace *space)
{
    if (!ok)
        matlab_release(value, space);
    return ok;
}

/* ---- Tables ---- */

typedef struct table {
    matlab_matrix matrix;
    size_t count, capacity; /* of elements */
    size_t row_capacity;
    matlab_token row_start;
} table;

static bool append(table *built, matlab_workspace *space, const matlab_matrix *piece)
{
    const size_t count = matlab_count(piece);
    if (!matlab_spend_memory(space, 1, count))
        return false;
    if (built->count + count > built->capacity) {
        built->capacity = 2 * (built->count + count);
        double *grown = realloc(built->matrix.elements, built->capacity * sizeof(double));
        if (!grown)
            return cli_fail_memory();
        built->matrix.elements = grown;
    }
    for (size_t i = 0; i < count; i++)
        built->matrix.elements[built->count++] = matlab_element(piece, i);
    return true;
}

static bool end_row(table *built, matlab_workspace *space)
{
    matlab_matrix *matrix = &built->matrix;
    const size_t length = built->count - matlab_count(matrix);
    if (length == 0)
        return true;
    if (matrix->rows && length != matrix->columns)
        return matlab_give_up(space, &built->row_start,
                              length < matrix->columns
                                  ? "starts a row with fewer columns than the rows above"
                                  : "starts a row with more columns than the rows above");
    if (matrix->rows == built->row_capacity) {
        built->row_capacity = 2 * matrix->rows + 1;
        const char **grown = realloc(matrix->row_places, built->row_capacity * sizeof *grown);
        if (!grown)
            return cli_fail_memory();
        matrix->row_places = grown;
    }
    matrix->row_places[matrix->rows++] = built->row_start.start;
    matrix->columns = length;
    return true;
}

static bool ends_row(int kind)
{
    return kind == ';' || kind == '\n' || kind == ']';
}

static bool read_row(table *built, context in)
{
    matlab_workspace *space = in.space;
    built->row_start = space->token;
    while (!ends_row(space->token.kind)) {
        const matlab_token first = space->token;
        matlab_matrix piece;
        if (!evaluate(&piece, in, RANGE))
            return false;
        bool ok = piece.rows <= 1 ? append(built, space, &piece)
                                  : matlab_give_up(space, &first, "puts a table inside a table");
        matlab_release(&piece, space);
        if (!ok)
            return false;
        if (!matlab_accept(space, ',') && !space->token.follows_space &&
            !ends_row(space->token.kind))
            return matlab_give_up(space, &space->token, UNSUPPORTED);
    }
    return end_row(built, space);
}

static bool evaluate_table(matlab_matrix *value, context in)
{
    table built = {};
    bool ok = true;
    while (ok && !matlab_accept(in.space, ']'))
        ok = matlab_accept(in.space, ';') || matlab_accept(in.space, '\n') ||
             read_row(&built, inside(in, true));
    if (ok && built.count > 1) {
        *value = built.matrix;
        return true;
    }
    *value = ok && built.count ? matlab_scalar(built.matrix.elements[0]) : (matlab_matrix){};
    in.space->memory_left += built.count;
    free(built.matrix.elements);
    free(built.matrix.row_places);
    return ok;
}

/* ---- Names ---- */

static bool is_index(double number, size_t extent)
{
    return number >= 1 && number <= (double)extent && number == floor(number);
}

static bool read_subscript(matlab_subscript *subscript, context in, size_t extent, char end)
{
    matlab_workspace *space = in.space;
    const matlab_token first = space->token;
    in.extent = &extent;
    *subscript = (matlab_subscript){.count = extent, .is_all = matlab_accept(space, ':')};
    if (!subscript->is_all && !evaluate(&subscript->list, inside(in, false), RANGE))
        return false;
    bool ok = space->token.kind == end || matlab_give_up(space, &space->token, UNSUPPORTED);
    if (subscript->is_all)
        return ok;

    const matlab_matrix *list = &subscript->list;
    subscript->count = matlab_count(list);
    if (ok && list->rows > 1 && list->columns > 1)
        ok = matlab_give_up(space, &first, "starts a table used as a subscript");
    for (size_t i = 0; ok && i < subscript->count; i++)
        ok = is_index(matlab_element(list, i), extent) ||
             matlab_give_up(space, &first, "starts a subscript outside its table");
    return keep_if(ok, &subscript->list, space);
}

static bool select_elements(matlab_matrix *value, matlab_workspace *space,
                            const matlab_variable *variable, const matlab_subscript *rows,
                            const matlab_subscript *columns)
{
    if (!matlab_spend_work(space, columns->count + rows->count))
        return false;
    for (size_t j = 0; j < columns->count; j++) {
        const matlab_doubt *doubt = matlab_column_doubt(variable, matlab_index(columns, j));
        if (doubt)
            return matlab_pass_on(space, doubt);
    }
    if (!matlab_create(value, space, rows->count, columns->count))
        return false;
    double *element = matlab_elements(value);
    const matlab_matrix *from = &variable->value;
    for (size_t i = 0; i < rows->count; i++)
        for (size_t j = 0; j < columns->count; j++)
            *element++ = matlab_element(from, matlab_index(rows, i) * from->columns +
                                                  matlab_index(columns, j));
    return true;
}

static bool accept_arguments(context in)
{
    return !(in.in_table && in.space->token.follows_space) && matlab_accept(in.space, '(');
}

static bool evaluate_variable(matlab_matrix *value, context in, const matlab_variable *variable)
{
    if (variable->doubt.reason)
        return matlab_pass_on(in.space, &variable->doubt);
    matlab_subscript rows = {.count = variable->value.rows, .is_all = true};
    matlab_subscript columns = {.count = variable->value.columns, .is_all = true};
    bool ok = (!accept_arguments(in) ||
               (read_subscript(&rows, in, rows.count, ',') && expect(in.space, ',') &&
                read_subscript(&columns, in, columns.count, ')') && expect(in.space, ')'))) &&
              select_elements(value, in.space, variable, &rows, &columns);
    matlab_release(&rows.list, in.space);
    matlab_release(&columns.list, in.space);
    return ok;
}

static bool evaluate_parenthesised(matlab_matrix *value, context in)
{
    return evaluate(value, inside(in, false), RANGE) &&
           keep_if(expect(in.space, ')'), value, in.space);
}

static double negate(double x)
{
    return -x;
}

static bool apply(double (*function)(double), matlab_matrix *value, matlab_workspace *space,
                  const matlab_token *name)
{
    bool ok = matlab_spend_work(space, matlab_count(value));
    double *elements = matlab_elements(value);
    for (size_t i = 0; ok && i < matlab_count(value); i++) {
        const double result = function(elements[i]);
        ok = !isnan(result) || isnan(elements[i]) ||
             matlab_give_up(space, name, "has no real value here");
        elements[i] = result;
    }
    return keep_if(ok, value, space);
}

static bool evaluate_name(matlab_matrix *value, context in, const matlab_token *name)
{
    static const struct {
        const char *name;
        double value;
    } constants[] = {
        {"Inf", INFINITY}, {"inf", INFINITY}, {"NaN", NAN}, {"nan", NAN}, {"pi", M_PI}};
    static const struct {
        const char *name;
        double (*function)(double);
    } functions[] = {{"sqrt", sqrt}, {"abs", fabs}, {"exp", exp},   {"log", log},   {"sin", sin},
                     {"cos", cos},   {"tan", tan},  {"asin", asin}, {"acos", acos}, {"atan", atan}};

    if (in.extent && matlab_is_name(name, "end")) {
        *value = matlab_scalar((double)*in.extent);
        return true;
    }
    const matlab_variable *variable = matlab_find(in.space, name);
    if (variable)
        return evaluate_variable(value, in, variable);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (matlab_is_name(name, constants[i].name)) {
            *value = matlab_scalar(constants[i].value);
            return true;
        }
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (matlab_is_name(name, functions[i].name) && accept_arguments(in))
            return evaluate_parenthesised(value, in) &&
                   apply(functions[i].function, value, in.space, name);
    return matlab_give_up(in.space, name, "is not a known variable or function");
}

static bool evaluate_primary(matlab_matrix *value, context in)
{
    const matlab_token token = in.space->token;
    *value = matlab_scalar(token.kind == MATLAB_NUMBER ? matlab_number(&token) : 0);
    matlab_advance(in.space);
    switch (token.kind) {
    case MATLAB_NUMBER:
        return true;
    case MATLAB_NAME:
        return evaluate_name(value, in, &token);
    case '(':
        return evaluate_parenthesised(value, in);
    case '[':
        return evaluate_table(value, in);
    default:
        return matlab_give_up(in.space, &token, UNSUPPORTED);
    }
}

/* ---- Operators ---- */

static double operate(int kind, double left, double right)
{
    switch (kind) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
    case MATLAB_DOT_TIMES:
        return left * right;
    case '/':
    case MATLAB_DOT_DIVIDE:
        return left / right;
    default:
        return pow(left, right);
    }
}

/* MATLAB's *, / and ^ are those of linear algebra, unless a scalar is involved. */
static bool is_element_by_element(int kind, const matlab_matrix *left, const matlab_matrix *right)
{
    const bool left_is_scalar = matlab_count(left) == 1;
    const bool right_is_scalar = matlab_count(right) == 1;
    if (kind == '^')
        return left_is_scalar && right_is_scalar;
    if (kind == '/')
        return right_is_scalar;
    return left_is_scalar || right_is_scalar ||
           (kind != '*' && left->rows == right->rows && left->columns == right->columns);
}

static bool combine(matlab_matrix *result, matlab_workspace *space, const matlab_token *sign,
                    const matlab_matrix *left, const matlab_matrix *right)
{
    if (!is_element_by_element(sign->kind, left, right))
        return matlab_give_up(space, sign, "does not work element by element on these shapes");
    const matlab_matrix *shape = matlab_count(left) == 1 ? right : left;
    if (!matlab_create(result, space, shape->rows, shape->columns))
        return false;
    const bool is_power = sign->kind == '^' || sign->kind == MATLAB_DOT_POWER;
    double *elements = matlab_elements(result);
    for (size_t i = 0; i < matlab_count(result); i++) {
        elements[i] = operate(sign->kind, matlab_element(left, i), matlab_element(right, i));
        if (is_power && isnan(elements[i]))
            return keep_if(matlab_give_up(space, sign, "has no real value here"), result, space);
    }
    return true;
}

static bool make_range(matlab_matrix *result, matlab_workspace *space, const matlab_token *colon,
                       const matlab_matrix *first, const matlab_matrix *last)
{
    if (matlab_count(first) != 1 || matlab_count(last) != 1 || space->token.kind == ':' ||
        !is_index(first->scalar, INT32_MAX) || !is_index(last->scalar, INT32_MAX))
        return matlab_give_up(space, colon, "is not a range FIRST:LAST of subscripts");
    const size_t count = (size_t)fmax(last->scalar - first->scalar + 1, 0);
    if (!matlab_create(result, space, 1, count))
        return false;
    for (size_t i = 0; i < count; i++)
        matlab_elements(result)[i] = first->scalar + (double)i;
    return true;
}

static bool is_operator(context in, level binding)
{
    const matlab_token *token = &in.space->token;
    switch (token->kind) {
    case ':':
        return binding == RANGE;
    case '+':
    case '-':
        /* [1 -2] has two elements, and [1 - 2] one. */
        return binding == SUM &&
               !(in.in_table && token->follows_space && !matlab_next_token(token).follows_space);
    case '*':
    case '/':
    case MATLAB_DOT_TIMES:
    case MATLAB_DOT_DIVIDE:
        return binding == PRODUCT;
    case '^':
    case MATLAB_DOT_POWER:
        return binding == POWER;
    default:
        return false;
    }
}

/* Reads any signs, then what they apply to: a power, or in an exponent a primary. */
static bool evaluate_signed(matlab_matrix *value, context in, bool is_exponent)
{
    const matlab_token first = in.space->token;
    bool is_negative = false;
    for (; in.space->token.kind == '+' || in.space->token.kind == '-'; matlab_advance(in.space))
        is_negative ^= in.space->token.kind == '-';
    const bool has_sign = in.space->token.start != first.start;
    if (!(is_exponent ? evaluate_primary(value, in) : evaluate(value, in, POWER)))
        return false;
    if (is_exponent && has_sign && is_operator(in, POWER)) /* MATLAB and Octave disagree */
        return keep_if(matlab_give_up(in.space, &first, "needs parentheses"), value, in.space);
    return !is_negative || apply(negate, value, in.space, &first);
}

static bool evaluate(matlab_matrix *value, context in, level binding)
{
    *value = matlab_scalar(0);
    if (in.depth > MAX_DEPTH)
        return matlab_give_up(in.space, &in.space->token, "is nested too deeply");
    if (binding == SIGN)
        return evaluate_signed(value, in, false);
    bool ok = binding == POWER ? evaluate_primary(value, in) : evaluate(value, in, binding + 1);
    while (ok && is_operator(in, binding)) {
        const matlab_token sign = in.space->token;
        matlab_advance(in.space);
        matlab_matrix left = *value;
        matlab_matrix right = matlab_scalar(0);
        *value = matlab_scalar(0);
        ok = (binding == POWER ? evaluate_signed(&right, in, true)
                               : evaluate(&right, in, binding + 1)) &&
             (binding == RANGE ? make_range : combine)(value, in.space, &sign, &left, &right);
        matlab_release(&left, in.space);
        matlab_release(&right, in.space);
    }
    return ok;
}

bool matlab_evaluate(matlab_matrix *value, matlab_workspace *space)
{
    return evaluate(value, (context){.space = space}, RANGE) &&
           keep_if(matlab_ends_statement(&space->token) ||
                       matlab_give_up(space, &space->token, UNSUPPORTED),
                   value, space);
}

bool matlab_read_subscript(matlab_subscript *subscript, matlab_workspace *space, size_t extent,
                           char end)
{
    return read_subscript(subscript, (context){.space = space}, extent, end);
}
