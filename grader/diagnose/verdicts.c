#include "diagnose/verdicts.h"

#include "diagnose/host.h"
#include "diagnose/kernel.h"
#include "diagnose/layout.h"

#include <math.h>
#include <string.h>

static Excerpt excerpt_function(const Subject *subject, const char *name)
{
    const GPtrArray *codes = subject->diagnosis->codes;
    FunctionSyntax function;
    for (guint i = 0; i < codes->len; i++)
        if (syntax_function_named(codes->pdata[i], name, &function))
            return excerpt_token(codes->pdata[i], function.name);
    return (Excerpt){.code = codes->pdata[0]};
}

static Excerpt excerpt_entry(const Subject *subject)
{
    return excerpt_function(subject, subject->diagnosis->attempt->lab->signature.name);
}

// The kernel that the run launched last, or else the lab's function.
static Excerpt excerpt_kernel(const Subject *subject)
{
    const LaunchRecord *launch = subject_launch(subject, (int)subject->run->launches->len - 1);
    Excerpt kernel = launch ? excerpt_function(subject, launch->kernel->source_name) : (Excerpt){0};
    return kernel.at.line ? kernel : excerpt_entry(subject);
}

// The first TODO that is left, or else `otherwise`.
static Excerpt excerpt_todo(const Subject *subject, Excerpt otherwise)
{
    const char *text = submission_source(subject->diagnosis->submission, 0)->text, *todo = strstr(text, "TODO");
    Location at = {.line = 1};
    for (; todo && text < todo; text++) at.line += *text == '\n';
    return todo ? (Excerpt){.code = subject_code(subject, at), .at = at} : otherwise;
}

void explain_not_started(const Subject *subject)
{
    const Lab *lab = subject->diagnosis->attempt->lab;
    Excerpt where = excerpt_todo(subject, excerpt_entry(subject));
    Finding *finding =
        add_error(subject, FINDING_NOT_STARTED, where, "`%s` does not do anything yet", lab->signature.name);
    add_label(finding, where, "begin here");
    finding_help(finding, "%s",
                 lab->hints[FINDING_NOT_STARTED] ? lab->hints[FINDING_NOT_STARTED]
                                                 : "fill in the parts marked TODO, and grade again");
}

static const char *say_wrong_output(const Subject *subject, const Comparison *output)
{
    size_t first = output->first_bad, bad = output->wrong + output->untouched + output->poison;
    const char *cell = say_cell(subject, output->parameter, (int64_t)first);
    const char *share =
        say(subject, "%s of the %s of `%s` %s wrong", say_number(subject, bad),
            say_count(subject, bad + output->right, "element"), output->shape.name, bad == 1 ? "is" : "are");
    if (bad + output->right == 1) share = say(subject, "`%s` is wrong", output->shape.name);
    if (output->outcomes[first] == ELEMENT_UNTOUCHED) return say(subject, "%s: %s is never set", share, cell);
    if (output->outcomes[first] == ELEMENT_POISON || evidence_find(subject->run->evidence, EVIDENCE_UNDEFINED_RESULT))
        return say(subject, "%s: %s holds no computed value", share, cell);
    return say(subject, "%s: %s is %.7g where it should be %.7g", share, cell,
               element_get(output->type, output->actual, first), element_get(output->type, output->expected, first));
}

// Work in progress needs to be told what comes next, not what is wrong with it.
static Finding *explain_unfinished(const Subject *subject)
{
    const LaunchRecord *launch = subject_launch(subject, 0);
    Excerpt where = launch ? excerpt_kernel(subject) : excerpt_entry(subject);
    Finding *finding =
        add_error(subject, FINDING_WRONG_RESULT, where,
                  launch ? "`%s` does not store anything yet" : "`%s` launches no kernel yet",
                  launch ? launch->kernel->source_name : subject->diagnosis->attempt->lab->signature.name);
    add_label(finding, where, "so the output is never computed");
    add_label(finding, excerpt_todo(subject, where), "the first TODO that is left");
    finding_help(finding,
                 launch ? "go on with the kernel: each thread should store its own element of the output"
                        : "go on with the host code: copy the inputs, launch the kernel, and copy the output back");
    return finding;
}

static Finding *explain_wrong_output(const Subject *subject, const Comparison *output)
{
    const LaunchCounts *counts = &subject->run->counts;
    if (counts->global_store_bytes == 0 && counts->atomics == 0 && output->right == 0)
        return explain_unfinished(subject);
    Excerpt where = output->untouched ? excerpt_entry(subject) : excerpt_kernel(subject);
    Finding *finding = add_error(subject, FINDING_WRONG_RESULT, where, "%s", say_wrong_output(subject, output));
    add_label(finding, where, "the output comes from here");
    finding_help(finding,
                 "follow that element by hand: which thread computes it, from what, and how it gets back to the host");
    return finding;
}

