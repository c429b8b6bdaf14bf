// Verified repair, as a student sees it: the patch applies to the file as saved, and the patched file passes.
#include "repair/patch.h"
#include "support/cli.h"
#include "support/suite.h"

typedef struct {
    int lab, errors;
    const char *id;          // of the first error
    const char *slips[2][2]; // what the model solution has, and what replaces it; the first marks the line
} Mistake;

static const Mistake mistakes[] = {
    {3, 1, "index-formula", {{"b[i * n + col]", "b[col * k + i]"}}},
    {3,
     1,
     "index-formula",
     {{"blockIdx.x * blockDim.x", "threadIdx.x * blockDim.x"},
      {"blockIdx.y * blockDim.y", "threadIdx.y * blockDim.y"}}},
    {3, 2, "index-formula", {{"a[row * k + i]", "a[row * n + i]"}, {"CUDA_CHECK(cudaFree(d_b));", ""}}},
    {3, 1, "wrong-result", {{"i < k;", "i < k - 1;"}}},
    {3, 1, "uninitialized-read", {{"float sum = 0.0f;", "float sum;"}}},
    {3, 1, "unchecked-error", {{"CUDA_CHECK(cudaMalloc(&d_b, b_bytes));", "cudaMalloc(&d_b, b_bytes);"}}},
    {4, 1, "index-formula", {{"a[row * k + start + tx]", "a[row * k + tx]"}}},
    {4, 1, "missing-sync", {{"__syncthreads(); // nobody reads until all have written\n", "\n#pragma unroll"}}},
    {4, 1, "bounds-guard", {{"if (row < m && col < n)", "if (row <= m && col < n)"}}},
    {4,
     1,
     "grid-too-small",
     {{"(n + TILE - 1) / TILE, (m + TILE - 1) / TILE", "(m + TILE - 1) / TILE, (n + TILE - 1) / TILE"}}},
    {5, 1, "index-formula", {{"xs + i * cols", "xs + i"}}},
};

START_TEST(a_mistake_is_named_once_and_fixed)
{
    const Mistake *mistake = &mistakes[_i];
    g_autofree char *lab = g_strdup_printf("%d", mistake->lab);
    g_autofree char *path = g_strdup_printf(SOURCE_ROOT "/reference/solutions/lab%d.cu", mistake->lab);
    g_autofree char *solution = scratch_read(path);
    g_autoptr(GString) text = g_string_new(solution);
    for (int i = 0; i < 2 && mistake->slips[i][0]; i++)
        ck_assert_uint_eq(g_string_replace(text, mistake->slips[i][0], mistake->slips[i][1], 1), 1);
    if (_i % 2) g_string_replace(text, "\n", "\r\n", 0);
    scratch_write("lab.cu", text->str);

    g_autoptr(CliRun) run = CUGRADE("grade", lab, "lab.cu", "--format", "json", "--show-fix");
    assert_status(run, 1);
    ck_assert_str_eq(member_text(cli_finding(run, NULL), "id"), mistake->id);
    // What is missing has no line of its own, so it is reported beside the gap.
    bool is_gap = g_str_equal(mistake->id, "missing-sync") || g_str_equal(mistake->id, "uninitialized-read");
    int distance = member_int(cli_finding(run, NULL), "line") - text_line_of(solution, mistake->slips[0][0]);
    ck_assert_int_le(abs(distance), is_gap ? 3 : mistake->slips[1][0] != NULL);
    ck_assert_int_eq(cli_count_errors(run), mistake->errors);
    cli_apply_first_fix(run, "lab.cu");
    g_autoptr(CliRun) again = CUGRADE("grade", lab, "lab.cu");
    assert_status(again, 0);
}
END_TEST

static const char program[] =
    "#include <stdio.h>\n"
    "__global__ void number(int *cells, int side)\n"
    "{\n"
    "    int row = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "    int col = threadIdx.x * blockDim.x + threadIdx.x;\n"
    "    for (int pass = 0; pass < PASSES; pass++) cells[row * side + col] = row * side + col;\n"
    "}\n"
    "int main()\n"
    "{\n"
    "    static int host[256 * 256], *cells, wrong;\n"
    "    cudaMalloc(&cells, sizeof host);\n"
    "    number<<<dim3(16, 16), dim3(16, 16)>>>(cells, 256);\n"
    "    cudaMemcpy(host, cells, sizeof host, cudaMemcpyDeviceToHost);\n"
    "    for (int i = 0; i < 256 * 256; i++) wrong += host[i] != i;\n"
    "    return wrong != 0;\n"
    "}\n";

// With many passes a rerun is slow, and the edits are tried on the recorded launch.
START_TEST(a_program_is_told_only_that_the_fault_goes)
{
    const char *passes = _i ? "-DPASSES=300" : "-DPASSES=1";
    scratch_write("number.cu", program);
    g_autoptr(CliRun) run = CUGRADE("check", "number.cu", passes, "--format", "json", "--show-fix");
    assert_status(run, 1);
    assert_contains(run->out,
                    _i ? "removes this fault from the launch's" : "removes this fault, and the program then exits");
    cli_apply_first_fix(run, "number.cu");
    g_autoptr(CliRun) again = CUGRADE("check", "number.cu", passes);
    assert_status(again, 0);
}
END_TEST

START_TEST(no_fix_is_shown_unless_asked_for)
{
    scratch_write("number.cu", program);
    g_autoptr(CliRun) run = CUGRADE("check", "number.cu", "-DPASSES=1", "--format", "json");
    ck_assert_ptr_null(json_object_get(cli_finding(run, NULL), "fix"));
    ck_assert_ptr_null(strstr(run->out, "blockIdx.x * blockDim.x + threadIdx.x"));
}
END_TEST

START_TEST(a_patch_fits_the_file_as_it_was_saved)
{
    static const char *const forms[][2] = {
        {"a\nb\nc\nd\n", "a\nB\nc\nnew\nd\n"},
        {"a\r\nb\r\nc\r\nd\r\n", "a\r\nB\r\nc\r\nnew\r\nd\r\n"},
        {"\xef\xbb\xbf"
         "a\nb\nc\nd",
         "\xef\xbb\xbf"
         "a\nB\nc\nnew\nd"},
        {"a // caf\xe9\nb\nc\nd\n", "a // caf\xe9\nB\nc\nnew\nd\n"},
    };
    scratch_write("my file.cu", forms[_i][0]);
    g_autofree char *path = scratch_path("my file.cu");
    g_autoptr(Submission) submission = submission_load((const char *[]){path, NULL}, NULL, NULL);
    const Source *source = submission_source(submission, 0);
    g_autoptr(GString) edited = g_string_new(source->text);
    g_string_replace(edited, "\nb\nc\n", "\nB\nc\nnew\n", 1);
    g_autofree char *patch = patch_between(source, edited->str);
    scratch_write("fix.patch", patch);
    g_autoptr(CliRun) patched = COMMAND_RUN("patch", "--binary", "-sf", "-F0", path, "fix.patch");
    assert_status(patched, 0);
    g_autofree char *result = scratch_read(path);
    ck_assert_str_eq(result, forms[_i][1]);
    ck_assert_int_eq(patch_original_line(source->text, edited->str, 5), 4);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_mistake_is_named_once_and_fixed, 0, G_N_ELEMENTS(mistakes));
    tcase_add_loop_test(tests, a_program_is_told_only_that_the_fault_goes, 0, 2);
    tcase_add_test(tests, no_fix_is_shown_unless_asked_for);
    tcase_add_loop_test(tests, a_patch_fits_the_file_as_it_was_saved, 0, 4);
}
