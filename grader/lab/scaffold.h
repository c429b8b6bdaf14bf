#pragma once

#include <glib.h>
#include <stdbool.h>

// Copies a small working lab into a folder that is new or empty.
bool scaffold_lab(const char *folder, GError **error);
