// `cugrade grade` and `cugrade lab` as people type them.
#include "support/cli.h"
#include "support/edit.h"
#include "support/suite.h"

static const char solution[] = SOURCE_ROOT "/reference/solutions/lab2.cu";

static const struct {
    const char *arguments[5], *message;
} misuses[] = {
    {{"grde"}, "there is no command `grde`"},
    {{"mine.cu"}, "`cugrade check mine.cu`"},
    {{"grade"}, "too few arguments"},
    {{"grade", "2", "a.cu", "b.cu"}, "too many arguments"},
    {{"grade", "mine.cu"}, "the lab comes before the file"},
    {{"grade", "99"}, "2-launch-config"},
    {{"grade", "2"}, "there is no lab2.cu here"},
    {{"grade", "2", "gone.cu"}, "gone.cu"},
    {{"grade", "2", solution, "--seed=x"}, "--seed takes a whole number"},
    {{"grade", "2", solution, "-j0"}, "--jobs takes a whole number"},
    {{"grade", "2", solution, "--compiler=gcc"}, "clang or nvcc"},
    {{"grade", "2", solution, "--format=xls"}, "json"},
    {{"grade", "2", solution, "--html=mine.cu"}, "a source file's name"},
    {{"grade", "2", solution, "--html=gone/page.html"}, "cannot write gone/page.html"},
    {{"grade", "2", solution, "--shw-fix"}, "cugrade grade --help"},
    {{"lab", "verify"}, "verify LAB"},
};

START_TEST(wrong_usage_says_what_to_do)
{
    const char *const *given = misuses[_i].arguments;
    g_autoptr(CliRun) run = CUGRADE(given[0], given[1], given[2], given[3]);
    assert_status(run, 2);
    assert_contains(run->err, misuses[_i].message);
}
END_TEST

START_TEST(help_has_examples)
{
    g_autoptr(CliRun) all = CUGRADE("--help");
    g_autoptr(CliRun) one = CUGRADE("help", "grade");
    g_autoptr(CliRun) version = CUGRADE("--version");
    assert_contains(all->out, "cugrade grade 3 lab3.cu");
    assert_contains(one->out, "cugrade grade 4 --html report.html");
    ck_assert_str_eq(version->out, "cugrade " CUGRADE_VERSION "\n");
}
END_TEST

static void change_file(const char *name, const char *const *changes)
{
    g_autofree char *text = scratch_read(name), *changed = text_with_changes(text, changes);
    scratch_write(name, changed);
}

static void make_lab(void)
{
    g_setenv("XDG_CACHE_HOME", scratch_folder(), TRUE);
    g_autoptr(CliRun) made = CUGRADE("lab", "new", "my l\u00e4b");
    assert_status(made, 0);
}

START_TEST(a_new_lab_verifies_and_is_never_overwritten)
{
    make_lab();
    g_autoptr(CliRun) verified = CUGRADE("lab", "verify", "my l\u00e4b");
    assert_status(verified, 0);
    assert_contains(verified->out, "the solution compiles and scores 100");
    g_autoptr(CliRun) again = CUGRADE("lab", "new", "my l\u00e4b");
    assert_status(again, 2);
}
END_TEST

START_TEST(verify_shows_what_square_sizes_miss)
{
    make_lab();
    g_autofree char *text = scratch_read("my l\u00e4b/lab.yaml");
    strstr(text, "\ncases:")[1] = '\0';
    g_autofree char *squares =
        g_strconcat(text, "cases: [{name: square, sizes: {factor: 2, rows: 32, cols: 32}}]\n", NULL);
    scratch_write("my l\u00e4b/lab.yaml", squares);
    g_autoptr(CliRun) run = CUGRADE("lab", "verify", "my l\u00e4b");
    assert_status(run, 1);
    assert_contains(run->out, "MISSED   line 15: `cols` became `rows`; a case with factor=2 rows=");
}
END_TEST

START_TEST(verify_shows_a_wrong_solution)
{
    make_lab();
    change_file("my l\u00e4b/solution.cu", (const char *[]){"CUDA_CHECK(cudaFree(matrix));", "", NULL});
    g_autoptr(CliRun) run = CUGRADE("lab", "verify", "my l\u00e4b");
    assert_status(run, 1);
    assert_contains(run->out, "error[leak]");
}
END_TEST

START_TEST(a_stub_that_was_edited_in_place_is_diagnosed)
{
    make_lab();
    g_autoptr(CliRun) copied = COMMAND_RUN("sh", "-c", "cd my* && sed 's/[*]= factor/+= factor/' solution.cu >stub.cu");
    g_autoptr(CliRun) wrong = CUGRADE("grade", "my l\u00e4b");
    assert_contains(wrong->out, "error[wrong-result]");
    change_file("my l\u00e4b/stub.cu", (const char *[]){"    int col", "    /* int col", "+= factor;", "*/", NULL});
    g_autoptr(CliRun) empty = CUGRADE("grade", "my l\u00e4b");
    assert_contains(empty->out, "error[not-started]");
}
END_TEST

START_TEST(a_hidden_case_scores_and_keeps_its_sizes)
{
    make_lab();
    change_file("my l\u00e4b/lab.yaml",
                (const char *[]){"rows: 2, cols: 1100}", "rows: 2, cols: 1173}, hidden: true", NULL});
    change_file("my l\u00e4b/solution.cu", (const char *[]){"(cols + 15) / 16", "min(64, (cols + 15) / 16)", NULL});
    g_autoptr(CliRun) run =
        CUGRADE("grade", "my l\u00e4b", "my l\u00e4b/solution.cu", "--format", "json", "--show-fix");
    assert_status(run, 1);
    ck_assert_int_eq(member_int(run->json, "score"), 90);
    ck_assert_msg(!strstr(run->out, "1173") && !strstr(run->out, "1,173"), "%s", run->out);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, wrong_usage_says_what_to_do, 0, G_N_ELEMENTS(misuses));
    tcase_add_test(tests, help_has_examples);
    tcase_add_test(tests, a_new_lab_verifies_and_is_never_overwritten);
    tcase_add_test(tests, verify_shows_what_square_sizes_miss);
    tcase_add_test(tests, verify_shows_a_wrong_solution);
    tcase_add_test(tests, a_stub_that_was_edited_in_place_is_diagnosed);
    tcase_add_test(tests, a_hidden_case_scores_and_keeps_its_sizes);
}
