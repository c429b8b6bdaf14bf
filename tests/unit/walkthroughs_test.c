// Follows each walkthrough in a new workspace. A `cuda FILE` block must be a part of that file; a `console` block is
// run, and must show the output; a `diff` block must cure the program that ran last. `make walkthroughs` rewrites the
// output shown, and checks all the rest.
#include "lab/lab.h"
#include "support/example.h"
#include "support/suite.h"

#define PROMPT "$ cugrade check "

enum { LAB_COUNT = 8 };

typedef struct {
    const Lab *lab; // NULL for the README
    const char *path;
    GString *markdown; // with the output of the commands run so far
    char *program;     // the last one run
    GPtrArray *run;    // the names of them all
} Reading;

// As a user has it: on PATH, in a window of 80 columns.
static CliRun *check(const char *program)
{
    g_autofree char *path = g_strconcat("PATH=" BUILD_ROOT ":", g_getenv("PATH"), NULL);
    return COMMAND_RUN("env", path, "COLUMNS=80", "cugrade", "check", program);
}

static char *without_indents(const char *code)
{
    g_autofree char *plain = example_without_mark(code);
    g_autoptr(GRegex) indent = g_regex_new("^ +", G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(indent, plain, -1, 0, "", 0, NULL);
}

static void follow_excerpt(const Reading *reading, const CodeBlock *block)
{
    g_autofree char *path = g_build_filename("labs", reading->lab->id, block->info + strlen("cuda "), NULL);
    g_autofree char *source = scratch_read(path);
    g_autofree char *whole = without_indents(source), *part = without_indents(block->text);
    assert_contains(whole, part);
}

static void follow_command(Reading *reading, const CodeBlock *block)
{
    ck_assert(g_str_has_prefix(block->text, PROMPT));
    const char *argument = block->text + strlen(PROMPT);
    g_free(reading->program);
    reading->program = g_strndup(argument, strcspn(argument, "\n"));
    g_ptr_array_add(reading->run, g_path_get_basename(reading->program));

    g_autoptr(CliRun) run = check(reading->program);
    g_autofree char *source = scratch_read(reading->program);
    assert_reports_mark(run, source, reading->program);

    g_autofree char *actual = g_strconcat(PROMPT, reading->program, "\n", run->out, NULL);
    if (g_getenv("REWRITE_SHOWN_OUTPUT"))
        g_string_replace(reading->markdown, block->text, actual, 1);
    else
        ck_assert_msg(g_str_equal(block->text, actual),
                      "%s:%d shows other output. If this is better, run `make walkthroughs`:\n%.3000s", reading->path,
                      block->line, actual);
}

static void follow_cure(const Reading *reading, const CodeBlock *block)
{
    g_autofree char *source = scratch_read(reading->program);
    g_autofree char *cured = example_cured(source, block->text);
    scratch_write(reading->program, cured);
    g_autoptr(CliRun) run = check(reading->program);
    assert_status(run, 0);
    assert_reports_mark(run, cured, reading->program);
}

static void assert_every_program_ran(const Reading *reading)
{
    g_autoptr(GDir) folder = g_dir_open(reading->lab->folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));)
        ck_assert_msg(!g_str_has_suffix(name, ".cu") ||
                          g_ptr_array_find_with_equal_func(reading->run, name, g_str_equal, NULL),
                      "the walkthrough never runs %s", name);
}

static void follow_page(const Lab *lab, const char *path)
{
    g_autoptr(CliRun) init = CUGRADE("init", ".");
    assert_status(init, 0);

    g_autofree char *original = scratch_read(path);
    g_autoptr(GString) markdown = g_string_new(original);
    g_autoptr(GPtrArray) run = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) blocks = example_blocks(original);
    Reading reading = {lab, path, markdown, NULL, run};
    for (guint i = 0; i < blocks->len; i++) {
        const CodeBlock *block = &g_array_index(blocks, CodeBlock, i);
        if (lab && g_str_has_prefix(block->info, "cuda")) follow_excerpt(&reading, block);
        if (g_str_equal(block->info, "console")) follow_command(&reading, block);
        if (g_str_equal(block->info, "diff")) follow_cure(&reading, block);
    }
    g_free(reading.program);
    ck_assert_uint_gt(run->len, 0);
    if (lab) assert_every_program_ran(&reading);
    if (!g_str_equal(markdown->str, original)) scratch_write(path, markdown->str);
}

START_TEST(walkthrough_does_as_it_says)
{
    g_autoptr(GPtrArray) labs = lab_list(NULL);
    ck_assert_uint_eq(labs->len, LAB_COUNT);
    const Lab *lab = labs->pdata[_i];
    ck_assert_ptr_nonnull(lab->walkthrough);
    follow_page(lab, lab->walkthrough);
}
END_TEST

START_TEST(readme_shows_a_real_diagnosis)
{
    follow_page(NULL, SOURCE_ROOT "/README.md");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, walkthrough_does_as_it_says, 0, LAB_COUNT);
    tcase_add_test(tests, readme_shows_a_real_diagnosis);
}
