// The seccomp filters. Each is built once, and a start only fills in its own process id.
#pragma once

#include "sandbox/sandbox.h"

#include <linux/filter.h>
#include <sys/types.h>

enum { FILTER_CAPACITY = 1024 };

typedef struct {
    struct sock_filter code[FILTER_CAPACITY];
    unsigned short length; // 0 if it could not be built
} Filter;

// `may_write` says whether the process may create and change files at all.
const Filter *filter_for(SandboxProfile profile, bool may_write);

// Makes `pid` the one process that a copy of a filter may signal. Safe between vfork and exec.
void filter_set_pid(Filter *filter, pid_t pid);
