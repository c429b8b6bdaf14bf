// Bubblewrap: new namespaces, in which only the granted files exist.
#include "sandbox/files.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_inside_earlier_grant(const Grant *first, const Grant *grant)
{
    for (const Grant *earlier = first; earlier < grant; earlier++)
        if (g_str_has_prefix(grant->path, earlier->path) && grant->path[strlen(earlier->path)] == '/') return true;
    return false;
}

static void add_mount(GStrvBuilder *command, const Grant *first, const Grant *grant)
{
    static const char *const options[] = {
        [ACCESS_READ] = "--ro-bind", [ACCESS_WRITE] = "--bind", [ACCESS_DEVICE] = "--dev-bind"};
    g_autofree char *real = realpath(grant->path, NULL);
    if (!real || grant->access == ACCESS_PROC) return;
    // A link that an earlier mount already shows cannot be mounted over; what it points to can.
    const char *place = is_inside_earlier_grant(first, grant) ? real : grant->path;
    g_strv_builder_add_many(command, options[grant->access], real, place, NULL);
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
    for (guint i = 0; i < grants->len; i++)
        add_mount(command, (const Grant *)grants->data, &g_array_index(grants, Grant, i));
    g_strv_builder_add_many(command, "--remount-ro", "/", "--chdir", folder, "--", NULL);
    g_strv_builder_addv(command, (const char **)request->argv);
    return g_strv_builder_end(command);
}
