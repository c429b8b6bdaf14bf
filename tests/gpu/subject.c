// Stands in for a submission and for cudart, so that the GPU's main(), its timer and the grader's end of their channel
// can be tested with no GPU. Its function is (int behaviour, int *output).
#include "guest/gpu/gpu_guest.h"

#include "gpu/subject.h"

#include <stdlib.h>
#include <unistd.h>

int cugrade_call(int variant, void **arguments);

static int calls, unread_error;

int cugrade_call(__attribute__((unused)) int variant, void **arguments)
{
    *(int *)arguments[1] = ++calls;
    cugrade_stretch_end(cugrade_stretch_begin(NULL));
    switch (*(Behaviour *)arguments[0]) {
    case HANGS: pause(); break;
    case CRASHES: abort();
    case EXITS: exit(3);
    case RETURNS_ERROR: return 1;
    case LEAVES_ERROR: unread_error = 1; break;
    case RETURNS: break;
    }
    return 0;
}

int cugrade_blas(const GpuJob *job, const GpuArgument *headers, void *const *arguments)
{
    *(int *)arguments[1] = job->blas[0] + headers[1].rows;
    return 0;
}

// The nth call's kernel takes n milliseconds, but the first is far slower.
int cudaEventElapsedTime(float *milliseconds, __attribute__((unused)) void *start, __attribute__((unused)) void *stop)
{
    *milliseconds = calls == 1 ? 900 : (float)calls;
    return 0;
}

int cudaEventCreate(void **event)
{
    *event = &calls;
    return 0;
}

int cudaGetLastError(void)
{
    return unread_error;
}

const char *cudaGetErrorName(__attribute__((unused)) int error)
{
    return "cudaErrorInvalidValue\033[2J";
}

int cudaDeviceSynchronize(void)
{
    return 0;
}

int cudaFree(__attribute__((unused)) void *pointer)
{
    return 0;
}

int cudaEventRecord(void *event, __attribute__((unused)) void *stream)
{
    return event == NULL;
}

int cudaEventSynchronize(void *event)
{
    return event == NULL;
}

int cudaEventDestroy(void *event)
{
    return event == NULL;
}

int cudaStreamIsCapturing(__attribute__((unused)) void *stream, int *status)
{
    return *status = 0;
}

// Waiting here, as a launch that loads its code does, hangs unless the timer's gate opens by itself.
int cudaLaunchHostFunc(__attribute__((unused)) void *stream, void (*function)(void *), void *data)
{
    function(data);
    return 0;
}
