// The one way to start anything that a student influences. It is confined before its first instruction.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// How files are kept from a sandboxed process. CONFINEMENT_USER rests on file permissions: the process can read what
// every user can, and what its request names inside a scratch folder, $TMPDIR/cugrade*. It cannot reach a private
// home or cache folder, so copy what it needs from there into the scratch folder.
typedef enum { CONFINEMENT_NONE, CONFINEMENT_LANDLOCK, CONFINEMENT_BUBBLEWRAP, CONFINEMENT_USER } Confinement;

// The best kind that a probe shows to work here, or the one that the variable CUGRADE_SANDBOX names.
// If the named one does not work, this is CONFINEMENT_NONE and sandbox_start() fails.
Confinement sandbox_confinement(void);
const char *confinement_name(Confinement confinement);
// Probes one kind.
bool confinement_works(Confinement confinement);
// For tests: overrides the choice. Call it while no other thread uses the sandbox.
void sandbox_choose(Confinement confinement);
// Whether a sandboxed process that was not given this file can read it all the same. Ask about each secret.
bool sandbox_exposes(const char *file);

typedef enum { SANDBOX_COMPILER, SANDBOX_PROGRAM, SANDBOX_GPU_PROGRAM } SandboxProfile;

// The descriptor under which a process finds SandboxRequest.channel.
enum { SANDBOX_CHANNEL_FD = 3 };

// Past a limit on disk, the process ends by SIGXFSZ; past the one on threads, by SIGKILL.
enum {
    SANDBOX_FILE_LIMIT = 80 << 20,  // bytes in one file
    SANDBOX_DISK_LIMIT = 256 << 20, // bytes in all writable folders
    SANDBOX_ENTRY_LIMIT = 2000,     // files and folders in them
    SANDBOX_THREAD_LIMIT = 256,
};

typedef struct {
    SandboxProfile profile;
    const char *const *argv;        // argv[0] is a path, and is readable
    const char *folder;             // the working directory; not readable unless it is listed
    const char *const *readable;    // beyond the profile's system folders; NULL-terminated, or NULL
    const char *const *writable;    // the first is also TMPDIR
    int input, output;              // standard input, and standard output with standard error; -1 for /dev/null
    int channel;                    // -1 for none
    uint64_t memory_limit;          // bytes of address space (with a GPU, of private data); 0 for none
    int cpu_seconds;                // 0 for no limit
    const char *const *environment; // "NAME=value", over the fixed PATH, TMPDIR and LC_ALL; may be NULL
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
// Ends the process and all that it started. One that has already ended keeps its status.
void sandbox_kill(Sandbox *sandbox);
// Waits for the end, and frees `sandbox`.
SandboxExit sandbox_finish(Sandbox *sandbox);
