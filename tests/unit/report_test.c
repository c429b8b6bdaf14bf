// The text and JSON reports, rendered from made-up results.
#include "report/text.h"
#include "support/cli.h"
#include "support/sample.h"
#include "support/suite.h"

#include <unistd.h>

static const ReportOptions plain = {0};

static Result *result_for(const char *source)
{
    return result_new(submission_from_text("x.cu", source));
}

static Finding *add_error(Result *result, Location at)
{
    Finding *finding = finding_new(FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, at, "message");
    g_ptr_array_add(result->findings, finding);
    return finding;
}

static char *excerpt_of(const Result *result, int width)
{
    Terminal terminal = terminal_new(&(ReportOptions){.width = width});
    text_excerpt(&terminal, result->submission, result->findings->pdata[0]);
    return terminal_finish(&terminal);
}

static json_t *json_of(const Result *result, bool show_fix)
{
    g_autofree char *text = report_json(result, &(ReportOptions){.show_fix = show_fix});
    json_t *json = json_loads(text, 0, NULL);
    ck_assert_ptr_nonnull(json);
    return json;
}

START_TEST(a_whole_report)
{
    g_autoptr(Result) result = sample_result();
    g_autofree char *text = report_text(result, &plain);
    ck_assert_str_eq(
        text, "Lab 3: Naive matrix multiply  lab3.cu\n"
              "\n"
              "  ✓ 2 of 5 cases passed: one, square\n"
              "  ✗ -15    ragged        m=6 n=10 k=3       24 of 60 values are wrong\n"
              "  ✗ -15    tall          m=1100 n=2 k=5     2,198 of 2,200 values are wrong\n"
              "  ✗ -7.5   large-square  m=256 n=256 k=256  right, but with a race\n"
              "  ✗ -10.5  a failed `cudaMalloc` goes unnoticed\n"
              "\n"
              "On the GPU (Example GPU): 2 of 3 passed\n"
              "  ✗ ragged  m=6 n=10 k=3          24 values are wrong\n"
              "  ✓ timed   m=1024 n=1024 k=1024  0.500 ms, 4295 GFLOP/s, 0.80× the model solution's speed, 0.10×\n"
              "                                  cuBLAS's speed\n"
              "  note: the race on `tile` happened to do no harm on this run\n"
              "\n"
              "error[index-formula]: you step through `b` by `k`, but its rows are `n` long\n"
              "  --> lab3.cu:9\n"
              "  9 |   sum += a[row * k + i] * b[i * k + col];\n"
              "    |                           ^^^^^^^^^^^^^^ reads b[0][3] where c[0][0] needs b[1][0]\n"
              "  note: this goes unnoticed on square matrices, where `k` and `n` are equal, and shows on every\n"
              "        other shape\n"
              "  help: work out where row `i` of `b` starts\n"
              "   fix: to see a tested fix, add `--show-fix` (with make, `FIX=1`)\n"
              "  more: run `cugrade explain index-formula`\n"
              "\n"
              "error[missing-sync]: a thread may read `tile` before another thread has written it\n"
              "  --> lab3.cu:7\n"
              "  6 |   tile[threadIdx.x] = a[row * k];\n"
              "    |   ----------------- thread (0, 0) writes tile[0] here\n"
              "  7 |   float sum = tile[0];\n"
              "    |               ^^^^^^^ thread (1, 0) reads tile[0] here, with no barrier in between\n"
              "  more: run `cugrade explain missing-sync`\n"
              "\n"
              "note[uncoalesced] at lab3.cu:6\n"
              "  a warp's loads of `a` are far apart\n"
              "\n"
              "Your `c` with m=6 n=10 k=3\n"
              "        0 1 2 3 4 5 6 7 8 9\n"
              "     0  · · · ·│· · · ·│· ○\n"
              "     1  · · · ·│· · · ·│· ○\n"
              "     2  · · · x│x x x x│x ○\n"
              "     3  · · · x│x x x x│x ○\n"
              "        ───────┼───────┼──\n"
              "     4  · · · x│x x x x│x ○\n"
              "     5  2 2 · x│x x x x│x ○\n"
              "        · right (28)   x wrong (24)   ○ never written (6)   2 written twice (2)   ┼ block edges\n"
              "        `c[0][9]` was never written, and should be 9.\n"
              "\n"
              "Score: 52/100  2 errors and 1 note. Start at lab3.cu:9.\n");
}
END_TEST

