// Finds the row of lane_ops.def that serves an instruction.
#include "engine/code.h"

typedef struct {
    PtxOpcode opcode;
    unsigned types, source_types;
    PtxMode mode;
    PtxRounding rounding; // none stands for to nearest too
} Pattern;

#define T(type) (1u << PTX_##type)
#define I16 (T(B16) | T(U16) | T(S16))
#define I32 (T(B32) | T(U32) | T(S32))
#define I64 (T(B64) | T(U64) | T(S64))
#define SAME 0
#define PLAIN PTX_NO_MODE
#define TOWARDS_ZERO PTX_NO_MODE, PTX_RZI

static const Pattern patterns[LANE_OP_COUNT] = {
#define LANE_OP(constant, opcode, types, source_types, variant, ...) \
    [constant] = {opcode, types, source_types, .mode = variant},
#include "engine/lane_ops.def"
#undef LANE_OP
};

LaneOp lane_op_for_instruction(const PtxInstruction *instruction)
{
    PtxRounding rounding = instruction->rounding == PTX_RN ? PTX_NO_ROUNDING : instruction->rounding;
    if (instruction->flags) return LANE_NONE;
    if (instruction->opcode == PTX_SETP && instruction->source_count > 2) return LANE_NONE;
    for (LaneOp op = LANE_NONE + 1; op < LANE_OP_COUNT; op++) {
        const Pattern *pattern = &patterns[op];
        if (pattern->opcode == instruction->opcode && pattern->mode == instruction->mode &&
            pattern->rounding == rounding && pattern->types >> instruction->type & 1 &&
            (pattern->source_types ?: 1u << instruction->type) >> instruction->source_type & 1)
            return op;
    }
    return LANE_NONE;
}
