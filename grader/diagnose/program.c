// Diagnoses a whole program. With no reference, its own exit status is the only word on whether it is right.
#include "diagnose/diagnose.h"

#include "diagnose/host.h"
#include "diagnose/investigate.h"
#include "diagnose/kernel.h"
#include "diagnose/slice.h"
#include "diagnose/too_large.h"

#include <float.h>
#include <math.h>
#include <signal.h>
#include <string.h>

// Sums of up to FEW_TERMS hardly round, and neither do multiples of 1 / EXACT_FRACTIONS.
enum { INPUTS_SHOWN = 3, FEW_TERMS = 8, EXACT_FRACTIONS = 64 };

static const char *say_accessed(const Subject *subject, const Trace *trace, const TraceNode *access)
{
    const ObjectInfo *object = trace_object(trace, access->object);
    return object ? say_element(subject, object, access->offset, access->size) : "an element";
}

static int compare_uses(const void *left, const void *right, void *trace)
{
    const TraceNode *a = trace_node(trace, ((const Use *)left)->load),
                    *b = trace_node(trace, ((const Use *)right)->load);
    return a->object != b->object ? a->object - b->object : (a->offset > b->offset) - (a->offset < b->offset);
}

// "`a[0]`, `a[1]`, `a[2]` ... `a[63]` (64 in all)", for each array.
static const char *say_inputs(const Subject *subject, const Trace *trace, const GArray *slice_uses)
{
    g_autoptr(GArray) uses = g_array_copy((GArray *)slice_uses);
    g_array_sort_with_data(uses, compare_uses, (void *)trace);
    const char *text = "";
    for (guint i = 0, first = 0; i < uses->len; i++) {
        const TraceNode *load = trace_node(trace, g_array_index(uses, Use, i).load);
        bool is_last =
            i + 1 == uses->len || trace_node(trace, g_array_index(uses, Use, i + 1).load)->object != load->object;
        if (i - first < INPUTS_SHOWN)
            text = say(subject, "%s%s%s", text,
                       i == 0       ? ""
                       : i == first ? " and "
                                    : ", ",
                       say_accessed(subject, trace, load));
        else if (is_last)
            text = say(subject, "%s ... %s (%u in all)", text, say_accessed(subject, trace, load), i - first + 1);
        if (is_last) first = i + 1;
    }
    return uses->len ? text : "no input array";
}

static const char *say_failure(const Subject *subject)
{
    return subject->run->end == RUN_CRASHED ? "aborts" : say(subject, "exits with status %d", subject->run->code);
}

static bool mentions(const Subject *subject, const char *names)
{
    for (guint file = 0; file < subject->diagnosis->codes->len; file++) {
        const Code *code = subject->diagnosis->codes->pdata[file];
        for (int i = 0; i < code->count; i++)
            if (token_is_any(code, i, names)) return true;
    }
    return false;
}

// Whether the program looked at device memory, where it will have expected a kernel's results.
static bool wants_results(const Run *run)
{
    for (guint i = 0; i < run->allocations->len; i++)
        if (g_array_index(run->allocations, AllocationRecord, i).is_managed) return true;
    return run->downloaded_bytes > 0;
}

// One that gives up before any work has made no mistake that we know of: it may want arguments, or another GPU.
static void explain_early_exit(const Subject *subject)
{
    const RuntimeCall *refused = NULL, *download = last_download(subject, 0);
    FOR_EACH_CALL (call, subject->run)
        if (call->error) refused = call;
    if (refused || wants_results(subject->run)) {
        Excerpt where = excerpt_call(subject, refused ? refused : download, 0);
        Finding *finding = add_error(subject, FINDING_WRONG_RESULT, where, "the program %s, and has launched no kernel",
                                     say_failure(subject));
        add_label(finding, where, refused ? "this call fails" : "no kernel has run before this");
        finding_help(finding, "a kernel runs only when it is launched, as in `kernel<<<grid, block>>>(...)`");
        return;
    }
    Finding *finding =
        add_finding(subject, finding_new(FINDING_UNSUPPORTED, SEVERITY_WARNING, (Location){0},
                                         "the program %s before it launches any kernel, so nothing was checked",
                                         say_failure(subject)));
    if (mentions(subject, "cudaGetDeviceCount cudaGetDeviceProperties cudaDeviceGetAttribute"))
        finding_note(finding, "it asks about the device: cugrade simulates one GPU, of compute capability 7.5");
    finding_help(finding, "read its output: it may want arguments, which go after `--`, standard input, or a file in "
                          "its own folder");
}

