// Control flow: tidying a routine's blocks, and what is live where.
#include "engine/code.h"

// Of live sets, in 64-bit words.
enum { LIVE_WORD_LIMIT = 1 << 22 };

void flow_reach(const Routine *routine, int block, uint64_t *reached)
{
    g_autofree int *pending = g_new(int, routine->blocks->len + 1);
    int count = 0;
    for (pending[count++] = block; count;) {
        const Op *end = BLOCK_END(ROUTINE_BLOCK(routine, pending[count - 1]));
        count--;
        for (int side = 0; side < op_target_count(end); side++) {
            if (bits_have(reached, end->targets[side])) continue;
            bits_add(reached, end->targets[side]);
            pending[count++] = end->targets[side];
        }
    }
}

// Backward jumps are left alone: the block that holds one is where a loop's lanes come together again.
static void skip_empty_blocks(Routine *routine)
{
    for (int index = routine->blocks->len - 1; index >= 0; index--) {
        Op *end = BLOCK_END(ROUTINE_BLOCK(routine, index));
        for (int side = 0; side < op_target_count(end); side++) {
            int target = end->targets[side];
            const Op *first = BLOCK_OP(ROUTINE_BLOCK(routine, target), 0);
            if (first->kind == OP_JUMP && first->targets[0] > target) end->targets[side] = first->targets[0];
        }
    }
}

// Keeps the blocks in `kept`, and after block i adds one that only jumps to latch_of[i], where that is not -1.
static void rebuild(Routine *routine, const uint64_t *kept, const int *latch_of)
{
    int count = routine->blocks->len, next = 0;
    g_autofree BasicBlock *old = g_array_steal(routine->blocks, NULL);
    g_autofree int *position = g_new(int, count), *latch = g_new0(int, count);
    for (int i = 0; i < count; i++) {
        position[i] = next;
        next += bits_have(kept, i);
        if (latch_of && latch_of[i] >= 0) latch[latch_of[i]] = next++;
    }
    for (int i = 0; i < count; i++) {
        if (!bits_have(kept, i)) {
            g_array_unref(old[i].ops);
            continue;
        }
        Op *end = BLOCK_END(&old[i]);
        for (int side = 0; side < op_target_count(end); side++) {
            int target = end->targets[side];
            end->targets[side] = target <= i && latch[target] ? latch[target] : position[target];
        }
        g_array_append_val(routine->blocks, old[i]);
        if (!latch_of || latch_of[i] < 0) continue;
        Op jump = {.kind = OP_JUMP, .targets = {position[latch_of[i]]}, .place = end->place};
        int added = routine_add_block(routine);
        g_array_append_val(ROUTINE_BLOCK(routine, added)->ops, jump);
    }
}

static uint64_t *reachable_blocks(const Routine *routine)
{
    uint64_t *reached = g_new0(uint64_t, routine->blocks->len / 64 + 1);
    flow_reach(routine, 0, reached);
    bits_add(reached, 0);
    return reached;
}

// Joins a block to the one before it, if that is the only way in.
static void join_chains(Routine *routine)
{
    g_autofree uint64_t *kept = reachable_blocks(routine);
    g_autofree int *entries = g_new0(int, routine->blocks->len);
    for (guint i = 0; i < routine->blocks->len; i++) {
        const Op *end = BLOCK_END(ROUTINE_BLOCK(routine, i));
        for (int side = 0; side < op_target_count(end) && bits_have(kept, i); side++) entries[end->targets[side]]++;
    }
    BasicBlock *previous = ROUTINE_BLOCK(routine, 0);
    for (int i = 1; i < (int)routine->blocks->len; i++) {
        if (!bits_have(kept, i)) continue;
        BasicBlock *block = ROUTINE_BLOCK(routine, i);
        const Op *end = BLOCK_END(previous);
        if (end->kind != OP_JUMP || end->targets[0] != i || entries[i] > 1 || op_waits(BLOCK_OP(block, 0))) {
            previous = block;
            continue;
        }
        g_array_set_size(previous->ops, previous->ops->len - 1);
        g_array_append_vals(previous->ops, block->ops->data, block->ops->len);
        kept[i / 64] &= ~(UINT64_C(1) << i % 64);
    }
    rebuild(routine, kept, NULL);
}

