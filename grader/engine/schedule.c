// Decides which of a block's lanes run next. Lanes that branch apart form groups, and the group at the earliest basic
// block runs first, so groups meet again where their paths do. Each operation then serves as many lanes as it can.
#include "engine/machine.h"

// A loop lets parked lanes go first after this many laps, or it could wait for them for ever.
enum { POLLING_LAPS = 2, PLAIN_LAPS = 1 << 14, NO_BLOCK = INT32_MAX };
// A block lets other blocks go first after finding a flag unchanged this often.
enum { PATIENT_POLLS = 256 };

#define GROUP(frame, index) (&g_array_index((frame)->groups, Group, index))
#define FOR_EACH_GROUP(group, frame)                    \
    for (Group *group = (Group *)(frame)->groups->data; \
         (frame)->groups->len && group < GROUP(frame, (frame)->groups->len); group++)

static const Op *first_op(const Frame *frame, int block)
{
    return BLOCK_OP(ROUTINE_BLOCK(frame->routine, block), 0);
}

static bool waits_at_barrier(const Frame *frame, const Group *group)
{
    return group->state == GROUP_WAITING && first_op(frame, group->block)->kind == OP_BARRIER;
}

static void run_lanes(Frame *frame, const LaneMask *mask)
{
    frame->mask = *mask;
    frame->range = mask_range(mask);
    frame->lane_count = mask_count(mask);
}

static void account_for(Frame *frame, const Group *group)
{
    const BasicBlock *block = ROUTINE_BLOCK(frame->routine, group->block);
    for (int word = 0; word < frame->routine->live_words; word++) frame->shielded[word] |= block->live_in[word];
    if (group->state == GROUP_READY || group->state == GROUP_RELEASED)
        frame->first_ready = MIN(frame->first_ready, group->block);
    frame->others_may_write_shared |= block->shared_write_ahead && BLOCK_OP(block, 0)->kind != OP_BARRIER;
}

static void account_for_all(Frame *frame)
{
    memset(frame->shielded, 0, frame->routine->live_words * sizeof(uint64_t));
    frame->first_ready = NO_BLOCK;
    frame->others_may_write_shared = false;
    FOR_EACH_GROUP (group, frame) account_for(frame, group);
}

static void park(Frame *frame, const LaneMask *mask, int block, GroupState state)
{
    FOR_EACH_GROUP (group, frame) {
        if (group->block != block) continue;
        mask_join(&group->mask, mask);
        if (group->state != GROUP_RELEASED) group->state = state;
        account_for(frame, group);
        return;
    }
    g_array_set_size(frame->groups, frame->groups->len + 1);
    Group *group = GROUP(frame, frame->groups->len - 1);
    *group = (Group){*mask, block, state};
    account_for(frame, group);
}

static void retire(Machine *machine, const LaneMask *mask, const Place *place)
{
    if (machine->depth > 1 || machine->block.returned_at) return;
    machine->block.returned_at = place;
    machine->block.returned_lane = mask_first(mask);
}

static Group *earliest(const Frame *frame, bool (*qualifies)(const Frame *, const Group *))
{
    Group *found = NULL;
    FOR_EACH_GROUP (group, frame)
        if (qualifies(frame, group) && (!found || group->block < found->block)) found = group;
    return found;
}

static bool can_run(G_GNUC_UNUSED const Frame *frame, const Group *group)
{
    return group->state == GROUP_READY || group->state == GROUP_RELEASED;
}

static bool waits_for_warp(const Frame *frame, const Group *group)
{
    return group->state == GROUP_WAITING && !waits_at_barrier(frame, group);
}

static void announce_absence(Machine *machine, const Frame *frame, AbsenceKind kind, const Group *present,
                             const LaneMask *absent, const Place *absent_place)
{
    Absence absence = {kind,
                       &first_op(frame, present->block)->place,
                       absent_place,
                       mask_first(&present->mask),
                       mask_first(absent),
                       mask_count(&present->mask)};
    machine->block.barrier_skipped = true;
    ANNOUNCE(machine, absence, &absence);
}

