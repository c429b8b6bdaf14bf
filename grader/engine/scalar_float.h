// The floating-point half of scalar.h, and the conversions between bits and numbers that the math library shares.
#pragma once

#include "engine/scalar.h"

// Every f16 and f32 is exact as a double.
double scalar_read_float(uint64_t bits, PtxType type, bool flush_subnormals);
// Rounds in the processor's current mode, and gives a NaN the GPU's pattern.
uint64_t scalar_write_float(double value, PtxType type);

uint64_t scalar_float_arithmetic(const PtxInstruction *instruction, const uint64_t *inputs);
uint64_t scalar_float_convert(const PtxInstruction *instruction, const uint64_t *inputs);
uint64_t scalar_float_test(const PtxInstruction *instruction, const uint64_t *inputs);
