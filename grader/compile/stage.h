// Copies of a submission's files for the compiler, under fixed names and with every line and column in its place.
#pragma once

#include "compile/build.h"

// A file is staged for a variant, for NO_VARIANT, or as one of these.
enum {
    EVERY_VARIANT = -2, // a file that no variant edits, fit like theirs to be included inside a namespace
    DIRECTIVES_VARIANT =
        -3, // the preprocessor's lines alone, which bring in the system's headers ahead of the variants
};

bool stage_file(const Build *build, int variant, int file, const char *text, GError **error);
bool stage_sources(const Build *build, int variant, GError **error);

// An include that leads out of the submission is redirected into this folder, which does not exist.
#define OUTSIDE_FOLDER "cugrade-outside/"

// A variant has this macro in place of `extern "C"`.
#define NO_C_LINKAGE "cugrade_C"

void stage_append_include(GString *unit, int variant, int file);
// The same with any files that are joined to `file`.
void stage_append_unit(const Build *build, GString *unit, int variant, int file);
// The same for a variant, which may include its edited file by way of others.
void stage_append_variant(const Build *build, GString *unit, int variant, int file);
// Appends a C function that calls the lab's. `head` is its text up to the last parameter, the array of arguments.
void stage_append_entry(GString *unit, int variant, const Signature *entry, const char *head);

// Whether `call`, the word `system` in `mask`, is Windows' system("pause") or system("cls"), which we make harmless.
bool stage_is_window_command(const char *text, const char *mask, const char *call);
