// Verified repair. Small edits are proposed from a model of beginners' mistakes, where the findings point; the
// compiler and a rerun judge them. One that survives becomes a fix, and corrects the findings where they guessed wrong.
// Both functions return false only if the grader failed.
#pragma once

#include "base/result.h"
#include "lab/attempt.h"

// A fix is offered only if the patched file, compiled and graded as any other, gets full marks.
bool repair_attempt(const Attempt *attempt, Result *result, GError **error);

// With no reference, a fix only has to remove the evidence and leave the exit status no worse.
// `run` is what `program` did with `options`.
bool repair_program(const Program *program, const RunOptions *options, const Run *run, int jobs, Result *result,
                    GError **error);
