#include "base/paths.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>

enum { OPEN_FOLDER_LIMIT = 32 };

static char *program;

void paths_set_program(const char *path)
{
    program = g_strdup(path);
}

const char *paths_program(void)
{
    if (g_once_init_enter(&program)) g_once_init_leave(&program, g_file_read_link("/proc/self/exe", NULL));
    return program;
}

char *paths_share(const char *name)
{
    g_autofree char *folder = g_path_get_dirname(paths_program());
    return g_build_filename(folder, "share", name, NULL);
}

char *paths_cache(const char *name)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "cugrade", NULL);
    g_mkdir_with_parents(folder, 0700);
    return g_build_filename(folder, name, NULL);
}

bool paths_same_file(const char *path, const char *other)
{
    struct stat first, second;
    return other && stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

void paths_remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}
