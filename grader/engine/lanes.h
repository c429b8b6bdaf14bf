// The vector code: each function does one thing to every lane in a range of chunks, active or not, so none may trap.
// lanes_code.h holds it as plain loops, which are compiled once for each instruction set.
#pragma once

#include "engine/mask.h"

#include <stddef.h>
#include <string.h>

// A value for every lane, 4 or 8 bytes wide. A uniform one is a single chunk with a step of 0.
typedef struct {
    const char *data;
    uint32_t step; // bytes from one chunk to the next
    bool wide;
} Lanes;

static inline uint64_t lanes_get(const Lanes *lanes, int lane)
{
    const char *chunk = lanes->data + (size_t)(lane >> 4) * lanes->step;
    return lanes->wide ? ((const uint64_t *)chunk)[lane & 15] : ((const uint32_t *)chunk)[lane & 15];
}

static inline void lanes_put(void *data, bool wide, int lane, uint64_t value)
{
    if (wide)
        ((uint64_t *)data)[lane] = value;
    else
        ((uint32_t *)data)[lane] = value;
}

// Of an aligned element of 1, 2, 4 or 8 bytes.
static inline uint64_t bytes_read(const uint8_t *at, int size)
{
    return size == 4   ? *(const uint32_t *)at
           : size == 8 ? *(const uint64_t *)at
           : size == 2 ? *(const uint16_t *)at
                       : *at;
}

static inline void bytes_write(uint8_t *at, int size, uint64_t value)
{
    switch (size) {
    case 4: *(uint32_t *)at = value; break;
    case 8: *(uint64_t *)at = value; break;
    case 2: *(uint16_t *)at = value; break;
    default: *at = value;
    }
}

typedef enum {
    LANE_NONE,
#define LANE_OP(constant, ...) constant,
#include "engine/lane_ops.def"
#undef LANE_OP
    LANE_OP_COUNT
} LaneOp;

// `out` may be the data of an input of the same width.
typedef void (*LaneFunction)(void *out, const Lanes *a, const Lanes *b, const Lanes *c, ChunkRange range);

// Valid addresses are base + offset, for offsets up to `limit` where offset + skew has no `misaligned` bit.
typedef struct {
    uint64_t base;
    uint32_t limit, skew, misaligned;
} AddressWindow;

typedef struct {
    const char *name;
    LaneFunction ops[LANE_OP_COUNT];
    // Gives one value to all the lanes of a chunk.
    void (*fill)(void *chunk, bool wide, uint64_t bits);
    // Copies the lanes in `mask`.
    void (*blend)(void *out, const Lanes *from, const LaneMask *mask, ChunkRange range);
    // Sets the chunks in `range` of `out` to the lanes of `mask` whose predicate is true.
    void (*select)(LaneMask *out, const Lanes *predicate, const LaneMask *mask, ChunkRange range);
    // Returns whether every address in `mask` is valid. If so, the other lanes' offsets are valid too.
    bool (*offsets)(uint32_t *out, const Lanes *addresses, const AddressWindow *window, const LaneMask *mask,
                    ChunkRange range);
    // These move `size` bytes a lane, 8 to or from wide lanes and fewer to or from narrow ones.
    void (*gather)(void *out, const uint8_t *bytes, const uint32_t *offsets, int size, ChunkRange range);
    void (*scatter)(uint8_t *bytes, const uint32_t *offsets, const Lanes *values, int size, const LaneMask *mask,
                    ChunkRange range);
    // Zeroes `size` states a lane, and returns how many were not zero.
    uint64_t (*define)(uint8_t *states, const uint32_t *offsets, int size, const LaneMask *mask, ChunkRange range);
    // Turns offsets in a local array into positions among all the lanes' copies: see access_position().
    void (*interleave)(uint32_t *offsets, uint32_t skew, uint32_t lanes, ChunkRange range);
    // Sets `mark` in the entry of each lane's 4-byte word.
    void (*mark)(uint8_t *marks, const uint32_t *offsets, uint8_t mark, const LaneMask *mask, ChunkRange range);
} LaneCode;

// The variants that this processor can run, the fastest first, ended by NULL.
const LaneCode *const *lanes_available(void);
