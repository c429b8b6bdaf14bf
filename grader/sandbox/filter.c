// A program gets an allow-list, and SIGSYS for all else. A compiler is trusted code that reads hostile text, and comes
// in many versions, so it gets a list of what it may not do.
#include "sandbox/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

// Stands for the process's own id until filter_set_pid(). No real id is this large.
enum { OWN_PID = 0x7e57c0de };

#define ARGUMENT_IS(index, value) SCMP_CMP(index, SCMP_CMP_MASKED_EQ, UINT32_MAX, value)
#define ARGUMENT_BITS(index, mask, value) SCMP_CMP(index, SCMP_CMP_MASKED_EQ, mask, value)

// wait4 is for bubblewrap's first process. The filter precedes execve, and whatever that starts is confined alike.
static const char program_calls[] =
    "read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync sendfile "
    "sendto recvfrom sendmsg recvmsg shutdown poll ppoll select pselect6 "
    "stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir umask "
    "brk mmap munmap mremap mprotect madvise msync mincore membarrier "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause "
    "futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity sched_getparam "
    "sched_getscheduler sched_get_priority_min sched_get_priority_max getcpu restart_syscall "
    "clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep alarm setitimer getitimer "
    "getpid gettid getppid getpgrp getuid geteuid getgid getegid getrlimit setrlimit getrusage uname sysinfo getrandom "
    "execve wait4 exit exit_group";
static const char writing_calls[] = "creat mkdir mkdirat rmdir rename renameat renameat2";
// The C library falls back from these to calls whose arguments a filter can see.
static const char absent_calls[] = "clone3 openat2 close_range copy_file_range";

static const char gpu_calls[] =
    "ioctl memfd_create ftruncate eventfd eventfd2 epoll_create1 epoll_ctl epoll_wait epoll_pwait timerfd_create "
    "timerfd_settime mlock munlock get_mempolicy set_mempolicy mbind statfs fstatfs getpriority flock "
    "setsockopt getsockopt getsockname";
// The driver tries these, for MPS, its device files and its threads' priority, and does without.
static const char gpu_refused_calls[] =
    "socket socketpair bind listen connect mknod mknodat chmod fchmod fchmodat chown fchown fchownat symlink symlinkat "
    "sched_setaffinity sched_setscheduler setpriority shmget";

static const char compiler_refused_calls[] =
    "socket kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_open pidfd_send_signal pidfd_getfd "
    "ptrace process_vm_readv process_vm_writev setsid setpgid unshare setns mount chroot pivot_root "
    "truncate symlink symlinkat link linkat mknod mknodat chown lchown fchownat open_by_handle_at "
    "io_uring_setup bpf perf_event_open userfaultfd keyctl add_key request_key shmget msgget semget";

// A name that this architecture lacks is skipped.
static void add_calls(scmp_filter_ctx rules, uint32_t action, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++) {
        int call = seccomp_syscall_resolve_name(*name);
        if (call >= 0) seccomp_rule_add(rules, action, call, 0);
    }
}

static void allow_if(scmp_filter_ctx rules, int call, struct scmp_arg_cmp condition)
{
    seccomp_rule_add(rules, SCMP_ACT_ALLOW, call, 1, condition);
}

// Landlock before Linux 6.2 lets O_RDONLY | O_TRUNC empty a file, so that pair is always refused.
static void add_open(scmp_filter_ctx rules, int call, unsigned flags, int refused_bits)
{
    const uint32_t refuse = SCMP_ACT_ERRNO(EACCES);
    for (int bit = 1; bit <= refused_bits; bit <<= 1)
        if (refused_bits & bit) seccomp_rule_add(rules, refuse, call, 1, ARGUMENT_BITS(flags, bit, bit));
    allow_if(rules, call, ARGUMENT_BITS(flags, refused_bits | O_TRUNC, 0));
    if (refused_bits & O_TRUNC) return;
    allow_if(rules, call, ARGUMENT_BITS(flags, O_ACCMODE, O_WRONLY));
    allow_if(rules, call, ARGUMENT_BITS(flags, O_ACCMODE, O_RDWR));
}

