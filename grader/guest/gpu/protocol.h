// What the grader and a lab's program say to each other when the program has a real GPU.
//
// Starting CUDA takes far longer than a case does, so one process serves many. It sends a GpuReply when it is ready.
// Then, for each GpuJob, it reads a GpuArgument and the bytes of each argument, and sends a GpuReply and the outputs.
#pragma once

#include <stdint.h>

enum { GPU_TEXT_SIZE = 64 };

typedef struct {
    int32_t argument_count, is_timed;
    char blas[GPU_TEXT_SIZE]; // the cuBLAS routine to call in place of the lab's function, or empty
} GpuJob;

// The bytes of any but an output follow.
typedef struct {
    uint64_t size;
    int32_t is_output, rows, cols, unused; // a scalar has no rows
} GpuArgument;

typedef struct {
    int32_t returned, pending;      // cudaError_t: the function's result, and one that it left unread
    char error_name[GPU_TEXT_SIZE]; // of the first of those that is an error
    double milliseconds;            // in kernels; 0 if the job was not timed
} GpuReply;
