/*
 * The parser's insides.
 *
 * Nothing is parsed until it is needed. A namespace or class is first outlined: split into entries
 * by matching brackets, each filed under the names that it seems to declare. Looking a name up
 * parses its entries, and a function's body waits until the kernel is seen to call it. A template
 * is only its text, parsed again with its parameters bound, so no type is ever dependent.
 */
#ifndef PC_COMPILER_PARSER_H
#define PC_COMPILER_PARSER_H

#include "../queries.h"
#include "symbols.h"

struct packing {
    const struct lexeme *from;
    unsigned bytes;
};

/* A name as written, perhaps qualified, and what it refers to. */
struct name_use {
    const char *text;
    struct place at;
    struct scope *qualifier;
    symbol_list symbols;
    bool has_arguments;
    argument_list arguments; /* a function template's */
};

/* What the whole parse shares. */
struct source {
    const struct tokens *tokens;
    const struct lexeme *first, *kernel_name;
    struct scope *global, *std;
    PC_LIST(struct packing) packings;
    entry_list kernels;
    struct map out_of_line; /* from a name to the entries that define it as A::name */
    struct map constants;   /* from a variable to its value */
    struct map folded;      /* from a literal to the symbol that it stands for */
    struct map temporaries, written_zeros; /* sets */
    struct map overloads; /* from an expression of pc_overloads_type to its name_use */
    PC_LIST(struct signature *) signatures;
    uint64_t work_left, functions_numbered;
    unsigned instances, visit;
    struct {
        const struct lexeme *start, *end;
        struct scope *scope;
        struct name_use use;
    } last_name; /* looking ahead would otherwise double the work at each level */
};

/* The function being defined. */
struct body {
    struct routine *routine;
    struct map labels;
    stmt_list jumps;
    const char *only_name_returned; /* found when first needed */
};

/* A cursor. To look ahead or to read elsewhere, copy it. */
struct parser {
    struct context *cx;
    struct source *source;
    const struct lexeme *next;
    struct scope *scope; /* where names are looked up */
    struct scope *home;  /* where they are declared, if that is elsewhere */
    struct entry *entry;
    struct stmt *block; /* takes statements, and the declarations of temporaries */
    struct body *body;
    struct trap *trap;
    struct selection *selection; /* the innermost switch */
    bool in_loop, in_angles, is_unevaluated;
    unsigned depth, detours;
};

struct specifiers {
    const struct type *type; /* NULL for a constructor or conversion */
    uint64_t keywords;
    enum space space;
    unsigned alignment, type_alignment; /* asked for here, and by a typedef */
    bool is_packed;
    const char *native;
    const struct lexeme *launch_bounds, *required_block;
};

struct declarator {
    const char *name; /* or NULL */
    const struct lexeme *position;
    const struct type *type;
    enum space space;
};

/* A call whose function is yet to be chosen. */
struct call {
    struct name_use callee;
    struct expr *object;
    bool object_is_operand; /* so a non-member takes it as its first argument */
    bool assigns;           /* it is operator= or the like */
    bool is_implicit;       /* explicit constructors are out */
    bool is_conversion;     /* and so is a second conversion of the user's */
    expr_list arguments;
};

struct choice {
    struct routine *routine; /* NULL if none fits */
    bool is_exact, is_ambiguous;
};

enum rank {
    RANK_EXACT,
    RANK_TO_UNDERLYING, /* from an enum that has a fixed type */
    RANK_PROMOTION,
    RANK_CONVERSION, /* and one more for each further step to a base */
    RANK_TO_VOID_POINTER = RANK_CONVERSION + 256,
    RANK_FAR_CONVERSION,
    RANK_USER, /* plus the rank of what follows a conversion function */
    RANK_ELLIPSIS = 2 * RANK_USER,
    RANK_NONE,
};

typedef void parse_action(struct parser *p, void *state);

enum lookup { LOOKUP_ANY, LOOKUP_TAG, LOOKUP_QUALIFIER };

#define CONSTRUCTOR_NAME "constructor "
#define CONVERSION_NAME "operator "
#define DESTRUCTOR_NAME "destructor "

