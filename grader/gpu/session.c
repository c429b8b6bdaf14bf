// The grader's end of guest/gpu/protocol.h. It reads only as many bytes as it expects, and none of them is an index.
#include "gpu/session.h"

#include "gpu/process.h"
#include "guest/gpu/protocol.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

struct GpuSession {
    const Program *program;
    Sandbox *sandbox; // NULL between processes
    int channel;
    int64_t deadline;
};

GpuSession *gpu_session_new(const Program *program)
{
    GpuSession *session = g_new0(GpuSession, 1);
    session->program = program;
    return session;
}

// Killing a process is also what makes the driver end its kernels.
static SandboxExit end_process(GpuSession *session)
{
    sandbox_kill(session->sandbox);
    close(session->channel);
    return sandbox_finish(g_steal_pointer(&session->sandbox));
}

void gpu_session_reset(GpuSession *session)
{
    if (session->sandbox) end_process(session);
}

void gpu_session_free(GpuSession *session)
{
    gpu_session_reset(session);
    g_free(session);
}

static bool transfer(GpuSession *session, short direction, void *bytes, size_t size)
{
    for (char *next = bytes; size > 0;) {
        if (!gpu_await(session->channel, direction, session->deadline)) return false;
        ssize_t moved = direction == POLLIN ? recv(session->channel, next, size, MSG_DONTWAIT)
                                            : send(session->channel, next, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (moved < 0 && (errno == EINTR || errno == EAGAIN)) continue;
        if (moved <= 0) return false;
        next += moved;
        size -= moved;
    }
    return true;
}

static bool start_process(GpuSession *session, GError **error)
{
    SandboxRequest request = {.argv = (const char *const[]){session->program->executable, NULL},
                              .folder = session->program->folder,
                              .input = -1,
                              .output = -1};
    session->sandbox = gpu_process_start(request, &session->channel, error);
    return session->sandbox != NULL;
}

static bool send_job(GpuSession *session, const GpuCall *call)
{
    GpuJob job = {.argument_count = call->argument_count, .is_timed = call->is_timed};
    if (call->blas) g_strlcpy(job.blas, call->blas, sizeof job.blas);
    bool sent = transfer(session, POLLOUT, &job, sizeof job);
    for (int i = 0; sent && i < call->argument_count; i++) {
        const RunArgument *argument = &call->arguments[i];
        MatrixShape shape = call->shapes ? call->shapes[i] : (MatrixShape){0};
        GpuArgument header = {argument->size, argument->role == PARAMETER_OUTPUT, shape.rows, shape.cols, 0};
        sent = transfer(session, POLLOUT, &header, sizeof header) &&
               (header.is_output || transfer(session, POLLOUT, (void *)argument->bytes, argument->size));
    }
    return sent;
}

static bool receive_outputs(GpuSession *session, const GpuCall *call, GPtrArray *outputs)
{
    for (int i = 0; i < call->argument_count; i++) {
        size_t size = call->arguments[i].size;
        void *bytes = call->arguments[i].role == PARAMETER_OUTPUT ? g_malloc(size + 1) : NULL;
        g_ptr_array_add(outputs, bytes ? g_bytes_new_take(bytes, size) : NULL);
        if (bytes && !transfer(session, POLLIN, bytes, size)) return false;
    }
    return true;
}

static char *describe_error(const char *format, GpuReply *reply)
{
    reply->error_name[sizeof reply->error_name - 1] = '\0';
    return g_strdup_printf(format, g_strcanon(reply->error_name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, ' '));
}

static void describe_end(GpuSession *session, int seconds, GpuAnswer *answer)
{
    answer->out_of_time = g_get_monotonic_time() >= session->deadline;
    SandboxExit end = end_process(session);
    answer->failure = gpu_describe_exit(answer->out_of_time ? (SandboxExit){SANDBOX_OUT_OF_TIME, seconds} : end);
    g_ptr_array_set_size(answer->outputs, 0);
}

static void await_readiness(GpuSession *session, GpuAnswer *answer)
{
    GpuReply ready;
    session->deadline = gpu_deadline(GPU_START_SECONDS);
    if (!transfer(session, POLLIN, &ready, sizeof ready))
        describe_end(session, GPU_START_SECONDS, answer);
    else if (ready.returned)
        answer->failure = describe_error("could not get the GPU (%s)", &ready);
}

static void exchange(GpuSession *session, const GpuCall *call, GpuAnswer *answer)
{
    GpuReply reply;
    session->deadline = gpu_deadline(call->seconds);
    if (!send_job(session, call) || !transfer(session, POLLIN, &reply, sizeof reply) ||
        !receive_outputs(session, call, answer->outputs)) {
        describe_end(session, call->seconds, answer);
        return;
    }
    answer->returned_error = reply.returned != 0;
    if (reply.returned || reply.pending)
        answer->failure = describe_error(reply.returned ? "returned %s" : "left %s unread", &reply);
    if (reply.milliseconds > 0 && reply.milliseconds < 1000.0 * call->seconds)
        answer->milliseconds = fmax(reply.milliseconds, 1e-6);
}

bool gpu_session_call(GpuSession *session, const GpuCall *call, GpuAnswer *answer, GError **error)
{
    *answer = (GpuAnswer){.outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                          .process_was_used = session->sandbox != NULL};
    if (!session->sandbox) {
        if (!start_process(session, error)) return false;
        await_readiness(session, answer);
    }
    if (!answer->failure) exchange(session, call, answer);
    // After some errors, every later CUDA call of the process fails.
    if (answer->failure) gpu_session_reset(session);
    return true;
}

void gpu_answer_clear(GpuAnswer *answer)
{
    g_clear_pointer(&answer->outputs, g_ptr_array_unref);
    g_clear_pointer(&answer->failure, g_free);
}
