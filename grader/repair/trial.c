#include "repair/trial.h"

#include <signal.h>

// Beyond these counts a rerun of the whole program is slow. Edits are then tried on the recorded launch; or, for a
// fault of the host's, only the very likeliest are tried, up to several times the counts.
enum { RERUN_STEP_LIMIT = 1 << 20, RERUN_BYTE_LIMIT = 4 << 20, REPLAY_BYTE_LIMIT = 128 << 20, RERUN_CALL_LIMIT = 4096 };
enum { SLOW_TRIALS = 4, FEWEST_TRIALS = 12, MOST_TRIALS = 148, REPLAY_TRIALS = 36 };
enum { TRIAL_CPU_SECONDS = 2, TRIAL_STEP_FACTOR = 8, SPARE_STEPS = 1 << 17, SPARE_CALLS = 2048 };

// Of two cures that are otherwise equal, the one that asks for fewer threads and bytes is the better.
static const double THRIFT = 1e-3;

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

static double outlay(const Run *run)
{
    double total = run->counts.threads;
    for (guint i = 0; i < run->allocations->len; i++)
        total += g_array_index(run->allocations, AllocationRecord, i).info.size;
    for (guint i = 0; i < run->launches->len; i++)
        total += g_array_index(run->launches, LaunchRecord, i).dynamic_shared;
    return total;
}

static bool succeeded(const Run *run)
{
    return run->end == RUN_EXITED && run->code == 0;
}

// Whether a program ended in failure of its own accord, as opposed to on a failed call or a bad access.
static bool fails_own_check(const Run *run)
{
    bool has_failed_call = false, carries_on = false;
    for (guint i = 0; i < run->calls->len; i++) {
        const RuntimeCall *call = &g_array_index(run->calls, RuntimeCall, i);
        carries_on |= has_failed_call && (call->kind == CALL_LAUNCH || call->kind == CALL_COPY);
        has_failed_call |= call->error != 0;
    }
    if (has_failed_call && !carries_on) return false;
    return run->end == RUN_EXITED ? run->code != 0 : run->end == RUN_CRASHED && run->code == SIGABRT;
}

// A guard takes away some accesses; an edit that takes away most has only switched the kernel off.
static bool does_as_much(const Run *run, const Run *original)
{
    const LaunchCounts *now = &run->counts, *before = &original->counts;
    return 2 * now->global_load_bytes >= before->global_load_bytes &&
           2 * (now->global_store_bytes + 4 * now->atomics) >= before->global_store_bytes + 4 * before->atomics;
}

// A refused launch or a host pointer keeps a kernel from showing its own faults, which are not the edit's doing.
static bool lets_kernel_run(const Baseline *baseline, const Run *run)
{
    static const EvidenceKind obstacles[] = {EVIDENCE_EMPTY_LAUNCH,          EVIDENCE_LAUNCH_THREADS,
                                             EVIDENCE_LAUNCH_EXTENT,         EVIDENCE_LAUNCH_SHARED,
                                             EVIDENCE_HOST_POINTER_ARGUMENT, EVIDENCE_WILD_ADDRESS};
    bool had_one = false;
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++) {
        if (evidence_find(run->evidence, obstacles[i])) return false;
        had_one |= evidence_find(baseline->run->evidence, obstacles[i]) != NULL;
    }
    return had_one && run->counts.threads;
}

static bool judge_replay(const Baseline *baseline, const Program *variants, int variant, Verdict *verdict)
{
    g_autoptr(EvidenceLog) evidence = recording_replay(baseline->recording, variants, variant);
    if (!evidence) return true;
    Location ignored;
    int faults = count_faults(evidence, &verdict->remaining);
    verdict->cured = !faults;
    verdict->progress = faults ? count_faults(baseline->run->evidence, &ignored) - faults : REMOVES_FAULT;
    return true;
}

