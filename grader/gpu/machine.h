// The GPU of this machine: what it is, how a program is built for it, and whose turn it is.
#pragma once

#include "compile/compile.h"

typedef struct {
    char name[256];
    int architecture; // 90 for compute capability 9.0
} GpuMachine;

// NULL, with the reason, if programs cannot run on a GPU here.
const GpuMachine *gpu_machine(GError **error);

// Reads what the probe printed. It fails with the message for a missing GPU or an old driver.
bool gpu_read_probe(const char *output, GpuMachine *machine, GError **error);

// `entry` is as in CompileOptions.
Program *gpu_compile(const Submission *submission, const Signature *entry, GError **error);

// While it is held, no other thread or cugrade process of this user runs anything on the GPU.
typedef struct GpuTurn GpuTurn;

GpuTurn *gpu_turn_take(void);
void gpu_turn_release(GpuTurn *turn);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuTurn, gpu_turn_release)
