/* The grammar of expressions, from the comma down to casts and prefix operators. */
#include "parser.h"

enum { MAX_CHAIN = 1000 };

struct infix {
    enum operator_kind op;
    unsigned precedence; /* 0 if there is no operator here */
    bool assigns;
};

static struct infix see_infix(const struct parser *p)
{
    static const unsigned char precedences[] = {
        [OP_OR] = 1,          [OP_AND] = 2,       [OP_BIT_OR] = 3,        [OP_BIT_XOR] = 4,
        [OP_BIT_AND] = 5,     [OP_EQUAL] = 6,     [OP_NOT_EQUAL] = 6,     [OP_LESS] = 7,
        [OP_LESS_EQUAL] = 7,  [OP_GREATER] = 7,   [OP_GREATER_EQUAL] = 7, [OP_SHIFT_LEFT] = 8,
        [OP_SHIFT_RIGHT] = 8, [OP_ADD] = 9,       [OP_SUBTRACT] = 9,      [OP_MULTIPLY] = 10,
        [OP_DIVIDE] = 10,     [OP_REMAINDER] = 10};
    const char *text = p->next->text;
    if (p->next->kind != TOKEN_PUNCTUATION || strchr(")],;", text[0]) ||
        (p->in_angles && sees(p, ">")))
        return (struct infix){};
    if (sees(p, "="))
        return (struct infix){.assigns = true};
    if (sees(p, ">") && spells(p->next + 1, ">"))
        text = ">>";
    for (enum operator_kind op = OP_ADD; op <= OP_OR; op++) {
        const char *spelling = pc_operator_texts[op];
        size_t length = spelling[1] ? 2 : 1;
        if (text[0] != spelling[0] || (length == 2 && text[1] != spelling[1]))
            continue;
        if (!text[length])
            return (struct infix){op, precedences[op], false};
        if (op <= OP_BIT_XOR && !strcmp(text + length, "="))
            return (struct infix){op, 0, true};
    }
    return (struct infix){};
}

static enum operator_kind see_prefix(const struct parser *p)
{
    for (enum operator_kind op = OP_NEGATE; p->next->kind == TOKEN_PUNCTUATION && op <= OP_ADD;
         op++)
        if (sees(p, pc_operator_texts[op]))
            return op;
    return OP_NONE;
}

static struct expr *parse_unary(struct parser *p);

static const struct type *parenthesized_type(struct parser *p)
{
    struct parser inside = *p;
    inside.in_angles = false;
    const struct type *type = take(&inside, "(") ? pc_try_type(&inside) : nullptr;
    if (type) {
        pc_expect(&inside, ")");
        p->next = inside.next;
    }
    return type;
}

static struct expr *parse_pack_size(struct parser *p)
{
    struct place at = p->next->at;
    p->next += 2;
    pc_expect(p, "(");
    const symbol_list *pack = pc_pack_named(p, pc_expect_identifier(p));
    pc_expect(p, ")");
    if (!pack)
        INVALID(p, at, "sizeof... needs a parameter pack");
    return pc_integer_at(p, &pc_ulong, pack->count, at);
}

static struct expr *parse_type_query(struct parser *p)
{
    const struct lexeme *word = p->next++;
    const struct type *type = parenthesized_type(p);
    if (!type) {
        struct parser unevaluated = pc_unevaluated(p);
        type = parse_unary(&unevaluated)->type;
        p->next = unevaluated.next;
    }
    type = referred(type);
    pc_require_complete(p, type, word->at);
    if (spells(word, "vec_step"))
        return pc_integer_at(p, &pc_int,
                             type->kind == TYPE_VECTOR ? type->bytes / type->element->bytes : 1,
                             word->at);
    if (type->kind == TYPE_ARRAY && !type->count)
        INVALID(p, word->at, "the array's length is not known");
    return pc_integer_at(p, &pc_ulong,
                         spells(word, "sizeof") ? pc_type_size(type) : pc_type_alignment(type),
                         word->at);
}

