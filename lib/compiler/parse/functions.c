/* Functions' signatures, and their bodies once something calls them. */
#include "parser.h"

/* What to call an operator or constructor in C. */
static const char *plain_name(struct parser *p, const char *name)
{
    if (!strcmp(name, CONSTRUCTOR_NAME))
        return pc_name(p->cx, "construct");
    const size_t length = strlen("operator");
    bool is_operator = !strncmp(name, "operator", length) && name[length] &&
                       strchr(" !%&(*+,-/<=>[^|~", name[length]);
    return is_operator ? pc_name(p->cx, "operate") : name;
}

struct routine *pc_new_routine(struct parser *p, const char *name, struct place at)
{
    struct routine *routine = PC_NEW(p->cx, struct routine);
    routine->function.name = plain_name(p, name);
    routine->function.at = at;
    routine->is_constructor = !strcmp(name, CONSTRUCTOR_NAME);
    routine->result = &pc_void;
    routine->scope = pc_new_scope(p, SCOPE_BLOCK, p->scope);
    return routine;
}

struct routine *pc_implicit_routine(struct parser *p, const char *name, struct class_info *owner)
{
    struct routine *routine = pc_new_routine(p, name, owner->record.at);
    routine->scope = pc_new_scope(p, SCOPE_BLOCK, owner->scope);
    routine->keywords = KEY_BIT(KEY_CONSTEXPR);
    pc_make_method(p, routine, owner, 0);
    return routine;
}

void pc_make_method(struct parser *p, struct routine *routine, struct class_info *owner,
                    uint64_t qualifiers)
{
    routine->owner = owner;
    routine->self = pc_qualify(p, owner->type, qualifiers);
    variable_list parameters = {};
    struct variable *self =
        pc_private_variable(p->cx, "self", pc_pointer_into(p, routine->self, SPACE_UNKNOWN));
    self->at = routine->function.at;
    PC_PUSH(p->cx, parameters, self);
    PC_EACH (parameter, routine->function.parameters)
        PC_PUSH(p->cx, parameters, *parameter);
    routine->function.parameters = parameters;
}

struct variable *pc_add_parameter(struct parser *p, struct routine *routine, const char *name,
                                  const struct type *type)
{
    struct variable *variable = pc_private_variable(p->cx, name, pc_stored_type(p, type));
    variable->at = routine->function.at;
    PC_PUSH(p->cx, routine->function.parameters, variable);
    PC_PUSH(p->cx, routine->parameters, (struct parameter){.type = pc_unqualified(p->cx, type)});
    return variable;
}

static void parse_parameter(struct parser *p, void *state)
{
    struct routine *routine = state;
    struct specifiers specifiers = pc_parse_specifiers(p);
    struct declarator declarator = pc_parse_declarator(p, &specifiers);
    const struct type *type = pc_parse_function_type(p, declarator.type);
    struct place at = declarator.position->at;
    if (signature_of(type))
        type = pc_qualify(p, &signature_of(type)->pointer, pc_qualifiers(type));
    if (pc_holds_auto(type) && routine->parameters.count < routine->arguments.count)
        type = routine->arguments.items[routine->parameters.count].type;
    else if (pc_holds_auto(type) && !routine->generic)
        UNSUPPORTED(p, at, "a parameter of type auto");
    if (type->kind == TYPE_VOID)
        INVALID(p, at, "a parameter of type void");
    if (type->kind == TYPE_ARRAY)
        type = pc_pointer_into(p, type->element, declarator.space);
    struct variable *variable =
        pc_add_parameter(p, routine, declarator.name ? declarator.name : "unnamed", type);
    variable->at = at;
    if (declarator.name) {
        struct symbol *symbol =
            pc_add_symbol(p, routine->scope, SYMBOL_VARIABLE, declarator.name, declarator.position);
        symbol->type = type;
        symbol->variable = variable;
    }
    if (take(p, "=")) {
        struct parameter *parameter = &routine->parameters.items[routine->parameters.count - 1];
        parameter->fallback = p->next;
        parameter->fallback_scope = routine->scope->parent;
        p->next = pc_skip_item(p->next, false);
    }
}

