// Gathers an attempt's evidence in rounds of parallel runs: the first cases, the other light ones, and the heavy ones.
// What a round shows decides the next: whether its cases are worth running, and on which case to inject failures.
// Every decision is made from finished rounds, so the evidence is the same for any number of jobs.
#include "lab/attempt.h"

#include "base/code.h"
#include "base/parallel.h"
#include "base/paths.h"

#include <math.h>

// A case with more work than this is heavy.
enum { LIGHT_WORK = 1 << 22 };
enum { LIGHT_CPU_SECONDS = 2, HEAVY_CPU_SECONDS = 10 };
// One endless case may be a corner that the others lack. After this many, the larger ones are skipped.
enum { ENDLESS_CASE_LIMIT = 2 };
enum { INJECTION_LIMIT = 64 };
// With at least this many outputs, repeated work and less parallelism than this show that threads copy each other.
enum { WITNESS_OUTPUTS = 128, WITNESS_REPEATS = 4, WITNESS_PARALLELISM = 4 };

// Steps that a block may take: enough for one thread to do all the work through helper functions, plus enough for the
// largest tiles to be worked through, mostly empty, on the smallest matrix.
enum { STEPS_FOR_WORK = 6, STEPS_FOR_TERM = 1 << 12, SPARE_BLOCK_STEPS = 1 << 19 };
// Enough for a copy and a launch at every step of the work, up to a limit.
enum { CALLS_FOR_WORK = 8, SPARE_CALLS = 10000, CALL_LIMIT = 200000 };
// A grid may be far larger than it needs to be.
enum { SPARE_LAUNCH_STEPS = 1 << 24 };

// Tasks are the cases from `first_case`, then the injections.
typedef struct {
    Attempt *attempt;
    int first_case, case_count;
    int *endless;    // for each of the lab's cases; atomic
    GError **errors; // for each task
} Round;

static bool requirement_names(const Requirement *requirement, int case_index)
{
    for (guint i = 0; i < requirement->cases->len; i++)
        if (g_array_index(requirement->cases, int, i) == case_index) return true;
    return false;
}

RunOptions attempt_run_options(const Attempt *attempt, const CaseAttempt *tried)
{
    const Lab *lab = attempt->lab;
    const LabCase *lab_case = tried->lab_case;
    double terms = fmin(expression_value(lab->terms, lab_case->scalars), 1 << 11);
    uint64_t block_steps = (uint64_t)(STEPS_FOR_WORK * lab_case->work + STEPS_FOR_TERM * terms) + SPARE_BLOCK_STEPS;
    RunOptions options = {.variant = attempt->options.variant,
                          .arguments = tried->data->arguments,
                          .argument_count = lab->signature.count,
                          .budget = {block_steps, block_steps + SPARE_LAUNCH_STEPS},
                          .call_limit = (int)fmin(CALLS_FOR_WORK * lab_case->work + SPARE_CALLS, CALL_LIMIT),
                          .cpu_seconds = lab_case->work > LIGHT_WORK ? HEAVY_CPU_SECONDS : LIGHT_CPU_SECONDS};
    return options;
}

static bool is_wrong_free(const Evidence *evidence)
{
    return evidence->kind == EVIDENCE_DOUBLE_FREE || evidence->kind == EVIDENCE_INVALID_FREE;
}

// A kernel may compute rubbish in the padding of a buffer that the host fetches whole and then trims.
static bool is_undefined_padding(const Run *run, const Evidence *evidence)
{
    if (evidence->kind != EVIDENCE_UNDEFINED_RESULT || !run->outputs->len) return false;
    bool has_call = evidence->call >= 0 && evidence->call < (int)run->calls->len;
    if (has_call && g_array_index(run->calls, RuntimeCall, evidence->call).to.argument >= 0) return false;
    uint64_t wanted = 0;
    for (guint i = 0; i < run->outputs->len; i++)
        if (run->outputs->pdata[i]) wanted += g_bytes_get_size(run->outputs->pdata[i]);
    return run->downloaded_bytes >= wanted + evidence->amount * evidence->count;
}

