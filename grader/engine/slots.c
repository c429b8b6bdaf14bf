// Renumbers a routine's registers for running. The variables come first, from 1, in the order of their live bits.
// Temporaries share a few slots, which keeps a loop's lane arrays in the processor's first-level cache.
#include "engine/code.h"

typedef struct {
    const Routine *routine;
    GArray *slots; // Register
    Reg *slot_of;
    int *last_read;   // of each temporary's current value, as an index in the block
    GArray *spare[2]; // Reg, narrow and wide
} Packer;

static Reg add_slot(Packer *packer, Reg reg)
{
    g_array_append_val(packer->slots, *ROUTINE_REGISTER(packer->routine, reg));
    return packer->slot_of[reg] = packer->slots->len - 1;
}

static bool is_temporary(const Packer *packer, Reg reg)
{
    const Register *info = ROUTINE_REGISTER(packer->routine, reg);
    return info->kind == REG_PLAIN && info->variable < 0;
}

static GArray *spare_for(const Packer *packer, Reg reg)
{
    return packer->spare[ROUTINE_REGISTER(packer->routine, reg)->wide];
}

static void release(Packer *packer, Reg reg)
{
    if (!packer->slot_of[reg]) return;
    g_array_append_val(spare_for(packer, reg), packer->slot_of[reg]);
    packer->slot_of[reg] = 0;
}

static void take(Packer *packer, Reg reg)
{
    GArray *spare = spare_for(packer, reg);
    if (!spare->len) {
        add_slot(packer, reg);
        return;
    }
    packer->slot_of[reg] = g_array_index(spare, Reg, spare->len - 1);
    g_array_set_size(spare, spare->len - 1);
}

static void pack_block(Packer *packer, BasicBlock *block)
{
    for (int index = 0; index < (int)block->ops->len; index++) {
        const Op *op = BLOCK_OP(block, index);
        for (int i = 0; i < OP_MAX_INPUTS; i++) packer->last_read[op->inputs[i]] = index;
        packer->last_read[op->result] = index;
    }
    for (int index = 0; index < (int)block->ops->len; index++) {
        Op *op = BLOCK_OP(block, index), before = *op;
        op->result_name = ROUTINE_REGISTER(packer->routine, op->result)->name;
        for (int i = 0; i < OP_MAX_INPUTS; i++) {
            Reg input = op->inputs[i];
            op->input_names[i] = ROUTINE_REGISTER(packer->routine, input)->name;
            op->inputs[i] = !input ? 0 : packer->slot_of[input] ?: add_slot(packer, input);
        }
        for (int i = 0; i < OP_MAX_INPUTS; i++) {
            Reg input = before.inputs[i];
            if (is_temporary(packer, input) && packer->last_read[input] == index) release(packer, input);
        }
        if (!op->result) continue;
        if (!packer->slot_of[before.result]) take(packer, before.result);
        op->result = packer->slot_of[before.result];
        if (is_temporary(packer, before.result) && packer->last_read[before.result] == index)
            release(packer, before.result);
    }
}

void slots_assign(Routine *routine)
{
    guint count = routine->registers->len;
    Packer packer = {.routine = routine,
                     .slots = g_array_new(FALSE, TRUE, sizeof(Register)),
                     .slot_of = g_new0(Reg, count),
                     .last_read = g_new0(int, count),
                     .spare = {g_array_new(FALSE, FALSE, sizeof(Reg)), g_array_new(FALSE, FALSE, sizeof(Reg))}};
    add_slot(&packer, 0);
    g_array_set_size(packer.slots, 1 + routine->variable_count);
    for (guint reg = 1; reg < count; reg++) {
        const Register *info = ROUTINE_REGISTER(routine, reg);
        if (info->variable >= 0)
            g_array_index(packer.slots, Register, packer.slot_of[reg] = 1 + info->variable) = *info;
    }
    FOR_EACH_BLOCK (block, routine) pack_block(&packer, block);
    for (guint i = 0; i < routine->written_through->len; i++) {
        Reg *source = &g_array_index(routine->written_through, Reg, i);
        *source = packer.slot_of[*source];
    }

    g_array_unref(routine->registers);
    routine->registers = packer.slots;
    g_hash_table_remove_all(routine->fixed);
    g_free(packer.slot_of);
    g_free(packer.last_read);
    g_array_unref(packer.spare[0]);
    g_array_unref(packer.spare[1]);
}
