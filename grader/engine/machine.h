// The state of a running launch, shared by the files that run it.
//
// grid.c picks the block that runs next, and schedule.c which of its lanes. execute.c runs one operation for them, with
// access.c for memory, warp.c for lanes that exchange values, services.c for printf and the like, undefined.c for
// values that were never set, and tracer.c for the trace. launch.c sets all this up, and counts.c sums up at the end.
#pragma once

#include "engine/code.h"
#include "engine/memory_private.h"
#include "engine/trace.h"

// Of one lane's value: a bit for each undefined byte, and above those the state that names their origin.
typedef uint16_t Taint;

static inline Taint taint_of(uint8_t bytes, uint8_t origin)
{
    return bytes ? bytes | origin << 8 : 0;
}

// A register. Its lanes point at `varying` or at `uniform`.
typedef struct {
    Lanes lanes;
    bool tainted; // if not, `taints` is stale and counts as zeros
    char *varying, *uniform;
    Taint *taints;
    TraceId *nodes; // only while tracing
} Value;

typedef enum { GROUP_READY, GROUP_YIELDED, GROUP_WAITING, GROUP_AT_GRID_BARRIER, GROUP_RELEASED } GroupState;

// Lanes that are parked at the start of one basic block.
typedef struct {
    LaneMask mask;
    int block;
    GroupState state;
} Group;

// How a launch has used a routine.
typedef struct {
    const Routine *routine;
    uint64_t *lanes;        // for each basic block, summed over its runs
    MemoryObject **objects; // for each access, the latest; NULL for a local one
    struct Frame *spare_frames;
    uint64_t register_bytes, local_bytes; // of a block, and of a thread
} Usage;

// One call of a routine.
typedef struct Frame {
    struct Frame *next_spare;
    const Routine *routine;
    Usage *usage;
    Value *values;

    MemoryObject *locals; // for each of the routine's; zeros where it was promoted
    int first_window;

    LaneMask mask; // the lanes that are running
    ChunkRange range;
    int lane_count;
    uint64_t *shielded;           // variables that parked lanes still need, which must be written under the mask
    GArray *groups;               // Group
    int first_ready;              // the lowest block at which one is ready
    int laps;                     // since the running lanes last let others go first
    bool polled;                  // they have read a lock or a flag since then
    bool released;                // they have done their waiting for the block that they are about to run
    bool others_may_write_shared; // a parked group may, before its next barrier

    // Lanes that went on past a barrier at which others wait.
    int barrier_block;       // -1 if there is none
    uint64_t *after_barrier; // the blocks that can follow block `reach_of`
    int reach_of;
    LaneMask passed;
    const Place *passed_at;
} Frame;

// What a block needs of the others before it can go on.
typedef enum { WAIT_NONE, WAIT_GRID_BARRIER, WAIT_POLLING } BlockWait;

// What a look at a flag found. A block that finds the same again and again is waiting for another to change it.
typedef struct {
    const Op *op;
    uint64_t value, lane_count, stored_bytes;
} Poll;

typedef struct {
    uint64_t steps, span;
    const Place *returned_at; // of its first thread to return, or NULL
    int returned_lane;
    bool barrier_skipped; // that threads have returned is then no news

    Poll last_poll;
    int same_polls;
    BlockWait wait;
    const Place *waits_at;
    int waiting_lane;
} BlockState;

enum { ARGUMENT_LIMIT = 256, CALL_DEPTH_LIMIT = 256 };

typedef struct {
    Engine *engine;
    Memory *memory;
    const Launch *launch;
    Observer *const *observers;
    const LaneCode *code;
    Trace *trace; // NULL unless this block is traced

    Moment now;
    LaunchEnd end;
    LaunchCounts counts;
    BlockState block;

    int lanes;  // threads in a block
    int padded; // the same, in whole chunks
    LaneMask all;

    GPtrArray *usages; // Usage *
    GPtrArray *shared; // MemoryObject *: those that this launch uses
    GPtrArray *locals; // MemoryObject * for each local window; a stack
    uint64_t local_bytes, frame_bytes;
    int depth;
    bool writes_anywhere;
    uint64_t arguments[ARGUMENT_LIMIT];

    // The latest load of never-written bytes, whose other lanes have the same origin.
    struct {
        const Op *op;
        const MemoryObject *object;
        uint8_t state;
    } last_origin;

    // See machine_allocate().
    char *room;
    size_t room_left;
    GSList *allocated;

    // Scratch lanes.
    char *result;
    uint32_t *offsets;
    Taint *taints;
} Machine;

