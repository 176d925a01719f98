/* The preprocessor, from source text to tokens. Needs no device. */
#include "compiler/builtins/builtins.h"
#include "support/support.h"

#include <string.h>

struct outcome {
    pc_status status;
    char *text; /* the user's tokens with a space between, or the error */
};

/* A token named "host" and all after it up to a semicolon count as never parsed. */
static char *spell_tokens(struct context *cx, const struct tokens *tokens)
{
    struct text text = {};
    bool is_skimmed = false;
    pc_append(cx, &text, " ");
    PC_EACH (token, tokens->list) {
        if (token->at.file == pc_prelude_file || token->kind == TOKEN_END)
            continue;
        is_skimmed |= !strcmp(token->text, "host");
        if (!is_skimmed)
            pc_require_certain(cx, tokens, token);
        is_skimmed &= strcmp(token->text, ";") != 0;
        pc_appendf(cx, &text, "%s ", token->kind == TOKEN_PRAGMA_END ? "<end>" : token->text);
    }
    return test_format("%.*s", text.length > 1 ? (int)text.length - 2 : 0, text.chars + 1);
}

static struct outcome preprocess(struct request request)
{
    jmp_buf escape;
    struct context *cx = test_alloc(sizeof *cx);
    struct outcome *outcome = test_alloc(sizeof *outcome);
    request.file_name = request.file_name ? request.file_name : "a.cu";
    *cx = (struct context){.request = &request, .escape = &escape};
    int status = setjmp(escape);
    if (status) {
        *outcome = (struct outcome){(pc_status)status, test_format("%s", pc_last_error())};
    } else {
        struct tokens tokens = pc_preprocess(cx);
        outcome->text = spell_tokens(cx, &tokens);
    }
    pc_arena_free(cx->arena);
    return *outcome;
}

#define ASSERT_GIVES(wanted, ...) \
    ck_assert_str_eq(preprocess((struct request){__VA_ARGS__}).text, wanted)

static void assert_rejected(const char *source, const char *message)
{
    struct outcome outcome = preprocess((struct request){.source = source});
    ck_assert_msg(outcome.status == PC_ERROR_COMPILE && strstr(outcome.text, message),
                  "wanted an error with '%s', got '%.200s'", message, outcome.text);
}

static const char *const expansions[][2] = {
    {"#define N 4\nN N", "4 4"},
    {"#define F(a, b) a + b\nF((1, 2), [3]) F", "( 1 , 2 ) + [ 3 ] F"},
    {"#define F (x)\nF", "( x )"},
    {"#define F() 1\nF() F\n(\n)", "1 1"},
    {"#define A B\n#define B A\nA B", "A B"},
    {"#define F(x) x F\nF(1)(2)", "1 F ( 2 )"},
    {"#define F(x) x\nF(F)(1) F(F(2))", "F ( 1 ) 2"},
    {"#define F(x) [x]\n#define OPEN F(\nOPEN 1)", "[ 1 ]"},
    {"#define S(x) #x\nS( a  +\tb ) S(\"\\n\") S()", "\"a + b\" \"\\\"\\\\n\\\"\" \"\""},
    {"#define N 4\n#define S(x) #x\n#define E(x) S(x)\nS(N) E(N)", "\"N\" \"4\""},
    {"#define P(a, b) a##b\nP(x, 1) P(, y) P(z, ) P(, ) P(<, <=) P(1., f)", "x1 y z <<= 1.f"},
    {"#define P(a, b, c) k a##b##c\nP(, , z) P(x, , z)", "k z k xz"},
    {"#define P(a, b) a##b\n#define xy 7\nP(x, y) P(+, -)", "7 + -"},
    {"#define V(f, ...) f(__VA_ARGS__)\nV(g) V(g, 1, 2)", "g ( ) g ( 1 , 2 )"},
    {"#define V(f, rest...) g(f, ##rest)\nV(1) V(1, 2)", "g ( 1 ) g ( 1 , 2 )"},
    {"#define V(...) 0 __VA_OPT__(, (__VA_ARGS__))\nV() V(1)", "0 0 , ( 1 )"},
    {"#define F(x) x\nF(1\n#if 0\n2\n#endif\n3)", "1 3"},
    {"#define N 1\n#undef N\nN\n#define N 2\n#define N 3\nN", "N 3"},
    {"#define N 1\n#pragma push_macro(\"N\")\n#undef N\nN\n#pragma pop_macro(\"N\")\nN", "N 1"},
    {"__LINE__ \\\n__LINE__ /*\n*/ __LINE__ __FILE__", "1 2 3 \"a.cu\""},
    {"#line 40 \"b.cu\"\n__LINE__ __FILE__ __COUNTER__ __COUNTER__", "40 \"b.cu\" 0 1"},
    {"#define N 4\n#pragma unroll N\nfor", "#pragma unroll 4 <end> for"},
    {"#define U(n) _Pragma(#n)\nU(unroll 2) for", "#pragma unroll 2 <end> for"},
    {"#if 0\n#if 1\n#bogus don't\n#else\n#endif\n#elif 1\na\n#elif 1/0\n#else\nb\n#endif", "a"},
    {"#define D defined(N)\n#define N 0\n#if D && !defined M\na\n#endif", "a"},
    {"k<<<1, 2>>>(a->*b, c::d...)", "k << < 1 , 2 >> > ( a ->* b , c :: d ... )"},
    {"1'000 0x1p-3f 1e+5+1 L'a' u8\"b\" R\"x(\")\n)x\"",
     "1'000 0x1p-3f 1e+5 + 1 L'a' u8\"b\" R\"x(\")\n)x\""},
    {"a<:0:> and not b<::c>", "a [ 0 ] && ! b < :: c >"},
    {"\xef\xbb\xbf#define A 1 \\ \r\n + 2\r\nA // \xc3\xa9\xff\r\n__LINE__\r__LINE__\xc2\xa0z\x1a",
     "1 + 2 4 5 z"},
    {"na\\\nme // comment \\\ngoes on\nend", "name end"},
    {"#include <cfloat>\n#ifndef FLT_MAX\nno\n#endif\nFLT_DIG", "6"},
    {"#ifndef FLT_DIG\n#define FLT_DIG 5\n#endif\nFLT_DIG DBL_DIG", "5 15"},
    {"float M_PI = 3; M_PI", "float M_PI = 3 ; M_PI"},
    {"#ifndef __host__\n#define __host__\n#endif\n__host__", "__host__"},
    {"#define NDEBUG\nassert(a<b, c>());", "( ( void ) 0 ) ;"},
    {"assert(n > 0)", "( ( n > 0 ) ? ( void ) 0 : __pc_assertion_fails ( \"n > 0\" ) )"},
    {"#ifdef _WIN32\nw\n#elif defined __linux__\nl\n#else\n#error what host?\n#endif", "l"},
    {"#include <thrust/sort.h>\n#include \"stdio.h\"\n#ifdef A\na\n#else\nb\n#endif", "b"},
};

