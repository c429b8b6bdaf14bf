// The report for scripts. docs/findings.md describes it; a member may be added, but never changed without a new
// version.
#include "report/json.h"

#include "report/marks.h"
#include "report/report.h"

enum { REPORT_VERSION = 1, REAL_DIGITS = 9 };

json_t *json_text(const char *text)
{
    if (!text) return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

char *json_render(json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(REAL_DIGITS));
    json_decref(value);
    return g_strconcat(text, "\n", NULL);
}

static json_t *texts_json(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++) json_array_append_new(array, json_text(texts->pdata[i]));
    return array;
}

static json_t *known_integer(int value)
{
    return value > 0 ? json_integer(value) : json_null();
}

static json_t *known_real(double value)
{
    return value > 0 ? json_real(value) : NULL;
}

static json_t *with_place(json_t *object, const Submission *submission, Location at)
{
    json_object_set_new(object, "file", json_text(source_name(submission, at)));
    json_object_set_new(object, "line", known_integer(at.line));
    json_object_set_new(object, "column", known_integer(at.column));
    return object;
}

static json_t *labels_json(const Submission *submission, const Finding *finding)
{
    json_t *array = json_array();
    if (!submission) return array;
    g_autoptr(GArray) marks = marks_of(submission, finding);
    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = &g_array_index(marks, Mark, i);
        json_t *label = with_place(json_object(), submission, (Location){mark->file, mark->line, mark->start + 1});
        json_object_set_new(label, "length", json_integer(mark->end - mark->start));
        json_object_set_new(label, "text", json_text(mark->text));
        json_array_append_new(array, label);
    }
    return array;
}

static json_t *dim3_json(Dim3 index)
{
    return json_pack("[III]", (json_int_t)index.x, (json_int_t)index.y, (json_int_t)index.z);
}

static json_t *race_side_json(const Submission *submission, const RaceSide *side)
{
    return with_place(json_pack("{ss so so si}", "access", side->writes ? "write" : "read", "block",
                                dim3_json(side->block), "thread", dim3_json(side->thread), "barriers_passed",
                                side->barriers_passed),
                      submission, side->at);
}

static void add_fixes(json_t *object, const Finding *finding)
{
    json_t *others = json_array();
    for (guint i = 0; i < finding->fixes->len; i++) {
        const Fix *fix = &g_array_index(finding->fixes, Fix, i);
        json_t *entry = json_pack("{so so}", "patch", json_text(fix->patch), "summary", json_text(fix->summary));
        if (i == 0)
            json_object_set_new(object, "fix", entry);
        else
            json_array_append_new(others, entry);
    }
    if (json_array_size(others) > 0) json_object_set(object, "other_fixes", others);
    json_decref(others);
}

static json_t *finding_json(const Submission *submission, const Finding *finding, bool show_fix)
{
    json_t *object =
        json_pack("{ss ss}", "id", finding_id_name(finding->id), "severity", severity_name(finding->severity));
    with_place(object, submission, finding->at);
    json_object_set_new(object, "message", json_text(finding->message));
    json_object_set_new(object, "labels", labels_json(submission, finding));
    json_object_set_new(object, "notes", texts_json(finding->notes));
    json_object_set_new(object, "help", json_text(finding->help));
    if (finding->has_race)
        json_object_set_new(object, "race",
                            json_pack("[oo]", race_side_json(submission, &finding->race[0]),
                                      race_side_json(submission, &finding->race[1])));
    json_object_set_new(object, "has_fix", json_boolean(finding->fixes->len > 0));
    if (show_fix) add_fixes(object, finding);
    return object;
}

static json_t *case_json(const char *name, const char *sizes, bool passed, const char *outcome)
{
    return json_pack("{so sb so so}", "name", json_text(name), "passed", passed, "sizes", json_text(sizes), "outcome",
                     json_text(outcome));
}

