// The kinds of a graded program's own memory, and what it holds before the program sets it.
#pragma once

#include <stdint.h>
#include <string.h>

typedef enum { REGION_NONE, REGION_OTHER, REGION_HEAP, REGION_STACK, REGION_STATIC, REGION_KINDS } RegionKind;

// A lab's output arrays hold this until the submission writes to them.
enum { HOST_UNTOUCHED_BYTE = 0xAB };
// Fresh heap, managed and pinned memory holds this word. Its bytes differ, so that no memset() makes it by chance.
#define HOST_POISON_WORD UINT32_C(0xCBADF00D)

// `offset` is how far `bytes` is into its block.
static inline void fill_with_poison(void *bytes, size_t size, uint64_t offset)
{
    uint64_t words = HOST_POISON_WORD * UINT64_C(0x100000001);
    uint32_t word = (uint32_t)(words >> offset % 4 * 8), pattern[16];
    for (size_t i = 0; i < sizeof pattern / sizeof *pattern; i++) pattern[i] = word;
    char *next = bytes;
    for (; size >= sizeof pattern; size -= sizeof pattern, next += sizeof pattern)
        __builtin_memcpy(next, pattern, sizeof pattern);
    memcpy(next, pattern, size);
}
