// Every correct style scores 100 with no warning, and every stub scores 0 and says where to begin.
#include "support/cli.h"
#include "support/suite.h"

#include <glob.h>

enum { STOCK_LABS = 8 };

static glob_t solutions;

START_TEST(a_correct_solution_has_full_marks)
{
    const char *path = solutions.gl_pathv[_i];
    char lab[] = {g_strrstr(path, "/lab")[strlen("/lab")], '\0'};
    g_autoptr(CliRun) run = CUGRADE("grade", lab, path, "--format", "json");
    ck_assert_msg(run->status == 0, "%s:\n%.3000s%s", path, run->out, run->err);
    ck_assert_int_eq(member_int(run->json, "score"), 100);
    size_t index;
    json_t *finding;
    json_array_foreach (json_object_get(run->json, "findings"), index, finding)
        ck_assert_msg(g_str_equal(member_text(finding, "severity"), "note"), "%s: %s", path,
                      member_text(finding, "message"));
}
END_TEST

START_TEST(a_stub_is_not_started)
{
    g_autofree char *lab = g_strdup_printf("%d", _i),
                    *path = g_strdup_printf(SOURCE_ROOT "/student_template/lab%d.cu", _i);
    g_autofree char *stub = scratch_read(path), *signed_stub = g_strconcat("// My name\n", stub, NULL);
    scratch_write(strrchr(path, '/') + 1, signed_stub);
    g_autoptr(CliRun) run = CUGRADE("grade", lab, "--format", "json");
    assert_status(run, 1);
    ck_assert_int_eq(member_int(run->json, "score"), 0);
    ck_assert_str_eq(member_text(cli_finding(run, NULL), "id"), "not-started");
}
END_TEST

void add_tests(TCase *tests)
{
    glob(SOURCE_ROOT "/reference/solutions/lab?.cu", 0, NULL, &solutions);
    glob(SOURCE_ROOT "/tests/solutions/lab?/*.cu", GLOB_APPEND, NULL, &solutions);
    g_assert_cmpuint(solutions.gl_pathc, >=, 4 * STOCK_LABS);
    tcase_add_loop_test(tests, a_correct_solution_has_full_marks, 0, (int)solutions.gl_pathc);
    tcase_add_loop_test(tests, a_stub_is_not_started, 1, STOCK_LABS + 1);
}
