// Runs one kernel on the engine with every check, without a host program.
#pragma once

#include "checks/checks.h"
#include "compile/compile.h"

enum { KERNEL_WORDS = 4096 };

// The outcome of `extern "C" __global__ void NAME(int *out, const int *in, int n)`. `in` holds 0, 1, 2, ...,
// and `out` starts never written; each has KERNEL_WORDS elements.
typedef struct {
    LaunchOutcome outcome;
    EvidenceLog *evidence;
    GArray *line_costs;
    GString *output;
    Memory *memory;
    MemoryObject *out;
} KernelRun;

typedef struct {
    Dim3 grid, block;
    int n;
    uint32_t dynamic_shared;
    uint64_t launch_steps; // 0 for plenty
    Trace *trace;
} KernelShape;

// Fails the test if the text does not compile.
Program *kernel_compile(const char *text, Compiler compiler);
KernelRun *kernel_run(const PtxModule *module, Engine *engine, const char *name, KernelShape shape);
void kernel_run_free(KernelRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelRun, kernel_run_free)

static inline int32_t kernel_out(const KernelRun *run, int index)
{
    int32_t value;
    memcpy(&value, run->out->bytes + index * sizeof value, sizeof value);
    return value;
}
