// JUnit XML: a test for each case, and one for the whole result, which holds the text report.
#include "base/text.h"
#include "report/lms.h"
#include "report/report.h"
#include "report/wording.h"

typedef enum { TEST_PASSED, TEST_FAILURE, TEST_ERROR, TEST_OUTCOME_COUNT } TestOutcome;

typedef struct {
    const char *name;
    GString *tests;
    int counts[TEST_OUTCOME_COUNT];
} TestSuite;

// XML has no way to write a control character, U+FFFE or U+FFFF.
static char *xml_text(const char *text)
{
    g_autofree char *printable = text_printable(text ? text : "");
    g_autoptr(GString) allowed = g_string_new(printable);
    g_string_replace(allowed, "\xEF\xBF\xBE", "?", 0);
    g_string_replace(allowed, "\xEF\xBF\xBF", "?", 0);
    return g_markup_escape_text(allowed->str, -1);
}

static void add_test(TestSuite *suite, const char *name, TestOutcome outcome, const char *message, const char *detail)
{
    static const char *const elements[] = {
        [TEST_PASSED] = "system-out", [TEST_FAILURE] = "failure", [TEST_ERROR] = "error"};
    g_autofree char *xml_suite = xml_text(suite->name), *xml_name = xml_text(name);
    g_autofree char *xml_message = xml_text(message), *xml_detail = xml_text(detail);
    suite->counts[outcome]++;
    g_string_append_printf(suite->tests, "    <testcase classname=\"%s\" name=\"%s\"><%s", xml_suite, xml_name,
                           elements[outcome]);
    if (outcome != TEST_PASSED) g_string_append_printf(suite->tests, " message=\"%s\"", xml_message);
    g_string_append_printf(suite->tests, ">%s</%s></testcase>\n", xml_detail, elements[outcome]);
}

static char *finish_suite(TestSuite *suite)
{
    g_autofree char *name = xml_text(suite->name), *tests = g_string_free(suite->tests, FALSE);
    const int *counts = suite->counts;
    return g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"0\">\n"
                           "%s  </testsuite>\n</testsuites>\n",
                           name, counts[TEST_PASSED] + counts[TEST_FAILURE] + counts[TEST_ERROR], counts[TEST_FAILURE],
                           counts[TEST_ERROR], tests);
}

char *report_junit_ungraded(const char *reason)
{
    TestSuite suite = {"cugrade", g_string_new(NULL), {0}};
    add_test(&suite, "result", TEST_ERROR, reason, reason);
    return finish_suite(&suite);
}

// What could not be run is an error, not a skipped test, which a CI system would show as a pass.
char *report_junit(const Result *result, const ReportOptions *options)
{
    static const TestOutcome outcomes[] = {
        [STATUS_PASSED] = TEST_PASSED, [STATUS_FAILED] = TEST_FAILURE, [STATUS_UNSUPPORTED] = TEST_ERROR};
    TestSuite suite = {result->lab ? result->lab : "check", g_string_new(NULL), {0}};
    for (guint i = 0; result->cases && i < result->cases->len; i++) {
        const CaseResult *tried = &g_array_index(result->cases, CaseResult, i);
        add_test(&suite, tried->name, tried->passed ? TEST_PASSED : TEST_FAILURE, tried->outcome, tried->sizes);
    }
    g_autofree char *verdict = wording_verdict(result);
    g_autofree char *text = report_text(result, &(ReportOptions){.show_fix = options->show_fix});
    add_test(&suite, "result", outcomes[result_status(result)], verdict, text);
    return finish_suite(&suite);
}
