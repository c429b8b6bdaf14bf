// Which input elements each output element depends on, found by changing the inputs and running the CPU reference.
#pragma once

#include "diagnose/diagnosis.h"

typedef struct Needs Needs;

// NULL if the case is too large for this to be quick.
Needs *needs_new(const Subject *subject, int output);
void needs_free(Needs *needs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Needs, needs_free)

// InputCell, in order; `input` is the index of a parameter.
GArray *needs_of(Needs *needs, size_t element);
