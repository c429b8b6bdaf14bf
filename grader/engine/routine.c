#include "engine/code.h"

static guint hash_fixed(const void *key)
{
    const Register *fixed = key;
    return (fixed->kind * 31 + fixed->index) * 8191 + g_int64_hash(&fixed->value);
}

static gboolean equal_fixed(const void *left, const void *right)
{
    const Register *a = left, *b = right;
    return a->kind == b->kind && a->wide == b->wide && a->size == b->size && a->index == b->index &&
           a->value == b->value;
}

static void clear_block(void *data)
{
    BasicBlock *block = data;
    if (block->ops) g_array_unref(block->ops);
}

Routine *routine_new(const PtxModule *module, const PtxFunction *function, bool keep_names)
{
    Routine *routine = g_new(Routine, 1);
    *routine = (Routine){.module = module,
                         .function = function,
                         .keep_names = keep_names,
                         .blocks = g_array_new(FALSE, FALSE, sizeof(BasicBlock)),
                         .registers = g_array_new(FALSE, FALSE, sizeof(Register)),
                         .locals = g_array_new(FALSE, FALSE, sizeof(Local)),
                         .fixed = g_hash_table_new_full(hash_fixed, equal_fixed, g_free, NULL),
                         .written_through = g_array_new(FALSE, FALSE, sizeof(Reg))};
    g_array_set_clear_func(routine->blocks, clear_block);
    Register none = {.kind = REG_CONSTANT, .variable = -1};
    g_array_append_val(routine->registers, none);
    return routine;
}

void routine_free(Routine *routine)
{
    g_array_unref(routine->blocks);
    g_array_unref(routine->registers);
    g_array_unref(routine->locals);
    g_hash_table_unref(routine->fixed);
    g_array_unref(routine->written_through);
    g_free(routine->live_sets);
    g_free(routine);
}

int routine_add_block(Routine *routine)
{
    BasicBlock block = {.ops = g_array_new(FALSE, FALSE, sizeof(Op))};
    g_array_append_val(routine->blocks, block);
    return routine->blocks->len - 1;
}

Reg routine_add_register(Routine *routine, bool wide, const char *name)
{
    Register plain = {.wide = wide, .name = name, .variable = -1};
    g_array_append_val(routine->registers, plain);
    return routine->registers->len - 1;
}

Reg routine_fixed(Routine *routine, Register fixed)
{
    Reg reg = GPOINTER_TO_INT(g_hash_table_lookup(routine->fixed, &fixed));
    if (reg) return reg;
    reg = routine->registers->len;
    fixed.variable = -1;
    g_array_append_val(routine->registers, fixed);
    g_hash_table_insert(routine->fixed, g_memdup2(&fixed, sizeof fixed), GINT_TO_POINTER(reg));
    return reg;
}

Reg routine_constant(Routine *routine, uint64_t value, bool wide)
{
    return routine_fixed(routine,
                         (Register){.kind = REG_CONSTANT, .wide = wide, .value = wide ? value : (uint32_t)value});
}

Op routine_extract(const Routine *routine, Reg result, Reg source, int offset, int size, bool is_signed)
{
    bool wide = ROUTINE_REGISTER(routine, result)->wide;
    if (offset == 0 && wide == ROUTINE_REGISTER(routine, source)->wide && size >= (wide ? 8 : 4))
        return (Op){.kind = OP_MOVE, .result = result, .inputs = {source}};
    return (Op){.kind = OP_EXTRACT,
                .result = result,
                .inputs = {source},
                .offset = offset,
                .size = size,
                .is_signed = is_signed};
}
