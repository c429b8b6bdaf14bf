// The device's math library, computed with the host's in double precision.
//
// It has the functions that are more than a few instructions. The rest, such as fminf, __popc and __fadd_rz, come from
// both compilers with a body of their own, which the engine runs exactly and for a whole block at once.
#include "engine/scalar_float.h"

#include <math.h>

// Reducing the argument first makes whole and half turns exact.
static double sine_of_half_turns(double x)
{
    double reduced = remainder(x, 2);
    if (fabs(reduced) > 0.5) reduced = copysign(1, reduced) - reduced;
    return reduced == 0 ? copysign(0, x) : sin(M_PI * reduced);
}

static double cosine_of_half_turns(double x)
{
    double reduced = fabs(remainder(x, 2));
    return reduced <= 0.25 ? cos(M_PI * reduced) : sin(M_PI * (0.5 - reduced));
}

// exp(x * x) * erfc(x). Beyond the range of those two, it takes the asymptotic series.
static double scaled_erfc(double x)
{
    if (!(x > 25)) return (double)(expl((long double)x * x) * erfcl(x));
    double sum = 1, term = 1;
    for (int i = 1; i < 10; i++) sum += term *= -(2 * i - 1) / (2 * x * x);
    return sum * M_2_SQRTPI / 2 / x;
}

enum { NEWTON_STEPS = 12 };

// Newton's method on log(erfc(x)), which is concave, so that it converges from any start.
static double inverse_erfc_of_tail(double y)
{
    if (!(y > 0)) return y == 0 ? INFINITY : NAN;
    double x = sqrt(-log(y));
    for (int i = 0; i < NEWTON_STEPS; i++) {
        double scaled = scaled_erfc(x);
        x += (double)((logl(scaled) - (long double)x * x - logl(y)) * scaled / M_2_SQRTPI);
    }
    return x;
}

static double inverse_erf(double y)
{
    if (!(fabs(y) <= 0.5)) return copysign(inverse_erfc_of_tail(1 - fabs(y)), y);
    double x = y;
    for (int i = 0; i < NEWTON_STEPS; i++) x -= (double)((erfl(x) - y) * exp(x * x) / M_2_SQRTPI);
    return copysign(x, y);
}

static double inverse_erfc(double y)
{
    return y < 0.5 ? inverse_erfc_of_tail(y) : inverse_erf(1 - y);
}

static uint64_t clamp_to(PtxType type, double whole)
{
    PtxInstruction conversion = {.opcode = PTX_CVT, .type = type, .source_type = PTX_F64};
    return scalar_float_convert(&conversion, &(uint64_t){scalar_write_float(whole, PTX_F64)});
}

// The table is read twice: for the functions, named math_NAME, and then for their rows.
#define READ(input) scalar_read_float(inputs[input], type, false)
#define FUNCTION(name, operand_type, declarations, result)                                               \
    static uint64_t math_##name(G_GNUC_UNUSED const PtxInstruction *instruction, const uint64_t *inputs) \
    {                                                                                                    \
        const PtxType type = operand_type;                                                               \
        declarations;                                                                                    \
        return result;                                                                                   \
    }
#define ONE(name, T, value) FUNCTION(name, T, double x = READ(0), scalar_write_float(value, type))
#define TWO(name, T, value) FUNCTION(name, T, double x = READ(0); double y = READ(1), scalar_write_float(value, type))
#define SCALED(name, T, value) \
    FUNCTION(name, T, double x = READ(0); int n = (int32_t)inputs[1], scalar_write_float(value, type))
#define WHOLE(name, T, result, value) FUNCTION(name, T, double x = READ(0), clamp_to(result, value))

#define UNARY(name, value) ONE(name, PTX_F64, value) ONE(name##f, PTX_F32, value)
#define BINARY(name, value) TWO(name, PTX_F64, value) TWO(name##f, PTX_F32, value)
#define SCALING(name, value) SCALED(name, PTX_F64, value) SCALED(name##f, PTX_F32, value)
#define TO_INTEGER(name, result, value) WHOLE(name, PTX_F64, result, value) WHOLE(name##f, PTX_F32, result, value)
#define FAST_UNARY(name, value) ONE(name, PTX_F32, value)
#define FAST_BINARY(name, value) TWO(name, PTX_F32, value)
#include "engine/math_library.def"

#undef ONE
#undef TWO
#undef SCALED
#undef WHOLE
#define ONE(name, T, value) {#name, T, 1, {T}, math_##name},
#define TWO(name, T, value) {#name, T, 2, {T, T}, math_##name},
#define SCALED(name, T, value) {#name, T, 2, {T, PTX_S32}, math_##name},
#define WHOLE(name, T, result, value) {#name, result, 1, {T}, math_##name},

static const MathFunction FUNCTIONS[] = {
#include "engine/math_library.def"
};

const MathFunction *math_library_at(size_t index)
{
    return index < G_N_ELEMENTS(FUNCTIONS) ? &FUNCTIONS[index] : NULL;
}

const MathFunction *math_library_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++)
        if (strcmp(FUNCTIONS[i].name, name) == 0) return &FUNCTIONS[i];
    return NULL;
}
