#include "tests/support/support.h"

#include "backends/cache.h"
#include "platform.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *use_new_cache(void)
{
    test_set_environment("PORTCOMPUTE_CACHE_DIR", nullptr);
    test_set_environment("XDG_CACHE_HOME", test_scratch_path("home"));
    return test_scratch_path("home/portcompute/kernels");
}

static struct cache_key key_of(const char *name)
{
    return pc_cache_key(&name, 1);
}

static void store(const char *name, const char *text)
{
    pc_cache_store(key_of(name), text, strlen(text) + 1);
}

static const char *load(const char *name)
{
    size_t bytes;
    char *text = test_defer(pc_cache_load(key_of(name), &bytes), free);
    ck_assert(!text || bytes == strlen(text) + 1);
    return text;
}

static const char *only_file(const char *directory)
{
    glob_t found;
    if (glob(test_format("%s/*", directory), 0, nullptr, &found) != 0)
        return nullptr;
    const char *path = found.gl_pathc == 1 ? test_format("%s", found.gl_pathv[0]) : "several";
    globfree(&found);
    return path;
}

static mode_t permissions(const char *path)
{
    struct stat file;
    ck_assert_int_eq(stat(path, &file), 0);
    return file.st_mode & ACCESSPERMS;
}

START_TEST(entry_comes_back_and_is_private)
{
    const char *directory = use_new_cache();
    ck_assert_ptr_null(load("a"));
    store("a", "code");
    ck_assert_str_eq(load("a"), "code");
    ck_assert_ptr_null(load("b"));
    ck_assert_uint_eq(permissions(directory), S_IRWXU);
    ck_assert_uint_eq(permissions(only_file(directory)), S_IRUSR | S_IWUSR);

    chmod(directory, ACCESSPERMS);
    ck_assert_ptr_null(load("a"));
}
END_TEST

START_TEST(key_tells_where_its_parts_end)
{
    struct cache_key first = pc_cache_key((const char *[]){"ab", "c"}, 2);
    struct cache_key second = pc_cache_key((const char *[]){"a", "bc"}, 2);
    ck_assert_mem_ne(&first, &second, sizeof first);
}
END_TEST

START_TEST(any_damage_is_a_miss)
{
    const char *directory = use_new_cache();
    store("a", "code");
    const char *path = only_file(directory);
    size_t bytes;
    char *entry = test_defer(pc_file_read(path, &bytes), free);
    for (size_t i = 0; i < bytes; i++) {
        test_write_file(path, entry, i);
        ck_assert_ptr_null(load("a"));
        entry[i] ^= 1;
        test_write_file(path, entry, bytes);
        ck_assert_ptr_null(load("a"));
        entry[i] ^= 1;
    }
    remove(path);
    store("b", "other code");
    test_write_file(only_file(directory), entry, bytes);
    ck_assert_ptr_null(load("b"));
}
END_TEST

START_TEST(unusable_or_unwanted_directory_is_a_miss)
{
    test_write_file(test_scratch_path("file"), "", 0);
    test_set_environment("PORTCOMPUTE_CACHE_DIR", _i ? "" : test_scratch_path("file/cache"));
    store("a", "code");
    ck_assert_ptr_null(load("a"));
}
END_TEST

START_TEST(full_disk_keeps_the_old_entry_and_leaves_nothing)
{
    const char *directory = use_new_cache();
    store("a", "old");
    const char *path = only_file(directory);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 4, .rlim_max = usual.rlim_max});
    store("a", "new");
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_str_eq(load("a"), "old");
    ck_assert_str_eq(only_file(directory), path);
}
END_TEST

static void set_age(const char *path, time_t seconds)
{
    struct timespec then = {.tv_sec = time(nullptr) - seconds};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

/* Takes no room on the disk. */
static const char *plant_file(const char *directory, const char *name, time_t age_seconds)
{
    const char *path = test_format("%s/%s", directory, name);
    test_write_file(path, "", 0);
    ck_assert_int_eq(truncate(path, CACHE_MAX_BYTES / 3 * 2), 0);
    set_age(path, age_seconds);
    return path;
}

START_TEST(entries_used_longest_ago_go_first)
{
    const char *directory = use_new_cache();
    store("used", "code");
    set_age(only_file(directory), 400);
    const char *foreign = plant_file(directory, "notes.txt", 300);
    const char *older = plant_file(directory, test_format("%032d.pcc.Ab12Cd", 1), 200);
    const char *newer = plant_file(directory, test_format("%032d.pcc", 2), 100);
    ck_assert_ptr_nonnull(load("used"));
    store("new", "code");
    ck_assert_int_ne(access(older, F_OK), 0);
    ck_assert_int_eq(access(newer, F_OK), 0);
    ck_assert_int_eq(access(foreign, F_OK), 0);
    ck_assert_ptr_nonnull(load("used"));
}
END_TEST

START_TEST(two_processes_always_see_a_whole_entry)
{
    use_new_cache();
    store("a", "first");
    char *long_text = memset(test_alloc(100001), 'x', 100000);
    pid_t other = fork();
    ck_assert_int_ge(other, 0);
    bool is_whole = true;
    for (int i = 0; i < 200; i++) {
        store("a", other ? "short" : long_text);
        size_t bytes;
        void *entry = pc_cache_load(key_of("a"), &bytes);
        is_whole &= entry != nullptr;
        free(entry);
    }
    if (!other)
        _exit(!is_whole);
    int status;
    waitpid(other, &status, 0);
    ck_assert(is_whole && status == 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, entry_comes_back_and_is_private);
    tcase_add_test(tests, key_tells_where_its_parts_end);
    tcase_add_test(tests, any_damage_is_a_miss);
    tcase_add_loop_test(tests, unusable_or_unwanted_directory_is_a_miss, 0, 2);
    tcase_add_test(tests, full_disk_keeps_the_old_entry_and_leaves_nothing);
    tcase_add_test(tests, entries_used_longest_ago_go_first);
    tcase_add_test(tests, two_processes_always_see_a_whole_entry);
}
