// Writes archives with any entries at all, including those that no honest tool would make.
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    const char *text;    // NULL, with nothing else set, for a folder
    GBytes *bytes;       // in place of `text`
    const char *link_to; // makes it a symbolic link
    size_t zeros;        // makes it a file of this many zero bytes
} ArchiveEntry;

// A zip if `name` ends with .zip, and otherwise a gzipped tar. `entries` ends with one that has no name.
GBytes *archive_of(const char *name, const ArchiveEntry *entries);
#define ARCHIVE_OF(name, ...) archive_of(name, (const ArchiveEntry[]){__VA_ARGS__, {0}})
