// Runs operations for the lanes that the scheduler chose. A value that is the same in all of them is computed once,
// and a result is written without regard to the mask unless parked lanes still need the register.
#include "engine/addresses.h"
#include "engine/machine.h"

// A GPU's clock has no meaning here; this one is repeatable, and lets a loop that waits on it end soon.
enum { TICKS_PER_INSTRUCTION = 512 };

static const ChunkRange one_chunk = {0, 1};

static void copy_lanes(const Machine *machine, void *to, const Lanes *from, ChunkRange range)
{
    machine->code->ops[from->wide ? LANE_MOVE_64 : LANE_MOVE_32](to, from, from, from, range);
}

static void assign_taints(const Machine *machine, const Frame *frame, Value *value, const Taint *taints, bool shielded)
{
    if (!taints && (!shielded || !value->tainted)) {
        value->tainted = false;
        return;
    }
    if (!value->tainted) memset(value->taints, 0, machine->padded * sizeof(Taint));
    value->tainted = true;
    if (!shielded) {
        int first = frame->range.first * CHUNK_LANES;
        memcpy(value->taints + first, taints + first, (frame->range.end * CHUNK_LANES - first) * sizeof(Taint));
        return;
    }
    FOR_EACH_LANE (lane, &frame->mask) value->taints[lane] = taints ? taints[lane] : 0;
}

void execute_assign(Machine *machine, Frame *frame, Reg reg, bool uniform, const Taint *taints)
{
    if (!reg) return;
    Value *value = &frame->values[reg];
    bool wide = value->lanes.wide, shielded = is_shielded(frame, reg);
    Lanes result = {machine->result, uniform ? 0 : chunk_bytes(wide), wide};
    if (uniform && !shielded) {
        copy_lanes(machine, value->uniform, &result, one_chunk);
        value_use_uniform(value);
    } else if (!shielded) {
        copy_lanes(machine, value->varying, &result, frame->range);
        value_use_varying(value);
    } else {
        if (!value->lanes.step)
            copy_lanes(machine, value->varying, &value->lanes, (ChunkRange){0, machine->padded / CHUNK_LANES});
        machine->code->blend(value->varying, &result, &frame->mask, frame->range);
        value_use_varying(value);
    }
    assign_taints(machine, frame, value, taints, shielded);
}

static uint64_t compute_lane(const Frame *frame, const Op *op, int lane)
{
    uint64_t inputs[OP_MAX_INPUTS];
    for (int i = 0; i < OP_MAX_INPUTS; i++) inputs[i] = input_get(frame, op, i, lane);
    if (op->kind == OP_COMPUTE) return op->scalar(op->instruction, inputs);
    int spare_bits = 64 - 8 * op->size, shift = 8 * op->offset;
    if (op->kind == OP_INSERT) {
        uint64_t field = UINT64_MAX >> spare_bits << shift;
        return (inputs[0] & ~field) | (inputs[1] << shift & field);
    }
    uint64_t top = inputs[0] >> shift << spare_bits;
    return op->is_signed ? (uint64_t)((int64_t)top >> spare_bits) : top >> spare_bits;
}

// The general case of an operation that only computes.
static void compute(Machine *machine, Frame *frame, const Op *op)
{
    bool uniform = true, tainted = false, wide = frame->values[op->result].lanes.wide;
    for (int i = 0; i < OP_MAX_INPUTS; i++) {
        uniform &= !input_lanes(frame, op, i)->step;
        tainted |= frame->values[op->inputs[i]].tainted;
    }
    if (op->lane_op) {
        machine->code->ops[op->lane_op](machine->result, input_lanes(frame, op, 0), input_lanes(frame, op, 1),
                                        input_lanes(frame, op, 2), uniform ? one_chunk : frame->range);
    } else if (uniform) {
        machine->code->fill(machine->result, wide, compute_lane(frame, op, 0));
    } else {
        FOR_EACH_LANE (lane, &frame->mask) lanes_put(machine->result, wide, lane, compute_lane(frame, op, lane));
    }
    execute_assign(machine, frame, op->result, uniform, tainted ? undefined_propagate(machine, frame, op) : NULL);
}

void execute_assign_uniform(Machine *machine, Frame *frame, Reg reg, uint64_t bits)
{
    Value *value = &frame->values[reg];
    bool shielded = is_shielded(frame, reg);
    machine->code->fill(shielded ? machine->result : value->uniform, value->lanes.wide, bits);
    if (shielded) {
        execute_assign(machine, frame, reg, true, NULL);
    } else {
        value_use_uniform(value);
        value->tainted = false;
    }
}

