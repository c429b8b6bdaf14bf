// The parent prepares a Plan; a vfork child carries it out step by step and stops at the first step that fails.
// vfork copies no page tables, so a start costs the same however large the grader is. The child shares the grader's
// memory while other threads run: it may make system calls, and may neither allocate nor lock.
#include "sandbox/spawn.h"

#include "base/error.h"
#include "sandbox/files.h"
#include "sandbox/filter.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_LIMIT = 8 << 20, PROGRAM_DESCRIPTOR_LIMIT = 32, DESCRIPTOR_LIMIT = 1024 };

typedef struct {
    const SandboxRequest *request;
    Confinement confinement;
    const int *lifeline;
    GStrv command, environment;
    Filter filter;
    int ruleset;     // for Landlock
    int filter_file; // for bubblewrap
    SpareIds ids;    // for a separate user
    GArray *groups;

    const char *failed_step; // the child's answer
    int failure;
} Plan;

static void plan_clear(Plan *plan)
{
    g_strfreev(plan->command);
    g_strfreev(plan->environment);
    if (plan->ruleset >= 0) close(plan->ruleset);
    if (plan->filter_file >= 0) close(plan->filter_file);
    if (plan->groups) g_array_unref(plan->groups);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

// Each end of the pipe sends SIGKILL to the new process group when the other end closes. Unlike PR_SET_PDEATHSIG,
// this reaches a compiler's children, and does not fire when only the starting thread ends.
static bool tie_to_grader(Plan *plan)
{
    if (setsid() < 0) return false;
    for (int i = 0; i < 2; i++) {
        int end = plan->lifeline[i];
        if (fcntl(end, F_SETOWN, -getpid()) || fcntl(end, F_SETSIG, SIGKILL) || fcntl(end, F_SETFL, O_ASYNC))
            return false;
    }
    return true;
}

static bool enter_folder(Plan *plan)
{
    return chdir(plan->request->folder ? plan->request->folder : "/") == 0;
}

// By the list in /proc, because the kernels that lack Landlock also lack close_range.
static bool close_others_on_exec(void)
{
    int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent64) char entries[4096];
    ssize_t size;
    while ((size = getdents64(folder, entries, sizeof entries)) > 0)
        for (const char *at = entries; at < entries + size; at += ((const struct dirent64 *)at)->d_reclen)
            fcntl((int)strtol(((const struct dirent64 *)at)->d_name, NULL, 10), F_SETFD, FD_CLOEXEC);
    return size == 0;
}

static bool place_descriptors(Plan *plan)
{
    const SandboxRequest *request = plan->request;
    int null = open("/dev/null", O_RDWR);
    int output = request->output >= 0 ? request->output : null;
    int sources[] = {request->input >= 0 ? request->input : null, output, output, request->channel, plan->filter_file};
    const int count = G_N_ELEMENTS(sources);

    if (null < 0) return false;
    if (syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_CLOEXEC) != 0 && !close_others_on_exec()) return false;
    // First out of the way, since a source may sit at another's place.
    for (int i = 0; i < count; i++)
        if (sources[i] >= 0 && (sources[i] = fcntl(sources[i], F_DUPFD_CLOEXEC, count)) < 0) return false;
    for (int i = 0; i < count; i++)
        if (sources[i] >= 0 && dup2(sources[i], i) < 0) return false;
    return true;
}

static bool set_limit(int resource, rlim_t soft, rlim_t hard)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) return false;
    limit = (struct rlimit){MIN(soft, limit.rlim_max), MIN(hard, limit.rlim_max)};
    return setrlimit(resource, &limit) == 0;
}

