// A record of how every value was computed, thread by thread, for diagnosis. Following a node's inputs gives its
// backward slice: a formula for an address, or the input elements behind an output. Tracing is slow; use small sizes.
#pragma once

#include "engine/launch.h"

// Indexes Trace.nodes. 0 is no node.
typedef uint32_t TraceId;

typedef enum {
    TRACE_CONSTANT,
    TRACE_UNDEFINED, // a variable that was never set
    TRACE_SPECIAL,   // `detail` is the PtxSpecial
    TRACE_PARAMETER, // `detail` is the kernel parameter's index and `offset` the byte in it; `name` is its name
    TRACE_ADDRESS,   // of the declared `object`
    TRACE_ASSIGN,    // inputs[0] is given to the source variable `name`, at `at`
    TRACE_OPERATION, // `instruction` applied to the inputs; without one, bits are only moved, split or joined
    TRACE_CALL,      // the math function `name` applied to the inputs
    TRACE_LOAD,      // inputs: the address, and the store that wrote the value (0 if the host did, or nothing has)
    TRACE_STORE,     // inputs: the address, the value, and the store that it overwrote (or 0)
    TRACE_ATOMIC,    // inputs: the address, the operand, and the store or atomic before it (or 0)
    TRACE_BRANCH,    // inputs[0] is the predicate; `detail` is 1 if the branch closes or leaves a loop
} TraceKind;

typedef struct {
    TraceKind kind;
    int detail;
    TraceId inputs[3];
    TraceId branch; // the last TRACE_BRANCH of this thread before the node, which leads to the earlier ones
    uint64_t value; // as bits; for a store or an atomic, what it left in memory
    const PtxInstruction *instruction; // may be NULL
    const char *name;
    Location at; // the innermost frame in the submission
    // Who computed it. Constants, parameters and addresses are shared by a launch's threads.
    int launch;
    uint32_t block, thread; // linear: see dim3_position()
    // For an access: `object` is an ObjectInfo.id. `offset` includes the instruction's constant, `detail` bytes,
    // which the address in inputs[0] lacks.
    int object;
    int64_t offset;
    uint8_t size;
    bool refused; // out of bounds, or otherwise bad
} TraceNode;

struct Trace {
    // What to record. Set these before the run.
    int only_launch;    // -1 for all
    int64_t only_block; // -1 for all
    uint32_t node_limit;
    // Each may be NULL, for all. Of a thread that is not wanted, only the stores to shared and global memory are kept,
    // and the global loads of a kernel that has shared memory, without the nodes that computed their inputs.
    bool (*wants_block)(int launch, uint64_t block, void *data);
    bool (*wants_thread)(int launch, uint64_t block, uint32_t thread, void *data);
    void *filter_data;
    bool skip_others; // in a traced launch, blocks that are not traced do not run

    GArray *nodes;    // TraceNode, in order of execution
    GArray *accesses; // TraceId of every load, store and atomic outside local memory, and of every refused one
    bool full;        // node_limit was reached, and the rest is missing
    struct TraceState *state;
};

Trace *trace_new(void);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

static inline const TraceNode *trace_node(const Trace *trace, TraceId id)
{
    return &g_array_index(trace->nodes, TraceNode, id);
}

// The object with this id, or NULL if no traced node names it.
const ObjectInfo *trace_object(const Trace *trace, int object);
// The latest traced store or atomic that began at this byte of a global object, or 0.
TraceId trace_last_store(const Trace *trace, int object, int64_t offset);
// Forgets the stores to a range that the host has overwritten.
void trace_host_write(Trace *trace, int object, int64_t offset, uint64_t size);