static inline bool spells(const struct lexeme *lexeme, const char *text)
{
    return lexeme->text[0] == text[0] && !strcmp(lexeme->text, text);
}

static inline bool is_identifier(const struct lexeme *lexeme)
{
    return lexeme->kind == TOKEN_NAME && !lexeme->keyword;
}

static inline bool sees(const struct parser *p, const char *text)
{
    return spells(p->next, text);
}

static inline bool take(struct parser *p, const char *text)
{
    if (!sees(p, text))
        return false;
    p->next++;
    return true;
}

/* For a word that C++ reserves and OpenCL C does not. */
static inline bool sees_keyword(const struct parser *p, const char *text)
{
    return p->next->keyword && sees(p, text);
}

static inline bool is_cuda(const struct parser *p)
{
    return p->cx->request->language == DIALECT_CUDA;
}

static inline bool has_keyword(uint64_t keywords, enum keyword keyword)
{
    return keywords & KEY_BIT(keyword);
}

static inline struct class_info *class_of(const struct type *type)
{
    return type->kind == TYPE_RECORD ? (struct class_info *)type->record : nullptr;
}

static inline struct class_info *enum_of(const struct type *type)
{
    return type->kind == TYPE_INTEGER ? (struct class_info *)type->record : nullptr;
}

static inline struct signature *signature_of(const struct type *type)
{
    return type->record ? ((struct class_info *)type->record)->signature : nullptr;
}

static inline bool is_function_pointer(const struct type *type)
{
    return type->kind == TYPE_INTEGER && signature_of(type);
}

/* Of a class or an enum. */
static inline struct scope *scope_of(const struct type *type)
{
    return ((struct class_info *)type->record)->scope;
}

static inline enum space space_named(enum keyword keyword)
{
    return (enum space)(SPACE_PRIVATE + (keyword - KEY_PRIVATE));
}

static inline bool is_integral(const struct type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL;
}

static inline bool is_arithmetic(const struct type *type)
{
    return is_integral(type) || type->kind == TYPE_FLOAT;
}

static inline bool is_literal(const struct expr *expr)
{
    return expr->kind == EXPR_INTEGER || expr->kind == EXPR_FLOAT;
}

/* A reference is a pointer named & or &&. None reaches the tree. */
static inline bool is_reference(const struct type *type)
{
    return type->kind == TYPE_POINTER && type->name;
}

static inline bool is_rvalue_reference(const struct type *type)
{
    return is_reference(type) && type->name[1];
}

static inline const struct type *referred(const struct type *type)
{
    return is_reference(type) ? type->element : type;
}

/* lexemes.c */
void pc_read_lexemes(struct parser *p);
/* Fails if text that was really parsed, from `first` to the cursor, hangs on a missing header. */
void pc_check_certainty(struct parser *p, const struct lexeme *first);
void pc_expect(struct parser *p, const char *text);
const char *pc_expect_identifier(struct parser *p);

/* skipping.c */
bool pc_opens_group(const struct lexeme *lexeme);
/* Each takes an opening bracket, and gives what follows its partner. */
const struct lexeme *pc_skip_group(const struct lexeme *open);
const struct lexeme *pc_skip_angles(const struct lexeme *open);
/* Over one lexeme, or the whole group that it opens. */
const struct lexeme *pc_skip_one(const struct lexeme *next);
/* Or template arguments, until a < turns out to be a comparison. Start with the flag set. */
const struct lexeme *pc_skip_term(const struct lexeme *next, bool *may_have_angles);
void pc_skip_pragma(struct parser *p);
/* To the comma or closing bracket that ends an item of a list. */
const struct lexeme *pc_skip_item(const struct lexeme *next, bool in_angles);
const struct lexeme *pc_skip_attributes(const struct lexeme *next);
/* Steps over `operator+` or the like, and gives the name that it is filed under. */
const char *pc_take_operator_name(struct parser *p);

/* failures.c */
[[noreturn]] void pc_raise(struct parser *p, const struct failure *failure);
[[gnu::format(gnu_printf, 4, 5)]]
const struct failure *pc_failure(struct parser *p, enum failure_kind kind, struct place at,
                                 const char *format, ...);
