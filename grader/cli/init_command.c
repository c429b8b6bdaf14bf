#include "base/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "learn/workspace.h"

#include <stdio.h>

static const Usage usage = {
    .arguments = "DIR",
    .summary = "Makes a workspace with the labs' stubs, their walkthroughs and a Makefile.\n"
               "In a folder that has some of these already, it adds the rest and changes nothing.",
    .examples = "  cugrade init cuda-course\n",
    .fewest = 1,
    .most = 1,
};

// The walkthroughs' commands need cugrade on PATH.
static void print_first_steps(const char *folder)
{
    g_autofree char *on_path = g_find_program_in_path("cugrade"), *own_folder = g_path_get_dirname(paths_program());
    g_autofree char *own_word = shell_word(own_folder), *word = shell_word(folder);
    printf("\nTo begin:\n");
    if (!on_path) printf("  export PATH=%s:\"$PATH\"\n", own_word);
    if (!g_str_equal(folder, ".")) printf("  cd %s\n", word);
    printf("  make learn\n");
}

static int run_init(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;
    g_autoptr(GPtrArray) labs = lab_list(error);
    WorkspaceCounts counts = {0};
    if (!labs || !workspace_fill(options.arguments[0], labs, &counts, error)) return EXIT_USAGE;

    g_autofree char *folder = text_printable(options.arguments[0]);
    if (counts.kept)
        printf("Added %d file%s to %s, and left the %d already there unchanged.\n", counts.added,
               counts.added == 1 ? "" : "s", folder, counts.kept);
    else
        printf("Made a workspace with %u labs in %s.\n", labs->len, folder);
    print_first_steps(folder);
    return 0;
}

const Command init_command = {"init", "Make a workspace with the labs' stubs", run_init};
