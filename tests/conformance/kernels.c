// Seeded random kernels with no race and no undefined behaviour: divergent branches and loops, calls, local arrays,
// shared memory, barriers, warp operations and atomics, in blocks and grids of odd shapes.
//
// A kernel's state is the unsigned v0 to v3, the float f and the array `local`. Only steps that every thread of the
// block reaches use a barrier or a warp operation.
#include "conformance/conformance.h"

enum { KERNEL_COUNT = 48, STEPS = 10, MAX_DEPTH = 3, MAX_THREADS = 2048, TOTALS = 8, SEED = 1 };

typedef struct {
    GRand *random;
    GString *code;
} Writer;

static const char PREAMBLE[] =
    "struct Pair { unsigned char tag; unsigned value; };\n"
    "__constant__ unsigned primes[4] = {2, 3, 5, 7};\n"
    "__device__ unsigned gcd(unsigned a, unsigned b) { return b ? gcd(b, a % b) : a; }\n"
    "__device__ Pair swap(Pair p) { if (p.tag & 1) return p; return Pair{(unsigned char)p.value, p.tag}; }\n"
    "__device__ void step(unsigned &a, unsigned b) { for (int i = 0; i < 5; i++) { if (b >> i & 1) return; a += a >> "
    "3; } }\n"
    "__device__ unsigned twice(unsigned a) { return 2 * a; }\n"
    "__device__ unsigned halve(unsigned a) { return a / 2; }\n"
    "#define BEGIN(threads) \\\n"
    "    enum { THREADS = threads }; \\\n"
    "    __shared__ unsigned tile[THREADS], total; \\\n"
    "    unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; \\\n"
    "    unsigned id = (blockIdx.y * gridDim.x + blockIdx.x) * THREADS + t; \\\n"
    "    unsigned mask = t / 32 < THREADS / 32 ? ~0u : (1u << THREADS % 32) - 1; \\\n"
    "    unsigned v0 = in[id], v1 = in[id] >> 32, v2 = t, v3 = blockIdx.x, local[4] = {1, 2, 3, 4}; \\\n"
    "    float f = 1;\n"
    "#define END out[TOTALS + id] = (Word)(v0 ^ 3 * v1 ^ 5 * v2 ^ 7 * v3 ^ local[t % 4]) << 32 | __float_as_uint(f);\n";

// In these, V stands for a variable, N a small number, E an expression, C a condition, S a statement that may diverge,
// U a step that the whole block takes, and I the depth, which names a loop's counter. Each follows a #.
static const char *const LEAVES[] = {"#V",
                                     "#V",
                                     "#V",
                                     "#Nu",
                                     "t",
                                     "threadIdx.y",
                                     "blockIdx.x",
                                     "local[#V % 4]",
                                     "primes[#V & 3]",
                                     "(unsigned)in[#V % 64]"};

static const char *const EXPRESSIONS[] = {
    "(#E + #E)",
    "(#E - #E)",
    "(#E * #E)",
    "(#E ^ #E)",
    "(#E | #E)",
    "(#E & #E)",
    "(#E << #E % 32)",
    "(#E >> #E % 32)",
    "(#E / (#E % 9 + 1))",
    "(#E % (#E | 1))",
    "(unsigned)((int)#E >> #N)",
    "(unsigned)((int)#E / (#N + 2))",
    "(unsigned)((int)#E % (#N + 2))",
    "(unsigned)(short)#E",
    "(unsigned)(signed char)#E",
    "(#C ? #E : #E)",
    "(unsigned)((Word)#E * #E >> 20)",
    "(unsigned)min((int)#E, (int)#E)",
    "(unsigned)__popc(#E)",
    "gcd(#E % 50, #E % 20)",
    "swap(Pair{(unsigned char)#E, #E}).value",
    "(#C ? twice : halve)(#E)",
    "(unsigned)(int)f",
};

static const char *const CONDITIONS[] = {"(#E < #E)", "((int)#E > (int)#E)", "(#E % 3 == 0)",          "(t % 32 < #N)",
                                         "(f > #N)",  "(#E & 4 && #E & 8)",  "(#E & 1 || #E % 5 == 1)"};

static const char *const SIMPLE_STATEMENTS[] = {
    "#V += #E;",
    "#V ^= #E;",
    "#V = #E + id;",
    "local[#V % 4] += #E;",
    "step(#V, #E);",
    "f = __fadd_rn(__fmul_rn(f, 0.3f), (float)(#E % 1000));",
    "f = fmaf(sqrtf(f), 0.7f, (float)((double)(#E % 99) / 7));",
    "atomicAdd(out + #E % TOTALS, (Word)#E);",
};

static const char *const COMPOUND_STATEMENTS[] = {
    "if (#C) { #S #S }",
    "if (#C) { #S } else { #S #S }",
    "for (unsigned i#I = 0, n#I = #E % 6; i#I < n#I; i#I++) { #S if (#C) continue; #V += i#I; #S }",
    "for (int i#I = 0; i#I < 4; i#I++) { #S if (#C) break; #S }",
    "{ unsigned n#I = #E % 4; do { #S } while (n#I--); }",
    "switch (#E % 5) { case 0: #S case 1: #S break; case 3: #S break; default: #S }",
};

