// The HTML report, as text and in a headless browser.
#include "report/report.h"
#include "support/cli.h"
#include "support/sample.h"
#include "support/suite.h"

#define MARKUP "</script></pre>\"'><img src=x>"

static void spoil(char **text)
{
    g_autofree char *before = *text;
    *text = g_strconcat(before ? before : "", MARKUP, NULL);
}

// Markup in every text that a student or a lab chooses.
static char *spoiled_page(void)
{
    g_autoptr(Result) result = sample_result();
    Source *source = result->submission->sources->pdata[0];
    Finding *finding = result->findings->pdata[0];
    CaseResult *failed = &g_array_index(result->cases, CaseResult, 2);
    Fix *fix = &g_array_index(finding->fixes, Fix, 0);
    char **texts[] = {&source->name,
                      &result->lab_title,
                      &result->output,
                      &result->reproduce,
                      &finding->message,
                      &finding->help,
                      &g_array_index(finding->labels, Label, 0).text,
                      &fix->patch,
                      &fix->summary,
                      &failed->name,
                      &failed->outcome,
                      &result->picture->sizes,
                      &result->gpu->device,
                      &result->gpu->output,
                      &g_array_index(result->picture->inputs, MatrixShape, 0).name};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) spoil(texts[i]);
    g_autofree char *text = source->text;
    source->text = g_strconcat(text, "// " MARKUP "\n", NULL);
    return report_html(result, &(ReportOptions){.show_fix = true});
}

START_TEST(users_text_stays_text_and_nothing_is_fetched)
{
    g_autofree char *page = spoiled_page();
    ck_assert_ptr_null(strstr(page, "<img"));
    assert_contains(page, "&lt;img src=x&gt;");
    assert_contains(page, "default-src 'none'");
    ck_assert(!g_regex_match_simple("https?:|url\\(|@import", page, 0, 0));
}
END_TEST

START_TEST(the_page_works_in_a_browser)
{
    g_autofree char *browser = g_find_program_in_path("chromium");
    SKIP_UNLESS(browser, "chromium is not installed");
    static const struct {
        const char *setting, *background;
    } schemes[] = {{"--blink-settings=preferredColorScheme=1", "background: rgb(251, 250, 248)"},
                   {"--blink-settings=preferredColorScheme=0", "background: rgb(21, 24, 28)"}};

    g_autofree char *page = spoiled_page(), *driver = scratch_read(SOURCE_ROOT "/tests/support/drive_report.html");
    scratch_write("report.html", page);
    scratch_write("driver.html", driver);
    g_autoptr(CliRun) run =
        COMMAND_RUN(browser, "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile",
                    "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                    "--allow-file-access-from-files", schemes[_i].setting, "--dump-dom", "driver.html");
    const char *expected[] = {
        "at first: c[0][9] was never written, and should be 9.",
        "after keys: c[1][1] is 11, which is right. / Written by thread (1, 1) of block (0, 0).",
        "tab stops: 1",
        "after click: c[2][3] is 23.5, and should be 23. / Written by thread (3, 2) of block (0, 0).",
        "x read, but not needed: b[0][6], b[0][9] / ○ needed, but not read: b[1][3], b[2][3]",
        "b: ...✓..x..x...○.........○......\n",
        "barrier 2: both threads wait here writes on line 6",
        "no barrier between them, so either can come first reads on line 7",
        "broken links: 0",
        "injected: 0",
        "fits a phone: true",
        schemes[_i].background,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) assert_contains(run->out, expected[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, users_text_stays_text_and_nothing_is_fetched);
    tcase_add_loop_test(tests, the_page_works_in_a_browser, 0, 2);
}
