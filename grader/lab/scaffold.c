#include "lab/scaffold.h"

#include "base/error.h"
#include "base/paths.h"

#include <errno.h>

bool scaffold_lab(const char *folder, GError **error)
{
    g_autofree char *source = paths_share("reference/new-lab");
    g_autoptr(GDir) files = g_dir_open(source, 0, error);
    if (!files) return false;
    if (g_mkdir_with_parents(folder, 0777) != 0) return fail(error, "cannot make %s: %s", folder, g_strerror(errno));
    g_autoptr(GDir) existing = g_dir_open(folder, 0, error);
    if (!existing) return false;
    if (g_dir_read_name(existing)) return fail(error, "%s already has files in it; choose a new folder", folder);

    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *from = g_build_filename(source, name, NULL), *to = g_build_filename(folder, name, NULL);
        g_autofree char *text = NULL;
        if (!g_file_get_contents(from, &text, NULL, error) || !g_file_set_contents(to, text, -1, error)) return false;
    }
    return true;
}
