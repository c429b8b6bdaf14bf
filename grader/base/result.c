#include "base/result.h"

static void clear_case(void *data)
{
    CaseResult *result = data;
    g_free(result->name);
    g_free(result->sizes);
    g_free(result->outcome);
}

static void clear_deduction(void *deduction)
{
    g_free(((Deduction *)deduction)->reason);
}

static void clear_shape(void *shape)
{
    g_free(((MatrixShape *)shape)->name);
}

static void clear_gpu_case(void *data)
{
    GpuCase *result = data;
    g_free(result->name);
    g_free(result->sizes);
    g_free(result->outcome);
}

static GArray *owning_array(size_t element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, TRUE, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

Picture *picture_new(const char *output_name, int rows, int cols)
{
    Picture *picture = g_new(Picture, 1);
    *picture = (Picture){.output = {g_strdup(output_name), rows, cols},
                         .cells = g_new0(Cell, (size_t)rows * cols),
                         .inputs = owning_array(sizeof(MatrixShape), clear_shape)};
    return picture;
}

void picture_free(Picture *picture)
{
    if (!picture) return;
    for (size_t i = 0; i < (size_t)picture->output.rows * picture->output.cols; i++) {
        g_clear_pointer(&picture->cells[i].read, g_array_unref);
        g_clear_pointer(&picture->cells[i].needed, g_array_unref);
    }
    g_free(picture->cells);
    g_free(picture->case_name);
    g_free(picture->sizes);
    clear_shape(&picture->output);
    g_array_unref(picture->inputs);
    g_free(picture);
}

GpuResult *gpu_result_new(const char *device)
{
    GpuResult *gpu = g_new(GpuResult, 1);
    *gpu = (GpuResult){g_strdup(device), owning_array(sizeof(GpuCase), clear_gpu_case),
                       g_ptr_array_new_with_free_func(g_free), NULL};
    return gpu;
}

void gpu_result_free(GpuResult *gpu)
{
    if (!gpu) return;
    g_free(gpu->device);
    g_free(gpu->output);
    g_array_unref(gpu->cases);
    g_ptr_array_unref(gpu->notes);
    g_free(gpu);
}

Result *result_new(Submission *submission)
{
    Result *result = g_new(Result, 1);
    *result = (Result){.submission = submission,
                       .findings = findings_new(),
                       .cases = owning_array(sizeof(CaseResult), clear_case),
                       .deductions = owning_array(sizeof(Deduction), clear_deduction),
                       .feedback = FEEDBACK_FIXES};
    return result;
}

void result_free(Result *result)
{
    g_clear_pointer(&result->submission, submission_free);
    g_ptr_array_unref(result->findings);
    gpu_result_free(result->gpu);
    g_free(result->reproduce);
    g_free(result->lab);
    g_free(result->lab_title);
    g_array_unref(result->cases);
    g_array_unref(result->deductions);
    picture_free(result->picture);
    g_free(result->output);
    g_free(result);
}

void result_take_findings(Result *result, GPtrArray **findings)
{
    g_ptr_array_extend_and_steal(result->findings, *findings);
    *findings = findings_new();
    findings_sort(result->findings);
}

Status result_status(const Result *result)
{
    if (result->errors_withheld || findings_have_error(result->findings)) return STATUS_FAILED;
    return findings_find(result->findings, FINDING_UNSUPPORTED) ? STATUS_UNSUPPORTED : STATUS_PASSED;
}

bool result_has_score(const Result *result)
{
    return result->lab && result_status(result) != STATUS_UNSUPPORTED;
}

const char *status_name(Status status)
{
    static const char *const names[] = {"passed", "failed", "unsupported"};
    return names[status];
}

int status_exit_code(Status status)
{
    static const int codes[] = {0, 1, 3};
    return codes[status];
}

static void hide_case(char **sizes, char **outcome)
{
    g_clear_pointer(sizes, g_free);
    g_clear_pointer(outcome, g_free);
}

static void shorten_deduction(Result *result, const char *case_name)
{
    g_autofree char *opening = g_strdup_printf("case `%s`", case_name);
    for (guint i = 0; i < result->deductions->len; i++) {
        char *reason = g_array_index(result->deductions, Deduction, i).reason;
        if (g_str_has_prefix(reason, opening)) reason[strlen(opening)] = '\0';
    }
}

// A hidden case keeps its name, its points and whether it passed.
static void hide_case_details(Result *result)
{
    for (guint i = 0; i < result->cases->len; i++) {
        CaseResult *hidden = &g_array_index(result->cases, CaseResult, i);
        if (!hidden->hidden) continue;
        hide_case(&hidden->sizes, &hidden->outcome);
        shorten_deduction(result, hidden->name);
        if (result->picture && g_strcmp0(result->picture->case_name, hidden->name) == 0) {
            g_clear_pointer(&result->picture, picture_free);
            g_clear_pointer(&result->output, g_free);
        }
        for (guint j = 0; result->gpu && j < result->gpu->cases->len; j++) {
            GpuCase *on_gpu = &g_array_index(result->gpu->cases, GpuCase, j);
            if (g_str_equal(on_gpu->name, hidden->name)) hide_case(&on_gpu->sizes, &on_gpu->outcome);
        }
    }
}

// A file that was never run keeps the reason, since its zero would otherwise say nothing.
static void withhold_findings(Result *result)
{
    for (guint i = result->findings->len; i-- > 0;) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->id <= FINDING_NOT_STARTED && finding->severity != SEVERITY_NOTE) continue;
        result->errors_withheld |= finding->severity == SEVERITY_ERROR;
        g_ptr_array_remove_index(result->findings, i);
    }
    g_clear_pointer(&result->picture, picture_free);
    g_clear_pointer(&result->output, g_free);
    if (result->gpu) g_ptr_array_set_size(result->gpu->notes, 0);
}

void result_limit_feedback(Result *result, FeedbackLevel level)
{
    result->feedback = MIN(result->feedback, level);
    hide_case_details(result);
    if (level < FEEDBACK_FINDINGS) withhold_findings(result);
    for (guint i = 0; i < result->findings->len; i++) {
        Finding *finding = result->findings->pdata[i];
        if (level < FEEDBACK_HINTS) g_clear_pointer(&finding->help, g_free);
        if (level < FEEDBACK_FIXES) g_array_set_size(finding->fixes, 0);
    }
}
