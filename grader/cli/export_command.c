#include "base/error.h"
#include "base/text.h"
#include "batch/export/export.h"
#include "cli/command.h"
#include "cli/options.h"

#include <stdio.h>

// With no names, every installed lab.
static GPtrArray *find_labs(char **names, GError **error)
{
    if (!*names) return lab_list(error);
    g_autoptr(GPtrArray) labs = g_ptr_array_new_with_free_func((GDestroyNotify)lab_free);
    for (; *names; names++) {
        Lab *lab = lab_find(*names, error);
        if (!lab) return NULL;
        g_ptr_array_add(labs, lab);
    }
    return g_steal_pointer(&labs);
}

// Whoever tries a lab in a clone fills in the very file that students would be given.
static bool check_stub(const Lab *lab, GradeOptions grade, GError **error)
{
    grade.skip_repair = true;
    Submission *stub = submission_load((const char *[]){lab->stub, NULL}, NULL, error);
    g_autoptr(Result) result = stub ? grade_submission(lab, stub, &grade, error) : NULL;
    return result && (result->score == 0 ||
                      fail(error, "the stub %s scores %d, so a handout would give the answer away; restore it first",
                           lab->stub, result->score));
}

static bool make_handout(char **names, const char *out, GradeOptions grade, GError **error)
{
    g_autoptr(GPtrArray) labs = find_labs(names, error);
    for (guint i = 0; labs && i < labs->len; i++)
        if (!check_stub(labs->pdata[i], grade, error)) return false;
    if (!labs || !export_handout(labs, out, error)) return false;
    g_autofree char *shown = text_printable(out);
    printf("Wrote %s, with %u lab%s and no solution or hidden case. Make it the students' repository.\n", shown,
           labs->len, labs->len == 1 ? "" : "s");
    return true;
}

static bool make_autograder(char **names, const char *out, GError **error)
{
    if (g_strv_length(names) != 1)
        return fail(error, "an autograder is for one lab, as in `cugrade export gradescope 3`");
    g_autoptr(Lab) lab = lab_find(*names, error);
    if (!lab || !export_gradescope(lab, out, error)) return false;
    g_autofree char *shown = text_printable(out);
    printf("Wrote %s. Upload it under Configure Autograder, with an Ubuntu base image and %d points.\n", shown,
           LAB_MAX_SCORE);
    return true;
}

static int run_export(int argc, char **argv, GError **error)
{
    g_autofree char *out = NULL;
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "What to write (default: handout or autograder.zip)", "PATH"},
        G_OPTION_ENTRY_NULL};
    const Usage usage = {
        .arguments = "handout [LAB...] | gradescope LAB",
        .summary = "`handout` makes the students' repository: the grader and the labs (by default all), without\n"
                   "solutions or hidden cases. `gradescope` makes the autograder's zip for one lab.",
        .examples = "  cugrade export handout 1 2 3 ./my-lab --out cuda-labs\n"
                    "  cugrade export gradescope 3 --out lab3.zip\n",
        .entries = entries,
        .fewest = 1,
        .most = G_MAXINT,
    };
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;
    const char *kind = options.arguments[0];
    char **names = options.arguments + 1;
    if (g_str_equal(kind, "handout"))
        return make_handout(names, out ? out : "handout", options.grade, error) ? 0 : EXIT_USAGE;
    if (g_str_equal(kind, "gradescope"))
        return make_autograder(names, out ? out : "autograder.zip", error) ? 0 : EXIT_USAGE;
    fail(error, "there is no export `%s`; there are handout and gradescope", kind);
    return EXIT_USAGE;
}

const Command export_command = {"export", "Make the students' repository or a Gradescope autograder", run_export};
