// What an instructor gives to students, and to Gradescope. Each is cugrade's source with the chosen labs, so that it
// builds wherever it lands, and neither holds a solution.
#pragma once

#include "lab/lab.h"

// `labs` holds Lab *. `folder` must be new or empty.
bool export_handout(const GPtrArray *labs, const char *folder, GError **error);
bool export_gradescope(const Lab *lab, const char *zip, GError **error);
