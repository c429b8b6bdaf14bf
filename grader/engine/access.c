// Loads, stores and atomics. Nearly always every lane's address is valid and in one object, and then the whole block's
// addresses are checked, announced and used in a few vector passes. Otherwise the lanes are sorted by object, and
// the bad ones are refused: a refused load gives poison, and a refused store is dropped.
#include "engine/addresses.h"
#include "engine/machine.h"

// A GPU maps memory in pages of this size, so it overlooks an overrun that stays as near as this.
enum { FORGIVEN_DISTANCE = 2 << 20 };

// Some of an operation's lanes, whose offsets in `object` are in machine->offsets.
typedef struct {
    const Op *op;
    MemoryObject *object;
    const LaneMask *mask;
    ChunkRange range;
    bool *tainted; // set once machine->taints is in use
} Part;

MemoryObject *access_find_object(const Machine *machine, uint64_t address)
{
    if (address < MEMORY_GLOBAL_END) return memory_find(machine->memory, address);
    uint64_t window = private_window(SHARED_START, address);
    if (window < machine->memory->shared->len) return machine->memory->shared->pdata[window];
    window = private_window(LOCAL_START, address);
    return window < machine->locals->len ? machine->locals->pdata[window] : NULL;
}

// The threads' copies of a local array are interleaved word by word, so that one element of all of them is a vector.
uint32_t access_position(const Machine *machine, const MemoryObject *object, uint64_t offset, int lane)
{
    if (object->info.space != PTX_LOCAL) return offset;
    offset += object->info.address % 16;
    return offset / 4 * 4 * machine->padded + lane * 4 + offset % 4;
}

static AccessKind kind_of(const Op *op)
{
    return op->kind == OP_LOAD ? ACCESS_READ : op->kind == OP_STORE ? ACCESS_WRITE : ACCESS_ATOMIC;
}

static uint32_t misaligned_bits(const Op *op)
{
    return MAX(op->size, op->request_size) - 1;
}

static inline void announce(Machine *machine, const Frame *frame, const Part *part)
{
    const Op *op = part->op;
    MemoryObject *object = part->object;
    bool shared = object->info.space == PTX_SHARED;
    if (op->kind != OP_LOAD && !shared) {
        object->written_by = machine->launch->index;
        object->may_change_in = machine->now.launch_clock;
    }
    Access access = {.place = &op->place,
                     .kind = op->may_signal && op->kind == OP_STORE ? ACCESS_ATOMIC : kind_of(op),
                     .peeks = op->peeks || op->may_signal,
                     .object = object,
                     .mask = part->mask,
                     .offsets = machine->offsets,
                     .values = input_lanes(frame, op, 1),
                     .size = op->size,
                     .request_size = op->request_size,
                     .settled = shared
                                    ? !op->shared_write_ahead && !frame->others_may_write_shared
                                    : !machine->writes_anywhere && object->may_change_in != machine->now.launch_clock};
    ANNOUNCE(machine, access, &access);

    int lanes = part->mask == &frame->mask ? frame->lane_count : mask_count(part->mask);
    LaunchCounts *counts = &machine->counts;
    if (op->kind == OP_ATOMIC) counts->atomics += lanes;
    if (op->kind == OP_LOAD && object->info.space != PTX_CONST)
        *(shared ? &counts->shared_load_bytes : &counts->global_load_bytes) += lanes * op->size;
    if (op->kind == OP_STORE) *(shared ? &counts->shared_store_bytes : &counts->global_store_bytes) += lanes * op->size;
    frame->usage->objects[op->access] = object;

    uint8_t mark = (op->kind != OP_STORE ? MARK_READ : 0) | (op->kind != OP_LOAD ? MARK_WRITTEN : 0);
    for (int word = 0; object->marks && word * 4 < op->size; word++) {
        if (input_lanes(frame, op, 0)->step)
            machine->code->mark(object->marks + word, machine->offsets, mark, part->mask, part->range);
        else
            object->marks[machine->offsets[mask_first(part->mask)] / 4 + word] |= mark;
    }
}

static void set_taint(Machine *machine, const Part *part, int lane, Taint taint)
{
    if (!taint) return;
    if (!*part->tainted) memset(machine->taints, 0, machine->padded * sizeof(Taint));
    *part->tainted = true;
    machine->taints[lane] |= taint;
}

