/* Declarations of variables, fields and typedefs, in any scope. */
#include "parser.h"

bool pc_starts_declaration(struct parser *p)
{
    struct parser ahead = *p;
    if (p->next->keyword >= KEY_OTHER)
        return sees(p, "using") || sees(p, "namespace") || sees(p, "static_assert") ||
               sees(p, "_Static_assert");
    if (!pc_starts_type(p))
        return false;
    if (!is_cuda(p) || p->next->keyword)
        return true;
    /* T(x, y) and T{x} make a temporary, but T (*x)[n] declares. */
    pc_parse_name(&ahead);
    if (sees(&ahead, "("))
        return spells(ahead.next + 1, "*") || spells(ahead.next + 1, "&") ||
               (is_identifier(ahead.next + 1) && spells(ahead.next + 2, ")") &&
                !spells(ahead.next + 3, ".") && !spells(ahead.next + 3, "("));
    return !sees(&ahead, "{");
}

static void parse_static_assertion(struct parser *p)
{
    struct place at = p->next++->at;
    pc_expect(p, "(");
    struct expr *holds = pc_require_constant(p, pc_convert_to_bool(p, pc_parse_conditional(p)),
                                             "a static assertion");
    const char *message = "";
    if (take(p, ",") && p->next->kind == TOKEN_STRING)
        message = pc_parse_literal(p)->text;
    pc_expect(p, ")");
    pc_expect(p, ";");
    if (!holds->integer)
        INVALID(p, at, "the static assertion fails %s", message);
}

static bool is_constant(const struct type *type)
{
    return pc_qualifiers(type) == KEY_BIT(KEY_CONST);
}

static enum space variable_space(struct parser *p, const struct specifiers *specifiers,
                                 struct declarator declarator)
{
    bool is_local = pc_home_scope(p)->kind == SCOPE_BLOCK;
    if (!is_cuda(p) && (declarator.space == SPACE_GLOBAL ||
                        (!is_local && !declarator.space && !is_constant(declarator.type))))
        INVALID(p, declarator.position->at, "'%s' must be __constant in OpenCL C 1.2",
                declarator.name);
    if (declarator.space)
        return declarator.space;
    if (is_local && !has_keyword(specifiers->keywords, KEY_STATIC))
        return SPACE_PRIVATE;
    if (!is_cuda(p))
        return SPACE_CONSTANT;
    if (!is_local && !has_keyword(specifiers->keywords, KEY_DEVICE) &&
        !is_constant(referred(declarator.type)))
        INVALID(p, declarator.position->at,
                "'%s' is a host variable; it needs __device__, __constant__ or const",
                declarator.name);
    return SPACE_GLOBAL;
}

static struct symbol *declare_variable(struct parser *p, const struct specifiers *specifiers,
                                       struct declarator declarator)
{
    struct scope *home = pc_home_scope(p);
    enum space space = variable_space(p, specifiers, declarator);
    symbol_list known = pc_declared(home, declarator.name);
    PC_EACH (other, known) {
        if ((*other)->kind != SYMBOL_VARIABLE)
            continue;
        if ((home->kind == SCOPE_BLOCK && !has_keyword(specifiers->keywords, KEY_EXTERN)) ||
            !pc_alike(pc_innermost_element((*other)->type), pc_innermost_element(declarator.type)))
            INVALID(p, declarator.position->at, "'%s' is declared twice", declarator.name);
        if (pc_from_prelude((*other)->position) == pc_from_prelude(declarator.position))
            return *other;
    }
    struct symbol *symbol =
        pc_add_symbol(p, home, SYMBOL_VARIABLE, declarator.name, declarator.position);
    symbol->type = declarator.type;
    symbol->variable = PC_NEW(p->cx, struct variable);
    *symbol->variable = (struct variable){
        .name = declarator.name,
        .type = pc_stored_type(p, declarator.type),
        .space = space,
        .alignment = specifiers->alignment,
        .at = declarator.position->at,
        .is_dynamic = space == SPACE_SHARED && has_keyword(specifiers->keywords, KEY_EXTERN)};
    return symbol;
}

static void remember_constant(struct parser *p, struct symbol *symbol, struct expr *constant)
{
    pc_map_put(p->cx, &p->source->constants, symbol->variable, constant);
    if (is_literal(constant))
        symbol->value = constant;
}

