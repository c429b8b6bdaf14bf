// Errors that the program does not notice: injected ones in a lab, and real ones in a whole program.
#include "diagnose/host.h"

// A helper that others call and check is not at fault: the caller that drops its result is.
static int blamed_frame(const GArray *injections, const RuntimeCall *call)
{
    int frame = 0;
    for (guint i = 0; i < injections->len; i++) {
        const Injection *other = &g_array_index(injections, Injection, i);
        if (other->outcome != FAILURE_HANDLED) continue;
        int shared = 0;
        while (shared + 1 < CALL_STACK_DEPTH && call->stack[shared + 1].line &&
               location_same_line(call->stack[shared], other->call->stack[shared]))
            shared++;
        frame = MAX(frame, shared);
    }
    return frame;
}

static const char *consequence(FailureOutcome outcome)
{
    switch (outcome) {
    case FAILURE_LATE: return "a kernel is launched before the error is returned";
    case FAILURE_PRINTED: return "the error is printed, but the function carries on and reports success";
    default: return "the function carries on and reports success";
    }
}

void explain_injections(const Subject *subject)
{
    const GArray *injections = subject->diagnosis->attempt->injections;
    Finding *finding = NULL;
    bool misses_launch = false;
    for (guint i = 0; i < injections->len; i++) {
        const Injection *injection = &g_array_index(injections, Injection, i);
        if (injection->outcome == FAILURE_HANDLED) continue;
        const RuntimeCall *call = injection->call;
        Excerpt where = excerpt_call(subject, call, blamed_frame(injections, call));
        bool is_launch = call->kind == CALL_LAUNCH;
        if (!finding)
            finding =
                add_error(subject, FINDING_UNCHECKED_ERROR, where, "if this %s fails, %s",
                          is_launch ? "launch" : say(subject, "`%s`", call->name), consequence(injection->outcome));
        add_label(finding, where,
                  injection->outcome == FAILURE_IGNORED ? "a failure here goes unnoticed"
                                                        : "a failure here does not stop the function");
        misses_launch |= is_launch && injection->outcome == FAILURE_IGNORED;
    }
    if (!finding) return;
    finding_note(finding,
                 "the grader made each allocation, copy and launch fail in turn, to see what the function does");
    if (misses_launch)
        finding_note(finding,
                     "a launch returns nothing, and `cudaDeviceSynchronize()` does not report one that never started");
    finding_help(finding, misses_launch
                              ? "ask `cudaGetLastError()` after each launch, and return the first error of any call"
                              : "test what each call returns, and return the first error at once");
}

// The first launch of a program that has neither of the two calls which report a refused one.
static const RuntimeCall *find_unchecked_launch(const Subject *subject)
{
    for (guint i = 0; i < subject->diagnosis->codes->len; i++) {
        const Code *code = subject->diagnosis->codes->pdata[i];
        Span all = {0, code->count};
        if (span_find(code, all, "cudaGetLastError") >= 0 || span_find(code, all, "cudaPeekAtLastError") >= 0)
            return NULL;
    }
    const LaunchRecord *first = subject_launch(subject, 0);
    return first ? subject_call(subject, first->call) : NULL;
}

void warn_of_ignored_errors(const Subject *subject)
{
    const Evidence *evidence = evidence_find(subject->run->evidence, EVIDENCE_IGNORED_ERROR);
    const RuntimeCall *call = evidence ? subject_call(subject, evidence->call) : find_unchecked_launch(subject);
    bool is_launch = call && call->kind == CALL_LAUNCH;
    // Beside an error, only a launch that really failed unseen is worth a word of its own.
    if (!call || (findings_have_error(subject->diagnosis->findings) && !(evidence && is_launch))) return;
    Excerpt where = excerpt_call(subject, call, 0);
    const char *message = evidence ? say(subject, "this %s fails with `%s`, and the program never notices",
                                         is_launch ? "launch" : say(subject, "`%s`", call->name), evidence->text)
                                   : "if this launch were refused, the program would never notice";
    Finding *finding =
        add_finding(subject, finding_new(FINDING_UNCHECKED_ERROR, SEVERITY_WARNING, where.at, "%s", message));
    add_label(finding, where, evidence ? "the error is lost here" : "nothing asks for this launch's error");
    finding_help(finding, is_launch
                              ? "ask `cudaGetLastError()` after each launch, and stop if it is not `cudaSuccess`"
                              : "test what each CUDA call returns, and print `cudaGetErrorString()` of any error");
}
