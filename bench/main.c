/*
 * bench/bench [-o FILE] [-t SECONDS] [PART[:ARGUMENT,...]]...
 *
 * Runs the benchmarks from the build folder, each in a process of its own, so that one may fail or
 * be stopped after SECONDS. Then it sets the figures beside their targets.
 */
#include "cli/command.h"
#include "support.h"

#include <unistd.h>

enum { MOST_WORDS = 64 };

static const struct part {
    const char *name, *program;
    const char *arguments; /* unless others are given */
    const char *warm_up;   /* those of a short run that compiles its kernels, or NULL for none */
} parts[] = {
    {"slicing", "bench/slicing/slicing", "", "--compile"},
    {"latency", "bench/latency", "", nullptr},
    {"copies", "bench/copies", "", nullptr},
    {"start", "bench/start", "", nullptr},
    {"front_end", "bench/front_end", "", nullptr},
    {"matrix_add", "bench/matrix_add", "", nullptr},
    {"pi", "bench/pi", "", "1000"},
    {"crossings", "bench/crossings", "", "--generated,1000"},
    {"ybus", "bench/ybus", "2383,9241", "300"},
};

static const char *time_limit;

struct choice {
    const struct part *part;
    const char *arguments;
};

static struct choice choose(const char *word)
{
    size_t length = strcspn(word, ":");
    for (const struct part *part = parts; part < parts + COUNT_OF(parts); part++)
        if (strlen(part->name) == length && strncmp(part->name, word, length) == 0)
            return (struct choice){part, word[length] ? word + length + 1 : part->arguments};
    fprintf(stderr, "bench: there is no part '%s'. The parts are:", word);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        fprintf(stderr, " %s", parts[i].name);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

static pid_t start_part(const struct part *part, const char *arguments, FILE *output)
{
    const char *words[MOST_WORDS + 1] = {"timeout", "--kill-after=2", time_limit};
    size_t count = time_limit ? 3 : 0;
    char *list = strdup(arguments);
    require(list || cli_fail_memory());
    words[count++] = part->program;
    for (char *word = strtok(list, ","); word; word = strtok(nullptr, ",")) {
        require(count < MOST_WORDS || cli_fail("%s has too many arguments", part->name));
        words[count++] = word;
    }
    words[count] = nullptr;
    pid_t child = start_program(words, output);
    free(list);
    return child;
}

/* Compilers run side by side only in separate processes. What fails here fails again, aloud. */
static void fill_cache(const struct choice *chosen, size_t count)
{
    pid_t *children = allocate(count, sizeof *children);
    FILE *nowhere = fopen("/dev/null", "w");
    for (size_t i = 0; i < count; i++) {
        const struct part *part = chosen[i].part;
        bool is_usual = chosen[i].arguments == part->arguments;
        children[i] = part->warm_up && is_usual ? start_part(part, part->warm_up, nowhere) : -1;
    }
    for (size_t i = 0; i < count; i++)
        finish(children[i]);
    if (nowhere)
        fclose(nowhere);
    free(children);
}

static bool run_part(const struct choice *chosen, double started_ms)
{
    printf("\n==== %s, at %.0f s\n", chosen->part->name, (now_ms() - started_ms) / 1e3);
    int status = finish(start_part(chosen->part, chosen->arguments, nullptr));
    if (status)
        add_remark(label("%s FAILED with status %d.", chosen->part->program, status).text);
    return status == 0;
}

int main(int argc, char **argv)
{
    const char *path = "bench.json";
    uint64_t seconds;
    for (int option; (option = getopt(argc, argv, "o:t:")) != -1;) {
        require((option != '?' && optarg) ||
                cli_fail("usage: bench/bench [-o FILE] [-t SECONDS] [PART[:ARGUMENT,...]]..."));
        *(option == 'o' ? &path : &time_limit) = optarg;
    }
    require(!time_limit || cli_parse_unsigned(&seconds, time_limit, 1, INT32_MAX, "-t"));
    size_t count = optind < argc ? (size_t)(argc - optind) : COUNT_OF(parts);
    struct choice *chosen = allocate(count, sizeof *chosen);
    for (size_t i = 0; i < count; i++)
        chosen[i] = choose(optind < argc ? argv[(size_t)optind + i] : parts[i].name);

    double started_ms = now_ms();
    unsetenv(RECORD_VARIABLE);
    fill_cache(chosen, count);
    setenv(RECORD_VARIABLE, path, 1);
    start_record();
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        ok &= run_part(&chosen[i], started_ms);
    print_targets();
    printf("\nThat took %.0f s. The figures are in %s.\n", (now_ms() - started_ms) / 1e3, path);
    free(chosen);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
