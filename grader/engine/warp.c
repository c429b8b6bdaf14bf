// Operations in which lanes see one another's values. The scheduler has already brought the lanes together.
#include "engine/machine.h"

// The running lanes of `lane`'s warp that its member mask names.
static uint32_t companions(const Frame *frame, const Op *op, int lane)
{
    return frame->mask.warps[lane / WARP_LANES] & input_get(frame, op, 3, lane);
}

LaneMask warp_members(const Frame *frame, const Op *op, const LaneMask *mask)
{
    LaneMask members = mask_none(mask);
    FOR_EACH_LANE (lane, mask) members.warps[lane / WARP_LANES] |= input_get(frame, op, 3, lane);
    return members;
}

void warp_synchronise(Machine *machine, const Frame *frame, const Op *op, const LaneMask *mask, const LaneMask *present)
{
    machine->now.clock++;
    for (int warp = 0; warp < 2 * mask->word_count; warp++) {
        for (uint32_t rest = mask->warps[warp]; rest;) {
            int first = __builtin_ctz(rest);
            uint32_t together =
                (input_get(frame, op, 3, warp * WARP_LANES + first) & present->warps[warp]) | 1u << first;
            ANNOUNCE(machine, warp_sync, warp, together);
            rest &= ~together;
        }
    }
}

int warp_shuffle_source(const Frame *frame, const Op *op, int lane, bool *in_range)
{
    int own = lane % WARP_LANES, operand = input_get(frame, op, 1, lane) & 31;
    uint32_t packed = input_get(frame, op, 2, lane);
    int segment = packed >> 8 & 31, lowest = own & segment, bound = lowest | (packed & 31 & ~segment), source;
    switch (op->instruction->mode) {
    case PTX_UP: source = own - operand; break;
    case PTX_DOWN: source = own + operand; break;
    case PTX_BFLY: source = own ^ operand; break;
    default: source = lowest | (operand & ~segment);
    }
    *in_range = op->instruction->mode == PTX_UP ? source >= bound : source <= bound;
    return *in_range ? lane - own + source : lane;
}

static Taint absent_lane_taint(Machine *machine, const Op *op, int lane)
{
    UndefinedOrigin origin = undefined_origin(machine, op, lane);
    origin.from_absent_lane = true;
    return taint_of(0xf, memory_add_origin(machine->memory, &origin));
}

static void shuffle(Machine *machine, Frame *frame, const Op *op)
{
    Taint any = 0, absent = 0;
    bool tainted = frame->values[op->inputs[0]].tainted;
    FOR_EACH_LANE (lane, &frame->mask) {
        bool in_range;
        int source = warp_shuffle_source(frame, op, lane, &in_range);
        uint32_t value = in_range;
        Taint taint = 0;
        if (!op->gives_predicate && mask_has(&frame->mask, source)) {
            value = input_get(frame, op, 0, source);
            taint = tainted ? undefined_input(machine, frame, op, 0, source) : 0;
        } else if (!op->gives_predicate) {
            value = 0;
            taint = absent = absent ?: absent_lane_taint(machine, op, lane);
        }
        lanes_put(machine->result, false, lane, value);
        any |= machine->taints[lane] = taint;
    }
    execute_assign(machine, frame, op->result, false, any ? machine->taints : NULL);
}

static LaneMask true_lanes(Machine *machine, const Frame *frame, const Op *op)
{
    if (frame->values[op->inputs[0]].tainted) undefined_announce(machine, frame, op, 0, USE_IN_BRANCH);
    LaneMask holds = mask_none(&frame->mask);
    machine->code->select(&holds, input_lanes(frame, op, 0), &frame->mask, frame->range);
    return holds;
}

static uint32_t vote(const Op *op, uint32_t voters, uint32_t ballot)
{
    switch (op->instruction->mode) {
    case PTX_ALL: return ballot == voters;
    case PTX_ANY: return ballot != 0;
    case PTX_UNI: return ballot == voters || !ballot;
    default: return ballot;
    }
}

static uint32_t match(const Frame *frame, const Op *op, int lane)
{
    uint32_t members = companions(frame, op, lane), same = 0;
    for (uint32_t rest = members; rest; rest &= rest - 1) {
        int other = lane / WARP_LANES * WARP_LANES + __builtin_ctz(rest);
        if (input_get(frame, op, 0, other) == input_get(frame, op, 0, lane)) same |= rest & -rest;
    }
    if (op->gives_predicate) return same == members;
    return op->instruction->mode == PTX_ANY || same == members ? same : 0;
}

static void reduce_at_barrier(Machine *machine, Frame *frame, const Op *op)
{
    LaneMask holds = true_lanes(machine, frame, op);
    int count = mask_count(&holds);
    PtxMode mode = op->instruction->mode;
    execute_assign_uniform(machine, frame, op->result,
                           mode == PTX_MODE_POPC ? count
                           : mode == PTX_MODE_OR ? count > 0
                                                 : count == frame->lane_count);
}

static void check_own_masks(Machine *machine, const Frame *frame, const Op *op)
{
    if (!input_lanes(frame, op, 3)->step && input_get(frame, op, 3, 0) == UINT32_MAX) return;
    FOR_EACH_LANE (lane, &frame->mask) {
        if (input_get(frame, op, 3, lane) >> lane % WARP_LANES & 1) continue;
        ANNOUNCE(machine, absence,
                 &(Absence){ABSENCE_FROM_OWN_MASK, &op->place, &op->place, lane, lane, frame->lane_count});
        return;
    }
}

void warp_execute(Machine *machine, Frame *frame, const Op *op)
{
    if (op->kind >= OP_WARP_SYNC && op_waits(op)) check_own_masks(machine, frame, op);
    switch (op->kind) {
    case OP_BARRIER:
        machine->counts.barriers += frame->lane_count;
        if (op->result) reduce_at_barrier(machine, frame, op);
        return;
    case OP_GRID_BARRIER: return;
    case OP_WARP_SYNC: warp_synchronise(machine, frame, op, &frame->mask, &frame->mask); return;
    case OP_SHUFFLE: shuffle(machine, frame, op); return;
    case OP_VOTE: {
        LaneMask holds = true_lanes(machine, frame, op);
        FOR_EACH_LANE (lane, &frame->mask) {
            uint32_t voters = companions(frame, op, lane);
            lanes_put(machine->result, false, lane, vote(op, voters, holds.warps[lane / WARP_LANES] & voters));
        }
        break;
    }
    case OP_MATCH:
        FOR_EACH_LANE (lane, &frame->mask) lanes_put(machine->result, false, lane, match(frame, op, lane));
        break;
    default:
        FOR_EACH_LANE (lane, &frame->mask)
            lanes_put(machine->result, false, lane, frame->mask.warps[lane / WARP_LANES]);
    }
    execute_assign(machine, frame, op->result, false, NULL);
}
