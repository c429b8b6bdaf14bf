// The PTX parser: what it reads, what it refuses, and the debug information of both compilers.
#include "compile/compile.h"
#include "ptx/module.h"
#include "support/suite.h"

#define REGISTERS ".reg .pred %p<3>; .reg .b16 %h<3>; .reg .b32 %r<5>; .reg .f32 %f<5>; .reg .b64 %rd<3>; "

static PtxModule *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    PtxModule *module = ptx_parse(text, strlen(text), NULL, NULL, &error);
    ck_assert_msg(module, "%s", error->message);
    return module;
}

static char *in_kernel(const char *body)
{
    return g_strconcat(".shared .b8 tile[64]; .func f(.param .b32 x); .entry k() { " REGISTERS, body, " }", NULL);
}

static PtxModule *parse_body(const char *body)
{
    g_autofree char *text = in_kernel(body);
    return parse(text);
}

static const PtxInstruction *instructions(const PtxModule *module)
{
    return module->functions[module->function_count - 1].instructions;
}

START_TEST(reads_modifiers_and_operands)
{
    g_autoptr(PtxModule) module = parse_body("@!%p1 ld.volatile.shared .v2.f32 {%f1, _}, [tile+-8];"
                                             "setp.hs.and.u32 %p0, %r1, WARP_SZ, !%p2;"
                                             "cvt.rzi.ftz.s32.f32 %r1, %f1; red.global.add.u32 [%rd1+2*4], 1;"
                                             "shfl.sync.bfly.b32 %r1|%p1, %r2, 1, 31, -1;");
    const PtxInstruction *code = instructions(module);
    ck_assert(code[0].guard == 1 && code[0].guard_negated && code[0].space == PTX_SHARED &&
              code[0].flags == PTX_VOLATILE);
    ck_assert(code[0].result_count == 2 && code[0].results[1].kind == PTX_SINK);
    ck_assert(code[0].sources[0].kind == PTX_SYMBOL && code[0].sources[0].value == -8);
    ck_assert(code[1].mode == PTX_GE && code[1].combine == PTX_MODE_AND && code[1].guard == -1);
    ck_assert(code[1].sources[1].value == 32 && code[1].sources[2].negated);
    ck_assert(code[2].type == PTX_S32 && code[2].source_type == PTX_F32 && code[2].rounding == PTX_RZI);
    ck_assert(code[3].opcode == PTX_ATOM && code[3].result_count == 0 && code[3].sources[0].value == 8);
    ck_assert(code[4].result_count == 2 && code[4].sources[3].value == UINT32_MAX);
}
END_TEST

static const struct {
    const char *code;
    uint64_t bits;
} IMMEDIATES[] = {
    {"mov.f32 %f1, 0f3F800000;", 0x3f800000},         {"mov.f32 %f1, -1.5e+0;", 0xbfc00000},
    {"mov.f32 %f1, 0d3FF0000000000000;", 0x3f800000}, {"mov.f64 %rd1, 0f3F800000;", 0x3ff0000000000000},
    {"mov.s32 %r1, 0xFFFFFFFF;", UINT64_MAX},         {"mov.u16 %h1, -1;", 0xffff},
    {"mov.u32 %r1, (1 << 4) | 010 + 0b11U;", 27},     {"mov.pred %p1, -1;", 1},
};

START_TEST(gives_an_immediate_the_bits_of_its_type)
{
    g_autoptr(PtxModule) module = parse_body(IMMEDIATES[_i].code);
    ck_assert_uint_eq(instructions(module)->sources[0].value, IMMEDIATES[_i].bits);
}
END_TEST

START_TEST(braces_have_their_own_names)
{
    g_autoptr(PtxModule) module =
        parse_body("bra end; { .reg.b32 %r1; .param .b32 p; again: mov.b32 %r1, 0; bra again; call f, (p); }"
                   "{ .param .b32 p; bra again; again: call f, (p); } mov.b32 %r1, 0; end:");
    const PtxInstruction *code = instructions(module);
    ck_assert(code[0].sources[0].index == 7 && code[2].sources[0].index == 1 && code[4].sources[0].index == 5);
    ck_assert_int_ne(code[1].results[0].index, code[6].results[0].index);
    ck_assert_int_ne(code[3].sources[1].index, code[5].sources[1].index);
}
END_TEST

START_TEST(reads_initial_values_and_addresses)
{
    g_autoptr(PtxModule) module =
        parse(".func f(); .global .attribute(.managed) .align 16 .u16 a[2][2] = {{1, 2}, {3}};"
              ".const .u64 b[] = {generic(a)+4, 7, f}; .extern .shared .align 4 .b8 _ZN2ns1dE[];"
              ".global .u8 c[9] = {1, 0xFF(a), 0xFF00(a)};");
    const PtxSymbol *a = &module->symbols[0], *b = a + 1, *d = a + 2, *c = a + 3;
    ck_assert(a->size == 8 && a->alignment == 16);
    ck_assert_mem_eq(a->initial, "\1\0\2\0\3\0\0", 8);
    ck_assert(b->size == 24 && b->relocation_count == 2 && b->initial[8] == 7 && b->relocations[0].target.value == 4);
    ck_assert(b->relocations[1].offset == 16 && b->relocations[1].target.kind == PTX_FUNCTION);
    ck_assert(d->is_extern && d->size == 0 && g_str_equal(d->variable.name, "d"));
    ck_assert(c->relocation_count == 1 && c->relocations[0].offset == 1);
}
END_TEST

