// Runs the programs in tests/cases/ID/. NAME.cu marks each finding that it must get on its line, as
//     // error[id]: part of the message
// and may get no other error. A mark on a line of its own is for a finding that has no line. NAME.ok.cu is that program
// put right, which must pass with no finding of that id. A file whose first line is `// lab N` is graded, and any other
// is checked.
#include "base/finding.h"
#include "compile/compile.h"
#include "support/cli.h"
#include "support/suite.h"

#include <glob.h>

#define CASES SOURCE_ROOT "/tests/cases"

static glob_t cases;

static CliRun *run_case(const char *path, const char *text, const char *compiler)
{
    if (!g_str_has_prefix(text, "// lab ")) return CUGRADE("check", path, "--format", "json", "--compiler", compiler);
    const char lab[] = {text[strlen("// lab ")], '\0'};
    return CUGRADE("grade", lab, path, "--format", "json", "--compiler", compiler);
}

static bool has_finding(const CliRun *run, int line, char **mark)
{
    size_t index;
    json_t *finding;
    json_array_foreach (json_object_get(run->json, "findings"), index, finding)
        if (member_int(finding, "line") == line && g_str_equal(member_text(finding, "severity"), mark[1]) &&
            g_str_equal(member_text(finding, "id"), mark[2]) && strstr(member_text(finding, "message"), mark[3]))
            return true;
    return false;
}

static void check_case(const char *path, const char *compiler)
{
    g_autofree char *text = scratch_read(path), *folder = g_path_get_dirname(path), *id = g_path_get_basename(folder);
    g_autoptr(CliRun) run = run_case(path, text, compiler);
    ck_assert_msg(run->json, "%s gave no report: %s", path, run->err);
    if (g_str_has_suffix(path, ".ok.cu")) {
        ck_assert_msg(run->status == 0 && !cli_finding(run, id), "%s is correct, but got:\n%.3000s", path, run->out);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    int marks = 0, errors = 0;
    for (int i = 0; lines[i]; i++) {
        g_auto(GStrv) mark = g_regex_split_simple("// (\\w+)\\[([a-z-]+)\\]: (.*)", lines[i], 0, 0);
        if (g_strv_length(mark) < 4) continue;
        marks++;
        errors += g_str_equal(mark[1], "error");
        ck_assert_msg(has_finding(run, g_str_has_prefix(lines[i], "//") ? -1 : i + 1, mark),
                      "%s:%d is not found:\n%.3000s", path, i + 1, run->out);
    }
    ck_assert_msg(marks > 0, "%s marks no finding", path);
    ck_assert_msg(cli_count_errors(run) == errors, "%s has an error that is not marked:\n%.3000s", path, run->out);
}

START_TEST(case_gets_its_marked_findings)
{
    check_case(cases.gl_pathv[_i], compiler_path(COMPILER_CLANG) ? "clang" : "nvcc");
}
END_TEST

// nvcc is ten times slower, so it gets one case for each way of reading a trace or a place.
static const char *const nvcc_cases[] = {
    CASES "/index-formula/x-in-both.cu",         CASES "/index-formula/struct-and-helpers.cu",
    CASES "/bounds-guard/off-by-one.cu",         CASES "/grid-too-small/swapped-axes.cu",
    CASES "/missing-sync/tree-steps.cu",         CASES "/uninitialized-read/total-not-cleared.cu",
    CASES "/barrier-divergence/early-return.cu", CASES "/host-pointer/second-struct.cu",
};

START_TEST(nvcc_gives_the_same_findings)
{
    SKIP_UNLESS(compiler_path(COMPILER_NVCC) && compiler_path(COMPILER_CLANG), "it needs both compilers");
    check_case(nvcc_cases[_i], "nvcc");
}
END_TEST

START_TEST(every_finding_has_a_faulty_and_a_correct_case)
{
    for (FindingId id = 0; id < FINDING_ID_COUNT; id++) {
        g_autofree char *folder = g_strconcat(CASES "/", finding_id_name(id), "/", NULL);
        int faulty = 0, correct = 0;
        for (size_t i = 0; i < cases.gl_pathc; i++)
            if (g_str_has_prefix(cases.gl_pathv[i], folder))
                ++*(g_str_has_suffix(cases.gl_pathv[i], ".ok.cu") ? &correct : &faulty);
        ck_assert_msg(faulty > 0 && correct > 0, "%s has %d faulty and %d correct cases", folder, faulty, correct);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    glob(CASES "/*/*.cu", 0, NULL, &cases);
    tcase_add_loop_test(tests, case_gets_its_marked_findings, 0, (int)cases.gl_pathc);
    tcase_add_loop_test(tests, nvcc_gives_the_same_findings, 0, G_N_ELEMENTS(nvcc_cases));
    tcase_add_test(tests, every_finding_has_a_faulty_and_a_correct_case);
}
