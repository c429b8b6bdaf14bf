// A lab's CPU reference, as a program of its own that answers calls over a socket. So a reference that crashes cannot
// take the grader with it, and a statically linked grader, which cannot load a library, can run one.
#pragma once

#include "device/run.h"
#include "lab/lab.h"

typedef struct Reference Reference;

// Compiles it, unless it came with cugrade or is in the user's cache.
Reference *reference_start(const Lab *lab, GError **error);
void reference_stop(Reference *reference);

// As lab_run_reference(), for one thread at a time. After a failure, stop it.
bool reference_call(Reference *reference, const LabCase *lab_case, const RunArgument *arguments, void *const *outputs,
                    GError **error);

// Compiles it into the data folder, statically linked so that it runs wherever that folder is copied.
bool reference_prebuild(const Lab *lab, GError **error);