static void initialize_static(struct parser *p, struct symbol *symbol, struct expr *value)
{
    struct variable *variable = symbol->variable;
    if (variable->space == SPACE_SHARED) {
        if (value)
            INVALID(p, variable->at, "the shared variable '%s' has an initialiser", symbol->name);
        return;
    }
    if (!value && pc_needs_construction(variable->type))
        value = pc_zero_value(p, variable->type, variable->at);
    if ((!value || (is_literal(value) && !value->integer)) &&
        pc_holds_function_pointer(p, variable->type))
        UNSUPPORTED(p, variable->at, "function pointers that come from the host ('%s')",
                    symbol->name);
    if (!value)
        return;
    variable->initializer = pc_evaluate(p, value, EVALUATE_ANY_FUNCTION);
    if (!variable->initializer)
        UNSUPPORTED(p, variable->at, "the initialiser of '%s', which is not made of numbers",
                    symbol->name);
    if (is_constant(variable->type))
        remember_constant(p, symbol, variable->initializer);
}

static void initialize_private(struct parser *p, struct symbol *symbol, struct expr *value,
                               bool is_constexpr)
{
    struct expr *constant =
        value && is_constant(symbol->variable->type)
            ? pc_evaluate(p, value, is_constexpr ? EVALUATE_CONSTEXPR : EVALUATE_IF_QUICK)
            : nullptr;
    if (constant)
        remember_constant(p, symbol, constant);
    pc_add_initialized(p, symbol->variable,
                       constant ? pc_copy_expr(p->cx, constant, nullptr) : value);
}

static struct expr *parse_auto_initializer(struct parser *p)
{
    if (take(p, "="))
        return pc_parse_clause(p);
    bool is_braced = take(p, "{");
    if (!is_braced && !take(p, "("))
        pc_expected(p, "an initialiser");
    struct expr *value = pc_parse_assignment(p);
    pc_expect(p, is_braced ? "}" : ")");
    return value;
}

/* The names in `auto [a, b]`, each for a member of the hidden variable. */
static void declare_bindings(struct parser *p, struct symbol *whole)
{
    const struct class_info *info = class_of(referred(whole->type));
    struct parser names = *p;
    names.next = whole->position + 1;
    if (info)
        pc_require_complete(p, info->type, names.next->at);
    size_t count = (size_t)(pc_skip_group(whole->position) - names.next) / 2;
    if (!info || info->members.count != count ||
        pc_all_declared(p, info->scope, pc_name(p->cx, "get")).count)
        UNSUPPORTED(p, names.next->at, "structured bindings to other than the members of a struct");
    PC_EACH (member, info->members) {
        pc_expose_member(p, whole, *member, pc_expect_identifier(&names));
        pc_expect(&names, --count ? "," : "]");
    }
}

struct symbol *pc_define_variable(struct parser *p, const struct specifiers *specifiers,
                                  struct declarator declarator, struct expr *value)
{
    struct place at = declarator.position->at;
    if (pc_holds_auto(declarator.type)) {
        value = value ? value : parse_auto_initializer(p);
        declarator.type = pc_deduce_auto(p, declarator.type, value);
    }
    if (has_keyword(specifiers->keywords, KEY_CONSTEXPR) ||
        (!is_cuda(p) && declarator.space == SPACE_CONSTANT))
        declarator.type = pc_qualify(p, declarator.type, KEY_BIT(KEY_CONST));
    const struct type *type = declarator.type;
    struct symbol *symbol = declare_variable(p, specifiers, declarator);
    pc_require_complete(p, type, at);
    value = value ? pc_convert_implicitly(p, value, type) : pc_parse_initializer(p, type);
    if (!value && is_reference(type))
        INVALID(p, at, "the reference '%s' has no initialiser", symbol->name);
    if (type->kind == TYPE_ARRAY && !type->count && value)
        type = pc_array_of(p->cx, type->element, value->type->count);
    if (type->kind == TYPE_ARRAY && type->count)
        symbol->variable->type = symbol->type = type;
    else if (type->kind == TYPE_ARRAY && !has_keyword(specifiers->keywords, KEY_EXTERN) &&
             !pc_home_scope(p)->owner)
        INVALID(p, at, "the array '%s' has no length", symbol->name);
    if (class_of(pc_innermost_element(type)) && class_of(pc_innermost_element(type))->has_mutable)
        symbol->variable->type = pc_without(p, type, KEY_BIT(KEY_CONST));
    if (symbol->variable->space == SPACE_PRIVATE)
        initialize_private(p, symbol, value, has_keyword(specifiers->keywords, KEY_CONSTEXPR));
    else
        initialize_static(p, symbol, value);
    if (spells(declarator.position, "["))
        declare_bindings(p, symbol);
    return symbol;
}

