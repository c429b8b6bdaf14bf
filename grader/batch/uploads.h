// Lists the files in a folder or an archive. No link is followed, and nothing is written under a name from an archive.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

enum { INNER_ARCHIVE_SIZE_LIMIT = 64 << 20 };

#define GRADESCOPE_METADATA "submission_metadata.yml"

typedef struct {
    char *path; // clean; see entry_path_clean()
    bool is_folder;
    const char *problem; // why it cannot be read, to follow its name: "is a link"; or NULL

    // Where its bytes are; see upload_bytes().
    GBytes *unpacked;
    char *disk_path;
    dev_t device;
    ino_t inode;
} Upload;

// What archives may still unpack. One budget serves an archive and all those inside it.
typedef struct {
    int entries;
    gint64 kept;     // bytes of source files and archives
    gint64 inflated; // bytes of a compressed tar, where even a file that is passed over must be inflated
} UnpackBudget;

UnpackBudget unpack_budget_for_class(gint64 archive_size);

// Both return Upload *, owned by the array, in order of path and without clutter.
// `path` is a folder or an archive. The folder `left_out`, which may be NULL, is passed over.
GPtrArray *uploads_read(const char *path, const char *left_out, GError **error);
GPtrArray *uploads_unpack(GBytes *archive, UnpackBudget *budget, GError **error);

// For an upload with no problem whose kind is not FILE_OTHER, or GRADESCOPE_METADATA. Source is cut one byte past its
// limit.
GBytes *upload_bytes(const Upload *upload, GError **error);
