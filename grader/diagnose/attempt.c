// Diagnoses a lab. The host's mistakes come first, then the kernels' causes, and last whatever no cause accounts for.
// Failed cases are read in order of how much they can tell: one whose sizes all differ cannot be right by coincidence.
#include "diagnose/diagnose.h"

#include "diagnose/host.h"
#include "diagnose/investigate.h"
#include "diagnose/kernel.h"
#include "diagnose/picture.h"
#include "diagnose/verdicts.h"

enum {
    MOST_TRACES = 3,
    PICTURE_FEWEST_CELLS = 12,
    PICTURE_MOST_CELLS = 1 << 14,
    PICTURE_INSTRUCTIONS = 200000, // what a picture alone is worth tracing
};

static int coincidences(const Lab *lab, const LabCase *lab_case)
{
    int count = 0;
    for (int i = 0; i < lab->signature.count; i++) {
        if (lab->signature.parameters[i].role != PARAMETER_SCALAR) continue;
        count += lab_case->scalars[i] <= 1;
        for (int j = 0; j < i; j++) count += lab_case->scalars[i] == lab_case->scalars[j];
    }
    return count;
}

static int compare_subjects(const void *left, const void *right)
{
    const Subject *a = left, *b = right;
    const Lab *lab = a->diagnosis->attempt->lab;
    const LabCase *first = a->tried->lab_case, *second = b->tried->lab_case;
    if (first->hidden != second->hidden) return first->hidden - second->hidden;
    int order = (coincidences(lab, first) > 0) - (coincidences(lab, second) > 0);
    return order ? order : (int)(a->tried - b->tried);
}

static Subject subject_of(Diagnosis *diagnosis, const CaseAttempt *tried)
{
    return (Subject){diagnosis, tried->run, tried};
}

static GArray *failed_subjects(Diagnosis *diagnosis)
{
    const Attempt *attempt = diagnosis->attempt;
    GArray *failed = g_array_new(FALSE, FALSE, sizeof(Subject));
    for (const CaseAttempt *tried = attempt->cases; tried < attempt->cases + attempt->lab->case_count; tried++) {
        Subject subject = subject_of(diagnosis, tried);
        if (tried->run && tried->verdict != CASE_PASSED) g_array_append_val(failed, subject);
    }
    g_array_sort(failed, compare_subjects);
    return failed;
}

static void for_each(const GArray *subjects, void (*explain)(const Subject *))
{
    for (guint i = 0; i < subjects->len; i++) explain(&g_array_index(subjects, Subject, i));
}

static size_t output_cells(const Subject *subject)
{
    const GArray *outputs = subject->tried->comparisons;
    return outputs->len ? lab_element_count(subject->tried->lab_case, g_array_index(outputs, Comparison, 0).parameter)
                        : 0;
}

static bool can_be_drawn(const Subject *subject)
{
    return !subject->tried->lab_case->hidden && output_cells(subject) > 0 &&
           output_cells(subject) <= PICTURE_MOST_CELLS;
}

// Traces failed cases until one shows a cause, and moves that one to the front.
static bool find_causes(GArray *failed, Result *result, GError **error)
{
    for (guint i = 0, traces = 0; i < failed->len && traces < MOST_TRACES; i++) {
        Subject subject = g_array_index(failed, Subject, i);
        if (!has_kernel_symptom(&subject) || evidence_find(subject.run->evidence, EVIDENCE_ENDLESS_LOOP)) continue;
        const Attempt *attempt = subject.diagnosis->attempt;
        RunOptions options = attempt_run_options(attempt, subject.tried);
        g_autoptr(Trace) trace = investigate(&subject, attempt->runner, &options, error);
        if (!trace) return false;
        bool is_explained = find_spoiler(&subject) != NULL;
        if (traces++ > 0 && !is_explained) continue;
        g_array_prepend_val(g_array_remove_index(failed, i), subject);
        g_clear_pointer(&result->picture, picture_free);
        if (can_be_drawn(&subject) && subject_failed(&subject)) result->picture = draw_picture(&subject, trace);
        if (is_explained) break;
    }
    return true;
}

// A grid that is rounded down is empty for small data and too small for the rest.
static void merge_empty_grid(const Subject *subject, const GArray *failed)
{
    Finding *small = FIND_ERROR(subject, FINDING_GRID_TOO_SMALL),
            *refused = FIND_ERROR(subject, FINDING_LAUNCH_INVALID);
    for (guint i = 0; small && refused && i < failed->len; i++) {
        if (!evidence_find(g_array_index(failed, Subject, i).run->evidence, EVIDENCE_EMPTY_LAUNCH)) continue;
        demote_to_symptom(subject, refused, small);
        return;
    }
}

static void explain_bookkeeping(Diagnosis *diagnosis)
{
    const Attempt *attempt = diagnosis->attempt;
    if (attempt->injected_on)
        explain_injections(&(Subject){diagnosis, attempt->injected_on->run, attempt->injected_on});
    if (!attempt->frees_on) return;
    Subject subject = subject_of(diagnosis, attempt->frees_on);
    if (attempt->frees == FREES_INVALID) explain_memory_calls(&subject);
    // A function that gives up on an error of its own making skips its clean-up.
    if (attempt->frees == FREES_LEAKED && subject.run->end != RUN_CRASHED &&
        !FIND_ERROR(&subject, FINDING_INVALID_FREE) &&
        (attempt->missing_return || subject.run->code == 0 || !find_spoiler(&subject)))
        explain_leaks(&subject, SEVERITY_ERROR);
}

