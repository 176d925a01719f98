/* What the printer's files share. Each pc_print_ function appends to printer.out. */
#ifndef PC_COMPILER_PRINTER_H
#define PC_COMPILER_PRINTER_H

#include "../queries.h"

/* C's own, loosest first. */
enum precedence {
    PRECEDENCE_COMMA,
    PRECEDENCE_ASSIGN,
    PRECEDENCE_CONDITIONAL,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_RELATION,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_PREFIX,
    PRECEDENCE_POSTFIX,
};

/* The names in use in one scope. */
struct names {
    struct map taken;
    struct map attempts; /* for each stem, how many of its numbered forms are taken */
};

struct printer {
    struct context *cx;
    bool is_cuda;
    bool translates;    /* CUDA C is going out as OpenCL C */
    bool targets_alias; /* whatever a pointer points at gets a type that may alias any other */
    bool is_in_table;   /* where only constant expressions will do */
    struct text *out;
    unsigned depth;
    struct place at;     /* the source being printed, for messages */
    struct place cursor; /* the place that the driver will give to the next line */

    struct map printed_names;
    struct names file_names, function_names;

    /* What precedes the functions, gathered as they turn out to need it. */
    struct text support, aliases, tables;
    struct map provided; /* the support texts and tables in those */
    PC_LIST(const struct record *) records;
    struct map layouts, alias_names;
    bool uses_doubles;
};

/* names.c. Each gives an object the same name every time. */
const char *pc_variable_name(struct printer *p, const struct variable *variable);
const char *pc_function_name(struct printer *p, const struct function *function);
const char *pc_label_name(struct printer *p, const struct label *label);
const char *pc_record_name(struct printer *p, const struct record *record);
const char *pc_field_name(struct printer *p, const struct record *record,
                          const struct field *field);

/* types.c */
const char *pc_space_name(enum space space);
/* If the type is double: notes that the program uses them, or refuses where there are none. */
void pc_note_doubles(struct printer *p, const struct type *type);
/* `declarator` declared as a `type` that lives in `home`; SPACE_UNKNOWN leaves that unsaid. */
const char *pc_declaration(struct printer *p, const struct type *type, enum space home,
                           const char *declarator);
const char *pc_type_name(struct printer *p, const struct type *type);
/* What follows a declarator to align it; nothing for 0. */
const char *pc_alignment_suffix(struct printer *p, unsigned alignment);

/* records.c */
/* Whether a member that the tree lacks precedes the field, and so needs an initialiser. */
bool pc_follows_padding(struct printer *p, const struct record *record, const struct field *field);
/* Defines every record and alias that has been named so far. */
void pc_print_records(struct printer *p);

/* literals.c */
const char *pc_literal_text(struct printer *p, const struct expr *literal);

/* conversions.c. Each leaves out the casts that the dialect would make by itself there. */
/* Where the value must have exactly its type. Also folds the casts of a literal. */
const struct expr *pc_as_exact(struct printer *p, const struct expr *expr);
const struct expr *pc_as_assigned(struct printer *p, const struct expr *expr);
const struct expr *pc_as_condition(struct printer *p, const struct expr *expr);
const struct expr *pc_as_promoted(struct printer *p, const struct expr *expr);
/* Two operands that the usual arithmetic conversions bring to one type. */
void pc_as_balanced(struct printer *p, const struct expr **left, const struct expr **right);

/* meaning.c. The same operation, or one that means in the dialect what it meant in the source. */
const struct expr *pc_keep_meaning(struct printer *p, const struct expr *expr);

/* doubles.c. The operation in floats if that gives the same result; else itself. */
const struct expr *pc_avoid_doubles(struct context *cx, const struct expr *expr);

/* expressions.c. The expression is put in parentheses if it binds more loosely than `least`. */
void pc_print_expr(struct printer *p, const struct expr *expr, enum precedence least);
/* What follows the = of a declaration. */
void pc_print_initializer(struct printer *p, const struct expr *expr);

/* statements.c */
/* Indents a new line, first telling the driver its place in the source if it has one. */
void pc_start_line(struct printer *p, struct place at);
void pc_end_line(struct printer *p, const char *last);
void pc_print_statements(struct printer *p, const struct stmt *block);

/* unit.c */
/* These put a definition ahead of the functions, unless it is there already. */
void pc_provide_support(struct printer *p, const char *text);
void pc_provide_table(struct printer *p, const struct variable *variable);

static inline void pc_put(struct printer *p, const char *text)
{
    pc_append(p->cx, p->out, text);
}

#endif
