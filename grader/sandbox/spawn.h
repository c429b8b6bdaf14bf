// Starts one confined process, with the kind of confinement already chosen.
#pragma once

#include "sandbox/sandbox.h"

#include <sys/types.h>

typedef struct {
    pid_t pid; // also its process group
    // When the grader closes these, by its own death too, the kernel kills the process group.
    int lifeline[2];
} Process;

bool spawn_process(const SandboxRequest *request, Confinement confinement, Process *process, GError **error);
void process_close(Process *process);
// The first child of a process, or 0.
pid_t process_first_child(pid_t pid);
