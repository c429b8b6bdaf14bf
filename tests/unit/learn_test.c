// `cugrade init`, and `cugrade learn` in a real terminal, which is a tmux server of the test's own.
#include "learn/progress.h"
#include "support/cli.h"
#include "support/suite.h"

#define TMUX(...) COMMAND_RUN("tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", __VA_ARGS__)
#define LAB_1 "student_template/lab1.cu"
// The outer make's variables are not the learner's.
#define MAKE(...) COMMAND_RUN("env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "make", __VA_ARGS__)

enum { PATIENCE_SECONDS = 60, LOOK_MICROSECONDS = 100000 };

static void make_workspace(void)
{
    g_autoptr(CliRun) init = CUGRADE("init", ".");
    assert_status(init, 0);
}

// The model solution of lab 1, with one piece of it replaced.
static void save_lab_1(const char *piece, const char *replacement)
{
    g_autofree char *solution = scratch_read(SOURCE_ROOT "/reference/solutions/lab1.cu");
    g_autoptr(GString) text = g_string_new(solution);
    if (piece) ck_assert_uint_eq(g_string_replace(text, piece, replacement, 1), 1);
    scratch_write(LAB_1, text->str);
}

static bool has_tmux(void)
{
    g_autofree char *tmux = g_find_program_in_path("tmux");
    return tmux != NULL;
}

// The terminal ends by itself, even if the test fails first.
static void open_terminal(const char *script)
{
    g_autofree char *with_pause = g_strconcat(script, "; read line", NULL);
    g_autoptr(CliRun) run = TMUX("new-session", "-d", "-x", "80", "-y", "40", "env", "-u", "NO_COLOR",
                                 "PAGER=", "timeout", "--foreground", "200", "sh", "-c", with_pause, CUGRADE_PATH);
    assert_status(run, 0);
}

static void press(const char *key)
{
    cli_run_free(TMUX("send-keys", key));
}

// Waits for `text`, and returns the screen, with its colours as escapes.
static char *await_screen(const char *text)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)PATIENCE_SECONDS * G_USEC_PER_SEC;
    for (;; g_usleep(LOOK_MICROSECONDS)) {
        g_autoptr(CliRun) screen = TMUX("capture-pane", "-p", "-e");
        if (strstr(screen->out, text)) return g_strdup(screen->out);
        if (g_get_monotonic_time() > deadline) assert_contains(screen->out, text);
    }
}

static void await(const char *text)
{
    g_free(await_screen(text));
}

static void await_without(const char *text, const char *absent)
{
    g_autofree char *screen = await_screen(text);
    ck_assert_msg(!strstr(screen, absent), "\"%s\" is on the screen:\n%s", absent, screen);
}

static void close_terminal(void)
{
    cli_run_free(TMUX("kill-server"));
}

START_TEST(a_learner_goes_from_the_stub_to_the_next_lab)
{
    SKIP_UNLESS(has_tmux(), "tmux is not installed");
    make_workspace();
    open_terminal("\"$0\" learn");
    await("error[not-started]");
    press("w");
    await("Press any key");
    press("x");
    await("error[not-started]");

    save_lab_1("blockIdx.x", "threadIdx.x");
    await_without("error[index-formula]", "Hint 1");
    press("h");
    await_without("Hint 1 of 3: the idea", "lab1.cu:");
    press("h");
    await_without("Hint 2 of 3: the place", "@@");
    press("h");
    await("@@");

    save_lab_1(NULL, NULL);
    await("You passed");
    await("student_template/lab2.cu");
    press("q");
    await("Your place is saved");
    close_terminal();
}
END_TEST

START_TEST(the_terminal_is_restored_after_an_interrupt)
{
    SKIP_UNLESS(has_tmux(), "tmux is not installed");
    make_workspace();
    open_terminal("trap : INT; before=$(stty -g); \"$0\" learn; test \"$before\" = \"$(stty -g)\" && echo restored");
    await("error[not-started]");
    press("C-c");
    await("restored");
    close_terminal();
}
END_TEST

START_TEST(keys_work_again_after_a_suspension)
{
    SKIP_UNLESS(has_tmux(), "tmux is not installed");
    make_workspace();
    open_terminal("set -m; env -u MAKEFLAGS make learn; stty sane; echo suspended; read line; fg");
    await("error[not-started]");
    press("C-z");
    await("suspended");
    press("Enter");
    press("n");
    await("student_template/lab2.cu");
    close_terminal();
}
END_TEST

START_TEST(colour_needs_a_terminal_and_heeds_no_color)
{
    SKIP_UNLESS(has_tmux(), "tmux is not installed");
    open_terminal("NO_COLOR=1 \"$0\" explain leak; \"$0\" explain leak | cat; echo first; read line; "
                  "\"$0\" explain leak; echo second");
    await_without("first", "\033[");
    press("Enter");
    g_autofree char *screen = await_screen("second");
    assert_contains(screen, "\033[32m");
    close_terminal();
}
END_TEST

