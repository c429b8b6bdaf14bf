// Integer, bit, comparison and atomic instructions, and the choice of function for any arithmetic instruction.
// Where the PTX manual leaves a result open, as for a division by zero, this gives what a GPU was seen to. A remainder
// by zero is the dividend, as in optimised code, which derives it from the quotient.
#include "engine/scalar_float.h"

// Holds any 64-bit operand, signed or not, and the sum of a few.
typedef __int128 Wide;

static int width_of(PtxType type)
{
    return 8 * ptx_type_size(type);
}

static Wide read_integer(uint64_t bits, PtxType type)
{
    bits = ptx_extend(bits, type);
    return ptx_type_is_signed(type) ? (Wide)(int64_t)bits : (Wide)bits;
}

static Wide saturate(Wide value, PtxType type)
{
    bool is_signed = ptx_type_is_signed(type);
    Wide largest = ((Wide)1 << (width_of(type) - is_signed)) - 1;
    return CLAMP(value, is_signed ? -largest - 1 : 0, largest);
}

static uint64_t write_integer(const PtxInstruction *instruction, Wide value)
{
    PtxType type = ptx_result_type(instruction, 0);
    return ptx_extend((uint64_t)(instruction->flags & PTX_SAT ? saturate(value, type) : value), type);
}

static Wide low_24_bits(Wide value, PtxType type)
{
    value &= 0xffffff;
    return ptx_type_is_signed(type) && value >= 0x800000 ? value - 0x1000000 : value;
}

static Wide product(const PtxInstruction *instruction, Wide a, Wide b)
{
    bool has_24_bits = instruction->opcode == PTX_MUL24 || instruction->opcode == PTX_MAD24;
    if (has_24_bits) {
        a = low_24_bits(a, instruction->type);
        b = low_24_bits(b, instruction->type);
    }
    Wide whole = (Wide)((unsigned __int128)a * (unsigned __int128)b);
    if (instruction->mode == PTX_HI) return whole >> (has_24_bits ? 16 : width_of(instruction->type));
    return (uint64_t)whole;
}

static Wide integer_value(const PtxInstruction *instruction, const uint64_t *inputs)
{
    Wide a = read_integer(inputs[0], instruction->type);
    Wide b = instruction->source_count > 1 ? read_integer(inputs[1], instruction->type) : 0;
    Wide c = instruction->source_count > 2 ? read_integer(inputs[2], ptx_source_type(instruction, 2)) : 0;
    switch (instruction->opcode) {
    case PTX_ABS: return ABS(a);
    case PTX_NEG: return -a;
    case PTX_ADD: return a + b;
    case PTX_SUB: return a - b;
    case PTX_DIV: return b ? a / b : -1;
    case PTX_REM: return b ? a % b : a;
    case PTX_MIN: return MIN(a, b);
    case PTX_MAX: return MAX(a, b);
    case PTX_SAD: return c + ABS(a - b);
    case PTX_AND: return a & b;
    case PTX_OR: return a | b;
    case PTX_XOR: return a ^ b;
    case PTX_NOT: return ~a;
    case PTX_CNOT: return !a;
    case PTX_SHL: return (uint32_t)inputs[1] < 64 ? (uint64_t)a << (uint32_t)inputs[1] : 0;
    case PTX_SHR: return a >> MIN((uint32_t)inputs[1], 64);
    default: return product(instruction, a, b) + c;
    }
}

static uint64_t integer_arithmetic(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return write_integer(instruction, integer_value(instruction, inputs));
}

// Of unsigned words, so that the bit above them is the carry. A subtraction adds the complement, and so carries when it
// does not borrow: the manual has it otherwise, but nvcc's 128-bit division passes subc's flag to addc.
static Wide sum_with_carry(const PtxInstruction *instruction, const uint64_t *inputs)
{
    PtxType type = instruction->type;
    uint64_t word = UINT64_MAX >> (64 - width_of(type));
    Wide a = inputs[0] & word, b = inputs[1] & word;
    if (instruction->opcode == PTX_ADDC) return a + b + (inputs[2] & 1);
    if (instruction->opcode == PTX_SUBC) return a + (word - b) + (inputs[2] & 1);
    Wide part = product(instruction, read_integer(inputs[0], type), read_integer(inputs[1], type)) & word;
    return part + (inputs[2] & word) + (inputs[3] & 1);
}

static uint64_t carrying_arithmetic(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return write_integer(instruction, sum_with_carry(instruction, inputs));
}

static uint64_t carry_out(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return sum_with_carry(instruction, inputs) >> width_of(instruction->type) & 1;
}

static uint64_t integer_convert(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return write_integer(instruction, read_integer(inputs[0], instruction->source_type));
}

static Wide byte_of(uint64_t word, int index, PtxType type)
{
    return read_integer(word >> 8 * index, ptx_type_is_signed(type) ? PTX_S8 : PTX_U8);
}

static uint64_t dot_of_bytes(const PtxInstruction *instruction, const uint64_t *inputs)
{
    Wide sum = inputs[2];
    for (int i = 0; i < 4; i++)
        sum += byte_of(inputs[0], i, instruction->type) * byte_of(inputs[1], i, instruction->source_type);
    return write_integer(instruction, sum);
}

