// Enforces the limits for which the kernel offers an ordinary user nothing: disk space, threads and a stuck compiler.
#pragma once

#include "sandbox/sandbox.h"

#include <sys/types.h>

typedef struct Watch Watch;

// `pid` leads a process group, and must not be reaped before watch_stop().
Watch *watch_start(const SandboxRequest *request, pid_t pid);

typedef struct {
    int signal;         // if the watch killed the group, the one that stands for the limit; otherwise 0
    double cpu_seconds; // the most that it saw in one process; bubblewrap does not pass on its program's
} WatchReport;

// Frees the watch.
WatchReport watch_stop(Watch *watch);
