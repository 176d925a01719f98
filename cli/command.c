#include "command.h"

#include "job.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, OPERAND = 1, FIRST_LONG_CODE = UCHAR_MAX + 1, HELP_COLUMN = 28 };

static const cli_option help_options[] = {{"help", 'h', nullptr, "show this help"}, {}};

/* A command's options, as getopt_long wants them. */
typedef struct option_table {
    const cli_option *options[MAX_OPTIONS];
    struct option long_options[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
    int count;
} option_table;

static void add_options(option_table *table, const cli_option *option)
{
    for (; option && option->name && table->count < MAX_OPTIONS; option++) {
        table->options[table->count] = option;
        table->long_options[table->count] = (struct option){
            .name = option->name,
            .has_arg = option->value ? required_argument : no_argument,
            .val = option->letter ? option->letter : FIRST_LONG_CODE + table->count,
        };
        table->count++;
        if (option->letter) {
            char *end = table->letters + strlen(table->letters);
            end[0] = option->letter;
            end[1] = option->value ? ':' : '\0';
        }
    }
}

static option_table make_table(const cli_command *command)
{
    option_table table = {.letters = "-:"};
    add_options(&table, command->options);
    add_options(&table, command->is_job ? cli_job_options : nullptr);
    add_options(&table, help_options);
    return table;
}

static const cli_option *find_option(const option_table *table, int code)
{
    for (int i = 0; i < table->count; i++)
        if (table->long_options[i].val == code)
            return table->options[i];
    return nullptr;
}

static bool is_negative_number(const char *word)
{
    char *end = nullptr;
    (void)strtod(word, &end);
    return word[0] == '-' && end != word;
}

static bool check_operand_count(const cli_arguments *arguments, const cli_command *command)
{
    if (arguments->operand_count < command->min_operands)
        return cli_fail_usage("too few arguments; expected: portcompute %s %s", command->name,
                              command->synopsis);
    if (arguments->operand_count > command->max_operands)
        return cli_fail_usage("unexpected argument '%s'",
                              arguments->operands[command->max_operands]);
    return true;
}

bool cli_parse_arguments(cli_arguments *arguments, const cli_command *command, int argc,
                         char **argv)
{
    *arguments = (cli_arguments){
        .operands = calloc((size_t)argc, sizeof(const char *)),
        .settings = calloc((size_t)argc, sizeof(cli_setting)),
    };
    if (!arguments->operands || !arguments->settings)
        return cli_fail_memory();

    const option_table table = make_table(command);
    while (optind < argc) {
        const char *word = argv[optind];
        if (is_negative_number(word)) {
            arguments->operands[arguments->operand_count++] = argv[optind++];
            continue;
        }
        int code = getopt_long(argc, argv, table.letters, table.long_options, nullptr);
        const cli_option *option = find_option(&table, code);
        if (code == -1)
            break;
        if (code == OPERAND)
            arguments->operands[arguments->operand_count++] = optarg;
        else if (code == ':')
            return cli_fail_usage("%s needs a value", word);
        else if (!option)
            return cli_fail_usage("%s has no option %s", command->name, word);
        else
            arguments->settings[arguments->setting_count++] =
                (cli_setting){option, option->value ? optarg : ""};
        if (option == help_options)
            return true;
    }
    while (optind < argc)
        arguments->operands[arguments->operand_count++] = argv[optind++];
    return check_operand_count(arguments, command);
}

void cli_free_arguments(cli_arguments *arguments)
{
    free(arguments->operands);
    free(arguments->settings);
}

void cli_print_help(const cli_command *command)
{
    printf("Usage: portcompute %s %s\n%s.\n\nOptions:\n", command->name, command->synopsis,
           command->summary);
    const option_table table = make_table(command);
    for (int i = 0; i < table.count; i++) {
        const cli_option *option = table.options[i];
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        if (width > HELP_COLUMN) {
            putchar('\n');
            width = 0;
        }
        printf("%*s %s\n", HELP_COLUMN - width, "", option->help);
    }
    printf("\n%s", command->details);
}

const char *cli_option_value(const cli_arguments *arguments, const char *name)
{
    for (size_t i = arguments->setting_count; i-- > 0;)
        if (strcmp(arguments->settings[i].option->name, name) == 0)
            return arguments->settings[i].value;
    return nullptr;
}

bool cli_option_values(const char ***values, const cli_arguments *arguments, const char *name)
{
    *values = calloc(arguments->setting_count + 1, sizeof **values);
    if (!*values)
        return cli_fail_memory();
    size_t count = 0;
    for (size_t i = 0; i < arguments->setting_count; i++)
        if (strcmp(arguments->settings[i].option->name, name) == 0)
            (*values)[count++] = arguments->settings[i].value;
    return true;
}

/* Reads a sign and digits. Unlike strtoull it takes 010 for ten. Overflow is left in errno. */
static bool parse_magnitude(uint64_t *magnitude, const char *text, const char *what)
{
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    bool is_hexadecimal = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
    char *end = nullptr;
    errno = 0;
    *magnitude = strtoull(digits, &end, is_hexadecimal ? 16 : 10);
    if (!isdigit((unsigned char)digits[0]) || *end)
        return cli_fail_usage("%s must be a whole number, not '%s'", what, text);
    return true;
}

bool cli_parse_unsigned(uint64_t *value, const char *text, uint64_t min, uint64_t max,
                        const char *what)
{
    if (!parse_magnitude(value, text, what))
        return false;
    if (errno == ERANGE || (text[0] == '-' && *value) || *value < min || *value > max)
        return cli_fail_usage("%s must be from %" PRIu64 " to %" PRIu64 ", not %s", what, min, max,
                              text);
    return true;
}

bool cli_parse_signed(int64_t *value, const char *text, int64_t min, int64_t max, const char *what)
{
    uint64_t magnitude = 0;
    if (!parse_magnitude(&magnitude, text, what))
        return false;
    bool is_negative = text[0] == '-';
    *value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    if (magnitude > (uint64_t)INT64_MAX + is_negative || *value < min || *value > max)
        return cli_fail_usage("%s must be from %" PRId64 " to %" PRId64 ", not %s", what, min, max,
                              text);
    return true;
}

bool cli_parse_real(double *value, const char *text, const char *what)
{
    char *end = nullptr;
    errno = 0;
    *value = strtod(text, &end);
    if (end == text || *end)
        return cli_fail_usage("%s must be a number, not '%s'", what, text);
    if (errno == ERANGE && isinf(*value))
        return cli_fail_usage("%s is too large: %s", what, text);
    return true;
}