static bool set_limits(Plan *plan)
{
    const SandboxRequest *request = plan->request;
    rlim_t memory = request->memory_limit, seconds = request->cpu_seconds;
    rlim_t descriptors = request->profile == SANDBOX_PROGRAM ? PROGRAM_DESCRIPTOR_LIMIT : DESCRIPTOR_LIMIT;
    // The GPU's driver reserves far more address space than it uses.
    if (memory && !set_limit(request->profile == SANDBOX_GPU_PROGRAM ? RLIMIT_DATA : RLIMIT_AS, memory, memory))
        return false;
    if (seconds && !set_limit(RLIMIT_CPU, seconds, seconds + 1)) return false;
    // Fixed addresses make a faulty program misbehave the same way each time. Some containers refuse them.
    if (request->profile == SANDBOX_PROGRAM) personality(ADDR_NO_RANDOMIZE);
    // A core limit of 1, unlike 0, also keeps a crash from the desktop's crash reporter.
    return set_limit(RLIMIT_CORE, 1, 1) && set_limit(RLIMIT_FSIZE, SANDBOX_FILE_LIMIT, SANDBOX_FILE_LIMIT) &&
           set_limit(RLIMIT_STACK, STACK_LIMIT, RLIM_INFINITY) && set_limit(RLIMIT_NOFILE, descriptors, descriptors);
}

// Raw calls, because the C library's would change the user of all the grader's threads.
static bool become_job_user(const Plan *plan)
{
    uid_t user = plan->ids.first + getpid() % plan->ids.count;
    gid_t group = plan->groups->len ? g_array_index(plan->groups, gid_t, plan->groups->len - 1) : user;
    umask(S_IRWXO);
    return syscall(SYS_setgroups, plan->groups->len, plan->groups->data) == 0 &&
           syscall(SYS_setresgid, group, group, group) == 0 && syscall(SYS_setresuid, user, user, user) == 0;
}

// Root keeps only the right to pass file permissions, since the toolchain may be in another user's home.
static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {0};
    if (syscall(SYS_capget, &header, sets) != 0) return false;
    // Root would regain these at exec, which Linux then refuses but answers by randomising addresses again.
    for (int capability = 0; sets[0].permitted && prctl(PR_CAPBSET_READ, capability) >= 0; capability++)
        if (capability != CAP_DAC_OVERRIDE) prctl(PR_CAPBSET_DROP, capability);
    uint32_t kept = sets[0].permitted & 1U << CAP_DAC_OVERRIDE;
    sets[0] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
    sets[1] = (struct __user_cap_data_struct){0};
    return syscall(SYS_capset, &header, sets) == 0;
}

static bool drop_privileges(Plan *plan)
{
    if (plan->confinement == CONFINEMENT_BUBBLEWRAP) return true;
    if (plan->confinement == CONFINEMENT_USER && !become_job_user(plan)) return false;
    return drop_capabilities() && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

static bool restrict_files(Plan *plan)
{
    return plan->ruleset < 0 || syscall(SYS_landlock_restrict_self, plan->ruleset, 0) == 0;
}

static bool reset_signals(G_GNUC_UNUSED Plan *plan)
{
    const uint64_t default_action[4] = {0}, none = 0;
    for (int number = 1; number < NSIG; number++) syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof none);
    return syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none) == 0;
}

static bool restrict_calls(Plan *plan)
{
    if (plan->confinement == CONFINEMENT_BUBBLEWRAP) return true;
    filter_set_pid(&plan->filter, getpid());
    struct sock_fprog program = {plan->filter.length, plan->filter.code};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0 || plan->confinement == CONFINEMENT_NONE;
}

static bool execute(Plan *plan)
{
    return execve(plan->command[0], plan->command, plan->environment) == 0;
}

// Landlock comes before the descriptors, whose new places may include the ruleset's.
static const struct {
    const char *name;
    bool (*take)(Plan *plan);
} steps[] = {
    {"tying it to the grader", tie_to_grader},
    {"entering its folder", enter_folder},
    {"dropping privileges", drop_privileges},
    {"restricting its files", restrict_files},
    {"passing its descriptors", place_descriptors},
    {"setting its limits", set_limits},
    {"resetting its signals", reset_signals},
    {"restricting its system calls", restrict_calls},
    {"executing it", execute},
};

