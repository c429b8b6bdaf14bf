// The sandbox limits CPU time. What is left to catch here is a process that sleeps for ever or prints without end.
// Both are looked for whenever the socket has been silent for a tick. A process that is only waiting for a core is not
// asleep, so the machine's load decides nothing.
//
// Output goes to a file in memory that cannot grow. Unlike a pipe it needs no reader, and its offset gives its size.
#include "device/process.h"

#include "base/error.h"
#include "guest/eager.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TICKS_PER_SECOND = 10,
    IDLE_TICKS = 2 * TICKS_PER_SECOND, // all told
    LAST_WORDS_TICKS = 10 * TICKS_PER_SECOND,
    OUTPUT_FILE_SIZE = OUTPUT_LIMIT + (4 << 20),
    OUTPUT_HEAD = 48 << 10,
    OUTPUT_TAIL = 16 << 10,
    // A process may dodge the ticks by a call now and then. No honest one is slowed this much by load.
    PATIENCE_PER_CPU_SECOND = 60,
};

struct Process {
    Sandbox *sandbox;
    int socket, output;
    pid_t pid; // of the program itself, which may be inside a wrapper; 0 until it has spoken
    Eagerness eagerness;
    ProcessState state;
    int idle_ticks_left, last_words_ticks;
    int64_t patience; // in microseconds of waiting
};

bool process_link_entries(const char *folder, const char *scratch)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *target = g_build_filename(folder, name, NULL);
        g_autofree char *link = g_build_filename(scratch, name, NULL);
        if (++count > SANDBOX_ENTRY_LIMIT / 2 || symlink(target, link) != 0) return false;
    }
    return true;
}

int process_input_file(GBytes *input)
{
    int file = memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    gsize size;
    const void *bytes = g_bytes_get_data(input, &size);
    if (file < 0 || (pwrite(file, bytes, size, 0) == (ssize_t)size && fcntl(file, F_ADD_SEALS, F_SEAL_GROW) == 0))
        return file;
    close(file);
    return -1;
}

static int output_file(void)
{
    int file = memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0 || (ftruncate(file, OUTPUT_FILE_SIZE) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_GROW) == 0)) return file;
    close(file);
    return -1;
}

static bool open_socket(int ends[2])
{
    struct timeval tick = {.tv_usec = G_USEC_PER_SEC / TICKS_PER_SECOND};
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
           setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &tick, sizeof tick) == 0 &&
           setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &tick, sizeof tick) == 0 &&
           setsockopt(ends[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0;
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0) close(descriptor);
}

static void process_free(Process *process)
{
    close_if_open(process->socket);
    close_if_open(process->output);
    g_free(process);
}

Process *process_start(const ProcessRequest *request, GError **error)
{
    Process *process = g_new0(Process, 1);
    process->idle_ticks_left = IDLE_TICKS;
    process->patience = (int64_t)request->cpu_seconds * PATIENCE_PER_CPU_SECOND * G_USEC_PER_SEC;
    process->output = output_file();
    int ends[2] = {-1, -1}, input = request->input ? process_input_file(request->input) : -1;
    if (process->output >= 0 && (input >= 0 || !request->input) && open_socket(ends)) {
        SandboxRequest confined = {
            .profile = SANDBOX_PROGRAM,
            .argv = request->argv,
            .folder = request->folder,
            .readable = request->readable,
            .writable = request->writable,
            .input = input,
            .output = process->output,
            .channel = ends[1],
            .memory_limit = request->memory_limit,
            .cpu_seconds = request->cpu_seconds,
        };
        process->sandbox = sandbox_start(&confined, error);
    } else {
        fail(error, "cannot set up the program's input and output: %s", g_strerror(errno));
    }
    process->socket = ends[0];
    close_if_open(ends[1]);
    close_if_open(input);
    if (!process->sandbox) g_clear_pointer(&process, process_free);
    return process;
}

static bool is_asleep(pid_t pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", (int)pid);
    g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
    if (!threads) return false;
    for (const char *thread; (thread = g_dir_read_name(threads));) {
        g_autofree char *path = g_build_filename(folder, thread, "stat", NULL);
        g_autofree char *status = NULL;
        const char *name_end = g_file_get_contents(path, &status, NULL, NULL) ? strrchr(status, ')') : NULL;
        if (name_end && (g_str_has_prefix(name_end, ") R") || g_str_has_prefix(name_end, ") D"))) return false;
    }
    return true;
}

