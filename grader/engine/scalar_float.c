// Floating-point instructions. Each is computed in double precision and then rounded to its type, which gives the
// correctly rounded f16 or f32 for all of them but fma. Approximate instructions get the exact answer, which is within
// their bounds.
#include "engine/scalar_float.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7fff,
    HALF_FRACTION_BITS = 10,
    HALF_MIN_EXPONENT = -14
};
enum { FLOAT_NAN = 0x7fffffff };
#define DOUBLE_NAN UINT64_C(0xfff8000000000000)

typedef union {
    uint64_t bits;
    double wide;
    float narrow;
} Number;

static double smallest_normal(PtxType type)
{
    return type == PTX_F16 ? 0x1p-14 : type == PTX_F32 ? FLT_MIN : DBL_MIN;
}

static double read_half(uint64_t bits)
{
    int exponent = (bits & HALF_INFINITY) >> HALF_FRACTION_BITS, fraction = bits & 0x3ff;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction | 0x400, exponent - 25);
    return bits & HALF_SIGN ? -magnitude : magnitude;
}

double scalar_read_float(uint64_t bits, PtxType type, bool flush_subnormals)
{
    Number number = {.bits = bits};
    double value = type == PTX_F32 ? number.narrow : type == PTX_F64 ? number.wide : read_half(bits);
    return flush_subnormals && fabs(value) < smallest_normal(type) ? copysign(0, value) : value;
}

static uint64_t write_half(double value)
{
    uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    if (isinf(value)) return sign | HALF_INFINITY;
    // Anything too large rounds as this does: to infinity, or toward zero to the largest number.
    if (fabs(value) > 65535) value = copysign(65535, value);
    int exponent = MAX(ilogb(value), HALF_MIN_EXPONENT);
    uint64_t units = (uint64_t)fabs(nearbyint(ldexp(value, HALF_FRACTION_BITS - exponent)));
    return sign | (((uint64_t)(exponent - HALF_MIN_EXPONENT) << HALF_FRACTION_BITS) + units);
}

uint64_t scalar_write_float(double value, PtxType type)
{
    if (isnan(value)) return type == PTX_F16 ? HALF_NAN : type == PTX_F32 ? FLOAT_NAN : DOUBLE_NAN;
    if (type == PTX_F16) return write_half(value);
    Number number = {0};
    if (type == PTX_F32)
        number.narrow = (float)value;
    else
        number.wide = value;
    return number.bits;
}

static uint64_t sign_bit(PtxType type)
{
    return UINT64_C(1) << (8 * ptx_type_size(type) - 1);
}

// In a conversion, .ftz applies only to the side that is f32.
static bool flushes(const PtxInstruction *instruction, PtxType type)
{
    return (instruction->flags & PTX_FTZ) && (instruction->opcode != PTX_CVT || type == PTX_F32);
}

static double read_source(const PtxInstruction *instruction, uint64_t bits)
{
    return scalar_read_float(bits, instruction->source_type, flushes(instruction, instruction->source_type));
}

// Whether it is below the normal numbers once it is rounded to all of the type's digits, which doubling makes room for.
static bool is_tiny(double value, PtxType type)
{
    return fabs(scalar_read_float(scalar_write_float(2 * value, type), type, false)) < 2 * smallest_normal(type);
}

static uint64_t write_result(const PtxInstruction *instruction, double value)
{
    PtxType type = instruction->type;
    if (instruction->flags & PTX_SAT) value = value > 0 ? MIN(value, 1) : 0;
    if (flushes(instruction, type) && is_tiny(value, type)) value = copysign(0, value);
    return scalar_write_float(value, type);
}

// The volatile pointer keeps the compiler from moving the arithmetic across the changes of mode.
static uint64_t in_rounding_mode(ScalarFunction volatile compute, const PtxInstruction *instruction,
                                 const uint64_t *inputs)
{
    PtxRounding rounding = instruction->rounding;
    if (rounding != PTX_RZ && rounding != PTX_RM && rounding != PTX_RP) return compute(instruction, inputs);
    fesetround(rounding == PTX_RZ ? FE_TOWARDZERO : rounding == PTX_RM ? FE_DOWNWARD : FE_UPWARD);
    uint64_t result = compute(instruction, inputs);
    fesetround(FE_TONEAREST);
    return result;
}

// A NaN loses to a number, and -0 is below +0.
static double extreme(double a, double b, bool wants_larger)
{
    if (isnan(a) || isnan(b)) return isnan(a) ? b : a;
    bool a_is_larger = a == b ? !signbit(a) : a > b;
    return a_is_larger == wants_larger ? a : b;
}

static double divide(const PtxInstruction *instruction, double a, double b)
{
    // div.approx multiplies by a reciprocal, which underflows to zero.
    if ((instruction->flags & PTX_APPROX) && fabs(b) > 0x1p126) return a * copysign(0, b);
    return a / b;
}

