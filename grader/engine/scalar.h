// What each arithmetic instruction and math function computes, for one thread. This is the definition that the
// vector code is held to, and it serves every instruction that has no vector code.
//
// Values travel as bits. An input may have rubbish above its type's width; a result is zero-extended, or
// sign-extended if its type is signed. A predicate is 0 or 1.
#pragma once

#include "ptx/module.h"

enum { SCALAR_MAX_INPUTS = 4 };

typedef uint64_t (*ScalarFunction)(const PtxInstruction *instruction, const uint64_t *inputs);

// The function for an arithmetic instruction, or NULL if we lack this variant of it.
// For `atom`, it maps {old value, operands...} to the value to store.
ScalarFunction scalar_for_instruction(const PtxInstruction *instruction);
// The same for the predicate that such an instruction gives besides: a carry, or the `q` of setp's `p|q`.
ScalarFunction scalar_for_second_result(const PtxInstruction *instruction);

// A function of the math library, which ignores its `instruction`.
typedef struct {
    const char *name;
    PtxType result;
    int input_count;
    PtxType inputs[SCALAR_MAX_INPUTS];
    ScalarFunction compute;
} MathFunction;

// By PTX name, such as "expf", or NULL. Both compilers' calls are served here, so that their results agree.
const MathFunction *math_library_find(const char *name);
// Each function in turn, then NULL.
const MathFunction *math_library_at(size_t index);
