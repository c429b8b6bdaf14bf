// Where cugrade's own files are. Its data is in share/, beside the real executable, wherever that was put.
#pragma once

#include <stdbool.h>

// For test programs, which stand in for the executable at `path`.
void paths_set_program(const char *path);

const char *paths_program(void);

// The path of `name`, such as "labs", in the data folder. The caller frees it.
char *paths_share(const char *name);

// The path of `name` in the user's cache folder, whose parent exists on return. The caller frees it.
char *paths_cache(const char *name);

// Whether both lead to one file. `other` may be NULL.
bool paths_same_file(const char *path, const char *other);

// Deletes a folder and all that is in it, following no link.
void paths_remove_tree(const char *path);
