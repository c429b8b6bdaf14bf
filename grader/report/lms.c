// Gradescope's and PrairieLearn's result files. Both carry the text report, which is what the student reads.
// A checked program has no points, and counts as one test.
#include "report/lms.h"

#include "base/text.h"
#include "report/json.h"
#include "report/report.h"
#include "report/wording.h"

static json_t *plain_report(const Result *result, const ReportOptions *options)
{
    g_autofree char *text = report_text(result, &(ReportOptions){.show_fix = options->show_fix});
    return json_text(text);
}

static json_t *ungraded_text(const char *reason)
{
    g_autofree char *text = g_strconcat("This submission has no score: ", reason, "\n", NULL);
    g_autofree char *printable = text_printable(text);
    return json_text(printable);
}

static json_t *case_title(const CaseResult *tried)
{
    bool has_sizes = tried->sizes && *tried->sizes;
    g_autofree char *title = has_sizes ? g_strdup_printf("%s (%s)", tried->name, tried->sizes) : g_strdup(tried->name);
    return json_text(title);
}

static json_t *case_outcome(const CaseResult *tried)
{
    return json_text(tried->outcome ? tried->outcome : "");
}

static guint case_count(const Result *result)
{
    return result->cases ? result->cases->len : 0;
}

// Gradescope reads `output` as HTML unless told otherwise, which would swallow a launch's brackets.
static char *gradescope_file(json_t *score, json_t *output, json_t *tests, const char *status)
{
    return json_render(json_pack("{so* so ss ss ss ss so s{ss}}", "score", score, "output", output, "output_format",
                                 "text", "test_output_format", "text", "test_name_format", "text", "stdout_visibility",
                                 "hidden", "tests", tests, "extra_data", "status", status));
}

// A test with a status and no score is only shown.
static char *gradescope_review(json_t *output)
{
    json_t *tests = json_pack("[{ss ss}]", "name", "Not scored: submit again, or ask the course staff to review it",
                              "status", "failed");
    return gradescope_file(NULL, output, tests, "review");
}

char *report_gradescope_ungraded(const char *reason)
{
    return gradescope_review(ungraded_text(reason));
}

char *report_gradescope(const Result *result, const ReportOptions *options)
{
    Status status = result_status(result);
    if (status == STATUS_UNSUPPORTED) return gradescope_review(plain_report(result, options));
    json_t *tests = json_array();
    for (guint i = 0; i < case_count(result); i++) {
        const CaseResult *tried = &g_array_index(result->cases, CaseResult, i);
        json_array_append_new(tests, json_pack("{so ss so}", "name", case_title(tried), "status",
                                               tried->passed ? "passed" : "failed", "output", case_outcome(tried)));
    }
    int score = result->lab ? result->score : status == STATUS_PASSED, most = result->lab ? result->max_score : 1;
    g_autofree char *verdict = wording_verdict(result);
    json_array_insert_new(
        tests, 0,
        json_pack("{ss si si so}", "name", "Score", "score", score, "max_score", most, "output", json_text(verdict)));
    return gradescope_file(json_integer(score), plain_report(result, options), tests, status_name(status));
}

// It costs the student no attempt.
static char *prairielearn_not_gradable(const char *message, json_t *output)
{
    return json_render(json_pack("{sb ss so}", "gradable", false, "message", message, "output", output));
}

char *report_prairielearn_ungraded(const char *reason)
{
    return prairielearn_not_gradable("This submission could not be graded.", ungraded_text(reason));
}

char *report_prairielearn(const Result *result, const ReportOptions *options)
{
    Status status = result_status(result);
    json_t *output = plain_report(result, options);
    if (status == STATUS_UNSUPPORTED)
        return prairielearn_not_gradable("The grader cannot run this code. Ask the course staff to review it.", output);
    const Finding *compile_error = findings_find(result->findings, FINDING_COMPILE_ERROR);
    if (compile_error && compile_error->severity == SEVERITY_ERROR)
        return prairielearn_not_gradable("Your code does not compile.", output);

    json_t *tests = json_array();
    for (guint i = 0; i < case_count(result); i++) {
        const CaseResult *tried = &g_array_index(result->cases, CaseResult, i);
        json_array_append_new(tests, json_pack("{so sf sf so}", "name", case_title(tried), "points", tried->points,
                                               "max_points", tried->max_points, "message", case_outcome(tried)));
    }
    double score = result->lab ? (double)result->score / result->max_score : status == STATUS_PASSED;
    g_autofree char *verdict = wording_verdict(result);
    return json_render(json_pack("{sb sf so so so}", "gradable", true, "score", score, "message", json_text(verdict),
                                 "output", output, "tests", tests));
}
