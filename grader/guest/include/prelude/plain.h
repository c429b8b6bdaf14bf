// What clang reads, precompiled, before a submission.
#include <cuda_runtime.h>
#include <cugrade_habits.h>
