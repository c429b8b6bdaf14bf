#include "diagnose/syntax.h"
#include "support/suite.h"

static const char program[] = "#define TILE 16 // a side\n"                                 // 1
                              "#define LOPSIDED(x) { (x\n"                                  // 2
                              "__global__ void k(const float *in, float out[], int n)\n"    // 3
                              "{\n"                                                         // 4
                              "    int row = blockIdx.y * TILE, col = 3; /* ; } */\n"       // 5
                              "    for (int i = 0; i < n; i++)\n"                           // 6
                              "        if (row < n) out[row] += m.cells[i][col] * in[i];\n" // 7
                              "        else { puts(\"};\"); }\n"                            // 8
                              "    col++;\n"                                                // 9
                              "}\n"                                                         // 10
                              "int main() {\n"                                              // 11
                              "    float *a, *b; int row = 1; dim3 grid(2, f(3, 4));\n"     // 12
                              "    CHECK(cudaMalloc((void **)&b,\n"                         // 13
                              "                     4 * row));\n"                           // 14
                              "    k<float><< <grid, dim3{8, 8} >> >(a, b, 7);\n"           // 15
                              "}\n";

static Submission *submission;
static Code *code;

static void set_up(void)
{
    submission = submission_from_text("x.cu", program);
    code = code_new(submission, 0);
}

static void tear_down(void)
{
    code_free(code);
    submission_free(submission);
}

static int find(int line, const char *text)
{
    return span_find(code, code_line(code, line), text);
}

static void assert_span(Span span, const char *expected)
{
    g_autofree char *text = span_text(code, span);
    ck_assert_str_eq(text, expected);
}

START_TEST(quotes_expressions_and_statements)
{
    assert_span(syntax_expression_at(code, token_location(code, find(7, "cells"))), "m.cells[i][col]");
    assert_span(syntax_expression_at(code, token_location(code, find(5, "*"))), "blockIdx.y * TILE");
    assert_span(syntax_statement(code, find(7, "col")), "out[row] += m.cells[i][col] * in[i]");
    assert_span(syntax_statement(code, find(6, "n")), "for (int i = 0; i < n; i++)");
    assert_span(syntax_statement(code, find(14, "row")), "CHECK(cudaMalloc((void **)&b, 4 * row))");
}
END_TEST

START_TEST(finds_enclosing_constructs)
{
    assert_span(syntax_condition(code, syntax_enclosing_control(code, find(8, "puts"))), "row < n");
    assert_span(syntax_condition(code, syntax_enclosing_loop(code, find(7, "out"))), "i < n");
    ck_assert_int_eq(syntax_enclosing_control(code, find(9, "col")), -1);
    FunctionSyntax function;
    ck_assert(syntax_function_around(code, find(8, "puts"), &function));
    ck_assert_int_eq(syntax_parameter_name(code, &function, 1), find(3, "out"));
}
END_TEST

START_TEST(splits_calls_and_launches)
{
    int open = syntax_call_at(code, (Location){0, 13, 0}, "cudaMalloc");
    assert_span(syntax_strip_casts(code, syntax_argument(code, open, 0)), "&b");
    ck_assert_int_eq(syntax_argument_count(code, open), 2);
    LaunchSyntax launch;
    ck_assert(syntax_launch_at(code, (Location){0, 15, 5}, &launch));
    ck_assert_int_eq(launch.kernel, find(15, "k"));
    assert_span(syntax_argument(code, launch.configuration, LAUNCH_PART_BLOCK), "dim3{8, 8}");
    assert_span(syntax_argument(code, launch.arguments, 2), "7");
}
END_TEST

START_TEST(finds_assignments_in_scope)
{
    Assignment assignment;
    ck_assert(syntax_last_assignment(code, "row", find(7, "out"), &assignment));
    assert_span(assignment.value, "blockIdx.y * TILE");
    ck_assert(syntax_last_assignment(code, "grid", find(15, "grid"), &assignment));
    assert_span(assignment.value, "2, f(3, 4)");
    ck_assert(syntax_last_assignment(code, "TILE", find(15, "grid"), &assignment));
    assert_span(assignment.value, "16");
    ck_assert(!syntax_last_assignment(code, "col", find(15, "grid"), &assignment));
    ck_assert_int_eq(syntax_declaration(code, "b", find(15, "b")), find(12, "b"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, quotes_expressions_and_statements);
    tcase_add_test(tests, finds_enclosing_constructs);
    tcase_add_test(tests, splits_calls_and_launches);
    tcase_add_test(tests, finds_assignments_in_scope);
}
