/* Statements. Each is added to p->block, after any temporaries that it needs. */
#include "parser.h"

struct selection {
    const struct type *type;
    struct map seen; /* the cases so far, by their interned digits */
};

static void parse_statement(struct parser *p);

static struct stmt *add(struct parser *p, enum stmt_kind kind, struct place at, struct expr *expr)
{
    struct stmt *stmt = pc_add(p->cx, p->block, pc_stmt(p->cx, kind, at));
    stmt->expr = expr;
    return stmt;
}

static struct parser nested(struct parser *p)
{
    struct parser inside = *p;
    inside.scope = pc_new_scope(p, SCOPE_BLOCK, p->scope);
    inside.block = pc_stmt(p->cx, STMT_BLOCK, p->next->at);
    pc_descend(&inside);
    return inside;
}

static void parse_statements(struct parser *p)
{
    while (!take(p, "}")) {
        if (p->next->kind == TOKEN_END)
            pc_expected(p, "'}'");
        parse_statement(p);
    }
}

/* One statement or a braced list of them, as a block. */
static struct stmt *parse_block(struct parser *p)
{
    struct parser inside = nested(p);
    if (take(&inside, "{"))
        parse_statements(&inside);
    else
        parse_statement(&inside);
    p->next = inside.next;
    return inside.block;
}

/* A block is kept only if it holds more than the one statement. */
static void close_around(struct parser *p, const struct parser *inside)
{
    stmt_list statements = inside->block->statements;
    pc_add(p->cx, p->block, statements.count == 1 ? statements.items[0] : inside->block);
    p->next = inside->next;
}

static void skip_parentheses(struct parser *p)
{
    if (!sees(p, "("))
        pc_expected(p, "'('");
    p->next = pc_skip_group(p->next);
}

/* The branch of an `if constexpr` that is not taken need not make sense. */
static void skip_statement(struct parser *p)
{
    pc_descend(p);
    if (p->next->kind == TOKEN_PRAGMA)
        pc_skip_pragma(p);
    if (sees(p, "{")) {
        p->next = pc_skip_group(p->next);
    } else if (sees(p, "if") || sees(p, "for") || sees(p, "while") || sees(p, "switch")) {
        bool is_if = spells(p->next++, "if");
        take(p, "constexpr");
        skip_parentheses(p);
        skip_statement(p);
        if (is_if && take(p, "else"))
            skip_statement(p);
    } else {
        if (take(p, "do"))
            skip_statement(p);
        do
            p->next = pc_skip_item(p->next, false);
        while (take(p, ","));
        pc_expect(p, ";");
    }
    p->depth--;
}

/* What stands in the parentheses of an if or switch, which may declare variables. */
static struct expr *parse_header(struct parser *p)
{
    pc_expect(p, "(");
    struct expr *value = nullptr;
    while (!value) {
        struct parser ahead = *p;
        if (is_cuda(p) && pc_try_type(&ahead)) {
            struct specifiers specifiers = pc_parse_specifiers(p);
            struct declarator declarator = pc_parse_declarator(p, &specifiers);
            if (!declarator.name)
                pc_expected(p, "a name");
            struct symbol *symbol = pc_define_variable(p, &specifiers, declarator, nullptr);
            value = pc_symbol_value(p, symbol, declarator.position->at);
        } else {
            value = pc_parse_expression(p);
        }
        if (is_cuda(p) && take(p, ";")) {
            pc_add_expr(p->cx, p->block, pc_convert_explicitly(p, value, &pc_void));
            value = nullptr;
        }
    }
    pc_expect(p, ")");
    return value;
}

static void parse_branch(struct parser *p, bool is_taken)
{
    if (is_taken)
        pc_add(p->cx, p->block, parse_block(p));
    else
        skip_statement(p);
}

