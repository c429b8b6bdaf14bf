// The one way to start anything that a student influences. It is confined before its first instruction.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// How files are kept from a sandboxed process.
typedef enum { CONFINEMENT_NONE, CONFINEMENT_LANDLOCK, CONFINEMENT_BUBBLEWRAP, CONFINEMENT_USER } Confinement;

// The best kind that a probe shows to work here.
Confinement sandbox_confinement(void);
const char *confinement_name(Confinement confinement);

typedef enum { SANDBOX_COMPILER, SANDBOX_PROGRAM, SANDBOX_GPU_PROGRAM } SandboxProfile;

// The descriptor under which a process finds SandboxRequest.channel.
enum { SANDBOX_CHANNEL_FD = 3 };

typedef struct {
    SandboxProfile profile;
    const char *const *argv;     // argv[0] is a path
    const char *folder;          // the working directory
    const char *const *readable; // beyond the profile's system folders; NULL-terminated, or NULL
    const char *const *writable;
    int input, output; // standard input, and standard output with standard error; -1 for /dev/null
    int channel;       // -1 for none
    uint64_t memory_limit;
    int cpu_seconds;
} SandboxRequest;

typedef enum { SANDBOX_EXITED, SANDBOX_SIGNALLED, SANDBOX_OUT_OF_TIME, SANDBOX_FORBIDDEN_CALL } SandboxEnd;

typedef struct {
    SandboxEnd end;
    int code; // the exit status or the signal
} SandboxExit;

typedef struct Sandbox Sandbox;

// Safe to call from several threads. The caller keeps its descriptors.
// A system call outside a program's allow-list raises SIGSYS, which the program may catch to say where it was.
Sandbox *sandbox_start(const SandboxRequest *request, GError **error);
// Ends the process and all that it started.
void sandbox_kill(Sandbox *sandbox);
// Waits for the end, and frees `sandbox`.
SandboxExit sandbox_finish(Sandbox *sandbox);