static const struct {
    const char *line;
    int column, length;
    const char *shown; // the line and the marks under it
} extents[] = {
    {"x = a[b[i] + 1] * 2;", 5, 0, "x = a[b[i] + 1] * 2;\n    |     ^^^^^^^^^^^\n"},
    {"t[y][x] += 1;", 9, 0, "t[y][x] += 1;\n    | ^^^^^^^\n"},
    {"k<<<g, b>>>(p);", 2, 0, "k<<<g, b>>>(p);\n    | ^^^^^^^^^^^^^^\n"},
    {"if (i >= n)", 7, 0, "if (i >= n)\n    |       ^^\n"},
    {"  f(); // why", 0, 0, "  f(); // why\n    |   ^^^^\n"},
    {"int x", 6, 1, "int x\n    |      ^\n"},
    {"int x", 900, 900, "int x\n    |      ^\n"},
    {"a =\tb;", 5, 1, "a = b;\n    |     ^\n"},
    {"\t\tab\t=\tc;", 8, 1, "  ab  =   c;\n    |           ^\n"},
    {"/* 行列 */ é = 1;", 14, 2, "/* 行列 */ é = 1;\n    |            ^\n"},
    {"\033[2J x;", 6, 1, "\uFFFD[2J x;\n    |      ^\n"},
};

START_TEST(marks_stay_under_their_code)
{
    g_autoptr(Result) result = result_for(extents[_i].line);
    Location at = {0, 1, extents[_i].column};
    finding_label(add_error(result, at), at, extents[_i].length, NULL);
    g_autofree char *text = excerpt_of(result, 0);
    g_autofree char *expected = g_strconcat("  --> x.cu:1\n  1 | ", extents[_i].shown, NULL);
    ck_assert_str_eq(text, expected);
}
END_TEST

START_TEST(a_long_line_is_cut_around_each_mark)
{
    g_autofree char *filler = g_strnfill(5000, '.');
    g_autofree char *line = g_strconcat("first", filler, " second ", filler, NULL);
    g_autoptr(Result) result = result_for(line);
    Finding *finding = add_error(result, (Location){0, 1, 5007});
    finding_label(finding, (Location){0, 1, 1}, 5, "one");
    finding_label(finding, finding->at, 6, "two");
    g_autofree char *text = excerpt_of(result, 40);
    ck_assert_str_eq(text, "  --> x.cu:1\n"
                           "  1 | first............................…\n"
                           "    | ----- one\n"
                           "  1 | ….............. second ..........…\n"
                           "    |                 ^^^^^^ two\n");
}
END_TEST

START_TEST(an_excerpt_spans_gaps_and_files)
{
    scratch_write("x.cu", "#include \"x.h\"\na;\nb;\nc;\n\n\n\nd;\n");
    scratch_write("x.h", "h;\n");
    ck_assert_int_eq(chdir(scratch_folder()), 0);
    g_autoptr(Result) result = result_new(submission_load((const char *[]){"x.cu", NULL}, NULL, NULL));
    Finding *finding = add_error(result, (Location){0, 8, 1});
    finding_label(finding, (Location){1, 1, 1}, 0, "in the header");
    finding_label(finding, (Location){0, 4, 1}, 0, "then");
    finding_label(finding, (Location){0, 2, 1}, 0, "first");
    finding_label(finding, (Location){0, 99, 1}, 0, "no such line");
    finding_label(finding, (Location){7, 1, 1}, 0, "no such file");
    g_autofree char *text = excerpt_of(result, 0);
    assert_contains(text, "  --> x.cu:8\n"
                          "  2 | a;\n    | - first\n"
                          "  3 | b;\n"
                          "  4 | c;\n    | - then\n"
                          " ...\n"
                          "  8 | d;\n    | ^\n"
                          "  ::: ");
    assert_contains(text, "x.h:1\n  1 | h;\n    | - in the header\n");
    ck_assert_ptr_null(strstr(text, "no such"));
}
END_TEST

START_TEST(prose_fits_the_window_in_colour_too)
{
    g_autoptr(Result) result = sample_result();
    g_autofree char *coloured = report_text(result, &(ReportOptions){.width = _i, .colour = true});
    g_autofree char *text = report_text(result, &(ReportOptions){.width = _i});
    g_autoptr(GRegex) style = g_regex_new("\033\\[[0-9;]*m", 0, 0, NULL);
    g_autofree char *stripped = g_regex_replace_literal(style, coloured, -1, 0, "", 0, NULL);
    ck_assert_str_ne(coloured, text);
    ck_assert_str_eq(stripped, text);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) ck_assert_msg(display_width(*line) <= _i, "too wide: %s", *line);
}
END_TEST

