// The examples in lessons and walkthroughs, which are run as they are printed.
//
// A faulty example marks its mistake in a comment: `// ^ ID` on the line below it or, where the reader is to find it,
// `// cugrade reports ID on line N` at the end. A `diff` block after an example is its cure; it has no line numbers,
// and a line of ` ...` separates its hunks.
#pragma once

#include "support/cli.h"

typedef struct {
    char *info; // what follows the opening fence
    char *text;
    int line; // of the opening fence, from 1
} CodeBlock;

// The fenced blocks of a Markdown text, as an array that owns them.
GArray *example_blocks(const char *markdown);

// Both return text that the caller frees. The cure must match in exactly one place.
char *example_without_mark(const char *source);
char *example_cured(const char *source, const char *diff);

// A text report must have the marked finding, and no other error. With no mark, it must have no finding at all.
void assert_reports_mark(const CliRun *run, const char *source, const char *name);