static bool is_comparison(const Code *code, int token)
{
    Span statement = syntax_statement(code, token);
    if (!token_is_any(code, token, "!= == fabs fabsf abs memcmp") || code_token(code, token)->directive >= 0 ||
        token_is(code, statement.first, "for"))
        return false;
    for (int i = statement.first; i < statement.end; i++)
        if (g_str_has_prefix(code_token(code, i)->text, "cuda") || token_is_any(code, i, "NULL nullptr argc %"))
            return false;
    FunctionSyntax function;
    if (!syntax_function_around(code, token, &function)) return false;
    Span head = syntax_statement(code, function.name);
    return span_find(code, head, "__global__") < 0 && span_find(code, head, "__device__") < 0;
}

// Where the host seems to compare results: the first such statement after the last launch, or else in its file.
static Excerpt excerpt_comparison(const Subject *subject)
{
    Excerpt launch = excerpt_call(subject, last_of_kind(subject, CALL_LAUNCH), 0);
    const Code *code = launch.code;
    for (int i = 0; i < code->count; i++) {
        int token = (launch.span.end + i) % code->count;
        if (is_comparison(code, token)) return excerpt_of(code, syntax_statement(code, token));
    }
    return excerpt_token(code, -1);
}

// A float with a fraction, which is a sum of several terms, depends on their order.
static bool depends_on_order(const Subject *subject, const TraceNode *store, const Slice *slice)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } stored = {store->value};
    double value = store->size == sizeof(float) ? stored.single : stored.wide;
    return subject->run->counts.float_operations && slice->uses->len > FEW_TERMS && isnormal(value) &&
           value * EXACT_FRACTIONS != floor(value * EXACT_FRACTIONS) && fabs(value) > FLT_MIN;
}

// Of the last stores from each place in a launch, the one with most inputs: a border's says little.
static TraceId find_typical_store(Slicer *slicer, const Trace *trace)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    TraceId last = previous_store(trace, (TraceId)trace->nodes->len, 0), best = last;
    guint most = 0;
    for (TraceId id = last; id && trace_node(trace, id)->launch == trace_node(trace, last)->launch;
         id = previous_store(trace, id, 0)) {
        if (!g_hash_table_add(places, (void *)trace_node(trace, id)->instruction) ||
            slice_of(slicer, id)->uses->len <= most)
            continue;
        most = slice_of(slicer, id)->uses->len;
        best = id;
    }
    return best;
}

static void explain_clean_failure(const Subject *subject, const Trace *trace)
{
    g_autoptr(Slicer) slicer = trace ? slicer_new(subject, trace) : NULL;
    TraceId store = trace ? find_typical_store(slicer, trace) : 0;
    const Slice *slice = store ? slice_of(slicer, store) : NULL;
    const Evidence *abort = evidence_find(subject->run->evidence, EVIDENCE_CRASH);
    Excerpt end = excerpt_statement(subject, abort ? abort->site.at : (Location){0});
    Excerpt where = store ? excerpt_statement(subject, trace_node(trace, slice->term ? slice->term : store)->at) : end;
    Excerpt comparison = abort ? end : excerpt_comparison(subject);
    bool is_exact = span_find(comparison.code, comparison.span, "!=") >= 0 ||
                    span_find(comparison.code, comparison.span, "==") >= 0;
    bool must_differ = store && is_exact && depends_on_order(subject, trace_node(trace, store), slice);
    Finding *finding = add_error(subject, FINDING_WRONG_RESULT, must_differ || !where.at.line ? comparison : where,
                                 "the program %s, although its kernels ran with no fault", say_failure(subject));
    add_label(finding, comparison,
              must_differ ? "this wants a rounded sum to be exactly equal"
              : abort     ? "it gives up here"
                          : "the host compares here");
    if (store) {
        add_label(finding, where, "the results are computed here");
        finding_note(finding, "%s was computed from %s", say_accessed(subject, trace, trace_node(trace, store)),
                     say_inputs(subject, trace, slice->uses));
    }
    finding_note(finding, "the CPU's side of the comparison can be the wrong one: check its operators, its indices, "
                          "and that its sums start at zero");
    if (subject->run->counts.float_operations)
        finding_note(finding, "floats that are added in another order round differently, so `==`, or too small a "
                              "tolerance, can fail on a right answer");
    finding_help(finding, "work out one element by hand, and compare it with both the kernel's and the CPU's");
}

