// What the parts of a lab's program for a real GPU share. It declares the little of cudart that they need, so that
// they build on a machine with no toolkit.
#pragma once

#include "guest/gpu/protocol.h"
#include "guest/protocol.h"

typedef struct {
    unsigned x, y, z;
} LaunchSize;

int cudaMalloc(void **pointer, uint64_t size);
int cudaFree(void *pointer);
int cudaMemcpy(void *to, const void *from, uint64_t size, int direction);
int cudaDeviceSynchronize(void);
int cudaGetLastError(void);
const char *cudaGetErrorName(int error);
int cudaEventCreate(void **event);
int cudaEventRecord(void *event, void *stream);
int cudaEventSynchronize(void *event);
int cudaEventElapsedTime(float *milliseconds, void *start, void *stop);
int cudaEventDestroy(void *event);
int cudaStreamIsCapturing(void *stream, int *status);
int cudaLaunchHostFunc(void *stream, void (*function)(void *), void *data);

// The time by a steady clock.
double cugrade_seconds(void);

// While the timer is on, each stretch between these two is waited for and added to its total.
typedef struct {
    void *start, *stop, *stream;
} TimedStretch;

TimedStretch cugrade_stretch_begin(void *stream);
void cugrade_stretch_end(TimedStretch stretch);

void cugrade_timer_start(void);
// Returns the total, in milliseconds.
double cugrade_timer_stop(void);

// Does a lab's work with cuBLAS. Returns a cudaError_t.
int cugrade_blas(const GpuJob *job, const GpuArgument *headers, void *const *arguments);
