// A score starts at the maximum, and every loss is a deduction with its reason, so the two always agree.
#include "lab/score.h"

#include <math.h>

// Shares such as 75 / 14 do not add up exactly.
#define POINT_NOISE 1e-9

G_GNUC_PRINTF(3, 4) static void deduct(Result *result, double points, const char *format, ...)
{
    if (points < POINT_NOISE) return;
    va_list arguments;
    va_start(arguments, format);
    Deduction deduction = {g_strdup_vprintf(format, arguments), points};
    va_end(arguments);
    g_array_append_val(result->deductions, deduction);
}

static double points_left(const Result *result)
{
    double points = LAB_MAX_SCORE;
    for (guint i = 0; i < result->deductions->len; i++)
        points -= g_array_index(result->deductions, Deduction, i).points;
    return points;
}

static double case_points(const Lab *lab, const LabCase *lab_case)
{
    double total_weight = 0;
    for (int i = 0; i < lab->case_count; i++) total_weight += lab->cases[i].weight;
    return lab->points.cases * lab_case->weight / total_weight;
}

// Takes ownership of `outcome`, which is NULL for a pass.
static const CaseResult *add_case(Result *result, const Lab *lab, const LabCase *lab_case, char *outcome, double share)
{
    CaseResult added = {.name = g_strdup(lab_case->name),
                        .sizes = g_strdup(lab_case->sizes),
                        .outcome = outcome,
                        .passed = !outcome,
                        .hidden = lab_case->hidden,
                        .points = case_points(lab, lab_case) * share,
                        .max_points = case_points(lab, lab_case)};
    g_array_append_val(result->cases, added);
    return &g_array_index(result->cases, CaseResult, result->cases->len - 1);
}

// A few words for the kinds of fault that can leave the output right, or that end a run.
static const char *fault_words(const Evidence *fault)
{
    switch (fault->kind) {
    case EVIDENCE_RACE:
    case EVIDENCE_STREAM_CONFLICT:
    case EVIDENCE_EARLY_HOST_ACCESS: return "a race";
    case EVIDENCE_OUT_OF_BOUNDS:
    case EVIDENCE_DEVICE_OVERRUN:
    case EVIDENCE_HOST_OVERRUN:
    case EVIDENCE_ARRAY_OVERRUN: return "an access out of bounds";
    case EVIDENCE_BARRIER_SKIPPED:
    case EVIDENCE_GRID_SYNC_SKIPPED:
    case EVIDENCE_WARP_SYNC_SKIPPED: return "a barrier that some threads skip";
    case EVIDENCE_UNDEFINED_ADDRESS:
    case EVIDENCE_UNDEFINED_BRANCH:
    case EVIDENCE_UNDEFINED_PRINT:
    case EVIDENCE_UNDEFINED_RESULT: return "a value that was never set";
    case EVIDENCE_EMPTY_LAUNCH:
    case EVIDENCE_LAUNCH_THREADS:
    case EVIDENCE_LAUNCH_EXTENT:
    case EVIDENCE_LAUNCH_RESIDENCE:
    case EVIDENCE_LAUNCH_SHARED: return "a refused launch";
    case EVIDENCE_ENDLESS_LOOP:
    case EVIDENCE_PARTIAL_LAUNCH:
    case EVIDENCE_HOST_TIMEOUT: return "a loop that did not end";
    case EVIDENCE_RESOURCE_LIMIT: return "a limit passed";
    default: return "a fault";
    }
}

static char *describe_wrong(const Attempt *attempt, const CaseAttempt *tried)
{
    const Run *run = tried->run;
    const Evidence *fault = case_fault(attempt, run);
    if (run->end == RUN_CRASHED) return g_strdup("crashed");
    if (run->end == RUN_EXITED) return g_strdup_printf("exited with status %d", run->code);
    if (run->end == RUN_STOPPED) return g_strconcat("stopped by ", fault ? fault_words(fault) : "a fault", NULL);

    const Comparison *output = &g_array_index(tried->comparisons, Comparison, 0);
    while (!output->wrong && !output->untouched && !output->poison) output++;
    if (!output->right && !output->wrong && run->code && !attempt->missing_return) return g_strdup("returned an error");
    size_t bad = output->wrong + output->untouched + output->poison;
    bool is_named = tried->comparisons->len > 1;
    return g_strdup_printf("%zu of %zu %s%s%s", bad, output->right + bad, output->wrong ? "wrong" : "never written",
                           is_named ? " in " : "", is_named ? output->shape.name : "");
}

static char *describe_case(const Attempt *attempt, const CaseAttempt *tried)
{
    switch (tried->verdict) {
    case CASE_PASSED: return NULL;
    case CASE_WRONG: return describe_wrong(attempt, tried);
    case CASE_NOT_COMPUTED: return g_strdup("not computed by a kernel");
    case CASE_SKIPPED: return g_strdup("not run: it would take too long");
    default: break;
    }
    const Evidence *fault = case_fault(attempt, tried->run);
    return fault ? g_strconcat("right, but with ", fault_words(fault), NULL) : g_strdup("right, but returned an error");
}

