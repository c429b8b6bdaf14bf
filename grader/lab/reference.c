#include "lab/reference.h"

#include "base/error.h"
#include "base/paths.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

struct Reference {
    const Lab *lab;
    pid_t process; // 0 once it has been waited for
    int socket;
};

// A call is a header of (size, is_output) for each parameter, then the bytes of all but the outputs. The reply is the
// bytes of the outputs.
static const char driver[] = "\n#line 1 \"cugrade's driver\"\n"
                             "#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
                             "int main(void) {\n"
                             "  enum { COUNT = %d };\n"
                             "  FILE *replies = fdopen(dup(0), \"w\");\n"
                             "  uint64_t header[COUNT][2];\n"
                             "  while (fread(header, sizeof header, 1, stdin)) {\n"
                             "    void *at[COUNT];\n"
                             "    for (int i = 0; i < COUNT; i++) {\n"
                             "      at[i] = calloc(1, header[i][0]);\n"
                             "      if (!at[i] || (!header[i][1] && !fread(at[i], header[i][0], 1, stdin))) return 1;\n"
                             "    }\n"
                             "    alarm(%d);\n"
                             "    reference(%s);\n"
                             "    alarm(0);\n"
                             "    for (int i = 0; i < COUNT; i++) {\n"
                             "      if (header[i][1]) fwrite(at[i], header[i][0], 1, replies);\n"
                             "      free(at[i]);\n"
                             "    }\n"
                             "    fflush(replies);\n"
                             "  }\n"
                             "  return 0;\n"
                             "}\n";

enum { CALL_SECONDS = 120 };

// The prototype comes first, so that a reference with other parameters does not compile.
static char *program_text(const Lab *lab)
{
    g_autoptr(GString) arguments = g_string_new(NULL);
    for (int i = 0; i < lab->signature.count; i++) {
        const Parameter *parameter = &lab->signature.parameters[i];
        g_string_append_printf(arguments, "%s%s(%s *)at[%d]", i ? ", " : "",
                               parameter->role == PARAMETER_SCALAR ? "*" : "", element_type_name(parameter->type), i);
    }
    g_autofree char *signature = signature_text(&lab->signature);
    g_autofree char *name = g_path_get_basename(lab->reference), *escaped_name = g_strescape(name, NULL);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "#line 1 \"lab.yaml's signature\"\nvoid reference%s;\n#line 1 \"%s\"\n%s",
                    strchr(signature, '('), escaped_name, lab->reference_text);
    g_string_append_printf(text, driver, lab->signature.count, CALL_SECONDS, arguments->str);
    return g_string_free(text, FALSE);
}

// One home folder may serve machines of several kinds.
static char *program_name(const char *text)
{
    struct utsname machine;
    uname(&machine);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf("reference-%s-%.24s", machine.machine, hash);
}

static char *prebuilt_path(const char *name)
{
    g_autofree char *folder = paths_share("prebuilt");
    return g_build_filename(folder, name, NULL);
}

static bool run_compiler(const Lab *lab, const char *folder, bool is_static, GError **error)
{
    static const char *const names[] = {"cc", "gcc", "clang"};
    g_autofree char *compiler = NULL, *messages = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !compiler; i++) compiler = g_find_program_in_path(names[i]);
    if (!compiler) return fail(error, "%s needs a C compiler; install gcc or clang", lab->reference);
    const char *argv[] = {compiler, "-O3", "-ffp-contract=off",          "-s", "main.c", "-o",
                          "main",   "-lm", is_static ? "-static" : NULL, NULL};
    int status;
    if (!g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, &messages, &status, error))
        return false;
    return status == 0 || fail(error,
                               "%s does not compile; it must define `void reference(...)` with the parameters "
                               "of the lab's signature:\n%s",
                               lab->reference, g_strchomp(messages));
}

