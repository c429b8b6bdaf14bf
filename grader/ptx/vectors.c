// nvcc -G writes `p[i] = make_float4(...)`, and `f(p[i])` for a vector, as one access for each element, although a
// real build makes one access of the whole, which must be aligned. Such elements go straight between memory and a
// vector in a call's .param. Nothing else does, since -G keeps every struct that has a name or is being built in the
// stack frame.
#include "ptx/module.h"

// For each register, the latest scalar access of memory that loads it, and the one that stores it.
typedef struct {
    PtxInstruction **loads, **stores;
} Accesses;

static bool is_load(const PtxInstruction *access)
{
    return access->opcode == PTX_LD;
}

static int element_count(const PtxInstruction *instruction)
{
    return is_load(instruction)            ? instruction->result_count
           : instruction->opcode == PTX_ST ? instruction->source_count - 1
                                           : 0;
}

static const PtxOperand *element(const PtxInstruction *access, int index)
{
    return is_load(access) ? &access->results[index] : &access->sources[index + 1];
}

static void mark_elements(const PtxInstruction *vector, const Accesses *accesses)
{
    PtxInstruction *found[4];
    int count = element_count(vector);
    for (int i = 0; i < count; i++) {
        const PtxOperand *value = element(vector, i);
        found[i] =
            value->kind == PTX_REGISTER ? (is_load(vector) ? accesses->stores : accesses->loads)[value->index] : NULL;
        if (!found[i] || ptx_type_size(found[i]->type) != ptx_type_size(vector->type)) return;
        if (i > 0 && found[i] == found[i - 1]) return;
    }
    for (int i = 0; i < count; i++) {
        found[i]->vector_length = count;
        found[i]->vector_index = i;
    }
}

static void find_in_function(const PtxFunction *function)
{
    g_autofree PtxInstruction **loads = g_new0(PtxInstruction *, function->register_count + 1);
    g_autofree PtxInstruction **stores = g_new0(PtxInstruction *, function->register_count + 1);
    PtxInstruction *end = function->instructions + function->instruction_count;
    for (PtxInstruction *access = function->instructions; access < end; access++) {
        if (access->space != PTX_PARAM && element_count(access) == 1 && element(access, 0)->kind == PTX_REGISTER)
            (is_load(access) ? loads : stores)[element(access, 0)->index] = access;
    }
    for (const PtxInstruction *access = function->instructions; access < end; access++)
        if (access->space == PTX_PARAM && element_count(access) > 1) mark_elements(access, &(Accesses){loads, stores});
}

void ptx_find_split_vectors(PtxModule *module)
{
    for (int i = 0; i < module->function_count; i++)
        if (module->functions[i].instruction_count) find_in_function(&module->functions[i]);
}
