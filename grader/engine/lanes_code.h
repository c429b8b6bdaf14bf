// The body of one variant of the vector code. Its includer defines LANE_CODE, the table's name, and LANE_CODE_NAME.

#include "engine/lanes.h"

#ifdef __AVX512F__
#include <immintrin.h>
#endif

typedef uint32_t U32;
typedef uint64_t U64;
typedef int32_t S32;
typedef int64_t S64;
typedef float F32;
typedef double F64;

// Fully unrolled, such a loop would reach the vectoriser as sixteen statements, which it handles far worse.
#define EACH_IN_CHUNK(i) _Pragma("GCC unroll 1") for (int i = 0; i < CHUNK_LANES; i++)

// Promises that no lane's store changes another lane's load, which spares the check for overlap.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

static const U32 lane_bit[CHUNK_LANES] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

#define CHUNK_OF(type, lanes, chunk) ((const type *)((lanes).data + (size_t)(chunk) * (lanes).step))

// A GPU has one single-precision NaN.
static inline U32 single_result(F32 value)
{
    U32 bits;
    memcpy(&bits, &value, sizeof bits);
    return value != value ? 0x7fffffff : bits;
}

// A GPU clamps, and turns NaN into 0.
static inline S32 whole_part(F32 value)
{
    S32 inside = (S32)(__builtin_fabsf(value) < 0x1p31f ? value : 0.0f);
    return value >= 0x1p31f ? INT32_MAX : value <= -0x1p31f ? INT32_MIN : inside;
}

// Doubles divide 32-bit integers exactly, and unlike integers they do so in vectors. A zero divisor counts as 1.
static inline U32 signed_quotient(S32 a, S32 b)
{
    U32 quotient = (S32)((F64)a / (F64)((U32)b + 1 <= 1 ? 1 : b));
    return b == -1 ? -(U32)a : quotient;
}

static inline U32 unsigned_quotient(U32 a, U32 b)
{
    U32 quotient = (S32)((F64)a / (F64)(b < 2 ? 2 : b));
    return b < 2 ? a : quotient;
}

#define LANE_OP(constant, opcode, types, source_types, mode, Result, A, B, C, expression)                            \
    static void run_##constant(void *out, const Lanes *in_a, const Lanes *in_b, const Lanes *in_c, ChunkRange range) \
    {                                                                                                                \
        const Lanes all_a = *in_a, all_b = *in_b, all_c = *in_c;                                                     \
        __attribute__((unused)) const U32 first_b = *CHUNK_OF(U32, all_b, 0), first_c = *CHUNK_OF(U32, all_c, 0);    \
        for (size_t chunk = range.first; chunk < (size_t)range.end; chunk++) {                                       \
            Result *result = (Result *)out + chunk * CHUNK_LANES;                                                    \
            INDEPENDENT EACH_IN_CHUNK (i)                                                                            \
            {                                                                                                        \
                const A a = CHUNK_OF(A, all_a, chunk)[i];                                                            \
                __attribute__((unused)) const B b = CHUNK_OF(B, all_b, chunk)[i];                                    \
                __attribute__((unused)) const C c = CHUNK_OF(C, all_c, chunk)[i];                                    \
                result[i] = (expression);                                                                            \
            }                                                                                                        \
        }                                                                                                            \
    }
#include "engine/lane_ops.def"
#undef LANE_OP

static void fill(void *chunk, bool wide, uint64_t bits)
{
    if (wide) {
        EACH_IN_CHUNK (i) ((U64 *)chunk)[i] = bits;
    } else {
        EACH_IN_CHUNK (i) ((U32 *)chunk)[i] = bits;
    }
}

static void blend(void *out, const Lanes *from, const LaneMask *mask, ChunkRange range)
{
    const Lanes source = *from;
    for (size_t chunk = range.first; chunk < (size_t)range.end; chunk++) {
        U32 bits = mask->chunks[chunk];
        if (source.wide) {
            U64 *to = (U64 *)out + chunk * CHUNK_LANES;
            INDEPENDENT EACH_IN_CHUNK (i) to[i] ^=
                (to[i] ^ CHUNK_OF(U64, source, chunk)[i]) & -(U64) !!(bits & lane_bit[i]);
        } else {
            U32 *to = (U32 *)out + chunk * CHUNK_LANES;
            INDEPENDENT EACH_IN_CHUNK (i) to[i] ^=
                (to[i] ^ CHUNK_OF(U32, source, chunk)[i]) & -(U32) !!(bits & lane_bit[i]);
        }
    }
}