// Where several edges lead back to a loop's head, as with `continue`, they get one block at the loop's end to meet
// in. Otherwise the lanes on the first edge would run whole iterations ahead of the rest.
static void add_latches(Routine *routine)
{
    int count = routine->blocks->len;
    g_autofree int *edges = g_new0(int, count), *last = g_new(int, count), *latch_of = g_new(int, count);
    for (int i = 0; i < count; i++) {
        latch_of[i] = -1;
        const Op *end = BLOCK_END(ROUTINE_BLOCK(routine, i));
        for (int side = 0; side < op_target_count(end); side++) {
            if (end->targets[side] > i) continue;
            edges[end->targets[side]]++;
            last[end->targets[side]] = i;
        }
    }
    for (int head = 0; head < count; head++)
        if (edges[head] > 1) latch_of[last[head]] = head;
    g_autofree uint64_t *all = reachable_blocks(routine);
    rebuild(routine, all, latch_of);
}

void flow_tidy(Routine *routine)
{
    skip_empty_blocks(routine);
    join_chains(routine);
    add_latches(routine);
}

void flow_mark_loops(Routine *routine)
{
    for (int tail = 0; tail < (int)routine->blocks->len; tail++) {
        const Op *back = BLOCK_END(ROUTINE_BLOCK(routine, tail));
        for (int side = 0; side < op_target_count(back); side++) {
            for (int i = back->targets[side]; i <= tail; i++) {
                const Op *end = BLOCK_END(ROUTINE_BLOCK(routine, i));
                ROUTINE_BLOCK(routine, i)->in_loop_control |= i == tail || MAX(end->targets[0], end->targets[1]) > tail;
            }
        }
    }
}

// A variable is a register that some block reads before it writes it.
static void number_variables(Routine *routine)
{
    g_autofree const BasicBlock **written_in = g_new0(const BasicBlock *, routine->registers->len);
    for (guint reg = 0; reg < routine->registers->len; reg++) ROUTINE_REGISTER(routine, reg)->variable = -1;
    routine->variable_count = 0;
    FOR_EACH_BLOCK (block, routine) {
        FOR_EACH_OP (op, block) {
            for (int i = 0; i < OP_MAX_INPUTS; i++) {
                Register *input = ROUTINE_REGISTER(routine, op->inputs[i]);
                if (input->kind == REG_PLAIN && input->variable < 0 && written_in[op->inputs[i]] != block)
                    input->variable = routine->variable_count++;
            }
            written_in[op->result] = block;
        }
    }
    routine->live_words = routine->variable_count / 64 + 1;
}

// Sets the block's own reads in its live set, and its writes in `written`.
static void scan_block(const Routine *routine, BasicBlock *block, uint64_t *written)
{
    FOR_EACH_OP (op, block) {
        for (int i = 0; i < OP_MAX_INPUTS; i++) {
            int variable = ROUTINE_REGISTER(routine, op->inputs[i])->variable;
            if (variable >= 0 && !bits_have(written, variable)) bits_add(block->live_in, variable);
        }
        int variable = ROUTINE_REGISTER(routine, op->result)->variable;
        if (variable >= 0) bits_add(written, variable);
    }
}

bool flow_find_live(Routine *routine)
{
    number_variables(routine);
    size_t words = routine->live_words, count = routine->blocks->len;
    if (words * count > LIVE_WORD_LIMIT) return false;
    g_free(routine->live_sets);
    routine->live_sets = g_new0(uint64_t, words * count);
    g_autofree uint64_t *written = g_new0(uint64_t, words * count);
    for (size_t i = 0; i < count; i++) {
        ROUTINE_BLOCK(routine, i)->live_in = routine->live_sets + i * words;
        scan_block(routine, ROUTINE_BLOCK(routine, i), written + i * words);
    }
    for (uint64_t changed = 1; changed;) {
        changed = 0;
        for (size_t i = count; i--;) {
            BasicBlock *block = ROUTINE_BLOCK(routine, i);
            for (int side = 0; side < op_target_count(BLOCK_END(block)); side++) {
                const uint64_t *after = ROUTINE_BLOCK(routine, BLOCK_END(block)->targets[side])->live_in;
                for (size_t word = 0; word < words; word++) {
                    uint64_t added = after[word] & ~written[i * words + word] & ~block->live_in[word];
                    block->live_in[word] |= added;
                    changed |= added;
                }
            }
        }
    }
    return true;
}
