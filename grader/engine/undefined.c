// Follows values that were never set, byte by byte, through registers and memory. Having one is no fault: padding
// gets copied, and a ragged tile's corner gets loaded. It is announced only where it decides something.
#include "engine/machine.h"

UndefinedOrigin undefined_origin(const Machine *machine, const Op *op, int lane)
{
    const Launch *launch = machine->launch;
    return (UndefinedOrigin){.at = op->place.at,
                             .launch = launch->index,
                             .block = dim3_position(launch->grid, machine->now.block),
                             .thread = dim3_position(launch->block, lane)};
}

static uint8_t size_bytes(int size)
{
    return (1u << size) - 1;
}

// The bytes of an input that an operation looks at.
static uint8_t bytes_used(const Frame *frame, const Op *op, int input)
{
    if (op->kind == OP_COMPUTE && op->instruction && input < op->instruction->source_count)
        return size_bytes(ptx_type_size(ptx_source_type(op->instruction, input)));
    if (op->kind == OP_BRANCH) return 1;
    if (op_is_access(op) && input > 0) return size_bytes(op->size);
    return input_lanes(frame, op, input)->wide ? 0xff : 0xf;
}

Taint undefined_input(Machine *machine, const Frame *frame, const Op *op, int input, int lane)
{
    Taint taint = value_taint(&frame->values[op->inputs[input]], lane);
    if (!taint || !(taint = taint_of(taint & bytes_used(frame, op, input), taint >> 8))) return 0;
    bool only_moves = op->kind == OP_MOVE && (op->result_name == op->input_names[0] || !op->input_names[0]);
    if (taint >> 8 != ORIGIN_UNSET_VARIABLE || only_moves) return taint;
    UndefinedOrigin origin = undefined_origin(machine, op, lane);
    origin.object.variable.name = op->input_names[input];
    return taint_of(taint, memory_add_origin(machine->memory, &origin));
}

// The bytes of a defined input that hold `byte`.
static uint8_t bytes_equal_to(uint64_t value, Taint taint, uint8_t byte)
{
    uint8_t found = 0;
    for (int i = 0; i < 8; i++) found |= ((uint8_t)(value >> 8 * i) == byte) << i;
    return found & ~taint;
}

static uint8_t shifted_bytes(const Op *op, uint8_t bytes, uint32_t bits)
{
    if (ptx_type_is_signed(op->instruction->type) && bytes >> (ptx_type_size(op->instruction->type) - 1)) return 0xff;
    if (bits >= 64) return 0;
    int near = bits / 8, far = (bits + 7) / 8;
    return op->instruction->opcode == PTX_SHL ? bytes << near | bytes << far : bytes >> near | bytes >> far;
}

static bool is_integer_product(const Op *op)
{
    bool is_fused = op->lane_op == LANE_MAD_32 || op->lane_op == LANE_MAD_64;
    return is_fused || (op->kind == OP_COMPUTE && op->instruction && op->instruction->opcode == PTX_MUL &&
                        !ptx_type_is_float(op->instruction->type));
}

// Compilers move the parts of a struct with masks, conversions and shifts by whole bytes, but never with these.
static bool is_arithmetic(const Frame *frame, const Op *op, int lane)
{
    if (op->kind != OP_COMPUTE || !op->instruction) return op->kind == OP_COMPUTE && op->name;
    PtxOpcode opcode = op->instruction->opcode;
    if (opcode == PTX_SHL || opcode == PTX_SHR) return input_get(frame, op, 1, lane) % 8;
    return op->float_operations || opcode == PTX_ADD || opcode == PTX_SUB || opcode == PTX_MUL || opcode == PTX_MAD ||
           opcode == PTX_DIV || opcode == PTX_REM;
}

