/* What the parser rejects, refuses and bounds, and the line that it blames. Needs no device. */
#include "support/support.h"

#include <string.h>

#define KERNEL(body) "__global__ void k(int *p) {\n" body "\n}"

struct failing {
    const char *source, *line, *message;
};

static const struct failing errors[] = {
    {KERNEL("int a = 1\nint b;"), ":3:", "expected ';' before 'int'"},
    {KERNEL("p[0] = absent;"), ":2:", "'absent' is not declared"},
    {"#include \"real.h\"\n" KERNEL("real x;"), ":3:", "not found: real.h"},
    {KERNEL("const int c = 1; c = 2;"), ":2:", "cannot be changed"},
    {KERNEL("p[0] + 1 = 2;"), ":2:", "cannot be assigned"},
    {KERNEL("float *f = p;"), ":2:", "cannot convert 'int *' to 'float *'"},
    {KERNEL("p[0] = 1.5 % 2;"), ":2:", "'%' cannot be applied"},
    {KERNEL("int a[p[0]];"), ":2:", "must be a constant"},
    {KERNEL("int a[-1];"), ":2:", "an array's length"},
    {KERNEL("int a[2] = {1, 2, 3};"), ":2:", "too many initialisers"},
    {KERNEL("int a;\nint a;"), ":3:", "declared twice"},
    {KERNEL("goto nowhere;"), ":2:", "no label 'nowhere'"},
    {KERNEL("break;"), ":2:", "outside a loop"},
    {KERNEL("switch (*p) { case 1:\ncase 2 - 1:; }"), ":3:", "appears twice"},
    {KERNEL("p[0] = 09;"), ":2:", "not a valid number"},
    {KERNEL("float2 v; v.z = 1;"), ":2:", "no member 'z'"},
    {KERNEL("static_assert(sizeof(int) == 8, \"too narrow\");"), ":2:", "too narrow"},
    {"int count;\n" KERNEL("*p = count;"), ":1:", "host variable"},
    {"int f() { return 1; }\n" KERNEL("*p = f();"), ":1:", "host function"},
    {"__device__ int f();\n" KERNEL("*p = f();"), ":3:", "never defined"},
    {"__device__ void f(float), g();\n" KERNEL("f(p);"), ":3:", "no form of 'f' takes (int *)"},
    {"__device__ void f(long);\n__device__ void f(float);\n" KERNEL("f(1);"), ":4:", "ambiguous"},
    {"struct s { s inner; };\n" KERNEL("s x;"), ":1:", "incomplete"},
    {"template <int N> __global__ void k() {}",
     ":1:", "no argument for the template parameter 'N'"},
    {"__global__ void a() {} namespace n { __global__ void b() {} }", ".cu:", "has a, n::b"},
    {"kernel void k(global int *p) {}", ".cu:", "looks like OpenCL C"},
    {"namespace a { __global__ void k() {} } namespace b { __global__ void k() {} }",
     ".cu:", "has a::k, b::k"},
    {"struct s { __device__ s(int) {} };\n" KERNEL("s x(p);"),
     ":3:", "no form of 's' takes (int *)"},
    {"#include \"absent.h\"\n__device__ void f(real), g(); __device__ void f(float) {}\n" KERNEL(
         "f(1);"),
     ":2:", "'real' is not declared"},
    {"#include \"absent.h\"\n" KERNEL("#ifdef EXTRA\n*p = 1;\n#endif"),
     ":6:", "whether EXTRA is defined"},
};

