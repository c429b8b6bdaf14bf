// Checks a whole program with its own main(): compile, run, diagnose, repair and, if asked, the GPU.
#pragma once

#include "base/result.h"
#include "device/run.h"

typedef struct {
    Compiler compiler;
    int jobs;
    bool gpu;
    const char *const *argv; // the program's arguments, without its name; may be NULL
    GBytes *input;           // its standard input; may be NULL
    void (*progress)(const char *kernel, uint64_t blocks_done, uint64_t blocks, void *data); // may be NULL
    void *progress_data;
} CheckOptions;

// Takes ownership of `submission`. Returns NULL only if the grader failed.
Result *check_submission(Submission *submission, const CheckOptions *options, GError **error);
