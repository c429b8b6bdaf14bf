// Every output format renders a Result into a string and computes nothing. What a lab hides from its students is
// removed beforehand, by result_limit_feedback().
#pragma once

#include "base/result.h"

#include <stdio.h>

// All zeros gives plain text for a file, without fixes.
typedef struct {
    bool show_fix; // otherwise a report says only that a verified fix exists
    bool colour;
    int width;           // the column at which prose is wrapped; 0 for the default
    const char *program; // how the reader can run cugrade; NULL for "cugrade"
    bool no_pointers;    // leaves out the commands that tell more
} ReportOptions;

// Colour and width to suit `stream`: colour only on a terminal, and never with NO_COLOR set. The width is the
// terminal's, or else COLUMNS.
ReportOptions report_options_for(FILE *stream, bool show_fix);

// The caller frees the text, which ends with a newline.
typedef char *ReportRenderer(const Result *result, const ReportOptions *options);

#define FORMAT(name, renderer) ReportRenderer renderer;
#include "report/formats.def"
#undef FORMAT

// The renderer that `--format name` selects. The error lists the names.
ReportRenderer *report_format_find(const char *name, GError **error);
