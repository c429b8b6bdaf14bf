// Times kernels, and nothing else, with a pair of events around each launch. The linker sends launches here (--wrap).
//
// On an idle GPU the first event would pass at once, and the time would include the host's work to make the launch,
// which for cuBLAS can exceed the kernel's. So a gate holds the stream until both events and the launch are queued.
#include "guest/gpu/gpu_guest.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

// A launch that first loads its code waits for the stream, so the gate must also open by itself.
static const double GATE_SECONDS = 0.005;

static atomic_bool gate_is_open;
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

double cugrade_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void wait_at_gate(__attribute__((unused)) void *unused)
{
    double end = cugrade_seconds() + GATE_SECONDS;
    while (!gate_is_open && cugrade_seconds() < end) sched_yield();
}

// Events are made anew each time, since the submission may reset the device. A launch into a graph runs nothing yet.
TimedStretch cugrade_stretch_begin(void *stream)
{
    TimedStretch stretch = {.stream = stream};
    int is_capturing = 0;
    if (!is_on || cudaStreamIsCapturing(stream, &is_capturing) || is_capturing) return stretch;
    if (cudaEventCreate(&stretch.start) || cudaEventCreate(&stretch.stop)) return stretch;
    gate_is_open = false;
    cudaLaunchHostFunc(stream, wait_at_gate, NULL);
    cudaEventRecord(stretch.start, stream);
    return stretch;
}

void cugrade_stretch_end(TimedStretch stretch)
{
    if (!stretch.stop) return;
    float milliseconds;
    cudaEventRecord(stretch.stop, stretch.stream);
    gate_is_open = true;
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
