// Runs one kernel launch to its end, block after block, and announces what it does to a list of observers.
#pragma once

#include "engine/memory.h"

typedef struct Trace Trace;
typedef struct Observer Observer;

// A program's device code, decoded on first use. Any number of threads may launch from one.
typedef struct Engine Engine;

// The modules that it is given must outlive it.
Engine *engine_new(void);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

// A step is one loop iteration, call or start, by up to 16 neighbouring threads. It is the same on both compilers.
typedef struct {
    uint64_t block_steps;  // past this, a block counts as never ending
    uint64_t launch_steps; // past this, only the remaining blocks at the grid's corners and edge centres run
} LaunchBudget;

typedef struct {
    int index; // among the run's launches
    const PtxModule *module;
    const PtxFunction *kernel;
    Dim3 grid, block; // within the device's limits, which the caller checks
    uint32_t dynamic_shared;
    bool is_cooperative;          // its blocks, at most engine_resident_blocks(), may meet at the grid's barrier
    const void *const *arguments; // one for each parameter, of its symbol's size
    LaunchBudget budget;
    GString *output; // printf appends to it until it is `output_limit` long
    size_t output_limit;
    Trace *trace;                                                        // may be NULL
    void (*progress)(uint64_t blocks_done, uint64_t blocks, void *data); // may be NULL
    void *progress_data;
} Launch;

typedef enum {
    LAUNCH_FINISHED,
    LAUNCH_PARTIAL,         // past budget.launch_steps
    LAUNCH_ENDLESS,         // past budget.block_steps
    LAUNCH_ILLEGAL_ADDRESS, // so far from any object that a GPU faults too
    LAUNCH_MISALIGNED,
    LAUNCH_TRAPPED,
    LAUNCH_ASSERTED,
    LAUNCH_STACK_OVERFLOW,
    LAUNCH_UNCOOPERATIVE, // came to the grid's barrier without being cooperative
    LAUNCH_UNSUPPORTED,
} LaunchEnd;

// Each counts for every thread; memory is counted in bytes.
typedef struct {
    uint64_t steps, threads, blocks;
    uint64_t instructions;
    uint64_t span; // instructions issued by the busiest block: instructions / span is the launch's parallelism
    uint64_t float_operations, float_multiplies; // a fused multiply-add is two operations
    uint64_t global_load_bytes, global_store_bytes, shared_load_bytes, shared_store_bytes;
    uint64_t atomics, barriers;
} LaunchCounts;

typedef struct {
    LaunchEnd end;
    LaunchCounts counts;
    bool read_unfinished; // from an object that an earlier launch, cut short by a fault, left unfinished
} LaunchOutcome;

// `observers` ends with NULL.
LaunchOutcome engine_launch(Engine *engine, Memory *memory, const Launch *launch, Observer *const *observers);

// How many blocks of this size can have started and not finished.
uint64_t engine_resident_blocks(Dim3 block);
// The bytes of __shared__ arrays that a kernel and its callees declare.
uint64_t engine_static_shared(Engine *engine, const PtxModule *module, const PtxFunction *kernel);
