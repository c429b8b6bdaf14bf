// The self-study loop: watch one lab's file, grade each save, answer keys, and move on after a pass. It writes only
// the progress file, never a learner's source.
#pragma once

#include "pipeline/grade.h"

// Runs in the current folder until the learner quits. It starts at `labs[first]`, or where they left off if `first`
// is negative.
bool session_run(const GPtrArray *labs, int first, const GradeOptions *options, GError **error);