// The undefined bytes of an instruction's result. Where bytes do not mix, as when a struct is taken apart, each keeps
// its own state; a defined zero also makes `and` and an integer product defined.
static uint8_t computed_bytes(const Frame *frame, const Op *op, const Taint *in, int lane)
{
    const PtxInstruction *instruction = op->instruction;
    uint8_t a = in[0], b = in[1];
    uint64_t first = input_get(frame, op, 0, lane), second = input_get(frame, op, 1, lane);
    if (is_integer_product(op)) return !in[2] && ((!a && !first) || (!b && !second)) ? 0 : 0xff;
    switch (instruction ? instruction->opcode : PTX_UNSUPPORTED) {
    case PTX_XOR:
    case PTX_NOT: return a | b;
    // Clearing or setting some of a byte's bits is how a bit-field gets its value; `and 1` is how a bool is read.
    case PTX_AND:
        return (a | b) & (b | bytes_equal_to(second, b, 0xff) | bytes_equal_to(second, b, 1)) &
               (a | bytes_equal_to(first, a, 0xff) | bytes_equal_to(first, a, 1));
    case PTX_OR:
        if (instruction->type == PTX_PRED && ((!a && first & 1) || (!b && second & 1))) return 0;
        return (a | b) & (b | bytes_equal_to(second, b, 0)) & (a | bytes_equal_to(first, a, 0));
    case PTX_SHL:
    case PTX_SHR: return b ? 0xff : shifted_bytes(op, a, second);
    case PTX_SELP: return in[2] ? 0xff : input_get(frame, op, 2, lane) & 1 ? a : b;
    default: return 0xff;
    }
}

static uint8_t result_bytes(const Frame *frame, const Op *op, const Taint *in, int lane)
{
    uint8_t field = size_bytes(op->size);
    switch (op->kind) {
    case OP_MOVE: return in[0];
    case OP_INSERT: return (in[0] & ~(field << op->offset)) | (in[1] & field) << op->offset;
    case OP_EXTRACT: {
        uint8_t bytes = (uint8_t)in[0] >> op->offset & field;
        return op->is_signed && bytes >> (op->size - 1) ? bytes | ~field : bytes;
    }
    default: return computed_bytes(frame, op, in, lane);
    }
}

static Taint propagate_lane(Machine *machine, const Frame *frame, const Op *op, int lane)
{
    Taint in[OP_MAX_INPUTS], first = 0;
    for (int i = OP_MAX_INPUTS - 1; i >= 0; i--) {
        in[i] = undefined_input(machine, frame, op, i, lane);
        if (in[i]) first = in[i];
    }
    uint8_t width = frame->values[op->result].lanes.wide ? 0xff : 0xf;
    if (!first) return 0;
    uint8_t state = is_arithmetic(frame, op, lane) ? memory_computed_state(machine->memory, first >> 8) : first >> 8;
    return taint_of(result_bytes(frame, op, in, lane) & width, state);
}

// Whether which bytes of the result are undefined depends on the inputs' values too. See computed_bytes().
static bool depends_on_values(const Op *op)
{
    switch (op->kind == OP_COMPUTE && op->instruction ? op->instruction->opcode : PTX_UNSUPPORTED) {
    case PTX_AND:
    case PTX_OR:
    case PTX_SHL:
    case PTX_SHR:
    case PTX_SELP: return true;
    default: return is_integer_product(op);
    }
}

// When a whole array was never filled, all the running lanes have one taint, and one of them can stand for the rest.
static bool is_evenly_tainted(const Frame *frame, const Op *op, int input)
{
    const Value *value = &frame->values[op->inputs[input]];
    if (!value->tainted) return true;
    int first = mask_first(&frame->mask);
    const Taint *taints = value->taints + first;
    if (mask_last(&frame->mask) - first + 1 == frame->lane_count)
        return memcmp(taints, taints + 1, (frame->lane_count - 1) * sizeof(Taint)) == 0;
    FOR_EACH_LANE (lane, &frame->mask)
        if (value->taints[lane] != *taints) return false;
    return true;
}

const Taint *undefined_fill(Machine *machine, ChunkRange range, Taint taint)
{
    // Two taints fill each 4-byte lane.
    _Alignas(64) Taint chunk[2 * CHUNK_LANES];
    machine->code->fill(chunk, false, taint | (uint32_t)taint << 16);
    for (int i = range.first; i < range.end; i++)
        memcpy(machine->taints + i * CHUNK_LANES, chunk, CHUNK_LANES * sizeof(Taint));
    return taint ? machine->taints : NULL;
}

const Taint *undefined_propagate(Machine *machine, Frame *frame, const Op *op)
{
    bool is_even = !depends_on_values(op);
    for (int i = 0; is_even && i < OP_MAX_INPUTS; i++) is_even = is_evenly_tainted(frame, op, i);
    if (is_even)
        return undefined_fill(machine, frame->range, propagate_lane(machine, frame, op, mask_first(&frame->mask)));
    Taint any = 0;
    FOR_EACH_LANE (lane, &frame->mask) any |= machine->taints[lane] = propagate_lane(machine, frame, op, lane);
    return any ? machine->taints : NULL;
}

