#include "support.h"

#include "options.h"
#include "platform.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char *scratch_folder;

bool test_has_data(void)
{
    return pc_environment_text("PORTCOMPUTE_TEST_DATA") != nullptr;
}

const char *test_data_path(const char *name)
{
    ck_assert(test_has_data());
    return test_format("%s/%s", pc_environment_text("PORTCOMPUTE_TEST_DATA"), name);
}

char *test_read_file(const char *path)
{
    char *text = pc_file_read(path, nullptr);
    ck_assert_msg(text, "cannot read %s", path);
    return test_defer(text, free);
}

void test_write_file(const char *path, const void *data, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file, "cannot write %s", path);
    size_t written = fwrite(data, 1, bytes, file);
    ck_assert_int_eq(fclose(file), 0);
    ck_assert_uint_eq(written, bytes);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static void remove_scratch(void *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    scratch_folder = nullptr;
}

const char *test_scratch_path(const char *name)
{
    if (!scratch_folder) {
        const char *parent = pc_environment_text("TMPDIR");
        scratch_folder = mkdtemp(test_format("%s/portcompute-XXXXXX", parent ? parent : "/tmp"));
        ck_assert_ptr_nonnull(scratch_folder);
        test_defer(scratch_folder, remove_scratch);
    }
    return test_format("%s/%s", scratch_folder, name);
}
