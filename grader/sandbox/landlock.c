// Landlock: the kernel refuses every file access that the ruleset does not grant. Signals, sockets and truncation,
// which only later kernels' Landlock covers, are left to the seccomp filter, so that all kernels behave alike.
#include "sandbox/files.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FIRST_VERSION_RIGHTS = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1,
    FILE_RIGHTS = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE,
    READ_RIGHTS = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    // No links: the grader, which is not confined, reads what a job leaves behind.
    WRITE_RIGHTS = READ_RIGHTS | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
                   LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR,
};

static const uint64_t rights[] = {
    [ACCESS_READ] = READ_RIGHTS,
    [ACCESS_WRITE] = WRITE_RIGHTS,
    [ACCESS_DEVICE] = READ_RIGHTS | LANDLOCK_ACCESS_FS_WRITE_FILE,
    [ACCESS_PROC] = READ_RIGHTS,
};

static void add_rule(int ruleset, const Grant *grant)
{
    struct landlock_path_beneath_attr rule = {rights[grant->access], open(grant->path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0) return;
    struct stat status;
    if (fstat(rule.parent_fd, &status) == 0 && !S_ISDIR(status.st_mode)) rule.allowed_access &= FILE_RIGHTS;
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

int landlock_ruleset(const GArray *grants)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = FIRST_VERSION_RIGHTS};
    int ruleset = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    for (guint i = 0; ruleset >= 0 && i < grants->len; i++) add_rule(ruleset, &g_array_index(grants, Grant, i));
    return ruleset;
}
