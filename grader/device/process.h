// A graded program's process: its socket, its input and output, and a watch on it for as long as it keeps us waiting.
#pragma once

#include "sandbox/sandbox.h"

enum { OUTPUT_LIMIT = 64 << 20 };

typedef struct {
    const char *const *argv;
    const char *folder; // its working folder
    const char *const *readable, *const *writable;
    GBytes *input; // may be NULL
    uint64_t memory_limit;
    int cpu_seconds;
} ProcessRequest;

typedef enum { PROCESS_WELL, PROCESS_IDLE, PROCESS_FLOODING } ProcessState;

typedef struct {
    SandboxExit exit;
    ProcessState state;
    bool output_cut;
} ProcessEnd;

typedef struct Process Process;

// Fills `scratch` with links to what is in `folder`. Returns false if that is too much.
bool process_link_entries(const char *folder, const char *scratch);
// A descriptor from which to read these bytes, or -1.
int process_input_file(GBytes *input);

Process *process_start(const ProcessRequest *request, GError **error);

// Each moves at least one byte and returns how many, or returns 0 when the process has gone or been given up.
size_t process_read(Process *process, void *bytes, size_t size);
size_t process_write(Process *process, const void *bytes, size_t size);

// An idle process is sent SIGXCPU, so that it can say where it is.
ProcessState process_state(const Process *process);

// Ends the process, appends what it printed to `output`, and frees `process`.
ProcessEnd process_finish(Process *process, GString *output);
