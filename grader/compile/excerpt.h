// Most edits stay inside one kernel, or inside the function that the grader calls. Such a variant needs a copy of that
// function alone, beside one copy of the whole file that it shares with the others.
#pragma once

#include "base/source.h"

typedef struct {
    char *name;
    char *text;        // the edited function, on its own lines, with nothing around it
    char *declaration; // of a kernel; NULL for the function that the grader calls
} Excerpt;

// NULL unless `edited` differs from the source only in such a function, and a copy of it can stand at the file's end.
Excerpt *excerpt_find(const Submission *submission, int file, const char *edited, const char *entry_name);
void excerpt_free(Excerpt *excerpt);

// Makes each launch of `kernel` go through this function, which may give another kernel in its place.
#define PICK_KERNEL "cugrade_pick"
void excerpt_redirect_launches(GString *text, const char *kernel);