#define INVALID(p, at, ...) pc_raise(p, pc_failure(p, FAILURE_MEANING, at, __VA_ARGS__))
#define UNSUPPORTED(p, at, ...) pc_raise(p, pc_failure(p, FAILURE_UNSUPPORTED, at, __VA_ARGS__))
[[noreturn]] void pc_expected(struct parser *p, const char *what);
[[noreturn]] void pc_unknown_name(struct parser *p, const struct name_use *use);
const char *pc_missing_headers(struct parser *p, bool only_quoted);
/* Runs the action on a copy of the cursor. Gives its failure, or NULL. */
const struct failure *pc_attempt(struct parser *p, parse_action *action, void *state);
void pc_count_work(struct parser *p);
/* Counts that, and a level of nesting, which the caller takes off p->depth again. */
void pc_descend(struct parser *p);
/* A cursor for an operand of which only the type matters. */
struct parser pc_unevaluated(struct parser *p);
/* A cursor for reading some other declaration. */
struct parser pc_detour(struct parser *p, const struct lexeme *next, struct scope *scope);

/* outline.c */
void pc_outline_scope(struct parser *p);

/* scopes.c */
struct scope *pc_new_scope(struct parser *p, enum scope_kind kind, struct scope *parent);
struct scope *pc_home_scope(struct parser *p);
struct symbol *pc_add_symbol(struct parser *p, struct scope *scope, enum symbol_kind kind,
                             const char *name, const struct lexeme *position);
void pc_declare_copy(struct parser *p, struct scope *scope, const struct symbol *symbol);
void pc_file_entry(struct parser *p, struct scope *scope, const char *name, struct entry *entry);
void pc_parse_entry(struct parser *p, struct entry *entry);
/* What a scope itself has declared under a name so far. */
symbol_list pc_declared(struct scope *scope, const char *name);
/* The same, with all its entries parsed first. */
symbol_list pc_all_declared(struct parser *p, struct scope *scope, const char *name);
symbol_list pc_find_in(struct parser *p, struct scope *scope, const char *name, enum lookup lookup);
symbol_list pc_find(struct parser *p, const char *name, enum lookup lookup);
bool pc_is_friend(const struct symbol *symbol);
void pc_find_by_arguments(struct parser *p, struct call *call);
bool pc_from_prelude(const struct lexeme *position);

/* names.c */
bool pc_starts_name(const struct lexeme *next);
struct name_use pc_parse_name(struct parser *p);
/* The scope named by what comes before `name`, or NULL. */
struct scope *pc_parse_qualifier(struct parser *p, const struct lexeme *name);
void pc_parse_function_arguments(struct parser *p, struct name_use *use);
struct symbol *pc_named_type(const struct name_use *use);
void pc_parse_using(struct parser *p);
void pc_parse_namespace_alias(struct parser *p);

/* types.c */
extern const struct type pc_auto_type, pc_braces_type, pc_signed_char;
const struct type *pc_qualify(struct parser *p, const struct type *type, uint64_t keywords);
uint64_t pc_qualifiers(const struct type *type);
const struct type *pc_without(struct parser *p, const struct type *type, uint64_t keywords);
const struct type *pc_reference_to(struct parser *p, const struct type *type, bool is_rvalue);
const struct type *pc_pointer_into(struct parser *p, const struct type *type, enum space space);
/* With a reference as the pointer that it becomes. */
const struct type *pc_stored_type(struct parser *p, const struct type *type);
const struct type *pc_decayed_type(struct parser *p, const struct type *type);
bool pc_identical(const struct type *a, const struct type *b);
/* Identical but for their own qualifiers. */
bool pc_alike(const struct type *a, const struct type *b);
const struct type *pc_promoted_type(const struct type *type);
const struct type *pc_usual_type(const struct type *a, const struct type *b);
bool pc_holds_auto(const struct type *type);
const struct type *pc_deduce_auto(struct parser *p, const struct type *type, struct expr *value);
void pc_require_complete(struct parser *p, const struct type *type, struct place at);
const char *pc_show_type(struct parser *p, const struct type *type);

