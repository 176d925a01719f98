#include "job.h"
#include "output.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_TIME_LIMIT = 124 };

static const cli_command *const commands[] = {
#define CLI_COMMAND(name) &cli_##name##_command,
#include "commands.def"
#undef CLI_COMMAND
    nullptr,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: portcompute COMMAND [ARGUMENT...]\n"
          "Runs a GPU kernel as it is, on CUDA or OpenCL, in slices too short for a watchdog.\n"
          "\nCommands:\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-11s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  portcompute devices\n"
          "  portcompute run scale.cu scale --grid 4 --block 256 inout:x.bin 2.5 1024\n"
          "  portcompute ybus case118.m -o ybus.mtx\n"
          "\n'portcompute COMMAND --help' describes a command. --version prints the version.\n",
          stream);
}

static const cli_command *find_command(const char *name)
{
    const cli_command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static bool run_job(const cli_command *command, const cli_arguments *arguments)
{
    cli_job job;
    bool ok = cli_job_begin(&job, arguments) && command->run(arguments, &job);
    return cli_job_end(&job, command, ok) && ok;
}

static bool run_command(const cli_command *command, int argc, char **argv)
{
    cli_arguments arguments;
    bool ok = cli_parse_arguments(&arguments, command, argc, argv);
    if (ok && cli_option_value(&arguments, "help"))
        cli_print_help(command);
    else if (ok)
        ok = command->is_job ? run_job(command, &arguments) : command->run(&arguments, nullptr);
    cli_free_arguments(&arguments);
    return ok;
}

static bool run_without_command(const char *word, const char *next_word)
{
    bool wants_help =
        strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
    const cli_command *subject = next_word ? find_command(next_word) : nullptr;
    if (wants_help && subject)
        cli_print_help(subject);
    else if (wants_help)
        print_overview(stdout);
    else if (strcmp(word, "--version") == 0)
        printf("portcompute %s\n", pc_version());
    else
        return cli_fail_usage("'%s' is not a command%s", word,
                              word[0] == '-' ? "; options come after the command" : "");
    return true;
}

static int explain_failure(const cli_command *command)
{
    const cli_failure *failure = cli_get_failure();
    fprintf(stderr, "portcompute: %s\n", failure->message);
    if (failure->is_usage) {
        fprintf(stderr, "Try 'portcompute %s%s--help'.\n", command ? command->name : "",
                command ? " " : "");
        return EXIT_USAGE;
    }
    if (cli_job_signal()) {
        /* Dying of the signal tells a shell to leave its loop too. */
        signal(cli_job_signal(), SIG_DFL);
        raise(cli_job_signal());
    }
    return failure->status == PC_ERROR_TIME_LIMIT ? EXIT_TIME_LIMIT : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    const cli_command *command = find_command(argv[1]);
    cli_output standard_output;
    bool ok = cli_output_open(&standard_output, nullptr) &&
              (command ? run_command(command, argc - 1, argv + 1)
                       : run_without_command(argv[1], argv[2])) &&
              cli_output_commit(&standard_output);
    return ok ? EXIT_SUCCESS : explain_failure(command);
}
