// The cases and the points. Passed cases share a line, and so do all but the smallest failed ones. Each row says
// what it cost, and together the rows account for every point lost.
#include "report/text.h"
#include "report/wording.h"

enum { INDENT = 2, GLYPH_WIDTH = 2, COLUMN_GAP = 2, MAX_FAILED_ROWS = 6 };

// Where each column of a table starts.
typedef struct {
    int sizes, outcome;
} Columns;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void widen(Columns *columns, int name_column, const char *name, const char *sizes)
{
    int sizes_width = MAX(columns->outcome - columns->sizes, display_width(or_empty(sizes)) + COLUMN_GAP);
    columns->sizes = MAX(columns->sizes, name_column + display_width(name) + COLUMN_GAP);
    columns->outcome = columns->sizes + sizes_width;
}

static void print_glyph(Terminal *terminal, bool passed)
{
    terminal_pad(terminal, INDENT);
    terminal_print(terminal, passed ? STYLE_GOOD : STYLE_BAD, passed ? "✓" : "✗");
    terminal_print(terminal, STYLE_PLAIN, " ");
}

static void print_row(Terminal *terminal, Columns columns, const char *name, const char *sizes, const char *outcome)
{
    terminal_print(terminal, STYLE_PLAIN, "%s", name);
    terminal_pad(terminal, columns.sizes);
    terminal_print(terminal, STYLE_FAINT, "%s", or_empty(sizes));
    terminal_pad(terminal, columns.outcome);
    terminal_prose(terminal, STYLE_PLAIN, "%s", outcome);
}

static int loss_width(double points)
{
    g_autofree char *text = wording_points(points);
    return (int)strlen(text) + 1;
}

// Starts a row with a cross and the points that it cost.
static void print_loss(Terminal *terminal, double points, int text_column)
{
    g_autofree char *text = wording_points(points);
    print_glyph(terminal, false);
    if (points > 0) terminal_print(terminal, STYLE_BAD, "-%s", text);
    terminal_pad(terminal, text_column);
}

static const CaseResult *case_at(const Result *result, guint index)
{
    return &g_array_index(result->cases, CaseResult, index);
}

static double case_loss(const CaseResult *result)
{
    return result->max_points - result->points;
}

static void print_passed(Terminal *terminal, const Result *result)
{
    g_autoptr(GString) names = g_string_new(NULL);
    guint passed = 0;
    for (guint i = 0; i < result->cases->len; i++)
        if (case_at(result, i)->passed)
            g_string_append_printf(names, "%s%s", passed++ ? ", " : "", case_at(result, i)->name);
    if (passed == 0) return;
    print_glyph(terminal, true);
    if (passed == result->cases->len)
        terminal_prose(terminal, STYLE_PLAIN, passed == 1 ? "%u case passed" : "all %u cases passed", passed);
    else
        terminal_prose(terminal, STYLE_PLAIN, "%u of %u cases passed: %s", passed, result->cases->len, names->str);
}

// The failed cases: the first `listed` get a row each, and the rest share one.
typedef struct {
    GPtrArray *cases; // CaseResult *
    guint listed;
    double shared_loss;
} Failures;

static bool failed_alike(const GPtrArray *cases)
{
    for (guint i = 1; i < cases->len; i++)
        if (g_strcmp0(((CaseResult *)cases->pdata[i])->outcome, ((CaseResult *)cases->pdata[0])->outcome) != 0)
            return false;
    return true;
}

static Failures find_failures(const Result *result)
{
    Failures failures = {.cases = g_ptr_array_new()};
    for (guint i = 0; cases_are_itemised(result) && i < result->cases->len; i++)
        if (!case_at(result, i)->passed) g_ptr_array_add(failures.cases, (void *)case_at(result, i));

    guint count = failures.cases->len;
    if (count > 1 && count == result->cases->len && failed_alike(failures.cases))
        failures.listed = 0;
    else
        failures.listed = count > MAX_FAILED_ROWS ? MAX_FAILED_ROWS - 1 : count;
    for (guint i = failures.listed; i < count; i++) failures.shared_loss += case_loss(failures.cases->pdata[i]);
    return failures;
}

static int text_column_for(const Result *result, const Failures *failures)
{
    int width = loss_width(failures->shared_loss);
    for (guint i = 0; i < failures->listed; i++) width = MAX(width, loss_width(case_loss(failures->cases->pdata[i])));
    for (guint i = 0; i < result->deductions->len; i++) {
        const Deduction *deduction = &g_array_index(result->deductions, Deduction, i);
        if (!deduction_is_for_case(deduction)) width = MAX(width, loss_width(deduction->points));
    }
    return INDENT + GLYPH_WIDTH + width + COLUMN_GAP;
}