START_TEST(a_program_cannot_write_on_the_report)
{
    g_autoptr(Result) result = result_for("x;\n");
    result->ran = result->output_cut = true;
    result->exit_code = 3;
    result->output = g_strdup("one\r\n\033[2J\xff\rScore: 100/100\nNo errors found.");
    g_autofree char *text = report_text(result, &plain);
    ck_assert_str_eq(text, "Your program printed (exit status 3)\n"
                           "  │ one\n"
                           "  │ ?[2J\uFFFD?Score: 100/100\n"
                           "  │ No errors found.\n"
                           "  … and more, not shown\n\n"
                           "No errors found.\n");
    json_t *json = json_of(result, false);
    ck_assert_int_eq(member_int(json_object_get(json, "program"), "exit_code"), 3);
    ck_assert_ptr_null(json_object_get(json, "score"));
    json_decref(json);
}
END_TEST

START_TEST(a_large_picture_shows_the_part_with_the_fault)
{
    Picture *picture = picture_new("c", 100, 200);
    picture->sizes = g_strdup("n=200");
    picture->cells[70 * 200 + 199].outcome = CELL_NEVER_WRITTEN;
    Terminal terminal = terminal_new(&plain);
    text_picture(&terminal, picture);
    picture_free(picture);
    g_autofree char *text = terminal_finish(&terminal);
    assert_contains(text, "rows 61 to 78 of 100 and columns 160 to 199 of 200");
    assert_contains(text, "· · ○\n    71 ");
}
END_TEST

START_TEST(gpu_failures_that_are_alike_share_a_row)
{
    GpuResult *gpu = gpu_result_new("G");
    for (int i = 0; i < 5; i++) {
        GpuCase failed = {.name = g_strdup_printf("case-%d", i), .outcome = g_strdup("hung")};
        g_array_append_val(gpu->cases, failed);
    }
    GpuCase slow = {.name = g_strdup("timed"), .passed = true, .milliseconds = 1000, .blas_milliseconds = 4.3};
    g_array_append_val(gpu->cases, slow);
    Terminal terminal = terminal_new(&plain);
    text_gpu(&terminal, gpu);
    gpu_result_free(gpu);
    g_autofree char *text = terminal_finish(&terminal);
    ck_assert_str_eq(text, "On the GPU (G): 1 of 6 passed\n"
                           "  ✗ case-0    hung (and 4 more like it)\n"
                           "  ✓ timed     1000.00 ms, 0.0043× cuBLAS's speed\n");
}
END_TEST

START_TEST(fixes_appear_only_when_asked_for)
{
    g_autoptr(Result) result = sample_result();
    ReportRenderer *renderers[] = {report_text, report_json, report_html};
    g_autofree char *without = renderers[_i](result, &plain);
    g_autofree char *with = renderers[_i](result, &(ReportOptions){.show_fix = true});
    ck_assert_ptr_null(strstr(without, "i * n + col"));
    ck_assert_ptr_null(strstr(without, "every case then passes"));
    assert_contains(with, "i * n + col");
}
END_TEST

START_TEST(json_follows_the_contract)
{
    g_autoptr(Result) result = sample_result();
    json_t *json = json_of(result, true);
    int version, score, max_score, passed, line, column;
    const char *status, *seed, *name, *id, *severity, *file, *message, *patch;
    ck_assert_int_eq(json_unpack(json, "{si ss si si ss s[{ss sb}] s[{ss ss ss si si ss s{ss}}]}", "version", &version,
                                 "status", &status, "score", &score, "max_score", &max_score, "seed", &seed, "cases",
                                 "name", &name, "passed", &passed, "findings", "id", &id, "severity", &severity, "file",
                                 &file, "line", &line, "column", &column, "message", &message, "fix", "patch", &patch),
                     0);
    g_autofree char *seen = g_strdup_printf("%d %s %d/%d %s %s %d %s %s %s:%d:%d", version, status, score, max_score,
                                            seed, name, passed, id, severity, file, line, column);
    ck_assert_str_eq(seen, "1 failed 52/100 18446744073709551615 one 1 index-formula error lab3.cu:9:33");
    ck_assert(g_str_has_prefix(patch, "--- a/lab3.cu\n"));
    json_decref(json);
}
END_TEST

