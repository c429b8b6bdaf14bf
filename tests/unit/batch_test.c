// `cugrade batch`, as an instructor runs it.
#include "base/paths.h"
#include "base/temporary.h"
#include "batch/workers.h"
#include "support/course.h"
#include "support/suite.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 2000 };

static Classroom *room;

static void set_up(void)
{
    room = course_start();
}

static void assert_file_contains(const char *name, const char *part)
{
    g_autofree char *text = scratch_read(name);
    assert_contains(text, part);
}

static void assert_batch_says(const char *part)
{
    g_autoptr(CliRun) run = BATCH();
    assert_status(run, 0);
    assert_contains(run->out, part);
}

static void assert_shell_succeeds(const char *script)
{
    g_autoptr(CliRun) run = COMMAND_RUN("sh", "-c", script, BUILD_ROOT);
    assert_status(run, 0);
}

START_TEST(every_student_gets_the_right_row)
{
    classroom_add_ordinary(room, 3);
    classroom_add_odd(room);
    g_autoptr(CliRun) run = BATCH();
    assert_status(run, 0);
    course_assert_rows();
    assert_contains(run->out, "forgot-header: it includes side.cuh, which was not handed in");
    assert_contains(run->out, "unsupported: unsupported: ");
    assert_contains(run->out, "another-lab: another-lab.cu has no matmul_naive()");
    ck_assert(g_regex_match_simple("Scored 0 .*\n(  .*\n)*  not-started: not-started\n", run->out, 0, 0));
    assert_file_contains("out/feedback/word.txt", "Word document");
    assert_file_contains("out/class.html", "<code>not-started</code> the ");
    assert_file_contains("out/class.html", "href=\"feedback/Zo%C3%AB%20%E6%9D%8E.html\"");
    assert_shell_succeeds("grep \"^student0000,.*,$(sha256sum <class/student0000.cu | cut -c1-64)$\" out/grades.csv");
    assert_shell_succeeds("test \"$(ls out/sources/nested | xargs)\" = 'final.cu side.cuh'");
    assert_shell_succeeds("test $(ls out/feedback | wc -l) = $((3 * $(ls out/sources | wc -l)))");
    assert_shell_succeeds("! grep -rl -e '<img' -e \"$(printf '\\033')\" out/*.html out/feedback/*.html && "
                          "! grep -E '(^|,)\"?=' out/grades.csv && ! find . -name BREACH | grep .");
}
END_TEST

START_TEST(a_rerun_grades_only_what_changed)
{
    classroom_add_ordinary(room, 3);
    assert_batch_says("Graded 3; 0 unchanged");
    assert_batch_says("Graded 0; 3 unchanged");

    g_autofree char *right = classroom_right_answer(0);
    scratch_write("class/student0002.cu", right);
    g_autoptr(CliRun) fixed = BATCH();
    assert_contains(fixed->out, "Graded 1; 2 unchanged");
    ck_assert(g_regex_match_simple("moved \\(1\\):\n  student0002: \\d+ -> 100\n", fixed->out, 0, 0));

    assert_shell_succeeds("rm class/student0001.cu out/feedback/student0000.html");
    assert_batch_says("student0001: 100 -> no longer in the class\n\nGraded 1; 1 unchanged");
    assert_shell_succeeds("! ls out/sources out/feedback | grep student0001");
    course_edit("lab/lab.yaml", "m: 35", "m: 36");
    assert_batch_says("Graded 2; 0 unchanged");
    g_autoptr(CliRun) reseeded = BATCH("--seed", "7");
    assert_contains(reseeded->out, "Graded 2; 0 unchanged");
    assert_shell_succeeds(
        "mkdir newer && cp \"$0/cugrade\" newer && echo >>newer/cugrade && ln -s \"$0/share\" newer && "
        "newer/cugrade batch ./lab class --out out | grep 'Graded 2; 0 unchanged'");
}
END_TEST