START_TEST(keeps_the_students_latest_line)
{
    g_autoptr(PtxModule) module = parse_body(".loc 1 5 0\n .loc 1 6 3\n ret; .loc 2 90 1\n ret; .loc 1 0 3\n ret;"
                                             ".loc 2 91 1, function_name $L__info_string0, inlined_at 1 8 2\n ret;");
    const PtxInstruction *code = instructions(module);
    ck_assert_int_eq(module->functions[1].at.line, 5);
    ck_assert(location_equal(code[0].at, (Location){0, 6, 3}) && !code[0].foreign);
    ck_assert(code[1].at.line == 6 && code[1].foreign);
    ck_assert(code[2].at.line == 6 && !code[2].foreign);
    ck_assert(code[3].at.line == 8 && code[3].foreign);
}
END_TEST

static const struct {
    const char *code, *spelling;
} LACKING[] = {
    {"tex.1d.v4.f32.s32 {%f1, %f2, %f3, %f4}, [t, {%r1}];", "tex.1d.v4.f32.s32"},
    {"min.cc.u32 %r1, %r2, %r3;", "min.cc.u32"},
    {"add.f16x2 %r1, %r2, %r3;", "add.f16x2"},
    {"bar.arrive 1, 64;", "bar.arrive"},
    {"mul.wide.u64 %rd1, %rd1, 2;", "mul.wide.u64"},
    {"isspacep.const %p1, %rd1;", "isspacep.const"},
    {"mov.u32 %r1, %clusterid.x;", "%clusterid.x"},
    {"{ .param .b64 p; call f, (p); }", "call"},
};

START_TEST(names_what_we_lack)
{
    g_autoptr(PtxModule) module = parse_body(LACKING[_i].code);
    ck_assert_int_eq(instructions(module)->opcode, PTX_UNSUPPORTED);
    ck_assert_str_eq(instructions(module)->spelling, LACKING[_i].spelling);
}
END_TEST

static const struct {
    const char *code, *message;
} REFUSED[] = {
    {"add.s64 %rd1, %r1, 1;", "operand 2 does not suit `add.s64`"},
    {"to: .branchtargets end; brx.idx %rd1, to; end:", "32-bit register"},
    {"end: brx.idx %r1, end;", "list of targets"},
    {"ld.u64 %r1, [%rd1];", "operand 1"},
    {"ld.u32 %r1, %rd1;", "operand 2"},
    {"add.s32 %r1, %tid.x, %p1;", "operand 2"},
    {"mov.u32 1, %r1;", "operand 1"},
    {"@%r1 ret;", "not a predicate"},
    {"mov.u32 %r1, nothing;", "`nothing` is not declared"},
    {"bra inner; { inner: }", "no label `inner`"},
    {".reg .b32 %many<70000>;", "over the limit"},
    {".local .b64 huge[65536][65536][65536];", "over the limit"},
    {".local .align 3 .b8 odd[1];", "power of two"},
    {".global .b8 few[1] = {1, 2};", "too many initial values"},
    {"} .func f(.param .b64 x) {", "declared in two ways"},
    {"\n\nret", "line 3 of the PTX"},
};

START_TEST(refuses_what_no_assembler_takes)
{
    g_autofree char *text = in_kernel(REFUSED[_i].code);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(ptx_parse(text, strlen(text), NULL, NULL, &error));
    assert_contains(error->message, REFUSED[_i].message);
}
END_TEST

static const char SOURCE[] = "typedef float real;\n"
                             "namespace weights { __constant__ double table[4][2]; }\n"
                             "struct View { int size; real *data; };\n"
                             "template <int N> __global__ void scale(const real *input, View view, int count) {\n"
                             "    __shared__ real tile[N][N + 1];\n"
                             "    int row = threadIdx.x + count;\n"
                             "    short history[5];\n"
                             "    history[row] = tile[row][0] = input[row] * weights::table[row][0];\n"
                             "    view.data[row] = history[0];\n"
                             "}\n"
                             "int main() { scale<8><<<1, 1>>>(0, View(), 0); }\n";

static const Compiler COMPILERS[] = {COMPILER_CLANG, COMPILER_NVCC};

static Program *compile_source(Compiler compiler)
{
    g_autoptr(Submission) submission = submission_from_text("x.cu", SOURCE);
    Program *program = compile_submission(submission, &(CompileOptions){.compiler = compiler, .jobs = 1}, NULL);
    ck_assert(program && program->modules->len == 1);
    return program;
}

