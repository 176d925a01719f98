/* What the parser knows of a source: its lexemes, scopes, classes, functions and templates. */
#ifndef PC_COMPILER_SYMBOLS_H
#define PC_COMPILER_SYMBOLS_H

#include "../token.h"
#include "../tree.h"

/* ---- Lexemes ---- */

/* Synonyms share a value. Those before KEY_OTHER can begin a declaration. */
enum keyword {
    KEY_NONE,
    KEY_VOID,
    KEY_BOOL,
    KEY_CHAR,
    KEY_SHORT,
    KEY_INT,
    KEY_LONG,
    KEY_FLOAT,
    KEY_DOUBLE,
    KEY_SIGNED,
    KEY_UNSIGNED,
    KEY_AUTO, /* the last word that is a type by itself */
    KEY_STRUCT,
    KEY_UNION,
    KEY_ENUM,
    KEY_DECLTYPE,
    KEY_TYPENAME,
    KEY_ATTRIBUTE, /* any word that takes parentheses and only decorates */
    KEY_CONST,
    KEY_VOLATILE,
    KEY_RESTRICT,
    KEY_TYPEDEF,
    KEY_STATIC,
    KEY_EXTERN,
    KEY_CONSTEXPR,
    KEY_EXPLICIT,
    KEY_FRIEND,
    KEY_MUTABLE,
    KEY_VIRTUAL,
    KEY_NOINLINE,
    KEY_IGNORED,
    KEY_KERNEL,
    KEY_DEVICE,
    KEY_PRIVATE, /* these four are in the order of enum space */
    KEY_SHARED,
    KEY_GLOBAL,
    KEY_CONSTANT,
    KEY_OTHER,
    KEY_UNSUPPORTED,
};

#define KEY_BIT(keyword) ((uint64_t)1 << (keyword))

/* A token with its keyword. >> comes as two of >, and of the pragmas only unroll is left. */
struct lexeme {
    const char *text;
    struct place at;
    enum token_kind kind;
    enum keyword keyword;
    uint16_t doubt;
};

/* ---- Failures ---- */

enum failure_kind {
    FAILURE_SYNTAX,
    FAILURE_MEANING, /* the only kind that merely rules a template out */
    FAILURE_UNKNOWN_NAME,
    FAILURE_UNKNOWN_VALUE,
    FAILURE_UNSUPPORTED,
};

struct failure {
    enum failure_kind kind;
    struct place at;
    const char *message;
};

/* ---- Scopes ---- */

enum entry_kind { ENTRY_OTHER, ENTRY_FUNCTION, ENTRY_CLASS, ENTRY_USING };

typedef PC_LIST(struct symbol *) symbol_list;

/* One declaration of a namespace or class, as the outline sees it. */
struct entry {
    enum entry_kind kind;
    uint64_t keywords;
    const struct lexeme *header;    /* the < of its first template header, or NULL */
    const struct lexeme *start;     /* after the headers */
    const struct lexeme *qualifier; /* the A of A::name, or NULL */
    const struct lexeme *name, *after_name;
    const struct lexeme *body; /* its {, or NULL */
    const char *key;           /* the name that it is filed under */
    struct scope *scope;
    bool is_parsed;
    const struct failure *failure;
    symbol_list fields;
};

typedef PC_LIST(struct entry *) entry_list;

enum symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_CONSTANT,
    SYMBOL_FIELD,
    SYMBOL_TYPE,
    SYMBOL_TAG,
    SYMBOL_NAMESPACE,
    SYMBOL_PACK,     /* what is declared under its name afterwards is one of its elements */
    SYMBOL_TEMPLATE, /* of a class, alias or variable */
    SYMBOL_BROKEN,   /* its declaration failed; using it fails likewise */
    SYMBOL_FUNCTION, /* this and the rest overload */
    SYMBOL_FUNCTION_TEMPLATE,
    SYMBOL_BROKEN_FUNCTION,
};

struct symbol {
    enum symbol_kind kind;
    const char *name;
    const struct lexeme *position; /* visible from here on */
    struct scope *home;
    const struct type *type; /* as declared, so perhaps a reference */
    enum space space;        /* a typedef's */
    unsigned alignment;      /* likewise */
    struct expr *value;      /* the literal that a use stands for, or NULL */
    struct symbol *inner;    /* the member meant, where this is an anonymous struct or union */
    const struct lexeme *initializer; /* a field's default */
    bool is_mutable, is_unnamed;
    union {
        struct variable *variable;
        struct field *field;
        struct routine *routine;
        struct pattern *pattern;
        struct scope *scope;
        const struct failure *failure;
        symbol_list *elements;
    };
};

