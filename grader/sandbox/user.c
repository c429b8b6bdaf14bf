// A separate user for each job, for root in a container that offers neither Landlock nor namespaces.
// Several jobs share a scratch folder, so the folder gets a group of its own, which only those jobs join.
#include "sandbox/files.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

SpareIds user_spare_ids(void)
{
    // A rootless container has only the first 65,536 ids.
    g_autofree char *map = NULL;
    if (g_file_get_contents("/proc/self/uid_map", &map, NULL, NULL) && !strstr(map, "4294967295"))
        return (SpareIds){.first = 40000, .count = 20000};
    return (SpareIds){.first = 0x70000000, .count = 1 << 24};
}

// The scratch folder that holds `path`, or NULL. No other file's permissions are ours to change.
static char *scratch_folder_of(const char *path)
{
    g_autofree char *prefix = g_canonicalize_filename("cugrade", g_get_tmp_dir());
    if (!g_str_has_prefix(path, prefix)) return NULL;
    return g_strndup(path, strchrnul(path + strlen(prefix), '/') - path);
}

static void share_entry(const char *path, const struct stat *status, gid_t group, bool writable)
{
    mode_t mode = status->st_mode & ALLPERMS;
    mode_t shared = mode | (mode & (writable ? S_IRWXU : S_IRUSR | S_IXUSR)) >> 3;
    if (status->st_gid != group && lchown(path, -1, group) != 0) return;
    if (shared != mode) chmod(path, shared);
}

static void share_tree(char *path, gid_t group, bool writable)
{
    FTS *walk = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk) return;
    for (FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_F)
            share_entry(entry->fts_path, entry->fts_statp, group, writable);
    fts_close(walk);
}

GArray *user_share_scratch(const GArray *grants)
{
    static GMutex lock; // a reader's chmod must not undo a writer's
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    SpareIds ids = user_spare_ids();
    GArray *groups = g_array_new(false, false, sizeof(gid_t));
    for (guint i = 0; i < grants->len; i++) {
        const Grant *grant = &g_array_index(grants, Grant, i);
        g_autofree char *scratch = scratch_folder_of(grant->path);
        struct stat status;
        if (!scratch || lstat(scratch, &status) != 0 || status.st_uid != geteuid()) continue;
        // Only a folder as mkdtemp makes it: one that is open to others is somebody's own work.
        if (!S_ISDIR(status.st_mode) || status.st_mode & S_IRWXO) continue;
        gid_t group = ids.first + status.st_ino % ids.count;
        share_entry(scratch, &status, group, false);
        share_tree(grant->path, group, grant->access == ACCESS_WRITE);
        g_array_append_val(groups, group);
    }
    return groups;
}
