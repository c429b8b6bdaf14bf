// What a path in a class's download says: whose file it is, of which attempt, and its name as it was handed in.
// These functions read no file and accept any bytes.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { ENTRY_PATH_LIMIT = 1024 };

// The most distinctive naming comes first.
typedef enum { LMS_MOODLE, LMS_BLACKBOARD, LMS_BRIGHTSPACE, LMS_GRADESCOPE, LMS_CANVAS, LMS_NONE } Lms;

typedef enum {
    FILE_SOURCE,  // .cu
    FILE_TEXT,    // may be source under another name: .cpp, .txt, or no extension
    FILE_HEADER,  // of use only if something includes it
    FILE_ARCHIVE, // zip, tar or gzipped tar
    FILE_OTHER,
} FileKind;

// No text in it is NULL.
typedef struct {
    Lms lms;
    char *name;    // the person or group; for Blackboard, the assignment's title and the username
    char *id;      // the LMS's number for them
    char *attempt; // the same for all files of one attempt
    char *time;    // of the attempt, as "2030-03-04 21:05:00"; empty if it is not known
    char *file;    // the path among the student's files; empty for their folder, or a Blackboard receipt
    gint64 upload; // Canvas numbers uploads in order
    bool late;
} EntryName;

// A relative path of printable UTF-8 with no empty, "." or ".." part. The caller frees it.
char *entry_path_clean(const char *raw);
// What editors, version control and operating systems leave among a student's files.
bool entry_is_clutter(const char *path);
FileKind entry_kind(const char *path);
// The length of `path` without its extension.
size_t entry_stem_length(const char *path);

// Only the first part of a clean `path` can name its owner, since a student chooses the rest.
bool entry_name_fits(const char *path, Lms lms);
// Reads a clean path as `usual` would write it, or else as any LMS would, or else as `student/...` or `student.cu`.
EntryName entry_name_read(const char *path, bool is_folder, Lms usual);
void entry_name_clear(EntryName *entry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EntryName, entry_name_clear)

// "helper.h" for "helper-2.h", as Canvas renames a file that is uploaded again; otherwise a copy. The caller frees it.
char *entry_before_renaming(const char *path);