static json_t *cases_json(const GArray *cases)
{
    json_t *array = json_array();
    for (guint i = 0; i < cases->len; i++) {
        const CaseResult *result = &g_array_index(cases, CaseResult, i);
        json_t *object = case_json(result->name, result->sizes, result->passed, result->outcome);
        json_object_update_new(object, json_pack("{sb sf sf}", "hidden", result->hidden, "points", result->points,
                                                 "max_points", result->max_points));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *deductions_json(const GArray *deductions)
{
    json_t *array = json_array();
    for (guint i = 0; i < deductions->len; i++) {
        const Deduction *deduction = &g_array_index(deductions, Deduction, i);
        json_array_append_new(
            array, json_pack("{so sf}", "reason", json_text(deduction->reason), "points", deduction->points));
    }
    return array;
}

static json_t *picture_json(const Picture *picture)
{
    static const char letters[] = {
        [CELL_RIGHT] = '.', [CELL_WRONG] = 'x', [CELL_NEVER_WRITTEN] = 'o', [CELL_WRITTEN_TWICE] = '2'};
    json_t *rows = json_array();
    g_autofree char *line = g_malloc0(picture->output.cols + 1);
    for (int row = 0; row < picture->output.rows; row++) {
        for (int col = 0; col < picture->output.cols; col++)
            line[col] = letters[picture->cells[row * picture->output.cols + col].outcome];
        json_array_append_new(rows, json_string(line));
    }
    return json_pack("{so so so so}", "case", json_text(picture->case_name), "sizes", json_text(picture->sizes),
                     "output", json_text(picture->output.name), "rows", rows);
}

static json_t *gpu_json(const GpuResult *gpu)
{
    json_t *cases = json_array();
    for (guint i = 0; i < gpu->cases->len; i++) {
        const GpuCase *run = &g_array_index(gpu->cases, GpuCase, i);
        json_t *object = case_json(run->name, run->sizes, run->passed, run->outcome);
        json_object_update_new(object,
                               json_pack("{so* so* ss* so* so*}", "milliseconds", known_real(run->milliseconds), "rate",
                                         known_real(run->rate), "rate_unit", run->rate > 0 ? run->rate_unit : NULL,
                                         "model_milliseconds", known_real(run->model_milliseconds),
                                         "cublas_milliseconds", known_real(run->blas_milliseconds)));
        json_array_append_new(cases, object);
    }
    return json_pack("{so so so so*}", "device", json_text(gpu->device), "cases", cases, "notes",
                     texts_json(gpu->notes), "output", gpu->output ? json_text(gpu->output) : NULL);
}

static void add_lab(json_t *report, const Result *result)
{
    // A string, since many JSON readers round integers above 2^53.
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, result->seed);
    if (result_has_score(result)) {
        json_object_set_new(report, "score", json_integer(result->score));
        json_object_set_new(report, "max_score", json_integer(result->max_score));
    }
    json_object_set_new(report, "lab", json_text(result->lab));
    json_object_set_new(report, "seed", json_string(seed));
    json_object_set_new(report, "cases", cases_json(result->cases));
    json_object_set_new(report, "deductions", deductions_json(result->deductions));
    if (result->picture) json_object_set_new(report, "picture", picture_json(result->picture));
    if (result->output) json_object_set_new(report, "output", json_text(result->output));
}

static json_t *program_json(const Result *result)
{
    return json_pack("{so so sb}", "exit_code",
                     result->ran && result->exit_code >= 0 ? json_integer(result->exit_code) : json_null(), "output",
                     json_text(result->output ? result->output : ""), "output_cut", result->output_cut);
}

char *report_json(const Result *result, const ReportOptions *options)
{
    json_t *report = json_pack("{si ss}", "version", REPORT_VERSION, "status", status_name(result_status(result)));
    if (result->lab)
        add_lab(report, result);
    else
        json_object_set_new(report, "program", program_json(result));

    json_t *findings = json_array();
    for (guint i = 0; i < result->findings->len; i++)
        json_array_append_new(findings,
                              finding_json(result->submission, result->findings->pdata[i], options->show_fix));
    json_object_set_new(report, "findings", findings);
    if (result->gpu) json_object_set_new(report, "gpu", gpu_json(result->gpu));
    json_object_set_new(report, "compiler", json_text(result->compiler));
    json_object_set_new(report, "confinement", json_text(result->confinement));
    if (result->reproduce) json_object_set_new(report, "reproduce", json_text(result->reproduce));
    return json_render(report);
}
