/* Types and declarators. */
#include "printer.h"

const char *pc_space_name(enum space space)
{
    static const char *const names[] = {[SPACE_UNKNOWN] = "private",
                                        [SPACE_PRIVATE] = "private",
                                        [SPACE_SHARED] = "local",
                                        [SPACE_GLOBAL] = "global",
                                        [SPACE_CONSTANT] = "constant"};
    return names[space];
}

void pc_note_doubles(struct printer *p, const struct type *type)
{
    if (type->kind != TYPE_FLOAT || type->bytes < 8)
        return;
    if (!p->cx->request->target.has_doubles)
        pc_refuse(p->cx, p->at,
                  "double precision, which this device lacks (a literal such as 0.1 is a double; "
                  "0.1f is a float)");
    p->uses_doubles = true;
}

static const char *base_name(struct printer *p, const struct type *type)
{
    /* Plain char and long change with the host in CUDA. */
    static const char *const cuda_integers[][2] = {[1] = {"unsigned char", "signed char"},
                                                   [2] = {"unsigned short", "short"},
                                                   [4] = {"unsigned", "int"},
                                                   [8] = {"unsigned long long", "long long"}};
    if (type->kind == TYPE_RECORD)
        return pc_record_name(p, type->record);
    if (type->kind == TYPE_OPAQUE)
        return type->name;
    if (type->kind == TYPE_BOOL)
        return "bool";
    if (type->kind == TYPE_INTEGER && p->is_cuda)
        return cuda_integers[type->bytes][type->is_signed];
    pc_note_doubles(p, type->kind == TYPE_VECTOR ? type->element : type);
    return pc_opencl_type_name(p->cx, type);
}

/* Each word is followed by a space. */
static const char *qualifiers(struct printer *p, const struct type *type, enum space home)
{
    bool names_space = !p->is_cuda && home > SPACE_PRIVATE;
    const char *restricted = p->is_cuda ? "__restrict__ " : "restrict ";
    return PC_CONCAT(p->cx, names_space ? pc_space_name(home) : "", names_space ? " " : "",
                     type->is_const ? "const " : "", type->is_volatile ? "volatile " : "",
                     type->is_restrict && type->kind == TYPE_POINTER ? restricted : "");
}

static bool needs_alias(const struct printer *p, const struct type *target)
{
    return p->targets_alias && target->kind != TYPE_ARRAY && target->kind != TYPE_OPAQUE &&
           pc_type_size(target) > 1;
}

/* OpenCL has no option that turns type-based alias analysis off, and the attribute needs a name. */
static const char *alias_name(struct printer *p, const struct type *type)
{
    struct context *cx = p->cx;
    const char *spelt = pc_name(cx, pc_type_name(p, type));
    char *name = pc_map_get(&p->alias_names, spelt);
    if (name)
        return name;
    name = type->kind == TYPE_POINTER ? pc_format(cx, "pc_any_pointer%zu", p->alias_names.count)
                                      : pc_format(cx, "pc_any_%s", spelt);
    pc_map_put(cx, &p->alias_names, spelt, name);
    pc_appendf(cx, &p->aliases, "typedef %s __attribute__((may_alias));\n",
               pc_declaration(p, pc_unqualified(cx, type), SPACE_UNKNOWN, name));
    return name;
}

const char *pc_declaration(struct printer *p, const struct type *type, enum space home,
                           const char *declarator)
{
    struct context *cx = p->cx;
    for (bool is_target = false;; type = type->element) {
        bool is_aliased = is_target && needs_alias(p, type);
        if (type->kind == TYPE_POINTER && !is_aliased) {
            declarator = PC_CONCAT(cx, "*", qualifiers(p, type, home), declarator);
            if (type->element->kind == TYPE_ARRAY)
                declarator = PC_CONCAT(cx, "(", declarator, ")");
            home = type->space;
            is_target = true;
        } else if (type->kind != TYPE_ARRAY) {
            return PC_CONCAT(cx, qualifiers(p, type, home),
                             is_aliased ? alias_name(p, type) : base_name(p, type),
                             *declarator ? " " : "", declarator);
        } else {
            declarator =
                PC_CONCAT(cx, declarator, "[", type->count ? pc_digits(cx, type->count) : "", "]");
        }
    }
}

const char *pc_type_name(struct printer *p, const struct type *type)
{
    if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
        return base_name(p, type);
    return pc_declaration(p, pc_unqualified(p->cx, type), SPACE_UNKNOWN, "");
}

const char *pc_alignment_suffix(struct printer *p, unsigned alignment)
{
    return alignment ? pc_format(p->cx, " __attribute__((aligned(%u)))", alignment) : "";
}