// Undefined bytes hold poison, so only a loaded value that has some needs its states looked up.
static void find_undefined(Machine *machine, const Frame *frame, const Part *part, const char *loaded, bool wide)
{
    const Op *op = part->op;
    size_t width = wide ? 8 : 4, end = part->range.end * chunk_bytes(wide);
    Taint taint;
    if (part->mask == &frame->mask && (uint8_t)loaded[mask_first(part->mask) * width] == POISON_BYTE &&
        undefined_read_evenly(machine, frame, op, part->object, &taint)) {
        *part->tainted = undefined_fill(machine, part->range, taint);
        return;
    }
    for (size_t next = part->range.first * chunk_bytes(wide); next < end;) {
        const char *poison = memchr(loaded + next, POISON_BYTE, end - next);
        if (!poison) return;
        int lane = (poison - loaded) / width;
        next = (lane + 1) * width;
        if (!mask_has(part->mask, lane)) continue;
        int64_t offset = input_get(frame, op, 0, lane) + op->offset - part->object->info.address;
        set_taint(machine, part, lane,
                  undefined_read(machine, op, part->object, machine->offsets[lane], op->size, offset, lane));
    }
}

static void store(Machine *machine, const Frame *frame, const Part *part)
{
    const Op *op = part->op;
    MemoryObject *object = part->object;
    machine->code->scatter(object->bytes, machine->offsets, input_lanes(frame, op, 1), op->size, part->mask,
                           part->range);
    if (frame->values[op->inputs[1]].tainted) {
        if (object->info.space == PTX_GLOBAL) undefined_announce(machine, frame, op, 1, USE_IN_GLOBAL_STORE);
        undefined_store(machine, frame, op, object, part->mask);
    } else if (object->undefined_bytes) {
        object->undefined_bytes -=
            machine->code->define(object->states, machine->offsets, op->size, part->mask, part->range);
    }
}

// One lane at a time: for atomics, and for a local access that spans two of the interleaved words.
static void access_in_turn(Machine *machine, const Frame *frame, const Part *part)
{
    const Op *op = part->op;
    MemoryObject *object = part->object;
    int piece = object->info.space == PTX_LOCAL ? MIN(op->size, 4) : op->size;
    bool tainted_operand = frame->values[op->inputs[1]].tainted || frame->values[op->inputs[2]].tainted;
    FOR_EACH_LANE (lane, part->mask) {
        uint64_t inputs[OP_MAX_INPUTS] = {0, input_get(frame, op, 1, lane), input_get(frame, op, 2, lane)};
        uint32_t offset = machine->offsets[lane], positions[2] = {0};
        Taint read = 0, written = tainted_operand ? undefined_input(machine, frame, op, 1, lane) : 0;
        for (int i = 0; i * piece < op->size; i++) {
            positions[i] = access_position(machine, object, offset + i * piece, lane);
            inputs[0] |= bytes_read(object->bytes + positions[i], piece) << 32 * i;
            if (op->kind == OP_STORE || !object->undefined_bytes) continue;
            Taint taint = undefined_read(machine, op, object, positions[i], piece, offset + i * piece, lane);
            if (taint) read = taint_of(read | (uint8_t)taint << 4 * i, taint >> 8);
        }
        lanes_put(machine->result, op->size == 8, lane, inputs[0]);
        set_taint(machine, part, lane, read);
        if (op->kind == OP_LOAD) continue;

        uint64_t value = op->kind == OP_STORE ? inputs[1] : op->scalar(op->instruction, inputs);
        if (op->kind == OP_ATOMIC && op->instruction->mode != PTX_MODE_EXCH && (read | written))
            written = taint_of(0xff, memory_computed_state(machine->memory, (read ?: written) >> 8));
        for (int i = 0; i * piece < op->size; i++) {
            bytes_write(object->bytes + positions[i], piece, value >> 32 * i);
            if (written || object->undefined_bytes)
                undefined_write(object, positions[i], piece, taint_of((uint8_t)written >> 4 * i, written >> 8));
        }
    }
}

// The commonest atomic, a count in defined memory, needs none of that care.
static bool add_atomically(Machine *machine, const Frame *frame, const Part *part)
{
    const Op *op = part->op;
    const Value *amount = &frame->values[op->inputs[1]];
    if (op->kind != OP_ATOMIC || op->instruction->mode != PTX_MODE_ADD || op->size != 4 || op->float_operations ||
        amount->tainted || part->object->undefined_bytes || part->object->info.space == PTX_LOCAL)
        return false;
    const Lanes amounts = amount->lanes;
    const uint32_t *offsets = machine->offsets;
    uint32_t *results = (uint32_t *)machine->result;
    uint8_t *bytes = part->object->bytes;
    FOR_EACH_LANE (lane, part->mask) {
        uint32_t *cell = (uint32_t *)(bytes + offsets[lane]);
        *cell = (results[lane] = *cell) + lanes_get(&amounts, lane);
    }
    return true;
}