// Whether lanes at the earlier of two blocks can never come to the later.
static bool are_alternatives(const Frame *frame, int earlier, int later)
{
    g_autofree uint64_t *reached = g_new0(uint64_t, frame->routine->blocks->len / 64 + 1);
    flow_reach(frame->routine, earlier, reached);
    return earlier < later && !bits_have(reached, later);
}

// Those that it waits for have returned, or wait elsewhere. Only at another __syncwarp() is that allowed.
static void release_warp(Machine *machine, Frame *frame, Group *waiting)
{
    const Op *op = first_op(frame, waiting->block);
    LaneMask members = warp_members(frame, op, &waiting->mask), synchronising = mask_none(&members);
    FOR_EACH_GROUP (group, frame) {
        LaneMask named = group->mask;
        mask_intersect(&named, &members);
        if (mask_is_empty(&named)) continue;
        const Op *there = first_op(frame, group->block);
        if (there->kind == OP_BARRIER)
            announce_absence(machine, frame, ABSENCE_SKIPPED_WARP, waiting, &named, &there->place);
        if (op->kind != OP_WARP_SYNC && there->kind == op->kind &&
            are_alternatives(frame, waiting->block, group->block))
            machine_stop(machine, LAUNCH_UNSUPPORTED, &op->place, mask_first(&waiting->mask),
                         "a shuffle or a vote that joins the two arms of a branch");
        if (op->kind != OP_WARP_SYNC || there->kind != OP_WARP_SYNC) continue;
        mask_join(&synchronising, &group->mask);
        group->state = GROUP_RELEASED;
    }
    if (op->kind == OP_WARP_SYNC) warp_synchronise(machine, frame, op, &waiting->mask, &synchronising);
    waiting->state = GROUP_RELEASED;
}

static void pass_barrier(Machine *machine, Frame *frame, const Group *present)
{
    const Place *place = &first_op(frame, present->block)->place;
    if (machine->block.returned_at && !machine->block.barrier_skipped)
        ANNOUNCE(machine, absence,
                 &(Absence){ABSENCE_RETURNED, place, machine->block.returned_at, mask_first(&present->mask),
                            machine->block.returned_lane, mask_count(&present->mask)});
    Moment *now = &machine->now;
    now->barrier_clock = ++now->clock;
    now->barriers_passed++;
    now->last_barrier = place->at;
    ANNOUNCE(machine, barrier);
}

// Every group waits at a barrier. Hardware would let them all go on, so they do.
static void release_barrier(Machine *machine, Frame *frame, Group *first)
{
    mask_subtract(&frame->passed, &first->mask);
    if (!mask_is_empty(&frame->passed) && frame->groups->len == 1)
        announce_absence(machine, frame, ABSENCE_SKIPPED, first, &frame->passed, frame->passed_at);
    FOR_EACH_GROUP (group, frame) {
        if (group != first)
            announce_absence(machine, frame, ABSENCE_SKIPPED, first, &group->mask,
                             &first_op(frame, group->block)->place);
        group->state = GROUP_RELEASED;
    }
    pass_barrier(machine, frame, first);
    frame->barrier_block = -1;
    frame->passed = mask_none(&frame->passed);
    frame->passed_at = NULL;
}

static bool waits_for_grid(G_GNUC_UNUSED const Frame *frame, const Group *group)
{
    return group->state == GROUP_AT_GRID_BARRIER;
}

static void wait_for_blocks(Machine *machine, BlockWait wait, const Place *place, const LaneMask *mask)
{
    machine->block.wait = wait;
    machine->block.waits_at = place;
    machine->block.waiting_lane = mask_first(mask);
}