static void call_function(Machine *machine, const Op *op, uint64_t address, const LaneMask *mask)
{
    const PtxModule *module = machine->launch->module;
    uint64_t index = address - FUNCTION_START;
    if (index >= (uint64_t)module->function_count || module->functions[index].is_kernel) {
        RefusedAccess jump = {&op->place, ACCESS_READ, FAULT_WILD, NULL,    mask_first(mask),
                              1,          8,           address,    address, address};
        ANNOUNCE(machine, refused_access, &jump);
        machine->end = LAUNCH_ILLEGAL_ADDRESS;
        return;
    }
    const PtxFunction *function = &module->functions[index];
    if (!function->is_defined) {
        machine_stop(machine, LAUNCH_UNSUPPORTED, &op->place, mask_first(mask), function->source_name);
        return;
    }
    bool traced = machine->launch->trace && tracer_wants_launch(machine->launch->trace, machine->launch->index);
    Frame *callee = frame_enter(machine, engine_routine(machine->engine, module, function, traced), &op->place);
    if (!callee) return;
    schedule_run(machine, callee, mask);
    frame_leave(machine, callee);
}

// Lanes may call different functions through one pointer; those with the same one go together.
static void call(Machine *machine, Frame *frame, const Op *op)
{
    if (frame->values[op->inputs[0]].tainted) undefined_announce(machine, frame, op, 0, USE_AS_ADDRESS);
    g_autofree uint64_t *arguments = g_memdup2(machine->arguments, op->size * sizeof(uint64_t));
    for (LaneMask rest = frame->mask; !mask_is_empty(&rest) && machine->end == LAUNCH_FINISHED;) {
        uint64_t address = input_get(frame, op, 0, mask_first(&rest));
        LaneMask same = mask_none(&rest);
        FOR_EACH_LANE (lane, &rest)
            if (input_get(frame, op, 0, lane) == address) mask_add(&same, lane);
        mask_subtract(&rest, &same);
        memcpy(machine->arguments, arguments, op->size * sizeof(uint64_t));
        call_function(machine, op, address, &same);
    }
}

static void execute_op(Machine *machine, Frame *frame, const Op *op)
{
    switch (op->kind) {
    case OP_MOVE ... OP_LAST_PURE: compute(machine, frame, op); break;
    case OP_LOAD ... OP_ATOMIC: access_execute(machine, frame, op); break;
    case OP_BARRIER ... OP_ACTIVE_MASK: warp_execute(machine, frame, op); break;
    case OP_CLOCK:
        execute_assign_uniform(machine, frame, op->result, machine->block.span * TICKS_PER_INSTRUCTION);
        break;
    case OP_IS_COOPERATIVE: execute_assign_uniform(machine, frame, op->result, machine->launch->is_cooperative); break;
    case OP_ARGUMENT: machine->arguments[op->offset] = input_get(frame, op, 0, mask_first(&frame->mask)); break;
    case OP_CALL: call(machine, frame, op); break;
    case OP_TRAP: machine_stop(machine, LAUNCH_TRAPPED, &op->place, mask_first(&frame->mask), NULL); break;
    case OP_UNSUPPORTED:
        machine_stop(machine, LAUNCH_UNSUPPORTED, &op->place, mask_first(&frame->mask), op->name);
        break;
    default: services_execute(machine, frame, op);
    }
}

static const Op *execute_traced_block(Machine *machine, Frame *frame, const Op *op)
{
    for (; op->kind < OP_JUMP; op++) {
        tracer_before(machine, frame, op);
        execute_op(machine, frame, op);
        tracer_after(machine, frame, op);
        if (machine->end != LAUNCH_FINISHED) return NULL;
    }
    return op;
}

const Op *execute_block(Machine *machine, Frame *frame, const BasicBlock *block)
{
    const Op *op = BLOCK_OP(block, 0);
    if (machine->trace) return execute_traced_block(machine, frame, op);
    Value *values = frame->values;
    const LaneFunction *functions = machine->code->ops;
    const bool has_parked = frame->groups->len;
    for (; op->kind < OP_JUMP; op++) {
        const Value *a = &values[op->inputs[0]], *b = &values[op->inputs[1]], *c = &values[op->inputs[2]];
        if (!op->lane_op || (a->tainted | b->tainted | c->tainted) || (has_parked && is_shielded(frame, op->result))) {
            (op_is_access(op) ? access_execute : execute_op)(machine, frame, op);
            if (machine->end != LAUNCH_FINISHED) return NULL;
            continue;
        }
        Value *result = &values[op->result];
        if (a->lanes.step | b->lanes.step | c->lanes.step) {
            functions[op->lane_op](result->varying, &a->lanes, &b->lanes, &c->lanes, frame->range);
            value_use_varying(result);
        } else {
            functions[op->lane_op](result->uniform, &a->lanes, &b->lanes, &c->lanes, one_chunk);
            value_use_uniform(result);
        }
        result->tainted = false;
    }
    return op;
}
