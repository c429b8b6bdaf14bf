// Where a learner has got to. It is kept in the workspace, by lab id, so it outlives a change in the list of labs.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PROGRESS_FILE ".cugrade-progress.json"

typedef struct Progress Progress;

// A missing file is a fresh start. One that cannot be understood is an error, and is left as it is.
Progress *progress_load(const char *path, GError **error);
bool progress_save(const Progress *progress, GError **error);
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)

// NULL before the first lab is opened.
const char *progress_current(const Progress *progress);
void progress_set_current(Progress *progress, const char *lab);

bool progress_passed(const Progress *progress, const char *lab);
void progress_set_passed(Progress *progress, const char *lab);

// How many hints have been shown for `fault`. A lab remembers one fault, so a new one starts at 0.
int progress_hints(const Progress *progress, const char *lab, const char *fault);
void progress_set_hints(Progress *progress, const char *lab, const char *fault, int hints);