static const char *const COLLECTIVE_STEPS[] = {
    "tile[t] = #E; __syncthreads(); #V += tile[#E % THREADS]; __syncthreads();",
    "if (t == 0) total = 0; __syncthreads(); if (#C) atomicMax(&total, #E); __syncthreads(); #V ^= total; "
    "__syncthreads();",
    "tile[t] = #E; __syncwarp(mask); #V += tile[min(t ^ #N, THREADS - 1u)]; __syncthreads();",
    "tile[t] = #E; for (unsigned s = 128; s; s /= 2) { __syncthreads(); if (t < s && t + s < THREADS) tile[t] += "
    "tile[t + s]; } __syncthreads(); #V += tile[0]; __syncthreads();",
    "#V += __shfl_sync(mask, #E, #E % __popc(mask));",
    "#V += __shfl_up_sync(mask, #E, #N);",
    "#V ^= __ballot_sync(mask, #C);",
    "#V += __syncthreads_count(#C);",
};

static const char *const UNIFORM_COMPOUNDS[] = {"for (unsigned j#I = 0; j#I <= blockIdx.x % 3; j#I++) { #U #S }",
                                                "if (blockIdx.x % 2) { #U } else { #U }"};

static int below(Writer *writer, int bound)
{
    return g_rand_int_range(writer->random, 0, bound);
}

#define PICK(writer, choices) (choices)[below(writer, G_N_ELEMENTS(choices))]

static const char *choose(Writer *writer, char kind, int depth)
{
    bool nests = below(writer, MAX_DEPTH + 1) > depth;
    switch (kind) {
    case 'E': return nests || below(writer, 4) == 0 ? PICK(writer, EXPRESSIONS) : PICK(writer, LEAVES);
    case 'C': return PICK(writer, CONDITIONS);
    case 'S': return nests ? PICK(writer, COMPOUND_STATEMENTS) : PICK(writer, SIMPLE_STATEMENTS);
    default: return nests && below(writer, 2) ? PICK(writer, UNIFORM_COMPOUNDS) : PICK(writer, COLLECTIVE_STEPS);
    }
}

static void write_pattern(Writer *writer, const char *pattern, int depth)
{
    for (const char *c = pattern; *c; c++) {
        if (*c != '#')
            g_string_append_c(writer->code, *c);
        else if (*++c == 'V')
            g_string_append_printf(writer->code, "v%d", below(writer, 4));
        else if (*c == 'N')
            g_string_append_printf(writer->code, "%d", below(writer, 20));
        else if (*c == 'I')
            g_string_append_printf(writer->code, "%d", depth);
        else
            write_pattern(writer, choose(writer, *c, depth), depth + 1);
    }
}

static void add_kernel(Exam *exam, Writer *writer, GString *launches, int number)
{
    static const Dim3 blocks[] = {{32, 1, 1}, {256, 1, 1}, {16, 16, 1}, {9, 3, 1},
                                  {5, 7, 3},  {1, 1, 1},   {100, 1, 1}, {8, 4, 4}};
    static const Dim3 grids[] = {{1, 1, 1}, {7, 1, 1}, {3, 2, 1}};
    Dim3 block = blocks[number % G_N_ELEMENTS(blocks)], grid = grids[number % G_N_ELEMENTS(grids)];
    g_autofree char *name = g_strdup_printf("kernel%d", number);
    const Probe *probe = exam_add_probe(exam, name, TOTALS + dim3_volume(block) * dim3_volume(grid));

    g_string_append_printf(writer->code, "__global__ void %s(Word *out, const Word *in) {\n    BEGIN(%d)\n", name,
                           (int)dim3_volume(block));
    for (int i = 0; i < STEPS; i++) write_pattern(writer, below(writer, 3) ? "    #S\n" : "    #U\n", 0);
    write_pattern(writer, "    if (#C && t % 4 == 1) return;\n    END\n}\n", 1);
    g_string_append_printf(launches, "    %s<<<dim3(%u, %u), dim3(%u, %u, %u)>>>(out + %zu, in);\n", name, grid.x,
                           grid.y, block.x, block.y, block.z, probe->first);
}

Exam *kernel_exam(void)
{
    Exam *exam = exam_new("kernels");
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < MAX_THREADS; i++) {
        uint64_t word = g_rand_int(random) * UINT64_C(0x9E3779B97F4A7C15);
        g_array_append_val(exam->input, word);
    }
    g_string_append_printf(exam->source, "enum { TOTALS = %d };\n%s", TOTALS, PREAMBLE);
    g_autoptr(GString) launches = g_string_new(NULL);
    for (int i = 0; i < KERNEL_COUNT; i++) add_kernel(exam, &(Writer){random, exam->source}, launches, i);
    exam_finish_source(exam, launches->str);
    return exam;
}
