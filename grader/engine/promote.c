// Moves stack variables and .params into registers, when their address serves only for loads and stores at constant,
// valid offsets. A variable is cut into cells wherever an access begins or ends, since compilers copy a struct in
// pieces that differ from its fields.
#include "engine/code.h"

enum { PROMOTED_SIZE_LIMIT = 4096 };

typedef struct {
    bool used, pinned;
    bool *is_edge; // for each offset up to the size
    Reg *cells;    // by starting offset
} Plan;

typedef struct {
    Routine *routine;
    Plan *plans;
    GArray *ops; // the block being rebuilt
    Place place;
} Promoter;

// The local that an access goes to, or -1; `start` is then the offset in it.
static int accessed_local(const Routine *routine, const Op *op, int64_t *start)
{
    const Register *address = ROUTINE_REGISTER(routine, op->inputs[0]);
    if ((op->kind != OP_LOAD && op->kind != OP_STORE) || address->kind != REG_LOCAL) return -1;
    *start = (uint64_t)address->value + op->offset;
    return address->index;
}

static void plan_op(Promoter *promoter, const Op *op)
{
    int64_t start;
    int index = accessed_local(promoter->routine, op, &start);
    for (int i = index >= 0; i < OP_MAX_INPUTS; i++) {
        const Register *input = ROUTINE_REGISTER(promoter->routine, op->inputs[i]);
        if (input->kind == REG_LOCAL) promoter->plans[input->index].pinned = true;
    }
    if (index < 0) return;
    const Local *local = ROUTINE_LOCAL(promoter->routine, index);
    Plan *plan = &promoter->plans[index];
    plan->used = true;
    plan->pinned |= start < 0 || start > (int64_t)local->size - op->size || local->size > PROMOTED_SIZE_LIMIT ||
                    (local->parameter >= 0 && op->kind == OP_STORE);
    if (plan->pinned) return;
    if (!plan->is_edge) {
        plan->is_edge = g_new0(bool, local->size + 1);
        plan->cells = g_new0(Reg, local->size);
    }
    plan->is_edge[start] = plan->is_edge[start + op->size] = true;
}

static void emit(Promoter *promoter, Op op)
{
    op.place = promoter->place;
    g_array_append_val(promoter->ops, op);
}

static Reg cell_at(Promoter *promoter, int index, int start, int *size)
{
    Plan *plan = &promoter->plans[index];
    for (*size = 1; !plan->is_edge[start + *size];) ++*size;
    if (!plan->cells[start])
        plan->cells[start] =
            routine_add_register(promoter->routine, *size > 4, ROUTINE_LOCAL(promoter->routine, index)->variable.name);
    return plan->cells[start];
}

static void promote_store(Promoter *promoter, const Op *store, int index, int start)
{
    for (int done = 0, size; done < store->size; done += size) {
        Reg cell = cell_at(promoter, index, start + done, &size);
        emit(promoter, routine_extract(promoter->routine, cell, store->inputs[1], done, size, false));
    }
}

static void promote_load(Promoter *promoter, const Op *load, int index, int start)
{
    Routine *routine = promoter->routine;
    int parameter = ROUTINE_LOCAL(routine, index)->parameter, size;
    bool wide = load->size == 8;
    Reg value;
    if (parameter >= 0) {
        size = load->size;
        value = routine_fixed(
            routine, (Register){.kind = REG_PARAMETER, .wide = wide, .size = size, .index = parameter, .value = start});
    } else {
        value = cell_at(promoter, index, start, &size);
    }
    if (size < load->size) {
        value = routine_constant(routine, 0, wide);
        for (int done = 0; done < load->size; done += size) {
            Op insert = {.kind = OP_INSERT, .inputs = {value, cell_at(promoter, index, start + done, &size)}};
            insert.offset = done;
            insert.size = size;
            value = insert.result = routine_add_register(routine, wide, NULL);
            emit(promoter, insert);
        }
    }
    emit(promoter, (Op){.kind = OP_MOVE, .result = load->result, .inputs = {value}});
}

static void rewrite_block(Promoter *promoter, BasicBlock *block)
{
    promoter->ops = g_array_sized_new(FALSE, FALSE, sizeof(Op), block->ops->len);
    FOR_EACH_OP (op, block) {
        int64_t start;
        int index = accessed_local(promoter->routine, op, &start);
        promoter->place = op->place;
        if (index < 0 || promoter->plans[index].pinned)
            emit(promoter, *op);
        else if (op->kind == OP_STORE)
            promote_store(promoter, op, index, start);
        else
            promote_load(promoter, op, index, start);
    }
    g_array_unref(block->ops);
    block->ops = promoter->ops;
}

bool promote_locals(Routine *routine)
{
    Promoter promoter = {.routine = routine, .plans = g_new0(Plan, routine->locals->len + 1)};
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_OP (op, block) plan_op(&promoter, op);

    bool moved = false;
    for (guint i = 0; i < routine->locals->len; i++) {
        ROUTINE_LOCAL(routine, i)->promoted = !promoter.plans[i].pinned;
        moved |= promoter.plans[i].used && !promoter.plans[i].pinned;
    }
    if (moved)
        FOR_EACH_BLOCK (block, routine) rewrite_block(&promoter, block);
    for (guint i = 0; i < routine->locals->len; i++) {
        g_free(promoter.plans[i].is_edge);
        g_free(promoter.plans[i].cells);
    }
    g_free(promoter.plans);
    return moved;
}