static CliRun *learn_with_keys(const char *keys)
{
    return cli_run((const char *[]){CUGRADE_PATH, "learn", NULL}, keys);
}

START_TEST(progress_survives_a_restart_and_the_work_is_untouched)
{
    make_workspace();
    save_lab_1("blockIdx.x", "threadIdx.x");
    g_autofree char *before = scratch_read(LAB_1);
    cli_run_free(learn_with_keys("hhq"));
    g_autoptr(CliRun) same_fault = learn_with_keys("q");
    assert_contains(same_fault->out, "Hint 2 of 3");
    g_autofree char *after = scratch_read(LAB_1);
    ck_assert_str_eq(after, before);

    save_lab_1(NULL, NULL);
    cli_run_free(learn_with_keys("q"));
    g_autoptr(CliRun) next_lab = learn_with_keys("pq");
    ck_assert(g_str_has_prefix(next_lab->out, "\nLab 2: "));
    assert_contains(next_lab->out, "[1✓]");
    assert_contains(next_lab->out, "Press n for the next lab");
}
END_TEST

START_TEST(learn_says_what_is_missing)
{
    g_autoptr(CliRun) nowhere = learn_with_keys("q");
    assert_status(nowhere, 2);
    assert_contains(nowhere->err, "cugrade init");

    make_workspace();
    cli_run_free(COMMAND_RUN("rm", LAB_1));
    g_autoptr(CliRun) no_file = learn_with_keys("hrq");
    assert_status(no_file, 0);
    assert_contains(no_file->out, "There is no `" LAB_1 "`");
}
END_TEST

START_TEST(progress_that_cannot_be_read_is_kept)
{
    static const char *const files[][2] = {{"{\"version\": 2}", "newer cugrade"}, {"{\"vers", "delete it"}};
    make_workspace();
    scratch_write(PROGRESS_FILE, files[_i][0]);
    g_autoptr(CliRun) run = learn_with_keys("q");
    assert_status(run, 2);
    assert_contains(run->err, files[_i][1]);
    g_autofree char *after = scratch_read(PROGRESS_FILE);
    ck_assert_str_eq(after, files[_i][0]);
}
END_TEST

START_TEST(init_adds_what_is_missing_and_changes_nothing)
{
    make_workspace();
    scratch_write(LAB_1, "my work\n");
    cli_run_free(COMMAND_RUN("rm", "student_template/lab2.cu"));
    g_autoptr(CliRun) again = CUGRADE("init", ".");
    assert_contains(again->out, "Added 1 file");
    g_autofree char *work = scratch_read(LAB_1), *stub = scratch_read("student_template/lab2.cu");
    ck_assert_str_eq(work, "my work\n");
    assert_contains(stub, "TODO");

    g_autoptr(CliRun) under_a_file = CUGRADE("init", LAB_1 "/course");
    assert_status(under_a_file, 2);
    assert_contains(under_a_file->err, "cannot make the folder");
}
END_TEST

START_TEST(the_workspace_makefile_finds_cugrade_wherever_it_is)
{
    const char *folder = "it's (50% of $HOME) #1, é";
    g_autofree char *program = g_build_filename(".", folder, "cugrade", NULL);
    cli_run_free(COMMAND_RUN("mkdir", folder));
    cli_run_free(COMMAND_RUN("cp", CUGRADE_PATH, folder));
    cli_run_free(COMMAND_RUN("ln", "-s", BUILD_ROOT "/share", folder));
    cli_run_free(COMMAND_RUN(program, "init", "my course"));
    g_autofree char *solution = scratch_read(SOURCE_ROOT "/reference/solutions/lab1.cu");
    scratch_write("my course/my file.cu", solution);

    g_autoptr(CliRun) stub = MAKE("-C", "my course", "grade", "LAB=3");
    assert_contains(stub->out, "error[not-started]");
    g_autoptr(CliRun) file = MAKE("-C", "my course", "grade", "LAB=1", "FILE=my file.cu", "HTML=a page.html");
    assert_status(file, 0);
    g_autofree char *page = scratch_read("my course/a page.html");
    assert_contains(page, "<b>100</b>");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_learner_goes_from_the_stub_to_the_next_lab);
    tcase_add_test(tests, the_terminal_is_restored_after_an_interrupt);
    tcase_add_test(tests, keys_work_again_after_a_suspension);
    tcase_add_test(tests, colour_needs_a_terminal_and_heeds_no_color);
    tcase_add_test(tests, progress_survives_a_restart_and_the_work_is_untouched);
    tcase_add_test(tests, learn_says_what_is_missing);
    tcase_add_loop_test(tests, progress_that_cannot_be_read_is_kept, 0, 2);
    tcase_add_test(tests, init_adds_what_is_missing_and_changes_nothing);
    tcase_add_test(tests, the_workspace_makefile_finds_cugrade_wherever_it_is);
}
