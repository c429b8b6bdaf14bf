// What the engine needs of memory beyond what a runtime does.
#pragma once

#include "engine/memory.h"

// No byte's state is this: in a register, it marks a variable that was never set and that nothing has read yet.
enum { ORIGIN_UNSET_VARIABLE = BYTE_NEVER_WRITTEN };

struct Memory {
    GPtrArray *objects;                     // all that there have been
    GPtrArray *windows[2];                  // the object in each global window, wide and narrow
    GQueue released[2];                     // objects whose windows can be used again, the oldest first
    GPtrArray *shared;                      // the object in each shared window; the first is dynamic shared memory
    GHashTable *symbols;                    // PtxSymbol * -> MemoryObject *
    GArray *origins;                        // UndefinedOrigin, for states from 1
    uint8_t computed_states[UINT8_MAX + 1]; // see memory_computed_state(); 0 until asked for
    int next_id;
    bool has_restrictions, has_unfinished;
    uint64_t clock;
    uint64_t total_work;
    uint64_t heap_bytes; // held through malloc() in kernels
};

// Gives a zeroed object `capacity` bytes, all never written.
void memory_object_init(Memory *memory, MemoryObject *object, PtxSpace space, uint64_t address, uint64_t size,
                        uint64_t capacity);
void memory_object_clear(MemoryObject *object);
// Its contents, outside any Memory.
MemoryObject *memory_object_copy(const MemoryObject *object);
void memory_object_free(MemoryObject *object);
// Makes sure that `states` exists.
void memory_need_states(MemoryObject *object);

// The object of a __shared__ array, or NULL if there are too many. All `extern` ones are dynamic shared memory.
MemoryObject *memory_shared(Memory *memory, const PtxSymbol *symbol, uint32_t dynamic_size);

// The state that stands for an origin; one at the same place and object gets the same.
uint8_t memory_add_origin(Memory *memory, const UndefinedOrigin *origin);
// The state of what is computed from a value with this one.
uint8_t memory_computed_state(Memory *memory, uint8_t state);