START_TEST(an_unsupported_submission_has_no_score)
{
    g_autoptr(Result) result = result_for("x;\n");
    result->lab = g_strdup("3-x");
    g_ptr_array_add(result->findings, finding_new(FINDING_UNSUPPORTED, SEVERITY_WARNING, (Location){0}, "cuBLAS"));
    result_limit_feedback(result, FEEDBACK_SCORE);
    ck_assert_int_eq(status_exit_code(result_status(result)), 3);
    g_autofree char *text = report_text(result, &plain);
    assert_contains(text, "No score.");
    json_t *json = json_of(result, false);
    ck_assert_ptr_null(json_object_get(json, "score"));
    json_decref(json);
}
END_TEST

START_TEST(each_feedback_level_adds_to_the_last)
{
    g_autoptr(Result) result = sample_result();
    result_limit_feedback(result, _i);
    ck_assert_int_eq(result_status(result), STATUS_FAILED);
    ReportRenderer *renderers[] = {report_text, report_json, report_html};
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++) {
        g_autofree char *text = renderers[i](result, &(ReportOptions){.show_fix = true});
        assert_contains(text, "52");
        ck_assert_int_eq(strstr(text, "you step through") != NULL, _i >= FEEDBACK_FINDINGS);
        ck_assert_int_eq(strstr(text, "work out where") != NULL, _i >= FEEDBACK_HINTS);
        ck_assert_int_eq(strstr(text, "i * n + col") != NULL, _i >= FEEDBACK_FIXES);
    }
}
END_TEST

START_TEST(a_hidden_case_keeps_its_sizes)
{
    g_autoptr(Result) result = sample_result();
    g_array_index(result->cases, CaseResult, 2).hidden = true;
    result_limit_feedback(result, FEEDBACK_FIXES);
    ReportRenderer *renderers[] = {report_text, report_json, report_html};
    g_autofree char *text = renderers[_i](result, &plain);
    assert_contains(text, "ragged");
    ck_assert_ptr_null(strstr(text, "m=6"));
    ck_assert_ptr_null(strstr(text, "24 of 60"));
}
END_TEST

// The sum of the losses that a text report lists.
static double listed_loss(const char *text)
{
    double total = 0;
    for (const char *at = text; (at = strstr(at, "✗ -")); at++) total += g_ascii_strtod(at + strlen("✗ -"), NULL);
    return total;
}

START_TEST(every_lost_point_is_listed_once)
{
    static const struct {
        const char *piece, *replacement;
    } edits[] = {
        {"* n + col] : 0.0f", "* k + col] : 0.0f"}, // most cases fail
        {"__syncthreads();", ""},                   // all fail alike
        {"float sum", "flot sum"},                  // none runs
    };
    g_autofree char *solution = scratch_read(SOURCE_ROOT "/reference/solutions/lab4.cu");
    g_autoptr(GString) source = g_string_new(solution);
    ck_assert_uint_eq(g_string_replace(source, edits[_i].piece, edits[_i].replacement, 1), 1);
    scratch_write("x.cu", source->str);
    g_autoptr(CliRun) run = CUGRADE("grade", "4", "x.cu");
    assert_contains(run->out, "\nScore: ");
    double score = g_ascii_strtod(strstr(run->out, "\nScore: ") + strlen("\nScore: "), NULL);
    ck_assert_double_eq_tol(listed_loss(run->out), 100 - score, 0.1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_whole_report);
    tcase_add_loop_test(tests, marks_stay_under_their_code, 0, G_N_ELEMENTS(extents));
    tcase_add_test(tests, a_long_line_is_cut_around_each_mark);
    tcase_add_test(tests, an_excerpt_spans_gaps_and_files);
    tcase_add_loop_test(tests, prose_fits_the_window_in_colour_too, 66, 82);
    tcase_add_test(tests, a_program_cannot_write_on_the_report);
    tcase_add_test(tests, a_large_picture_shows_the_part_with_the_fault);
    tcase_add_loop_test(tests, fixes_appear_only_when_asked_for, 0, 3);
    tcase_add_loop_test(tests, every_lost_point_is_listed_once, 0, 3);
    tcase_add_test(tests, gpu_failures_that_are_alike_share_a_row);
    tcase_add_test(tests, json_follows_the_contract);
    tcase_add_test(tests, an_unsupported_submission_has_no_score);
    tcase_add_loop_test(tests, each_feedback_level_adds_to_the_last, FEEDBACK_SCORE, FEEDBACK_FIXES + 1);
    tcase_add_loop_test(tests, a_hidden_case_keeps_its_sizes, 0, 3);
}
