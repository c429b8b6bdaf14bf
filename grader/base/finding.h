// One thing to tell the student, as data. Reports render it. A message is one sentence that makes sense alone,
// notes are facts, and help is an action that never gives the answer away. Code is quoted in `backticks`.
#pragma once

#include "base/location.h"

#include <glib.h>

typedef enum {
#define FINDING(constant, id) constant,
#include "base/findings.def"
#undef FINDING
    FINDING_ID_COUNT
} FindingId;

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

// A marked stretch of source.
typedef struct {
    Location at;
    int length; // in bytes; 0 lets the report mark the expression at `at`, or the line if it has no column
    char *text; // may be NULL
} Label;

typedef struct {
    char *patch;   // a unified diff that applies to the file as it was saved
    char *summary; // the edit in words, and what was verified
} Fix;

// One side of a race, for a timeline.
typedef struct {
    Location at;
    Dim3 block, thread;
    bool writes;
    int barriers_passed;
} RaceSide;

typedef struct {
    FindingId id;
    Severity severity;
    char *message;
    Location at;      // the mistake's place; line 0 if it has none
    GArray *labels;   // Label
    GPtrArray *notes; // char *
    char *help;       // may be NULL
    GArray *fixes;    // Fix, the best first; more than one only when several survive
    bool has_race;
    RaceSide race[2]; // the earlier access first
} Finding;

const char *finding_id_name(FindingId id);
bool finding_id_parse(const char *name, FindingId *id);
const char *severity_name(Severity severity);

Finding *finding_new(FindingId id, Severity severity, Location at, const char *format, ...) G_GNUC_PRINTF(4, 5);
void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

void finding_label(Finding *finding, Location at, int length, const char *format, ...) G_GNUC_PRINTF(4, 5);
void finding_note(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_help(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_add_fix(Finding *finding, const char *patch, const char *summary);

// An array that owns its findings.
GPtrArray *findings_new(void);
// A stable sort by severity, then by the order of findings.def.
void findings_sort(GPtrArray *findings);
bool findings_have_error(const GPtrArray *findings);
// The first finding with `id`, or NULL.
Finding *findings_find(const GPtrArray *findings, FindingId id);
