// Judges an edited program against what the original did. Nothing says what its answer should be, so an edit could
// silence the evidence by doing less: a cure may not move much less data, nor waste more bytes.
#pragma once

#include "repair/recording.h"
#include "repair/search.h"

// The least progress of each grade of cure.
enum { UNCOVERS_OTHERS = 5, REMOVES_FAULT = 10, NOW_SUCCEEDS = 20 };

typedef struct {
    const Run *run;
    RunOptions options;
    Recording *recording; // NULL when the whole program is rerun
    int trial_limit;      // 0 if none can be afforded
    int has_check;        // some trial was turned down by the program itself; it is set from several threads
} Baseline;

// `run` is what `program` did with `options`. Returns false only if the grader failed.
bool baseline_init(Baseline *baseline, const Program *program, const RunOptions *options, const Run *run,
                   GError **error);
void baseline_clear(Baseline *baseline);

bool baseline_judge(Baseline *baseline, const Program *variants, Runner *runner, int variant, Verdict *verdict,
                    GError **error);
// Whether a cure of this grade leaves nothing that is known to be wrong.
bool baseline_is_settled(const Baseline *baseline, double progress);
// Whether it has also passed a check of the program's own.
bool baseline_approves(const Baseline *baseline, double progress);
bool baseline_wastes_bytes(const Baseline *baseline);
