// What compiling says about a submission. A row that is marked BOTH must get the same finding from clang and nvcc.
#include "base/code.h"
#include "compile/compile.h"
#include "compile/explain.h"
#include "ptx/module.h"
#include "sandbox/sandbox.h"
#include "support/cli.h"
#include "support/suite.h"

#define MAIN "int main() { return 0; }\n"
#define ENTRY "cudaError_t scale(const float *in, float *out, int n)"

static Parameter parameters[] = {{"in", ELEMENT_FLOAT, PARAMETER_INPUT},
                                 {"out", ELEMENT_FLOAT, PARAMETER_OUTPUT},
                                 {"n", ELEMENT_INT, PARAMETER_SCALAR}};
static const Signature SCALE = {"scale", parameters, G_N_ELEMENTS(parameters)};

enum { CLANG_ONLY = 0, BOTH = 1, AS_LAB = 2, BUILDS = 4 };

static const struct {
    int flags;
    const char *finding; // "severity id line"
    const char *says;    // in the message or the help
    const char *text;
} ROWS[] = {
    {BOTH, "error compile-error 2", "`cudaMemcpy`", "int main() {\n cudaMemCpy(0, 0, 4, cudaMemcpyDefault);\n}"},
    {0, "error compile-error 2", "`__syncthreads`", "__global__ void k() {\n __syncthread(); }\n" MAIN},
    {BOTH, "error compile-error 1", "`__global__`", "_global_ void k() {}\n" MAIN},
    {0, "error compile-error 3", "line 2 is out of reach",
     "int main() {\n for (int i = 0; i < 3; i++) {}\n return i;\n}"},
    {0, "error compile-error 2", "<iostream>", "int main() {\n std::cout << 1;\n}"},
    {BOTH, "error compile-error 2", "`;` is missing", "int main() {\n int x = 1\n return x;\n}"},
    {BOTH | AS_LAB, "error compile-error 2", "never closed",
     "__global__ void k(int *a) {\n  if (a) {\n    *a = 1;\n}\n" ENTRY " { return cudaSuccess; }"},
    {0, "error compile-error 2", "closes nothing", MAIN "}\n"},
    {BOTH, "error compile-error 2", "<<<grid, block>>>", "__global__ void k() {}\nint main() { k(); }"},
    {0, "error compile-error 2", "not a kernel", "void k() {}\nint main() { k<<<1, 1>>>(); }"},
    {BOTH, "error compile-error 2", "`f` is a host function",
     "int f() { return 1; }\n__global__ void k(int *a) { *a = f(); }\n" MAIN},
    {0, "error compile-error 2", "`f` is a device function",
     "__device__ int f() { return 1; }\nint main() { return f(); }"},
    {BOTH, "error compile-error 2", "only in device code", "int main() {\n return threadIdx.x; }"},
    {0, "error compile-error 2", "`n` lives on the host", "int n = 3;\n__global__ void k(int *a) { *a = n; }\n" MAIN},
    {0, "error compile-error 2", "extern __shared__", "__global__ void k(int n) {\n __shared__ float s[n]; }\n" MAIN},
    {0, "error compile-error 3", "too few arguments",
     "#line 70\n__global__ void k(int) {}\nint main() { k<<<1, 1>>>(); }"},
    {BOTH, "error compile-error 2", "curly quotation mark", "int main() {\n printf(\u201Chi\u201D);\n}"},
    {BOTH, "error compile-error 2", "non-breaking space", "int main() {\n\u00A0return 0;\n}"},
    {BOTH, "error compile-error 2", "three angle", "__global__ void k() {}\nint main() { k<<1, 1>>(); }"},
    {0, "error compile-error 2", "three angle", "__global__ void k() {}\nint main() { k<<<1, 1>>(); }"},
    {BOTH, "error compile-error 3", "`OK` cannot check",
     "#define OK(call) call\n__global__ void k() {}\nint main() { OK(k<<<1, 1>>>()); }"},
    {BOTH, "error compile-error 2", "not called", "int main() {\n cudaError_t e = cudaGetLastError; }"},
    {BOTH, "error compile-error 2", "two indices", "float t[2][2];\nint main() { return t[0, 1] * 2; }"},
    {BOTH, "error compile-error 1", "part of `N`", "#define N 16;\nint a[N];\nint b[N];\n" MAIN},
    {BOTH, "error compile-error 2", "`b` is declared as a plain",
     "int main() {\n float *a, b;\n cudaMalloc((void **)&b, 4);\n cudaFree(b); }"},
    {0, "error compile-error 3", "no matching function", "int main() {\n float *a, sum;\n cudaMemset(sum, 0, 4); }"},
    {BOTH, "error compile-error 2", "`__syncthreads()`", "__global__ void k() {\n cudaDeviceSynchronize(); }\n" MAIN},
    {0, "error compile-error 1", "cannot return a value",
     "__global__ int k() {\n return threadIdx.x; }\nint main() { k<<<1, 1>>>(); }"},
    {0, "error compile-error 2", "not called", "__global__ void k() {\n __syncthreads; }\n" MAIN},
    {BOTH, "error compile-error 2", "`void` function", "__global__ void k(int *a) {\n return *a; }\n" MAIN},
    {BOTH, "error compile-error 2", "40000 bytes",
     "struct Big { char bytes[40000]; };\n__global__ void k(Big) {}\n" MAIN},
    {BOTH, "error compile-error 2", "address of", "dim3 f() { return 1; }\nint main() { dim3 *p = &f(); }"},
    {0, "error compile-error 2", "cannot be changed", "__global__ void k() {\n threadIdx.x = 1; }\n" MAIN},
    {BOTH, "error compile-error 2", "`N` is a macro", "#define N 16\n__global__ void k(float *a, int N) {}\n" MAIN},
    {0, "error compile-error 0", "Word document", "PK\x03\x04"},
    {0, "error compile-error 1", "`mine.h` is not part", "#include \"mine.h\"\n" MAIN},
    {0, "error compile-error 1", "`f` is declared but never defined", "int f();\nint main() { return f(); }"},
    {0, "error compile-error 2", "`f` is declared but never defined",
     "__device__ int f();\n__global__ void k(int *a) { *a = f(); }\n" MAIN},
    {0, "error compile-error 0", "no `main`", "__global__ void k() {}\n"},
    {BOTH, "error compile-error 2", "65536 bytes",
     "__global__ void k() {\n __shared__ float s[128][128];\n s[1][1] = 1; }\n" MAIN},
    {0, "error compile-error 1", "`__constant__`", "__constant__ float c[20000];\n" MAIN},
    {BOTH | AS_LAB, "error compile-error 2", ENTRY,
     "\ncudaError_t scale(float *in, float *out, int n) { return cudaSuccess; }"},
    {AS_LAB, "error compile-error 1", "named `scale`",
     "cudaError_t Scale(const float *, float *, int) { return cudaSuccess; }"},
    {BOTH | AS_LAB | BUILDS, "error missing-return 3", "`scale` can reach",
     ENTRY " {\n if (n) return cudaSuccess;\n}\n" MAIN},
    {BUILDS, "error missing-return 2", "`f` reaches", "int f() {\n}\nint main() { return f(); }"},
    {BUILDS, "warning missing-return 2", "`f` reaches", "int f() {\n}\nint main() { f(); }"},
    {BOTH | BUILDS, "warning out-of-bounds 2", "array `t`", "int main() { int t[3];\n t[3] = 1; }"},
    {BOTH | BUILDS, "warning compile-error 2", "cudaDeviceSynchronize", "int main() {\n cudaThreadSynchronize(); }"},
    {BOTH | BUILDS, "warning compile-error 1", "notebook",
     "%%writefile a.cu\n__global__ void k() { __device__ __shared__ int s; }\nmain() {}"},
    {0, "warning unsupported 2", "nvcc may accept", "int main(int n, char **) {\n int a[n][n] = {{1}}; }"},
    {BOTH | BUILDS, "warning compile-error 2", "cudaDeviceGetAttribute",
     "int main() { cudaDeviceProp p = {};\n return p.clockRate; }"},
    {0, "warning unsupported 1", "Thrust", "#include <thrust/sort.h>\n" MAIN},
    {BOTH, "warning unsupported 1", "Boost", "#include <boost/nonesuch.hpp>\n" MAIN},
    {BOTH, "warning unsupported 1", "textures", "texture<float, 2> t;\n" MAIN},
    {0, "warning unsupported 2", "graphs", "int main() {\n cudaGraph_t graph; }"},
    {BOTH, "warning unsupported 2", "dynamic parallelism",
     "__global__ void c() {}\n__global__ void k() { c<<<1, 1>>>(); }\n" MAIN},
    {0, "warning unsupported 2", "beyond a grid",
     "#include <cooperative_groups.h>\n__global__ void k() { cooperative_groups::this_multi_grid().sync(); }\n" MAIN},
    {0, "error resource-limit 0", "disk space", "asm(\".fill 100000000, 1, 1\");\n" MAIN},
};