START_TEST(the_seed_is_secret_and_reproduces_the_feedback)
{
    g_autofree char *faulty = classroom_faulty_answer(0);
    classroom_add(room, "it's mine", faulty, "*,100,failed");
    assert_batch_says("Graded 1");
    assert_shell_succeeds("\"$0/cugrade\" batch ./lab class --out other && ! cmp out/batch.json other/batch.json");
    assert_shell_succeeds("sed -n 's/^To get this result again: //p' out/feedback/*.txt >command && "
                          "grep -v '^To get this' out/feedback/*.txt >feedback && cd out/sources/* && "
                          "PATH=$0:$PATH sh ../../../command | diff - ../../../feedback");
}
END_TEST

START_TEST(overrides_and_the_gradebook)
{
    g_autofree char *right = classroom_right_answer(0);
    scratch_write("class/ann_LATE_1_11_lab3.cu", right);
    scratch_write("class/bob_2_12_lab3.pdf", "%PDF-");
    scratch_write("class/cy_3_13_lab3.pdf", "%PDF-");
    scratch_write("sheet.csv",
                  "Student,ID,Section,Matmul (9)\nPoints Possible,,,20\nAnn,1,A,\nBob,2,A,\nCy,3,A,\nDi,4,A,\n");
    scratch_write("out/overrides.csv", "student,score,reason\ncy,50,shown in person\n");
    for (int round = 0; round < 2; round++) {
        g_autoptr(CliRun) run = BATCH("--gradebook", "sheet.csv");
        assert_status(run, 0);
        assert_contains(run->out, "Did not submit (1):\n  Di\n");
        assert_file_contains("out/gradebook.csv", "\nAnn,1,A,20\nBob,2,A,\nCy,3,A,10\nDi,4,A,\n");
        assert_file_contains("out/grades.csv", "\nann,100,100,passed,yes,");
        assert_file_contains("out/grades.csv", "\ncy,50,100,overridden,no,");
        assert_file_contains("out/grades.csv", "\nDi,,100,missing,");
    }
}
END_TEST

START_TEST(an_override_does_not_hide_a_resubmission)
{
    scratch_write("class/ann.pdf", "%PDF-");
    scratch_write("out/overrides.csv", "student,score,reason\nann,50,shown in person\n");
    assert_batch_says("1 of 1 students have a score");
    g_autofree char *right = classroom_right_answer(0);
    scratch_write("class/ann.cu", right);
    assert_batch_says("ann: 50 -> 50 (the grader gave 100)\n");
}
END_TEST

START_TEST(a_download_of_late_work_alone_loses_no_grade)
{
    for (const char *const *name = (const char *[]){"class/ann.pdf", "class/bob.pdf", "late/cy.pdf", NULL}; *name;
         name++)
        scratch_write(*name, "%PDF-");
    assert_batch_says("0 of 2 students");
    assert_shell_succeeds("cp -r out before");
    g_autoptr(CliRun) run = CUGRADE("batch", "./lab", "late", "--out", "out");
    assert_status(run, 2);
    assert_contains(run->err, "2 of the 2 students");
    assert_shell_succeeds("diff -r out before");
}
END_TEST

START_TEST(a_header_that_came_with_the_stub_is_supplied)
{
    g_autofree char *right = classroom_right_answer(0);
    classroom_add(room, "ann", right, "100,100,passed");
    course_edit("class/ann.cu", "#define SIDE 16", "#include \"course/side.h\"");
    course_edit("lab/lab3.cu", "#include <cuda_runtime.h>", "#include \"course/side.h\"");
    scratch_write("lab/course/side.h", "#define SIDE 16\n");
    assert_batch_says("Graded 1");
    course_assert_rows();
}
END_TEST

static GPid start_batch(void)
{
    const char *command[] = {
        BUILD_ROOT "/cugrade", "batch", "./lab", "class", "--out", "out", "--seed", "5", "--jobs", "1", NULL};
    GPid batch;
    ck_assert(g_spawn_async(scratch_folder(), (char **)command, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, &batch, NULL));
    return batch;
}

