/* Finding a builtin by name, and the few that both languages have. */
#include "library.h"

#include <math.h>
#include <string.h>

static const char support_text[] = {
#embed "support.cl" suffix(, 0)
};

/* A form or a special, in a list of those with one name. */
struct entry {
    const struct form *form;
    const struct special *special;
    bool is_f_twin;
    const struct entry *next;
};

struct prefix {
    const char *text;
    size_t length;
    struct entry entry;
};

struct library {
    struct map entries, support;
    PC_LIST(struct prefix) prefixes;
};

static void add_entry(struct context *cx, const char *name, size_t length, struct entry model)
{
    if (name[length - 1] == '*') {
        PC_PUSH(cx, cx->library->prefixes, (struct prefix){name, length - 1, model});
        return;
    }
    const char *key = pc_intern(cx, name, length);
    struct entry *entry = PC_NEW(cx, struct entry);
    *entry = model;
    entry->next = pc_map_get(&cx->library->entries, key);
    pc_map_put(cx, &cx->library->entries, key, entry);
}

static void add_entries(struct context *cx, const char *names, struct entry model)
{
    while (*names) {
        size_t length = strcspn(names, " ");
        add_entry(cx, names, length, model);
        if (model.form && model.form->has_f_twin)
            add_entry(cx, pc_format(cx, "%.*sf", (int)length, names), length + 1,
                      (struct entry){.form = model.form, .is_f_twin = true});
        names += length + (names[length] == ' ');
    }
}

static void add_forms(struct context *cx, const struct form *form)
{
    for (; form->names; form++)
        add_entries(cx, form->names, (struct entry){.form = form});
}

static void add_specials(struct context *cx, const struct special *special)
{
    for (; special->names; special++)
        add_entries(cx, special->names, (struct entry){.special = special});
}

static struct library *library(struct context *cx)
{
    if (cx->library)
        return cx->library;
    cx->library = PC_NEW(cx, struct library);
    if (cx->request->language == DIALECT_CUDA) {
        add_forms(cx, pc_cuda_math);
        add_forms(cx, pc_cuda_intrinsics);
        add_forms(cx, pc_cuda_memory);
        add_specials(cx, pc_cuda_specials);
    } else {
        add_forms(cx, pc_opencl_forms);
        add_specials(cx, pc_opencl_specials);
    }
    add_specials(cx, pc_common_specials);
    pc_index_pieces(cx, &cx->library->support, support_text);
    return cx->library;
}

const struct piece *pc_support_piece(struct context *cx, const char *name)
{
    return pc_map_get(&library(cx)->support, name);
}

static const struct entry *find(struct context *cx, const char *name)
{
    const struct entry *entry = pc_map_get(&library(cx)->entries, name);
    if (entry)
        return entry;
    PC_EACH (prefix, cx->library->prefixes) {
        const struct special *special = prefix->entry.special;
        if (!strncmp(name, prefix->text, prefix->length) &&
            (!special->knows || special->knows(name)))
            return &prefix->entry;
    }
    return nullptr;
}

bool pc_is_builtin(struct context *cx, const char *name)
{
    return find(cx, name);
}

struct expr *pc_call_builtin(struct context *cx, const char *name, expr_list arguments,
                             struct place at)
{
    struct call call = {cx, name, arguments, at};
    const struct entry *entry = find(cx, name);
    if (entry && entry->special)
        return entry->special->build(&call);
    if (entry && entry->is_f_twin)
        call.name = pc_intern(cx, name, strlen(name) - 1);
    struct match best = {};
    for (; entry; entry = entry->next)
        pc_match_form(&call, entry->form, entry->is_f_twin ? "f" : nullptr, &best);
    return best.form ? pc_build_match(&call, &best) : nullptr;
}

bool pc_skip(const char **text, const char *word)
{
    bool found = !strncmp(*text, word, strlen(word));
    *text += found ? strlen(word) : 0;
    return found;
}

const struct expr *pc_as_string_literal(const struct expr *argument)
{
    while (argument->kind == EXPR_CAST)
        argument = argument->operands.items[0];
    return argument->kind == EXPR_STRING ? argument : nullptr;
}

struct expr *pc_infinity_or_nan(const struct call *call)
{
    bool is_nan = strstr(call->name, "nan");
    if (call->arguments.count != is_nan)
        return nullptr;
    bool is_float =
        call->name[strlen(call->name) - 1] == 'f' && strcmp(call->name, "__builtin_inf") != 0;
    struct expr *literal =
        pc_expr(call->cx, EXPR_FLOAT, is_float ? &pc_float : &pc_double, call->at);
    literal->real = is_nan ? NAN : INFINITY;
    return literal;
}

static struct expr *expected_value(const struct call *call)
{
    if (call->arguments.count != 2 || !pc_is_number(call->arguments.items[0]->type))
        return nullptr;
    return pc_convert_argument(call->cx, call->arguments.items[0], &pc_long);
}

const struct special pc_common_specials[] = {
    {"printf", pc_call_printf, nullptr},
    {"__builtin_inf __builtin_inff __builtin_huge_val __builtin_huge_valf __builtin_nan "
     "__builtin_nanf",
     pc_infinity_or_nan, nullptr},
    {"__builtin_expect", expected_value, nullptr},
    {},
};
