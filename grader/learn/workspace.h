// A learner's folder. It has the repository's layout, so that the walkthroughs' commands work in both.
#pragma once

#include "lab/lab.h"

typedef struct {
    int added, kept;
} WorkspaceCounts;

// Adds to `folder` what it lacks: a stub, a walkthrough and examples for each of `labs`, and a Makefile.
// It never changes a file that is there.
bool workspace_fill(const char *folder, const GPtrArray *labs, WorkspaceCounts *counts, GError **error);
