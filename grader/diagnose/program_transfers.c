// A whole program has no shapes to hold its copies against. The leads are bytes that were uploaded or computed in
// vain, and a pointer that a loop steps out of its buffer.
#include "diagnose/causes.h"
#include "diagnose/host.h"

// The first launch stays inside its buffer, and a later one does not, because the pointer steps too far.
static void check_step_overrun(const Subject *subject, const LaunchRecord *launch, int index, int64_t step,
                               int64_t launches)
{
    const Evidence *overrun = evidence_find(subject->run->evidence, EVIDENCE_OUT_OF_BOUNDS);
    if (!overrun || overrun->object.id != kernel_argument(launch, (guint)index)->pointer.object ||
        subject_launch(subject, overrun->launch) == launch)
        return;
    int64_t size = (int64_t)overrun->object.size,
            element = (int64_t)object_element_size(&overrun->object, overrun->size);
    if (step * launches <= size || step * (launches - 1) == size) return;
    Excerpt where = excerpt_definition(excerpt_kernel_argument(subject, launch, index));
    Finding *finding =
        add_error(subject, FINDING_INDEX_FORMULA, where,
                  "this pointer moves by %s from one launch to the next, which takes it past the %s of %s",
                  say_count(subject, step / element, "element"), say_number(subject, size / element),
                  say_host_object(subject, overrun->object.id));
    add_label(finding, where, "this steps too far");
    finding_help(finding,
                 "each launch should start one piece further on; adding to a pointer counts elements, not bytes");
}

static void check_argument_step(const Subject *subject, const PointerStep *pointer_step)
{
    const LaunchRecord *launch = pointer_step->first;
    int index = pointer_step->argument;
    int64_t step = pointer_step->bytes;
    int object = kernel_argument(launch, (guint)index)->pointer.object;
    int64_t launches = 0;
    for (const RuntimeCall *call = subject_call(subject, launch->call); call; call = next_at_site(subject, call))
        launches++;
    check_step_overrun(subject, launch, index, step, launches);
    FOR_EACH_EVIDENCE (unread, subject->run) {
        if (!subject_failed(subject) || unread->kind != EVIDENCE_UNREAD_UPLOAD || unread->object.id != object) continue;
        int64_t size = (int64_t)unread->object.size, each = size - (int64_t)unread->amount - step * (launches - 1);
        if (step <= 0 || each <= step || each * launches != size) continue;
        int64_t element = (int64_t)object_element_size(&unread->object, 0);
        Excerpt pointer = excerpt_kernel_argument(subject, launch, index), where = excerpt_definition(pointer);
        Finding *finding =
            add_error(subject, FINDING_INDEX_FORMULA, where,
                      "this pointer moves by %s from one launch to the next, but each launch reads %s",
                      say_count(subject, step / element, "element"), say_number(subject, each / element));
        add_label(finding, where, "the launches read almost the same data");
        finding_note(finding, "%s of the %s uploaded to %s are never read", say_number(subject, unread->amount),
                     say_count(subject, size, "byte"), say_host_object(subject, object));
        finding_help(
            finding,
            "each launch should start one whole piece further on: multiply the counter by the length of a piece");
    }
}

void explain_launch_offsets(const Subject *subject)
{
    for_each_pointer_step(subject, check_argument_step);
}

// Whether a buffer belongs to an earlier stage of the work than the last launch, whose results are those in question.
static bool is_intermediate(const Subject *subject, int object, const Evidence *results)
{
    const LaunchRecord *last = subject_launch(subject, results->launch);
    for (int i = 0; last && i < results->launch && (uint64_t)results->launch + 1 == subject->run->launch_count; i++) {
        const LaunchRecord *launch = subject_launch(subject, i);
        for (guint j = 0; launch && launch->kernel != last->kernel && j < launch->arguments->len; j++)
            if (kernel_argument(launch, j)->pointer.object == object) return true;
    }
    return false;
}

