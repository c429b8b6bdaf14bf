// Starts programs in the sandbox with the GPU in reach, and ends them by the clock: a hung kernel uses no CPU time.
#pragma once

#include "compile/compile.h"
#include "gpu/gpu.h"
#include "sandbox/sandbox.h"

enum { GPU_START_SECONDS = 60, GPU_OUTPUT_LIMIT = 1 << 16 };

enum { GPU_OUTPUT_TO_CHANNEL = -2 }; // for SandboxRequest.output

// Adds to `request` the profile, its limits and libraries, and a channel, whose other end the caller gets.
Sandbox *gpu_process_start(SandboxRequest request, int *channel, GError **error);

// A time as g_get_monotonic_time() gives it.
int64_t gpu_deadline(int seconds);
// Whether `descriptor` became ready for poll()'s `events`, or was closed, in time.
bool gpu_await(int descriptor, short events, int64_t deadline);

// Why a process ended, in words that follow "it": "crashed (Segmentation fault)". The caller frees it.
char *gpu_describe_exit(SandboxExit end);

typedef struct {
    GString *text; // capped
    SandboxExit end;
} GpuOutput;

// Runs a program with its own main() to its end.
bool gpu_run_program(const Program *program, const GpuInvocation *invocation, int seconds, GpuOutput *output,
                     GError **error);
void gpu_output_clear(GpuOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GpuOutput, gpu_output_clear)
