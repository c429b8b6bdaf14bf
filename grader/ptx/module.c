// Questions about a parsed module and its instructions.
#include "ptx/module.h"

#include "ptx/arena.h"

void ptx_module_free(PtxModule *module)
{
    if (module) arena_free(module->storage);
}

int ptx_find_function(const PtxModule *module, const char *name)
{
    for (int i = 0; i < module->function_count; i++)
        if (strcmp(module->functions[i].name, name) == 0) return i;
    return -1;
}

int ptx_find_symbol(const PtxModule *module, const char *name)
{
    int in_function = -1;
    for (int i = 0; i < module->symbol_count; i++) {
        if (strcmp(module->symbols[i].name, name) != 0) continue;
        if (module->symbols[i].function < 0) return i;
        in_function = i;
    }
    return in_function;
}

int ptx_type_size(PtxType type)
{
    static const uint8_t sizes[] = {
        [PTX_PRED] = 1, [PTX_B8] = 1,  [PTX_U8] = 1,  [PTX_S8] = 1,  [PTX_B16] = 2, [PTX_U16] = 2,
        [PTX_S16] = 2,  [PTX_F16] = 2, [PTX_B32] = 4, [PTX_U32] = 4, [PTX_S32] = 4, [PTX_F32] = 4,
        [PTX_B64] = 8,  [PTX_U64] = 8, [PTX_S64] = 8, [PTX_F64] = 8,
    };
    return sizes[type];
}

bool ptx_type_is_signed(PtxType type)
{
    return type >= PTX_S8 && type <= PTX_S64;
}

bool ptx_type_is_float(PtxType type)
{
    return type >= PTX_F16;
}

uint64_t ptx_extend(uint64_t bits, PtxType type)
{
    if (type <= PTX_PRED) return type == PTX_PRED ? bits & 1 : bits;
    int unused = 64 - 8 * ptx_type_size(type);
    return ptx_type_is_signed(type) ? (uint64_t)((int64_t)(bits << unused) >> unused) : bits << unused >> unused;
}

// PtxType lists each family of integers from narrow to wide.
static PtxType doubled_if_wide(const PtxInstruction *instruction)
{
    return instruction->mode == PTX_WIDE ? instruction->type + 1 : instruction->type;
}

// One of the `count` pieces that mov packs or unpacks.
static PtxType piece_of(PtxType type, int count)
{
    if (count == 1) return type;
    int size = ptx_type_size(type) / count;
    return size == 4 ? PTX_B32 : size == 2 ? PTX_B16 : PTX_B8;
}

PtxType ptx_source_type(const PtxInstruction *instruction, int source)
{
    PtxType type = instruction->type;
    switch (instruction->opcode) {
    case PTX_BFE:
    case PTX_SHL:
    case PTX_SHR:
    case PTX_MATCH: return source == 0 ? type : PTX_U32;
    case PTX_BFI: return source < 2 ? type : PTX_U32;
    case PTX_CVT: return instruction->source_type;
    case PTX_MAD: return source < 2 ? type : doubled_if_wide(instruction);
    case PTX_MADC: return source < 3 ? type : PTX_PRED;
    case PTX_ADDC:
    case PTX_SUBC:
    case PTX_SELP: return source < 2 ? type : PTX_PRED;
    case PTX_SET:
    case PTX_SETP: return source < 2 ? instruction->source_type : PTX_PRED;
    case PTX_SLCT: return source < 2 ? type : instruction->source_type;
    case PTX_MOV: return piece_of(type, instruction->source_count);
    case PTX_LD:
    case PTX_ST:
    case PTX_ATOM:
    case PTX_ISSPACEP:
    case PTX_CALL: return source == 0 ? PTX_U64 : type;
    case PTX_BAR: return instruction->result_count && source == instruction->source_count - 1 ? PTX_PRED : PTX_U32;
    case PTX_BAR_WARP: return PTX_U32;
    case PTX_VOTE: return source == 0 ? PTX_PRED : PTX_U32;
    default: return type;
    }
}

PtxType ptx_result_type(const PtxInstruction *instruction, int result)
{
    switch (instruction->opcode) {
    case PTX_BFIND:
    case PTX_CLZ:
    case PTX_POPC: return PTX_U32;
    case PTX_MAD:
    case PTX_MUL: return doubled_if_wide(instruction);
    case PTX_SETP:
    case PTX_TESTP:
    case PTX_ISSPACEP: return PTX_PRED;
    case PTX_MOV: return piece_of(instruction->type, instruction->result_count);
    case PTX_SHFL:
    case PTX_MATCH: return result == 0 ? PTX_B32 : PTX_PRED;
    default: return result == 1 && instruction->flags & PTX_CARRY_OUT ? PTX_PRED : instruction->type;
    }
}
