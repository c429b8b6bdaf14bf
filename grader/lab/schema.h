// The meaning of lab.yaml. docs/writing-a-lab.md describes every key.
#pragma once

#include "lab/lab.h"

// A lab with all that `text` says, and paths that start from `folder`. It reads no file, and its `path` is for
// messages. Its name, hash and answers are left to lab_load().
Lab *schema_read(const char *folder, const char *path, const char *text, GError **error);
