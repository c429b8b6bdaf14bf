// Copies of a submission's files for the compiler, under fixed names and with every line and column in its place.
#pragma once

#include "compile/build.h"

// Stages every source. `text` replaces that of the source `edited`, unless it is NULL.
// A variant's copies are fit to be included inside a namespace.
bool stage_sources(const Build *build, int variant, int edited, const char *text, GError **error);
// As a variant: the preprocessor's lines alone. Including these ahead of the variants brings in the system's headers.
enum { DIRECTIVES_VARIANT = -2 };

// An include that leads out of the submission is redirected into this folder, which does not exist.
#define OUTSIDE_FOLDER "cugrade-outside/"

// A variant has this macro in place of `extern "C"`.
#define NO_C_LINKAGE "cugrade_C"

void stage_append_include(GString *unit, int variant, int file);
// Appends a C function that calls the lab's. `head` is its text up to the last parameter, the array of arguments.
void stage_append_entry(GString *unit, int variant, const Signature *entry, const char *head);

// Whether `call`, the word `system` in `mask`, is Windows' system("pause") or system("cls"), which we make harmless.
bool stage_is_window_command(const char *text, const char *mask, const char *call);
