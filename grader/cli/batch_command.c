#include "base/error.h"
#include "batch/batch.h"
#include "batch/names.h"
#include "batch/sheet.h"
#include "cli/command.h"
#include "cli/options.h"

// Slurm's default MaxArraySize allows one more.
enum { SLURM_TASK_LIMIT = 1000 };

typedef struct {
    char *out, *gradebook, *column, *out_of, *due;
    gboolean unconfined, slurm;
    int slurm_tasks, slurm_task;
    char **sbatch;
} Typed;

static void clear_typed(Typed *typed)
{
    char *texts[] = {typed->out, typed->gradebook, typed->column, typed->out_of, typed->due};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
    g_strfreev(typed->sbatch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, clear_typed)

static bool parse(Options *options, Typed *typed, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &typed->out, "The folder for the grades and the feedback", "DIR"},
        {"gradebook", 0, 0, G_OPTION_ARG_FILENAME, &typed->gradebook, "Fill in a copy of this sheet from the LMS",
         "FILE"},
        {"column", 0, 0, G_OPTION_ARG_FILENAME, &typed->column, "The sheet's column for this lab", "HEADING"},
        {"out-of", 0, 0, G_OPTION_ARG_FILENAME, &typed->out_of, "That column's maximum", "POINTS"},
        {"due", 0, 0, G_OPTION_ARG_FILENAME, &typed->due, "Flag attempts after this time as late",
         "'YYYY-MM-DD HH:MM'"},
        {"unconfined", 0, 0, G_OPTION_ARG_NONE, &typed->unconfined, "Grade even where no sandbox works", NULL},
        {"slurm", 0, 0, G_OPTION_ARG_NONE, &typed->slurm, "Grade on a cluster, as a job array", NULL},
        {"slurm-tasks", 0, 0, G_OPTION_ARG_INT, &typed->slurm_tasks,
         "The array's size (default: a task for 25 students)", "N"},
        {"sbatch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->sbatch, "Pass an option to sbatch; may be repeated",
         "OPTION"},
        {"slurm-task", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &typed->slurm_task, NULL, NULL},
        G_OPTION_ENTRY_NULL};
    const Usage usage = {
        .arguments = "LAB FOLDER|ARCHIVE --out DIR",
        .summary = "Grades a class, as Canvas, Moodle, Blackboard, Brightspace or Gradescope exports it, or with a\n"
                   "folder or a NAME.cu for each student. Run it again to resume, or to grade only what changed.",
        .examples = "  cugrade batch 3 submissions.zip --out graded\n"
                    "  cugrade batch 3 submissions.zip --out graded --gradebook canvas.csv\n"
                    "  cugrade batch 4 repos --out graded --gpu --slurm --sbatch=--partition=gpu\n",
        .shared = OPTIONS_FIX | OPTIONS_RUN,
        .entries = entries,
        .fewest = 2,
        .most = 2,
    };
    return options_parse(options, &usage, argc, argv, error);
}

// A deadline of 23:59 takes in all of that minute, and a date alone all of that day.
static bool complete_due(char **due, GError **error)
{
    static const char end_of_day[] = "0000-00-00 23:59:59";
    size_t length = strlen(*due);
    bool is_whole =
        length == strlen("0000-00-00") || length == strlen("0000-00-00 23:59") || length == strlen(end_of_day);
    g_autofree char *whole = g_strconcat(*due, is_whole ? end_of_day + length : "?", NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, zone);
    if (!time) return fail(error, "--due takes a time such as '2030-03-04 23:59', not `%s`", *due);
    g_free(*due);
    *due = g_date_time_format(time, "%F %T");
    return true;
}

static bool check(Typed *typed, double *maximum, GError **error)
{
    if (!typed->out || !*typed->out) return fail(error, "say where to write the grades, as in `--out graded`");
    if ((typed->column || typed->out_of) && !typed->gradebook)
        return fail(error, "--column and --out-of go with --gradebook");
    if (typed->out_of && (!sheet_number(typed->out_of, maximum) || *maximum <= 0))
        return fail(error, "--out-of takes a number above 0, not `%s`", typed->out_of);
    if ((typed->slurm_tasks || typed->sbatch) && !typed->slurm)
        return fail(error, "--slurm-tasks and --sbatch go with --slurm");
    if (typed->slurm_tasks < 0 || typed->slurm_tasks > SLURM_TASK_LIMIT)
        return fail(error, "--slurm-tasks takes a number from 1 to %d", SLURM_TASK_LIMIT);
    return !typed->due || complete_due(&typed->due, error);
}

static bool check_arguments(char **arguments, GError **error)
{
    if (entry_kind(arguments[0]) == FILE_ARCHIVE && g_file_test(arguments[0], G_FILE_TEST_IS_REGULAR))
        return fail(error, "the lab comes before the class, as in `cugrade batch 3 %s --out graded`", arguments[0]);
    if (entry_kind(arguments[1]) == FILE_SOURCE && g_file_test(arguments[1], G_FILE_TEST_IS_REGULAR))
        return fail(error, "a class is a folder or an archive; for one file, run `cugrade grade %s %s`", arguments[0],
                    arguments[1]);
    return true;
}

static int run_batch(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    g_auto(Typed) typed = {.slurm_task = -1};
    double maximum = 0;
    if (!parse(&options, &typed, argc, argv, error) || !check(&typed, &maximum, error)) return EXIT_USAGE;
    g_autoptr(Lab) lab = check_arguments(options.arguments, error) ? lab_find(options.arguments[0], error) : NULL;
    if (!lab) return EXIT_USAGE;

    BatchOptions batch = {
        .marking = {lab, options.grade, options.show_fix, typed.unconfined},
        .has_seed = options.has_seed,
        .download = options.arguments[1],
        .out = typed.out,
        .due = typed.due,
        .gradebook = {typed.gradebook, typed.column, maximum},
        .slurm = typed.slurm,
        .slurm_tasks = typed.slurm_tasks,
        .sbatch_options = (const char *const *)typed.sbatch,
    };
    bool done = typed.slurm_task < 0 ? batch_run(&batch, error) : batch_run_task(&batch, typed.slurm_task, error);
    return done ? 0 : EXIT_USAGE;
}

const Command batch_command = {"batch", "Grade a whole class, and fill in the gradebook", run_batch};
