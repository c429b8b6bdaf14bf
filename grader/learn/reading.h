// What there is to read: a lesson for each finding id, in lessons/, and a walkthrough for each lab. A lesson opens
// with "# id: summary", and its first paragraph gives the idea. The caller frees every text.
#pragma once

#include "lab/lab.h"

// Both return Markdown.
char *reading_lesson(FindingId id, GError **error);
char *reading_walkthrough(const Lab *lab, GError **error);

char *lesson_summary(const char *lesson);
char *lesson_idea(const char *lesson);

// Renders Markdown on standard output, through a pager if it is too long for the terminal.
// Returns whether it used one.
bool reading_show(const char *markdown);
// The same for text that is rendered already.
bool reading_page(const char *text);
