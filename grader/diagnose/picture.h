// A lab's output as a Picture: each cell's outcome, its writer, and the inputs that it read and needed.
#pragma once

#include "diagnose/diagnosis.h"
#include "engine/trace.h"

// The first output that is wrong, or else the first of all; NULL if the function did not return.
// A `trace`, which may be NULL, adds who wrote each cell and from what.
Picture *draw_picture(const Subject *subject, const Trace *trace);
