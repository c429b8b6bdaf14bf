// Chooses the kind of confinement by trying each, and follows a process from its start to its end.
// spawn.c confines it, with filter.c for system calls and files.h for files; watch.c holds it to the remaining limits.
#include "sandbox/sandbox.h"

#include "base/error.h"
#include "base/paths.h"
#include "sandbox/spawn.h"
#include "sandbox/watch.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROBE_SECONDS = 2, SHELL_SIGNAL_BASE = 128 };
enum { BUBBLEWRAP_POLL = 250, BUBBLEWRAP_WAIT = 2 * G_USEC_PER_SEC }; // microseconds

struct Sandbox {
    Process process;
    Watch *watch;
    Confinement confinement;
    int cpu_seconds;
};

static struct {
    gsize made;
    Confinement confinement;
    char *problem; // why the kind that the user named cannot be used
} choice;

const char *confinement_name(Confinement confinement)
{
    static const char *const names[] = {[CONFINEMENT_NONE] = "none",
                                        [CONFINEMENT_LANDLOCK] = "landlock",
                                        [CONFINEMENT_BUBBLEWRAP] = "bubblewrap",
                                        [CONFINEMENT_USER] = "user"};
    return names[confinement];
}

static Sandbox *start_confined(const SandboxRequest *request, Confinement confinement, GError **error)
{
    Sandbox sandbox = {.confinement = confinement, .cpu_seconds = request->cpu_seconds};
    if (!spawn_process(request, confinement, &sandbox.process, error)) return NULL;
    sandbox.watch = watch_start(request, sandbox.process.pid);
    return g_memdup2(&sandbox, sizeof sandbox);
}

// The exit status of a confined shell script whose $1 and $2 are the two files, or -1.
static int run_probe(Confinement confinement, const char *script, const char *granted, const char *other)
{
    SandboxRequest request = {.profile = SANDBOX_COMPILER,
                              .argv = (const char *[]){"/bin/sh", "-c", script, "probe", granted, other, NULL},
                              .readable = (const char *[]){granted, NULL},
                              .input = -1,
                              .output = -1,
                              .channel = -1,
                              .cpu_seconds = PROBE_SECONDS};
    Sandbox *sandbox = start_confined(&request, confinement, NULL);
    if (!sandbox) return -1;
    SandboxExit outcome = sandbox_finish(sandbox);
    return outcome.end == SANDBOX_EXITED ? outcome.code : -1;
}

static bool keeps_from(Confinement confinement, const char *granted, const char *other)
{
    return run_probe(confinement, "true <\"$1\" && ! true <\"$2\"", granted, other) == 0;
}

// Landlock cannot grant files on some file systems, such as WSL2's Windows drives, and compilers need ours.
static bool grants_own_files(Confinement confinement, const char *outside)
{
    struct stat own, scratch;
    if (confinement != CONFINEMENT_LANDLOCK || stat(paths_program(), &own) != 0 || stat(outside, &scratch) != 0)
        return true;
    return own.st_dev == scratch.st_dev || access(paths_program(), R_OK) != 0 ||
           keeps_from(confinement, paths_program(), outside);
}

bool confinement_works(Confinement confinement)
{
    if (confinement == CONFINEMENT_NONE) return true;
    if (confinement == CONFINEMENT_USER && geteuid() != 0) return false;
    g_autofree char *inside = g_dir_make_tmp("cugrade-probe-XXXXXX", NULL);
    g_autofree char *outside = g_dir_make_tmp("cugrade-probe-XXXXXX", NULL);
    bool works =
        inside && outside && keeps_from(confinement, inside, outside) && grants_own_files(confinement, outside);
    if (inside) rmdir(inside);
    if (outside) rmdir(outside);
    return works;
}

static Confinement best_confinement(void)
{
    for (Confinement kind = CONFINEMENT_LANDLOCK; kind <= CONFINEMENT_USER; kind++)
        if (confinement_works(kind)) return kind;
    return CONFINEMENT_NONE;
}

static Confinement named_confinement(const char *name, char **problem)
{
    for (Confinement kind = CONFINEMENT_NONE; kind <= CONFINEMENT_USER; kind++) {
        if (!g_str_equal(name, confinement_name(kind))) continue;
        if (confinement_works(kind)) return kind;
        *problem = g_strdup_printf(
            "CUGRADE_SANDBOX asks for %s, which does not work here; `cugrade doctor` lists what does", name);
        return CONFINEMENT_NONE;
    }
    *problem = g_strdup("CUGRADE_SANDBOX must be landlock, bubblewrap, user or none");
    return CONFINEMENT_NONE;
}

