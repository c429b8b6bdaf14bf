// The parts of one compilation, shared by the files of this folder.
//
// stage.c copies the submission into a scratch folder; clang.c or nvcc.c turns each unit into an object and PTX;
// link.c makes the program; and explain.c turns what they printed into findings.
#pragma once

#include "compile/toolchain.h"

// Generated code is given this file name, so that its errors are told from the student's.
#define ENTRY_FILE "cugrade-entry"

// With its number, the namespace of a variant.
#define COPY_NAMESPACE "cugrade_copy"

enum { NO_VARIANT = -1 };

struct ProgramFiles {
    GPtrArray *names; // char *: what the compiler calls each source, in messages, debug lines and __FILE__
    int *bases;       // for each variant, the number of the copy that it shares with others; 0 if it has a whole one
};

typedef enum { STEP_DONE, STEP_FAILED, STEP_OUT_OF_TIME, STEP_OUT_OF_ROOM } StepEnd;

// What a series of commands came to. It stops at the first that fails.
typedef struct {
    GString *text;
    StepEnd end;
    GError *error; // the grader's own failure
} Log;

typedef enum { LANGUAGE_CUDA, LANGUAGE_CXX, LANGUAGE_C } Language;
typedef enum { SIDE_DEVICE, SIDE_HOST, SIDE_COUNT } Side;

// One translation unit: STEM.cu becomes STEM.o and, if it is CUDA, STEM.ptx.
typedef struct {
    char *stem;
    Language language;
    Log logs[SIDE_COUNT];
} Unit;

typedef GHashTable Refusals; // see refusals.h

typedef struct {
    const Submission *submission;
    const CompileOptions *options;
    const Toolchain *toolchain;
    Program *program;
    const char *guest, *include, *version_header; // our files, where the compiler finds them
    bool uses_iostream, needs_toolkit_groups;
    Refusals *refusals;  // to respell; may be NULL
    const char *library; // the first that it includes of those that we have no headers for, or NULL
    Location library_at;
    int cpu_seconds; // for each command
    int unit_count;
    int edited_file; // in which the variants differ
} Build;

// build.c
bool build_start(Build *build, const Submission *submission, const CompileOptions *options, GError **error);
bool build_write(const Build *build, const char *name, const char *text, GError **error);
// An array that owns its units.
GPtrArray *units_new(void);
// Writes the submission's -D options and `text` as a new unit.
bool build_add_unit(Build *build, GPtrArray *units, Language language, const char *text, GError **error);
// Each returns false only if the grader failed.
bool build_compile(const Build *build, GPtrArray *units, GError **error);
bool build_finish(const Build *build, const GPtrArray *units, Log *link, GError **error);
bool units_compiled(const GPtrArray *units);
// Whether a regular expression matches the code of any file, outside its comments and literals.
bool submission_matches(const Submission *submission, const char *pattern);
Language source_language(const Submission *submission, int file);
// The index in Submission.sources that a compiler's `path` names, or -1; and the copy that it belongs to.
int build_source_index(const Program *program, const char *path, int *variant);

// step.c
void log_clear(Log *log);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Log, log_clear)
static inline bool log_ok(const Log *log)
{
    return log->end == STEP_DONE && !log->error;
}
// Runs a command in the sandbox, in `folder`, unless `log` has failed already. It empties `command`.
void step_run(const Build *build, const char *folder, GStrvBuilder *command, Log *log);

// clang.c, nvcc.c
void clang_compile(const Build *build, GPtrArray *units);
bool nvcc_compile(const Build *build, GPtrArray *units, GError **error);

// whole_vectors.c
// Whether the code may have a type that is aligned to 16 bytes.
bool whole_vectors_matter(const Submission *submission);
// Edits the scratch folder's file of LLVM IR called `name`.
bool whole_vectors_respell(const Build *build, const char *name, GError **error);

// link.c
void link_program(const Build *build, const GPtrArray *units, Log *log);
