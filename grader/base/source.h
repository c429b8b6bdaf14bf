// A submission's files as text. Everything after this point sees UTF-8 with LF line ends and the saved line numbers.
#pragma once

#include "base/location.h"

#include <glib.h>

enum { SOURCE_SIZE_LIMIT = 1 << 20, SOURCE_COUNT_LIMIT = 64 };

// An #include that names another file of the submission.
typedef struct {
    char *spelling; // what stands between the quotes
    int file;
} SourceInclude;

typedef struct {
    char *name;       // as the user gave it; for display only
    char *text;       // UTF-8, LF, ends with a newline
    GBytes *saved;    // the file's own bytes, which a patch must match
    bool is_header;   // reached by #include, not compiled itself
    char *unreadable; // why the file is not source text (".docx", too large), or NULL; `text` is then empty
    GArray *includes; // SourceInclude
} Source;

typedef struct {
    GPtrArray *sources; // Source *; the first is the main file
    GPtrArray *defines; // char *, "NAME" or "NAME=VALUE"
    char *folder;       // where the main file is, or NULL
} Submission;

// Reads `paths` and the headers that they include with quotes from their own folders or `include_folders`.
// Both lists end with NULL; `include_folders` may be NULL.
Submission *submission_load(const char *const *paths, const char *const *include_folders, GError **error);
// The same for the user's own program, whose includes may lead anywhere, such as "../common/timer.h".
Submission *submission_load_own(const char *const *paths, const char *const *include_folders, GError **error);
Submission *submission_from_text(const char *name, const char *text);
// A copy in which one file has other text.
Submission *submission_with_text(const Submission *submission, int file, const char *text);
void submission_free(Submission *submission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Submission, submission_free)

// One line without its newline, or NULL if there is no such line. The caller frees it.
char *submission_line(const Submission *submission, Location at);

static inline const Source *submission_source(const Submission *submission, int file)
{
    return submission->sources->pdata[file];
}
