// Runs the scenarios in tests/runtime, whose comments say what to expect (see scenario.h), with both compilers.
#include "support/suite.h"

#include "device/run.h"
#include "sandbox/sandbox.h"

#include <inttypes.h>

static const char *const files[] = {"answers.cu", "memory.cu", "asynchrony.cu", "endings.cu"};

enum { FILE_COUNT = G_N_ELEMENTS(files) };

typedef struct {
    char *name;
    char **lines; // of the whole file
    int first, last;
} Scenario;

// The names in host_evidence.def, from EVIDENCE_EMPTY_LAUNCH on, without their prefix.
static GPtrArray *host_kind_names(void)
{
    g_autofree char *text = NULL;
    ck_assert(g_file_get_contents(SOURCE_ROOT "/grader/checks/host_evidence.def", &text, NULL, NULL));
    g_auto(GStrv) rows = g_strsplit(text, "\nEVIDENCE_", -1);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (char **row = rows + 1; *row; row++) g_ptr_array_add(names, g_strndup(*row, strcspn(*row, ",")));
    return names;
}

static char *describe(const Evidence *evidence, const char *kind)
{
    return g_strdup_printf(
        " %s amount=%" PRIu64 " limit=%" PRIu64 " size=%" PRIu64 " offset=%" PRId64 " text=%s access=%s other=%d ",
        kind, evidence->amount, evidence->limit, evidence->size, evidence->offset, evidence->text ? evidence->text : "",
        evidence->site.access == ACCESS_READ ? "read" : "write", evidence->other.at.line - evidence->site.at.line);
}

// Removes and counts as found the first description that has all the words.
static bool take_match(GPtrArray *found, const char *words)
{
    g_auto(GStrv) wanted = g_strsplit(words, " ", -1);
    for (guint i = 0; i < found->len; i++) {
        bool matches = true;
        for (char **word = wanted; *word; word++) {
            g_autofree char *spaced = g_strdup_printf(" %s ", *word);
            matches &= strstr(found->pdata[i], spaced) != NULL;
        }
        if (matches) return g_ptr_array_remove_index(found, i), true;
    }
    return false;
}

static GPtrArray *describe_run(const Run *run)
{
    g_autoptr(GPtrArray) kinds = host_kind_names();
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < run->evidence->items->len; i++) {
        const Evidence *evidence = &g_array_index(run->evidence->items, Evidence, i);
        guint kind = evidence->kind - EVIDENCE_EMPTY_LAUNCH;
        g_autofree char *fields = describe(evidence, kind < kinds->len ? kinds->pdata[kind] : "KERNEL");
        g_ptr_array_add(found, g_strdup_printf(" line=%d kind=%d%s", evidence->site.at.line, evidence->kind, fields));
    }
    return found;
}

