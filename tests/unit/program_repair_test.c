// Makes mistakes in the self-checking programs of tests/programs. Each must get one error, on its own line, and the
// first error's fix must put the program right.
#include "support/cli.h"
#include "support/suite.h"

#include <stdbool.h>

typedef struct {
    const char *right, *wrong;
    const char *id, *message; // a part of it
    const char *line;         // text on the line that it must point at; NULL for the line of the mistake
} Slip;

typedef struct {
    const char *program;
    Slip slips[2];
} Mistake;

// clang-format off
static const Mistake mistakes[] = {
    {"product", {{"blocks, threads,", "threads, blocks,", "index-formula", "its grid and its block the wrong way round", NULL}}},
    {"product", {{"d_c, rows, cols,", "d_c, cols, rows,", "index-formula", "`cols` and `rows` are passed in each other's places", NULL}}},
    {"product", {{"pool + side * side", "pool", "index-formula", "`a_tile` and `b_tile` start at the same address", NULL}}},
    {"product", {{"int *b_tile = pool + side * side", "extern __shared__ int b_tile[]", "index-formula", "the same address", NULL}}},
    {"product", {{"b_tile[i * side + tx]", "b_tile[tx * side + i]", "index-formula", "the wrong way round", NULL}}},
    {"product", {{"col < cols)\n", "col < cols);\n", "bounds-guard", "this `if` ends at its `;`", NULL}}},
    {"product", {{"((row) * (width)", "(row * (width)", "index-formula", "`AT` is pasted in as text", NULL}}},
    {"product", {{"threads(4, 4)", "threads(16)", "grid-too-small", "", NULL}}},
    {"product", {{"+ k] * b[", "+ k] + b[", "wrong-result", "ran with no fault", NULL}}},
    {"product", {{"(c[i * cols + j]", "(d_c[i * cols + j]", "device-pointer", "reads `d_c`", NULL}}},
    {"product", {{"(d_a, d_b, d_c, rows", "(a, d_b, d_c, rows", "host-pointer", "is given `a`", NULL},
                 {"c[row * cols + col]", "c[row * rows + col]", "index-formula", "", NULL}}},
    {"pieces", {{"piece * count;", "piece;", "index-formula", "", NULL}}},
    {"pieces", {{"(d_in + offset,", "(d_in,", "index-formula", "leaves out an offset", NULL}}},
    {"pieces", {{"(i >= 1)", "(i - 1 >= 0)", "bounds-guard", "`i` is unsigned", NULL}}},
    {"pieces", {{"(&d_out, sizeof out)", "(&d_out, total * sizeof(char))", "copy-size", "", NULL}}},
    {"pieces", {{"3.0f / 2", "3 / 2", "wrong-result", "`3 / 2` divides integers", NULL}}},
    {"pieces", {{"atomicMax(peak, (int)in[i])", "*peak = max(*peak, (int)in[i])", "global-race", "", NULL}}},
    {"pieces", {{"d_peak, count)", "&peak, count)", "host-pointer", "is given `&peak`", NULL}}},
    {"pieces", {{"cudaMemcpy(&peak, d_peak, sizeof(int), cudaMemcpyDeviceToHost)", "peak = *d_peak", "device-pointer", "", NULL}}},
    {"pieces", {{"cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);", "", "missing-copy", "never copied back", "smooth<<<"}}},
    {"pieces", {{"cudaMemcpyToSymbol(weights, h_weights, sizeof h_weights);", "", "missing-copy", "all zeros", "weights[1]"}}},
    {"pieces", {{"h_weights, sizeof h_weights", "h_weights, 3", "copy-size", "size", NULL}}},
};
// clang-format on

static GString *read_program(const char *name)
{
    g_autofree char *path = g_strdup_printf(SOURCE_ROOT "/tests/programs/%s.cu", name), *text = scratch_read(path);
    return g_string_new(text);
}

static CliRun *check_text(const GString *text)
{
    scratch_write("program.cu", text->str);
    return CUGRADE("check", "program.cu", "--format", "json", "--show-fix");
}

