// What the parts of the diagnosis share: the source as tokens, the findings so far, and the run under examination.
#pragma once

#include "diagnose/syntax.h"
#include "lab/attempt.h"

typedef struct {
    const Submission *submission;
    const Attempt *attempt; // NULL for a whole program
    GPtrArray *findings;
    GPtrArray *repeats;  // findings that were already made; they are kept only so that callers need no special case
    GHashTable *seen_on; // Finding * -> the CaseAttempt * that showed it
    GPtrArray *codes;    // Code *, by file
    GStringChunk *texts;
} Diagnosis;

typedef struct {
    Diagnosis *diagnosis;
    const Run *run;
    const CaseAttempt *tried; // NULL for a whole program
} Subject;

// A piece of the source. Where the piece was not found, `span` is empty and `at` is the nearest known place.
typedef struct {
    const Code *code;
    Span span;
    Location at;
} Excerpt;

// Takes over those of the compiler's findings that can be the cause of a kernel's symptoms.
Diagnosis *diagnosis_new(Result *result, const Attempt *attempt);
// Hands the findings over, sorted.
void diagnosis_finish(Diagnosis *diagnosis, Result *result);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)

// Both keep one finding for an id on a line, and return one that may be added to in either case.
Finding *add_error(const Subject *subject, FindingId id, Excerpt where, const char *format, ...) G_GNUC_PRINTF(4, 5);
Finding *add_finding(const Subject *subject, Finding *finding);
void add_label(Finding *finding, Excerpt where, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Takes a finding back. Returns false if it was a repeat, and so never counted.
bool retract_finding(const Subject *subject, Finding *finding);
// These two leave findings alone that stand in different kernels of a program.
// Makes `finding`, which is the same mistake in another place, a label of `first`.
void merge_findings(const Subject *subject, Finding *first, Finding *finding);
// Makes `symptom` a note of `cause`, and takes it out of the findings.
void demote_to_symptom(const Subject *subject, Finding *symptom, Finding *cause);
// The first error with one of the ids, or NULL.
#define FIND_ERROR(subject, ...) find_error(subject, (const FindingId[]){__VA_ARGS__, FINDING_ID_COUNT})
Finding *find_error(const Subject *subject, const FindingId *ids);

// These texts last as long as the diagnosis.
const char *say(const Subject *subject, const char *format, ...) G_GNUC_PRINTF(2, 3);
// "16,384"
const char *say_number(const Subject *subject, int64_t number);
// "1 byte", "2 bytes"
const char *say_count(const Subject *subject, int64_t count, const char *noun);
// "16 x 16", without trailing ones
const char *say_size(const Subject *subject, Dim3 size);
// "thread (3, 1) of block (0, 2)", with as many parts as the launch uses
const char *say_thread(const Subject *subject, int launch, Dim3 block, Dim3 thread);
const char *say_excerpt(const Subject *subject, Excerpt excerpt);
// The excerpt in backticks, or `otherwise` if it was not found.
const char *say_quoted(const Subject *subject, Excerpt excerpt, const char *otherwise);

const Code *subject_code(const Subject *subject, Location at);
// These give NULL for an index that the run did not record.
const RuntimeCall *subject_call(const Subject *subject, int index);
const LaunchRecord *subject_launch(const Subject *subject, int index);
// Whether the output is wrong or, for a whole program, whether it ended in failure.
bool subject_failed(const Subject *subject);

static inline uint32_t dim3_along(Dim3 size, int axis)
{
    return axis == 0 ? size.x : axis == 1 ? size.y : size.z;
}

#define FOR_EACH_EVIDENCE(item, run)                                                    \
    for (const Evidence *item = (const Evidence *)(void *)(run)->evidence->items->data, \
                        *item##_end = item ? item + (run)->evidence->items->len : NULL; \
         item != item##_end; item++)

#define FOR_EACH_CALL(call, run)                                                    \
    for (const RuntimeCall *call = (const RuntimeCall *)(void *)(run)->calls->data, \
                           *call##_end = call ? call + (run)->calls->len : NULL;    \
         call != call##_end; call++)
