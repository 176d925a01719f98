/*
 * What the test programs share. Each defines add_tests; main is here. Tests run in one process,
 * because CUDA does not survive a fork. The helpers fail the running test when anything goes wrong,
 * and what they return is released when that test ends.
 * A ck_assert writes to a file even when it passes, so in a long loop use `if` and ck_abort_msg.
 */
#ifndef PC_TEST_SUPPORT_H
#define PC_TEST_SUPPORT_H

#include "portcompute.h"
#include "testing.h"

#include <check.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls tcase_add_test for each of the program's tests. */
void add_tests(TCase *tests);

/* A kernel written in place. It becomes one line, and cannot hold preprocessor directives. */
#define SOURCE(...) #__VA_ARGS__
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define AS_OPENCL_C PC_KERNEL_OPTIONS(.language = PC_LANGUAGE_OPENCL)

#define ASSERT_OK(call) test_assert_status(__FILE__, __LINE__, #call, (call), PC_OK)
/* The call fails with the status, and its message contains each of the strings that follow. */
#define ASSERT_FAILS(call, status, ...)                             \
    (test_assert_status(__FILE__, __LINE__, #call, (call), status), \
     test_assert_message(__FILE__, __LINE__, __VA_ARGS__, nullptr))
void test_assert_status(const char *file, int line, const char *call, pc_status got,
                        pc_status wanted);
void test_assert_message(const char *file, int line, ...);

/* Leaves the test, saying why. A program whose tests all skip exits with Automake's 77. */
#define SKIP_UNLESS(condition, reason) \
    do {                               \
        if (!(condition)) {            \
            test_report_skip(reason);  \
            return;                    \
        }                              \
    } while (0)
#define SKIP_WITHOUT_DATA() SKIP_UNLESS(test_has_data(), "PORTCOMPUTE_TEST_DATA is not set")
void test_report_skip(const char *reason);

bool test_has_data(void);
/* For a name such as "data/pi-digits.txt", under PORTCOMPUTE_TEST_DATA. */
const char *test_data_path(const char *name);
char *test_read_file(const char *path);
void test_write_file(const char *path, const void *data, size_t bytes);
/* A path in a folder of the test's own, which is removed with all that is in it. */
const char *test_scratch_path(const char *name);

/* Sets a variable, or with NULL unsets it, until the test ends. */
void test_set_environment(const char *name, const char *value);

/* Zeroed. */
void *test_alloc(size_t bytes);
[[gnu::format(gnu_printf, 1, 2)]]
char *test_format(const char *format, ...);
char *test_repeated(const char *text, size_t count);
/* Returns object, and calls release on it when the test ends. */
void *test_defer(void *object, void (*release)(void *object));

/* The device that the environment names. The first call opens it and prints its name. */
pc_device *test_device(void);
bool test_on_gpu(void);
bool test_on_opencl(void);
/* The test device's, which are reset before each test. */
struct test_knobs *test_knobs(void);

/* The ways to cut a launch: tcase_add_loop_test(tests, test, 0, TEST_MODES), test_set_mode(_i). */
enum test_mode {
    TEST_MODE_DEFAULT,
    TEST_MODE_NO_CLOCK,
    TEST_MODE_ALWAYS_PAUSE,
    TEST_MODE_ALWAYS_PAUSE_NO_CLOCK,
    TEST_MODES
};
void test_set_mode(int mode);

/* options may be NULL. On OpenCL it also calls test_check_cuda_form. */
pc_kernel *test_compile(const char *source, const char *name, const pc_kernel_options *options);
/* NVRTC must accept the kernel's CUDA form. False without NVRTC, or if PORTCOMPUTE_TEST_NVRTC=0. */
bool test_check_cuda_form(const char *source, const char *name, const pc_kernel_options *options);
/* See untouched.h. */
pc_kernel *test_compile_plain(const char *source, const char *name,
                              const pc_kernel_options *options);

/* data may be NULL for zeros. */
pc_buffer *test_buffer(uint64_t bytes, const void *data);
pc_buffer *test_variable(pc_kernel *kernel, const char *name);
/* A copy of the whole buffer. */
void *test_read(pc_buffer *buffer);
void test_assert_same_bytes(pc_buffer *first, pc_buffer *second);
/* pc_run, which must succeed. Returns the job's report. */
pc_progress test_run(pc_kernel *kernel, const pc_launch *launch, pc_args args);

/* For this folder alone. */
void test_destroy_kernel(void *kernel);
void test_reset_device(void);
void test_close_device(void);

#ifdef __cplusplus
}
#endif

#endif
