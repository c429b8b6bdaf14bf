// scripts/setup on pretend machines: PATH holds only a few real tools, and scripts that stand for the rest.
#include "support/cli.h"
#include "support/suite.h"

#include <sys/stat.h>

static void pretend(const char *program, const char *script)
{
    g_autofree char *name = g_build_filename("bin", program, NULL), *path = scratch_path(name);
    g_autofree char *text = g_strdup_printf("#!/bin/sh\n%s\n", script);
    scratch_write(name, text);
    chmod(path, 0755);
}

static void borrow(const char *program)
{
    g_autofree char *real = g_find_program_in_path(program);
    g_autofree char *script = g_strdup_printf("exec '%s' \"$@\"", real);
    pretend(program, script);
}

// A machine on which only clang is missing.
static void set_up(void)
{
    const char *present[] = {"make", "cc", "g++", "pkg-config"}, *tools[] = {"mktemp", "rm", "tail", "env"};
    for (size_t i = 0; i < G_N_ELEMENTS(present); i++) pretend(present[i], "true");
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) borrow(tools[i]);
    pretend("uname", "echo Linux");
    pretend("id", "echo 1000");
    scratch_write("calls", "");
}

static const char record_call[] = "echo \"${0##*/} $*\" >>calls";

static CliRun *set_up_machine(const char *argument)
{
    g_autofree char *path = g_strdup_printf("PATH=%s/bin", scratch_folder());
    return COMMAND_RUN("env", path, SOURCE_ROOT "/scripts/setup", argument);
}

static void assert_nothing_was_called(void)
{
    g_autofree char *calls = scratch_read("calls");
    ck_assert_str_eq(calls, "");
}

START_TEST(a_complete_machine_is_left_alone)
{
    pretend("apt-get", record_call);
    pretend(_i ? "nvcc" : "clang", "true");
    g_autoptr(CliRun) run = set_up_machine(NULL);
    assert_status(run, 0);
    ck_assert_str_eq(run->err, "");
    assert_nothing_was_called();
}
END_TEST

START_TEST(root_installs_only_what_is_missing)
{
    pretend("apt-get", record_call);
    pretend("id", "echo 0");
    g_autoptr(CliRun) run = set_up_machine(NULL);
    assert_status(run, 0);
    g_autofree char *calls = scratch_read("calls");
    ck_assert(g_str_has_prefix(calls, "apt-get update\n"));
    ck_assert(g_str_has_suffix(calls, " install --yes --no-install-recommends clang\n"));
}
END_TEST

START_TEST(a_failed_installation_shows_why)
{
    pretend("apt-get", "echo 'No space left'; false");
    pretend("id", "echo 0");
    g_autoptr(CliRun) run = set_up_machine(NULL);
    assert_status(run, 1);
    assert_contains(run->err, "No space left");
}
END_TEST

static const struct {
    const char *manager, *advice;
} machines[] = {
    {"apt-get", "sudo apt-get install clang\n"},   {"dnf", "sudo dnf install clang\n"},
    {"pacman", "sudo pacman -S --needed clang\n"}, {"zypper", "sudo zypper install clang\n"},
    {"emerge", "Debian calls: clang\n"},
};

START_TEST(with_nobody_to_ask_it_prints_the_command)
{
    pretend(machines[_i].manager, record_call);
    pretend("sudo", record_call);
    g_autoptr(CliRun) run = set_up_machine(NULL);
    assert_status(run, 1);
    assert_contains(run->err, machines[_i].advice);
    assert_nothing_was_called();
}
END_TEST

START_TEST(sudo_waits_for_a_yes)
{
    g_autofree char *terminal = g_find_program_in_path("script");
    SKIP_UNLESS(terminal, "there is no `script` to make a terminal");
    pretend("apt-get", record_call);
    pretend("sudo", record_call);
    const char *command[] = {terminal, "-qec", "PATH=$PWD/bin \"$SETUP\"", "/dev/null", NULL};
    g_setenv("SETUP", SOURCE_ROOT "/scripts/setup", TRUE);
    g_setenv("SHELL", "/bin/sh", TRUE);

    g_autoptr(CliRun) refused = cli_run(command, "\n");
    assert_status(refused, 1);
    assert_contains(refused->out, "needs these packages: clang");
    assert_nothing_was_called();

    g_autoptr(CliRun) agreed = cli_run(command, "y\n");
    assert_status(agreed, 0);
    g_autofree char *calls = scratch_read("calls");
    ck_assert(g_str_has_prefix(calls, "sudo apt-get update\n") && g_str_has_suffix(calls, " clang\n"));
}
END_TEST

START_TEST(a_purpose_adds_its_packages)
{
    pretend("dnf", record_call);
    g_autoptr(CliRun) run = set_up_machine("lint");
    assert_contains(run->err, "dnf install clang clang-tools-extra ShellCheck");
}
END_TEST

START_TEST(make_on_a_mac_gives_the_container_steps)
{
    const char *goals[] = {"grade LAB=3", "test", ""};
    scratch_write("mac/uname", "#!/bin/sh\necho Darwin\n");
    const char *script = "chmod +x mac/uname; PATH=$PWD/mac:$PATH BUILD=$PWD/build MAKEFLAGS= make -C \"$0\" $1";
    g_autoptr(CliRun) run = COMMAND_RUN("sh", "-c", script, SOURCE_ROOT, goals[_i]);
    assert_status(run, 2);
    assert_contains(run->err, "docker build -t cugrade .");
}
END_TEST

static void pretend_suite(const char *name, const char *script, const char *closing_line)
{
    g_autofree char *whole = g_strdup_printf("echo '%s: %s'; %s", name, closing_line, script);
    pretend(name, whole);
}

START_TEST(the_test_runner_counts_a_crash_as_a_failure)
{
    pretend_suite("good", "true", "3 passed, 0 failed, 1 skipped");
    pretend_suite("bad", "false", "1 passed, 2 failed, 0 skipped");
    pretend_suite("leaky", "false", "4 passed, 0 failed, 0 skipped");
    pretend("silent", "true");
    const char *runner = SOURCE_ROOT "/scripts/run-tests";
    g_autoptr(CliRun) good = COMMAND_RUN(runner, "bin/good");
    assert_status(good, 0);
    ck_assert(g_str_has_suffix(good->out, "\n3 passed, 0 failed, 1 skipped\n"));
    g_autoptr(CliRun) all = COMMAND_RUN(runner, "bin/good", "bin/bad", "bin/leaky", "bin/silent");
    assert_status(all, 1);
    ck_assert(g_str_has_suffix(all->out, "\n8 passed, 4 failed, 1 skipped\n"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_complete_machine_is_left_alone, 0, 2);
    tcase_add_test(tests, root_installs_only_what_is_missing);
    tcase_add_test(tests, a_failed_installation_shows_why);
    tcase_add_loop_test(tests, with_nobody_to_ask_it_prints_the_command, 0, G_N_ELEMENTS(machines));
    tcase_add_test(tests, sudo_waits_for_a_yes);
    tcase_add_test(tests, a_purpose_adds_its_packages);
    tcase_add_loop_test(tests, make_on_a_mac_gives_the_container_steps, 0, 3);
    tcase_add_test(tests, the_test_runner_counts_a_crash_as_a_failure);
}
