// Repairs a whole program. Nothing says what its answer should be, so an edit could silence the evidence by doing
// less, or by changing the program's own check. Only code that works with the device is edited, a cure may not waste
// more bytes than the original did, and the findings are corrected only when a failing program comes to succeed.
#include "repair/repair.h"

#include "repair/patch.h"
#include "repair/reconcile.h"
#include "repair/recording.h"
#include "repair/search.h"

// Beyond these counts a rerun of the whole program is slow, and edits are tried on the recorded launch.
enum { RERUN_STEP_LIMIT = 1 << 20, RERUN_BYTE_LIMIT = 4 << 20, REPLAY_BYTE_LIMIT = 128 << 20, RERUN_CALL_LIMIT = 4096 };
enum {
    ALTERNATIVE_LIMIT = 3,
    TRIAL_CPU_SECONDS = 2,
    FEWEST_TRIALS = 12,
    MOST_TRIALS = 172,
    REPLAY_TRIALS = 36,
    TRIAL_STEP_FACTOR = 8,
    SPARE_STEPS = 1 << 17
};

// Of a cure.
static const double UNCOVERS_OTHERS = 5, REMOVES_FAULT = 10, NOW_SUCCEEDS = 20;

typedef struct {
    const Run *run;
    const GPtrArray *errors;
    RunOptions options;
    Recording *recording; // NULL when the whole program is rerun
    bool has_enough;
    Plan plans[ALTERNATIVE_LIMIT];
    int plan_count;
    double best;
} Repair;

// Writes of one value to one place are harmless, but an edit that leaves them has not given each thread its own.
static int count_faults(const EvidenceLog *log, Location *first)
{
    int count = 0;
    for (guint i = log->items->len; i--;) {
        const Evidence *item = &g_array_index(log->items, Evidence, i);
        bool collides = item->kind == EVIDENCE_SAME_VALUE_RACE && item->object.space == PTX_GLOBAL && item->count > 1;
        if (item->kind == EVIDENCE_PARTIAL_LAUNCH || (!evidence_is_fault(item) && !collides)) continue;
        count++;
        *first = item->site.at;
    }
    return count;
}

static uint64_t wasted_bytes(const EvidenceLog *log)
{
    uint64_t bytes = 0;
    for (guint i = 0; i < log->items->len; i++) {
        const Evidence *item = &g_array_index(log->items, Evidence, i);
        if (item->kind == EVIDENCE_UNWRITTEN_COPY || item->kind == EVIDENCE_UNREAD_UPLOAD ||
            item->kind == EVIDENCE_UNCOPIED_RESULT)
            bytes += item->amount;
    }
    return bytes;
}

static bool succeeded(const Run *run)
{
    return run->end == RUN_EXITED && run->code == 0;
}

// A guard takes away some accesses; an edit that takes away most has only switched the kernel off.
static bool does_as_much(const Run *run, const Run *original)
{
    const LaunchCounts *now = &run->counts, *before = &original->counts;
    return 2 * now->global_load_bytes >= before->global_load_bytes &&
           2 * (now->global_store_bytes + 4 * now->atomics) >= before->global_store_bytes + 4 * before->atomics;
}

// A refused launch or a host pointer keeps a kernel from showing its own faults, which are not the edit's doing.
static bool lets_kernel_run(const Repair *repair, const Run *run)
{
    static const EvidenceKind obstacles[] = {EVIDENCE_EMPTY_LAUNCH,          EVIDENCE_LAUNCH_THREADS,
                                             EVIDENCE_LAUNCH_EXTENT,         EVIDENCE_LAUNCH_SHARED,
                                             EVIDENCE_HOST_POINTER_ARGUMENT, EVIDENCE_WILD_ADDRESS};
    bool had_one = false;
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++) {
        if (evidence_find(run->evidence, obstacles[i])) return false;
        had_one |= evidence_find(repair->run->evidence, obstacles[i]) != NULL;
    }
    return had_one && run->counts.threads;
}

