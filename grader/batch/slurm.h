// Grades a class as a Slurm job array. The tasks share the output folder with the batch that submitted them.
#pragma once

#include "batch/results.h"

typedef struct {
    int tasks;                  // 0 to suit the class
    const char *const *options; // for sbatch; ends with NULL, or is NULL
    const char *download;       // which the tasks must keep from submissions
} SlurmOptions;

// Waits for a job that a batch submitted for this folder before it was killed.
bool slurm_wait_for_earlier(const Output *output, GError **error);
// Submits the job and waits for it. The students of a task that was lost are marked for review, and counted in `lost`.
bool slurm_grade(const Results *results, const GPtrArray *students, const SlurmOptions *options, int *lost,
                 GError **error);
// On a compute node: the students (Student *, owned by the array) of one task.
GPtrArray *slurm_task_students(const Results *results, int task, GError **error);
