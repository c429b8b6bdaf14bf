// The counts of a run that a lab's requirements can bound.
#pragma once

#include "device/run.h"
#include "lab/lab.h"

struct Counter {
    const char *name; // in lab.yaml: "global_load_bytes"
    const char *unit; // follows a number in a sentence: "bytes loaded from global memory"
    double (*measure)(const Run *run);
    // For those that come from Run.line_costs, what one line adds to the trouble; otherwise NULL.
    double (*blame)(const LineCost *cost);
};

// Ends with a NULL name.
extern const Counter counters[];

const Counter *counter_find(const char *name);

// How many times over a run did the case's work, and at least 1. Threads that all do the same are not parallel.
double counter_repeats(const Run *run, const LabCase *lab_case);
// What a requirement bounds: the measure, which for parallelism is divided by the repeats.
double counter_value(const Counter *counter, const Run *run, const LabCase *lab_case);
