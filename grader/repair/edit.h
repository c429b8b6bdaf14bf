// A small change to one file that would undo one mistake.
#pragma once

#include "base/finding.h"

typedef struct {
    int offset, length; // bytes of Source.text
    const char *text;
} Change;

// What the student would have got wrong, if the edit is right. No wording here gives the edit away.
typedef struct {
    const char *claim; // follows a subject, such as "this line"
    const char *help;
    bool is_paired; // it is usually made for x and y alike, whatever the names
} Slip;

#define SLIP(constant, ...) extern const Slip constant;
#include "repair/slips.def"
#undef SLIP

// How seldom code is meant as it is written. It settles which of two cures is the likelier.
typedef enum {
    ORDINARY,
    UNUSUAL,  // such as the one index of a kernel that has x for its row
    POINTLESS // such as a loop over rows and columns that only copies
} Oddity;

enum { EDIT_MAX_CHANGES = 6 };

typedef struct {
    Change changes[EDIT_MAX_CHANGES]; // in no order
    int change_count;
    const Slip *slip;
    const char *subject; // of the slip's claim, in the student's own names
    FindingId id;        // the finding that the mistake calls for; FINDING_ID_COUNT if it could be any
    Label marks[2];      // the second is set when the same slip was made twice
    float weight;        // how likely it is, before it has been tried
    float prior;         // the same, wherever the findings point
    int token;           // where its suspicion is read
    Oddity oddity;       // of what it undoes
    bool is_evident;     // the text itself looks wrong here, whatever the run showed
} Edit;

// Edits that are made together.
enum { PLAN_MAX_EDITS = 8 };
typedef struct {
    const Edit *edits[PLAN_MAX_EDITS];
    int count;
} Plan;

bool edit_is_at(const Edit *edit, Location at);
// Makes an edit to a trial of `earlier` fit `text`, which that was made from. Returns false if it touches what that
// wrote.
bool edit_move_before(Edit *edit, const Edit *earlier, const char *text);
bool edits_overlap(const Edit *a, const Edit *b);
// Returns false, changing nothing, if the plan is full or the edit overlaps one of its own.
bool plan_add(Plan *plan, const Edit *edit);

// A trial keeps every line where it is, which makes it cheaper to compile; a patch is laid out as a person would.
typedef enum { LAYOUT_TRIAL, LAYOUT_PATCH } Layout;
char *plan_apply(const Plan *plan, const char *text, Layout layout);
