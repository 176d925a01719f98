/* Choosing among a form's overloads: the cheapest conversions in sum win. */
#include "library.h"

#include <string.h>

enum {
    COST_PROMOTION = 1,
    COST_WIDENING = 2,
    COST_SIGN_CHANGE = 3,
    COST_TO_REAL = 4,
    COST_TO_OTHER_REAL = 8, /* an integer goes to double in C++, and to float in OpenCL C */
    COST_SPLAT = 16,
    COST_NARROWING = 64,
    COST_TRUNCATION = 256,
    COST_NO_FIT = 1 << 20,
};

const struct type *pc_letter_type(char letter)
{
    static const char letters[] = "vbcCsSiulmhfd";
    static const struct type *const types[] = {
        &pc_void, &pc_bool, &pc_char,  &pc_uchar, &pc_short, &pc_ushort, &pc_int,
        &pc_uint, &pc_long, &pc_ulong, &pc_half,  &pc_float, &pc_double};
    return types[strchr(letters, letter) - letters];
}

const struct type *pc_with_lanes(struct context *cx, const struct type *element, uint64_t lanes)
{
    if (lanes == 1)
        return element;
    struct type *vector = PC_NEW(cx, struct type);
    *vector = (struct type){.kind = TYPE_VECTOR,
                            .bytes = element->bytes * (lanes == 3 ? 4 : (unsigned)lanes),
                            .count = lanes,
                            .element = element};
    return vector;
}

const struct type *pc_lane_type(const struct type *type)
{
    return type->kind == TYPE_VECTOR ? type->element : type;
}

uint64_t pc_lane_count(const struct type *type)
{
    return type->kind == TYPE_VECTOR ? type->count : 1;
}

/* A type as a signature can spell it, with nothing allocated. */
struct pattern {
    const struct type *element;
    uint64_t lanes;
    bool is_pointer;
};

/* Reads one type and moves *letter past it. */
static struct pattern read_pattern(const char **letter, const struct type *element, uint64_t lanes)
{
    bool is_pointer = **letter == '*';
    *letter += is_pointer + 1;
    switch ((*letter)[-1]) {
    case 'G':
        break;
    case 'E':
        lanes = 1;
        break;
    case 'I':
        element = &pc_int;
        break;
    case 'U':
    case 'X':
        element = pc_integer_type(element->bytes, (*letter)[-1] == 'X');
        break;
    case 'D':
        element = pc_integer_type(2 * element->bytes, element->is_signed);
        break;
    case 'W':
        element = lanes == 1 ? &pc_int : pc_integer_type(element->bytes, true);
        break;
    default:
        element = pc_letter_type((*letter)[-1]);
        lanes = 1;
    }
    return (struct pattern){element, lanes, is_pointer};
}

static bool matches(const struct type *type, struct pattern pattern)
{
    const struct type *element = pc_lane_type(type);
    return pc_lane_count(type) == pattern.lanes && element->kind == pattern.element->kind &&
           element->bytes == pattern.element->bytes &&
           element->is_signed == pattern.element->is_signed;
}

static unsigned scalar_cost(const struct context *cx, const struct type *from,
                            const struct type *to)
{
    if (matches(from, (struct pattern){.element = to, .lanes = 1}))
        return 0;
    if (from->kind == TYPE_FLOAT && to->kind != TYPE_FLOAT)
        return COST_TRUNCATION;
    if (from->kind != TYPE_FLOAT && to->kind == TYPE_FLOAT) {
        unsigned usual_bytes = cx->request->language == DIALECT_CUDA ? 8 : 4;
        return to->bytes == usual_bytes ? COST_TO_REAL : COST_TO_OTHER_REAL;
    }
    if (to->bytes < from->bytes)
        return COST_NARROWING;
    if (to->kind == TYPE_FLOAT)
        return COST_PROMOTION;
    if (from->bytes < 4 && to->bytes >= 4)
        return COST_PROMOTION + scalar_cost(cx, &pc_int, to);
    return to->bytes == from->bytes ? (to->is_signed ? COST_SIGN_CHANGE : COST_WIDENING)
                                    : COST_SIGN_CHANGE + (to->is_signed != from->is_signed);
}

