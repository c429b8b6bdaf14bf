// Runs a launch with every check watching.
#pragma once

#include "checks/evidence.h"
#include "engine/launch.h"

// What one source line costs a GPU. A request is one warp executing one instruction.
typedef struct {
    Location at;
    uint64_t load_requests, load_sectors, load_ideal_sectors; // global memory, in 32-byte sectors
    uint64_t store_requests, store_sectors, store_ideal_sectors;
    uint64_t shared_requests, bank_conflicts; // a conflict is each pass beyond those that the bytes need
    uint64_t branches, divergent_branches;
} LineCost;

typedef struct {
    EvidenceLog *evidence;
    GArray *line_costs; // LineCost, added to; NULL to measure none
    bool exact_costs;   // measure every request, not a sample from the first blocks
} CheckOutput;

LaunchOutcome checks_launch(Engine *engine, Memory *memory, const Launch *launch, const CheckOutput *output);
