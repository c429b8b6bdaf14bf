// The folder that a batch writes. A file appears in it whole or not at all, whenever the batch is killed.
//
//     batch.json                  the format's version, the lab and the seed
//     grades.csv  class.html  overrides.csv  gradebook.csv
//     feedback/STUDENT.txt, .json, .html
//     sources/STUDENT/
//     .cugrade/                   a result for each student, the scores last published, Slurm's files, and scratch
#pragma once

#include "lab/lab.h"

#include <jansson.h>

enum { OUTPUT_FORMAT_VERSION = 1 };

#define OUTPUT_RESULTS ".cugrade/results"
#define OUTPUT_SLURM ".cugrade/slurm"

typedef struct {
    char *path; // absolute
    uint64_t seed;
    int lock;
} Output;

// Makes the folder or takes up an earlier batch's, and keeps other batches out of it. Its seed is `*seed` if that is
// given, or else the one that it has, or else a new secret.
Output *output_open(const char *path, const Lab *lab, const uint64_t *seed, bool unconfined, GError **error);
// For a task that works in a folder which its batch has opened.
Output *output_join(const char *path, GError **error);
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

// The caller frees each of these paths.
char *output_path(const Output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);
// A new, empty folder, to be filled and then put in its place.
char *output_new_folder(const Output *output, GError **error);
bool output_place_folder(const char *made, const char *path, GError **error);
// Deletes what a killed batch left half made. No task may be at work.
void output_clear_scratch(const Output *output);

// `size` is -1 for a string. A file that has these bytes already is not touched.
bool output_write(const Output *output, const char *path, const char *bytes, gssize size, GError **error);
// Adds the format's version to `object`, and releases it.
bool output_write_json(const Output *output, const char *path, json_t *object, GError **error);
// NULL if the file is missing, damaged or of another version.
json_t *output_read_json(const char *path);

// One that students cannot foresee.
uint64_t secret_seed(void);
