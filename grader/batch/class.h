// A download becomes students, each with the files of their latest attempt.
#pragma once

#include "batch/student.h"

typedef struct {
    GPtrArray *uploads;  // Upload *, which the students' files point to
    GPtrArray *students; // Student *, by label
    GPtrArray *ignored;  // char *: files that belong to nobody
} Class;

typedef struct {
    const char *stub_name; // a folder with this file in it is one student's, and not a class
    const char *left_out;  // a folder to pass over, or NULL
    const char *due;       // "2030-03-04 23:59:59", or NULL
} ClassOptions;

// `path` is a folder or an archive. A class with no student is an error.
Class *class_read(const char *path, const ClassOptions *options, GError **error);
// All that is in the folder `path` as the work of one student.
Class *class_of_one(const char *path, GError **error);
// Releases the download, after which no student has files.
void class_close_download(Class *class);
void class_free(Class *class);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Class, class_free)
