// Each student's stored result and feedback. Grading, here or in a Slurm task, only writes these; the class's files
// are then made from what is stored, which is why a resumed or distributed batch gives the same bytes as a plain one.
#pragma once

#include "batch/marking.h"
#include "batch/output.h"

typedef struct {
    const Output *output;
    Marking marking;
    char *conditions; // a digest of the grader, the lab, the seed and the options
} Results;

Results results_open(const Output *output, const Marking *marking);
void results_clear(Results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_clear)

// Whether the student's stored result is for these files and conditions. One that is not is deleted.
bool results_keep_if_current(const Results *results, const Student *student);
// Grades collected students (Student *) on all the jobs that the options allow.
bool results_grade(const Results *results, const GPtrArray *students, GError **error);
bool results_exist(const Results *results, const Student *student);
// Adds the stored result to the student's row. False if there is none.
bool results_load(const Results *results, Student *student);
// Gives a student who is marked for review, and was not graded, feedback that says why.
bool results_explain(const Results *results, const Student *student, GError **error);
// Deletes all that is stored for anyone who is not among `submitters`. Refuses if that is most of a class.
bool results_prune(const Results *results, const GPtrArray *submitters, GError **error);
int results_count(const Output *output);