static void add_advice(Diagnosis *diagnosis)
{
    const Attempt *attempt = diagnosis->attempt;
    for (int i = attempt->lab->case_count - 1; i >= 0; i--) {
        Subject subject = subject_of(diagnosis, &attempt->cases[i]);
        if (!subject.run || subject.tried->lab_case->hidden || findings_have_error(diagnosis->findings)) continue;
        warn_of_harmless_faults(&subject);
        if (subject.tried->lab_case->work >= attempt->cases[attempt->lab->case_count - 1].lab_case->work)
            note_costs(&subject);
    }
}

static void hide_numbers(char **text)
{
    g_autoptr(GRegex) number = g_regex_new("(?<![\\w.])-?\\d(\\w|[,.+-]\\d)*", 0, 0, NULL);
    g_autofree char *shown = *text;
    *text = shown ? g_regex_replace_literal(number, shown, -1, 0, "N", 0, NULL) : NULL;
}

// A submission could pass a hidden case's sizes out through any number that a finding quotes.
static void hide_case(Finding *finding)
{
    hide_numbers(&finding->message);
    for (guint i = 0; i < finding->labels->len; i++) hide_numbers(&g_array_index(finding->labels, Label, i).text);
    g_ptr_array_set_size(finding->notes, 0);
    finding->has_race = false;
    finding_note(finding, "seen on a hidden case, whose sizes are not shown");
}

static void say_where_seen(Diagnosis *diagnosis, Finding *finding, bool is_first)
{
    const CaseAttempt *tried = g_hash_table_lookup(diagnosis->seen_on, finding),
                      *smallest = attempt_smallest_failure(diagnosis->attempt);
    if (!tried) return;
    if (tried->lab_case->hidden)
        hide_case(finding);
    else if (finding->id > FINDING_REQUIREMENT_UNMET && finding->severity == SEVERITY_ERROR)
        return;
    else if (is_first && smallest && smallest != tried && !smallest->lab_case->hidden &&
             finding->id < FINDING_REQUIREMENT_UNMET)
        finding_note(finding, "seen with %s; the smallest size that fails is %s", tried->lab_case->sizes,
                     smallest->lab_case->sizes);
    else if (finding->id != FINDING_UNSUPPORTED)
        finding_note(finding, "seen with %s%s", tried->lab_case->sizes,
                     smallest == tried && is_first ? ", the smallest size that fails" : "");
}

// Where no trace has given a picture: of a failed case if there is one, and otherwise of a small one.
static bool draw_any_case(Diagnosis *diagnosis, const GArray *failed, Result *result, GError **error)
{
    const Attempt *attempt = diagnosis->attempt;
    Subject chosen = {0};
    for (guint i = 0; i < failed->len && !chosen.tried; i++)
        if (can_be_drawn(&g_array_index(failed, Subject, i))) chosen = g_array_index(failed, Subject, i);
    for (int i = 0; i < attempt->lab->case_count && !chosen.tried && failed->len == 0; i++) {
        Subject subject = subject_of(diagnosis, &attempt->cases[i]);
        if (subject.run && can_be_drawn(&subject) && output_cells(&subject) >= PICTURE_FEWEST_CELLS) chosen = subject;
    }
    if (!chosen.tried) return true;
    bool is_quick = chosen.run->counts.instructions > 0 && chosen.run->counts.instructions <= PICTURE_INSTRUCTIONS;
    RunOptions options = attempt_run_options(attempt, chosen.tried);
    g_autoptr(Trace) trace = is_quick ? trace_again(&chosen, attempt->runner, &options, error) : NULL;
    if (is_quick && !trace) return false;
    result->picture = draw_picture(&chosen, trace);
    return true;
}

static void keep_output(const Attempt *attempt, Result *result)
{
    const CaseAttempt *smallest = attempt_smallest_failure(attempt);
    if (!smallest || smallest->lab_case->hidden || smallest->run->output->len == 0) return;
    result->output = g_strdup(smallest->run->output->str);
    result->output_cut = smallest->run->output_cut;
}

static bool explain_failures(Diagnosis *diagnosis, GArray *failed, Result *result, GError **error)
{
    for_each(failed, explain_launches);
    for_each(failed, explain_transfers);
    for_each(failed, explain_memory_calls);
    for_each(failed, explain_ending);
    if (findings_find(diagnosis->findings, FINDING_UNSUPPORTED)) return true;
    for_each(failed, explain_kernel_faults);
    if (!find_causes(failed, result, error)) return false;
    merge_empty_grid(&(Subject){.diagnosis = diagnosis}, failed);
    for_each(failed, explain_symptoms);
    for_each(failed, explain_outcome);
    return true;
}

bool diagnose_attempt(const Attempt *attempt, Result *result, GError **error)
{
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(result, attempt);
    if (attempt->not_started) {
        explain_not_started(&(Subject){.diagnosis = diagnosis});
        diagnosis_finish(diagnosis, result);
        return true;
    }
    g_autoptr(GArray) failed = failed_subjects(diagnosis);
    if (!explain_failures(diagnosis, failed, result, error)) return false;
    explain_requirements(diagnosis);
    explain_bookkeeping(diagnosis);
    add_advice(diagnosis);
    if (!result->picture && !draw_any_case(diagnosis, failed, result, error)) return false;
    keep_output(attempt, result);

    findings_sort(diagnosis->findings);
    for (guint i = 0; i < diagnosis->findings->len; i++)
        say_where_seen(diagnosis, diagnosis->findings->pdata[i], i == 0);
    diagnosis_finish(diagnosis, result);
    return true;
}
