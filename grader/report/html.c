// The report as one page. All of it reads without its script, which only adds the choosing of a cell.
#include "report/html.h"

#include "base/embed.h"
#include "report/marks.h"
#include "report/wording.h"

EMBED_TEXT(report_style, "grader/report/html.css");
EMBED_TEXT(report_script, "grader/report/html_picture.js");

static void print_header(GString *page, const Result *result, const char *title)
{
    g_autofree char *verdict = wording_verdict(result);
    page_print(page, "<header>\n<div><h1>%s</h1>\n<p><code>%s</code> %s</p></div>\n", title,
               source_name(result->submission, (Location){0}), verdict);
    if (result_has_score(result))
        page_print(page, "<p class=\"score %s\"><b>%d</b> / %d</p>\n", status_name(result_status(result)),
                   result->score, result->max_score);
    page_print(page, "</header>\n<nav aria-label=\"Sections\">");
    if (result->findings->len > 0) page_print(page, "<a href=\"#findings\">Findings</a>");
    if (result->picture) page_print(page, "<a href=\"#matrix\">Output matrix</a>");
    if (result_has_score(result)) page_print(page, "<a href=\"#points\">Cases and points</a>");
    if (result->gpu) page_print(page, "<a href=\"#gpu\">On the GPU</a>");
    if (result->submission) page_print(page, "<a href=\"#source\">Source</a>");
    page_print(page, "</nav>\n");
}

static void begin_case_table(GString *page, const char *last_heading)
{
    page_print(
        page,
        "<section class=\"card scroll\"><table class=\"list\">\n"
        "<tr><th>Result</th><th>Case</th><th>Sizes</th><th>What happened</th><th class=\"number\">%s</th></tr>\n",
        last_heading);
}

static void print_case(GString *page, bool passed, const char *name, const char *sizes, const char *outcome)
{
    page_print(page, "<tr><td><span class=\"tag %s\">%s</span></td><td>%s</td><td class=\"faint\">%s</td><td>",
               passed ? "good" : "error", passed ? "✓ passed" : "✗ failed", name, sizes ? sizes : "hidden");
    page_prose(page, outcome ? outcome : "");
    page_print(page, "</td>");
}

static void print_points(GString *page, const Result *result)
{
    if (!result_has_score(result)) return;
    page_print(page, "<h2 id=\"points\">Cases and points</h2>\n");
    begin_case_table(page, "Points");
    for (guint i = 0; i < result->cases->len; i++) {
        const CaseResult *run = &g_array_index(result->cases, CaseResult, i);
        if (!run->passed && !cases_are_itemised(result)) continue;
        g_autofree char *points = wording_points(run->points), *max_points = wording_points(run->max_points);
        print_case(page, run->passed, run->name, run->sizes, run->outcome);
        page_print(page, "<td class=\"number\">%s / %s</td></tr>\n", points, max_points);
    }
    for (guint i = 0; i < result->deductions->len; i++) {
        const Deduction *deduction = &g_array_index(result->deductions, Deduction, i);
        if (deduction_is_for_case(deduction)) continue;
        g_autofree char *points = wording_points(deduction->points);
        page_print(page, "<tr><td><span class=\"tag error\">✗ lost</span></td><td colspan=\"3\">");
        page_prose(page, deduction->reason);
        page_print(page, "</td><td class=\"number\">−%s</td></tr>\n", points);
    }
    page_print(page, "</table></section>\n");
}

static void print_gpu(GString *page, const GpuResult *gpu)
{
    if (!gpu) return;
    page_print(page, "<h2 id=\"gpu\">On the GPU (%s)</h2>\n", gpu->device);
    for (guint i = 0; i < gpu->notes->len; i++) {
        page_print(page, "<p>Note: ");
        page_prose(page, gpu->notes->pdata[i]);
        page_print(page, "</p>\n");
    }
    begin_case_table(page, "");
    for (guint i = 0; i < gpu->cases->len; i++) {
        const GpuCase *run = &g_array_index(gpu->cases, GpuCase, i);
        g_autofree char *outcome = wording_gpu_case(run);
        print_case(page, run->passed, run->name, run->sizes, outcome);
        page_print(page, "<td></td></tr>\n");
    }
    page_print(page, "</table></section>\n");
    if (gpu->output) page_print(page, "<p>It printed there:</p>\n<pre tabindex=\"0\">\n%s</pre>\n", gpu->output);
}

static void print_output(GString *page, const Result *result)
{
    g_autofree char *heading = wording_output_heading(result);
    if (!heading) return;
    page_print(page, "<h2 id=\"printed\">%s</h2>\n", heading);
    if (result->output && *result->output) page_print(page, "<pre tabindex=\"0\">\n%s</pre>\n", result->output);
    if (result->output_cut) page_print(page, "<p class=\"faint\">… and more, not shown</p>\n");
}

char *report_html(const Result *result, const ReportOptions *options)
{
    g_autofree char *title = wording_title(result);
    GString *page = page_begin(title, report_style, report_script);
    print_header(page, result, title);
    html_findings(page, result, options);
    html_picture(page, result->picture);
    print_points(page, result);
    print_gpu(page, result->gpu);
    print_output(page, result);
    html_sources(page, result);
    if (result->reproduce)
        page_print(page, "<p class=\"faint\">To get this result again: <code>%s</code></p>\n", result->reproduce);
    return page_end(page);
}