Confinement sandbox_confinement(void)
{
    if (g_once_init_enter(&choice.made)) {
        const char *name = g_getenv("CUGRADE_SANDBOX");
        choice.confinement = name && *name ? named_confinement(name, &choice.problem) : best_confinement();
        g_once_init_leave(&choice.made, true);
    }
    return choice.confinement;
}

void sandbox_choose(Confinement confinement)
{
    choice.made = true;
    choice.confinement = confinement;
    g_clear_pointer(&choice.problem, g_free);
}

bool sandbox_exposes(const char *file)
{
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    return !keeps_from(sandbox_confinement(), "/bin/sh", path);
}

Sandbox *sandbox_start(const SandboxRequest *request, GError **error)
{
    Confinement confinement = sandbox_confinement();
    if (!choice.problem) return start_confined(request, confinement, error);
    fail(error, "%s", choice.problem);
    return NULL;
}

static bool has_ended(pid_t pid)
{
    siginfo_t ended = {0};
    return waitid(P_PID, pid, &ended, WEXITED | WNOWAIT | WNOHANG) != 0 || ended.si_pid == pid;
}

// Bubblewrap passes the program's status on a moment after its end, and killing bubblewrap first would lose it.
static void kill_inside_bubblewrap(pid_t bubblewrap)
{
    for (int waited = 0; waited < BUBBLEWRAP_WAIT && !has_ended(bubblewrap); waited += BUBBLEWRAP_POLL) {
        pid_t program = process_first_child(process_first_child(bubblewrap));
        if (program > 0) kill(program, SIGKILL);
        g_usleep(BUBBLEWRAP_POLL);
    }
}

void sandbox_kill(Sandbox *sandbox)
{
    if (sandbox->confinement == CONFINEMENT_BUBBLEWRAP) kill_inside_bubblewrap(sandbox->process.pid);
    kill(-sandbox->process.pid, SIGKILL);
}

// The signal that ended the process, or 0. Bubblewrap reports one as a shell does.
static int ending_signal(const Sandbox *sandbox, int status)
{
    if (WIFSIGNALED(status)) return WTERMSIG(status);
    int number = WEXITSTATUS(status) - SHELL_SIGNAL_BASE;
    return sandbox->confinement == CONFINEMENT_BUBBLEWRAP && number > 0 && number <= SIGSYS ? number : 0;
}

// True of a program that ignored SIGXCPU, and of a compiler whose child got it. The kernel's limit samples the time
// that rusage measures exactly, hence the margin.
static bool failed_at_time_limit(const Sandbox *sandbox, int status, const struct rusage *usage, WatchReport seen)
{
    double seconds =
        usage->ru_utime.tv_sec + usage->ru_stime.tv_sec + (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e6;
    return status != 0 && sandbox->cpu_seconds && MAX(seconds, seen.cpu_seconds) >= 0.95 * sandbox->cpu_seconds;
}

SandboxExit sandbox_finish(Sandbox *sandbox)
{
    // Reaped only at the end, so that no kill can reach another process that was given its id.
    siginfo_t ended;
    TEMP_FAILURE_RETRY(waitid(P_PID, sandbox->process.pid, &ended, WEXITED | WNOWAIT));
    sandbox_kill(sandbox);
    WatchReport seen = watch_stop(sandbox->watch);
    int status = 0;
    struct rusage usage = {0};
    TEMP_FAILURE_RETRY(wait4(sandbox->process.pid, &status, 0, &usage));
    process_close(&sandbox->process);

    int number = seen.signal ? seen.signal : ending_signal(sandbox, status);
    SandboxExit outcome = {number ? SANDBOX_SIGNALLED : SANDBOX_EXITED, number ? number : WEXITSTATUS(status)};
    if (number == SIGSYS)
        outcome.end = SANDBOX_FORBIDDEN_CALL;
    else if (number == SIGXCPU || failed_at_time_limit(sandbox, status, &usage, seen))
        outcome.end = SANDBOX_OUT_OF_TIME;
    g_free(sandbox);
    return outcome;
}