enum scope_kind { SCOPE_NAMESPACE, SCOPE_CLASS, SCOPE_TEMPLATE, SCOPE_BLOCK };

struct directive {
    struct scope *target;
    const struct lexeme *position;
};

struct scope {
    enum scope_kind kind;
    const char *name;
    struct scope *parent;
    struct class_info *owner;
    bool is_in_template;
    bool is_library; /* the prelude has only part of it */
    size_t element;  /* in an expansion, which of its packs' elements is meant, from 1; else 0 */
    struct map bindings;
    PC_LIST(struct directive) directives;
};

/* ---- Classes, functions and templates ---- */

typedef PC_LIST(struct template_argument) argument_list;

/* A type, a value or a pack; none while it is yet to be deduced. A template is an opaque type. */
struct template_argument {
    const struct type *type;
    struct expr *value;
    struct pattern *pattern;
    argument_list *pack;
};

struct base {
    const struct type *type;
    struct field *field; /* NULL for an empty base */
    bool is_dependent; /* on a template's parameters, so that plain names are not looked up in it */
};

enum progress { NOT_STARTED, STARTED, FINISHED };

typedef PC_LIST(struct routine *) routine_list;

/* The type of a function, and of pointers to it; see function_pointers.c. */
struct signature {
    struct type function, pointer;
    struct routine *model; /* has its parameters and result */
    struct routine *dispatcher;
    routine_list targets;
    size_t dispatched; /* how many of them the dispatcher calls so far */
};

/* Every record is one of these. So is the `record` that tells enums and signatures apart. */
struct class_info {
    struct record record;
    const struct type *type;
    struct scope *scope;
    const struct lexeme *head; /* what follows `struct` in its definition, or NULL */
    enum progress opening, layout;
    const struct failure *failure;
    entry_list entries;
    struct map friends; /* the names of those that it declares and leaves undefined */
    PC_LIST(struct base) bases;
    symbol_list members;
    symbol_list exposed; /* the members of its anonymous members */
    struct pattern *pattern;
    argument_list arguments;       /* the template's */
    argument_list bound;           /* those of the specialisation chosen */
    uint64_t data_bytes;           /* without the padding at its end */
    unsigned depth;                /* of the records inside it */
    const struct type *underlying; /* of an enum, if fixed */
    const struct type *promoted;   /* of an enum, if not that of an integer like it */
    bool is_scoped_enum;
    bool is_anonymous, is_closure, is_empty, is_plain;
    bool has_constructors, takes_list, needs_construction, has_destructor, has_mutable;
    bool has_own_copy, has_own_assignment;
    bool member_has_own_copy, member_has_own_assignment;
    struct routine *implicit_constructor;
    struct routine *memberwise[2][2]; /* by whether it assigns, and whether it moves */
    struct symbol *captured_this;
    struct signature *signature;
    struct map inherited; /* from a base's constructor to this class's form of it */
};

struct parameter {
    const struct type *type;
    const struct lexeme *fallback; /* its default argument, or NULL */
    struct scope *fallback_scope;
};

/* Every function is one of these. */
struct routine {
    struct function function;
    const struct type *result; /* as declared */
    PC_LIST(struct parameter) parameters;
    struct class_info *owner; /* NULL unless it takes `this` */
    const struct type *self;  /* what `this` points to */
    uint64_t keywords;
    struct scope *scope; /* holds the parameters */
    const struct lexeme *body, *launch_bounds, *required_block;
    bool is_constructor, is_deleted, is_defaulted;
    bool
        is_variadic; /* as in C. It takes part in overloading, but is given no more than it names */
    struct pattern *pattern;
    argument_list arguments;
    const struct lexeme *generic; /* the ( of a lambda with auto parameters, which has instances */
    routine_list instances;
    struct routine *inherits;        /* the constructor of a base that this one only calls */
    uint64_t number;                 /* the value of a pointer to it, once there is one */
    const struct lexeme *last_value; /* the ; that ends a statement expression's value */
    enum progress definition;
    unsigned last_visit, height;
};

struct template_parameter {
    const char *name;
    const struct lexeme *type; /* NULL for a type parameter */
    const struct lexeme *fallback;
    bool is_pack;
};

struct instance {
    argument_list arguments;
    struct symbol *symbol;
};

/* A template. */
struct pattern {
    struct entry *entry;
    struct scope *scope, *home;
    PC_LIST(struct template_parameter) parameters;
    const struct failure *mismatch;   /* why the last arguments tried did not suit it */
    PC_LIST(struct pattern *) others; /* its specialisations and later declarations */
    PC_LIST(struct instance) instances;
};

#endif
