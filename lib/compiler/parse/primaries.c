/* Names, calls, members and the other forms that bind tightest. */
#include "../builtins/builtins.h"
#include "parser.h"

static struct expr *geometry_axis(struct parser *p, enum geometry geometry, unsigned axis,
                                  struct place at)
{
    struct expr *expr = pc_expr(p->cx, EXPR_GEOMETRY, &pc_uint, at);
    expr->geometry = geometry;
    expr->operands = pc_list_of(p, pc_integer(p->cx, &pc_uint, axis));
    return expr;
}

static struct expr *parse_geometry(struct parser *p, enum geometry geometry, struct place at)
{
    static const char *const axes[] = {"x", "y", "z"};
    for (unsigned axis = 0; axis < 3; axis++)
        if (sees(p, ".") && spells(p->next + 1, axes[axis])) {
            p->next += 2;
            return geometry_axis(p, geometry, axis, at);
        }
    bool is_size = geometry == GEOMETRY_BLOCK_SIZE || geometry == GEOMETRY_GRID_SIZE;
    struct name_use type = {.text = pc_name(p->cx, is_size ? "dim3" : "uint3"), .at = at};
    type.symbols = pc_find_in(p, p->source->global, type.text, LOOKUP_QUALIFIER);
    if (!pc_named_type(&type))
        pc_unknown_name(p, &type);
    struct expr *braces = pc_expr(p->cx, EXPR_INITIALIZER, &pc_braces_type, at);
    for (unsigned axis = 0; axis < 3; axis++)
        PC_PUSH(p->cx, braces->operands, geometry_axis(p, geometry, axis, at));
    return pc_from_braces(p, braces, pc_named_type(&type)->type);
}

static struct expr *parse_offsetof(struct parser *p, struct place at)
{
    pc_expect(p, "(");
    struct expr whole = {.kind = EXPR_VARIABLE, .type = pc_parse_type(p), .at = at};
    whole.variable = pc_private_variable(p->cx, "whole", whole.type);
    pc_expect(p, ",");
    struct expr *part = pc_parse_suffixes(p, pc_parse_member(p, &whole));
    pc_expect(p, ")");
    uint64_t offset = 0;
    for (; part != &whole; part = part->operands.items[0]) {
        if (part->kind == EXPR_MEMBER)
            offset += part->field->offset;
        else if (part->kind == EXPR_INDEX && part->operands.items[1]->kind == EXPR_INTEGER)
            offset += part->operands.items[1]->integer * pc_type_size(part->type);
        else if (part->kind != EXPR_CAST || part->operands.items[0]->type->kind != TYPE_ARRAY)
            UNSUPPORTED(p, at, "this use of offsetof");
    }
    return pc_integer_at(p, &pc_ulong, offset, at);
}

/* A name that needs no declaration; or NULL. */
static struct expr *parse_predefined(struct parser *p, const struct name_use *use)
{
    static const char *const geometries[] = {[GEOMETRY_THREAD_INDEX] = "threadIdx",
                                             [GEOMETRY_BLOCK_SIZE] = "blockDim",
                                             [GEOMETRY_BLOCK_INDEX] = "blockIdx",
                                             [GEOMETRY_GRID_SIZE] = "gridDim"};
    for (enum geometry geometry = 0; is_cuda(p) && geometry <= GEOMETRY_GRID_SIZE; geometry++)
        if (!strcmp(use->text, geometries[geometry]))
            return parse_geometry(p, geometry, use->at);
    if (is_cuda(p) && !strcmp(use->text, "warpSize"))
        return pc_integer_at(p, &pc_int, 32, use->at);
    if (!strcmp(use->text, "__builtin_offsetof"))
        return parse_offsetof(p, use->at);
    if (p->body && (!strcmp(use->text, "__func__") || !strcmp(use->text, "__FUNCTION__"))) {
        struct text name = {};
        pc_append(p->cx, &name, p->body->routine->function.name);
        return pc_string_literal(p, name, use->at);
    }
    return nullptr;
}

