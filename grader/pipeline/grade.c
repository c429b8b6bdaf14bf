#include "pipeline/grade.h"

#include "diagnose/diagnose.h"
#include "gpu/gpu.h"
#include "lab/score.h"
#include "repair/repair.h"
#include "sandbox/sandbox.h"

typedef struct {
    const Lab *lab;
    uint64_t seed;
} Preparation;

// A failure here recurs, and is reported, when the case needs its data.
static void *prepare_answers(void *data)
{
    const Preparation *preparation = data;
    lab_prepare(preparation->lab, preparation->seed, NULL);
    return NULL;
}

// The reference runs while the compiler does.
static Program *compile(const Lab *lab, const Submission *submission, const GradeOptions *options, GError **error)
{
    Preparation preparation = {lab, options->seed};
    GThread *thread = options->jobs > 1 ? g_thread_new("answers", prepare_answers, &preparation) : NULL;
    CompileOptions compile_options = {.compiler = options->compiler, .entry = &lab->signature, .jobs = options->jobs};
    Program *program = compile_submission(submission, &compile_options, error);
    if (thread) g_thread_join(thread);
    return program;
}

// What we cannot run gets neither a score nor blame. Returns whether this is such a submission.
static bool settle_unsupported(Result *result)
{
    if (!findings_find(result->findings, FINDING_UNSUPPORTED)) return false;
    for (guint i = result->findings->len; i-- > 0;)
        if (((Finding *)result->findings->pdata[i])->id != FINDING_UNSUPPORTED)
            g_ptr_array_remove_index(result->findings, i);
    g_clear_pointer(&result->picture, picture_free);
    return true;
}

// A score is below the maximum exactly when there is an error, even where the diagnosis has nothing to say.
static void reconcile_score(Result *result)
{
    bool has_error = findings_have_error(result->findings);
    if (has_error && result->score == result->max_score) score_other_error(result->findings->pdata[0], result);
    if (has_error || result->score == result->max_score) return;
    const char *reason = g_array_index(result->deductions, Deduction, 0).reason;
    g_ptr_array_insert(
        result->findings, 0,
        finding_new(FINDING_WRONG_RESULT, SEVERITY_ERROR, (Location){0}, "points were lost: %s", reason));
}

static bool grade_program(const Lab *lab, Program *program, const GradeOptions *options, Result *result, GError **error)
{
    AttemptOptions attempt_options = {.seed = options->seed, .jobs = options->jobs};
    g_autoptr(Attempt) attempt = attempt_new(lab, result->submission, program, &attempt_options, error);
    if (!attempt) return false;
    result_take_findings(result, &program->findings);
    if (!diagnose_attempt(attempt, result, error)) return false;
    if (settle_unsupported(result)) return true;
    score_attempt(attempt, result);
    reconcile_score(result);
    return options->skip_repair || repair_attempt(attempt, result, error);
}

Result *grade_submission(const Lab *lab, Submission *submission, const GradeOptions *options, GError **error)
{
    g_autoptr(Result) result = result_new(submission);
    if (options->gpu && !gpu_available(error)) return NULL;
    result->lab = g_strdup(lab->id);
    result->lab_title = g_strdup(lab->title);
    result->seed = options->seed;
    result->max_score = LAB_MAX_SCORE;
    result->confinement = confinement_name(sandbox_confinement());

    g_autoptr(Program) program = compile(lab, submission, options, error);
    if (!program) return NULL;
    result->compiler = program->compiler;
    if (!program->executable) {
        result_take_findings(result, &program->findings);
        if (!settle_unsupported(result)) score_nothing(lab, "it does not compile", result);
    } else if (!grade_program(lab, program, options, result, error)) {
        return NULL;
    }
    if (options->gpu && !gpu_grade(lab, result, error)) return NULL;
    return g_steal_pointer(&result);
}