static bool explain_unwritten_results(const Subject *subject, const Trace *trace)
{
    const Evidence *gap = evidence_find(subject->run->evidence, EVIDENCE_UNWRITTEN_COPY);
    const RuntimeCall *copy = gap ? subject_call(subject, gap->call) : NULL;
    // A buffer that is sized for a wider type has an unwritten tail, and that is no cause.
    if (!copy || (gap->lowest > 0 && gap->lowest + gap->amount == gap->object.size &&
                  (gap->object.size == 2 * (uint64_t)gap->lowest || gap->object.size == 4 * (uint64_t)gap->lowest)))
        return false;
    Excerpt where = excerpt_call(subject, copy, 0);
    Finding *finding =
        add_error(subject, FINDING_UNINITIALIZED_READ, where, "this copies back %s of %s that nothing has written",
                  say_count(subject, gap->amount, "byte"), say_host_object(subject, gap->object.id));
    add_label(finding, where, "the first is %s", say_element(subject, &gap->object, gap->offset, 0));
    TraceId store = trace ? previous_store(trace, (TraceId)trace->nodes->len, gap->object.id) : 0;
    if (store)
        add_label(finding, excerpt_access(subject, trace_node(trace, store)->at, gap->object.variable.name, true),
                  "the others are written here");
    finding_help(
        finding,
        "find the thread that should write that element, and check that this is the buffer that the kernel fills");
    return true;
}

// Constant memory starts at zero, so reading an array that was never filled is no fault, only a likely cause.
static bool explain_empty_constant(const Subject *subject, const Trace *trace)
{
    FOR_EACH_CALL (call, subject->run)
        if (strstr(call->name, "Symbol")) return false;
    for (guint i = 0; i < trace->accesses->len; i++) {
        const TraceNode *load = trace_node(trace, g_array_index(trace->accesses, TraceId, i));
        const ObjectInfo *object = trace_object(trace, load->object);
        if (!object || object->space != PTX_CONST || !object->variable.name) continue;
        Excerpt read = excerpt_access(subject, load->at, object->variable.name, false);
        int declared = syntax_declaration(read.code, object->variable.name, read.span.first);
        if (declared < 0 || span_find(read.code, syntax_statement(read.code, declared), "=") >= 0) return false;
        Finding *finding = add_error(subject, FINDING_MISSING_COPY, read,
                                     "the kernel reads %s, but nothing was copied into it, so it is all zeros",
                                     say_object(subject, object));
        add_label(finding, read, "read here");
        add_label(finding, excerpt_token(read.code, declared), "declared with no values");
        finding_help(finding, "fill constant memory from the host, with `cudaMemcpyToSymbol`, before the launch");
        return true;
    }
    return false;
}

static void explain_failure(const Subject *subject, const Trace *trace)
{
    bool has_fault = false;
    FOR_EACH_EVIDENCE (evidence, subject->run)
        has_fault |= evidence_is_fault(evidence) && evidence->kind != EVIDENCE_CRASH;
    if (!has_fault && !FIND_ERROR(subject, FINDING_GRID_TOO_SMALL, FINDING_CRASH)) explain_uncopied_results(subject);
    if (!subject_failed(subject) || findings_have_error(subject->diagnosis->findings)) return;
    if (explain_unwritten_results(subject, trace) || (trace && explain_empty_constant(subject, trace))) return;
    const Evidence *crash = evidence_find(subject->run->evidence, EVIDENCE_CRASH);
    Excerpt line = excerpt_statement(subject, crash ? crash->site.at : (Location){0});
    bool gave_up = !crash || (crash->amount == SIGABRT && span_find(line.code, line.span, "assert") >= 0 &&
                              subject->run->launch_count);
    if (!gave_up)
        explain_abort(subject);
    else if (subject->run->launch_count)
        explain_clean_failure(subject, trace);
    else
        explain_early_exit(subject);
}

