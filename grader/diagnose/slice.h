// Follows traced values back to the lab's input elements, and output elements back to the stores that made them.
#pragma once

#include "diagnose/layout.h"

// One input element that reached a value.
typedef struct {
    InputCell cell; // `input` is the index of a parameter, or -1 outside a lab
    TraceId load;
    TraceId staged_by, fetched_by; // the store that copied it to shared memory and the load from there, or 0
} Use;

// Each node is the one nearest to the value, or 0.
typedef struct {
    GArray *uses;
    TraceId arithmetic;
    TraceId term;      // arithmetic on an input element itself
    TraceId narrowing; // a conversion that loses the fraction or precision
    TraceId combining; // takes in another thread's partial result
    TraceId shared_store;
    TraceId start;   // gives a variable a constant
    bool is_partial; // some of it was computed by threads that were not traced
} Slice;

typedef struct Slicer Slicer;

Slicer *slicer_new(const Subject *subject, const Trace *trace);
void slicer_free(Slicer *slicer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slicer, slicer_free)

// Of the value that a store or an atomic left, or that a load read. It lasts until the next call.
const Slice *slice_of(Slicer *slicer, TraceId access);

typedef struct {
    TraceId store;     // the last, or 0
    bool is_contested; // two threads stored to it
} Writer;

// One for each element of an output. The caller frees them.
Writer *find_writers(Slicer *slicer, int output);

// The last store to global memory before a node whose slice was recorded, or 0. With an `object` of 0, to any.
TraceId previous_store(const Trace *trace, TraceId before, int object);