static bool judge_replay(const Repair *repair, const Program *variants, int variant, Verdict *verdict)
{
    g_autoptr(EvidenceLog) evidence = recording_replay(repair->recording, variants, variant);
    if (!evidence) return true;
    Location ignored;
    int faults = count_faults(evidence, &verdict->remaining);
    verdict->cured = !faults;
    verdict->progress = faults ? count_faults(repair->run->evidence, &ignored) - faults : REMOVES_FAULT;
    return true;
}

static bool judge(const Program *variants, Runner *runner, int variant, Verdict *verdict, void *data, GError **error)
{
    const Repair *repair = data;
    if (repair->recording) return judge_replay(repair, variants, variant, verdict);
    RunOptions options = repair->options;
    options.variant = variant;
    g_autoptr(Run) run = runner_run(runner, &options, error);
    if (!run) return false;

    const Run *original = repair->run;
    Location before = {0};
    int faults = count_faults(run->evidence, &verdict->remaining),
        old_faults = count_faults(original->evidence, &before);
    double waste = wasted_bytes(run->evidence), old_waste = wasted_bytes(original->evidence);
    bool leaks = evidence_find(run->evidence, EVIDENCE_LEAK) && !evidence_find(original->evidence, EVIDENCE_LEAK);
    bool now_succeeds = succeeded(run) && !succeeded(original);
    bool no_worse = succeeded(run) || (run->end == original->end && run->code == original->code);
    bool ran_whole = run->end != RUN_STOPPED && !evidence_find(run->evidence, EVIDENCE_PARTIAL_LAUNCH);
    verdict->cured = !faults && ran_whole &&
                     (now_succeeds || (old_faults && no_worse && waste <= old_waste && does_as_much(run, original)));
    if (verdict->cured)
        verdict->progress = (now_succeeds ? NOW_SUCCEEDS : REMOVES_FAULT) + !leaks + 1 / (1 + waste);
    else
        verdict->progress = (old_faults - faults) / (1.0 + old_faults) + (faults <= old_faults && waste < old_waste) +
                            0.5 * (faults && old_faults && !location_same_line(before, verdict->remaining));
    if (!verdict->cured && (no_worse || !ran_whole) && lets_kernel_run(repair, run))
        *verdict = (Verdict){.cured = true, .progress = UNCOVERS_OTHERS, .remaining = verdict->remaining};
    return true;
}

static int count_changes(const Plan *plan)
{
    int count = 0;
    for (int i = 0; i < plan->count; i++) count += plan->edits[i]->change_count;
    return count;
}

static bool fits_an_error(const Repair *repair, const Edit *edit)
{
    for (guint i = 0; i < repair->errors->len; i++) {
        const Finding *finding = repair->errors->pdata[i];
        bool is_open = edit->id == FINDING_ANY || finding->id == FINDING_TIMEOUT ||
                       finding->id == FINDING_LAUNCH_INVALID || finding->id == FINDING_OUT_OF_BOUNDS;
        if (finding->id == edit->id || (is_open && (location_same_line(finding->at, edit->marks[0].at) ||
                                                    location_same_line(finding->at, edit->marks[1].at))))
            return true;
    }
    return false;
}

// Many senseless edits remove a fault, so unless the program's own check approves, an edit must also fit a finding.
// While the program still fails, a cure is kept only in case no better one turns up.
static bool accept(const Plan *plan, const Verdict *verdict, G_GNUC_UNUSED bool *enough, void *data,
                   G_GNUC_UNUSED GError **error)
{
    Repair *repair = data;
    for (int i = 0; i < plan->count && verdict->progress < NOW_SUCCEEDS; i++)
        if (!fits_an_error(repair, plan->edits[i])) return true;
    if (verdict->progress > repair->best) repair->plan_count = 0;
    repair->best = MAX(repair->best, verdict->progress);
    if (verdict->progress == repair->best && repair->plan_count < ALTERNATIVE_LIMIT &&
        (!repair->plan_count || count_changes(plan) <= count_changes(&repair->plans[0])))
        repair->plans[repair->plan_count++] = *plan;
    repair->has_enough |= verdict->progress >= NOW_SUCCEEDS ||
                          (verdict->progress >= REMOVES_FAULT && (succeeded(repair->run) || repair->recording));
    return true;
}

