// Holds the simulator to the answers that `make conformance RECORD=1` took from a real GPU.
#include "conformance/conformance.h"
#include "support/cli.h"
#include "support/suite.h"

static char *recorded_answers(const Exam *exam)
{
    g_autofree char *path = g_strdup_printf(SOURCE_ROOT "/tests/conformance/answers/%s.txt", exam->name);
    return scratch_read(path);
}

static void assert_agreement(int index, Compiler compiler)
{
    g_autoptr(Exam) exam = exam_at(index);
    g_autoptr(GError) error = NULL;
    g_autofree uint64_t *simulated = exam_simulate(exam, compiler, &error);
    ck_assert_msg(simulated, "%s", error->message);
    g_autofree char *record = recorded_answers(exam);
    g_autoptr(GString) differences = g_string_new(NULL);
    int count = exam_compare_with_record(exam, simulated, record, differences);
    ck_assert_msg(count == 0, "%d probes of %s differ:\n%.3000s", count, exam->name, differences->str);
}

START_TEST(agrees_with_the_gpu_through_clang)
{
    SKIP_UNLESS(compiler_path(COMPILER_CLANG), "needs clang");
    assert_agreement(_i, COMPILER_CLANG);
}
END_TEST

START_TEST(agrees_with_the_gpu_through_nvcc)
{
    SKIP_UNLESS(compiler_path(COMPILER_NVCC), "needs nvcc");
    assert_agreement(_i, COMPILER_NVCC);
}
END_TEST

START_TEST(wrong_answers_differ_in_every_probe)
{
    g_autoptr(Exam) exam = exam_at(_i);
    size_t size = exam->run_size * exam->run_count * sizeof(uint64_t);
    g_autofree uint64_t *wrong = memset(g_malloc(size), 0x5a, size);
    g_autofree char *record = recorded_answers(exam);
    g_autoptr(GString) differences = g_string_new(NULL);
    ck_assert_int_eq(exam_compare_with_record(exam, wrong, record, differences), exam->probes->len);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_with_the_gpu_through_clang, 0, EXAM_COUNT);
    // The first exam is inline assembly, which nvcc passes on as clang does, only far more slowly.
    tcase_add_loop_test(tests, agrees_with_the_gpu_through_nvcc, 1, EXAM_COUNT);
    tcase_add_loop_test(tests, wrong_answers_differ_in_every_probe, 0, EXAM_COUNT);
}
