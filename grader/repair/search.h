// Tries proposed edits, the likeliest first, in a few rounds of fixed size; then pairs of them, built on those that
// helped alone. Every bound is a count, so the outcome is the same on every machine.
#pragma once

#include "device/run.h"
#include "repair/propose.h"

typedef struct {
    bool cured;
    double progress;    // above 0 if it came nearer than the original
    Location remaining; // where a fault still shows, if one does
} Verdict;

typedef struct {
    const Submission *submission;
    CompileOptions compile;
    int trial_limit;                                              // 0 for as many as the rounds hold
    bool (*admits)(const Edit *edit, const Proposals *proposals); // may be NULL, for all
    const Slip *only_slip;                                        // may be NULL, for any
    bool has_no_pairs;
    // Runs one variant. It is called from several threads at once.
    bool (*judge)(const Program *variants, Runner *runner, int variant, Verdict *verdict, void *data, GError **error);
    // Is offered each cure of a round, the best first, and returns through `enough` whether to stop.
    bool (*accept)(const Plan *plan, const Verdict *verdict, bool *enough, void *data, GError **error);
    // May be NULL. After two rounds with no cure kept, it is offered the edits that helped, in the same way.
    bool (*build_on)(const Plan *plan, const Verdict *verdict, bool *enough, void *data, GError **error);
    void *data;
} Search;

// Ends after the first round in which `accept` keeps a plan, which it shows by setting `*kept`.
bool search_run(const Search *search, Proposals *proposals, const bool *kept, GError **error);