LaneMask undefined_announce(Machine *machine, const Frame *frame, const Op *op, int input, UndefinedUse use)
{
    LaneMask undefined = mask_none(&frame->mask);
    Taint first = 0;
    if (is_evenly_tainted(frame, op, input)) {
        first = undefined_input(machine, frame, op, input, mask_first(&frame->mask));
        if (first) undefined = frame->mask;
    } else {
        FOR_EACH_LANE (lane, &frame->mask) {
            Taint taint = undefined_input(machine, frame, op, input, lane);
            if (taint) mask_add(&undefined, lane);
            if (!first) first = taint;
        }
    }
    if (first)
        ANNOUNCE(machine, undefined_use, &op->place, use, &undefined, memory_origin(machine->memory, first >> 8));
    return undefined;
}

Taint undefined_read(Machine *machine, const Op *op, const MemoryObject *object, uint32_t position, int size,
                     int64_t offset, int lane)
{
    uint8_t bytes = 0, state = BYTE_DEFINED;
    for (int i = size - 1; i >= 0; i--) {
        if (object->states[position + i] == BYTE_DEFINED) continue;
        bytes |= 1 << i;
        state = object->states[position + i];
    }
    if (state != BYTE_NEVER_WRITTEN) return taint_of(bytes, state);
    if (machine->last_origin.op != op || machine->last_origin.object != object) {
        UndefinedOrigin origin = undefined_origin(machine, op, lane);
        origin.object = object->info;
        origin.offset = offset;
        machine->last_origin.op = op;
        machine->last_origin.object = object;
        machine->last_origin.state = memory_add_origin(machine->memory, &origin);
    }
    return taint_of(bytes, machine->last_origin.state);
}

// Whether the lanes' elements all have the same states.
static bool have_same_states(const Machine *machine, const MemoryObject *object, int size, const LaneMask *mask)
{
    _Alignas(64) char states[MAX_LANES * 8];
    ChunkRange range = mask_range(mask);
    machine->code->gather(states, object->states, machine->offsets, size, range);
    size_t width = size == 8 ? 8 : 4;
    int first = mask_first(mask), count = mask_last(mask) - first + 1;
    return memcmp(states + first * width, states + (first + 1) * width, (count - 1) * width) == 0;
}

bool undefined_read_evenly(Machine *machine, const Frame *frame, const Op *op, const MemoryObject *object, Taint *taint)
{
    if (!have_same_states(machine, object, op->size, &frame->mask)) return false;
    int lane = mask_first(&frame->mask);
    *taint = undefined_read(machine, op, object, machine->offsets[lane], op->size,
                            input_get(frame, op, 0, lane) + op->offset - object->info.address, lane);
    return true;
}

void undefined_store(Machine *machine, const Frame *frame, const Op *op, MemoryObject *object, const LaneMask *mask)
{
    int first = mask_first(mask);
    if (!is_evenly_tainted(frame, op, 1)) {
        FOR_EACH_LANE (lane, mask)
            undefined_write(object, machine->offsets[lane], op->size, undefined_input(machine, frame, op, 1, lane));
        return;
    }
    // A sum into memory that was never cleared stores the states that are there already, and only needs its poison.
    Taint taint = undefined_input(machine, frame, op, 1, first);
    uint64_t states = (taint >> 8) * UINT64_C(0x0101010101010101) >> (64 - 8 * op->size);
    if ((uint8_t)taint == size_bytes(op->size) && object->states &&
        bytes_read(object->states + machine->offsets[first], op->size) == states &&
        have_same_states(machine, object, op->size, mask)) {
        _Alignas(64) char poison[CHUNK_LANES * 8];
        memset(poison, POISON_BYTE, sizeof poison);
        machine->code->scatter(object->bytes, machine->offsets, &(Lanes){poison, 0, op->size == 8}, op->size, mask,
                               mask_range(mask));
        return;
    }
    FOR_EACH_LANE (lane, mask) undefined_write(object, machine->offsets[lane], op->size, taint);
}

void undefined_write(MemoryObject *object, uint32_t position, int size, Taint taint)
{
    if (!taint && !object->undefined_bytes) return;
    memory_need_states(object);
    for (int i = 0; i < size; i++) {
        uint8_t *state = &object->states[position + i];
        object->undefined_bytes -= *state != BYTE_DEFINED;
        *state = taint >> i & 1 ? taint >> 8 : BYTE_DEFINED;
        object->undefined_bytes += *state != BYTE_DEFINED;
        if (*state != BYTE_DEFINED) object->bytes[position + i] = POISON_BYTE;
    }
}