static void parse_constexpr_if(struct parser *p)
{
    struct expr *condition = pc_convert_to_bool(p, parse_header(p));
    bool holds = pc_require_constant(p, condition, "the condition of 'if constexpr'")->integer;
    parse_branch(p, holds);
    if (take(p, "else"))
        parse_branch(p, !holds);
}

/* A chain of else-ifs is read in a loop, as it may be long. */
static void parse_if(struct parser *p)
{
    struct parser outer = nested(p), inside = outer;
    for (bool more = true; more;) {
        struct place at = inside.next++->at;
        if (take(&inside, "constexpr")) {
            parse_constexpr_if(&inside);
            break;
        }
        struct stmt *stmt =
            add(&inside, STMT_IF, at, pc_convert_to_bool(&inside, parse_header(&inside)));
        stmt->body = parse_block(&inside);
        if (!take(&inside, "else"))
            break;
        more = sees(&inside, "if");
        stmt->otherwise = more ? pc_stmt(p->cx, STMT_BLOCK, inside.next->at) : parse_block(&inside);
        inside.block = stmt->otherwise;
        if (inside.scope->bindings.count) {
            inside.scope = pc_new_scope(p, SCOPE_BLOCK, inside.scope);
            pc_descend(&inside);
        }
    }
    outer.next = inside.next;
    close_around(p, &outer);
}

static void parse_switch(struct parser *p)
{
    struct place at = p->next++->at;
    struct parser inside = nested(p);
    struct expr *value = pc_promote_integer(p, pc_as_operand(&inside, parse_header(&inside)));
    if (!is_integral(value->type))
        INVALID(p, at, "a switch needs an integer, not '%s'", pc_show_type(p, value->type));
    struct selection selection = {.type = value->type};
    inside.selection = &selection;
    struct stmt *stmt = add(&inside, STMT_SWITCH, at, value);
    stmt->body = parse_block(&inside);
    close_around(p, &inside);
}

static void parse_case(struct parser *p)
{
    const struct lexeme *word = p->next++;
    if (!p->selection)
        INVALID(p, word->at, "'%s' outside a switch", word->text);
    struct expr *value = nullptr;
    const char *key = word->text;
    if (spells(word, "case")) {
        value = pc_require_constant(p, pc_parse_conditional(p), "a case");
        if (!is_integral(value->type))
            INVALID(p, word->at, "a case must be an integer");
        value = pc_coerce(p, value, p->selection->type);
        key = pc_name(p->cx, pc_format(p->cx, "%lld", (long long)value->integer));
    }
    if (pc_map_get(&p->selection->seen, key))
        INVALID(p, word->at, "the case '%s' appears twice", key);
    pc_map_put(p->cx, &p->selection->seen, key, p->selection);
    pc_expect(p, ":");
    add(p, STMT_CASE, word->at, value);
}

struct expr *pc_element_at(struct parser *p, struct expr *array, struct expr *index)
{
    return pc_apply_index(p, pc_copy_expr(p->cx, array, nullptr), index);
}

static struct expr *begin_counting(struct parser *p, struct stmt *loop, uint64_t count)
{
    struct place at = loop->at;
    const struct type *type = count <= INT32_MAX ? &pc_int : &pc_long;
    struct variable *counter = pc_private_variable(p->cx, "index", type);
    counter->at = at;
    p->block = add(p, STMT_BLOCK, at, nullptr);
    pc_add_declaration(p->cx, p->block, counter, pc_integer_at(p, type, 0, at));
    loop->expr = pc_binary(p->cx, OP_LESS, &pc_bool, pc_use(p->cx, counter),
                           pc_integer_at(p, type, count, at));
    loop->step = pc_unary(p->cx, OP_PRE_INCREMENT, type, pc_use(p->cx, counter));
    pc_add(p->cx, p->block, loop);
    p->block = loop->body = pc_stmt(p->cx, STMT_BLOCK, at);
    return pc_use(p->cx, counter);
}