static struct symbol *parse_field(struct parser *p, const struct specifiers *specifiers,
                                  struct declarator declarator)
{
    struct symbol *symbol = pc_declare_field(p, pc_home_scope(p), declarator);
    struct specifiers attributes = *specifiers;
    symbol->is_mutable = has_keyword(specifiers->keywords, KEY_MUTABLE);
    PC_PUSH(p->cx, p->entry->fields, symbol);
    if (take(p, ":")) {
        if (!is_integral(declarator.type))
            INVALID(p, p->next->at, "a bit-field must be an integer");
        symbol->field->bits =
            (unsigned)pc_parse_natural(p, "a bit-field's width", 8ULL * declarator.type->bytes);
        symbol->is_unnamed = !declarator.name;
        if (!symbol->field->bits)
            UNSUPPORTED(p, p->next->at, "a bit-field of no width");
        pc_parse_attributes(p, &attributes);
    }
    if (attributes.is_packed)
        UNSUPPORTED(p, p->next->at, "the attribute 'packed' on one field");
    symbol->field->alignment = attributes.alignment;
    if (sees(p, "=") || sees(p, "{")) {
        symbol->initializer = p->next;
        p->next = pc_skip_item(p->next, false);
    }
    return symbol;
}

static void declare_typedef(struct parser *p, const struct specifiers *specifiers,
                            struct declarator declarator)
{
    declarator.type = pc_parse_function_type(p, declarator.type);
    struct class_info *info = class_of(declarator.type);
    if (info && info->is_anonymous) {
        info->record.name = info->scope->name = declarator.name;
        info->is_anonymous = false;
    }
    struct symbol *symbol =
        pc_add_symbol(p, pc_home_scope(p), SYMBOL_TYPE, declarator.name, declarator.position);
    symbol->type = declarator.type;
    symbol->space = declarator.space;
    symbol->alignment = specifiers->alignment;
}

static bool declares_field(struct parser *p, const struct specifiers *specifiers)
{
    return pc_home_scope(p)->kind == SCOPE_CLASS && p->entry && !p->entry->qualifier &&
           !(specifiers->keywords & (KEY_BIT(KEY_STATIC) | KEY_BIT(KEY_TYPEDEF)));
}

static void declare_anonymous(struct parser *p, const struct specifiers *specifiers)
{
    struct declarator declarator = {.position = p->next, .type = specifiers->type};
    if (declares_field(p, specifiers)) {
        pc_expose_members(p, parse_field(p, specifiers, declarator));
    } else if (p->body) {
        declarator.name = pc_format(p->cx, "anonymous"); /* not interned, so never found */
        declarator.space = specifiers->space;
        pc_expose_members(p, pc_define_variable(p, specifiers, declarator, nullptr));
    }
}

/* Inside a function, `T f(int)` and `T f()` only repeat what the file declares. */
static bool skip_prototype(struct parser *p)
{
    struct parser ahead = *p;
    if (!take(&ahead, "(") || pc_find_ellipsis(ahead.next, pc_skip_item(ahead.next, false)) ||
        (!sees(&ahead, ")") && !pc_try_type(&ahead)))
        return false;
    p->next = pc_skip_group(p->next);
    return true;
}

static void parse_declared(struct parser *p, struct specifiers specifiers)
{
    struct declarator declarator = pc_parse_declarator(p, &specifiers);
    bool is_field = declares_field(p, &specifiers);
    if (!declarator.name && !(is_field && sees(p, ":")))
        pc_expected(p, "a name");
    bool repeats_outer =
        p->body && has_keyword(specifiers.keywords, KEY_EXTERN) && declarator.space != SPACE_SHARED;
    if (has_keyword(specifiers.keywords, KEY_TYPEDEF))
        declare_typedef(p, &specifiers, declarator);
    else if (is_field)
        parse_field(p, &specifiers, declarator);
    else if (!skip_prototype(p) && !repeats_outer)
        pc_define_variable(p, &specifiers, declarator, nullptr);
}

void pc_parse_declaration(struct parser *p)
{
    if (sees_keyword(p, "using")) {
        pc_parse_using(p);
    } else if (sees_keyword(p, "namespace")) {
        pc_parse_namespace_alias(p);
    } else if (p->next->keyword == KEY_OTHER) {
        parse_static_assertion(p);
    } else {
        struct specifiers specifiers = pc_parse_specifiers(p);
        if (!sees(p, ";")) {
            do
                parse_declared(p, specifiers);
            while (take(p, ","));
        } else if (class_of(specifiers.type) && class_of(specifiers.type)->is_anonymous) {
            declare_anonymous(p, &specifiers);
        }
        pc_expect(p, ";");
    }
}