START_TEST(macros_expand_as_in_c)
{
    ASSERT_GIVES(expansions[_i][1], .source = expansions[_i][0]);
}

static const char *const truths[] = {
    "1 + 2 * 3 == 7 && (1 | 2 ^ 3 & 4) == 3",
    "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4",
    "-1 > 0u && (1 ? -1 : 0u) > 0 && ~0 < 0 && 18446744073709551615 > 0",
    "(0 && 1 / 0) == 0 && (1 || 1 % 0) && (0 ? 1 / 0 : 1)",
    "0x10 == 020 && 0b11 == 3 && 1'000LL == 1000",
    "'a' == 97 && '\\n' == 10 && '\\377' < 0 && '\\x41' == 'A'",
    "true && !false && !unknown && !__has_builtin(x)",
    "(-9223372036854775807 - 1) / -1 && (1 << 64) == 0 && 2 <= 2 && 2 >= 2 && 1 != 2",
    "__has_include(<math.h>) && !__has_include(\"absent.h\")",
    "__CUDACC__ && __CUDA_ARCH__ >= 700 && __cplusplus >= 201103L && !defined __OPENCL_VERSION__",
    "__linux__ && __unix__ && __x86_64__ && __GNUC__ >= 5 && !defined _WIN32 && !defined linux",
};

START_TEST(conditions_use_64_bit_arithmetic)
{
    ASSERT_GIVES("yes", .source = test_format("#if %s\nyes\n#endif", truths[_i]));
}

static const char *const mistakes[][2] = {
    {"\n#error too  old", "a.cu:2: error: #error too old"},
    {"#if 1\n", "a.cu:1: error: this #if has no #endif"},
    {"#if 0\n#if 1\n#endif", "has no #endif"},
    {"#endif", "has no #if"},
    {"#if 0\n#else\n#elif 1\n#endif", "#elif follows #else"},
    {"#if\n#endif", "expects a value"},
    {"#if 1 2\n#endif", "expects an operator before '2'"},
    {"#if 1.5\n#endif", "expects a 64-bit integer"},
    {"#if 1 / 0\n#endif", "divides by zero"},
    {"#if F(1)\n#endif", "'F', which is not a macro"},
    {"#define", "needs a macro's name"},
    {"#define F(a,) a", "malformed"},
    {"#define F(a) #b", "not followed by a parameter"},
    {"#define F(a) a ##", "starts or ends with ##"},
    {"#define F(a) a\nF(1, 2)", "takes 1 argument, not 2"},
    {"#define F(a) a\nF((1)", "a.cu:2: error: this call of macro 'F' is never closed"},
    {"#include stdio.h", "a header's name is"},
    {"#inclde <a>", "#inclde is not a directive"},
    {"\n/* open", "a.cu:2: error: this comment is never closed"},
    {"\xff\xfek", "UTF-16"},
};

