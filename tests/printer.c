/* The text that reaches the driver, and what is refused on the way. None of it needs a device. */
#include "support/support.h"

#include "compiler/compiler.h"

#include <string.h>

static const struct target cuda = {.dialect = DIALECT_CUDA, .has_doubles = true, .nvidia_arch = 75};
static const struct target opencl = {.dialect = DIALECT_OPENCL, .has_doubles = true};
static const struct target without_doubles = {.dialect = DIALECT_OPENCL};
static const struct target rusticl = {.dialect = DIALECT_OPENCL, .is_rusticl = true};

static struct request request_for(struct target target, const char *source)
{
    return (struct request){.source = source,
                            .kernel = "k",
                            .file_name = "k.cu",
                            .target = target,
                            .whole_launch = true};
}

static void free_program(void *program)
{
    pc_program_free(program);
}

static const struct program *compile(struct request request)
{
    struct program *program;
    ASSERT_OK(pc_compile(&program, &request));
    return test_defer(program, free_program);
}

static pc_status failure_of(struct request request)
{
    struct program *program;
    pc_status status = pc_compile(&program, &request);
    if (!status)
        pc_program_free(program);
    return status;
}

static const char *print(struct target target, const char *source)
{
    return compile(request_for(target, source))->text;
}

static void assert_has(const char *text, const char *wanted)
{
    const char *users = strstr(text, "#line");
    ck_assert_msg(strstr(text, wanted), "no \"%s\" in:\n%.3000s", wanted, users ? users : text);
}

static int count_of(const char *text, const char *wanted)
{
    int count = 0;
    for (; (text = strstr(text, wanted)); text++)
        count++;
    return count;
}

START_TEST(code_reads_as_it_was_written)
{
    static const char source[] = SOURCE(struct Cell { float v; };
        __global__ void k(Cell *c, const float *x, int n, char s) {
            for (int i = 0; i < 4; i++) {
                if (((n) > 0) && !s)
                    (*c).v += (x[i] * n) + (1);
                else if (n || (s && i))
                    c[i].v = (x[i] + 0.1f) * -2;
                else
                    c[0].v = (n + s) & i << 1;
            }
        });
    for (int dialect = 0; dialect < 2; dialect++) {
        const char *text = print(dialect ? opencl : cuda, source);
        assert_has(text, "    for (int i_ = 0; i_ < 4; i_++) {\n");
        assert_has(text, "        if (n_ > 0 && !s_) {\n");
        assert_has(text, "            c_->v_ += x_[i_] * n_ + 1.0f;\n");
        assert_has(text, "        } else if (n_ || (s_ && i_)) {\n");
        assert_has(text, "c_[i_].v_ = (x_[i_] + 0.1f) * -2");
        assert_has(text, "= (n_ + s_) & (i_ << 1);");
    }
}
END_TEST

START_TEST(lines_stay_the_users)
{
    struct request request = request_for(cuda, "__global__ void k(int *x)\n{\n\n    x[0] = 1;\n"
                                               "\n\n\n\n    x[1] = 2; x[2] = 3;\n}\n");
    request.file_name = "a\"\n#error\\b.cu";
    const char *text = compile(request)->text;
    assert_has(text, "#line 1 \"a__#error/b.cu\"\nextern \"C\" __global__ void k_(int *x_) {\n"
                     "\n\n    x_[0] = 1;\n#line 9\n    x_[1] = 2;\n#line 9\n    x_[2] = 3;\n");
}
END_TEST

START_TEST(hints_reach_the_driver)
{
    static const char source[] = "__global__ void __launch_bounds__(128, 2) k(double *x) {\n"
                                 "#pragma unroll 2\n"
                                 "    for (int i = 0; i < 4; i++) x[i] = i; }";
    assert_has(print(cuda, source), "__launch_bounds__(128, 2) void k_(");
    assert_has(print(cuda, source), "#pragma unroll 2\n    for (");
    struct request request = request_for(opencl, source);
    assert_has(compile(request)->text, "cl_khr_fp64 : enable");
    ck_assert(!strstr(compile(request)->text, "FP_CONTRACT"));
    request.no_fused_multiply_add = true;
    assert_has(compile(request)->text, "#pragma OPENCL FP_CONTRACT OFF");
}
END_TEST

START_TEST(floats_stand_in_only_for_doubles_that_they_equal)
{
    const char *text = print(without_doubles, SOURCE(__global__ void k(float *x) {
                                 x[0] = 0.1;
                                 x[1] = x[0] * 0.5;
                                 x[2] += 1.0;
                                 x[3] = x[4] <= 0.1;
                                 x[5] = 0.1 > x[4];
                                 x[6] = x[0] ? -(x[1] / -2.0) : 0.1;
                             }));
    assert_has(text, "x_[0] = 0.1f;");
    assert_has(text, "x_[1] = x_[0] * 0.5f;");
    assert_has(text, "x_[2] += 1.0f;");
    assert_has(text, "x_[4] <= 0.099999994f");
    assert_has(text, "0.1f > x_[4]");
    assert_has(text, "? -(x_[1] / -2.0f) : 0.1f;");
    ck_assert(!strstr(text, "fp64"));
    ASSERT_FAILS(failure_of(request_for(without_doubles,
                                        "__global__ void k(float *x) {\nx[0] = x[1] * 0.1; }")),
                 PC_ERROR_UNSUPPORTED, "k.cu:2", "double", "0.1f");
}
END_TEST

