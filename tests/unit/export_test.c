// `cugrade export` and `cugrade autograde`. Building what is exported is left to `make test-gradescope`.
#include "support/course.h"
#include "support/suite.h"

static void set_up(void)
{
    course_start();
    scratch_write("lab/README.md", "Run example.cu, and fill in lab3.cu. Do not look at solution.cu or lab.yaml.\n");
    scratch_write("lab/example.cu", "int main() {}\n");
    scratch_write("lab/old-solution.cu", "// the rows of b are n long\n");
}

static json_t *findings_of(const char *lab)
{
    g_autoptr(CliRun) run = CUGRADE("grade", lab, "faulty.cu", "--format", "json", "--show-fix");
    assert_status(run, 1);
    return json_incref(json_object_get(run->json, "findings"));
}

START_TEST(a_handout_has_no_secret_and_gives_the_same_findings)
{
    g_autoptr(CliRun) run = CUGRADE("export", "handout", "2", "./lab");
    assert_status(run, 0);
    g_autoptr(CliRun) files = COMMAND_RUN("sh", "-c", "cd handout && LC_ALL=C ls labs/lab student_template");
    ck_assert_str_eq(
        files->out, "labs/lab:\nREADME.md\nexample.cu\nlab.yaml\nreference.c\n\nstudent_template:\nlab2.cu\nlab3.cu\n");
    g_autoptr(CliRun) secrets =
        COMMAND_RUN("grep", "-rlE", "\\b" HIDDEN_SIZE "\\b|name: surprise|Neighbours in x take", "handout");
    assert_status(secrets, 1);

    g_autofree char *faulty = classroom_faulty_answer(0);
    scratch_write("faulty.cu", faulty);
    json_auto_t *instructors = findings_of("./lab"), *students = findings_of("handout/labs/lab");
    ck_assert(json_array_size(students) > 0 && json_equal(instructors, students));
}
END_TEST

START_TEST(a_handout_replaces_nothing)
{
    scratch_write("handout/README.md", "mine");
    g_autoptr(CliRun) run = CUGRADE("export", "handout");
    assert_status(run, 2);
    assert_contains(run->err, "handout is not empty");
    g_autoptr(CliRun) left = COMMAND_RUN("sh", "-c", "cat handout*/*");
    ck_assert_str_eq(left->out, "mine");
}
END_TEST

START_TEST(a_stub_that_was_filled_in_is_not_handed_out)
{
    g_autofree char *right = classroom_right_answer(0), *handout = scratch_path("handout");
    scratch_write("lab/lab3.cu", right);
    g_autoptr(CliRun) run = CUGRADE("export", "handout", "./lab");
    assert_status(run, 2);
    assert_contains(run->err, "lab3.cu scores 100");
    ck_assert(!g_file_test(handout, G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(an_autograder_has_hidden_cases_and_no_solution)
{
    g_autoptr(CliRun) run = CUGRADE("export", "gradescope", "./lab");
    assert_status(run, 0);
    g_autoptr(CliRun) unpacked =
        COMMAND_RUN("sh", "-c",
                    "unzip -q autograder.zip -d source && cd source && test -x setup.sh -a -x run_autograder && "
                    "test -f cugrade/Makefile && grep " HIDDEN_SIZE " cugrade/labs/lab/lab.yaml && "
                    "! find . -name '*solution*' | grep .");
    assert_status(unpacked, 0);
}
END_TEST

static json_t *autograde(int status)
{
    g_autoptr(CliRun) run =
        CUGRADE("autograde", "./lab", "upload", "--format", "gradescope", "--out", "results/results.json");
    assert_status(run, status);
    g_autofree char *text = scratch_read("results/results.json");
    ck_assert_ptr_null(strstr(text, "n=" HIDDEN_SIZE));
    return json_loads(text, 0, NULL);
}

START_TEST(autograde_always_writes_a_result)
{
    json_auto_t *no_folder = autograde(2);
    assert_contains(member_text(no_folder, "output"), "cannot read upload");

    scratch_write("upload/report.pdf", "%PDF-");
    json_auto_t *no_source = autograde(0);
    assert_contains(member_text(no_source, "output"), "there is no .cu file, only report.pdf");
    ck_assert_int_eq(member_int(no_source, "score"), -1);

    g_autofree char *right = classroom_right_answer(0);
    scratch_write("upload/my lab/any name.cu", right);
    json_auto_t *graded = autograde(0);
    ck_assert_int_eq(member_int(graded, "score"), 100);

    g_setenv("CUGRADE_SANDBOX", "none", TRUE);
    json_auto_t *unconfined = autograde(2);
    assert_contains(member_text(unconfined, "output"), "no sandbox works here");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_handout_has_no_secret_and_gives_the_same_findings);
    tcase_add_test(tests, a_handout_replaces_nothing);
    tcase_add_test(tests, a_stub_that_was_filled_in_is_not_handed_out);
    tcase_add_test(tests, an_autograder_has_hidden_cases_and_no_solution);
    tcase_add_test(tests, autograde_always_writes_a_result);
}
