// A made-up result that uses every part of a report, for the tests of the formats.
#pragma once

#include "base/result.h"

// A graded lab with an index mistake and its fix, a race, a note, a picture, lost points and GPU results.
Result *sample_result(void);
