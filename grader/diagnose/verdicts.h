// Findings that follow from a lab's own verdicts, not from a fault in a run.
#pragma once

#include "diagnose/diagnosis.h"

void explain_not_started(const Subject *subject);
// What is wrong with a failed case's outcome: a note of its cause, or an error where none is known.
void explain_outcome(const Subject *subject);
void explain_requirements(Diagnosis *diagnosis);
