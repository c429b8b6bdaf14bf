// One student's upload, for a service that reads a result file. It is found and graded just as in a batch.
#include "base/error.h"
#include "base/paths.h"
#include "base/temporary.h"
#include "batch/class.h"
#include "batch/collect.h"
#include "batch/marking.h"
#include "batch/output.h"
#include "batch/workers.h"
#include "cli/command.h"
#include "cli/options.h"
#include "report/json.h"
#include "report/lms.h"
#include "report/report.h"

typedef struct {
    const char *name;
    ReportRenderer *graded;
    UngradedRenderer *ungraded;
} Service;

static const Service services[] = {
    {"gradescope", report_gradescope, report_gradescope_ungraded},
    {"prairielearn", report_prairielearn, report_prairielearn_ungraded},
    {"junit", report_junit, report_junit_ungraded},
};

typedef struct {
    const Service *service;
    Marking marking;
    Student *student;
    char *folder; // for the collected sources
    char *text;   // the result file
} Autograding;

static char *grade_upload(const Autograding *job)
{
    Student *student = job->student;
    collect_sources(student, job->marking.lab, job->folder);
    if (student->status == ROW_REVIEW) return job->service->ungraded(student->note);
    g_autoptr(GError) error = NULL;
    g_autoptr(Result) result = marking_grade(&job->marking, student, job->folder, &error);
    if (!result) return job->service->ungraded(error->message);
    return job->service->graded(result, &(ReportOptions){.show_fix = job->marking.show_fix});
}

static json_t *work(G_GNUC_UNUSED int index, void *data)
{
    g_autofree char *text = grade_upload(data);
    return json_pack("[o]", json_text(text));
}

static void finish(G_GNUC_UNUSED int index, const json_t *answer, const char *failure, void *data)
{
    Autograding *job = data;
    job->text = failure ? job->service->ungraded(failure) : g_strdup(json_string_value(json_array_get(answer, 0)));
}

static char *autograde(const Service *service, const Options *options, bool unconfined, GError **error)
{
    g_autoptr(Lab) lab = lab_find(options->arguments[0], error);
    g_autoptr(Class) class = lab ? class_of_one(options->arguments[1], error) : NULL;
    if (!class) return NULL;
    Autograding job = {
        service, {lab, options->grade, options->show_fix, unconfined}, class->students->pdata[0], NULL, NULL};
    // Feedback shows the seed, so the next attempt must have another.
    if (!options->has_seed) job.marking.grade.seed = secret_seed();
    if (!marking_prepare(&job.marking, (const char *[]){NULL}, error)) return NULL;

    g_autofree char *scratch = temporary_folder_new(error);
    if (!scratch) return NULL;
    g_autofree char *real = realpath(scratch, NULL), *folder = g_build_filename(real, "sources", NULL);
    job.folder = folder;
    workers_run(&(Workers){1, 1, marking_seconds(&job.marking), work, finish, &job}, error);
    paths_remove_tree(scratch);
    return job.text;
}

static bool write_result(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0777);
    return g_file_set_contents(path, text, -1, error);
}

// A result is there from the start, in case the service ends us, and one replaces it whatever goes wrong.
static bool autograde_to(const char *path, const Service *service, const Options *options, bool unconfined,
                         GError **error)
{
    g_autofree char *unfinished = service->ungraded("the grader was stopped before it finished");
    if (!write_result(path, unfinished, error)) return false;
    g_autofree char *text = autograde(service, options, unconfined, error);
    if (text) return write_result(path, text, error);
    g_autofree char *failed = service->ungraded((*error)->message);
    write_result(path, failed, NULL);
    return false;
}

static int run_autograde(int argc, char **argv, GError **error)
{
    g_autofree char *format = NULL, *out = NULL;
    gboolean unconfined = FALSE;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "gradescope, prairielearn or junit", "NAME"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out, "The result file to write", "FILE"},
        {"unconfined", 0, 0, G_OPTION_ARG_NONE, &unconfined, "Grade even where no sandbox works", NULL},
        G_OPTION_ENTRY_NULL};
    const Usage usage = {
        .arguments = "LAB FOLDER|ARCHIVE --format NAME --out FILE",
        .summary = "Grades one student's upload for an autograding service. It finds the file as `batch` does, and\n"
                   "always writes a result. The exit status is 0 whatever the score.",
        .examples = "  cugrade autograde 3 /grade/student --format prairielearn --out /grade/results/results.json\n",
        .shared = OPTIONS_FIX | OPTIONS_RUN,
        .entries = entries,
        .fewest = 2,
        .most = 2,
    };
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;
    for (size_t i = 0; out && i < G_N_ELEMENTS(services); i++)
        if (g_strcmp0(format, services[i].name) == 0)
            return autograde_to(out, &services[i], &options, unconfined, error) ? 0 : EXIT_USAGE;
    fail(error, "give --out FILE, and --format with gradescope, prairielearn or junit");
    return EXIT_USAGE;
}

const Command autograde_command = {"autograde", "Grade one upload for Gradescope, PrairieLearn or CI", run_autograde};