static bool is_fault(const Run *run, const Evidence *evidence)
{
    return evidence_is_fault(evidence) && !is_undefined_padding(run, evidence);
}

const Evidence *case_fault(const Attempt *attempt, const Run *run)
{
    for (guint i = 0; i < run->evidence->items->len; i++) {
        const Evidence *evidence = &g_array_index(run->evidence->items, Evidence, i);
        if (is_fault(run, evidence) && !(is_wrong_free(evidence) && attempt->lab->points.frees)) return evidence;
    }
    return NULL;
}

static bool returned_success(const Attempt *attempt, const Run *run)
{
    return run->end == RUN_RETURNED && (run->code == 0 || attempt->missing_return);
}

static bool never_ended(const Run *run)
{
    const Evidence *limit = evidence_find(run->evidence, EVIDENCE_RESOURCE_LIMIT);
    return evidence_find(run->evidence, EVIDENCE_ENDLESS_LOOP) || evidence_find(run->evidence, EVIDENCE_HOST_TIMEOUT) ||
           evidence_find(run->evidence, EVIDENCE_PARTIAL_LAUNCH) || (limit && run->end == RUN_STOPPED);
}

// An output of zeros, or one that equals an input, can be right with no kernel although the solution is honest.
static bool needs_computing(const Lab *lab, const CaseData *data, int output)
{
    for (int i = 0; i < lab->signature.count; i++) {
        const RunArgument *input = &data->arguments[i];
        if (input->role == PARAMETER_INPUT && input->size == data->arguments[output].size &&
            memcmp(input->bytes, data->expected[output], input->size) == 0)
            return false;
    }
    for (size_t i = 0; i < lab_element_count(data->lab_case, output); i++)
        if (element_get(lab->signature.parameters[output].type, data->expected[output], i) != 0) return true;
    return false;
}

static bool shows_who_computed(const Lab *lab, const CaseData *data)
{
    for (int i = 0; i < lab->signature.count; i++)
        if (data->expected[i] && needs_computing(lab, data, i)) return true;
    return false;
}

static bool check_kernels_matter(const Attempt *attempt, CaseAttempt *tried, GError **error)
{
    if (!shows_who_computed(attempt->lab, tried->data)) return true;
    RunOptions options = attempt_run_options(attempt, tried);
    options.mute_kernels = true;
    g_autoptr(Run) run = runner_run(attempt->runner, &options, error);
    if (!run) return false;
    g_autoptr(GArray) comparisons = compare_outputs(attempt->lab, tried->data, run->outputs);
    for (guint i = 0; i < comparisons->len; i++) {
        const Comparison *muted = &g_array_index(comparisons, Comparison, i);
        if (muted->right == lab_element_count(tried->lab_case, muted->parameter) &&
            needs_computing(attempt->lab, tried->data, muted->parameter))
            tried->verdict = CASE_NOT_COMPUTED;
    }
    return true;
}

// If the host computed every right output that can show it, the others get no benefit of the doubt.
static void spread_not_computed(Attempt *attempt)
{
    bool any_by_host = false;
    for (int i = 0; i < attempt->lab->case_count; i++) {
        const CaseAttempt *tried = &attempt->cases[i];
        if (case_output_is_right(tried) && shows_who_computed(attempt->lab, tried->data)) return;
        any_by_host |= tried->verdict == CASE_NOT_COMPUTED;
    }
    if (!any_by_host) return;
    for (int i = 0; i < attempt->lab->case_count; i++)
        if (case_output_is_right(&attempt->cases[i])) attempt->cases[i].verdict = CASE_NOT_COMPUTED;
    attempt->injected_on = NULL;
    g_array_set_size(attempt->injections, 0);
}

