#include "report/wording.h"

#include <math.h>

char *wording_lab_title(const char *id, const char *title)
{
    if (!title) return g_strdup_printf("Lab %s", id);
    int digits = strspn(id, "0123456789");
    return digits ? g_strdup_printf("Lab %.*s: %s", digits, id, title) : g_strdup(title);
}

char *wording_title(const Result *result)
{
    return result->lab ? wording_lab_title(result->lab, result->lab_title) : g_strdup("Program check");
}

// "2 errors, 1 warning and 3 notes", from `first` on; empty if there are none.
static char *count_findings(const Result *result, Severity first)
{
    int counts[SEVERITY_NOTE + 1] = {0}, remaining = 0;
    for (guint i = 0; i < result->findings->len; i++) counts[((Finding *)result->findings->pdata[i])->severity]++;
    for (Severity severity = first; severity <= SEVERITY_NOTE; severity++) remaining += counts[severity] > 0;

    GString *text = g_string_new(NULL);
    for (Severity severity = first; severity <= SEVERITY_NOTE; severity++) {
        if (counts[severity] == 0) continue;
        remaining--;
        g_string_append_printf(text, "%d %s%s%s", counts[severity], severity_name(severity),
                               counts[severity] == 1 ? "" : "s",
                               remaining > 1 ? ", "
                               : remaining   ? " and "
                                             : "");
    }
    return g_string_free(text, FALSE);
}

char *wording_verdict(const Result *result)
{
    Status status = result_status(result);
    if (status == STATUS_UNSUPPORTED)
        return g_strdup("cugrade could not check all of this. That is a limit of cugrade, not a mistake of yours.");
    if (result->errors_withheld) return g_strdup("Not passed yet. This lab shows the score without the findings.");

    g_autofree char *counts = count_findings(result, SEVERITY_ERROR);
    if (status == STATUS_FAILED) return g_strdup_printf("%s.", counts);
    const char *passed = result->lab ? "Passed" : "No errors found";
    return *counts ? g_strdup_printf("%s, with %s.", passed, counts) : g_strdup_printf("%s.", passed);
}

char *wording_output_heading(const Result *result)
{
    bool printed = result->output && *result->output;
    if (result->lab) return printed ? g_strdup("Your code printed") : NULL;
    bool failed = result->ran && result->exit_code > 0;
    if (!printed && !failed) return NULL;
    GString *heading = g_string_new(printed ? "Your program printed" : "Your program printed nothing");
    if (failed) g_string_append_printf(heading, " (exit status %d)", result->exit_code);
    return g_string_free(heading, FALSE);
}

char *wording_more(const Finding *finding, const ReportOptions *options)
{
    return g_strdup_printf("run `%s explain %s`", options->program ? options->program : "cugrade",
                           finding_id_name(finding->id));
}

const char *wording_fix_offer(const Result *result, const Finding *finding, const ReportOptions *options)
{
    if (finding->fixes->len == 0 || options->show_fix) return NULL;
    return result->lab ? "to see a tested fix, add `--show-fix` (with make, `FIX=1`)"
                       : "to see a tested fix, add `--show-fix`";
}

char *wording_points(double points)
{
    return g_strdup_printf("%g", round(points * 100) / 100);
}

char *wording_index(Dim3 index)
{
    return index.z ? g_strdup_printf("(%u, %u, %u)", index.x, index.y, index.z)
                   : g_strdup_printf("(%u, %u)", index.x, index.y);
}

char *wording_element(const MatrixShape *matrix, int index)
{
    int cols = MAX(matrix->cols, 1);
    return g_strdup_printf("%s[%d][%d]", matrix->name, index / cols, index % cols);
}

char *wording_cell(const Picture *picture, int index)
{
    const Cell *cell = &picture->cells[index];
    g_autofree char *name = wording_element(&picture->output, index);
    if (cell->outcome == CELL_NEVER_WRITTEN)
        return g_strdup_printf("`%s` was never written, and should be %.9g.", name, cell->expected);

    g_autofree char *value = cell->undefined      ? g_strdup("undefined")
                             : isnan(cell->value) ? g_strdup("NaN")
                                                  : g_strdup_printf("%.9g", cell->value);
    if (cell->outcome == CELL_RIGHT) return g_strdup_printf("`%s` is %s, which is right.", name, value);
    if (cell->outcome == CELL_WRONG)
        return g_strdup_printf("`%s` is %s, and should be %.9g.", name, value, cell->expected);
    if (cell->value == cell->expected)
        return g_strdup_printf("`%s` was written more than once, and happens to end up right.", name);
    return g_strdup_printf("`%s` was written more than once. It is %s, and should be %.9g.", name, value,
                           cell->expected);
}

const char *wording_outcome(CellOutcome outcome)
{
    static const char *const names[] = {"right", "wrong", "never written", "written twice"};
    return names[outcome];
}

const char *wording_outcome_glyph(CellOutcome outcome)
{
    static const char *const glyphs[] = {"·", "x", "○", "2"};
    return glyphs[outcome];
}

static void append_speed(GString *text, double own_time, double other_time, const char *other)
{
    double ratio = other_time / own_time;
    if (ratio > 0)
        g_string_append_printf(text, ratio < 0.1 ? ", %.2g× %s's speed" : ", %.2f× %s's speed", ratio, other);
}

char *wording_gpu_case(const GpuCase *gpu_case)
{
    GString *text = g_string_new(gpu_case->outcome);
    double time = gpu_case->milliseconds;
    if (time > 0) {
        g_string_append_printf(text, "%s%.*f ms", text->len ? "; " : "", time < 1 ? 3 : 2, time);
        if (gpu_case->rate > 0 && gpu_case->rate_unit)
            g_string_append_printf(text, ", %.*f %s", gpu_case->rate < 10, gpu_case->rate, gpu_case->rate_unit);
        append_speed(text, time, gpu_case->model_milliseconds, "the model solution");
        append_speed(text, time, gpu_case->blas_milliseconds, "cuBLAS");
    }
    return g_string_free(text, FALSE);
}

bool deduction_is_for_case(const Deduction *deduction)
{
    return g_str_has_prefix(deduction->reason, "case `");
}

bool cases_are_itemised(const Result *result)
{
    for (guint i = 0; i < result->deductions->len; i++)
        if (deduction_is_for_case(&g_array_index(result->deductions, Deduction, i))) return true;
    return false;
}
