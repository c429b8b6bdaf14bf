// Times kernels, and nothing else, with a pair of events around each launch. The linker sends launches here (--wrap).
#include "guest/gpu/gpu_guest.h"

#include <stdbool.h>
#include <stddef.h>

static bool is_on;
static double total;

void cugrade_timer_start(void)
{
    is_on = true;
    total = 0;
}

double cugrade_timer_stop(void)
{
    is_on = false;
    return total;
}

// Events are made anew each time, since the submission may reset the device.
TimedStretch cugrade_stretch_begin(void *stream)
{
    TimedStretch stretch = {.stream = stream};
    if (is_on && !cudaEventCreate(&stretch.start) && !cudaEventCreate(&stretch.stop))
        cudaEventRecord(stretch.start, stream);
    return stretch;
}

void cugrade_stretch_end(TimedStretch stretch)
{
    if (!stretch.stop) return;
    float milliseconds;
    cudaEventRecord(stretch.stop, stretch.stream);
    cudaEventSynchronize(stretch.stop);
    if (!cudaEventElapsedTime(&milliseconds, stretch.start, stretch.stop)) total += milliseconds;
    cudaEventDestroy(stretch.start);
    cudaEventDestroy(stretch.stop);
}

typedef int Launch(const void *kernel, LaunchSize grid, LaunchSize block, void **arguments, size_t shared,
                   void *stream);

// nvcc 13 launches through the second, which earlier versions lack.
__attribute__((weak)) Launch __real_cudaLaunchKernel, __real___cudaLaunchKernel;
Launch __wrap_cudaLaunchKernel, __wrap___cudaLaunchKernel;

static int timed(Launch *launch, const void *kernel, LaunchSize grid, LaunchSize block, void **arguments, size_t shared,
                 void *stream)
{
    TimedStretch stretch = cugrade_stretch_begin(stream);
    int error = launch(kernel, grid, block, arguments, shared, stream);
    cugrade_stretch_end(stretch);
    return error;
}

int __wrap_cudaLaunchKernel(const void *kernel, LaunchSize grid, LaunchSize block, void **arguments, size_t shared,
                            void *stream)
{
    return timed(__real_cudaLaunchKernel, kernel, grid, block, arguments, shared, stream);
}

int __wrap___cudaLaunchKernel(const void *kernel, LaunchSize grid, LaunchSize block, void **arguments, size_t shared,
                              void *stream)
{
    return timed(__real___cudaLaunchKernel, kernel, grid, block, arguments, shared, stream);
}
