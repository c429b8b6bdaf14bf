// Every supported instruction, as inline assembly in a kernel of its own, with a thread for each set of operands.
#include "conformance/conformance.h"

enum { BLOCK_SIZE = 128 };

// "<a/b>" stands for a, and then for b. The bounds of approximate instructions are the PTX manual's.
typedef struct {
    const char *pattern;
    double ulps, absolute;
    OperandRange range;
} Family;

#define INTEGERS "<s16/u16/s32/u32/s64/u64>"
#define ALL_INTEGERS "<s8/u8/s16/u16/s32/u32/s64/u64>"
#define ROUNDED "<rn/rz/rm/rp>"
#define TO_WHOLE "<rni/rzi/rmi/rpi>"
#define FLOAT_TESTS "<eq/ne/lt/le/gt/ge/equ/neu/ltu/leu/gtu/geu/num/nan>"
#define EXACT(spellings)       \
    {                          \
        .pattern = (spellings) \
    }

static const Family FAMILIES[] = {
    EXACT("<add/sub/div/rem/min/max/sad/mul.lo/mul.hi/mad.lo/mad.hi>." INTEGERS),
    EXACT("<mul/mad>.wide.<s16/u16/s32/u32>"),
    EXACT("<add/sub/mad.hi/mad24.hi>.sat.s32"),
    EXACT("<mul24/mad24>.<lo/hi>.<s32/u32>"),
    EXACT("dp4a.<s32/u32>.<s32/u32>"),
    EXACT("<abs/neg>.<s16/s32/s64/f16/f32/ftz.f32/f64>"),
    EXACT("<and/or/xor/not/mov>.<pred/b16/b32/b64>"),
    EXACT("<cnot/shl/shr>.<b16/b32/b64>"),
    EXACT("shr." INTEGERS),
    EXACT("<popc/clz/brev/bfi>.<b32/b64>"),
    EXACT("<bfe/bfind/bfind.shiftamt>.<s32/u32/s64/u64>"),
    EXACT("<prmt/shf.l.wrap/shf.l.clamp/shf.r.wrap/shf.r.clamp>.b32"),

    EXACT("<add/sub/mul/fma/div/rcp/sqrt>." ROUNDED ".<f32/ftz.f32/f64>"),
    EXACT("<add/sub/mul/fma>.rn.<sat.f32/f16/ftz.f16/sat.f16>"),
    EXACT("<add/sub/mul/mad.rn/copysign>.<f32/f64>"),
    EXACT("<min/max>.<f32/ftz.f32/f64>"),
    EXACT("testp.<finite/infinite/number/notanumber/normal/subnormal>.<f32/f64>"),

    EXACT("setp.<eq/ne/lt/le/gt/ge>." INTEGERS),
    EXACT("setp.<lo/ls/hi/hs>.u32"),
    EXACT("setp." FLOAT_TESTS ".<f16/f32/f64>"),
    EXACT("setp.<eq/lt>.ftz.f32"),
    EXACT("setp.lt.<and/or/xor>.<s32/f32>"),
    EXACT("set.<lt/ne.and>.<u32/s32/f32>.<s32/u64/f32/f64>"),
    EXACT("selp.<b16/s32/b64/f32/f64>"),
    EXACT("slct.<b32/f64>.<s32/f32>"),

    EXACT("cvt." ALL_INTEGERS "." ALL_INTEGERS),
    EXACT("cvt.sat.<s8/u8/s16/u16/s32/u32>.<s64/u64>"),
    EXACT("cvt." TO_WHOLE "." ALL_INTEGERS ".<f32/f64>"),
    EXACT("cvt." TO_WHOLE ".<s32.f16/u64.f16/f16.f16/f32.f32/f64.f64/ftz.s32.f32/ftz.f32.f32>"),
    EXACT("cvt." ROUNDED ".<f16/f32/f64>.<s16/s32/u32/s64/u64>"),
    EXACT("cvt." ROUNDED ".<f16.f32/f16.f64/f32.f64/ftz.f32.f64>"),
    EXACT("cvt.rn.f32.<s8/u8/u16>"),
    EXACT("cvt.<f32.f16/f64.f16/f64.f32/ftz.f64.f32/ftz.f32.f32/sat.f32.f32/sat.f64.f64>"),

    EXACT("atom.<global/shared>.<add/min/max>.<s32/u32/u64>"),
    EXACT("atom.<global/shared>.<and/or/xor/exch/cas>.<b32/b64>"),
    EXACT("atom.<global/shared>.<inc.u32/dec.u32/min.s64/max.s64/add.f32/add.f64/add.noftz.f16/cas.b16>"),

    {"div.<approx/full>.<f32/ftz.f32>", 2, 0, RANGE_ANY},
    {"rcp.approx.<f32/ftz.f32>", 1, 0, RANGE_ANY},
    {"<sqrt/rsqrt/ex2>.approx.<f32/ftz.f32>", 2, 0, RANGE_ANY},
    {"lg2.approx.<f32/ftz.f32>", 4, 0x1p-22, RANGE_ANY},
    {"<sin/cos>.approx.<f32/ftz.f32>", 0, 6.8e-7, RANGE_SMALL},
    {"tanh.approx.f32", 0x1p13, 0, RANGE_ANY},
    {"ex2.approx.f16", 2, 0, RANGE_ANY},
    {"rsqrt.approx.f64", 2, 0, RANGE_ANY},
    // These compute only the upper word.
    {"<rcp/rsqrt>.approx.ftz.f64", 0x1p34, 0, RANGE_SMALL},
};

