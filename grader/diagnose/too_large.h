// Tells a whole program that is only too large for the simulator, which is no mistake, from one that has run away.
#pragma once

#include "diagnose/excerpt.h"

void explain_partial_launch(const Subject *subject, const Evidence *evidence);
// For evidence of a limit on time or calls. Returns whether it was passed in loops that are sure to end, and says so.
bool explain_long_work(const Subject *subject, const Evidence *evidence);
// Returns whether the program was refused memory that a real machine has. All that follows from that means nothing.
bool explain_large_memory(const Subject *subject);
// Whether a program was refused memory, and went on well with less.
bool is_handled_refusal(const Subject *subject, const Evidence *evidence);