static double unary(PtxOpcode opcode, double a)
{
    switch (opcode) {
    case PTX_ABS: return fabs(a);
    case PTX_NEG: return -a;
    case PTX_RCP: return 1 / a;
    case PTX_SQRT: return sqrt(a);
    case PTX_RSQRT: return 1 / sqrt(a);
    case PTX_SIN: return sin(a);
    case PTX_COS: return cos(a);
    case PTX_EX2: return exp2(a);
    case PTX_LG2: return log2(a);
    default: return tanh(a);
    }
}

static double evaluate(const PtxInstruction *instruction, const uint64_t *inputs)
{
    double a = read_source(instruction, inputs[0]);
    if (instruction->source_count == 1) return unary(instruction->opcode, a);
    double b = read_source(instruction, inputs[1]);
    switch (instruction->opcode) {
    case PTX_ADD: return a + b;
    case PTX_SUB: return a - b;
    case PTX_MUL: return a * b;
    case PTX_DIV: return divide(instruction, a, b);
    case PTX_MIN: return extreme(a, b, false);
    case PTX_MAX: return extreme(a, b, true);
    default: break;
    }
    double c = read_source(instruction, inputs[2]);
    if (instruction->type != PTX_F32) return fma(a, b, c);
    float result = fmaf((float)a, (float)b, (float)c);
    // is_tiny() needs the digits that a subnormal's rounding loses.
    return fabsf(result) == FLT_MIN && (instruction->flags & PTX_FTZ) ? fma(a, b, c) : result;
}

static uint64_t arithmetic(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return write_result(instruction, evaluate(instruction, inputs));
}

uint64_t scalar_float_arithmetic(const PtxInstruction *instruction, const uint64_t *inputs)
{
    uint64_t sign = sign_bit(instruction->type);
    if (instruction->opcode == PTX_COPYSIGN) return (inputs[0] & sign) | (inputs[1] & (sign - 1));
    return in_rounding_mode(arithmetic, instruction, inputs);
}

static double round_to_integer(double value, PtxRounding rounding)
{
    switch (rounding) {
    case PTX_RNI: return nearbyint(value);
    case PTX_RZI: return trunc(value);
    case PTX_RMI: return floor(value);
    case PTX_RPI: return ceil(value);
    default: return value;
    }
}

static uint64_t clamp_to_integer(const PtxInstruction *instruction, double value)
{
    PtxType type = instruction->type;
    uint64_t top_bit = sign_bit(type);
    if (isnan(value))
        return instruction->source_type == PTX_F64 || ptx_type_size(type) == 8 ? ptx_extend(top_bit, type) : 0;
    if (!ptx_type_is_signed(type))
        return value <= 0 ? 0 : value >= 2.0 * (double)top_bit ? ptx_extend(UINT64_MAX, type) : (uint64_t)value;
    return value <= -(double)top_bit ? -top_bit : value >= (double)top_bit ? top_bit - 1 : (uint64_t)(int64_t)value;
}

// Converts the two halves apart and adds them, so that there is one rounding, in the current mode: compilers convert
// unsigned 64-bit numbers by tricks that hold only when rounding to nearest. For an f32, the bits that a double would
// lose are first folded into one.
static double read_integer(const PtxInstruction *instruction, uint64_t bits)
{
    bits = ptx_extend(bits, instruction->source_type);
    int64_t high = ptx_type_is_signed(instruction->source_type) ? (int64_t)bits >> 32 : (int64_t)(bits >> 32);
    int64_t low = (int64_t)(bits & UINT32_MAX);
    if (instruction->type != PTX_F64 && llabs(high) >= 1 << 20 && (low & 0xfff)) low = (low & ~0xfff) | 0x800;
    return (double)high * 0x1p32 + (double)low;
}

static uint64_t convert(const PtxInstruction *instruction, const uint64_t *inputs)
{
    if (!ptx_type_is_float(instruction->source_type))
        return write_result(instruction, read_integer(instruction, inputs[0]));
    double value = round_to_integer(read_source(instruction, inputs[0]), instruction->rounding);
    return ptx_type_is_float(instruction->type) ? write_result(instruction, value)
                                                : clamp_to_integer(instruction, value);
}

uint64_t scalar_float_convert(const PtxInstruction *instruction, const uint64_t *inputs)
{
    return in_rounding_mode(convert, instruction, inputs);
}

uint64_t scalar_float_test(const PtxInstruction *instruction, const uint64_t *inputs)
{
    double value = read_source(instruction, inputs[0]);
    bool is_subnormal = value != 0 && fabs(value) < smallest_normal(instruction->type);
    switch (instruction->mode) {
    case PTX_FINITE: return isfinite(value) != 0;
    case PTX_INFINITE: return isinf(value) != 0;
    case PTX_NUMBER: return !isnan(value);
    case PTX_NOTANUMBER: return isnan(value) != 0;
    case PTX_NORMAL: return isfinite(value) && !is_subnormal;
    default: return is_subnormal;
    }
}
