// Edited copies compiled together must each behave as they would alone.
#include "device/run.h"
#include "support/cli.h"
#include "support/suite.h"

// Every part of this would clash or leak between copies that were merely pasted together. clang needs `slots`
// respelled.
static const char HEADER[] =
    "#pragma once\n#include <vector>\n#ifndef STEP\n#define STEP %s\n#endif\nstruct Step { int size = STEP; };\n";
static const char PROGRAM[] = "#include <algorithm>\n#include \"step.h\"\n#include \"step.h\"\nusing namespace std;\n"
                              "#ifdef _WIN32\n#include <nonesuch.h>\n#endif\n"
                              "#ifndef SIZE\n#define SIZE %s\n#endif\n"
                              "__device__ int result;\n"
                              "extern \"C\" __global__ void store(int step) { result = SIZE + step; }\n"
                              "int main(int argc, char *argv[]) {\n"
                              "    int slots[argc] = {0}; vector<int> value(1 + slots[0]);\n"
                              "    store<<<1, 1>>>(Step().size);\n"
                              "    cudaMemcpyFromSymbol(value.data(), result, sizeof(int));\n"
                              "    if (value[0] > 10) return value[0];\n"
                              "}\n";
enum { LAUNCH_LINE = 15, NOT_COMPILED = -1 };

static const struct {
    const char *value;
    int status[2]; // with that value as SIZE, and as STEP
} EDITS[] = {
    {"20", {21, 22}},
    {"undeclared", {NOT_COMPILED, NOT_COMPILED}},
    {"1", {0, 0}},
    {"{", {NOT_COMPILED, NOT_COMPILED}},
    {"3 /*", {NOT_COMPILED, NOT_COMPILED}},
    {"30", {31, 32}},
};

static Program *compile_edits(Compiler compiler, int file)
{
    g_autofree char *header = g_strdup_printf(HEADER, "1");
    g_autofree char *program = g_strdup_printf(PROGRAM, "2");
    scratch_write("step.h", header);
    scratch_write("a.cu", program);
    g_autofree char *path = scratch_path("a.cu");
    g_autoptr(Submission) submission = submission_load((const char *[]){path, NULL}, NULL, NULL);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(EDITS); i++)
        g_ptr_array_add(texts, g_strdup_printf(file ? HEADER : PROGRAM, EDITS[i].value));
    return compile_variants(submission, file, texts, &(CompileOptions){.compiler = compiler, .jobs = 2}, NULL);
}

static void check_edits(Compiler compiler, int file)
{
    g_autoptr(Program) program = compile_edits(compiler, file);
    ck_assert_ptr_nonnull(program->executable);
    g_autoptr(Runner) runner = runner_new(program);
    for (int i = 0; i < (int)G_N_ELEMENTS(EDITS); i++) {
        ck_assert_int_eq(program->variant_compiled[i], EDITS[i].status[file] != NOT_COMPILED);
        if (!program->variant_compiled[i]) continue;
        g_autoptr(Run) run = runner_run(runner, &(RunOptions){.variant = i}, NULL);
        ck_assert_int_eq(run->code, EDITS[i].status[file]);
        const LaunchRecord *launch = &g_array_index(run->launches, LaunchRecord, 0);
        ck_assert_int_eq(g_array_index(run->calls, RuntimeCall, launch->call).stack[0].line, LAUNCH_LINE);
    }
}

START_TEST(copies_of_a_file_or_its_header_stay_apart)
{
    check_edits(COMPILER_AUTO, _i);
}
END_TEST

START_TEST(so_they_do_with_nvcc)
{
    SKIP_UNLESS(compiler_path(COMPILER_NVCC), "no nvcc");
    check_edits(COMPILER_NVCC, 0);
}
END_TEST

// An edit inside one function is compiled without a copy of the rest, unless the text is unusual.
static const char TWO_KERNELS[] =
    "__device__ int result;\n"
    "__device__ int helper() { return 1; }\n"
    "__global__ void first(int n) {\n#pragma unroll\nfor (int i = 0; i < 2; i++) result = n + 10; }\n"
    "static __global__ void second() { result *= 2 * helper(); }\n"
    "int main() {\n"
    "    first<<<1, 1>>>(3);\n"
    "    second << <1, 1>> >();\n"
    "    int value;\n"
    "    cudaMemcpyFromSymbol(&value, result, sizeof value);\n"
    "    return value;\n"
    "}\n";

static const struct {
    const char *from, *to;
    int status;
} FUNCTION_EDITS[] = {
    {"n + 10", "n + 20", 46},          {"2 * helper", "3 * helper", 39}, {"(3)", "(4)", 28},
    {"n + 10", "n + m", NOT_COMPILED}, {"return 1", "return 2", 52},     {"n + 10", "n +\n11", 28},
    {"(3)", "()", NOT_COMPILED},       {"    return value;", "", 0},     {"int n", "int n", 26},
};

