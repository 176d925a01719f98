/* Loops that never end: proved so where the counter's type shows it, and otherwise stoppable. */
#include "support/support.h"

/* The loop is on line 3. */
static pc_kernel *compile_loop(const char *loop)
{
    return test_compile(
        test_format("__global__ void k(volatile unsigned *x, int n, unsigned long long huge) {\n"
                    "__shared__ int tile[64]; tile[threadIdx.x] = n;\n%s\n}",
                    loop),
        "k", nullptr);
}

static pc_status run(pc_kernel *kernel, int n, uint64_t huge, double timeout_seconds)
{
    return pc_run(kernel,
                  PC_LAUNCH(.grid = {3}, .block = {64},
                            .job = PC_JOB_OPTIONS(.timeout_seconds = timeout_seconds)),
                  PC_ARGS(test_buffer(sizeof(unsigned), nullptr), n, huge));
}

START_TEST(a_bound_out_of_reach_fails_at_once)
{
    static const struct {
        const char *loop, *counter, *bound;
        int endless, ending;
    } loops[] = {
        {"for (unsigned char small = 0; small < n; small++) x[0] = small;", "small", "256", 256,
         255},
        {"short i = 0; do { x[0] = i++; __syncthreads(); } while (i <= n);", "short", "32767",
         32767, 100},
        {"unsigned char i = 0; do x[0] = i; while (++i < n);", "unsigned char", "`n`", 256, 255},
        {"for (signed char down = 9; down > n; --down) x[0] = down;", "down", "-129", -129, -128},
        {"for (unsigned i = 0; i != huge * n; i++) x[0] = i;", "unsigned int",
         "bound of 4294967296", 1, 0},
        {"for (float t = 16777000; t < n; t += 1) x[0] = t;", "float", "20000000", 20000000,
         16777216},
    };
    pc_kernel *kernel = compile_loop(loops[_i].loop);
    ASSERT_OK(run(kernel, loops[_i].ending, 1ULL << 32, 0));
    ASSERT_FAILS(run(kernel, loops[_i].endless, 1ULL << 32, 0), PC_ERROR_ENDLESS_LOOP, ":3",
                 loops[_i].counter, loops[_i].bound);
    ASSERT_OK(run(kernel, loops[_i].ending, 1ULL << 32, 0));
}
END_TEST

START_TEST(a_loop_with_another_way_out_is_let_run)
{
    ASSERT_OK(
        run(compile_loop(
                "int turns = 0; for (unsigned char i = 0; i < n; i++) if (++turns == 1000) break;"
                "for (unsigned char i = 0; i < n; i++) if (i == 200) n = 0;"),
            300, 0, 0));
}
END_TEST

START_TEST(a_counter_compared_with_another_sign_is_let_run)
{
    ASSERT_OK(run(compile_loop("for (unsigned i = n; (int)i >= 0; i--) x[0] = i;"
                               "for (signed char c = 0; (unsigned char)c < n; c++) x[0] = c;"),
                  200, 0, 0));
}
END_TEST

START_TEST(any_other_endless_loop_obeys_the_time_limit)
{
    static const char *const loops[] = {
        "while (x[0] < n) {}",
        "for (int i = 0; i < n; i += huge) x[0] = i;",
        "again: if (x[0] < n) goto again;",
        "if (threadIdx.x == 7) while (x[0] < n) {} __syncthreads(); x[0] = tile[0] - n;",
    };
    test_knobs()->no_clock = _i % 2;
    pc_kernel *kernel = compile_loop(loops[_i]);
    ASSERT_OK(run(kernel, 0, 0, 0));
    ASSERT_FAILS(run(kernel, 1, 0, 0.1), PC_ERROR_TIME_LIMIT, ":3");
    ASSERT_OK(run(kernel, 0, 0, 0));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bound_out_of_reach_fails_at_once, 0, 6);
    tcase_add_test(tests, a_loop_with_another_way_out_is_let_run);
    tcase_add_test(tests, a_counter_compared_with_another_sign_is_let_run);
    tcase_add_loop_test(tests, any_other_endless_loop_obeys_the_time_limit, 0, 4);
}