static const struct failing refusals[] = {
    {KERNEL("asm(\"exit;\");"), ":2:", "inline assembly"},
    {KERNEL("p = new int;"), ":2:", "'new'"},
    {KERNEL("long double x;"), ":2:", "long double"},
    {KERNEL("__half h;"), ":2:", "half precision"},
    {"texture<float, 1> t;\n" KERNEL("*p = tex1Dfetch(t, 0);"), ":1:", "textures"},
    {"__global__ void k(int (*f)(int)) {\nf(1); }", ":1:", "come from the host ('f')"},
    {"__device__ int (*f)(int) = NULL;\n" KERNEL("f(1);"), ":1:", "come from the host ('f')"},
    {KERNEL("(*(int (**)(int))p)(1);"), ":2:", "nothing in the kernel sets"},
    {KERNEL("((int (*)(int))p)(1);"), ":2:", "casting to or from a function pointer"},
    {KERNEL("float (*f)(float) = sqrtf;"), ":2:", "a pointer to the function 'sqrtf'"},
    {KERNEL("int pair[2]; auto &[a, b] = pair;"), ":2:", "structured bindings"},
    {"struct e {}; struct a : e { int x; }; struct s : a, e {};\n" KERNEL("s x;"),
     ":1:", "an empty base"},
    {"__global__ void k(int) {}\n__global__ void k(float) {}", ":2:", "the parameters' types"},
    {"struct s { int a[2], *at; __device__ s(const s &) {}\n__device__ s() : at(a + 1) {} "
     "};" KERNEL("s x;"),
     ":2:", "points into itself"},
    {"struct s { __device__ s(int, int) {} __device__ s(std::initializer_list<int>) {} };\n" KERNEL(
         "s x{1, 2};"),
     ":3:", "initializer_list"},
    {"struct a { int x; }; struct b { int y; }; struct c : a, b {};\n" KERNEL(
         "c whole; b *part = &whole;"),
     ":3:", "second base"},
    {"__device__ void f(int, ...) {}\n" KERNEL("f(1, 2);"), ":3:", "arguments to '...'"},
    {"__global__ void k(int &x) {}", ":1:", "a reference"},
    {"struct s { int (*f)(int); };\n__global__ void k(s *table) { table->f(1); }",
     ":2:", "come from the host ('table')"},
    {"struct s { __device__ void f() & {} };\n" KERNEL("s x; x.f();"), ":1:", "qualified with &"},
    {KERNEL("std::vector<int> v;"), ":2:", "std::vector"},
    {"__global__ void c() {}\n" KERNEL("c<<<1, 1>>>();"), ":3:", "one kernel from another"},
    {"struct s { virtual void f(); };\n" KERNEL("s x;"), ":1:", "virtual functions"},
    {"struct s { int *p; __device__ ~s() { *p = 1; } };\n" KERNEL("s x;"), ":3:", "destructor"},
    {"struct a { double d; char c; a(); };\nstruct b : a { char e; };\n" KERNEL("*p = sizeof(b);"),
     ":2:", "padding of a base"},
};

static void assert_fails(const struct failing *failing, pc_status status)
{
    char *text = nullptr;
    ASSERT_FAILS(pc_emit(&text, failing->source, "k", "opencl", nullptr), status, failing->line,
                 failing->message);
}

START_TEST(error_names_its_line_and_cause)
{
    assert_fails(&errors[_i], PC_ERROR_COMPILE);
}
END_TEST

START_TEST(refusal_names_its_line_and_construct)
{
    assert_fails(&refusals[_i], PC_ERROR_UNSUPPORTED);
}
END_TEST

START_TEST(an_overloaded_kernel_is_not_handed_to_nvrtc)
{
    const char *source = KERNEL("asm(\"\");") "__global__ void k(float *p) {}";
    char *text = nullptr;
    ASSERT_FAILS(pc_emit(&text, source, "k", "cuda", nullptr), PC_ERROR_UNSUPPORTED, "two kernels");
    ASSERT_FAILS(pc_emit(&text, source, "k(int *)", "cuda", nullptr), PC_ERROR_UNSUPPORTED,
                 "inline assembly");
}
END_TEST

START_TEST(opencl_c_keeps_its_own_rules)
{
    char *text = nullptr;
    ASSERT_FAILS(pc_emit(&text, "kernel void k(global int *g) {\nlocal int *l = g; }", "k",
                         "opencl", AS_OPENCL_C),
                 PC_ERROR_COMPILE, ":2:", "'__global int *' to '__local int *'");
    ASSERT_FAILS(
        pc_emit(&text, "kernel void k(float2 v) {\nv.z = 1; }", "k", "opencl", AS_OPENCL_C),
        PC_ERROR_COMPILE, ":2:", "no component 'z'");
    ASSERT_FAILS(
        pc_emit(&text, "kernel void k(read_only image2d_t i) {}", "k", "opencl", AS_OPENCL_C),
        PC_ERROR_UNSUPPORTED, ":1:", "images");
    ASSERT_FAILS(pc_emit(&text, KERNEL(""), "k", "opencl", AS_OPENCL_C), PC_ERROR_COMPILE,
                 "looks like CUDA C");
}
END_TEST