static bool run_case(const Attempt *attempt, int index, GError **error)
{
    const Lab *lab = attempt->lab;
    CaseAttempt *tried = &attempt->cases[index];
    if (!(tried->data = lab_case_data(lab, tried->lab_case, attempt->options.seed, error))) return false;
    RunOptions options = attempt_run_options(attempt, tried);
    for (int i = 0; i < lab->requirement_count; i++) {
        if (!requirement_names(&lab->requirements[i], index)) continue;
        options.measure_costs = true;
        options.exact_costs |= lab->requirements[i].counter->blame != NULL;
    }
    if (!(tried->run = runner_run(attempt->runner, &options, error))) return false;

    tried->comparisons = compare_outputs(lab, tried->data, tried->run->outputs);
    if (!comparisons_right(tried->comparisons)) {
        tried->verdict = CASE_WRONG;
        return true;
    }
    bool is_clean = returned_success(attempt, tried->run) && !case_fault(attempt, tried->run);
    tried->verdict = is_clean ? CASE_PASSED : CASE_FAULTY;
    return check_kernels_matter(attempt, tried, error);
}

static FailureOutcome judge_failure(const Run *run, CallKind kind)
{
    if (run->failed_call < 0) return FAILURE_HANDLED;
    // An abort, by assert() or an exception, is a non-zero exit too.
    bool gave_error = run->end == RUN_CRASHED || run->end == RUN_STOPPED || run->code != 0;
    if (gave_error) return kind != CALL_LAUNCH && run->launched_after_failure ? FAILURE_LATE : FAILURE_HANDLED;
    return run->printed_after_failure ? FAILURE_PRINTED : FAILURE_IGNORED;
}

static bool run_injection(const Attempt *attempt, Injection *injection, GError **error)
{
    RunOptions options = attempt_run_options(attempt, attempt->injected_on);
    options.failing_site = injection->call->site;
    g_autoptr(Run) run = runner_run(attempt->runner, &options, error);
    if (run) injection->outcome = judge_failure(run, injection->call->kind);
    return run != NULL;
}

static bool follows_endless_cases(const Round *round, int index)
{
    int count = 0;
    for (int i = 0; i < index; i++) count += g_atomic_int_get(&round->endless[i]);
    return count >= ENDLESS_CASE_LIMIT;
}

static void run_task(int task, void *data)
{
    Round *round = data;
    Attempt *attempt = round->attempt;
    int index = round->first_case + task;
    if (task >= round->case_count)
        run_injection(attempt, &g_array_index(attempt->injections, Injection, task - round->case_count),
                      &round->errors[task]);
    else if (!follows_endless_cases(round, index) && run_case(attempt, index, &round->errors[task]))
        g_atomic_int_set(&round->endless[index], never_ended(attempt->cases[index].run));
}

static void forget_case(CaseAttempt *tried)
{
    g_clear_pointer(&tried->comparisons, g_array_unref);
    g_clear_pointer(&tried->run, run_free);
    tried->verdict = CASE_SKIPPED;
}

static const CaseAttempt *smallest_with_verdict(const Attempt *attempt, CaseVerdict verdict)
{
    for (int i = 0; i < attempt->lab->case_count; i++)
        if (attempt->cases[i].verdict == verdict && attempt->cases[i].run->launch_count) return &attempt->cases[i];
    return NULL;
}

// Lists the call sites to fail, once there is a case to do it on. Returns how many it added.
static int plan_injections(Attempt *attempt)
{
    if (attempt->injected_on || attempt->missing_return || !attempt->lab->points.error_handling) return 0;
    attempt->injected_on = smallest_with_verdict(attempt, CASE_PASSED);
    if (!attempt->injected_on) attempt->injected_on = smallest_with_verdict(attempt, CASE_FAULTY);
    if (!attempt->injected_on) return 0;

    const GArray *calls = attempt->injected_on->run->calls;
    int last_site = 0;
    for (guint i = 0; i < calls->len && attempt->injections->len < INJECTION_LIMIT; i++) {
        Injection injection = {.call = &g_array_index(calls, RuntimeCall, i)};
        if (injection.call->site <= last_site) continue;
        last_site = injection.call->site;
        CallKind kind = injection.call->kind;
        if (kind == CALL_ALLOCATE || kind == CALL_COPY || kind == CALL_LAUNCH)
            g_array_append_val(attempt->injections, injection);
    }
    return (int)attempt->injections->len;
}

