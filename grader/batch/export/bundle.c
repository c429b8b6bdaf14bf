#include "batch/export/bundle.h"

#include "base/error.h"
#include "base/paths.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>

enum { BLOCK_SIZE = 64 << 10 };

// Any fixed time will do, so that the same labs give the same zip. It is in 2020.
enum { ZIP_TIME = 1600000000 };

static int compare_paths(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

Bundle *bundle_new(void)
{
    return g_tree_new_full(compare_paths, NULL, g_free, (GDestroyNotify)g_bytes_unref);
}

void bundle_add(Bundle *bundle, const char *folder, const char *name, GBytes *bytes)
{
    g_tree_replace(bundle, g_build_filename(folder, name, NULL), bytes);
}

void bundle_add_text(Bundle *bundle, const char *folder, const char *name, const char *text)
{
    bundle_add(bundle, folder, name, g_bytes_new(text, strlen(text)));
}

bool bundle_add_file(Bundle *bundle, const char *folder, const char *file, GError **error)
{
    char *bytes;
    gsize size;
    if (!g_file_get_contents(file, &bytes, &size, error)) return false;
    g_autofree char *name = g_path_get_basename(file);
    bundle_add(bundle, folder, name, g_bytes_new_take(bytes, size));
    return true;
}

bool bundle_add_archive(Bundle *bundle, const char *folder, const char *tar_gz, GError **error)
{
    struct archive *archive = archive_read_new();
    archive_read_support_format_tar(archive);
    archive_read_support_filter_gzip(archive);
    int status = archive_read_open_filename(archive, tar_gz, BLOCK_SIZE);
    for (struct archive_entry *entry; status == ARCHIVE_OK && !(status = archive_read_next_header(archive, &entry));) {
        if (archive_entry_filetype(entry) != AE_IFREG) continue;
        la_ssize_t size = archive_entry_size(entry);
        char *bytes = g_malloc(size);
        if (archive_read_data(archive, bytes, size) != size) status = ARCHIVE_FATAL;
        bundle_add(bundle, folder, archive_entry_pathname(entry), g_bytes_new_take(bytes, size));
    }
    archive_read_free(archive);
    return status == ARCHIVE_EOF || fail(error, "%s is missing or damaged; build or install cugrade again", tar_gz);
}

typedef struct {
    const char *path, *bytes;
    gsize size;
    int mode;
} BundledFile;

static BundledFile file_of(GTreeNode *node)
{
    BundledFile file = {.path = g_tree_node_key(node)};
    file.bytes = g_bytes_get_data(g_tree_node_value(node), &file.size);
    if (!file.bytes) file.bytes = "";
    file.mode = file.size > 2 && memcmp(file.bytes, "#!", 2) == 0 ? 0755 : 0644;
    return file;
}

static bool write_files(Bundle *bundle, const char *folder, GError **error)
{
    for (GTreeNode *node = g_tree_node_first(bundle); node; node = g_tree_node_next(node)) {
        BundledFile file = file_of(node);
        g_autofree char *path = g_build_filename(folder, file.path, NULL), *parent = g_path_get_dirname(path);
        g_mkdir_with_parents(parent, 0777);
        if (!g_file_set_contents_full(path, file.bytes, (gssize)file.size, G_FILE_SET_CONTENTS_NONE, file.mode, error))
            return false;
    }
    return true;
}

// rename() replaces a folder only if it is empty.
bool bundle_write_folder(Bundle *bundle, const char *folder, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL), *parent = g_path_get_dirname(path);
    g_autofree char *made = g_strconcat(path, ".XXXXXX", NULL);
    g_mkdir_with_parents(parent, 0777);
    if (!g_mkdtemp_full(made, 0777)) return fail(error, "cannot write %s: %s", folder, g_strerror(errno));
    bool written = write_files(bundle, made, error);
    if (written && rename(made, path) != 0)
        written = errno == ENOTEMPTY || errno == EEXIST
                      ? fail(error, "%s is not empty; export to a new folder, and copy from there", folder)
                      : fail(error, "cannot write %s: %s", folder, g_strerror(errno));
    paths_remove_tree(made);
    return written;
}

static la_ssize_t append_bytes(G_GNUC_UNUSED struct archive *archive, void *zip, const void *bytes, size_t size)
{
    g_byte_array_append(zip, bytes, size);
    return (la_ssize_t)size;
}

static bool add_to_zip(struct archive *archive, BundledFile file)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, file.path);
    archive_entry_set_mode(entry, AE_IFREG | file.mode);
    archive_entry_set_size(entry, (la_int64_t)file.size);
    archive_entry_set_mtime(entry, ZIP_TIME, 0);
    bool added = archive_write_header(archive, entry) >= ARCHIVE_WARN &&
                 archive_write_data(archive, file.bytes, file.size) == (la_ssize_t)file.size;
    archive_entry_free(entry);
    return added;
}

bool bundle_write_zip(Bundle *bundle, const char *zip, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    archive_write_set_bytes_in_last_block(archive, 1);
    bool made = archive_write_open(archive, bytes, NULL, append_bytes, NULL) == ARCHIVE_OK;
    for (GTreeNode *node = g_tree_node_first(bundle); made && node; node = g_tree_node_next(node))
        made = add_to_zip(archive, file_of(node));
    made = (made && archive_write_close(archive) == ARCHIVE_OK) ||
           fail(error, "cannot make %s: %s", zip, archive_error_string(archive));
    archive_write_free(archive);
    return made && g_file_set_contents(zip, (const char *)bytes->data, bytes->len, error);
}
