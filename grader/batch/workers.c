#include "batch/workers.h"

#include "base/error.h"
#include "base/temporary.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    pid_t process;
    int index;
    int answer; // an unnamed file
} Worker;

G_GNUC_NORETURN static void work(const Workers *workers, const Worker *worker, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    alarm(workers->seconds);
    json_t *answer = workers->work(worker->index, workers->data);
    _exit(json_dumpfd(answer, worker->answer, 0) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool start_worker(const Workers *workers, int index, GArray *running, GError **error)
{
    pid_t parent = getpid();
    Worker worker = {.index = index, .answer = memfd_create("answer", MFD_CLOEXEC)};
    fflush(NULL);
    worker.process = worker.answer < 0 ? -1 : fork();
    if (worker.process == 0) work(workers, &worker, parent);
    if (worker.process > 0) {
        g_array_append_val(running, worker);
        return true;
    }
    fail(error, "cannot start a worker: %s", g_strerror(errno));
    if (worker.answer >= 0) close(worker.answer);
    return false;
}

static char *describe_failure(const Workers *workers, int status)
{
    if (!WIFSIGNALED(status)) return g_strdup_printf("the grader failed with exit status %d", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGALRM)
        return g_strdup_printf("the grader was stopped at its limit of %u seconds", workers->seconds);
    return g_strdup_printf("the grader crashed (%s)", g_strsignal(WTERMSIG(status)));
}

static void finish_worker(const Workers *workers, GArray *running)
{
    int status = 0;
    pid_t ended = TEMP_FAILURE_RETRY(wait(&status));
    for (guint i = 0; i < running->len; i++) {
        Worker worker = g_array_index(running, Worker, i);
        if (worker.process != ended) continue;
        g_array_remove_index_fast(running, i);
        lseek(worker.answer, 0, SEEK_SET);
        json_t *answer = status == 0 ? json_loadfd(worker.answer, 0, NULL) : NULL;
        close(worker.answer);
        g_autofree char *failure = answer ? NULL : describe_failure(workers, status);
        workers->finish(worker.index, answer, failure, workers->data);
        json_decref(answer);
        return;
    }
}

bool workers_run(const Workers *workers, GError **error)
{
    signal(SIGCHLD, SIG_DFL); // whoever started us may have ignored it, which makes wait() useless
    g_autoptr(GArray) running = g_array_new(FALSE, FALSE, sizeof(Worker));
    bool started = true;
    for (int index = 0; started && index < workers->count; index++) {
        while ((int)running->len >= MAX(workers->jobs, 1)) finish_worker(workers, running);
        started = start_worker(workers, index, running, error);
    }
    while (running->len) finish_worker(workers, running);
    temporary_folders_sweep(); // a worker that was killed, in this run or an earlier one, could not tidy up
    return started;
}
