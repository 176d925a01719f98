/* OpenCL C's builtins whose names hold a type, and those that the slicing passes must see into. */
#include "library.h"

#include <stdlib.h>
#include <string.h>

#define ALL_ELEMENTS "iulmcCsSfdh"

/* 1 where the name has none, and 0 for a count that no vector has. */
static uint64_t skip_lanes(const char **text)
{
    if (**text < '1' || **text > '9')
        return 1;
    char *end;
    uint64_t lanes = strtoull(*text, &end, 10);
    *text = end;
    return (lanes >= 2 && lanes <= 4) || lanes == 8 || lanes == 16 ? lanes : 0;
}

static bool is_last_or_rounding(const char *rest)
{
    return !*rest || (pc_skip(&rest, "_rt") && strlen(rest) == 1 && strchr("ezpn", *rest));
}

/* ---- convert_ and as_ ---- */

struct named_type {
    char letter;
    uint64_t lanes; /* 0 if the name is no builtin's */
};

static struct named_type type_named(const char *name)
{
    static const char *const words[] = {"int",   "uint",   "long",  "ulong",  "char", "uchar",
                                        "short", "ushort", "float", "double", "half"};
    const char *rest = strchr(name, '_') + 1;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (!pc_skip(&rest, words[i]))
            continue;
        uint64_t lanes = skip_lanes(&rest);
        if (*name == 'c')
            pc_skip(&rest, "_sat");
        bool fits = *name == 'c' ? is_last_or_rounding(rest) : !*rest;
        return (struct named_type){ALL_ELEMENTS[i], fits ? lanes : 0};
    }
    return (struct named_type){};
}

static bool names_a_type(const char *name)
{
    return type_named(name).lanes;
}

static struct expr *convert_or_reinterpret(const struct call *call)
{
    if (call->arguments.count != 1)
        return nullptr;
    struct context *cx = call->cx;
    struct expr *value = call->arguments.items[0];
    if (value->type->kind == TYPE_BOOL)
        value = pc_convert_argument(cx, value, &pc_int);
    struct named_type named = type_named(call->name);
    const struct type *result = pc_with_lanes(cx, pc_letter_type(named.letter), named.lanes);
    bool fits = call->name[0] == 'a' ? value->type->bytes == result->bytes
                                     : pc_lane_count(value->type) == named.lanes;
    if (!fits || !pc_is_number(pc_lane_type(value->type)))
        return nullptr;
    expr_list operands = {};
    PC_PUSH(cx, operands, value);
    return pc_spell_form(call, &(struct form){.cost = 1}, result, result, operands);
}

/* ---- vload and vstore ---- */

struct transfer {
    bool stores, is_half;
    uint64_t lanes; /* 0 if the name is no builtin's */
};

static struct transfer transfer_named(const char *name)
{
    struct transfer transfer = {.stores = name[1] == 's'};
    const char *rest = name + strlen(transfer.stores ? "vstore" : "vload");
    transfer.is_half = pc_skip(&rest, "_half") || pc_skip(&rest, "a_half");
    uint64_t lanes = skip_lanes(&rest);
    bool ends_well = transfer.stores && transfer.is_half ? is_last_or_rounding(rest) : !*rest;
    transfer.lanes = ends_well && (transfer.is_half || lanes > 1) ? lanes : 0;
    return transfer;
}

static bool names_a_transfer(const char *name)
{
    return transfer_named(name).lanes;
}

static struct expr *load_or_store(const struct call *call)
{
    struct transfer transfer = transfer_named(call->name);
    static const struct form forms[2][2] = {
        {FORM("vload", "G:m*E", ALL_ELEMENTS, 4, .effects = EFFECT_READS),
         FORM("vload_half", "G:m*h", "f", 4, .effects = EFFECT_READS)},
        {FORM("vstore", "v:Gm*E", ALL_ELEMENTS, 4, .effects = EFFECT_WRITES),
         FORM("vstore_half", "v:Gm*h", "fd", 4, .effects = EFFECT_WRITES)}};
    struct match best = {};
    pc_match_form(call, &forms[transfer.stores][transfer.is_half], nullptr, &best);
    if (!best.form ||
        (pc_lane_count(best.generic) != 1 && pc_lane_count(best.generic) != transfer.lanes))
        return nullptr;
    best.generic = pc_with_lanes(call->cx, pc_lane_type(best.generic), transfer.lanes);
    return pc_build_match(call, &best);
}

static struct expr *shuffle(const struct call *call)
{
    size_t count = strcmp(call->name, "shuffle") ? 3 : 2;
    if (call->arguments.count != count)
        return nullptr;
    PC_EACH (argument, call->arguments)
        if ((*argument)->type->kind != TYPE_VECTOR)
            return nullptr;
    const struct type *result = pc_with_lanes(call->cx, call->arguments.items[0]->type->element,
                                              call->arguments.items[count - 1]->type->count);
    return pc_spell_form(call, &(struct form){.cost = 4}, result, result, call->arguments);
}

