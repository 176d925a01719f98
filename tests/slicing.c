/* What the slicing passes decide about a kernel, read from the text that they write. */
#include "support/support.h"

#include <string.h>

static bool emits(const char *sign, const char *dialect, const char *body)
{
    static const char kernel[] =
        "__device__ int clip(int x) { if (x < 0) return 0; return x; }"
        "__device__ int total(int *x, int n) { int sum = 0; while (n-- > 0) sum += x[n]; return "
        "sum; }"
        "__device__ int first(int *x, int n) { for (int i = 1; i < n; i++) *x += x[i]; return *x; }"
        "__global__ void k(int *x, int *y, int n) { int me = threadIdx.x; ";
    char *text;
    ASSERT_OK(pc_emit(&text, test_format("%s%s }", kernel, body), "k", dialect, nullptr));
    return strstr(strstr(test_defer(text, pc_free), " k_("), sign) != nullptr;
}

static bool has_check(const char *body)
{
    return emits("pc_has_reached(", "cuda", body);
}

START_TEST(only_loops_that_may_be_long_get_a_check)
{
    static const char *const short_loops[] = {
        "for (int i = 0; i < 16; i++) x[i] = i;",
        "for (int i = 0; i < 8; i++) for (int j = 0; j < i; j++) x[j] += i;",
        "for (unsigned span = blockDim.x / 2; span > 0; span >>= 1) x[span]++;",
        "for (int span = 1; span < blockDim.x; span *= 2) x[span]++;",
        "for (int i = 0; i < (n & 15); i++) x[i] = i;",
        "int i; for (i = 9; i >= 0; i -= 3) x[i] = i;",
        "do { x[0]++; } while (0);",
        "x[1] = first(x, 4);",
    };
    static const char *const long_loops[] = {
        "for (int i = 0; i < n; i++) x[i] = i;",
        "for (int i = 0; i < 100000; i++) x[i] = i;",
        "for (int i = 0; i < 60; i++) for (int j = 0; j < 60; j++) for (int l = 0; l < 60; l++) "
        "x[l]++;",
        "for (int i = 0; i < 16; i++) i -= x[i] > 0;",
        "for (int i = 0; i < 16;) { if (x[i]) continue; i++; }",
        "for (unsigned char i = 0; i < 255; i += 2) x[0]++;",
        "for (int span = n; span < 64; span *= 2) x[0]++;",
        "for (int span = n; span != 0; span >>= 1) x[0]++;",
        "again: if (x[0]-- > 0) goto again;",
        "x[1] = total(x, n);",
        "int i = n, all = i; for (i = 0; i < 4; i++) for (int j = 0; j < all; j++) x[j]++;",
    };
    for (size_t i = 0; i < COUNT(short_loops); i++)
        ck_assert_msg(!has_check(short_loops[i]), "%s", short_loops[i]);
    for (size_t i = 0; i < COUNT(long_loops); i++)
        ck_assert_msg(has_check(long_loops[i]), "%s", long_loops[i]);
}
END_TEST

static bool keeps_its_barriers(const char *body)
{
    return !emits("pc_meet(", "opencl", body);
}

START_TEST(opencl_keeps_only_barriers_that_every_thread_reaches)
{
    ck_assert(keeps_its_barriers("x[me] = clip(n); __syncthreads(); if (me > n) return; x[0]++;"));
    ck_assert(keeps_its_barriers(
        "for (int s = blockDim.x / 2; s > 0; s /= 2) { if (me < s) x[me]++; __syncthreads(); }"));

    ck_assert(keeps_its_barriers("if (blockIdx.x < n) __syncthreads();"));
    ck_assert(keeps_its_barriers("for (int i = 0; i < n; i++) { x[me]++; __syncthreads(); }"));
    ck_assert(!keeps_its_barriers("x[me] = total(y, me); __syncthreads();"));
    ck_assert(keeps_its_barriers("if (blockIdx.x > n) return; __syncthreads();"));
    ck_assert(!keeps_its_barriers("if (me > n) return; __syncthreads();"));
    ck_assert(!keeps_its_barriers("if (me < n) __syncthreads();"));
    ck_assert(!keeps_its_barriers("if (x[me]) goto end; __syncthreads(); end:;"));
    ck_assert(!keeps_its_barriers("for (int i = me; i < 9; i++) __syncthreads();"));
    ck_assert(
        !keeps_its_barriers("for (int i = 0; i < 9; i++) { __syncthreads(); if (x[me]) break; }"));
    ck_assert(!keeps_its_barriers("x[me] = __syncthreads_count(me);"));
}
END_TEST

static bool votes(const char *before, const char *turn)
{
    return emits("pc_vote_in_step(", "cuda",
                 test_format("%s for (int i = 0; i < n; i++) { %s }", before, turn));
}

START_TEST(only_a_whole_block_in_step_votes_on_pausing)
{
    ck_assert(votes("", "x[me]++; __syncthreads();"));
    ck_assert(votes("if (blockIdx.x > n) return;", "__syncthreads();"));
    ck_assert(!votes("", "x[me]++;"));
    ck_assert(!votes("if (me > n) return;", "__syncthreads();"));
    ck_assert(!votes("if (x[me]) goto end;", "__syncthreads(); } end: {"));
    ck_assert(!votes("x[me] = total(y, me);", "__syncthreads();"));
}
END_TEST

static bool tests_again(const char *condition)
{
    return !emits("pc_resume <=", "cuda", test_format("if (%s) x[me] = total(y, n);", condition));
}

START_TEST(a_resumed_thread_tests_again_only_what_cannot_have_changed)
{
    ck_assert(tests_again("me < n"));
    ck_assert(tests_again("y && x != y"));
    ck_assert(!tests_again("x[me]"));
    ck_assert(!tests_again("n-- > 0"));
    ck_assert(!tests_again("x < y"));
    ck_assert(!tests_again("(size_t)x % 65536"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_loops_that_may_be_long_get_a_check);
    tcase_add_test(tests, opencl_keeps_only_barriers_that_every_thread_reaches);
    tcase_add_test(tests, only_a_whole_block_in_step_votes_on_pausing);
    tcase_add_test(tests, a_resumed_thread_tests_again_only_what_cannot_have_changed);
}
