// A lab on the GPU: every case, and then, if they all passed, the larger sizes with their times.
#include "gpu/explain.h"
#include "gpu/gpu.h"
#include "gpu/machine.h"
#include "gpu/session.h"
#include "lab/answers.h"

// A timed case is several runs, and cuBLAS is slow to load.
enum { CASE_SECONDS = 10, TIMED_CASE_SECONDS = 30, BLAS_SECONDS = 60 };

// A program that is being tried on a lab's cases.
typedef struct {
    const Lab *lab;
    uint64_t seed;
    GpuSession *session;
    bool ignores_result; // it lacks a `return`
    bool has_hung;
} Trial;

// The times to compare with, for one of Lab.gpu_cases; 0 where there is none.
typedef struct {
    double model, blas;
} Baseline;

static char *describe_outputs(const Lab *lab, const GArray *comparisons)
{
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *output = &g_array_index(comparisons, Comparison, i);
        size_t bad = output->wrong + output->untouched + output->poison;
        const char *name = lab->signature.parameters[output->parameter].name;
        if (bad && bad == output->untouched && !output->right) return g_strdup_printf("never wrote %s", name);
        if (bad) return g_strdup_printf("%zu of %zu elements of %s wrong", bad, bad + output->right, name);
    }
    return NULL;
}

// An error that was left unread is named only as the cause of a wrong output.
static char *describe_failure(const Trial *trial, const CaseData *data, const GpuAnswer *answer)
{
    if (answer->outputs->len == 0 || (answer->returned_error && !trial->ignores_result))
        return g_strdup(answer->failure);
    g_autoptr(GArray) comparisons = compare_outputs(trial->lab, data, answer->outputs);
    g_autofree char *wrong = describe_outputs(trial->lab, comparisons);
    return wrong ? g_strjoin("; ", wrong, answer->returned_error ? NULL : answer->failure, NULL) : NULL;
}

// Fills in the verdict and the time. What an earlier case left in the process is never held against a later one.
static bool run_case(Trial *trial, const LabCase *lab_case, GpuCall call, GpuCase *run, GError **error)
{
    const CaseData *data = lab_case_data(trial->lab, lab_case, trial->seed, error);
    if (!data) return false;
    call.arguments = data->arguments;
    call.argument_count = trial->lab->signature.count;
    call.shapes = lab_case->shapes;

    g_auto(GpuAnswer) answer = {0};
    if (!gpu_session_call(trial->session, &call, &answer, error)) return false;
    g_autofree char *failure = describe_failure(trial, data, &answer);
    if (failure && answer.process_was_used && !answer.out_of_time) {
        gpu_session_reset(trial->session);
        return run_case(trial, lab_case, call, run, error);
    }
    trial->has_hung = answer.out_of_time;
    run->passed = !failure;
    run->milliseconds = failure ? 0 : answer.milliseconds;
    run->outcome = g_steal_pointer(&failure);
    return true;
}

static bool time_baseline(Trial *model, const LabCase *lab_case, const char *blas, double *milliseconds, GError **error)
{
    GpuCase run = {0};
    GpuCall call = {.seconds = blas ? BLAS_SECONDS : TIMED_CASE_SECONDS, .is_timed = true, .blas = blas};
    if (!run_case(model, lab_case, call, &run, error)) return false;
    g_free(run.outcome);
    *milliseconds = run.milliseconds;
    return true;
}

// cuBLAS runs in the model solution's process, where no student's code does.
static Baseline *measure_baselines(const Lab *lab, uint64_t seed, GError **error)
{
    g_autofree Baseline *baselines = g_new0(Baseline, lab->gpu_case_count);
    if (!lab->solution) return g_steal_pointer(&baselines);
    g_autoptr(Submission) solution = submission_load((const char *[]){lab->solution, NULL}, NULL, error);
    g_autoptr(Program) program = solution ? gpu_compile(solution, &lab->signature, error) : NULL;
    if (!program) return NULL;

    g_autoptr(GpuSession) session = gpu_session_new(program);
    Trial model = {.lab = lab, .seed = seed, .session = session};
    for (int i = 0; program->executable && i < lab->gpu_case_count; i++) {
        if (!time_baseline(&model, &lab->gpu_cases[i], NULL, &baselines[i].model, error)) return NULL;
        if (lab->blas && !time_baseline(&model, &lab->gpu_cases[i], lab->blas, &baselines[i].blas, error)) return NULL;
    }
    return g_steal_pointer(&baselines);
}