void pc_parse_parameters(struct parser *p, struct routine *routine)
{
    pc_expect(p, "(");
    struct parser inside = *p;
    inside.scope = routine->scope;
    inside.home = nullptr;
    inside.entry = nullptr;
    inside.in_angles = false;
    if (inside.next->keyword == KEY_VOID && spells(inside.next + 1, ")"))
        inside.next++;
    for (bool more = !sees(&inside, ")"); more; more = take(&inside, ",")) {
        routine->is_variadic = take(&inside, "...");
        if (routine->is_variadic)
            break;
        const struct lexeme *dots = pc_find_ellipsis(inside.next, pc_skip_item(inside.next, false));
        if (dots && is_identifier(dots + 1))
            pc_add_symbol(p, routine->scope, SYMBOL_PACK, dots[1].text, dots + 1);
        pc_parse_item(&inside, parse_parameter, routine);
    }
    p->next = inside.next;
    pc_expect(p, ")");
}

static void parse_trailing_result(struct parser *p, struct routine *routine)
{
    struct parser inside = *p;
    inside.scope = routine->scope;
    routine->result = pc_parse_type(&inside);
    p->next = inside.next;
}

uint64_t pc_parse_function_suffix(struct parser *p, struct routine *routine)
{
    struct specifiers suffix = {};
    for (;;) {
        pc_parse_attributes(p, &suffix);
        if (p->next->keyword >= KEY_CONST && p->next->keyword < KEY_OTHER)
            suffix.keywords |= KEY_BIT(p->next++->keyword);
        else if (take(p, "noexcept") || take(p, "throw"))
            p->next = sees(p, "(") ? pc_skip_group(p->next) : p->next;
        else if (take(p, "->"))
            parse_trailing_result(p, routine);
        else if (sees(p, "&") || sees(p, "&&"))
            pc_refuse(p->cx, p->next->at, "a method qualified with & or &&");
        else
            break;
    }
    if (suffix.required_block)
        routine->required_block = suffix.required_block;
    if (suffix.launch_bounds)
        routine->launch_bounds = suffix.launch_bounds;
    return suffix.keywords;
}

static const struct type *parse_result(struct parser *p, struct specifiers *specifiers)
{
    const struct entry *entry = p->entry;
    if (specifiers->type)
        return pc_parse_declarator(p, specifiers).type;
    p->next = entry->after_name;
    if (strcmp(entry->key, CONVERSION_NAME) != 0)
        return &pc_void;
    struct parser inside = *p;
    inside.next = entry->name + 1;
    return pc_parse_type(&inside);
}

struct routine *pc_parse_signature(struct parser *p)
{
    const struct entry *entry = p->entry;
    struct routine *routine = pc_new_routine(p, entry->key, entry->name->at);
    struct specifiers specifiers = pc_parse_specifiers(p);
    routine->result = parse_result(p, &specifiers);
    routine->keywords = specifiers.keywords;
    routine->launch_bounds = specifiers.launch_bounds;
    routine->required_block = specifiers.required_block;
    pc_parse_parameters(p, routine);
    uint64_t qualifiers = pc_parse_function_suffix(p, routine);
    if (routine->result->kind == TYPE_ARRAY)
        INVALID(p, routine->function.at, "a function cannot return an array");
    struct class_info *owner = pc_home_scope(p)->owner;
    if (owner && !(specifiers.keywords & (KEY_BIT(KEY_STATIC) | KEY_BIT(KEY_FRIEND))))
        pc_make_method(p, routine, owner, qualifiers);
    else if (!specifiers.type)
        pc_expected(p, "a type");
    if (take(p, "=")) {
        routine->is_deleted = sees(p, "delete");
        routine->is_defaulted = sees(p, "default");
    } else if (sees(p, "{") || sees(p, ":")) {
        routine->body = p->next;
    } else if (!sees(p, ";") && !sees(p, ",")) {
        pc_expected(p, "'{' or ';'");
    }
    return routine;
}

bool pc_same_parameters(const struct routine *a, const struct routine *b)
{
    bool are_same = a->parameters.count == b->parameters.count;
    for (size_t i = 0; are_same && i < a->parameters.count; i++)
        are_same = pc_identical(a->parameters.items[i].type, b->parameters.items[i].type);
    return are_same;
}

bool pc_same_signature(const struct routine *a, const struct routine *b)
{
    return pc_same_parameters(a, b) && (!a->self || !b->self || pc_identical(a->self, b->self));
}

