// Turns how often each basic block ran into a launch's counts, and follows its arithmetic into the objects it wrote.
#include "engine/machine.h"

static uint64_t float_operations_feeding(const Usage *usage, uint64_t stores)
{
    uint64_t total = 0;
    for (guint index = 0; index < usage->routine->blocks->len; index++)
        FOR_EACH_OP (op, ROUTINE_BLOCK(usage->routine, index))
            if (op->stores_fed & stores) total += op->float_operations * usage->lanes[index];
    return total;
}

// The stores and atomics that wrote to an object. For NULL, those that wrote to local arrays.
static uint64_t stores_to(const Usage *usage, const MemoryObject *object)
{
    uint64_t stores = 0;
    FOR_EACH_BLOCK (block, usage->routine)
        FOR_EACH_OP (op, block)
            if (op_is_access(op) && op->kind != OP_LOAD && usage->objects[op->access] == object)
                stores |= op->stores_fed;
    return stores;
}

// The work of this launch that reached an object, directly or through others, and the earlier work in those others.
static uint64_t work_into(const Usage *kernel, const MemoryObject *target)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, (void *)target);
    uint64_t stores = 0, inherited = 0;
    for (guint next = 0; next < sources->len; next++) {
        const MemoryObject *source = sources->pdata[next];
        stores |= stores_to(kernel, source);
        if (source && source != target) inherited += source->work;
        FOR_EACH_BLOCK (block, kernel->routine)
            FOR_EACH_OP (op, block)
                if (op_is_access(op) && op->kind != OP_STORE && op->stores_fed & stores &&
                    !g_ptr_array_find(sources, kernel->objects[op->access], NULL))
                    g_ptr_array_add(sources, kernel->objects[op->access]);
    }
    return inherited + float_operations_feeding(kernel, stores);
}

// Through calls that were not inlined the flow is not followed, and every written object is credited with it all.
static void follow_work(Machine *machine)
{
    Memory *memory = machine->memory;
    memory->total_work += machine->counts.float_operations;
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    for (guint i = 0; i < machine->usages->len && memory->total_work; i++) {
        const Usage *usage = machine->usages->pdata[i];
        for (int access = 0; access < usage->routine->access_count; access++) {
            MemoryObject *object = usage->objects[access];
            if (object && object->written_by == machine->launch->index && !g_ptr_array_find(written, object, NULL))
                g_ptr_array_add(written, object);
        }
    }
    g_autofree uint64_t *added = g_new(uint64_t, written->len);
    for (guint i = 0; i < written->len; i++)
        added[i] =
            machine->usages->len > 1 ? memory->total_work : work_into(machine->usages->pdata[0], written->pdata[i]);
    for (guint i = 0; i < written->len; i++) {
        MemoryObject *object = written->pdata[i];
        object->work = MIN(object->work + added[i], memory->total_work);
    }
}

void counts_finish(Machine *machine)
{
    LaunchCounts *counts = &machine->counts;
    for (guint i = 0; i < machine->usages->len; i++) {
        const Usage *usage = machine->usages->pdata[i];
        for (guint index = 0; index < usage->routine->blocks->len; index++) {
            const BasicBlock *block = ROUTINE_BLOCK(usage->routine, index);
            uint64_t lanes = usage->lanes[index];
            counts->instructions += lanes * block->ops->len;
            FOR_EACH_OP (op, block) {
                counts->float_operations += lanes * op->float_operations;
                counts->float_multiplies += lanes * op->float_multiplies;
            }
        }
    }
    follow_work(machine);
}
