#include "support/support.h"

#include "cli/matpower/case.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Eleven lines, so that what a test appends starts on line 12. */
#define TABLES                              \
    "function mpc = tiny\n"                 \
    "mpc.baseMVA = 100;\n"                  \
    "mpc.bus = [\n"                         \
    "  10 3 0 0 1 2 1 1 0 20;\n"            \
    "  20 1 5 1 0 0 1 1 0 20;\n"            \
    "];\n"                                  \
    "mpc.gen = [10 0 0 Inf -Inf];\n"        \
    "mpc.branch = [\n"                      \
    "  10 20 0.5 2 0.25 0 0 0 0.95 -3 1;\n" \
    "  20 10 1.0 4 0.00 0 0 0 0.00  0 0;\n" \
    "];\n"

static bool try_to_read(pc_power_grid *grid, const char *text)
{
    cli_forget_failure();
    const cli_input input = {
        .name = "case.m", .data = test_format("%s", text), .size = strlen(text)};
    bool ok = matpower_read_case(grid, &input);
    test_defer((void *)grid->buses, free);
    test_defer((void *)grid->branches, free);
    return ok;
}

static const pc_power_grid *read_case(const char *text)
{
    pc_power_grid *grid = test_alloc(sizeof *grid);
    ck_assert_msg(try_to_read(grid, text), "%s, in:\n%s", cli_get_failure()->message, text);
    return grid;
}

static void assert_refused(const char *text, int line, const char *story)
{
    pc_power_grid grid;
    ck_assert_msg(!try_to_read(&grid, text), "accepted:\n%.1000s", text);
    const char *message = cli_get_failure()->message;
    ck_assert_msg(strstr(message, line ? test_format("case.m:%d: ", line) : "case.m") &&
                      strstr(message, story),
                  "wanted line %d and \"%s\", but got: %s", line, story, message);
}

static void assert_is_tiny(const char *text)
{
    const pc_power_grid *grid = read_case(text);
    const pc_branch *branch = grid->branches;
    ck_assert(grid->base_mva == 100 && grid->bus_count == 2 && grid->branch_count == 2);
    ck_assert(grid->buses[0].number == 10 && grid->buses[0].gs == 1 && grid->buses[0].bs == 2);
    ck_assert(branch[0].from == 10 && branch[0].to == 20 && branch[0].status == 1);
    ck_assert(branch[0].r == 0.5 && branch[0].x == 2 && branch[0].b == 0.25);
    ck_assert(branch[0].tap == 0.95 && branch[0].shift_degrees == -3);
    ck_assert(branch[1].from == 20 && branch[1].r == 1 && branch[1].x == 4 &&
              branch[1].status == 0);
}

START_TEST(tables_in_any_layout)
{
    assert_is_tiny(TABLES);
    assert_is_tiny("% a script, in CRLF and CR\r\n"
                   "mpc.baseMVA=1d2,mpc.bus=[10,3,0,0,1.,+2;20 1 5 1 0 0]\r"
                   "mpc.branch = [ % from, to; ] it's\r\n"
                   "%{\r\n 1 2 3\r\n %{\r\n %}\r\n ]\r\n%}\r\n"
                   "\t10 20 .5 ... the rest is a comment ]\r\n 2 1/4 0 0 0 95e-2 -3 1 99\r\n\r\n"
                   "# 1 2 3\r\n"
                   "  20, 10, 3 - 2, (1 +1)^2 0 NaN Inf -Inf 0 0 0 99;;]");
    assert_is_tiny("function [baseMVA, bus, gen, branch] = version_1\n"
                   "baseMVA = 100; bus = [10 3 0 0 1 2; 20 1 5 1 0 0]; gen = [];\n"
                   "branch = [10 20 .5 2 .25 0 0 0 .95 -3 1; 20 10 1 4 0 0 0 0 0 0 0];\n"
                   "return\n"
                   "baseMVA = 1;");
}
END_TEST

START_TEST(arithmetic_follows_matlab)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"50/3", 50.0 / 3},
        {"0.1234567890123", 0.1234567890123},
        {"9007199254740.993", 9007199254740.993},
        {"4.35", 4.35},
        {"1.5D-3", 1.5e-3},
        {"12/sqrt(16)", 3},
        {"-2^2", -4},
        {"2^-1", 0.5},
        {"2^3^2", 64},
        {"8/2/2", 2},
        {"1 -2", -1},
        {"1--2*3", 7},
        {"2.*3./4.^2", 0.375},
        {"cos(pi)", -1},
        {"[7]", 7},
        {"mpc.bus(2, 3)", 5},
        {"mpc.bus(end, end - 7)", 5},
        {"mpc.bus(mpc.bus(1, end) / 10, end)", 20},
        {"mpc.baseMVA * 1e6", 1e8},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const pc_power_grid *grid =
            read_case(test_format(TABLES "mpc.bus(1, 5) = %s;", cases[i].text));
        ck_assert_msg(grid->buses[0].gs == cases[i].value, "%s gave %g", cases[i].text,
                      grid->buses[0].gs);
    }
}
END_TEST

