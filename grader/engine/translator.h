// The state that translate.c, which handles functions and calls, shares with translate_instruction.c.
#pragma once

#include "engine/code.h"

// A stretch of a .local or .param symbol that has its own address, and so its own bounds.
typedef struct {
    uint32_t start;
    Reg address;
} Piece;

// One inlined copy of a function.
typedef struct Instance {
    const struct Instance *caller;
    const PtxFunction *function;
    Place call_place;
    Reg *registers;     // for each PTX register; 0 until first used
    int *frame_of;      // for each PTX register, the .local symbol whose base it holds, or -1
    int *labels;        // for each instruction, the block that it begins, or 0
    GHashTable *pieces; // symbol -> GArray of Piece, by start
    int return_block;   // 0 for the outermost function
} Instance;

typedef struct {
    Routine *routine;
    Instance *instance;
    const PtxInstruction *instruction;
    Place place;
    int block;     // being filled; -1 after its last operation
    GArray *order; // int: the blocks, as they were begun
    int inlined_instructions;
} Translator;

void translator_emit(Translator *translator, Op op);
void translator_begin_block(Translator *translator, int block);
// Emits an operation whose result is a new register, and returns that.
Reg translator_value(Translator *translator, bool wide, Op op);
// The address of a byte of a .local or .param symbol: the returned register plus the updated `offset`.
Reg translator_frame_address(Translator *translator, int symbol, int64_t *offset);

Reg translator_register(Translator *translator, int ptx_register);
// An operand as a register of the given width.
Reg translator_source(Translator *translator, const PtxOperand *operand, bool wide);
// Any instruction that does not transfer control.
void translate_instruction(Translator *translator, const PtxInstruction *instruction);

// An arithmetic operation, still without its registers. `instruction` must outlive the routine.
Op compute_op(const PtxInstruction *instruction);
// The operation that cvta.shared becomes, which simplify.c folds.
uint64_t compute_shared_to_generic(const PtxInstruction *instruction, const uint64_t *inputs);
