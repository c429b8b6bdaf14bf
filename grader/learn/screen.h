// What `cugrade learn` shows: the course, one lab's score, and one fault with the hints given so far.
#pragma once

#include "lab/lab.h"
#include "learn/progress.h"
#include "report/report.h"

typedef struct {
    const GPtrArray *labs;
    const Progress *progress;
    const Lab *lab;
    const char *file;     // the learner's; may be NULL
    const Result *result; // NULL if the file could not be graded
    const char *problem;  // why not
    const char *news;     // such as the lab just passed; may be NULL
    int hints;            // how many to show
} Screen;

// The fault to work on: the first error, or NULL.
const Finding *screen_fault(const Result *result);
// How many hints there are for it.
int screen_hint_count(const Result *result);

// `height` is the terminal's; the picture is left out if it would push the rest off it. The caller frees the text.
char *screen_render(const Screen *screen, const ReportOptions *options, int height);
