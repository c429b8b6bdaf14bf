#include "support/cli.h"
#include "support/suite.h"

#include <sys/stat.h>

#define DOCTOR_WITH(...) COMMAND_RUN("env", "CUGRADE_NVCC=/nowhere/nvcc", __VA_ARGS__, BUILD_ROOT "/cugrade", "doctor")

START_TEST(a_machine_without_the_toolkit_is_ready)
{
    g_autoptr(CliRun) run = DOCTOR_WITH("CUGRADE_SANDBOX=none");
    assert_status(run, 0);
    assert_contains(run->out, "clang       ok");
    assert_contains(run->out, "nvcc        missing");
    assert_contains(run->out, "GPU         missing");
    assert_contains(run->out, "sandbox     missing");
    assert_contains(run->out, "Ready to grade.");
}
END_TEST

START_TEST(with_no_compiler_it_says_how_to_get_one)
{
    g_autoptr(CliRun) run = DOCTOR_WITH("CUGRADE_CLANG=/nowhere/clang");
    assert_status(run, 2);
    assert_contains(run->out, "clang       missing");
    assert_contains(run->out, "apt-get install clang");
    assert_contains(run->out, "Not ready");
}
END_TEST

START_TEST(a_compiler_that_does_not_work_is_broken)
{
    scratch_write("bin/clang", "#!/bin/sh\necho 'clang version 9.0.1'\necho 'it is too old' >&2\nexit 1\n");
    g_autofree char *path = scratch_path("bin/clang"), *setting = g_strconcat("CUGRADE_CLANG=", path, NULL);
    g_autofree char *cache = g_strconcat("XDG_CACHE_HOME=", scratch_folder(), NULL);
    chmod(path, 0755);
    g_autoptr(CliRun) run = DOCTOR_WITH(setting, cache);
    assert_status(run, 2);
    assert_contains(run->out, "clang       broken");
    assert_contains(run->out, "9.0.1");
}
END_TEST

START_TEST(a_program_without_its_data_says_so)
{
    g_autoptr(CliRun) run = COMMAND_RUN("sh", "-c", "cp \"$0\" . && ./cugrade doctor", BUILD_ROOT "/cugrade");
    assert_status(run, 2);
    assert_contains(run->out, "labs        broken");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_machine_without_the_toolkit_is_ready);
    tcase_add_test(tests, with_no_compiler_it_says_how_to_get_one);
    tcase_add_test(tests, a_compiler_that_does_not_work_is_broken);
    tcase_add_test(tests, a_program_without_its_data_says_so);
}
