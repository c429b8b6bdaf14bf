// A submission becomes a host program and PTX, with clang or nvcc, inside the sandbox.
#pragma once

#include "base/finding.h"
#include "base/signature.h"
#include "base/source.h"
#include "ptx/module.h"

// COMPILER_AUTO is clang where there is one, otherwise nvcc.
typedef enum { COMPILER_AUTO, COMPILER_CLANG, COMPILER_NVCC } Compiler;

typedef struct {
    Compiler compiler;
    const Signature *entry; // the lab's function; NULL for a program with its own main()
    int jobs;
    bool for_gpu;         // build with nvcc against the real cudart; there are then no modules
    int gpu_architecture; // with `for_gpu`: 90 for sm_90, or 0 to let the driver compile PTX
} CompileOptions;

typedef struct {
    char *folder;         // scratch, deleted with the program
    char *executable;     // NULL if it did not compile
    GPtrArray *modules;   // PtxModule *, one for each compiled source
    GPtrArray *findings;  // from the compiler's messages: errors, unsupported features and warnings
    const char *compiler; // the name of `used`
    Compiler used;        // never COMPILER_AUTO
    int variant_count;
    bool *variant_compiled;
    struct ProgramFiles *files;
} Program;

// Returns NULL only if the grader failed.
Program *compile_submission(const Submission *submission, const CompileOptions *options, GError **error);

// Compiles edited copies of one file into one program, of which RunOptions.variant picks one. `texts` (char *) are
// whole texts for that file. Each copy keeps its own line numbers, and one that does not compile spoils no other.
Program *compile_variants(const Submission *submission, int file, const GPtrArray *texts, const CompileOptions *options,
                          GError **error);

// A variant's copy of the kernel that the ordinary build names `original`, and its module; NULL if it has none.
const PtxFunction *program_variant_kernel(const Program *variants, int variant, const char *original,
                                          const PtxModule **module);

void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

// The index in Submission.sources of a path in the program's debug information, or -1 if it is not the submission's.
int program_source_index(const Program *program, const char *path);

// The path of a compiler's program, or NULL if there is none here. For COMPILER_AUTO, of the one that would be used.
const char *compiler_path(Compiler compiler);