static bool is_about_indices(const Edit *edit)
{
    return edit->id == FINDING_INDEX_FORMULA || edit->id == FINDING_GRID_TOO_SMALL ||
           edit->id == FINDING_BOUNDS_GUARD || edit->id == FINDING_COPY_SIZE;
}

static bool edits_kernel(const Edit *edit, const Proposals *proposals)
{
    return proposals->listing->on_device[edit->token];
}

// A problem's own size is not the mistake, even if another size would hide it.
static bool edits_device_work(const Edit *edit, const Proposals *proposals)
{
    const Code *code = proposals->code;
    // The arithmetic of a clean kernel is not bent to fit a check that may itself be wrong.
    if (proposal_has_error(proposals, FINDING_WRONG_RESULT) && !is_about_indices(edit)) return false;
    if (edits_kernel(edit, proposals) || edit->id == FINDING_GRID_TOO_SMALL || edit->id == FINDING_LAUNCH_INVALID ||
        edit->id == FINDING_MISSING_HOST_SYNC || edit->id == FINDING_DEVICE_POINTER)
        return true;
    const Finding *dereference = findings_find(proposals->findings, FINDING_DEVICE_POINTER);
    if (dereference && edit->slip == &SLIP_WRONG_VARIABLE)
        return location_same_line(dereference->at, edit->marks[0].at);
    Span statement = syntax_statement(code, edit->token);
    for (int i = statement.first; i < statement.end && code_token(code, i)->directive < 0; i++)
        if (token_is_any(code, i, "<<< dim3 sizeof") || g_str_has_prefix(code_token(code, i)->text, "cuda"))
            return true;
    return false;
}

static bool is_slow_to_rerun(const Run *run)
{
    return run->counts.steps > RERUN_STEP_LIMIT || run->uploaded_bytes > RERUN_BYTE_LIMIT ||
           run->calls->len > RERUN_CALL_LIMIT;
}

// The launch of the first fault, if that was in a kernel and its memory is small enough to copy for every trial.
static int launch_to_record(const Run *run)
{
    uint64_t bytes = 0;
    for (guint i = 0; i < run->allocations->len; i++)
        bytes += g_array_index(run->allocations, AllocationRecord, i).info.size;
    for (guint i = 0; i < run->evidence->items->len && bytes <= REPLAY_BYTE_LIMIT; i++) {
        const Evidence *item = &g_array_index(run->evidence->items, Evidence, i);
        if (item->kind < EVIDENCE_PARTIAL_LAUNCH && item->kind != EVIDENCE_EARLY_RETURN) return item->launch;
    }
    return -1;
}

// Many wrong edits never end, and each of those spends its whole budget.
static LaunchBudget trial_budget(const Run *run)
{
    if (evidence_find(run->evidence, EVIDENCE_ENDLESS_LOOP)) return (LaunchBudget){SPARE_STEPS, RERUN_STEP_LIMIT};
    uint64_t block_steps = run->counts.steps / MAX(run->counts.blocks, 1);
    return (LaunchBudget){MIN(TRIAL_STEP_FACTOR * block_steps + SPARE_STEPS, 2 * RERUN_STEP_LIMIT),
                          MIN(TRIAL_STEP_FACTOR * run->counts.steps + 4 * SPARE_STEPS, 4 * RERUN_STEP_LIMIT)};
}

// Moving eight bytes takes about as long as a step.
static int affordable_trials(const Run *run)
{
    uint64_t affordable =
        8 * RERUN_STEP_LIMIT / (run->counts.steps + (run->uploaded_bytes + run->downloaded_bytes) / 8 + 1);
    return CLAMP(affordable, FEWEST_TRIALS, MOST_TRIALS);
}

