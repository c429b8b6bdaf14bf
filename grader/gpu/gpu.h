// Runs a submission on a real GPU, after the simulator has judged it. The GPU's results stand beside the simulator's
// and change no score, status or finding.
#pragma once

#include "lab/lab.h"

// Whether this machine can do so. The error says which is missing: a GPU, nvcc, or a driver that is new enough.
// Ask before any other work. The answer is found once, and kept.
bool gpu_available(GError **error);

// Does now what every submission to a lab needs: the answers for its GPU-only sizes, and the times to compare with.
// Workers that are forked after it do not repeat that.
bool gpu_prepare(const Lab *lab, uint64_t seed, GError **error);

// Each fills result->gpu from result->submission, and explains where the GPU differs from the rest of `result`, which
// must be complete and not yet limited. Any number of threads and processes may call them: they take the GPU in turn.
// They return false only if the grader failed.
bool gpu_grade(const Lab *lab, Result *result, GError **error);

typedef struct {
    const char *const *argv; // without the program's name; may be NULL
    GBytes *input;           // may be NULL
    const char *folder;      // where it may read files; may be NULL
} GpuInvocation;

bool gpu_check(const GpuInvocation *invocation, Result *result, GError **error);