START_TEST(statements_after_the_tables_are_run)
{
    const pc_power_grid *grid = read_case(
        TABLES "[~, ~, ~, NONE, ID, TYPE, P, Q, G, B, AREA, VM, ...\n VA, KV] = idx_bus;\n"
               "define_constants\n"
               "ohms = mpc.bus(1, KV)^2 / mpc.baseMVA;\n"
               "mpc.branch(:, [BR_R BR_X]) = mpc.branch(:, BR_R:BR_X) / ohms;\n"
               "mpc.branch(end, BR_STATUS) = 1; mpc.bus(2, TYPE) = NONE;\n"
               "mpc.branch(:, TAP) = mpc.branch(:, BR_R) .* [2; 3];\n");
    ck_assert(grid->branches[0].r == 0.125 && grid->branches[0].x == 0.5);
    ck_assert(grid->branches[1].r == 0.25 && grid->branches[1].x == 1);
    ck_assert(grid->branches[0].tap == 0.25 && grid->branches[1].tap == 0.75);
    ck_assert(grid->branches[1].status == 1 && grid->buses[1].is_isolated);
}
END_TEST

START_TEST(statements_that_cannot_matter_are_passed_over)
{
    assert_is_tiny(TABLES "mpc.bus_name = {'it''s ]; % no comment'\n \"mpc.bus = 1\"};\n"
                          "mpc.bus_name{2} = 'x'; mpc.if.map = [1 2]'; mpc.gencost = [1 2; 3];\n"
                          "k = find(isinf(mpc.gen(:, 4)) & mpc.gen(:, 1) == 10);\n"
                          "mpc.gen(k, 3) = 0; clear k unset; mpc.bus(:, 4) = [1; rand];\n"
                          "if k >= 1, mpc.gen(k, 2) = 1; elseif k, else x = 1; end\n"
                          "for i = 1:2\n  disp(i)\nend\n"
                          "end\n"
                          "function mpc = other(mpc)\nmpc.baseMVA = 1;\n");
}
END_TEST

