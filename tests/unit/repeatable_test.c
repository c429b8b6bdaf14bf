// A result is the same to the byte, whatever the number of jobs and whatever else the machine is doing.
#include "support/cli.h"
#include "support/suite.h"

enum { BUSY_THREADS = 4 };

static const struct {
    const char *lab, *right, *wrong;
} slips[] = {
    {"3", "b[i * n + col]", "b[i * k + col]"},
    {"4", "__syncthreads(); // nobody refills", "// nobody refills"},
    {"4", "CUDA_CHECK(cudaGetLastError());", ""},
    {"5", "xs + i * cols", "xs + i"},
};

static void *keep_busy(void *stop)
{
    while (!g_atomic_int_get((int *)stop)) continue;
    return NULL;
}

static void assert_repeatable(const char *command, const char *subject, const char *file)
{
    g_autoptr(CliRun) alone =
        CUGRADE(command, "--format", "json", "--show-fix", "--jobs", "1", "--html", "alone.html", subject, file);
    assert_status(alone, 1);

    int stop = 0;
    GThread *busy[BUSY_THREADS];
    for (int i = 0; i < BUSY_THREADS; i++) busy[i] = g_thread_new("busy", keep_busy, &stop);
    g_autoptr(CliRun) crowded =
        CUGRADE(command, "--format", "json", "--show-fix", "--jobs", "7", "--html", "crowded.html", subject, file);
    g_atomic_int_set(&stop, 1);
    for (int i = 0; i < BUSY_THREADS; i++) g_thread_join(busy[i]);

    ck_assert_msg(g_str_equal(alone->out, crowded->out), "%.1900s\nbecame\n%.1900s", alone->out, crowded->out);
    g_autofree char *first_page = scratch_read("alone.html"), *second_page = scratch_read("crowded.html");
    ck_assert(g_str_equal(first_page, second_page));
}

START_TEST(a_grade_is_repeatable)
{
    g_autofree char *path = g_strdup_printf(SOURCE_ROOT "/reference/solutions/lab%s.cu", slips[_i].lab);
    g_autofree char *solution = scratch_read(path);
    g_autoptr(GString) text = g_string_new(solution);
    ck_assert_uint_eq(g_string_replace(text, slips[_i].right, slips[_i].wrong, 1), 1);
    scratch_write("lab.cu", text->str);
    assert_repeatable("grade", slips[_i].lab, "lab.cu");
}
END_TEST

START_TEST(a_check_is_repeatable)
{
    assert_repeatable("check", SOURCE_ROOT "/labs/1-indexing/thread-for-block.cu", NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_grade_is_repeatable, 0, G_N_ELEMENTS(slips));
    tcase_add_test(tests, a_check_is_repeatable);
}
