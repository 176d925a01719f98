#include "preamble.h"

static const char protocol[] = {
#embed "../../protocol.h" suffix(, 0)
};
static const char portable[] = {
#embed "device/portable.h" suffix(, 0)
};
static const char launch[] = {
#embed "device/launch.h" suffix(, 0)
};
static const char pausing[] = {
#embed "device/pause.h" suffix(, 0)
};
static const char native[] = {
#embed "device/native.h" suffix(, 0)
};
static const char roll_call[] = {
#embed "device/roll_call.h" suffix(, 0)
};
static const char meeting[] = {
#embed "device/meeting.h" suffix(, 0)
};

bool pc_has_free_barriers(const struct target *target)
{
    return target->nvidia_arch >= 70;
}

bool pc_has_native_meets(const struct target *target)
{
    return target->dialect == DIALECT_CUDA || pc_has_free_barriers(target);
}

bool pc_needs_verdict(const struct target *target, const struct preamble *needs)
{
    return target->dialect == DIALECT_OPENCL && !pc_has_free_barriers(target) &&
           (target->clock != CLOCK_NONE || needs->pauses || needs->entry_barrier);
}

const char *pc_preamble(struct context *cx, const struct preamble *needs)
{
    const struct target *target = &cx->request->target;
    const struct {
        const char *name;
        bool value;
    } switches[] = {
        {"NVIDIA", target->nvidia_arch || target->dialect == DIALECT_CUDA},
        {"PTX", pc_has_free_barriers(target)},
        {"GLOBALTIMER", target->clock == CLOCK_GLOBALTIMER},
        {"CYCLE_COUNTER", target->clock == CLOCK_CYCLE_COUNTER},
        {"PACKED", cx->request->packed},
        {"IS_SHORT", needs->is_short},
        {"REPEATS", needs->repeats},
        {"PAUSES", needs->pauses},
        {"SHARED_VERDICT", pc_needs_verdict(target, needs)},
        {"WARPS", needs->has_warps},
        {"COUNTS", needs->has_counts},
    };
    const char *const parts[] = {
        protocol,
        portable,
        needs->is_cut ? launch : "",
        needs->meets_in_place ? native : "",
        needs->pauses ? pausing : "",
        needs->pauses && pc_has_free_barriers(target) ? roll_call : "",
        needs->meets_centrally ? meeting : "",
    };
    struct text text = {};
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        pc_appendf(cx, &text, "#define PC_%s %d\n", switches[i].name, switches[i].value);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        pc_append(cx, &text, *parts[i] ? "\n" : "");
        pc_append(cx, &text, parts[i]);
    }
    return text.chars;
}
