// A tree of files in memory, which becomes a folder or a zip all at once.
#pragma once

#include <glib.h>
#include <stdbool.h>

// From a path to its GBytes. A file that begins with #! is executable.
typedef GTree Bundle;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, g_tree_unref)

Bundle *bundle_new(void);
// Takes ownership of `bytes`.
void bundle_add(Bundle *bundle, const char *folder, const char *name, GBytes *bytes);
void bundle_add_text(Bundle *bundle, const char *folder, const char *name, const char *text);
// Under the file's own name.
bool bundle_add_file(Bundle *bundle, const char *folder, const char *file, GError **error);
bool bundle_add_archive(Bundle *bundle, const char *folder, const char *tar_gz, GError **error);

bool bundle_write_folder(Bundle *bundle, const char *folder, GError **error);
bool bundle_write_zip(Bundle *bundle, const char *zip, GError **error);