void pc_loop_over_elements(struct parser *p, struct expr **array, struct expr **other)
{
    while ((*array)->type->kind == TYPE_ARRAY) {
        struct stmt *loop = pc_stmt(p->cx, STMT_LOOP, (*array)->at);
        struct expr *index = begin_counting(p, loop, (*array)->type->count);
        *array = pc_element_at(p, *array, index);
        if (other)
            *other = pc_element_at(p, *other, pc_copy_expr(p->cx, index, nullptr));
    }
}

static void parse_loop_body(struct parser *p, struct stmt *loop)
{
    struct parser inside = *p;
    inside.in_loop = true;
    loop->body = parse_block(&inside);
    p->next = inside.next;
}

static bool is_range_for(const struct lexeme *next)
{
    while (next->kind != TOKEN_END && !spells(next, ";") && !spells(next, ":") &&
           !spells(next, "="))
        next = pc_skip_one(next);
    return spells(next, ":");
}

/* A variable that no name in the source can find. */
static struct symbol *define_hidden(struct parser *p, const char *name, const struct type *type,
                                    struct expr *value)
{
    struct declarator declarator = {pc_format(p->cx, "%s", name), p->next - 1, type, SPACE_UNKNOWN};
    return pc_define_variable(p, &(struct specifiers){}, declarator, value);
}

/* Calls begin or end: the range's method, or else a function that takes it. */
static struct expr *range_limit(struct parser *p, struct expr *range, const char *name,
                                struct place at)
{
    if (!class_of(range->type))
        INVALID(p, at, "cannot loop over a '%s'", pc_show_type(p, range->type));
    struct call call = {.callee = {.text = pc_name(p->cx, name), .at = at}};
    call.callee.symbols = pc_find_in(p, scope_of(range->type), call.callee.text, LOOKUP_ANY);
    if (call.callee.symbols.count)
        call.object = pc_copy_expr(p->cx, range, nullptr);
    else
        call.arguments = pc_list_of(p, pc_copy_expr(p->cx, range, nullptr));
    return pc_resolve_call(p, &call);
}

/* Like begin_counting, from begin() to end(). Gives the item. */
static struct expr *begin_iterator_loop(struct parser *p, struct stmt *loop, struct expr *range)
{
    struct place at = loop->at;
    struct symbol *cursor =
        define_hidden(p, "cursor", &pc_auto_type, range_limit(p, range, "begin", at));
    struct symbol *end = define_hidden(p, "end", &pc_auto_type, range_limit(p, range, "end", at));
    loop->expr =
        pc_convert_to_bool(p, pc_apply_binary(p, OP_NOT_EQUAL, pc_symbol_value(p, cursor, at),
                                              pc_symbol_value(p, end, at)));
    loop->step = pc_apply_unary(p, OP_PRE_INCREMENT, pc_symbol_value(p, cursor, at));
    pc_add(p->cx, p->block, loop);
    p->block = loop->body = pc_stmt(p->cx, STMT_BLOCK, at);
    return pc_apply_unary(p, OP_DEREFERENCE, pc_symbol_value(p, cursor, at));
}

static struct expr *parse_range(struct parser *p)
{
    struct expr *range = pc_parse_clause(p);
    pc_expect(p, ")");
    if (range->kind == EXPR_VARIABLE && range->type->kind == TYPE_ARRAY)
        return range;
    const struct type *type = pc_reference_to(p, &pc_auto_type, true);
    if (range->type == &pc_braces_type && range->operands.count)
        type = pc_array_of(p->cx, pc_deduce_auto(p, &pc_auto_type, range->operands.items[0]), 0);
    return pc_symbol_value(p, define_hidden(p, "range", type, range), range->at);
}

