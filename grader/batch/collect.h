// Opens one student's archives, finds the file to grade, and puts it in a folder of its own.
#pragma once

#include "batch/student.h"
#include "lab/lab.h"

// Fills the empty `folder` with that file and its headers, and sets the student's `file` and its hashes. Where there is
// no such file, or it is in doubt, `folder` gets all their sources. It changes the working folder, so call it in a
// worker.
void collect_sources(Student *student, const Lab *lab, const char *folder);

// Reads the collected file, with `folder` as the working folder so that reports show the student's own paths.
Submission *collect_load(const char *folder, const char *file, GError **error);
// The path of one of a submission's files from the main file's folder, or NULL if it is outside. The caller frees it.
char *collect_header_path(const Submission *submission, int file);
