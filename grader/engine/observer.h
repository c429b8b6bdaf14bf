// What the engine announces while it runs a launch. An event covers all the lanes that execute an instruction
// together. An observer embeds this struct and fills in the callbacks that it needs.
#pragma once

#include "engine/lanes.h"
#include "engine/launch.h"

// An instruction, after inlining.
typedef struct {
    Location at;     // the innermost frame in the submission
    Location caller; // the line of the kernel itself that led there
    uint32_t id;     // numbers a program's accesses and branches
} Place;

// Where a launch has got to.
typedef struct {
    const Launch *launch;
    uint64_t block; // linear
    int barriers_passed;
    Location last_barrier;
    // Logical time. It rises through the whole run, at every start of a block and every synchronisation.
    uint64_t clock, launch_clock, block_clock, barrier_clock;
    uint64_t grid_clock; // of the launch's start, or of the latest barrier of the whole grid
} Moment;

// An access to shared, global or constant memory that is about to happen.
typedef struct {
    const Place *place;
    AccessKind kind;
    MemoryObject *object;
    const LaneMask *mask;
    const uint32_t *offsets; // for each lane
    const Lanes *values;     // of a write
    int size;
    int request_size; // of the vector that this element begins; 0 for a vector's later elements
    // Of a read: no write to the object can follow before the next barrier (shared) or the launch's end (global).
    bool settled;
    bool peeks; // of a read: it may meet an atomic, as the first look of a compare-and-swap loop does
} Access;

typedef enum { FAULT_OUT_OF_BOUNDS, FAULT_WILD, FAULT_FREED, FAULT_MISALIGNED, FAULT_CONSTANT_WRITE } AccessFault;

// Accesses that the engine refused for one reason. `lane` and `address` are those of the first.
typedef struct {
    const Place *place;
    AccessKind kind;
    AccessFault fault;
    const MemoryObject *object; // NULL for FAULT_WILD
    int lane, count, size;
    uint64_t address, lowest_address, highest_address;
} RefusedAccess;

typedef enum {
    ABSENCE_RETURNED,
    ABSENCE_SKIPPED,       // went round a barrier, or waits at another one
    ABSENCE_SKIPPED_WARP,  // is named in a warp operation's mask, but waits at a barrier
    ABSENCE_FROM_OWN_MASK, // takes part in a warp operation whose mask does not name it
} AbsenceKind;

// A thread that did not come to where others waited.
typedef struct {
    AbsenceKind kind;
    const Place *place, *absent_place;
    int lane, absent_lane;
    int present; // how many came
} Absence;

typedef enum { USE_AS_ADDRESS, USE_IN_BRANCH, USE_IN_PRINT, USE_IN_GLOBAL_STORE } UndefinedUse;

typedef struct {
    LaunchEnd end;
    const Place *place; // NULL for LAUNCH_PARTIAL
    int lane;
    const char *text; // the failed condition, or the name of what is unsupported
    uint64_t blocks_run;
} Stop;

struct Observer {
    // Also when a block goes on after waiting for others.
    void (*block_started)(Observer *self, const Moment *now);
    void (*access)(Observer *self, const Moment *now, const Access *access);
    void (*refused_access)(Observer *self, const Moment *now, const RefusedAccess *access);
    // The clock has already advanced for each of the next three.
    void (*barrier)(Observer *self, const Moment *now);
    void (*warp_sync)(Observer *self, const Moment *now, int warp, uint32_t lanes);
    // These lanes took a lock or read a flag, and may rely on what was written before it was released or set.
    void (*acquire)(Observer *self, const Moment *now, const LaneMask *mask);
    void (*absence)(Observer *self, const Moment *now, const Absence *absence);
    // Only `present` blocks came to the grid's barrier, since others, such as `absent`, had finished.
    void (*block_absence)(Observer *self, const Moment *now, const Place *place, uint64_t absent, uint64_t present);
    // Only for a condition that was computed lane by lane.
    void (*branch)(Observer *self, const Moment *now, const Place *place, const LaneMask *mask, const LaneMask *taken);
    void (*undefined_use)(Observer *self, const Moment *now, const Place *place, UndefinedUse use, const LaneMask *mask,
                          const UndefinedOrigin *origin);
    // For every end but LAUNCH_FINISHED and the two that follow a refused access.
    void (*stopped)(Observer *self, const Moment *now, const Stop *stop);
};
