#include "gpu/process.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/temporary.h"
#include "compile/toolchain.h"
#include "device/process.h"

#include <errno.h>
#include <glob.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define MEMORY_LIMIT (UINT64_C(8) << 30)

static void add_matches(GStrvBuilder *readable, const char *folder, const char *names)
{
    g_autofree char *pattern = g_build_filename(folder, names, NULL);
    glob_t matches = {0};
    if (glob(pattern, GLOB_BRACE, NULL, &matches) == 0) g_strv_builder_addv(readable, (const char **)matches.gl_pathv);
    globfree(&matches);
}

// Containers and clusters name the driver's folder in LD_LIBRARY_PATH. Only the driver's own files there are granted.
static char *grant_libraries(GStrvBuilder *readable)
{
    GString *setting = g_string_new(NULL);
    const char *inherited = g_getenv("LD_LIBRARY_PATH");
    g_auto(GStrv) folders = g_strsplit(inherited ? inherited : "", ":", 0);
    for (char **folder = folders; *folder; folder++) {
        if (!g_path_is_absolute(*folder) || g_str_has_suffix(*folder, "/stubs")) continue;
        add_matches(readable, *folder, "{libcuda.so,libnvidia-,libdxcore.so}*");
        g_string_append_printf(setting, ":%s", *folder);
    }
    const Toolchain *nvcc = toolchain_find(COMPILER_NVCC, NULL);
    for (char **option = nvcc ? nvcc->libraries : NULL; option && *option; option++) {
        const char *folder = *option + strlen("-L");
        if (g_str_has_suffix(folder, "/stubs")) continue;
        add_matches(readable, folder, "{libcu,libnv}*.so*");
        g_string_append_printf(setting, ":%s", folder);
    }
    g_string_erase(setting, 0, MIN(setting->len, 1));
    return g_string_free(g_string_prepend(setting, "LD_LIBRARY_PATH="), false);
}

static char **environment_and_grants(GStrvBuilder *readable)
{
    static const char *const inherited[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};
    g_autofree char *libraries = grant_libraries(readable);
    char **environment = g_strdupv((char *[]){libraries, "CUDA_CACHE_DISABLE=1", NULL});
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        if (g_getenv(inherited[i]))
            environment = g_environ_setenv(environment, inherited[i], g_getenv(inherited[i]), true);
    return environment;
}

Sandbox *gpu_process_start(SandboxRequest request, int *channel, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail(error, "cannot make a socket: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_auto(GStrv) environment = environment_and_grants(paths);
    if (request.readable) g_strv_builder_addv(paths, (const char **)request.readable);
    g_auto(GStrv) readable = g_strv_builder_end(paths);

    request.profile = SANDBOX_GPU_PROGRAM;
    request.readable = (const char *const *)readable;
    request.environment = (const char *const *)environment;
    request.memory_limit = MEMORY_LIMIT;
    request.channel = ends[1];
    if (request.output == GPU_OUTPUT_TO_CHANNEL) request.output = ends[1];
    Sandbox *sandbox = sandbox_start(&request, error);
    close(ends[1]);
    if (sandbox)
        *channel = ends[0];
    else
        close(ends[0]);
    return sandbox;
}

int64_t gpu_deadline(int seconds)
{
    return g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
}

bool gpu_await(int descriptor, short events, int64_t deadline)
{
    for (int64_t left; (left = deadline - g_get_monotonic_time()) > 0;)
        if (poll(&(struct pollfd){descriptor, events, 0}, 1, (int)(left / G_TIME_SPAN_MILLISECOND) + 1) > 0)
            return true;
    return false;
}

char *gpu_describe_exit(SandboxExit end)
{
    switch (end.end) {
    case SANDBOX_EXITED: return g_strdup_printf("exited with status %d", end.code);
    case SANDBOX_SIGNALLED: return g_strdup_printf("crashed (%s)", g_strsignal(end.code));
    case SANDBOX_OUT_OF_TIME: return g_strdup_printf("did not end within %d s", end.code);
    default: return g_strdup("made a system call that the sandbox forbids");
    }
}

// Returns false if the time ran out before the other end was closed.
static bool collect(int descriptor, int64_t deadline, GpuOutput *output)
{
    while (gpu_await(descriptor, POLLIN, deadline)) {
        char bytes[4096];
        ssize_t count = read(descriptor, bytes, sizeof bytes);
        if (count == 0 || (count < 0 && errno != EINTR)) return true;
        ssize_t room = GPU_OUTPUT_LIMIT - (ssize_t)output->text->len;
        g_string_append_len(output->text, bytes, CLAMP(count, 0, room));
    }
    return false;
}

// As in the simulator, it works in `scratch`, where it can read its own folder's files and write new ones.
static Sandbox *start_program(const Program *program, const GpuInvocation *invocation, const char *scratch,
                              int *channel, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, program->executable);
    if (invocation->argv) g_strv_builder_addv(words, (const char **)invocation->argv);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autofree char *folder = invocation->folder ? g_canonicalize_filename(invocation->folder, NULL) : NULL;
    bool works_in_scratch = !folder || process_link_entries(folder, scratch);

    SandboxRequest request = {.argv = (const char *const *)argv,
                              .folder = works_in_scratch ? scratch : folder,
                              .readable = (const char *const[]){folder, NULL},
                              .writable = works_in_scratch ? (const char *const[]){scratch, NULL} : NULL,
                              .input = invocation->input ? process_input_file(invocation->input) : -1,
                              .output = GPU_OUTPUT_TO_CHANNEL};
    Sandbox *sandbox = gpu_process_start(request, channel, error);
    if (request.input >= 0) close(request.input);
    return sandbox;
}

bool gpu_run_program(const Program *program, const GpuInvocation *invocation, int seconds, GpuOutput *output,
                     GError **error)
{
    g_autofree char *scratch = temporary_folder_new(error);
    if (!scratch) return false;
    int channel;
    Sandbox *sandbox = start_program(program, invocation, scratch, &channel, error);
    if (sandbox) {
        *output = (GpuOutput){.text = g_string_new(NULL)};
        bool in_time = collect(channel, gpu_deadline(seconds), output);
        sandbox_kill(sandbox);
        output->end = sandbox_finish(sandbox);
        if (!in_time) output->end = (SandboxExit){SANDBOX_OUT_OF_TIME, seconds};
        close(channel);
    }
    paths_remove_tree(scratch);
    return sandbox != NULL;
}

void gpu_output_clear(GpuOutput *output)
{
    if (output->text) g_string_free(output->text, true);
}