// Instructions that do not fit the pattern. They have the 32-bit operands a and b, the 64-bit operand w, the generic
// address of 16 bytes of their own in m, and the predicates p (set from a) and q. The result is x and y, or z.
static const char *const SEQUENCES[] = {
    "shfl.sync.<up/down/bfly/idx>.b32 x|q, a, b, <0/31/0x181f/0x1000>, -1; selp.b32 y, 1, 0, q;",
    "vote.sync.<all/any/uni>.pred q, <p/!p>, -1; selp.b32 x, 1, 0, q;",
    "vote.sync.ballot.b32 x, p, -1;",
    "match.any.sync.<b32 x, a/b64 x, w>, -1;",
    "and.b32 b, b, 64; match.all.sync.b32 x|q, b, -1; selp.b32 y, 1, 0, q;",
    "bar.red.popc.u32 x, 0, <p/!p>;",
    "setp.lt.u32 p, b, 64; bar.red.<and/or>.pred q, 0, p; selp.b32 x, 1, 0, q;",
    "bar.sync 0; bar.warp.sync -1; membar.gl; nanosleep.u32 1; activemask.b32 x;",
    "@<p/!p> mov.b32 x, b;",
    "@p bra skip; mov.b32 x, b; skip: add.u32 y, x, 1;",
    "mov.u32 x, %%<tid.x/tid.y/ntid.x/ctaid.x/nctaid.x/nctaid.z/laneid/dynamic_smem_size>;",
    "mov.u32 x, %%lanemask_<eq/lt/le/gt/ge>;",
    "mov.b64 {y, x}, w;",
    "mov.b64 z, {b, a};",
    "st.b64 [m], w; ld.<s8/u8/s16/u16/s32/u32> z, [m+4];",
    "st.b64 [m], w; st.<b8/b16/b32> [m+4], a; ld.b64 z, [m];",
    "st.v4.b32 [m], {a, b, b, a}; ld.v2.b32 {x, y}, [m+8];",
    "st.b64 [m], w; red.add.u32 [m], a; atom.max.s32 x, [m], b; ld.volatile.b32 y, [m];",
    "cvta.to.global.u64 m, m; st.global.b32 [m], a; cvta.global.u64 m, m; ld.b32 x, [m];",
    "isspacep.<global/shared/local> q, m; selp.b32 x, 1, 0, q;",
};

