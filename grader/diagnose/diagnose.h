// Turns the evidence of runs into findings: one error for each mistake, with its symptoms as notes.
// Both functions add to result->findings and sort them, and may run the program again to trace it.
// They return false only if the grader failed.
#pragma once

#include "base/result.h"
#include "device/run.h"

typedef struct Attempt Attempt;

// Also sets result->picture and result->output.
bool diagnose_attempt(const Attempt *attempt, Result *result, GError **error);

// `run` is what `runner` did with `options`.
bool diagnose_program(Runner *runner, const RunOptions *options, const Run *run, Result *result, GError **error);
