/*
 * bench/slicing/slicing [--compile] [TABLE]... [CASE]...
 *
 * Times kernels through the library beside a plain launch of their untouched source, and beside
 * fixed chunks. --compile only fills the cache of compiled kernels, from several processes.
 */
#include "slicing.h"

#include <stdatomic.h>

enum { MOST_COMPILERS = 10 };

/* Shared with the workers, so that a case that kills one costs no other case. */
struct plan {
    struct step {
        const struct table *table;
        const struct bench_case *task;
    } *steps;
    size_t step_count;
    atomic_size_t next_step;
    struct means means;
};

static bool is_named(const char *name, char **words)
{
    while (*words && strcmp(*words, name) != 0)
        words++;
    return *words;
}

static struct plan *make_plan(char **words, size_t word_count)
{
    size_t named_tables = 0, named_cases = 0;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        named_tables += is_named(tables[i].name, words);
    for (size_t i = 0; i < case_count; i++)
        named_cases += is_named(cases[i].name, words);
    require(named_tables + named_cases == word_count ||
            cli_fail("name tables (large, small, portable, vast, command, tiny) and cases (see "
                     "bench/slicing/cases.c), each once"));

    struct plan *plan = allocate_shared(sizeof *plan);
    plan->steps = allocate(TABLE_COUNT * case_count, sizeof *plan->steps);
    for (const struct table *table = tables; table < tables + TABLE_COUNT; table++)
        for (const struct bench_case *task = cases; task < cases + case_count; task++)
            if ((!named_tables || is_named(table->name, words)) &&
                (!named_cases || is_named(task->name, words)) &&
                (task->traits & (table->wanted_traits | table->unwanted_traits)) ==
                    table->wanted_traits)
                plan->steps[plan->step_count++] = (struct step){table, task};
    require(plan->step_count || cli_fail("those tables have none of those cases"));
    return plan;
}

static void take_steps(void *task)
{
    struct plan *plan = task;
    struct rig rig = make_rig(open_device());
    for (size_t i; (i = plan->next_step++) < plan->step_count;) {
        struct trial trial = start_trial(&rig, plan->steps[i].task);
        plan->steps[i].table->add_case(&trial, &plan->means);
        end_trial(&trial);
    }
    free_rig(&rig);
}

static void compile_steps(void *task)
{
    struct plan *plan = task;
    struct rig rig = make_rig(open_device());
    for (size_t i; (i = plan->next_step++) < plan->step_count;) {
        struct trial trial = start_trial(&rig, plan->steps[i].task);
        for (enum form form = 0; form < FORM_COUNT; form++)
            if (has_form(&rig, form))
                trial_kernel(&trial, form);
        end_trial(&trial);
    }
    free_rig(&rig);
}

static bool compile_all(struct plan *plan)
{
    pid_t workers[MOST_COMPILERS];
    size_t count = 0;
    bool ok = true;
    while (count < MOST_COMPILERS && count < pc_processor_count())
        workers[count++] = start_worker(compile_steps, plan);
    while (count)
        ok &= finish(workers[--count]) == 0;
    return ok;
}

static bool run_all(struct plan *plan)
{
    bool ok = true;
    while (plan->next_step < plan->step_count) {
        size_t first = plan->next_step;
        int status = finish(start_worker(take_steps, plan));
        ok &= status == 0;
        if (plan->next_step == first)
            break;
        if (status && plan->next_step <= plan->step_count) {
            const struct step *step = &plan->steps[plan->next_step - 1];
            add_remark(
                label("%s, %s: FAILED with status %d.", step->task->name, step->table->name, status)
                    .text);
        }
    }
    return ok;
}

int main(int argc, char **argv)
{
    const bool only_compiles = argc > 1 && strcmp(argv[1], "--compile") == 0;
    struct plan *plan = make_plan(argv + 1 + only_compiles, (size_t)(argc - 1 - only_compiles));
    const bool ok = only_compiles ? compile_all(plan) : run_all(plan);
    free(plan->steps);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
