// A verified edit is the best evidence there is of what a mistake was and where. This brings the findings into line.
#pragma once

#include "repair/edit.h"

// `cured` holds the errors of `findings` that a plan of one or two edits removes; some may be freed.
// Returns the error that the fix belongs to.
Finding *reconcile_findings(GPtrArray *findings, const GPtrArray *cured, const Plan *plan);
