// Repairs a lab's submission: first a search for what makes the cases pass, then the edits that need no search.
#include "repair/repair.h"

#include "diagnose/diagnose.h"
#include "lab/score.h"
#include "repair/patch.h"
#include "repair/reconcile.h"
#include "repair/search.h"

// A trial runs this many of the failed cases and one that passed; the larger ones wait for the confirmation.
enum { TRIAL_FAILURES = 4, TRIAL_WORK_LIMIT = 1 << 18, TIDY_STYLES = 2, TIDY_STEPS = 3, CONFIRMATION_LIMIT = 6 };

typedef struct {
    const Attempt *attempt;
    Result *result;
    int file;
    CompileOptions compile;
    GPtrArray *trial_cases; // const CaseAttempt *
    GPtrArray *searched;    // Finding *: the errors that the search must cure
    int confirmations;

    bool found;
    Plan plan;
    char *fixed;          // the whole text, once it gets full marks
    GPtrArray *uncovered; // Finding *: errors that showed only once the cases passed
} Repair;

static bool needs_no_search(FindingId id)
{
    return id == FINDING_UNCHECKED_ERROR || id == FINDING_LEAK || id == FINDING_MISSING_RETURN;
}

static bool is_beyond_small_edits(FindingId id)
{
    return id == FINDING_NOT_STARTED || id == FINDING_REQUIREMENT_UNMET || id == FINDING_FORBIDDEN_CALL ||
           id == FINDING_RESOURCE_LIMIT || id == FINDING_COMPILE_ERROR;
}

// A case of one element is passed by too many wrong edits to come first.
static void choose_trial_cases(Repair *repair)
{
    const Attempt *attempt = repair->attempt;
    const CaseAttempt *passed = NULL, *tiny = NULL;
    for (int i = 0; i < attempt->lab->case_count; i++) {
        const CaseAttempt *tried = &attempt->cases[i];
        if (tried->lab_case->work > TRIAL_WORK_LIMIT && (repair->trial_cases->len || tiny)) break;
        if (tried->verdict == CASE_PASSED)
            passed = tried;
        else if (tried->lab_case->work <= 1)
            tiny = tried;
        else
            g_ptr_array_add(repair->trial_cases, (void *)tried);
    }
    // The smallest, and then some spread over the rest.
    GPtrArray *cases = repair->trial_cases;
    for (guint next = 1; cases->len > TRIAL_FAILURES; next = next + 2 < cases->len ? next + 1 : 1)
        g_ptr_array_remove_index(cases, next);
    if (tiny) g_ptr_array_add(cases, (void *)tiny);
    if (passed) g_ptr_array_add(cases, (void *)passed);
}

static double closeness(const Nearness *nearness)
{
    return (nearness->elements ? (double)nearness->right / nearness->elements : 0) + 0.5 / (1 + nearness->faults);
}

static bool judge(G_GNUC_UNUSED const Program *variants, Runner *runner, int variant, Verdict *verdict, void *data,
                  GError **error)
{
    const Repair *repair = data;
    const Attempt *attempt = repair->attempt;
    bool spoils_frees = attempt->frees == FREES_RIGHT || attempt->frees == FREES_INVALID;
    for (guint i = 0; i < repair->trial_cases->len; i++) {
        const CaseAttempt *tried = repair->trial_cases->pdata[i];
        Nearness now, before = attempt_nearness(attempt, tried);
        if (!attempt_judge_variant(attempt, runner, variant, tried, false, &now, error)) return false;
        if (now.passed && !now.faults && !(now.leaked && spoils_frees)) continue;
        verdict->progress = before.passed ? 0 : i + closeness(&now) - closeness(&before);
        if (!verdict->progress && now.faults && !location_same_line(now.first_fault_at, before.first_fault_at))
            verdict->progress = 0.01;
        if (now.faults) verdict->remaining = now.first_fault_at;
        return true;
    }
    *verdict = (Verdict){.cured = true, .progress = repair->trial_cases->len + 2};
    return true;
}

// Grades a text as an ordinary submission. `errors` gets its errors if they all need no search, and otherwise NULL.
static bool confirm(Repair *repair, const char *text, GPtrArray **errors, GError **error)
{
    const Attempt *original = repair->attempt;
    *errors = NULL;
    repair->confirmations++;
    g_autoptr(Result) result = result_new(submission_with_text(original->submission, repair->file, text));
    g_autoptr(Program) program = compile_submission(result->submission, &repair->compile, error);
    if (!program || !program->executable) return program;
    g_autoptr(Attempt) attempt = attempt_new(original->lab, result->submission, program, &original->options, error);
    if (!attempt) return false;
    for (int i = 0; i < attempt->lab->case_count; i++)
        if (attempt->cases[i].verdict != CASE_PASSED) return true;
    result_take_findings(result, &program->findings);
    bool perfect = attempt_is_perfect(attempt);
    if (!perfect && !diagnose_attempt(attempt, result, error)) return false;
    for (guint i = result->findings->len; i--;) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->severity != SEVERITY_ERROR)
            g_ptr_array_remove_index(result->findings, i);
        else if (!needs_no_search(finding->id))
            return true;
    }
    if (perfect || result->findings->len) *errors = g_ptr_array_ref(result->findings);
    return true;
}

