// Who made each submission in a Gradescope export, from its submission_metadata.yml.
#pragma once

#include <glib.h>

// Any of these may be NULL.
typedef struct {
    char *name, *id, *email;
} Submitter;

typedef struct {
    GArray *submitters; // Submitter
    char *time;         // in the local time zone, as "2030-03-04 21:05:00"; may be NULL
} GradescopeSubmission;

// From a folder's name, "submission_123", to its GradescopeSubmission.
GHashTable *gradescope_export_read(GBytes *metadata, GError **error);
