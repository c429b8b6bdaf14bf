// The operands that instructions and math functions are tried on.
#include "conformance/conformance.h"

#include "engine/scalar_float.h"

#include <math.h>

enum { EDGE_COUNT = 24, SEED = 20270102 };

static const PtxType POOL_TYPES[] = {PTX_B8, PTX_B16, PTX_B32, PTX_B64, PTX_F16, PTX_F32, PTX_F64};

static uint64_t random_word(GRand *random)
{
    uint64_t high = g_rand_int(random);
    return high << 32 | g_rand_int(random);
}

static uint64_t integer_edge(PtxType type, int index)
{
    uint64_t top = UINT64_C(1) << (8 * ptx_type_size(type) - 1);
    const uint64_t edges[EDGE_COUNT] = {0,  1,  2,  7,   8,       15,      16,       31,
                                        32, 33, 63, 64,  255,     256,     0x800000, 0x1000001,
                                        -1, -2, -7, top, top - 1, top + 1, top >> 1, 0x20000020000001};
    return edges[index];
}

static uint64_t float_edge(PtxType type, int index)
{
    uint64_t sign = UINT64_C(1) << (8 * ptx_type_size(type) - 1), infinity = scalar_write_float(INFINITY, type);
    uint64_t normal = infinity & -infinity, one = scalar_write_float(1, type);
    const uint64_t patterns[] = {0,
                                 sign,
                                 infinity,
                                 sign | infinity,
                                 sign - 1,
                                 1,
                                 sign | (normal - 1),
                                 normal,
                                 infinity - 1,
                                 sign | (infinity - 1),
                                 one,
                                 one + 1,
                                 one - 1};
    static const double numbers[EDGE_COUNT - G_N_ELEMENTS(patterns)] = {-1,    0.5,   -0.5,   1.5,     2.5,   3,
                                                                        255.5, 65520, 0x1p31, -0x1p63, 0x1p64};
    int number = index - (int)G_N_ELEMENTS(patterns);
    return number < 0 ? patterns[index] : scalar_write_float(numbers[number], type);
}

// Uniform bits would seldom give a shift within the width, or a sum in which both terms count.
static uint64_t random_operand(GRand *random, PtxType type, OperandRange range)
{
    uint64_t bits = random_word(random);
    double fraction = g_rand_double_range(random, -1, 1);
    int choice = g_rand_int_range(random, 0, 4), scale = g_rand_int_range(random, 0, 64);
    if (!ptx_type_is_float(type))
        return choice == 0 ? bits : choice == 1 ? (uint64_t)scale : (uint64_t)((int64_t)bits >> scale);
    if (range == RANGE_SMALL) return scalar_write_float(3 * fraction, type);
    return choice == 0 ? bits : scalar_write_float(ldexp(fraction, choice == 1 ? scale : scale % 8), type);
}

static uint64_t operand(GRand *random, PtxType type, OperandRange range, int position, int index)
{
    if (range == RANGE_SMALL || index >= EDGE_COUNT * EDGE_COUNT) return random_operand(random, type, range);
    int edge = position == 0   ? index % EDGE_COUNT
               : position == 1 ? index / EDGE_COUNT
                               : g_rand_int_range(random, 0, EDGE_COUNT);
    return ptx_type_is_float(type) ? float_edge(type, edge) : integer_edge(type, edge);
}

void operands_add_pools(GArray *input)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (size_t pool = 0; pool < G_N_ELEMENTS(POOL_TYPES) * RANGE_COUNT * OPERAND_POSITIONS; pool++) {
        PtxType type = POOL_TYPES[pool / OPERAND_POSITIONS / RANGE_COUNT];
        for (int i = 0; i < OPERAND_COUNT; i++) {
            uint64_t word = ptx_extend(
                operand(random, type, pool / OPERAND_POSITIONS % RANGE_COUNT, pool % OPERAND_POSITIONS, i), type);
            g_array_append_val(input, word);
        }
    }
}

size_t operands_pool(PtxType type, OperandRange range, int position)
{
    size_t index = 0;
    while (ptx_type_size(POOL_TYPES[index]) != ptx_type_size(type) ||
           ptx_type_is_float(POOL_TYPES[index]) != ptx_type_is_float(type))
        index++;
    return ((index * RANGE_COUNT + range) * OPERAND_POSITIONS + position) * OPERAND_COUNT;
}