void pc_adopt_body(struct routine *routine, const struct routine *definition)
{
    routine->body = definition->body;
    routine->is_defaulted = definition->is_defaulted;
    routine->scope = definition->scope;
    routine->function.at = definition->function.at;
    routine->keywords |= definition->keywords;
    if (definition->launch_bounds)
        routine->launch_bounds = definition->launch_bounds;
    if (definition->required_block)
        routine->required_block = definition->required_block;
    /* Outside its class, a static method looks as if it took `this`. */
    variable_list *ours = &routine->function.parameters;
    const variable_list *theirs = &definition->function.parameters;
    for (size_t i = 1; i <= routine->parameters.count; i++)
        ours->items[ours->count - i] = theirs->items[theirs->count - i];
}

static void redeclare(struct parser *p, struct routine *routine, const struct routine *again)
{
    if (routine->body && again->body && !p->entry->qualifier)
        pc_reject(p->cx, again->function.at, "'%s' is defined twice", p->entry->key);
    if (again->body || again->is_defaulted)
        pc_adopt_body(routine, again);
    for (size_t i = 0; i < routine->parameters.count; i++)
        if (again->parameters.items[i].fallback)
            routine->parameters.items[i] = again->parameters.items[i];
}

void pc_declare_function(struct parser *p)
{
    const struct entry *entry = p->entry;
    struct routine *routine = pc_parse_signature(p);
    symbol_list known = pc_declared(pc_home_scope(p), entry->key);
    bool is_conversion = !strcmp(entry->key, CONVERSION_NAME);
    PC_EACH (symbol, known) {
        if ((*symbol)->kind != SYMBOL_FUNCTION || (*symbol)->home != pc_home_scope(p) ||
            pc_from_prelude((*symbol)->position) != pc_from_prelude(entry->name))
            continue;
        struct routine *other = (*symbol)->routine;
        if (pc_same_signature(other, routine) &&
            (!is_conversion || pc_identical(other->result, routine->result))) {
            redeclare(p, other, routine);
            return;
        }
    }
    pc_add_symbol(p, pc_home_scope(p), SYMBOL_FUNCTION, entry->key, entry->name)->routine = routine;
}

const struct type *pc_result_type(struct parser *p, const struct routine *routine)
{
    return pc_unqualified(p->cx, pc_stored_type(p, routine->result));
}

struct expr *pc_forwarding_call(struct parser *p, const struct routine *caller,
                                struct routine *callee, struct expr *self)
{
    const struct function *from = &caller->function;
    struct expr *call = pc_expr(p->cx, EXPR_CALL, pc_result_type(p, callee), from->at);
    call->function = &callee->function;
    if (self)
        PC_PUSH(p->cx, call->operands, self);
    for (size_t i = 1; i < from->parameters.count; i++)
        PC_PUSH(p->cx, call->operands, pc_use_at(p, from->parameters.items[i], from->at));
    return call;
}

void pc_define_function(struct parser *p, struct routine *routine, struct place used_at)
{
    struct function *function = &routine->function;
    if (routine->definition != NOT_STARTED)
        return;
    if (routine->pattern)
        pc_find_template_body(p, routine);
    if (!routine->body && !routine->is_defaulted)
        pc_raise(p, pc_failure(p, FAILURE_UNKNOWN_NAME, used_at,
                               "'%s' is declared but never defined", function->name));
    routine->definition = STARTED;
    struct body body = {.routine = routine};
    struct parser inside = pc_detour(p, routine->body ? routine->body : p->next, routine->scope);
    inside.body = &body;
    inside.trap = nullptr; /* an error in a body never just rules out a template */
    function->body = inside.block;
    function->is_noinline = has_keyword(routine->keywords, KEY_NOINLINE);
    if (routine->owner)
        pc_complete_class(&inside, routine->owner);
    PC_EACH (parameter, function->parameters)
        pc_require_complete(&inside, (*parameter)->type, (*parameter)->at);
    if (routine->is_constructor)
        pc_initialize_members(&inside, routine);
    if (routine->body) {
        pc_parse_body(&inside);
        pc_check_certainty(&inside, routine->body);
    }
    if (pc_holds_auto(routine->result))
        routine->result = &pc_void;
    function->result = pc_result_type(p, routine);
    routine->definition = FINISHED;
}
