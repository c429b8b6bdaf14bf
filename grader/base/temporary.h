// Scratch folders in $TMPDIR. Each is named for the process that made it, so that what a killed one left can be found.
#pragma once

#include <glib.h>

// A new folder that only this user can open. The caller removes it and frees its path.
char *temporary_folder_new(GError **error);

// Removes this user's folders whose process has ended.
void temporary_folders_sweep(void);
