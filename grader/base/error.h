// A GError always means wrong usage or a failure of the grader. What a submission does wrong is a Finding.
#pragma once

#include <glib.h>
#include <stdbool.h>

GQuark cugrade_error_quark(void);

// Sets *error and returns false, so that a caller can write `return fail(error, ...)`.
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
