// Every id has a lesson, whose first example gets that finding and whose cure removes it.
#include "learn/reading.h"
#include "report/markdown.h"
#include "support/example.h"
#include "support/suite.h"

// A block headed `cuda lab=NAME` is a submission to the lab in lessons/NAME.
static CliRun *run_example(const CodeBlock *example, const char *source, const char *format)
{
    scratch_write("example.cu", source);
    const char *name = strstr(example->info, "lab=");
    if (!name) return CUGRADE("check", "example.cu", "--format", format);
    g_autofree char *lab = g_build_filename(SOURCE_ROOT, "lessons", name + strlen("lab="), NULL);
    return CUGRADE("grade", lab, "example.cu", "--format", format);
}

START_TEST(lesson_examples_do_as_they_say)
{
    const char *id = finding_id_name(_i);
    g_autofree char *lesson = reading_lesson(_i, NULL);
    ck_assert_msg(lesson != NULL, "there is no lessons/%s.md", id);
    g_autofree char *title = g_strdup_printf("# %s: ", id), *mark = g_strdup_printf(" %s\n", id);
    ck_assert(g_str_has_prefix(lesson, title));

    g_autofree char *manual = scratch_read(SOURCE_ROOT "/docs/findings.md"), *summary = lesson_summary(lesson);
    assert_contains(manual, summary);

    g_autoptr(GArray) blocks = example_blocks(lesson);
    ck_assert_uint_eq(blocks->len, 2);
    const CodeBlock *example = &g_array_index(blocks, CodeBlock, 0), *cure = example + 1;
    assert_contains(example->text, mark);
    g_autoptr(CliRun) wrong = run_example(example, example->text, "text");
    assert_reports_mark(wrong, example->text, id);

    g_autofree char *cured = example_cured(example->text, cure->text);
    g_autoptr(CliRun) right = run_example(example, cured, "json");
    assert_status(right, 0);
    ck_assert_msg(!cli_finding(right, id), "the cure leaves %s:\n%.3000s", id, right->out);
    ck_assert_int_le(member_int(json_object_get(right->json, "program"), "exit_code"), 0);
}
END_TEST

START_TEST(explain_takes_an_id_as_the_report_prints_it)
{
    g_autoptr(CliRun) plain = CUGRADE("explain", "missing-sync");
    g_autoptr(CliRun) pasted = CUGRADE("explain", "error[Missing_Sync]:");
    assert_status(plain, 0);
    assert_contains(plain->out, "+    __syncthreads();");
    ck_assert_ptr_null(strstr(plain->out, "```"));
    ck_assert_ptr_null(strchr(plain->out, '\033'));
    ck_assert_str_eq(pasted->out, plain->out);
}
END_TEST

START_TEST(explain_lists_ids_and_shows_walkthroughs)
{
    g_autoptr(CliRun) list = CUGRADE("explain");
    for (FindingId id = 0; id < FINDING_ID_COUNT; id++) assert_contains(list->out, finding_id_name(id));
    g_autoptr(CliRun) walkthrough = CUGRADE("explain", "4");
    assert_contains(walkthrough->out, "No barrier after computing");
}
END_TEST

START_TEST(explain_suggests_similar_ids)
{
    g_autoptr(CliRun) run = CUGRADE("explain", "race");
    assert_status(run, 2);
    assert_contains(run->err, "similar: global-race");
}
END_TEST

START_TEST(markdown_is_wrapped_and_code_is_not)
{
    Terminal terminal = terminal_new(&(ReportOptions){.width = 40});
    markdown_render(&terminal,
                    "# Title\n\nSome *words* that go on past the edge, with `a + b` and [a link](x.md).\n\n"
                    "<!-- unseen -->\n\n9. an item that is long enough to need two lines\n10. short\n    - inner\n\n"
                    "```c\nint a_line_of_code_that_is_longer_than_forty = 1;\n```\n");
    g_autofree char *text = terminal_finish(&terminal);
    ck_assert_str_eq(text, "Title\n"
                           "═════\n\n"
                           "Some words that go on past the edge,\n"
                           "with `a + b` and a link.\n\n"
                           "9. an item that is long enough to need\n"
                           "   two lines\n"
                           "10. short\n"
                           "    • inner\n\n"
                           "    int a_line_of_code_that_is_longer_than_forty = 1;\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lesson_examples_do_as_they_say, 0, FINDING_ID_COUNT);
    tcase_add_test(tests, explain_takes_an_id_as_the_report_prints_it);
    tcase_add_test(tests, explain_lists_ids_and_shows_walkthroughs);
    tcase_add_test(tests, explain_suggests_similar_ids);
    tcase_add_test(tests, markdown_is_wrapped_and_code_is_not);
}