START_TEST(each_mistake_is_named_on_its_line_and_fixed)
{
    const Mistake *mistake = &mistakes[_i];
    g_autoptr(GString) text = read_program(mistake->program);
    int lines[2], count = mistake->slips[1].right ? 2 : 1;
    for (int i = 0; i < count; i++) {
        lines[i] = text_line_of(text->str, mistake->slips[i].line ?: mistake->slips[i].right);
        ck_assert_uint_eq(g_string_replace(text, mistake->slips[i].right, mistake->slips[i].wrong, 1), 1);
    }
    g_autoptr(CliRun) run = check_text(text);
    ck_assert_msg(cli_count_errors(run) == count, "%.3000s", run->out);
    for (int i = 0; i < count; i++) {
        json_t *finding = json_array_get(json_object_get(run->json, "findings"), i);
        ck_assert_msg(g_str_equal(member_text(finding, "id"), mistake->slips[i].id) &&
                          member_int(finding, "line") == lines[i] &&
                          strstr(member_text(finding, "message"), mistake->slips[i].message),
                      "%.3000s", run->out);
    }
    bool is_unexplained = strstr(mistake->slips[0].message, "no fault");
    ck_assert_int_eq(strstr(run->out, "the CPU's side of the comparison") != NULL, is_unexplained);
    assert_contains(run->out, count == 1 ? "removes this fault" : "remove these faults");
    ck_assert_ptr_null(strstr(run->out, "correct"));
    cli_apply_first_fix(run, "program.cu");
    g_autoptr(CliRun) again = CUGRADE("check", "program.cu");
    assert_status(again, 0);
}
END_TEST

// Nothing tells a kernel that adds from a check that should not multiply.
START_TEST(both_sides_are_offered_when_either_could_be_wrong)
{
    g_autoptr(GString) text = read_program("product");
    g_string_replace(text, "+ i] * b_tile", "+ i] + b_tile", 1);
    g_autoptr(CliRun) run = check_text(text);
    json_t *finding = cli_finding(run, NULL);
    ck_assert_str_eq(member_text(finding, "id"), "wrong-result");
    assert_contains(member_text(json_object_get(finding, "fix"), "patch"), "+ i] * b_tile");
    assert_contains(member_text(json_array_get(json_object_get(finding, "other_fixes"), 0), "patch"), "+ k] + b[");
}
END_TEST

// Its only evidence is results that were never written.
START_TEST(a_program_that_checks_nothing_still_gets_a_fix)
{
    g_autoptr(GString) text = read_program("pieces");
    g_string_replace(text, "return 1;", "continue;", 1);
    g_string_replace(text, "return peak != 100;", "", 1);
    g_string_replace(text, "pieces = 3", "pieces = 1", 1);
    g_string_replace(text, "(count + threads - 1) / threads", "ceil(count / threads)", 1);
    g_autoptr(CliRun) run = check_text(text);
    assert_contains(run->out, "before `ceil` sees the result");
    cli_apply_first_fix(run, "program.cu");
    g_autoptr(CliRun) again = CUGRADE("check", "program.cu");
    assert_status(again, 0);
}
END_TEST

// The failed copy ends the program, so no trial ever shows that it has a check of its own.
START_TEST(a_short_allocation_in_a_helper_gets_a_fix)
{
    scratch_write("program.cu", "int *make(int rows, int cols) {\n"
                                "    int *cells;\n"
                                "    cudaMalloc(&cells, cols * sizeof(int));\n"
                                "    return cells;\n"
                                "}\n"
                                "int main() {\n"
                                "    int host[3 * 5] = {};\n"
                                "    int *cells = make(3, 5);\n"
                                "    if (cudaMemcpy(cells, host, sizeof host, cudaMemcpyHostToDevice)) return 1;\n"
                                "    return cudaFree(cells);\n"
                                "}\n");
    g_autoptr(CliRun) run = CUGRADE("check", "program.cu", "--format", "json", "--show-fix");
    assert_contains(member_text(json_object_get(cli_finding(run, "copy-size"), "fix"), "patch"), "* rows");
}
END_TEST

// It is past the limit of a block, so no edit is needed to tell.
START_TEST(a_refused_launch_that_is_swapped_is_blamed_itself)
{
    g_autoptr(GString) text = read_program("pieces");
    g_string_replace(text, "threads = 128", "threads = 1", 1);
    g_string_replace(text, "<<<blocks, threads>>>", "<<<threads, blocks>>>", 1);
    g_autoptr(CliRun) run = check_text(text);
    assert_contains(member_text(cli_finding(run, "launch-invalid"), "message"), "look swapped");
    ck_assert_int_eq(member_int(cli_finding(run, "launch-invalid"), "line"), text_line_of(text->str, "smooth<<<"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_mistake_is_named_on_its_line_and_fixed, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, both_sides_are_offered_when_either_could_be_wrong);
    tcase_add_test(tests, a_program_that_checks_nothing_still_gets_a_fix);
    tcase_add_test(tests, a_short_allocation_in_a_helper_gets_a_fix);
    tcase_add_test(tests, a_refused_launch_that_is_swapped_is_blamed_itself);
}
