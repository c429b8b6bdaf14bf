// A lab.yaml for a copy of the lab.
#pragma once

#include "lab/lab.h"

// It has no comments, which might tell of what was left out, and names no solution. Its stub is `stub`, and its other
// files are beside it under their own names. The caller frees it.
char *description_rewrite(const Lab *lab, const char *stub, bool with_hidden_cases, GError **error);