/* specifiers.c */
bool pc_starts_type(struct parser *p);
void pc_parse_attributes(struct parser *p, struct specifiers *specifiers);
const struct type *pc_parse_decltype(struct parser *p);
struct specifiers pc_parse_specifiers(struct parser *p);

/* declarators.c */
struct declarator pc_parse_declarator(struct parser *p, struct specifiers *specifiers);
const struct type *pc_parse_type(struct parser *p);
/* A type, if there is one here that does not begin an expression. */
const struct type *pc_try_type(struct parser *p);

/* declarations.c */
bool pc_starts_declaration(struct parser *p);
void pc_parse_declaration(struct parser *p);
/* Declares a variable, with the initialiser that follows unless `value` is given. */
struct symbol *pc_define_variable(struct parser *p, const struct specifiers *specifiers,
                                  struct declarator declarator, struct expr *value);

/* classes.c */
struct class_info *pc_new_class(struct parser *p, const char *name, struct scope *parent);
/* In C, and where a tag is only mentioned, it belongs to no class. */
struct scope *pc_tag_scope(struct parser *p, bool is_declaration);
/* Steps over a tag. NULL if it is not yet declared. */
const struct type *pc_mentioned_tag(struct parser *p);
bool pc_starts_definition(const struct lexeme *next);
const struct type *pc_parse_class(struct parser *p);
void pc_open_class(struct parser *p, struct class_info *info);
void pc_complete_class(struct parser *p, struct class_info *info);
void pc_inherit_traits(struct class_info *info, const struct type *part);
struct symbol *pc_declare_field(struct parser *p, struct scope *scope,
                                struct declarator declarator);
/* Declares a name beside a variable or field, for one member of it. */
void pc_expose_member(struct parser *p, struct symbol *holder, struct symbol *member,
                      const char *name);
void pc_expose_members(struct parser *p, struct symbol *holder);
/* How many steps of inheritance lead from one to the other, or -1. */
int pc_base_distance(struct parser *p, const struct type *derived, const struct type *base);

/* enums.c */
const struct type *pc_parse_enum(struct parser *p);

/* layout.c */
void pc_lay_out_class(struct parser *p, struct class_info *info);

/* functions.c */
struct routine *pc_new_routine(struct parser *p, const char *name, struct place at);
void pc_make_method(struct parser *p, struct routine *routine, struct class_info *owner,
                    uint64_t qualifiers);
/* A method that the compiler writes. */
struct routine *pc_implicit_routine(struct parser *p, const char *name, struct class_info *owner);
struct variable *pc_add_parameter(struct parser *p, struct routine *routine, const char *name,
                                  const struct type *type);
void pc_parse_parameters(struct parser *p, struct routine *routine);
/* From after the parameters up to the body. Gives the keywords, such as const. */
uint64_t pc_parse_function_suffix(struct parser *p, struct routine *routine);
struct routine *pc_parse_signature(struct parser *p);
void pc_declare_function(struct parser *p);
bool pc_same_parameters(const struct routine *a, const struct routine *b);
bool pc_same_signature(const struct routine *a, const struct routine *b);
void pc_adopt_body(struct routine *routine, const struct routine *definition);
/* As the tree has it. */
const struct type *pc_result_type(struct parser *p, const struct routine *routine);
/* A call that hands on all but the first of the caller's parameters. `self` may be NULL. */
struct expr *pc_forwarding_call(struct parser *p, const struct routine *caller,
                                struct routine *callee, struct expr *self);
void pc_define_function(struct parser *p, struct routine *routine, struct place used_at);

/* function_pointers.c */
/* Of a function's name that needs a wanted type to tell which is meant. */
extern const struct type pc_overloads_type;
/* Reads the parameters, if any follow; else gives the type as it is. */
const struct type *pc_parse_function_type(struct parser *p, const struct type *result);
/* A function that is named and not called. */
struct expr *pc_function_value(struct parser *p, const struct name_use *use);
enum rank pc_function_pointer_rank(struct parser *p, const struct expr *expr,
                                   const struct type *type);
