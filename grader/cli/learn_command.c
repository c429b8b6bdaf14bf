#include "cli/command.h"
#include "cli/options.h"
#include "learn/session.h"

static const Usage usage = {
    .arguments = "[LAB]",
    .summary = "Takes you through the labs: grades every save, gives hints one at a time, and moves on when you pass.\n"
               "Run it in your workspace, with your editor beside it. It starts where you left off, or at LAB.",
    .examples = "  cugrade learn\n"
                "  cugrade learn 4\n",
    .shared = OPTIONS_RUN,
    .most = 1,
};

// Takes ownership of `lab`. One that is not installed joins the end of the course.
static int place_in_course(GPtrArray *labs, Lab *lab)
{
    for (guint i = 0; i < labs->len; i++) {
        if (!g_str_equal(((Lab *)labs->pdata[i])->id, lab->id)) continue;
        lab_free(labs->pdata[i]);
        labs->pdata[i] = lab;
        return (int)i;
    }
    g_ptr_array_add(labs, lab);
    return (int)labs->len - 1;
}

static int run_learn(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;
    g_autoptr(GPtrArray) labs = lab_list(error);
    if (!labs) return EXIT_USAGE;

    int first = -1;
    if (options.argument_count > 0) {
        Lab *lab = lab_find(options.arguments[0], error);
        if (!lab) return EXIT_USAGE;
        first = place_in_course(labs, lab);
    }
    return session_run(labs, first, &options.grade, error) ? 0 : EXIT_USAGE;
}

const Command learn_command = {"learn", "Follow the labs, with grading on every save and hints", run_learn};