static Program *compile_text(const char *text, Compiler compiler, const Signature *entry)
{
    g_autoptr(Submission) submission = submission_from_text("it's $(my) lab.cu", text);
    g_autoptr(GError) error = NULL;
    Program *program =
        compile_submission(submission, &(CompileOptions){.compiler = compiler, .entry = entry, .jobs = 2}, &error);
    ck_assert_msg(program, "%s", error ? error->message : "");
    return program;
}

static void check_row(int row, Compiler compiler)
{
    g_autoptr(Program) program = compile_text(ROWS[row].text, compiler, ROWS[row].flags & AS_LAB ? &SCALE : NULL);
    ck_assert_uint_eq(program->findings->len, 1);
    const Finding *finding = program->findings->pdata[0];
    g_autofree char *found =
        g_strdup_printf("%s %s %d", severity_name(finding->severity), finding_id_name(finding->id), finding->at.line);
    g_autofree char *words = g_strconcat(finding->message, " ", finding->help, NULL);
    assert_contains(words, ROWS[row].says);
    ck_assert_str_eq(found, ROWS[row].finding);
    ck_assert_int_eq(program->executable != NULL, (ROWS[row].flags & BUILDS) != 0);
}

START_TEST(clang_names_the_mistake)
{
    SKIP_UNLESS(compiler_path(COMPILER_CLANG), "no clang");
    check_row(_i, COMPILER_CLANG);
}
END_TEST