static const PtxFunction *find_kernel(const PtxModule *module)
{
    const PtxFunction *function = module->functions;
    while (!function->is_kernel) function++;
    return function;
}

static const PtxVariable *find_symbol(const PtxModule *module, const char *name)
{
    for (int i = 0; i < module->symbol_count; i++)
        if (g_strcmp0(module->symbols[i].variable.name, name) == 0) return &module->symbols[i].variable;
    ck_abort_msg("no symbol is called %s", name);
    return NULL;
}

static const PtxFrameVariable *find_in_frame(const PtxFunction *function, const char *name)
{
    for (int i = 0; i < function->frame_variable_count; i++)
        if (g_strcmp0(function->frame_variables[i].variable.name, name) == 0) return &function->frame_variables[i];
    return NULL;
}

static bool is_in_register(const PtxFunction *function, const char *name)
{
    for (int i = 0; i < function->register_count; i++)
        if (g_strcmp0(function->registers[i].variable, name) == 0) return true;
    return false;
}

START_TEST(reads_the_students_names_and_types)
{
    SKIP_UNLESS(compiler_path(COMPILERS[_i]), "needs this compiler");
    g_autoptr(Program) program = compile_source(COMPILERS[_i]);
    const PtxModule *module = program->modules->pdata[0];
    const PtxFunction *kernel = find_kernel(module);
    ck_assert_str_eq(kernel->source_name, "scale");

    const PtxVariable *tile = find_symbol(module, "tile"), *table = find_symbol(module, "table");
    ck_assert(tile->rank == 2 && tile->extents[0] == 8 && tile->extents[1] == 9 && tile->at.line == 5);
    ck_assert(table->element_size == 8 && g_str_equal(table->type_name, "double"));
    const PtxVariable *input = &module->symbols[kernel->parameters[0]].variable;
    ck_assert(input->is_pointer && g_str_equal(input->name, "input") && g_str_equal(input->type_name, "float"));
    ck_assert_str_eq(module->symbols[kernel->parameters[2]].variable.name, "count");

    const PtxFrameVariable *history = find_in_frame(kernel, "history");
    ck_assert(history && history->size == 10 && history->variable.element_size == 2);
    ck_assert_int_eq(module->symbols[history->symbol].space, PTX_LOCAL);
    ck_assert(find_in_frame(kernel, "row") || is_in_register(kernel, "row"));
}
END_TEST

static void assert_frames_fit(const PtxModule *module)
{
    for (const PtxFunction *function = module->functions; function < module->functions + module->function_count;
         function++) {
        for (int i = 0; i < function->frame_variable_count; i++) {
            const PtxFrameVariable *slot = &function->frame_variables[i];
            ck_assert_uint_le(slot->offset + slot->size, module->symbols[slot->symbol].size);
            ck_assert(i == 0 || slot[-1].symbol != slot->symbol || slot[-1].offset + slot[-1].size <= slot->offset);
        }
    }
}

START_TEST(broken_debug_data_loses_only_names)
{
    SKIP_UNLESS(compiler_path(COMPILERS[_i]), "needs this compiler");
    g_autoptr(Program) program = compile_source(COMPILERS[_i]);
    g_autofree char *path = g_build_filename(program->folder, "cugrade0.ptx", NULL), *text = NULL;
    size_t length;
    ck_assert(g_file_get_contents(path, &text, &length, NULL));
    int instruction_count = find_kernel(program->modules->pdata[0])->instruction_count;
    int start = (int)(strstr(text, ".section") - text);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autofree char *broken = g_strdup(text);
        for (int changed = 0; changed < 3;) {
            char *c = broken + g_rand_int_range(random, start, (int)length);
            changed += g_ascii_isdigit(*c);
            if (g_ascii_isdigit(*c)) *c = (char)g_rand_int_range(random, '0', '9' + 1);
        }
        g_autoptr(PtxModule) module = parse(broken);
        ck_assert_int_eq(find_kernel(module)->instruction_count, instruction_count);
        assert_frames_fit(module);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reads_modifiers_and_operands);
    tcase_add_loop_test(tests, gives_an_immediate_the_bits_of_its_type, 0, G_N_ELEMENTS(IMMEDIATES));
    tcase_add_test(tests, braces_have_their_own_names);
    tcase_add_test(tests, reads_initial_values_and_addresses);
    tcase_add_test(tests, keeps_the_students_latest_line);
    tcase_add_loop_test(tests, names_what_we_lack, 0, G_N_ELEMENTS(LACKING));
    tcase_add_loop_test(tests, refuses_what_no_assembler_takes, 0, G_N_ELEMENTS(REFUSED));
    tcase_add_loop_test(tests, reads_the_students_names_and_types, 0, G_N_ELEMENTS(COMPILERS));
    tcase_add_loop_test(tests, broken_debug_data_loses_only_names, 0, G_N_ELEMENTS(COMPILERS));
}
