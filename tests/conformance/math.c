// Every function of the math library that the engine serves by name.
#include "conformance/conformance.h"

#include "engine/scalar.h"

// CUDA's own bounds are under 10 units in the last place for all but these, whose error near a zero is absolute.
enum { ULPS = 10 };
static const char *const NEAR_ZEROS[] = {"j0", "j1", "y0", "y1", "lgamma"};

// The fast intrinsics are built on the approximate instructions, and are accurate only for small arguments.
static const double FAST_ULPS = 1024, FAST_ABSOLUTE = 1e-6;

static const char *c_type(PtxType type)
{
    return type == PTX_F32 ? "float" : type == PTX_F64 ? "double" : type == PTX_S32 ? "int" : "long long";
}

static void set_bounds(Probe *probe, const MathFunction *function, bool is_fast)
{
    probe->type = function->result;
    if (!ptx_type_is_float(function->result)) return;
    probe->ulps = is_fast ? FAST_ULPS : ULPS;
    if (is_fast) probe->absolute = FAST_ABSOLUTE;
    for (size_t i = 0; i < G_N_ELEMENTS(NEAR_ZEROS); i++)
        if (g_str_has_prefix(function->name, NEAR_ZEROS[i]))
            probe->absolute = function->result == PTX_F32 ? 2.2e-6 : 5e-12;
}

static void add_function(Exam *exam, GString *kernel, const MathFunction *function)
{
    bool is_fast = g_str_has_prefix(function->name, "__");
    Probe *probe = exam_add_probe(exam, function->name, OPERAND_COUNT);
    set_bounds(probe, function, is_fast);
    probe->operand_count = function->input_count;
    g_string_append_printf(kernel, "    put<%s>(out + %zu, %s(", c_type(function->result), probe->first,
                           function->name);
    for (int i = 0; i < function->input_count; i++) {
        probe->operands[i] = operands_pool(function->inputs[i], is_fast ? RANGE_SMALL : RANGE_ANY, i);
        g_string_append_printf(kernel, "%s*(const %s *)(in + %zu)", i ? ", " : "", c_type(function->inputs[i]),
                               probe->operands[i]);
    }
    g_string_append(kernel, "));\n");
}

Exam *math_exam(void)
{
    Exam *exam = exam_new("math");
    operands_add_pools(exam->input);
    g_string_append(
        exam->source,
        "template <class T> __device__ void put(Word *to, T value) { *to = 0; memcpy(to, &value, sizeof value); }\n"
        "__global__ void functions(Word *out, const Word *in) {\n"
        "    out += blockIdx.x * blockDim.x + threadIdx.x;\n"
        "    in += blockIdx.x * blockDim.x + threadIdx.x;\n");
    for (size_t i = 0; math_library_at(i); i++) add_function(exam, exam->source, math_library_at(i));
    g_string_append(exam->source, "}\n");
    g_autofree char *launch = g_strdup_printf("    functions<<<%d, 64>>>(out, in);\n", OPERAND_COUNT / 64);
    exam_finish_source(exam, launch);
    return exam;
}
