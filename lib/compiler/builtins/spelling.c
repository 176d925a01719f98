/* From a chosen form to the builtin that the printer spells, with the support that it needs. */
#include "library.h"

#include <string.h>

static const char *replaced(struct context *cx, const char *text, const char *mark,
                            const char *with)
{
    if (!strstr(text, mark))
        return text;
    struct text result = {};
    for (const char *found; (found = strstr(text, mark)); text = found + strlen(mark)) {
        pc_append_bytes(cx, &result, text, (size_t)(found - text));
        pc_append(cx, &result, with);
    }
    pc_append(cx, &result, text);
    return result.chars;
}

/* A helper that mentions $S exists for global and for local memory, which PTX calls shared. */
static void add_helper(struct context *cx, struct text *support, const char *helper)
{
    pc_append(cx, support, replaced(cx, helper, "$S", "global"));
    if (strstr(helper, "$S"))
        pc_append(cx, support,
                  replaced(cx, replaced(cx, helper, ".$S.", ".shared."), "$S", "local"));
}

/* Adds the pieces of support.cl that `code` calls, each after those that it calls itself. */
static void add_support(struct context *cx, struct text *support, const char *code,
                        const char *generic, struct map *added)
{
    for (const char *name = code; (name = strstr(name, "pc_")); name++) {
        size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz_0123456789");
        const struct piece *piece = pc_support_piece(cx, pc_intern(cx, name, length));
        if (!piece || !pc_map_add(cx, added, piece))
            continue;
        const char *helper = pc_format(cx, "%.*s", piece->length, piece->text);
        add_support(cx, support, helper, generic, added);
        add_helper(cx, support, replaced(cx, helper, "@", generic));
    }
}

static char register_class(const struct type *type)
{
    if (type->kind == TYPE_FLOAT)
        return type->bytes == 4 ? 'f' : 'd';
    return type->bytes == 8 ? 'l' : 'r';
}

/* Wraps the instruction in a function. */
static const char *spell_in_ptx(struct context *cx, const char *instruction,
                                const struct expr *expr, struct text *support)
{
    bool has_result = expr->type->kind != TYPE_VOID, has_effects = expr->builtin->effects;
    struct text name = {}, parameters = {}, places = {}, inputs = {};
    for (const char *next = instruction; *next && *next != ' '; next++)
        pc_append_bytes(cx, &name, *next == '.' ? "_" : next, 1);
    pc_append(cx, &places, has_result ? " %0" : "");
    pc_append(cx, &inputs, "");
    for (size_t i = 0; i < expr->operands.count; i++) {
        const struct type *type = expr->operands.items[i]->type;
        bool is_pointer = type->kind == TYPE_POINTER;
        pc_appendf(cx, &parameters, is_pointer ? "%svolatile $S %s *x%zu" : "%s%s x%zu",
                   i ? ", " : "", pc_opencl_type_name(cx, is_pointer ? type->element : type), i);
        pc_appendf(cx, &places, is_pointer ? "%s [%%%zu]" : "%s %%%zu", places.length ? "," : "",
                   i + has_result);
        pc_appendf(cx, &inputs, "%s\"%c\"(%sx%zu)", i ? ", " : " ", register_class(type),
                   is_pointer ? "(ulong)" : "", i);
    }
    const char *result = pc_opencl_type_name(cx, expr->type);
    const char *function = pc_format(cx, "pc_%s_%s", name.chars, result);
    const char *code = strchr(instruction, ' ');
    const char *statement =
        pc_format(cx, "asm%s(\"%s\" :%s :%s%s);", has_effects ? " volatile" : "",
                  code ? code + 1 : pc_format(cx, "%s%s;", instruction, places.chars),
                  has_result ? pc_format(cx, " \"=%c\"(y)", register_class(expr->type)) : "",
                  inputs.chars, has_effects ? " : \"memory\"" : "");
    const char *helper = pc_format(cx, "static inline %s %s(%s)\n{\n%s    %s\n%s}\n\n", result,
                                   function, parameters.length ? parameters.chars : "void",
                                   has_result ? pc_format(cx, "    %s y;\n", result) : "",
                                   statement, has_result ? "    return y;\n" : "");
    add_helper(cx, support, helper);
    return pc_format(cx, "%s($*)", replaced(cx, function, "$S", "$S0"));
}

static void spell_for_opencl(const struct call *call, const struct form *form, const char *generic,
                             const struct expr *expr, struct builtin *builtin)
{
    struct context *cx = call->cx;
    struct text support = {};
    const char *spelling = replaced(cx, form->opencl ? form->opencl : "#($*)", "#", call->name);
    if (form->ptx && cx->request->target.nvidia_arch) {
        spelling = spell_in_ptx(cx, form->ptx, expr, &support);
    } else {
        pc_append(cx, &support, form->support ? form->support : "");
        add_support(cx, &support, spelling, generic, &(struct map){});
        spelling = replaced(cx, spelling, "@", generic);
    }
    bool is_wide_atomic = expr->type->bytes == 8 && !strncmp(call->name, "atom", 4);
    if (is_wide_atomic && cx->request->target.dialect == DIALECT_OPENCL &&
        !cx->request->target.has_atomics64)
        pc_refuse(cx, call->at, "%s on 64 bits, which this device lacks", call->name);
    builtin->spelling[DIALECT_OPENCL] = *spelling ? spelling : nullptr;
    builtin->support[DIALECT_OPENCL] = support.chars;
}

/* Doubles take longer, far longer on consumer cards, and vectors take a turn for each lane. */
static unsigned cost_of(const struct form *form, const struct type *generic)
{
    const struct type *element = pc_lane_type(generic);
    bool is_double_math = element->kind == TYPE_FLOAT && element->bytes == 8 && form->cost < 500;
    return form->cost * (is_double_math ? 3 : 1) * (unsigned)pc_lane_count(generic);
}

struct expr *pc_spell_form(const struct call *call, const struct form *form,
                           const struct type *generic, const struct type *result,
                           expr_list operands)
{
    struct context *cx = call->cx;
    if (!generic)
        generic = &pc_int;
    bool is_f_twin = form->has_f_twin && generic->bytes == 4;
    struct builtin *builtin = PC_NEW(cx, struct builtin);
    *builtin = (struct builtin){.name = is_f_twin ? pc_format(cx, "%sf", call->name) : call->name,
                                .effects = form->effects,
                                .exchange = form->exchange,
                                .cost = cost_of(form, generic)};
    struct expr *expr = pc_expr(cx, EXPR_BUILTIN, result, call->at);
    expr->builtin = builtin;
    expr->operands = operands;
    if (cx->request->language == DIALECT_CUDA)
        builtin->spelling[DIALECT_CUDA] =
            replaced(cx, form->cuda ? form->cuda : "#($*)", "#", builtin->name);
    spell_for_opencl(call, form, pc_opencl_type_name(cx, generic), expr, builtin);
    return expr;
}
