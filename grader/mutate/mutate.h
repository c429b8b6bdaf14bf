// Makes single-mistake variants of a correct solution, each labelled with what a right diagnosis would say. They
// measure the diagnosis and the repair search, so nothing here is shared with the repair search's edits.
#pragma once

#include "lab/lab.h"

typedef struct {
    const char *kind;  // "wrong-stride"
    const char *ids;   // the findings that name it rightly, with spaces between
    GArray *lines;     // int: where such a finding may point; the first is where the edit is
    char *description; // "`n` became `k`"
    char *text;        // the whole file; every line keeps its number
} Mutant;

// Every variant (Mutant *) of the main file, kind by kind. A few will not compile, and a few will still be correct.
GPtrArray *mutants_new(const Lab *lab, const Submission *solution);
// Keeps at most `count` of each kind. The same `seed` keeps the same ones.
void mutants_thin(GPtrArray *mutants, int count, uint32_t seed);

bool mutant_accepts_id(const Mutant *mutant, FindingId id);
bool mutant_accepts_line(const Mutant *mutant, int line);

// The names of the kinds, in order. NULL past the last.
const char *mutant_kind_name(int index);