static void wait_for_file(const char *name)
{
    g_autofree char *path = scratch_path(name);
    while (!g_file_test(path, G_FILE_TEST_EXISTS)) g_usleep(POLL_MICROSECONDS);
}

START_TEST(a_killed_batch_resumes_with_the_same_bytes)
{
    classroom_add_ordinary(room, 4);
    for (const char *const *moment =
             (const char *[]){"out/batch.json", "out/sources/student0001", "out/feedback/student0001.txt", NULL};
         *moment; moment++) {
        GPid batch = start_batch();
        wait_for_file(*moment);
        kill(batch, SIGKILL);
        waitpid(batch, NULL, 0);
    }
    g_autoptr(CliRun) resumed = BATCH();
    assert_status(resumed, 0);
    ck_assert(!strstr(resumed->out, " 0 unchanged"));
    course_assert_rows();
    assert_shell_succeeds("\"$0/cugrade\" batch ./lab class --out whole --seed 5 --jobs 3 && diff -r out whole");
}
END_TEST

// The batch's own child, as /proc lists it.
static pid_t worker_of(GPid batch)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/children", batch, batch), *children = NULL;
    return g_file_get_contents(path, &children, NULL, NULL) ? (pid_t)g_ascii_strtoll(children, NULL, 10) : 0;
}

START_TEST(a_crash_of_the_grader_costs_one_row_until_the_next_run)
{
    SKIP_UNLESS(g_file_test("/proc/thread-self/children", G_FILE_TEST_EXISTS), "this kernel does not list children");
    classroom_add_ordinary(room, 1);
    classroom_add_dishonest(room, "compiles-for-ever");
    assert_shell_succeeds("mv class/compiles-for-ever.cu class/victim.cu");
    GPid batch = start_batch();
    wait_for_file("out/.cugrade/results/student0000.json");
    // The first worker may not have ended yet, and has nothing left to lose.
    int status;
    while (waitpid(batch, &status, WNOHANG) == 0) {
        g_usleep(G_USEC_PER_SEC / 2);
        pid_t worker = worker_of(batch);
        g_autofree char *link = g_strdup_printf("/proc/%d/cwd", worker), *folder = g_file_read_link(link, NULL);
        if (folder && g_str_has_suffix(folder, "/victim")) kill(worker, SIGKILL);
    }
    ck_assert_int_eq(status, 0);
    assert_file_contains("out/grades.csv", "\nstudent0000,100,");
    assert_file_contains("out/grades.csv", "\nvictim,,100,review,,,the grader crashed");
    assert_file_contains("out/.cugrade/results/victim.json", "\"final\": false");
}
END_TEST

static json_t *misbehave(int index, G_GNUC_UNUSED void *data)
{
    if (index == 1) raise(SIGKILL);
    if (index == 2) pause();
    return json_array();
}

static void note_end(G_GNUC_UNUSED int index, G_GNUC_UNUSED const json_t *answer, const char *failure, void *ends)
{
    g_string_append_printf(ends, "%s. ", failure ? failure : "answered");
}

START_TEST(a_worker_that_hangs_is_stopped)
{
    signal(SIGALRM, SIG_DFL); // Check has a handler
    g_autoptr(GString) ends = g_string_new(NULL);
    ck_assert(workers_run(&(Workers){4, 1, 5, misbehave, note_end, ends}, NULL));
    ck_assert_str_eq(
        ends->str,
        "answered. the grader crashed (Killed). the grader was stopped at its limit of 5 seconds. answered. ");
}
END_TEST

static json_t *die_untidily(G_GNUC_UNUSED int index, G_GNUC_UNUSED void *data)
{
    g_autofree char *folder = temporary_folder_new(NULL);
    scratch_write("folder.txt", folder);
    raise(SIGKILL);
    return NULL;
}