/* C's compound literal, which for an array must be a variable of its own. */
static struct expr *parse_compound_literal(struct parser *p, const struct type *type)
{
    struct expr *value = pc_convert_implicitly(p, pc_parse_braces(p), type);
    if (type->kind != TYPE_ARRAY)
        return pc_follow(p, value, type);
    struct expr *constant = pc_evaluate(p, value, EVALUATE_CONSTEXPR);
    if (!constant)
        UNSUPPORTED(p, value->at, "an array literal whose items are not constants");
    return pc_hold_array(p, constant);
}

static struct expr *parse_cast(struct parser *p, const struct type *type)
{
    struct place at = p->next->at;
    if (sees(p, "{"))
        return pc_parse_suffixes(p, parse_compound_literal(p, type));
    struct parser ahead = *p;
    if (type->kind == TYPE_VECTOR && sees(p, "(") && !parenthesized_type(&ahead))
        return pc_parse_suffixes(p, pc_vector_literal(p, type, pc_parse_call_arguments(p), at));
    return pc_convert_explicitly(p, parse_unary(p), type);
}

static void add_fold_operand(struct parser *p, void *list)
{
    struct expr *operand = parse_unary(p);
    PC_PUSH(p->cx, *(expr_list *)list, operand);
}

/* One side of a fold's dots, which may be empty. True if it holds the pack. */
static bool parse_fold_side(struct parser *p, const struct lexeme *first, const struct lexeme *end,
                            expr_list *operands)
{
    struct parser inside = *p;
    inside.next = first;
    inside.in_angles = false;
    if (pc_expand(&inside, end, add_fold_operand, operands))
        return true;
    if (first < end)
        add_fold_operand(&inside, operands);
    return false;
}

static struct expr *parse_fold(struct parser *p, const struct lexeme *dots)
{
    const struct lexeme *first = p->next + 1, *close = pc_skip_group(p->next) - 1;
    struct parser sign = *p;
    sign.in_angles = false;
    sign.next = dots == first ? dots + 1 : dots - 1;
    struct infix infix = see_infix(&sign);
    enum operator_kind op = sees(&sign, ",") ? OP_COMMA : infix.op;
    if (!op || infix.assigns || op == OP_GREATER || op == OP_SHIFT_RIGHT)
        UNSUPPORTED(p, dots->at, "a fold over this operator");
    expr_list operands = {};
    bool groups_right = parse_fold_side(p, first, dots - 1, &operands);
    parse_fold_side(p, dots + 2, close, &operands);
    p->next = close + 1;
    if (!operands.count && op < OP_AND)
        INVALID(p, dots->at, "a fold of nothing has no value");
    struct expr *result = pc_integer_at(p, &pc_bool, op == OP_AND, dots->at);
    for (size_t i = 0; i < operands.count; i++) {
        struct expr *next = operands.items[groups_right ? operands.count - 1 - i : i];
        result = !i             ? next
                 : groups_right ? pc_apply_binary(p, op, next, result)
                                : pc_apply_binary(p, op, result, next);
    }
    return result;
}

static struct expr *parse_unary(struct parser *p)
{
    pc_descend(p);
    struct expr *expr = nullptr;
    enum operator_kind op = see_prefix(p);
    const struct lexeme *dots = p->scope->is_in_template ? pc_fold_ellipsis(p->next) : nullptr;
    const struct type *type = sees(p, "(") && !dots ? parenthesized_type(p) : nullptr;
    if (dots) {
        expr = pc_parse_suffixes(p, parse_fold(p, dots));
    } else if (type) {
        expr = parse_cast(p, type);
    } else if (op) {
        p->next++;
        expr = pc_apply_unary(p, op, parse_unary(p));
    } else if (p->next->keyword == KEY_OTHER &&
               (sees(p, "sizeof") || sees(p, "vec_step") || strstr(p->next->text, "lignof"))) {
        expr = spells(p->next + 1, "...") ? parse_pack_size(p) : parse_type_query(p);
    } else {
        expr = pc_parse_postfix(p);
    }
    p->depth--;
    return expr;
}