// Runs the cases from `first` up to `end`, and the injections that earlier rounds have made possible.
static bool run_round(Round *round, int first, int end, GError **error)
{
    round->first_case = first;
    round->case_count = end - first;
    int task_count = round->case_count + plan_injections(round->attempt);
    g_autofree GError **errors = round->errors = g_new0(GError *, task_count + 1);
    parallel_for(task_count, round->attempt->options.jobs, run_task, round);

    // A case may have started before the smaller ones were seen not to end.
    for (int i = first; i < end; i++)
        if (follows_endless_cases(round, i)) forget_case(&round->attempt->cases[i]);
    bool failed = false;
    for (int i = 0; i < task_count; i++) {
        if (!errors[i]) continue;
        g_propagate_error(failed ? NULL : error, errors[i]);
        failed = true;
    }
    return !failed;
}

static RequirementAttempt measure_requirement(const Requirement *requirement, const CaseAttempt *tried)
{
    double value = counter_value(requirement->counter, tried->run, tried->lab_case);
    double bound = expression_value(requirement->bound, tried->lab_case->scalars);
    bool met = requirement->is_minimum ? value >= bound : value <= bound;
    return (RequirementAttempt){requirement, met ? REQUIREMENT_MET : REQUIREMENT_UNMET, tried, value, bound};
}

static RequirementAttempt judge_requirement(const Attempt *attempt, const Requirement *requirement)
{
    RequirementAttempt judged = {.requirement = requirement, .verdict = REQUIREMENT_NOT_JUDGED};
    for (guint i = 0; i < requirement->cases->len && judged.verdict != REQUIREMENT_UNMET; i++) {
        const CaseAttempt *tried = &attempt->cases[g_array_index(requirement->cases, int, i)];
        if (case_output_is_right(tried)) judged = measure_requirement(requirement, tried);
    }
    return judged;
}

static size_t output_count(const Lab *lab, const LabCase *lab_case)
{
    size_t count = 0;
    for (int i = 0; i < lab->signature.count; i++)
        if (lab->signature.parameters[i].role == PARAMETER_OUTPUT) count += lab_element_count(lab_case, i);
    return count;
}

// A kernel in which every thread does all the work outruns any budget, but its loops do end. If a smaller case shows
// that, the requirement is measured there instead.
static void judge_repeated_work(const Attempt *attempt, RequirementAttempt *judged)
{
    const CaseAttempt *witness = NULL;
    size_t most = WITNESS_OUTPUTS;
    bool any_endless = false;
    for (int i = 0; i < attempt->lab->case_count; i++) {
        const CaseAttempt *tried = &attempt->cases[i];
        any_endless |= tried->run && never_ended(tried->run);
        if (!case_output_is_right(tried) || tried->lab_case->hidden ||
            output_count(attempt->lab, tried->lab_case) < most)
            continue;
        witness = tried;
        most = output_count(attempt->lab, tried->lab_case);
    }
    if (!any_endless || !witness || counter_repeats(witness->run, witness->lab_case) < WITNESS_REPEATS) return;
    RequirementAttempt there = measure_requirement(judged->requirement, witness);
    if (there.verdict == REQUIREMENT_UNMET && there.value < WITNESS_PARALLELISM) *judged = there;
}

// Returns whether the submission is not parallel. That explains the cases that took too long, which count as skipped.
static bool judge_requirements(Attempt *attempt)
{
    bool is_serial = false;
    for (int i = 0; i < attempt->lab->requirement_count; i++) {
        const Requirement *requirement = &attempt->lab->requirements[i];
        RequirementAttempt *judged = &attempt->requirements[i];
        *judged = judge_requirement(attempt, requirement);
        if (requirement->counter != counter_find("parallelism") || !requirement->is_minimum) continue;
        if (judged->verdict == REQUIREMENT_NOT_JUDGED) judge_repeated_work(attempt, judged);
        is_serial |= judged->verdict == REQUIREMENT_UNMET;
    }
    for (int i = 0; i < attempt->lab->case_count && is_serial; i++)
        if (attempt->cases[i].verdict == CASE_WRONG && never_ended(attempt->cases[i].run))
            forget_case(&attempt->cases[i]);
    return is_serial;
}