START_TEST(nvcc_names_the_same_mistakes)
{
    SKIP_UNLESS(compiler_path(COMPILER_NVCC), "no nvcc");
    for (int row = 0; row < (int)G_N_ELEMENTS(ROWS); row++)
        if (ROWS[row].flags & BOTH) check_row(row, COMPILER_NVCC);
}
END_TEST

START_TEST(nvcc_accepts_an_uncalled_barrier_with_a_warning)
{
    SKIP_UNLESS(compiler_path(COMPILER_NVCC), "no nvcc");
    g_autoptr(Program) program = compile_text("__global__ void k() {\n __syncthreads; }\n" MAIN, COMPILER_NVCC, NULL);
    const Finding *finding = findings_find(program->findings, FINDING_MISSING_SYNC);
    ck_assert(finding && finding->severity == SEVERITY_WARNING && finding->at.line == 2);
}
END_TEST

START_TEST(nvcc_takes_over_for_the_toolkits_headers)
{
    SKIP_UNLESS(compiler_path(COMPILER_NVCC), "no nvcc");
    g_autoptr(Program) program = compile_text("#include <cuda_occupancy.h>\n" MAIN, COMPILER_AUTO, NULL);
    ck_assert_str_eq(program->compiler, "nvcc");
    ck_assert_ptr_nonnull(program->executable);
}
END_TEST