static void add_files(scmp_filter_ctx rules, SandboxProfile profile, bool may_write)
{
    int creating = O_CREAT | O_TRUNC | (O_TMPFILE & ~O_DIRECTORY);
    int refused = may_write ? 0 : profile == SANDBOX_GPU_PROGRAM ? creating : creating | O_ACCMODE;
    add_open(rules, SCMP_SYS(open), 1, refused);
    add_open(rules, SCMP_SYS(openat), 2, refused);
    add_calls(rules, may_write ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EACCES), writing_calls);
    // The GPU's driver removes its socket's old name, and gives up on any error but that there is none.
    int unlink_error = profile == SANDBOX_GPU_PROGRAM ? ENOENT : EACCES;
    add_calls(rules, may_write ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(unlink_error), "unlink unlinkat");

    // Not F_SETOWN, which would send signals to others.
    static const int commands[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD,  F_GETFL,
                                   F_SETFL, F_GETLK,         F_SETLK, F_SETLKW, F_ADD_SEALS};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) allow_if(rules, SCMP_SYS(fcntl), ARGUMENT_IS(1, commands[i]));
}

static void add_program_rules(scmp_filter_ctx rules, SandboxProfile profile, bool may_write)
{
    add_calls(rules, SCMP_ACT_ALLOW, program_calls);
    add_calls(rules, SCMP_ACT_ERRNO(ENOSYS), absent_calls);
    add_files(rules, profile, may_write);
    allow_if(rules, SCMP_SYS(clone), ARGUMENT_BITS(0, CLONE_THREAD, CLONE_THREAD));
    allow_if(rules, SCMP_SYS(kill), ARGUMENT_IS(0, OWN_PID));
    allow_if(rules, SCMP_SYS(tgkill), ARGUMENT_IS(0, OWN_PID));
    allow_if(rules, SCMP_SYS(prlimit64), ARGUMENT_IS(0, 0));
    if (profile == SANDBOX_GPU_PROGRAM) {
        add_calls(rules, SCMP_ACT_ALLOW, gpu_calls);
        add_calls(rules, SCMP_ACT_ALLOW, "prctl");
        add_calls(rules, SCMP_ACT_ERRNO(EPERM), gpu_refused_calls);
    } else {
        add_calls(rules, SCMP_ACT_ERRNO(ENOTTY), "ioctl");
        add_calls(rules, SCMP_ACT_ERRNO(EPERM), "prctl sched_setaffinity mlock munlock");
    }
}

static Filter *build_filter(SandboxProfile profile, bool may_write)
{
    Filter *filter = g_new0(Filter, 1);
    scmp_filter_ctx rules = seccomp_init(profile == SANDBOX_COMPILER ? SCMP_ACT_ALLOW : SCMP_ACT_TRAP);
    if (!rules) return filter;
    seccomp_attr_set(rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP);
    // As a binary tree, which the kernel also installs faster.
    seccomp_attr_set(rules, SCMP_FLTATR_CTL_OPTIMIZE, 2);
    if (profile == SANDBOX_COMPILER)
        add_calls(rules, SCMP_ACT_ERRNO(EPERM), compiler_refused_calls);
    else
        add_program_rules(rules, profile, may_write);

    int file = memfd_create("filter", MFD_CLOEXEC);
    if (file >= 0 && seccomp_export_bpf(rules, file) == 0) {
        ssize_t size = pread(file, filter->code, sizeof filter->code, 0);
        if (size > 0 && (size_t)size < sizeof filter->code) filter->length = size / sizeof *filter->code;
    }
    if (file >= 0) close(file);
    seccomp_release(rules);
    return filter;
}

const Filter *filter_for(SandboxProfile profile, bool may_write)
{
    static Filter *filters[SANDBOX_GPU_PROGRAM + 1][2];
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Filter **filter = &filters[profile][may_write || profile == SANDBOX_COMPILER];
    if (!*filter) *filter = build_filter(profile, may_write);
    return *filter;
}

void filter_set_pid(Filter *filter, pid_t pid)
{
    for (int i = 0; i < filter->length; i++)
        if (filter->code[i].k == OWN_PID) filter->code[i].k = pid;
}
