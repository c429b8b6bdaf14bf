// Runs one command of a compiler in the sandbox, and keeps what it prints.
#include "compile/build.h"

#include "base/error.h"
#include "sandbox/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { LOG_LIMIT = 4 << 20 };
static const uint64_t MEMORY_LIMIT = 2ULL << 30;

void log_clear(Log *log)
{
    if (log->text) g_string_free(log->text, TRUE);
    g_clear_error(&log->error);
    *log = (Log){0};
}

static StepEnd read_output(int from, GString *text)
{
    char buffer[1 << 14];
    while (text->len < LOG_LIMIT) {
        ssize_t count = read(from, buffer, sizeof buffer);
        if (count > 0)
            g_string_append_len(text, buffer, count);
        else if (count == 0 || errno != EINTR)
            return STEP_DONE;
    }
    return STEP_FAILED;
}

static StepEnd step_end(SandboxExit exit, const char *text)
{
    if (exit.end == SANDBOX_EXITED && exit.code == 0) return STEP_DONE;
    // A driver reports the fate of the program that it started.
    if (exit.end == SANDBOX_OUT_OF_TIME || strstr(text, "CPU time limit exceeded")) return STEP_OUT_OF_TIME;
    if (exit.end == SANDBOX_SIGNALLED && exit.code == SIGXFSZ) return STEP_OUT_OF_ROOM;
    const char *no_room = "out of memory|memory exhausted|bad_alloc|File size limit exceeded|File too large";
    return g_regex_match_simple(no_room, text, G_REGEX_RAW, 0) ? STEP_OUT_OF_ROOM : STEP_FAILED;
}

void step_run(const Build *build, const char *folder, GStrvBuilder *command, Log *log)
{
    g_auto(GStrv) argv = g_strv_builder_end(command);
    if (!log->text) log->text = g_string_new(NULL);
    if (!log_ok(log)) return;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        fail(&log->error, "cannot start %s: %s", argv[0], g_strerror(errno));
        return;
    }

    SandboxRequest request = {
        .profile = SANDBOX_COMPILER,
        .argv = (const char *const *)argv,
        .folder = folder,
        .readable = (const char *const *)build->toolchain->readable,
        .writable = (const char *const[]){folder, NULL},
        .input = -1,
        .output = ends[1],
        .channel = -1,
        .memory_limit = MEMORY_LIMIT,
        .cpu_seconds = build->cpu_seconds,
    };
    Sandbox *sandbox = sandbox_start(&request, &log->error);
    close(ends[1]);
    if (sandbox) {
        log->end = read_output(ends[0], log->text);
        if (log->end != STEP_DONE) sandbox_kill(sandbox);
        SandboxExit exit = sandbox_finish(sandbox);
        if (log->end == STEP_DONE) log->end = step_end(exit, log->text->str);
        if (log->end == STEP_FAILED &&
            g_regex_match_simple("No space left on device|Disk quota exceeded", log->text->str, G_REGEX_RAW, 0))
            fail(&log->error, "the disk is full: %s cannot write to %s", argv[0], folder);
    }
    close(ends[0]);
}