START_TEST(an_edit_of_one_function_changes_only_its_variant)
{
    SKIP_UNLESS(compiler_path(_i), "no such compiler");
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTION_EDITS); i++) {
        GString *text = g_string_new(TWO_KERNELS);
        ck_assert_uint_eq(g_string_replace(text, FUNCTION_EDITS[i].from, FUNCTION_EDITS[i].to, 1), 1);
        g_ptr_array_add(texts, g_string_free(text, FALSE));
    }
    g_autoptr(Submission) submission = submission_from_text("a.cu", TWO_KERNELS);
    g_autoptr(Program) program =
        compile_variants(submission, 0, texts, &(CompileOptions){.compiler = _i, .jobs = 2}, NULL);
    g_autoptr(Runner) runner = runner_new(program);
    for (int i = 0; i < (int)texts->len; i++) {
        g_autoptr(Run) run =
            program->variant_compiled[i] ? runner_run(runner, &(RunOptions){.variant = i}, NULL) : NULL;
        ck_assert_int_eq(run ? run->code : NOT_COMPILED, FUNCTION_EDITS[i].status);
    }
}
END_TEST

START_TEST(each_kernel_is_found_in_each_variant)
{
    SKIP_UNLESS(compiler_path(_i), "no such compiler");
    static const char kernels[] =
        "struct Element { int x; };\n"
        "__global__ void plain(Element a, Element *b, int (*c)[12]) { b->x = %d; }\n"
        "template <int N> static __global__ void sized(int *a) { *a = N + %d; }\n"
        "extern \"C\" __global__ void bare() {}\n"
        "int main() { plain<<<1, 1>>>({}, 0, 0); sized<16><<<1, 1>>>(0); sized<32><<<1, 1>>>(0); }\n";
    g_autofree char *text = g_strdup_printf(kernels, 0, 0);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(texts, g_strdup_printf(kernels, 1, 0));
    g_ptr_array_add(texts, g_strdup_printf(kernels, 0, 1));
    g_autoptr(Submission) submission = submission_from_text("a.cu", text);
    CompileOptions options = {.compiler = _i, .jobs = 2};
    g_autoptr(Program) ordinary = compile_submission(submission, &options, NULL);
    g_autoptr(Program) variants = compile_variants(submission, 0, texts, &options, NULL);

    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    const PtxModule *module = ordinary->modules->pdata[0], *other;
    for (int i = 0; i < module->function_count * 2; i++) {
        const PtxFunction *kernel = &module->functions[i / 2];
        if (!kernel->is_kernel) continue;
        const PtxFunction *copy = program_variant_kernel(variants, i % 2, kernel->name, &other);
        ck_assert_msg(copy, "%s", kernel->name);
        ck_assert_str_eq(copy->source_name, kernel->source_name);
        if (i % 2 == 0 && strcmp(kernel->source_name, "plain") == 0) assert_contains(copy->name, "copy0");
        g_hash_table_add(found, (void *)copy);
    }
    ck_assert_uint_eq(g_hash_table_size(found), 8);
}
END_TEST

START_TEST(a_labs_function_is_called_in_each_copy)
{
    Parameter parameter = {"n", ELEMENT_INT, PARAMETER_SCALAR};
    Signature entry = {"add", &parameter, 1};
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < 200; i++)
        g_ptr_array_add(
            texts,
            g_strdup_printf(
                "extern \"C\" {\ncudaError_t add(int n) { return cudaError_t(n + %d); }\n}\nint main() {}\n", i));
    g_autoptr(Submission) submission = submission_from_text("a.cu", texts->pdata[0]);
    g_autoptr(Program) program =
        compile_variants(submission, 0, texts, &(CompileOptions){.entry = &entry, .jobs = 2}, NULL);
    g_autoptr(Runner) runner = runner_new(program);
    RunArgument argument = {PARAMETER_SCALAR, &(int){5}, sizeof(int)};
    for (int i = 0; i < 200; i += 199) {
        g_autoptr(Run) run =
            runner_run(runner, &(RunOptions){.variant = i, .arguments = &argument, .argument_count = 1}, NULL);
        ck_assert_int_eq(run->end, RUN_RETURNED);
        ck_assert_int_eq(run->code, 5 + i);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, copies_of_a_file_or_its_header_stay_apart, 0, 2);
    tcase_add_test(tests, so_they_do_with_nvcc);
    tcase_add_loop_test(tests, an_edit_of_one_function_changes_only_its_variant, COMPILER_CLANG, COMPILER_NVCC + 1);
    tcase_add_loop_test(tests, each_kernel_is_found_in_each_variant, COMPILER_CLANG, COMPILER_NVCC + 1);
    tcase_add_test(tests, a_labs_function_is_called_in_each_copy);
}
