// Which files a sandboxed process may reach, and the three ways to hold it to that.
#pragma once

#include "sandbox/sandbox.h"

#include <sys/types.h>

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_DEVICE, ACCESS_PROC } Access;

typedef struct {
    char *path; // may not exist
    Access access;
} Grant;

// Grant: the profile's system folders, then what the request names.
GArray *grants_for(const SandboxRequest *request);

// A Landlock ruleset's descriptor, or -1.
int landlock_ruleset(const GArray *grants);

// Where bubblewrap finds the seccomp filter, and the process id that it gives to the program.
enum { BUBBLEWRAP_FILTER_FD = SANDBOX_CHANNEL_FD + 1, BUBBLEWRAP_PROGRAM_PID = 2 };
// The command that runs the request under bubblewrap, or NULL if that is not installed.
GStrv bubblewrap_command(const SandboxRequest *request, const GArray *grants);

// Ids that no account has. A job's user is first + pid % count.
typedef struct {
    uid_t first, count;
} SpareIds;
SpareIds user_spare_ids(void);
// Opens each granted scratch folder to a group of its own, and returns those groups (gid_t).
GArray *user_share_scratch(const GArray *grants);