// Measured once for a whole class. The caller holds the GPU's turn, which also guards the table.
static const Baseline *find_baselines(const Lab *lab, uint64_t seed, GError **error)
{
    static GHashTable *by_lab;
    if (!by_lab) by_lab = g_hash_table_new(g_str_hash, g_str_equal);
    Baseline *baselines = g_hash_table_lookup(by_lab, lab->hash);
    if (!baselines && (baselines = measure_baselines(lab, seed, error)))
        g_hash_table_insert(by_lab, g_strdup(lab->hash), baselines);
    return baselines;
}

bool gpu_prepare(const Lab *lab, uint64_t seed, GError **error)
{
    if (!gpu_available(error)) return false;
    for (int i = 0; i < lab->gpu_case_count; i++)
        if (!lab_case_data(lab, &lab->gpu_cases[i], seed, error)) return false;
    G_GNUC_UNUSED g_autoptr(GpuTurn) turn = gpu_turn_take();
    return lab->gpu_case_count == 0 || find_baselines(lab, seed, error);
}

static void set_rate(GpuCase *run, const LabCase *lab_case)
{
    double amount = lab_case->flops > 0 ? lab_case->flops : lab_case->bytes;
    if (run->milliseconds <= 0 || amount <= 0) return;
    run->rate = amount / run->milliseconds / 1e6;
    run->rate_unit = lab_case->flops > 0 ? "GFLOP/s" : "GB/s";
}

// Timing calls the function again and again, which shows state that a first call leaves behind.
static bool blame_repetition(Trial *trial, const LabCase *lab_case, GpuCase *timed, GError **error)
{
    GpuCase first = {0};
    gpu_session_reset(trial->session);
    if (!run_case(trial, lab_case, (GpuCall){.seconds = CASE_SECONDS}, &first, error)) return false;
    g_free(first.outcome);
    if (!first.passed) return true;
    g_autofree char *repeated = timed->outcome;
    timed->outcome = g_strconcat("right on a first call, but when repeated: ", repeated, NULL);
    return true;
}

static bool add_case(Trial *trial, const LabCase *lab_case, bool is_timed, GArray *cases, GError **error)
{
    GpuCase run = {0};
    GpuCall call = {.seconds = is_timed ? TIMED_CASE_SECONDS : CASE_SECONDS, .is_timed = is_timed};
    if (trial->has_hung)
        run.outcome = g_strdup("not run, since an earlier case never ended");
    else if (!run_case(trial, lab_case, call, &run, error))
        return false;

    bool judged = !is_timed || run.passed || trial->has_hung || blame_repetition(trial, lab_case, &run, error);
    run.name = g_strdup(lab_case->name);
    run.sizes = lab_case->hidden ? NULL : g_strdup(lab_case->sizes);
    if (lab_case->hidden && run.outcome) {
        g_free(run.outcome);
        run.outcome = g_strdup("failed");
    }
    set_rate(&run, lab_case);
    g_array_append_val(cases, run);
    return judged;
}

static bool add_timed_cases(Trial *trial, GArray *cases, GError **error)
{
    const Lab *lab = trial->lab;
    guint first = cases->len;
    for (int i = 0; i < lab->gpu_case_count; i++)
        if (!add_case(trial, &lab->gpu_cases[i], true, cases, error)) return false;
    gpu_session_reset(trial->session);

    for (int i = 0; i < lab->gpu_case_count; i++) {
        GpuCase *run = &g_array_index(cases, GpuCase, first + i);
        if (run->milliseconds <= 0) continue;
        const Baseline *baselines = find_baselines(lab, trial->seed, error);
        if (!baselines) return false;
        run->model_milliseconds = baselines[i].model;
        run->blas_milliseconds = baselines[i].blas;
    }
    return true;
}

static bool add_cases(const Lab *lab, const Program *program, Result *result, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GpuTurn) turn = gpu_turn_take();
    g_autoptr(GpuSession) session = gpu_session_new(program);
    Trial trial = {lab, result->seed, session, findings_find(result->findings, FINDING_MISSING_RETURN) != NULL, false};
    GArray *cases = result->gpu->cases;
    bool all_passed = true;
    for (int i = 0; i < lab->case_count; i++) {
        if (!add_case(&trial, &lab->cases[i], false, cases, error)) return false;
        all_passed &= g_array_index(cases, GpuCase, i).passed;
    }
    return !all_passed || add_timed_cases(&trial, cases, error);
}

bool gpu_grade(const Lab *lab, Result *result, GError **error)
{
    g_autoptr(Program) program = NULL;
    if (!gpu_begin_result(result, &lab->signature, &program, error)) return false;
    if (!program) return true;
    if (!add_cases(lab, program, result, error)) return false;
    gpu_explain_lab(result);
    return true;
}
