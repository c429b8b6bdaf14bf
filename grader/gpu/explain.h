// Adds to result->gpu->notes the reasons why the GPU and the simulator say different things.
#pragma once

#include "base/result.h"
#include "compile/compile.h"

// Creates result->gpu and builds the submission for the GPU. Where that has no executable, or is not worth trying,
// *program is NULL and a note says why. Returns false only if the grader failed.
bool gpu_begin_result(Result *result, const Signature *entry, Program **program, GError **error);

// Both follow the GPU's runs. `output` is what the program printed there.
void gpu_explain_lab(Result *result);
void gpu_explain_program(Result *result, const char *output, int exit_code);