// A load leaves its lanes in `out`; an atomic, in machine->result.
static void access_part(Machine *machine, const Frame *frame, const Part *part, char *out)
{
    const Op *op = part->op;
    MemoryObject *object = part->object;
    bool local = object->info.space == PTX_LOCAL;
    if (!local) announce(machine, frame, part);
    if (add_atomically(machine, frame, part)) return;
    if (op->kind == OP_ATOMIC || (local && op->size == 8)) {
        access_in_turn(machine, frame, part);
        return;
    }
    if (local) machine->code->interleave(machine->offsets, object->info.address % 16, machine->padded, part->range);
    if (op->kind == OP_STORE) {
        store(machine, frame, part);
        return;
    }
    machine->code->gather(out, object->bytes, machine->offsets, op->size, part->range);
    if (object->undefined_bytes) find_undefined(machine, frame, part, out, op->size == 8);
}

static bool find_offsets(Machine *machine, const Frame *frame, const Part *part)
{
    const Op *op = part->op;
    const MemoryObject *object = part->object;
    if (!object || !object->bytes || object->info.size < op->size ||
        (op->kind != OP_LOAD && object->info.space == PTX_CONST))
        return false;
    AddressWindow window = {.base = object->info.address - op->offset,
                            .limit = object->info.size - op->size,
                            .skew = object->info.address % 16,
                            .misaligned = misaligned_bits(op)};
    return machine->code->offsets(machine->offsets, input_lanes(frame, op, 0), &window, part->mask, part->range);
}

// Returns whether the access is refused, and if so why.
static inline bool find_fault(const Op *op, const MemoryObject *object, uint64_t address, AccessFault *fault)
{
    if (!object)
        *fault = FAULT_WILD;
    else if (!object->bytes)
        *fault = FAULT_FREED;
    else if (address & misaligned_bits(op))
        *fault = FAULT_MISALIGNED;
    else if (object->info.size < op->size || address - object->info.address > object->info.size - op->size)
        *fault = FAULT_OUT_OF_BOUNDS;
    else if (op->kind != OP_LOAD && object->info.space == PTX_CONST)
        *fault = FAULT_CONSTANT_WRITE;
    else
        return false;
    return true;
}

static void refuse(Machine *machine, const RefusedAccess *refused)
{
    ANNOUNCE(machine, refused_access, refused);
    const ObjectInfo *info = refused->object ? &refused->object->info : NULL;
    if (refused->fault == FAULT_MISALIGNED)
        machine->end = LAUNCH_MISALIGNED;
    else if (!info || refused->fault == FAULT_CONSTANT_WRITE ||
             refused->lowest_address < info->address - FORGIVEN_DISTANCE ||
             refused->highest_address > info->address + info->size + FORGIVEN_DISTANCE)
        machine->end = LAUNCH_ILLEGAL_ADDRESS;
}

static uint64_t address_of(const Frame *frame, const Op *op, int lane)
{
    return input_get(frame, op, 0, lane) + op->offset;
}

// An index so wrong that it leaves its window still belongs to the object that this instruction otherwise uses.
static MemoryObject *intended_object(const Machine *machine, const Frame *frame, const Op *op, uint64_t address)
{
    MemoryObject *found = access_find_object(machine, address), *usual = frame->usage->objects[op->access];
    if (found && address - found->info.address < found->info.size) return found;
    bool same_part = usual && address >= MEMORY_GLOBAL_START && (address ^ usual->info.address) >> 60 == 0 &&
                     (address < MEMORY_GLOBAL_END) == (usual->info.address < MEMORY_GLOBAL_END);
    bool near_found =
        found && address - found->info.address + FORGIVEN_DISTANCE < found->info.size + 2 * FORGIVEN_DISTANCE;
    return same_part && !near_found ? usual : found;
}

// Serves the lanes of `rest` that share its first one's object and fate, and removes them.
static void access_some(Machine *machine, const Frame *frame, const Op *op, LaneMask *rest, bool *tainted)
{
    int first = mask_first(rest);
    uint64_t address = address_of(frame, op, first);
    MemoryObject *object = intended_object(machine, frame, op, address);
    RefusedAccess refused = {&op->place, kind_of(op), FAULT_WILD, object,  first,
                             0,          op->size,    address,    address, address};
    bool is_refused = find_fault(op, object, address, &refused.fault);
    if (refused.fault == FAULT_MISALIGNED) refused.size = misaligned_bits(op) + 1;
    LaneMask alike = mask_none(rest);
    FOR_EACH_LANE (lane, rest) {
        AccessFault fault = refused.fault;
        address = address_of(frame, op, lane);
        if (intended_object(machine, frame, op, address) != object ||
            find_fault(op, object, address, &fault) != is_refused || fault != refused.fault)
            continue;
        mask_add(&alike, lane);
        refused.count++;
        refused.lowest_address = MIN(refused.lowest_address, address);
        refused.highest_address = MAX(refused.highest_address, address);
    }
    mask_subtract(rest, &alike);
    if (is_refused || !object) {
        refuse(machine, &refused);
        return;
    }
    _Alignas(64) char loaded[MAX_LANES * 8];
    Part part = {op, object, &alike, mask_range(&alike), tainted};
    find_offsets(machine, frame, &part);
    access_part(machine, frame, &part, loaded);
    if (op->kind == OP_LOAD && !(object->info.space == PTX_LOCAL && op->size == 8))
        machine->code->blend(machine->result, &(Lanes){loaded, chunk_bytes(op->size == 8), op->size == 8}, &alike,
                             part.range);
}