struct expr *pc_to_function_pointer(struct parser *p, struct expr *expr, const struct type *type);
struct expr *pc_call_through(struct parser *p, struct expr *pointer, expr_list arguments);
bool pc_holds_function_pointer(struct parser *p, const struct type *type);
/* Makes each dispatcher that is reached call all its targets. False if they already did. */
bool pc_update_dispatchers(struct parser *p, const struct routine *kernel);

/* templates.c */
extern const struct type pc_template_type;
void pc_declare_template(struct parser *p);
void pc_parse_out_of_line(struct parser *p, struct entry *entry, struct scope *scope);
argument_list pc_parse_template_arguments(struct parser *p);
bool pc_same_argument(struct template_argument a, struct template_argument b);
bool pc_same_arguments(argument_list a, argument_list b);
struct symbol *pc_instantiate(struct parser *p, struct pattern *pattern, argument_list arguments,
                              struct place at);
void pc_choose_class_definition(struct parser *p, struct class_info *info);
/* NULL if the arguments do not suit it. */
struct routine *pc_instantiate_function(struct parser *p, struct pattern *pattern,
                                        argument_list arguments);
void pc_find_template_body(struct parser *p, struct routine *routine);
/* The less that a template's parameters stand for, the more specialised it is. */
unsigned pc_generality(argument_list arguments);

/* packs.c */
/* Outside any brackets; or NULL. */
const struct lexeme *pc_find_ellipsis(const struct lexeme *next, const struct lexeme *end);
/* NULL unless a fold expression opens here. */
const struct lexeme *pc_fold_ellipsis(const struct lexeme *open);
const symbol_list *pc_pack_named(const struct parser *p, const char *name);
/* The pack itself, where it is not being expanded. */
struct symbol *pc_current_element(const struct parser *p, struct symbol *pack);
/* Parses from the cursor to `end` for each element, and stays put. False if there is no pack. */
bool pc_expand(struct parser *p, const struct lexeme *end, parse_action *parse, void *list);
/* Parses one item of a list, or all those that it expands to. */
void pc_parse_item(struct parser *p, parse_action *parse, void *list);
argument_list pc_flattened(struct parser *p, argument_list arguments);

/* deduction.c */
bool pc_deduce_from_call(struct parser *p, const struct pattern *pattern, argument_list given,
                         expr_list values, argument_list *deduced);
bool pc_deduce_from_arguments(struct parser *p, const struct pattern *pattern,
                              argument_list arguments, argument_list *deduced);

/* values.c */
bool pc_has_address(struct parser *p, const struct expr *expr);
bool pc_is_lvalue(struct parser *p, const struct expr *expr);
/* An rvalue is put in a temporary first. */
struct expr *pc_take_address(struct parser *p, struct expr *expr);
struct expr *pc_pointee(struct parser *p, struct expr *pointer);
/* The same object, in a form that C too can assign to. */
struct expr *pc_plain_lvalue(struct parser *p, struct expr *expr);
/* What a value of the declared type, which may be a reference, stands for. */
struct expr *pc_follow(struct parser *p, struct expr *stored, const struct type *declared);
/* Likewise of a call or a cast, which unlike a name may be an rvalue reference. */
struct expr *pc_result_of(struct parser *p, struct expr *stored, const struct type *declared);
/* As std::move would. */
struct expr *pc_moved(struct parser *p, struct expr *object);
/* Like a call that returns the declared type. It must not reach the tree. */
struct expr *pc_example_of(struct parser *p, const struct type *declared, struct place at);
struct expr *pc_decay(struct parser *p, struct expr *expr);
struct expr *pc_use_at(struct parser *p, struct variable *variable, struct place at);
/* An array cannot be assigned, so it is declared with its value, ahead of the statement. */
struct expr *pc_hold_array(struct parser *p, struct expr *initializer);
struct expr *pc_new_temporary(struct parser *p, const struct type *type, struct place at);
/* The temporary as an rvalue, once `fill` has run. */
struct expr *pc_filled(struct parser *p, struct expr *fill, struct expr *temporary);
struct expr *pc_sequence(struct parser *p, struct expr *first, struct expr *second);
struct expr *pc_as_base(struct parser *p, struct expr *object, const struct type *base);
struct expr *pc_select_field(struct parser *p, struct expr *object, const struct symbol *field);
/* The object that a member of this class belongs to when it is named alone, or NULL. */
struct expr *pc_implied_object(struct parser *p, const struct class_info *owner);
struct expr *pc_symbol_value(struct parser *p, struct symbol *symbol, struct place at);
/* Undoes the folding of a const variable's name. */
struct expr *pc_unfolded(struct parser *p, struct expr *expr);