static uint64_t low_bits(int count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static int bit_length(uint64_t bits)
{
    return bits ? 64 - __builtin_clzll(bits) : 0;
}

static uint64_t reverse_bits(uint64_t bits, int width)
{
    uint64_t reversed = 0;
    for (int i = 0; i < width; i++) reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

// A field's position or length. Past 255, which the manual rules out, only the 32-bit forms wrap round.
static int field_bound(uint64_t operand, int width)
{
    return width == 64 ? (int)MIN((uint32_t)operand, UINT8_MAX) : (uint8_t)operand;
}

static uint64_t extract_field(uint64_t bits, PtxType type, int position, int length)
{
    if (length == 0) return 0;
    uint64_t field = (uint64_t)(read_integer(bits, type) >> MIN(position, 64)) & low_bits(length);
    bool is_negative = ptx_type_is_signed(type) && (field >> (MIN(length, 64) - 1) & 1);
    return is_negative ? field | ~low_bits(length) : field;
}

static uint64_t insert_field(uint64_t field, uint64_t bits, int position, int length)
{
    if (position >= 64) return bits;
    uint64_t mask = low_bits(length) << position;
    return (bits & ~mask) | (field << position & mask);
}

static uint64_t find_top_bit(const PtxInstruction *instruction, uint64_t bits)
{
    Wide value = read_integer(bits, instruction->type);
    int length = bit_length((uint64_t)(value < 0 ? ~value : value));
    if (length == 0) return UINT32_MAX;
    return instruction->flags & PTX_SHIFTAMT ? width_of(instruction->type) - length : length - 1;
}

static uint64_t join_words(const uint64_t *inputs)
{
    return inputs[1] << 32 | (uint32_t)inputs[0];
}

static uint64_t permute_bytes(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
        if (selectors & 8) byte = byte & 0x80 ? 0xff : 0;
        result |= byte << 8 * i;
    }
    return result;
}

static uint64_t funnel_shift(unsigned flags, uint64_t words, uint32_t amount)
{
    amount = flags & PTX_CLAMP ? MIN(amount, 32) : amount & 31;
    return flags & PTX_LEFT ? words << amount >> 32 : words >> amount;
}

static uint64_t look_up_bits(const uint64_t *inputs)
{
    uint64_t result = 0;
    for (int row = 0; row < 8; row++) {
        if (inputs[3] >> row & 1)
            result |= (row & 4 ? inputs[0] : ~inputs[0]) & (row & 2 ? inputs[1] : ~inputs[1]) &
                      (row & 1 ? inputs[2] : ~inputs[2]);
    }
    return result;
}

static uint64_t bit_value(const PtxInstruction *instruction, const uint64_t *inputs)
{
    int width = width_of(instruction->type);
    uint64_t a = inputs[0] & low_bits(width);
    switch (instruction->opcode) {
    case PTX_POPC: return __builtin_popcountll(a);
    case PTX_CLZ: return width - bit_length(a);
    case PTX_BREV: return reverse_bits(a, width);
    case PTX_BFIND: return find_top_bit(instruction, a);
    case PTX_BFE:
        return extract_field(a, instruction->type, field_bound(inputs[1], width), field_bound(inputs[2], width));
    case PTX_BFI: return insert_field(a, inputs[1], field_bound(inputs[2], width), field_bound(inputs[3], width));
    case PTX_LOP3: return look_up_bits(inputs);
    case PTX_PRMT: return permute_bytes(join_words(inputs), inputs[2]);
    default: return funnel_shift(instruction->flags, join_words(inputs), (uint32_t)inputs[2]);
    }
}

static uint64_t bit_operation(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return write_integer(instruction, bit_value(instruction, inputs));
}

typedef enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 } Order;

static Order order_of(const PtxInstruction *instruction, uint64_t a, uint64_t b)
{
    PtxType type = instruction->source_type;
    if (!ptx_type_is_float(type)) {
        Wide difference = read_integer(a, type) - read_integer(b, type);
        return difference < 0 ? LESS : difference > 0 ? GREATER : EQUAL;
    }
    double x = scalar_read_float(a, type, instruction->flags & PTX_FTZ);
    double y = scalar_read_float(b, type, instruction->flags & PTX_FTZ);
    return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : UNORDERED;
}

static uint64_t compare_as(const PtxInstruction *instruction, const uint64_t *inputs, bool wanted)
{
    static const uint8_t true_when[] = {
        [PTX_EQ] = EQUAL,
        [PTX_NE] = LESS | GREATER,
        [PTX_LT] = LESS,
        [PTX_LE] = LESS | EQUAL,
        [PTX_GT] = GREATER,
        [PTX_GE] = GREATER | EQUAL,
        [PTX_EQU] = UNORDERED | EQUAL,
        [PTX_NEU] = UNORDERED | LESS | GREATER,
        [PTX_LTU] = UNORDERED | LESS,
        [PTX_LEU] = UNORDERED | LESS | EQUAL,
        [PTX_GTU] = UNORDERED | GREATER,
        [PTX_GEU] = UNORDERED | GREATER | EQUAL,
        [PTX_NUM] = LESS | EQUAL | GREATER,
        [PTX_NAN] = UNORDERED,
    };
    uint64_t holds = (true_when[instruction->mode] & order_of(instruction, inputs[0], inputs[1])) ? wanted : !wanted;
    if (instruction->combine == PTX_MODE_AND) holds &= inputs[2];
    if (instruction->combine == PTX_MODE_OR) holds |= inputs[2] & 1;
    if (instruction->combine == PTX_MODE_XOR) holds ^= inputs[2] & 1;

    PtxType type = ptx_result_type(instruction, 0);
    return ptx_type_is_float(type) ? scalar_write_float((double)holds, type) : ptx_extend(-holds, type);
}

