// What a routine may write, and where its arithmetic goes. Both ignore the order of operations, so they may say too
// much but never too little. The first lets reads that nothing can overwrite skip the race check; the second follows
// a kernel's work into its outputs.
#include "engine/translator.h"

// Where an address comes from: a bit for each parameter or global symbol, and these.
#define FROM_LOCAL (UINT64_C(1) << 61)
#define FROM_SHARED (UINT64_C(1) << 62)
#define FROM_ANYWHERE (UINT64_C(1) << 63)
enum { SOURCE_LIMIT = 61 };

static uint64_t fixed_source(const Routine *routine, Reg reg, GArray *sources)
{
    const Register *fixed = ROUTINE_REGISTER(routine, reg);
    if (fixed->kind == REG_LOCAL) return FROM_LOCAL;
    if (fixed->kind == REG_SYMBOL && routine->module->symbols[fixed->index].space == PTX_SHARED) return FROM_SHARED;
    if (fixed->kind == REG_ARGUMENT) return FROM_ANYWHERE;
    if (!fixed->wide || (fixed->kind != REG_PARAMETER && fixed->kind != REG_SYMBOL)) return 0;
    if (sources->len == SOURCE_LIMIT) return FROM_ANYWHERE;
    g_array_append_val(sources, reg);
    return UINT64_C(1) << (sources->len - 1);
}

static uint64_t result_sources(const Routine *routine, const Op *op, const uint64_t *from)
{
    if (!ROUTINE_REGISTER(routine, op->result)->wide) return 0;
    if (op->kind > OP_LAST_PURE || op->kind == OP_INSERT) return FROM_ANYWHERE;
    if (op->scalar == compute_shared_to_generic) return FROM_SHARED;
    uint64_t sources = 0;
    for (int i = 0; i < OP_MAX_INPUTS; i++) sources |= from[op->inputs[i]];
    return sources;
}

static uint64_t *find_address_sources(const Routine *routine, GArray *sources)
{
    uint64_t *from = g_new(uint64_t, routine->registers->len);
    for (guint reg = 0; reg < routine->registers->len; reg++) from[reg] = fixed_source(routine, reg, sources);
    for (uint64_t changed = 1; changed;) {
        changed = 0;
        FOR_EACH_BLOCK (block, routine) {
            FOR_EACH_OP (op, block) {
                uint64_t added = result_sources(routine, op, from) & ~from[op->result];
                from[op->result] |= added;
                changed |= added;
            }
        }
    }
    return from;
}

static uint64_t written_by(const Op *op, const uint64_t *from)
{
    if (op->kind == OP_STORE || op->kind == OP_ATOMIC) return from[op->inputs[0]] ?: FROM_ANYWHERE;
    return op->kind == OP_CALL ? FROM_ANYWHERE : 0;
}

// Returns whether the block's own flag changed. A barrier's block keeps the flag of what follows the barrier.
static bool look_ahead(const Routine *routine, BasicBlock *block, const uint64_t *from)
{
    const Op *end = BLOCK_END(block);
    bool ahead = end->kind == OP_RETURN && !routine->function->is_kernel;
    for (int side = 0; side < op_target_count(end); side++) {
        const BasicBlock *next = ROUTINE_BLOCK(routine, end->targets[side]);
        ahead |= next->shared_write_ahead && BLOCK_OP(next, 0)->kind != OP_BARRIER;
    }
    for (int i = block->ops->len - 1; i >= 0; i--) {
        BLOCK_OP(block, i)->shared_write_ahead = ahead;
        ahead |= written_by(BLOCK_OP(block, i), from) & (FROM_SHARED | FROM_ANYWHERE);
    }
    bool changed = ahead != block->shared_write_ahead;
    block->shared_write_ahead = ahead;
    return changed;
}

