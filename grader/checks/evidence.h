// What a run was seen to do, with no interpretation and no prose. Repeats at one place are merged into the first.
#pragma once

#include "engine/memory.h"

typedef enum {
    // In a kernel. `site` is who did it, and `object` and `offset` say to what.
    EVIDENCE_OUT_OF_BOUNDS, // `lowest` and `highest` span the bad offsets
    EVIDENCE_WILD_ADDRESS,  // `address` is in no object's window: null, a host pointer or rubbish. If it is
                            // known, `amount` numbers the struct argument that held it, from 1
    EVIDENCE_FREED_ACCESS,
    EVIDENCE_MISALIGNED,
    EVIDENCE_CONSTANT_WRITE,
    EVIDENCE_OUTSIDE_REGIONS,   // in a pool that the program declared, but in none of its regions
    EVIDENCE_ENDED_REGION,      // in a region of such a pool that has been given back
    EVIDENCE_DENIED_ACCESS,     // of a kind that the program has ruled out there
    EVIDENCE_RACE,              // `other` is the earlier access
    EVIDENCE_SAME_VALUE_RACE,   // two unordered writes of one value; harmless in itself
    EVIDENCE_BARRIER_SKIPPED,   // `site` waits; `other` went round it, or waits at other.at; `amount` threads came
    EVIDENCE_WARP_SYNC_SKIPPED, // the same for __syncwarp, a shuffle or a vote whose mask names `other`
    EVIDENCE_MASK_WITHOUT_SELF, // `site` takes part in one of those, although its own mask leaves it out
    EVIDENCE_GRID_SYNC_SKIPPED, // `amount` of `limit` blocks wait at the grid's barrier; other.block had finished
    EVIDENCE_UNCOOPERATIVE,     // `site` came to the grid's barrier in an ordinary launch
    EVIDENCE_EARLY_RETURN,      // `site` waits at a barrier; `other` had returned at other.at; harmless in itself
    EVIDENCE_UNDEFINED_ADDRESS, // `origin` says where the value came from
    EVIDENCE_UNDEFINED_BRANCH,
    EVIDENCE_UNDEFINED_PRINT,
    EVIDENCE_UNDEFINED_STORED, // to global memory, computed from never-written global memory; harmless in itself
    EVIDENCE_ENDLESS_LOOP,
    EVIDENCE_PARTIAL_LAUNCH, // only `amount` of `limit` blocks ran, since it was allowed `size` steps
    EVIDENCE_TRAP,
    EVIDENCE_ASSERT, // `text` is the condition
    EVIDENCE_STACK_OVERFLOW,

    // Anywhere.
    EVIDENCE_UNSUPPORTED, // `text` names the feature

#include "checks/host_evidence.def"
} EvidenceKind;

typedef struct {
    Location at;     // the innermost frame in the submission
    Location caller; // the line of the kernel itself that led there; the same as `at` outside a helper
    Dim3 block, thread;
    AccessKind access;
    int barriers_passed;   // by its block
    Location last_barrier; // the latest of them
} Site;

typedef struct {
    EvidenceKind kind;
    uint64_t count;
    int launch, call; // indexes of Run.launches and Run.calls, or -1
    Site site, other;
    ObjectInfo object;
    int64_t offset, lowest, highest;
    uint64_t address, size; // of the access
    uint64_t amount, limit;
    UndefinedOrigin origin;
    const char *text; // lasts as long as the log
} Evidence;

typedef struct {
    GArray *items; // Evidence, in order of first occurrence
    GStringChunk *texts;
} EvidenceLog;

EvidenceLog *evidence_log_new(void);
void evidence_log_free(EvidenceLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EvidenceLog, evidence_log_free)

// Adds a copy, or adds to the count and span of an item with the same kind, places, object and text. A count of 0
// means 1.
void evidence_add(EvidenceLog *log, const Evidence *evidence);
// The first item of a kind, or NULL.
const Evidence *evidence_find(const EvidenceLog *log, EvidenceKind kind);