START_TEST(helpers_are_copied_once_for_each_space)
{
    const char *text = print(opencl, SOURCE(
        __device__ float get(const float *at) { return *at; }
        __global__ void k(float *a, float *b) {
            __shared__ float s;
            *a = get(a) + get(b) + get(&s) + get(&s);
        }));
    ck_assert_int_eq(count_of(text, "static inline float get"), 2);
    assert_has(text, "(global const float *at_)");
    assert_has(text, "(local const float *at_)");
}
END_TEST

/* A device whose spaces share one address range, as PoCL's do, would not notice a mistake here. */
START_TEST(spaces_follow_pointers_through_untyped_memory)
{
    const char *text =
        print(opencl, "struct View { int *at; }; struct Other { int *to; };\n"
                      "union Both { View view; Other other; };\n"
                      "__global__ void k(int *x) { __shared__ int s;\n"
                      "int *first = &s; void *hidden = &first;\n"
                      "int *second = *(int **)hidden;\n"
                      "View view = {second}, twin; memcpy(&twin, &view, sizeof view);\n"
                      "int *third = (int *)((size_t)twin.at & ~3ul);\n"
                      "int *fourth = ((Other *)&view)->to;\n"
                      "Both both = {view}; int *fifth = both.other.to;\n"
                      "*x = *third + *fourth + *fifth; }");
    assert_has(text, "local pc_any_int *second_");
    assert_has(text, "local pc_any_int *third_");
    assert_has(text, "local pc_any_int *fourth_");
    assert_has(text, "local pc_any_int *fifth_");
}
END_TEST

static const char *const beyond_opencl[][2] = {
    {"__global__ void k(float *x) { __shared__ float s[4]; float *p = x;\n"
     "if (*x) p = s;\n*p = 1; }",
     "'p' points into both global memory (line 1) and shared memory (line 2)"},
    {"__device__ int f(int n) {\nreturn n ? f(n - 1) : 0; }\n"
     "__global__ void k(int *x) { *x = f(*x); }",
     "recursive call of 'f'"},
    {"struct S { int *p; };\n__global__ void k(S s) { *s.p = 1; }", "holds pointers"},
    {"__global__ void k(size_t *x) { __shared__ int s; x[0] = (size_t)&s;\n*(int *)x[1] = 1; }",
     "made from an integer"},
    {"union U { int *p; size_t n; }; __global__ void k() { __shared__ int s; U u = {&s};\n"
     "*(int *)u.n = 1; }",
     "made from an integer"},
    {"struct B { char b[8]; }; __global__ void k() { int own; B x; *(int **)x.b = &own;\n"
     "**(int **)x.b = 1; }",
     "or from bytes"},
    {"__global__ void k(int *x) { int own; size_t n = (size_t)x, *at = &n; *at = (size_t)&own;\n"
     "*(int *)n = 1; }",
     "made from an integer"},
    {"\n__global__ void k(int **x) { int own; x[0] = &own; }", "'*x' points into both"},
    {"struct F { int low : 3; };\n__global__ void k(int *x) { F f = {x[0]++}; x[1] = f.low; }",
     "initialiser of the bit-field 'low'"},
    {"__global__ void k(unsigned long long *x) {\natomicAdd(x, 1); }", "64 bits"},
    {"__global__ void k(char *format) {\nprintf(format, 1); }", "no string literal"},
};

START_TEST(what_opencl_cannot_mean_is_refused_by_line)
{
    ASSERT_FAILS(failure_of(request_for(opencl, beyond_opencl[_i][0])), PC_ERROR_UNSUPPORTED,
                 "k.cu:2", beyond_opencl[_i][1]);
    compile(request_for(cuda, beyond_opencl[_i][0]));
}
END_TEST

