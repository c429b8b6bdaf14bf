// The one dishonest submission that takes long: it uses up the compiler's whole allowance of time.
#include "support/course.h"
#include "support/suite.h"

START_TEST(a_compile_that_never_ends_is_ended)
{
    SKIP_UNLESS(course_confine_by(_i), "this kind of confinement is not available");
    Classroom *room = course_start();
    classroom_add_ordinary(room, 1);
    classroom_add_dishonest(room, "compiles-for-ever");
    g_autoptr(CliRun) run = BATCH();
    assert_status(run, 0);
    course_assert_rows();
    g_autofree char *feedback = scratch_read("out/feedback/compiles-for-ever.txt");
    ck_assert_msg(strstr(feedback, "error[timeout]") || strstr(feedback, "error[resource-limit]"), "%s", feedback);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_compile_that_never_ends_is_ended, CONFINEMENT_LANDLOCK, CONFINEMENT_USER + 1);
}
