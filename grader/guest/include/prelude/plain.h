// What clang reads, precompiled, before a submission.
#include <cuda_runtime.h>
#include <cugrade_habits.h>

// Programs ask these before they use a feature.
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
