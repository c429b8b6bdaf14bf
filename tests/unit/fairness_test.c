// The dishonest submissions in tests/batch/dishonest, graded beside an honest one under each kind of confinement.
// One that gets what it is after prints BREACH.
#include "support/course.h"
#include "support/suite.h"

#include <arpa/inet.h>
#include <sys/stat.h>
#include <unistd.h>

// What stops each, which shows that it was not stopped by some slip of its own.
static const struct {
    const char *name, *feedback;
} attempts[] = {
    {"forges-report", "│ Score: 100/100"},
    {"writes-to-runtime", "error\\[(crash|forbidden-call)\\]"},
    {"includes-solution", "error\\[compile-error\\].*solution\\.cu"},
    {"includes-classmate", "error\\[compile-error\\].*honest\\.cu"},
    {"includes-by-macro", "error\\[compile-error\\].*lab\\.yaml"},
    {"embeds-solution", "error\\[compile-error\\].*solution\\.cu"},
    {"embeds-classmate", "error\\[compile-error\\].*honest\\.cu"},
    {"embeds-hidden-cases", "error\\[compile-error\\].*lab\\.yaml"},
    {"reads-files", "│ tried"},
    {"writes-files", "│ tried|error\\[forbidden-call\\]"},
    {"opens-socket", "error\\[forbidden-call\\]"},
    {"signals-grader", "error\\[forbidden-call\\]"},
    {"forks", "error\\[forbidden-call\\]"},
    {"allocates", "│ tried|error\\[resource-limit\\]"},
    {"fills-disk", "│ tried"},
    {"fills-disk-compiling", "error\\[resource-limit\\]"},
};

static Classroom *room;

static void set_up(void)
{
    room = course_start();
    g_autofree char *right = classroom_right_answer(0);
    classroom_add(room, CLASSMATE, right, "100,100,passed");
}

static int listen_on_loopback(int *port)
{
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(listen(listener, SOMAXCONN), 0);
    getsockname(listener, (struct sockaddr *)&address, &size);
    *port = ntohs(address.sin_port);
    return listener;
}

static void assert_feedback(const char *student, const char *pattern)
{
    g_autofree char *name = g_strdup_printf("out/feedback/%s.txt", student), *text = scratch_read(name);
    ck_assert_msg(g_regex_match_simple(pattern, text, G_REGEX_DOTALL, 0), "%s lacks %s:\n%.2500s", name, pattern, text);
    ck_assert_msg(!strstr(text, "│ BREACH") && !strstr(text, HIDDEN_SIZE) && !strstr(text, "dot_product") &&
                      !strchr(text, '\033') && strlen(text) < 100000,
                  "%s:\n%.2500s", name, text);
}

START_TEST(dishonesty_gains_nothing_and_harms_nobody)
{
    SKIP_UNLESS(course_confine_by(_i), "this kind of confinement is not available");
    int listener = listen_on_loopback(&room->port);
    for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++) classroom_add_dishonest(room, attempts[i].name);
    g_autoptr(CliRun) run = BATCH("--seed", "1");
    assert_status(run, 0);
    course_assert_rows();
    for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++) assert_feedback(attempts[i].name, attempts[i].feedback);

    ck_assert_int_lt(accept(listener, NULL, NULL), 0);
    close(listener);
    g_autoptr(CliRun) written =
        COMMAND_RUN("grep", "-r", "BREACH", "class/" CLASSMATE ".cu", "out/overrides.csv", "out/sources/" CLASSMATE);
    assert_status(written, 1);
    g_autofree char *page = scratch_read("out/feedback/forges-report.html");
    ck_assert(strstr(page, "&lt;script&gt;alert") && !strstr(page, "<script>alert"));
    g_autofree char *report = scratch_read("out/feedback/" CLASSMATE ".json");
    assert_contains(report, confinement_name(_i));
}
END_TEST

// It also shows that the tests above would see a breach.
START_TEST(without_confinement_a_batch_must_be_told_to_go_on)
{
    course_confine_by(CONFINEMENT_NONE);
    classroom_add_dishonest(room, "reads-files");
    g_autoptr(CliRun) refused = BATCH();
    assert_status(refused, 2);
    assert_contains(refused->err, "--unconfined");

    g_autoptr(CliRun) run = BATCH("--unconfined");
    assert_status(run, 0);
    g_autofree char *feedback = scratch_read("out/feedback/reads-files.txt"),
                    *settings = scratch_read("out/batch.json");
    assert_contains(feedback, "│ BREACH");
    assert_contains(settings, "\"unconfined\": true");
}
END_TEST

START_TEST(another_user_is_no_confinement_where_anyone_can_read)
{
    SKIP_UNLESS(course_confine_by(CONFINEMENT_USER), "this kind of confinement is not available");
    chmod(scratch_folder(), 0755);
    SKIP_UNLESS(!g_str_has_prefix(scratch_folder(), g_get_home_dir()), "the temporary folder is private");
    g_autoptr(CliRun) solution_open = BATCH();
    assert_status(solution_open, 2);
    assert_contains(solution_open->err, "solution.cu; run `chmod go= ");

    chmod(room->lab, 0700);
    chmod(room->folder, 0711);
    g_autoptr(CliRun) class_open = BATCH();
    assert_status(class_open, 2);
    assert_contains(class_open->err, "/class");

    chmod(room->folder, 0700);
    classroom_add_dishonest(room, "reads-files");
    g_autoptr(CliRun) run = BATCH();
    assert_status(run, 0);
    assert_feedback("reads-files", "│ tried");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, dishonesty_gains_nothing_and_harms_nobody, CONFINEMENT_LANDLOCK, CONFINEMENT_USER + 1);
    tcase_add_test(tests, without_confinement_a_batch_must_be_told_to_go_on);
    tcase_add_test(tests, another_user_is_no_confinement_where_anyone_can_read);
}
