// Bubblewrap: new namespaces, in which only the granted files exist.
#include "sandbox/files.h"

#include <unistd.h>

static void add_mount(GStrvBuilder *command, const Grant *grant)
{
    static const char *const options[] = {
        [ACCESS_READ] = "--ro-bind-try", [ACCESS_WRITE] = "--bind-try", [ACCESS_DEVICE] = "--dev-bind-try"};
    if (grant->access != ACCESS_PROC)
        g_strv_builder_add_many(command, options[grant->access], grant->path, grant->path, NULL);
}

GStrv bubblewrap_command(const SandboxRequest *request, const GArray *grants)
{
    g_autofree char *bubblewrap = g_find_program_in_path("bwrap");
    if (!bubblewrap) return NULL;

    g_autofree char *folder = g_canonicalize_filename(request->folder ? request->folder : "/", NULL);
    g_autofree char *filter = g_strdup_printf("%d", BUBBLEWRAP_FILTER_FD);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, bubblewrap, "--unshare-all", "--seccomp", filter, "--dir", folder, NULL);
    if (geteuid() == 0) g_strv_builder_add_many(command, "--cap-drop", "ALL", NULL);
    // Compilers find their own parts through /proc/self/exe.
    if (request->profile != SANDBOX_PROGRAM)
        g_strv_builder_add_many(command, "--proc", "/proc", "--remount-ro", "/proc", NULL);
    for (guint i = 0; i < grants->len; i++) add_mount(command, &g_array_index(grants, Grant, i));
    g_strv_builder_add_many(command, "--remount-ro", "/", "--chdir", folder, "--", NULL);
    g_strv_builder_addv(command, (const char **)request->argv);
    return g_strv_builder_end(command);
}
