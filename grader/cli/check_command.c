#include "base/error.h"
#include "cli/command.h"
#include "cli/options.h"
#include "pipeline/check.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INPUT_LIMIT = 64 << 20, QUIET_MICROSECONDS = 700000, PROGRESS_MICROSECONDS = 100000 };

typedef struct {
    gint64 next_time;
    bool is_shown;
} Progress;

static void show_progress(const char *kernel, uint64_t blocks_done, uint64_t blocks, void *data)
{
    Progress *progress = data;
    gint64 now = g_get_monotonic_time();
    if (now < progress->next_time) return;
    progress->next_time = now + PROGRESS_MICROSECONDS;
    progress->is_shown = true;
    g_autofree char *name = g_strescape(kernel, NULL);
    fprintf(stderr, "\r\033[Ksimulating %.40s: block %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT, name, blocks_done,
            blocks);
}

// What is piped or redirected to us. The program may run more than once, so all of it is read first.
static GBytes *read_input(GError **error)
{
    g_autoptr(GByteArray) input = g_byte_array_new();
    struct stat status;
    bool is_given = fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISREG(status.st_mode));
    guint8 buffer[1 << 14];
    for (ssize_t size; is_given && (size = read(STDIN_FILENO, buffer, sizeof buffer)) > 0;) {
        g_byte_array_append(input, buffer, (guint)size);
        if (input->len <= INPUT_LIMIT) continue;
        fail(error, "the standard input is over the limit of %d MB", INPUT_LIMIT >> 20);
        return NULL;
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&input));
}

// A compiler takes `-DN=4` as one word, which GLib would read as several flags.
static GStrv split_attached_values(int argc, char **argv)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    bool is_ours = true;
    for (int i = 0; i < argc; i++) {
        is_ours &= !g_str_equal(argv[i], "--");
        bool is_attached =
            is_ours && (g_str_has_prefix(argv[i], "-D") || g_str_has_prefix(argv[i], "-I")) && argv[i][2];
        if (is_attached) g_strv_builder_add(words, argv[i][1] == 'D' ? "-D" : "-I");
        g_strv_builder_add(words, argv[i] + (is_attached ? 2 : 0));
    }
    return g_strv_builder_end(words);
}

static int check_files(const Options *options, char **defines, char **include_folders, GError **error)
{
    g_autoptr(Submission) submission =
        submission_load_own((const char *const *)options->arguments, (const char *const *)include_folders, error);
    g_autoptr(GBytes) input = submission ? read_input(error) : NULL;
    if (!input) return EXIT_USAGE;
    for (char **define = defines; define && *define; define++) g_ptr_array_add(submission->defines, g_strdup(*define));

    Progress progress = {.next_time = g_get_monotonic_time() + QUIET_MICROSECONDS};
    CheckOptions check = {.compiler = options->grade.compiler,
                          .jobs = options->grade.jobs,
                          .gpu = options->grade.gpu,
                          .argv = (const char *const *)options->passed_on,
                          .input = input,
                          .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
                          .progress_data = &progress};
    g_autoptr(Result) result = check_submission(g_steal_pointer(&submission), &check, error);
    if (progress.is_shown) fputs("\r\033[K", stderr);
    return result ? options_report(options, result, FEEDBACK_FIXES, error) : EXIT_USAGE;
}

static int run_check(int argc, char **argv, GError **error)
{
    g_auto(GStrv) defines = NULL;
    g_auto(GStrv) include_folders = NULL;
    const GOptionEntry entries[] = {
        {"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &defines, "Define a macro", "NAME[=VALUE]"},
        {"include", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &include_folders, "Look for headers in a folder too",
         "FOLDER"},
        {0},
    };
    const Usage usage = {
        .arguments = "FILE... [-- ARGUMENT...]",
        .summary = "Runs a whole CUDA program, with its own main(), and explains what goes wrong.\n"
                   "The program gets the arguments after --, any piped input, and may read files in its own folder.",
        .examples = "  cugrade check matmul.cu\n"
                    "  cugrade check matmul.cu -DN=64 --show-fix\n"
                    "  cugrade check main.cu kernels.cu -Iinclude -- 128 input.txt\n",
        .shared = OPTIONS_ALL,
        .entries = entries,
        .fewest = 1,
        .most = -1,
    };
    g_auto(GStrv) words = split_attached_values(argc, argv);
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, (int)g_strv_length(words), words, error)) return EXIT_USAGE;
    return check_files(&options, defines, include_folders, error);
}

const Command check_command = {"check", "Run any CUDA program, and explain what goes wrong", run_check};