static void select_lanes(LaneMask *out, const Lanes *predicate, const LaneMask *mask, ChunkRange range)
{
    const Lanes source = *predicate;
    for (size_t chunk = range.first; chunk < (size_t)range.end; chunk++) {
        U32 bits = 0;
        EACH_IN_CHUNK (i) bits |= lane_bit[i] & -(CHUNK_OF(U32, source, chunk)[i] & 1);
        out->chunks[chunk] = bits & mask->chunks[chunk];
    }
}

static bool offsets_of(uint32_t *restrict out, const Lanes *addresses, const AddressWindow *valid, const LaneMask *mask,
                       ChunkRange range)
{
    const AddressWindow window = *valid;
    const Lanes source = *addresses;
    U32 invalid[CHUNK_LANES] = {0}, idle_offset = -window.skew & window.misaligned & 3;
    for (size_t chunk = range.first; chunk < (size_t)range.end; chunk++) {
        U32 bits = mask->chunks[chunk];
        EACH_IN_CHUNK (i) {
            U64 offset = CHUNK_OF(U64, source, chunk)[i] - window.base;
            U32 active = -(U32) !!(bits & lane_bit[i]), low = offset;
            invalid[i] |=
                active & ((U32)(offset >> 32) | (low > window.limit) | ((low + window.skew) & window.misaligned));
            out[chunk * CHUNK_LANES + i] = (low & active) | (idle_offset & ~active);
        }
    }
    U32 any = 0;
    EACH_IN_CHUNK (i) any |= invalid[i];
    return !any;
}

// Whether a chunk's offsets rise by `stride` from lane to lane.
static inline bool has_stride(const U32 *offsets, U32 stride)
{
#ifdef __AVX512F__
    __m512i lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    __m512i expected =
        _mm512_add_epi32(_mm512_set1_epi32(offsets[0]), _mm512_mullo_epi32(lanes, _mm512_set1_epi32(stride)));
    return !_mm512_cmpneq_epi32_mask(_mm512_loadu_si512(offsets), expected);
#else
    U32 differences = 0;
    EACH_IN_CHUNK (i) differences |= offsets[i] ^ (offsets[0] + i * stride);
    return !differences;
#endif
}

// Neighbouring threads nearly always read one element or neighbouring ones, and either is far cheaper than a gather.
#define GATHER(Lane, Element)                                                                        \
    for (size_t chunk = range.first; chunk < (size_t)range.end; chunk++) {                           \
        const U32 *at = offsets + chunk * CHUNK_LANES;                                               \
        Lane *to = (Lane *)out + chunk * CHUNK_LANES;                                                \
        const Element *first = (const Element *)(bytes + at[0]);                                     \
        if (at[0] == at[CHUNK_LANES - 1] && has_stride(at, 0)) {                                     \
            Lane value = *first;                                                                     \
            EACH_IN_CHUNK (i) to[i] = value;                                                         \
        } else if (has_stride(at, sizeof(Element))) {                                                \
            INDEPENDENT EACH_IN_CHUNK (i) to[i] = first[i];                                          \
        } else {                                                                                     \
            _Pragma("GCC unroll 16") for (int i = 0; i < CHUNK_LANES; i++)((volatile Lane *)to)[i] = \
                *(const Element *)(bytes + at[i]);                                                   \
        }                                                                                            \
    }

static void gather(void *out, const uint8_t *bytes, const uint32_t *offsets, int size, ChunkRange range)
{
    switch (size) {
    case 1: GATHER(U32, uint8_t) break;
    case 2: GATHER(U32, uint16_t) break;
    case 4: GATHER(U32, U32) break;
    default: GATHER(U64, U64) break;
    }
}