static void expand(const char *pattern, GPtrArray *texts)
{
    const char *open = strchr(pattern, '<');
    if (!open) {
        g_ptr_array_add(texts, g_strdup(pattern));
        return;
    }
    const char *close = strchr(open, '>');
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, "/>") + 1) {
        g_autofree char *chosen = g_strdup_printf("%.*s%.*s%s", (int)(open - pattern), pattern,
                                                  (int)strcspn(choice, "/>"), choice, close + 1);
        expand(chosen, texts);
    }
}

// Lets the parser say how many operands a spelling takes, and their types.
static PtxModule *parse_spelling(const char *spelling)
{
    g_autoptr(GString) operands = g_string_new(g_str_has_prefix(spelling, "atom") ? "[0]" : "0");
    for (int i = 0; i < OPERAND_POSITIONS; i++, g_string_append(operands, ", 0")) {
        g_autofree char *text = g_strdup_printf(".func f() { %s _, %s; }", spelling, operands->str);
        g_autoptr(PtxModule) module = ptx_parse(text, strlen(text), NULL, NULL, NULL);
        if (module && module->functions[0].instructions[0].opcode != PTX_UNSUPPORTED) return g_steal_pointer(&module);
    }
    g_error("the parser does not take %s", spelling);
}

static int register_bits(PtxType type)
{
    return MAX(16, 8 * ptx_type_size(type));
}

static void declare(GString *code, const char *name, PtxType type)
{
    if (type == PTX_PRED)
        g_string_append_printf(code, ".reg .pred %s; ", name);
    else
        g_string_append_printf(code, ".reg .b%d %s; ", register_bits(type), name);
}

// `input` numbers the assembly's operands, of which %0 is the result.
static void load(GString *code, const char *name, PtxType type, int input)
{
    declare(code, name, type);
    if (type == PTX_PRED)
        g_string_append_printf(code, "setp.lt.u64 %s, %%%d, 32; ", name, input);
    else
        g_string_append_printf(code, "cvt.u%d.u64 %s, %%%d; ", register_bits(type), name, input);
}

// An atomic's result is what it leaves in memory, where its first operand was put.
static void append_atomic(GString *code, const PtxInstruction *atomic)
{
    const char *space = atomic->space == PTX_SHARED ? "shared" : "global";
    int bits = register_bits(atomic->type);
    g_string_append_printf(
        code, ".reg .b64 m; cvta.to.%s.u64 m, %%%d; st.%s.b%d [m], s0; %s d, [m], s1%s; ld.%s.b%d d, [m]; ", space,
        atomic->space == PTX_SHARED ? 6 : 5, space, bits, atomic->spelling, atomic->source_count > 2 ? ", s2" : "",
        space, bits);
}

static char *code_for(const PtxInstruction *instruction, const PtxType *sources)
{
    GString *code = g_string_new(NULL);
    g_autoptr(GString) operands = g_string_new("d");
    for (int i = 0; i < instruction->source_count; i++) {
        char name[] = {'s', (char)('0' + i), '\0'};
        load(code, name, sources[i], i + 1);
        g_string_append_printf(operands, ", %s", name);
    }
    PtxType result = ptx_result_type(instruction, 0);
    declare(code, "d", result);
    if (instruction->opcode == PTX_ATOM)
        append_atomic(code, instruction);
    else
        g_string_append_printf(code, "%s %s; ", instruction->spelling, operands->str);
    // PTX leaves a remainder by zero open, and on a GPU it depends on the optimiser.
    if (instruction->opcode == PTX_REM)
        g_string_append_printf(code, ".reg .pred open; setp.eq.b%1$d open, s1, 0; selp.b%1$d d, -1, d, open; ",
                               register_bits(result));
    if (result == PTX_PRED)
        g_string_append(code, "selp.b64 %0, 1, 0, d;");
    else
        g_string_append_printf(code, "cvt.u64.u%d %%0, d;", register_bits(result));
    return g_string_free(code, false);
}

static void add_kernel(Exam *exam, GString *launches, const Probe *probe, const char *code)
{
    guint number = exam->probes->len;
    g_string_append_printf(exam->source, "PROBE(probe%u, \"%s\")\n", number, code);
    g_string_append_printf(launches, "    launch(probe%u, out + %zu, in + %zu, in + %zu, in + %zu, in + %zu);\n",
                           number, probe->first, probe->operands[0], probe->operands[1], probe->operands[2],
                           probe->operands[3]);
}

