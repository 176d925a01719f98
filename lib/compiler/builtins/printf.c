/* printf. OpenCL C's takes only a literal format, and neither it nor CUDA's knows %zu. */
#include "library.h"

#include <string.h>

struct translation {
    const struct call *call;
    expr_list operands;
    size_t next_operand;
    struct text format;
};

static bool is_for_opencl(const struct call *call)
{
    return call->cx->request->target.dialect == DIALECT_OPENCL;
}

static void refuse_for_opencl(const struct call *call, const char *what)
{
    if (is_for_opencl(call))
        pc_refuse(call->cx, call->at, "printf with %s, which OpenCL lacks; use the CUDA backend",
                  what);
}

/* OpenCL C promises only literals. NVIDIA's takes any other string for a generic address. */
static struct expr *fit_string(const struct call *call, struct expr *string)
{
    static const struct form form = {
        .opencl = "pc_string_$S0($0)", .cost = 1, .effects = EFFECT_READS};
    const struct target *target = &call->cx->request->target;
    if (target->is_rusticl)
        refuse_for_opencl(call, "a string that is no literal");
    if (!is_for_opencl(call) || !target->nvidia_arch)
        return string;
    expr_list operands = {};
    PC_PUSH(call->cx, operands, string);
    return pc_spell_form(call, &form, nullptr, &pc_ulong, operands);
}

/* CUDA reads an argument as its conversion says, but some OpenCL drivers go by its type. */
static void fit_operand(struct translation *translation, char conversion, bool is_long)
{
    if (translation->next_operand == translation->operands.count)
        return;
    struct expr **operand = &translation->operands.items[translation->next_operand++];
    const struct type *type = (*operand)->type;
    if (strchr("diouxXc", conversion) && (type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL))
        *operand = pc_convert_argument(translation->call->cx, *operand,
                                       pc_integer_type(is_long ? 8 : 4, strchr("dic", conversion)));
    else if (conversion == 's' && type->kind == TYPE_POINTER && !pc_as_string_literal(*operand))
        *operand = fit_string(translation->call, *operand);
}

/* `next` follows a %. Returns what follows the conversion. */
static const char *translate_conversion(struct translation *translation, const char *next)
{
    struct context *cx = translation->call->cx;
    size_t flags = strspn(next, "-+ #0123456789.*"), lengths = strspn(next + flags, "hlLzjt");
    const char *length = next + flags;
    char conversion = length[lengths];
    if (!conversion || !strchr("diouxXcfFeEgGaAsp", conversion)) {
        pc_append(cx, &translation->format, "%");
        return next + (*next == '%');
    }
    for (size_t i = 0; i < flags; i++) {
        if (next[i] == '*') {
            refuse_for_opencl(translation->call, "a width or precision given as *");
            fit_operand(translation, 'd', false);
        }
    }
    bool is_integer = strchr("diouxX", conversion);
    bool is_long = is_integer && lengths && *length != 'h';
    pc_append_bytes(cx, &translation->format, next, flags + (is_integer && !is_long ? lengths : 0));
    if (is_long)
        pc_append(cx, &translation->format, is_for_opencl(translation->call) ? "l" : "ll");
    pc_append_bytes(cx, &translation->format, &conversion, 1);
    fit_operand(translation, conversion, is_long);
    return length + lengths + 1;
}

static void translate(struct translation *translation)
{
    struct context *cx = translation->call->cx;
    const struct expr *literal = pc_as_string_literal(translation->call->arguments.items[0]);
    if (!literal) {
        refuse_for_opencl(translation->call, "a format that is no string literal");
        return;
    }
    for (const char *next = literal->text; *next;) {
        pc_append_bytes(cx, &translation->format, next, 1);
        next = *next == '%' ? translate_conversion(translation, next + 1) : next + 1;
    }
    struct expr *format = pc_expr(cx, EXPR_STRING, literal->type, literal->at);
    format->text = translation->format.chars;
    translation->operands.items[0] =
        pc_cast(cx, translation->call->arguments.items[0]->type, format);
    translation->operands.items[0]->is_implicit = true;
}

struct expr *pc_call_printf(const struct call *call)
{
    static const struct form form = {.cost = 20000, .effects = READS_AND_WRITES};
    if (!call->arguments.count || call->arguments.items[0]->type->kind != TYPE_POINTER)
        return nullptr;
    struct translation translation = {.call = call, .next_operand = 1};
    for (size_t i = 0; i < call->arguments.count; i++) {
        if (call->arguments.items[i]->type->kind == TYPE_VOID)
            return nullptr;
        PC_PUSH(call->cx, translation.operands, call->arguments.items[i]);
    }
    if (call->cx->request->language == DIALECT_CUDA)
        translate(&translation);
    return pc_spell_form(call, &form, nullptr, &pc_int, translation.operands);
}