static unsigned argument_cost(const struct call *call, const struct form *form,
                              const struct type *from, struct pattern to)
{
    if (to.is_pointer) {
        bool fits = from->kind == TYPE_POINTER &&
                    (to.element->kind == TYPE_VOID || matches(from->element, to)) &&
                    !(form->effects & EFFECT_WRITES && from->element->is_const);
        return fits ? 0 : COST_NO_FIT;
    }
    if (!pc_is_number(from))
        return matches(from, to) ? 0 : COST_NO_FIT;
    return scalar_cost(call->cx, from, to.element) + (to.lanes > 1 ? COST_SPLAT : 0);
}

static unsigned call_cost(const struct call *call, const struct form *form,
                          const struct type *element, uint64_t lanes)
{
    unsigned cost = 0;
    const char *letter = strchr(form->signature, ':') + 1;
    PC_EACH (argument, call->arguments) {
        if (!*letter)
            return COST_NO_FIT;
        cost += argument_cost(call, form, (*argument)->type, read_pattern(&letter, element, lanes));
    }
    return *letter ? COST_NO_FIT : cost;
}

static uint64_t lanes_of_call(const struct call *call)
{
    PC_EACH (argument, call->arguments)
        if ((*argument)->type->kind == TYPE_VECTOR)
            return (*argument)->type->count;
    return 1;
}

void pc_match_form(const struct call *call, const struct form *form, const char *generic,
                   struct match *best)
{
    uint64_t lanes = lanes_of_call(call);
    if (!generic)
        generic = form->generic ? form->generic : "i";
    for (; *generic; generic++) {
        const struct type *element = pc_letter_type(*generic);
        unsigned cost = call_cost(call, form, element, lanes);
        if (cost < (best->form ? best->cost : COST_NO_FIT))
            *best = (struct match){form, pc_with_lanes(call->cx, element, lanes), cost};
    }
}

struct expr *pc_convert_argument(struct context *cx, struct expr *argument, const struct type *to)
{
    if (matches(argument->type, (struct pattern){pc_lane_type(to), pc_lane_count(to), false}))
        return argument;
    bool is_splat = to->kind == TYPE_VECTOR;
    struct expr *cast =
        pc_cast(cx, to, is_splat ? pc_convert_argument(cx, argument, to->element) : argument);
    cast->is_implicit = !is_splat;
    return cast;
}

/* C++ tells long from long long. CUDA's functions give the latter, or an argument's own type. */
static const struct type *wide_twin(const struct call *call, const struct type *result)
{
    PC_EACH (argument, call->arguments)
        if (matches((*argument)->type, (struct pattern){.element = result, .lanes = 1}))
            return pc_unqualified(call->cx, (*argument)->type);
    return result->is_signed ? &pc_long_long : &pc_ulong_long;
}

struct expr *pc_build_match(const struct call *call, const struct match *match)
{
    struct context *cx = call->cx;
    const struct type *element = pc_lane_type(match->generic);
    uint64_t lanes = pc_lane_count(match->generic);
    const char *letter = match->form->signature;
    struct pattern pattern = read_pattern(&letter, element, lanes);
    const struct type *result = pc_with_lanes(cx, pattern.element, pattern.lanes);
    if (pattern.is_pointer)
        result = pc_pointer_to(cx, result, SPACE_UNKNOWN);
    else if (cx->request->language == DIALECT_CUDA && (result == &pc_long || result == &pc_ulong))
        result = wide_twin(call, result);
    letter++;
    expr_list operands = {};
    PC_EACH (argument, call->arguments) {
        pattern = read_pattern(&letter, element, lanes);
        struct expr *operand = *argument;
        if (!pattern.is_pointer)
            operand =
                pc_convert_argument(cx, operand, pc_with_lanes(cx, pattern.element, pattern.lanes));
        PC_PUSH(cx, operands, operand);
    }
    return pc_spell_form(call, match->form, match->generic, result, operands);
}

struct expr *pc_call_form(const struct call *call, const struct form *form)
{
    struct match best = {};
    pc_match_form(call, form, nullptr, &best);
    return best.form ? pc_build_match(call, &best) : nullptr;
}
