#include "diagnose/investigate.h"

#include "diagnose/causes.h"
#include "diagnose/kernel.h"

enum { NODE_LIMIT = 1500000 };

static bool is_symptom(const Evidence *evidence)
{
    bool is_collision = evidence->site.access != ACCESS_READ && evidence->other.access != ACCESS_READ;
    return evidence->kind == EVIDENCE_OUT_OF_BOUNDS || is_undefined_use(evidence) ||
           (evidence->kind == EVIDENCE_RACE && (is_collision || evidence->object.space != PTX_SHARED));
}

bool has_kernel_symptom(const Subject *subject)
{
    if (subject->run->counts.threads == 0) return false;
    FOR_EACH_EVIDENCE (evidence, subject->run)
        if (is_symptom(evidence) || (evidence->kind == EVIDENCE_UNWRITTEN_COPY && !subject->tried)) return true;
    return subject_failed(subject);
}

static uint64_t linear(Dim3 position, Dim3 size)
{
    return position.x + (uint64_t)size.x * (position.y + (uint64_t)size.y * position.z);
}

Trace *trace_again(const Subject *subject, Runner *runner, RunOptions options, GError **error)
{
    g_autoptr(Trace) trace = trace_new();
    trace->node_limit = NODE_LIMIT;
    if (subject->run->counts.instructions > NODE_LIMIT) {
        trace->only_block = 0;
        FOR_EACH_EVIDENCE (evidence, subject->run) {
            const LaunchRecord *launch = subject_launch(subject, evidence->launch);
            if (evidence->kind != EVIDENCE_OUT_OF_BOUNDS || !launch) continue;
            trace->only_block = (int64_t)linear(evidence->site.block, launch->grid);
            break;
        }
    }
    options.trace = trace;
    options.measure_costs = options.account_bytes = false;
    options.progress = NULL;
    g_autoptr(Run) run = runner_run(runner, &options, error);
    return run ? g_steal_pointer(&trace) : NULL;
}

void investigate(const Subject *subject, const Trace *trace)
{
    Finding *earlier = find_spoiler(subject);
    g_autoptr(Survey) survey = survey_new(subject, trace);
    explain_coordinates(survey);
    explain_strides(survey);
    explain_extents(survey);

    Finding *cause = FIND_ERROR(subject, FINDING_INDEX_FORMULA, FINDING_WRONG_RESULT);
    if (cause && g_hash_table_lookup(subject->diagnosis->seen_on, cause) == subject->tried)
        explain_provenance(survey, cause);
    else if (!earlier && !find_spoiler(subject))
        explain_provenance(survey, NULL);
}