static Finding *explain_failure_code(const Subject *subject)
{
    const Run *run = subject->run;
    const RuntimeCall *failed = NULL;
    FOR_EACH_CALL (call, run)
        if (call->error && !failed) failed = call;
    Excerpt where = failed ? excerpt_call(subject, failed, 0) : excerpt_entry(subject);
    const char *name = subject->diagnosis->attempt->lab->signature.name;
    Finding *finding = add_error(subject, FINDING_WRONG_RESULT, where,
                                 run->end == RUN_RETURNED ? "`%s` returns error %d, not `cudaSuccess`"
                                                          : "`%s` ends the program with status %d instead of returning",
                                 name, run->code);
    add_label(finding, where, failed ? "this call fails first" : "no CUDA call has failed");
    finding_help(finding,
                 failed ? "check this call's arguments"
                        : "return `cudaSuccess` when all went well, and check the sense of each test for an error");
    return finding;
}

void explain_outcome(const Subject *subject)
{
    const Run *run = subject->run;
    Finding *cause = find_spoiler(subject);
    bool has_failure_code = run->end == RUN_EXITED ||
                            (run->end == RUN_RETURNED && run->code && !subject->diagnosis->attempt->missing_return);
    if (subject->tried->verdict == CASE_NOT_COMPUTED) return;
    if (run->end == RUN_CRASHED && !cause && !FIND_ERROR(subject, FINDING_INVALID_FREE)) explain_abort(subject);
    if (has_failure_code && !cause && !FIND_ERROR(subject, FINDING_INVALID_FREE)) explain_failure_code(subject);
    for (guint i = 0; i < subject->tried->comparisons->len && !has_failure_code; i++) {
        const Comparison *output = &g_array_index(subject->tried->comparisons, Comparison, i);
        if (output->wrong + output->untouched + output->poison == 0) continue;
        if (!cause)
            explain_wrong_output(subject, output);
        else if (g_hash_table_lookup(subject->diagnosis->seen_on, cause) == subject->tried && cause->notes->len < 2)
            finding_note(cause, "as a result, %s", say_wrong_output(subject, output));
        return;
    }
}

static Excerpt excerpt_culprit(const Subject *subject, const Counter *counter)
{
    const GArray *costs = subject->run->line_costs;
    const LineCost *worst = NULL;
    for (guint i = 0; counter->blame && costs && i < costs->len; i++) {
        const LineCost *cost = &g_array_index(costs, LineCost, i);
        if (counter->blame(cost) > (worst ? counter->blame(worst) : 0)) worst = cost;
    }
    if (worst) return excerpt_statement(subject, (Location){worst->at.file, worst->at.line, 0});
    if (counter != counter_find("uploaded_bytes")) return excerpt_kernel(subject);

    const RuntimeCall *largest = NULL;
    FOR_EACH_CALL (call, subject->run)
        if (call->kind == CALL_COPY && call->to.object && (!largest || call->size >= largest->size)) largest = call;
    return largest ? excerpt_call(subject, largest, 0) : excerpt_entry(subject);
}

static const char *say_measure(const Subject *subject, double value)
{
    return value >= 100 ? say_number(subject, llround(value)) : say(subject, "%.3g", value);
}

static Finding *explain_not_computed(Diagnosis *diagnosis)
{
    const Attempt *attempt = diagnosis->attempt;
    for (const CaseAttempt *tried = attempt->cases; tried < attempt->cases + attempt->lab->case_count; tried++) {
        if (tried->verdict != CASE_NOT_COMPUTED) continue;
        Subject subject = {diagnosis, tried->run, tried};
        Excerpt where = excerpt_entry(&subject);
        Finding *finding =
            add_error(&subject, FINDING_REQUIREMENT_UNMET, where, "the output is right, but no kernel computed it");
        add_label(finding, where,
                  tried->run->launch_count ? "the output is the same when the kernels do nothing"
                                           : "this launches no kernel");
        finding_help(finding, "do the work in a kernel: the host's part is to move the data and launch it");
        return finding;
    }
    return NULL;
}

void explain_requirements(Diagnosis *diagnosis)
{
    const Attempt *attempt = diagnosis->attempt;
    Finding *finding = explain_not_computed(diagnosis);
    for (int i = 0; i < attempt->lab->requirement_count; i++) {
        const RequirementAttempt *judged = &attempt->requirements[i];
        if (judged->verdict != REQUIREMENT_UNMET) continue;
        const Requirement *requirement = judged->requirement;
        Subject subject = {diagnosis, judged->measured_on->run, judged->measured_on};
        if (finding) {
            finding_note(finding, "also not met: %s", requirement->name);
            continue;
        }
        Excerpt where = excerpt_culprit(&subject, requirement->counter);
        finding = add_error(&subject, FINDING_REQUIREMENT_UNMET, where,
                            "the output is right, but a requirement is not met: %s", requirement->name);
        add_label(finding, where, "%s: %s", requirement->counter->unit, say_measure(&subject, judged->value));
        finding_note(finding, "the lab asks for %s %s", requirement->is_minimum ? "at least" : "at most",
                     say_measure(&subject, judged->bound));
        if (requirement->explanation) finding_help(finding, "%s", requirement->explanation);
    }
}
