// What `cugrade check` gives a program, and how it judges one. The findings themselves are in tests/cases.
#include "support/cli.h"
#include "support/suite.h"

static const char *output_of(const CliRun *run)
{
    return member_text(json_object_get(run->json, "program"), "output");
}

START_TEST(a_kernel_is_not_blamed_for_what_an_earlier_fault_spoiled)
{
    g_autoptr(CliRun) run = CUGRADE("check", SOURCE_ROOT "/tests/cases/misaligned/then-another-kernel.cu");
    ck_assert_ptr_nonnull(strstr(run->out, "cells[threadIdx.x + 1]"));
    ck_assert_ptr_null(strstr(run->out, "cells[*place]"));
}
END_TEST

START_TEST(early_read_is_seen_after_a_legal_one_on_its_page)
{
#ifndef __x86_64__
    SKIP_UNLESS(false, "only x86 lets a program be stepped");
#endif
    scratch_write("x.cu", "int main(int argc, char **) {\n"
                          "    int *host, *device, sum = 0;\n"
                          "    cudaStream_t streams[2];\n"
                          "    cudaMallocHost(&host, 64);\n"
                          "    cudaMalloc(&device, 64);\n"
                          "    cudaMemset(device, 0, 64);\n"
                          "    for (int i = 0; i < 2; i++) {\n"
                          "        cudaStreamCreate(&streams[i]);\n"
                          "        cudaMemcpyAsync(host + 8 * i, device + 8 * i, 32, cudaMemcpyDefault, streams[i]);\n"
                          "    }\n"
                          "    cudaStreamSynchronize(streams[0]);\n"
                          "    for (int i = 0; i < 7 + argc; i++) sum += host[i];\n"
                          "    return sum;\n"
                          "}\n");
    g_autoptr(CliRun) within = CUGRADE("check", "x.cu", "--format", "json");
    assert_status(within, 0);
    g_autoptr(CliRun) beyond = CUGRADE("check", "x.cu", "--format", "json", "--", "one-more");
    assert_status(beyond, 1);
    ck_assert_int_eq(member_int(cli_finding(beyond, "missing-host-sync"), "line"), 12);
}
END_TEST

START_TEST(managed_padding_matters_only_if_the_host_reads_it)
{
#ifndef __x86_64__
    SKIP_UNLESS(false, "only x86 lets a program be stepped");
#endif
    scratch_write("x.cu", "__global__ void twice(int *cells) { cells[threadIdx.x] *= 2; }\n"
                          "int main(int argc, char **) {\n"
                          "    int *cells, sum = 0;\n"
                          "    cudaMallocManaged(&cells, 32 * sizeof(int));\n"
                          "    for (int i = 0; i < 20; i++) cells[i] = i;\n"
                          "    twice<<<1, 32>>>(cells);\n"
                          "    cudaDeviceSynchronize();\n"
                          "    for (int i = 0; i < 19 + argc; i++) sum += cells[i];\n"
                          "}\n");
    g_autoptr(CliRun) within = CUGRADE("check", "x.cu");
    assert_status(within, 0);
    g_autoptr(CliRun) beyond = CUGRADE("check", "x.cu", "--", "one-more");
    assert_status(beyond, 1);
}
END_TEST

START_TEST(program_gets_arguments_input_files_and_macros)
{
    scratch_write("include/extra.h", "#define EXTRA 5\n");
    scratch_write("src/data.txt", "17\n");
    scratch_write("src/twice.cu", "int twice(int x) { return 2 * x; }\n");
    scratch_write("src/main.cu",
                  "#include <stdio.h>\n#include \"extra.h\"\nint twice(int x);\n"
                  "int main(int argc, char **argv) {\n"
                  "    int piped = 0, saved = 0;\n"
                  "    FILE *file = fopen(\"data.txt\", \"r\");\n"
                  "    if (!file || scanf(\"%d\", &piped) + fscanf(file, \"%d\", &saved) != 2) return 1;\n"
                  "    printf(\"%s %d %d %d %d\\n\", argv[argc - 1], piped, saved, twice(N), EXTRA);\n"
                  "}\n");
    const char *command[] = {BUILD_ROOT "/cugrade",
                             "check",
                             "src/main.cu",
                             "src/twice.cu",
                             "-DN=4",
                             "-I",
                             "include",
                             "--format",
                             "json",
                             "--",
                             "-Dx",
                             NULL};
    g_autoptr(CliRun) run = cli_run(command, "42\n");
    assert_status(run, 0);
    ck_assert_str_eq(output_of(run), "-Dx 42 17 8 5\n");
}
END_TEST