START_TEST(a_killed_workers_folder_is_removed_and_a_live_one_stays)
{
    g_autofree char *live = temporary_folder_new(NULL);
    g_autoptr(GString) ends = g_string_new(NULL);
    ck_assert(workers_run(&(Workers){1, 1, 0, die_untidily, note_end, ends}, NULL));
    g_autofree char *left = scratch_read("folder.txt");
    assert_contains(left, "/cugrade-");
    ck_assert(!g_file_test(left, G_FILE_TEST_EXISTS) && g_file_test(live, G_FILE_TEST_IS_DIR));
    paths_remove_tree(live);

    pid_t unreaped = fork();
    if (unreaped == 0) die_untidily(0, NULL);
    waitid(P_PID, unreaped, &(siginfo_t){0}, WEXITED | WNOWAIT);
    temporary_folders_sweep();
    g_autofree char *zombies = scratch_read("folder.txt");
    ck_assert(!g_str_equal(zombies, left) && !g_file_test(zombies, G_FILE_TEST_EXISTS));
}
END_TEST

static const char *const mistakes[][2] = {
    {"cugrade batch ./lab class", "--out graded"},
    {"cugrade batch ./lab nowhere.zip --out out", "cannot read nowhere.zip"},
    {"cugrade batch ./lab lab/lab.yaml --out out", "not a zip, tar or .tar.gz archive"},
    {"touch all.zip; cugrade batch all.zip ./lab --out out", "the lab comes before the class"},
    {"cugrade batch ./lab lab/lab3.cu --out out", "run `cugrade grade ./lab lab/lab3.cu`"},
    {"mkdir empty; cugrade batch ./lab empty --out out", "there is no submission in empty"},
    {"cugrade batch ./lab class --out class", "would write over class"},
    {"mkdir out; echo mine >out/grades.csv; cugrade batch ./lab class --out out", "that cugrade did not write"},
    {"cugrade batch ./lab class --out out --due friday", "--due takes a time"},
    {"cugrade batch ./lab class --out out --due 2030-03-04", "--due needs the times of the attempts"},
    {"PATH=$0 cugrade batch 3 class --out out --unconfined --compiler clang", "clang"},
    {"cugrade batch ./lab class --out out --gradebook none.csv", "none.csv"},
    {"cugrade batch ./lab class --out out && cugrade batch 4 class --out out", "use another --out for lab 4"},
    {"cugrade batch ./lab class --out out && echo '{\"version\": 2}' >out/batch.json && "
     "cugrade batch ./lab class --out out",
     "written by a newer cugrade"},
    {"cugrade batch ./lab class --out out && flock out/.cugrade/lock cugrade batch ./lab class --out out",
     "another cugrade batch is writing"},
};

START_TEST(a_mistake_gets_a_message)
{
    scratch_write("class/ann.pdf", "%PDF-");
    g_autofree char *script = g_strconcat("PATH=$0:$PATH; ", mistakes[_i][0], NULL);
    g_autoptr(CliRun) run = COMMAND_RUN("sh", "-c", script, BUILD_ROOT);
    assert_status(run, 2);
    assert_contains(run->err, mistakes[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, every_student_gets_the_right_row);
    tcase_add_test(tests, a_rerun_grades_only_what_changed);
    tcase_add_test(tests, the_seed_is_secret_and_reproduces_the_feedback);
    tcase_add_test(tests, overrides_and_the_gradebook);
    tcase_add_test(tests, an_override_does_not_hide_a_resubmission);
    tcase_add_test(tests, a_download_of_late_work_alone_loses_no_grade);
    tcase_add_test(tests, a_header_that_came_with_the_stub_is_supplied);
    tcase_add_test(tests, a_killed_batch_resumes_with_the_same_bytes);
    tcase_add_test(tests, a_crash_of_the_grader_costs_one_row_until_the_next_run);
    tcase_add_test(tests, a_worker_that_hangs_is_stopped);
    tcase_add_test(tests, a_killed_workers_folder_is_removed_and_a_live_one_stays);
    tcase_add_loop_test(tests, a_mistake_gets_a_message, 0, G_N_ELEMENTS(mistakes));
}
