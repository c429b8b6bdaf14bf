// Tells a harmless variant from one that a lab's sizes miss, by trying it on many sizes that the lab does not have.
#pragma once

#include "pipeline/grade.h"

typedef struct Probe Probe;

// Sizes that `solution` fails are left out: the lab may not allow them. `lab` must outlive the probe.
Probe *probe_new(const Lab *lab, const Submission *solution, const GradeOptions *options, GError **error);
void probe_free(Probe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probe, probe_free)

typedef enum { VARIANT_BROKEN, VARIANT_CAUGHT, VARIANT_MISSED, VARIANT_HARMLESS } VariantFate;

// Whether a variant does not compile, loses points in the lab, fails only on other sizes, or passes
// those too. For a missed one, `*sizes` is the smallest that it fails, and lasts as long as the probe. Thread-safe.
bool probe_judge(const Probe *probe, const char *text, VariantFate *fate, const char **sizes, GError **error);
