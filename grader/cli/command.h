// A command is one file, NAME_command.c, that defines `const Command NAME_command`. The Makefile lists them.
#pragma once

#include <glib.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *name;
    const char *summary; // one line for `cugrade --help`
    // argv[0] is the command's name. Returns the exit status; if it sets `error`, that is printed and the status is 2.
    int (*run)(int argc, char **argv, GError **error);
} Command;
