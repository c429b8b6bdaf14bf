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

static int run_init(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;
    g_autoptr(GPtrArray) labs = lab_list(error);
    WorkspaceCounts counts = {0};
    if (!labs || !workspace_fill(options.arguments[0], labs, &counts, error)) return EXIT_USAGE;

    g_autofree char *folder = text_printable(options.arguments[0]);
    g_autofree char *quoted = strpbrk(folder, " '\"$&;()<>|*?\\`!#") ? g_shell_quote(folder) : g_strdup(folder);
    if (counts.kept)
        printf("Added %d file%s to %s, and left the %d already there unchanged.\n", counts.added,
               counts.added == 1 ? "" : "s", folder, counts.kept);
    else
        printf("Made a workspace with %u labs in %s.\n", labs->len, folder);
    printf("\nTo begin:\n  cd %s\n  make learn\n", quoted);
    return 0;
}

const Command init_command = {"init", "Make a workspace with the labs' stubs", run_init};