// Whether a call at a token is made where its function has no way out left but its end.
static bool leads_to_end(const Code *code, const FunctionSyntax *function, int token)
{
    while (syntax_enclosing_loop(code, token) >= 0) token = syntax_enclosing_loop(code, token);
    for (int i = token; i < code_token(code, function->body)->partner; i++) {
        bool may_be_macro =
            token_is_identifier(code, i) && token_is(code, i + 1, "(") && g_ascii_isupper(code_token(code, i)->text[0]);
        if (token_is_any(code, i, "return exit abort throw goto") || may_be_macro) return false;
    }
    return true;
}

// The compiler warns that a host function can reach its end. A runtime call on the way there shows that it did.
static void confirm_missing_return(const Subject *subject, GPtrArray *warnings, guint index)
{
    Finding *finding = warnings->pdata[index];
    const Code *code = subject_code(subject, finding->at);
    FunctionSyntax function;
    if (finding->id != FINDING_MISSING_RETURN ||
        !syntax_function_around(code, code_token_at(code, finding->at) - 1, &function))
        return;
    FOR_EACH_CALL (call, subject->run) {
        for (int frame = 0; frame + 1 < CALL_STACK_DEPTH && call->stack[frame + 1].line; frame++) {
            int token = call->stack[frame].file == code->file ? code_token_at(code, call->stack[frame]) : -1;
            if (!span_holds((Span){function.body, token_skip(code, function.body)}, token) ||
                !leads_to_end(code, &function, token))
                continue;
            Excerpt use = excerpt_call(subject, call, frame + 1);
            if (syntax_statement(use.code, use.span.first).first == use.span.first) continue;
            finding->severity = SEVERITY_ERROR;
            add_label(finding, use, "it does so when it is called here, and the value is used");
            add_finding(subject, g_ptr_array_steal_index(warnings, index));
            return;
        }
    }
}

bool diagnose_program(Runner *runner, const RunOptions *options, const Run *run, Result *result, GError **error)
{
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(result, NULL);
    const Subject *subject = &(Subject){diagnosis, run, NULL};
    if (explain_large_memory(subject)) {
        diagnosis_finish(diagnosis, result);
        return true;
    }
    for (guint i = result->findings->len; i-- > 0;) confirm_missing_return(subject, result->findings, i);
    explain_launches(subject);
    explain_launch_offsets(subject);
    explain_memory_calls(subject);
    explain_ending(subject);
    explain_kernel_faults(subject);

    g_autoptr(Trace) trace = NULL;
    if (has_kernel_symptom(subject) && !FIND_ERROR(subject, FINDING_TIMEOUT, FINDING_RESOURCE_LIMIT)) {
        if (!(trace = investigate(subject, runner, options, error))) return false;
    }
    explain_symptoms(subject);
    explain_unfilled_inputs(subject);
    note_aliased_arguments(subject);
    explain_failure(subject, trace);

    bool is_whole = !findings_find(diagnosis->findings, FINDING_UNSUPPORTED);
    Finding *cause = find_spoiler(subject);
    if (is_whole && (!cause || cause->id == FINDING_WRONG_RESULT)) note_wasted_bytes(subject);
    if (run->end == RUN_EXITED && run->code == 0 && !FIND_ERROR(subject, FINDING_INVALID_FREE)) {
        explain_leaks(subject, SEVERITY_WARNING);
        note_freed_by_reset(subject);
    }
    warn_of_ignored_errors(subject);
    warn_of_harmless_faults(subject);
    if (is_whole) warn_of_undefined_stores(subject);
    if (!cause) note_costs(subject);
    diagnosis_finish(diagnosis, result);
    return true;
}
