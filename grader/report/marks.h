// The stretches of source that a finding points at, with every extent worked out.
#pragma once

#include "base/result.h"

typedef struct {
    int file, line;
    int start, end;   // byte offsets in the line, on character boundaries; `end` may be one past the line's end
    bool primary;     // the mistake's own place
    const char *text; // the finding's; may be NULL
} Mark;

// The finding's labels, and its own place if no label is on that line, as an array of Mark. They are in reading
// order, with the mistake's file first. Places that are not in the submission are left out.
GArray *marks_of(const Submission *submission, const Finding *finding);

// The name of the file that `at` is in, or of the main file.
const char *source_name(const Submission *submission, Location at);
