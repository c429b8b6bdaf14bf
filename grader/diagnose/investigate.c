// A formula needs only one thread, so a large run is traced for a few witnesses: the first thread, those that the
// evidence names and, if it comes to provenance, the writer of a wrong element.
#include "diagnose/investigate.h"

#include "diagnose/causes.h"
#include "diagnose/kernel.h"

enum {
    NODE_LIMIT = 1500000,
    WHOLE_INSTRUCTIONS = 300000, // every thread of a run, or of a block, up to this size is traced
    OUTLINE_BYTES = 1 << 20,     // of accesses by other threads, up to which every block is traced
    MOST_WITNESSES = 8,
    FIRST_LAUNCHES = 8,
};

typedef struct {
    int launch; // -1 for all
    uint64_t block;
    int64_t thread; // -1 for all
} Witness;

typedef struct {
    Witness witnesses[MOST_WITNESSES];
    int count;
} Focus;

static bool is_symptom(const Evidence *evidence)
{
    bool is_collision = evidence->site.access != ACCESS_READ && evidence->other.access != ACCESS_READ;
    return evidence->kind == EVIDENCE_OUT_OF_BOUNDS || is_undefined_use(evidence) ||
           (evidence->kind == EVIDENCE_RACE && (is_collision || evidence->object.space != PTX_SHARED));
}

// A buffer that is copied back after each piece of the work has gaps only until the last.
static bool is_lasting_gap(const Subject *subject, const Evidence *evidence)
{
    if (evidence->kind != EVIDENCE_UNWRITTEN_COPY) return false;
    const RuntimeCall *copy = subject_call(subject, evidence->call);
    uint64_t copies = 0;
    FOR_EACH_CALL (call, subject->run)
        copies += copy && call->site == copy->site && call->from.object == evidence->object.id &&
                  call->from.offset == copy->from.offset;
    return evidence->count >= copies;
}

bool has_kernel_symptom(const Subject *subject)
{
    if (subject->run->counts.threads == 0 || evidence_find(subject->run->evidence, EVIDENCE_HOST_POINTER_ARGUMENT))
        return false;
    FOR_EACH_EVIDENCE (evidence, subject->run)
        if (is_symptom(evidence) ||
            (!subject->tried && (is_lasting_gap(subject, evidence) ||
                                 (evidence->kind == EVIDENCE_SAME_VALUE_RACE && evidence->object.space == PTX_GLOBAL))))
            return true;
    return subject_failed(subject);
}

static uint64_t linear(Dim3 position, Dim3 size)
{
    return position.x + (uint64_t)size.x * (position.y + (uint64_t)size.y * position.z);
}

static bool is_witness(int launch, uint64_t block, uint32_t thread, void *data)
{
    const Focus *focus = data;
    for (const Witness *witness = focus->witnesses; witness < focus->witnesses + focus->count; witness++)
        if ((witness->launch < 0 || witness->launch == launch) && witness->block == block &&
            (witness->thread < 0 || thread == UINT32_MAX || witness->thread == thread))
            return true;
    return false;
}

static bool has_witness(int launch, uint64_t block, void *focus)
{
    return is_witness(launch, block, UINT32_MAX, focus);
}

static Focus focus_on_evidence(const Subject *subject)
{
    Focus focus = {.witnesses = {{-1, 0, 0}}, .count = 1};
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        const LaunchRecord *launch = subject_launch(subject, evidence->launch);
        if (launch && launch->ran && is_symptom(evidence) && focus.count < MOST_WITNESSES - 1)
            focus.witnesses[focus.count++] = (Witness){evidence->launch, linear(evidence->site.block, launch->grid),
                                                       (int64_t)linear(evidence->site.thread, launch->block)};
    }
    return focus;
}

static Trace *trace_with_focus(const Subject *subject, Runner *runner, RunOptions options, Focus focus, GError **error)
{
    const LaunchCounts *counts = &subject->run->counts;
    g_autoptr(Trace) trace = trace_new();
    trace->node_limit = NODE_LIMIT;
    trace->filter_data = &focus;
    if (counts->instructions > WHOLE_INSTRUCTIONS) trace->wants_thread = is_witness;
    if (counts->global_load_bytes + counts->global_store_bytes + counts->shared_store_bytes > OUTLINE_BYTES) {
        trace->wants_block = has_witness;
        trace->skip_others = !subject->tried;
    }
    if (!subject->tried) {
        // What the host does after the launches that matter may be slow, and is of no use here.
        int last = focus.witnesses[focus.count > 1].launch;
        if (last >= FIRST_LAUNCHES) trace->only_launch = last;
        options.launch_limit = MAX(last + 1, (int)MIN(subject->run->launch_count, FIRST_LAUNCHES));
    }
    options.trace = trace;
    options.measure_costs = options.account_bytes = false;
    options.progress = NULL;
    g_autoptr(Run) run = runner_run(runner, &options, error);
    trace->filter_data = NULL;
    return run ? g_steal_pointer(&trace) : NULL;
}

Trace *trace_again(const Subject *subject, Runner *runner, const RunOptions *options, GError **error)
{
    return trace_with_focus(subject, runner, *options, focus_on_evidence(subject), error);
}

static bool follow_wrong_element(const Survey *survey, Runner *runner, const RunOptions *options, Finding *known_cause,
                                 GError **error)
{
    const Subject *subject = survey->subject;
    const TraceNode *store = trace_node(survey->trace, find_wrong_store(subject, survey->trace));
    if (!survey->trace->wants_thread || store->kind == TRACE_CONSTANT) {
        explain_provenance(survey, known_cause);
        return true;
    }
    const LaunchCounts *counts = &subject->run->counts;
    bool is_block_small = counts->instructions / counts->blocks <= WHOLE_INSTRUCTIONS / 4;
    Focus focus = {.witnesses = {{store->launch, store->block, is_block_small ? -1 : (int64_t)store->thread},
                                 {store->launch, store->block, 0}},
                   .count = 2};
    g_autoptr(Trace) trace = trace_with_focus(subject, runner, *options, focus, error);
    if (!trace) return false;
    g_autoptr(Survey) closer = survey_new(subject, trace);
    explain_provenance(closer, known_cause);
    return true;
}

Trace *investigate(const Subject *subject, Runner *runner, const RunOptions *options, GError **error)
{
    g_autoptr(Trace) trace = trace_again(subject, runner, options, error);
    if (!trace) return NULL;
    g_autoptr(Survey) survey = survey_new(subject, trace);
    explain_coordinates(survey);
    explain_strides(survey);
    explain_extents(survey);
    if (!find_spoiler(subject)) explain_idle_kernel(survey);

    Finding *cause = FIND_ERROR(subject, FINDING_INDEX_FORMULA, FINDING_WRONG_RESULT);
    bool wants_provenance =
        cause ? g_hash_table_lookup(subject->diagnosis->seen_on, cause) == subject->tried : !find_spoiler(subject);
    if (subject->tried && subject_failed(subject) && wants_provenance &&
        !follow_wrong_element(survey, runner, options, cause, error))
        return NULL;
    return g_steal_pointer(&trace);
}
