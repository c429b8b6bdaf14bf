// Grading other people's code: what must hold beforehand, and how a result becomes a student's row.
#pragma once

#include "batch/student.h"
#include "pipeline/grade.h"

typedef struct {
    const Lab *lab;
    GradeOptions grade;
    bool show_fix;
    bool unconfined; // go on even where a submission could read what it should not
} Marking;

// Makes sure that this machine can grade, and that no submission can read the solution, a hidden case or one of
// `secrets`, a list of paths that ends with NULL. Then does once what every worker would otherwise do.
bool marking_prepare(const Marking *marking, const char *const *secrets, GError **error);
// The options that `grade` shares, as they are typed, each after a space. The caller frees them.
char *marking_options(const Marking *marking);
// How long a worker may take over one student.
unsigned marking_seconds(const Marking *marking);

// Grades the student's collected file in `folder`, and sets their status, score and findings. Returns what they may
// see of the result. It changes the working folder, so call it in a worker.
Result *marking_grade(const Marking *marking, Student *student, const char *folder, GError **error);
