// `cugrade lab`: the commands for whoever writes a lab.
#include "base/error.h"
#include "base/formatted.h"
#include "base/parallel.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "lab/reference.h"
#include "lab/scaffold.h"
#include "mutate/mutate.h"
#include "mutate/probe.h"

#include <stdio.h>

// Of each kind of mistake.
enum { VERIFY_VARIANTS = 4 };

static const Usage usage = {
    .arguments = "list | new FOLDER | verify LAB",
    .summary = "list     shows the installed labs.\n"
               "new      makes a folder with a small working lab, to change into your own.\n"
               "verify   shows that the stub fails and the solution passes, then puts mistakes into the solution\n"
               "         and lists those that the lab's sizes miss. It exits with 1 if anything needs your attention.",
    .examples = "  cugrade lab new 9-saxpy\n"
                "  cugrade lab verify 9-saxpy\n",
    .shared = OPTIONS_RUN,
    .fewest = 1,
    .most = 2,
};

G_GNUC_PRINTF(1, 2) static void say(const char *format, ...)
{
    g_autofree char *text = FORMATTED(format), *printable = text_printable(text);
    puts(printable);
    fflush(stdout);
}

static int list_labs(G_GNUC_UNUSED const Options *options, GError **error)
{
    g_autoptr(GPtrArray) labs = lab_list(error);
    for (guint i = 0; labs && i < labs->len; i++) {
        const Lab *lab = labs->pdata[i];
        say("%-20s %s", lab->id, lab->title);
    }
    return 0;
}

// The build runs this, so that the stock labs need no C compiler.
static int prebuild_references(G_GNUC_UNUSED const Options *options, GError **error)
{
    g_autoptr(GPtrArray) labs = lab_list(error);
    for (guint i = 0; labs && i < labs->len; i++)
        if (!reference_prebuild(labs->pdata[i], error)) break;
    return 0;
}

static int new_lab(const Options *options, GError **error)
{
    const char *folder = options->arguments[1];
    if (!scaffold_lab(folder, error)) return EXIT_USAGE;
    g_autofree char *quoted = shell_word(folder);
    say("Made %s, a working lab that scales a matrix. Change its files into your own, starting with lab.yaml.\n"
        "Then check it with: cugrade lab verify %s",
        folder, quoted);
    return 0;
}

// Grades one of the lab's own files, which should score all or nothing. Returns the exit status.
static int verify_file(const Lab *lab, const Options *options, bool is_solution, GError **error)
{
    const char *path = is_solution ? lab->solution : lab->stub;
    GradeOptions grade = options->grade;
    grade.skip_repair = true;
    Submission *submission = submission_load((const char *[]){path, NULL}, NULL, error);
    g_autoptr(Result) result = submission ? grade_submission(lab, submission, &grade, error) : NULL;
    if (!result) return EXIT_USAGE;
    const char *role = is_solution ? "solution" : "stub";
    bool ran = result_has_score(result) && !findings_find(result->findings, FINDING_COMPILE_ERROR);
    if (is_solution ? result_status(result) == STATUS_PASSED : ran && result->score == 0) {
        say("ok       the %s compiles and scores %d", role, result->score);
        return 0;
    }
    say("PROBLEM  the %s should compile and score %d:\n", role, is_solution ? LAB_MAX_SCORE : 0);
    options_report(options, result, FEEDBACK_FIXES, error);
    return 1;
}

typedef struct {
    VariantFate fate;
    const char *sizes;
    GError *error;
} Verdict;

typedef struct {
    const Probe *probe;
    const GPtrArray *mutants;
    Verdict *verdicts;
} Verification;

static void judge_mutant(int index, void *data)
{
    const Verification *verification = data;
    Verdict *verdict = &verification->verdicts[index];
    const Mutant *mutant = verification->mutants->pdata[index];
    probe_judge(verification->probe, mutant->text, &verdict->fate, &verdict->sizes, &verdict->error);
}

static int print_verdicts(const Verification *verification)
{
    int fates[VARIANT_HARMLESS + 1] = {0};
    for (guint i = 0; i < verification->mutants->len; i++) {
        const Mutant *mutant = verification->mutants->pdata[i];
        const Verdict *verdict = &verification->verdicts[i];
        int line = g_array_index(mutant->lines, int, 0);
        fates[verdict->fate]++;
        if (verdict->fate == VARIANT_MISSED)
            say("MISSED   line %d: %s; a case with %s would catch it", line, mutant->description, verdict->sizes);
        if (verdict->fate == VARIANT_HARMLESS)
            say("note     line %d: %s, and no size that was tried shows a difference", line, mutant->description);
    }
    say("%-8s the cases catch %d of %d mistakes", fates[VARIANT_MISSED] ? "PROBLEM" : "ok", fates[VARIANT_CAUGHT],
        fates[VARIANT_CAUGHT] + fates[VARIANT_MISSED]);
    return fates[VARIANT_MISSED] > 0;
}

static int verify_sizes(const Lab *lab, const Options *options, GError **error)
{
    g_autoptr(Submission) solution = submission_load((const char *[]){lab->solution, NULL}, NULL, error);
    g_autoptr(Probe) probe = solution ? probe_new(lab, solution, &options->grade, error) : NULL;
    if (!probe) return EXIT_USAGE;
    g_autoptr(GPtrArray) mutants = mutants_new(lab, solution);
    mutants_thin(mutants, VERIFY_VARIANTS, (uint32_t)options->grade.seed);
    say("         grading %u copies of the solution, each with one change", mutants->len);

    g_autofree Verdict *verdicts = g_new0(Verdict, mutants->len);
    Verification verification = {probe, mutants, verdicts};
    parallel_for((int)mutants->len, options->grade.jobs, judge_mutant, &verification);
    for (guint i = 0; i < mutants->len; i++)
        if (verdicts[i].error) g_propagate_error(*error ? NULL : error, verdicts[i].error);
    return *error ? EXIT_USAGE : print_verdicts(&verification);
}

static int verify_lab(const Options *options, GError **error)
{
    g_autoptr(Lab) lab = lab_find(options->arguments[1], error);
    if (!lab || !lab_prepare(lab, options->grade.seed, error)) return EXIT_USAGE;
    if (!lab->solution) {
        fail(error, "%s has no solution to verify; add solution.cu, or name the file under `files` in lab.yaml",
             lab->id);
        return EXIT_USAGE;
    }
    say("ok       lab.yaml is valid, and the reference answers every case");
    int stub = verify_file(lab, options, false, error);
    int solution = *error ? EXIT_USAGE : verify_file(lab, options, true, error);
    return solution ? solution : verify_sizes(lab, options, error) | stub;
}

static int run_lab(int argc, char **argv, GError **error)
{
    static const struct {
        const char *name;
        int argument_count;
        int (*run)(const Options *options, GError **error);
    } actions[] = {
        {"list", 1, list_labs}, {"new", 2, new_lab}, {"verify", 2, verify_lab}, {"prebuild", 1, prebuild_references}};

    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(options.arguments[0], actions[i].name) && options.argument_count == actions[i].argument_count)
            return actions[i].run(&options, error);
    fail(error, "the usage is `cugrade lab %s`", usage.arguments);
    return EXIT_USAGE;
}

const Command lab_command = {"lab", "List the labs, start a new one, or verify one", run_lab};
