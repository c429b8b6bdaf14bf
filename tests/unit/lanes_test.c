// Every variant of the vector code that this processor runs, against the plain definitions, on seeded random inputs.
#include "engine/code.h"
#include "support/suite.h"

enum { LANES = 256, CHUNKS = LANES / CHUNK_LANES, ROUNDS = 40, BYTES = 4096 };

static const ChunkRange all_chunks = {0, CHUNKS};

static uint64_t random_bits(GRand *random)
{
    return (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
}

// Half are edge values, of integers and floats of both widths.
static uint64_t random_operand(GRand *random)
{
    static const uint64_t edges[] = {0,
                                     1,
                                     2,
                                     31,
                                     32,
                                     63,
                                     64,
                                     UINT64_MAX,
                                     INT32_MAX,
                                     0x80000000,
                                     0xffffffff,
                                     0x8000,
                                     0x10000,
                                     0x7f800000,
                                     0xff800000,
                                     0x7fc00000,
                                     0x4f000000,
                                     0xcf000000,
                                     0x3f800000,
                                     0x00400000,
                                     INT64_MAX,
                                     0x8000000000000000,
                                     0x7ff0000000000000,
                                     0x7ff8000000000000,
                                     0x3ff0000000000000};
    if (g_rand_boolean(random)) return edges[g_rand_int_range(random, 0, G_N_ELEMENTS(edges))];
    return random_bits(random) >> g_rand_int_range(random, 0, 2) * g_rand_int_range(random, 0, 64);
}

static bool is_nan(uint64_t bits, PtxType type)
{
    return type == PTX_F64 ? bits << 1 > UINT64_C(0x7ff) << 53 : type == PTX_F32 && (uint32_t)bits << 1 > 0xffu << 24;
}

static void compare_instruction(const LaneCode *code, const PtxInstruction *instruction, LaneOp op, GRand *random)
{
    uint64_t data[3][LANES] = {0}, out[LANES];
    Lanes in[3];
    for (int i = 0; i < 3; i++) {
        PtxType type = i < instruction->source_count ? ptx_source_type(instruction, i) : PTX_U32;
        bool wide = ptx_type_size(type) == 8, uniform = g_rand_int_range(random, 0, 4) == 0;
        in[i] = (Lanes){(const char *)data[i], uniform ? 0 : CHUNK_LANES * (wide ? 8 : 4), wide};
        for (int lane = 0; lane < LANES; lane++)
            lanes_put(data[i], wide, lane,
                      uniform && lane ? lanes_get(&in[i], 0)
                                      : random_operand(random) & (type == PTX_PRED ? 1 : UINT64_MAX));
    }
    code->ops[op](out, &in[0], &in[1], &in[2], all_chunks);

    PtxType type = ptx_result_type(instruction, 0);
    Lanes result = {(const char *)out, CHUNK_LANES * (ptx_type_size(type) == 8 ? 8 : 4), ptx_type_size(type) == 8};
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t inputs[SCALAR_MAX_INPUTS] = {lanes_get(&in[0], lane), lanes_get(&in[1], lane),
                                              lanes_get(&in[2], lane)};
        uint64_t plain = ptx_extend(scalar_for_instruction(instruction)(instruction, inputs), type);
        uint64_t vector = ptx_extend(lanes_get(&result, lane), type);
        if (plain != vector && !(is_nan(plain, type) && is_nan(vector, type)))
            ck_abort_msg("%s, row %d, of %lx %lx %lx: %lx, not %lx", code->name, op, inputs[0], inputs[1], inputs[2],
                         vector, plain);
    }
}

static int source_count(PtxOpcode opcode)
{
    static const int fewest[] = {
#define OPCODE(constant, mnemonic, least, most) [constant] = least,
#include "ptx/opcodes.def"
#undef OPCODE
    };
    return fewest[opcode];
}

START_TEST(every_row_computes_what_its_instructions_do)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    bool tested[LANE_OP_COUNT] = {0};
    for (int form = 0; form < PTX_MOV * (PTX_F64 + 1) * (PTX_F64 + 1) * (PTX_WIDE + 1) * 2; form++) {
        int rest = form;
        PtxInstruction instruction = {.opcode = rest % PTX_MOV, .result_count = 1};
        instruction.type = (rest /= PTX_MOV) % (PTX_F64 + 1);
        instruction.source_type = (rest /= PTX_F64 + 1) % (PTX_F64 + 1);
        instruction.mode = (rest /= PTX_F64 + 1) % (PTX_WIDE + 1);
        instruction.rounding = rest / (PTX_WIDE + 1) ? PTX_RZI : PTX_NO_ROUNDING;
        instruction.source_count = source_count(instruction.opcode);
        LaneOp op = lane_op_for_instruction(&instruction);
        if (!op || !scalar_for_instruction(&instruction)) continue;
        tested[op] = true;
        for (const LaneCode *const *code = lanes_available(); *code; code++)
            for (int round = 0; round < ROUNDS; round++) compare_instruction(*code, &instruction, op, random);
    }
    for (LaneOp op = LANE_ADD_32; op < LANE_OP_COUNT; op++)
        ck_assert_msg(tested[op], "no instruction reaches row %d", op);
}
END_TEST