static const char *outcome_of(const CaseResult *failed)
{
    return failed->outcome ? failed->outcome : failed->hidden ? "a hidden case" : "failed";
}

static void print_failed(Terminal *terminal, const Failures *failures, int text_column)
{
    const CaseResult *const *cases = (const CaseResult *const *)failures->cases->pdata;
    Columns columns = {0};
    for (guint i = 0; i < failures->listed; i++) widen(&columns, text_column, cases[i]->name, cases[i]->sizes);
    for (guint i = 0; i < failures->listed; i++) {
        print_loss(terminal, case_loss(cases[i]), text_column);
        print_row(terminal, columns, cases[i]->name, cases[i]->sizes, outcome_of(cases[i]));
    }

    guint rest = failures->cases->len - failures->listed;
    if (rest == 0) return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = failures->listed; i < failures->cases->len; i++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", cases[i]->name);
    print_loss(terminal, failures->shared_loss, text_column);
    if (failures->listed == 0)
        terminal_prose(terminal, STYLE_PLAIN, "all %u cases: %s", rest, outcome_of(cases[0]));
    else
        terminal_prose(terminal, STYLE_PLAIN, "%u more cases: %s", rest, names->str);
}

void text_cases(Terminal *terminal, const Result *result)
{
    if (!result_has_score(result)) return;
    Failures failures = find_failures(result);
    int text_column = text_column_for(result, &failures);
    terminal_gap(terminal);
    print_passed(terminal, result);
    print_failed(terminal, &failures, text_column);
    g_ptr_array_unref(failures.cases);
    for (guint i = 0; i < result->deductions->len; i++) {
        const Deduction *deduction = &g_array_index(result->deductions, Deduction, i);
        if (deduction_is_for_case(deduction)) continue;
        print_loss(terminal, deduction->points, text_column);
        terminal_prose(terminal, STYLE_PLAIN, "%s", deduction->reason);
    }
}

static const GpuCase *gpu_case_at(const GpuResult *gpu, guint index)
{
    return &g_array_index(gpu->cases, GpuCase, index);
}

// How many of the first `end` cases failed in the same way as `failed`.
static guint count_alike(const GpuResult *gpu, const GpuCase *failed, guint end)
{
    guint count = 0;
    for (guint i = 0; i < end; i++)
        count += !gpu_case_at(gpu, i)->passed && g_strcmp0(gpu_case_at(gpu, i)->outcome, failed->outcome) == 0;
    return count;
}

// A timed case has a row, and so has the first to fail in each way.
static bool needs_row(const GpuResult *gpu, guint index)
{
    const GpuCase *run = gpu_case_at(gpu, index);
    return run->milliseconds > 0 || (!run->passed && count_alike(gpu, run, index) == 0);
}

static void print_gpu_row(Terminal *terminal, Columns columns, const GpuResult *gpu, const GpuCase *run)
{
    g_autofree char *outcome = wording_gpu_case(run);
    guint others = run->passed ? 0 : count_alike(gpu, run, gpu->cases->len) - 1;
    g_autofree char *text = others ? g_strdup_printf("%s (and %u more like it)", outcome, others) : g_strdup(outcome);
    print_glyph(terminal, run->passed);
    print_row(terminal, columns, run->name, run->sizes, text);
}

void text_gpu(Terminal *terminal, const GpuResult *gpu)
{
    if (!gpu) return;
    Columns columns = {0};
    guint passed = 0;
    for (guint i = 0; i < gpu->cases->len; i++) {
        const GpuCase *run = gpu_case_at(gpu, i);
        passed += run->passed;
        if (needs_row(gpu, i)) widen(&columns, INDENT + GLYPH_WIDTH, run->name, run->sizes);
    }

    terminal_gap(terminal);
    if (gpu->cases->len > 0)
        terminal_prose(terminal, STYLE_STRONG, "On the GPU (%s): %u of %u passed", gpu->device, passed,
                       gpu->cases->len);
    else
        terminal_prose(terminal, STYLE_STRONG, "On the GPU (%s)", gpu->device);
    for (guint i = 0; i < gpu->cases->len; i++)
        if (needs_row(gpu, i)) print_gpu_row(terminal, columns, gpu, gpu_case_at(gpu, i));
    for (guint i = 0; i < gpu->notes->len; i++) text_remark(terminal, STYLE_NOTE, "note", gpu->notes->pdata[i]);
    if (gpu->output) terminal_prose(terminal, STYLE_PLAIN, "  It printed there:");
    text_printed(terminal, gpu->output, G_MAXINT, false);
}
