// A set of a block's threads. The engine calls a thread a lane, and 16 neighbouring lanes a chunk.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_LANES = 1024, WARP_LANES = 32, CHUNK_LANES = 16 };

typedef struct {
    union {
        uint64_t words[MAX_LANES / 64];
        uint32_t warps[MAX_LANES / WARP_LANES];
        uint16_t chunks[MAX_LANES / CHUNK_LANES];
    };
    int word_count; // those that the block's size can fill; the rest are zero
} LaneMask;

// The chunks from `first` up to, but not including, `end`.
typedef struct {
    int first, end;
} ChunkRange;

// Lowest lane first. It is two loops, so leave it by `return`, not by `break`.
#define FOR_EACH_LANE(lane, mask)                                                           \
    for (int word_##lane = 0, lane; word_##lane < (mask)->word_count; word_##lane++)        \
        for (uint64_t rest_##lane = (mask)->words[word_##lane];                             \
             rest_##lane && (lane = word_##lane * 64 + __builtin_ctzll(rest_##lane), true); \
             rest_##lane &= rest_##lane - 1)

static inline LaneMask mask_none(const LaneMask *like)
{
    return (LaneMask){.word_count = like->word_count};
}

static inline LaneMask mask_all(int lanes)
{
    LaneMask mask = {.word_count = (lanes + 63) / 64};
    for (int i = 0; i < lanes / 64; i++) mask.words[i] = UINT64_MAX;
    if (lanes % 64) mask.words[lanes / 64] = (UINT64_C(1) << lanes % 64) - 1;
    return mask;
}

static inline bool mask_has(const LaneMask *mask, int lane)
{
    return mask->words[lane >> 6] >> (lane & 63) & 1;
}

static inline void mask_add(LaneMask *mask, int lane)
{
    mask->words[lane >> 6] |= UINT64_C(1) << (lane & 63);
}

static inline void mask_join(LaneMask *mask, const LaneMask *other)
{
    for (int i = 0; i < mask->word_count; i++) mask->words[i] |= other->words[i];
}

static inline void mask_subtract(LaneMask *mask, const LaneMask *other)
{
    for (int i = 0; i < mask->word_count; i++) mask->words[i] &= ~other->words[i];
}

static inline void mask_intersect(LaneMask *mask, const LaneMask *other)
{
    for (int i = 0; i < mask->word_count; i++) mask->words[i] &= other->words[i];
}

// The lowest lane, or -1 if there is none.
static inline int mask_first(const LaneMask *mask)
{
    for (int i = 0; i < mask->word_count; i++)
        if (mask->words[i]) return i * 64 + __builtin_ctzll(mask->words[i]);
    return -1;
}

static inline bool mask_is_empty(const LaneMask *mask)
{
    return mask_first(mask) < 0;
}

static inline int mask_count(const LaneMask *mask)
{
    int count = 0;
    for (int i = 0; i < mask->word_count; i++)
        if (mask->words[i]) count += mask->words[i] == UINT64_MAX ? 64 : __builtin_popcountll(mask->words[i]);
    return count;
}

// The highest lane of a mask that is not empty.
static inline int mask_last(const LaneMask *mask)
{
    int last = mask->word_count - 1;
    while (!mask->words[last]) last--;
    return last * 64 + 63 - __builtin_clzll(mask->words[last]);
}

// The chunks that span a mask that is not empty.
static inline ChunkRange mask_range(const LaneMask *mask)
{
    return (ChunkRange){mask_first(mask) / CHUNK_LANES, mask_last(mask) / CHUNK_LANES + 1};
}
