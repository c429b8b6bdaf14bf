// What clang, nvcc's front end and gcc print, in one form.
#pragma once

#include "compile/build.h"

typedef struct {
    bool is_error;
    char *text;    // names are in `backticks`
    GString *more; // its notes, a line each
    Location at;   // the first place in the submission that it or a note names; line 0 if there is none
    int variant;   // the copy that this place is in
    bool in_entry; // it is about our call of the lab's function

} Message;

// Message *, in the order printed and without repeats.
GPtrArray *messages_read(const Build *build, const GPtrArray *units);

// Its text, and then its notes. The caller frees it.
char *message_with_notes(const Message *message);

// The rest of the line from `at`; empty if there is no such place. The caller frees it.
char *message_code_at(const Build *build, Location at);

// The first group that `pattern` captures in `text`, or NULL. The caller frees it.
char *message_capture(const char *pattern, const char *text);

static inline bool message_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}