/* conversions.c */
struct expr *pc_coerce(struct parser *p, struct expr *expr, const struct type *type);
bool pc_is_null(struct parser *p, const struct expr *expr);
enum rank pc_conversion_rank(struct parser *p, struct expr *expr, const struct type *type,
                             bool allows_user);
/* As `type x = expr` would. A reference comes back as a pointer. */
struct expr *pc_convert_implicitly(struct parser *p, struct expr *expr, const struct type *type);
struct expr *pc_convert_explicitly(struct parser *p, struct expr *expr, const struct type *type);
struct expr *pc_reinterpret_cast(struct parser *p, struct expr *expr, const struct type *type);
struct expr *pc_convert_to_bool(struct parser *p, struct expr *expr);
/* An rvalue for a built-in operator: decayed, or converted if it is of a class that can be. */
struct expr *pc_as_operand(struct parser *p, struct expr *expr);
struct expr *pc_promote_integer(struct parser *p, struct expr *expr);

/* overloads.c */
struct choice pc_choose_overload(struct parser *p, const struct call *call);
/* The one with the model's parameters and result, or NULL. */
struct routine *pc_overload_like(struct parser *p, struct name_use name,
                                 const struct routine *model);
/* A template's prototype and its definition each offer the same function. */
bool pc_same_function(const struct routine *a, const struct routine *b);
struct expr *pc_build_call(struct parser *p, struct routine *routine, const struct call *call);
[[noreturn]] void pc_no_overload(struct parser *p, const struct call *call, struct choice choice);
struct expr *pc_resolve_call(struct parser *p, struct call *call);
/* NULL if no operator of the user's applies. */
struct expr *pc_call_operator(struct parser *p, const char *spelling, struct expr *first,
                              expr_list rest);
expr_list pc_list_of(struct parser *p, struct expr *expr);

/* initializers.c */
struct expr *pc_parse_braces(struct parser *p);
/* An initialiser with no parts yet, whatever constructors and defaults the type has. */
struct expr *pc_zeroed(struct parser *p, const struct type *type, struct place at);
/* As `type{}` would. */
struct expr *pc_zero_value(struct parser *p, const struct type *type, struct place at);
struct expr *pc_from_braces(struct parser *p, struct expr *braces, const struct type *type);
bool pc_is_string_for(const struct expr *expr, const struct type *type);
/* Reads `= x`, `(x, y)` or `{x, y}`. NULL if there is none. */
struct expr *pc_parse_initializer(struct parser *p, const struct type *type);
struct expr *pc_field_default(struct parser *p, const struct symbol *field, struct body *body);

/* constructors.c */
struct call pc_constructor_call(struct parser *p, const struct type *type, expr_list arguments,
                                struct place at);
struct expr *pc_call_constructor(struct parser *p, struct routine *routine, struct call call);
/* As `type(arguments)` would. */
struct expr *pc_construct(struct parser *p, const struct type *type, expr_list arguments,
                          struct place at);
bool pc_needs_construction(const struct type *type);
/* Adds the declaration of a private variable. The value may be NULL. */
void pc_add_initialized(struct parser *p, struct variable *variable, struct expr *value);
/* The same for a part of an object, or of an array. */
void pc_initialize(struct parser *p, struct expr *target, struct expr *value);
void pc_initialize_members(struct parser *p, struct routine *constructor);

