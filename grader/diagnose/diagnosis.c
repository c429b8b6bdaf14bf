#include "diagnose/diagnosis.h"

// More than this many, and symptoms drown their cause.
enum { MOST_NOTES = 2 };

static bool is_in_device_function(const Code *code, Location at)
{
    FunctionSyntax function;
    Span line = code_line(code, at.line);
    if (!syntax_function_around(code, line.first - 1, &function) &&
        !syntax_function_around(code, line.end - 2, &function) &&
        !syntax_function_around(code, line.end + 1, &function))
        return false;
    return span_find(code, syntax_statement(code, function.name), "__device__") >= 0;
}

Diagnosis *diagnosis_new(Result *result, const Attempt *attempt)
{
    const Submission *submission = result->submission;
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis = (Diagnosis){.submission = submission,
                             .attempt = attempt,
                             .findings = findings_new(),
                             .repeats = findings_new(),
                             .seen_on = g_hash_table_new(NULL, NULL),
                             .codes = g_ptr_array_new_with_free_func((GDestroyNotify)code_free),
                             .texts = g_string_chunk_new(4096)};
    for (guint file = 0; file < submission->sources->len; file++)
        g_ptr_array_add(diagnosis->codes, code_new(submission, (int)file));
    for (guint i = result->findings->len; i-- > 0;) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->id == FINDING_MISSING_RETURN &&
            is_in_device_function(subject_code(&(Subject){.diagnosis = diagnosis}, finding->at), finding->at))
            g_ptr_array_add(diagnosis->findings, g_ptr_array_steal_index(result->findings, i));
    }
    return diagnosis;
}

void diagnosis_finish(Diagnosis *diagnosis, Result *result)
{
    result_take_findings(result, &diagnosis->findings);
}

void diagnosis_free(Diagnosis *diagnosis)
{
    g_ptr_array_unref(diagnosis->findings);
    g_ptr_array_unref(diagnosis->repeats);
    g_hash_table_unref(diagnosis->seen_on);
    g_ptr_array_unref(diagnosis->codes);
    g_string_chunk_free(diagnosis->texts);
    g_free(diagnosis);
}

static const char *say_list(const Subject *subject, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_string_chunk_insert(subject->diagnosis->texts, text);
}

const char *say(const Subject *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = say_list(subject, format, arguments);
    va_end(arguments);
    return text;
}

Finding *add_finding(const Subject *subject, Finding *finding)
{
    Diagnosis *diagnosis = subject->diagnosis;
    bool is_repeat = false;
    for (guint i = 0; i < diagnosis->findings->len; i++) {
        const Finding *other = diagnosis->findings->pdata[i];
        is_repeat |= other->id == finding->id && other->severity <= finding->severity &&
                     location_same_line(other->at, finding->at);
    }
    g_ptr_array_add(is_repeat ? diagnosis->repeats : diagnosis->findings, finding);
    g_hash_table_insert(diagnosis->seen_on, finding, (void *)subject->tried);
    return finding;
}

Finding *add_error(const Subject *subject, FindingId id, Excerpt where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = say_list(subject, format, arguments);
    va_end(arguments);
    return add_finding(subject, finding_new(id, SEVERITY_ERROR, where.at, "%s", message));
}

void add_label(Finding *finding, Excerpt where, const char *format, ...)
{
    if (where.at.line == 0) return;
    for (guint i = 0; i < finding->labels->len; i++)
        if (location_equal(g_array_index(finding->labels, Label, i).at, where.at)) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Span on_line = {where.span.first, MIN(where.span.end, code_line(where.code, where.at.line).end)};
    finding_label(finding, where.at, span_length(where.code, on_line), "%s", text);
}

bool retract_finding(const Subject *subject, Finding *finding)
{
    guint index;
    if (!g_ptr_array_find(subject->diagnosis->findings, finding, &index)) return false;
    g_ptr_array_add(subject->diagnosis->repeats, g_ptr_array_steal_index(subject->diagnosis->findings, index));
    return true;
}

// The token that names the kernel in which a finding stands, or -1.
static int kernel_around(const Subject *subject, Location at)
{
    const Code *code = subject_code(subject, at);
    FunctionSyntax function;
    if (!at.line || !syntax_function_around(code, code_token_at(code, at), &function)) return -1;
    return span_find(code, syntax_statement(code, function.name), "__global__") >= 0 ? function.name : -1;
}

// A program's kernels seldom take their addresses from one another, so each has faults of its own.
static bool are_independent(const Subject *subject, const Finding *a, const Finding *b)
{
    int first = kernel_around(subject, a->at), second = kernel_around(subject, b->at);
    return !subject->diagnosis->attempt && first >= 0 && second >= 0 && (first != second || a->at.file != b->at.file);
}

