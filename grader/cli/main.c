// Finds the command and runs it. The Makefile lists the commands in commands.def.
#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

#define COMMAND(name) extern const Command name;
#include "commands.def"
#undef COMMAND

static const Command *const commands[] = {
#define COMMAND(name) &name,
#include "commands.def"
#undef COMMAND
};

static void print_help(FILE *stream)
{
    fputs("Usage: cugrade COMMAND [OPTION...] [ARGUMENT...]\n\n"
          "Runs CUDA code with no GPU, and says which mistake was made, on which line, and why.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  cugrade init labs                       make a folder with the labs to fill in\n"
          "  cugrade grade 3 lab3.cu                 score a file, and explain what is wrong\n"
          "  cugrade check program.cu                diagnose any program with its own main()\n"
          "  cugrade batch 3 class.zip --out graded  grade a whole class\n\n"
          "`cugrade COMMAND --help` describes a command, and `cugrade --version` gives the version.\n"
          "Exit status: 0 passed, 1 the code has errors, 2 wrong usage or cugrade failed, 3 unsupported.\n",
          stream);
}

static int run_command(int argc, char **argv, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!g_str_equal(argv[0], commands[i]->name)) continue;
        g_autofree char *name = g_strconcat("cugrade ", argv[0], NULL);
        g_set_prgname(name);
        return commands[i]->run(argc, argv, error);
    }
    if (g_str_has_suffix(argv[0], ".cu"))
        fail(error, "a command comes first: `cugrade check %s` for a program, or `cugrade grade LAB %s` for a lab",
             argv[0], argv[0]);
    else
        fail(error, "there is no command `%s`; `cugrade --help` lists them", argv[0]);
    return EXIT_USAGE;
}

static int dispatch(int argc, char **argv, GError **error)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("cugrade " CUGRADE_VERSION);
        return 0;
    }
    if (!g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        return run_command(argc - 1, argv + 1, error);
    if (argc > 2) return run_command(2, (char *[]){argv[2], "--help", NULL}, error);
    print_help(stdout);
    return 0;
}

int main(int argc, char **argv)
{
    // Only the character set follows the user's locale: numbers in reports keep their decimal point.
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    int status = dispatch(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        fail(&error, "cannot write the output: %s", g_strerror(errno));
    if (!error) return status;
    g_autofree char *message = text_printable(error->message);
    fprintf(stderr, "cugrade: %s\n", message);
    return EXIT_USAGE;
}