static uint64_t compare(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return compare_as(instruction, inputs, true);
}

static uint64_t compare_oppositely(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return compare_as(instruction, inputs, false);
}

static uint64_t select_source(const PtxInstruction *instruction, const uint64_t *inputs)
{
    bool takes_first =
        instruction->opcode == PTX_SELP ? inputs[2] & 1 : order_of(instruction, inputs[2], 0) & (GREATER | EQUAL);
    return ptx_extend(inputs[takes_first ? 0 : 1], instruction->type);
}

static Wide atomic_value(const PtxInstruction *instruction, const uint64_t *inputs)
{
    Wide old = read_integer(inputs[0], instruction->type), operand = read_integer(inputs[1], instruction->type);
    switch (instruction->mode) {
    case PTX_MODE_ADD: return old + operand;
    case PTX_MODE_MIN: return MIN(old, operand);
    case PTX_MODE_MAX: return MAX(old, operand);
    case PTX_MODE_AND: return old & operand;
    case PTX_MODE_OR: return old | operand;
    case PTX_MODE_XOR: return old ^ operand;
    case PTX_MODE_INC: return old >= operand ? 0 : old + 1;
    case PTX_MODE_DEC: return old == 0 || old > operand ? operand : old - 1;
    case PTX_MODE_CAS: return old == operand ? inputs[2] : old;
    default: return operand;
    }
}

static uint64_t atomic_integer(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return write_integer(instruction, atomic_value(instruction, inputs));
}

// Global memory's f32 adder flushes subnormals, and shared memory's does not.
static uint64_t atomic_float_add(const PtxInstruction *instruction, const uint64_t *inputs)
{
    PtxInstruction add = {
        .opcode = PTX_ADD, .type = instruction->type, .source_type = instruction->type, .source_count = 2};
    if (instruction->type == PTX_F32 && instruction->space != PTX_SHARED) add.flags = PTX_FTZ;
    return scalar_float_arithmetic(&add, inputs);
}

ScalarFunction scalar_for_instruction(const PtxInstruction *instruction)
{
    bool is_float = ptx_type_is_float(instruction->type);
    switch (instruction->opcode) {
    case PTX_ABS:
    case PTX_ADD:
    case PTX_DIV:
    case PTX_MAD:
    case PTX_MAX:
    case PTX_MIN:
    case PTX_MUL:
    case PTX_NEG:
    case PTX_SUB: return is_float ? scalar_float_arithmetic : integer_arithmetic;
    case PTX_COPYSIGN:
    case PTX_COS:
    case PTX_EX2:
    case PTX_FMA:
    case PTX_LG2:
    case PTX_RCP:
    case PTX_RSQRT:
    case PTX_SIN:
    case PTX_SQRT:
    case PTX_TANH: return is_float ? scalar_float_arithmetic : NULL;
    case PTX_AND:
    case PTX_CNOT:
    case PTX_MAD24:
    case PTX_MUL24:
    case PTX_NOT:
    case PTX_OR:
    case PTX_REM:
    case PTX_SAD:
    case PTX_SHL:
    case PTX_SHR:
    case PTX_XOR: return is_float ? NULL : integer_arithmetic;
    case PTX_ADDC:
    case PTX_MADC:
    case PTX_SUBC: return is_float ? NULL : carrying_arithmetic;
    case PTX_BFE:
    case PTX_BFI:
    case PTX_BFIND:
    case PTX_BREV:
    case PTX_CLZ:
    case PTX_LOP3:
    case PTX_POPC:
    case PTX_PRMT:
    case PTX_SHF: return is_float ? NULL : bit_operation;
    case PTX_CVT:
        return is_float || ptx_type_is_float(instruction->source_type) ? scalar_float_convert : integer_convert;
    case PTX_DP4A: return is_float ? NULL : dot_of_bytes;
    case PTX_SET:
    case PTX_SETP: return compare;
    case PTX_SELP:
    case PTX_SLCT: return select_source;
    case PTX_TESTP: return is_float ? scalar_float_test : NULL;
    case PTX_ATOM: return !is_float ? atomic_integer : instruction->mode == PTX_MODE_ADD ? atomic_float_add : NULL;
    default: return NULL;
    }
}

ScalarFunction scalar_for_second_result(const PtxInstruction *instruction)
{
    return instruction->opcode == PTX_SETP ? compare_oppositely : carry_out;
}
