#include "learn/workspace.h"

#include "base/embed.h"
#include "base/error.h"
#include "base/paths.h"
#include "learn/progress.h"

#include <errno.h>

EMBED_TEXT(workspace_makefile, "grader/learn/workspace.mk");

typedef struct {
    const char *folder;
    WorkspaceCounts *counts;
    GError **error;
} Workspace;

static bool add_file(const Workspace *workspace, const char *subfolder, const char *name, const char *bytes,
                     gssize size)
{
    g_autofree char *folder = g_build_filename(workspace->folder, subfolder, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)) {
        workspace->counts->kept++;
        return true;
    }
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(workspace->error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    workspace->counts->added++;
    return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_CONSISTENT, 0666, workspace->error);
}

static bool add_copy(const Workspace *workspace, const char *subfolder, const char *original)
{
    g_autofree char *bytes = NULL, *name = g_path_get_basename(original);
    gsize size;
    return g_file_get_contents(original, &bytes, &size, workspace->error) &&
           add_file(workspace, subfolder, name, bytes, size);
}

static bool is_lab_code(const Lab *lab, const char *path)
{
    return g_strcmp0(path, lab->solution) == 0 || g_strcmp0(path, lab->stub) == 0;
}

static bool add_lab(const Workspace *workspace, const Lab *lab)
{
    if (!add_copy(workspace, "student_template", lab->stub)) return false;
    if (!lab->walkthrough) return true;

    g_autofree char *subfolder = g_build_filename("labs", lab->id, NULL);
    g_autoptr(GDir) entries = g_dir_open(lab->folder, 0, workspace->error);
    if (!entries) return false;
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(lab->folder, name, NULL);
        if (g_str_has_suffix(name, ".cu") && !is_lab_code(lab, path) && !add_copy(workspace, subfolder, path))
            return false;
    }
    return add_copy(workspace, subfolder, lab->walkthrough);
}

// The program's path is a word for the shell inside a make function, so what make would act on is spelled in octal.
static char *program_for_make(void)
{
    GString *word = g_string_new("\"$$(printf '");
    for (const char *at = paths_program(); *at; at++) {
        if (g_ascii_isalnum(*at) || strchr("/._- ", *at))
            g_string_append_c(word, *at);
        else
            g_string_append_printf(word, "\\%03o", (unsigned char)*at);
    }
    return g_string_free(g_string_append(word, "')\""), FALSE);
}

bool workspace_fill(const char *folder, const GPtrArray *labs, WorkspaceCounts *counts, GError **error)
{
    Workspace workspace = {folder, counts, error};
    for (guint i = 0; i < labs->len; i++)
        if (!add_lab(&workspace, labs->pdata[i])) return false;

    g_autofree char *header = paths_share("labs/example.h"), *program = program_for_make();
    g_autoptr(GString) makefile = g_string_new(workspace_makefile);
    g_string_replace(makefile, "@PROGRAM@", program, 1);
    return add_copy(&workspace, "labs", header) && add_file(&workspace, "", "Makefile", makefile->str, -1) &&
           add_file(&workspace, "", ".gitignore", PROGRESS_FILE "\n", -1);
}