// Returns whether any has the right output.
static bool score_cases(const Attempt *attempt, Result *result)
{
    bool any_right = false;
    for (int i = 0; i < attempt->lab->case_count; i++) {
        const CaseAttempt *tried = &attempt->cases[i];
        double share = tried->verdict == CASE_PASSED ? 1 : tried->verdict == CASE_FAULTY ? 0.5 : 0;
        const CaseResult *scored =
            add_case(result, attempt->lab, tried->lab_case, describe_case(attempt, tried), share);
        if (!scored->passed)
            deduct(result, scored->max_points - scored->points, "case `%s`: %s", scored->name,
                   scored->hidden ? "failed" : scored->outcome);
        any_right |= case_output_is_right(tried);
    }
    return any_right;
}

static const char *first_case_name(const Lab *lab, const Requirement *requirement)
{
    return lab->cases[g_array_index(requirement->cases, int, 0)].name;
}

static void score_requirements(const Attempt *attempt, Result *result)
{
    const Lab *lab = attempt->lab;
    double share = (double)lab->points.requirements / MAX(lab->requirement_count, 1);
    const Requirement *unmeasured = NULL;
    int unmeasured_count = 0;
    for (int i = 0; i < lab->requirement_count; i++) {
        const RequirementAttempt *judged = &attempt->requirements[i];
        if (judged->verdict == REQUIREMENT_UNMET) deduct(result, share, "not met: %s", judged->requirement->name);
        if (judged->verdict == REQUIREMENT_NOT_JUDGED && !unmeasured_count++) unmeasured = judged->requirement;
    }
    if (unmeasured)
        deduct(result, share * unmeasured_count, "%d %s measured only on a right output, such as that of case `%s`",
               unmeasured_count, unmeasured_count == 1 ? "requirement is" : "requirements are",
               first_case_name(lab, unmeasured));
}

// Each kind of call that the program makes has an equal share, which its worst site decides.
static void score_error_handling(const Attempt *attempt, Result *result)
{
    static const char *const calls[CALL_OTHER + 1] = {
        [CALL_ALLOCATE] = "allocation", [CALL_COPY] = "copy", [CALL_LAUNCH] = "launch"};
    static const struct {
        double lost;
        const char *words;
    } outcomes[] = {[FAILURE_HANDLED] = {0, "is handled"},
                    [FAILURE_LATE] = {0.5, "is noticed only after a kernel is launched"},
                    [FAILURE_PRINTED] = {0.5, "is printed, but the function carries on"},
                    [FAILURE_IGNORED] = {1, "goes unnoticed"}};

    int points = attempt->lab->points.error_handling, kind_count = 0;
    if (attempt->missing_return) deduct(result, points, "error handling: a `return` is missing");
    bool made[CALL_OTHER + 1] = {false};
    FailureOutcome worst[CALL_OTHER + 1] = {FAILURE_HANDLED};
    for (guint i = 0; i < attempt->injections->len; i++) {
        const Injection *injection = &g_array_index(attempt->injections, Injection, i);
        CallKind kind = injection->call->kind;
        kind_count += !made[kind];
        made[kind] = true;
        worst[kind] = MAX(worst[kind], injection->outcome);
    }
    for (CallKind kind = 0; kind <= CALL_OTHER; kind++)
        if (made[kind])
            deduct(result, outcomes[worst[kind]].lost * points / kind_count, "a failed %s %s", calls[kind],
                   outcomes[worst[kind]].words);
}

static void score_frees(const Attempt *attempt, Result *result)
{
    if (attempt->frees == FREES_LEAKED) deduct(result, attempt->lab->points.frees, "memory is never freed");
    if (attempt->frees == FREES_INVALID) deduct(result, attempt->lab->points.frees, "memory is freed wrongly");
}

static void apply_caps(const Attempt *attempt, Result *result)
{
    const Requirement *lowest = NULL;
    for (int i = 0; i < attempt->lab->requirement_count; i++) {
        const RequirementAttempt *judged = &attempt->requirements[i];
        if (judged->verdict == REQUIREMENT_UNMET && (!lowest || judged->requirement->cap < lowest->cap))
            lowest = judged->requirement;
    }
    if (lowest) deduct(result, points_left(result) - lowest->cap, "capped at %d until %s", lowest->cap, lowest->name);
}

static void round_down(Result *result)
{
    result->max_score = LAB_MAX_SCORE;
    result->score = (int)floor(points_left(result) + POINT_NOISE);
    deduct(result, points_left(result) - result->score, "rounding down");
}

void score_attempt(const Attempt *attempt, Result *result)
{
    const Lab *lab = attempt->lab;
    if (attempt->not_started) {
        score_nothing(lab, "not started", result);
        return;
    }
    if (score_cases(attempt, result)) {
        score_requirements(attempt, result);
        score_error_handling(attempt, result);
        score_frees(attempt, result);
        apply_caps(attempt, result);
    } else {
        deduct(result, LAB_MAX_SCORE - lab->points.cases, "the other points need a case that a kernel gets right");
    }
    round_down(result);
}

void score_nothing(const Lab *lab, const char *reason, Result *result)
{
    for (int i = 0; i < lab->case_count; i++) add_case(result, lab, &lab->cases[i], g_strdup(reason), 0);
    deduct(result, LAB_MAX_SCORE, "%s", reason);
    round_down(result);
}

void score_other_error(const Finding *finding, Result *result)
{
    deduct(result, 1, "the `%s` error", finding_id_name(finding->id));
    round_down(result);
}

bool attempt_is_perfect(const Attempt *attempt)
{
    g_autoptr(Result) result = result_new(NULL);
    score_attempt(attempt, result);
    return result->score == LAB_MAX_SCORE && !attempt->missing_return;
}