void merge_findings(const Subject *subject, Finding *first, Finding *finding)
{
    if (first == finding || are_independent(subject, first, finding) || !retract_finding(subject, finding) ||
        !finding->labels->len)
        return;
    const Label *label = &g_array_index(finding->labels, Label, 0);
    if (!location_same_line(first->at, finding->at))
        finding_label(first, label->at, label->length, "also, %s", finding->message);
}

void demote_to_symptom(const Subject *subject, Finding *symptom, Finding *cause)
{
    if (symptom == cause || are_independent(subject, symptom, cause)) return;
    retract_finding(subject, symptom);
    const CaseAttempt *shown_on = g_hash_table_lookup(subject->diagnosis->seen_on, symptom);
    if ((shown_on && shown_on->lab_case->hidden) || cause->notes->len >= MOST_NOTES) return;

    bool is_elsewhere = symptom->at.line && !location_same_line(symptom->at, cause->at);
    bool is_other_case = shown_on && shown_on != g_hash_table_lookup(subject->diagnosis->seen_on, cause);
    finding_note(cause, "as a result, %s%s%s",
                 is_other_case ? say(subject, "with %s, ", shown_on->lab_case->sizes) : "", symptom->message,
                 is_elsewhere ? say(subject, " (line %d)", symptom->at.line) : "");
}

Finding *find_error(const Subject *subject, const FindingId *ids)
{
    for (guint i = 0; i < subject->diagnosis->findings->len; i++) {
        Finding *finding = subject->diagnosis->findings->pdata[i];
        for (const FindingId *id = ids; *id != FINDING_ID_COUNT; id++)
            if (finding->id == *id && finding->severity == SEVERITY_ERROR) return finding;
    }
    return NULL;
}

const char *say_number(const Subject *subject, int64_t number)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT, number);
    for (gssize at = (gssize)text->len - 3; at > (number < 0); at -= 3) g_string_insert_c(text, at, ',');
    return say(subject, "%s", text->str);
}

const char *say_count(const Subject *subject, int64_t count, const char *noun)
{
    return say(subject, "%s %s%s", say_number(subject, count), noun, count == 1 ? "" : "s");
}

const char *say_size(const Subject *subject, Dim3 size)
{
    if (size.z != 1) return say(subject, "%u x %u x %u", size.x, size.y, size.z);
    return size.y != 1 ? say(subject, "%u x %u", size.x, size.y) : say(subject, "%u", size.x);
}

static const char *say_position(const Subject *subject, Dim3 position, Dim3 size)
{
    if (size.z > 1) return say(subject, "(%u, %u, %u)", position.x, position.y, position.z);
    return size.y > 1 ? say(subject, "(%u, %u)", position.x, position.y) : say(subject, "%u", position.x);
}

const char *say_thread(const Subject *subject, int launch, Dim3 block, Dim3 thread)
{
    const LaunchRecord *record = subject_launch(subject, launch);
    Dim3 unknown = {2, 2, 2};
    const char *who = say(subject, "thread %s", say_position(subject, thread, record ? record->block : unknown));
    if (record && dim3_volume(record->grid) == 1) return who;
    return say(subject, "%s of block %s", who, say_position(subject, block, record ? record->grid : unknown));
}

const char *say_excerpt(const Subject *subject, Excerpt excerpt)
{
    g_autofree char *text = span_text(excerpt.code, excerpt.span);
    return say(subject, "%s", text);
}

const char *say_quoted(const Subject *subject, Excerpt excerpt, const char *otherwise)
{
    return span_is_empty(excerpt.span) ? otherwise : say(subject, "`%s`", say_excerpt(subject, excerpt));
}

const Code *subject_code(const Subject *subject, Location at)
{
    const GPtrArray *codes = subject->diagnosis->codes;
    return codes->pdata[(guint)at.file < codes->len ? at.file : 0];
}

const RuntimeCall *subject_call(const Subject *subject, int index)
{
    return (guint)index < subject->run->calls->len ? &g_array_index(subject->run->calls, RuntimeCall, index) : NULL;
}

const LaunchRecord *subject_launch(const Subject *subject, int index)
{
    const GArray *launches = subject->run->launches;
    return (guint)index < launches->len ? &g_array_index(launches, LaunchRecord, index) : NULL;
}

bool subject_failed(const Subject *subject)
{
    if (subject->tried) return subject->tried->verdict == CASE_WRONG;
    if (evidence_find(subject->run->evidence, EVIDENCE_PARTIAL_LAUNCH) ||
        evidence_find(subject->run->evidence, EVIDENCE_UNSUPPORTED))
        return false;
    return subject->run->end == RUN_CRASHED || (subject->run->end == RUN_EXITED && subject->run->code != 0);
}