/* ---- Work-items and work-groups ---- */

static struct expr *geometry(const struct call *call, enum geometry which, struct expr *axis)
{
    struct expr *expr = pc_expr(call->cx, EXPR_GEOMETRY, axis ? &pc_ulong : &pc_uint, call->at);
    expr->geometry = which;
    if (axis)
        PC_PUSH(call->cx, expr->operands,
                axis->kind == EXPR_INTEGER ? pc_integer(call->cx, &pc_uint, (uint32_t)axis->integer)
                                           : pc_convert_argument(call->cx, axis, &pc_uint));
    return expr;
}

static struct expr *work_item_function(const struct call *call)
{
    static const char *const names[] = {
        [GEOMETRY_THREAD_INDEX] = "get_local_id",       [GEOMETRY_BLOCK_SIZE] = "get_local_size",
        [GEOMETRY_BLOCK_INDEX] = "get_group_id",        [GEOMETRY_GRID_SIZE] = "get_num_groups",
        [GEOMETRY_GLOBAL_INDEX] = "get_global_id",      [GEOMETRY_GLOBAL_SIZE] = "get_global_size",
        [GEOMETRY_GLOBAL_OFFSET] = "get_global_offset", [GEOMETRY_DIMENSIONS] = "get_work_dim"};
    enum geometry which = GEOMETRY_THREAD_INDEX;
    while (strcmp(call->name, names[which]) != 0)
        which++;
    if (which == GEOMETRY_DIMENSIONS)
        return call->arguments.count ? nullptr : geometry(call, which, nullptr);
    if (call->arguments.count != 1 || !pc_is_number(call->arguments.items[0]->type))
        return nullptr;
    return geometry(call, which, call->arguments.items[0]);
}

/* The arguments only narrow what is waited for, so they go. */
static struct expr *barrier(const struct call *call)
{
    static const struct form form = {.cost = 20,
                                     .opencl =
                                         "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
                                     .effects = EFFECT_BARRIER};
    if (call->arguments.count != (strcmp(call->name, "barrier") ? 2 : 1))
        return nullptr;
    return pc_spell_form(call, &form, nullptr, &pc_void, (expr_list){});
}

static struct expr *three_axes(const struct call *call, enum geometry which)
{
    struct expr *vector =
        pc_expr(call->cx, EXPR_INITIALIZER, pc_with_lanes(call->cx, &pc_ulong, 3), call->at);
    for (unsigned axis = 0; axis < 3; axis++) {
        struct expr *part = geometry(call, which, pc_integer(call->cx, &pc_uint, axis));
        PC_PUSH(call->cx, vector->operands, part);
    }
    return vector;
}

/*
 * A copy in flight could not be saved at a pause. So each work-item copies its share at once, and
 * wait_group_events is a barrier.
 */
static struct expr *copy_as_group(const struct call *call)
{
    struct context *cx = call->cx;
    struct expr **arguments = call->arguments.items;
    size_t count = strstr(call->name, "strided") ? 5 : 4;
    if (call->arguments.count != count || arguments[0]->type->kind != TYPE_POINTER ||
        arguments[1]->type->kind != TYPE_POINTER || !pc_is_number(arguments[2]->type) ||
        !pc_is_number(arguments[count - 2]->type) ||
        !pc_is_number(pc_lane_type(arguments[0]->type->element)))
        return nullptr;
    expr_list operands = {};
    PC_PUSH(cx, operands, arguments[0]);
    PC_PUSH(cx, operands, arguments[1]);
    PC_PUSH(cx, operands, arguments[2]);
    PC_PUSH(cx, operands, count == 5 ? arguments[3] : pc_integer(cx, &pc_int, 1));
    PC_PUSH(cx, operands, three_axes(call, GEOMETRY_THREAD_INDEX));
    PC_PUSH(cx, operands, three_axes(call, GEOMETRY_BLOCK_SIZE));
    struct form form = {.cost = 500,
                        .opencl = arguments[0]->type->space == SPACE_SHARED ? "pc_copy_in_@($*)"
                                                                            : "pc_copy_out_@($*)",
                        .effects = READS_AND_WRITES};
    return pc_spell_form(call, &form, arguments[0]->type->element, &pc_uint, operands);
}

const struct special pc_opencl_specials[] = {
    {"convert_* as_*", convert_or_reinterpret, names_a_type},
    {"vload* vstore*", load_or_store, names_a_transfer},
    {"shuffle shuffle2", shuffle, nullptr},
    {"get_local_id get_local_size get_group_id get_num_groups get_global_id get_global_size "
     "get_global_offset get_work_dim",
     work_item_function, nullptr},
    {"barrier wait_group_events", barrier, nullptr},
    {"async_work_group_copy async_work_group_strided_copy", copy_as_group, nullptr},
    {},
};
