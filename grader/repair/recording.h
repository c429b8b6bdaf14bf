// One launch, with the device's memory as it was just before, so that edited kernels can run without the host.
#pragma once

#include "device/run.h"

typedef struct Recording Recording;

// Replays keep to the block budget of `options`.
// Runs the program as far as launch number `launch`, from 0. Returns NULL, with no error, if it never gets there.
Recording *recording_make(const Program *program, const RunOptions *options, int launch, GError **error);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

// Runs a variant's kernel in the recorded one's place, on its first blocks and those at the grid's edges.
// Returns NULL if the variant has no such kernel.
EvidenceLog *recording_replay(const Recording *recording, const Program *variants, int variant);