START_TEST(some_structs_cannot_be_split)
{
    static const char *const cases[][3] = {
        {"union { int *p; long n; } u;", "", "'s.u', a union"},
        {"int *p[1 << 30];", "", "the limit"},
        {"int *p;", "asm(\"\");", "split_structs"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct request request =
            request_for(cuda, test_format("struct S { %s };\n__global__ void k(S s) { %s }",
                                          cases[i][0], cases[i][1]));
        request.split_structs = true;
        ASSERT_FAILS(failure_of(request), i == 1 ? PC_ERROR_COMPILE : PC_ERROR_UNSUPPORTED,
                     "k.cu:2", cases[i][2]);
    }
}
END_TEST

START_TEST(only_rusticl_pays_for_its_faults)
{
    static const char source[] = SOURCE(
        __device__ int bump(int2 pair) { return ++pair.x; }
        __global__ void k(char *x) { char word[] = "yes"; *x = word[bump(*(int2 *)(x + 8))]; });
    const char *mended = print(rusticl, source), *plain = print(opencl, source);
    static const char *const marks[] = {"convert_int(", "(size_t)", "pair_2_ = pair_"};
    for (size_t i = 0; i < COUNT(marks); i++) {
        assert_has(mended, marks[i]);
        ck_assert(!strstr(plain, marks[i]));
    }
    static const char *const refused[][2] = {
        {"struct __attribute__((packed)) S { char c; int i; };\n"
         "__global__ void k(S *x) { S own = x[0]; x[1] = own; }",
         "'S' outside a buffer"},
        {"struct S { int n, rest[]; };\n__global__ void k(S *x) { x->n = 1; }", "'rest'"},
    };
    for (size_t i = 0; i < COUNT(refused); i++) {
        ASSERT_FAILS(failure_of(request_for(rusticl, refused[i][0])), PC_ERROR_UNSUPPORTED,
                     "k.cu:2", refused[i][1]);
        print(opencl, refused[i][0]);
    }
}
END_TEST

START_TEST(llvmpipe_is_given_no_loop_that_it_might_cut_short)
{
    static const struct target llvmpipe = {
        .dialect = DIALECT_OPENCL, .is_rusticl = true, .is_llvmpipe = true};
    static const char unpausable[] = "__global__ void k(size_t *x, int n) { int own = 0;\n"
                                     "*x = (size_t)&own; while (n--) own += n; x[1] = own; }";
    struct request request = request_for(llvmpipe, unpausable);
    ck_assert(!compile(request)->is_cut);
    request.whole_launch = false;
    ASSERT_FAILS(failure_of(request), PC_ERROR_UNSUPPORTED, "65,535", "k.cu:2", "'own'");
    request.target = rusticl;
    ck_assert(compile(request)->is_cut);

    static const char copies[] = SOURCE(
        __global__ void k(char *x) { char own[40]; memcpy(own + 1, x, 33); *x = own[*x]; });
    assert_has(print(llvmpipe, copies),
               "vstore16(vload16(0, pc_from + 16), 0, pc_to + 16); pc_to[32]");
    ck_assert(!strstr(print(rusticl, copies), "vstore16"));
}
END_TEST

START_TEST(parameters_and_variables_are_described)
{
    const struct program *program = compile(request_for(_i ? opencl : cuda, SOURCE(
        struct Mixed { char tag; float value; };
        __constant__ Mixed settings[2] = {{-1, 2}};
        __constant__ const int table[] = {1, 2};
        __device__ double counter = 2;
        extern __shared__ int pool[];
        __global__ void k(const float *x, bool on, unsigned short n, double d, Mixed m) {
            counter = settings[n].tag + table[n] + pool[n];
        })));
    static const pc_parameter wanted[] = {{"x", "const float *", PC_PARAMETER_BUFFER, 8},
                                          {"on", "bool", PC_PARAMETER_BOOL, 1},
                                          {"n", "unsigned short", PC_PARAMETER_UNSIGNED, 2},
                                          {"d", "double", PC_PARAMETER_FLOAT, 8},
                                          {"m", "Mixed", PC_PARAMETER_BYTES, 8}};
    ck_assert_uint_eq(program->parameter_count, COUNT(wanted));
    for (size_t i = 0; i < COUNT(wanted); i++) {
        ck_assert_str_eq(program->parameters[i].name, wanted[i].name);
        ck_assert_str_eq(program->parameters[i].type, wanted[i].type);
        ck_assert_int_eq(program->parameters[i].kind, wanted[i].kind);
        ck_assert_uint_eq(program->parameters[i].bytes, wanted[i].bytes);
    }
    ck_assert_uint_eq(program->variable_count, 2);
    const struct program_variable *counter = &program->variables[0], *settings = counter + 1;
    ck_assert(!strcmp(counter->name, "counter") && !counter->symbol);
    ck_assert_mem_eq(counter->initial, &(double){2}, sizeof(double));
    ck_assert_uint_eq(settings->bytes, 16);
    ck_assert_mem_eq(settings->initial, ((unsigned char[16]){0xff, [7] = 0x40}), 16);
    ck_assert_int_eq(program->takes_dynamic_shared, _i);
    assert_has(program->text, _i ? "constant pc_any_Mixed_ *settings_" : settings->symbol);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, code_reads_as_it_was_written);
    tcase_add_test(tests, lines_stay_the_users);
    tcase_add_test(tests, hints_reach_the_driver);
    tcase_add_test(tests, floats_stand_in_only_for_doubles_that_they_equal);
    tcase_add_test(tests, helpers_are_copied_once_for_each_space);
    tcase_add_test(tests, spaces_follow_pointers_through_untyped_memory);
    tcase_add_loop_test(tests, what_opencl_cannot_mean_is_refused_by_line, 0, COUNT(beyond_opencl));
    tcase_add_test(tests, some_structs_cannot_be_split);
    tcase_add_test(tests, only_rusticl_pays_for_its_faults);
    tcase_add_test(tests, llvmpipe_is_given_no_loop_that_it_might_cut_short);
    tcase_add_loop_test(tests, parameters_and_variables_are_described, 0, 2);
}