static const char *after(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

// Returns whether the run bears out one comment.
static bool check_comment(const char *comment, int line, const Run *run, GPtrArray *found, RunEnd *end)
{
    const char *rest;
    if ((rest = after(comment, "evidence: "))) {
        g_autofree char *words = g_strdup_printf("line=%d %s", line, rest);
        return take_match(found, words);
    }
    if ((rest = after(comment, "evidence anywhere: "))) return take_match(found, rest);
    if ((rest = after(comment, "prints: "))) return strstr(run->output->str, rest) != NULL;
    if ((rest = after(comment, "ends: "))) *end = strcmp(rest, "crashed") == 0 ? RUN_CRASHED : RUN_STOPPED;
    while (after(comment, "kernel evidence") && take_match(found, "KERNEL")) continue;
    return true;
}

static void check_scenario(Runner *runner, const Scenario *scenario, GString *failures)
{
    RunOptions options = {.argv = (const char *const[]){scenario->name, NULL},
                          .cpu_seconds = strcmp(scenario->name, "endless_loop") == 0 ? 1 : 0,
                          .account_bytes = g_str_has_prefix(scenario->name, "accounted_")};
    g_autoptr(GError) error = NULL;
    g_autoptr(Run) run = runner_run(runner, &options, &error);
    ck_assert_msg(run != NULL, "%s", error->message);
    g_autoptr(GPtrArray) found = describe_run(run);
    RunEnd end = RUN_EXITED;
    for (int line = scenario->first; line <= scenario->last; line++) {
        g_auto(GStrv) parts = g_strsplit(scenario->lines[line - 1], "// ", -1);
        for (char **comment = parts + (*parts != NULL); *comment; comment++)
            if (!check_comment(g_strstrip(*comment), line, run, found, &end))
                g_string_append_printf(failures, "%s, line %d: not so: %s\n", scenario->name, line, *comment);
    }
    for (guint i = 0; i < found->len; i++)
        g_string_append_printf(failures, "%s: unexpected:%s\n", scenario->name, (char *)found->pdata[i]);
    bool is_complete = end != RUN_EXITED || g_str_has_suffix(run->output->str, "reached the end\n");
    if (run->end != end || !is_complete || strstr(run->output->str, "MISMATCH"))
        g_string_append_printf(failures, "%s: end %d, code %d, output: %.200s\n", scenario->name, run->end, run->code,
                               run->output->str);
}

START_TEST(scenarios_behave_as_their_comments_say)
{
    CompileOptions options = {.compiler = _i < FILE_COUNT ? COMPILER_CLANG : COMPILER_NVCC, .jobs = 1};
    SKIP_UNLESS(compiler_path(options.compiler), "that compiler is not installed");
    g_autofree char *path = g_build_filename(SOURCE_ROOT, "tests/runtime", files[_i % FILE_COUNT], NULL);
    g_autoptr(Submission) submission = submission_load((const char *const[]){path, NULL}, NULL, NULL);
    ck_assert_ptr_nonnull(submission);
    g_autoptr(Program) program = compile_submission(submission, &options, NULL);
    ck_assert_ptr_nonnull(program);
    ck_assert_msg(program->executable != NULL, "%s", ((Finding *)program->findings->pdata[0])->message);
    g_autoptr(Runner) runner = runner_new(program);

    g_auto(GStrv) lines = g_strsplit(((Source *)submission->sources->pdata[0])->text, "\n", -1);
    g_autoptr(GString) failures = g_string_new(NULL);
    int count = 0;
    for (int i = 0; lines[i]; i++) {
        const char *name = after(lines[i], "SCENARIO(");
        if (!name) continue;
        if (after(name, "writes_") && sandbox_confinement() == CONFINEMENT_USER) continue; // which allows no writing
        g_autofree char *copy = g_strndup(name, strcspn(name, ")"));
        Scenario scenario = {copy, lines, i + 1, i + 1};
        while (strcmp(lines[scenario.last - 1], "}") != 0) scenario.last++;
        check_scenario(runner, &scenario, failures);
        count++;
    }
    ck_assert_int_gt(count, 10);
    ck_assert_msg(failures->len == 0, "%s:\n%.3500s", path, failures->str);
}
END_TEST

START_TEST(each_source_keeps_its_own_static_kernel)
{
    CompileOptions options = {.compiler = _i ? COMPILER_NVCC : COMPILER_CLANG, .jobs = 1};
    SKIP_UNLESS(compiler_path(options.compiler), "that compiler is not installed");
    const char *const paths[] = {SOURCE_ROOT "/tests/runtime/twin_main.cu", SOURCE_ROOT "/tests/runtime/twin_other.cu",
                                 NULL};
    g_autoptr(Submission) submission = submission_load(paths, NULL, NULL);
    g_autoptr(Program) program = compile_submission(submission, &options, NULL);
    ck_assert(program && program->executable);
    g_autoptr(Runner) runner = runner_new(program);
    g_autoptr(GBytes) input = g_bytes_new_static("7", 1);
    g_autoptr(Run) run = runner_run(runner, &(RunOptions){.input = input}, NULL);
    ck_assert_str_eq(run->output->str, "107\n200\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_source_keeps_its_own_static_kernel, 0, 2);
    tcase_add_loop_test(tests, scenarios_behave_as_their_comments_say, 0, 2 * FILE_COUNT);
}