// Returns only if a step failed.
G_GNUC_NO_INLINE static void take_steps(Plan *plan)
{
    size_t step = 0;
    while (steps[step].take(plan)) step++;
    plan->failure = errno;
    plan->failed_step = steps[step].name;
}

G_GNUC_NO_INLINE static pid_t start_child(Plan *plan)
{
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): see the top of this file
    pid_t pid = vfork();
    if (pid == 0) {
        take_steps(plan);
        _exit(EXIT_FAILURE);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    return pid;
}

static GStrv fixed_environment(const SandboxRequest *request)
{
    const char *fixed[] = {"PATH=/usr/bin:/bin", "LC_ALL=C", NULL};
    GStrv environment = g_strdupv((char **)fixed);
    if (request->writable && request->writable[0])
        environment = g_environ_setenv(environment, "TMPDIR", request->writable[0], true);
    for (const char *const *entry = request->environment; entry && *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
    return environment;
}

static bool prepare_bubblewrap(Plan *plan, const GArray *grants, GError **error)
{
    plan->command = bubblewrap_command(plan->request, grants);
    if (!plan->command) return fail(error, "bubblewrap is not installed");
    filter_set_pid(&plan->filter, BUBBLEWRAP_PROGRAM_PID);
    ssize_t size = plan->filter.length * sizeof *plan->filter.code;
    plan->filter_file = memfd_create("filter", MFD_CLOEXEC);
    return pwrite(plan->filter_file, plan->filter.code, size, 0) == size ||
           fail(error, "cannot pass the system call filter to bubblewrap: %s", g_strerror(errno));
}

static bool prepare(Plan *plan, GError **error)
{
    const SandboxRequest *request = plan->request;
    if (access(request->argv[0], X_OK) != 0)
        return fail(error, "cannot run %s: %s", request->argv[0], g_strerror(errno));

    // Any user may fill /tmp, so a program that only its user confines writes nowhere.
    bool may_write = request->writable && request->writable[0] && plan->confinement != CONFINEMENT_USER;
    plan->filter = *filter_for(request->profile, may_write);
    plan->environment = fixed_environment(request);
    g_autoptr(GArray) grants = grants_for(request);
    if (plan->confinement == CONFINEMENT_BUBBLEWRAP) return prepare_bubblewrap(plan, grants, error);

    plan->command = g_strdupv((char **)request->argv);
    if (plan->confinement == CONFINEMENT_USER) {
        plan->ids = user_spare_ids();
        plan->groups = user_share_scratch(grants);
    }
    if (plan->confinement == CONFINEMENT_LANDLOCK && (plan->ruleset = landlock_ruleset(grants)) < 0)
        return fail(error, "cannot use Landlock: %s", g_strerror(errno));
    return true;
}

bool spawn_process(const SandboxRequest *request, Confinement confinement, Process *process, GError **error)
{
    g_auto(Plan) plan = {.request = request,
                         .confinement = confinement,
                         .lifeline = process->lifeline,
                         .ruleset = -1,
                         .filter_file = -1};
    if (!prepare(&plan, error)) return false;
    if (pipe2(process->lifeline, O_CLOEXEC) != 0) return fail(error, "cannot make a pipe: %s", g_strerror(errno));

    // The grader's signal handlers must not run in the child.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    process->pid = start_child(&plan);
    int failure = process->pid < 0 ? errno : plan.failure;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (process->pid > 0 && !plan.failed_step) return true;

    if (process->pid > 0) waitpid(process->pid, NULL, 0);
    process_close(process);
    return fail(error, "cannot start %s in the sandbox: %s while %s", request->argv[0], g_strerror(failure),
                plan.failed_step ? plan.failed_step : "making a process");
}

void process_close(Process *process)
{
    close(process->lifeline[0]);
    close(process->lifeline[1]);
}

pid_t process_first_child(pid_t pid)
{
    g_autofree char *list = g_strdup_printf("/proc/%d/task/%d/children", pid, pid);
    g_autofree char *children = NULL;
    return g_file_get_contents(list, &children, NULL, NULL) ? strtol(children, NULL, 10) : 0;
}