static void access_sorted(Machine *machine, const Frame *frame, const Op *op, bool *tainted)
{
    LaneMask rest = frame->mask;
    if (frame->values[op->inputs[0]].tainted) {
        LaneMask undefined = undefined_announce(machine, frame, op, 0, USE_AS_ADDRESS);
        mask_subtract(&rest, &undefined);
    }
    memset(machine->result, POISON_BYTE, machine->padded * 8);
    while (!mask_is_empty(&rest)) access_some(machine, frame, op, &rest, tainted);
}

static void access_whole(Machine *machine, Frame *frame, const Part *part)
{
    const Op *op = part->op;
    Value *result = &frame->values[op->result];
    bool direct = op->kind == OP_LOAD && !(part->object->info.space == PTX_LOCAL && op->size == 8) &&
                  !is_shielded(frame, op->result) && op->result != op->inputs[0];
    access_part(machine, frame, part, direct ? result->varying : machine->result);
    if (direct && !*part->tainted) {
        value_use_varying(result);
        result->tainted = false;
        return;
    }
    if (direct) memcpy(machine->result, result->varying, machine->padded * (op->size == 8 ? 8 : 4));
    execute_assign(machine, frame, op->result, false, *part->tainted ? machine->taints : NULL);
}

// All lanes load one defined element, so the result is uniform too. Returns false for any other access.
static bool load_uniform(Machine *machine, Frame *frame, const Part *part, uint64_t address)
{
    const Op *op = part->op;
    const MemoryObject *object = part->object;
    AccessFault fault;
    if (op->kind != OP_LOAD || input_lanes(frame, op, 0)->step || find_fault(op, object, address, &fault) ||
        object->info.space == PTX_LOCAL)
        return false;
    uint32_t offset = address - object->info.address;
    if (object->undefined_bytes && bytes_read(object->states + offset, op->size)) return false;
    for (int chunk = part->range.first; chunk < part->range.end; chunk++)
        machine->code->fill(machine->offsets + chunk * CHUNK_LANES, false, offset);
    announce(machine, frame, part);
    execute_assign_uniform(machine, frame, op->result, bytes_read(object->bytes + offset, op->size));
    return true;
}

static void access_any(Machine *machine, Frame *frame, const Op *op)
{
    bool tainted = false, defined_address = !frame->values[op->inputs[0]].tainted;
    uint64_t address = address_of(frame, op, mask_first(&frame->mask));
    MemoryObject *object = frame->usage->objects[op->access];
    if (!object || !object->bytes || address - object->info.address >= object->info.size)
        object = access_find_object(machine, address);
    Part whole = {op, object, &frame->mask, frame->range, &tainted};
    if (defined_address && load_uniform(machine, frame, &whole, address)) return;
    if (defined_address && find_offsets(machine, frame, &whole)) {
        access_whole(machine, frame, &whole);
        return;
    }
    access_sorted(machine, frame, op, &tainted);
    execute_assign(machine, frame, op->result, false, tainted ? machine->taints : NULL);
}

// Only another block can change a flag in global memory.
static void count_poll(Machine *machine, const Frame *frame, const Op *op)
{
    const MemoryObject *object = frame->usage->objects[op->access];
    if (!object || object->info.space != PTX_GLOBAL || dim3_volume(machine->launch->grid) == 1) return;
    BlockState *block = &machine->block;
    Poll poll = {op, lanes_get(&frame->values[op->result].lanes, mask_first(&frame->mask)), frame->lane_count,
                 machine_stored_bytes(machine)};
    block->same_polls = memcmp(&poll, &block->last_poll, sizeof poll) == 0 ? block->same_polls + 1 : 0;
    block->last_poll = poll;
}

void access_execute(Machine *machine, Frame *frame, const Op *op)
{
    access_any(machine, frame, op);
    if (!op->may_signal || !op->result) return;
    frame->polled = true;
    count_poll(machine, frame, op);
    machine->now.clock++;
    ANNOUNCE(machine, acquire, &frame->mask);
}
