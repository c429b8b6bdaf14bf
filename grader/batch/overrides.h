// overrides.csv: the scores that the instructor sets by hand. cugrade creates the file and then only reads it.
#pragma once

#include "batch/student.h"

#define OVERRIDES_HEADER "student,score,reason\n"

// An array of overrides, each of which names exactly one of `students`.
GArray *overrides_read(const char *path, const GPtrArray *students, GError **error);
void overrides_apply(const GArray *overrides);
