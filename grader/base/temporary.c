#include "base/temporary.h"

#include "base/paths.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

// Machines and containers may share $TMPDIR, and a process's number means something in only one of them.
static char *name_prefix(void)
{
    g_autofree char *numbering = g_file_read_link("/proc/self/ns/pid", NULL);
    g_autofree char *place = g_strconcat(g_get_host_name(), numbering, NULL);
    return g_strdup_printf("cugrade-%08x-", g_str_hash(place));
}

// The name's length is fixed, since a program's path moves its stack.
char *temporary_folder_new(GError **error)
{
    g_autofree char *prefix = name_prefix(), *pattern = g_strdup_printf("%s%07d-XXXXXX", prefix, getpid());
    return g_dir_make_tmp(pattern, error);
}

// A container's first process may be slow to wait for orphans, or never do so.
static bool has_ended(pid_t process)
{
    if (kill(process, 0) != 0) return errno == ESRCH;
    g_autofree char *path = g_strdup_printf("/proc/%d/status", process), *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "\nState:\tZ");
}

void temporary_folders_sweep(void)
{
    g_autofree char *prefix = name_prefix();
    g_autoptr(GDir) entries = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_prefix(name, prefix)) continue;
        pid_t maker = (pid_t)g_ascii_strtoll(name + strlen(prefix), NULL, 10);
        if (maker <= 0 || !has_ended(maker)) continue;
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid()) paths_remove_tree(path);
    }
}
