// Calls a lab's function on the GPU, any number of times. One process serves the calls until one of them goes wrong.
#pragma once

#include "base/result.h"
#include "device/run.h"

typedef struct GpuSession GpuSession;

// `program` came from gpu_compile() with an entry, and must outlive the session.
GpuSession *gpu_session_new(const Program *program);
// Ends the process, so that the next call gets a fresh one.
void gpu_session_reset(GpuSession *session);
void gpu_session_free(GpuSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuSession, gpu_session_free)

typedef struct {
    const RunArgument *arguments;
    int argument_count;
    int seconds; // its time limit
    bool is_timed;
    const char *blas;          // a cuBLAS routine to call instead, or NULL
    const MatrixShape *shapes; // by argument; only cuBLAS needs them
} GpuCall;

typedef struct {
    GPtrArray *outputs; // like Run.outputs
    char *failure;      // why it did not return, or the CUDA error that it returned or left behind; otherwise NULL
    bool returned_error, out_of_time;
    bool process_was_used; // by an earlier call
    double milliseconds;
} GpuAnswer;

// Returns false only if the grader failed.
bool gpu_session_call(GpuSession *session, const GpuCall *call, GpuAnswer *answer, GError **error);
void gpu_answer_clear(GpuAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GpuAnswer, gpu_answer_clear)