// The program appears by a rename, so graders that start together never see half of one.
static bool compile(const Lab *lab, const char *text, const char *path, bool is_static, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path), *folder = g_strconcat(path, ".XXXXXX", NULL);
    g_mkdir_with_parents(parent, 0755);
    if (!g_mkdtemp(folder))
        return fail(error, "cannot keep the compiled %s in %s: %s", lab->reference, parent, g_strerror(errno));
    g_autofree char *source = g_build_filename(folder, "main.c", NULL);
    g_autofree char *built = g_build_filename(folder, "main", NULL);
    bool done = g_file_set_contents(source, text, -1, error) && run_compiler(lab, folder, is_static, error) &&
                (g_rename(built, path) == 0 || fail(error, "cannot write %s: %s", path, g_strerror(errno)));
    paths_remove_tree(folder);
    return done;
}

bool reference_prebuild(const Lab *lab, GError **error)
{
    g_autofree char *text = program_text(lab), *name = program_name(text), *path = prebuilt_path(name);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) || compile(lab, text, path, true, error);
}

static char *find_program(const Lab *lab, GError **error)
{
    g_autofree char *text = program_text(lab), *name = program_name(text), *prebuilt = prebuilt_path(name);
    if (g_file_test(prebuilt, G_FILE_TEST_IS_EXECUTABLE)) return g_steal_pointer(&prebuilt);
    g_autofree char *cached = paths_cache(name);
    if (!g_file_test(cached, G_FILE_TEST_IS_EXECUTABLE) && !compile(lab, text, cached, false, error)) return NULL;
    return g_steal_pointer(&cached);
}

Reference *reference_start(const Lab *lab, GError **error)
{
    g_autofree char *path = find_program(lab, error);
    if (!path) return NULL;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        fail(error, "cannot make a socket: %s", g_strerror(errno));
        return NULL;
    }
    // What a reference prints must not land in a JSON report.
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    Reference started = {.lab = lab, .socket = ends[0]};
    int problem = posix_spawn(&started.process, path, &actions, NULL, (char *[]){path, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (!problem) return g_memdup2(&started, sizeof started);
    close(ends[0]);
    fail(error, "cannot start %s: %s", path, g_strerror(problem));
    return NULL;
}

// The program ends when its input does. Returns its wait status.
static int finish(Reference *reference)
{
    int status = 0;
    shutdown(reference->socket, SHUT_RDWR);
    if (reference->process) TEMP_FAILURE_RETRY(waitpid(reference->process, &status, 0));
    reference->process = 0;
    return status;
}

void reference_stop(Reference *reference)
{
    finish(reference);
    close(reference->socket);
    g_free(reference);
}

static bool transfer(int socket, char *bytes, size_t size, bool sending)
{
    while (size) {
        ssize_t moved =
            TEMP_FAILURE_RETRY(sending ? send(socket, bytes, size, MSG_NOSIGNAL) : recv(socket, bytes, size, 0));
        if (moved <= 0) return false;
        bytes += moved;
        size -= moved;
    }
    return true;
}

bool reference_call(Reference *reference, const LabCase *lab_case, const RunArgument *arguments, void *const *outputs,
                    GError **error)
{
    int count = reference->lab->signature.count;
    g_autoptr(GString) call = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        uint64_t header[] = {arguments[i].size, arguments[i].role == PARAMETER_OUTPUT};
        g_string_append_len(call, (const char *)header, sizeof header);
    }
    for (int i = 0; i < count; i++)
        if (arguments[i].role != PARAMETER_OUTPUT)
            g_string_append_len(call, arguments[i].bytes, (gssize)arguments[i].size);

    bool answered = transfer(reference->socket, call->str, call->len, true);
    for (int i = 0; answered && i < count; i++)
        if (arguments[i].role == PARAMETER_OUTPUT)
            answered = transfer(reference->socket, outputs[i], arguments[i].size, false);
    if (answered) return true;

    int status = finish(reference);
    const char *cause = !WIFSIGNALED(status)          ? "it exited"
                        : WTERMSIG(status) == SIGALRM ? "it ran out of time"
                                                      : g_strsignal(WTERMSIG(status));
    return fail(error, "%s failed on case `%s`: %s", reference->lab->reference, lab_case->name, cause);
}