// Where the device's run was clean, the program's own check may be what is wrong, and an edit that pleases it proves
// nothing; unless it also puts bytes to use that went to waste.
static bool shows_cause(const Repair *repair, const Finding *first)
{
    const Edit *edit = repair->plans[0].edits[0];
    if (repair->best < NOW_SUCCEEDS || (first->id == FINDING_WRONG_RESULT && !wasted_bytes(repair->run->evidence)))
        return false;
    for (int i = 0; i < repair->plan_count; i++)
        if (repair->plans[i].count > 1 || repair->plans[i].edits[0]->id != edit->id) return false;
    // A new guard can hide any overrun, so it does not show why there was one.
    return (is_about_indices(edit) && edit->slip != &SLIP_NO_GUARD) ||
           (edit->id == FINDING_ANY && first->id == FINDING_OUT_OF_BOUNDS);
}

static void offer_fixes(const Repair *repair, const Source *source, const GPtrArray *errors, Result *result)
{
    bool now_succeeds = repair->best >= NOW_SUCCEEDS;
    Finding *finding = errors->pdata[0];
    const Label *mark = &repair->plans[0].edits[0]->marks[0];
    if (shows_cause(repair, finding)) {
        finding = reconcile_findings(result->findings, errors, &repair->plans[0]);
    } else if (finding->id == FINDING_WRONG_RESULT) {
        finding_label(finding, mark->at, mark->length, "a small change here satisfies the program's own check");
        finding->at = mark->at;
    }
    const char *summary =
        now_succeeds                   ? "this change removes this fault, and the program then exits with status 0"
        : repair->recording            ? "this change removes this fault from the launch's first, last and edge blocks"
        : repair->best < REMOVES_FAULT ? "this change removes this fault; the kernel then runs, and shows more"
                                       : "this change removes this fault";
    for (int i = 0; i < repair->plan_count; i++) {
        g_autofree char *text = plan_apply(&repair->plans[i], source->text, LAYOUT_PATCH);
        g_autofree char *patch = patch_between(source, text);
        finding_add_fix(finding, patch, summary);
    }
}

static bool is_worth_searching(FindingId id)
{
    return id != FINDING_COMPILE_ERROR && id != FINDING_FORBIDDEN_CALL && id != FINDING_RESOURCE_LIMIT &&
           id != FINDING_MISSING_RETURN && id != FINDING_CRASH;
}

bool repair_program(const Program *program, const RunOptions *options, const Run *run, int jobs, Result *result,
                    GError **error)
{
    g_autoptr(GPtrArray) errors = g_ptr_array_new();
    for (guint i = 0; i < result->findings->len; i++) {
        Finding *finding = result->findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR && is_worth_searching(finding->id)) g_ptr_array_add(errors, finding);
    }
    if (!errors->len || errors->pdata[0] != result->findings->pdata[0] ||
        (!run->launch_count && findings_find(errors, FINDING_WRONG_RESULT)) ||
        evidence_find(run->evidence, EVIDENCE_HOST_TIMEOUT))
        return true;

    Repair repair = {
        .run = run,
        .errors = errors,
        .options = {.argv = options->argv, .input = options->input, .folder = options->folder, .account_bytes = true}};
    repair.options.budget = trial_budget(run);
    g_autoptr(Recording) recording = NULL;
    if (is_slow_to_rerun(run)) {
        int launch = launch_to_record(run);
        g_autoptr(GError) failure = NULL;
        if (launch >= 0) repair.recording = recording = recording_make(program, &repair.options, launch, &failure);
        if (failure) g_propagate_error(error, g_steal_pointer(&failure));
        if (!recording) return !error || !*error;
    }

    repair.options.cpu_seconds = TRIAL_CPU_SECONDS;

    int file = ((Finding *)errors->pdata[0])->at.file;
    g_autoptr(Proposals) proposals = proposals_new(result->submission, file, errors);
    Search search = {.submission = result->submission,
                     .compile = {.compiler = program->used, .jobs = jobs},
                     .trial_limit = recording ? REPLAY_TRIALS : affordable_trials(run),
                     .admits = recording ? edits_kernel : edits_device_work,
                     .judge = judge,
                     .accept = accept,
                     .data = &repair};
    if (!search_run(&search, proposals, &repair.has_enough, error)) return false;
    if (repair.plan_count) offer_fixes(&repair, submission_source(result->submission, file), errors, result);
    return true;
}
