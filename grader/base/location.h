// Places in a submission, and the three-part sizes and indices of a launch.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// `file` indexes Submission.sources. Lines and byte columns count from 1, and 0 means unknown.
typedef struct {
    int file, line, column;
} Location;

typedef struct {
    uint32_t x, y, z;
} Dim3;

static inline bool location_same_line(Location a, Location b)
{
    return a.file == b.file && a.line == b.line;
}

static inline bool location_equal(Location a, Location b)
{
    return location_same_line(a, b) && a.column == b.column;
}

static inline uint64_t dim3_volume(Dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

// The position of the `index`th element of `size`; x varies fastest.
static inline Dim3 dim3_position(Dim3 size, uint64_t index)
{
    return (Dim3){(uint32_t)(index % size.x), (uint32_t)(index / size.x % size.y), (uint32_t)(index / size.x / size.y)};
}
