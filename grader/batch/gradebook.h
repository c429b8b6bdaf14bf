// The sheet that an instructor downloads from the LMS, to be uploaded again with one column filled in.
#pragma once

#include "batch/student.h"
#include "lab/lab.h"

typedef struct Gradebook Gradebook;

typedef struct {
    const char *path;
    const char *column; // its heading; NULL to find the lab's
    double maximum;     // 0 to read it from the sheet
} GradebookOptions;

Gradebook *gradebook_read(const GradebookOptions *options, const Lab *lab, GError **error);
void gradebook_free(Gradebook *gradebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradebook, gradebook_free)

// Finds each student's row, and adds to `students` those in the sheet who did not submit.
bool gradebook_match(Gradebook *gradebook, GPtrArray *students, GError **error);
// The sheet with the students' scores. Adds a sentence to `remarks` (char *) for each cell that needs a look.
GBytes *gradebook_fill(Gradebook *gradebook, const GPtrArray *students, GPtrArray *remarks);
// "Lab 3 (7001)"
const char *gradebook_heading(const Gradebook *gradebook);