START_TEST(input_is_empty_unless_piped)
{
    scratch_write("x.cu", "#include <stdio.h>\nint main() { printf(\"%d\\n\", getchar()); }\n");
    g_autoptr(CliRun) run = CUGRADE("check", "x.cu", "--format", "json");
    ck_assert_str_eq(output_of(run), "-1\n");
}
END_TEST

START_TEST(missing_file_is_wrong_usage)
{
    g_autoptr(CliRun) run = CUGRADE("check", "absent.cu");
    assert_status(run, 2);
    assert_contains(run->err, "absent.cu");
}
END_TEST

// One result a block, in a buffer as large as the input, all of which is copied back.
static const char oversized[] =
    "__global__ void count(int *out) { if (threadIdx.x == 0) out[blockIdx.x] = blockDim.x; }\n"
    "int main() {\n"
    "    int out[256], *d_out;\n"
    "    cudaMalloc(&d_out, sizeof out);\n"
    "    count<<<4, 64>>>(d_out);\n"
    "    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);\n"
    "    return out[3] != 64;\n"
    "}\n";

START_TEST(harmless_waste_is_no_error)
{
    scratch_write("x.cu", oversized);
    g_autoptr(CliRun) run = CUGRADE("check", "x.cu", "--format", "json");
    assert_status(run, 0);
    ck_assert_str_eq(member_text(cli_finding(run, "uninitialized-read"), "severity"), "note");
    ck_assert_str_eq(member_text(cli_finding(run, "leak"), "severity"), "warning");
}
END_TEST

START_TEST(offset_and_short_copy_are_found_from_the_bytes)
{
    scratch_write("x.cu", "__global__ void add(const int *in, int *out) { out[threadIdx.x] = in[threadIdx.x] + 1; }\n"
                          "int main() {\n"
                          "    int in[24], out[24] = {0}, *d_in, *d_out;\n"
                          "    for (int i = 0; i < 24; i++) in[i] = i;\n"
                          "    cudaMalloc(&d_in, sizeof in);\n"
                          "    cudaMalloc(&d_out, sizeof out);\n"
                          "    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);\n"
                          "    for (int i = 0; i < 3; i++) add<<<1, 8>>>(d_in + i, d_out + 8 * i);\n"
                          "    cudaMemcpy(out, d_out, 16 * sizeof(int), cudaMemcpyDeviceToHost);\n"
                          "    return out[23] != 24;\n"
                          "}\n");
    g_autoptr(CliRun) run = CUGRADE("check", "x.cu", "--format", "json");
    ck_assert_int_eq(member_int(cli_finding(run, "index-formula"), "line"), 8);
    ck_assert_int_eq(member_int(cli_finding(run, "copy-size"), "line"), 9);
}
END_TEST

START_TEST(huge_launch_is_partial_and_never_a_pass)
{
    scratch_write("x.cu", "__global__ void spin(float *out, int n) {\n"
                          "    float sum = 0;\n"
                          "    for (int i = 0; i < n; i++) sum += i;\n"
                          "    if (sum < 0) *out = sum;\n"
                          "}\n"
                          "int main() {\n"
                          "    float *out;\n"
                          "    cudaMalloc(&out, 4);\n"
                          "    dim3 grid(4096, 4096);\n"
                          "    spin<<<grid, 256>>>(out, 8192);\n"
                          "    return cudaDeviceSynchronize();\n"
                          "}\n");
    g_autoptr(CliRun) run = CUGRADE("check", "x.cu", "--format", "json");
    assert_status(run, 3);
    assert_contains(member_text(cli_finding(run, "unsupported"), "message"), "the check is partial");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_kernel_is_not_blamed_for_what_an_earlier_fault_spoiled);
    tcase_add_test(tests, early_read_is_seen_after_a_legal_one_on_its_page);
    tcase_add_test(tests, managed_padding_matters_only_if_the_host_reads_it);
    tcase_add_test(tests, program_gets_arguments_input_files_and_macros);
    tcase_add_test(tests, input_is_empty_unless_piped);
    tcase_add_test(tests, missing_file_is_wrong_usage);
    tcase_add_test(tests, harmless_waste_is_no_error);
    tcase_add_test(tests, offset_and_short_copy_are_found_from_the_bytes);
    tcase_add_test(tests, huge_launch_is_partial_and_never_a_pass);
}