static void lengthen_chain(struct parser *p, unsigned *length)
{
    if (++*length > MAX_CHAIN)
        pc_reject(p->cx, p->next->at, "a chain of more than %d operators, the limit", MAX_CHAIN);
}

static struct expr *parse_binary(struct parser *p, unsigned precedence)
{
    struct expr *left = parse_unary(p);
    unsigned length = 0;
    for (struct infix infix; (infix = see_infix(p)).precedence >= precedence;) {
        lengthen_chain(p, &length);
        p->next += infix.op == OP_SHIFT_RIGHT ? 2 : 1;
        left = pc_apply_binary(p, infix.op, left, parse_binary(p, infix.precedence + 1));
    }
    return left;
}

struct expr *pc_parse_conditional(struct parser *p)
{
    struct expr *condition = parse_binary(p, 1);
    if (!take(p, "?"))
        return condition;
    if (sees(p, ":"))
        UNSUPPORTED(p, p->next->at, "'?:' with no middle operand");
    pc_descend(p);
    struct expr *yes = pc_parse_expression(p);
    pc_expect(p, ":");
    struct expr *no = is_cuda(p) ? pc_parse_assignment(p) : pc_parse_conditional(p);
    p->depth--;
    return pc_apply_conditional(p, condition, yes, no);
}

struct expr *pc_parse_assignment(struct parser *p)
{
    struct expr *left = pc_parse_conditional(p);
    struct infix infix = see_infix(p);
    if (!infix.assigns)
        return left;
    p->next++;
    pc_descend(p);
    struct expr *right = infix.op ? pc_parse_assignment(p) : pc_parse_clause(p);
    p->depth--;
    return pc_apply_assignment(p, infix.op, left, right);
}

struct expr *pc_parse_expression(struct parser *p)
{
    struct expr *left = pc_parse_assignment(p);
    for (unsigned length = 0; take(p, ","); lengthen_chain(p, &length))
        left = pc_apply_binary(p, OP_COMMA, left, pc_parse_assignment(p));
    return left;
}

struct expr *pc_parse_clause(struct parser *p)
{
    return sees(p, "{") ? pc_parse_braces(p) : pc_parse_assignment(p);
}

/* In square brackets too. */
struct expr *pc_parse_parenthesized(struct parser *p)
{
    bool is_square = take(p, "[");
    if (!is_square)
        pc_expect(p, "(");

    bool in_angles = p->in_angles;
    p->in_angles = false;
    struct expr *expr = sees(p, "{") ? pc_parse_statement_expression(p) : pc_parse_expression(p);
    p->in_angles = in_angles;
    pc_expect(p, is_square ? "]" : ")");
    return expr;
}

static void add_argument(struct parser *p, void *list)
{
    struct expr *argument = pc_parse_clause(p);
    PC_PUSH(p->cx, *(expr_list *)list, argument);
}

expr_list pc_parse_call_arguments(struct parser *p)
{
    expr_list arguments = {};
    bool in_angles = p->in_angles;
    p->in_angles = false;
    pc_expect(p, "(");
    for (bool more = !sees(p, ")"); more; more = take(p, ","))
        pc_parse_item(p, add_argument, &arguments);
    pc_expect(p, ")");
    p->in_angles = in_angles;
    return arguments;
}

uint64_t pc_parse_natural(struct parser *p, const char *what, uint64_t limit)
{
    struct place at = p->next->at;
    struct expr *value = pc_require_constant(p, pc_as_operand(p, pc_parse_conditional(p)), what);
    if (!is_integral(value->type) || value->integer > limit)
        INVALID(p, at, "%s must be an integer from 0 to %llu", what, (unsigned long long)limit);
    return value->integer;
}
