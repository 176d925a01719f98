#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

struct deferred {
    void *object;
    void (*release)(void *object);
    struct deferred *next;
};

static struct deferred *deferred;
static int skips;

void *test_defer(void *object, void (*release)(void *object))
{
    struct deferred *entry = malloc(sizeof *entry);
    ck_assert_ptr_nonnull(entry);
    *entry = (struct deferred){.object = object, .release = release, .next = deferred};
    deferred = entry;
    return object;
}

static void release_deferred(void)
{
    while (deferred) {
        struct deferred *entry = deferred;
        deferred = entry->next;
        entry->release(entry->object);
        free(entry);
    }
}

void *test_alloc(size_t bytes)
{
    void *memory = calloc(1, bytes);
    ck_assert_ptr_nonnull(memory);
    return test_defer(memory, free);
}

char *test_repeated(const char *text, size_t count)
{
    size_t length = strlen(text);
    char *whole = test_alloc(length * count + 1);
    for (size_t i = 0; i < length * count; i++)
        whole[i] = text[i % length];
    return whole;
}

char *test_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    ck_assert_int_ge(length, 0);
    return test_defer(text, free);
}

struct variable {
    const char *name, *value;
};

static void assign(void *variable)
{
    const struct variable *wanted = variable;
    if (wanted->value)
        setenv(wanted->name, wanted->value, 1);
    else
        unsetenv(wanted->name);
}

void test_set_environment(const char *name, const char *value)
{
    struct variable *before = test_alloc(sizeof *before);
    const char *old_value = getenv(name);
    *before = (struct variable){name, old_value ? test_format("%s", old_value) : nullptr};
    test_defer(before, assign);
    assign(&(struct variable){name, value});
}

void test_assert_status(const char *file, int line, const char *call, pc_status got,
                        pc_status wanted)
{
    if (got != wanted)
        ck_abort_msg("%s:%d: %.200s gave \"%s\", not \"%s\": %.1500s", file, line, call,
                     pc_status_name(got), pc_status_name(wanted), got ? pc_last_error() : "");
}

void test_assert_message(const char *file, int line, ...)
{
    va_list parts;
    va_start(parts, line);
    const char *part = va_arg(parts, const char *);
    while (part && strstr(pc_last_error(), part))
        part = va_arg(parts, const char *);
    va_end(parts);
    if (part)
        ck_abort_msg("%s:%d: \"%s\" is missing from: %.1500s", file, line, part, pc_last_error());
}

void test_report_skip(const char *reason)
{
    printf("SKIP %s: %s\n", tcase_name(), reason);
    skips++;
}

/* Check runs no teardown after a failure, so each test clears up for the one before. */
static void start_afresh(void)
{
    release_deferred();
    test_reset_device();
}

int main(int, char **argv)
{
    (void)setvbuf(stdout, nullptr, _IOLBF, 0);
    const char *slash = strrchr(argv[0], '/');
    Suite *suite = suite_create(slash ? slash + 1 : argv[0]);
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, start_afresh, nullptr);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    bool all_skipped = skips == srunner_ntests_run(runner);
    srunner_free(runner);
    release_deferred();
    test_close_device();
    if (failures)
        return EXIT_FAILURE;
    return all_skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
