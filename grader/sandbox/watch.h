// Enforces the limits for which the kernel offers an ordinary user nothing: disk space, threads and a stuck compiler.
#pragma once

#include "sandbox/sandbox.h"

#include <sys/types.h>

typedef struct Watch Watch;

// `pid` leads a process group, and must not be reaped before watch_stop().
Watch *watch_start(const SandboxRequest *request, pid_t pid);
// Frees the watch. If it killed the group, returns the signal that stands for the limit; otherwise 0.
int watch_stop(Watch *watch);