static off_t output_size(const Process *process)
{
    return lseek(process->output, 0, SEEK_CUR);
}

// Called after a tick of silence. Returns whether to go on waiting.
static bool watch(Process *process, short awaited)
{
    if (output_size(process) > OUTPUT_LIMIT) process->state = PROCESS_FLOODING;
    if (process->state == PROCESS_FLOODING) return false;
    if (process->state == PROCESS_IDLE)
        return ++process->last_words_ticks < (is_asleep(process->pid) ? TICKS_PER_SECOND : LAST_WORDS_TICKS);
    // It may have spoken, and gone to sleep on our answer, since the tick.
    struct pollfd socket = {process->socket, awaited, 0};
    if (process->pid && is_asleep(process->pid) && poll(&socket, 1, 0) == 0 && --process->idle_ticks_left <= 0) {
        process->state = PROCESS_IDLE;
        kill(process->pid, SIGXCPU);
    }
    return true;
}

// The kernel says who sent the first message.
static ssize_t receive_with_sender(Process *process, void *bytes, size_t size)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(struct ucred))];
    } control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    ssize_t received = recvmsg(process->socket, &message, MSG_CMSG_CLOEXEC);
    if (received > 0 && control.header.cmsg_type == SCM_CREDENTIALS) {
        struct ucred sender;
        memcpy(&sender, CMSG_DATA(&control.header), sizeof sender);
        process->pid = MAX(sender.pid, 0);
        setsockopt(process->socket, SOL_SOCKET, SO_PASSCRED, &(int){0}, sizeof(int));
    }
    return received;
}

// Takes the result of a transfer that began at `start`. Returns whether to try it again.
static bool should_retry(Process *process, short awaited, ssize_t *moved, int64_t start)
{
    int reason = *moved < 0 ? errno : 0;
    // Beyond a tick, it is we who were held up, as by Ctrl-Z.
    process->patience -= MIN(g_get_monotonic_time() - start, G_USEC_PER_SEC / TICKS_PER_SECOND);
    if (process->patience < 0) {
        process->state = PROCESS_IDLE;
        *moved = 0;
        return false;
    }
    *moved = MAX(*moved, 0);
    return reason == EINTR || (reason == EAGAIN && watch(process, awaited));
}

size_t process_read(Process *process, void *bytes, size_t size)
{
    for (;;) {
        int64_t start = g_get_monotonic_time();
        ssize_t moved = process->pid ? receive_eagerly(&process->eagerness, process->socket, bytes, size)
                                     : receive_with_sender(process, bytes, size);
        if (!should_retry(process, POLLIN, &moved, start)) return moved;
    }
}

size_t process_write(Process *process, const void *bytes, size_t size)
{
    for (;;) {
        int64_t start = g_get_monotonic_time();
        ssize_t moved = send(process->socket, bytes, size, MSG_NOSIGNAL);
        if (!should_retry(process, POLLOUT, &moved, start)) return moved;
    }
}

ProcessState process_state(const Process *process)
{
    return process->state;
}

static void append_output(const Process *process, GString *output, off_t start, size_t size)
{
    size_t before = output->len;
    g_string_set_size(output, before + size);
    ssize_t got = size ? pread(process->output, output->str + before, size, start) : 0;
    g_string_truncate(output, before + MAX(got, 0));
}

ProcessEnd process_finish(Process *process, GString *output)
{
    sandbox_kill(process->sandbox);
    ProcessEnd end = {.exit = sandbox_finish(process->sandbox), .state = process->state};
    off_t size = output_size(process);
    if (size > OUTPUT_LIMIT) end.state = PROCESS_FLOODING;
    end.output_cut = size > OUTPUT_HEAD + OUTPUT_TAIL;
    append_output(process, output, 0, end.output_cut ? OUTPUT_HEAD : MAX(size, 0));
    if (end.output_cut && end.state != PROCESS_FLOODING) {
        g_string_append(output, "\n[...]\n");
        append_output(process, output, size - OUTPUT_TAIL, OUTPUT_TAIL);
    }
    process_free(process);
    return end;
}
