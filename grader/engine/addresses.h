// The parts of the device's address space that the host never sees. memory.h has the global one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SHARED_START (UINT64_C(1) << 60)
#define LOCAL_START (UINT64_C(2) << 60)
#define FUNCTION_START (UINT64_C(3) << 60)

// A window is wide enough for an unsigned row index of -1 in a tile with 2 KiB rows.
enum { PRIVATE_WINDOW_BITS = 44, SHARED_OFFSET_BITS = 20, SHARED_WINDOW_LIMIT = 4095, LOCAL_WINDOW_LIMIT = 65536 };

// Where the object in a shared or local window begins.
static inline uint64_t private_address(uint64_t start, uint64_t window)
{
    return start + (window << PRIVATE_WINDOW_BITS) + (UINT64_C(1) << (PRIVATE_WINDOW_BITS - 1));
}

// Too large for any table if `address` is in another part.
static inline uint64_t private_window(uint64_t start, uint64_t address)
{
    return (address - start) >> PRIVATE_WINDOW_BITS;
}

// PTX also has 32-bit addresses of shared memory, which get narrower windows.
static inline uint64_t shared_offset_to_generic(uint32_t offset)
{
    uint64_t window = (uint64_t)(offset >> SHARED_OFFSET_BITS) - 1;
    return private_address(SHARED_START, window) + (offset & ((1 << SHARED_OFFSET_BITS) - 1)) -
           (1 << (SHARED_OFFSET_BITS - 1));
}

static inline uint32_t shared_offset_from_generic(uint64_t address)
{
    uint64_t window = private_window(SHARED_START, address);
    return ((window + 1) << SHARED_OFFSET_BITS) + (1 << (SHARED_OFFSET_BITS - 1)) + address -
           private_address(SHARED_START, window);
}