static void parse_range_for(struct parser *p, struct stmt *loop)
{
    struct specifiers specifiers = pc_parse_specifiers(p);
    struct declarator declarator = pc_parse_declarator(p, &specifiers);
    if (!declarator.name)
        pc_expected(p, "a name");
    pc_expect(p, ":");
    struct expr *range = parse_range(p), *item = nullptr;
    struct parser inside = *p;
    if (range->type->kind == TYPE_ARRAY && range->type->count)
        item = pc_element_at(p, range, begin_counting(&inside, loop, range->type->count));
    else
        item = begin_iterator_loop(&inside, loop, range);
    pc_define_variable(&inside, &specifiers, declarator, item);
    inside.in_loop = true;
    pc_add(p->cx, inside.block, parse_block(&inside));
    p->next = inside.next;
}

void pc_add_return(struct parser *p, struct place at, struct expr *value)
{
    bool is_void = value && value->type->kind == TYPE_VOID;
    if (is_void)
        add(p, STMT_EXPRESSION, at, value);
    add(p, STMT_RETURN, at, is_void ? nullptr : value);
}

static void return_from_body(struct parser *p, struct place at, struct expr *value)
{
    struct routine *routine = p->body->routine;
    if (pc_holds_auto(routine->result))
        routine->result = value ? pc_deduce_auto(p, routine->result, value) : &pc_void;
    bool is_void = routine->result->kind == TYPE_VOID;
    if (is_void != (!value || value->type->kind == TYPE_VOID))
        INVALID(p, at, "'%s' must return %s", routine->function.name,
                is_void ? "nothing" : "a value");
    pc_add_return(p, at, is_void ? value : pc_returned_value(p, value, routine->result));
}

static void parse_simple_statement(struct parser *p)
{
    if (pc_starts_declaration(p)) {
        pc_parse_declaration(p);
    } else if (!take(p, ";")) {
        struct place at = p->next->at;
        struct expr *expr = pc_decay(p, pc_parse_expression(p));
        pc_expect(p, ";");
        const struct routine *routine = p->body->routine;
        if (p->next - 1 == routine->last_value && p->block == routine->function.body)
            return_from_body(p, at, expr);
        else if (!is_literal(expr))
            add(p, STMT_EXPRESSION, at, expr);
    }
}

static void parse_for_clauses(struct parser *p, struct stmt *loop)
{
    parse_simple_statement(p);
    if (!sees(p, ";"))
        loop->expr = pc_convert_to_bool(p, pc_parse_expression(p));
    pc_expect(p, ";");
    if (!sees(p, ")"))
        loop->step = pc_decay(p, pc_parse_expression(p));
    pc_expect(p, ")");
}

static struct expr *parse_loop_condition(struct parser *p)
{
    struct parser ahead = *p;
    pc_expect(&ahead, "(");
    if (pc_try_type(&ahead))
        UNSUPPORTED(p, p->next->at, "a declaration as a loop's condition");
    return pc_convert_to_bool(p, pc_parse_parenthesized(p));
}

static void parse_loop(struct parser *p, int unroll)
{
    struct stmt *loop = pc_stmt(p->cx, STMT_LOOP, p->next->at);
    struct parser inside = nested(p);
    loop->unroll = unroll;
    if (take(&inside, "for")) {
        pc_expect(&inside, "(");
        if (is_cuda(p) && is_range_for(inside.next)) {
            parse_range_for(&inside, loop);
            close_around(p, &inside);
            return;
        }
        parse_for_clauses(&inside, loop);
        parse_loop_body(&inside, loop);
    } else if (take(&inside, "while")) {
        loop->expr = parse_loop_condition(&inside);
        parse_loop_body(&inside, loop);
    } else {
        inside.next++;
        loop->tests_last = true;
        parse_loop_body(&inside, loop);
        pc_expect(&inside, "while");
        loop->expr = parse_loop_condition(&inside);
        pc_expect(&inside, ";");
    }
    pc_add(p->cx, inside.block, loop);
    close_around(p, &inside);
}

static bool starts_loop(const struct parser *p)
{
    return sees(p, "for") || sees(p, "while") || sees(p, "do");
}

