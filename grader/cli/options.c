#include "cli/options.h"

#include "base/error.h"
#include "cli/command.h"
#include "report/report.h"

#include <errno.h>

enum { JOB_LIMIT = 1024 };

// The shared options, as they were typed.
typedef struct {
    char *compiler, *seed, *jobs;
    gboolean show_fix, gpu;
} Typed;

static void clear_typed(Typed *typed)
{
    g_free(typed->compiler);
    g_free(typed->seed);
    g_free(typed->jobs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, clear_typed)

static char *format_help(void)
{
#define FORMAT(name, renderer) name,
    static const char *const names[] = {
#include "report/formats.def"
        NULL};
#undef FORMAT
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    return g_strconcat("Print the result as: ", list, NULL);
}

// Values are read as file names, which GLib passes on unconverted in any locale.
static GOptionContext *make_context(Options *options, Typed *typed, const Usage *usage, const char *formats)
{
    const GOptionEntry report[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format, formats, "NAME"},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &options->html, "Also write the result as one web page", "PATH"},
        G_OPTION_ENTRY_NULL};
    const GOptionEntry fix[] = {
        {"show-fix", 0, 0, G_OPTION_ARG_NONE, &typed->show_fix, "Show the verified fix, as a patch", NULL},
        G_OPTION_ENTRY_NULL};
    const GOptionEntry run[] = {
        {"compiler", 0, 0, G_OPTION_ARG_FILENAME, &typed->compiler, "clang or nvcc (default: clang, if installed)",
         "NAME"},
        {"gpu", 0, 0, G_OPTION_ARG_NONE, &typed->gpu, "Also run on a real GPU", NULL},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &typed->seed, "Change the inputs' values, never their sizes", "N"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &typed->jobs, "Use N cores (default: all)", "N"},
        G_OPTION_ENTRY_NULL};

    GOptionContext *context = g_option_context_new(usage->arguments);
    g_option_context_set_summary(context, usage->summary);
    g_autofree char *examples = usage->examples ? g_strconcat("Examples:\n", usage->examples, NULL) : NULL;
    g_option_context_set_description(context, examples ? g_strchomp(examples) : NULL);
    if (usage->entries) g_option_context_add_main_entries(context, usage->entries, NULL);
    if (usage->shared & OPTIONS_REPORT) g_option_context_add_main_entries(context, report, NULL);
    if (usage->shared & OPTIONS_FIX) g_option_context_add_main_entries(context, fix, NULL);
    if (usage->shared & OPTIONS_RUN) g_option_context_add_main_entries(context, run, NULL);
    return context;
}

static bool read_count(const char *option, const char *text, guint64 least, guint64 most, guint64 *count,
                       GError **error)
{
    if (!text || g_ascii_string_to_unsigned(text, 10, least, most, count, NULL)) return true;
    return fail(error, "%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not `%s`", option,
                least, most, text);
}

static bool read_compiler(const char *name, Compiler *compiler, GError **error)
{
    if (!name) return true;
    *compiler = g_str_equal(name, "nvcc") ? COMPILER_NVCC : COMPILER_CLANG;
    return g_str_equal(name, "nvcc") || g_str_equal(name, "clang") ||
           fail(error, "--compiler takes clang or nvcc, not `%s`", name);
}

static bool interpret(Options *options, const Typed *typed, GError **error)
{
    guint64 seed = DEFAULT_SEED, jobs = g_get_num_processors();
    if (!options->format) options->format = g_strdup("text");
    // JSON's integers are signed.
    if (!read_count("--seed", typed->seed, 0, G_MAXINT64, &seed, error) ||
        !read_count("--jobs", typed->jobs, 1, JOB_LIMIT, &jobs, error) ||
        !read_compiler(typed->compiler, &options->grade.compiler, error) || !report_format_find(options->format, error))
        return false;
    options->show_fix = typed->show_fix;
    options->has_seed = typed->seed != NULL;
    options->grade.seed = seed;
    options->grade.jobs = (int)jobs;
    options->grade.gpu = typed->gpu;
    return true;
}

static char **copy_arguments(char **arguments, int count)
{
    char **copy = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) copy[i] = g_strdup(arguments[i]);
    return copy;
}

// GLib does not take `-j4`, which people know from make.
static void spell_out_jobs(char **word)
{
    if (!g_str_has_prefix(*word, "-j") || !g_ascii_isdigit((*word)[2])) return;
    g_autofree char *joined = *word;
    *word = g_strconcat("--jobs=", joined + 2, NULL);
}

bool options_parse(Options *options, const Usage *usage, int argc, char **argv, GError **error)
{
    int dashes = 1;
    while (dashes < argc && !g_str_equal(argv[dashes], "--")) dashes++;
    int after = MIN(dashes + 1, argc);
    g_auto(GStrv) words = copy_arguments(argv, dashes);
    for (char **word = words; *word; word++) spell_out_jobs(word);
    g_auto(Typed) typed = {0};
    g_autofree char *formats = format_help();
    g_autoptr(GOptionContext) context = make_context(options, &typed, usage, formats);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, &words, &problem))
        return fail(error, "%s; see `%s --help`", problem->message, g_get_prgname());

    bool passes_on = usage->most < 0;
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_addv(arguments, (const char **)words + 1);
    for (int i = after; i < argc && !passes_on; i++) g_strv_builder_add(arguments, argv[i]);
    options->arguments = g_strv_builder_end(arguments);
    options->argument_count = (int)g_strv_length(options->arguments);
    options->passed_on = copy_arguments(argv + after, passes_on ? argc - after : 0);
    if (options->argument_count < usage->fewest || (!passes_on && options->argument_count > usage->most))
        return fail(error, "too %s arguments; the usage is `%s %s`, and --help has examples",
                    options->argument_count < usage->fewest ? "few" : "many", g_get_prgname(), usage->arguments);
    return interpret(options, &typed, error);
}

void options_clear(Options *options)
{
    g_free(options->format);
    g_free(options->html);
    g_strfreev(options->arguments);
    g_strfreev(options->passed_on);
}

// `--html lab3.cu` is an easy slip, and would destroy the student's work.
static bool write_page(const char *path, const Result *result, bool show_fix, GError **error)
{
    static const char *const source_endings[] = {".cu", ".cuh", ".h", ".hpp", ".c", ".cpp", NULL};
    const char *ending = strrchr(path, '.');
    if (ending && g_strv_contains(source_endings, ending))
        return fail(error, "--html takes the page to write, such as report.html, and %s is a source file's name", path);
    g_autofree char *page = report_html(result, &(ReportOptions){.show_fix = show_fix});
    FILE *file = fopen(path, "w");
    bool written = file && fputs(page, file) >= 0;
    if (file && fclose(file) != 0) written = false;
    return written || fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

int options_report(const Options *options, Result *result, FeedbackLevel most, GError **error)
{
    result_limit_feedback(result, most);
    ReportOptions report_options = report_options_for(stdout, options->show_fix);
    g_autofree char *text = report_format_find(options->format, NULL)(result, &report_options);
    fputs(text, stdout);
    if (options->html && !write_page(options->html, result, options->show_fix, error)) return EXIT_USAGE;
    return status_exit_code(result_status(result));
}