START_TEST(statements_that_might_matter_are_refused_by_line)
{
    static const struct {
        const char *text;
        int line;
        const char *story;
    } cases[] = {
        {"mpc = scale_load(2, mpc);", 12, "'scale_load'"},
        {"k = find(1);\nmpc.branch(k, 11) = 0;", 13, "on line 12, 'find'"},
        {"mpc.bus(:, 3) = rand;\nmpc.bus(:, 5) = mpc.bus(:, 3);", 13, "on line 12, 'rand'"},
        {"mpc.branch(end + 1, 6) = 1;", 12, "outside"},
        {"mpc.bus(3, 3) = 1;", 12, "outside"},
        {"mpc.bus(2:3, 3) = rand;", 12, "outside"},
        {"mpc.bus(numel(x), 3) = 1;", 12, "'numel'"},
        {"mpc.baseMVA = end;", 12, "'end'"},
        {"x = 1; clear y x\nmpc.baseMVA = x;", 13, "'x' is cleared"},
        {"clear mpc", 12, "'mpc' is cleared"},
        {"clear", 12, "not supported"},
        {"clear all", 12, "not supported"},
        {"clear m*c", 12, "not supported"},
        {"mpc.branch(3, :) = 1;", 12, "outside"},
        {"mpc.branch(5) = 1;", 12, "mpc.branch"},
        {"mpc.bus(:, 3) = [];", 12, "deletes"},
        {"mpc.bus(:, 3) = '';", 12, "deletes"},
        {"mpc.bus(:, 5) = [1 2 3];", 12, "shape"},
        {"mpc.branch = [mpc.branch; mpc.branch];", 12, "table inside"},
        {"mpc.branch = mpc.branch';", 12, "not plain arithmetic"},
        {"mpc.branch = mpc.branch * mpc.branch;", 12, "element by element"},
        {"mpc.baseMVA = sqrt(-1);", 12, "no real value"},
        {"mpc.baseMVA = (-8)^0.5;", 12, "no real value"},
        {"mpc.baseMVA = 2^-1^2;", 12, "needs parentheses"},
        {"mpc.bus(1, 1:2:5) = 0;", 12, "not a range"},
        {"mpc.bus(1, [3 4; 5 6]) = 0;", 12, "used as a subscript"},
        {"mpc.baseMVA = \xe2\x88\x92 1;", 12, "beyond ASCII"},
        {"mpc.baseMVA = 1);", 12, "closes nothing"},
        {"\xc2\xa0", 12, "byte 0xc2"},
        {"mpc.baseMVA = 3i;", 12, "'i'"},
        {"mpc.baseMVA = 100 > 1;", 12, "'>'"},
        {"mpc.baseMVA *= 2;", 12, "not supported"},
        {"mpc.('baseMVA') = 2;", 12, "'mpc'"},
        {"mpc(1).baseMVA = 2;", 12, "'mpc'"},
        {"[mpc.baseMVA, x] = deal(1, 2);", 12, "'deal'"},
        {"if 1\n mpc.baseMVA = 1;\nend", 13, "'if' is not run"},
        {"if 1 mpc.baseMVA = 1; end", 12, "not supported"},
        {"if 1, return, end\nmpc.baseMVA = 1;", 12, "return"},
        {"c = 3;\nfor c = 5, end\nmpc.bus(1, c) = 0;", 14, "'for' is not run"},
        {"another_script", 12, "another_script"},
        {"x = evalc('mpc.baseMVA = 1');", 12, "evalc"},
        {"end\nmpc.baseMVA = 1;", 13, "follows the end"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(test_format(TABLES "%s", cases[i].text), cases[i].line, cases[i].story);
}
END_TEST

START_TEST(bad_values_are_refused_by_line)
{
    assert_refused(TABLES "mpc.branch(2, 2) = 30;", 10, "to bus 30, ends at an unknown bus");
    assert_refused(TABLES "mpc.branch(1, 3:4) = 0;", 9, "zero impedance");
    assert_refused(TABLES "mpc.branch(1, 4) = NaN;", 9, "not a number");
    assert_refused(TABLES "mpc.bus(2, 1) = 10;", 5, "bus 10 is listed twice");
    assert_refused(TABLES "mpc.bus(2, 1) = 1.5;", 5, "1.5 is not a bus number");
    assert_refused(TABLES "mpc.bus(2, 2) = 7;", 5, "type");
    assert_refused(TABLES "mpc.bus = [1 1 0 0 0 0\n 2 1 0 0 0];", 12, "line 13, '2' starts a row");
    assert_refused(TABLES "mpc.branch = [10 20 1 1];", 12, "4 columns");
    assert_refused(TABLES "mpc.baseMVA = [1 2];", 12, "one number");
    assert_refused(TABLES "mpc.baseMVA = 0;", 0, "base power");
    assert_refused(TABLES "x = 'open\n", 12, "string is never closed");
    assert_refused(TABLES "x = \033[1m;", 12, "control character");
    assert_refused(TABLES "%{\n", 12, "comment is never closed");
    assert_refused(TABLES "x = [1 2\nmpc.baseMVA = 1;", 12, "still open");
}
END_TEST

START_TEST(every_truncation_is_refused)
{
    pc_power_grid grid;
    for (int length = 0; length < (int)(sizeof TABLES - sizeof "];\n") + 1; length++)
        if (try_to_read(&grid, test_format("%.*s", length, TABLES)))
            ck_abort_msg("accepted the first %d bytes", length);
    assert_refused(TABLES "mpc.gencost = [1 2", 12, "truncated");
    assert_refused(TABLES "ohms = 4 *", 12, "truncated");
    assert_refused(TABLES "if 1\n", 12, "truncated");
}
END_TEST

static const char *repeat(const char *piece, size_t times)
{
    const size_t length = strlen(piece);
    char *text = test_alloc(length * times + 1);
    for (size_t i = 0; i < length * times; i++)
        text[i] = piece[i % length];
    return text;
}

START_TEST(limits_are_kept)
{
    assert_refused(test_format(TABLES "x = %s", repeat("(", 100000)), 12, "brackets are open");
    assert_refused(test_format(TABLES "mpc.baseMVA = %s1%s;", repeat("(", 99), repeat(")", 99)), 12,
                   "nested too deeply");
    assert_refused(test_format(TABLES "x = [1 1];%s mpc.bus = x;", repeat("x = [x x];", 60)), 12,
                   "limit on a case file's memory");
    assert_refused(test_format(TABLES "x = 1:1e5;%s mpc.bus = x;", repeat("x = x + 1;", 1000)), 12,
                   "limit on a case file's work");
    const char *many = TABLES;
    for (int i = 0; i < 1000; i++)
        many = test_format("%sv%d = [1 2];", many, i);
    assert_refused(many, 12, "more than 1000 variables");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, tables_in_any_layout);
    tcase_add_test(tests, arithmetic_follows_matlab);
    tcase_add_test(tests, statements_after_the_tables_are_run);
    tcase_add_test(tests, statements_that_cannot_matter_are_passed_over);
    tcase_add_test(tests, statements_that_might_matter_are_refused_by_line);
    tcase_add_test(tests, bad_values_are_refused_by_line);
    tcase_add_test(tests, every_truncation_is_refused);
    tcase_add_test(tests, limits_are_kept);
}
