/* The parts of a run take turns at one JSON file, which is whole again after every row. */
#include "cli/json.h"
#include "support.h"

enum { NAME_WIDTH = 26, FIGURE_WIDTH = 9 };

static const struct goal {
    const char *measure;
    enum { AT_MOST, AT_LEAST } relation;
    double gpu_limit, cpu_limit;
} goals[] = {
#define TARGET(name, ...) {__VA_ARGS__},
#include "targets.def"
#undef TARGET
};

/* NULL when nothing is being recorded. */
static json_t *load_record(void)
{
    const char *path = getenv(RECORD_VARIABLE);
    json_error_t error;
    json_t *record = path ? json_load_file(path, 0, &error) : nullptr;
    require(record || !path || cli_fail("%s: %s", path, error.text));
    return record;
}

static void save_record(json_t *record)
{
    const char *path = getenv(RECORD_VARIABLE);
    if (path)
        require(!json_dump_file(record, path, JSON_INDENT(1) | JSON_REAL_PRECISION(5)) ||
                cli_fail_errno("write", path));
    json_decref(record);
    fflush(stdout);
}

static double number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void append(json_t *record, const char *list, json_t *item)
{
    json_array_append_new(json_object_get(record, list), item);
}

static json_t *target_entry(const json_t *record, size_t target)
{
    return json_array_get(json_object_get(record, "targets"), target);
}

static void print_figure(int width, double value)
{
    if (isfinite(value))
        printf("  %*.*f", width,
               value >= 1000 || value == rint(value) ? 0
               : value >= 10                         ? 1
                                                     : 3,
               value);
    else
        printf("  %*s", width, "-");
}

void start_record(void)
{
    json_t *record = json_pack("{s:s, s:n, s:[], s:[], s:[]}", "version", pc_version(), "device",
                               "targets", "rows", "remarks");
    for (size_t i = 0; i < COUNT_OF(goals); i++)
        append(record, "targets",
               json_pack("{s:s, s:s, s:n, s:n, s:n, s:n}", "measure", goals[i].measure, "relation",
                         goals[i].relation == AT_MOST ? "at most" : "at least", "limit", "figure",
                         "met", "source"));
    save_record(record);
}

void name_device(const pc_device *device)
{
    const pc_device_info *info = pc_device_get_info(device);
    printf("%s, through %s (%s)\n", info->name, info->backend, info->driver);
    json_t *record = load_record();
    cli_json_set(record, "device", cli_json_device(info));
    for (size_t i = 0; i < COUNT_OF(goals); i++)
        cli_json_set(target_entry(record, i), "limit",
                     json_real(info->is_gpu ? goals[i].gpu_limit : goals[i].cpu_limit));
    save_record(record);
}

static int width_of(const struct figure *figure)
{
    return (int)fmax(FIGURE_WIDTH, (double)strlen(figure->heading));
}

static void print_headings(const char *table, const struct figure *figures)
{
    static struct label current;
    if (strcmp(table, current.text) == 0)
        return;
    current = label("%s", table);
    printf("\n%-*s", NAME_WIDTH, table);
    for (const struct figure *figure = figures; figure->heading; figure++)
        printf("  %*s", width_of(figure), figure->heading);
    putchar('\n');
}

void add_row(const char *table, const char *name, const struct figure *figures, const char *note)
{
    json_t *record = load_record(), *values = json_object();
    print_headings(table, figures);
    printf("%-*s", NAME_WIDTH, name);
    for (const struct figure *figure = figures; figure->heading; figure++) {
        print_figure(width_of(figure), figure->value);
        cli_json_set(values, figure->heading, json_real(figure->value));
    }
    note = note && *note ? note : nullptr;
    printf("%s%s\n", note ? "  " : "", note ? note : "");
    append(record, "rows",
           json_pack("{s:s, s:o, s:o, s:s?}", "table", table, "name", cli_json_text(name),
                     "figures", values, "note", note));
    save_record(record);
}

void add_remark(const char *text)
{
    json_t *record = load_record();
    puts(text);
    append(record, "remarks", cli_json_text(text));
    save_record(record);
}

static bool is_worse(enum target_id target, double value, double other)
{
    return goals[target].relation == AT_MOST ? value > other : value < other;
}

void set_figure(enum target_id target, double value, const char *source)
{
    if (!isfinite(value))
        return;
    json_t *record = load_record(), *entry = target_entry(record, target);
    double limit = number(entry, "limit");
    cli_json_set(entry, "figure", json_real(value));
    cli_json_set(entry, "met",
                 isnan(limit) ? nullptr : json_boolean(!is_worse(target, value, limit)));
    cli_json_set(entry, "source", cli_json_text(source));
    save_record(record);
}

void offer_figure(enum target_id target, double value, const char *source)
{
    json_t *record = load_record();
    double worst = number(target_entry(record, target), "figure");
    json_decref(record);
    if (isnan(worst) || is_worse(target, value, worst))
        set_figure(target, value, source);
}

static const char *verdict(const json_t *entry)
{
    const json_t *met = json_object_get(entry, "met");
    if (isnan(number(entry, "figure")))
        return "not measured";
    return json_is_null(met) ? "no target" : json_is_true(met) ? "met" : "MISSED";
}

void print_targets(void)
{
    json_t *record = load_record();
    printf("\n%-52s  %*s  %*s\n", "Targets", FIGURE_WIDTH, "figure", FIGURE_WIDTH + 4, "target");
    for (size_t i = 0; i < COUNT_OF(goals); i++) {
        const json_t *entry = target_entry(record, i);
        const char *source = json_string_value(json_object_get(entry, "source"));
        printf("%-52s", goals[i].measure);
        print_figure(FIGURE_WIDTH, number(entry, "figure"));
        printf("  %s", goals[i].relation == AT_MOST ? "<=" : ">=");
        print_figure(FIGURE_WIDTH, number(entry, "limit"));
        printf("  %-12s  %s\n", verdict(entry), source ? source : "");
    }
    const json_t *remarks = json_object_get(record, "remarks");
    for (size_t i = 0; i < json_array_size(remarks); i++)
        puts(json_string_value(json_array_get(remarks, i)));
    json_decref(record);
}
