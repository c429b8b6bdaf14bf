// Grades one submission: compile, attempt, score, diagnose, repair and, if asked, the GPU.
#pragma once

#include "base/result.h"
#include "lab/attempt.h"

typedef struct {
    Compiler compiler;
    uint64_t seed; // see DEFAULT_SEED
    int jobs;      // threads for this one submission; 0 counts as 1
    bool gpu;
    bool skip_repair; // search for no fix; the score is the same
} GradeOptions;

// Takes ownership of `submission`. The result holds all that is known, fixes too: give it to result_limit_feedback()
// before a student sees it. Returns NULL only if the grader failed.
// Any number of threads may grade against one lab, whose inputs and expected outputs are computed once for each seed.
Result *grade_submission(const Lab *lab, Submission *submission, const GradeOptions *options, GError **error);
