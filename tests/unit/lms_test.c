// The result files of Gradescope, PrairieLearn and JUnit.
#include "report/lms.h"
#include "report/report.h"
#include "support/cli.h"
#include "support/sample.h"
#include "support/suite.h"

static json_t *parsed(char *text)
{
    g_autofree char *owned = text;
    json_t *json = json_loads(owned, 0, NULL);
    ck_assert_ptr_nonnull(json);
    return json;
}

static Result *result_with_only(FindingId id, Severity severity)
{
    Result *result = sample_result();
    g_ptr_array_set_size(result->findings, 0);
    g_ptr_array_add(result->findings, finding_new(id, severity, (Location){0}, "textures are the trouble"));
    return result;
}

START_TEST(gradescope_has_the_score_and_plain_text)
{
    g_autoptr(Result) result = sample_result();
    json_auto_t *file = parsed(report_gradescope(result, &(ReportOptions){.colour = true}));
    ck_assert_int_eq(member_int(file, "score"), result->score);
    ck_assert_str_eq(member_text(file, "output_format"), "text");
    assert_contains(member_text(file, "output"), "error[index-formula]");
    const json_t *tests = json_object_get(file, "tests");
    ck_assert_int_eq(json_array_size(tests), result->cases->len + 1);
    ck_assert_int_eq(member_int(json_array_get(tests, 0), "max_score"), 100);
    for (guint i = 0; i < result->cases->len; i++)
        ck_assert_str_eq(member_text(json_array_get(tests, i + 1), "status"),
                         g_array_index(result->cases, CaseResult, i).passed ? "passed" : "failed");
}
END_TEST

START_TEST(prairielearn_has_a_fraction)
{
    g_autoptr(Result) result = sample_result();
    json_auto_t *file = parsed(report_prairielearn(result, &(ReportOptions){0}));
    ck_assert_double_eq_tol(json_real_value(json_object_get(file, "score")), result->score / 100.0, 1e-6);
    ck_assert_int_eq(json_array_size(json_object_get(file, "tests")), result->cases->len);

    g_autoptr(Result) broken = result_with_only(FINDING_COMPILE_ERROR, SEVERITY_ERROR);
    json_auto_t *free_attempt = parsed(report_prairielearn(broken, &(ReportOptions){0}));
    ck_assert(json_is_false(json_object_get(free_attempt, "gradable")));
}
END_TEST

START_TEST(what_could_not_be_graded_gets_no_score)
{
    g_autoptr(Result) result = result_with_only(FINDING_UNSUPPORTED, SEVERITY_WARNING);
    char *files[] = {report_gradescope(result, &(ReportOptions){0}), report_prairielearn(result, &(ReportOptions){0}),
                     report_gradescope_ungraded("textures"), report_prairielearn_ungraded("textures")};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        ck_assert_ptr_null(strstr(files[i], "\"score\""));
        json_auto_t *file = parsed(files[i]);
        assert_contains(member_text(file, "output"), "textures");
    }
    g_autofree char *xml = report_junit(result, &(ReportOptions){0});
    assert_contains(xml, "errors=\"1\"");
}
END_TEST

START_TEST(junit_is_well_formed_whatever_a_submission_prints)
{
    g_autoptr(Result) result = sample_result();
    g_free(result->output);
    result->output = g_strdup("]]></failure><x a=\"\033[31m\x01\xFF\xEF\xBF\xBF&");
    g_autofree char *xml = report_junit(result, &(ReportOptions){0});
    scratch_write("result.xml", xml);
    g_autoptr(CliRun) read =
        COMMAND_RUN("xmllint", "--xpath",
                    "count(//testcase) = //testsuite/@tests and count(//failure) = //testsuite/@failures and "
                    "contains(//testcase[@name='result']/failure, ']]></failure><x')",
                    "result.xml");
    assert_status(read, 0);
    assert_contains(read->out, "true");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, gradescope_has_the_score_and_plain_text);
    tcase_add_test(tests, prairielearn_has_a_fraction);
    tcase_add_test(tests, what_could_not_be_graded_gets_no_score);
    tcase_add_test(tests, junit_is_well_formed_whatever_a_submission_prints);
}
