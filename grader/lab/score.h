// The score, from an attempt's evidence alone. docs/writing-a-lab.md states the rules.
#pragma once

#include "lab/attempt.h"

// Sets the result's score, cases and deductions.
void score_attempt(const Attempt *attempt, Result *result);
// The same for a submission that never ran. `reason` is a few words: "it does not compile".
void score_nothing(const Lab *lab, const char *reason, Result *result);

// Takes one point from a full score, for an error that no rule above charges for.
void score_other_error(const Finding *finding, Result *result);

// Whether the attempt loses no point.
bool attempt_is_perfect(const Attempt *attempt);
