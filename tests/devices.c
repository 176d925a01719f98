/* Choosing a device, its settings, and its memory. */
#include "support/interpose.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const pc_device_info *opened_by(const char *backend, const char *wanted)
{
    pc_device *device;
    ASSERT_OK(pc_device_open(&device, PC_DEVICE_OPTIONS(.backend = backend, .device = wanted)));
    const pc_device_info *info = pc_device_get_info(device);
    pc_device_close(device);
    return info;
}

START_TEST(a_device_is_chosen_by_index_or_name)
{
    const pc_device_info *info = pc_device_get_info(test_device());
    ck_assert_ptr_eq(opened_by(info->backend, test_format("%u", info->index)), info);
    ck_assert_ptr_eq(opened_by("auto", test_format("%s:%u", info->backend, info->index)), info);
    char *part = test_format("%s", info->name + 1);
    for (char *letter = part; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    ck_assert_str_eq(opened_by("auto", part)->name, info->name);
}
END_TEST

START_TEST(auto_prefers_a_gpu_and_every_backend_explains_itself)
{
    const pc_device_info *first_gpu = nullptr;
    const pc_backend_info *backend;
    test_set_environment("PORTCOMPUTE_DEVICE", nullptr);
    for (size_t i = 0; (backend = pc_backend_get(i)); i++) {
        ck_assert((backend->problem != nullptr) == (backend->device_count == 0));
        for (size_t j = 0; j < backend->device_count; j++)
            if (!first_gpu && backend->devices[j]->is_gpu)
                first_gpu = backend->devices[j];
        pc_device *device;
        if (backend->problem)
            ASSERT_FAILS(pc_device_open(&device, PC_DEVICE_OPTIONS(.backend = backend->name)),
                         PC_ERROR_UNAVAILABLE, backend->name, backend->problem);
    }
    const pc_device_info *chosen = opened_by("auto", nullptr);
    ck_assert(chosen == first_gpu || !first_gpu);
}
END_TEST

START_TEST(a_device_that_is_not_there_is_refused_with_the_choices)
{
    const pc_device_info *info = pc_device_get_info(test_device());
    pc_device *device;
    ASSERT_FAILS(pc_device_open(&device, PC_DEVICE_OPTIONS(.backend = "metal")), PC_ERROR_ARGUMENT,
                 "\"metal\"", "cuda, opencl or auto");
    ck_assert_ptr_null(device);
    ASSERT_FAILS(pc_device_open(&device, PC_DEVICE_OPTIONS(.backend = "auto", .device = "abacus")),
                 PC_ERROR_UNAVAILABLE, "\"abacus\"", info->name);
    ASSERT_FAILS(pc_device_open(&device, PC_DEVICE_OPTIONS(.device = "99")), PC_ERROR_UNAVAILABLE,
                 "\"99\"");
    ASSERT_FAILS(pc_device_open(nullptr, nullptr), PC_ERROR_ARGUMENT, "NULL");
}
END_TEST

static const struct {
    const char *name, *value;
    pc_status status;
} bad_variables[] = {
    {"PORTCOMPUTE_BACKEND", "vulkan", PC_ERROR_ARGUMENT},
    {"PORTCOMPUTE_SLICE_MS", "fast", PC_ERROR_ARGUMENT},
    {"PORTCOMPUTE_SLICE_MS", "10ms", PC_ERROR_ARGUMENT},
    {"PORTCOMPUTE_SLICE_MS", "0", PC_ERROR_ARGUMENT},
    {"PORTCOMPUTE_SLICE_MS", "nan", PC_ERROR_ARGUMENT},
    {"PORTCOMPUTE_TIMEOUT", "-1", PC_ERROR_ARGUMENT},
    {"PORTCOMPUTE_TIMEOUT", ".", PC_ERROR_ARGUMENT},
    {"PORTCOMPUTE_LOG", "/", PC_ERROR_IO},
};

START_TEST(a_bad_variable_is_named)
{
    pc_device *device;
    test_set_environment(bad_variables[_i].name, bad_variables[_i].value);
    ASSERT_FAILS(pc_device_open(&device, nullptr), bad_variables[_i].status, bad_variables[_i].name,
                 bad_variables[_i].value);
}
END_TEST

START_TEST(variables_set_the_defaults_and_the_log)
{
    const char *path = test_scratch_path("log");
    test_set_environment("PORTCOMPUTE_SLICE_MS", "2.5");
    test_set_environment("PORTCOMPUTE_TIMEOUT", "5e-2");
    test_set_environment("PORTCOMPUTE_LOG", path);
    test_interpose();
    ck_assert_double_eq_tol(test_device()->default_slice_ms, 2.5, 1e-12);
    ck_assert_double_eq_tol(test_device()->default_timeout_seconds, 0.05, 1e-12);
    ck_assert(strstr(test_read_file(path), test_device()->info->name));
}
END_TEST

START_TEST(structs_of_other_releases_are_understood)
{
    struct {
        pc_device_options known;
        size_t added_later;
    } newer = {.known.struct_size = sizeof newer};
    pc_device *device;
    ASSERT_OK(pc_device_open(&device, &newer.known));
    pc_device_close(device);
    newer.added_later = 1;
    ASSERT_FAILS(pc_device_open(&device, &newer.known), PC_ERROR_UNSUPPORTED, pc_version());

    pc_device_options older = {.struct_size = offsetof(pc_device_options, device), .device = "99"};
    ASSERT_OK(pc_device_open(&device, &older));
    pc_device_close(device);
    ASSERT_FAILS(pc_device_open(&device, &(pc_device_options){}), PC_ERROR_ARGUMENT,
                 "PC_DEVICE_OPTIONS");
}
END_TEST

static int live_attachments;

static pc_status attach_buffer(void **data, pc_device *device, const void *key)
{
    pc_buffer *buffer;
    pc_status status = pc_buffer_create(&buffer, device, *(const uint64_t *)key, nullptr);
    live_attachments += !status;
    *data = buffer;
    return status;
}

static void detach_buffer(void *buffer)
{
    live_attachments--;
    pc_buffer_destroy(buffer);
}

START_TEST(attachments_last_until_the_device_closes_and_buffers_longer)
{
    static const uint64_t good_size = 8, bad_size = 0;
    pc_device *device;
    void *first, *second;
    ASSERT_OK(pc_device_open(&device, nullptr));
    ASSERT_OK(pc_device_attachment(&first, device, &good_size, attach_buffer, detach_buffer));
    ASSERT_OK(pc_device_attachment(&second, device, &good_size, attach_buffer, detach_buffer));
    ck_assert_ptr_eq(first, second);
    ASSERT_FAILS(pc_device_attachment(&second, device, &bad_size, attach_buffer, detach_buffer),
                 PC_ERROR_ARGUMENT, "zero");
    ck_assert_int_eq(live_attachments, 1);

    pc_buffer *survivor;
    char text[6];
    ASSERT_OK(pc_buffer_create(&survivor, device, sizeof text, "alive"));
    pc_device_close(device);
    ck_assert_int_eq(live_attachments, 0);
    ASSERT_OK(pc_buffer_read(survivor, 0, sizeof text, text));
    ck_assert_str_eq(text, "alive");
    pc_buffer_destroy(survivor);
}
END_TEST

START_TEST(copies_and_fills_stay_within_their_range)
{
    pc_buffer *buffer = test_buffer(11, "0123456789");
    ASSERT_OK(pc_buffer_write(buffer, 1, 3, "abc"));
    ASSERT_OK(pc_buffer_zero(buffer, 5, 3));
    ASSERT_OK(pc_buffer_write(buffer, 11, 0, nullptr));
    char byte;
    ASSERT_FAILS(pc_buffer_write(buffer, 9, 3, "abc"), PC_ERROR_ARGUMENT, "offset 9", "11 bytes");
    ASSERT_FAILS(pc_buffer_read(buffer, UINT64_MAX, 2, &byte), PC_ERROR_ARGUMENT, "pass the end");
    ASSERT_FAILS(pc_buffer_zero(buffer, 2, UINT64_MAX), PC_ERROR_ARGUMENT, "pass the end");
    ASSERT_FAILS(pc_buffer_read(buffer, 0, 1, nullptr), PC_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(pc_buffer_read(nullptr, 0, 1, &byte), PC_ERROR_ARGUMENT, "the buffer is NULL");
    ck_assert_mem_eq(test_read(buffer), ((char[]){'0', 'a', 'b', 'c', '4', 0, 0, 0, '8', '9'}), 10);
}
END_TEST

START_TEST(a_copy_of_several_turns_arrives_whole)
{
    const size_t count = ((size_t)257 << 20) / sizeof(uint32_t) + 3;
    SKIP_UNLESS(test_device()->info->max_buffer_bytes > 4 * count, "the device is too small");
    uint32_t *words = test_alloc(count * sizeof *words);
    for (uint32_t i = 0; i < count; i++)
        words[i] = i;
    pc_buffer *buffer = test_buffer(count * sizeof *words, words);
    ASSERT_OK(pc_buffer_read(buffer, sizeof *words, (count - 1) * sizeof *words, words));
    for (uint32_t i = 0; i < count - 1; i++)
        if (words[i] != i + 1)
            ck_abort_msg("word %u is %u", i + 1, words[i]);
}
END_TEST

static size_t allocations, live_allocations, allowed_allocations;

static pc_status allocate_rationed(struct backend_context *context, device_memory *memory,
                                   uint64_t bytes)
{
    if (live_allocations == allowed_allocations)
        return pc_fail(PC_ERROR_MEMORY, "the ration is spent");
    allocations++;
    live_allocations++;
    return test_real_backend->allocate(context, memory, bytes);
}

static void free_counted(struct backend_context *context, device_memory memory)
{
    live_allocations--;
    test_real_backend->free(context, memory);
}

static void ration_memory(size_t allowed)
{
    struct backend *calls = test_interpose();
    calls->allocate = allocate_rationed;
    calls->free = free_counted;
    allocations = live_allocations = 0;
    allowed_allocations = allowed;
}

static void create_and_destroy(uint64_t bytes, const void *data)
{
    pc_buffer *buffer;
    ASSERT_OK(pc_buffer_create(&buffer, test_device(), bytes, data));
    pc_buffer_destroy(buffer);
}

START_TEST(freed_memory_is_reused_zeroed_and_bounded)
{
    ration_memory(SIZE_MAX);
    create_and_destroy(7, "secret");
    ck_assert_mem_eq(test_read(test_buffer(7, nullptr)), (char[7]){}, 7);
    ck_assert_uint_eq(allocations, 1);
    for (uint64_t bytes = 8; bytes < 200; bytes++)
        create_and_destroy(bytes, nullptr);
    ck_assert_uint_eq(live_allocations, 1 + CACHED_ALLOCATIONS);
}
END_TEST

START_TEST(the_cache_is_given_up_before_memory_runs_out)
{
    ration_memory(2);
    create_and_destroy(100, nullptr);
    create_and_destroy(200, nullptr);
    test_buffer(300, nullptr);
    pc_buffer *kept = test_buffer(400, nullptr);
    pc_buffer *buffer;
    ASSERT_FAILS(pc_buffer_create(&buffer, test_device(), 500, nullptr), PC_ERROR_MEMORY,
                 "no memory left", "500 bytes");
    ck_assert_ptr_null(buffer);
    ASSERT_OK(pc_buffer_write(kept, 0, 3, "abc"));
}
END_TEST

START_TEST(impossible_sizes_are_refused)
{
    pc_buffer *buffer;
    ASSERT_FAILS(pc_buffer_create(&buffer, test_device(), 0, nullptr), PC_ERROR_ARGUMENT, "zero");
    ASSERT_FAILS(pc_buffer_create(&buffer, test_device(), UINT64_MAX, nullptr), PC_ERROR_MEMORY,
                 "18446744073709551615 bytes", "limit");
    ASSERT_FAILS(pc_buffer_create(&buffer, nullptr, 1, nullptr), PC_ERROR_ARGUMENT,
                 "device is NULL");
    pc_buffer_destroy(buffer);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_device_is_chosen_by_index_or_name);
    tcase_add_test(tests, auto_prefers_a_gpu_and_every_backend_explains_itself);
    tcase_add_test(tests, a_device_that_is_not_there_is_refused_with_the_choices);
    tcase_add_loop_test(tests, a_bad_variable_is_named, 0, COUNT(bad_variables));
    tcase_add_test(tests, variables_set_the_defaults_and_the_log);
    tcase_add_test(tests, structs_of_other_releases_are_understood);
    tcase_add_test(tests, attachments_last_until_the_device_closes_and_buffers_longer);
    tcase_add_test(tests, copies_and_fills_stay_within_their_range);
    tcase_add_test(tests, a_copy_of_several_turns_arrives_whole);
    tcase_add_test(tests, freed_memory_is_reused_zeroed_and_bounded);
    tcase_add_test(tests, the_cache_is_given_up_before_memory_runs_out);
    tcase_add_test(tests, impossible_sizes_are_refused);
}