static void wake_someone(Machine *machine, Frame *frame)
{
    bool woken = false;
    FOR_EACH_GROUP (group, frame) {
        if (group->state != GROUP_YIELDED) continue;
        group->state = GROUP_READY;
        woken = true;
    }
    if (woken) return;
    Group *waiting = earliest(frame, waits_for_warp);
    if (waiting)
        release_warp(machine, frame, waiting);
    else if ((waiting = earliest(frame, waits_at_barrier)))
        release_barrier(machine, frame, waiting);
    else if ((waiting = earliest(frame, waits_for_grid)))
        wait_for_blocks(machine, WAIT_GRID_BARRIER, &first_op(frame, waiting->block)->place, &waiting->mask);
}

// Makes a parked group the running one. Returns its block, or NO_BLOCK if every lane has returned or waits for
// other blocks.
static int resume(Machine *machine, Frame *frame)
{
    if (!frame->groups->len) return NO_BLOCK;
    Group *next = earliest(frame, can_run);
    if (!next) {
        wake_someone(machine, frame);
        next = earliest(frame, can_run);
    }
    if (!next) return NO_BLOCK;
    int block = next->block;
    frame->released = next->state == GROUP_RELEASED;
    run_lanes(frame, &next->mask);
    *next = *GROUP(frame, frame->groups->len - 1);
    g_array_set_size(frame->groups, frame->groups->len - 1);
    account_for_all(frame);
    return block;
}

static void note_waiting_at_barrier(Frame *frame, int block)
{
    if (frame->barrier_block >= 0) return;
    frame->barrier_block = block;
    if (frame->reach_of == block) return;
    frame->reach_of = block;
    memset(frame->after_barrier, 0, (frame->routine->blocks->len / 64 + 1) * sizeof(uint64_t));
    flow_reach(frame->routine, block, frame->after_barrier);
}

// Whether the running lanes must stop at the operation that begins `block`.
static bool must_wait(Machine *machine, Frame *frame, int block)
{
    const Op *op = first_op(frame, block);
    if (op->kind == OP_BARRIER) {
        if (frame->groups->len)
            note_waiting_at_barrier(frame, block);
        else
            pass_barrier(machine, frame, &(Group){frame->mask, block, GROUP_READY});
        return frame->groups->len;
    }
    if (op->kind == OP_GRID_BARRIER) {
        if (!machine->launch->is_cooperative)
            machine_stop(machine, LAUNCH_UNCOOPERATIVE, &op->place, mask_first(&frame->mask), NULL);
        else if (machine->depth > 1)
            machine_stop(machine, LAUNCH_UNSUPPORTED, &op->place, mask_first(&frame->mask),
                         "grid.sync() in a recursive or indirect call");
        return true;
    }
    if (!frame->groups->len) return false;
    LaneMask members = warp_members(frame, op, &frame->mask);
    FOR_EACH_GROUP (group, frame) {
        LaneMask named = group->mask;
        mask_intersect(&named, &members);
        if (!mask_is_empty(&named)) return true;
    }
    return false;
}

// Lanes that only return have not gone round a barrier; those that join the code after it have.
static void note_passing(Frame *frame, int block)
{
    const Op *op = first_op(frame, block);
    if (block <= frame->barrier_block || !bits_have(frame->after_barrier, block) || op->kind == OP_RETURN) return;
    mask_join(&frame->passed, &frame->mask);
    if (!frame->passed_at) frame->passed_at = &op->place;
}

// Returns the block that the lanes left running go to.
static int branch(Machine *machine, Frame *frame, const Op *op)
{
    const Value *condition = &frame->values[op->inputs[0]];
    if (condition->tainted) undefined_announce(machine, frame, op, 0, USE_IN_BRANCH);
    if (!condition->lanes.step) return op->targets[!(lanes_get(&condition->lanes, 0) & 1)];

    LaneMask sides[2] = {mask_none(&frame->mask), frame->mask};
    machine->code->select(&sides[0], &condition->lanes, &frame->mask, frame->range);
    ANNOUNCE(machine, branch, &op->place, &frame->mask, &sides[0]);
    mask_subtract(&sides[1], &sides[0]);
    for (int side = 0; side < 2; side++)
        if (mask_is_empty(&sides[side])) return op->targets[!side];

    int later = op->targets[1] > op->targets[0];
    if (first_op(frame, op->targets[!later])->kind == OP_RETURN) later = !later;
    if (first_op(frame, op->targets[later])->kind == OP_RETURN)
        retire(machine, &sides[later], &op->place);
    else
        park(frame, &sides[later], op->targets[later], GROUP_READY);
    run_lanes(frame, &sides[!later]);
    return op->targets[!later];
}

