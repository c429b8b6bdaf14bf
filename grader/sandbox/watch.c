// A thread looks at the process a few dozen times a second. Most processes end before its first look.
#include "sandbox/watch.h"

#include "sandbox/spawn.h"

#include <errno.h>
#include <fts.h>
#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>

// A compiler can block for ever, on `#include "/dev/stdout"` for one. The factor leaves room for a loaded machine.
enum { LOOK_INTERVAL = 25 * G_TIME_SPAN_MILLISECOND, COMPILER_WAIT_FACTOR = 10, STAT_BLOCK_SIZE = 512 };

struct Watch {
    pid_t pid;
    GStrv folders;
    int64_t looks_left; // counted, not timed, so that suspending the grader ends nothing
    GThread *thread;
    GMutex lock;
    GCond wake;
    bool stopping;
    WatchReport report;
};

static bool fills_disk(char **folders)
{
    FTS *walk = folders && folders[0] ? fts_open(folders, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;
    if (!walk) return false;
    int64_t bytes = 0, entries = 0;
    bool over = false;
    for (FTSENT *entry; !over && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F) bytes += entry->fts_statp->st_blocks * STAT_BLOCK_SIZE;
        if (entry->fts_info != FTS_DP) entries++;
        // A folder that the grader cannot read could hide any amount.
        bool hides = entry->fts_errno == EACCES || entry->fts_errno == ENAMETOOLONG;
        over = hides || bytes > SANDBOX_DISK_LIMIT || entries > SANDBOX_ENTRY_LIMIT;
    }
    fts_close(walk);
    return over;
}

static bool has_too_many_threads(pid_t pid)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
    struct stat status;
    return stat(tasks, &status) == 0 && status.st_nlink > SANDBOX_THREAD_LIMIT + 2;
}

static double cpu_seconds_of(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
    return used.tv_sec + used.tv_nsec / 1e9;
}

static int look(Watch *watch)
{
    if (fills_disk(watch->folders)) return SIGXFSZ;
    // The line of first children, because under bubblewrap the program is a grandchild.
    for (pid_t pid = watch->pid; pid > 0; pid = process_first_child(pid)) {
        if (has_too_many_threads(pid)) return SIGKILL;
        watch->report.cpu_seconds = fmax(watch->report.cpu_seconds, cpu_seconds_of(pid));
    }
    return --watch->looks_left == 0 ? SIGXCPU : 0;
}

static void *keep_watch(void *data)
{
    Watch *watch = data;
    g_mutex_lock(&watch->lock);
    while (!watch->stopping && !watch->report.signal)
        if (!g_cond_wait_until(&watch->wake, &watch->lock, g_get_monotonic_time() + LOOK_INTERVAL))
            watch->report.signal = look(watch);
    g_mutex_unlock(&watch->lock);
    if (watch->report.signal) kill(-watch->pid, SIGKILL);
    return NULL;
}

Watch *watch_start(const SandboxRequest *request, pid_t pid)
{
    Watch *watch = g_new0(Watch, 1);
    watch->pid = pid;
    watch->folders = g_strdupv((char **)request->writable);
    if (request->profile == SANDBOX_COMPILER)
        watch->looks_left = request->cpu_seconds * G_TIME_SPAN_SECOND * COMPILER_WAIT_FACTOR / LOOK_INTERVAL;
    g_mutex_init(&watch->lock);
    g_cond_init(&watch->wake);
    watch->thread = g_thread_new("watch", keep_watch, watch);
    return watch;
}

WatchReport watch_stop(Watch *watch)
{
    g_mutex_lock(&watch->lock);
    watch->stopping = true;
    g_cond_signal(&watch->wake);
    g_mutex_unlock(&watch->lock);
    g_thread_join(watch->thread);

    WatchReport report = watch->report;
    g_mutex_clear(&watch->lock);
    g_cond_clear(&watch->wake);
    g_strfreev(watch->folders);
    g_free(watch);
    return report;
}
