// A verified edit is the best evidence there is of what a mistake was and where. This brings the findings into line.
#pragma once

#include "repair/edit.h"

// `cured` holds the errors of `findings` that the plan removes. Afterwards each edit has one error, and the other cured
// ones are notes on the first. Returns that first error.
Finding *reconcile_findings(GPtrArray *findings, const GPtrArray *cured, const Plan *plan);
