/* Numbers, printed so that the driver reads back the same value with the same type. */
#include "printer.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *integer_text(struct printer *p, const struct type *type, uint64_t value)
{
    const char *size = type->bytes < 8 ? "" : p->is_cuda ? "ll" : "l";
    if (!type->is_signed && type->bytes >= 4)
        return value > 0xffffff ? pc_format(p->cx, "0x%llxu%s", (unsigned long long)value, size)
                                : PC_CONCAT(p->cx, pc_digits(p->cx, value), "u", size);
    /* The least value has no literal: its digits alone would have a wider type. */
    if (type->bytes >= 4 && value == UINT64_MAX << (8 * type->bytes - 1))
        return pc_format(p->cx, "(-%lld%s - 1)", type->bytes == 8 ? LLONG_MAX : INT_MAX, size);
    if (type->bytes < 4)
        return pc_format(p->cx, "(%s)%lld", pc_type_name(p, type), (long long)value);
    bool is_negative = (int64_t)value < 0;
    return PC_CONCAT(p->cx, is_negative ? "-" : "", pc_digits(p->cx, is_negative ? -value : value),
                     size);
}

/* The shortest decimal that reads back as the value, with a point whatever the host's locale. */
static const char *decimal_text(struct context *cx, double value, bool is_single)
{
    char digits[48];
    for (int precision = FLT_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if ((is_single ? strtof(digits, nullptr) : strtod(digits, nullptr)) == value)
            break;
    }
    size_t whole = strspn(digits, "-0123456789");
    const char *rest = digits + whole + strcspn(digits + whole, "0123456789e");
    return PC_CONCAT(cx, pc_intern(cx, digits, whole),
                     !*rest         ? ".0"
                     : *rest == 'e' ? ""
                                    : ".",
                     rest);
}

static const char *real_text(struct printer *p, const struct type *type, double value)
{
    pc_note_doubles(p, type);
    bool is_single = type->bytes < 8;
    const char *cast = type->bytes == 2 ? "(half)" : "", *suffix = is_single ? "f" : "";
    if (is_single)
        value = (float)value;
    if (isfinite(value))
        return PC_CONCAT(p->cx, cast, decimal_text(p->cx, value, is_single), suffix);
    if (isnan(value) && !p->is_in_table) {
        static const char *const from_bits[2][2] = {{"as_double", "as_float"},
                                                    {"__longlong_as_double", "__int_as_float"}};
        const struct type *bits = is_single ? &pc_int : &pc_long;
        uint64_t quiet = is_single ? 0x7fc00000 : 0x7ff8000000000000;
        if (signbit(value))
            quiet |= UINT64_MAX << (8 * bits->bytes - 1);
        return pc_format(p->cx, "%s%s(%s)", cast, from_bits[p->is_cuda][is_single],
                         integer_text(p, bits, quiet));
    }
    /* NVRTC has no macro for these, and in a table its 0 / 0 has the sign bit set. */
    bool is_negated = (signbit(value) != 0) != (p->is_cuda && isnan(value));
    return pc_format(p->cx, "%s%s(%d.0%s / 0.0%s)", cast, is_negated ? "-" : "", !isnan(value),
                     suffix, suffix);
}

const char *pc_literal_text(struct printer *p, const struct expr *literal)
{
    const struct type *type = literal->type;
    if (literal->kind == EXPR_FLOAT)
        return real_text(p, type, literal->real);
    if (type->kind == TYPE_BOOL)
        return literal->integer ? "true" : "false";
    if (type->kind == TYPE_INTEGER)
        return integer_text(p, type, pc_wrap_integer(literal->integer, type));
    return pc_format(p->cx, "(%s)%s", pc_type_name(p, type),
                     literal->integer ? integer_text(p, &pc_ulong, literal->integer) : "0");
}