static void parse_unroll_count(struct parser *p, void *unroll)
{
    *(int *)unroll = (int)pc_parse_natural(p, "an unroll count", INT32_MAX);
}

/* Like the compilers, this ignores a hint that it cannot make sense of. */
static int parse_unroll_pragma(struct parser *p)
{
    int unroll = spells(p->next + 1, "nounroll") ? 1 : UNROLL_FULLY;
    p->next += 2;
    if (p->next->kind != TOKEN_PRAGMA_END && pc_attempt(p, parse_unroll_count, &unroll))
        unroll = 0;
    pc_skip_pragma(p);
    return unroll;
}

static void parse_return(struct parser *p)
{
    struct place at = p->next++->at;
    struct expr *value = sees(p, ";")   ? nullptr
                         : sees(p, "{") ? pc_parse_braces(p)
                                        : pc_parse_expression(p);
    pc_expect(p, ";");
    return_from_body(p, at, value);
}

static void parse_jump(struct parser *p)
{
    const struct lexeme *word = p->next++;
    if (spells(word, "goto")) {
        struct stmt *jump = add(p, STMT_GOTO, word->at, nullptr);
        jump->label = pc_label(p->cx, pc_expect_identifier(p));
        PC_PUSH(p->cx, p->body->jumps, jump);
    } else if (p->in_loop || (spells(word, "break") && p->selection)) {
        add(p, spells(word, "break") ? STMT_BREAK : STMT_CONTINUE, word->at, nullptr);
    } else {
        INVALID(p, word->at, "'%s' outside a loop", word->text);
    }
    pc_expect(p, ";");
}

static void parse_label(struct parser *p)
{
    const struct lexeme *name = p->next;
    if (pc_map_get(&p->body->labels, name->text))
        INVALID(p, name->at, "the label '%s' appears twice", name->text);
    struct label *label = pc_label(p->cx, name->text);
    pc_map_put(p->cx, &p->body->labels, name->text, label);
    add(p, STMT_LABEL, name->at, nullptr)->label = label;
    p->next += 2;
}

/* Labels, pragmas and attributes. Gives how far to unroll a loop that follows. */
static int parse_prefixes(struct parser *p)
{
    for (int unroll = 0;;) {
        const struct lexeme *after = pc_skip_attributes(p->next);
        if (p->next->kind == TOKEN_PRAGMA)
            unroll = parse_unroll_pragma(p);
        else if (sees(p, "case") || sees(p, "default"))
            parse_case(p);
        else if (is_identifier(p->next) && spells(p->next + 1, ":"))
            parse_label(p);
        else if (after != p->next &&
                 (after->keyword == KEY_OTHER || spells(after, ";") || spells(after, "{")))
            p->next = after;
        else
            return unroll;
    }
}

static void parse_statement(struct parser *p)
{
    const struct lexeme *first = p->next;
    int unroll = parse_prefixes(p);
    if (sees(p, "}") && p->next != first)
        return;
    if (sees(p, "{"))
        pc_add(p->cx, p->block, parse_block(p));
    else if (sees(p, "if"))
        parse_if(p);
    else if (starts_loop(p))
        parse_loop(p, unroll);
    else if (sees(p, "switch"))
        parse_switch(p);
    else if (sees(p, "return"))
        parse_return(p);
    else if (sees(p, "break") || sees(p, "continue") || sees(p, "goto"))
        parse_jump(p);
    else
        parse_simple_statement(p);
}

void pc_parse_body(struct parser *p)
{
    pc_expect(p, "{");
    p->scope = pc_new_scope(p, SCOPE_BLOCK, p->scope);
    parse_statements(p);
    PC_EACH (jump, p->body->jumps) {
        const char *name = (*jump)->label->name;
        (*jump)->label = pc_map_get(&p->body->labels, name);
        if (!(*jump)->label)
            INVALID(p, (*jump)->at, "there is no label '%s'", name);
    }
}