static struct expr *parse_functional_cast(struct parser *p, const struct type *type)
{
    struct place at = p->next->at;
    if (!is_cuda(p))
        INVALID(p, at, "the type '%s' is not a value", pc_show_type(p, type));
    if (sees(p, "{"))
        return pc_follow(p, pc_convert_implicitly(p, pc_parse_braces(p), type), type);
    return pc_construct(p, type, pc_parse_call_arguments(p), at);
}

static struct expr *parse_call(struct parser *p, struct name_use callee, struct expr *object)
{
    if (sees(p, "<<") && spells(p->next + 1, "<"))
        UNSUPPORTED(p, callee.at, "launching one kernel from another");
    if (!sees(p, "(") && callee.symbols.count &&
        callee.symbols.items[0]->kind == SYMBOL_BROKEN_FUNCTION)
        pc_raise(p, callee.symbols.items[0]->failure);
    if (!sees(p, "("))
        return pc_function_value(p, &callee);
    struct call call = {
        .callee = callee, .object = object, .arguments = pc_parse_call_arguments(p)};
    return pc_resolve_call(p, &call);
}

static struct expr *parse_named(struct parser *p, struct name_use use)
{
    if (!use.symbols.count) {
        struct expr *predefined = parse_predefined(p, &use);
        if (predefined)
            return predefined;
        if (!sees(p, "(") && !pc_is_builtin(p->cx, use.text))
            pc_unknown_name(p, &use);
        return parse_call(p, use, nullptr);
    }
    struct symbol *symbol = use.symbols.items[0];
    if (pc_named_type(&use))
        return parse_functional_cast(p, symbol->type);
    if (symbol->kind < SYMBOL_FUNCTION)
        return pc_symbol_value(p, symbol, use.at);
    const struct class_info *owner = symbol->home->owner;
    return parse_call(p, use, owner ? pc_implied_object(p, owner) : nullptr);
}

static struct expr *parse_named_cast(struct parser *p)
{
    bool reinterprets = spells(p->next++, "reinterpret_cast");
    pc_expect(p, "<");
    const struct type *type = pc_parse_type(p);
    pc_expect(p, ">");
    struct expr *operand = pc_parse_parenthesized(p);
    return reinterprets ? pc_reinterpret_cast(p, operand, type)
                        : pc_convert_explicitly(p, operand, type);
}

static struct expr *parse_keyword(struct parser *p)
{
    struct place at = p->next->at;
    if (p->next->keyword <= KEY_TYPENAME)
        return parse_functional_cast(p, pc_parse_specifiers(p).type);
    if (sees(p, "true") || sees(p, "false"))
        return pc_integer_at(p, &pc_bool, spells(p->next++, "true"), at);
    if (take(p, "nullptr"))
        return pc_integer_at(p, pc_pointer_into(p, &pc_void, SPACE_UNKNOWN), 0, at);
    if (sees(p, "static_cast") || sees(p, "const_cast") || sees(p, "reinterpret_cast"))
        return parse_named_cast(p);
    if (!take(p, "this"))
        pc_expected(p, "an expression");
    struct expr *self = pc_implied_object(p, nullptr);
    if (!self)
        INVALID(p, at, "'this' outside a method");
    return pc_take_address(p, self);
}

static struct expr *parse_primary(struct parser *p)
{
    enum token_kind kind = p->next->kind;
    if (pc_starts_name(p->next))
        return parse_named(p, pc_parse_name(p));
    if (kind == TOKEN_NUMBER || kind == TOKEN_CHARACTER || kind == TOKEN_STRING)
        return pc_parse_literal(p);
    if (p->next->keyword)
        return parse_keyword(p);
    if (is_cuda(p) && sees(p, "["))
        return pc_parse_lambda(p);
    if (!sees(p, "("))
        pc_expected(p, "an expression");
    /* (max)(a, b) keeps a macro from expanding. */
    struct parser inside = *p;
    inside.in_angles = false;
    if (pc_starts_name(++inside.next)) {
        struct name_use use = pc_parse_name(&inside);
        if (take(&inside, ")") && sees(&inside, "(")) {
            p->next = inside.next;
            return parse_named(p, use);
        }
    }
    return pc_parse_parenthesized(p);
}