/* A kernel's body: the start, then each of the other two many times over, around the middle. */
static const struct {
    const char *start, *open, *middle, *close;
} nests[] = {
    {"*p = ", "(", "1", ")"},    {"*p = ", "- ", "*p", ""},
    {"*p = ", "*p + ", "1", ""}, {"*p = ", "*p ? 1 : ", "0", ""},
    {"", "*p = ", "1", ""},      {"", "{", "", "}"},
    {"", "if (*p) ", "", ""},    {"", "if (*p) ; else ", "", ""},
    {"int ", "*", "x", ""},      {"int x = ", "{", "1", "}"},
    {"*p = ", "p[", "0", "]"},   {"", "struct { ", "int x", "; } x"},
};

static pc_status emit_nest(int index, size_t count)
{
    const char *source = test_format(KERNEL("%s%s%s%s;"), nests[index].start,
                                     test_repeated(nests[index].open, count), nests[index].middle,
                                     test_repeated(nests[index].close, count));
    char *text = nullptr;
    pc_status status = pc_emit(&text, source, "k", "opencl", nullptr);
    pc_free(text);
    return status;
}

START_TEST(nesting_has_a_limit)
{
    ASSERT_OK(emit_nest(_i, 50));
    ASSERT_FAILS(emit_nest(_i, 20000), PC_ERROR_COMPILE, "the limit");
}
END_TEST

START_TEST(constants_that_need_no_folding_cost_nothing)
{
    const char *source = test_format(
        "const short table[] = {%s};"
        "constexpr __device__ int slow() { int n = 0; while (n < 100000000) n++; "
        "return n; }" KERNEL("const int n = slow(); *p = n; %s"),
        test_repeated("1,", 100000), test_repeated("{ const int x = table[*p]; *p = x; }", 100));
    char *text = nullptr;
    ASSERT_OK(pc_emit(&text, source, "k", "opencl", nullptr));
    pc_free(text);
}
END_TEST

static const char *const runaways[] = {
    "template <int N> struct s { enum { v = s<N + 1>::v }; };" KERNEL("*p = s<0>::v;"),
    "template <int N> __device__ int f() { return f<N + 1>(); }" KERNEL("*p = f<0>();"),
    "template <int N> __device__ auto f() { return f<N + 1>(); }" KERNEL("*p = f<0>();"),
    "template <long N, int D> struct s { enum { v = s<2 * N, D - 1>::v + s<2 * N + 1, D - 1>::v }; "
    "};"
    "template <long N> struct s<N, 0> { enum { v }; };" KERNEL("*p = s<1, 40>::v;"),
    "template <class... T> __device__ void f(T... x) { f(x..., x...); }" KERNEL("f(1);"),
    "constexpr int f() { for (;;); }" KERNEL("int a[f()];"),
};

START_TEST(templates_and_constants_have_a_limit)
{
    char *text = nullptr;
    ASSERT_FAILS(pc_emit(&text, runaways[_i], "k", "opencl", nullptr), PC_ERROR_COMPILE,
                 "the limit");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, error_names_its_line_and_cause, 0, COUNT(errors));
    tcase_add_loop_test(tests, refusal_names_its_line_and_construct, 0, COUNT(refusals));
    tcase_add_test(tests, an_overloaded_kernel_is_not_handed_to_nvrtc);
    tcase_add_test(tests, opencl_c_keeps_its_own_rules);
    tcase_add_test(tests, constants_that_need_no_folding_cost_nothing);
    tcase_add_loop_test(tests, nesting_has_a_limit, 0, COUNT(nests));
    tcase_add_loop_test(tests, templates_and_constants_have_a_limit, 0, COUNT(runaways));
}
