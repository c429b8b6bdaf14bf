// The parts of the text report, for commands that show them one at a time.
#pragma once

#include "report/terminal.h"

Style severity_style(Severity severity);

// The first line: severity, id and message.
void text_headline(Terminal *terminal, const Finding *finding);
// The finding's place, and its lines of source with their labels.
void text_excerpt(Terminal *terminal, const Submission *submission, const Finding *finding);
// "  note: text", wrapped.
void text_remark(Terminal *terminal, Style style, const char *kind, const char *text);
void text_notes(Terminal *terminal, const Finding *finding);
// Each fix's summary and patch.
void text_fixes(Terminal *terminal, const Finding *finding);

// The table of cases, and the other points lost.
void text_cases(Terminal *terminal, const Result *result);
// The output matrix, unless all of it is right.
void text_picture(Terminal *terminal, const Picture *picture);
void text_gpu(Terminal *terminal, const GpuResult *gpu);
// What a submission printed; `cut` if there was more.
void text_printed(Terminal *terminal, const char *output, int max_lines, bool cut);
