// Findings about what the checks saw in kernels. Each function reads one run.
#pragma once

#include "diagnose/excerpt.h"

// kernel_faults.c: faults that are mistakes in themselves, such as a barrier in a branch or a variable never set.
void explain_kernel_faults(const Subject *subject);
// Overruns, collisions and undefined memory. Each becomes a note of its cause, or an error where none is known.
void explain_symptoms(const Subject *subject);
void warn_of_harmless_faults(const Subject *subject);
// The first error that could spoil a program's results, or NULL.
Finding *find_spoiler(const Subject *subject);
// Files `symptom` under `cause`, which may be NULL.
void settle_symptom(const Subject *subject, Finding *symptom, Finding *cause);

// races.c
void explain_races(const Subject *subject);
// The array element that one side of a piece of evidence touches.
Excerpt excerpt_side(const Subject *subject, const Evidence *evidence, const Site *site);
const char *say_side(const Subject *subject, const Evidence *evidence, const Site *site);

// undefined.c: values that come from memory or a variable that nothing has set.
bool is_undefined_use(const Evidence *evidence);
Finding *explain_undefined(const Subject *subject, const Evidence *evidence);
// For a program that has other errors: an input that was never filled, which those cannot account for.
void explain_unfilled_inputs(const Subject *subject);
void warn_of_undefined_stores(const Subject *subject);

// efficiency.c
void note_costs(const Subject *subject);