static void add_instruction(Exam *exam, GString *launches, const Family *family, const char *spelling)
{
    g_autoptr(PtxModule) module = parse_spelling(spelling);
    const PtxInstruction *instruction = module->functions[0].instructions;
    Probe *probe = exam_add_probe(exam, spelling, OPERAND_COUNT);
    probe->type = ptx_result_type(instruction, 0);
    probe->ulps = family->ulps;
    probe->absolute = family->absolute;
    probe->operand_count = instruction->source_count;
    PtxType sources[OPERAND_POSITIONS];
    for (int i = 0; i < instruction->source_count; i++) {
        sources[i] = instruction->opcode == PTX_ATOM ? instruction->type : ptx_source_type(instruction, i);
        probe->operands[i] = operands_pool(sources[i], family->range, i);
    }
    g_autofree char *code = code_for(instruction, sources);
    add_kernel(exam, launches, probe, code);
}

static void add_sequence(Exam *exam, GString *launches, const char *sequence)
{
    Probe *probe = exam_add_probe(exam, sequence, OPERAND_COUNT);
    probe->operand_count = 3;
    for (int i = 0; i < probe->operand_count; i++)
        probe->operands[i] = operands_pool(i < 2 ? PTX_B32 : PTX_B64, RANGE_ANY, i);
    g_autofree char *code =
        g_strconcat(".reg .b32 a, b, x, y; .reg .b64 w, m, z; .reg .pred p, q; cvt.u32.u64 a, %1; cvt.u32.u64 b, %2; "
                    "mov.b64 w, %3; mov.b64 m, %5; setp.lt.u32 p, a, 300; mov.b32 x, 0; mov.b32 y, 0; mov.b64 z, 0; ",
                    sequence, " mov.b64 w, {x, y}; or.b64 %0, w, z;", NULL);
    add_kernel(exam, launches, probe, code);
}

static const char PREAMBLE[] =
    "__device__ __attribute__((aligned(16))) Word scratch[2 * COUNT];\n"
    "#define PROBE(name, code) \\\n"
    "    __global__ void name(Word *out, const Word *a, const Word *b, const Word *c, const Word *d) { \\\n"
    "        __shared__ Word shared[BLOCK]; \\\n"
    "        int i = blockIdx.x * BLOCK + threadIdx.x; \\\n"
    "        asm volatile(\"{\" code \"}\" : \"=l\"(out[i]) : \"l\"(a[i]), \"l\"(b[i]), \"l\"(c[i]), \"l\"(d[i]), \\\n"
    "                     \"l\"(scratch + 2 * i), \"l\"(shared + threadIdx.x) : \"memory\"); \\\n"
    "    }\n"
    "typedef void Kernel(Word *, const Word *, const Word *, const Word *, const Word *);\n"
    "static void launch(Kernel *kernel, Word *out, const Word *a, const Word *b, const Word *c, const Word *d) {\n"
    "    kernel<<<COUNT / BLOCK, BLOCK>>>(out, a, b, c, d);\n"
    "}\n";

Exam *instruction_exam(void)
{
    Exam *exam = exam_new("instructions");
    operands_add_pools(exam->input);
    g_string_append_printf(exam->source, "enum { COUNT = %d, BLOCK = %d };\n%s", OPERAND_COUNT, BLOCK_SIZE, PREAMBLE);
    g_autoptr(GString) launches = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FAMILIES) + G_N_ELEMENTS(SEQUENCES); i++) {
        const Family *family = i < G_N_ELEMENTS(FAMILIES) ? &FAMILIES[i] : NULL;
        g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
        expand(family ? family->pattern : SEQUENCES[i - G_N_ELEMENTS(FAMILIES)], texts);
        for (guint j = 0; j < texts->len; j++) {
            if (family)
                add_instruction(exam, launches, family, texts->pdata[j]);
            else
                add_sequence(exam, launches, texts->pdata[j]);
        }
    }
    exam_finish_source(exam, launches->str);
    return exam;
}