static struct name_use parse_member_name(struct parser *p, struct class_info *info)
{
    p->next += sees_keyword(p, "template");
    if (sees(p, "~"))
        UNSUPPORTED(p, p->next->at, "calling a destructor");
    if (spells(p->next + 1, "::")) {
        struct parser inside = *p;
        if (pc_find_in(p, info->scope, p->next->text, LOOKUP_QUALIFIER).count)
            inside.scope = info->scope;
        struct name_use use = pc_parse_name(&inside);
        p->next = inside.next;
        return use;
    }
    struct name_use use = {.at = p->next->at, .qualifier = info->scope};
    use.text = sees_keyword(p, "operator") ? pc_take_operator_name(p) : pc_expect_identifier(p);
    if (!strcmp(use.text, CONVERSION_NAME))
        UNSUPPORTED(p, use.at, "calling a conversion operator by name");
    use.symbols = pc_find_in(p, info->scope, use.text, LOOKUP_ANY);
    pc_parse_function_arguments(p, &use);
    return use;
}

struct expr *pc_parse_member(struct parser *p, struct expr *object)
{
    if (object->type->kind == TYPE_VECTOR)
        return pc_select_components(p, object, pc_expect_identifier(p));
    if (!class_of(object->type))
        INVALID(p, p->next->at, "'%s' has no members", pc_show_type(p, object->type));
    pc_require_complete(p, object->type, p->next->at);
    struct name_use use = parse_member_name(p, class_of(object->type));
    if (!use.symbols.count)
        pc_unknown_name(p, &use);
    struct symbol *symbol = use.symbols.items[0];
    if (symbol->kind == SYMBOL_FIELD)
        return pc_select_field(p, object, symbol);
    if (symbol->kind == SYMBOL_BROKEN)
        pc_raise(p, symbol->failure);
    if (symbol->kind >= SYMBOL_FUNCTION)
        return parse_call(p, use, object);
    struct expr *value = pc_symbol_value(p, symbol, use.at);
    return object->kind == EXPR_VARIABLE || object->op == OP_DEREFERENCE
               ? value
               : pc_sequence(p, pc_cast(p->cx, &pc_void, object), value);
}

static struct expr *follow_arrow(struct parser *p, struct expr *expr)
{
    for (struct expr *call; (call = pc_call_operator(p, "->", expr, (expr_list){})); expr = call)
        pc_descend(p);
    expr = pc_decay(p, expr);
    if (expr->type->kind != TYPE_POINTER)
        INVALID(p, p->next->at, "'->' needs a pointer, not '%s'", pc_show_type(p, expr->type));
    return pc_pointee(p, expr);
}

static struct expr *call_object(struct parser *p, struct expr *object)
{
    if (is_function_pointer(object->type))
        return pc_call_through(p, object, pc_parse_call_arguments(p));
    if (!class_of(object->type))
        INVALID(p, p->next->at, "a '%s' cannot be called", pc_show_type(p, object->type));
    struct name_use callee = {.text = pc_name(p->cx, "operator()"),
                              .at = p->next->at,
                              .qualifier = scope_of(object->type)};
    callee.symbols = pc_find_in(p, callee.qualifier, callee.text, LOOKUP_ANY);
    return parse_call(p, callee, object);
}

struct expr *pc_parse_suffixes(struct parser *p, struct expr *expr)
{
    for (unsigned depth = p->depth;; pc_descend(p)) {
        if (sees(p, "[")) {
            expr = pc_apply_index(p, expr, pc_parse_parenthesized(p));
        } else if (take(p, ".")) {
            expr = pc_parse_member(p, expr);
        } else if (take(p, "->")) {
            expr = pc_parse_member(p, follow_arrow(p, expr));
        } else if (sees(p, "(")) {
            expr = call_object(p, expr);
        } else if (sees(p, "++") || sees(p, "--")) {
            expr = pc_apply_unary(
                p, spells(p->next++, "++") ? OP_POST_INCREMENT : OP_POST_DECREMENT, expr);
        } else {
            p->depth = depth;
            return expr;
        }
    }
}

struct expr *pc_parse_postfix(struct parser *p)
{
    return pc_parse_suffixes(p, parse_primary(p));
}
