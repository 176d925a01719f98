/*
 * A name from the user's source is printed with a trailing underscore, which no keyword, built-in
 * or macro of either dialect has. The passes' own names start with pc_ and come from no line; they
 * are printed as they are, since text in the preamble or in a spelling may refer to them.
 */
#include "printer.h"

#include <string.h>

static bool take(struct printer *p, struct names *scope, const char *name)
{
    if (pc_map_get(&p->file_names.taken, name))
        return false;
    /* Names are given as they are met, so a file's may arrive in the middle of a function. */
    if (scope == &p->file_names && pc_map_get(&p->function_names.taken, name))
        return false;
    return pc_map_add(p->cx, &scope->taken, name);
}

static const char *unused_name(struct printer *p, struct names *scope, const char *wanted,
                               struct place at)
{
    struct context *cx = p->cx;
    const char *stem = pc_plain_identifier(cx, wanted);
    bool is_ours = !at.line && !strncmp(wanted, "pc_", 3);
    const char *name = is_ours ? stem : pc_name(cx, PC_CONCAT(cx, stem, "_"));
    if (take(p, scope, name))
        return name;
    unsigned *attempts = pc_map_get(&scope->attempts, stem);
    if (!attempts)
        pc_map_put(cx, &scope->attempts, stem, attempts = PC_NEW(cx, unsigned));
    do {
        const char *number = pc_digits(cx, ++*attempts + 1);
        name = pc_name(cx, PC_CONCAT(cx, stem, "_", number, "_"));
    } while (!take(p, scope, name));
    return name;
}

static const char *name_once(struct printer *p, struct names *scope, const void *object,
                             const char *wanted, struct place at)
{
    const char *name = pc_map_get(&p->printed_names, object);
    if (!name) {
        name = unused_name(p, scope, wanted ? wanted : "", at);
        pc_map_put(p->cx, &p->printed_names, object, (void *)name);
    }
    return name;
}

const char *pc_variable_name(struct printer *p, const struct variable *variable)
{
    bool is_local = variable->space == SPACE_PRIVATE;
    return name_once(p, is_local ? &p->function_names : &p->file_names, variable, variable->name,
                     variable->at);
}

const char *pc_function_name(struct printer *p, const struct function *function)
{
    return name_once(p, &p->file_names, function, function->name, function->at);
}

const char *pc_label_name(struct printer *p, const struct label *label)
{
    return name_once(p, &p->function_names, label, label->name, (struct place){});
}

const char *pc_record_name(struct printer *p, const struct record *record)
{
    if (p->is_cuda && record->native)
        return record->native;
    if (!pc_map_get(&p->printed_names, record))
        PC_PUSH(p->cx, p->records, record);
    return name_once(p, &p->file_names, record, record->name, record->at);
}

const char *pc_field_name(struct printer *p, const struct record *record, const struct field *field)
{
    if (record->native)
        return field->name;
    if (!pc_map_get(&p->printed_names, field)) {
        struct names members = {};
        PC_EACH (member, record->fields)
            name_once(p, &members, *member, (*member)->name, record->at);
    }
    return pc_map_get(&p->printed_names, field);
}