static bool run_rounds(Attempt *attempt, GError **error)
{
    const Lab *lab = attempt->lab;
    g_autofree int *endless = g_new0(int, lab->case_count);
    Round round = {.attempt = attempt, .endless = endless};
    int light = 0;
    while (light < lab->case_count && lab->cases[light].work <= LIGHT_WORK) light++;
    int first = MIN(light, ENDLESS_CASE_LIMIT);
    if (!run_round(&round, 0, first, error) || !run_round(&round, first, light, error)) return false;
    if (!judge_requirements(attempt) && light < lab->case_count) {
        if (!run_round(&round, light, lab->case_count, error)) return false;
        judge_requirements(attempt);
    }
    // The injections, if no earlier round had a case for them.
    return run_round(&round, 0, 0, error);
}

// A function that gives up on an error need not free what it holds.
static FreesVerdict judge_case_frees(const Attempt *attempt, const Run *run)
{
    for (guint i = 0; i < run->evidence->items->len; i++)
        if (is_wrong_free(&g_array_index(run->evidence->items, Evidence, i))) return FREES_INVALID;
    return returned_success(attempt, run) && evidence_find(run->evidence, EVIDENCE_LEAK) ? FREES_LEAKED : FREES_RIGHT;
}

static void judge_frees(Attempt *attempt)
{
    attempt->frees = FREES_NOT_JUDGED;
    for (int i = 0; i < attempt->lab->case_count && attempt->lab->points.frees && !attempt->frees_on; i++) {
        if (!case_output_is_right(&attempt->cases[i])) continue;
        attempt->frees = judge_case_frees(attempt, attempt->cases[i].run);
        if (attempt->frees != FREES_RIGHT) attempt->frees_on = &attempt->cases[i];
    }
}

// The text without comments or blanks.
static char *bare_code(const char *text)
{
    char *code = code_mask(text), *end = code;
    for (const char *next = code; *next; next++)
        if (!g_ascii_isspace(*next)) *end++ = *next;
    *end = '\0';
    return code;
}

static bool did_nothing(const Attempt *attempt, const CaseAttempt *tried)
{
    const Run *run = tried->run;
    if (!run || run->end != RUN_RETURNED || run->calls->len || case_fault(attempt, run)) return false;
    for (guint i = 0; i < tried->comparisons->len; i++) {
        const Comparison *comparison = &g_array_index(tried->comparisons, Comparison, i);
        if (comparison->right || comparison->wrong) return false;
    }
    return true;
}

static bool has_only_empty_kernels(const char *bare)
{
    for (const char *at = bare; (at = strstr(at, "__global__")); at++)
        if (!g_str_has_prefix(at + strcspn(at, "{"), "{}")) return false;
    return strstr(bare, "__global__") != NULL;
}

// In a clone or a handout the student edits the stub itself, and then being equal to it says nothing.
static bool is_not_started(const Attempt *attempt)
{
    bool idle = true;
    for (int i = 0; i < attempt->lab->case_count; i++) {
        if (case_output_is_right(&attempt->cases[i])) return false;
        idle &= did_nothing(attempt, &attempt->cases[i]);
    }
    const Source *source = submission_source(attempt->submission, 0);
    g_autofree char *stub = bare_code(attempt->lab->stub_text), *submitted = bare_code(source->text);
    if (paths_same_file(source->name, attempt->lab->stub)) return idle || has_only_empty_kernels(submitted);
    return idle || g_str_equal(stub, submitted);
}