bool baseline_judge(Baseline *baseline, const Program *variants, Runner *runner, int variant, Verdict *verdict,
                    GError **error)
{
    if (baseline->recording) return judge_replay(baseline, variants, variant, verdict);
    RunOptions options = baseline->options;
    options.variant = variant;
    g_autoptr(Run) run = runner_run(runner, &options, error);
    if (!run) return false;

    const Run *original = baseline->run;
    Location before = {0};
    int faults = count_faults(run->evidence, &verdict->remaining),
        old_faults = count_faults(original->evidence, &before);
    double waste = wasted_bytes(run->evidence), old_waste = wasted_bytes(original->evidence);
    bool leaks = evidence_find(run->evidence, EVIDENCE_LEAK) && !evidence_find(original->evidence, EVIDENCE_LEAK);
    bool now_succeeds = succeeded(run) && !succeeded(original);
    bool no_worse = succeeded(run) || (run->end == original->end && run->code == original->code);
    bool ran_whole = run->end != RUN_STOPPED && !evidence_find(run->evidence, EVIDENCE_PARTIAL_LAUNCH);
    if (fails_own_check(run)) g_atomic_int_set(&baseline->has_check, 1);
    verdict->cured = !faults && ran_whole &&
                     (now_succeeds || (no_worse && (old_faults ? waste <= old_waste : waste < old_waste / 2) &&
                                       does_as_much(run, original)));
    if (verdict->cured)
        verdict->progress =
            (now_succeeds ? NOW_SUCCEEDS : REMOVES_FAULT) + !leaks + 1 / (1 + waste) + THRIFT / (1.0 + outlay(run));
    else if (does_as_much(run, original))
        verdict->progress = (old_faults - faults) / (1.0 + old_faults) + (faults <= old_faults && waste < old_waste) +
                            0.5 * (faults && old_faults && !location_same_line(before, verdict->remaining));
    if (!verdict->cured && (no_worse || !ran_whole) && lets_kernel_run(baseline, run))
        *verdict = (Verdict){.cured = true, .progress = UNCOVERS_OTHERS, .remaining = verdict->remaining};
    return true;
}

bool baseline_is_settled(const Baseline *baseline, double progress)
{
    return progress >= NOW_SUCCEEDS || (progress >= REMOVES_FAULT && (succeeded(baseline->run) || baseline->recording));
}

bool baseline_approves(const Baseline *baseline, double progress)
{
    return baseline->has_check && (progress >= NOW_SUCCEEDS || (progress >= REMOVES_FAULT && succeeded(baseline->run)));
}

bool baseline_wastes_bytes(const Baseline *baseline)
{
    return wasted_bytes(baseline->run->evidence) > 0;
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
    if (evidence_find(run->evidence, EVIDENCE_ENDLESS_LOOP)) return (LaunchBudget){SPARE_STEPS / 8, RERUN_STEP_LIMIT};
    uint64_t block_steps = run->counts.steps / MAX(run->counts.blocks, 1);
    return (LaunchBudget){MIN(TRIAL_STEP_FACTOR * block_steps + SPARE_STEPS, 2 * RERUN_STEP_LIMIT),
                          MIN(TRIAL_STEP_FACTOR * run->counts.steps + 4 * SPARE_STEPS, 4 * RERUN_STEP_LIMIT)};
}

// Moving eight bytes takes about as long as a step, and so do the instructions of a small block.
static int affordable_trials(const Run *run)
{
    uint64_t affordable =
        8 * RERUN_STEP_LIMIT /
        (run->counts.steps + run->counts.instructions / 128 + (run->uploaded_bytes + run->downloaded_bytes) / 8 + 1);
    return CLAMP(affordable, FEWEST_TRIALS, MOST_TRIALS);
}

static bool is_worth_a_few_reruns(const Run *run)
{
    return run->counts.steps <= 2 * RERUN_STEP_LIMIT && run->uploaded_bytes <= 4 * RERUN_BYTE_LIMIT &&
           run->calls->len <= RERUN_CALL_LIMIT;
}

bool baseline_init(Baseline *baseline, const Program *program, const RunOptions *options, const Run *run,
                   GError **error)
{
    *baseline = (Baseline){.run = run,
                           .options = {.argv = options->argv,
                                       .input = options->input,
                                       .folder = options->folder,
                                       .account_bytes = true,
                                       .budget = trial_budget(run)},
                           .trial_limit = affordable_trials(run),
                           .has_check = fails_own_check(run)};
    if (evidence_find(run->evidence, EVIDENCE_ENDLESS_LOOP) && run->uploaded_bytes <= RERUN_BYTE_LIMIT / 16) {
        // Its steps say nothing of what a run that ends would take.
        baseline->trial_limit = REPLAY_TRIALS;
    } else if (is_slow_to_rerun(run)) {
        int launch = launch_to_record(run);
        GError *failure = NULL;
        if (launch >= 0) baseline->recording = recording_make(program, &baseline->options, launch, &failure);
        if (failure) {
            g_propagate_error(error, failure);
            return false;
        }
        baseline->trial_limit = baseline->recording ? REPLAY_TRIALS : is_worth_a_few_reruns(run) ? SLOW_TRIALS : 0;
    }
    baseline->options.cpu_seconds = TRIAL_CPU_SECONDS;
    // A wrong edit can keep the host's loop from ending. A run that a fault cut short is no measure of its length.
    if (succeeded(run) || baseline->has_check)
        baseline->options.call_limit = (int)(TRIAL_STEP_FACTOR * (run->calls->len + run->launch_count) + SPARE_CALLS);
    return true;
}

void baseline_clear(Baseline *baseline)
{
    g_clear_pointer(&baseline->recording, recording_free);
}