#define SCATTER(Lane, Element)                                                                                    \
    for (size_t chunk = range.first; chunk < (size_t)range.end; chunk++) {                                        \
        const U32 *at = offsets + chunk * CHUNK_LANES;                                                            \
        const Lane *from = CHUNK_OF(Lane, source, chunk);                                                         \
        U32 bits = mask->chunks[chunk];                                                                           \
        if (bits == UINT16_MAX && has_stride(at, sizeof(Element))) {                                              \
            Element *first = (Element *)(bytes + at[0]);                                                          \
            INDEPENDENT EACH_IN_CHUNK (i) first[i] = from[i];                                                     \
            continue;                                                                                             \
        }                                                                                                         \
        for (; bits; bits &= bits - 1) *(Element *)(bytes + at[__builtin_ctz(bits)]) = from[__builtin_ctz(bits)]; \
    }

static void scatter(uint8_t *bytes, const uint32_t *offsets, const Lanes *values, int size, const LaneMask *mask,
                    ChunkRange range)
{
    const Lanes source = *values;
    switch (size) {
    case 1: SCATTER(U32, uint8_t) break;
    case 2: SCATTER(U32, uint16_t) break;
    case 4: SCATTER(U32, U32) break;
    default: SCATTER(U64, U64) break;
    }
}

static uint64_t define(uint8_t *states, const uint32_t *offsets, int size, const LaneMask *mask, ChunkRange range)
{
    uint64_t count = 0;
    for (size_t chunk = range.first; chunk < (size_t)range.end; chunk++) {
        const U32 *at = offsets + chunk * CHUNK_LANES;
        U32 bits = mask->chunks[chunk];
        if (size == 4 && bits == UINT16_MAX && has_stride(at, 4)) {
            uint8_t *first = states + at[0], found = 0;
            _Pragma("GCC unroll 1") for (int i = 0; i < CHUNK_LANES * 4; i++) found += first[i] != 0;
            memset(first, 0, CHUNK_LANES * 4);
            count += found;
            continue;
        }
        for (; bits; bits &= bits - 1) {
            uint8_t *first = states + at[__builtin_ctz(bits)];
            U64 old = bytes_read(first, size), low_bits = UINT64_C(0x0101010101010101);
            if (!old) continue;
            U64 nonzero = (((old & 0x7f * low_bits) + 0x7f * low_bits) | old) >> 7 & low_bits;
            count += nonzero * low_bits >> 56;
            bytes_write(first, size, 0);
        }
    }
    return count;
}

static void interleave(uint32_t *offsets, uint32_t skew, uint32_t lanes, ChunkRange range)
{
    for (U32 first = range.first * CHUNK_LANES; first < (U32)range.end * CHUNK_LANES; first += CHUNK_LANES) {
        U32 *at = offsets + first;
        EACH_IN_CHUNK (i) at[i] = ((at[i] + skew) & ~3u) * lanes + (first + i) * 4 + ((at[i] + skew) & 3);
    }
}

static void mark_words(uint8_t *marks, const uint32_t *offsets, uint8_t mark, const LaneMask *mask, ChunkRange range)
{
    for (size_t chunk = range.first; chunk < (size_t)range.end; chunk++) {
        const U32 *at = offsets + chunk * CHUNK_LANES;
        uint8_t *first = marks + at[0] / 4;
        U32 bits = mask->chunks[chunk];
        if (bits && has_stride(at, 0)) {
            *first |= mark;
        } else if (bits == UINT16_MAX && has_stride(at, 4)) {
            EACH_IN_CHUNK (i) first[i] |= mark;
        } else {
            for (; bits; bits &= bits - 1) marks[at[__builtin_ctz(bits)] / 4] |= mark;
        }
    }
}

const LaneCode LANE_CODE = {
    .name = LANE_CODE_NAME,
    .ops =
        {
#define LANE_OP(constant, ...) [constant] = run_##constant,
#include "engine/lane_ops.def"
#undef LANE_OP
        },
    .fill = fill,
    .blend = blend,
    .select = select_lanes,
    .offsets = offsets_of,
    .gather = gather,
    .scatter = scatter,
    .define = define,
    .interleave = interleave,
    .mark = mark_words,
};