Attempt *attempt_new(const Lab *lab, const Submission *submission, const Program *program,
                     const AttemptOptions *options, GError **error)
{
    const Finding *missing_return = findings_find(program->findings, FINDING_MISSING_RETURN);
    g_autoptr(Attempt) attempt = g_new(Attempt, 1);
    *attempt = (Attempt){.lab = lab,
                         .submission = submission,
                         .program = program,
                         .runner = runner_new(program),
                         .options = *options,
                         .cases = g_new(CaseAttempt, lab->case_count),
                         .requirements = g_new(RequirementAttempt, lab->requirement_count),
                         .injections = g_array_new(FALSE, FALSE, sizeof(Injection)),
                         .missing_return = missing_return && missing_return->severity == SEVERITY_ERROR};
    for (int i = 0; i < lab->case_count; i++)
        attempt->cases[i] = (CaseAttempt){.lab_case = &lab->cases[i], .verdict = CASE_SKIPPED};
    if (!run_rounds(attempt, error)) return NULL;

    for (int i = 0; i < lab->case_count; i++)
        if (!attempt->cases[i].run) attempt->cases[i].comparisons = g_array_new(FALSE, FALSE, sizeof(Comparison));
    spread_not_computed(attempt);
    judge_frees(attempt);
    attempt->not_started = is_not_started(attempt);
    return g_steal_pointer(&attempt);
}

void attempt_free(Attempt *attempt)
{
    for (int i = 0; i < attempt->lab->case_count; i++) forget_case(&attempt->cases[i]);
    g_free(attempt->cases);
    g_free(attempt->requirements);
    g_array_unref(attempt->injections);
    runner_free(attempt->runner);
    g_free(attempt);
}

const CaseAttempt *attempt_smallest_failure(const Attempt *attempt)
{
    const CaseAttempt *hidden = NULL;
    for (int i = 0; i < attempt->lab->case_count; i++) {
        const CaseAttempt *tried = &attempt->cases[i];
        if (!tried->run || tried->verdict == CASE_PASSED) continue;
        if (!tried->lab_case->hidden) return tried;
        if (!hidden) hidden = tried;
    }
    return hidden;
}

Run *attempt_trace(const Attempt *attempt, const CaseAttempt *tried, Trace *trace, GError **error)
{
    RunOptions options = attempt_run_options(attempt, tried);
    options.trace = trace;
    return runner_run(attempt->runner, &options, error);
}

static Nearness measure_nearness(const Attempt *attempt, const LabCase *lab_case, const Run *run,
                                 const GArray *comparisons)
{
    Nearness nearness = {.returned = run->end == RUN_RETURNED,
                         .leaked = evidence_find(run->evidence, EVIDENCE_LEAK) != NULL};
    for (guint i = 0; i < run->evidence->items->len; i++) {
        const Evidence *evidence = &g_array_index(run->evidence->items, Evidence, i);
        if (!is_fault(run, evidence) || nearness.faults++) continue;
        nearness.first_fault = evidence->kind;
        nearness.first_fault_at = evidence->site.at;
    }
    nearness.elements = output_count(attempt->lab, lab_case);
    for (guint i = 0; i < comparisons->len; i++) nearness.right += g_array_index(comparisons, Comparison, i).right;
    nearness.passed = returned_success(attempt, run) && !nearness.faults && nearness.right == nearness.elements;
    return nearness;
}

bool attempt_judge_variant(const Attempt *attempt, Runner *runner, int variant, const CaseAttempt *tried,
                           bool stop_at_fault, Nearness *nearness, GError **error)
{
    // A skipped case may have no data yet.
    CaseAttempt again = {.lab_case = tried->lab_case};
    if (!(again.data = lab_case_data(attempt->lab, again.lab_case, attempt->options.seed, error))) return false;
    RunOptions options = attempt_run_options(attempt, &again);
    options.variant = variant;
    options.stop_at_fault = stop_at_fault;
    g_autoptr(Run) run = runner_run(runner, &options, error);
    if (!run) return false;
    g_autoptr(GArray) comparisons = compare_outputs(attempt->lab, again.data, run->outputs);
    *nearness = measure_nearness(attempt, again.lab_case, run, comparisons);
    return true;
}

Nearness attempt_nearness(const Attempt *attempt, const CaseAttempt *tried)
{
    return tried->run ? measure_nearness(attempt, tried->lab_case, tried->run, tried->comparisons) : (Nearness){0};
}