// Each chunk is one element, a run of them, or scattered, since the vector code tells those apart.
static void random_accesses(GRand *random, int size, uint32_t *offsets, LaneMask *mask)
{
    *mask = mask_all(LANES);
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        int shape = g_rand_int_range(random, 0, 3), first = g_rand_int_range(random, 0, BYTES / size - CHUNK_LANES);
        for (int i = 0; i < CHUNK_LANES; i++)
            offsets[chunk * CHUNK_LANES + i] =
                size * (shape == 2 ? g_rand_int_range(random, 0, BYTES / size) : first + i * shape);
        if (g_rand_boolean(random)) mask->chunks[chunk] = g_rand_int(random);
    }
}

static void compare_memory_code(const LaneCode *code, int size, GRand *random)
{
    uint64_t vector[BYTES / 8], plain[BYTES / 8], values[LANES], loaded[LANES];
    uint32_t offsets[LANES];
    LaneMask mask;
    random_accesses(random, size, offsets, &mask);
    for (int i = 0; i < BYTES / 8; i++) vector[i] = plain[i] = random_operand(random);
    for (int lane = 0; lane < LANES; lane++) values[lane] = random_bits(random);
    uint8_t *vector_bytes = (uint8_t *)vector, *plain_bytes = (uint8_t *)plain;
    Lanes stored = {(const char *)values, CHUNK_LANES * (size == 8 ? 8 : 4), size == 8}, fetched = stored;
    fetched.data = (const char *)loaded;

    code->gather(loaded, vector_bytes, offsets, size, all_chunks);
    for (int lane = 0; lane < LANES; lane++)
        if (lanes_get(&fetched, lane) != bytes_read(plain_bytes + offsets[lane], size))
            ck_abort_msg("%s gathers wrongly", code->name);

    code->scatter(vector_bytes, offsets, &stored, size, &mask, all_chunks);
    FOR_EACH_LANE (lane, &mask) bytes_write(plain_bytes + offsets[lane], size, lanes_get(&stored, lane));
    code->mark(vector_bytes, offsets, 2, &mask, all_chunks);
    FOR_EACH_LANE (lane, &mask) plain_bytes[offsets[lane] / 4] |= 2;
    ck_assert_mem_eq(vector, plain, BYTES);

    uint64_t defined = 0;
    FOR_EACH_LANE (lane, &mask) {
        for (int i = 0; i < size; i++) defined += plain_bytes[offsets[lane] + i] != 0;
        bytes_write(plain_bytes + offsets[lane], size, 0);
    }
    ck_assert_uint_eq(code->define(vector_bytes, offsets, size, &mask, all_chunks), defined);
    ck_assert_mem_eq(vector, plain, BYTES);
}

static void compare_address_check(const LaneCode *code, int size, GRand *random)
{
    static const int64_t errors[] = {0, 0, -BYTES, BYTES, INT64_C(1) << 32, 1};
    uint32_t offsets[LANES], found[LANES];
    uint64_t addresses[LANES];
    LaneMask mask;
    random_accesses(random, size, offsets, &mask);
    AddressWindow window = {.base = MEMORY_GLOBAL_START, .limit = BYTES - size, .misaligned = size - 1};
    for (int lane = 0; lane < LANES; lane++) addresses[lane] = window.base + offsets[lane];
    int spoilt = g_rand_int_range(random, 0, LANES);
    uint64_t offset = (addresses[spoilt] += errors[g_rand_int_range(random, 0, G_N_ELEMENTS(errors))]) - window.base;
    bool valid = !mask_has(&mask, spoilt) || (offset <= window.limit && offset % size == 0);
    ck_assert_int_eq(
        code->offsets(found, &(Lanes){(const char *)addresses, CHUNK_LANES * 8, true}, &window, &mask, all_chunks),
        valid);
    for (int lane = 0; lane < LANES && valid; lane++)
        if (mask_has(&mask, lane) ? found[lane] != addresses[lane] - window.base : found[lane] > window.limit)
            ck_abort_msg("%s gives lane %d the offset %u", code->name, lane, found[lane]);
}

START_TEST(memory_code_moves_what_a_plain_loop_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (const LaneCode *const *code = lanes_available(); *code; code++) {
        for (int round = 0; round < 4 * ROUNDS; round++) {
            compare_memory_code(*code, 1 << round % 4, random);
            compare_address_check(*code, 1 << round % 4, random);
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_row_computes_what_its_instructions_do);
    tcase_add_test(tests, memory_code_moves_what_a_plain_loop_does);
}