// A reduction in place leaves its partial results behind on purpose.
static bool fetches_one_value(const Subject *subject, const RuntimeCall *download, const ObjectInfo *object)
{
    Excerpt target = excerpt_argument(subject, download, ARGUMENT_DESTINATION);
    Span span = syntax_strip_casts(target.code, target.span);
    return download->size == object_element_size(object, 0) && token_is(target.code, span.first, "&") &&
           span.end == span.first + 2;
}

static void explain_uncopied(const Subject *subject, const Evidence *evidence)
{
    const RuntimeCall *download = last_download(subject, evidence->object.id), *other = last_download(subject, 0);
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    const char *name = say_host_object(subject, evidence->object.id);
    if (download && download->error == 0 && !fetches_one_value(subject, download, &evidence->object) &&
        !object_has_gaps(subject->run, evidence->object.id) &&
        evidence->lowest >= download->from.offset + (int64_t)download->size) {
        Excerpt where = excerpt_blamed_size(subject, download);
        Finding *finding = add_error(
            subject, FINDING_COPY_SIZE, where, "this copies back %s of %s, and leaves %s of computed results behind",
            say_count(subject, bytes_moved(download), "byte"), name, say_count(subject, evidence->amount, "byte"));
        add_label(finding, where, "this is too small");
        note_size_of_handle(subject, finding, where);
        finding_help(finding, "work out the size in bytes of all that the kernels computed");
    } else if (!download && launch && (!other || evidence->amount == evidence->object.size) &&
               (!other || is_uploaded_to(subject, other->from.object) ||
                is_intermediate(subject, other->from.object, evidence) ||
                object_has_gaps(subject->run, other->from.object))) {
        Excerpt where = excerpt_call(subject, other ? other : subject_call(subject, launch->call), 0);
        Finding *finding = add_error(subject, FINDING_MISSING_COPY, where,
                                     "the results in %s are never copied back to the host", name);
        add_label(finding, excerpt_call(subject, subject_call(subject, launch->call), 0), "this computes them");
        if (other) add_label(finding, where, "this copies %s instead", say_host_object(subject, other->from.object));
        finding_help(finding, "a kernel writes only device memory: after it, copy the output to the host's array");
    }
}

void explain_uncopied_results(const Subject *subject)
{
    const Evidence *uncopied = evidence_find(subject->run->evidence, EVIDENCE_UNCOPIED_RESULT);
    const RuntimeCall *download = uncopied ? last_download(subject, uncopied->object.id) : NULL;
    bool is_certain = download && is_size_of_handle(excerpt_blamed_size(subject, download));
    if (uncopied && (is_certain || subject_failed(subject))) explain_uncopied(subject, uncopied);
}

void note_wasted_bytes(const Subject *subject)
{
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        const LaunchRecord *launch = subject_launch(subject, evidence->launch);
        const RuntimeCall *call =
            subject_call(subject, evidence->kind == EVIDENCE_UNCOPIED_RESULT && launch ? launch->call : evidence->call);
        const char *fate = evidence->kind == EVIDENCE_UNREAD_UPLOAD     ? "uploaded here, but no kernel reads them"
                           : evidence->kind == EVIDENCE_UNCOPIED_RESULT ? "computed here, but never read or copied back"
                           : evidence->kind == EVIDENCE_UNWRITTEN_COPY ? "copied back here, but nothing ever wrote them"
                                                                       : NULL;
        if (!fate || !call) continue;
        Excerpt where = excerpt_call(subject, call, 0);
        Finding *finding = finding_new(
            evidence->kind == EVIDENCE_UNWRITTEN_COPY  ? FINDING_UNINITIALIZED_READ
            : evidence->kind == EVIDENCE_UNREAD_UPLOAD ? FINDING_COPY_SIZE
                                                       : FINDING_MISSING_COPY,
            SEVERITY_NOTE, where.at, "%s of the %s of %s are %s", say_number(subject, evidence->amount),
            say_count(subject, evidence->object.size, "byte"), say_host_object(subject, evidence->object.id), fate);
        add_label(add_finding(subject, finding), where, "from byte %s to byte %s",
                  say_number(subject, evidence->lowest), say_number(subject, evidence->highest));
    }
}