/* copies.c */
/* As `T x = object` would, where that is its own type. */
struct expr *pc_copy_object(struct parser *p, struct expr *object);
struct expr *pc_assign_object(struct parser *p, struct expr *target, struct expr *value);
struct expr *pc_returned_value(struct parser *p, struct expr *value, const struct type *type);
void pc_check_movable(struct parser *p, const struct routine *constructor);

/* operators.c */
extern const char *const pc_operator_texts[];
/* The target of an assignment, checked. */
struct expr *pc_modifiable(struct parser *p, struct expr *expr);
struct expr *pc_apply_unary(struct parser *p, enum operator_kind op, struct expr *operand);
struct expr *pc_apply_binary(struct parser *p, enum operator_kind op, struct expr *left,
                             struct expr *right);
struct expr *pc_apply_assignment(struct parser *p, enum operator_kind op, struct expr *left,
                                 struct expr *right);
struct expr *pc_apply_conditional(struct parser *p, struct expr *condition, struct expr *yes,
                                  struct expr *no);
struct expr *pc_apply_index(struct parser *p, struct expr *base, struct expr *index);

/* vectors.c */
void pc_declare_opencl_types(struct parser *p);
const struct type *pc_vector_type(struct parser *p, const struct type *element, uint64_t count);
struct expr *pc_select_components(struct parser *p, struct expr *vector, const char *letters);
struct expr *pc_vector_literal(struct parser *p, const struct type *type, expr_list parts,
                               struct place at);
const struct type *pc_mask_type(struct parser *p, const struct type *vector);

/* expressions.c */
struct expr *pc_parse_expression(struct parser *p);
struct expr *pc_parse_assignment(struct parser *p);
struct expr *pc_parse_conditional(struct parser *p);
/* An assignment expression or a braced list. */
struct expr *pc_parse_clause(struct parser *p);
struct expr *pc_parse_parenthesized(struct parser *p);
expr_list pc_parse_call_arguments(struct parser *p);
uint64_t pc_parse_natural(struct parser *p, const char *what, uint64_t limit);

/* primaries.c */
struct expr *pc_parse_postfix(struct parser *p);
/* What follows the dot. */
struct expr *pc_parse_member(struct parser *p, struct expr *object);
struct expr *pc_parse_suffixes(struct parser *p, struct expr *expr);

/* literals.c */
struct expr *pc_parse_literal(struct parser *p);
struct expr *pc_string_literal(struct parser *p, struct text bytes, struct place at);
struct text pc_string_bytes(struct parser *p, const char *quoted, struct place at);

/* lambdas.c */
struct expr *pc_parse_lambda(struct parser *p);
/* NULL if the arguments are too many. */
struct routine *pc_instantiate_lambda(struct parser *p, struct routine *generic, expr_list values);
/* GNU's ({ ...; value; }), from its brace. */
struct expr *pc_parse_statement_expression(struct parser *p);

/* statements.c */
void pc_parse_body(struct parser *p);
/* The value, already converted, may be void or NULL. */
void pc_add_return(struct parser *p, struct place at, struct expr *value);
struct expr *pc_element_at(struct parser *p, struct expr *array, struct expr *index);
/* Adds a loop for each bound, moves p->block inside, and makes both their elements. */
void pc_loop_over_elements(struct parser *p, struct expr **array, struct expr **other);

/* fold.c */
struct expr *pc_integer_at(struct parser *p, const struct type *type, uint64_t value,
                           struct place at);
/* The literal that a cast or operator gives when its operands are literals, or NULL. */
struct expr *pc_fold_literals(struct parser *p, const struct expr *expr);
/* That literal if it is finite, or else the expression. */
struct expr *pc_folded(struct parser *p, struct expr *expr);

/* evaluate.c */
enum evaluation { EVALUATE_IF_QUICK, EVALUATE_CONSTEXPR, EVALUATE_ANY_FUNCTION };
/* A literal or an initialiser made of them; NULL if the expression is not constant. */
struct expr *pc_evaluate(struct parser *p, struct expr *expr, enum evaluation evaluation);
struct expr *pc_require_constant(struct parser *p, struct expr *expr, const char *what);

#endif