// Code looks at a value before it tries to swap it, or to raise or lower it, and the atomic then has the last word.
static void find_peeks(Routine *routine, const uint64_t *from)
{
    uint64_t updated_later = 0;
    for (int index = routine->blocks->len - 1; index >= 0; index--) {
        const BasicBlock *block = ROUTINE_BLOCK(routine, index);
        for (int position = block->ops->len - 1; position >= 0; position--) {
            Op *op = BLOCK_OP(block, position);
            PtxMode mode = op->kind == OP_ATOMIC ? op->instruction->mode : PTX_NO_MODE;
            if (mode == PTX_MODE_CAS || mode == PTX_MODE_MIN || mode == PTX_MODE_MAX)
                updated_later |= from[op->inputs[0]];
            op->peeks = op->kind == OP_LOAD && from[op->inputs[0]] & updated_later;
        }
    }
}

static void find_writes(Routine *routine)
{
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Reg));
    g_autofree uint64_t *from = find_address_sources(routine, sources);
    find_peeks(routine, from);
    uint64_t written = 0;
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_OP (op, block) written |= written_by(op, from);
    routine->writes_anywhere = written & FROM_ANYWHERE;
    for (guint i = 0; i < sources->len; i++)
        if (written >> i & 1) g_array_append_val(routine->written_through, g_array_index(sources, Reg, i));

    for (bool changed = true; changed;) {
        changed = false;
        for (int i = routine->blocks->len - 1; i >= 0; i--)
            changed |= look_ahead(routine, ROUTINE_BLOCK(routine, i), from);
    }
}

// Past 64 stores, several share a bit.
static void find_stores_fed(Routine *routine)
{
    int stores = 0;
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_OP (op, block)
            if (op->kind == OP_STORE || op->kind == OP_ATOMIC) op->stores_fed = UINT64_C(1) << stores++ % 64;

    g_autofree uint64_t *feeds = g_new0(uint64_t, routine->registers->len);
    for (uint64_t changed = 1; changed;) {
        changed = 0;
        for (int index = routine->blocks->len - 1; index >= 0; index--) {
            const BasicBlock *block = ROUTINE_BLOCK(routine, index);
            for (int position = block->ops->len - 1; position >= 0; position--) {
                Op *op = BLOCK_OP(block, position);
                if (op->result) op->stores_fed |= feeds[op->result];
                for (int i = op_is_access(op); i < OP_MAX_INPUTS; i++) {
                    changed |= op->stores_fed & ~feeds[op->inputs[i]];
                    feeds[op->inputs[i]] |= op->stores_fed;
                }
            }
        }
    }
}

// Without a fence, only a lock's own operations pass data between threads; a counter or a volatile array does not.
static void find_signals(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine) {
        FOR_EACH_OP (op, block) {
            if (!op_is_access(op)) continue;
            op->access = routine->access_count++;
            if (!op->may_signal || routine->has_fence) continue;
            op->may_signal = op->kind == OP_ATOMIC &&
                             (op->instruction->mode == PTX_MODE_CAS || op->instruction->mode == PTX_MODE_EXCH);
        }
    }
}

typedef struct {
    const PtxModule *module;
    GHashTable *seen; // functions and symbols
    GPtrArray *pending;
    uint64_t bytes;
} SharedCount;

static void count_operand(SharedCount *count, const PtxOperand *operand)
{
    if (operand->kind == PTX_FUNCTION) {
        PtxFunction *callee = &count->module->functions[operand->index];
        if (g_hash_table_add(count->seen, callee)) g_ptr_array_add(count->pending, callee);
    } else if (operand->kind == PTX_SYMBOL) {
        PtxSymbol *symbol = &count->module->symbols[operand->index];
        if (symbol->space == PTX_SHARED && !symbol->is_extern && g_hash_table_add(count->seen, symbol))
            count->bytes += symbol->size;
    }
}

static uint64_t count_static_shared(const PtxModule *module, const PtxFunction *kernel)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    SharedCount count = {module, seen, pending, 0};
    g_ptr_array_add(pending, (void *)kernel);
    for (guint next = 0; next < pending->len; next++) {
        const PtxFunction *function = pending->pdata[next];
        for (int i = 0; i < function->instruction_count; i++)
            for (int source = 0; source < function->instructions[i].source_count; source++)
                count_operand(&count, &function->instructions[i].sources[source]);
    }
    return count.bytes;
}

void effects_find(Routine *routine)
{
    routine->static_shared = count_static_shared(routine->module, routine->function);
    find_writes(routine);
    find_stores_fed(routine);
    find_signals(routine);
}
