// One row of a batch. Each stage fills in its own part. Texts are NULL where there is nothing to say.
#pragma once

#include "batch/names.h"
#include "batch/uploads.h"

#include <jansson.h>

typedef struct {
    const Upload *upload;
    char *path;    // among the student's own files
    gint64 number; // see EntryName.upload
} HandedIn;

typedef enum { LATE_UNKNOWN, LATE_NO, LATE_YES } Lateness;

typedef enum { ROW_UNGRADED, ROW_PASSED, ROW_FAILED, ROW_REVIEW, ROW_MISSING, ROW_OVERRIDDEN } RowStatus;

typedef struct {
    // From the class's download, or from the gradebook for one who did not submit.
    char *label; // unique in the class, and safe as a file's name
    Lms lms;
    char *name, *id, *email;
    char *login;     // what is left of the name without the part that all share, such as "lab3-"
    char *submitted; // "2030-03-04 21:05:00"
    Lateness late;
    int attempts;
    GArray *files; // HandedIn, of the latest attempt; NULL once the download is closed

    // From collecting their sources.
    char *file;   // the one to grade, in their folder of sources
    char *sha256; // of that file
    char *digest; // of it, its name and its headers
    char *rivals; // other files that define the function, where this one was chosen for its name

    // From grading, and from the instructor.
    RowStatus status;
    double score;
    char *findings; // the ids of the errors, with spaces between
    char *note;
    char *overruled; // "the grader gave 40", where an override replaced a score
    bool has_feedback;
} Student;

void student_free(void *data);
// Adds a sentence to the row's note.
void student_note(Student *student, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Leaves the row without a score, for the instructor to look at.
void student_review(Student *student, const char *reason);
// A file that lost points is reviewed if the student may have meant another.
void student_weigh_rivals(Student *student);
bool student_has_score(const Student *student);
const char *row_status_name(RowStatus status);

// What collecting and grading found out, as it comes back from a worker or is stored.
json_t *student_outcome(const Student *student);
// Adds what `outcome` has to the row. Returns false, and changes nothing, if it is not an outcome.
bool student_take_outcome(Student *student, const json_t *outcome);

// Labels those who have no label, by name alone where that is unique, and sorts them all by label.
void students_label(GPtrArray *students);
