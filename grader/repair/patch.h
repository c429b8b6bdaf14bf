// The difference between a file and an edited text, line by line.
#pragma once

#include "base/source.h"

// A unified diff that applies to the file as it was saved. The caller frees it.
char *patch_between(const Source *source, const char *edited);

// The line of `original` that a line of `edited` came from, or stands before.
int patch_original_line(const char *original, const char *edited, int line);