static char *apply_plain_edits(const Repair *repair, const char *text, const GPtrArray *errors, int style)
{
    g_autoptr(Submission) submission = submission_with_text(repair->attempt->submission, repair->file, text);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(Proposals) proposals = proposals_new(submission, repair->file, none);
    for (guint i = 0; i < errors->len; i++) propose_for_finding(proposals, errors->pdata[i], style);
    Plan plan = {0};
    for (guint i = 0; i < proposals->edits->len; i++) plan_add(&plan, &g_array_index(proposals->edits, Edit, i));
    return plan.count ? plan_apply(&plan, text, LAYOUT_PATCH) : NULL;
}

// A finding lists only so many places, so this may take a few steps.
static bool tidy(Repair *repair, const char *start, GPtrArray *first_errors, GError **error)
{
    for (int style = 0; style < TIDY_STYLES && !repair->fixed; style++) {
        g_autofree char *text = g_strdup(start);
        g_autoptr(GPtrArray) errors = g_ptr_array_ref(first_errors);
        for (int step = 0; step < TIDY_STEPS && errors && errors->len && repair->confirmations < CONFIRMATION_LIMIT;
             step++) {
            g_autofree char *before = g_steal_pointer(&text);
            g_autoptr(GPtrArray) remaining = g_steal_pointer(&errors);
            if ((text = apply_plain_edits(repair, before, remaining, style)) && !confirm(repair, text, &errors, error))
                return false;
        }
        if (errors && !errors->len) repair->fixed = g_steal_pointer(&text);
    }
    return true;
}

static void move_to_original(const Repair *repair, const char *text, Location *at)
{
    if (at->file == repair->file && at->line)
        at->line =
            patch_original_line(submission_source(repair->attempt->submission, repair->file)->text, text, at->line);
}

static bool accept(const Plan *plan, G_GNUC_UNUSED const Verdict *verdict, bool *enough, void *data, GError **error)
{
    Repair *repair = data;
    g_autofree char *text =
        plan_apply(plan, submission_source(repair->attempt->submission, repair->file)->text, LAYOUT_PATCH);
    g_autoptr(GPtrArray) errors = NULL;
    *enough = repair->confirmations >= CONFIRMATION_LIMIT;
    if (!*enough && !confirm(repair, text, &errors, error)) return false;
    if (!errors) return true;
    *enough = repair->found = true;
    repair->plan = *plan;
    repair->confirmations = 0;
    if (!tidy(repair, text, errors, error)) return false;
    // Where the original's frees and error checks were judged, anything new is the edit's own doing.
    if (repair->attempt->frees != FREES_NOT_JUDGED || repair->attempt->injected_on) return true;
    for (guint i = 0; i < errors->len; i++) {
        Finding *finding = errors->pdata[i];
        move_to_original(repair, text, &finding->at);
        for (guint label = 0; label < finding->labels->len; label++)
            move_to_original(repair, text, &g_array_index(finding->labels, Label, label).at);
    }
    repair->uncovered = g_steal_pointer(&errors);
    return true;
}

static void add_uncovered(Repair *repair)
{
    GPtrArray *findings = repair->result->findings;
    while (repair->uncovered && repair->uncovered->len) {
        g_autoptr(Finding) finding = g_ptr_array_steal_index(repair->uncovered, 0);
        const Finding *known = findings_find(findings, finding->id);
        if (!known || !location_same_line(known->at, finding->at)) g_ptr_array_add(findings, g_steal_pointer(&finding));
    }
    findings_sort(findings);
}

static bool search_and_reconcile(Repair *repair, GError **error)
{
    choose_trial_cases(repair);
    g_autoptr(Proposals) proposals = proposals_new(repair->attempt->submission, repair->file, repair->searched);
    Search search = {.submission = repair->attempt->submission,
                     .compile = repair->compile,
                     .judge = judge,
                     .accept = accept,
                     .data = repair};
    if (!search_run(&search, proposals, &repair->found, error)) return false;
    if (repair->found) reconcile_findings(repair->result->findings, repair->searched, &repair->plan);
    add_uncovered(repair);
    return true;
}

// Every trial of a host that never ends would take seconds.
static bool host_never_ends(const Attempt *attempt)
{
    const CaseAttempt *failure = attempt_smallest_failure(attempt);
    return failure && evidence_find(failure->run->evidence, EVIDENCE_HOST_TIMEOUT);
}

bool repair_attempt(const Attempt *attempt, Result *result, GError **error)
{
    if (!findings_have_error(result->findings) || host_never_ends(attempt)) return true;
    g_autoptr(GPtrArray) searched = g_ptr_array_new(), plain = g_ptr_array_new(), trial_cases = g_ptr_array_new();
    for (guint i = 0; i < result->findings->len; i++) {
        Finding *finding = result->findings->pdata[i];
        if (finding->severity != SEVERITY_ERROR) continue;
        if (is_beyond_small_edits(finding->id)) return true;
        g_ptr_array_add(needs_no_search(finding->id) ? plain : searched, finding);
    }
    Repair repair = {.attempt = attempt,
                     .result = result,
                     .file = ((Finding *)result->findings->pdata[0])->at.file,
                     .compile = {.compiler = attempt->program->used,
                                 .entry = &attempt->lab->signature,
                                 .jobs = attempt->options.jobs},
                     .trial_cases = trial_cases,
                     .searched = searched};
    const Source *source = submission_source(attempt->submission, repair.file);
    bool worked = searched->len ? search_and_reconcile(&repair, error) : tidy(&repair, source->text, plain, error);
    g_autofree char *fixed = repair.fixed;
    if (repair.uncovered) g_ptr_array_unref(repair.uncovered);
    if (!worked || !fixed) return worked;
    g_autofree char *patch = patch_between(source, fixed);
    finding_add_fix(result->findings->pdata[0], patch, "with this change the file passes every case, with full marks");
    return true;
}