static void append_header(GString *all, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "no %s", path);
    g_autofree char *mask = code_mask(text);
    g_string_append(all, mask);
}

// Otherwise clang would call it a misspelling.
START_TEST(every_name_of_the_runtime_is_declared_or_known_to_be_lacking)
{
    static const char toolkit[] = "/usr/local/cuda/include";
    g_autofree char *version = NULL;
    g_file_get_contents("/usr/local/cuda/include/cuda_runtime_api.h", &version, NULL, NULL);
    SKIP_UNLESS(version && message_matches("define CUDART_VERSION +13000\\b", version), "no headers of CUDA 13.0");
    g_autoptr(GString) real = g_string_new(NULL);
    g_autoptr(GString) ours = g_string_new("cudaVersion "); // a parameter
    append_header(real, toolkit, "cuda_runtime_api.h");
    append_header(real, toolkit, "driver_types.h");
    static const char *const headers[] = {"cuda_runtime_api.h", "cudart/types.h", "cudart/errors.def"};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        append_header(ours, SOURCE_ROOT "/grader/guest/include", headers[i]);

    g_autoptr(GRegex) names = g_regex_new("\\bcuda[A-Z]\\w*", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(names, real->str, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 0);
        if (!code_find_word(ours->str, ours->str, name) && !names_lacking_feature(name)) ck_abort_msg("%s", name);
    }
}
END_TEST

START_TEST(the_users_search_paths_are_ignored)
{
    g_setenv("XDG_CACHE_HOME", scratch_folder(), TRUE);
    g_setenv("LIBRARY_PATH", SOURCE_ROOT, TRUE);
    g_autoptr(Program) program = compile_text(MAIN, COMPILER_AUTO, NULL);
    ck_assert_ptr_nonnull(program->executable);
}
END_TEST

START_TEST(a_file_outside_is_out_of_reach)
{
    SKIP_UNLESS(sandbox_confinement() != CONFINEMENT_NONE, "no confinement");
    static const char *const attempts[] = {"#include \"%s\"\n" MAIN, "#define PATH \"%s\"\n#include PATH\n" MAIN,
                                           "asm(\".incbin \\\"%s\\\"\");\n" MAIN};
    scratch_write("secret.h", "int secret = 1;\n");
    g_autofree char *path = scratch_path("secret.h");
    g_autofree char *text = g_strdup_printf(attempts[_i], path);
    g_autoptr(Program) program = compile_text(text, COMPILER_AUTO, NULL);
    ck_assert_ptr_null(program->executable);
    ck_assert_ptr_nonnull(findings_find(program->findings, FINDING_COMPILE_ERROR));
}
END_TEST

START_TEST(it_compiles_under_every_confinement)
{
    SKIP_UNLESS(confinement_works(_i), "this kind does not work here");
    sandbox_choose(_i);
    g_autoptr(Program) program = compile_text("__global__ void k() {}\n" MAIN, COMPILER_AUTO, NULL);
    ck_assert_ptr_nonnull(program->executable);
    const PtxModule *module = program->modules->pdata[0];
    ck_assert_int_ge(ptx_find_function(module, "_Z1kv"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, clang_names_the_mistake, 0, G_N_ELEMENTS(ROWS));
    tcase_add_test(tests, nvcc_names_the_same_mistakes);
    tcase_add_test(tests, nvcc_accepts_an_uncalled_barrier_with_a_warning);
    tcase_add_test(tests, nvcc_takes_over_for_the_toolkits_headers);
    tcase_add_test(tests, every_name_of_the_runtime_is_declared_or_known_to_be_lacking);
    tcase_add_test(tests, the_users_search_paths_are_ignored);
    tcase_add_loop_test(tests, a_file_outside_is_out_of_reach, 0, 3);
    tcase_add_loop_test(tests, it_compiles_under_every_confinement, CONFINEMENT_LANDLOCK, CONFINEMENT_USER + 1);
}
