// The programs in tests/breadth use what an introductory course does. Each must run right on both compilers.
#include "compile/compile.h"
#include "support/cli.h"
#include "support/suite.h"

#define BREADTH SOURCE_ROOT "/tests/breadth/"

static const char *const PROGRAMS[][7] = {
    {BREADTH "math.cu"},
    {BREADTH "language.cu"},
    {BREADTH "warps.cu"},
    {BREADTH "groups.cu"},
    {BREADTH "wide.cu"},
    {BREADTH "lenient.cu"},
    {BREADTH "grid.cu"},
    {BREADTH "spread/main.cu", BREADTH "spread/device.cu"},
    {BREADTH "several/main.cu", BREADTH "several/device.cu", BREADTH "several/host.cpp", BREADTH "several/plain.c",
     "-DSIZE=7", "-I" BREADTH "several/include"},
};

static void check_program(const char *const *arguments, const char *compiler)
{
    g_autoptr(CliRun) run = CUGRADE("check", "--format", "json", "--compiler", compiler, arguments[0], arguments[1],
                                    arguments[2], arguments[3], arguments[4], arguments[5]);
    assert_status(run, 0);
    ck_assert_str_eq(member_text(json_object_get(run->json, "program"), "output"), "ok\n");
}

START_TEST(runs_with_clang)
{
    SKIP_UNLESS(compiler_path(COMPILER_CLANG), "no clang");
    check_program(PROGRAMS[_i], "clang");
}
END_TEST

START_TEST(runs_with_nvcc)
{
    SKIP_UNLESS(compiler_path(COMPILER_NVCC), "no nvcc");
    check_program(PROGRAMS[_i], "nvcc");
}
END_TEST

START_TEST(runs_with_a_recent_clang)
{
    g_autofree char *recent = g_find_program_in_path("clang-19");
    SKIP_UNLESS(recent, "no clang-19");
    g_setenv("CUGRADE_CLANG", recent, TRUE);
    check_program(PROGRAMS[_i], "clang");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, runs_with_clang, 0, G_N_ELEMENTS(PROGRAMS));
    tcase_add_loop_test(tests, runs_with_nvcc, 0, G_N_ELEMENTS(PROGRAMS));
    tcase_add_loop_test(tests, runs_with_a_recent_clang, 0, G_N_ELEMENTS(PROGRAMS));
}