START_TEST(mistakes_are_named)
{
    assert_rejected(mistakes[_i][0], mistakes[_i][1]);
}

START_TEST(the_request_and_the_target_define_macros)
{
    ASSERT_GIVES("1 a = b ( 2 ) 900", .source = "A B F(2) __CUDA_ARCH__",
                 .defines = (const char *[]){"A", "B=a=b", "F(x)=(x)", nullptr},
                 .target.nvidia_arch = 90);
    ASSERT_GIVES("# error", .source = "A", .defines = (const char *[]){"A=\n#error", nullptr});
    ASSERT_GIVES("120 1 1 __CUDACC__ #pragma OPENCL EXTENSION cl_khr_fp64 <end>",
                 .source = "__OPENCL_VERSION__ cl_khr_fp64 cl_a __CUDACC__\n"
                           "#pragma OPENCL EXTENSION cl_khr_fp64",
                 .language = DIALECT_OPENCL,
                 .target = {.has_doubles = true, .extensions = "cl_b  cl_a"});
}

static const char *write_header(const char *name, const char *text)
{
    const char *path = test_scratch_path(name);
    test_write_file(path, text, strlen(text));
    return path;
}

START_TEST(headers_come_from_the_file_s_folder_and_the_include_directories)
{
    write_header("once.h", "#pragma once\r\nonce");
    write_header("twice.h", "#include \"./once.h\"\ntwice __LINE__");
    ASSERT_GIVES("once twice 2 twice 2", .file_name = test_scratch_path("a.cu"),
                 .source = "#define H \"twice.h\"\n#include H\n#include \"twice.h\"");
    ASSERT_GIVES("", .file_name = test_scratch_path("a.cu"), .source = "#include <once.h>");
    ASSERT_GIVES("once", .source = "#include <once.h>",
                 .include_dirs = (const char *[]){"absent", test_scratch_path(""), nullptr});
    assert_rejected(test_format("#include \"%s\"\n#endif", write_header("open.h", "\n#if 1")),
                    "open.h:2: error: this #if has no #endif");
}

static const struct {
    const char *source;
    bool is_in_doubt;
} after_missing_header[] = {
    {"a;", false},
    {"#ifndef N\n#define N 1\n#endif\nN", true},
    {"#ifndef N\n#define N 1\n#endif\nhost N; a;", false},
    {"#ifndef N\n#define N 1\n#endif\n#if N\na;\n#endif", true},
    {"#ifdef WIDE\n#define float double\n#endif\nfloat", true},
    {"#if WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif", true},
    {"void f() { a;\n#ifdef EXTRA\nb;\n#endif\n}", true},
    {"namespace n {\n#ifdef TIMING\nint timer;\n#endif\na; }", false},
    {"#ifndef A_H\n#define A_H\na;\n#endif", false},
    {"#undef N\n#if !defined N && !defined _WIN32\na;\n#endif", false},
};

START_TEST(a_missing_header_never_silently_changes_the_kernel)
{
    const char *source = test_format("#include \"absent.h\"\n%s", after_missing_header[_i].source);
    if (after_missing_header[_i].is_in_doubt)
        assert_rejected(source, "\"absent.h\", which might define it, was not found");
    else
        ck_assert_int_eq(preprocess((struct request){.source = source}).status, PC_OK);
}

START_TEST(input_past_a_limit_is_refused)
{
    assert_rejected(test_repeated(test_repeated(" ", 1024), 33 << 10), "over 32 MiB, the limit");
    assert_rejected(
        test_format("#define F(x) x x\n%s1%s", test_repeated("F(", 40), test_repeated(")", 40)),
        "macros expand to over 4000000 tokens");
    assert_rejected(test_format("#define P(x) x##x\n#define F(x) P(x)\n%sa%s",
                                test_repeated("F(", 40), test_repeated(")", 40)),
                    "macros expand to over");
    assert_rejected(
        test_format("#define F(x) x\n%s1%s", test_repeated("F(", 300), test_repeated(")", 300)),
        "macro calls nest over 256 deep");
    assert_rejected(test_format("#if %s", test_repeated("(", 300)), "#if nests over 256 deep");
    assert_rejected(test_format("#include \"%s\"", write_header("self.h", "#include \"self.h\"")),
                    "includes nest over 200 deep");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, macros_expand_as_in_c, 0, COUNT(expansions));
    tcase_add_loop_test(tests, conditions_use_64_bit_arithmetic, 0, COUNT(truths));
    tcase_add_loop_test(tests, mistakes_are_named, 0, COUNT(mistakes));
    tcase_add_test(tests, the_request_and_the_target_define_macros);
    tcase_add_test(tests, headers_come_from_the_file_s_folder_and_the_include_directories);
    tcase_add_loop_test(tests, a_missing_header_never_silently_changes_the_kernel, 0,
                        COUNT(after_missing_header));
    tcase_add_test(tests, input_past_a_limit_is_refused);
}
