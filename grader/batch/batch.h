// From a class's download to its grades.
#pragma once

#include "batch/gradebook.h"
#include "batch/marking.h"

typedef struct {
    Marking marking;
    bool has_seed; // marking.grade.seed was asked for; otherwise the output folder's secret one is used
    const char *download, *out;
    const char *due;            // as ClassOptions has it
    GradebookOptions gradebook; // its path is NULL for none

    bool slurm;
    int slurm_tasks;
    const char *const *sbatch_options;
} BatchOptions;

// Prints progress on standard error and a summary on standard output.
bool batch_run(const BatchOptions *options, GError **error);
// What one task of the job array does.
bool batch_run_task(const BatchOptions *options, int task, GError **error);
