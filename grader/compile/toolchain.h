// The compilers on this machine, and what each needs to run in the sandbox. All of it is found once a process.
#pragma once

#include "compile/compile.h"

typedef struct {
    Compiler kind;
    const char *name;
    char *path;
    char *cache;          // a folder for what is learned about this compiler; it may not exist or be writable
    char *guest;          // what is linked into a program
    char *include;        // our headers
    char *version_header; // tells the stand-in which toolkit's structures a program uses
    char **readable;      // the folders that it may read
    char **link;          // the linker's command; LINK_INPUTS stands for the objects, and it writes PROGRAM_FILE
    char **libraries;     // nvcc: the -L options that find cudart
} Toolchain;

#define LINK_INPUTS "/dev/null"
#define PROGRAM_FILE "program"

const Toolchain *toolchain_find(Compiler compiler, GError **error);

// The commands that nvcc would run on a file UNIT_STEM.cu with `options`: each a char ** whose program is a path.
#define UNIT_STEM "cugrade_unit"
GPtrArray *toolchain_nvcc_steps(const Toolchain *nvcc, const char *const *options, GError **error);