static void count_step(Machine *machine, const Frame *frame, const Place *place)
{
    machine->block.steps += frame->range.end - frame->range.first;
    if (machine->block.steps > machine->launch->budget.block_steps)
        machine_stop_endless(machine, place, mask_first(&frame->mask));
}

static bool should_yield(Frame *frame)
{
    if (!frame->groups->len || ++frame->laps < (frame->polled ? POLLING_LAPS : PLAIN_LAPS)) return false;
    frame->laps = 0;
    frame->polled = false;
    return true;
}

// Follows a block's last operation, and returns the block to run next, whichever lanes that is for.
static int go_on(Machine *machine, Frame *frame, int block, const Op *end)
{
    if (end->kind == OP_RETURN) {
        retire(machine, &frame->mask, &end->place);
        return resume(machine, frame);
    }
    int next = end->kind == OP_BRANCH ? branch(machine, frame, end) : end->targets[0];
    GroupState state = GROUP_READY;
    if (next <= block) {
        count_step(machine, frame, &end->place);
        if (machine->block.same_polls > PATIENT_POLLS && machine->depth == 1) {
            park(frame, &frame->mask, next, GROUP_YIELDED);
            wait_for_blocks(machine, WAIT_POLLING, &end->place, &frame->mask);
            return NO_BLOCK;
        }
        if (should_yield(frame)) state = GROUP_YIELDED;
    }
    if (next < frame->first_ready && state == GROUP_READY) return next;
    park(frame, &frame->mask, next, state);
    return resume(machine, frame);
}

static void run_from(Machine *machine, Frame *frame, int index)
{
    while (index != NO_BLOCK && machine->end == LAUNCH_FINISHED) {
        const BasicBlock *block = ROUTINE_BLOCK(frame->routine, index);
        if (op_waits(BLOCK_OP(block, 0)) && !frame->released && must_wait(machine, frame, index)) {
            park(frame, &frame->mask, index,
                 BLOCK_OP(block, 0)->kind == OP_GRID_BARRIER ? GROUP_AT_GRID_BARRIER : GROUP_WAITING);
            index = resume(machine, frame);
            continue;
        }
        frame->released = false;
        if (frame->barrier_block >= 0) note_passing(frame, index);
        frame->usage->lanes[index] += frame->lane_count;
        machine->block.span += block->ops->len;
        const Op *end = execute_block(machine, frame, block);
        if (!end) return;
        if (machine->trace && end->kind == OP_BRANCH) tracer_branch(machine, frame, block);
        index = go_on(machine, frame, index, end);
    }
}

void schedule_run(Machine *machine, Frame *frame, const LaneMask *mask)
{
    g_array_set_size(frame->groups, 0);
    account_for_all(frame);
    run_lanes(frame, mask);
    frame->barrier_block = -1;
    frame->passed = mask_none(mask);
    frame->passed_at = NULL;
    frame->laps = 0;
    frame->polled = frame->released = false;
    count_step(machine, frame, &first_op(frame, 0)->place);
    run_from(machine, frame, 0);
}

void schedule_resume(Machine *machine, Frame *frame)
{
    FOR_EACH_GROUP (group, frame)
        if (machine->block.wait == WAIT_GRID_BARRIER) group->state = GROUP_RELEASED;
    machine->block.wait = WAIT_NONE;
    machine->block.same_polls = 0;
    run_from(machine, frame, resume(machine, frame));
}