// Calls an event of every observer that has it.
#define ANNOUNCE(machine, event, ...)                                             \
    for (Observer *const *observer = (machine)->observers; *observer; observer++) \
        if ((*observer)->event) (*observer)->event(*observer, &(machine)->now, ##__VA_ARGS__)

static inline uint64_t machine_stored_bytes(const Machine *machine)
{
    return machine->counts.global_store_bytes + machine->counts.shared_store_bytes;
}

static inline const Lanes *input_lanes(const Frame *frame, const Op *op, int input)
{
    return &frame->values[op->inputs[input]].lanes;
}

static inline uint64_t input_get(const Frame *frame, const Op *op, int input, int lane)
{
    return lanes_get(input_lanes(frame, op, input), lane);
}

static inline Taint value_taint(const Value *value, int lane)
{
    return value->tainted ? value->taints[lane] : 0;
}

static inline bool is_shielded(const Frame *frame, Reg reg)
{
    return frame->groups->len && reg <= frame->routine->variable_count && bits_have(frame->shielded, reg - 1);
}

static inline uint32_t chunk_bytes(bool wide)
{
    return CHUNK_LANES * (wide ? 8 : 4);
}

static inline void value_use_varying(Value *value)
{
    value->lanes.data = value->varying;
    value->lanes.step = chunk_bytes(value->lanes.wide);
}

static inline void value_use_uniform(Value *value)
{
    value->lanes.data = value->uniform;
    value->lanes.step = 0;
}

// launch.c
// Memory that is aligned for vectors and lasts until the launch ends; zeroed if asked.
void *machine_allocate(Machine *machine, size_t size, bool zeroed);
void machine_stop(Machine *machine, LaunchEnd end, const Place *place, int lane, const char *text);
void machine_stop_endless(Machine *machine, const Place *place, int lane);

// grid.c
void grid_run(Machine *machine, const Routine *kernel);

// frame.c
// Makes a routine's frame ready to run from its start. Returns NULL, having stopped the launch, if there is no room.
Frame *frame_enter(Machine *machine, const Routine *routine, const Place *call);
void frame_leave(Machine *machine, Frame *frame);
// A kernel's frame makes way for another block's, and comes back.
void frame_set_aside(Machine *machine, const Frame *frame);
void frame_take_up(Machine *machine, Frame *frame);
void usage_clear(Usage *usage);
// The value of a fixed register that is the same for every lane and call.
uint64_t frame_launch_value(Machine *machine, const Register *fixed);

// schedule.c
// Both run lanes until they have returned, the launch has ended, or Machine.block.wait is set.
void schedule_run(Machine *machine, Frame *frame, const LaneMask *mask);
void schedule_resume(Machine *machine, Frame *frame);

// execute.c
// Runs a basic block up to its last operation, which it returns; or returns NULL if the launch has ended.
const Op *execute_block(Machine *machine, Frame *frame, const BasicBlock *block);
// Gives the running lanes of a register the contents of machine->result, and `taints` unless that is NULL.
void execute_assign(Machine *machine, Frame *frame, Reg reg, bool uniform, const Taint *taints);
void execute_assign_uniform(Machine *machine, Frame *frame, Reg reg, uint64_t bits);

// access.c
void access_execute(Machine *machine, Frame *frame, const Op *op);
MemoryObject *access_find_object(const Machine *machine, uint64_t address);
// Where a lane's byte of an object is in its `bytes`.
uint32_t access_position(const Machine *machine, const MemoryObject *object, uint64_t offset, int lane);

// warp.c
void warp_execute(Machine *machine, Frame *frame, const Op *op);
// The lane whose value a shuffle gives to `lane`: itself, if the one that it names is out of range.
int warp_shuffle_source(const Frame *frame, const Op *op, int lane, bool *in_range);
// The lanes that the member masks of the lanes in `mask` name.
LaneMask warp_members(const Frame *frame, const Op *op, const LaneMask *mask);
void warp_synchronise(Machine *machine, const Frame *frame, const Op *op, const LaneMask *mask,
                      const LaneMask *present);

// services.c
void services_execute(Machine *machine, Frame *frame, const Op *op);

// undefined.c
// Returns machine->taints, filled for the running lanes, or NULL if none of them is undefined.
const Taint *undefined_propagate(Machine *machine, Frame *frame, const Op *op);
// The same, where they all have one taint.
const Taint *undefined_fill(Machine *machine, ChunkRange range, Taint taint);
// The taint of an input, with an origin made for it if it is a variable that was never set.
Taint undefined_input(Machine *machine, const Frame *frame, const Op *op, int input, int lane);
// Announces the running lanes for which an input is undefined, and returns them.
LaneMask undefined_announce(Machine *machine, const Frame *frame, const Op *op, int input, UndefinedUse use);
UndefinedOrigin undefined_origin(const Machine *machine, const Op *op, int lane);
// Of `size` bytes at `position`, for a lane that reads them from `offset`.
Taint undefined_read(Machine *machine, const Op *op, const MemoryObject *object, uint32_t position, int size,
                     int64_t offset, int lane);
// For a load at machine->offsets. Returns false unless it has the same taint in all the running lanes.
bool undefined_read_evenly(Machine *machine, const Frame *frame, const Op *op, const MemoryObject *object,
                           Taint *taint);
void undefined_write(MemoryObject *object, uint32_t position, int size, Taint taint);
// Gives the elements at machine->offsets the states of a store's tainted value.
void undefined_store(Machine *machine, const Frame *frame, const Op *op, MemoryObject *object, const LaneMask *mask);

// tracer.c
bool tracer_wants_launch(const Trace *trace, int launch);
bool tracer_wants_block(const Trace *trace, int launch, uint64_t block);
void tracer_start_block(Machine *machine);
void tracer_enter(Machine *machine, Frame *frame);
// Called before and after every operation but a jump or a return.
void tracer_before(Machine *machine, Frame *frame, const Op *op);
void tracer_after(Machine *machine, Frame *frame, const Op *op);
void tracer_branch(Machine *machine, Frame *frame, const BasicBlock *block);

// counts.c
void counts_finish(Machine *machine);
