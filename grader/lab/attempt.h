// All the evidence about one compiled program in one lab. The score and the diagnosis are both read from it.
//
// Each of these costs points, and so needs an error finding: a case that failed (but for a skipped one, which follows
// from an earlier case or an unmet requirement), an unmet requirement, an injected failure that was not handled, and
// `frees`. Nothing else does.
#pragma once

#include "lab/answers.h"
#include "lab/counters.h"

enum { DEFAULT_SEED = 1 };

typedef enum {
    CASE_PASSED,
    CASE_FAULTY,       // the output is right, but the run has a fault or the function returned an error
    CASE_WRONG,        // the output is wrong, or the function never returned
    CASE_NOT_COMPUTED, // the output is right even when the kernels do nothing
    CASE_SKIPPED,      // smaller cases never ended, or a solution that is not parallel would take too long
} CaseVerdict;

typedef struct {
    const LabCase *lab_case;
    const CaseData *data;
    CaseVerdict verdict;
    Run *run;            // NULL if it was skipped; it has line costs if a requirement names the case
    GArray *comparisons; // Comparison, for each output; empty unless the function returned
} CaseAttempt;

// A requirement is judged only on cases whose output is right: the counts of a wrong run prove nothing.
typedef enum { REQUIREMENT_MET, REQUIREMENT_UNMET, REQUIREMENT_NOT_JUDGED } RequirementVerdict;

typedef struct {
    const Requirement *requirement;
    RequirementVerdict verdict;
    const CaseAttempt *measured_on; // it has a run; NULL if not judged
    double value, bound;
} RequirementAttempt;

typedef enum {
    FAILURE_HANDLED,
    FAILURE_LATE,    // it gave an error, but only after launching a kernel
    FAILURE_PRINTED, // it printed the error and carried on
    FAILURE_IGNORED,
} FailureOutcome;

// One call site that was made to fail: an allocation, a copy or a launch.
typedef struct {
    const RuntimeCall *call; // the site's first call in Attempt.injected_on's run
    FailureOutcome outcome;
} Injection;

typedef enum { FREES_RIGHT, FREES_LEAKED, FREES_INVALID, FREES_NOT_JUDGED } FreesVerdict;

typedef struct {
    uint64_t seed;
    int jobs;
    int variant;
} AttemptOptions;

typedef struct Attempt {
    const Lab *lab;
    const Submission *submission;
    const Program *program;
    Runner *runner;
    AttemptOptions options;

    CaseAttempt *cases;               // one for each of the lab's, smallest first
    RequirementAttempt *requirements; // likewise
    // These two are judged only where the lab gives points for them and some case has the right output.
    const CaseAttempt *injected_on; // NULL if there were no injections
    GArray *injections;             // Injection, in order of the calls
    FreesVerdict frees;
    const CaseAttempt *frees_on; // the smallest case that leaked or freed wrongly; otherwise NULL

    bool not_started;    // it is the stub, or it makes no CUDA call and writes no output
    bool missing_return; // what the function returns is rubbish, so it is ignored and no failure is injected
} Attempt;

// `program` compiled, and the first three must outlive the attempt. Returns NULL only if the grader failed.
Attempt *attempt_new(const Lab *lab, const Submission *submission, const Program *program,
                     const AttemptOptions *options, GError **error);
void attempt_free(Attempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)

// Whether the kernels computed the right output, with or without a fault.
static inline bool case_output_is_right(const CaseAttempt *tried)
{
    return tried->verdict == CASE_PASSED || tried->verdict == CASE_FAULTY;
}

// The first evidence of a fault that fails a case, or NULL. A wrong free costs the points for frees instead.
const Evidence *case_fault(const Attempt *attempt, const Run *run);

// The smallest case that ran and failed, or NULL. A hidden one is chosen only if no other failed.
const CaseAttempt *attempt_smallest_failure(const Attempt *attempt);

// What a case was run with. Change it, say to account for bytes, and give it to runner_run().
RunOptions attempt_run_options(const Attempt *attempt, const CaseAttempt *tried);
// Runs a case again, recording into `trace`.
Run *attempt_trace(const Attempt *attempt, const CaseAttempt *tried, Trace *trace, GError **error);

// How near one run came to passing.
typedef struct {
    bool passed;   // right output, no fault and cudaSuccess; it says nothing of leaks, error checks or requirements
    bool returned; // the function ran to its end
    bool leaked;
    int faults;               // items of evidence that are faults
    EvidenceKind first_fault; // if there are any
    Location first_fault_at;
    size_t right, elements; // over all outputs
} Nearness;

// Judges one variant of another program, made by compile_variants(), on one of this attempt's cases. With
// `stop_at_fault`, a faulty run ends early and has no right elements. Thread-safe.
bool attempt_judge_variant(const Attempt *attempt, Runner *runner, int variant, const CaseAttempt *tried,
                           bool stop_at_fault, Nearness *nearness, GError **error);
// The same measure of the attempt's own run.
Nearness attempt_nearness(const Attempt *attempt, const CaseAttempt *tried);
